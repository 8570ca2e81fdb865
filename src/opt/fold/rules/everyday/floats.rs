//! Signs and compares of floats. A predicate is a set of the four outcomes of comparing.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::compares::logic_parts;
use crate::ir::FloatPredicate;
use crate::opt::fold::rules::float_compare::predicate_of;
use crate::opt::fold::rules::floats::format_of;
use crate::opt::fold::rules::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(double_negation, on::FNEG, Simplify, "-(-x) = x"),
    rule!(constant_magnitude, on::INTRINSIC, Simplify, "fabs C is a constant"),
    rule!(compare_with_extreme, on::FCMP, Simplify, "x < NaN, x > infinity and fabs x < 0 are false, and so on"),
    rule!(logic_of_float_compares, on::AND | on::OR | on::SELECT, NoLonger, "x < y || x == y = x <= y, and so on"),
];

fn double_negation(cx: &mut Folder, outer: Node) -> Option<Value> {
    Some(cx.as_op(outer.args[0], Op::FNeg)?.args[0])
}

fn constant_magnitude(cx: &mut Folder, call: Node) -> Option<Value> {
    (call.intrinsic == Some(Intrinsic::Fabs)).then_some(())?;
    let value = cx.as_float(call.args[0]).filter(|_| format_of(call.ty).is_some())?;
    Some(cx.number(call.ty, if value.is_negative() { value.neg() } else { value }.encoding()))
}

fn compare_with_extreme(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, bound) = (predicate_of(compare)?, cx.as_float(compare.args[1])?);
    format_of(cx.ty(compare.args[0]))?;
    let is_magnitude = || cx.node(compare.args[0]).is_some_and(|node| node.intrinsic == Some(Intrinsic::Fabs));
    let orders: &[_] = match () {
        _ if bound.is_nan() => &[],
        _ if bound.is_infinite() && !bound.is_negative() => &[Less, Equal],
        _ if bound.is_negative() && !bound.is_zero() && !bound.is_subnormal() && is_magnitude() => &[Greater],
        _ if bound.is_infinite() || bound.is_zero() && is_magnitude() => &[Equal, Greater],
        _ => return None,
    };
    let truth = predicate.holds(None);
    orders.iter().all(|&order| predicate.holds(Some(order)) == truth).then(|| cx.int(compare.ty, truth.into()))
}

fn logic_of_float_compares(cx: &mut Folder, logic: Node) -> Option<Value> {
    let as_compare = |value: Value| {
        let Op::FCmp(predicate) = cx.op(value)? else { return None };
        cx.node(value).filter(|node| node.ty == logic.ty).map(|node| (predicate, node.args[0], node.args[1]))
    };
    let (first, left, right) = as_compare(logic.args[0])?;
    let (_, other, is_and) = logic_parts(cx, logic)?;
    let second = match as_compare(other)? {
        (second, x, y) if (x, y) == (left, right) => second,
        (second, x, y) => ((y, x) == (left, right)).then(|| second.swapped())?,
    };
    let set = if is_and { first as usize & second as usize } else { first as usize | second as usize };
    Some(cx.fcmp(FloatPredicate::ALL[set], Flags::empty(), left, right))
}
