//! Tests of whether a value survives truncation, and the saturating arithmetic that is built from them.

use super::compares::{as_range_test, is_negative, is_within, sign_test};
use super::ext_operands::narrow_pair;
use super::prelude::*;
use crate::analysis::Interval;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(fits_narrow_type, on::ICMP, Smaller, "sext (trunc x) == x is a test of x for a range, as is a compare of its high half with the sign of its low"),
    rule!(constant_by_sign, on::XOR, Smaller, "trunc (x >>s (width - 1)) ^ C = select (x < 0), ~C, C"),
    rule!(saturating_trunc, on::SELECT, Level, "select (x fits), trunc x, (select (x < 0), MIN, MAX) = trunc (min(max(x, MIN), MAX))"),
    rule!(saturating_arithmetic, on::INTRINSIC, Smaller, "min(max(sext x + sext y, MIN), MAX) = sext (sadd.sat(x, y)); likewise -, and unsigned"),
];

/// The values of `wide` bits that are sign extensions of `narrow` bits.
fn signed_range(narrow: u32, wide: u32) -> Interval {
    let least = ApInt::signed_min(narrow).sext_or_trunc(wide);
    Interval::Span(least.clone(), least.neg())
}

/// The `x` and the narrow width, if `left == right` says that `x` fits that width as a signed number.
fn as_fit_test(cx: &Folder, left: Value, right: Value) -> Option<(Value, u32)> {
    if let Some(narrow) = cx.as_cast(left, SExt) {
        return (cx.as_cast(narrow, Trunc)? == right).then(|| (right, cx.width(narrow)));
    }
    let (low, count) = cx.as_shift(left, AShr)?;
    if let Some(raised) = cx.as_shift(low, Shl) {
        return (raised == (right, count) && count > 0).then(|| (right, cx.width(right) - count));
    }
    let (whole, half, high) = (cx.as_cast(low, Trunc)?, cx.width(low), cx.as_cast(right, Trunc)?);
    let halves = cx.as_shift(high, LShr).or_else(|| cx.as_shift(high, AShr))? == (whole, half);
    (halves && count == half - 1 && cx.width(whole) == 2 * half).then_some((whole, half))
}

fn fits_narrow_type(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let (tested, narrow) = compare.both_orders().into_iter().find_map(|(left, right)| as_fit_test(cx, left, right))?;
    let fitting = signed_range(narrow, cx.width(tested));
    Some(is_within(cx, tested, if predicate == Eq { fitting } else { fitting.complement() }))
}

fn constant_by_sign(cx: &mut Folder, xor: Node) -> Option<Value> {
    let (source, count) = cx.as_shift(cx.as_cast(xor.args[0], Trunc)?, AShr)?;
    let flipped = cx.as_int(xor.args[1]).filter(|_| count == cx.width(source) - 1)?;
    let (negative, yes, no) =
        (is_negative(cx, source, true), cx.number(xor.ty, flipped.not()), cx.number(xor.ty, flipped));
    Some(cx.select(negative, yes, no))
}

fn saturating_trunc(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    let (kept, limit) = if cx.as_cast(yes, Trunc).is_some() { (yes, no) } else { (no, yes) };
    let (source, [sign, first, second]) = (cx.as_cast(kept, Trunc)?, cx.as_select(limit)?);
    let (narrow, wide) = (cx.width(kept), cx.width(source));
    let (tested, set) = as_range_test(cx, condition)?;
    let fitting = if kept == yes { set } else { set.complement() };
    let (predicate, signed, bound) = cx.as_icmp_int(sign)?;
    let (low, high) = if sign_test(predicate, &bound)? { (first, second) } else { (second, first) };
    let limits = [ApInt::signed_min(narrow), ApInt::signed_max(narrow)];
    let saturates = [cx.as_int(low)?, cx.as_int(high)?] == limits && fitting == signed_range(narrow, wide);
    (saturates && tested == source && signed == source).then_some(())?;
    let [low, high] = limits.map(|limit| cx.number(cx.ty(source), limit.sext_or_trunc(wide)));
    let raised = cx.intrinsic(Intrinsic::Smax, Flags::empty(), &[source, low]);
    let clamped = cx.intrinsic(Intrinsic::Smin, Flags::empty(), &[raised, high]);
    Some(cx.flagged_cast(Trunc, Flags::NSW, clamped, select.ty))
}

/// The value under one or two of `smin`, `smax` and `umin`, with the least and greatest constants that they allow.
fn as_clamp(cx: &Folder, outer: Node) -> Option<(Value, Option<ApInt>, Option<ApInt>)> {
    let (clamped, bound) = (outer.args[0], Some(cx.as_int(outer.args[1])?));
    let inner =
        |kind| cx.as_intrinsic(clamped, kind).map_or((clamped, None), |[value, bound, _]| (value, cx.as_int(bound)));
    match outer.intrinsic? {
        Intrinsic::Smin => {
            Some(inner(Intrinsic::Smax)).map(|(value, low)| (value, low, bound)).filter(|clamp| clamp.1.is_some())
        }
        Intrinsic::Smax => Some(inner(Intrinsic::Smin))
            .map(|(value, high)| (value, bound, high))
            .filter(|clamp| clamp.2.is_some() || clamp.0 == clamped),
        Intrinsic::Umin => Some((clamped, None, bound)),
        _ => None,
    }
}

fn saturating_arithmetic(cx: &mut Folder, call: Node) -> Option<Value> {
    let (clamped, low, high) = as_clamp(cx, call)?;
    let Op::Binary(op @ (Add | Sub)) = cx.op(clamped)? else { return None };
    let (left, right) = cx.as_binary(clamped, op)?;
    let ext = if low.is_some() && high.is_some() { SExt } else { ZExt };
    let args = narrow_pair(cx, ext, left, right)?;
    let (narrow, wide) = (cx.width(args[0]), cx.width(clamped));
    let signed_limits =
        [ApInt::signed_min(narrow), ApInt::signed_max(narrow)].map(|limit| Some(limit.sext_or_trunc(wide)));
    let (intrinsic, limits) = match (op, ext) {
        (Add, SExt) => (Intrinsic::SaddSat, signed_limits),
        (_, SExt) => (Intrinsic::SsubSat, signed_limits),
        (Add, _) => (Intrinsic::UaddSat, [None, Some(ApInt::low_bits(wide, narrow))]),
        _ => (Intrinsic::UsubSat, [Some(ApInt::zero(wide)), None]),
    };
    let result = ([low, high] == limits).then(|| cx.intrinsic(intrinsic, Flags::empty(), &args))?;
    Some(cx.cast(ext, result, call.ty))
}
