//! `ptrtoint` and `inttoptr` around address arithmetic and compares.
//!
//! These need the width of a pointer, so in a module with neither a data layout nor a triple they do nothing.

use super::prelude::*;
use crate::analysis::OffsetStep;
use crate::ir::integral_bits;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(zero_offset, on::GEP, Simplify, "getelementptr p, 0, ... = p"),
    rule!(address_of_truncated, on::PTRTOINT, Smaller, "ptrtoint (inttoptr x) = x & mask, resized, where the pointer is narrower than both"),
    rule!(address_of_offset, on::PTRTOINT, FewerCasts, "ptrtoint (getelementptr (inttoptr x), i) = x + i * size"),
    rule!(pointer_difference, on::SUB, FewerCasts, "ptrtoint (getelementptr p, i) - ptrtoint p = i * size"),
    rule!(compare_of_addresses, on::ICMP, Level, "ptrtoint p < ptrtoint q = p < q, at the width of a pointer"),
    rule!(compare_of_integer_pointers, on::ICMP, Level, "inttoptr x < inttoptr y = x < y, at the width of a pointer"),
    rule!(compare_of_offsets, on::ICMP, Smaller, "getelementptr p, i == p = i * size == 0"),
    rule!(both_addresses_null, on::ICMP, Smaller, "(ptrtoint p | ptrtoint q) == 0 = p == null & q == null"),
    rule!(index_at_pointer_width, on::GEP, Smaller, "an index need not be wider than an address"),
    rule!(pointer_of_wide_expression, on::INTTOPTR, Smaller, "inttoptr x = inttoptr (trunc x), to the width of a pointer"),
];

/// How many `getelementptr`s are searched for a common base.
const MAX_STEPS: usize = 4;

/// The integer type that holds a pointer of type `pointer`, and in which its offsets are computed.
pub fn address_type(cx: &Folder, pointer: Type) -> Option<Type> {
    let bits = integral_bits(pointer, cx.layout())?;
    (cx.layout().pointer(pointer.address_space()?).index_bits == bits).then(|| pointer.with_scalar(Type::int(bits)))
}

pub fn as_offset(cx: &Folder, value: Value) -> Option<Node> {
    matches!(cx.op(value)?, Op::GetElementPtr { .. }).then(|| cx.node(value))?.filter(|gep| !gep.ty.is_vector())
}

fn zero_offset(cx: &mut Folder, gep: Node) -> Option<Value> {
    let is_zero = |index: &Value| cx.is_int(*index, 0);
    let stays = gep.args[1..].iter().all(|index| *index == gep.value || is_zero(index))
        && cx.operands(gep)[1..].iter().all(is_zero);
    (stays && cx.ty(gep.args[0]) == gep.ty).then_some(gep.args[0])
}

/// `start` plus the bytes that `gep` adds to its base.
fn add_offset(cx: &mut Folder, start: Value, gep: Node) -> Option<Value> {
    let (ty, indices) = (cx.ty(start), cx.operands(gep));
    let steps = cx.offset_steps(gep)?;
    let add = |sum, (step, &index)| {
        let bytes = match step {
            OffsetStep::Field(offset) => cx.int(ty, offset.into()),
            OffsetStep::Stride(size) => {
                let index = cx.resize(SExt, index, ty);
                cx.binary_int(Mul, index, ApInt::new(cx.width(start), size.into()))
            }
        };
        cx.binary(Add, sum, bytes)
    };
    Some(steps.into_iter().zip(&indices[1..]).fold(start, add))
}

/// `pointer`, and the bases that it is an offset from.
fn bases(cx: &Folder, pointer: Value) -> smallvec::SmallVec<[Value; MAX_STEPS]> {
    std::iter::successors(Some(pointer), |&inner| as_offset(cx, inner).map(|gep| gep.args[0])).take(MAX_STEPS).collect()
}

/// `start` plus the offsets of `steps`, each of which is a `getelementptr`.
fn add_offsets(cx: &mut Folder, start: Value, steps: &[Value]) -> Option<Value> {
    steps.iter().rev().try_fold(start, |sum, &step| add_offset(cx, sum, as_offset(cx, step)?))
}

fn address_of_truncated(cx: &mut Folder, cast: Node) -> Option<Value> {
    let source = cx.as_cast(cast.args[0], IntToPtr)?;
    let bits = address_type(cx, cx.ty(cast.args[0]))?.int_bits().filter(|&bits| bits < cx.width(source))?;
    let masked = cx.low_bits(source, bits);
    Some(cx.resize(ZExt, masked, cast.ty))
}

fn address_of_offset(cx: &mut Folder, cast: Node) -> Option<Value> {
    let ty = address_type(cx, as_offset(cx, cast.args[0])?.ty)?;
    let chain = bases(cx, cast.args[0]);
    let (&base, steps) = chain.split_last()?;
    let start = if cx.is_null(base) {
        cx.int(ty, 0)
    } else {
        cx.as_cast(base, IntToPtr).map(|source| cx.resize(ZExt, source, ty))?
    };
    let address = add_offsets(cx, start, steps)?;
    Some(cx.resize(ZExt, address, cast.ty))
}

