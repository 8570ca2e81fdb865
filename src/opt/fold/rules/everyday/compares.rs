//! Compares that can look past the arithmetic on their operands.

use crate::analysis::Interval;
use crate::ir::{int_binary, int_compare};
use crate::opt::fold::rules::compares::{as_range_test, is_within};
use crate::opt::fold::rules::identities::other_operand;
use crate::opt::fold::rules::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(order_of_sum, on::ICMP, Shorter, "x +nsw C < D = x < D - C, x -nsw y < 0 = x < y; likewise unsigned with nuw"),
    rule!(shared_term, on::ICMP, NoLonger, "x + y == x + z = y == z, x + y == x = y == 0; likewise < if nothing wraps"),
    rule!(equality_of_scaled, on::ICMP, NoLonger, "x /exact C == D = x == D * C; x *nsw C == 0 = x == 0; likewise shifts"),
    rule!(test_of_shifted_bits, on::ICMP, Shorter, "(x >> n) & C == D = x & (C << n) == D << n"),
    rule!(test_of_one_bit, on::ICMP, Merge, "x & 2^n == 2^n = x & 2^n != 0"),
    rule!(divisible_by_power, on::ICMP, NoLonger, "x srem 2^n == 0 = x & (2^n - 1) == 0"),
    rule!(compare_of_select, on::ICMP, NoLonger, "(select c, C, x) < D = select c, (C < D), (x < D)"),
    rule!(compare_of_ordering, on::ICMP, NoLonger, "scmp(x, y) < 0 = x < y; likewise any test of scmp or ucmp against a constant"),
    rule!(compare_of_constant_phi, on::ICMP, Shorter, "(phi C, D) < E = phi (C < E), (D < E)"),
    rule!(join_logical_compares, on::SELECT, Shorter, "x > C && x < D is one test of x for a range; likewise ||"),
    rule!(join_bit_tests, on::AND | on::OR | on::SELECT, Shorter, "x & C == 0 && x & D == 0 = x & (C | D) == 0; likewise != and ||"),
    rule!(switch_on_offset, on::SWITCH, Shorter, "switch (x + C) = switch x, with C taken from each case"),
];

fn order_of_sum(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| !predicate.is_equality())?;
    let Op::Binary(op @ (Add | Sub)) = cx.op(compare.args[0])? else { return None };
    let (bound, flag) = (cx.as_int(compare.args[1])?, if predicate.is_signed() { Flags::NSW } else { Flags::NUW });
    let [left, right, _] = cx.node(compare.args[0]).filter(|sum| sum.flags.contains(flag))?.args;
    match (op, predicate) {
        (Add, _) => Some(cx.icmp_int(predicate, left, int_binary(Sub, flag, &bound, &cx.as_int(right)?)?)),
        (_, Slt | Sgt) if bound.is_zero() => Some(cx.icmp(predicate, left, right)),
        (_, Slt) if bound.is_one() && bound.width() > 1 => Some(cx.icmp(Sle, left, right)),
        (_, Sgt) if bound.is_all_ones() => Some(cx.icmp(Sge, left, right)),
        _ => None,
    }
}

fn shared_term(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|_| compare.args[1].as_const().is_none())?;
    let flag = match () {
        _ if predicate.is_equality() => Flags::empty(),
        _ if predicate.is_signed() => Flags::NSW,
        _ => Flags::NUW,
    };
    let as_sum = |side: Value| cx.as_op(side, Op::Binary(Add)).filter(|sum| sum.flags.contains(flag));
    let (left, right) = match (as_sum(compare.args[0]), as_sum(compare.args[1])) {
        (Some(sum), _) if let Some(rest) = other_operand(cx, sum.value, Add, compare.args[1]) => (Some(rest), None),
        (_, Some(sum)) if let Some(rest) = other_operand(cx, sum.value, Add, compare.args[0]) => (None, Some(rest)),
        (Some(one), Some(other)) if cx.has_one_use(one.value) || cx.has_one_use(other.value) => one
            .both_orders()
            .into_iter()
            .find_map(|(shared, rest)| Some((Some(rest), Some(other_operand(cx, other.value, Add, shared)?))))?,
        _ => return None,
    };
    let [left, right] = [left, right].map(|side| side.unwrap_or_else(|| cx.int(cx.ty(compare.args[0]), 0)));
    Some(cx.icmp(predicate, left, right))
}

fn equality_of_scaled(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let Op::Binary(op @ (SDiv | UDiv | AShr | LShr | Mul | Shl)) = cx.op(compare.args[0])? else { return None };
    let (scaled, bound) =
        (cx.node(compare.args[0]).filter(|scaled| !scaled.flags.is_empty())?, cx.as_int(compare.args[1])?);
    let by = cx.as_int(scaled.args[1]).filter(|by| !by.is_zero())?;
    let unscaled = match op {
        Mul | Shl => bound.is_zero().then_some(bound)?,
        _ => int_binary(
            if matches!(op, SDiv | UDiv) { Mul } else { Shl },
            if matches!(op, SDiv | AShr) { Flags::NSW } else { Flags::NUW },
            &bound,
            &by,
        )?,
    };
    Some(cx.icmp_int(predicate, scaled.args[0], unscaled))
}

