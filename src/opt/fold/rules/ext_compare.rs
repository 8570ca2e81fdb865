//! `zext` and `sext` of a compare that tests one bit: moving that bit into place instead.

use super::compares::sign_test;
use super::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(ext_of_sign_test, on::EXT, Smaller, "zext (x < 0) = x >> (width - 1); sext (x < 0) = x >>s (width - 1)"),
    rule!(ext_of_bit_test, on::EXT, FewerCasts, "zext (x != 0) = x >> n, if only bit n of x can be set"),
    rule!(ext_of_masked_test, on::ZEXT, Smaller, "zext ((x & (1 << n)) != 0) = (x >> n) & 1"),
];

fn ext_of_sign_test(cx: &mut Folder, ext: Node) -> Option<Value> {
    let (op, (predicate, tested, bound)) = (ext.cast()?, cx.as_icmp_int(ext.args[0])?);
    let tested = if sign_test(predicate, &bound)? { tested } else { cx.not(tested) };
    let spread = cx.shift(if op == ZExt { LShr } else { AShr }, tested, bound.width() - 1);
    Some(cx.resize(op, spread, ext.ty))
}

/// For an equality whose operands can differ in one bit only: a value that has no other bit set, the number of that
/// bit, and whether the compare holds when it is set.
fn as_bit_test(cx: &mut Folder, compare: Value) -> Option<(Value, u32, bool)> {
    let (predicate, left, right) = cx.as_icmp(compare).filter(|(predicate, ..)| predicate.is_equality())?;
    cx.ty(left).int_bits()?;
    let possible = Some(cx.known_bits(left).max()).filter(ApInt::is_power_of_two)?;
    let (tested, when_set) = match cx.as_int(right) {
        Some(bound) if bound.is_zero() || bound == possible => (left, (predicate == Ne) == bound.is_zero()),
        None if cx.known_bits(right).max() == possible => (cx.binary(Xor, left, right), predicate == Ne),
        _ => return None,
    };
    Some((tested, possible.trailing_zeros(), when_set))
}

fn ext_of_bit_test(cx: &mut Folder, ext: Node) -> Option<Value> {
    let (op, (tested, place, when_set)) = (ext.cast()?, as_bit_test(cx, ext.args[0])?);
    let width = cx.width(tested);
    let result = if op == SExt && when_set {
        let unmasked = cx.as_binary_int(tested, And).filter(|(_, mask)| mask.bit(place)).map_or(tested, |(all, _)| all);
        let raised = cx.shift(Shl, unmasked, width - 1 - place);
        cx.shift(AShr, raised, width - 1)
    } else {
        let bit = cx.shift(LShr, tested, place);
        match (op, when_set) {
            (ZExt, true) => bit,
            (ZExt, false) => cx.binary_int(Xor, bit, ApInt::new(width, 1)),
            _ => cx.binary_int(Add, bit, ApInt::all_ones(width)),
        }
    };
    Some(cx.resize(op, result, ext.ty))
}

fn ext_of_masked_test(cx: &mut Folder, ext: Node) -> Option<Value> {
    let (predicate, masked, bound) = cx.as_icmp_int(ext.args[0])?;
    let and = cx.as_op(masked, Op::Binary(And)).filter(|_| predicate.is_equality() && bound.is_zero())?;
    let (tested, place) = and.both_orders().into_iter().find_map(|(tested, mask)| {
        cx.as_binary(mask, Shl).filter(|&(one, _)| cx.is_int(one, 1)).map(|(_, place)| (tested, place))
    })?;
    let tested = if predicate == Eq { cx.not(tested) } else { tested };
    let lowered = cx.binary(LShr, tested, place);
    let bit = cx.low_bits(lowered, 1);
    Some(cx.resize(ZExt, bit, ext.ty))
}
