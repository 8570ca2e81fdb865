//! `trunc`: doing the work in the narrow type from the start.

use super::constants::min_max_predicate;
use super::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(trunc_of_shifted_ext, on::TRUNC, Smaller, "trunc (sext x >> n) = trunc or sext (x >>s n), if no zero that is shifted in remains"),
    rule!(trunc_of_expression, on::TRUNC, Level, "trunc (ext x op ext y) = x op y, through a whole tree of operations"),
    rule!(trunc_of_shifted_trunc, on::TRUNC, Smaller, "trunc (trunc x >> n) = trunc (x >> n), if no bit that is shifted in remains"),
    rule!(trunc_of_bit_count, on::TRUNC, Smaller, "trunc (ctlz (zext x)) = ctlz x + the added width"),
    rule!(trunc_to_bool, on::TRUNC, Smaller, "trunc (x >> n) to i1 = (x & (1 << n)) != 0; trunc x to i1 = x != 0, if x is 0 or 1"),
    rule!(trunc_of_operator, on::TRUNC, Level, "trunc (x op C) = trunc x op trunc C"),
    rule!(operator_of_truncs, on::LOGIC | on::ADD | on::SUB | on::MUL, Smaller, "trunc x op trunc y = trunc (x op y)"),
];

/// How many operations deep a tree is evaluated in another type.
pub const MAX_DEPTH: u32 = 8;

/// Whether work on `from` can move to `to` without ending in a type that the target handles worse.
pub fn suits_target(cx: &Folder, from: Type, to: Type) -> bool {
    let native = &cx.layout().native_ints;
    let [from_bits, to_bits] = [from, to].map(|ty| ty.scalar_bits().unwrap_or(0));
    let is_native = |bits: u32| bits == 1 || native.contains(&bits);
    let is_common = |bits: u32| matches!(bits, 8 | 16 | 32);
    let narrows = to_bits < from_bits && (is_common(to_bits) || !is_native(from_bits) && !is_common(from_bits));
    from.is_vector() || native.is_empty() || is_native(to_bits) || narrows
}

/// A value in another type, and how many more casts the function would have for it.
#[derive(Clone, Copy)]
pub struct Converted {
    pub value: Value,
    pub casts: i32,
}

/// `value` by one cast, which may cancel or merge with a cast that defines it.
///
/// One that cancels counts as gone even if it has other users, since they may go the same way.
pub fn converted_leaf(cx: &mut Folder, ext: CastOp, value: Value, to: Type) -> Converted {
    let result = cx.resize(ext, value, to);
    let made = cx.is_new(result) && matches!(cx.op(result), Some(Op::Cast(_)));
    let bypassed = value.as_inst().is_some()
        && cx.as_any_cast(value).is_some()
        && cx.as_any_cast(result).is_none_or(|(_, source)| source != value);
    Converted { value: result, casts: i32::from(made) - i32::from(bypassed && (!made || cx.has_one_use(value))) }
}

/// The low bits of `value`, computed in `to` as far down as that saves casts.
pub fn narrowed(cx: &mut Folder, value: Value, to: Type, depth: u32) -> Converted {
    let node = (depth < MAX_DEPTH && cx.has_one_use(value)).then(|| cx.node(value)).flatten();
    let whole = node.and_then(|node| cx.at(value, |cx| narrowed_operation(cx, node, to, depth + 1)));
    whole.filter(|whole| whole.casts < 1).unwrap_or_else(|| converted_leaf(cx, ZExt, value, to))
}

fn narrowed_operation(cx: &mut Folder, node: Node, to: Type, depth: u32) -> Option<Converted> {
    let mut casts = 0;
    let mut narrow = |cx: &mut Folder, operand: Value| {
        let part = narrowed(cx, operand, to, depth);
        casts += part.casts;
        part.value
    };
    let ([left, right, third], width) = (node.args, to.int_bits()?);
    let value = match node.op {
        Op::Binary(op) => {
            let op = narrow_operator(cx, op, left, right, width)?;
            let shifts_all = op == AShr && cx.as_count(right).is_some_and(|count| count >= width);
            let count = if shifts_all { cx.int(node.ty, (width - 1).into()) } else { right };
            let first = narrow(cx, left);
            let second = if count == left { first } else { narrow(cx, count) };
            cx.binary(op, first, second)
        }
        Op::Select => {
            let operands = [left, narrow(cx, right), narrow(cx, third)];
            cx.rebuild(node, Flags::empty(), to, &operands)
        }
        Op::Phi if suits_target(cx, node.ty, to) => cx.map_phi(node, to, |cx, value| Some(narrow(cx, value)))?,
        Op::Call(_) if node.intrinsic == Some(Intrinsic::Abs) && cx.needed_bits(left, true) <= width => {
            let args = [narrow(cx, left), cx.int(Type::I1, 0)];
            cx.intrinsic(Intrinsic::Abs, Flags::empty(), &args)
        }
        Op::Call(_) => {
            let signed = min_max_predicate(node.intrinsic?)?.is_signed();
            (cx.needed_bits(left, signed).max(cx.needed_bits(right, signed)) <= width).then_some(())?;
            let args = [narrow(cx, left), narrow(cx, right)];
            cx.rebuild(node, Flags::empty(), to, &args)
        }
        _ => return None,
    };
    Some(Converted { value, casts })
}

