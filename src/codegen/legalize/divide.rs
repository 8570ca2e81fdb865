//! Division and remainder at any width: an instruction, a libgcc routine up to 128 bits, and a loop past that.

use super::*;
use crate::ir::ApInt;

impl Legalizer<'_> {
    /// `left op right`, for one of the four division operators.
    pub(super) fn divide(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let remainder = matches!(op, BinaryOp::URem | BinaryOp::SRem);
        let (ty, left, right) = (left.ty, self.extended(left, signed), self.extended(right, signed));
        if self.cx.options.dialect.is_simulator() {
            self.stop_if_zero(right);
        }
        if left.count == 1 {
            let results = self.b.pair(Op::DivRem { signed }, &[left.one(), right.one()]);
            return self.truncated(ty, if remainder { results.1 } else { results.0 });
        }
        let sign_bit = self.bits(ty) - 1;
        if let Some(divisor) =
            self.as_u64(right).filter(|&divisor| divisor.is_power_of_two() && divisor.ilog2() < sign_bit)
        {
            return self.divide_by_power(signed, remainder, left, divisor.ilog2());
        }
        // With the sign bits clear, or no sign, only the bits that can be set matter.
        let active = self.active_bits(left).max(self.active_bits(right));
        if !signed
            && active > self.b.word.bits()
            && let Some(quotient) = self.divide_by_limb_sum(left, right)
        {
            let multiple = self.arith(BinaryOp::Mul, quotient, right);
            return if remainder { self.arith(BinaryOp::Sub, left, multiple) } else { quotient };
        }
        let (signed, bits) = if active <= sign_bit { (false, active) } else { (signed, sign_bit + 1) };
        let work = Type::int(if bits <= 128 { bits.next_power_of_two().max(32) } else { bits });
        let (a, b) = (self.resize(left, work, signed), self.resize(right, work, signed));
        let result = if a.count == 1 {
            self.divide(if remainder { BinaryOp::URem } else { BinaryOp::UDiv }, a, b)
        } else if bits <= 128 {
            let (sign, kind) = (if signed { "" } else { "u" }, if remainder { "mod" } else { "div" });
            self.call_libgcc(&format!("{sign}{kind}{}3", if bits <= 64 { "di" } else { "ti" }), &[a, b], work)
        } else if signed {
            self.divide_signed(remainder, a, b)
        } else {
            self.divide_in_loop(remainder, a, b)
        };
        self.resize(result, ty, signed)
    }

    /// The simulators divide by zero in silence, where Linux stops the program.
    fn stop_if_zero(&mut self, divisor: Val) {
        let is_zero = self.compare_int(IntPredicate::Eq, divisor, 0);
        if self.b.func.as_int(is_zero) != Some(0) {
            self.stop_if(is_zero, "__irc_divide_by_zero");
        }
    }

    /// The unsigned quotient of two limbs by a constant, such as 10, whose odd part divides a word of ones. Modulo that
    /// part a number is the sum of its limbs, and with the remainder taken off the division is exact.
    fn divide_by_limb_sum(&mut self, dividend: Val, divisor: Val) -> Option<Val> {
        let divisor = self.as_u64(divisor).filter(|&divisor| divisor != 0 && dividend.count == 2)?;
        let (twos, odd) = (divisor.trailing_zeros(), divisor >> divisor.trailing_zeros());
        if odd == 1 || !self.b.word.mask().is_multiple_of(odd) {
            return None;
        }
        let shifted = self.shift_by(Op::LShr, dividend, twos);
        let [low, high] = [0, 1].map(|index| Val::single(self.word_type(), self.part(shifted, index)));
        let (sum, carry) = self.overflowing(BinaryOp::Add, false, low, high);
        let carry = self.unsigned(sum.ty, carry);
        let sum = self.arith(BinaryOp::Add, sum, carry);
        let rest = self.arith_int(BinaryOp::URem, sum, odd as i64);
        let rest = self.resize(rest, dividend.ty, false);
        let multiple = self.arith(BinaryOp::Sub, shifted, rest);
        Some(self.divide_multiple(multiple, odd))
    }

    /// Divides a multiple of `odd`, of up to 128 bits, by multiplying it by the inverse.
    fn divide_multiple(&mut self, multiple: Val, odd: u64) -> Val {
        // Each Newton step doubles the correct low bits, of which `odd` itself has three.
        let odd = u128::from(odd);
        let inverse = (0..6).fold(odd, |x, _| x.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(x))));
        let inverse = self.number(multiple.ty, &ApInt::new(self.bits(multiple.ty), inverse));
        self.arith(BinaryOp::Mul, multiple, inverse)
    }

    /// The width of the largest value that the parts of an integer can hold, read as unsigned.
    pub(super) fn active_bits(&self, val: Val) -> u32 {
        let active = |index: u32| self.b.func[self.part(val, index)].known.active_bits();
        let top = (0..val.count).rfind(|&index| active(index) > 0);
        top.map_or(0, |index| index * self.b.word.bits() + active(index))
    }

    fn divide_by_power(&mut self, signed: bool, remainder: bool, dividend: Val, log2: u32) -> Val {
        let mask = self.number(dividend.ty, &ApInt::low_bits(self.bits(dividend.ty), log2));
        // Adding divisor - 1 to a negative number makes the shift round toward zero.
        let sign = if signed { self.sign_mask(dividend) } else { self.zero(dividend.ty) };
        let bias = self.arith(BinaryOp::And, sign, mask);
        let biased = self.arith(BinaryOp::Add, dividend, bias);
        if remainder {
            let low = self.arith(BinaryOp::And, biased, mask);
            self.arith(BinaryOp::Sub, low, bias)
        } else {
            self.shift_by(if signed { Op::AShr } else { Op::LShr }, biased, log2)
        }
    }

    /// A division that leaves nothing over: by a constant, it is a shift and a product with the odd part's inverse.
    pub(super) fn divide_exact(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        let bits = self.bits(left.ty);
        let divisor = self.as_u64(right).filter(|&divisor| bits <= 64 && divisor != 0 && divisor >> (bits - 1) == 0);
        let Some(divisor) = divisor else { return self.divide(op, left, right) };
        let shift = if op == BinaryOp::SDiv { Op::AShr } else { Op::LShr };
        let shifted = self.shift_by(shift, left, divisor.trailing_zeros());
        self.divide_multiple(shifted, divisor >> divisor.trailing_zeros())
    }

    fn divide_signed(&mut self, remainder: bool, left: Val, right: Val) -> Val {
        let (left_sign, right_sign) = (self.sign_mask(left), self.sign_mask(right));
        let (a, b) = (self.negate_if(left_sign, left), self.negate_if(right_sign, right));
        let result = self.divide_in_loop(remainder, a, b);
        let sign = if remainder { left_sign } else { self.arith(BinaryOp::Xor, left_sign, right_sign) };
        self.negate_if(sign, result)
    }

    /// Unsigned long division, a bit per turn: the dividend leaves `quotient` at the top as the result enters below.
    fn divide_in_loop(&mut self, remainder: bool, dividend: Val, divisor: Val) -> Val {
        let (ty, bits) = (dividend.ty, self.bits(dividend.ty));
        let start = [self.zero(ty), dividend, self.int(Type::I32, bits.into())];
        let (head, [rest, quotient, turns]) = self.begin_loop(start);
        // `rest` is at most the bits taken so far, so doubling it cannot overflow.
        let (doubled, entering) = (self.shift_by(Op::Shl, rest, 1), self.shift_by(Op::LShr, quotient, bits - 1));
        let rest = self.arith(BinaryOp::Or, doubled, entering);
        let fits = self.compare(IntPredicate::Uge, rest, divisor);
        let reduced = self.arith(BinaryOp::Sub, rest, divisor);
        let rest = self.choose(fits, reduced, rest);
        let (doubled, digit) = (self.shift_by(Op::Shl, quotient, 1), self.unsigned(ty, fits));
        let quotient = self.arith(BinaryOp::Or, doubled, digit);
        let turns = self.arith_int(BinaryOp::Sub, turns, 1);
        let again = self.compare_int(IntPredicate::Ne, turns, 0);
        self.end_loop(head, again, [rest, quotient, turns]);
        if remainder { rest } else { quotient }
    }
}
