//! One spelling for simple arithmetic, so that the cast rules need to know only that one.

use super::prelude::*;
use crate::ir::FloatPredicate;

const ASSOCIATIVE: on::Roots = on::ADD | on::MUL | on::LOGIC;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(constant_on_right, ASSOCIATIVE | on::ICMP | on::FCMP | on::INTRINSIC, Merge, "C op x = x op C, with a compare turned around"),
    rule!(subtract_constant, on::SUB, Merge, "x - C = x + -C"),
    rule!(join_constants, ASSOCIATIVE, Merge, "(x op C) op D = x op (C op D)"),
    rule!(join_shifts, on::SHIFT, Merge, "(x >> m) >> n = x >> (m + n); likewise <<"),
    rule!(shift_there_and_back, on::SHL | on::LSHR, Merge, "(x << n) >> n = x & (-1 >> n); likewise >> then <<"),
    rule!(negated_operand, on::ADD | on::SUB, Merge, "x + -y = x - y, x - -y = x + y, (C - x) + D = (C + D) - x"),
    rule!(negation_by_subtraction, on::FSUB, Merge, "-0.0 - x = fneg x"),
    rule!(double_negation, on::FNEG, Simplify, "fneg (fneg x) = x"),
    rule!(select_on_negation, on::SELECT, Merge, "select (not c), x, y = select c, y, x"),
    rule!(negated_compare, on::XOR, Smaller, "not (x < y) = x >= y, and so on"),
    rule!(unsigned_operation, on::ASHR | on::SIGNED_DIVISION, Level, "sdiv, srem and ashr of operands >= 0 are udiv, urem and lshr"),
    rule!(power_of_two_division, on::UNSIGNED_DIVISION, Level, "x / 2^n = x >> n, x % 2^n = x & (2^n - 1), unsigned"),
    rule!(power_of_two_product, on::MUL, Merge, "x * 2^n = x << n"),
    rule!(join_masks, on::OR | on::XOR | on::ADD, Smaller, "(x & C) | (x & D) = x & (C | D)"),
    rule!(select_as_min_max, on::SELECT, Smaller, "select (x < y), x, y = min(x, y), and so on"),
    rule!(lossless_shift_pair, on::LSHR | on::ASHR, Merge, "(x << m) >> n = x << (m - n) or x >> (n - m), if no bit is lost"),
];

fn constant_on_right(cx: &mut Folder, node: Node) -> Option<Value> {
    let [left, right, _] = node.args;
    (left.as_const().is_some() && right.as_const().is_none()).then_some(())?;
    let op = match node.op {
        Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
        Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
        Op::Call(_) => super::constants::min_max_predicate(node.intrinsic?).map(|_| node.op)?,
        op => op,
    };
    Some(cx.rebuild(Node { op, ..node }, node.flags, node.ty, &[right, left]))
}

fn subtract_constant(cx: &mut Folder, sub: Node) -> Option<Value> {
    let taken = cx.as_int(sub.args[1])?;
    let flags = if taken == ApInt::signed_min(taken.width()) { Flags::empty() } else { sub.flags & Flags::NSW };
    let added = cx.number(sub.ty, taken.neg());
    Some(cx.flagged_binary(Add, flags, sub.args[0], added))
}

fn join_constants(cx: &mut Folder, outer: Node) -> Option<Value> {
    let second = outer.args[1].as_const().map(Value::from)?;
    let inner = cx.as_op(outer.args[0], outer.op)?;
    let joined = cx.evaluate(outer.op, Flags::empty(), outer.ty, &[inner.args[1], second])?;
    // A sum that does not wrap in two steps does not in one, as long as the constants' own sum does not.
    let mut flags = Flags::empty();
    if let (Some(Add), Some(first), Some(second)) = (outer.binary(), cx.as_int(inner.args[1]), cx.as_int(second)) {
        let holds = |&flag: &Flags| crate::ir::int_binary(Add, flag, &first, &second).is_some();
        flags = (inner.flags & outer.flags).iter().filter(holds).collect();
    }
    Some(cx.build(outer.op, flags, outer.ty, &[inner.args[0], joined]))
}

fn join_shifts(cx: &mut Folder, outer: Node) -> Option<Value> {
    let (op, width) = (outer.binary()?, cx.width(outer.value));
    let (shifted, first) = cx.as_shift(outer.args[0], op)?;
    Some(match first + cx.as_count(outer.args[1])? {
        total if total < width || op == AShr => cx.shift(op, shifted, total.min(width - 1)),
        _ => cx.int(outer.ty, 0),
    })
}

fn shift_there_and_back(cx: &mut Folder, outer: Node) -> Option<Value> {
    let (count, ones) = (cx.as_count(outer.args[1])?, ApInt::all_ones(cx.width(outer.value)));
    let ((shifted, first), mask) = match outer.binary()? {
        Shl => (cx.as_shift(outer.args[0], LShr).or_else(|| cx.as_shift(outer.args[0], AShr))?, ones.shl(count)),
        _ => (cx.as_shift(outer.args[0], Shl)?, ones.lshr(count)),
    };
    (first == count).then(|| cx.binary_int(And, shifted, mask))
}

