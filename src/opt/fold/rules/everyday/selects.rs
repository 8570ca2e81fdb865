//! Selects that are something simpler.

use crate::opt::fold::rules::algebra::inverted_compare;
use crate::opt::fold::rules::compares::sign_test;
use crate::opt::fold::rules::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(select_of_bits, on::SELECT, NoLonger, "select c, 1, 0 = zext c; select c, -1, 0 = sext c; likewise with c inverted"),
    rule!(negated_logic, on::SELECT, NoLonger, "select c, false, x = !c && x; select c, x, true = !c || x"),
    rule!(select_of_equals, on::SELECT, Simplify, "select (x == y), x, y = y"),
    rule!(nested_select, on::SELECT, Merge, "select c, (select c, x, y), z = select c, x, z; likewise the other arm"),
    rule!(conditional_step, on::SELECT, NoLonger, "select c, x + 1, x = x + zext c; likewise x - 1"),
    rule!(absolute_value, on::SELECT, NoLonger, "select (x < 0), -x, x = abs x"),
];

/// The opposite of `condition`.
fn inverted(cx: &mut Folder, condition: Value) -> Value {
    inverted_compare(cx, condition).unwrap_or_else(|| cx.not(condition))
}

fn select_of_bits(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    (select.ty.is_int() && yes.as_const().is_some() && no.as_const().is_some()).then_some(())?;
    let (is_inverted, set) = if cx.is_int(no, 0) { (false, yes) } else { cx.is_int(yes, 0).then_some((true, no))? };
    let ext = if cx.is_int(set, 1) { ZExt } else { cx.is_int(set, -1).then_some(SExt)? };
    let condition = if is_inverted { inverted(cx, condition) } else { condition };
    Some(cx.cast(ext, condition, select.ty))
}

fn negated_logic(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    (select.ty == Type::I1
        && (cx.is_int(yes, 0) && no.as_const().is_none() || cx.is_int(no, 1) && yes.as_const().is_none()))
    .then_some(())?;
    let opposite = inverted_compare(cx, condition)?;
    Some(cx.select(opposite, no, yes))
}

fn select_of_equals(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    let (predicate, left, right) =
        cx.as_icmp(condition).filter(|(predicate, ..)| predicate.is_equality() && select.ty.is_int())?;
    [(left, right), (right, left)].contains(&(yes, no)).then_some(if predicate == Eq { no } else { yes })
}

fn nested_select(cx: &mut Folder, select: Node) -> Option<Value> {
    let mut operands = select.args;
    let (arm, inner) =
        (1..3).find_map(|arm| Some((arm, cx.as_select(operands[arm]).filter(|inner| inner[0] == operands[0])?)))?;
    operands[arm] = inner[arm];
    Some(cx.rebuild(select, select.flags, select.ty, &operands))
}

fn conditional_step(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    let (arm, (base, step)) = [(yes, no), (no, yes)]
        .into_iter()
        .find_map(|(arm, other)| Some((arm, cx.as_binary_int(arm, Add).filter(|sum| sum.0 == other)?)))?;
    let op = if step.is_one() { Add } else { step.is_all_ones().then_some(Sub)? };
    (select.ty.is_int() && step.width() > 1).then_some(())?;
    let condition = if arm == yes { condition } else { inverted(cx, condition) };
    let bit = cx.cast(ZExt, condition, select.ty);
    Some(cx.binary(op, base, bit))
}

fn absolute_value(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    let (predicate, tested, bound) = cx.as_icmp_int(condition).filter(|_| select.ty.is_int())?;
    let (if_negative, other) = if sign_test(predicate, &bound)? { (yes, no) } else { (no, yes) };
    (other == tested && cx.as_neg(if_negative)? == tested).then_some(())?;
    let is_poison_on_overflow = cx.int(Type::I1, cx.node(if_negative)?.flags.contains(Flags::NSW).into());
    Some(cx.intrinsic(Intrinsic::Abs, Flags::empty(), &[tested, is_poison_on_overflow]))
}
