//! Lane-wise arithmetic on whole registers. What the processor lacks is built from what it has, while that beats scalar code.

use super::*;
use crate::ir::{FloatPredicate, Intrinsic};

impl Legalizer<'_> {
    /// The operation on two registers, unless it has no packed form.
    fn register_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        Some(match op {
            BinaryOp::Add => self.pairwise(V::Add, left, right),
            BinaryOp::Sub => self.pairwise(V::Sub, left, right),
            BinaryOp::Mul => self.multiply_lanes(left, right),
            BinaryOp::And => match (self.as_inverted(left), self.as_inverted(right)) {
                (Some(cleared), _) => self.packed(V::AndNot, self.b.ty(left), &[cleared, right]),
                (_, Some(cleared)) => self.packed(V::AndNot, self.b.ty(left), &[cleared, left]),
                _ => self.pairwise(V::And, left, right),
            },
            BinaryOp::Xor if self.b.func.is_filled_with(right, 0xff) => self.inverted(left),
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
        let (shift, each) = match op {
            BinaryOp::Shl => (V::Shl, V::ShlEach),
            BinaryOp::LShr => (V::LShr, V::LShrEach),
            BinaryOp::AShr => (V::AShr, V::AShrEach),
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem => {
                let divisors = self.lanes(right);
                let divisor = self.as_u64(self.common_lane(&divisors)?)?;
                return self.each_register([left], |this, [dividend]| this.divide_lanes(op, dividend, divisor));
            }
            _ => return self.each_register([left, right], |this, [a, b]| this.register_binary(op, a, b)),
        };
        let counts = self.lanes(right);
        if let Some(count) = self.common_lane(&counts) {
            let count = self.as_register(count, Ty::I32, false);
            return self.each_register([left], |this, [value]| this.shift_lanes(shift, value, count));
        }
        if self.has(each, self.shape(left.ty).0) {
            return self.each_register([left, right], |this, [value, counts]| Some(this.pairwise(each, value, counts)));
        }
        if let Some(shifted) = self.shift_narrow_lanes(op, left, right) {
            return Some(shifted);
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

    pub(super) fn shift_lanes(&mut self, op: V, value: Value, count: Value) -> Option<Value> {
        let ty = self.b.ty(value);
        let bits = 8 * ty.lane_bytes();
        if self.has(op, ty) {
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

    pub(super) fn multiply_lanes(&mut self, left: Value, right: Value) -> Value {
        let ty = self.b.ty(left);
        match ty.lane_bytes() {
            _ if self.has(V::Mul, ty) => self.pairwise(V::Mul, left, right),
            1 => {
                let words = Ty::I16x8.with_width(ty.is_wide());
                let low_bytes = self.splat(words, 0xff);
                let even = self.packed(V::Mul, words, &[left, right]);
                let odd = [self.shifted(V::LShr, words, left, 8), self.pairwise(V::AndNot, low_bytes, right)];
                let products = [self.pairwise(V::And, even, low_bytes), self.packed(V::Mul, words, &odd)];
                self.packed(V::Or, ty, &products)
            }
            4 => {
                let [left_odd, right_odd] = [left, right].map(|side| self.packed(V::Shuffle(ODD_LANES), ty, &[side]));
                let products = [self.multiply_halves(left, right), self.multiply_halves(left_odd, right_odd)];
                let products = products.map(|wide| self.packed(V::Shuffle(EVEN_LANES_TWICE), ty, &[wide]));
                self.packed(V::Interleave { high: false }, ty, &products)
            }
            _ => self.multiply_qwords([left, right]),
        }
    }

    pub(super) fn multiply_halves(&mut self, left: Value, right: Value) -> Value {
        let factors = [left, right].map(|factor| self.unmasked(factor, zeros::LOW_HALVES));
        self.packed(V::MulHalves { signed: false }, Ty::I64x2, &factors)
    }

    fn multiply_qwords(&mut self, factors: [Value; 2]) -> Value {
        let has_high = factors.map(|factor| self.has_high_halves(factor));
        let mut crossed = Parts::new();
        for side in (0..2).filter(|&side| has_high[side]) {
            let high = self.shifted(V::LShr, Ty::I64x2, factors[side], 32);
            crossed.push(self.multiply_halves(high, factors[1 - side]));
        }
        let low = self.multiply_halves(factors[0], factors[1]);
        let Some(middle) = crossed.into_iter().reduce(|a, b| self.pairwise(V::Add, a, b)) else { return low };
        let raised = self.shifted(V::Shl, Ty::I64x2, middle, 32);
        self.pairwise(V::Add, low, raised)
    }

    /// The lanes of `left` for which `predicate` holds, and elsewhere those of `right`.
    fn extreme_lanes(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        use IntPredicate::*;
        let (ty, signed) = (self.b.ty(left), matches!(predicate, Slt | Sgt));
        let op = if matches!(predicate, Slt | Ult) { V::Min { signed } } else { V::Max { signed } };
        if self.has(op, ty) {
            return self.pairwise(op, left, right);
        }
        if ty.lane_bytes() == 2 {
            let excess = self.pairwise(V::SubSaturating { signed: false }, left, right);
            return if predicate == Ult {
                self.pairwise(V::Sub, left, excess)
            } else {
                self.pairwise(V::Add, excess, right)
            };
        }
        let mask = self.compare_lanes(predicate, left, right);
        self.blend(mask, left, right)
    }

    /// `minnum` or `maxnum`. The instruction gives its second operand if either is a NaN.
    fn float_extreme_lanes(&mut self, op: V, flags: Flags, left: Value, right: Value) -> Option<Value> {
        let extreme = self.pairwise(op, right, left);
        if flags.contains(Flags::NNAN) {
            return Some(extreme);
        }
        let is_nan = self.compare_float_lanes(FloatPredicate::Uno, left, left)?;
        Some(self.blend(is_nan, right, extreme))
    }

    fn saturate_lanes(&mut self, op: V, left: Value, right: Value) -> Value {
        match op {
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
            _ => self.saturate_signed(op == V::AddSaturating { signed: true }, left, right),
        }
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
                return Some(self.saturate_lanes(V::AddSaturating { signed: intrinsic == SaddSat }, left, right));
            }
            SsubSat | UsubSat => {
                return Some(self.saturate_lanes(V::SubSaturating { signed: intrinsic == SsubSat }, left, right));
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

    pub(super) fn packed_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        ty: Type,
        args: &[Val],
    ) -> Option<Val> {
        let packed = self.packed_type(args.first()?.ty)?;
        match (intrinsic, args) {
            (_, &[vector]) if ty.is_int() && !ty.is_vector() => self.reduce_registers(intrinsic, vector),
            _ if ty != args[0].ty => None,
            _ if let Some(result) = self.rounded_once(intrinsic, ty, args) => Some(result),
            (Intrinsic::Minnum | Intrinsic::Maxnum, &[left, right]) => {
                let op = if intrinsic == Intrinsic::Minnum { V::Min { signed: true } } else { V::Max { signed: true } };
                self.each_register([left, right], |this, [a, b]| this.float_extreme_lanes(op, flags, a, b))
            }
            (Intrinsic::Copysign, &[size, sign]) => self.each_register([size, sign], |this, [size, sign]| {
                let bit = this.splat(packed, 1 << (8 * packed.lane_bytes() - 1));
                let sides = [this.pairwise(V::AndNot, bit, size), this.pairwise(V::And, sign, bit)];
                Some(this.packed(V::Or, packed, &sides))
            }),
            (Intrinsic::Ctpop, &[value]) => self.each_register([value], |this, [x]| Some(this.count_lane_ones(x))),
            (Intrinsic::Ctlz | Intrinsic::Cttz, &[value, _]) if packed.lane_bytes() < 8 => {
                self.each_register([value], |this, [x]| Some(this.count_lane_zeros(x, intrinsic == Intrinsic::Ctlz)))
            }
            (Intrinsic::Round, &[value]) => self.round_away(value),
            (Intrinsic::Bswap, &[value]) => self.permute_within_lanes(value, |byte| packed.lane_bytes() - 1 - byte),
            (Intrinsic::Abs, &[value, _]) if self.has(V::Abs, packed) => {
                self.each_register([value], |this, [x]| Some(this.packed(V::Abs, packed, &[x])))
            }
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
        let is_one_shuffle = up == 32 || up.is_multiple_of(8) && self.has(V::ShuffleBytes, Ty::I8x16);
        if is_one_shuffle && self.parts(high) == self.parts(low) {
            return self.permute_within_lanes(high, |byte| (byte + (bits - up) as u32 / 8) % (bits as u32 / 8));
        }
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
        if self.b.ty(total).is_wide() {
            let [low, high] = [false, true].map(|high| self.half(total, high));
            total = self.register_intrinsic(intrinsic, low, high)?;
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
