//! Masks, shifts and rotations.

use crate::opt::fold::rules::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(rotation, on::OR, Shorter, "(x << n) | (x >> (width - n)) = fshl(x, x, n)"),
    rule!(both_negated, on::AND | on::OR, Shorter, "~x & ~y = ~(x | y), ~x | ~y = ~(x & y)"),
    rule!(shared_operand, on::LOGIC, Shorter, "(x & z) | (y & z) = (x | y) & z; likewise with a shift by z, and with ^"),
    rule!(shifted_mask, on::LSHR | on::SHL, Shorter, "((x << n) & C) >> n = x & (C >> n); likewise >> then <<, and with | or ^"),
    rule!(constant_bit_intrinsic, on::INTRINSIC, Simplify, "bswap, fshl and fshr of constants are constants"),
    rule!(double_swap, on::INTRINSIC, Simplify, "bswap (bswap x) = x"),
];

fn rotation(cx: &mut Folder, or: Node) -> Option<Value> {
    let width = Some(cx.width(or.value)).filter(|width| matches!(width, 32 | 64))?;
    let ((rotated, up), down) = or.both_orders().into_iter().find_map(|(high, low)| {
        let (high, low) = (cx.as_binary(high, Shl)?, cx.as_binary(low, LShr)?);
        (high.0 == low.0).then_some((high, low.1))
    })?;
    let completes = |count: Value, other: Value| {
        let masked = |count: Value| {
            cx.as_binary(count, And).filter(|&(_, mask)| cx.is_int(mask, i128::from(width) - 1)).map(|(count, _)| count)
        };
        cx.as_binary(other, Sub).is_some_and(|(whole, taken)| cx.is_int(whole, width.into()) && taken == count)
            || masked(other)
                .and_then(|negated| cx.as_neg(negated))
                .is_some_and(|negated| negated == count || Some(negated) == masked(count))
    };
    let (intrinsic, count) = match (cx.as_count(up), cx.as_count(down)) {
        (Some(left), Some(right)) => (left + right == width).then_some((Intrinsic::Fshl, up))?,
        _ if completes(up, down) => (Intrinsic::Fshl, up),
        _ => completes(down, up).then_some((Intrinsic::Fshr, down))?,
    };
    Some(cx.intrinsic(intrinsic, Flags::empty(), &[rotated, rotated, count]))
}

fn both_negated(cx: &mut Folder, node: Node) -> Option<Value> {
    let (left, right) = (cx.as_not(node.args[0])?, cx.as_not(node.args[1])?);
    let dual = cx.binary(if node.binary()? == And { Or } else { And }, left, right);
    Some(cx.not(dual))
}

fn shared_operand(cx: &mut Folder, node: Node) -> Option<Value> {
    let Op::Binary(inner @ (And | Shl | LShr)) = cx.op(node.args[0])? else { return None };
    let ((left, shared), (right, other)) = (cx.as_binary(node.args[0], inner)?, cx.as_binary(node.args[1], inner)?);
    let joined = (shared == other).then(|| Some(cx.binary(node.binary()?, left, right)))??;
    Some(cx.binary(inner, joined, shared))
}

fn shifted_mask(cx: &mut Folder, shift: Node) -> Option<Value> {
    let (op, count) = (shift.binary()?, cx.as_count(shift.args[1])?);
    let Op::Binary(logic @ (And | Or | Xor)) = cx.op(shift.args[0])? else { return None };
    let (inner, mask) = cx.as_binary_int(shift.args[0], logic)?;
    matches!(cx.op(inner)?, Op::Binary(Shl | LShr)).then_some(())?;
    let moved = cx.shift(op, inner, count);
    Some(cx.binary_int(logic, moved, if op == Shl { mask.shl(count) } else { mask.lshr(count) }))
}

fn constant_bit_intrinsic(cx: &mut Folder, call: Node) -> Option<Value> {
    let first = cx.as_int(call.args[0])?;
    let width = first.width();
    let result = match call.intrinsic? {
        Intrinsic::Bswap if width <= 64 => ApInt::new(width, (first.word(0).swap_bytes() >> (64 - width)).into()),
        funnel @ (Intrinsic::Fshl | Intrinsic::Fshr) => {
            let (second, count) = (cx.as_int(call.args[1])?, cx.as_index(call.args[2])? % width);
            match (count, funnel == Intrinsic::Fshl) {
                (0, is_left) => {
                    if is_left {
                        first
                    } else {
                        second
                    }
                }
                (_, true) => first.shl(count).or(&second.lshr(width - count)),
                (_, false) => first.shl(width - count).or(&second.lshr(count)),
            }
        }
        _ => return None,
    };
    Some(cx.number(call.ty, result))
}

fn double_swap(cx: &mut Folder, call: Node) -> Option<Value> {
    (call.intrinsic? == Intrinsic::Bswap).then(|| cx.as_intrinsic(call.args[0], Intrinsic::Bswap))?.map(|args| args[0])
}
