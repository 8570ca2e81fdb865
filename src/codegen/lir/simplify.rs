//! The builder's algebra. Each rule looks at a node's arguments and what is known of them, never at its uses.
//!
//! After these rules a constant is always the right operand, `x - c` is `x + -c`, and a comparison with a constant
//! is an equality, `<` or `>=`.

use super::{Builder, Mem, Op, Ty, Value};
use crate::ir::IntPredicate as Cond;

impl Builder<'_> {
    /// A simpler value for the node, if there is one.
    pub(super) fn simplify(&mut self, op: Op, ty: Ty, args: &[Value]) -> Option<Value> {
        match (op, args) {
            (Op::Select, &[condition, if_true, if_false]) => self.simplify_select(condition, if_true, if_false),
            (Op::Bitcast | Op::DoubleHalf { .. } | Op::MakeDouble, _) => self.simplify_bits(op, ty, args),
            _ if !ty.is_int() => None,
            (Op::Cmp(predicate), &[left, right]) => self.simplify_cmp(predicate, left, right),
            (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, &[left, right]) => {
                match (self.func.as_int(left), self.func.as_int(right)) {
                    (_, Some(constant)) => self.simplify_with_constant(op, left, constant),
                    (Some(_), None) if op.is_commutative() => Some(self.binary(op, right, left)),
                    _ => self.simplify_binary(op, left, right),
                }
            }
            (Op::Shl | Op::LShr | Op::AShr | Op::RotateRight, &[value, count]) => self.simplify_shift(op, value, count),
            (Op::SignExtend(_) | Op::Widen { .. } | Op::Narrow, &[value]) => self.simplify_resize(op, ty, value),
            _ => None,
        }
    }

    fn ones(&self, value: Value) -> u64 {
        self.func[value].known.ones
    }

    /// A value that agrees with `value` in its low `bits`, without the steps that only change higher ones.
    pub fn low_bits(&self, mut value: Value, bits: u32) -> Value {
        loop {
            let keeps = |mask: i64| mask.trailing_ones() >= bits;
            match self.func[value].op {
                Op::SignExtend(from) if u32::from(from) >= bits => {}
                Op::And if self.func.as_int(self.func.arg(value, 1)).is_some_and(keeps) => {}
                _ => return value,
            }
            value = self.func.arg(value, 0);
        }
    }

    /// Moves a constant part of `address` into `mem`, and returns the rest.
    #[inline]
    pub(super) fn split_address(&mut self, address: Value, mem: &mut Mem) -> Value {
        let Some((base, offset)) = self.func.as_binary_int(address, Op::Add) else { return address };
        // Small enough that adding a slot's or a symbol's own offset cannot overflow.
        let Ok(total @ -0x1000_0000..=0x1000_0000) = i32::try_from(offset.saturating_add(mem.offset.into())) else {
            return address;
        };
        mem.offset = total;
        base
    }

    fn simplify_with_constant(&mut self, op: Op, left: Value, right: i64) -> Option<Value> {
        let ty = self.ty(left);
        let evaluate = |a: i64, b: i64| match op {
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::And => a & b,
            Op::Or => a | b,
            _ => a ^ b,
        };
        if let Some(left) = self.func.as_int(left) {
            return Some(self.int(ty, evaluate(left, right)));
        }
        let unsigned = right as u64 & ty.mask();
        Some(match (op, right) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor, 0) | (Op::Mul, 1) => left,
            (Op::Mul, 0) | (Op::Or, -1) => self.int(ty, right),
            (Op::Sub, _) => self.binary_int(Op::Add, left, right.wrapping_neg()),
            (Op::And, _) if self.ones(left) & !unsigned == 0 => left,
            (Op::And, _) if self.ones(left) & unsigned == 0 => self.int(ty, 0),
            _ if let Some((inner, first)) = self.func.as_binary_int(left, op) => {
                self.binary_int(op, inner, evaluate(first, right))
            }
            (Op::Add, _) => return self.simplify_offset(left, right),
            (Op::Mul, -1) => self.neg(left),
            (Op::Mul, _) if unsigned.is_power_of_two() => {
                self.binary_int(Op::Shl, left, unsigned.trailing_zeros().into())
            }
            (Op::And, _) => {
                let inner = self.low_bits(left, 64 - unsigned.leading_zeros());
                return (inner != left).then(|| self.binary_int(op, inner, right));
            }
            (Op::Xor, 1) => return self.invert(left),
            _ => return None,
        })
    }

    /// `base + offset`, where the offset can become part of the base.
    fn simplify_offset(&mut self, base: Value, offset: i64) -> Option<Value> {
        let near =
            |old: i32| i32::try_from(offset.checked_add(old.into())?).ok().filter(|sum| sum.unsigned_abs() < 1 << 24);
        match self.func[base].op {
            Op::Address(sym, old) => Some(self.address(sym, near(old)?)),
            Op::Slot(slot, old) => Some(self.slot_address(slot, near(old)?)),
            _ => None,
        }
    }

    /// The opposite of a comparison.
    fn invert(&mut self, condition: Value) -> Option<Value> {
        let op = match self.func[condition].op {
            Op::Cmp(predicate) => Op::Cmp(predicate.inverse()),
            Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
            _ => return None,
        };
        Some(self.op(op, Ty::I32, &[self.func.arg(condition, 0), self.func.arg(condition, 1)]))
    }

    fn simplify_binary(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let negated =
            |value: Value| self.func.as_binary(value, Op::Sub).filter(|&(zero, _)| self.func.as_int(zero) == Some(0));
        match op {
            Op::And | Op::Or if left == right => Some(left),
            Op::Sub | Op::Xor if left == right => Some(self.int(self.ty(left), 0)),
            Op::And if self.ones(left) & self.ones(right) == 0 => Some(self.int(self.ty(left), 0)),
            Op::Add if let Some((_, value)) = negated(right) => Some(self.binary(Op::Sub, left, value)),
            Op::Add if let Some((_, value)) = negated(left) => Some(self.binary(Op::Sub, right, value)),
            Op::Sub if let Some((_, value)) = negated(right) => Some(self.binary(Op::Add, left, value)),
            _ => None,
        }
    }

    fn simplify_shift(&mut self, op: Op, value: Value, count: Value) -> Option<Value> {
        let ty = self.ty(value);
        let width = i64::from(ty.bits());
        if self.ones(value) == 0 {
            return Some(value);
        }
        let Some(given) = self.func.as_int(count) else {
            let unmasked = self.low_bits(count, width.trailing_zeros());
            return (unmasked != count).then(|| self.binary(op, value, unmasked));
        };
        let count = given & (width - 1);
        if let Some(constant) = self.func.as_int(value) {
            let logical = (constant as u64 & ty.mask()) >> count;
            let result = match op {
                Op::Shl => constant << count,
                Op::LShr => logical as i64,
                Op::AShr => constant >> count,
                _ => logical as i64 | constant << ((width - count) % width),
            };
            return Some(self.int(ty, result));
        }
        let same = self.func.as_binary_int(value, op);
        let raised = self.func.as_binary_int(value, Op::Shl).filter(|&(_, first)| first == count);
        Some(match op {
            _ if count == 0 => value,
            _ if count != given => self.binary_int(op, value, count),
            Op::RotateRight => return None,
            Op::LShr if self.ones(value) >> count == 0 => self.int(ty, 0),
            Op::AShr if i64::from(self.func[value].known.sign_bits) == width => value,
            Op::AShr if self.func[value].known.is_non_negative(ty) => self.binary_int(Op::LShr, value, count),
            Op::AShr if let Some((inner, first)) = same => self.binary_int(op, inner, (first + count).min(width - 1)),
            _ if let Some((inner, first)) = same.filter(|(_, first)| first + count < width) => {
                self.binary_int(op, inner, first + count)
            }
            Op::LShr if let Some((inner, _)) = raised => self.zero_extend(inner, (width - count) as u32),
            Op::AShr if let Some((inner, _)) = raised.filter(|_| matches!(width - count, 8 | 16 | 32)) => {
                self.sign_extend(inner, (width - count) as u32)
            }
            Op::Shl if self.low_bits(value, (width - count) as u32) != value => {
                self.binary_int(op, self.low_bits(value, (width - count) as u32), count)
            }
            _ => return None,
        })
    }

    fn simplify_resize(&mut self, op: Op, ty: Ty, value: Value) -> Option<Value> {
        let source = self.func[value];
        Some(match (op, source.op) {
            (Op::SignExtend(bits), Op::Int(constant)) => self.int(ty, constant << (64 - bits) >> (64 - bits)),
            (Op::Widen { signed: false }, Op::Int(constant)) => self.int(ty, constant & 0xffff_ffff),
            (_, Op::Int(constant)) => self.int(ty, constant),
            (Op::SignExtend(bits), _) if u32::from(source.known.sign_bits + bits) > ty.bits() => value,
            (Op::SignExtend(bits), _) if self.low_bits(value, bits.into()) != value => {
                self.unary(op, self.low_bits(value, bits.into()))
            }
            (Op::Widen { signed: true }, _) if source.known.is_non_negative(Ty::I32) => self.resize(value, ty, false),
            (Op::Widen { signed }, Op::Narrow) => {
                let wide = self.func.arg(value, 0);
                let known = self.func[wide].known;
                return (if signed { known.sign_bits > 32 } else { known.active_bits() <= 32 }).then_some(wide);
            }
            (Op::Narrow, Op::Widen { .. }) => self.func.arg(value, 0),
            (Op::Narrow, _) if self.low_bits(value, 32) != value => self.resize(self.low_bits(value, 32), ty, false),
            _ => return None,
        })
    }

    fn simplify_cmp(&mut self, predicate: Cond, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        let holds = |a: i64, b: i64| {
            predicate.holds(if predicate.is_signed() { a.cmp(&b) } else { (a as u64).cmp(&(b as u64)) })
        };
        match (self.func.as_int(left), self.func.as_int(right)) {
            (Some(a), Some(b)) => Some(self.int(Ty::I32, holds(a, b).into())),
            (Some(_), None) => Some(self.cmp(predicate.swapped(), right, left)),
            (None, Some(constant)) => self.simplify_cmp_with_constant(predicate, left, ty, constant),
            (None, None) => (left == right).then(|| self.int(Ty::I32, holds(0, 0).into())),
        }
    }

    fn simplify_cmp_with_constant(&mut self, predicate: Cond, left: Value, ty: Ty, right: i64) -> Option<Value> {
        let largest = if predicate.is_signed() { (ty.mask() >> 1) as i64 } else { -1 };
        let (ones, unsigned) = (self.ones(left), right as u64 & ty.mask());
        Some(match (predicate, right) {
            (Cond::Ule | Cond::Sle | Cond::Ugt | Cond::Sgt, _) if right == largest => {
                self.int(Ty::I32, matches!(predicate, Cond::Ule | Cond::Sle).into())
            }
            (Cond::Ule, _) => self.cmp_int(Cond::Ult, left, right.wrapping_add(1)),
            (Cond::Ugt, _) => self.cmp_int(Cond::Uge, left, right.wrapping_add(1)),
            (Cond::Sle, _) => self.cmp_int(Cond::Slt, left, right + 1),
            (Cond::Sgt, _) => self.cmp_int(Cond::Sge, left, right + 1),
            (Cond::Ult, 1) => self.cmp_int(Cond::Eq, left, 0),
            (Cond::Uge, 1) => self.cmp_int(Cond::Ne, left, 0),
            (Cond::Ult | Cond::Uge, _) if unsigned == 0 || ones < unsigned => {
                self.int(Ty::I32, ((predicate == Cond::Uge) == (unsigned == 0)).into())
            }
            (Cond::Eq | Cond::Ne, _) if unsigned & !ones != 0 => self.int(Ty::I32, (predicate == Cond::Ne).into()),
            (Cond::Ne, 0) | (Cond::Eq, 1) if ones == 1 && ty == Ty::I32 => left,
            (Cond::Eq, 0) | (Cond::Ne, 1) if ones == 1 && ty == Ty::I32 => self.binary_int(Op::Xor, left, 1),
            (Cond::Eq | Cond::Ne, 0) if self.func[left].op.is(Op::Xor) => {
                self.cmp(predicate, self.func.arg(left, 0), self.func.arg(left, 1))
            }
            _ => return None,
        })
    }

    fn simplify_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        if let Some(constant) = self.func.as_int(condition) {
            return Some(if constant != 0 { if_true } else { if_false });
        }
        if let Some((opposite, 1)) = self.func.as_binary_int(condition, Op::Xor) {
            return Some(self.select(opposite, if_false, if_true));
        }
        let ty = self.ty(if_true);
        let boolean = |value: Value| ty == Ty::I32 && self.ones(value) == 1;
        Some(match (self.func.as_int(if_true), self.func.as_int(if_false)) {
            _ if if_true == if_false => if_true,
            (Some(high), Some(low)) if ty.wrap(high.wrapping_sub(low)) == 1 => {
                let bit = self.resize(condition, ty, false);
                self.binary_int(Op::Add, bit, low)
            }
            (Some(low), Some(high)) if ty.wrap(high.wrapping_sub(low)) == 1 => {
                let opposite = self.binary_int(Op::Xor, condition, 1);
                let bit = self.resize(opposite, ty, false);
                self.binary_int(Op::Add, bit, low)
            }
            (Some(power), Some(0)) if power > 0 && power.count_ones() == 1 => {
                let bit = self.resize(condition, ty, false);
                self.binary_int(Op::Mul, bit, power)
            }
            (_, Some(0)) if boolean(if_true) => self.binary(Op::And, condition, if_true),
            (Some(1), _) if boolean(if_false) => self.binary(Op::Or, condition, if_false),
            _ => return None,
        })
    }

    /// Moves between integer and float registers.
    fn simplify_bits(&mut self, op: Op, ty: Ty, args: &[Value]) -> Option<Value> {
        let (first, source) = (args[0], self.func[args[0]]);
        Some(match (op, source.op) {
            (Op::Bitcast, _) if source.ty == ty => first,
            (_, Op::Undef) if op != Op::MakeDouble => self.undef(ty),
            (Op::Bitcast, Op::Bitcast) => self.op(op, ty, &[self.func.arg(first, 0)]),
            (Op::Bitcast, Op::Int(bits)) => self.float(ty, bits as u64 & source.ty.mask()),
            (Op::Bitcast, Op::Float(bits)) => self.int(ty, bits as i64),
            (Op::DoubleHalf { high }, Op::Float(bits)) => self.int(ty, (bits >> (32 * u32::from(high))) as i64),
            (Op::DoubleHalf { high }, Op::MakeDouble) => self.func.arg(first, high.into()),
            (Op::MakeDouble, Op::Int(low)) => {
                self.float(ty, (self.func.as_int(args[1])? << 32 | low & 0xffff_ffff) as u64)
            }
            (Op::MakeDouble, Op::DoubleHalf { high: false })
                if self.func[args[1]].op == (Op::DoubleHalf { high: true }) =>
            {
                let whole = self.func.arg(first, 0);
                return (self.func.arg(args[1], 0) == whole).then_some(whole);
            }
            _ => return None,
        })
    }

    /// Simpler values for a node with two results.
    pub(super) fn simplify_pair(&mut self, op: Op, args: &[Value]) -> Option<(Value, Value)> {
        match (op, args) {
            (Op::DivRem { signed }, &[dividend, divisor]) => {
                self.divide_by_constant(signed, dividend, self.func.as_int(divisor)?)
            }
            (Op::MulWide { signed }, &[left, right]) => self.simplify_product(signed, left, right),
            // With nothing in the low word of one side, there is no carry.
            (Op::AddWide, &[low, high, other_low, other_high]) if self.ones(low) & self.ones(other_low) == 0 => {
                Some((self.binary(Op::Or, low, other_low), self.binary(Op::Add, high, other_high)))
            }
            (Op::SubWide, &[low, high, other_low, other_high]) if self.ones(other_low) == 0 => {
                Some((low, self.binary(Op::Sub, high, other_high)))
            }
            _ => None,
        }
    }

    fn simplify_product(&mut self, signed: bool, left: Value, right: Value) -> Option<(Value, Value)> {
        let ty = self.ty(left);
        let extend = |value: i64| if signed { i128::from(value) } else { (value as u64 & ty.mask()).into() };
        match (self.func.as_int(left), self.func.as_int(right)) {
            (Some(a), Some(b)) => {
                let product = extend(a).wrapping_mul(extend(b));
                Some((self.int(ty, product as i64), self.int(ty, (product >> ty.bits()) as i64)))
            }
            (Some(_), None) => Some(self.pair(Op::MulWide { signed }, &[right, left])),
            (None, Some(0)) => Some((right, right)),
            (None, Some(constant)) if constant != 1 && extend(constant) > 0 && extend(constant).count_ones() == 1 => {
                let count = i64::from(constant.trailing_zeros());
                let high =
                    self.binary_int(if signed { Op::AShr } else { Op::LShr }, left, i64::from(ty.bits()) - count);
                Some((self.binary_int(Op::Shl, left, count), high))
            }
            (None, constant) => {
                let fits = self.func[left].known.active_bits() + self.func[right].known.active_bits() <= ty.bits();
                (!signed && (fits || constant == Some(1))).then(|| (self.binary(Op::Mul, left, right), self.int(ty, 0)))
            }
        }
    }
}
