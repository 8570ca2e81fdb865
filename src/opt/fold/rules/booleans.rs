//! Arithmetic on an extended `i1`, which is a choice between two constants.

use super::algebra::inverted_compare;
use super::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(operator_of_bool, on::INT_BINARY | on::ICMP, Level, "ext b op C = select b, (1 op C), (0 op C); likewise a select of constants"),
    rule!(mask_by_bool, on::MUL | on::AND | on::OR, Smaller, "x * zext b = x & sext b = select b, x, 0; x | sext b = select b, -1, x"),
    rule!(blend_by_bool, on::OR | on::XOR, Smaller, "(select b, x, 0) | (select b, 0, y) = select b, x, y"),
    rule!(sum_of_same_bool, on::ADD | on::SUB | on::LOGIC | on::MUL, Smaller, "ext b op ext b = select b, (1 op 1), 0"),
    rule!(arm_is_condition, on::SELECT, Smaller, "select b, (ext b), x = select b, 1, x; likewise the other arm, with 0"),
    rule!(compare_of_two_bools, on::ICMP, Smaller, "a compare of sums of two extended booleans is logic on them"),
    rule!(division_by_bool, on::UNSIGNED_DIVISION | on::SIGNED_DIVISION, Smaller, "x / ext b = x / 1 or x / -1, since b cannot be false"),
    rule!(conditional_negation, on::SUB, Smaller, "(x ^ sext b) - sext b = select b, -x, x"),
];

/// A condition, and the constants that `value` is when that is true and when it is false.
fn as_choice(cx: &mut Folder, value: Value) -> Option<[Value; 3]> {
    if let Some(parts) = cx.as_select(value) {
        return parts[1..].iter().all(|arm| arm.as_const().is_some()).then_some(parts);
    }
    let (ext, bit) = cx.as_ext(value).filter(|&(_, bit)| cx.width(bit) == 1)?;
    let ty = cx.ty(value);
    Some([bit, cx.int(ty, if ext == ZExt { 1 } else { -1 }), cx.int(ty, 0)])
}

fn opposite(cx: &mut Folder, condition: Value) -> Value {
    let inverted = cx.has_one_use(condition).then(|| inverted_compare(cx, condition)).flatten();
    inverted.unwrap_or_else(|| cx.not(condition))
}

/// A select of constants. With `as_ext`, a choice between 0 and 1 or -1 is spelled as the extension that it is.
fn choice(cx: &mut Folder, condition: Value, yes: Value, no: Value, as_ext: bool) -> Value {
    let ty = cx.ty(yes);
    if (as_ext || cx.width(yes) == 1) && ty.same_shape(cx.ty(condition)) {
        for (ext, set) in [(ZExt, 1), (SExt, -1)] {
            if cx.is_int(yes, set) && cx.is_int(no, 0) {
                return cx.cast(ext, condition, ty);
            }
            if cx.is_int(yes, 0) && cx.is_int(no, set) {
                let inverse = opposite(cx, condition);
                return cx.cast(ext, inverse, ty);
            }
        }
    }
    cx.select(condition, yes, no)
}

fn operator_of_bool(cx: &mut Folder, node: Node) -> Option<Value> {
    let varying = (0..2).find(|&index| node.args[1 - index].as_const().is_some())?;
    let frees_ext = cx.as_ext(node.args[varying]).is_some();
    (frees_ext || node.predicate().is_some() || cx.has_one_use(node.args[varying])).then_some(())?;
    let [condition, yes, no] = as_choice(cx, node.args[varying])?;
    let [yes, no] = [yes, no].map(|arm| {
        let mut operands = [node.args[0], node.args[1]];
        operands[varying] = arm;
        cx.evaluate(node.op, Flags::empty(), node.ty, &operands)
    });
    Some(choice(cx, condition, yes?, no?, frees_ext))
}

fn mask_by_bool(cx: &mut Folder, node: Node) -> Option<Value> {
    let op = node.binary()?;
    node.both_orders().into_iter().find_map(|(mask, other)| {
        let inverted = cx.as_not(mask);
        let (ext, bit) = cx.as_ext(inverted.unwrap_or(mask)).filter(|&(_, bit)| cx.width(bit) == 1)?;
        (other.as_const().is_none() && (ext == SExt || op != Or && inverted.is_none())).then_some(())?;
        let masks = if inverted.is_some() { [0, -1] } else { [if ext == ZExt { 1 } else { -1 }, 0] };
        let [yes, no] = masks.map(|mask| cx.binary_int(op, other, ApInt::signed(cx.width(other), mask)));
        Some(cx.select(bit, yes, no))
    })
}

