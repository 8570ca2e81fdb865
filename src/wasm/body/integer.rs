//! Integer operators, kept clear of the cases that IR leaves undefined.

use super::*;

impl Translator<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp) -> Value {
        let [left, right] = self.pop();
        self.ir.binary(op, left, right)
    }

    pub(super) fn cast(&mut self, op: CastOp, to: Type) -> Value {
        let [source] = self.pop();
        self.ir.cast(op, source, to)
    }

    /// The `i1` that `value` was extended from, if it was.
    fn as_boolean(&self, value: Value) -> Option<Value> {
        let (Op::Cast(CastOp::ZExt), &[source]) = self.definition(value)? else { return None };
        (self.ir.type_of(source) == Type::I1).then_some(source)
    }

    /// Pops an operand, and returns whether it is not zero as an `i1`.
    pub(super) fn pop_condition(&mut self) -> Value {
        let [value] = self.pop();
        self.as_boolean(value).unwrap_or_else(|| {
            let zero = self.int32(0);
            self.ir.icmp(IntPredicate::Ne, value, zero)
        })
    }

    pub(super) fn select(&mut self) -> Value {
        let (condition, [if_true, if_false]) = (self.pop_condition(), self.pop());
        self.ir.select(condition, if_true, if_false)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate) -> Value {
        let [left, right] = self.pop();
        let holds = self.ir.icmp(predicate, left, right);
        self.widen_truth(holds)
    }

    /// The result of a comparison: 1 for a number, and a lane of ones for a vector.
    pub(super) fn widen_truth(&mut self, holds: Value) -> Value {
        match self.ir.type_of(holds).vector_len() {
            Some(lanes) => self.ir.cast(CastOp::SExt, holds, shape(Type::int(128 / lanes))),
            None => self.ir.cast(CastOp::ZExt, holds, Type::I32),
        }
    }

    /// `eqz` and `ref.is_null`. Of a comparison, it is the opposite comparison.
    pub(super) fn is_zero(&mut self) -> Value {
        let [value] = self.pop();
        let holds = match self.as_boolean(value).and_then(|boolean| self.definition(boolean)) {
            Some((Op::ICmp(predicate), &[left, right])) => self.ir.icmp(predicate.inverse(), left, right),
            Some((Op::FCmp(predicate), &[left, right])) => self.ir.fcmp(predicate.inverse(), left, right),
            _ => {
                let zero = self.ir.zero(self.ir.type_of(value));
                self.ir.icmp(IntPredicate::Eq, value, zero)
            }
        };
        self.ir.cast(CastOp::ZExt, holds, Type::I32)
    }

    /// The count is taken modulo the width.
    pub(super) fn shift(&mut self, op: BinaryOp) -> Value {
        let [value, count] = self.pop();
        let ty = self.ir.type_of(value);
        let mask = u64::from(width(ty) - 1);
        let count = match self.as_constant(count) {
            Some(count) => self.ir.int(ty, (count & mask).into()),
            None => {
                let mask = self.ir.int(self.ir.type_of(count), mask.into());
                let count = self.ir.binary(BinaryOp::And, count, mask);
                if ty.is_vector() { self.splat(count, ty.scalar()) } else { count }
            }
        };
        self.ir.binary(op, value, count)
    }

    /// A rotation is a funnel shift of a value with itself.
    pub(super) fn rotate(&mut self, funnel: Intrinsic) -> Value {
        let [value, count] = self.pop();
        self.overloaded(funnel, &[value, value, count])
    }

    /// `clz`, `ctz` or `abs`, whose intrinsics can leave one input undefined and here must not.
    pub(super) fn apply_to_any(&mut self, intrinsic: Intrinsic) -> Value {
        let ([value], may_be_poison) = (self.pop(), self.ir.zero(Type::I1));
        self.overloaded(intrinsic, &[value, may_be_poison])
    }

    /// Applies an intrinsic to the top `N` operands.
    pub(super) fn apply<const N: usize>(&mut self, intrinsic: Intrinsic) -> Value {
        let args = self.pop::<N>();
        self.overloaded(intrinsic, &args)
    }

    /// Calls an intrinsic that is named for, and returns, the type of its first argument.
    pub(super) fn overloaded(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        let ty = self.ir.type_of(args[0]);
        self.ir.intrinsic(intrinsic, &[ty], ty, args)
    }

    /// Extends the sign of the low `from` bits.
    pub(super) fn extend_sign(&mut self, from: Type) -> Value {
        let [value] = self.pop();
        let low = self.ir.cast(CastOp::Trunc, value, from);
        self.ir.cast(CastOp::SExt, low, self.ir.type_of(value))
    }

    pub(super) fn divide(&mut self, op: BinaryOp) -> Value {
        let [dividend, mut divisor] = self.pop();
        let ty = self.ir.type_of(divisor);
        let known = self.ir.function.as_int(divisor).and_then(ApInt::to_i64);
        if known.is_none_or(|divisor| divisor == 0) {
            let zero = self.ir.zero(ty);
            self.trap_if_compare(IntPredicate::Eq, divisor, zero, Trap::DivideByZero);
        }
        if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && known.is_none_or(|divisor| divisor == -1) {
            let minus_one = self.ir.int(ty, -1);
            let negates = self.ir.icmp(IntPredicate::Eq, divisor, minus_one);
            if op == BinaryOp::SDiv {
                let least = self.ir.int(ty, 1 << (width(ty) - 1));
                let is_least = self.ir.icmp(IntPredicate::Eq, dividend, least);
                let overflows = self.ir.binary(BinaryOp::And, is_least, negates);
                self.trap_if(overflows, Trap::Overflow);
            } else {
                // x % -1 = x % 1, which cannot overflow.
                let one = self.ir.int(ty, 1);
                divisor = self.ir.select(negates, one, divisor);
            }
        }
        self.ir.binary(op, dividend, divisor)
    }
}

/// The width of an integer or float.
pub fn width(ty: Type) -> u32 {
    ty.scalar_bits().expect("a numeric operator has numeric types")
}
