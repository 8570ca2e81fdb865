//! Compares of extended or converted floats: comparing the values from before the conversion.

use std::cmp::Ordering;

use super::compares::{is_negative, is_within, sign_test};
use super::floats::{as_from_int, exact_integer, format_of};
use super::prelude::*;
use crate::analysis::Interval;
use crate::ir::{ApFloat, FloatPredicate};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(constant_predicate, on::FCMP, Simplify, "fcmp true = true, fcmp false = false"),
    rule!(compare_of_fpexts, on::FCMP, Level, "fpext x < fpext y = x < y; likewise with a constant that fits"),
    rule!(compare_fpext_with_inexact, on::FCMP, Level, "fpext x < C = x <= D or x < D, where D is C rounded down or up"),
    rule!(compare_of_magnitude, on::FCMP, Smaller, "fabs (fpext x) < C = fabs x < C; likewise fneg"),
    rule!(compare_conversion_with_constant, on::FCMP, Level, "itofp x < C is a test of x for a range"),
    rule!(compare_of_conversions, on::FCMP, Level, "itofp x < itofp y = x < y, if both conversions are exact"),
    rule!(bits_of_conversion, on::ICMP, Level, "bitcast (itofp x) is zero, or negative, exactly when x is"),
];

const EQUAL: usize = FloatPredicate::Oeq as usize;

/// Past this width, searching for the ends of a range is not worth the time.
const MAX_SEARCH_BITS: u32 = 128;

pub(super) fn predicate_of(compare: Node) -> Option<FloatPredicate> {
    if let Op::FCmp(predicate) = compare.op { Some(predicate) } else { None }
}

fn constant_predicate(cx: &mut Folder, compare: Node) -> Option<Value> {
    let holds = [FloatPredicate::False, FloatPredicate::True].iter().position(|&p| Some(p) == predicate_of(compare))?;
    Some(cx.int(compare.ty, holds as i128))
}

/// The source of an `fpext` that changes no value.
fn as_exact_fpext(cx: &Folder, value: Value) -> Option<Value> {
    let source = cx.as_cast(value, FpExt)?;
    cx.ty(value).float_type()?.contains(format_of(cx.ty(source))?).then_some(source)
}

fn compare_of_fpexts(cx: &mut Folder, compare: Node) -> Option<Value> {
    let left = as_exact_fpext(cx, compare.args[0])?;
    let right = super::choices::uncast(cx, FpExt, cx.ty(left), compare.args[1])?;
    Some(cx.fcmp(predicate_of(compare)?, compare.flags, left, right))
}

/// No narrow value lies between `C` and its rounding, so only the outcome at the rounded value itself changes.
fn compare_fpext_with_inexact(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (source, bound) = (as_exact_fpext(cx, compare.args[0])?, cx.as_float(compare.args[1])?);
    let (predicate, ty) =
        (predicate_of(compare).filter(|_| format_of(cx.ty(compare.args[0])).is_some())?, cx.ty(source));
    let (rounded, _) = bound.convert(ty.float_type()?);
    let at_rounded = predicate.holds(Some(rounded.convert(bound.format).0.compare(bound)?));
    let predicate = FloatPredicate::ALL[predicate as usize & !EQUAL | usize::from(at_rounded)];
    let rounded = cx.number(ty, rounded.encoding());
    Some(cx.fcmp(predicate, Flags::empty(), source, rounded))
}

fn compare_of_magnitude(cx: &mut Folder, compare: Node) -> Option<Value> {
    let operation =
        cx.node(compare.args[0]).filter(|node| node.op == Op::FNeg || node.intrinsic == Some(Intrinsic::Fabs))?;
    let source = as_exact_fpext(cx, operation.args[0])?;
    let bound = super::choices::uncast(cx, FpExt, cx.ty(source), compare.args[1])?;
    let narrow = cx.rebuild(operation, Flags::empty(), cx.ty(source), &[source]);
    Some(cx.fcmp(predicate_of(compare)?, compare.flags, narrow, bound))
}

/// Conversion never reverses an order, even where it rounds, so each outcome holds on one run of integers.
fn compare_conversion_with_constant(cx: &mut Folder, compare: Node) -> Option<Value> {
    let ((source, signed), bound) = (as_from_int(cx, compare.args[0])?, cx.as_float(compare.args[1])?);
    let (predicate, width) =
        (predicate_of(compare)?, Some(cx.width(source)).filter(|&width| width <= MAX_SEARCH_BITS)?);
    if bound.is_nan() {
        return Some(cx.int(compare.ty, predicate.holds(None).into()));
    }
    let least = if signed { ApInt::signed_min(width) } else { ApInt::zero(width) };
    let at_most = |limit: Ordering| {
        let passes =
            |rank: &ApInt| ApFloat::from_int(bound.format, &rank.add(&least), signed).0.compare(bound) <= Some(limit);
        let raise = |rank: ApInt, bit| Some(rank.or(&ApInt::new(width, 1).shl(bit))).filter(passes).unwrap_or(rank);
        match Some(ApInt::zero(width)).filter(passes).map(|lowest| (0..width).rev().fold(lowest, raise)) {
            Some(last) => Interval::new(least.clone(), least.add(&last).add(&ApInt::new(width, 1)), Interval::Full),
            None => Interval::Empty,
        }
    };
    let (less, not_greater) = (at_most(Ordering::Less), at_most(Ordering::Equal));
    let negate = predicate.holds(Some(Ordering::Greater));
    let set = match [Ordering::Less, Ordering::Equal].map(|order| predicate.holds(Some(order)) != negate) {
        [false, false] => Interval::Empty,
        [true, false] => less,
        [true, true] => not_greater,
        [false, true] => not_greater.intersection(&less.complement())?,
    };
    Some(is_within(cx, source, if negate { set.complement() } else { set }))
}

fn compare_of_conversions(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, (source, signed)) = (predicate_of(compare)?, as_from_int(cx, compare.args[0])?);
    let [left, right] = [0, 1].map(|index| exact_integer(cx, compare.args[index], cx.ty(source), signed));
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    let agrees = |int: &&IntPredicate| {
        (int.is_equality() || int.is_signed() == signed)
            && orders.iter().all(|&order| int.holds(order) == predicate.holds(Some(order)))
    };
    Some(match IntPredicate::ALL.iter().find(agrees) {
        Some(&int) => cx.icmp(int, left?, right?),
        None => right.map(|_| cx.int(compare.ty, predicate.holds(Some(Ordering::Equal)).into()))?,
    })
}

fn bits_of_conversion(cx: &mut Folder, compare: Node) -> Option<Value> {
    let float = cx.as_cast(compare.args[0], BitCast).filter(|&float| cx.ty(float).same_shape(compare.ty))?;
    let (predicate, bound) = (compare.predicate()?, cx.as_int(compare.args[1])?);
    let (op, source) = cx.as_cast_among(float, &[SiToFp, UiToFp])?;
    let zero = ApInt::zero(cx.width(source));
    match predicate {
        Eq | Ne if bound.is_zero() => Some(cx.icmp_int(predicate, source, zero)),
        _ if op == UiToFp => None,
        Sgt if bound.is_zero() => Some(cx.icmp_int(Sgt, source, zero)),
        Slt if bound.is_one() => Some(cx.icmp_int(Sle, source, zero)),
        _ => sign_test(predicate, &bound).map(|negative| is_negative(cx, source, negative)),
    }
}
