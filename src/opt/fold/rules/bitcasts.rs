//! `bitcast` around bitwise logic, shuffles and compares, none of which depends on the byte order.

use super::compares::{is_negative, sign_test};
use super::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(logic_of_bitcasts, on::LOGIC, Smaller, "bitcast x & bitcast y = bitcast (x & y); likewise | and ^"),
    rule!(bitcast_of_logic, on::BITCAST, Smaller, "bitcast (bitcast x & y) = x & bitcast y; likewise | and ^"),
    rule!(sign_bit_logic, on::BITCAST, Smaller, "bitcast (bitcast f ^ SIGN) = fneg f; bitcast (bitcast f & ~SIGN) = fabs f"),
    rule!(single_lane, on::BITCAST, Smaller, "bitcast <1 x T> v to T = extractelement v, 0, and back by insertelement"),
    rule!(bitcast_of_shuffle, on::BITCAST, Smaller, "bitcast (shufflevector (bitcast v), (bitcast w)) = shufflevector v, w, with the mask rescaled"),
    rule!(all_lanes_equal, on::ICMP, Smaller, "bitcast (ext v) == 0 = bitcast v == 0"),
    rule!(sign_of_resized_float, on::ICMP, Smaller, "bitcast (fpext f) < 0 = bitcast f < 0; likewise fptrunc"),
    rule!(whole_of_single_lane, on::EXTRACT_ELEMENT, Smaller, "extractelement (bitcast x to <1 x T>), 0 = bitcast x to T"),
    rule!(reversed_bytes, on::BITCAST, Smaller, "bitcast (shufflevector (bitcast x), <..., 1, 0>) = bswap x, over lanes of i8"),
    rule!(sign_from_other_float, on::BITCAST, Smaller, "bitcast ((bitcast f & ~SIGN) | (bitcast g & SIGN)) = copysign(f, g)"),
    rule!(constant_with_sign, on::SELECT, Smaller, "select (bitcast f < 0), -C, C = copysign(C, f)"),
    rule!(compare_of_splat, on::ICMP, Smaller, "bitcast (a splat of x) == C = x == part of C, if C repeats that part"),
];

/// Whether lanes of type `to` are each within a lane of `from`, so that poison in one spreads no further than before.
fn splits_lanes(from: Type, to: Type) -> bool {
    from.scalar_bits().zip(to.scalar_bits()).is_some_and(|(from, to)| from % to == 0)
}

fn logic_of_bitcasts(cx: &mut Folder, logic: Node) -> Option<Value> {
    let (left, right) = (cx.as_cast(logic.args[0], BitCast)?, cx.as_cast(logic.args[1], BitCast)?);
    (cx.ty(left) == cx.ty(right) && cx.ty(left).int_bits().is_some()).then_some(())?;
    let result = cx.binary(logic.binary()?, left, right);
    Some(cx.cast(BitCast, result, logic.ty))
}

/// The logic is done in the type of the result or of one operand, whichever is made of integers.
fn bitcast_of_logic(cx: &mut Folder, cast: Node) -> Option<Value> {
    let Op::Binary(op @ (And | Or | Xor)) = cx.op(cast.args[0])? else { return None };
    let (left, right) = cx.as_binary(cast.args[0], op)?;
    let sources = [left, right].into_iter().filter_map(|side| cx.as_cast(side, BitCast)).map(|source| cx.ty(source));
    let keeps_poison = |ty: Type| splits_lanes(cx.ty(left), ty) || splits_lanes(cast.ty, ty);
    let ty = sources
        .clone()
        .next()
        .and([cast.ty].into_iter().chain(sources).find(|&ty| ty.int_bits().is_some() && keeps_poison(ty)))?;
    let [left, right] = [left, right].map(|side| cx.cast(BitCast, side, ty));
    let result = cx.binary(op, left, right);
    Some(cx.cast(BitCast, result, cast.ty))
}

