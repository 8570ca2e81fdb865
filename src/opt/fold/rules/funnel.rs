//! Rotates and funnel shifts that were spelled in a wider type, or with extended counts.

use super::prelude::*;
use super::trunc::narrowed;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(narrow_funnel_shift, on::TRUNC, Smaller, "trunc ((x << n) | (y >> (width - n))) = fshl(trunc x, trunc y, n), if y fits"),
    rule!(rotate_by_extended_count, on::OR, Smaller, "(x << zext (n & mask)) | (x >> zext (-n & mask)) = fshl(x, x, zext n)"),
];

/// The `n` of `n & (width - 1)`, where `width` is a power of two. The result may have been extended.
fn as_wrapped_count(cx: &Folder, count: Value, width: u32) -> Option<Value> {
    let (unmasked, mask) = cx.as_binary_int(without_zext(cx, count), And)?;
    (width.is_power_of_two() && mask.to_u64() == Some((width - 1).into())).then_some(unmasked)
}

fn without_zext(cx: &Folder, value: Value) -> Value {
    cx.as_cast(value, ZExt).unwrap_or(value)
}

/// If `other` is `width - count`, in the sense that a funnel shift needs, the count to give that shift.
fn funnel_count(cx: &Folder, count: Value, other: Value, width: u32, is_rotate: bool) -> Option<Value> {
    if let Some((total, taken)) = cx.as_binary(without_zext(cx, other), Sub) {
        // A count of the whole width picks the other operand, where the intrinsic would pick this one.
        let in_range = is_rotate || cx.known_bits(count).max().to_u64().is_some_and(|most| most < width.into());
        // A narrow difference that wraps must still be too large a count, so that the shift is poison.
        let wraps_safely =
            without_zext(cx, other) == other || cx.known_bits(taken).max().to_u64() <= Some(width.into());
        let complements = cx.as_index(total) == Some(width) && without_zext(cx, taken) == without_zext(cx, count);
        return (complements && in_range && wraps_safely).then_some(count);
    }
    let (start, negated) = cx.as_binary(as_wrapped_count(cx, other, width).filter(|_| is_rotate)?, Sub)?;
    let wrapped = as_wrapped_count(cx, count, width)?;
    let same = [wrapped, count].map(|count| without_zext(cx, count)).contains(&without_zext(cx, negated));
    (cx.as_index(start)? % width == 0 && same).then_some(wrapped)
}

/// `or` as a funnel shift on the low bits of its operands, in type `ty`.
fn as_funnel_shift(cx: &mut Folder, or: Value, ty: Type) -> Option<Value> {
    let or = cx.as_op(or, Op::Binary(Or))?;
    let shifts = |(left, right)| Some((cx.as_binary(left, Shl)?, cx.as_binary(right, LShr)?));
    let ((high, left_count), (low, right_count)) = or.both_orders().into_iter().find_map(shifts)?;
    let width = ty.int_bits().filter(|width| width.is_power_of_two())?;
    let (intrinsic, count) = match funnel_count(cx, left_count, right_count, width, high == low) {
        Some(count) => (Intrinsic::Fshl, count),
        None => (Intrinsic::Fshr, funnel_count(cx, right_count, left_count, width, high == low)?),
    };
    (cx.needed_bits(low, false) <= width).then_some(())?;
    let narrow = |cx: &mut Folder, value| {
        if cx.width(value) > width { narrowed(cx, value, ty, 0).value } else { cx.cast(ZExt, value, ty) }
    };
    let first = narrow(cx, high);
    let args = [first, if high == low { first } else { narrow(cx, low) }, narrow(cx, count)];
    Some(cx.intrinsic(intrinsic, Flags::empty(), &args))
}

fn narrow_funnel_shift(cx: &mut Folder, trunc: Node) -> Option<Value> {
    as_funnel_shift(cx, trunc.args[0], trunc.ty)
}

fn rotate_by_extended_count(cx: &mut Folder, or: Node) -> Option<Value> {
    let Op::Binary(op @ (Shl | LShr)) = cx.op(or.args[0])? else { return None };
    cx.as_cast(cx.as_binary(or.args[0], op)?.1, ZExt)?;
    as_funnel_shift(cx, or.value, or.ty)
}
