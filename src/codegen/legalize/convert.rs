//! Conversions among float formats, and between floats and integers.
//!
//! Each is correctly rounded. Where the hardware cannot do one in a few steps, integer code works on the encoding,
//! so no width or format needs a library routine of its own.

use super::float::{FP80, Unit, format_of, mode};
use super::*;
use crate::codegen::lir::VectorOp;
use crate::ir::{ApFloat, ApInt, FloatPredicate, FloatType};

/// The fields of a format's encoding, with the leading one of the significand left implicit.
#[derive(Clone, Copy)]
pub(super) struct Fields {
    pub fraction: u32,
    pub exponent: u32,
}

impl Fields {
    pub fn of(ty: Type) -> Fields {
        Fields { fraction: format_of(ty).precision() - 1, exponent: format_of(ty).exponent_bits() }
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent - 1)) - 1
    }

    /// The integer type of the encoding without its sign.
    fn magnitude(self) -> Type {
        Type::int(self.fraction + self.exponent)
    }

    pub fn infinity(self) -> ApInt {
        ApInt::high_bits(self.fraction + self.exponent, self.exponent)
    }
}

impl Legalizer<'_> {
    /// `fpext` or `fptrunc`.
    pub(super) fn float_convert(&mut self, val: Val, ty: Type) -> Val {
        let (from, to) = (self.unit(val.ty), self.unit(ty));
        match (format_of(val.ty), format_of(ty)) {
            _ if val.ty == ty => val,
            (FloatType::Half, FloatType::Float) | (FloatType::Float, FloatType::Half)
                if let Some(converted) = self.convert_half(val, ty) =>
            {
                converted
            }
            (FloatType::BFloat, FloatType::Float) => {
                let bits = self.b.binary_int(Op::Shl, val.one(), 16);
                self.decode(Val::single(Type::I32, bits), ty)
            }
            _ if from == Unit::Promoted && ty != Type::FLOAT => {
                let single = self.promote(val);
                self.float_convert(single, ty)
            }
            (_, FloatType::BFloat) => self.round_to_bfloat(val, ty),
            _ if (from, to) == (Unit::Hardware, Unit::Hardware) => {
                Val::single(ty, self.b.op(Op::FConvert, self.shape(ty).0, &[val.one()]))
            }
            _ if matches!((from, to), (Unit::X87, Unit::Hardware | Unit::X87) | (Unit::Hardware, Unit::X87)) => {
                self.x87_convert(val, ty)
            }
            _ => {
                let direction = if self.bits(ty) > self.bits(val.ty) { "extend" } else { "trunc" };
                self.call_libgcc(&format!("{direction}{}{}2", mode(val.ty), mode(ty)), &[val], ty)
            }
        }
    }

    fn round_to_bfloat(&mut self, val: Val, ty: Type) -> Val {
        let single = self.float_convert(val, Type::FLOAT);
        let mut bits = self.encoding(single).one();
        if val.ty != Type::FLOAT {
            // Rounding to odd first makes the second rounding give what a single one would.
            let back = self.float_convert(single, val.ty);
            let (back, exact) = (self.float_abs(back), self.float_abs(val));
            let [grew, inexact] =
                [FloatPredicate::Ogt, FloatPredicate::One].map(|test| self.float_compare(test, back, exact));
            let toward_zero = self.b.binary(Op::Sub, bits, grew);
            bits = self.b.binary(Op::Or, toward_zero, inexact);
        }
        let is_nan = self.is_nan(single);
        let b = &mut self.b;
        let kept = b.binary_int(Op::LShr, bits, 16);
        let odd = b.zero_extend(kept, 1);
        let nudged = b.binary(Op::Add, bits, odd);
        let nudged = b.binary_int(Op::Add, nudged, 0x7fff);
        let (rounded, quiet) = (b.binary_int(Op::LShr, nudged, 16), b.binary_int(Op::Or, kept, 0x40));
        Val::single(ty, b.select(is_nan, quiet, rounded))
    }

    /// A float's sign as a condition, and the rest of its encoding in the form that [`Fields`] describes.
    pub(super) fn unpack_float(&mut self, val: Val) -> (Value, Val) {
        let (fields, bits) = (Fields::of(val.ty), self.encoding(val));
        let negative = self.is_negative(bits);
        if val.ty != FP80 {
            return (negative, self.resize(bits, fields.magnitude(), false));
        }
        let limbs = self.parts(bits);
        let pieces = [self.field(&limbs, 0, Type::int(63)), self.field(&limbs, 64, Type::int(15))];
        (negative, self.join_fields(fields.magnitude(), &pieces))
    }

    /// The inverse of [`Legalizer::unpack_float`], for zero or a number that is not subnormal.
    fn pack_float(&mut self, ty: Type, negative: Value, magnitude: Val) -> Val {
        let bits = if ty == FP80 {
            let limbs = self.parts(magnitude);
            let (fraction, exponent) = (self.field(&limbs, 0, Type::int(63)), self.field(&limbs, 63, Type::int(15)));
            let leading = Val::flag(self.compare_int(IntPredicate::Ne, exponent, 0));
            self.join_fields(self.encoding_type(ty), &[fraction, leading, exponent, Val::flag(negative)])
        } else {
            self.join_fields(self.encoding_type(ty), &[magnitude, Val::flag(negative)])
        };
        self.decode(bits, ty)
    }

    /// 2^`log2` as a float of type `ty`, or infinity.
    pub(super) fn power_of_two(&mut self, ty: Type, log2: u32, negative: bool) -> Val {
        let power = ApFloat::from_int(format_of(ty), &ApInt::signed_min(log2 + 1), negative).0;
        self.number(ty, &power.encoding())
    }

    /// `fptosi` or `fptoui`. A value out of range gives anything.
    pub(super) fn float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (val, bits) = (self.promote(val), self.bits(ty));
        let unit = self.unit(val.ty);
        let native = match unit {
            Unit::Hardware if bits + u32::from(!signed) <= 32 || bits == 32 && self.b.word == Ty::I32 => Type::I32,
            Unit::Hardware if bits <= 64 && self.b.word == Ty::I32 && self.has_vectors => {
                return self.truncate_in_vector(val, ty, signed);
            }
            Unit::Hardware | Unit::X87 if bits <= 64 && (self.b.word == Ty::I64 || self.has_x87()) => Type::I64,
            _ => return self.truncate_encoding(val, ty, signed),
        };
        let convert = |this: &mut Self, val: Val| match this.shape(native) {
            (part, 1) if unit == Unit::Hardware => Val::single(native, this.b.op(Op::FloatToInt, part, &[val.one()])),
            _ => this.x87_convert(val, native),
        };
        let small = convert(self, val);
        if signed || bits < self.bits(native) {
            return self.resize(small, ty, signed);
        }
        // The upper half of the unsigned range is converted with its top bit taken off.
        let half = self.power_of_two(val.ty, bits - 1, false);
        let (is_small, excess) =
            (self.float_compare(FloatPredicate::Olt, val, half), self.float_binary(BinaryOp::FSub, val, half));
        let (low, top) = (convert(self, excess), self.number(ty, &ApInt::signed_min(bits)));
        let large = self.arith(BinaryOp::Xor, low, top);
        self.choose(is_small, small, large)
    }

    /// The integer part of a float, by shifting its significand down from the top of a wide enough integer.
    fn truncate_encoding(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let fields = Fields::of(val.ty);
        let (negative, magnitude) = self.unpack_float(val);
        let width = self.bits(ty).max(fields.fraction + 1).next_multiple_of(32);
        let (work, limbs) = (Type::int(width), self.parts(magnitude));
        let biased = self.field(&limbs, fields.fraction, Type::int(fields.exponent));
        let biased = self.resize(biased, Type::I32, false);
        let fraction = self.resize(magnitude, work, false);
        let (fraction, one) = (
            self.shift_by(Op::Shl, fraction, width - 1 - fields.fraction),
            self.number(work, &ApInt::signed_min(width)),
        );
        let significand = self.arith(BinaryOp::Or, fraction, one);
        let unshifted = self.int(Type::I32, fields.bias() + i64::from(width - 1));
        let count = self.arith(BinaryOp::Sub, unshifted, biased);
        let whole = self.shift(Op::LShr, significand, count);
        let (whole, zero) = (self.resize(whole, ty, false), self.zero(ty));
        let below_one = self.compare_int(IntPredicate::Ult, biased, fields.bias());
        let whole = self.choose(below_one, zero, whole);
        if !signed {
            return whole;
        }
        let sign = self.resize(Val::flag(negative), ty, true);
        self.negate_if(sign, whole)
    }

    /// Like [`Legalizer::truncate_encoding`], with the 64-bit shifts of a vector register, which give zero for a large
    /// count. The x87 unit could do it only between two changes of rounding mode, which take far longer.
    fn truncate_in_vector(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (double, longs) = (self.float_convert(val, Type::DOUBLE), Type::vector(Type::I64, 2));
        let (register, encoding) = (self.pack(Ty::F64x2, &[double]), self.encoding(double));
        let [eleven, zero, top] = [11, 0, i32::MIN.into()].map(|value| self.b.int(Ty::I32, value));
        let (high, leading_one) = (self.top(encoding), self.pack_words(Ty::I64x2, &[zero, top]));
        let b = &mut self.b;
        let (exponent, unshifted) = (b.binary_int(Op::LShr, high, 20), b.int(Ty::I32, 1023 + 63));
        let exponent = b.zero_extend(exponent, 11);
        let count = b.binary(Op::Sub, unshifted, exponent);
        let fraction = b.op(Op::Vector(VectorOp::Shl), Ty::I64x2, &[register, eleven]);
        let significand = b.binary(Op::Vector(VectorOp::Or), fraction, leading_one);
        let whole = b.binary(Op::Vector(VectorOp::LShr), significand, count);
        let mut whole = self.lane(Val::single(longs, whole), 0);
        if signed {
            let sign = self.shift_by(Op::AShr, encoding, 63);
            whole = self.negate_if(sign, whole);
        }
        self.resize(whole, ty, signed)
    }

    /// `llvm.fptosi.sat` or `llvm.fptoui.sat`.
    pub(super) fn float_to_int_saturating(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (val, bits) = (self.promote(val), self.bits(ty));
        let (floor, least, most) = match signed {
            true => (self.power_of_two(val.ty, bits - 1, true), ApInt::signed_min(bits), ApInt::signed_max(bits)),
            false => (self.zero(val.ty), ApInt::zero(bits), ApInt::all_ones(bits)),
        };
        let ceiling = self.power_of_two(val.ty, bits - u32::from(signed), false);
        let mut result = self.float_to_int(val, ty, signed);
        let limits = [
            (FloatPredicate::Ule, floor, least),
            (FloatPredicate::Oge, ceiling, most),
            (FloatPredicate::Uno, val, ApInt::zero(bits)),
        ];
        for (test, bound, limit) in &limits[..2 + usize::from(signed)] {
            let (outside, limit) = (self.float_compare(*test, val, *bound), self.number(ty, limit));
            result = self.choose(outside, limit, result);
        }
        result
    }

    /// `sitofp` or `uitofp`.
    pub(super) fn int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let clean = self.extended(val, signed);
        // The width of a signed integer that holds every possible value.
        let needed = (self.active_bits(clean) + 1).min(self.bits(val.ty) + u32::from(!signed));
        let unit = self.unit(ty);
        if unit == Unit::Promoted && self.hard_float && (needed <= 25 || format_of(ty) == FloatType::Half) {
            // A `float` is exact wherever a `half` is finite.
            let single = self.int_to_float(val, Type::FLOAT, signed);
            return self.float_convert(single, ty);
        }
        match unit {
            Unit::Hardware if needed <= self.b.word.bits() => {
                let value = self.as_register(val, if needed <= 32 { Ty::I32 } else { Ty::I64 }, signed);
                Val::single(ty, self.b.op(Op::IntToFloat, self.shape(ty).0, &[value]))
            }
            Unit::Hardware if self.bits(val.ty) <= 64 && self.hard_double => {
                let long = self.resize(val, Type::I64, signed);
                if long.count == 1 { self.halve_and_convert(long, ty) } else { self.convert_halves(long, ty, signed) }
            }
            Unit::X87 if needed <= 64 => {
                let long = self.resize(val, Type::I64, signed);
                self.x87_convert(long, ty)
            }
            _ => self.round_into_encoding(val, ty, signed),
        }
    }

    /// Converts an unsigned word. One with its top bit set is halved, keeping its last bit as a sticky one.
    fn halve_and_convert(&mut self, val: Val, ty: Type) -> Val {
        let (is_large, part, b) = (self.is_negative(val), self.shape(ty).0, &mut self.b);
        let (half, sticky) = (b.binary_int(Op::LShr, val.one(), 1), b.zero_extend(val.one(), 1));
        let half = b.binary(Op::Or, half, sticky);
        let fitting = b.select(is_large, half, val.one());
        let converted = b.op(Op::IntToFloat, part, &[fitting]);
        // Unlike a choice between floats, one between their encodings needs no branch.
        let [one, two] = [0, 1].map(|log2| {
            let power = self.power_of_two(ty, log2, false);
            self.encoding(power)
        });
        let scale = self.choose(is_large, two, one);
        let scale = self.decode(scale, ty);
        self.float_binary(BinaryOp::FMul, Val::single(ty, converted), scale)
    }

    /// Converts two 32-bit limbs: each is exact as a `double`, so their sum rounds once.
    fn convert_halves(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (mut low, high, b) = (self.part(val, 0), self.part(val, 1), &mut self.b);
        let is_short = b.func.as_int(high) == Some(0);
        if ty == Type::FLOAT && !is_short {
            // Past 53 bits, the lowest 11 become one sticky bit, so that the `double` is exact.
            let centred = b.binary_int(Op::Add, high, i64::from(signed) << 21);
            let is_long = b.cmp_int(IntPredicate::Uge, centred, 1 << (21 + u32::from(signed)));
            let lost = b.zero_extend(low, 11);
            let sticky = b.binary_int(Op::Add, lost, 0x7ff);
            let marked = b.binary(Op::Or, low, sticky);
            let cleared = b.binary_int(Op::And, marked, !0x7ff);
            low = b.select(is_long, cleared, low);
        }
        let mut sum = self.limb_as_double(low, 52, 0);
        if !is_short {
            let offset = u64::from(signed) << 31;
            let unsigned = self.b.binary_int(Op::Xor, high, offset as i64);
            let upper = self.limb_as_double(unsigned, 84, offset);
            sum = self.b.binary(Op::FAdd, upper, sum);
        }
        self.float_convert(Val::single(Type::DOUBLE, sum), ty)
    }

    /// `(limb - offset) * 2^(log2 - 52)`: the limb is placed in the fraction of 2^`log2`, which is then taken away.
    fn limb_as_double(&mut self, limb: Value, log2: u64, offset: u64) -> Value {
        let power = (1023 + log2) << 52;
        let upper = self.b.int(Ty::I32, (power >> 32) as i64);
        let (sum, base) = (self.b.op(Op::MakeDouble, Ty::F64, &[limb, upper]), self.b.float(Ty::F64, power | offset));
        self.b.binary(Op::FSub, sum, base)
    }

    /// Any integer as any float: moves its leading one to the top, rounds to even, and adds the exponent.
    fn round_into_encoding(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (fields, bits) = (Fields::of(ty), self.bits(val.ty));
        let precision = fields.fraction + 1;
        let negative = if signed { self.is_negative(val) } else { self.b.int(Ty::I32, 0) };
        let size = if signed { self.magnitude(val) } else { val };
        let width = bits.next_multiple_of(32);
        let size = self.resize(size, Type::int(width), false);
        let zeros = Val::single(Type::I32, self.leading_zeros(size, true));
        let normal = self.shift(Op::Shl, size, zeros);
        // The significand's leading one adds 1 to the exponent field, as does a carry from rounding.
        let highest = self.int(Type::I32, fields.bias() + i64::from(width) - 2);
        let exponent = self.arith(BinaryOp::Sub, highest, zeros);
        let significand = self.rounded_significand(normal, precision, fields.magnitude());
        let scale = self.resize(exponent, fields.magnitude(), false);
        let scale = self.shift_by(Op::Shl, scale, fields.fraction);
        let mut magnitude = self.arith(BinaryOp::Add, scale, significand);
        if i64::from(bits) > fields.bias() + 1 {
            let too_large = self.compare_int(IntPredicate::Uge, exponent, 2 * fields.bias());
            let infinity = self.number(magnitude.ty, &fields.infinity());
            magnitude = self.choose(too_large, infinity, magnitude);
        }
        let (is_zero, zero) = (self.compare_int(IntPredicate::Eq, size, 0), self.zero(magnitude.ty));
        let magnitude = self.choose(is_zero, zero, magnitude);
        self.pack_float(ty, negative, magnitude)
    }

    /// The top `precision` bits of `normal`, rounded to even, as an integer of type `ty`.
    fn rounded_significand(&mut self, normal: Val, precision: u32, ty: Type) -> Val {
        let width = self.bits(normal.ty);
        if width <= precision {
            let wide = self.resize(normal, ty, false);
            return self.shift_by(Op::Shl, wide, precision - width);
        }
        let (kept, lost) =
            (self.shift_by(Op::LShr, normal, width - precision), self.shift_by(Op::Shl, normal, precision));
        let (odd, half) = (self.arith_int(BinaryOp::And, kept, 1), self.number(normal.ty, &ApInt::signed_min(width)));
        let tie_broken = self.arith(BinaryOp::Or, lost, odd);
        let up = self.compare(IntPredicate::Ugt, tie_broken, half);
        let (kept, up) = (self.resize(kept, ty, false), self.unsigned(ty, up));
        self.arith(BinaryOp::Add, kept, up)
    }
}
