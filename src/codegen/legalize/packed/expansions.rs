//! Lane-wise operations that no instruction comes near: division by a constant, bit counts and the like.

use super::*;
use crate::codegen::lir::{Rounding, reciprocal};

impl Legalizer<'_> {
    /// A quotient or a remainder of 16- or 32-bit lanes, by a `divisor` above 1 that is positive as a signed number.
    pub(super) fn divide_lanes(&mut self, op: BinaryOp, dividend: Value, divisor: u64) -> Option<Value> {
        let ty = self.b.ty(dividend);
        (matches!(ty.lane_bytes(), 2 | 4) && (2..1 << (8 * ty.lane_bytes() - 1)).contains(&divisor)).then_some(())?;
        let quotient = match op {
            BinaryOp::UDiv | BinaryOp::URem => self.unsigned_quotient(dividend, divisor),
            _ => self.signed_quotient(dividend, divisor),
        };
        if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) {
            return Some(quotient);
        }
        let multiple = if divisor.is_power_of_two() {
            self.shifted(V::Shl, ty, quotient, divisor.ilog2())
        } else {
            let divisor = self.splat(ty, divisor as i64);
            self.multiply_lanes(quotient, divisor)
        };
        Some(self.pairwise(V::Sub, dividend, multiple))
    }

    /// The high half of each unsigned product.
    fn high_products(&mut self, value: Value, factor: Value) -> Value {
        let ty = self.b.ty(value);
        if ty.lane_bytes() == 2 {
            return self.pairwise(V::MulHigh { signed: false }, value, factor);
        }
        let odd = self.packed(V::Shuffle(ODD_LANES), ty, &[value]);
        let products = [value, odd].map(|lanes| self.multiply_halves(lanes, factor));
        let apart = self.packed(V::ShuffleTwo(0b11_01_11_01), ty, &products);
        self.packed(V::Shuffle(0b11_01_10_00), ty, &[apart])
    }

    fn unsigned_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let ty = self.b.ty(dividend);
        if divisor.is_power_of_two() {
            return self.shifted(V::LShr, ty, dividend, divisor.ilog2());
        }
        let bits = 8 * ty.lane_bytes();
        let (whole, shift) = reciprocal(divisor, bits, bits);
        let factor = self.splat(ty, whole as i64);
        let high = self.high_products(dividend, factor);
        if whole >> bits == 0 {
            return self.shifted(V::LShr, ty, high, shift);
        }
        // The factor has one bit too many, so add the dividend for that bit, halving first so that nothing overflows.
        let difference = self.pairwise(V::Sub, dividend, high);
        let half = self.shifted(V::LShr, ty, difference, 1);
        let sum = self.pairwise(V::Add, half, high);
        self.shifted(V::LShr, ty, sum, shift - 1)
    }

    fn signed_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let ty = self.b.ty(dividend);
        let bits = 8 * ty.lane_bytes();
        let signs = self.shifted(V::AShr, ty, dividend, bits - 1);
        if divisor.is_power_of_two() {
            let bias = self.shifted(V::LShr, ty, signs, bits - divisor.ilog2());
            let biased = self.pairwise(V::Add, dividend, bias);
            return self.shifted(V::AShr, ty, biased, divisor.ilog2());
        }
        let (factor, shift) = reciprocal(divisor, bits, bits - 1);
        let factor = self.splat(ty, factor as i64);
        // Read as unsigned, a negative dividend is 2^bits too large.
        let (high, excess) = (self.high_products(dividend, factor), self.pairwise(V::And, signs, factor));
        let high = self.pairwise(V::Sub, high, excess);
        let floor = self.shifted(V::AShr, ty, high, shift);
        self.pairwise(V::Sub, floor, signs)
    }

    /// A shift of 8- or 16-bit lanes by a count for each, as one of 32-bit lanes if the processor has that.
    pub(super) fn shift_narrow_lanes(&mut self, op: BinaryOp, value: Val, counts: Val) -> Option<Val> {
        let bits = self.bits(value.ty);
        let is_product = op == BinaryOp::Shl && self.b.func.vector_bytes(self.part(counts, 0)).is_some();
        (bits < 32 && self.has(V::ShlEach, Ty::I32x4) && !is_product).then_some(())?;
        let value = self.resize_lanes(value, 32, if op == BinaryOp::AShr { Extension::Sign } else { Extension::Zero });
        let counts = self.resize_lanes(counts, 32, Extension::Zero);
        let shifted = self.packed_binary(op, value, counts)?;
        Some(self.resize_lanes(shifted, bits, Extension::Zero))
    }

    /// A sum or a difference of signed lanes. One that overflows gets the wrong sign, and so tells which limit it passed.
    pub(super) fn saturate_signed(&mut self, adds: bool, left: Value, right: Value) -> Value {
        let (ty, wrapped) = (self.b.ty(left), self.pairwise(if adds { V::Add } else { V::Sub }, left, right));
        let [differ, changed] = [right, wrapped].map(|other| self.pairwise(V::Xor, left, other));
        let overflowed = self.pairwise(if adds { V::AndNot } else { V::And }, differ, changed);
        let [overflowed, negative] = [overflowed, wrapped].map(|each| self.sign_lanes(each));
        let sign = self.splat(ty, 1 << (8 * ty.lane_bytes() - 1));
        let limit = self.pairwise(V::Xor, negative, sign);
        self.blend(overflowed, limit, wrapped)
    }

    /// `round`: adds just under a half, away from zero, and truncates.
    pub(super) fn round_away(&mut self, vector: Val) -> Option<Val> {
        let (ty, op) = (self.shape(vector.ty).0, Op::FRound(Rounding::TowardZero));
        self.is_legal(op, ty).then_some(())?;
        let half =
            if ty.lane_bytes() == 4 { 0.5f32.next_down().to_bits().into() } else { 0.5f64.next_down().to_bits() };
        let [half, sign] = [half, 1 << (8 * ty.lane_bytes() - 1)].map(|bits| self.splat(ty, bits as i64));
        self.each_register([vector], |this, [value]| {
            let sign = this.pairwise(V::And, value, sign);
            let bias = this.pairwise(V::Or, sign, half);
            let biased = this.b.binary(Op::FAdd, value, bias);
            Some(this.b.unary(op, biased))
        })
    }

    /// `ctlz` or `cttz`, by turning just those zeros into ones.
    pub(super) fn count_lane_zeros(&mut self, value: Value, leading: bool) -> Value {
        let ty = self.b.ty(value);
        let ones = self.splat(ty, -1);
        let marks = if leading {
            let smeared = (0..(8 * ty.lane_bytes()).ilog2()).fold(value, |smeared, step| {
                let count = self.b.int(Ty::I32, 1 << step);
                let lower = self.shift_lanes(V::LShr, smeared, count).expect("any lane shifts by a constant");
                self.pairwise(V::Or, smeared, lower)
            });
            self.pairwise(V::Xor, smeared, ones)
        } else {
            let below = self.pairwise(V::Add, value, ones);
            self.pairwise(V::AndNot, value, below)
        };
        self.count_lane_ones(marks)
    }

    /// `ctpop`: of each byte, and then sums of neighbours up to the size of a lane.
    pub(super) fn count_lane_ones(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        let mut counts = self.count_byte_ones(value);
        for bytes in [2, 4, 8].into_iter().filter(|&bytes| bytes <= ty.lane_bytes()) {
            let lanes = Ty::of_lanes(bytes);
            let raised = self.shifted(V::Shl, lanes, counts, 4 * bytes);
            counts = self.packed(V::Add, Ty::I8x16, &[counts, raised]);
        }
        if ty.lane_bytes() == 1 { counts } else { self.shifted(V::LShr, ty, counts, 8 * ty.lane_bytes() - 8) }
    }

    fn count_byte_ones(&mut self, value: Value) -> Value {
        let is_wide = self.b.ty(value).is_wide();
        // The even and the odd fields of `bits` in each byte, which `mask` selects.
        let fields = |this: &mut Self, value: Value, bits: u32, mask: u8| {
            let (mask, odd) = (this.byte_constant(is_wide, |_| mask), this.shifted(V::LShr, Ty::I16x8, value, bits));
            [value, odd].map(|each| this.packed(V::And, Ty::I8x16, &[each, mask]))
        };
        if self.has(V::ShuffleBytes, Ty::I8x16) {
            let table = self.byte_constant(is_wide, |place| (place % 16).count_ones() as u8);
            let counts =
                fields(self, value, 4, 0x0f).map(|nibbles| self.packed(V::ShuffleBytes, Ty::I8x16, &[table, nibbles]));
            return self.packed(V::Add, Ty::I8x16, &counts);
        }
        [(1, 0x55), (2, 0x33), (4, 0x0f)].into_iter().fold(value, |counts, (bits, mask)| {
            let pair = fields(self, counts, bits, mask);
            self.packed(V::Add, Ty::I8x16, &pair)
        })
    }
}
