//! The fields of a float's encoding.
//!
//! An x87 float stores its leading one. Without that bit it is laid out like the others, which is the form called
//! packed here; the hardware takes a number whose leading bit is wrongly clear for a NaN.

use super::{Result, unsupported};
use crate::ir::{FloatType, Type};
use crate::prove::smt::{Sort, Term};

/// The mask of `llvm.is.fpclass` that each word of `nofpclass` stands for.
pub const CLASS_NAMES: [(&str, u32); 16] = [
    ("all", 0x3ff),
    ("nan", 0x3),
    ("snan", 0x1),
    ("qnan", 0x2),
    ("inf", 0x204),
    ("ninf", 0x4),
    ("pinf", 0x200),
    ("norm", 0x108),
    ("nnorm", 0x8),
    ("pnorm", 0x100),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
];

/// A binary floating-point format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub ty: FloatType,
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub fn new(ty: FloatType) -> Result<Format> {
        if ty == FloatType::PpcFp128 {
            return unsupported("`ppc_fp128` arithmetic is not modelled");
        }
        Ok(Format { ty, exponent_bits: ty.exponent_bits(), fraction_bits: ty.precision() - 1 })
    }

    /// The format of a float type, or of the lanes of a vector of floats.
    pub fn of(ty: Type) -> Result<Format> {
        ty.float_type().map_or_else(|| unsupported("a float operation has an operand of another type"), Format::new)
    }

    pub fn sort(self) -> Sort {
        Sort::Float(self.exponent_bits, self.fraction_bits + 1)
    }

    pub fn bias(self) -> i128 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn exponent(self, bits: Term) -> Term {
        self.packed(bits).extract(self.fraction_bits, self.exponent_bits)
    }

    pub fn fraction(self, bits: Term) -> Term {
        self.packed(bits).extract(0, self.fraction_bits)
    }

    /// The fraction below its leading digit.
    pub fn significand(self, bits: Term) -> Term {
        (!self.exponent(bits).is(0)).to_bit().concat(self.fraction(bits))
    }

    fn packed(self, bits: Term) -> Term {
        if self.ty != FloatType::X86Fp80 {
            return bits;
        }
        let (sign, exponent, fraction) = (bits.extract(79, 1), bits.extract(64, 15), bits.extract(0, 63));
        let magnitude = exponent.is(0).select(bits.extract(63, 1).resize(15, false), exponent).concat(fraction);
        sign.concat((exponent.is(0) | bits.bit(63)).select(magnitude, magnitude.like(-1)))
    }

    pub fn unpacked(self, packed: Term) -> Term {
        if self.ty != FloatType::X86Fp80 {
            return packed;
        }
        packed.extract(63, 16).concat((!packed.extract(63, 15).is(0)).to_bit()).concat(packed.extract(0, 63))
    }

    /// `bits`, with an x87 float's leading digit set to what its exponent implies.
    pub fn canonical(self, bits: Term) -> Term {
        if self.ty == FloatType::X86Fp80 {
            self.unpacked(bits.extract(64, 16).concat(bits.extract(0, 63)))
        } else {
            bits
        }
    }

    pub fn decode(self, bits: Term) -> Term {
        self.packed(bits).decode(self.sort())
    }

    /// Tests the number that `bits` were computed as, if there is one, so that the choice of NaN drops out.
    fn test<'t>(
        self,
        bits: Term<'t>,
        name: &'static str,
        on_fields: impl Fn(Term<'t>, Term<'t>) -> Term<'t>,
    ) -> Term<'t> {
        match bits.as_encoded() {
            Some((number, _)) if number.sort() == self.sort() => number.test(name, &[]),
            _ => on_fields(self.exponent(bits), self.fraction(bits)),
        }
    }

    pub fn is_nan(self, bits: Term) -> Term {
        self.test(bits, "fp.isNaN", |exponent, fraction| exponent.is(-1) & !fraction.is(0))
    }

    pub fn is_signalling(self, bits: Term) -> Term {
        self.is_nan(bits) & !self.fraction(bits).is_negative()
    }

    pub fn is_infinite(self, bits: Term) -> Term {
        self.test(bits, "fp.isInfinite", |exponent, fraction| exponent.is(-1) & fraction.is(0))
    }

    pub fn is_zero(self, bits: Term) -> Term {
        self.test(bits, "fp.isZero", |exponent, fraction| exponent.is(0) & fraction.is(0))
    }

    pub fn is_subnormal(self, bits: Term) -> Term {
        self.test(bits, "fp.isSubnormal", |exponent, fraction| exponent.is(0) & !fraction.is(0))
    }

    /// Whether `bits` is in one of the classes of `mask`, as `llvm.is.fpclass` numbers them.
    pub fn is_in_class(self, bits: Term, mask: u32) -> Term {
        let normal = self.test(bits, "fp.isNormal", |exponent, _| !exponent.is(0) & !exponent.is(-1));
        let negative = bits.is_negative();
        let classes = [
            (self.is_nan(bits), !self.fraction(bits).is_negative(), 0, 1),
            (self.is_infinite(bits), negative, 2, 9),
            (normal, negative, 3, 8),
            (self.is_subnormal(bits), negative, 4, 7),
            (self.is_zero(bits), negative, 5, 6),
        ];
        let listed = |index: u32| bits.like((mask >> index & 1).into()).is(1);
        let matches = classes.map(|(kind, half, first, second)| kind & half.select(listed(first), listed(second)));
        matches[1..].iter().fold(matches[0], |any, &class| any | class)
    }
}
