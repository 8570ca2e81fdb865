//! Spells out operations that x86 has no vector instruction for, but that a few others can do.

use super::recipe::{Cook, Make};
use crate::ir::{BinaryOp::*, *};

/// The `(m, s)` for which `x / divisor` is `x * m >> bits + s` for every `x` up to `most`, if some `m` fits in `bits`.
///
/// `m` is the quotient rounded up, by `e / divisor`. That adds less than `1 / divisor` to the result while `e * x` is
/// below the power of two.
fn reciprocal(divisor: u64, most: u64, bits: u32) -> Option<(u64, u32)> {
    let (divisor, most) = (u128::from(divisor), u128::from(most));
    let factors = (0..bits).map(|shift| ((1u128 << (bits + shift)).div_ceil(divisor), shift));
    let is_exact =
        |&(factor, shift): &(u128, u32)| (factor * divisor - (1 << (bits + shift))) * most < 1 << (bits + shift);
    factors.take_while(|(factor, _)| factor >> bits == 0).find(is_exact).map(|(factor, shift)| (factor as u64, shift))
}

impl Cook<'_> {
    /// The rows for `make`, unless it is best left as it is. `args` are the rows of `operands`.
    pub fn expand(&mut self, make: Make, flags: Flags, operands: &[Value], args: &[usize]) -> Option<usize> {
        match make {
            Make::Op(Op::Binary(op @ (UDiv | SDiv | URem | SRem))) => self.divide(op, operands, args[0]),
            Make::Call(Intrinsic::Maxnum) => Some(self.extreme(FloatPredicate::Ogt, flags, args[0], args[1])),
            Make::Call(Intrinsic::Minnum) => Some(self.extreme(FloatPredicate::Olt, flags, args[0], args[1])),
            _ => None,
        }
    }

    /// A compare with NaN fails, which picks `right`. So only a NaN there needs another look.
    fn extreme(&mut self, predicate: FloatPredicate, flags: Flags, left: usize, right: usize) -> usize {
        let (ty, wins) = (self.rows[left].ty, self.op(Op::FCmp(predicate), Type::I1, &[left, right]));
        let chosen = self.op(Op::Select, ty, &[wins, left, right]);
        if flags.contains(Flags::NNAN) {
            return chosen;
        }
        let is_nan = self.op(Op::FCmp(FloatPredicate::Uno), Type::I1, &[right, right]);
        self.op(Op::Select, ty, &[is_nan, left, chosen])
    }

    fn binary(&mut self, op: BinaryOp, left: usize, right: usize) -> usize {
        self.op(Op::Binary(op), self.rows[left].ty, &[left, right])
    }

    fn with_number(&mut self, op: BinaryOp, left: usize, number: u64) -> usize {
        let right = self.number(self.rows[left].ty, number as i64);
        if number == 0 && op == LShr { left } else { self.binary(op, left, right) }
    }

    /// The high half of an unsigned product.
    fn high_product(&mut self, value: usize, factor: u64, bits: u32) -> usize {
        let double = Type::int(2 * bits);
        let args = [self.resize(value, double, false), self.number(double, factor as i64)];
        let product = self.row(Make::Op(Op::Binary(Mul)), double, Flags::NUW, &args);
        let high = self.with_number(LShr, product, bits.into());
        self.resize(high, Type::int(bits), false)
    }

    fn unsigned_quotient(&mut self, dividend: usize, divisor: u64, most: u64, bits: u32) -> usize {
        if let Some((factor, shift)) = reciprocal(divisor, most, bits) {
            let high = self.high_product(dividend, factor, bits);
            return self.with_number(LShr, high, shift.into());
        }
        // The factor has one bit more, which adds the dividend. Halving first keeps that sum from wrapping.
        let shift = divisor.ilog2();
        let factor = (1u128 << (bits + shift + 1)).div_ceil(divisor.into()) - (1 << bits);
        let high = self.high_product(dividend, factor as u64, bits);
        let rest = self.binary(Sub, dividend, high);
        let half = self.with_number(LShr, rest, 1);
        let sum = self.binary(Add, half, high);
        self.with_number(LShr, sum, shift.into())
    }

    /// By a constant of at least two.
    fn divide(&mut self, op: BinaryOp, operands: &[Value], dividend: usize) -> Option<usize> {
        let bits = self.rows[dividend].ty.int_bits().filter(|bits| (8..=32).contains(bits))?;
        let divisor = self.editor.as_int(operands[1])?.to_i64().filter(|&own| own > 1)? as u64;
        let quotient = if matches!(op, UDiv | URem) {
            let most = self.editor.facts().known_bits(operands[0]).max().to_u64()?.min((1 << bits) - 1);
            self.unsigned_quotient(dividend, divisor, most, bits)
        } else if divisor.is_power_of_two() {
            // Adding one less than the divisor makes a negative number round towards zero.
            let signs = self.with_number(AShr, dividend, (bits - 1).into());
            let bias = self.with_number(LShr, signs, (bits - divisor.ilog2()).into());
            let biased = self.binary(Add, dividend, bias);
            self.with_number(AShr, biased, divisor.ilog2().into())
        } else {
            let signs = self.with_number(AShr, dividend, (bits - 1).into());
            let with_signs = |cook: &mut Self, value: usize| {
                let flipped = cook.binary(Xor, value, signs);
                cook.binary(Sub, flipped, signs)
            };
            let magnitude = with_signs(self, dividend);
            let quotient = self.unsigned_quotient(magnitude, divisor, 1 << (bits - 1), bits);
            with_signs(self, quotient)
        };
        if matches!(op, UDiv | SDiv) {
            return Some(quotient);
        }
        let whole = match divisor.is_power_of_two() {
            true => self.with_number(Shl, quotient, divisor.ilog2().into()),
            false => self.with_number(Mul, quotient, divisor),
        };
        Some(self.binary(Sub, dividend, whole))
    }
}
