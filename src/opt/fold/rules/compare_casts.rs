//! Compares and switches on cast integers: comparing the values from before the casts.

use super::compares::{as_range_test, is_negative, is_within, sign_test};
use super::ext::{as_lossless_trunc, extended};
use super::ext_operands::any_narrow_pair;
use super::prelude::*;
use super::trunc::{narrowed, suits_target};
use crate::analysis::Interval;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(range_of_ext, on::ICMP, Level, "ext x + C < D is a test of x for a range"),
    rule!(compare_of_exts, on::ICMP, Level, "ext x < ext y = x < y, unsigned for zext"),
    rule!(compare_of_lossless_truncs, on::ICMP, Level, "trunc x < trunc y = x < y, if the truncs lose nothing"),
    rule!(compare_narrowed, on::ICMP, Smaller, "a compare of operands that fit a narrow type is computed in it"),
    rule!(sign_of_trunc, on::ICMP, Smaller, "trunc x < 0 = (x & bit) != 0"),
    rule!(compare_of_trunc, on::ICMP, Smaller, "trunc x u< C = (x & mask) u< zext C; likewise ==, and through a tree"),
    rule!(carry_of_widened_sum, on::ICMP, Smaller, "zext x + zext y u> MAX = x u> ~y"),
    rule!(sign_of_difference, on::ICMP, Smaller, "ext x - ext y < 0 = x < y"),
    rule!(compare_of_scaled_ext, on::ICMP, Smaller, "(zext x << n) u< C = x u< C / 2^n, rounded up, if no bit is lost"),
    rule!(switch_on_ext, on::SWITCH, Level, "switch (ext x) = switch x, if every case fits"),
];

/// How deep below a compare an extension is looked for.
const MAX_SEARCH: u32 = 3;

fn range_of_ext(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (tested, set) = as_range_test(cx, compare.value)?;
    let (ext, source) = cx.as_ext(tested)?;
    Some(is_within(cx, source, set.before_extending(cx.width(source), ext == SExt)))
}

/// The predicate that orders narrow values as `predicate` orders their extensions.
fn before_ext(predicate: IntPredicate, ext: CastOp) -> IntPredicate {
    if ext == ZExt { predicate.unsigned() } else { predicate }
}

fn compare_of_exts(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (ext, [left, right]) = any_narrow_pair(cx, compare.args[0], compare.args[1])?;
    Some(cx.icmp(before_ext(compare.predicate()?, ext), left, right))
}

fn compare_of_lossless_truncs(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate()?;
    let exts: &[CastOp] = if predicate.is_signed() { &[SExt] } else { &[ZExt, SExt] };
    let (ext, wide) = exts.iter().find_map(|&ext| {
        let source = compare.args[..2].iter().find_map(|&side| as_lossless_trunc(cx, side, ext))?;
        Some((ext, cx.ty(source)))
    })?;
    let frees_trunc = compare.args[..2].iter().any(|&side| cx.has_one_use(side));
    (frees_trunc && suits_target(cx, cx.ty(compare.args[0]), wide)).then_some(())?;
    let [left, right] = [0, 1].map(|index| cx.cast(ext, compare.args[index], wide));
    let merged = |side: Value, old: Value| cx.as_ext(side).is_none_or(|(_, source)| source != old);
    (merged(left, compare.args[0]) && merged(right, compare.args[1])).then(|| cx.icmp(predicate, left, right))
}

/// The widest type that is extended on the way to `value`, through operations that have no other use.
pub fn narrow_type_within(cx: &Folder, value: Value, depth: u32) -> Option<Type> {
    if let Some((_, source)) = cx.as_ext(value) {
        return Some(cx.ty(source));
    }
    let open = matches!(cx.op(value)?, Op::Binary(_) | Op::Select | Op::Phi | Op::Call(_));
    let node = (open && depth < MAX_SEARCH && cx.has_one_use(value)).then(|| cx.node(value))??;
    let within = |operand: Value| (cx.ty(operand) == node.ty).then(|| narrow_type_within(cx, operand, depth + 1))?;
    node.args.into_iter().filter(|&operand| operand != value).filter_map(within).max_by_key(|ty| ty.int_bits())
}

fn compare_narrowed(cx: &mut Folder, compare: Node) -> Option<Value> {
    let sides = [compare.args[0], compare.args[1]];
    let ty = sides.iter().filter_map(|&side| narrow_type_within(cx, side, 0)).max_by_key(|ty| ty.int_bits())?;
    let fits = |ext| sides.iter().all(|&side| Some(cx.needed_bits(side, ext == SExt)) <= ty.int_bits());
    let ext = [ZExt, SExt].into_iter().find(|&ext| fits(ext))?;
    let [left, right] = sides.map(|side| narrowed(cx, side, ty, 0).value);
    Some(cx.icmp(before_ext(compare.predicate()?, ext), left, right))
}

