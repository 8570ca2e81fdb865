//! Instructions whose operands are all constants.

use super::prelude::*;

const LANES: on::Roots = on::EXTRACT_ELEMENT | on::INSERT_ELEMENT | on::SHUFFLE | on::EXTRACT_VALUE;
const VALUES: on::Roots = on::BINARY | on::CAST | on::FNEG | on::ICMP | on::FCMP | on::SELECT | on::FREEZE | LANES;
const ADDRESSES: on::Roots = on::PTRTOINT | on::INTTOPTR | on::cast(AddrSpaceCast) | on::GEP;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(constant_operands, VALUES, Simplify, "an operation on constants is a constant"),
    rule!(constant_arguments, on::INTRINSIC, Simplify, "an integer intrinsic of constants is a constant"),
    rule!(constant_address, ADDRESSES, Smaller, "a cast or offset of a constant address is a constant expression"),
    rule!(undef_lanes, on::BINARY | on::ICMP | on::FCMP, Merge, "an undef lane of a constant operand may be taken to equal another lane"),
];

/// A constant expression is never nested deeper than this by folding, however long a chain of instructions is.
const MAX_NESTING: usize = 3;

fn constant_operands(cx: &mut Folder, node: Node) -> Option<Value> {
    node.args[0].as_const()?;
    cx.evaluate(node.op, node.flags, node.ty, &cx.operands(node))
}

fn constant_arguments(cx: &mut Folder, call: Node) -> Option<Value> {
    let first = cx.as_int(call.args[0])?;
    let count = |count: u32| ApInt::new(first.width(), count.into());
    let result = match call.intrinsic? {
        Intrinsic::Ctpop => count(first.count_ones()),
        Intrinsic::Ctlz => count(first.leading_zeros()),
        Intrinsic::Cttz => count(first.trailing_zeros()),
        Intrinsic::Abs => first.abs(),
        other => {
            let (prefers_first, second) = (min_max_predicate(other)?, cx.as_int(call.args[1])?);
            if crate::ir::int_compare(prefers_first, &first, &second) { first } else { second }
        }
    };
    Some(cx.number(call.ty, result))
}

/// The compare that holds when a minimum or maximum picks its first argument.
pub fn min_max_predicate(intrinsic: Intrinsic) -> Option<IntPredicate> {
    match intrinsic {
        Intrinsic::Smin => Some(Slt),
        Intrinsic::Smax => Some(Sgt),
        Intrinsic::Umin => Some(Ult),
        Intrinsic::Umax => Some(Ugt),
        _ => None,
    }
}

fn constant_address(cx: &mut Folder, node: Node) -> Option<Value> {
    node.args[0].as_const()?;
    let bases = std::iter::successors(cx.node(node.args[0]), |inner| cx.node(inner.args[0]));
    let plain_indices = cx.operands(node)[1..].iter().all(|&index| cx.as_int(index).is_some());
    (!node.ty.is_vector() && plain_indices && bases.take(MAX_NESTING).count() < MAX_NESTING).then_some(())?;
    cx.expression(node)
}

fn undef_lanes(cx: &mut Folder, node: Node) -> Option<Value> {
    node.ty.is_vector().then_some(())?;
    let (index, filled) = (0..2).find_map(|index| Some((index, cx.without_undef_lanes(node.args[index])?)))?;
    let mut operands = [node.args[0], node.args[1]];
    operands[index] = filled;
    Some(cx.rebuild(node, node.flags, node.ty, &operands))
}
