//! Integer operations, selects and phis that equal a value which exists already.

use super::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(neutral_operand, on::INT_BINARY, Simplify, "x + 0 = x * 1 = x & -1 = x, and so on"),
    rule!(absorbing_operand, on::INT_BINARY, Simplify, "x * 0 = x & 0 = 0 << x = 0, x | -1 = -1, and so on"),
    rule!(undefined_operand, on::INT_BINARY, Simplify, "x op poison = poison; undef is whatever suits"),
    rule!(same_operands, on::LOGIC | on::SUB, Simplify, "x & x = x | x = x, x ^ x = x - x = 0, x & ~x = 0"),
    rule!(undone_operation, on::ADD | on::SUB | on::XOR, Simplify, "(x + y) - y = (x - y) + y = (x ^ y) ^ y = x"),
    rule!(absorbed_logic, on::AND | on::OR, Simplify, "(x | y) & x = (x & y) | x = x, (x & y) & x = x & y"),
    rule!(undone_shift, on::LSHR | on::ASHR, Simplify, "(x << n) >> n = x, if no bit is lost"),
    rule!(decided_by_bits, on::AND | on::OR | on::SHIFT | on::TRUNC | on::UNSIGNED_DIVISION, Simplify, "an operation whose bits are all known, or that changes none, can go"),
    rule!(decided_select, on::SELECT, Simplify, "select true, x, y = x; select c, x, x = x; select c, true, false = c"),
    rule!(decided_phi, on::PHI, Simplify, "phi x, x, ... = x"),
    rule!(needless_freeze, on::FREEZE, Simplify, "freeze x = x, if x is neither undef nor poison"),
    rule!(extract_of_insert_value, on::EXTRACT_VALUE, Simplify, "extractvalue (insertvalue a, x, i), i = x"),
];

fn neutral_operand(cx: &mut Folder, node: Node) -> Option<Value> {
    let neutral = match node.binary()? {
        And => -1,
        Mul | UDiv | SDiv => 1,
        URem | SRem => return None,
        _ => 0,
    };
    cx.is_int(node.args[1], neutral).then_some(node.args[0])
}

fn absorbing_operand(cx: &mut Folder, node: Node) -> Option<Value> {
    let [left, right, _] = node.args;
    let result = match node.binary()? {
        And | Mul if cx.is_int(right, 0) => 0,
        Or if cx.is_int(right, -1) => -1,
        URem | SRem if cx.is_int(right, 1) => 0,
        Shl | LShr | AShr | UDiv | SDiv | URem | SRem if cx.is_int(left, 0) => 0,
        AShr if cx.is_int(left, -1) => -1,
        _ => return None,
    };
    Some(cx.int(node.ty, result))
}

fn undefined_operand(cx: &mut Folder, node: Node) -> Option<Value> {
    let (op, [left, right, _]) = (node.binary()?, node.args);
    let overshifts = matches!(op, Shl | LShr | AShr) && cx.as_int(right).is_some() && cx.as_count(right).is_none();
    if overshifts || cx.is_poison(left) || cx.is_poison(right) {
        return Some(cx.poison(node.ty));
    }
    match op {
        _ if !cx.is_undef_or_poison(right) => None,
        Add | Sub | Xor => Some(right),
        And | Mul => Some(cx.int(node.ty, 0)),
        Or => Some(cx.int(node.ty, -1)),
        _ => Some(cx.poison(node.ty)),
    }
}

fn same_operands(cx: &mut Folder, node: Node) -> Option<Value> {
    let (op, [left, right, _]) = (node.binary()?, node.args);
    if left == right {
        return Some(if matches!(op, And | Or) { left } else { cx.int(node.ty, 0) });
    }
    let opposite = op != Sub && (cx.as_not(left) == Some(right) || cx.as_not(right) == Some(left));
    opposite.then(|| cx.int(node.ty, if op == And { 0 } else { -1 }))
}

/// The operand of `value`, an `op`, that is not `known`.
pub fn other_operand(cx: &Folder, value: Value, op: BinaryOp, known: Value) -> Option<Value> {
    let (left, right) = cx.as_binary(value, op)?;
    if right == known { Some(left) } else { (left == known && op.is_commutative()).then_some(right) }
}

