//! Integer compares that are decided already, or that have a plainer spelling.

use std::cmp::Ordering;

use super::prelude::*;
use crate::analysis::Interval;
use crate::ir::int_compare;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(decided_compare, on::ICMP, Simplify, "a compare is a constant if its operands are one value, or lie in ranges that settle it"),
    rule!(compare_of_bool, on::ICMP, Merge, "b != false = b, b == false = not b, and so on"),
    rule!(plain_bound, on::ICMP, Merge, "x <= C = x < C + 1, x u< 1 = x == 0, x u> MAX = x < 0, and so on"),
    rule!(equality_of_invertible, on::ICMP, Smaller, "x + C == D = x == D - C, x - y == 0 = x == y; likewise xor"),
    rule!(sign_of_shift, on::ICMP, Smaller, "(x >> (width - 1)) != 0 = x < 0"),
    rule!(join_compares, on::AND | on::OR, Smaller, "two compares of the same operands, or of x with two constants, make one"),
    rule!(infer_samesign, on::ICMP, Level, "x s< y = samesign x u< y, if both are known to have one sign"),
];

/// `<` for `<=`, and so on.
pub fn other_strictness(predicate: IntPredicate) -> IntPredicate {
    if predicate.is_equality() { predicate } else { predicate.inverse().swapped() }
}

/// If `x predicate bound` tests only the sign of `x`, whether it holds for negative numbers.
pub fn sign_test(predicate: IntPredicate, bound: &ApInt) -> Option<bool> {
    let negative = Interval::satisfying(Slt, &ApInt::zero(bound.width()));
    let tested = Interval::satisfying(predicate, bound);
    (tested == negative || tested == negative.clone().complement()).then_some(tested == negative)
}

/// A test of the sign of `value`.
pub fn is_negative(cx: &mut Folder, value: Value, negative: bool) -> Value {
    let width = cx.width(value);
    if negative { cx.icmp_int(Slt, value, ApInt::zero(width)) } else { cx.icmp_int(Sgt, value, ApInt::all_ones(width)) }
}

/// The one strict compare with a constant that tests for the numbers from `start` up to `end`.
fn plainest_compare(start: &ApInt, end: &ApInt) -> Option<(IntPredicate, ApInt)> {
    let (one, least) = (ApInt::new(start.width(), 1), ApInt::signed_min(start.width()));
    Some(match () {
        _ if end.sub(start) == one => (Eq, start.clone()),
        _ if start.sub(end) == one => (Ne, end.clone()),
        _ if *start == least => (Slt, end.clone()),
        _ if *end == least => (Sgt, start.sub(&one)),
        _ if start.is_zero() => (Ult, end.clone()),
        _ if end.is_zero() => (Ugt, start.sub(&one)),
        _ => return None,
    })
}

/// Whether `value` is in `set`, by one compare if that can tell, and else by an `add` and a compare.
pub fn is_within(cx: &mut Folder, value: Value, set: Interval) -> Value {
    let Interval::Span(start, end) = set else {
        return cx.int(cx.ty(value).with_scalar(Type::I1), (set == Interval::Full).into());
    };
    if let Some((predicate, bound)) = plainest_compare(&start, &end) {
        return cx.icmp_int(predicate, value, bound);
    }
    let offset = cx.binary_int(Add, value, start.neg());
    cx.icmp_int(Ult, offset, end.sub(&start))
}

/// The `x` and the set of a compare of `x`, `x + C`, `C - x` or `~x` with a constant.
pub fn as_range_test(cx: &Folder, compare: Value) -> Option<(Value, Interval)> {
    let (predicate, tested, bound) = cx.as_icmp_int(compare)?;
    let set = Interval::satisfying(predicate, &bound);
    let reflected = || match cx.as_not(tested) {
        Some(base) => Some((base, ApInt::all_ones(bound.width()))),
        None => cx.as_binary(tested, Sub).and_then(|(start, base)| Some((base, cx.as_int(start)?))),
    };
    let disjoint =
        || cx.as_binary_int(tested, Or).filter(|(base, bits)| cx.known_bits(*base).max().and(bits).is_zero());
    if let Some((base, offset)) = cx.as_binary_int(tested, Add).or_else(disjoint) {
        return Some((base, set.before_adding(&offset)));
    }
    Some(match reflected() {
        Some((base, start)) => (base, set.before_subtracting_from(&start)),
        None => (tested, set),
    })
}

fn decided_compare(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, [left, right, _]) = (compare.predicate()?, compare.args);
    let holds = if left == right || cx.is_poison(right) {
        predicate.holds(Ordering::Equal)
    } else if cx.ty(left).int_bits().is_none() {
        return None;
    } else if predicate.is_equality() {
        must_differ(cx, left, right).then_some(predicate == Ne)?
    } else {
        let [(least, most), (other_least, other_most)] =
            [left, right].map(|side| cx.bounds(side, predicate.is_signed()));
        let at_one_end = int_compare(predicate, &least, &other_most);
        (at_one_end == int_compare(predicate, &most, &other_least)).then_some(at_one_end)?
    };
    Some(cx.int(compare.ty, holds.into()))
}

