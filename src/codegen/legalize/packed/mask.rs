//! Comparisons as *masks*, which have all ones in the lanes where they hold.
//!
//! A vector of `i1` is still held as one condition for each lane, but an instruction that makes it from registers
//! also records its mask, and a phi of masks is one. Users that can read the mask do, and the conditions that nobody reads cost nothing.

use super::*;
use crate::ir::{FloatPredicate, Intrinsic};

/// How far to look for the comparison that a phi's conditions come from.
const MAX_PHI_DEPTH: u32 = 5;
const MAX_PHI_OPERANDS: usize = 6;

impl Legalizer<'_> {
    pub(super) fn inverted(&mut self, mask: Value) -> Value {
        let ty = self.b.ty(mask);
        if let Some(opposite) = self.as_inverted(mask) {
            return self.recast(opposite, ty);
        }
        let ones = self.splat(ty, -1);
        self.pairwise(V::Xor, mask, ones)
    }

    /// What `register` has every bit of flipped.
    pub(super) fn as_inverted(&self, register: Value) -> Option<Value> {
        let &[value, ones] = self.b.func.as_vector(register, V::Xor)? else { return None };
        self.b.func.is_filled_with(ones, 0xff).then_some(value)
    }

    /// `mask` has the lanes of the other two.
    pub(super) fn blend(&mut self, mask: Value, if_true: Value, if_false: Value) -> Value {
        let (ty, func) = (self.b.ty(if_true), &self.b.func);
        let by_sign = if ty.lane_bytes() >= 4 { ty } else { Ty::I8x16 };
        let blended = match self.as_inverted(mask) {
            Some(opposite) => self.blend(opposite, if_false, if_true),
            _ if func.is_filled_with(if_false, 0) => self.packed(V::And, ty, &[mask, if_true]),
            _ if func.is_filled_with(if_true, 0) => self.packed(V::AndNot, ty, &[mask, if_false]),
            _ if func.is_filled_with(if_true, 0xff) => self.packed(V::Or, ty, &[mask, if_false]),
            _ if self.has(V::BlendBySign, by_sign) => {
                self.packed(V::BlendBySign, by_sign, &[if_false, if_true, self.with_signs_of(mask, by_sign)])
            }
            _ => {
                let sides = [self.packed(V::And, ty, &[if_true, mask]), self.packed(V::AndNot, ty, &[mask, if_false])];
                self.packed(V::Or, ty, &sides)
            }
        };
        self.recast(blended, ty)
    }

    /// The mask of the negative lanes.
    pub(super) fn sign_lanes(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        if self.has(V::Greater, ty) {
            let zero = self.splat(ty, 0);
            return self.packed(V::Greater, ty, &[zero, value]);
        }
        let halves = self.shifted(V::AShr, Ty::I32x4, value, 31);
        self.packed(V::Shuffle(ODD_LANES), ty, &[halves])
    }

    /// A register whose lanes, read as those of `ty`, have the signs of `mask`: what [`Self::sign_lanes`] made it of.
    fn with_signs_of(&self, mask: Value, ty: Ty) -> Value {
        let func = &self.b.func;
        let by_comparison = func.as_vector(mask, V::Greater).filter(|sides| func.is_filled_with(sides[0], 0));
        let by_shift = func.as_vector(mask, V::Shuffle(ODD_LANES)).and_then(|halves| {
            func.as_vector(halves[0], V::AShr).filter(|_| func[func.uncast(halves[0])].ty.lane_bytes() == 4)
        });
        match (by_comparison, by_shift) {
            (Some(sides), _) if func[func.uncast(mask)].ty.lane_bytes() == ty.lane_bytes() => sides[1],
            (_, Some(shift)) if ty.lane_bytes() == 8 => shift[0],
            _ => mask,
        }
    }

    pub(super) fn compare_lanes(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        use IntPredicate::*;
        let ty = self.b.ty(left);
        let has_unsigned = self.has(V::Min { signed: false }, ty);
        match predicate {
            Ule | Uge if has_unsigned => {
                let op = if predicate == Ule { V::Min { signed: false } } else { V::Max { signed: false } };
                let extreme = self.pairwise(op, left, right);
                self.pairwise(V::Equal, extreme, left)
            }
            Ugt | Ult if has_unsigned => {
                let opposite = self.compare_lanes(predicate.inverse(), left, right);
                self.inverted(opposite)
            }
            Ne | Sge | Sle | Uge | Ule => {
                let opposite = self.compare_lanes(predicate.inverse(), left, right);
                self.inverted(opposite)
            }
            Slt if self.b.func.is_filled_with(right, 0) => self.sign_lanes(left),
            Slt | Ult => self.compare_lanes(predicate.swapped(), right, left),
            Ugt => {
                let sign = self.splat(ty, 1 << (8 * ty.lane_bytes() - 1));
                let [left, right] = [left, right].map(|side| self.pairwise(V::Xor, side, sign));
                self.compare_lanes(Sgt, left, right)
            }
            Eq if self.has(V::Equal, ty) => self.pairwise(V::Equal, left, right),
            Sgt if self.has(V::Greater, ty) => self.pairwise(V::Greater, left, right),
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

    pub(super) fn compare_float_lanes(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Option<Value> {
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

    /// A truncation to `i1`.
    pub(super) fn low_bit_mask(&mut self, inst: Inst, vector: Val) -> Option<Val> {
        let mask = self.each_register([vector], |this, [lanes]| {
            let one = this.splat(this.b.ty(lanes), 1);
            let bits = this.pairwise(V::And, lanes, one);
            Some(this.compare_lanes(IntPredicate::Eq, bits, one))
        })?;
        Some(self.record_mask(inst, mask))
    }

    /// The size of the lanes of a comparison that `value` comes from, at most `depth` steps back.
    fn natural_bits(&self, value: ir::Value, depth: u32) -> Option<u32> {
        let inst = value.as_inst().filter(|_| depth > 0)?;
        let operands = self.function.operands(inst);
        match self.function[inst].op {
            ir::Op::ICmp(_) | ir::Op::FCmp(_) => {
                self.packed_type(self.function.type_of(operands[0])).map(|ty| 8 * ty.lane_bytes())
            }
            ir::Op::Phi | ir::Op::Select | ir::Op::Freeze | ir::Op::Binary(_) => {
                operands.iter().take(MAX_PHI_OPERANDS).find_map(|&operand| self.natural_bits(operand, depth - 1))
            }
            _ => None,
        }
    }

    /// Gives `block` the parameters for a mask, if `phi` is best held as one.
    pub(in crate::codegen::legalize) fn mask_params(&mut self, phi: Inst, block: lir::Block) -> Option<Val> {
        let (function, ty) = (self.function, self.function[phi].ty);
        let is_plain = || function.blocks[function.block_of(phi)?].address_label.is_none().then_some(());
        (ty.is_vector() && ty.scalar() == Type::I1).then(is_plain)??;
        let mask = self.block_params(block, ty.with_scalar(Type::int(self.natural_bits(phi.into(), MAX_PHI_DEPTH)?)));
        self.masks.insert(phi, mask);
        Some(mask)
    }

    /// Computes the conditions of `phi`, if it is held as a mask.
    pub(in crate::codegen::legalize) fn enter_mask_phi(&mut self, phi: Inst) {
        if let Some(&mask) = self.masks.get(&phi) {
            self.results[phi.index()] = self.record_mask(phi, mask);
        }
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
        let mut ty = self.shape(mask.ty).0;
        let mut registers = self.parts(mask);
        if !self.is_legal(Op::Vector(V::Signs), ty) {
            (ty, registers) =
                (ty.narrow(), (0..self.chunk_count(mask.ty)).map(|index| self.chunk(mask, index)).collect());
        }
        let signs = registers.into_iter().map(|register| {
            let source = self.recast(self.with_signs_of(register, ty), ty);
            self.across(V::Signs, Ty::I32, &[source])
        });
        (signs.collect(), ty.lane_count())
    }

    fn recorded_mask(&self, value: ir::Value) -> Option<Val> {
        self.masks.get(&value.as_inst()?).copied()
    }

    /// The mask of a vector of `i1`, with lanes of `bits`.
    pub(in crate::codegen::legalize) fn mask(&mut self, value: ir::Value, bits: u32) -> Val {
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

    /// An `llvm.masked.load` or `llvm.masked.store` of whole registers, if the processor has those.
    pub(in crate::codegen::legalize) fn packed_masked_access(
        &mut self,
        inst: Inst,
        data: Val,
        pointer: Val,
        stores: bool,
    ) -> Option<Val> {
        let (ty, op) = (self.packed_type(data.ty)?, if stores { Op::MaskedStore } else { Op::MaskedLoad });
        // The mask's lanes past the end of the vector are unspecified.
        (self.is_legal(op, ty) && len_of(data.ty).is_multiple_of(ty.lane_count()) && pointer.ty == Type::PTR)
            .then_some(())?;
        let operands = self.function.call_args(inst);
        let mask = self.mask(operands[operands.len() - 2 + usize::from(stores)], self.bits(data.ty));
        let (base, mut loaded) = (self.address_in(pointer), Parts::new());
        for index in 0..data.count {
            let (own, lanes) = (self.part(data, index), self.part(mask, index));
            let address = self.b.binary_int(Op::Add, base, (index * ty.bytes()).into());
            let signs = self.recast(self.with_signs_of(lanes, ty), ty);
            if stores {
                self.b.append(op, Ty::None, &[own, address, signs]);
                continue;
            }
            let value = self.b.append(op, ty, &[address, signs]);
            let wants_zeros = self.b.func[own].op == Op::Undef || self.b.func.is_filled_with(own, 0);
            loaded.push(if wants_zeros { value } else { self.blend(lanes, value, own) });
        }
        Some(if stores { Val::VOID } else { self.val(data.ty, &loaded) })
    }

    /// A cast from a vector of `i1`, if it has a mask.
    pub(super) fn cast_mask(&mut self, op: CastOp, value: ir::Value, ty: Type) -> Option<Val> {
        let mask = self.recorded_mask(value)?;
        match op {
            CastOp::BitCast if ty.is_int() && !ty.is_vector() => {
                let ((signs, per_register), len) = (self.signs(mask), self.bits(ty));
                let field = |(index, &bits): (u32, &Value)| {
                    Val::single(Type::int(per_register.min(len - index * per_register)), bits)
                };
                let fields: Vec<Val> = (0..).zip(&signs).map(field).collect();
                Some(if let [only] = fields[..] { only } else { self.join_fields(ty, &fields) })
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
