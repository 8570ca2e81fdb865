//! Float conversions: shrinking an operation between `fpext` and `fptrunc`, and round trips through integers.
//!
//! Each rule gives the very same result, so none needs a fast-math flag. `ppc_fp128` has no fixed precision, and is
//! left alone.

use super::ext_operands::cannot_overflow;
use super::prelude::*;
use crate::ir::FloatType;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(shrink_arithmetic, on::FPTRUNC, Smaller, "fptrunc (fpext x op fpext y) = x op y, where rounding twice gives the same as once"),
    rule!(shrink_exact_operation, on::FPTRUNC, Smaller, "fptrunc (f (fpext x)) = f x, for fneg, fabs, sqrt, rounding to an integer, min and max"),
    rule!(exact_operation_of_fpext, on::FNEG | on::INTRINSIC, Level, "f (fpext x) = fpext (f x), for fneg, fabs, rounding to an integer, min and max"),
    rule!(resize_of_exact_conversion, on::FPTRUNC | on::FPEXT, Merge, "fpext or fptrunc (itofp x) = itofp x, if the first conversion is exact"),
    rule!(int_through_float, on::FP_TO_INT, Level, "fptoi (itofp x) = x, resized, if the float holds x or every result"),
    rule!(arithmetic_of_conversions, on::FLOAT_BINARY, Smaller, "itofp x + itofp y = itofp (x + y), if all is exact; likewise - and *"),
    rule!(already_integral, on::INTRINSIC, Simplify, "floor (itofp x) = itofp x, and likewise other rounding; fabs (uitofp x) = uitofp x"),
];

/// The format of `ty`, if it has a fixed precision.
pub fn format_of(ty: Type) -> Option<FloatType> {
    ty.float_type().filter(|&format| format != FloatType::PpcFp128)
}

/// The source and signedness of a conversion from an integer.
pub fn as_from_int(cx: &Folder, value: Value) -> Option<(Value, bool)> {
    format_of(cx.ty(value))?;
    cx.as_cast_among(value, &[SiToFp, UiToFp]).map(|(op, source)| (source, op == SiToFp))
}

/// Whether `format` holds every value that the integer `source` can have.
pub fn converts_exactly(cx: &Folder, source: Value, signed: bool, format: FloatType) -> bool {
    let magnitude = cx.needed_bits(source, signed) - u32::from(signed);
    let in_range = magnitude + u32::from(signed) <= 1 << (format.exponent_bits() - 1);
    // An integer that came from a float has no more digits than that, unless it is read with the other sign.
    let origin = cx.as_cast_among(source, &[FpToSi, FpToUi]).filter(|&(op, _)| signed || op == FpToUi);
    origin.and_then(|(_, float)| format_of(cx.ty(float))).is_some_and(|origin| format.contains(origin))
        || in_range && magnitude.saturating_sub(cx.known_bits(source).trailing_zeros()) <= format.precision()
}

/// The narrowest format that is known to hold `value`, preferring `wanted` for a constant.
fn least_format(cx: &mut Folder, value: Value, wanted: FloatType) -> Option<FloatType> {
    if let Some(source) = cx.as_cast(value, FpExt) {
        return format_of(cx.ty(source));
    }
    if let Some((source, signed)) = as_from_int(cx, value) {
        return converts_exactly(cx, source, signed, wanted).then_some(wanted);
    }
    let ty = value.as_const().map(|_| cx.ty(value))?;
    let formats = [FloatType::Half, wanted].into_iter().filter(|&format| wanted.contains(format));
    formats
        .into_iter()
        .find(|&format| super::choices::uncast(cx, FpExt, ty.with_scalar(Type::float(format)), value).is_some())
}

/// `value`, which `to` is known to hold, in that type.
fn shrunk(cx: &mut Folder, value: Value, to: Type) -> Value {
    match as_from_int(cx, value) {
        Some((source, signed)) => cx.cast(if signed { SiToFp } else { UiToFp }, source, to),
        None => cx.cast(FpTrunc, value, to),
    }
}