fn sign_of_trunc(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (source, bound) = (cx.as_cast(compare.args[0], Trunc)?, cx.as_int(compare.args[1])?);
    let (negative, width) = (sign_test(compare.predicate()?, &bound)?, cx.width(source));
    let shift = cx.as_shift(source, LShr).or_else(|| cx.as_shift(source, AShr));
    if let Some((whole, _)) = shift.filter(|&(_, count)| count + bound.width() == width) {
        return Some(is_negative(cx, whole, negative));
    }
    let bit = cx.binary_int(And, source, ApInt::new(width, 1).shl(bound.width() - 1));
    Some(cx.icmp_int(if negative { Ne } else { Eq }, bit, ApInt::zero(width)))
}

/// The type that is truncated on the way to `value`, through operations with constants that have no other use.
fn wide_type_within(cx: &Folder, mut value: Value) -> Option<Type> {
    for _ in 0..MAX_SEARCH {
        match cx.op(value)? {
            Op::Cast(Trunc) => return cx.as_cast(value, Trunc).map(|source| cx.ty(source)),
            Op::Binary(op) if cx.has_one_use(value) => value = cx.as_binary(value, op)?.0,
            _ => break,
        }
    }
    None
}

fn compare_of_trunc(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, [left, right, _]) = (compare.predicate().filter(|predicate| !predicate.is_signed())?, compare.args);
    let wide = right.as_const().and_then(|_| wide_type_within(cx, left))?;
    suits_target(cx, cx.ty(left), wide).then_some(())?;
    let (left, right) = (extended(cx, ZExt, left, wide)?, cx.cast(ZExt, right, wide));
    Some(cx.icmp(predicate, left, right))
}

fn carry_of_widened_sum(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (left, right) = cx.as_binary(compare.args[0], Add)?;
    let (left, right) = (cx.as_cast(left, ZExt)?, cx.as_cast(right, ZExt)?);
    let (bound, width) = (cx.as_int(compare.args[1]).filter(|_| cx.ty(left) == cx.ty(right))?, cx.width(left));
    let predicate = match compare.predicate()? {
        Ugt if bound == ApInt::low_bits(bound.width(), width) => Ugt,
        Ult if bound == ApInt::new(bound.width(), 1).shl(width) => Ule,
        _ => return None,
    };
    let room = cx.not(right);
    Some(cx.icmp(predicate, left, room))
}

fn switch_on_ext(cx: &mut Folder, switch: Node) -> Option<Value> {
    let (ext, source) = cx.as_ext(switch.args[0])?;
    let (mut operands, ty) = (cx.operands(switch), cx.ty(source));
    operands[0] = source;
    for label in operands.iter_mut().step_by(2).skip(1) {
        (cx.needed_bits(*label, ext == SExt) <= cx.width(source)).then_some(())?;
        *label = cx.cast(Trunc, *label, ty);
    }
    Some(cx.rebuild(switch, switch.flags, switch.ty, &operands))
}

fn sign_of_difference(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (left, right) = cx.as_binary(compare.args[0], Sub)?;
    let (predicate, bound) = (compare.predicate()?, cx.as_int(compare.args[1])?.to_i64()?);
    let predicate = match (predicate, bound) {
        (Slt | Sgt, 0) => predicate,
        (Slt, 1) => Sle,
        (Sgt, -1) => Sge,
        _ => return None,
    };
    let (ext, [left, right]) = any_narrow_pair(cx, left, right)?;
    Some(cx.icmp(before_ext(predicate, ext), left, right))
}

fn compare_of_scaled_ext(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (extended, count) = cx.as_shift(compare.args[0], Shl)?;
    let source = cx.as_cast(extended, ZExt).filter(|&source| cx.width(source) + count < cx.width(extended))?;
    let set = Interval::satisfying(compare.predicate()?, &cx.as_int(compare.args[1])?);
    let width = cx.width(source);
    let Interval::Span(start, end) = set.before_extending(width + count, false) else { return None };
    let step = ApInt::low_bits(width + count, count);
    let rounded_up = |bound: &ApInt| bound.add(&step).lshr(count).zext_or_trunc(width);
    let holds_for_zero = Interval::Span(start.clone(), end.clone()).contains(&ApInt::zero(width + count));
    let all_or_none = if holds_for_zero { Interval::Full } else { Interval::Empty };
    Some(is_within(cx, source, Interval::new(rounded_up(&start), rounded_up(&end), all_or_none)))
}
