//! Every routine's name, template and types.

use std::collections::BTreeMap;

use super::PREFIX;
use super::template::{Mode, Routine};
use crate::ir::FloatType::{self, BFloat, Double, Float, Fp128, Half, X86Fp80};

type Choices = &'static [(&'static str, &'static str)];

/// Legalisation converts inline to and from integers.
const FORMATS: [FloatType; 6] = [Half, BFloat, Float, Double, X86Fp80, Fp128];

const ADD: &str = include_str!("add.ll");
const COMPARE: &str = include_str!("compare.ll");
const INTEGRAL: &str = include_str!("integral.ll");
const SIGNED_DIVIDE: &str = include_str!("signed_divide.ll");
const UNSIGNED_DIVIDE: &str = include_str!("unsigned_divide.ll");

const UNORDERED_IS_GREATER: Choices = &[("LESS", "-1"), ("GREATER", "1"), ("UNORDERED", "1")];
const UNORDERED_IS_LESS: Choices = &[("LESS", "-1"), ("GREATER", "1"), ("UNORDERED", "-1")];

/// What comes before and after the mode in the name, then the template and its choices.
type Operation = (&'static str, &'static str, &'static str, Choices);

const FLOAT_OPERATIONS: &[Operation] = &[
    ("add", "3", ADD, &[("FLIP", "0")]),
    ("sub", "3", ADD, &[("FLIP", "$SIGN")]),
    ("mul", "3", include_str!("multiply.ll"), &[]),
    ("div", "3", include_str!("divide.ll"), &[]),
    ("powi", "2", include_str!("power.ll"), &[]),
    ("sqrt", "2", include_str!("square_root.ll"), &[]),
    ("fmod", "3", include_str!("remainder.ll"), &[]),
    ("trunc", "2", INTEGRAL, &[("AWAY", "false")]),
    ("floor", "2", INTEGRAL, &[("AWAY", "%for.floor")]),
    ("ceil", "2", INTEGRAL, &[("AWAY", "%for.ceil")]),
    ("round", "2", INTEGRAL, &[("AWAY", "%for.round")]),
    ("roundeven", "2", INTEGRAL, &[("AWAY", "%for.roundeven")]),
    ("rint", "2", INTEGRAL, &[("AWAY", "%for.rint")]),
    ("eq", "2", COMPARE, UNORDERED_IS_GREATER),
    ("ne", "2", COMPARE, UNORDERED_IS_GREATER),
    ("lt", "2", COMPARE, UNORDERED_IS_GREATER),
    ("le", "2", COMPARE, UNORDERED_IS_GREATER),
    ("gt", "2", COMPARE, UNORDERED_IS_LESS),
    ("ge", "2", COMPARE, UNORDERED_IS_LESS),
    ("unord", "2", COMPARE, &[("LESS", "0"), ("GREATER", "0"), ("UNORDERED", "1")]),
];

const INTEGER_OPERATIONS: &[Operation] = &[
    ("udiv", "3", UNSIGNED_DIVIDE, &[("OPERATION", "udiv"), ("REMAINDER", "false")]),
    ("umod", "3", UNSIGNED_DIVIDE, &[("OPERATION", "urem"), ("REMAINDER", "true")]),
    ("div", "3", SIGNED_DIVIDE, &[("UNSIGNED", "udiv"), ("REMAINDER", "false")]),
    ("mod", "3", SIGNED_DIVIDE, &[("UNSIGNED", "umod"), ("REMAINDER", "true")]),
];

/// The routines by name.
pub fn routines() -> BTreeMap<String, Routine> {
    let mut routines = BTreeMap::new();
    let mut add = |name: &[&str], template, source, mode, choices| {
        routines.insert(format!("{PREFIX}{}", name.concat()), Routine { template, source, mode, choices });
    };
    let floats = [Float, Double, Fp128].map(|format| (Mode::Float(format), FLOAT_OPERATIONS));
    for (mode, operations) in floats.into_iter().chain([64, 128].map(|bits| (Mode::Int(bits), INTEGER_OPERATIONS))) {
        for &(stem, ending, template, choices) in operations {
            add(&[stem, mode.name(), ending], template, mode, mode, choices);
        }
    }
    for (mode, _) in floats {
        add(&["fma", mode.name(), "4"], include_str!("multiply_add.ll"), Mode::Int(2 * mode.bits()), mode, &[]);
    }
    for format in FORMATS {
        let float = Mode::Float(format);
        add(&["pack", float.name()], include_str!("pack.ll"), float, float, &[]);
        for other in FORMATS.into_iter().filter(|other| other.bits() != format.bits()) {
            let (stem, to) = (if other.bits() > format.bits() { "extend" } else { "trunc" }, Mode::Float(other));
            add(&[stem, float.name(), to.name(), "2"], include_str!("convert.ll"), float, to, &[]);
        }
    }
    routines
}