fn negated_operand(cx: &mut Folder, node: Node) -> Option<Value> {
    let (op, [left, right, _]) = (node.binary()?, node.args);
    if let Some(negated) = cx.as_neg(right) {
        return Some(cx.binary(if op == Add { Sub } else { Add }, left, negated));
    }
    let (start, taken) = cx.as_binary(left, Sub).filter(|_| op == Add)?;
    let sum = if cx.is_int(start, 0) { right } else { cx.evaluate(node.op, Flags::empty(), node.ty, &[start, right])? };
    Some(cx.binary(Sub, sum, taken))
}

fn negation_by_subtraction(cx: &mut Folder, sub: Node) -> Option<Value> {
    let zero = cx.as_float(sub.args[0]).filter(|zero| zero.is_zero())?;
    (zero.is_negative() || sub.flags.contains(Flags::NSZ))
        .then(|| cx.build(Op::FNeg, sub.flags, sub.ty, &[sub.args[1]]))
}

fn double_negation(cx: &mut Folder, outer: Node) -> Option<Value> {
    cx.as_op(outer.args[0], Op::FNeg).map(|inner| inner.args[0])
}

fn select_on_negation(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    let positive = cx.as_not(condition)?;
    Some(cx.build(Op::Select, select.flags, select.ty, &[positive, no, yes]))
}

fn negated_compare(cx: &mut Folder, not: Node) -> Option<Value> {
    cx.is_int(not.args[1], -1).then(|| inverted_compare(cx, not.args[0]))?
}

/// The compare that gives the opposite of the compare `value`.
pub fn inverted_compare(cx: &mut Folder, value: Value) -> Option<Value> {
    let op = match cx.op(value)? {
        Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
        Op::FCmp(predicate) => Op::FCmp(FloatPredicate::inverse(predicate)),
        _ => return None,
    };
    let compare = cx.node(value)?;
    Some(cx.build(op, compare.flags, compare.ty, &compare.args[..2]))
}

fn unsigned_operation(cx: &mut Folder, node: Node) -> Option<Value> {
    let [left, right, _] = node.args;
    let op = match node.binary()? {
        AShr => LShr,
        _ if !cx.is_non_negative(right) => return None,
        SDiv => UDiv,
        _ => URem,
    };
    cx.is_non_negative(left).then(|| cx.flagged_binary(op, node.flags, left, right))
}

fn power_of_two_division(cx: &mut Folder, node: Node) -> Option<Value> {
    let log = cx.as_int(node.args[1]).filter(ApInt::is_power_of_two)?.trailing_zeros();
    Some(if node.binary()? == UDiv { cx.shift(LShr, node.args[0], log) } else { cx.low_bits(node.args[0], log) })
}

fn power_of_two_product(cx: &mut Folder, mul: Node) -> Option<Value> {
    let factor = cx.as_int(mul.args[1]).filter(ApInt::is_power_of_two)?;
    let flags = if factor.is_negative() { mul.flags & Flags::NUW } else { mul.flags };
    let count = cx.int(mul.ty, factor.trailing_zeros().into());
    Some(cx.flagged_binary(Shl, flags, mul.args[0], count))
}

fn join_masks(cx: &mut Folder, node: Node) -> Option<Value> {
    let ((left, first), (right, second)) = (cx.as_binary_int(node.args[0], And)?, cx.as_binary_int(node.args[1], And)?);
    let acts_as_or = node.binary()? == Or || first.and(&second).is_zero();
    (left == right && acts_as_or).then(|| cx.binary_int(And, left, first.or(&second)))
}

fn select_as_min_max(cx: &mut Folder, select: Node) -> Option<Value> {
    let (predicate, left, right) = cx.as_icmp(select.args[0]).filter(|_| select.ty.int_bits().is_some())?;
    let (predicate, other) = match select.args {
        [_, yes, no] if yes == left => (predicate, no),
        [_, yes, no] if no == left => (predicate.inverse(), yes),
        _ => return None,
    };
    // Where x is the constant, the two arms agree, so the compare may be strict or not.
    let same_bound = || {
        let (compared, chosen) = (cx.as_int(right)?, cx.as_int(other)?);
        let taken = crate::analysis::Interval::satisfying(predicate, &compared);
        Some(taken == crate::analysis::Interval::satisfying(super::compares::other_strictness(predicate), &chosen))
    };
    (other == right || same_bound()?).then_some(())?;
    let intrinsic = match predicate {
        Slt | Sle => Intrinsic::Smin,
        Sgt | Sge => Intrinsic::Smax,
        Ult | Ule => Intrinsic::Umin,
        Ugt | Uge => Intrinsic::Umax,
        Eq | Ne => return None,
    };
    Some(cx.intrinsic(intrinsic, Flags::empty(), &[left, other]))
}

fn lossless_shift_pair(cx: &mut Folder, outer: Node) -> Option<Value> {
    let (op, (shifted, up), down) = (outer.binary()?, cx.as_shift(outer.args[0], Shl)?, cx.as_count(outer.args[1])?);
    (up + cx.needed_bits(shifted, op == AShr) <= cx.width(shifted)).then_some(())?;
    Some(cx.shift(if up > down { Shl } else { op }, shifted, up.abs_diff(down)))
}