fn blend_by_bool(cx: &mut Folder, node: Node) -> Option<Value> {
    node.both_orders().into_iter().find_map(|(first, second)| {
        let ([condition, yes, zero], [other, other_zero, no]) = (cx.as_select(first)?, cx.as_select(second)?);
        (condition == other && cx.is_int(zero, 0) && cx.is_int(other_zero, 0)).then(|| cx.select(condition, yes, no))
    })
}

fn sum_of_same_bool(cx: &mut Folder, node: Node) -> Option<Value> {
    let ([condition, yes, no], [other, other_yes, other_no]) =
        (as_choice(cx, node.args[0])?, as_choice(cx, node.args[1])?);
    (condition == other).then_some(())?;
    let [yes, no] = [[yes, other_yes], [no, other_no]].map(|pair| cx.evaluate(node.op, Flags::empty(), node.ty, &pair));
    Some(choice(cx, condition, yes?, no?, true))
}

fn arm_is_condition(cx: &mut Folder, select: Node) -> Option<Value> {
    let mut operands = select.args;
    let arm = (1..3).find(|&arm| cx.as_ext(operands[arm]).is_some_and(|(_, bit)| bit == operands[0]))?;
    operands[arm] = as_choice(cx, operands[arm])?[arm];
    Some(cx.rebuild(select, select.flags, select.ty, &operands))
}

/// The value of a small expression over at most two booleans, which are added to `bits`, when they are as in `row`.
fn value_in_row(cx: &mut Folder, value: Value, bits: &mut Vec<Value>, row: usize, depth: u32) -> Option<Value> {
    if value.as_const().is_some() {
        return Some(value);
    }
    if let Some([bit, yes, no]) = as_choice(cx, value) {
        if !bits.contains(&bit) {
            bits.push(bit);
        }
        let index = bits.iter().take(2).position(|&known| known == bit)?;
        return Some(if row >> index & 1 != 0 { yes } else { no });
    }
    let Op::Binary(op @ (Add | Sub)) = cx.op(value).filter(|_| depth > 0)? else { return None };
    let (left, right) = cx.as_binary(value, op)?;
    let operands = [value_in_row(cx, left, bits, row, depth - 1)?, value_in_row(cx, right, bits, row, depth - 1)?];
    cx.evaluate(Op::Binary(op), Flags::empty(), cx.ty(value), &operands)
}

fn compare_of_two_bools(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (mut bits, mut table) = (Vec::new(), 0u8);
    for row in 0..4 {
        let sides = [
            value_in_row(cx, compare.args[0], &mut bits, row, 2)?,
            value_in_row(cx, compare.args[1], &mut bits, row, 2)?,
        ];
        let holds = cx.evaluate(compare.op, Flags::empty(), compare.ty, &sides)?;
        table |= u8::from(cx.as_int(holds)?.is_one()) << row;
    }
    let &[first, second] = &bits[..] else { return None };
    (cx.ty(first) == compare.ty && cx.ty(second) == compare.ty).then_some(())?;
    // Bit 0 of a row is the first boolean. A table that holds for two false ones is the negation of one that does not.
    let negate = table & 1 != 0;
    let positive = match if negate { !table & 15 } else { table } {
        0b0000 => cx.int(compare.ty, 0),
        0b1010 => first,
        0b1100 => second,
        0b1000 => cx.binary(And, first, second),
        0b1110 => cx.binary(Or, first, second),
        0b0110 => cx.binary(Xor, first, second),
        0b0010 => cx.icmp(Ugt, first, second),
        _ => cx.icmp(Ult, first, second),
    };
    Some(if negate { cx.not(positive) } else { positive })
}

fn division_by_bool(cx: &mut Folder, division: Node) -> Option<Value> {
    cx.as_ext(division.args[1])?;
    let [_, divisor, _] = as_choice(cx, division.args[1])?;
    Some(cx.binary(division.binary()?, division.args[0], divisor))
}

fn conditional_negation(cx: &mut Folder, sub: Node) -> Option<Value> {
    let bit = cx.as_cast(sub.args[1], SExt).filter(|&bit| cx.width(bit) == 1)?;
    let (value, zero) = (super::identities::other_operand(cx, sub.args[0], Xor, sub.args[1])?, cx.int(sub.ty, 0));
    let negated = cx.binary(Sub, zero, value);
    Some(cx.select(bit, negated, value))
}
