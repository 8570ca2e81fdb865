//! Fixed-point products and quotients, computed exactly at twice the width and rounded downward.

use super::*;

impl Rewriter<'_, '_> {
    /// `llvm.smul.fix`, `llvm.udiv.fix.sat` and the other six.
    pub(super) fn fixed_point(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let (name, saturates) = name.strip_suffix(".sat").map_or((name, false), |name| (name, true));
        let ("smul.fix" | "umul.fix" | "sdiv.fix" | "udiv.fix", &[left, right, scale]) = (name, args) else {
            return None;
        };
        let (signed, bits) = (name.starts_with('s'), self.ty.int_bits().filter(|&bits| bits <= 1 << 22)?);
        let (scale, wide) =
            (self.immediate(scale).filter(|&scale| scale <= bits)?, self.ty.with_scalar(Type::int(2 * bits)));
        let [left, right] =
            [left, right].map(|side| self.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, side, wide));
        let mut exact = if name.ends_with("mul.fix") {
            let product = self.binary(BinaryOp::Mul, left, right);
            self.binary_int(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, product, scale.into())?
        } else {
            let scaled = self.binary_int(BinaryOp::Shl, left, scale.into())?;
            if signed { self.floor_quotient(scaled, right)? } else { self.binary(BinaryOp::UDiv, scaled, right) }
        };
        let limits = match signed {
            _ if !saturates => vec![],
            true => vec![
                (Intrinsic::Smin, ApInt::low_bits(2 * bits, bits - 1)),
                (Intrinsic::Smax, ApInt::high_bits(2 * bits, bits + 1)),
            ],
            false => vec![(Intrinsic::Umin, ApInt::low_bits(2 * bits, bits))],
        };
        for (extreme, limit) in limits {
            let limit = self.out.editor.pool().number(wide, limit).into();
            exact = self.intrinsic(extreme, wide, &[exact, limit]);
        }
        Some(self.cast(CastOp::Trunc, exact, self.ty))
    }

    /// `sdiv` rounds toward zero, which is one too high where the quotient is negative and inexact.
    fn floor_quotient(&mut self, dividend: Value, divisor: Value) -> Option<Value> {
        let (ty, quotient) = (self.type_of(dividend), self.binary(BinaryOp::SDiv, dividend, divisor));
        let (back, signs) =
            (self.binary(BinaryOp::Mul, quotient, divisor), self.binary(BinaryOp::Xor, dividend, divisor));
        let zero = self.int(ty, 0)?;
        let (is_inexact, is_negative) =
            (self.compare(IntPredicate::Ne, back, dividend), self.compare(IntPredicate::Slt, signs, zero));
        let is_high = self.binary(BinaryOp::And, is_inexact, is_negative);
        let excess = self.cast(CastOp::ZExt, is_high, ty);
        Some(self.binary(BinaryOp::Sub, quotient, excess))
    }
}
