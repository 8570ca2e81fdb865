//! Operations on extended values: working on the narrow ones, and extending the result.
//!
//! This moves each extension towards its users, where it may meet a `trunc` or a compare.

use super::constants::min_max_predicate;
use super::ext::no_wrap_flag;
use super::prelude::*;
use super::trunc::suits_target;
use crate::ir::int_binary;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(logic_of_exts, on::LOGIC, Level, "ext x & ext y = ext (x & y); likewise | and ^, and with a constant that fits"),
    rule!(regroup_logic_of_exts, on::LOGIC, Smaller, "(z & ext x) & ext y = z & ext (x & y); likewise | and ^"),
    rule!(shift_of_ext, on::LSHR | on::ASHR, Level, "zext x >> n = zext (x >> n); sext x >>s n = sext (x >>s n)"),
    rule!(ext_shifted_to_top, on::ASHR, Smaller, "(zext x << n) >>s n = sext x, where n is the added width"),
    rule!(ext_by_sign_flip, on::ADD, Smaller, "zext (x ^ MIN) + sext MIN = sext x"),
    rule!(division_of_exts, on::UNSIGNED_DIVISION | on::SIGNED_DIVISION, Level, "zext x / zext y = zext (x / y); likewise %, and signed where it cannot overflow"),
    rule!(arithmetic_of_exts, on::ADD | on::SUB | on::MUL, Level, "ext x + ext y = ext (x + y), if that cannot overflow; likewise - and *"),
    rule!(masked_arithmetic, on::AND, Smaller, "(zext x + zext y) & C = zext ((x + y) & C), if C fits the narrow type"),
    rule!(intrinsic_of_exts, on::INTRINSIC, Level, "min(ext x, ext y) = ext (min(x, y)); likewise max, abs, ctpop and cttz"),
    rule!(swap_of_zext, on::LSHR, Level, "bswap (zext x) >> the added width = zext (bswap x); likewise bitreverse"),
    rule!(carry_by_shift, on::LSHR, Smaller, "(zext x + zext y) >> the narrow width = zext (x u> ~y)"),
];

/// The source of an extension that `ext` could have made, which for `nneg` is either.
fn as_ext_by(cx: &Folder, value: Value, ext: CastOp) -> Option<Value> {
    let (op, source) = cx.as_ext(value)?;
    (op == ext || cx.node(value)?.flags.contains(Flags::NNEG)).then_some(source)
}

/// Two values of one narrow type whose extensions by `ext` are `left` and `right`. One may be a constant.
pub fn narrow_pair(cx: &mut Folder, ext: CastOp, left: Value, right: Value) -> Option<[Value; 2]> {
    let sources = [left, right].map(|side| as_ext_by(cx, side, ext));
    let ty = cx.ty(sources.into_iter().flatten().max_by_key(|&source| cx.width(source))?);
    let mut narrow = |side: Value, source: Option<Value>| match source {
        Some(source) => Some(cx.cast(ext, source, ty)),
        None => {
            let fits = side.as_const().is_some() && Some(cx.needed_bits(side, ext == SExt)) <= ty.int_bits();
            fits.then(|| cx.cast(Trunc, side, ty))
        }
    };
    Some([narrow(left, sources[0])?, narrow(right, sources[1])?])
}

/// [`narrow_pair`] by whichever extension works.
pub fn any_narrow_pair(cx: &mut Folder, left: Value, right: Value) -> Option<(CastOp, [Value; 2])> {
    cx.as_ext(left).or_else(|| cx.as_ext(right))?;
    [ZExt, SExt].into_iter().find_map(|ext| Some((ext, narrow_pair(cx, ext, left, right)?)))
}

/// Under `&`, the zeros of one operand decide the high bits, whatever those of the other are.
fn narrow_masked_pair(cx: &mut Folder, left: Value, right: Value) -> Option<[Value; 2]> {
    let ty = cx.ty(cx.as_ext(left)?.1);
    let is_narrow = right.as_const().is_some() || cx.as_ext(right).is_some_and(|(_, source)| cx.ty(source) == ty);
    let clears = |side| Some(cx.needed_bits(side, false)) <= ty.int_bits();
    (is_narrow && (clears(left) || clears(right))).then(|| [left, right].map(|side| cx.cast(Trunc, side, ty)))
}

