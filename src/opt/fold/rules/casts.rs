//! What holds for every cast: those that do nothing, pairs, and the flags that the source allows.

use super::prelude::*;

pub const RULES: &[Rule] = &[
    rule!(
        constant_operands,
        on::BINARY
            | on::CAST
            | on::FNEG
            | on::ICMP
            | on::FCMP
            | on::SELECT
            | on::FREEZE
            | on::EXTRACT_ELEMENT
            | on::INSERT_ELEMENT
            | on::SHUFFLE
            | on::EXTRACT_VALUE,
        Simplify,
        "an operation on constants is a constant"
    ),
    rule!(no_op_cast, on::BITCAST, Simplify, "bitcast x = x, to the type of x"),
    rule!(cancelling_casts, on::CAST, Simplify, "cast (cast x) = x, if the second undoes the first"),
    rule!(cast_pair, on::CAST, Merge, "cast (cast x) = cast x, if the pair table has one cast for the two"),
];

fn constant_operands(cx: &mut Folder, node: Node) -> Option<Value> {
    node.args[0].as_const()?;
    cx.evaluate(node.op, node.flags, node.ty, &cx.operands(node))
}

fn no_op_cast(cx: &mut Folder, cast: Node) -> Option<Value> {
    (cx.ty(cast.args[0]) == cast.ty).then_some(cast.args[0])
}

/// The inner cast, and the one cast that does the work of both.
fn merged_pair(cx: &Folder, outer: Node) -> Option<(Node, CastOp)> {
    let (Op::Cast(first), Op::Cast(second)) = (cx.op(outer.args[0])?, outer.op) else { return None };
    let inner = cx.node(outer.args[0])?;
    Some((inner, crate::ir::cast_pair(first, second, [cx.ty(inner.args[0]), inner.ty, outer.ty], cx.layout())?))
}

fn cancelling_casts(cx: &mut Folder, outer: Node) -> Option<Value> {
    let (inner, _) = merged_pair(cx, outer)?;
    (cx.ty(inner.args[0]) == outer.ty).then_some(inner.args[0])
}

/// A flag survives only if it still speaks of the first source: the outer `nneg` of two `zext`s does not.
fn cast_pair(cx: &mut Folder, outer: Node) -> Option<Value> {
    let (inner, merged) = merged_pair(cx, outer)?;
    let flags = match (inner.op, merged) {
        (Op::Cast(Trunc), Trunc) => inner.flags & outer.flags,
        (Op::Cast(ZExt), ZExt | UiToFp) => inner.flags,
        _ => Flags::empty(),
    };
    Some(cx.flagged_cast(merged, flags, inner.args[0], outer.ty))
}
