//! Sums, products and quotients.

use crate::ir::ApFloat;
use crate::opt::fold::rules::identities::other_operand;
use crate::opt::fold::rules::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(gathered_constants, on::ADD | on::SUB, Shorter, "(x + C) + (y + D) = (x + y) + (C + D); likewise -, and with the constant further in"),
    rule!(subtracted_from_constant, on::SUB, Merge, "C - (x + D) = (C - D) - x, C - (D - x) = x + (C - D), -1 - x = ~x"),
    rule!(cancelled_terms, on::ADD | on::SUB, NoLonger, "(x + y) - (x + z) = y - z, x - (x + y) = -y, (x - y) + (y - z) = x - z, and so on"),
    rule!(joined_multiples, on::ADD | on::SUB, Shorter, "x * C + x * D = x * (C + D); likewise -"),
    rule!(scaled_multiple, on::MUL | on::SHL, Merge, "(x * C) << n = x * (C << n), (x << n) * C = x * (C << n)"),
    rule!(undone_scaling, on::MUL | on::SHL | on::binary(SDiv) | on::binary(UDiv), Merge, "(x /exact C) * C = x; (x * C) / C = x, if the product cannot wrap"),
    rule!(exact_division, on::binary(SDiv), Merge, "x /exact 2^n = x >>exact n"),
    rule!(division_by_shift, on::binary(UDiv), NoLonger, "x / (1 << n) = x >> n, unsigned"),
    rule!(neutral_float, on::FLOAT_BINARY, Simplify, "x * 1.0 = x / 1.0 = x + -0.0 = x - 0.0 = x"),
    rule!(exact_reciprocal, on::binary(FDiv), Merge, "x / 2^n = x * 2^-n"),
];

/// `value` as `x + C`.
fn split_constant(cx: &Folder, value: Value) -> (Value, Option<ApInt>) {
    cx.as_binary_int(value, Add).map_or((value, None), |(rest, constant)| (rest, Some(constant)))
}

fn gathered_constants(cx: &mut Folder, node: Node) -> Option<Value> {
    let (mut op, mut sides, mut total) =
        (node.binary()?, [node.args[0], node.args[1]], ApInt::zero(cx.width(node.value)));
    if let Some(last) = cx.as_int(sides[1]).filter(|_| op == Add) {
        let Op::Binary(inner @ (Add | Sub)) = cx.op(sides[0])? else { return None };
        (op, sides, total) = (inner, cx.as_binary(sides[0], inner)?.into(), last);
    }
    let [(left, first), (right, second)] =
        sides.map(|side| if cx.is_in_same_block(side) { split_constant(cx, side) } else { (side, None) });
    (first.is_some() || second.is_some()).then_some(())?;
    let total = first
        .into_iter()
        .chain(second.map(|second| if op == Sub { second.neg() } else { second }))
        .fold(total, |sum, term| sum.add(&term));
    let rest = cx.binary(op, left, right);
    Some(cx.binary_int(Add, rest, total))
}

fn subtracted_from_constant(cx: &mut Folder, sub: Node) -> Option<Value> {
    let (start, taken) = (cx.as_int(sub.args[0])?, sub.args[1]);
    if let Some((rest, added)) = cx.as_binary_int(taken, Add) {
        let start = cx.number(sub.ty, start.sub(&added));
        return Some(cx.binary(Sub, start, rest));
    }
    match cx.as_binary(taken, Sub).and_then(|(inner, rest)| Some((cx.as_int(inner)?, rest))) {
        Some((inner, rest)) => Some(cx.binary_int(Add, rest, start.sub(&inner))),
        None => start.is_all_ones().then(|| cx.not(taken)),
    }
}

fn cancelled_terms(cx: &mut Folder, node: Node) -> Option<Value> {
    let [left, right, _] = node.args;
    let (minuend, taken) = if node.binary()? == Add {
        let ((a, b), (c, d)) = (cx.as_binary(left, Sub)?, cx.as_binary(right, Sub)?);
        if b == c { (Some(a), d) } else { (a == d).then_some((Some(c), b))? }
    } else if let Some(rest) = other_operand(cx, right, Add, left) {
        (None, rest)
    } else if let Some((a, b)) = cx.as_binary(left, Add) {
        [(a, b), (b, a)]
            .into_iter()
            .find_map(|(shared, rest)| Some((Some(rest), other_operand(cx, right, Add, shared)?)))?
    } else {
        let (a, b) = cx.as_binary(left, Sub)?;
        match cx.as_binary(right, Sub) {
            _ if a == right => (None, b),
            Some((c, d)) if b == d => (Some(a), c),
            Some((c, d)) if a == c => (Some(d), b),
            _ => return None,
        }
    };
    let minuend = minuend.unwrap_or_else(|| cx.int(node.ty, 0));
    Some(cx.binary(Sub, minuend, taken))
}

