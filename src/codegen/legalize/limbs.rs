//! Arithmetic on integers of several words, given as limbs with the least significant first.

use std::iter::zip;

use smallvec::smallvec;

use super::*;

/// Past this many limbs a product is a loop, so that its code stays linear in the width.
const MAX_UNROLLED_PRODUCT: usize = 16;

impl Legalizer<'_> {
    /// The limb that extends a number whose top limb is `top`.
    pub(super) fn fill_above(&mut self, top: Value, signed: bool) -> Value {
        let ty = self.b.ty(top);
        if signed { self.b.binary_int(Op::AShr, top, i64::from(ty.bits() - 1)) } else { self.b.int(ty, 0) }
    }

    fn is_zero(&self, limb: Value) -> bool {
        self.b.func[limb].known.ones == 0
    }

    /// Whether two limbs are known to be the first, sign-extended.
    pub(super) fn is_short(&self, limbs: &[Value]) -> bool {
        let (func, &[low, high]) = (&self.b.func, limbs) else { return false };
        let last_bit = i64::from(self.b.word.bits() - 1);
        match func.as_int(high) {
            Some(0) => func[low].known.is_non_negative(self.b.word),
            Some(-1) => func.as_int(low).is_some_and(i64::is_negative),
            _ => func.as_binary_int(high, Op::AShr) == Some((low, last_bit)),
        }
    }

    /// The sum or the difference, as `op` says.
    pub(super) fn add_limbs(&mut self, op: Op, left: &[Value], right: &[Value]) -> Parts {
        let wide = if op == Op::Add { Op::AddWide } else { Op::SubWide };
        if left.len() == 2 && self.is_legal(wide, self.b.word) {
            let (low, high) = self.b.pair(wide, &[left[0], left[1], right[0], right[1]]);
            return smallvec![low, high];
        }
        let mut carry = self.b.int(self.b.word, 0);
        let mut limbs = Parts::new();
        for (&a, &b) in zip(left, right) {
            let partial = self.b.binary(op, a, b);
            let total = self.b.binary(op, partial, carry);
            limbs.push(total);
            if limbs.len() < left.len() {
                let (first, second) = (self.carry(op, a, b, partial), self.carry(op, partial, carry, total));
                let either = self.b.binary(Op::Or, first, second);
                carry = self.b.resize(either, self.b.word, false);
            }
        }
        limbs
    }

    /// Whether `left op right`, which gave `result`, carried or borrowed.
    fn carry(&mut self, op: Op, left: Value, right: Value, result: Value) -> Value {
        let ones = |value: Value| self.b.func[value].known.ones;
        let fits = ones(left).checked_add(ones(right)).is_some_and(|sum| sum <= self.b.word.mask());
        match op {
            Op::Sub => self.b.cmp(IntPredicate::Ult, left, right),
            _ if fits => self.b.int(Ty::I32, 0),
            _ => self.b.cmp(IntPredicate::Ult, result, right),
        }
    }

    pub(super) fn multiply_limbs(&mut self, left: &[Value], right: &[Value]) -> Parts {
        if self.is_short(left) && self.is_short(right) && !(self.is_zero(left[1]) && self.is_zero(right[1])) {
            let (low, high) = self.b.pair(Op::MulWide { signed: true }, &[left[0], right[0]]);
            return smallvec![low, high];
        }
        let zero = self.b.int(self.b.word, 0);
        let mut product: Parts = smallvec![zero; left.len()];
        if left.len() > MAX_UNROLLED_PRODUCT {
            return self.multiply_in_loop(&product, left, right);
        }
        for (row, &factor) in right.iter().enumerate() {
            self.add_row(&mut product[row..], left, factor);
        }
        product
    }

    /// Adds the low limbs of `limbs * factor` to `sum`.
    fn add_row(&mut self, sum: &mut [Value], limbs: &[Value], factor: Value) {
        if self.is_zero(factor) {
            return;
        }
        let zero = self.b.int(self.b.word, 0);
        let (top, lower) = sum.split_last_mut().expect("a product has a limb");
        let mut carry = zero;
        for (sum, &limb) in zip(&mut *lower, limbs) {
            let (low, high) = self.b.pair(Op::MulWide { signed: false }, &[limb, factor]);
            let mut total: Parts = smallvec![low, high];
            for addend in [*sum, carry] {
                if !self.is_zero(addend) {
                    total = self.add_limbs(Op::Add, &total, &[addend, zero]);
                }
            }
            (*sum, carry) = (total[0], total[1]);
        }
        let last = self.b.binary(Op::Mul, limbs[lower.len()], factor);
        let last = self.b.binary(Op::Add, last, carry);
        *top = self.b.binary(Op::Add, *top, last);
    }

    /// One row of the product per turn, moving `left` up and `right` down by a limb.
    fn multiply_in_loop(&mut self, zeros: &[Value], left: &[Value], right: &[Value]) -> Parts {
        let ty = Type::int(left.len() as u32 * self.b.word.bits());
        let start = [zeros, left, right].map(|limbs| self.val(ty, limbs));
        let (head, [sum, left, right]) = self.begin_loop(start);
        let mut product = self.parts(sum);
        self.add_row(&mut product, &self.parts(left), self.part(right, 0));
        let sum = self.val(ty, &product);
        let left = self.shift_by(Op::Shl, left, self.b.word.bits());
        let right = self.shift_by(Op::LShr, right, self.b.word.bits());
        let again = self.compare_int(IntPredicate::Ne, right, 0);
        self.end_loop(head, again, [sum, left, right]);
        product
    }

    /// The high word of `high:low` shifted left, or its low word shifted right, by `count` modulo a word.
    pub(super) fn funnel(&mut self, leftward: bool, high: Value, low: Value, count: Value) -> Value {
        let ty = self.b.ty(high);
        let width = i64::from(ty.bits());
        let constant = self.b.func.as_int(count).map(|count| count & (width - 1));
        let (near, toward, far, away, fused) = match leftward {
            true => (high, Op::Shl, low, Op::LShr, Op::FunnelLeft),
            false => (low, Op::LShr, high, Op::Shl, Op::FunnelRight),
        };
        if constant == Some(0) || self.is_zero(far) {
            return self.b.binary(toward, near, count);
        }
        if high == low && self.is_legal(Op::RotateRight, ty) {
            let count = if leftward { self.b.neg(count) } else { count };
            return self.b.binary(Op::RotateRight, low, count);
        }
        let folds = constant.is_some() && [near, far].iter().any(|&limb| self.b.func.as_int(limb).is_some());
        if !folds && self.is_legal(fused, ty) {
            let count = constant.map_or(count, |count| self.b.int(Ty::I32, count));
            return self.b.op(fused, ty, &[high, low, count]);
        }
        let kept = self.b.binary(toward, near, count);
        let entering = if let Some(count) = constant {
            self.b.binary_int(away, far, width - count)
        } else {
            // Two steps, since a count of zero must move a whole word.
            let (first, rest) = (self.b.binary_int(away, far, 1), self.b.binary_int(Op::Xor, count, -1));
            self.b.binary(away, first, rest)
        };
        self.b.binary(Op::Or, kept, entering)
    }

    /// The word that starts at bit `offset` of `limbs`, which go on as zeros.
    pub(super) fn word_at(&mut self, limbs: &[Value], offset: u32) -> Value {
        let ty = self.b.ty(limbs[0]);
        let zero = self.b.int(ty, 0);
        let limb = |index: u32| limbs.get(index as usize).copied().unwrap_or(zero);
        let (index, count) = (offset / ty.bits(), self.b.int(Ty::I32, (offset % ty.bits()).into()));
        self.funnel(false, limb(index + 1), limb(index), count)
    }

    /// `limbs`, whose top one is already extended, shifted by an `I32` count.
    pub(super) fn shift_limbs(&mut self, op: Op, limbs: &[Value], count: Value) -> Parts {
        let (len, width) = (limbs.len(), self.b.word.bits());
        let fill = self.fill_above(limbs[len - 1], op == Op::AShr);
        if let Some(constant) = self.b.func.as_int(count) {
            let skipped = ((constant as u32 / width) as usize).min(len);
            let mut moved: Parts = smallvec![fill; len];
            if op == Op::Shl {
                moved[skipped..].copy_from_slice(&self.shift_within_word(op, &limbs[..len - skipped], count));
            } else {
                moved[..len - skipped].copy_from_slice(&self.shift_within_word(op, &limbs[skipped..], count));
            }
            return moved;
        }
        if len > 2 {
            let moved = self.shift_whole_words(op, limbs, fill, count);
            return self.shift_within_word(op, &moved, count);
        }
        let near = self.shift_within_word(op, limbs, count);
        let far = if op == Op::Shl { [fill, near[0]] } else { [near[1], fill] };
        let whole_word = self.b.binary_int(Op::And, count, width.into());
        let is_far = self.b.cmp_int(IntPredicate::Ne, whole_word, 0);
        zip(far, near).map(|(far, near)| self.b.select(is_far, far, near)).collect()
    }

    /// `limbs` shifted by `count` modulo a word.
    fn shift_within_word(&mut self, op: Op, limbs: &[Value], count: Value) -> Parts {
        let shifted = |index: usize| match op {
            Op::Shl if index > 0 => self.funnel(true, limbs[index], limbs[index - 1], count),
            Op::LShr | Op::AShr if index + 1 < limbs.len() => self.funnel(false, limbs[index + 1], limbs[index], count),
            _ => self.b.binary(op, limbs[index], count),
        };
        (0..limbs.len()).map(shifted).collect()
    }

    /// `limbs` moved by the whole words in `count`: stored beside as many of `fill`, and read back at an offset.
    fn shift_whole_words(&mut self, op: Op, limbs: &[Value], fill: Value, count: Value) -> Parts {
        let (word, len) = (self.b.word, limbs.len() as u32);
        let at = |index: u32| Mem { offset: (index * word.bytes()) as i32, ..Mem::new(word.bytes()) };
        // A count that is out of range must still read within the buffer.
        let reach = len.next_power_of_two() - 1;
        let buffer = self.scratch((len + reach) * word.bytes());
        let start = if op == Op::Shl { reach } else { 0 };
        for index in 0..len + reach {
            let limb = index.checked_sub(start).and_then(|index| limbs.get(index as usize));
            self.b.store(at(index), limb.copied().unwrap_or(fill), buffer);
        }
        let bytes = self.b.binary_int(Op::LShr, count, 3);
        let bytes = self.b.binary_int(Op::And, bytes, (reach * word.bytes()).into());
        let bytes = self.b.resize(bytes, word, false);
        let base = self.b.binary(if op == Op::Shl { Op::Sub } else { Op::Add }, buffer, bytes);
        (0..len).map(|index| self.b.load(word, at(start + index), base)).collect()
    }

    /// Compares two numbers whose top limbs are already extended.
    pub(super) fn compare_limbs(&mut self, predicate: IntPredicate, left: &[Value], right: &[Value]) -> Value {
        if self.is_short(left) && self.is_short(right) {
            return self.b.cmp(predicate, left[0], right[0]);
        }
        if predicate.is_equality() {
            let mut difference = self.b.int(self.b.word, 0);
            for (&a, &b) in zip(left, right) {
                let bits = self.b.binary(Op::Xor, a, b);
                difference = self.b.binary(Op::Or, difference, bits);
            }
            return self.b.cmp_int(predicate, difference, 0);
        }
        // Equal top limbs decide nothing, and nor do low limbs that every value is at least, or at most.
        let end = zip(left, right).rposition(|(a, b)| a != b).map_or(1, |index| index + 1);
        let predicate = if end < left.len() { predicate.unsigned() } else { predicate };
        let bound = if matches!(predicate.unsigned(), IntPredicate::Ult | IntPredicate::Uge) { 0 } else { -1 };
        let start = right[..end - 1].iter().take_while(|&&limb| self.b.func.as_int(limb) == Some(bound)).count();
        if end - start == 2 && self.is_legal(Op::CmpWide(predicate), self.b.word) {
            let args = [left[start], left[start + 1], right[start], right[start + 1]];
            return self.b.op(Op::CmpWide(predicate), Ty::I32, &args);
        }
        let test = |index: usize| if index + 1 == end { predicate } else { predicate.unsigned() };
        let mut holds = self.b.cmp(test(start), left[start], right[start]);
        for index in start + 1..end {
            let here = self.b.cmp(test(index), left[index], right[index]);
            let tied = self.b.cmp(IntPredicate::Eq, left[index], right[index]);
            holds = self.b.select(tied, holds, here);
        }
        holds
    }
}