fn pointer_difference(cx: &mut Folder, sub: Node) -> Option<Value> {
    let [(_, left), (_, right)] = [
        cx.as_cast_among(sub.args[0], &[PtrToInt, PtrToAddr])?,
        cx.as_cast_among(sub.args[1], &[PtrToInt, PtrToAddr])?,
    ];
    (address_type(cx, cx.ty(left))?.int_bits() >= sub.ty.int_bits()).then_some(())?;
    let [ahead, behind] = offsets_from_common_base(cx, left, right, sub.ty)?;
    Some(cx.binary(Sub, ahead, behind))
}

/// How far each of two pointers is, in type `ty`, from one that both are offsets from.
fn offsets_from_common_base(cx: &mut Folder, left: Value, right: Value, ty: Type) -> Option<[Value; 2]> {
    let (left, right) = (bases(cx, left), bases(cx, right));
    let common = |(steps, base): (usize, &Value)| Some((steps, right.iter().position(|other| other == base)?));
    let (left_steps, right_steps) = left.iter().enumerate().find_map(common)?;
    let zero = cx.int(ty, 0);
    Some([add_offsets(cx, zero, &left[..left_steps])?, add_offsets(cx, zero, &right[..right_steps])?])
}

fn compare_of_offsets(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let gep = as_offset(cx, compare.args[0]).or_else(|| as_offset(cx, compare.args[1]))?;
    let [left, right] = offsets_from_common_base(cx, compare.args[0], compare.args[1], address_type(cx, gep.ty)?)?;
    Some(cx.icmp(predicate, left, right))
}

fn both_addresses_null(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let (left, right) = cx.as_binary(compare.args[0], Or).filter(|_| cx.is_int(compare.args[1], 0))?;
    let [left, right] = [left, right].map(|side| {
        let pointer =
            cx.as_cast(side, PtrToInt).filter(|&pointer| address_type(cx, cx.ty(pointer)) == Some(cx.ty(side)))?;
        let null = cx.null(cx.ty(pointer));
        Some(cx.icmp(predicate, pointer, null))
    });
    Some(cx.binary(if predicate == Eq { And } else { Or }, left?, right?))
}

/// A compare of the sources of `op`, if that cast goes between a pointer and an integer of its width.
fn compare_sources(cx: &mut Folder, compare: Node, op: CastOp) -> Option<Value> {
    let left = cx.as_cast(compare.args[0], op)?;
    let (from, to) = (cx.ty(left), cx.ty(compare.args[0]));
    let (pointer, integer) = if op == PtrToInt { (from, to) } else { (to, from) };
    let predicate = compare.predicate()?;
    let lossless = crate::ir::cast_is_lossless(op, from, to, cx.layout());
    (address_type(cx, pointer)? == integer || lossless && !predicate.is_signed()).then_some(())?;
    let right = super::choices::uncast(cx, op, from, compare.args[1])?;
    Some(cx.icmp(predicate, left, right))
}

fn compare_of_addresses(cx: &mut Folder, compare: Node) -> Option<Value> {
    compare_sources(cx, compare, PtrToInt)
}

fn compare_of_integer_pointers(cx: &mut Folder, compare: Node) -> Option<Value> {
    compare_sources(cx, compare, IntToPtr)
}

/// The low bits of `value` in type `ty`, if `value` is wider and may get there with fewer casts.
fn narrowed_address(cx: &mut Folder, value: Value, ty: Type) -> Option<Value> {
    let ty = cx.ty(value).with_scalar(ty);
    (value.as_inst().is_some() && Some(cx.width(value)) > ty.int_bits()).then_some(())?;
    Some(super::trunc::narrowed(cx, value, ty, 0)).filter(|narrow| narrow.casts < 1).map(|narrow| narrow.value)
}

/// The flags also promise that an index fits an address, which is no longer checked; that only removes poison.
fn index_at_pointer_width(cx: &mut Folder, gep: Node) -> Option<Value> {
    gep.args[1..].iter().any(|&index| index != gep.value && index.as_inst().is_some()).then_some(())?;
    let (ty, mut operands) = (address_type(cx, gep.ty)?, cx.operands(gep));
    let (position, narrow) = (1..operands.len()).find_map(|at| Some((at, narrowed_address(cx, operands[at], ty)?)))?;
    operands[position] = narrow;
    Some(cx.rebuild(gep, gep.flags, gep.ty, &operands))
}

fn pointer_of_wide_expression(cx: &mut Folder, cast: Node) -> Option<Value> {
    let narrow = narrowed_address(cx, cast.args[0], address_type(cx, cast.ty)?)?;
    Some(cx.cast(IntToPtr, narrow, cast.ty))
}
