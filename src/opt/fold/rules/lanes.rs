//! The lanes of a vector as the bit fields of an integer.
//!
//! Lane 0 is the lowest field on a little-endian target and the highest on a big-endian one, so in a module with
//! neither a data layout nor a triple these rules do nothing.

use super::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(field_of_vector, on::TRUNC, Smaller, "trunc (bitcast v >> n) = extractelement v, the lane at bit n"),
    rule!(field_of_bitcast_lane, on::TRUNC, Smaller, "trunc (extractelement (bitcast v), i >> n) = extractelement v, the lane at that bit"),
    rule!(lane_of_integer, on::EXTRACT_ELEMENT, Smaller, "extractelement (bitcast x), i = trunc (x >> n), and likewise from an inserted lane"),
    rule!(vector_of_fields, on::BITCAST, Smaller, "bitcast (zext x | zext y << n) = insertelement x and y"),
    rule!(resized_vector, on::BITCAST, Smaller, "bitcast (trunc or zext (bitcast v)) = shufflevector v, zeroinitializer"),
    rule!(insert_into_integer, on::BITCAST, Smaller, "bitcast (insertelement (bitcast x), y, the lowest lane) = (x & ~mask) | zext y"),
    rule!(halves_of_integer, on::INSERT_ELEMENT, Smaller, "a vector of trunc x and trunc (x >> half) = bitcast x"),
];

/// A vector is assembled from no more fields than this.
const MAX_FIELDS: u32 = 16;

/// The field that is lane `index` of `count`, counting fields from the lowest; or the lane that is field `index`.
fn by_byte_order(cx: &Folder, index: u32, count: u32) -> Option<u32> {
    let layout = cx.layout();
    (layout.specified && index < count).then(|| if layout.big_endian { count - 1 - index } else { index })
}

fn fixed_len(ty: Type) -> Option<u32> {
    ty.vector_len().filter(|_| !ty.is_scalable())
}

/// The `x` and `n` of `x >> n`, or else `value` and 0.
fn as_shifted_down(cx: &Folder, value: Value) -> (Value, u32) {
    cx.as_shift(value, LShr).unwrap_or((value, 0))
}

/// The field of type `ty` at bit `start` of lane `lane` of `whole`, which is a `bitcast` of a vector.
fn extract_field(cx: &mut Folder, whole: Value, lane: u32, start: u32, ty: Type) -> Option<Value> {
    let vector = cx.as_cast(whole, BitCast).filter(|&vector| fixed_len(cx.ty(vector)).is_some() && !ty.is_vector())?;
    let (field_bits, lane_bits) = (ty.scalar_bits()?, cx.width(whole));
    (lane_bits % field_bits == 0 && start.is_multiple_of(field_bits)).then_some(())?;
    let per_lane = lane_bits / field_bits;
    let index = lane.checked_mul(per_lane)? + by_byte_order(cx, start / field_bits, per_lane)?;
    let len = cx.ty(whole).vector_len().unwrap_or(1).checked_mul(per_lane)?;
    let fields = cx.cast(BitCast, vector, Type::vector(ty, len));
    Some(cx.extract_lane(fields, index))
}

fn field_of_vector(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let (whole, start) = as_shifted_down(cx, trunc.args[0]);
    extract_field(cx, whole, 0, start, trunc.ty)
}

fn field_of_bitcast_lane(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let (lane, start) = as_shifted_down(cx, trunc.args[0]);
    let [whole, index, _] = cx.as_op(lane, Op::ExtractElement)?.args;
    let index = cx.as_index(index).filter(|&index| Some(index) < fixed_len(cx.ty(whole)))?;
    extract_field(cx, whole, index, start, trunc.ty)
}

fn lane_of_integer(cx: &mut Folder, extract: Node) -> Option<Value> {
    let (source, lane) = (cx.as_cast(extract.args[0], BitCast)?, cx.as_index(extract.args[1])?);
    let (field_bits, source_bits) = (extract.ty.scalar_bits()?, cx.width(source));
    let per_lane = (source_bits > field_bits && source_bits % field_bits == 0).then_some(source_bits / field_bits)?;
    (Some(lane) < fixed_len(cx.ty(extract.args[0]))).then_some(())?;
    let field = by_byte_order(cx, lane % per_lane, per_lane)?;
    let holder = if cx.ty(source).is_vector() { cx.extract_lane(source, lane / per_lane) } else { source };
    let bits = cx.cast(BitCast, holder, Type::int(source_bits));
    let lowered = cx.shift(LShr, bits, field * field_bits);
    let narrow = cx.cast(Trunc, lowered, Type::int(field_bits));
    Some(cx.cast(BitCast, narrow, extract.ty))
}

