//! Lane-wise arithmetic on whole registers. What SSE2 lacks is built from what it has, while that beats scalar code.

use super::*;
use crate::ir::Intrinsic;

impl Legalizer<'_> {
    /// The operation on two registers, unless it has no packed form.
    fn register_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        Some(match op {
            BinaryOp::Add => self.pairwise(V::Add, left, right),
            BinaryOp::Sub => self.pairwise(V::Sub, left, right),
            BinaryOp::Mul => self.multiply_lanes(left, right),
            BinaryOp::And => self.pairwise(V::And, left, right),
            BinaryOp::Or => self.pairwise(V::Or, left, right),
            BinaryOp::Xor => self.pairwise(V::Xor, left, right),
            BinaryOp::FAdd => self.b.binary(Op::FAdd, left, right),
            BinaryOp::FSub => self.b.binary(Op::FSub, left, right),
            BinaryOp::FMul => self.b.binary(Op::FMul, left, right),
            BinaryOp::FDiv => self.b.binary(Op::FDiv, left, right),
            _ => return None,
        })
    }

    pub(super) fn packed_binary(&mut self, op: BinaryOp, left: Val, right: Val) -> Option<Val> {
        let shift = match op {
            BinaryOp::Shl => V::Shl,
            BinaryOp::LShr => V::LShr,
            BinaryOp::AShr => V::AShr,
            _ => return self.each_register([left, right], |this, [a, b]| this.register_binary(op, a, b)),
        };
        let counts = self.lanes(right);
        if let Some(count) = self.common_lane(&counts) {
            let count = self.as_register(count, Ty::I32, false);
            return self.each_register([left], |this, [value]| this.shift_lanes(shift, value, count));
        }
        // x << c = x * 2^c
        let counts: Vec<u64> = counts.into_iter().map(|count| self.as_u64(count)).collect::<Option<_>>()?;
        let power = |count: u64| self.int(right.ty.scalar(), 1 << (count % 64));
        let factors: Vec<Val> = counts.into_iter().map(power).collect();
        let factors = (shift == V::Shl).then(|| self.vector(right.ty, &factors))?;
        self.packed_binary(BinaryOp::Mul, left, factors)
    }

    fn common_lane(&self, lanes: &[Val]) -> Option<Val> {
        lanes.iter().all(|&lane| self.parts(lane) == self.parts(lanes[0])).then_some(lanes[0])
    }

    pub(super) fn shifted(&mut self, op: V, ty: Ty, value: Value, count: u32) -> Value {
        let count = self.b.int(Ty::I32, count.into());
        self.packed(op, ty, &[value, count])
    }

    fn shift_lanes(&mut self, op: V, value: Value, count: Value) -> Option<Value> {
        let ty = self.b.ty(value);
        let bits = 8 * ty.lane_bytes();
        if ty != Ty::I8x16 && (ty, op) != (Ty::I64x2, V::AShr) {
            return Some(self.packed(op, ty, &[value, count]));
        }
        let places = self.b.func.as_int(count)? as u32 % bits;
        if op == V::AShr {
            // With s at the sign's new place, (x ^ s) - s extends it.
            let (logical, sign) = (self.shift_lanes(V::LShr, value, count)?, self.splat(ty, 1 << (bits - 1 - places)));
            let flipped = self.pairwise(V::Xor, logical, sign);
            return Some(self.pairwise(V::Sub, flipped, sign));
        }
        let moved = self.shifted(op, Ty::I16x8, value, places);
        let own_bits = self.splat(ty, if op == V::Shl { 0xff << places } else { 0xff >> places });
        Some(self.packed(V::And, ty, &[moved, own_bits]))
    }

    fn multiply_lanes(&mut self, left: Value, right: Value) -> Value {
        let ty = self.b.ty(left);
        let halves = |this: &mut Self, left: Value, right: Value| this.packed(V::MulHalves, Ty::I64x2, &[left, right]);
        match ty {
            Ty::I16x8 => self.pairwise(V::Mul, left, right),
            Ty::I8x16 => {
                let (words, low_bytes) = (Ty::I16x8, self.splat(Ty::I16x8, 0xff));
                let even = self.packed(V::Mul, words, &[left, right]);
                let odd = [self.shifted(V::LShr, words, left, 8), self.pairwise(V::AndNot, low_bytes, right)];
                let products = [self.pairwise(V::And, even, low_bytes), self.packed(V::Mul, words, &odd)];
                self.packed(V::Or, ty, &products)
            }
            Ty::I32x4 => {
                let [left_odd, right_odd] = [left, right].map(|side| self.packed(V::Shuffle(ODD_LANES), ty, &[side]));
                let products = [halves(self, left, right), halves(self, left_odd, right_odd)];
                let products = products.map(|wide| self.packed(V::Shuffle(EVEN_LANES_TWICE), ty, &[wide]));
                self.packed(V::Interleave { high: false }, ty, &products)
            }
            _ => {
                let [left_high, right_high] = [left, right].map(|side| self.shifted(V::LShr, ty, side, 32));
                let crossed = [halves(self, left_high, right), halves(self, left, right_high)];
                let middle = self.packed(V::Add, ty, &crossed);
                let terms = [halves(self, left, right), self.shifted(V::Shl, ty, middle, 32)];
                self.packed(V::Add, ty, &terms)
            }
        }
    }

    /// The lanes of `left` for which `predicate` holds, and elsewhere those of `right`.
    fn extreme_lanes(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        use IntPredicate::*;
        match (self.b.ty(left), predicate) {
            (Ty::I8x16, Ult) | (Ty::I16x8, Slt) => self.pairwise(V::Min, left, right),
            (Ty::I8x16, Ugt) | (Ty::I16x8, Sgt) => self.pairwise(V::Max, left, right),
            (Ty::I16x8, _) => {
                let excess = self.pairwise(V::SubSaturating { signed: false }, left, right);
                if predicate == Ult {
                    self.pairwise(V::Sub, left, excess)
                } else {
                    self.pairwise(V::Add, excess, right)
                }
            }
            _ => {
                let mask = self.compare_lanes(predicate, left, right);
                self.blend(mask, left, right)
            }
        }
    }

    fn saturate_lanes(&mut self, op: V, left: Value, right: Value) -> Option<Value> {
        Some(match op {
            _ if self.b.ty(left).lane_bytes() <= 2 => self.pairwise(op, left, right),
            V::AddSaturating { signed: false } => {
                let sum = self.pairwise(V::Add, left, right);
                let wrapped = self.compare_lanes(IntPredicate::Ult, sum, left);
                self.pairwise(V::Or, sum, wrapped)
            }
            V::SubSaturating { signed: false } => {
                let (difference, fits) =
                    (self.pairwise(V::Sub, left, right), self.compare_lanes(IntPredicate::Ugt, left, right));
                self.pairwise(V::And, difference, fits)
            }
            _ => return None,
        })
    }

    /// An intrinsic of two registers that gives a third.
    fn register_intrinsic(&mut self, intrinsic: Intrinsic, left: Value, right: Value) -> Option<Value> {
        use Intrinsic::*;
        let predicate = match intrinsic {
            Smax | VectorReduceSmax => IntPredicate::Sgt,
            Smin | VectorReduceSmin => IntPredicate::Slt,
            Umax | VectorReduceUmax => IntPredicate::Ugt,
            Umin | VectorReduceUmin => IntPredicate::Ult,
            SaddSat | UaddSat => {
                return self.saturate_lanes(V::AddSaturating { signed: intrinsic == SaddSat }, left, right);
            }
            SsubSat | UsubSat => {
                return self.saturate_lanes(V::SubSaturating { signed: intrinsic == SsubSat }, left, right);
            }
            VectorReduceAdd => return self.register_binary(BinaryOp::Add, left, right),
            VectorReduceMul => return self.register_binary(BinaryOp::Mul, left, right),
            VectorReduceAnd => return self.register_binary(BinaryOp::And, left, right),
            VectorReduceOr => return self.register_binary(BinaryOp::Or, left, right),
            VectorReduceXor => return self.register_binary(BinaryOp::Xor, left, right),
            _ => return None,
        };
        Some(self.extreme_lanes(predicate, left, right))
    }

    pub(super) fn packed_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Val]) -> Option<Val> {
        self.packed_type(args.first()?.ty)?;
        match (intrinsic, args) {
            (_, &[vector]) if ty.is_int() && !ty.is_vector() => self.reduce_registers(intrinsic, vector),
            _ if ty != args[0].ty => None,
            (Intrinsic::Fabs, &[value]) => self.each_register([value], |this, [x]| Some(this.b.unary(Op::FAbs, x))),
            (Intrinsic::Sqrt, &[value]) => self.each_register([value], |this, [x]| Some(this.b.unary(Op::FSqrt, x))),
            (Intrinsic::Fmuladd, &[left, right, addend]) => {
                let product = self.packed_binary(BinaryOp::FMul, left, right)?;
                self.packed_binary(BinaryOp::FAdd, product, addend)
            }
            (Intrinsic::Abs, &[value, _]) => self.each_register([value], |this, [x]| {
                let signs = this.sign_lanes(x);
                let flipped = this.pairwise(V::Xor, x, signs);
                Some(this.pairwise(V::Sub, flipped, signs))
            }),
            (Intrinsic::Fshl | Intrinsic::Fshr, &[high, low, count]) => {
                self.funnel_lanes(high, low, count, intrinsic == Intrinsic::Fshl)
            }
            (_, &[left, right]) if right.ty == ty => {
                self.each_register([left, right], |this, [a, b]| this.register_intrinsic(intrinsic, a, b))
            }
            _ => None,
        }
    }

    fn funnel_lanes(&mut self, high: Val, low: Val, count: Val, leftward: bool) -> Option<Val> {
        let (counts, bits) = (self.lanes(count), u64::from(self.bits(count.ty)));
        let count = Some(self.as_u64(self.common_lane(&counts)?)? % bits).filter(|&count| count != 0)?;
        let up = if leftward { count } else { bits - count };
        let [up, down] = [up, bits - up].map(|count| self.b.int(Ty::I32, count as i64));
        self.each_register([high, low], |this, [high, low]| {
            let (high, low) = (this.shift_lanes(V::Shl, high, up)?, this.shift_lanes(V::LShr, low, down)?);
            Some(this.pairwise(V::Or, high, low))
        })
    }

    /// Combines the registers, then the halves of what is left.
    fn reduce_registers(&mut self, intrinsic: Intrinsic, vector: Val) -> Option<Val> {
        let len = Some(len_of(vector.ty)).filter(|len| len.is_power_of_two())?;
        let (mut total, lane_bytes) = (self.part(vector, 0), self.bits(vector.ty) / 8);
        for index in 1..vector.count {
            total = self.register_intrinsic(intrinsic, total, self.part(vector, index))?;
        }
        let mut bytes = (len * lane_bytes).min(16);
        while bytes > lane_bytes {
            bytes /= 2;
            let op = if bytes >= 4 {
                V::Shuffle(if bytes == 8 { UPPER_HALF } else { ODD_LANES })
            } else {
                V::ShiftBytes(-(bytes as i8))
            };
            let upper = self.packed(op, self.b.ty(total), &[total]);
            total = self.register_intrinsic(intrinsic, total, upper)?;
        }
        Some(self.packed_lane(Val::single(vector.ty, total), 0))
    }
}