/// The flags that still hold of an operation that may now overflow where the wide one did not.
fn flags_after_shrinking(operation: Node, trunc: Node) -> Flags {
    operation.flags.difference(Flags::NINF.difference(trunc.flags))
}

/// The bounds on precision are Figueroa's, for when double rounding is innocuous. They also need the wide format to
/// reach far enough past the narrow one that it neither overflows nor loses digits to underflow.
fn shrink_arithmetic(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let operation = cx.node(trunc.args[0])?;
    let (op, wide, narrow) = (operation.binary()?, format_of(operation.ty)?, format_of(trunc.ty)?);
    let [left, right] = [least_format(cx, operation.args[0], narrow)?, least_format(cx, operation.args[1], narrow)?];
    let reaches = wide.exponent_bits() > narrow.exponent_bits();
    let same_result = match op {
        FAdd | FSub => wide.precision() > 2 * narrow.precision(),
        FMul => reaches && wide.precision() >= left.precision() + right.precision(),
        FDiv => reaches && wide.precision() >= 2 * narrow.precision(),
        _ => true,
    };
    // A remainder is exact in the format of its operands, whatever it is then converted to.
    let wider = if left.contains(right) { left } else { right };
    let working = if op == FRem && wider.bits() != narrow.bits() { wider } else { narrow };
    (same_result && wide.contains(working) && working.contains(left) && working.contains(right)).then_some(())?;
    let ty = trunc.ty.with_scalar(Type::float(working));
    let [left, right] = [0, 1].map(|index| shrunk(cx, operation.args[index], ty));
    let result = cx.flagged_binary(op, flags_after_shrinking(operation, trunc), left, right);
    Some(cx.cast(if working.bits() < narrow.bits() { FpExt } else { FpTrunc }, result, trunc.ty))
}

/// How many operands an operation has, if its result is always a value of the operands' format.
fn exact_arity(operation: Node) -> Option<usize> {
    use Intrinsic::*;
    match operation.intrinsic {
        None => (operation.op == Op::FNeg).then_some(1),
        Some(Fabs | Ceil | Floor | Trunc | Rint | Nearbyint | Round | Roundeven) => Some(1),
        Some(Minnum | Maxnum | Minimum | Maximum | Copysign) => Some(2),
        Some(_) => None,
    }
}

/// `operation` on operands that `to` is known to hold, in that type.
fn in_narrow_format(cx: &mut Folder, operation: Node, arity: usize, to: Type) -> Option<Value> {
    let narrow = format_of(to).filter(|&narrow| format_of(operation.ty).is_some_and(|wide| wide.contains(narrow)))?;
    let mut args = operation.args;
    for arg in &mut args[..arity] {
        narrow.contains(least_format(cx, *arg, narrow)?).then_some(())?;
        *arg = shrunk(cx, *arg, to);
    }
    Some(cx.rebuild(operation, operation.flags, to, &args[..arity]))
}

fn shrink_exact_operation(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let operation = cx.node(trunc.args[0])?;
    if operation.op == Op::FNeg || operation.intrinsic == Some(Intrinsic::Fabs) {
        // Rounding ignores the sign, so here the operand need not fit.
        let operand = cx.as_any_cast(operation.args[0]).map(|_| cx.cast(FpTrunc, operation.args[0], trunc.ty))?;
        return Some(cx.rebuild(operation, flags_after_shrinking(operation, trunc), trunc.ty, &[operand]));
    }
    let rounds_once = format_of(operation.ty)?.precision() >= 2 * format_of(trunc.ty)?.precision() + 2;
    let arity = exact_arity(operation).or((operation.intrinsic == Some(Intrinsic::Sqrt) && rounds_once).then_some(1))?;
    in_narrow_format(cx, operation, arity, trunc.ty)
}

