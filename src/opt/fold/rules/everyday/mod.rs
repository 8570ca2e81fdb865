//! The rules of [`Tier::Everyday`](crate::opt::fold::Tier): those that make code quicker, and have nothing to do with
//! casts. Plain `irc-opt` does not apply them.

mod addresses;
mod aggregates;
mod arithmetic;
mod bits;
mod compares;
mod floats;
mod selects;

use super::Rule;

pub const FAMILIES: [&[Rule]; 7] = [
    addresses::RULES,
    aggregates::RULES,
    arithmetic::RULES,
    bits::RULES,
    compares::RULES,
    floats::RULES,
    selects::RULES,
];
