//! The rules, one family to a file. Each file opens with its table.

mod casts;

use super::Rule;

/// Every rule, in the order in which they are tried.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [casts::RULES].into_iter().flatten()
}

/// What every family imports.
mod prelude {
    pub use super::super::folder::{Folder, Node};
    pub(in super::super) use super::super::rule::rule;
    pub use super::super::rule::{Payoff, Rule, on};
    pub use crate::ir::{ApInt, BinaryOp, BinaryOp::*, CastOp, CastOp::*, Flags, IntPredicate, IntPredicate::*};
    pub use crate::ir::{Intrinsic, Op, Type, Value};
}
