//! Dropping work on bits that a `trunc`, a mask or a shift goes on to ignore.

use super::prelude::*;
use crate::analysis::demanded_bits;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(ignored_bits, on::TRUNC | on::AND | on::OR | on::SHIFT, Level, "an operand may be anything in the bits that its user ignores"),
];

/// How many instructions below the root are searched.
const MAX_DEPTH: u32 = 4;

fn ignored_bits(cx: &mut Folder, root: Node) -> Option<Value> {
    (root.cast().is_some() || root.args[1].as_const().is_some()).then_some(())?;
    with_simpler_operands(cx, root, &ApInt::all_ones(cx.width(root.value)), 0)
}

/// `node` over simpler operands, if it has any. Its flags spoke of the old ones, and are dropped.
fn with_simpler_operands(cx: &mut Folder, node: Node, demanded: &ApInt, depth: u32) -> Option<Value> {
    let count = match node.op {
        Op::Cast(_) => 1,
        Op::Binary(_) => 2,
        Op::Select => 3,
        _ => return None,
    };
    let (mut operands, right) = (node.args, cx.as_int(node.args[1]));
    for (index, operand) in operands[..count].iter_mut().enumerate().filter(|(_, operand)| operand.as_inst().is_some())
    {
        let needed = demanded_bits(node.op, index, cx.width(*operand), right.as_ref(), demanded);
        if let Some(needed) = needed.filter(|needed| !needed.is_all_ones()) {
            *operand = simpler(cx, *operand, &needed, depth + 1).unwrap_or(*operand);
        }
    }
    (operands != node.args).then(|| cx.rebuild(node, Flags::empty(), node.ty, &operands[..count]))
}

/// A simpler value that agrees with `value` in the demanded bits.
fn simpler(cx: &mut Folder, value: Value, demanded: &ApInt, depth: u32) -> Option<Value> {
    matches!(cx.op(value)?, Op::Binary(_) | Op::Cast(Trunc | ZExt | SExt) | Op::Select).then_some(())?;
    let known = cx.known_bits(value);
    if covers(&known.mask(), demanded) {
        return Some(cx.number(cx.ty(value), known.ones));
    }
    let node = cx.node(value)?;
    if let Some(operand) = passed_through(cx, node, demanded) {
        return Some(operand);
    }
    (depth < MAX_DEPTH && cx.has_one_use(value)).then_some(())?;
    cx.at(value, |cx| match node.op {
        Op::Cast(SExt) if demanded.active_bits() <= cx.width(node.args[0]) => {
            Some(cx.cast(ZExt, node.args[0], node.ty))
        }
        Op::Binary(AShr) if cx.as_count(node.args[1]).is_some_and(|count| count <= demanded.leading_zeros()) => {
            Some(cx.binary(LShr, node.args[0], node.args[1]))
        }
        _ => with_simpler_operands(cx, node, demanded, depth),
    })
}

fn covers(bits: &ApInt, demanded: &ApInt) -> bool {
    demanded.and(bits) == *demanded
}

/// A value further up that `node` leaves as it is in the demanded bits.
fn passed_through(cx: &Folder, node: Node, demanded: &ApInt) -> Option<Value> {
    let ([left, right, _], width) = (node.args, demanded.width());
    match node.op {
        Op::Binary(op @ (And | Or | Xor | Add | Sub)) => {
            let (left_bits, right_bits) = (cx.known_bits(left), cx.known_bits(right));
            let with_carries = ApInt::low_bits(width, demanded.active_bits());
            let sides = [(left, &left_bits, &right_bits), (right, &right_bits, &left_bits)];
            let unchanged = sides.into_iter().take(if op == Sub { 1 } else { 2 }).find(|(_, own, other)| match op {
                And => covers(&own.zeros.or(&other.ones), demanded),
                Or => covers(&own.ones.or(&other.zeros), demanded),
                Xor => covers(&other.zeros, demanded),
                _ => covers(&other.zeros, &with_carries),
            });
            unchanged.map(|(operand, ..)| operand)
        }
        Op::Binary(AShr) if *demanded == ApInt::signed_min(width) => Some(left),
        Op::Binary(LShr | AShr) => {
            let (source, count) = cx.as_shift(left, Shl)?;
            (cx.as_count(right)? == count && count <= demanded.leading_zeros()).then_some(source)
        }
        Op::Cast(ZExt | SExt) if demanded.active_bits() <= cx.width(left) => {
            cx.as_cast(left, Trunc).filter(|&source| cx.ty(source) == node.ty)
        }
        _ => None,
    }
}
