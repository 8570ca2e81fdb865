//! Calls whose meaning is known: to intrinsics, to the C library, and to the function itself.

mod intrinsics;
mod known;
mod library;
pub mod tail;

pub use intrinsics::{lower_constant_intrinsics, lower_expect};
pub use known::{infer_attributes, may_call_library};

use super::Context;
use crate::ir::*;

/// Replaces the calls to intrinsics and to the library that have something cheaper in their place.
pub fn simplify(cx: &mut Context) {
    for call in cx.editor.insts.keys() {
        if matches!(cx.editor[call].op, Op::Call(_))
            && cx.editor.block_of(call).is_some()
            && !super::cfg::is_musttail(&cx.editor, call)
        {
            let replacement = library::simplify(&mut cx.editor, call);
            let is_simplified =
                intrinsics::simplify(&mut cx.editor, replacement.unwrap_or(call)).is_some() || replacement.is_some();
            cx.log.count("Number of known calls simplified", is_simplified.into());
        }
    }
}