fn narrow_logic(cx: &mut Folder, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let masked = if op == And { narrow_masked_pair(cx, left, right) } else { None };
    let (ext, [narrow_left, narrow_right]) =
        masked.map(|pair| (ZExt, pair)).or_else(|| any_narrow_pair(cx, left, right))?;
    let result = cx.binary(op, narrow_left, narrow_right);
    Some(cx.cast(ext, result, cx.ty(left)))
}

fn logic_of_exts(cx: &mut Folder, logic: Node) -> Option<Value> {
    narrow_logic(cx, logic.binary()?, logic.args[0], logic.args[1])
}

fn regroup_logic_of_exts(cx: &mut Folder, logic: Node) -> Option<Value> {
    let op = logic.binary()?;
    let (inner, outer) = logic
        .both_orders()
        .into_iter()
        .find_map(|(inner, outer)| cx.as_ext(outer).and_then(|_| Some((cx.as_op(inner, logic.op)?, outer))))?;
    let (paired, rest) = inner.both_orders().into_iter().find(|&(paired, _)| cx.as_ext(paired).is_some())?;
    let joined = narrow_logic(cx, op, paired, outer)?;
    Some(cx.binary(op, rest, joined))
}

fn shift_of_ext(cx: &mut Folder, shift: Node) -> Option<Value> {
    let (op, (ext, source)) = (shift.binary()?, cx.as_ext(shift.args[0])?);
    let (count, last) = (cx.as_count(shift.args[1])?, cx.width(source) - 1);
    let (narrow_op, outer) = match (op, ext) {
        _ if !suits_target(cx, shift.ty, cx.ty(source)) => return None,
        (_, ZExt) if count <= last => (LShr, ZExt),
        (AShr, SExt) => (AShr, SExt),
        (LShr, SExt) if count == cx.width(shift.value) - 1 => (LShr, ZExt),
        (LShr, SExt) if count == cx.width(shift.value) - cx.width(source) => (AShr, ZExt),
        _ => return None,
    };
    let shifted = cx.shift(narrow_op, source, count.min(last));
    Some(cx.cast(outer, shifted, shift.ty))
}

fn ext_shifted_to_top(cx: &mut Folder, shift: Node) -> Option<Value> {
    let (extended, raised) = cx.as_shift(shift.args[0], Shl)?;
    let (_, source) = cx.as_ext(extended).filter(|&(_, source)| raised + cx.width(source) == cx.width(extended))?;
    let further = cx.as_count(shift.args[1])?.checked_sub(raised)?;
    let shifted = cx.shift(AShr, source, further);
    Some(cx.cast(SExt, shifted, shift.ty))
}

fn ext_by_sign_flip(cx: &mut Folder, add: Node) -> Option<Value> {
    let (source, flipped) = cx.as_binary_int(cx.as_cast(add.args[0], ZExt)?, Xor)?;
    let added = cx.as_int(add.args[1])?;
    let is_sign = flipped == ApInt::signed_min(flipped.width()) && added == flipped.sext_or_trunc(added.width());
    is_sign.then(|| cx.cast(SExt, source, add.ty))
}

fn division_of_exts(cx: &mut Folder, division: Node) -> Option<Value> {
    let op = division.binary()?;
    let ext = if matches!(op, UDiv | URem) { ZExt } else { SExt };
    let [left, right] = narrow_pair(cx, ext, division.args[0], division.args[1])?;
    (ext == ZExt || !cx.known_bits(right).zeros.is_zero()).then_some(())?;
    let result = cx.flagged_binary(op, division.flags, left, right);
    Some(cx.cast(ext, result, division.ty))
}

/// Whether `left op right`, for `+`, `-` or `*`, stays within its type.
pub fn cannot_overflow(cx: &Folder, op: BinaryOp, ext: CastOp, left: Value, right: Value) -> bool {
    let [left, right] = [left, right].map(|side| <[ApInt; 2]>::from(cx.bounds(side, ext == SExt)));
    left.iter().all(|left| right.iter().all(|right| int_binary(op, no_wrap_flag(ext), left, right).is_some()))
}

