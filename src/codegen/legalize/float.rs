//! Float arithmetic and comparison, in every format.
//!
//! `half` and `bfloat` are computed in `float`, which has enough precision that rounding twice does no harm.
//! A format that has no registers goes through the x87 unit if that can load it, and otherwise through libgcc.

use super::*;
use crate::codegen::lir::{X87Format, X87Op};
use crate::ir::{ApFloat, ApInt, FloatPredicate, FloatType};

pub(super) const FP80: Type = Type::float(FloatType::X86Fp80);

/// What computes with a format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Hardware,
    /// Whatever computes with `float`.
    Promoted,
    X87,
    Library,
}

pub(super) fn format_of(ty: Type) -> FloatType {
    ty.float_type().expect("a float operation has float operands")
}

/// The machine mode by which libgcc names a format.
pub(super) fn mode(ty: Type) -> &'static str {
    match format_of(ty) {
        FloatType::Half => "hf",
        FloatType::BFloat => "bf",
        FloatType::Float => "sf",
        FloatType::Double => "df",
        FloatType::X86Fp80 => "xf",
        FloatType::Fp128 | FloatType::PpcFp128 => "tf",
    }
}

impl Legalizer<'_> {
    pub(super) fn has_x87(&self) -> bool {
        self.is_legal(Op::X87(X87Op::Add(X87Format::F80)), Ty::None)
    }

    /// What computes with `ty`. A format that nothing computes with is refused.
    pub(super) fn unit(&mut self, ty: Type) -> Unit {
        match format_of(ty) {
            FloatType::Float if self.hard_float => Unit::Hardware,
            FloatType::Double if self.hard_double => Unit::Hardware,
            FloatType::Half | FloatType::BFloat => Unit::Promoted,
            FloatType::Float | FloatType::Double | FloatType::X86Fp80 if self.has_x87() => Unit::X87,
            FloatType::Float | FloatType::Double | FloatType::Fp128 => Unit::Library,
            format @ (FloatType::X86Fp80 | FloatType::PpcFp128) => {
                self.refuse(format_args!("arithmetic on `{}` for this target", format.name()));
                Unit::Library
            }
        }
    }

    /// The float of type `ty` nearest to `value`.
    pub(super) fn float(&mut self, ty: Type, value: f64) -> Val {
        self.number(ty, &ApFloat::from_f64(value).convert(format_of(ty)).0.encoding())
    }

    /// Runs an x87 operation on copies of `args` in memory. Its result has type `ty`, or is a condition for `i1`.
    pub(super) fn x87(&mut self, op: X87Op, args: &[Val], ty: Type) -> Val {
        let mut addresses: Parts = args.iter().map(|&arg| self.spill(arg)).collect();
        if ty == Type::I1 {
            return Val::flag(self.b.append(Op::X87(op), Ty::I32, &addresses));
        }
        addresses.insert(0, self.scratch(16));
        self.b.append(Op::X87(op), Ty::None, &addresses);
        self.load(ty, self.on_stack(addresses[0]))
    }

    /// Converts among floats and `i64` in the x87 unit.
    pub(super) fn x87_convert(&mut self, val: Val, ty: Type) -> Val {
        self.x87(X87Op::Convert { from: x87_format(val.ty), to: x87_format(ty) }, &[val], ty)
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        let (native, x87, name): (_, fn(X87Format) -> X87Op, _) = match op {
            BinaryOp::FAdd => (Op::FAdd, X87Op::Add, "add"),
            BinaryOp::FSub => (Op::FSub, X87Op::Sub, "sub"),
            BinaryOp::FMul => (Op::FMul, X87Op::Mul, "mul"),
            BinaryOp::FDiv => (Op::FDiv, X87Op::Div, "div"),
            _ => return self.math("fmod", &[left, right], left.ty),
        };
        match self.unit(left.ty) {
            // a + -b = a - b
            Unit::Hardware if op == BinaryOp::FAdd && self.b.func[right.one()].op == Op::FNeg => {
                let positive = self.b.func.arg(right.one(), 0);
                Val::single(left.ty, self.b.binary(Op::FSub, left.one(), positive))
            }
            Unit::Hardware => Val::single(left.ty, self.b.binary(native, left.one(), right.one())),
            Unit::X87 => self.x87(x87(x87_format(left.ty)), &[left, right], left.ty),
            Unit::Library => self.call_libgcc(&format!("{name}{}3", mode(left.ty)), &[left, right], left.ty),
            Unit::Promoted => {
                let (a, b) = (self.promote(left), self.promote(right));
                let result = self.float_binary(op, a, b);
                self.float_convert(result, left.ty)
            }
        }
    }

    /// A `half` or a `bfloat` as a `float`, and any other value as it is.
    pub(super) fn promote(&mut self, val: Val) -> Val {
        if val.ty.is_float() && self.bits(val.ty) == 16 { self.float_convert(val, Type::FLOAT) } else { val }
    }

    pub(super) fn float_compare(&mut self, predicate: FloatPredicate, left: Val, right: Val) -> Value {
        if matches!(predicate, FloatPredicate::False | FloatPredicate::True) {
            return self.b.int(Ty::I32, (predicate == FloatPredicate::True).into());
        }
        let (left, right) = (self.promote(left), self.promote(right));
        match self.unit(left.ty) {
            Unit::Hardware => self.b.op(Op::FCmp(predicate), Ty::I32, &[left.one(), right.one()]),
            Unit::X87 => self.x87(X87Op::Compare(x87_format(left.ty), predicate), &[left, right], Type::I1).one(),
            _ => self.compare_in_library(predicate, left, right),
        }
    }

    fn compare_in_library(&mut self, predicate: FloatPredicate, left: Val, right: Val) -> Value {
        let (name, test) = match predicate {
            FloatPredicate::Oeq => ("eq", IntPredicate::Eq),
            FloatPredicate::Ogt => ("gt", IntPredicate::Sgt),
            FloatPredicate::Oge => ("ge", IntPredicate::Sge),
            FloatPredicate::Olt => ("lt", IntPredicate::Slt),
            FloatPredicate::Ole => ("le", IntPredicate::Sle),
            FloatPredicate::Uno => ("unord", IntPredicate::Ne),
            FloatPredicate::One => {
                let [less, greater] =
                    [FloatPredicate::Olt, FloatPredicate::Ogt].map(|side| self.compare_in_library(side, left, right));
                return self.b.binary(Op::Or, less, greater);
            }
            _ => {
                let opposite = self.compare_in_library(predicate.inverse(), left, right);
                return self.not(opposite);
            }
        };
        let order = self.call_libgcc(&format!("{name}{}2", mode(left.ty)), &[left, right], Type::I32);
        self.compare_int(test, order, 0)
    }

    pub(super) fn is_nan(&mut self, val: Val) -> Value {
        self.float_compare(FloatPredicate::Uno, val, val)
    }

    /// Applies a bitwise operator to a float's encoding and `mask`, or uses `native` if the target has it.
    fn change_sign(&mut self, native: Op, val: Val, op: BinaryOp, mask: fn(u32) -> ApInt) -> Val {
        if self.unit_for_sign(val.ty) == Unit::Hardware && self.is_legal(native, self.b.ty(val.one())) {
            return Val::single(val.ty, self.b.unary(native, val.one()));
        }
        let bits = self.encoding(val);
        let mask = self.number(bits.ty, &mask(self.bits(val.ty)));
        let changed = self.arith(op, bits, mask);
        self.decode(changed, val.ty)
    }

    /// The sign of an `x86_fp80` is one bit on every target, so it needs no unit.
    fn unit_for_sign(&mut self, ty: Type) -> Unit {
        if ty == FP80 { Unit::X87 } else { self.unit(ty) }
    }

    pub(super) fn float_negate(&mut self, val: Val) -> Val {
        self.change_sign(Op::FNeg, val, BinaryOp::Xor, ApInt::signed_min)
    }

    pub(super) fn float_abs(&mut self, val: Val) -> Val {
        self.change_sign(Op::FAbs, val, BinaryOp::And, ApInt::signed_max)
    }

    pub(super) fn copy_sign(&mut self, val: Val, source: Val) -> Val {
        self.unit_for_sign(val.ty);
        let (bits, source) = (self.encoding(val), self.encoding(source));
        let [size_mask, sign_mask] =
            [ApInt::signed_max, ApInt::signed_min].map(|mask| self.number(bits.ty, &mask(self.bits(val.ty))));
        let (size, sign) = (self.arith(BinaryOp::And, bits, size_mask), self.arith(BinaryOp::And, source, sign_mask));
        let joined = self.arith(BinaryOp::Or, size, sign);
        self.decode(joined, val.ty)
    }
}

pub(super) fn x87_format(ty: Type) -> X87Format {
    match ty {
        Type::FLOAT => X87Format::F32,
        Type::DOUBLE => X87Format::F64,
        Type::I64 => X87Format::I64,
        _ => X87Format::F80,
    }
}
