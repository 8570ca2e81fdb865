//! The vector operators that no one instruction of IR matches. Each is spelled as clang spells its x86 counterpart.

use wasmparser::MemArg;

use super::integer::width;
use super::lanes::lane_count;
use super::*;

/// Which lanes a widening operator takes.
#[derive(Clone, Copy)]
pub enum Half {
    Low,
    High,
}

impl Translator<'_> {
    /// Extends each lane to twice its width.
    fn double(&mut self, vector: Value, op: CastOp) -> Value {
        let ty = self.ir.type_of(vector);
        self.ir.cast(op, vector, ty.with_scalar(Type::int(2 * width(ty))))
    }

    fn halve(&mut self, vector: Value) -> Value {
        let ty = self.ir.type_of(vector);
        self.ir.cast(CastOp::Trunc, vector, ty.with_scalar(Type::int(width(ty) / 2)))
    }

    fn with_constant(&mut self, op: BinaryOp, vector: Value, constant: i128) -> Value {
        let constant = self.ir.int(self.ir.type_of(vector), constant);
        self.ir.binary(op, vector, constant)
    }

    fn bounded(&mut self, bound: Intrinsic, vector: Value, limit: i128) -> Value {
        let limit = self.ir.int(self.ir.type_of(vector), limit);
        self.overloaded(bound, &[vector, limit])
    }

    /// Loads 64 bits as `lane`s, and extends them.
    pub(super) fn load_doubled(&mut self, memarg: MemArg, lane: Type, op: CastOp) -> Value {
        let narrow = self.load(memarg, Type::vector(lane, 64 / width(lane)));
        self.double(narrow, op)
    }

    pub(super) fn load_splat(&mut self, memarg: MemArg, lane: Type) -> Value {
        let value = self.load(memarg, lane);
        self.splat(value, lane)
    }

    pub(super) fn load_first_lane(&mut self, memarg: MemArg, lane: Type) -> Value {
        let (value, zero) = (self.load(memarg, lane), self.ir.zero(shape(lane)));
        self.insert(zero, value, 0)
    }

    pub(super) fn not(&mut self) -> Value {
        let [vector] = self.pop();
        self.with_constant(BinaryOp::Xor, vector, -1)
    }

    pub(super) fn and_not(&mut self) -> Value {
        let (inverse, [left]) = (self.not(), self.pop());
        self.ir.binary(BinaryOp::And, left, inverse)
    }

    /// The bits of the first operand where the third has ones, and of the second elsewhere.
    pub(super) fn select_bits(&mut self) -> Value {
        let mask = *self.stack.last().expect(VALID);
        let (right, [left]) = (self.and_not(), self.pop());
        let left = self.ir.binary(BinaryOp::And, left, mask);
        self.ir.binary(BinaryOp::Or, left, right)
    }

    pub(super) fn negate_lanes(&mut self) -> Value {
        let [vector] = self.pop();
        let zero = self.ir.zero(self.ir.type_of(vector));
        self.ir.binary(BinaryOp::Sub, zero, vector)
    }

    pub(super) fn shift_lanes(&mut self, lane: Type, op: BinaryOp) -> Value {
        let [count] = self.pop();
        self.view::<1>(lane).push(count);
        self.shift(op)
    }

    /// A bit for each lane, which says how that compares with zero.
    pub(super) fn lane_bits(&mut self, lane: Type, predicate: IntPredicate) -> Value {
        let ([vector], zero) = (self.view::<1>(lane).pop(), self.ir.zero(shape(lane)));
        let holds = self.ir.icmp(predicate, vector, zero);
        let bits = self.ir.cast(CastOp::BitCast, holds, Type::int(lane_count(shape(lane))));
        self.ir.cast(CastOp::ZExt, bits, Type::I32)
    }

    pub(super) fn all_true(&mut self, lane: Type) -> Value {
        let zeros = self.lane_bits(lane, IntPredicate::Eq);
        self.push(zeros);
        self.is_zero()
    }

    pub(super) fn any_true(&mut self) -> Value {
        let operands = [self.lane_bits(Type::I8, IntPredicate::Ne), self.int32(0)];
        self.stack.extend(operands);
        self.compare(IntPredicate::Ne)
    }

    /// Leaves only half of the top operand's `lane`s.
    pub(super) fn keep_half(&mut self, lane: Type, half: Half) -> &mut Self {
        let ([vector], count) = (self.view::<1>(lane).pop(), lane_count(shape(lane)));
        let lanes = match half {
            Half::Low => 0..count / 2,
            Half::High => count / 2..count,
        };
        let kept = self.pick(vector, lanes);
        self.push(kept);
        self
    }

    pub(super) fn extend(&mut self, lane: Type, half: Half, op: CastOp) -> Value {
        let [narrow] = self.keep_half(lane, half).pop();
        self.double(narrow, op)
    }

    pub(super) fn extend_multiply(&mut self, lane: Type, half: Half, op: CastOp) -> Value {
        let (right, left) = (self.extend(lane, half, op), self.extend(lane, half, op));
        self.ir.binary(BinaryOp::Mul, left, right)
    }

    /// The sums of neighbouring lanes.
    fn add_pairs(&mut self, vector: Value) -> Value {
        let count = lane_count(self.ir.type_of(vector));
        let [even, odd] = [0, 1].map(|first| self.pick(vector, (first..count).step_by(2)));
        self.ir.binary(BinaryOp::Add, even, odd)
    }

    pub(super) fn extend_add_pairs(&mut self, lane: Type, op: CastOp) -> Value {
        let [vector] = self.view::<1>(lane).pop();
        let wide = self.double(vector, op);
        self.add_pairs(wide)
    }

    /// Applies `op` to the top operands at twice their width.
    fn doubled(&mut self, lane: Type, extension: CastOp, op: BinaryOp) -> Value {
        let [left, right] = self.view::<2>(lane).pop().map(|vector| self.double(vector, extension));
        self.ir.binary(op, left, right)
    }

    pub(super) fn dot(&mut self) -> Value {
        let products = self.doubled(Type::I16, CastOp::SExt, BinaryOp::Mul);
        self.add_pairs(products)
    }

    /// (a + b + 1) / 2
    pub(super) fn average(&mut self, lane: Type) -> Value {
        let sum = self.doubled(lane, CastOp::ZExt, BinaryOp::Add);
        let rounded = self.with_constant(BinaryOp::Add, sum, 1);
        let mean = self.with_constant(BinaryOp::LShr, rounded, 1);
        self.halve(mean)
    }

    /// (a * b + 2^14) / 2^15, which overflows only upwards.
    pub(super) fn multiply_q15(&mut self) -> Value {
        let product = self.doubled(Type::I16, CastOp::SExt, BinaryOp::Mul);
        let rounded = self.with_constant(BinaryOp::Add, product, 1 << 14);
        let scaled = self.with_constant(BinaryOp::AShr, rounded, 15);
        let saturated = self.bounded(Intrinsic::Smin, scaled, i16::MAX.into());
        self.halve(saturated)
    }

    /// Both operands' signed `lane`s at half the width, saturated to `range`.
    pub(super) fn narrow(&mut self, lane: Type, range: [i128; 2]) -> Value {
        let [low, high] = self.view::<2>(lane).pop();
        let both = self.join(low, high);
        let above = self.bounded(Intrinsic::Smax, both, range[0]);
        let within = self.bounded(Intrinsic::Smin, above, range[1]);
        self.halve(within)
    }

    /// Converts two doubles to `lane`s with `convert`, and fills the other half with zeros.
    pub(super) fn narrow_doubles(&mut self, lane: Type, convert: impl FnOnce(&mut Self, Type) -> Value) -> Value {
        let ty = Type::vector(lane, 2);
        let (low, zero) = (convert(self.view::<1>(Type::DOUBLE), ty), self.ir.zero(ty));
        self.join(low, zero)
    }
}
