//! Float operators and conversions, of numbers and of vectors.
//!
//! An arithmetic result that is a NaN must be quiet, and canonical if the operands are. SSE does that by itself. Where
//! the hardware, the C library or a fold that IR allows might not, a `select` puts the canonical NaN in its place.

use super::integer::width;
use super::*;

impl Translator<'_> {
    /// The constant `value`, which `ty` holds exactly.
    fn float(&mut self, ty: Type, value: f64) -> Value {
        self.ir.number(ty, if ty == Type::FLOAT { (value as f32).to_bits().into() } else { value.to_bits().into() })
    }

    /// `value`, or the canonical NaN if either of `tested` is a NaN.
    fn unless_nan(&mut self, value: Value, tested: [Value; 2]) -> Value {
        let ty = self.ir.type_of(value);
        let nan = self.ir.number(ty, if ty.scalar() == Type::FLOAT { 0x7fc << 20 } else { 0x7ff8 << 48 });
        let is_nan = self.ir.fcmp(FloatPredicate::Uno, tested[0], tested[1]);
        self.ir.select(is_nan, nan, value)
    }

    fn canonicalize(&mut self, value: Value) -> Value {
        self.unless_nan(value, [value; 2])
    }

    /// Pops the operands of an operator that treats all NaNs alike, and so needs none made canonical.
    fn pop_raw<const N: usize>(&mut self) -> [Value; N] {
        self.pop().map(|value| match self.definition(value) {
            // No operator's comparison is `uno`, so this is the `select` of `canonicalize`.
            Some((Op::Select, &[test, _, raw]))
                if self.definition(test) == Some((Op::FCmp(FloatPredicate::Uno), &[raw; 2])) =>
            {
                raw
            }
            _ => value,
        })
    }

    /// Whether `value` may be a zero or a one, by which a compiler folds away an operation and so its quieting.
    fn may_be_identity(&self, value: Value) -> bool {
        let is_identity = |bits: u128| {
            let is_single = width(self.ir.type_of(value)) == 32;
            let number = if is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
            number == 0.0 || number.abs() == 1.0
        };
        match (self.constant_lanes(value), self.definition(value)) {
            (Some(lanes), _) => lanes.into_iter().any(is_identity),
            (_, Some((Op::Cast(_), &[source]))) => source.as_const().is_some(),
            _ => false,
        }
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp) -> Value {
        let [left, right] = self.pop_raw();
        let result = self.ir.binary(op, left, right);
        let unsure = self.skeleton.target.legacy_nans || self.may_be_identity(left) || self.may_be_identity(right);
        if unsure { self.canonicalize(result) } else { result }
    }

    pub(super) fn square_root(&mut self) -> Value {
        let operand = self.pop_raw::<1>();
        let root = self.overloaded(Intrinsic::Sqrt, &operand);
        if self.skeleton.target.legacy_nans { self.canonicalize(root) } else { root }
    }

    /// Rounds to a whole number. The C library may hand back a signalling NaN as it is.
    pub(super) fn round(&mut self, intrinsic: Intrinsic) -> Value {
        let operand = self.pop_raw::<1>();
        let result = self.overloaded(intrinsic, &operand);
        self.canonicalize(result)
    }

    /// `min` or `max`, spelled out because LLVM cannot compile `llvm.minimum.f64` for MIPS. Equal operands differ at
    /// most in the sign of a zero, which `merge` settles.
    pub(super) fn extreme(&mut self, prefer: FloatPredicate, merge: BinaryOp) -> Value {
        let [left, right] = self.pop_raw();
        let ty = self.ir.type_of(left);
        let left_wins = self.ir.fcmp(prefer, left, right);
        let winner = self.ir.select(left_wins, left, right);
        let bits = [left, right].map(|operand| self.reinterpret(operand, ty.with_scalar(Type::int(width(ty)))));
        let merged = self.ir.binary(merge, bits[0], bits[1]);
        let (merged, equal) = (self.reinterpret(merged, ty), self.ir.fcmp(FloatPredicate::Oeq, left, right));
        let result = self.ir.select(equal, merged, winner);
        self.unless_nan(result, [left, right])
    }

    /// `promote` or `demote`. The two in a row fold to nothing.
    pub(super) fn change_precision(&mut self, op: CastOp, to: Type) -> Value {
        let [source] = self.pop_raw();
        let result = self.ir.cast(op, source, to);
        self.canonicalize(result)
    }

    pub(super) fn negate(&mut self) -> Value {
        let [value] = self.pop();
        self.ir.append(Op::FNeg, self.ir.type_of(value), &[value])
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate) -> Value {
        let [left, right] = self.pop_raw();
        let holds = self.ir.fcmp(predicate, left, right);
        self.widen_truth(holds)
    }

    /// `pmin` or `pmax`: the right operand if it is `preferred` to the left one, which is kept bit for bit otherwise.
    pub(super) fn pseudo_extreme(&mut self, preferred: FloatPredicate) -> Value {
        let [left, right] = self.pop();
        let right_wins = self.ir.fcmp(preferred, right, left);
        self.ir.select(right_wins, right, left)
    }

    pub(super) fn saturate(&mut self, intrinsic: Intrinsic, to: Type) -> Value {
        let [source] = self.pop_raw();
        self.ir.intrinsic(intrinsic, &[to, self.ir.type_of(source)], to, &[source])
    }

    /// A conversion to an integer that traps if the result does not fit.
    pub(super) fn truncate(&mut self, op: CastOp, to: Type) -> Value {
        let [source] = self.pop_raw();
        let ty = self.ir.type_of(source);
        let is_nan = self.ir.fcmp(FloatPredicate::Uno, source, source);
        self.trap_if(is_nan, Trap::InvalidConversion);
        let span = (1u128 << width(to)) as f64;
        let (least, end) = if op == CastOp::FpToSi { (-span / 2.0, span / 2.0) } else { (0.0, span) };
        // Values above least - 1 round up into range. If that is no float, there are none between it and least.
        let exact = least == 0.0 || width(ty) > width(to);
        let too_low = if exact { (FloatPredicate::Ole, least - 1.0) } else { (FloatPredicate::Olt, least) };
        for (predicate, bound) in [too_low, (FloatPredicate::Oge, end)] {
            let bound = self.float(ty, bound);
            let outside = self.ir.fcmp(predicate, source, bound);
            self.trap_if(outside, Trap::Overflow);
        }
        self.ir.cast(op, source, to)
    }
}
