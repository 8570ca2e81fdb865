//! `zext` and `sext`: doing the work in the wide type from the start, and mending the high bits afterwards.

use super::prelude::*;
use super::trunc::{Converted, MAX_DEPTH, converted_leaf, suits_target};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(ext_of_lossless_trunc, on::EXT, Merge, "ext (trunc x) = x, resized, if the trunc loses nothing"),
    rule!(zext_of_trunc, on::ZEXT, Smaller, "zext (trunc x) = x & mask, resized"),
    rule!(sext_of_top_bits, on::SEXT, Smaller, "sext (trunc (x >> n)) = x >>s n, resized, if the trunc keeps the top bit of x"),
    rule!(sext_of_trunc, on::SEXT, FewerCasts, "sext (trunc x) = (x << n) >>s n, resized"),
    rule!(ext_of_expression, on::EXT, Smaller, "ext (trunc x op trunc y) = x op y with its high bits mended, through a whole tree"),
    rule!(ext_of_exact_operator, on::EXT, Smaller, "zext (zext x +nuw C) = zext x + zext C; likewise sext with nsw"),
    rule!(offset_of_extended_offset, on::ADD, Smaller, "sext (x +nsw C) + D = sext x + (C + D); likewise zext with nuw"),
];

/// The flag that makes an operation commute with this extension.
pub fn no_wrap_flag(ext: CastOp) -> Flags {
    if ext == SExt { Flags::NSW } else { Flags::NUW }
}

/// The source of a `trunc` that `ext` would undo.
pub fn as_lossless_trunc(cx: &Folder, value: Value, ext: CastOp) -> Option<Value> {
    let trunc = cx.as_op(value, Op::Cast(Trunc))?;
    let lossless =
        trunc.flags.contains(no_wrap_flag(ext)) || cx.needed_bits(trunc.args[0], ext == SExt) <= cx.width(value);
    lossless.then_some(trunc.args[0])
}

fn ext_of_lossless_trunc(cx: &mut Folder, ext: Node) -> Option<Value> {
    let either: &[CastOp] = if ext.flags.contains(Flags::NNEG) { &[ZExt, SExt] } else { &[ext.cast()?] };
    let (op, source) = either.iter().find_map(|&op| Some((op, as_lossless_trunc(cx, ext.args[0], op)?)))?;
    Some(cx.resize(op, source, ext.ty))
}

fn zext_of_trunc(cx: &mut Folder, ext: Node) -> Option<Value> {
    let (source, kept) = (cx.as_cast(ext.args[0], Trunc)?, cx.width(ext.args[0]));
    let narrower = if cx.width(source) > cx.width(ext.value) { cx.cast(Trunc, source, ext.ty) } else { source };
    let masked = cx.low_bits(narrower, kept);
    Some(cx.cast(ZExt, masked, ext.ty))
}

fn sext_of_top_bits(cx: &mut Folder, ext: Node) -> Option<Value> {
    let (source, count) = cx.as_shift(cx.as_cast(ext.args[0], Trunc)?, LShr)?;
    (count + cx.width(ext.args[0]) == cx.width(source)).then_some(())?;
    let shifted = cx.shift(AShr, source, count);
    Some(cx.resize(SExt, shifted, ext.ty))
}

fn sext_of_trunc(cx: &mut Folder, ext: Node) -> Option<Value> {
    let source = cx.as_cast(ext.args[0], Trunc).filter(|_| cx.has_one_use(ext.args[0]))?;
    let is_native = cx.layout().native_ints.contains(&cx.width(ext.value)) && !ext.ty.is_vector();
    (cx.ty(source) == ext.ty || is_native).then_some(())?;
    let resized = cx.resize(ZExt, source, ext.ty);
    Some(mended(cx, SExt, resized, cx.width(ext.args[0])))
}

/// The low `kept` bits of `value`, extended in place.
fn mended(cx: &mut Folder, ext: CastOp, value: Value, kept: u32) -> Value {
    if ext == ZExt {
        return cx.low_bits(value, kept);
    }
    let spare = cx.width(value) - kept;
    let raised = cx.shift(Shl, value, spare);
    cx.shift(AShr, raised, spare)
}

/// The extension of `value`, if computing it in `to` saves a cast.
pub fn extended(cx: &mut Folder, ext: CastOp, value: Value, to: Type) -> Option<Value> {
    let (has_trunc, has_opaque) = leaves(cx, value, 0);
    (has_trunc || !has_opaque).then_some(())?;
    let wide = Some(widened(cx, ext, value, to, 0)).filter(|wide| wide.casts < 1)?;
    Some(mended(cx, ext, wide.value, cx.width(value)))
}

