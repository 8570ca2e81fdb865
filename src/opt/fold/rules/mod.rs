//! The rules, one family to a file. Each file opens with its table.

mod algebra;
mod bitcasts;
mod booleans;
mod casts;
mod choices;
mod compare_casts;
mod compares;
mod constants;
mod demanded;
mod everyday;
mod ext;
mod ext_compare;
mod ext_operands;
mod float_compare;
mod floats;
mod funnel;
mod identities;
mod lanes;
mod memory;
mod pointers;
mod saturate;
mod trunc;
mod vectors;

pub use constants::min_max_predicate;

use super::Rule;

/// Every rule, in the order in which they are tried.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    cast_rules().chain(everyday::FAMILIES.into_iter().flatten())
}

/// The rules that plain `irc-opt` applies.
pub fn cast_rules() -> impl Iterator<Item = &'static Rule> {
    let families = [
        identities::RULES,
        algebra::RULES,
        compares::RULES,
        pointers::RULES,
        constants::RULES,
        funnel::RULES,
        saturate::RULES,
        lanes::RULES,
        trunc::RULES,
        ext::RULES,
        ext_compare::RULES,
        ext_operands::RULES,
        booleans::RULES,
        compare_casts::RULES,
        floats::RULES,
        float_compare::RULES,
        bitcasts::RULES,
        vectors::RULES,
        choices::RULES,
        memory::RULES,
        demanded::RULES,
        casts::RULES,
    ];
    families.into_iter().flatten()
}

/// What every family imports.
mod prelude {
    pub use super::super::folder::{Folder, Node};
    pub(in super::super) use super::super::rule::rule;
    pub use super::super::rule::{Payoff, Rule, on};
    pub use crate::ir::{ApInt, BinaryOp, BinaryOp::*, CastOp, CastOp::*, Flags, IntPredicate, IntPredicate::*};
    pub use crate::ir::{Intrinsic, Op, Type, Value};
}