/// Adds the fields of `value`, shifted up by `first` fields, to `fields`, unless two would overlap.
fn collect_fields(
    cx: &mut Folder,
    value: Value,
    first: usize,
    ty: Type,
    fields: &mut [Option<Value>],
    depth: u32,
) -> Option<()> {
    let (bits, width) = (ty.scalar_bits()?, cx.ty(value).is_int().then(|| cx.width(value))?);
    (width % bits == 0 && depth < 2 * MAX_FIELDS).then_some(())?;
    if cx.is_null(value) {
        return Some(());
    }
    if width == bits {
        let field = cx.cast(BitCast, value, ty);
        return fields.get_mut(first)?.replace(field).is_none().then_some(());
    }
    if let Some(constant) = cx.as_int(value) {
        return (0..width / bits).try_for_each(|index| {
            let field = cx.number(Type::int(bits), constant.lshr(index * bits).zext_or_trunc(bits));
            collect_fields(cx, field, first + index as usize, ty, fields, depth)
        });
    }
    // What a shift pushes out of its own type is gone, and must not land in a higher field.
    let end = fields.len().min(first + (width / bits) as usize);
    let (node, fields) = (cx.node(value).filter(|_| cx.has_one_use(value))?, &mut fields[..end]);
    match node.op {
        Op::Cast(ZExt) => collect_fields(cx, node.args[0], first, ty, fields, depth + 1),
        Op::Binary(Or) => {
            node.args[..2].iter().try_for_each(|&part| collect_fields(cx, part, first, ty, fields, depth + 1))
        }
        Op::Binary(Shl) => {
            let count = cx.as_count(node.args[1]).filter(|count| count % bits == 0)?;
            collect_fields(cx, node.args[0], first + (count / bits) as usize, ty, fields, depth + 1)
        }
        _ => None,
    }
}

fn vector_of_fields(cx: &mut Folder, cast: Node) -> Option<Value> {
    let len = fixed_len(cast.ty).filter(|len| (2..=MAX_FIELDS).contains(len))?;
    let mut fields = vec![None; len as usize];
    collect_fields(cx, cast.args[0], 0, cast.ty.scalar(), &mut fields, 0)?;
    let mut present: Vec<(u32, Value)> = (0..).zip(fields).filter_map(|(index, field)| Some((index, field?))).collect();
    // Constants go first, so that they fold into the starting vector.
    present.sort_by_key(|(_, field)| field.as_const().is_none());
    let start = if present.len() == len as usize { cx.poison(cast.ty) } else { cx.null(cast.ty) };
    present
        .into_iter()
        .try_fold(start, |vector, (index, field)| Some(cx.insert_lane(vector, field, by_byte_order(cx, index, len)?)))
}

fn resized_vector(cx: &mut Folder, cast: Node) -> Option<Value> {
    let (_, whole) = cx.as_cast_among(cast.args[0], &[Trunc, ZExt]).filter(|&(_, whole)| cx.ty(whole).is_int())?;
    let (source, new_len) = (cx.as_cast(whole, BitCast)?, fixed_len(cast.ty).filter(|&len| len <= 16 * MAX_FIELDS)?);
    let old_len = fixed_len(cx.ty(source)).filter(|_| cx.width(source) == cx.width(cast.value))?;
    let pick = |lane| by_byte_order(cx, lane, new_len).map(|field| by_byte_order(cx, field, old_len).or(Some(old_len)));
    let lanes: Vec<Option<u32>> = (0..new_len).map(pick).collect::<Option<_>>()?;
    let ty = cx.ty(source).with_scalar(cast.ty);
    let (source, filler) = (cx.cast(BitCast, source, ty), if new_len > old_len { cx.null(ty) } else { cx.poison(ty) });
    Some(cx.shuffle(source, filler, &lanes))
}

/// The old value of the lane could only be poison if all of `x` were, which the other lanes then are too.
fn insert_into_integer(cx: &mut Folder, cast: Node) -> Option<Value> {
    let [vector, element, index] = cx.as_op(cast.args[0], Op::InsertElement)?.args;
    let whole = cx.as_cast(vector, BitCast).filter(|&whole| cx.ty(whole) == cast.ty && cast.ty.is_int())?;
    let len = fixed_len(cx.ty(vector)).filter(|&len| len > 1 && cx.ty(element).is_int())?;
    (by_byte_order(cx, cx.as_index(index)?, len)? == 0).then_some(())?;
    let rest = cx.binary_int(And, whole, ApInt::low_bits(cx.width(whole), cx.width(element)).not());
    let field = cx.cast(ZExt, element, cast.ty);
    Some(cx.flagged_binary(Or, Flags::DISJOINT, rest, field))
}

fn halves_of_integer(cx: &mut Folder, outer: Node) -> Option<Value> {
    let inner = cx.as_op(outer.args[0], Op::InsertElement).filter(|_| fixed_len(outer.ty) == Some(2))?;
    let half = cx.width(outer.value);
    let [first, second] = [inner, outer].map(|insert| {
        let (whole, start) = as_shifted_down(cx, cx.as_cast(insert.args[1], Trunc)?);
        (start == half * by_byte_order(cx, cx.as_index(insert.args[2])?, 2)?).then_some((whole, start))
    });
    let ((whole, start), (other, other_start)) = (first?, second?);
    (whole == other && start != other_start && cx.width(whole) == 2 * half).then(|| cx.cast(BitCast, whole, outer.ty))
}