/// `fabs` and `copysign` decide the sign even of a NaN, which `fpext` need not keep; so they move only under `nnan`.
fn exact_operation_of_fpext(cx: &mut Folder, operation: Node) -> Option<Value> {
    let sets_sign = matches!(operation.intrinsic, Some(Intrinsic::Fabs | Intrinsic::Copysign));
    let arity = exact_arity(operation).filter(|_| !sets_sign || operation.flags.contains(Flags::NNAN))?;
    let ty = cx.ty(cx.as_cast(operation.args[0], FpExt)?);
    let result = in_narrow_format(cx, operation, arity, ty)?;
    Some(cx.cast(FpExt, result, operation.ty))
}

fn resize_of_exact_conversion(cx: &mut Folder, resize: Node) -> Option<Value> {
    let (source, signed) = as_from_int(cx, resize.args[0])?;
    let (middle, result) = (format_of(cx.ty(resize.args[0]))?, resize.ty.float_type()?);
    let exact = converts_exactly(cx, source, signed, middle) && (resize.cast()? == FpTrunc || result.contains(middle));
    exact.then(|| cx.cast(if signed { SiToFp } else { UiToFp }, source, resize.ty))
}

/// A result that does not fit is poison, so it is enough that no inexact value rounds to one that fits. With a signed
/// result one bit wider than the precision, the number below the least would.
fn int_through_float(cx: &mut Folder, to_int: Node) -> Option<Value> {
    let ((source, signed), format) = (as_from_int(cx, to_int.args[0])?, format_of(cx.ty(to_int.args[0]))?);
    (cx.width(to_int.value) <= format.precision() || converts_exactly(cx, source, signed, format)).then_some(())?;
    Some(cx.resize(if signed && to_int.cast()? == FpToSi { SExt } else { ZExt }, source, to_int.ty))
}

/// The integer of type `ty` that converts to `value` exactly, when read as signed or unsigned.
pub fn exact_integer(cx: &mut Folder, value: Value, ty: Type, signed: bool) -> Option<Value> {
    let Some((source, own_sign)) = as_from_int(cx, value) else {
        return super::choices::uncast(cx, if signed { SiToFp } else { UiToFp }, ty, value);
    };
    let usable = cx.ty(source) == ty && (own_sign == signed || cx.is_non_negative(source));
    (usable && converts_exactly(cx, source, own_sign, format_of(cx.ty(value))?)).then_some(source)
}

fn arithmetic_of_conversions(cx: &mut Folder, node: Node) -> Option<Value> {
    let op = match node.binary()? {
        FAdd => Add,
        FSub => Sub,
        FMul => Mul,
        _ => return None,
    };
    let (source, own_sign) = as_from_int(cx, node.args[0]).or_else(|| as_from_int(cx, node.args[1]))?;
    [own_sign, !own_sign].into_iter().find_map(|signed| {
        let (ext, ty) = (if signed { SExt } else { ZExt }, cx.ty(source));
        let [left, right] =
            [exact_integer(cx, node.args[0], ty, signed)?, exact_integer(cx, node.args[1], ty, signed)?];
        // Zero times a negative number is -0.0, which no integer converts to.
        let keeps_zero = op != Mul || !signed || cx.is_non_negative(left) && cx.is_non_negative(right);
        (keeps_zero && cannot_overflow(cx, op, ext, left, right)).then_some(())?;
        let result = cx.flagged_binary(op, super::ext::no_wrap_flag(ext), left, right);
        Some(cx.cast(if signed { SiToFp } else { UiToFp }, result, node.ty))
    })
}

fn already_integral(cx: &mut Folder, call: Node) -> Option<Value> {
    let (_, signed) = as_from_int(cx, call.args[0]).filter(|_| exact_arity(call) == Some(1))?;
    (!signed || call.intrinsic != Some(Intrinsic::Fabs)).then_some(call.args[0])
}