fn sign_bit_logic(cx: &mut Folder, cast: Node) -> Option<Value> {
    let Op::Binary(op @ (And | Or | Xor)) = cx.op(cast.args[0])? else { return None };
    let (bits, mask) = cx.as_binary_int(cast.args[0], op)?;
    let (float, sign) = (as_encoding(cx, bits, cast.ty)?, ApInt::signed_min(mask.width()));
    (mask == if op == And { sign.not() } else { sign }).then_some(())?;
    let magnitude = if op == Xor { float } else { cx.intrinsic(Intrinsic::Fabs, Flags::empty(), &[float]) };
    Some(if op == And { magnitude } else { cx.build(Op::FNeg, Flags::empty(), cast.ty, &[magnitude]) })
}

fn single_lane(cx: &mut Folder, cast: Node) -> Option<Value> {
    let (source, from) = (cast.args[0], cx.ty(cast.args[0]));
    if from == Type::vector(from.scalar(), 1) && (from.scalar() == cast.ty || cx.op(source) == Some(Op::InsertElement))
    {
        let lane = cx.extract_lane(source, 0);
        return Some(cx.cast(BitCast, lane, cast.ty));
    }
    let empty = (!from.is_vector() && cast.ty == Type::vector(from, 1)).then(|| cx.poison(cast.ty))?;
    Some(cx.insert_lane(empty, source, 0))
}

/// The mask over lanes of another width that moves the same bits.
fn rescaled_mask(lanes: &[Option<u32>], from_bits: u32, to_bits: u32) -> Option<Vec<Option<u32>>> {
    if from_bits.is_multiple_of(to_bits) {
        let parts = from_bits / to_bits;
        return Some(lanes.iter().flat_map(|lane| (0..parts).map(move |part| Some((*lane)? * parts + part))).collect());
    }
    let parts = (to_bits.is_multiple_of(from_bits)).then_some(to_bits / from_bits)?;
    let joined = |group: &[Option<u32>]| {
        let Some(first) = group.iter().flatten().next() else { return Some(None) };
        let whole = first / parts;
        group
            .iter()
            .zip(0..)
            .all(|(lane, part)| lane.is_none_or(|lane| lane == whole * parts + part))
            .then_some(Some(whole))
    };
    lanes.chunks(parts as usize).map(joined).collect()
}

fn bitcast_of_shuffle(cx: &mut Folder, cast: Node) -> Option<Value> {
    let shuffle = cx.as_op(cast.args[0], Op::ShuffleVector)?;
    let [left, right, mask] = shuffle.args;
    cx.as_cast(left, BitCast).or_else(|| cx.as_cast(right, BitCast))?;
    let (lane_bits, source_bits) = (cast.ty.scalar_bits()?, cx.ty(left).primitive_bits()?);
    let len =
        u32::try_from(source_bits / u64::from(lane_bits)).ok().filter(|_| source_bits % u64::from(lane_bits) == 0)?;
    let lanes = rescaled_mask(&cx.as_mask(mask)?, cx.width(left), lane_bits)?;
    let [left, right] = [left, right].map(|side| cx.cast(BitCast, side, Type::vector(cast.ty.scalar(), len)));
    let shuffled = cx.shuffle(left, right, &lanes);
    Some(if cast.ty.is_vector() { shuffled } else { cx.extract_lane(shuffled, 0) })
}

fn all_lanes_equal(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality() && !compare.ty.is_vector())?;
    let (ext, narrow) = cx.as_ext(cx.as_cast(compare.args[0], BitCast)?)?;
    let bound =
        [0, -1].into_iter().take(if ext == SExt { 2 } else { 1 }).find(|&bound| cx.is_int(compare.args[1], bound))?;
    let width = cx.ty(narrow).primitive_bits()? as u32;
    let whole = cx.cast(BitCast, narrow, Type::int(width));
    Some(cx.icmp_int(predicate, whole, ApInt::signed(width, bound)))
}