fn must_differ(cx: &Folder, left: Value, right: Value) -> bool {
    let (left_bits, right_bits) = (cx.known_bits(left), cx.known_bits(right));
    let clash = left_bits.zeros.and(&right_bits.ones).or(&left_bits.ones.and(&right_bits.zeros));
    !clash.is_zero()
        || right_bits.as_constant().is_some_and(|bound| !bound.is_zero() && bound.sign_bits() < cx.sign_bits(left))
}

fn compare_of_bool(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, [bit, bound, _]) = (compare.predicate()?, compare.args);
    let bound = cx.as_int(bound).filter(|bound| bound.width() == 1)?;
    match [0, 1].map(|value| int_compare(predicate, &ApInt::new(1, value), &bound)) {
        [false, true] => Some(bit),
        [true, false] => Some(cx.not(bit)),
        _ => None,
    }
}

fn plain_bound(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| !predicate.is_equality())?;
    let Interval::Span(start, end) = Interval::satisfying(predicate, &cx.as_int(compare.args[1])?) else { return None };
    let (plainer, bound) = plainest_compare(&start, &end).filter(|&(plainer, _)| plainer != predicate)?;
    Some(cx.icmp_int(plainer, compare.args[0], bound))
}

fn equality_of_invertible(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate = compare.predicate().filter(|predicate| predicate.is_equality())?;
    let (Op::Binary(op @ (Add | Sub | Xor)), bound) = (cx.op(compare.args[0])?, cx.as_int(compare.args[1])?) else {
        return None;
    };
    let (left, right) = cx.as_binary(compare.args[0], op)?;
    Some(match (op, cx.as_int(left), cx.as_int(right)) {
        (Add, _, Some(added)) => cx.icmp_int(predicate, left, bound.sub(&added)),
        (Xor, _, Some(flipped)) => cx.icmp_int(predicate, left, bound.xor(&flipped)),
        (Sub, Some(start), _) => cx.icmp_int(predicate, right, start.sub(&bound)),
        (Sub | Xor, ..) if bound.is_zero() => cx.icmp(predicate, left, right),
        _ => return None,
    })
}

fn sign_of_shift(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, bound) = (compare.predicate()?, cx.as_int(compare.args[1])?);
    let width = bound.width();
    let (shifted, if_negative) = [(LShr, 1), (AShr, -1)].into_iter().find_map(|(op, if_negative)| {
        cx.as_shift(compare.args[0], op).filter(|&(_, count)| count == width - 1).map(|(value, _)| (value, if_negative))
    })?;
    let [negative, other] = [if_negative, 0].map(|value| int_compare(predicate, &ApInt::signed(width, value), &bound));
    (negative != other).then(|| is_negative(cx, shifted, negative))
}

fn join_compares(cx: &mut Folder, logic: Node) -> Option<Value> {
    let (is_and, [first, second, _]) = (logic.binary()? == And, logic.args);
    let ((one, left, right), (two, other_left, other_right)) = (cx.as_icmp(first)?, cx.as_icmp(second)?);
    if let (Some((tested, set)), Some((other, other_set))) = (as_range_test(cx, first), as_range_test(cx, second))
        && tested == other
    {
        let joined = match is_and {
            true => set.intersection(&other_set)?,
            false => set.complement().intersection(&other_set.complement())?.complement(),
        };
        return Some(is_within(cx, tested, joined));
    }
    let two = if (other_left, other_right) == (right, left) { two.swapped() } else { two };
    let comparable = one.is_equality() || two.is_equality() || one.is_signed() == two.is_signed();
    (comparable && [(left, right), (right, left)].contains(&(other_left, other_right))).then_some(())?;
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    let wanted = orders
        .map(|order| if is_and { one.holds(order) && two.holds(order) } else { one.holds(order) || two.holds(order) });
    let same_sign =
        |joined: &&IntPredicate| joined.is_equality() || joined.is_signed() == (one.is_signed() || two.is_signed());
    Some(
        match IntPredicate::ALL
            .iter()
            .filter(same_sign)
            .find(|joined| orders.map(|order| joined.holds(order)) == wanted)
        {
            Some(&joined) => cx.icmp(joined, left, right),
            None => cx.int(logic.ty, wanted[0].into()),
        },
    )
}

fn infer_samesign(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, [left, right, _]) = (compare.predicate().filter(|predicate| predicate.is_signed())?, compare.args);
    cx.ty(left).int_bits()?;
    let right_bits = Some(cx.known_bits(right)).filter(|bits| bits.mask().is_negative())?;
    let same = cx.known_bits(left).either(&right_bits).mask().is_negative();
    same.then(|| cx.build(Op::ICmp(predicate.unsigned()), Flags::SAMESIGN, compare.ty, &[left, right]))
}
