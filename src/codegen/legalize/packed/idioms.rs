//! The several instructions into which front ends and optimisers turn one of x86's.
//!
//! Each is found from its last instruction. What it was made of is then unused, and costs nothing.

use super::*;
use crate::ir::Intrinsic;

impl Legalizer<'_> {
    pub(super) fn idiom(&mut self, inst: Inst) -> Option<Val> {
        let (ty, operands) = (self.function[inst].ty, self.function.operands(inst));
        match (self.function[inst].op, operands, self.packed_type(ty)?.lane_bytes()) {
            (ir::Op::Cast(CastOp::Trunc), &[wide], 1 | 2) => {
                self.average(ty, wide).or_else(|| self.high_product(ty, wide)).or_else(|| self.clamped(ty, wide))
            }
            (ir::Op::Binary(BinaryOp::Add), &[left, right], 4) => self.sum_of_products(ty, left, right),
            (ir::Op::Binary(BinaryOp::Mul), &[left, right], 4) => {
                self.product_of_words(ty, [left, right]).or_else(|| self.product_by_shift(left, right))
            }
            (ir::Op::Binary(BinaryOp::Mul), &[left, right], 8) => {
                self.product_of_dwords(ty, [left, right]).or_else(|| self.product_by_shift(left, right))
            }
            _ => None,
        }
    }

    /// x * (2^n ± 1) = (x << n) ± x
    fn product_by_shift(&mut self, value: ir::Value, factor: ir::Value) -> Option<Val> {
        let factor = u64::try_from(self.splat_of(factor)?).ok()?;
        let forms = [(factor.wrapping_sub(1), V::Add), (factor + 1, V::Sub)];
        let (power, op) = forms.into_iter().find(|(power, _)| power.is_power_of_two())?;
        let value = self.get(value);
        self.each_register([value], |this, [value]| {
            let shifted = this.shifted(V::Shl, this.b.ty(value), value, power.ilog2());
            Some(this.pairwise(op, shifted, value))
        })
    }

    fn sides_of(&self, value: ir::Value, op: BinaryOp) -> Option<[ir::Value; 2]> {
        self.function.operands_if(value, ir::Op::Binary(op))?.try_into().ok()
    }

    /// The signed number in every lane of `value`.
    fn splat_of(&self, value: ir::Value) -> Option<i64> {
        let constant = match self.function.constant(value)? {
            ir::Constant::Zero => return Some(0),
            &ir::Constant::Splat(lane) => self.function.constants.as_int(lane)?,
            _ => return None,
        };
        (constant.width() <= 64).then(|| constant.sext_or_trunc(64).word(0) as i64)
    }

    /// `x`, if `value` is `x op constant`.
    fn left_of(&self, value: ir::Value, op: BinaryOp, constant: i64) -> Option<ir::Value> {
        self.sides_of(value, op).filter(|&[_, right]| self.splat_of(right) == Some(constant)).map(|[left, _]| left)
    }

    /// What `value` is the extension of, by its sign or not, if that has lanes of at most `bits`.
    fn extension_of(&self, value: ir::Value, signed: bool, bits: u32) -> Option<ir::Value> {
        let op = ir::Op::Cast(if signed { CastOp::SExt } else { CastOp::ZExt });
        let source = self.function.operands_if(value, op)?[0];
        self.packed_type(self.function.type_of(source)).filter(|ty| 8 * ty.lane_bytes() <= bits).map(|_| source)
    }

    /// `value` as a vector of `ty`, if it is an extension from that or a constant that could be one.
    fn narrowed(&mut self, value: ir::Value, ty: Type, signed: bool) -> Option<Val> {
        let bits = self.bits(ty);
        if let Some(source) = self.extension_of(value, signed, bits) {
            let source = self.get(source);
            return Some(self.resize_lanes(source, bits, if signed { Extension::Sign } else { Extension::Zero }));
        }
        let least = if signed { -1 << (bits - 1) } else { 0 };
        let number = self.splat_of(value).filter(|number| (least..least + (1 << bits)).contains(number))?;
        let lanes = vec![self.int(ty.scalar(), number); len_of(ty) as usize];
        Some(self.vector(ty, &lanes))
    }

    /// The vector of `ty` that `op` makes of each pair of registers.
    fn paired(&mut self, op: V, ty: Type, [left, right]: [Val; 2]) -> Val {
        let (part, count) = self.shape(ty);
        self.build(ty, count, |this, index| this.packed(op, part, &[this.part(left, index), this.part(right, index)]))
    }

    /// `(a + b + 1) >> 1`, with the terms in any order.
    fn average(&mut self, ty: Type, wide: ir::Value) -> Option<Val> {
        let [first, second] = self.sides_of(self.left_of(wide, BinaryOp::LShr, 1)?, BinaryOp::Add)?;
        let [a, b] = match (self.left_of(first, BinaryOp::Add, 1), self.left_of(second, BinaryOp::Add, 1)) {
            (Some(a), _) => [a, second],
            (_, Some(b)) => [first, b],
            _ => self.sides_of(first, BinaryOp::Add).filter(|_| self.splat_of(second) == Some(1))?,
        };
        let terms = [self.narrowed(a, ty, false)?, self.narrowed(b, ty, false)?];
        Some(self.paired(V::Average, ty, terms))
    }

    /// `a * b >> 16`, of 16-bit lanes.
    fn high_product(&mut self, ty: Type, wide: ir::Value) -> Option<Val> {
        (self.bits(ty) == 16 && self.bits(self.function.type_of(wide)) >= 32).then_some(())?;
        let product = self.left_of(wide, BinaryOp::LShr, 16).or_else(|| self.left_of(wide, BinaryOp::AShr, 16))?;
        let [a, b] = self.sides_of(product, BinaryOp::Mul)?;
        [true, false].into_iter().find_map(|signed| {
            let factors = [self.narrowed(a, ty, signed)?, self.narrowed(b, ty, signed)?];
            Some(self.paired(V::MulHigh { signed }, ty, factors))
        })
    }

    /// The first argument of `value` and the constant that is its second, if it is one of `intrinsics`.
    fn bounded(&self, value: ir::Value, intrinsics: &[Intrinsic]) -> Option<(ir::Value, i64)> {
        let inst = value.as_inst().filter(|&inst| matches!(self.function[inst].op, ir::Op::Call(_)))?;
        self.function.intrinsic(self.module, inst).filter(|own| intrinsics.contains(own))?;
        let &[inner, bound] = self.function.call_args(inst) else { return None };
        Some((inner, self.splat_of(bound)?))
    }

    /// A clamp to the signed or the unsigned range of `ty`.
    fn clamped(&mut self, ty: Type, wide: ir::Value) -> Option<Val> {
        use Intrinsic::{Smax, Smin, Umin};
        let (source, low, high) = match self.bounded(wide, &[Smax]) {
            Some((inner, low)) => self.bounded(inner, &[Smin]).map(|(source, high)| (source, low, high))?,
            None => {
                let (inner, high) = self.bounded(wide, &[Smin, Umin])?;
                let (source, low) = self.bounded(inner, &[Smax])?;
                (low == 0 || self.bounded(wide, &[Smin]).is_some()).then_some((source, low, high))?
            }
        };
        let (bits, signed, mut vector) = (self.bits(ty), low != 0, self.get(source));
        let is_range = high.checked_sub(low) == Some((1 << bits) - 1) && (!signed || low == -1 << (bits - 1));
        if !is_range || !matches!(self.bits(vector.ty), 16 | 32) || !self.has(V::Pack { signed }, self.shape(ty).0) {
            return None;
        }
        while self.bits(vector.ty) > bits {
            vector = self.halved(vector, signed || self.bits(vector.ty) > 2 * bits);
        }
        Some(vector)
    }

    /// The even lanes of a product of 16-bit numbers, plus its odd lanes.
    fn sum_of_products(&mut self, ty: Type, left: ir::Value, right: ir::Value) -> Option<Val> {
        let every_other = |value: ir::Value| {
            let &[source, _, mask] = self.function.operands_if(value, ir::Op::ShuffleVector)? else { return None };
            let (lanes, whole) = (self.shuffle_mask(mask), len_of(self.function.type_of(source)));
            let first = lanes[0].filter(|&first| first < 2 && whole == 2 * len_of(ty))?;
            (0..).zip(&lanes).all(|(index, &lane)| lane == Some(first + 2 * index)).then_some((source, first))
        };
        let ((product, first), (other, second)) = (every_other(left)?, every_other(right)?);
        let [a, b] = self.sides_of(product, BinaryOp::Mul).filter(|_| product == other && first != second)?;
        let words = self.function.type_of(product).with_scalar(Type::I16);
        let factors = [self.narrowed(a, words, true)?, self.narrowed(b, words, true)?];
        Some(self.paired(V::MulAdd, ty, factors))
    }

    /// A product of numbers that fit 16 signed bits is a sum of two products, if one factor's high half is zero.
    fn product_of_words(&mut self, ty: Type, factors: [ir::Value; 2]) -> Option<Val> {
        let is_small = |value: ir::Value| {
            self.extension_of(value, false, 8).is_some()
                || self.splat_of(value).is_some_and(|n| (0..0x8000).contains(&n))
        };
        let fits = |value: ir::Value| is_small(value) || self.extension_of(value, true, 16).is_some();
        let [a, b] = if is_small(factors[1]) { [factors[1], factors[0]] } else { factors };
        (fits(a) && fits(b)).then_some(())?;
        let first = if is_small(a) {
            self.get(a)
        } else {
            let words = self.narrowed(a, ty.with_scalar(Type::I16), true)?;
            self.resize_lanes(words, 32, Extension::Zero)
        };
        let second = self.get(b);
        Some(self.paired(V::MulAdd, ty, [first, second]))
    }

    /// Whether `value` is a constant whose lanes all fit 32 signed bits.
    fn is_of_signed_dwords(&self, value: ir::Value) -> bool {
        let fits = |&lane: &ir::Const| {
            self.function.constants.as_int(lane).is_some_and(|bits| i32::try_from(bits.word(0) as i64).is_ok())
        };
        match self.function.constant(value) {
            Some(ir::Constant::Splat(lane)) => fits(lane),
            Some(ir::Constant::Aggregate(lanes)) => lanes.iter().all(fits),
            _ => false,
        }
    }

    /// A product of 64-bit lanes that are the signed extensions of their low halves.
    fn product_of_dwords(&mut self, ty: Type, factors: [ir::Value; 2]) -> Option<Val> {
        let with_same_low_halves = |value: ir::Value| {
            let count = self.sides_of(value, BinaryOp::AShr).and_then(|[_, count]| self.splat_of(count));
            let fits = count >= Some(32) || self.is_of_signed_dwords(value);
            (self.left_of(value, BinaryOp::AShr, 32).and_then(|raised| self.left_of(raised, BinaryOp::Shl, 32)))
                .or((fits || self.extension_of(value, true, 32).is_some()).then_some(value))
        };
        let op = Some(V::MulHalves { signed: true }).filter(|&op| self.has(op, Ty::I64x2))?;
        let factors = [with_same_low_halves(factors[0])?, with_same_low_halves(factors[1])?].map(|each| self.get(each));
        Some(self.paired(op, ty, factors))
    }
}
