//! Arithmetic that reports overflow, or that saturates.

use super::*;
use crate::ir::ApInt;

impl Legalizer<'_> {
    /// The wrapped result of an addition, subtraction, multiplication or left shift, and whether it overflowed.
    pub(super) fn overflowing(&mut self, op: BinaryOp, signed: bool, left: Val, right: Val) -> (Val, Value) {
        let (ty, bits, part) = (left.ty, self.bits(left.ty), self.b.ty(self.top(left)));
        let native = match op {
            BinaryOp::Add => Op::AddOverflow { signed },
            BinaryOp::Sub => Op::SubOverflow { signed },
            BinaryOp::Mul => Op::MulOverflow { signed },
            _ => {
                let result = self.shift(Op::Shl, left, right);
                let back = self.shift(if signed { Op::AShr } else { Op::LShr }, result, right);
                return (result, self.compare(IntPredicate::Ne, back, left));
            }
        };
        if bits == part.bits() && self.is_legal(native, part) {
            let result = self.b.multi(native, &[part, Ty::I32], &[left.one(), right.one()]);
            self.b.assume_extended(result.result(1), 1, false);
            return (Val::single(ty, result), result.result(1));
        }
        if op == BinaryOp::Mul {
            let wide = Type::int((2 * bits).next_multiple_of(part.bits()));
            let (a, b) = (self.resize(left, wide, signed), self.resize(right, wide, signed));
            let exact = self.arith(op, a, b);
            let result = self.resize(exact, ty, false);
            let back = self.resize(result, wide, signed);
            return (result, self.compare(IntPredicate::Ne, back, exact));
        }
        let result = self.arith(op, left, right);
        let overflowed = match (signed, op) {
            (false, BinaryOp::Add) => self.compare(IntPredicate::Ult, result, left),
            (false, _) => self.compare(IntPredicate::Ult, left, right),
            // The result's sign differs from that of the left, though the right pushed the same way.
            (true, _) => {
                let changed = self.arith(BinaryOp::Xor, result, left);
                let pushed = self.arith(BinaryOp::Xor, if op == BinaryOp::Add { result } else { left }, right);
                let both = self.arith(BinaryOp::And, changed, pushed);
                self.is_negative(both)
            }
        };
        (result, overflowed)
    }

    pub(super) fn saturating(&mut self, op: BinaryOp, signed: bool, left: Val, right: Val) -> Val {
        let (result, overflowed) = self.overflowing(op, signed, left, right);
        let limit = if signed {
            // A signed overflow always goes the way of the left operand's sign.
            let (sign, largest) = (self.sign_mask(left), self.number(left.ty, &ApInt::signed_max(self.bits(left.ty))));
            self.arith(BinaryOp::Xor, sign, largest)
        } else {
            self.int(left.ty, if op == BinaryOp::Sub { 0 } else { -1 })
        };
        self.choose(overflowed, limit, result)
    }

    /// `llvm.scmp` or `llvm.ucmp`, given the predicate for "less".
    pub(super) fn three_way(&mut self, less: IntPredicate, left: Val, right: Val, ty: Type) -> Val {
        let (above, below) = (self.compare(less, right, left), self.compare(less, left, right));
        let order = self.b.binary(Op::Sub, above, below);
        self.resize(Val::single(Type::I32, order), ty, true)
    }
}