/// A conversion may give a NaN either sign, and so may give it the sign that it had.
fn sign_of_resized_float(cx: &mut Folder, compare: Node) -> Option<Value> {
    let float = cx.as_cast(compare.args[0], BitCast).filter(|&float| cx.ty(float).same_shape(compare.ty))?;
    let negative = sign_test(compare.predicate()?, &cx.as_int(compare.args[1])?)?;
    let (_, source) =
        cx.as_cast_among(float, &[FpExt, FpTrunc]).filter(|_| super::floats::format_of(cx.ty(float)).is_some())?;
    let bits = super::floats::format_of(cx.ty(source))?.bits();
    let integer = cx.cast(BitCast, source, compare.ty.with_scalar(Type::int(bits)));
    Some(is_negative(cx, integer, negative))
}

fn whole_of_single_lane(cx: &mut Folder, extract: Node) -> Option<Value> {
    let source =
        cx.as_cast(extract.args[0], BitCast).filter(|_| cx.ty(extract.args[0]) == Type::vector(extract.ty, 1))?;
    Some(cx.cast(BitCast, source, extract.ty))
}

fn reversed_bytes(cx: &mut Folder, cast: Node) -> Option<Value> {
    let [bytes, _, mask] = cx.as_op(cast.args[0], Op::ShuffleVector).filter(|_| cast.ty.is_int())?.args;
    let len = cx.ty(bytes).vector_len().filter(|len| len.is_multiple_of(2) && cx.ty(bytes).scalar() == Type::I8)?;
    cx.as_mask(mask)?.into_iter().eq((0..len).rev().map(Some)).then_some(())?;
    let whole = cx.cast(BitCast, bytes, cast.ty);
    Some(cx.intrinsic(Intrinsic::Bswap, Flags::empty(), &[whole]))
}

/// The float of type `ty` whose lanes `bits` are the encodings of.
fn as_encoding(cx: &Folder, bits: Value, ty: Type) -> Option<Value> {
    super::floats::format_of(ty)?;
    cx.as_cast(bits, BitCast).filter(|&float| cx.ty(float) == ty && cx.ty(bits).same_shape(ty))
}

fn sign_from_other_float(cx: &mut Folder, cast: Node) -> Option<Value> {
    let or = cx.as_op(cast.args[0], Op::Binary(Or))?;
    let part =
        |value, mask: ApInt| as_encoding(cx, cx.as_binary_int(value, And).filter(|found| found.1 == mask)?.0, cast.ty);
    let width = cx.width(or.value);
    let parts =
        |(magnitude, sign)| Some([part(magnitude, ApInt::signed_max(width))?, part(sign, ApInt::signed_min(width))?]);
    let args = or.both_orders().into_iter().find_map(parts)?;
    Some(cx.intrinsic(Intrinsic::Copysign, Flags::empty(), &args))
}

fn constant_with_sign(cx: &mut Folder, select: Node) -> Option<Value> {
    let (yes, no) = (cx.as_float(select.args[1])?, cx.as_float(select.args[2])?);
    let (predicate, bits, bound) = cx.as_icmp_int(select.args[0])?;
    let float = as_encoding(cx, bits, select.ty)?;
    (yes == no.neg() && yes.is_negative() == sign_test(predicate, &bound)?).then_some(())?;
    let magnitude = cx.number(select.ty, if yes.is_negative() { no } else { yes }.encoding());
    Some(cx.intrinsic(Intrinsic::Copysign, Flags::empty(), &[magnitude, float]))
}

fn compare_of_splat(cx: &mut Folder, compare: Node) -> Option<Value> {
    let splat =
        cx.as_op(cx.as_cast(compare.args[0], BitCast).filter(|_| !compare.ty.is_vector())?, Op::ShuffleVector)?;
    let (bound, lane, width) = (cx.as_int(compare.args[1])?, cx.as_index(splat.args[2])?, splat.ty.int_bits()?);
    let repeats = bound.lshr(width) == bound.and(&ApInt::low_bits(bound.width(), bound.width() - width));
    (repeats && Some(lane) < cx.ty(splat.args[0]).vector_len()).then_some(())?;
    let element = cx.extract_lane(splat.args[0], lane);
    Some(cx.icmp_int(compare.predicate()?, element, bound.zext_or_trunc(width)))
}