fn test_of_shifted_bits(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let ((shifted, mask), bound) = (cx.as_binary_int(compare.args[0], And)?, cx.as_int(compare.args[1])?);
    let (tested, count) = cx.as_shift(shifted, LShr)?;
    (mask.leading_zeros() >= count && bound.leading_zeros() >= count).then_some(())?;
    let masked = cx.binary_int(And, tested, mask.shl(count));
    Some(cx.icmp_int(predicate, masked, bound.shl(count)))
}

fn test_of_one_bit(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let (_, mask) = cx.as_binary_int(compare.args[0], And).filter(|(_, mask)| mask.is_power_of_two())?;
    (cx.as_int(compare.args[1])? == mask)
        .then(|| cx.icmp_int(predicate.inverse(), compare.args[0], ApInt::zero(mask.width())))
}

fn divisible_by_power(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let (dividend, divisor) = cx
        .as_binary_int(compare.args[0], SRem)
        .filter(|(_, by)| by.is_power_of_two() && cx.is_int(compare.args[1], 0))?;
    let low = cx.low_bits(dividend, divisor.trailing_zeros());
    Some(cx.icmp(predicate, low, compare.args[1]))
}

fn compare_of_select(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, [condition, yes, no]) = (compare.predicate()?, cx.as_select(compare.args[0])?);
    let is_fixed = |value: Value| cx.as_int(value).is_some() || cx.is_null(value);
    (compare.ty == Type::I1 && is_fixed(compare.args[1]) && (is_fixed(yes) || is_fixed(no))).then_some(())?;
    let [yes, no] = [yes, no].map(|arm| cx.icmp(predicate, arm, compare.args[1]));
    Some(cx.select(condition, yes, no))
}

fn compare_of_ordering(cx: &mut Folder, compare: Node) -> Option<Value> {
    let call = matches!(cx.op(compare.args[0])?, Op::Call(_)).then(|| cx.node(compare.args[0]))??;
    let intrinsic = call.intrinsic.filter(|own| matches!(own, Intrinsic::Scmp | Intrinsic::Ucmp))?;
    let (predicate, bound) = (compare.predicate()?, cx.as_int(compare.args[1])?);
    let signed = match [-1, 0, 1].map(|order| int_compare(predicate, &ApInt::signed(bound.width(), order), &bound)) {
        [true, false, false] => Slt,
        [true, true, false] => Sle,
        [false, true, false] => Eq,
        [true, false, true] => Ne,
        [false, true, true] => Sge,
        [false, false, true] => Sgt,
        [always, ..] => return Some(cx.int(compare.ty, always.into())),
    };
    Some(cx.icmp(if intrinsic == Intrinsic::Scmp { signed } else { signed.unsigned() }, call.args[0], call.args[1]))
}

fn compare_of_constant_phi(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, phi) = (compare.predicate()?, cx.as_op(compare.args[0], Op::Phi)?);
    let bound = cx.as_int(compare.args[1]).filter(|_| cx.has_one_use(phi.value) && cx.can_rebuild_phi(phi))?;
    cx.incoming(phi).all(|value| cx.as_int(value).is_some()).then_some(())?;
    cx.map_phi(phi, compare.ty, |cx, value| Some(cx.icmp_int(predicate, value, bound.clone())))
}

/// The operands of `a && b` or `a || b` in either spelling, and whether it is the first.
pub(super) fn logic_parts(cx: &Folder, node: Node) -> Option<(Value, Value, bool)> {
    match (node.op, node.args) {
        (Op::Binary(op), [left, right, _]) => Some((left, right, op == And)),
        (_, [left, right, no]) if cx.is_int(no, 0) => Some((left, right, true)),
        (_, [left, yes, right]) => cx.is_int(yes, 1).then_some((left, right, false)),
    }
}

/// The same, for a single `i1`.
fn as_logic(cx: &Folder, node: Node) -> Option<(Value, Value, bool)> {
    (node.ty == Type::I1).then(|| logic_parts(cx, node))?
}

fn join_logical_compares(cx: &mut Folder, select: Node) -> Option<Value> {
    let (first, second, is_and) = as_logic(cx, select)?;
    let ((tested, one), (other_tested, other)) = (as_range_test(cx, first)?, as_range_test(cx, second)?);
    let joined: Interval = match is_and {
        _ if tested != other_tested => return None,
        true => one.intersection(&other)?,
        false => one.complement().intersection(&other.complement())?.complement(),
    };
    Some(is_within(cx, tested, joined))
}

fn join_bit_tests(cx: &mut Folder, logic: Node) -> Option<Value> {
    let (first, second, is_and) = as_logic(cx, logic)?;
    let predicate = if is_and { Eq } else { Ne };
    let [one, other] = [first, second].map(|test| {
        let (_, masked, _) = cx.as_icmp_int(test).filter(|(own, _, bound)| *own == predicate && bound.is_zero())?;
        cx.as_binary_int(masked, And)
    });
    let ((tested, mask), (_, more)) = one.zip(other).filter(|(one, other)| one.0 == other.0)?;
    let masked = cx.binary_int(And, tested, mask.or(&more));
    Some(cx.icmp_int(predicate, masked, ApInt::zero(mask.width())))
}

fn switch_on_offset(cx: &mut Folder, switch: Node) -> Option<Value> {
    let (base, added) = cx.as_binary_int(switch.args[0], Add)?;
    let mut operands = cx.operands(switch);
    operands[0] = base;
    for case in operands[2..].iter_mut().step_by(2) {
        *case = cx.number(cx.ty(base), cx.as_int(*case)?.sub(&added));
    }
    Some(cx.rebuild(switch, switch.flags, switch.ty, &operands))
}
