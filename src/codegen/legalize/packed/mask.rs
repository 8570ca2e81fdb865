//! Comparisons as *masks*, which have all ones in the lanes where they hold.
//!
//! A vector of `i1` is still held as one condition for each lane, but an instruction that makes it from registers
//! also records its mask. Users that can read the mask do, and the conditions that nobody reads cost nothing.

use super::*;
use crate::ir::{FloatPredicate, Intrinsic};

impl Legalizer<'_> {
    pub(super) fn inverted(&mut self, mask: Value) -> Value {
        let ones = self.splat(Ty::I32x4, -1);
        self.pairwise(V::Xor, mask, ones)
    }

    pub(super) fn blend(&mut self, mask: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.b.ty(if_true);
        let is_zero = |value: Value| self.is_zero_register(value);
        match (is_zero(if_true), is_zero(if_false)) {
            (_, true) => self.packed(V::And, ty, &[mask, if_true]),
            (true, _) => self.packed(V::AndNot, ty, &[mask, if_false]),
            _ => {
                let sides = [self.packed(V::And, ty, &[if_true, mask]), self.packed(V::AndNot, ty, &[mask, if_false])];
                self.packed(V::Or, ty, &sides)
            }
        }
    }

    fn is_zero_register(&self, value: Value) -> bool {
        let func = &self.b.func;
        let value = if func[value].op == Op::Bitcast { func.arg(value, 0) } else { value };
        func[value].op == Op::Vector(V::Build) && func.args(value).iter().all(|&lane| func.as_int(lane) == Some(0))
    }

    /// The mask of the negative lanes.
    pub(super) fn sign_lanes(&mut self, value: Value) -> Value {
        let (ty, zero) = (self.b.ty(value), self.splat(Ty::I32x4, 0));
        if ty != Ty::I64x2 {
            return self.packed(V::Greater, ty, &[zero, value]);
        }
        let halves = self.shifted(V::AShr, Ty::I32x4, value, 31);
        self.packed(V::Shuffle(ODD_LANES), ty, &[halves])
    }

    pub(super) fn compare_lanes(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        use IntPredicate::*;
        let ty = self.b.ty(left);
        match predicate {
            Ne | Sge | Sle | Uge | Ule => {
                let opposite = self.compare_lanes(predicate.inverse(), left, right);
                self.inverted(opposite)
            }
            Slt if self.is_zero_register(right) => self.sign_lanes(left),
            Slt | Ult => self.compare_lanes(predicate.swapped(), right, left),
            Ugt => {
                let sign = self.splat(ty, 1 << (8 * ty.lane_bytes() - 1));
                let [left, right] = [left, right].map(|side| self.pairwise(V::Xor, side, sign));
                self.compare_lanes(Sgt, left, right)
            }
            Eq | Sgt if ty != Ty::I64x2 => {
                self.pairwise(if predicate == Eq { V::Equal } else { V::Greater }, left, right)
            }
            Eq => {
                let halves = self.packed(V::Equal, Ty::I32x4, &[left, right]);
                let others = self.packed(V::Shuffle(0b10_11_00_01), ty, &[halves]);
                self.pairwise(V::And, others, halves)
            }
            // Where the high halves are equal, the borrow from the low ones fills the high half of right - left.
            Sgt => {
                let [equal, greater] = [V::Equal, V::Greater].map(|op| self.packed(op, Ty::I32x4, &[left, right]));
                let borrow = self.pairwise(V::Sub, right, left);
                let by_low = self.pairwise(V::And, borrow, equal);
                let by_either = self.pairwise(V::Or, by_low, greater);
                self.packed(V::Shuffle(ODD_LANES), ty, &[by_either])
            }
        }
    }

    fn compare_float_lanes(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Option<Value> {
        use FloatPredicate::*;
        let (op, predicates) = match predicate {
            False | True => return None,
            One => (V::And, [Ord, Une]),
            Ueq => (V::Or, [Uno, Oeq]),
            _ => return Some(self.pairwise(V::FCmp(predicate), left, right)),
        };
        let [first, second] = predicates.map(|predicate| self.pairwise(V::FCmp(predicate), left, right));
        Some(self.pairwise(op, first, second))
    }

    /// The integer vector type with the lanes of `ty`.
    fn mask_type(&self, ty: Type) -> Type {
        ty.with_scalar(Type::int(self.bits(ty)))
    }

    pub(super) fn packed_compare(&mut self, inst: Inst, left: Val, right: Val) -> Option<Val> {
        let mask = self.each_register([left, right], |this, [left, right]| match this.function[inst].op {
            ir::Op::ICmp(predicate) => Some(this.compare_lanes(predicate, left, right)),
            ir::Op::FCmp(predicate) => this.compare_float_lanes(predicate, left, right),
            _ => None,
        })?;
        let mask = self.bitcast(mask, self.mask_type(mask.ty));
        Some(self.record_mask(inst, mask))
    }

    /// Makes `mask` that of `inst`, and returns its conditions.
    fn record_mask(&mut self, inst: Inst, mask: Val) -> Val {
        self.masks.insert(inst, mask);
        let (signs, per_register) = self.signs(mask);
        self.build(self.function[inst].ty, len_of(mask.ty), |this, lane| {
            let shifted =
                this.b.binary_int(Op::LShr, signs[(lane / per_register) as usize], (lane % per_register).into());
            this.b.binary_int(Op::And, shifted, 1)
        })
    }

    /// Integers with a bit for each lane of a mask, and how many lanes each has.
    fn signs(&mut self, mut mask: Val) -> (Parts, u32) {
        if self.bits(mask.ty) == 16 || mask.count > 1 {
            mask = self.resize_lanes(mask, 8, Extension::Mask);
        }
        let signs = self.parts(mask).into_iter().map(|register| self.packed(V::Signs, Ty::I32, &[register])).collect();
        (signs, 128 / self.bits(mask.ty))
    }

    fn recorded_mask(&self, value: ir::Value) -> Option<Val> {
        self.masks.get(&value.as_inst()?).copied()
    }

    /// The mask of a vector of `i1`, with lanes of `bits`.
    pub(super) fn mask(&mut self, value: ir::Value, bits: u32) -> Val {
        if let Some(mask) = self.recorded_mask(value) {
            return self.resize_lanes(mask, bits, Extension::Mask);
        }
        let conditions = self.get(value);
        self.compute(
            ir::Op::Cast(CastOp::SExt),
            Flags::empty(),
            conditions.ty.with_scalar(Type::int(bits)),
            &[conditions],
        )
    }

    /// An instruction from vectors of `i1` to another, if one of them has a mask.
    pub(super) fn combine_masks(&mut self, inst: Inst) -> Option<Val> {
        let operands = self.function.operands(inst);
        let bits = self.bits(operands.iter().find_map(|&operand| self.recorded_mask(operand))?.ty);
        let mask = match (self.function[inst].op, operands) {
            (ir::Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)), &[left, right]) => {
                let [left, right] = [left, right].map(|side| self.mask(side, bits));
                self.packed_binary(op, left, right)?
            }
            (ir::Op::Select, &[condition, if_true, if_false]) if self.function.type_of(condition).is_vector() => {
                let masks = [condition, if_true, if_false].map(|each| self.mask(each, bits));
                self.each_register(masks, |this, [mask, if_true, if_false]| Some(this.blend(mask, if_true, if_false)))?
            }
            (ir::Op::Freeze, &[value]) => self.mask(value, bits),
            _ => return None,
        };
        Some(self.record_mask(inst, mask))
    }

    pub(super) fn packed_select(&mut self, condition: ir::Value, if_true: Val, if_false: Val) -> Option<Val> {
        self.packed_type(if_true.ty)?;
        let mask = self.mask(condition, self.bits(if_true.ty));
        self.each_register([if_true, if_false, mask], |this, [if_true, if_false, mask]| {
            Some(this.blend(mask, if_true, if_false))
        })
    }

    /// A cast from a vector of `i1`, if it has a mask.
    pub(super) fn cast_mask(&mut self, op: CastOp, value: ir::Value, ty: Type) -> Option<Val> {
        let mask = self.recorded_mask(value)?;
        match op {
            CastOp::BitCast if ty.int_bits().is_some_and(|bits| bits <= 32) && !ty.is_vector() => {
                let (signs, per_register) = self.signs(mask);
                let high = signs.get(1).map(|&high| self.b.binary_int(Op::Shl, high, per_register.into()));
                Some(Val::single(ty, high.map_or(signs[0], |high| self.b.binary(Op::Or, signs[0], high))))
            }
            CastOp::SExt | CastOp::ZExt => {
                let (one, mask) = (self.splat(self.packed_type(ty)?, 1), self.mask(value, self.bits(ty)));
                self.each_register([mask], |this, [mask]| {
                    Some(if op == CastOp::SExt { mask } else { this.pairwise(V::And, mask, one) })
                })
            }
            _ => None,
        }
    }

    /// Whether any or all of a vector of `i1` hold, if it has a mask.
    pub(super) fn reduce_mask(&mut self, intrinsic: Intrinsic, value: ir::Value) -> Option<Val> {
        let len = self.function.type_of(value).vector_len()?;
        let (predicate, wanted) = match intrinsic {
            Intrinsic::VectorReduceOr => (IntPredicate::Ne, 0),
            Intrinsic::VectorReduceAnd => (IntPredicate::Eq, -1),
            _ => return None,
        };
        let (bits, wanted) =
            (self.cast_mask(CastOp::BitCast, value, Type::int(len))?, self.int(Type::int(len), wanted));
        Some(Val::flag(self.compare(predicate, bits, wanted)))
    }
}
