//! Arithmetic, comparison and resizing of integers of any width. Pointers count as integers.

use super::*;

impl Legalizer<'_> {
    /// The integer of type `ty` that is the low bits of `value`, which is a part of the right type.
    pub(super) fn truncated(&mut self, ty: Type, value: Value) -> Val {
        Val::single(ty, if ty == Type::I1 { self.b.zero_extend(value, 1) } else { value })
    }

    /// How many bits of its top part an integer uses.
    pub(super) fn top_bits(&self, val: Val) -> u32 {
        self.bits(val.ty) - (val.count - 1) * self.b.word.bits()
    }

    /// `val`, with the unspecified bits of its top part set to its sign or to zero.
    /// For a signed `i1` that breaks the rule that it is 0 or 1, so the result is only for reading parts from.
    #[inline]
    pub(super) fn extended(&mut self, val: Val, signed: bool) -> Val {
        let (top, bits) = (self.top(val), self.top_bits(val));
        if bits == self.b.ty(top).bits() {
            return val;
        }
        let clean = if signed { self.b.sign_extend(top, bits) } else { self.b.zero_extend(top, bits) };
        match val.count {
            _ if clean == top => val,
            1 => Val::single(val.ty, clean),
            count => self.replace(val, count - 1, &[clean]),
        }
    }

    /// Whether extending `val` would change nothing.
    pub(super) fn is_extended(&self, val: Val, signed: bool) -> bool {
        let (top, bits) = (&self.b.func[self.top(val)], self.top_bits(val));
        if signed { u32::from(top.known.sign_bits) + bits > top.ty.bits() } else { top.known.active_bits() <= bits }
    }

    /// `val` truncated or extended to `ty`.
    pub(super) fn resize(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (from, to) = (self.bits(val.ty), self.bits(ty));
        if from == to {
            return val.retyped(ty);
        }
        let (part, count) = self.shape(ty);
        // Copies of an undefined sign could disagree.
        let val = if signed && val.count == 1 { self.freeze(val) } else { val };
        let source = if to > from { self.extended(val, signed) } else { val };
        let low = self.b.resize(self.part(source, 0), part, signed);
        if count == 1 {
            return self.truncated(ty, low);
        } else if count <= source.count {
            return self.slice(source, 0, ty);
        }
        let mut limbs = self.parts(source);
        limbs[0] = low;
        let fill = self.fill_above(limbs[limbs.len() - 1], signed);
        limbs.resize(count as usize, fill);
        self.val(ty, &limbs)
    }

    /// An integer as one register of type `ty`.
    pub(super) fn as_register(&mut self, val: Val, ty: Ty, signed: bool) -> Value {
        self.resize(val, Type::int(ty.bits()), signed).one()
    }

    /// An integer register, as an unsigned number of type `ty`.
    pub(super) fn unsigned(&mut self, ty: Type, value: Value) -> Val {
        self.resize(Val::single(Type::int(self.b.ty(value).bits()), value), ty, false)
    }

    /// An IR instruction's `left op right`.
    pub(super) fn int_binary(&mut self, op: BinaryOp, flags: Flags, left: Val, right: Val) -> Val {
        match op {
            // As a sum, it can become part of an address.
            BinaryOp::Or if flags.contains(Flags::DISJOINT) && left.count == 1 && self.is_small_offset(right) => {
                self.arith(BinaryOp::Add, left, right)
            }
            BinaryOp::SDiv | BinaryOp::UDiv if flags.contains(Flags::EXACT) => self.divide_exact(op, left, right),
            _ => self.arith(op, left, right),
        }
    }

    fn is_small_offset(&self, val: Val) -> bool {
        self.bits(val.ty) == self.b.word.bits() && matches!(self.b.func.as_int(val.one()), Some(1..=255))
    }

    pub(super) fn arith(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        let simple = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Mul => Op::Mul,
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            BinaryOp::Shl => return self.shift(Op::Shl, left, right),
            BinaryOp::LShr => return self.shift(Op::LShr, left, right),
            BinaryOp::AShr => return self.shift(Op::AShr, left, right),
            _ => return self.divide(op, left, right),
        };
        if matches!(simple, Op::And | Op::Or | Op::Xor) {
            return self.build(left.ty, left.count, |this, index| {
                this.b.binary(simple, this.part(left, index), this.part(right, index))
            });
        }
        if left.count == 1 {
            // A negative constant is a shorter immediate with its sign extended.
            let right = if self.b.func.as_int(right.one()).is_some() { self.extended(right, true) } else { right };
            let result = self.b.binary(simple, left.one(), right.one());
            return self.truncated(left.ty, result);
        }
        let (a, b) = (self.parts(left), self.parts(right));
        let limbs = if simple == Op::Mul { self.multiply_limbs(&a, &b) } else { self.add_limbs(simple, &a, &b) };
        self.val(left.ty, &limbs)
    }

    pub(super) fn arith_int(&mut self, op: BinaryOp, left: Val, right: i64) -> Val {
        let right = self.int(left.ty, right);
        self.arith(op, left, right)
    }

    pub(super) fn negate(&mut self, val: Val) -> Val {
        let zero = self.zero(val.ty);
        self.arith(BinaryOp::Sub, zero, val)
    }

    /// All ones if `val` is negative, else zero.
    pub(super) fn sign_mask(&mut self, val: Val) -> Val {
        self.shift_by(Op::AShr, val, self.bits(val.ty) - 1)
    }

    /// `-val` where `mask` is all ones, and `val` where it is zero.
    pub(super) fn negate_if(&mut self, mask: Val, val: Val) -> Val {
        let flipped = self.arith(BinaryOp::Xor, val, mask);
        self.arith(BinaryOp::Sub, flipped, mask)
    }

    pub(super) fn magnitude(&mut self, val: Val) -> Val {
        let sign = self.sign_mask(val);
        self.negate_if(sign, val)
    }

    /// `val` shifted by `count`, an integer of any type. A count of the width or more gives any value.
    pub(super) fn shift(&mut self, op: Op, val: Val, count: Val) -> Val {
        // The machine reads only the low bits of a count.
        let count = if val.count == 1 && self.bits(count.ty) >= 8 {
            self.b.resize(self.part(count, 0), Ty::I32, false)
        } else {
            self.as_register(count, Ty::I32, false)
        };
        let source = if op == Op::Shl { val } else { self.extended(val, op == Op::AShr) };
        if val.count == 1 {
            let result = self.b.binary(op, source.one(), count);
            return self.truncated(val.ty, result);
        }
        let limbs = self.shift_limbs(op, &self.parts(source), count);
        self.val(val.ty, &limbs)
    }

    pub(super) fn shift_by(&mut self, op: Op, val: Val, count: u32) -> Val {
        let count = self.b.int(Ty::I32, count.into());
        self.shift(op, val, Val::single(Type::I32, count))
    }

    /// Two integers, extended in the cheapest way that keeps what `predicate` says of them.
    pub(super) fn comparable(&mut self, predicate: IntPredicate, left: Val, right: Val) -> (Val, Val) {
        if self.top_bits(left) == self.b.ty(self.top(left)).bits() {
            return (left, right);
        }
        let cost = |signed| {
            let is_free = |val| self.is_extended(val, signed) || self.b.func.as_int(self.top(val)).is_some();
            u8::from(!is_free(left)) + u8::from(!is_free(right))
        };
        // Extending the sign keeps the unsigned order too.
        let signed = predicate.is_signed() || cost(true) < cost(false);
        (self.extended(left, signed), self.extended(right, signed))
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, left: Val, right: Val) -> Value {
        let (left, right) = self.comparable(predicate, left, right);
        if left.count == 1 {
            self.b.cmp(predicate, left.one(), right.one())
        } else {
            self.compare_limbs(predicate, &self.parts(left), &self.parts(right))
        }
    }

    pub(super) fn compare_int(&mut self, predicate: IntPredicate, left: Val, right: i64) -> Value {
        let right = self.int(left.ty, right);
        self.compare(predicate, left, right)
    }

    pub(super) fn is_negative(&mut self, val: Val) -> Value {
        self.compare_int(IntPredicate::Slt, val, 0)
    }

    /// `left` if `left predicate right` holds, else `right`: a minimum or a maximum.
    pub(super) fn extreme(&mut self, predicate: IntPredicate, left: Val, right: Val) -> Val {
        let holds = self.compare(predicate, left, right);
        self.choose(holds, left, right)
    }

    pub(super) fn not(&mut self, condition: Value) -> Value {
        self.b.binary_int(Op::Xor, condition, 1)
    }
}