/// Whether the tree that [`widened`] would rebuild has a `trunc`, which saves a cast, and a leaf that costs one.
fn leaves(cx: &Folder, value: Value, depth: u32) -> (bool, bool) {
    let join = |all: (bool, bool), operand: Value| {
        let own = leaves(cx, operand, depth + 1);
        (all.0 || own.0, all.1 || own.1)
    };
    let inside = || (depth < MAX_DEPTH && cx.has_one_use(value)).then(|| cx.node(value)).flatten();
    let found = match cx.op(value) {
        Some(Op::Cast(op)) => Some((op == Trunc, false)),
        _ if value.as_const().is_some() => Some((false, false)),
        Some(Op::Binary(_)) => inside().map(|node| node.args[..2].iter().copied().fold((false, false), join)),
        Some(Op::Select) => inside().map(|node| node.args[1..].iter().copied().fold((false, false), join)),
        Some(Op::Phi) => {
            inside().filter(|&phi| cx.can_rebuild_phi(phi)).map(|phi| cx.incoming(phi).fold((false, false), join))
        }
        _ => None,
    };
    found.unwrap_or((false, true))
}

/// A value of type `to` whose low bits are `value`, computed in `to` as far down as that saves casts.
fn widened(cx: &mut Folder, ext: CastOp, value: Value, to: Type, depth: u32) -> Converted {
    if let Some(source) = cx.as_cast(value, Trunc) {
        let resized = converted_leaf(cx, ZExt, source, to);
        let gone = cx.ty(source) == to || cx.has_one_use(value);
        return Converted { casts: resized.casts.max(0) - i32::from(gone), ..resized };
    }
    let node = (depth < MAX_DEPTH && cx.has_one_use(value)).then(|| cx.node(value)).flatten();
    let whole = node.and_then(|node| cx.at(value, |cx| widened_operation(cx, ext, node, to, depth + 1)));
    let own_ext = cx.as_ext(value).map_or(ext, |(op, _)| op);
    whole.filter(|whole| whole.casts < 1).unwrap_or_else(|| converted_leaf(cx, own_ext, value, to))
}

fn widened_operation(cx: &mut Folder, ext: CastOp, node: Node, to: Type, depth: u32) -> Option<Converted> {
    let mut casts = 0;
    let mut widen = |cx: &mut Folder, operand: Value| {
        let part = widened(cx, ext, operand, to, depth);
        casts += part.casts;
        part.value
    };
    let [left, right, third] = node.args;
    let value = match node.op {
        Op::Binary(And | Or | Xor) if right.as_const().is_some() && cx.as_ext(left).is_none() => {
            let operands = [widen(cx, left), widen(cx, right)];
            cx.build(node.op, Flags::empty(), to, &operands)
        }
        _ if !suits_target(cx, node.ty, to) => return None,
        Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)) => {
            let first = widen(cx, left);
            let second = if right == left { first } else { widen(cx, right) };
            cx.binary(op, first, second)
        }
        Op::Binary(op @ (Shl | LShr | AShr)) => {
            let (count, mut shifted) = (cx.as_count(right)?, widen(cx, left));
            if op != Shl {
                shifted = mended(cx, if op == LShr { ZExt } else { SExt }, shifted, cx.width(left));
            }
            cx.shift(op, shifted, count)
        }
        Op::Select => {
            let operands = [left, widen(cx, right), widen(cx, third)];
            cx.rebuild(node, Flags::empty(), to, &operands)
        }
        Op::Phi => cx.map_phi(node, to, |cx, value| Some(widen(cx, value)))?,
        _ => return None,
    };
    Some(Converted { value, casts })
}

fn ext_of_expression(cx: &mut Folder, ext: Node) -> Option<Value> {
    matches!(cx.op(ext.args[0])?, Op::Binary(_) | Op::Select | Op::Phi).then_some(())?;
    extended(cx, ext.cast()?, ext.args[0], ext.ty)
}

fn ext_of_exact_operator(cx: &mut Folder, ext: Node) -> Option<Value> {
    let op = ext.cast()?;
    let inner = cx.node(ext.args[0]).filter(|inner| inner.flags.contains(no_wrap_flag(op)))?;
    let operator = inner.binary().filter(|operator| matches!(operator, Add | Sub | Mul))?;
    (suits_target(cx, inner.ty, ext.ty) && cx.as_ext(inner.args[0]).is_some()).then_some(())?;
    let [left, right] = [0, 1].map(|index| cx.cast(op, inner.args[index], ext.ty));
    Some(cx.flagged_binary(operator, no_wrap_flag(op), left, right))
}

fn offset_of_extended_offset(cx: &mut Folder, add: Node) -> Option<Value> {
    let (second, (ext, sum)) = (cx.as_int(add.args[1])?, cx.as_ext(add.args[0])?);
    let inner = cx.as_op(sum, Op::Binary(Add)).filter(|inner| inner.flags.contains(no_wrap_flag(ext)))?;
    let first = crate::ir::int_cast(ext, Flags::empty(), &cx.as_int(inner.args[1])?, second.width())?;
    let base = cx.cast(ext, inner.args[0], add.ty);
    Some(cx.binary_int(Add, base, first.add(&second)))
}