fn arithmetic_of_exts(cx: &mut Folder, node: Node) -> Option<Value> {
    let op = node.binary()?;
    cx.as_ext(node.args[0]).or_else(|| cx.as_ext(node.args[1]))?;
    [ZExt, SExt].into_iter().find_map(|ext| {
        let [left, right] = narrow_pair(cx, ext, node.args[0], node.args[1])?;
        cannot_overflow(cx, op, ext, left, right).then_some(())?;
        let result = cx.flagged_binary(op, no_wrap_flag(ext), left, right);
        Some(cx.cast(ext, result, node.ty))
    })
}

fn masked_arithmetic(cx: &mut Folder, and: Node) -> Option<Value> {
    let ty = and.both_orders().into_iter().find_map(|(inner, mask)| {
        matches!(cx.op(inner)?, Op::Binary(_) | Op::Select).then_some(())?;
        let ty = super::compare_casts::narrow_type_within(cx, inner, 0)?;
        (Some(cx.needed_bits(mask, false)) <= ty.int_bits()).then_some(ty)
    })?;
    let [left, right] = [0, 1].map(|index| super::trunc::narrowed(cx, and.args[index], ty, 0).value);
    let masked = cx.binary(And, left, right);
    Some(cx.cast(ZExt, masked, and.ty))
}

fn intrinsic_of_exts(cx: &mut Folder, call: Node) -> Option<Value> {
    let (intrinsic, none) = (call.intrinsic?, Flags::empty());
    let (ext, narrow) = match intrinsic {
        Intrinsic::Ctpop => {
            (ZExt, cx.as_cast(call.args[0], ZExt).map(|source| cx.intrinsic(intrinsic, none, &[source]))?)
        }
        Intrinsic::Cttz if cx.is_int(call.args[1], 1) => {
            let args = [cx.as_cast(call.args[0], ZExt).filter(|&source| cx.width(source) > 1)?, call.args[1]];
            (ZExt, cx.intrinsic(intrinsic, none, &args))
        }
        Intrinsic::Abs => {
            let args = [cx.as_cast(call.args[0], SExt)?, cx.int(Type::I1, 0)];
            (ZExt, cx.intrinsic(intrinsic, none, &args))
        }
        _ => {
            min_max_predicate(intrinsic)?;
            let (ext, args) = any_narrow_pair(cx, call.args[0], call.args[1])?;
            let narrow_intrinsic = match (intrinsic, ext) {
                (Intrinsic::Smin, ZExt) => Intrinsic::Umin,
                (Intrinsic::Smax, ZExt) => Intrinsic::Umax,
                _ => intrinsic,
            };
            (ext, cx.intrinsic(narrow_intrinsic, none, &args))
        }
    };
    Some(cx.cast(ext, narrow, call.ty))
}

fn swap_of_zext(cx: &mut Folder, shift: Node) -> Option<Value> {
    let kinds = [(Intrinsic::Bswap, 16), (Intrinsic::Bitreverse, 1)];
    let (intrinsic, unit, args) =
        kinds.into_iter().find_map(|(kind, unit)| Some((kind, unit, cx.as_intrinsic(shift.args[0], kind)?)))?;
    let source = cx.as_cast(args[0], ZExt).filter(|&source| cx.width(source).is_multiple_of(unit))?;
    let further = (cx.as_count(shift.args[1])? + cx.width(source)).checked_sub(cx.width(shift.value))?;
    let swapped = cx.intrinsic(intrinsic, Flags::empty(), &[source]);
    let lowered = cx.shift(LShr, swapped, further);
    Some(cx.cast(ZExt, lowered, shift.ty))
}

fn carry_by_shift(cx: &mut Folder, shift: Node) -> Option<Value> {
    let (left, right) = cx.as_binary(shift.args[0], Add)?;
    let [left, right] =
        narrow_pair(cx, ZExt, left, right).filter(|pair| cx.as_count(shift.args[1]) == Some(cx.width(pair[0])))?;
    let room = cx.not(right);
    let carry = cx.icmp(Ugt, left, room);
    Some(cx.cast(ZExt, carry, shift.ty))
}
