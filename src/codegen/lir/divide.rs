//! Division by a constant, as multiplication by its rounded-up reciprocal (Granlund and Montgomery's method).

use super::{Builder, Op, Ty, Value};
use crate::codegen::Goal;
use crate::ir::IntPredicate;

/// The least `shift` and its `m` = ceil(2^(width + shift) / divisor) for which `n * m >> (width + shift)` is
/// `n / divisor` for every `n` of `precision` bits. The divisor is no power of two, and below 2^(width - 1).
pub fn reciprocal(divisor: u64, width: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let candidate = |shift: u32| ((1u128 << (width + shift)).div_ceil(divisor), shift);
    let is_exact = |&(m, shift): &(u128, u32)| m * divisor - (1 << (width + shift)) <= 1 << (width + shift - precision);
    (0..width).map(candidate).find(is_exact).expect("the shift ceil(log2(divisor)) is always exact")
}

impl Builder<'_> {
    /// The quotient and remainder, unless the divisor is zero, or a division is shorter and that is what counts.
    pub(super) fn divide_by_constant(&mut self, signed: bool, dividend: Value, divisor: i64) -> Option<(Value, Value)> {
        let ty = self.ty(dividend);
        let unsigned = divisor as u64 & ty.mask();
        let signed = signed && !(divisor > 0 && self.func[dividend].known.is_non_negative(ty));
        let magnitude = if signed { divisor.unsigned_abs() } else { unsigned };
        let is_simple = magnitude.is_power_of_two() || self.func.as_int(dividend).is_some();
        let quotient = match signed {
            _ if divisor == 0 || self.func.goal == Goal::Smallest && !is_simple => return None,
            true => self.signed_quotient(dividend, divisor),
            false if unsigned.is_power_of_two() => {
                let quotient = self.binary_int(Op::LShr, dividend, unsigned.trailing_zeros().into());
                return Some((quotient, self.binary_int(Op::And, dividend, divisor.wrapping_sub(1))));
            }
            false => self.unsigned_quotient(dividend, unsigned),
        };
        let multiple = self.binary_int(Op::Mul, quotient, divisor);
        Some((quotient, self.binary(Op::Sub, dividend, multiple)))
    }

    /// `value * factor >> (width + shift)`, without overflow. The factor has the value's width.
    fn high_product(&mut self, signed: bool, value: Value, factor: u128, shift: u32) -> Value {
        let ty = self.ty(value);
        let right = if signed { Op::AShr } else { Op::LShr };
        let factor = self.int(ty, factor as i64);
        if ty != self.word {
            let (value, factor) = (self.resize(value, Ty::I64, signed), self.resize(factor, Ty::I64, signed));
            let product = self.binary(Op::Mul, value, factor);
            let high = self.binary_int(right, product, (32 + shift).into());
            return self.resize(high, ty, signed);
        }
        let (_, high) = self.pair(Op::MulWide { signed }, &[value, factor]);
        self.binary_int(right, high, shift.into())
    }

    fn unsigned_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let ty = self.ty(dividend);
        if divisor > ty.mask() >> 1 {
            let once = self.cmp_int(IntPredicate::Uge, dividend, divisor as i64);
            return self.resize(once, ty, false);
        }
        let (factor, shift) = reciprocal(divisor, ty.bits(), self.func[dividend].known.active_bits());
        if factor <= ty.mask().into() {
            return self.high_product(false, dividend, factor, shift);
        }
        if divisor.is_multiple_of(2) {
            let reduced = self.binary_int(Op::LShr, dividend, divisor.trailing_zeros().into());
            return self.unsigned_quotient(reduced, divisor >> divisor.trailing_zeros());
        }
        // The factor has one bit too many, so add the dividend for that bit, halving first so that nothing overflows.
        let high = self.high_product(false, dividend, factor, 0);
        let difference = self.binary(Op::Sub, dividend, high);
        let half = self.binary_int(Op::LShr, difference, 1);
        let sum = self.binary(Op::Add, half, high);
        self.binary_int(Op::LShr, sum, (shift - 1).into())
    }

    fn signed_quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        let width = self.ty(dividend).bits();
        let magnitude = divisor.unsigned_abs();
        let quotient = if magnitude == 1 {
            dividend
        } else if magnitude.is_power_of_two() {
            // Adding magnitude - 1 to a negative dividend makes the shift round toward zero.
            let log = magnitude.trailing_zeros();
            let sign = self.binary_int(Op::AShr, dividend, (log - 1).into());
            let bias = self.binary_int(Op::LShr, sign, (width - log).into());
            let biased = self.binary(Op::Add, dividend, bias);
            self.binary_int(Op::AShr, biased, log.into())
        } else {
            let (factor, shift) = reciprocal(magnitude, width, width - 1);
            let floor = if factor >> (width - 1) == 0 {
                self.high_product(true, dividend, factor, shift)
            } else {
                // Read as signed, the factor is 2^width too small.
                let high = self.high_product(true, dividend, factor, 0);
                let corrected = self.binary(Op::Add, high, dividend);
                self.binary_int(Op::AShr, corrected, shift.into())
            };
            let negative = self.binary_int(Op::LShr, dividend, (width - 1).into());
            self.binary(Op::Add, floor, negative)
        };
        if divisor < 0 { self.neg(quotient) } else { quotient }
    }
}