/// The operator that gives the low `width` bits of `left op right` from the low bits of each.
fn narrow_operator(cx: &Folder, op: BinaryOp, left: Value, right: Value, width: u32) -> Option<BinaryOp> {
    let fits = |value, signed| cx.needed_bits(value, signed) <= width;
    let most_shifted = || cx.known_bits(right).shift_counts().1;
    match op {
        Add | Sub | Mul | And | Or | Xor => Some(op),
        Shl => (most_shifted() < width).then_some(op),
        UDiv | URem => (fits(left, false) && fits(right, false)).then_some(op),
        // The least number over -1 would overflow only in the narrow type.
        SDiv | SRem => {
            let cannot_overflow = || cx.needed_bits(left, true) < width || !cx.known_bits(right).zeros.is_zero();
            (fits(left, true) && fits(right, true) && cannot_overflow()).then_some(op)
        }
        LShr | AShr => {
            let (most, wide) = (most_shifted(), cx.width(left));
            let brought_in = ApInt::low_bits(wide, width + most).and(&ApInt::high_bits(wide, wide - width));
            let from_inside = width + most <= wide;
            if most < width && (op == LShr || from_inside) && cx.known_bits(left).max().and(&brought_in).is_zero() {
                return Some(LShr);
            }
            let count_fits = most < width || cx.as_count(right).is_some();
            (count_fits && (op == AShr || from_inside) && fits(left, true)).then_some(AShr)
        }
        FAdd | FSub | FMul | FDiv | FRem => None,
    }
}

fn trunc_of_expression(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let node = cx.has_one_use(trunc.args[0]).then(|| cx.node(trunc.args[0]))??;
    let whole = cx.at(node.value, |cx| narrowed_operation(cx, node, trunc.ty, 1))?;
    (whole.casts < 1).then_some(whole.value)
}

fn trunc_of_operator(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Shl)) = cx.op(trunc.args[0])? else { return None };
    let (left, right) = cx.as_binary(trunc.args[0], op)?;
    let width = trunc.ty.int_bits().filter(|&width| width > 1 && suits_target(cx, cx.ty(left), trunc.ty))?;
    (right.as_const().is_some() || op == Sub && left.as_const().is_some()).then_some(())?;
    narrow_operator(cx, op, left, right, width)?;
    let [left, right] = [left, right].map(|operand| cx.cast(Trunc, operand, trunc.ty));
    Some(cx.binary(op, left, right))
}

/// The operand, count and greatest count of a right shift.
fn as_right_shift(cx: &Folder, value: Value) -> Option<(BinaryOp, Value, Value, u32)> {
    let Op::Binary(op @ (LShr | AShr)) = cx.op(value)? else { return None };
    let (shifted, count) = cx.as_binary(value, op)?;
    count.as_const()?;
    Some((op, shifted, count, cx.known_bits(count).shift_counts().1))
}

fn trunc_of_shifted_ext(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let (op, extended, count, most) = as_right_shift(cx, trunc.args[0])?;
    let source = cx.as_cast(extended, SExt)?;
    (op == AShr || most + cx.width(trunc.value) <= cx.width(extended)).then_some(())?;
    let last = cx.int(cx.ty(count), (cx.width(source) - 1).into());
    let fits = cx.icmp(Ult, count, last);
    let count = cx.select(fits, count, last);
    let count = cx.cast(Trunc, count, cx.ty(source));
    let shifted = cx.binary(AShr, source, count);
    Some(cx.resize(SExt, shifted, trunc.ty))
}

fn trunc_of_shifted_trunc(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let (_, middle, count, most) = as_right_shift(cx, trunc.args[0])?;
    let source = cx.as_cast(middle, Trunc).filter(|_| most + cx.width(trunc.value) <= cx.width(middle))?;
    let count = cx.cast(ZExt, count, cx.ty(source));
    let shifted = cx.binary(LShr, source, count);
    Some(cx.cast(Trunc, shifted, trunc.ty))
}

fn trunc_of_bit_count(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let [extended, zero_is_poison, _] = cx.as_intrinsic(trunc.args[0], Intrinsic::Ctlz)?;
    let source = cx.as_cast(extended, ZExt).filter(|&source| cx.ty(source) == trunc.ty)?;
    let count = cx.intrinsic(Intrinsic::Ctlz, Flags::empty(), &[source, zero_is_poison]);
    let added = ApInt::new(cx.width(source), (cx.width(extended) - cx.width(source)).into());
    Some(cx.binary_int(Add, count, added))
}

fn trunc_to_bool(cx: &mut Folder, trunc: Node) -> Option<Value> {
    let source = (cx.width(trunc.value) == 1).then_some(trunc.args[0])?;
    let (ty, zero) = (cx.ty(source), ApInt::zero(cx.width(source)));
    if cx.op(source).is_some_and(|op| matches!(op, Op::Binary(_))) && cx.needed_bits(source, false) <= 1 {
        return Some(cx.icmp_int(Ne, source, zero));
    }
    if let Some((odd, count)) = cx.as_binary(source, Shl) {
        return cx.as_int(odd)?.bit(0).then(|| cx.icmp_int(Eq, count, zero));
    }
    let (_, shifted, count, _) = as_right_shift(cx, source)?;
    let one = cx.int(ty, 1);
    let mask = cx.binary(Shl, one, count);
    let bit = cx.binary(And, shifted, mask);
    Some(cx.icmp_int(Ne, bit, zero))
}

fn operator_of_truncs(cx: &mut Folder, node: Node) -> Option<Value> {
    let (left, right) = (cx.as_cast(node.args[0], Trunc)?, cx.as_cast(node.args[1], Trunc)?);
    let (op, wide) = (node.binary()?, cx.ty(left));
    (wide == cx.ty(right) && (matches!(op, And | Or | Xor) || !wide.is_vector() && suits_target(cx, node.ty, wide)))
        .then_some(())?;
    let result = cx.binary(op, left, right);
    Some(cx.cast(Trunc, result, node.ty))
}