/// `value` as `x * C`, if it is a product or a shift.
fn as_multiple(cx: &Folder, value: Value) -> Option<(Value, ApInt)> {
    cx.as_binary_int(value, Mul)
        .or_else(|| cx.as_shift(value, Shl).map(|(base, count)| (base, ApInt::new(cx.width(value), 1).shl(count))))
}

fn joined_multiples(cx: &mut Folder, node: Node) -> Option<Value> {
    let multiples = [0, 1].map(|side| as_multiple(cx, node.args[side]));
    multiples.iter().any(Option::is_some).then_some(())?;
    let [(left, first), (right, second)] =
        [0, 1].map(|side| multiples[side].clone().unwrap_or((node.args[side], ApInt::new(cx.width(node.value), 1))));
    (left == right).then(|| {
        cx.binary_int(Mul, left, if node.binary() == Some(Add) { first.add(&second) } else { first.sub(&second) })
    })
}

fn scaled_multiple(cx: &mut Folder, node: Node) -> Option<Value> {
    (cx.op(node.args[0])? != node.op).then_some(())?;
    let (inner, outer) = as_multiple(cx, node.value)?;
    let (base, factor) = as_multiple(cx, inner).filter(|_| cx.has_one_use(inner))?;
    Some(cx.binary_int(Mul, base, factor.mul(&outer)))
}

fn undone_scaling(cx: &mut Folder, node: Node) -> Option<Value> {
    let Op::Binary(inner_op) = cx.op(node.args[0])? else { return None };
    let (inner, op) = (cx.node(node.args[0])?, node.binary()?);
    if let SDiv | UDiv = op {
        let (base, factor) = as_multiple(cx, inner.value)?;
        let cannot_wrap =
            inner.flags.contains(if op == SDiv { Flags::NSW } else { Flags::NUW }) && !factor.is_negative();
        return (cannot_wrap && cx.as_int(node.args[1])? == factor).then_some(base);
    }
    let divisor = match inner_op {
        SDiv | UDiv => cx.as_int(inner.args[1])?,
        AShr | LShr => ApInt::new(cx.width(node.value), 1).shl(cx.as_count(inner.args[1])?),
        _ => return None,
    };
    (inner.flags.contains(Flags::EXACT) && as_multiple(cx, node.value)?.1 == divisor).then_some(inner.args[0])
}

fn exact_division(cx: &mut Folder, division: Node) -> Option<Value> {
    let divisor = cx
        .as_int(division.args[1])
        .filter(|by| division.flags.contains(Flags::EXACT) && by.is_power_of_two() && !by.is_negative())?;
    let count = cx.int(division.ty, divisor.trailing_zeros().into());
    Some(cx.flagged_binary(AShr, Flags::EXACT, division.args[0], count))
}

fn division_by_shift(cx: &mut Folder, division: Node) -> Option<Value> {
    let (_, count) = cx.as_binary(division.args[1], Shl).filter(|&(one, _)| cx.is_int(one, 1))?;
    Some(cx.binary(LShr, division.args[0], count))
}

fn neutral_float(cx: &mut Folder, node: Node) -> Option<Value> {
    let right = cx.as_float(node.args[1])?;
    let is_neutral = match node.binary()? {
        FMul | FDiv => {
            right.compare(ApFloat::from_f64(1.0).convert(node.ty.float_type()?).0) == Some(std::cmp::Ordering::Equal)
        }
        op @ (FAdd | FSub) => right.is_zero() && right.is_negative() == (op == FAdd),
        _ => false,
    };
    // The operation quiets a signalling NaN, which IR lets a compiler forget and WebAssembly does not.
    let attributes = cx.module.global(cx.function.id).signature()?.fn_attrs;
    (is_neutral && cx.module.attr_string(attributes, "irc-signaling-nans") != Some(b"true")).then_some(node.args[0])
}

fn exact_reciprocal(cx: &mut Folder, division: Node) -> Option<Value> {
    let (divisor, format) =
        (cx.as_float(division.args[1])?, division.ty.float_type().filter(|format| matches!(format.bits(), 32 | 64))?);
    let reciprocal = ApFloat::from_f64(1.0).convert(format).0.binary(FDiv, divisor);
    let is_normal_power = |number: ApFloat| {
        number.encoding().trailing_zeros() >= format.precision() - 1 && !number.is_zero() && !number.is_infinite()
    };
    (is_normal_power(divisor) && is_normal_power(reciprocal)).then_some(())?;
    let reciprocal = cx.number(division.ty, reciprocal.encoding());
    Some(cx.flagged_binary(FMul, division.flags, division.args[0], reciprocal))
}