fn undone_operation(cx: &mut Folder, node: Node) -> Option<Value> {
    let [left, right, _] = node.args;
    match node.binary()? {
        Sub => other_operand(cx, left, Add, right)
            .or_else(|| cx.as_binary(right, Sub).filter(|&(minuend, _)| minuend == left).map(|(_, taken)| taken)),
        Add => other_operand(cx, left, Sub, right).or_else(|| other_operand(cx, right, Sub, left)),
        _ => other_operand(cx, left, Xor, right).or_else(|| other_operand(cx, right, Xor, left)),
    }
}

fn absorbed_logic(cx: &mut Folder, node: Node) -> Option<Value> {
    let op = node.binary()?;
    node.both_orders().into_iter().find_map(|(inner, outer)| {
        let absorbed = other_operand(cx, inner, if op == And { Or } else { And }, outer).map(|_| outer);
        absorbed.or_else(|| other_operand(cx, inner, op, outer).map(|_| inner))
    })
}

fn undone_shift(cx: &mut Folder, node: Node) -> Option<Value> {
    let signed = node.binary()? == AShr;
    let inner = cx.as_op(node.args[0], Op::Binary(Shl)).filter(|inner| inner.args[1] == node.args[1])?;
    let lossless = inner.flags.contains(if signed { Flags::NSW } else { Flags::NUW })
        || cx.as_count(node.args[1])? + cx.needed_bits(inner.args[0], signed) <= cx.width(node.value);
    lossless.then_some(inner.args[0])
}

fn decided_by_bits(cx: &mut Folder, node: Node) -> Option<Value> {
    let [left, right, _] = node.args;
    let left_bits = cx.known_bits(left);
    let bits = match node.binary() {
        None => left_bits.zext_or_trunc(cx.width(node.value)),
        Some(AShr) if cx.sign_bits(left) == left_bits.width() => return Some(left),
        Some(op) => {
            let right_bits = cx.known_bits(right);
            for (kept, kept_bits, other) in [(left, &left_bits, &right_bits), (right, &right_bits, &left_bits)] {
                let unchanged = match op {
                    And => kept_bits.zeros.or(&other.ones),
                    Or => kept_bits.ones.or(&other.zeros),
                    _ => break,
                };
                if unchanged.is_all_ones() {
                    return Some(kept);
                }
            }
            left_bits.binary(op, Flags::empty(), &right_bits)
        }
    };
    Some(cx.number(node.ty, bits.as_constant()?.clone()))
}

fn decided_select(cx: &mut Folder, select: Node) -> Option<Value> {
    let [condition, yes, no] = select.args;
    if yes == no || cx.is_int(condition, 1) || cx.is_poison(no) {
        return Some(yes);
    }
    if cx.is_int(condition, 0) || cx.is_undef_or_poison(condition) || cx.is_poison(yes) {
        return Some(no);
    }
    let is_or_equals = |arm: Value, bit| arm == condition || cx.is_int(arm, bit);
    (cx.ty(condition) == select.ty && is_or_equals(yes, 1) && is_or_equals(no, 0)).then_some(condition)
}

/// Only a constant can also stand for an undefined edge, since an instruction need not be defined along it.
fn decided_phi(cx: &mut Folder, phi: Node) -> Option<Value> {
    let others = || cx.incoming(phi).filter(|&value| value != phi.value);
    let chosen = others().find(|&value| !cx.is_poison(value)).or_else(|| others().next())?;
    others().all(|value| value == chosen || chosen.as_inst().is_none() && cx.is_poison(value)).then_some(chosen)
}

fn needless_freeze(cx: &mut Folder, freeze: Node) -> Option<Value> {
    cx.is_well_defined(freeze.args[0]).then_some(freeze.args[0])
}

fn extract_of_insert_value(cx: &mut Folder, extract: Node) -> Option<Value> {
    let wanted = cx.operands(extract);
    let mut whole = wanted[0];
    for _ in 0..crate::opt::limits::INSERTS {
        let insert = cx.operands(cx.as_op(whole, Op::InsertValue)?);
        if insert[2..].iter().zip(&wanted[1..]).all(|(written, read)| written == read) {
            return (insert[2..] == wanted[1..]).then_some(insert[1]);
        }
        whole = insert[0];
    }
    None
}
