//! `tailcc` and `swifttailcc`, and what `-tailcallopt` makes of `fastcc` and `ghccc`.
//!
//! The callee removes its stack arguments, so a caller finds its stack pointer in the same place whichever function
//! returns to it. A tail call can therefore replace the arguments by any others.

use super::*;
use crate::codegen::abi::Saving;

pub const SWIFT_RESULTS: &[Reg] = &[AX, DX, CX, R8];

impl SystemV {
    pub(super) fn pops_for_tail_calls(&self, conv: CallingConv) -> bool {
        matches!(conv, CallingConv::TAIL | CallingConv::SWIFT_TAIL)
            || self.tail_call_opt && conv.guarantees_tail_calls(true)
    }

    /// Pads the area so that any two differ by a multiple of the stack's alignment. LLVM counts the return address in.
    pub(super) fn resizable(&self, usage: Usage) -> Usage {
        let word = self.word.bytes();
        let area = self.call_align.round_up((usage.end + word).into()) as u32 - word;
        Usage { area, callee_pops: area, resizable: true, ..usage }
    }

    /// On x86-64, `sret` has a register of its own, and those of Swift's two contexts are not kept.
    pub(super) fn place_swift_tail(&self, items: &mut [Item]) -> Usage {
        if let Some(address) = items.iter_mut().find(|item| item.marks.contains(Marks::SRET)) {
            address.place.regs = &[AX];
        }
        let saving = Saving { spoils: RegSet::of(&[R13, R14]), ..Saving::default() };
        Usage { saving, ..self.place_64([INT_ARGS, XMM], false, items) }
    }
}
