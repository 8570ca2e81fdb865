//! The scalar and vector types of random operations, and constants of them that favour the edges.

use std::fmt;

use crate::harness::Rng;

/// A float format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    suffix: &'static str,
    exponent: u32,
    fraction: u32,
}

pub const FORMATS: [Format; 6] = [
    Format { name: "float", suffix: "f32", exponent: 8, fraction: 23 },
    Format { name: "double", suffix: "f64", exponent: 11, fraction: 52 },
    Format { name: "half", suffix: "f16", exponent: 5, fraction: 10 },
    Format { name: "bfloat", suffix: "bf16", exponent: 8, fraction: 7 },
    Format { name: "fp128", suffix: "f128", exponent: 15, fraction: 112 },
    Format { name: "x86_fp80", suffix: "f80", exponent: 15, fraction: 64 },
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    /// The width of a scalar, or of a lane.
    pub bits: u32,
    pub format: Option<Format>,
    pub lanes: Option<u32>,
}

impl Type {
    pub fn int(self, bits: u32) -> Type {
        Type { bits, format: None, ..self }
    }

    pub fn float(self, format: Format) -> Type {
        Type { bits: 1 + format.exponent + format.fraction, format: Some(format), ..self }
    }

    pub fn scalar(self) -> Type {
        Type { lanes: None, ..self }
    }

    pub fn is(self, format: &str) -> bool {
        self.format.is_some_and(|own| own.name == format)
    }

    /// How an intrinsic's name spells it.
    pub fn suffix(self) -> String {
        let scalar = self.format.map_or(format!("i{}", self.bits), |format| format.suffix.into());
        self.lanes.map_or(scalar.clone(), |lanes| format!("v{lanes}{scalar}"))
    }

    /// The constant whose lanes are all `scalar`.
    pub fn splat(self, scalar: impl fmt::Display) -> String {
        if self.lanes.is_some() { format!("splat ({} {scalar})", self.scalar()) } else { scalar.to_string() }
    }

    pub fn constant(self, rng: &mut Rng) -> String {
        match (self.lanes, self.format) {
            (Some(_), _) if rng.u8(..4) == 0 => self.splat(self.scalar().constant(rng)),
            (Some(lanes), _) => {
                let lanes: Vec<_> =
                    (0..lanes).map(|_| format!("{} {}", self.scalar(), self.scalar().constant(rng))).collect();
                format!("<{}>", lanes.join(", "))
            }
            (None, Some(format)) => format!("bitcast (i{} u0x{:X} to {self})", self.bits, encoding(rng, format)),
            (None, None) => hexadecimal(&pattern(rng, self.bits)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.format) {
            (Some(lanes), _) => write!(out, "<{lanes} x {}>", self.scalar()),
            (None, Some(format)) => out.write_str(format.name),
            (None, None) => write!(out, "i{}", self.bits),
        }
    }
}

/// The integer literal with these bits, the lowest first.
pub fn hexadecimal(bits: &[bool]) -> String {
    let digit = |chunk: &[bool]| format!("{:X}", chunk.iter().rev().fold(0, |digit, &bit| 2 * digit + u8::from(bit)));
    format!("u0x{}", bits.chunks(4).rev().map(digit).collect::<String>())
}

/// Bits, the lowest first: noise, a small number of either sign, or a few long runs.
fn pattern(rng: &mut Rng, len: u32) -> Vec<bool> {
    let (kind, fill, cuts) = (rng.u8(..6), rng.bool(), [rng.u32(..=len), rng.u32(..=len)]);
    let bit = |index: u32| match kind {
        0 => rng.bool(),
        1 if index < 4 => rng.bool(),
        2 if index < cuts[0] => rng.bool(),
        3 => fill ^ (index == cuts[0]),
        4 => fill ^ (index < cuts[0]) ^ (index < cuts[1]),
        5 => fill ^ (index + 1 == len),
        _ => fill,
    };
    (0..len).map(bit).collect()
}

/// A number, an infinity or a quiet NaN.
fn encoding(rng: &mut Rng, format: Format) -> u128 {
    let largest = (1u128 << format.exponent) - 1;
    let exponent = match rng.u8(..12) {
        0 => 0,
        1 => largest,
        2 => rng.u128(..largest),
        3..6 => (largest / 2 + rng.u128(..140)).min(largest - 1),
        _ => largest / 2 + rng.u128(..12) - 3,
    };
    let explicit = format.name == "x86_fp80";
    let stored = format.fraction - u32::from(explicit);
    let fraction = match exponent == largest {
        true => u128::from(rng.bool()) << (stored - 1),
        false if rng.u8(..5) == 0 => 0,
        false => pattern(rng, stored).into_iter().rev().fold(0, |bits, bit| 2 * bits + u128::from(bit)),
    };
    (u128::from(rng.bool()) << format.exponent | exponent) << format.fraction
        | u128::from(explicit && exponent != 0) << stored
        | fraction
}
