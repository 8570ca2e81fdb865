//! Regroups sums and addresses, so that the operands that a loop does not change are combined before it.

use super::{Nest, Shape};
use crate::edit::Editor;
use crate::ir::*;

/// `(x op a) op b = x op (a op b)`, where only `x` changes in the loop.
pub fn regroup(editor: &mut Editor, nest: &Nest, shape: &Shape, outer: Inst) -> Option<()> {
    use BinaryOp::*;
    let (Instruction { op, flags, ty, .. }, &[left, right]) = (editor[outer].clone(), editor.operands(outer)) else {
        return None;
    };
    let is_fixed = |value: Value| nest.is_invariant(editor, shape, value);
    let split = |left: Value, right: Value| {
        if is_fixed(right) { Some((left, right)) } else { is_fixed(left).then_some((right, left)) }
    };
    let (inner, second) = split(left, right)?;
    let inner = inner.as_inst().filter(|&inner| editor.use_count(inner.into()) == 1)?;
    let &[inner_left, inner_right] = editor.operands(inner) else { return None };
    let (inner_op, inner_flags, (varying, first)) =
        (editor[inner].op, editor[inner].flags, split(inner_left, inner_right)?);
    // A constant costs nothing where it is, and an address can often take it in.
    (!is_fixed(varying) && (first.as_const().is_none() || second.as_const().is_none())).then_some(())?;
    match (op, inner_op) {
        (Op::Binary(Add | Mul | And | Or | Xor), _) if op == inner_op && second.as_const().is_none() => {
            // The sum would lose the `nsw` that lets a counter be widened.
            let is_extended =
                editor.users(outer.into()).any(|user| matches!(editor[user].op, Op::Cast(CastOp::SExt | CastOp::ZExt)));
            (!is_extended).then_some(())?;
            let kept = if op == Op::Binary(Add) { flags & inner_flags & Flags::NUW } else { Flags::empty() };
            let fixed = editor.at_end(shape.preheader).op(op, kept, ty, &[second, first]);
            editor.set_operands(outer, &[varying, fixed]);
            editor.set_flags(outer, kept);
        }
        (Op::GetElementPtr { .. }, Op::GetElementPtr { .. })
            if inner_left == first && left == inner.into() && second.as_const().is_none() && ty.is_ptr() =>
        {
            let fixed = editor.at_end(shape.preheader).op(op, Flags::empty(), ty, &[first, second]);
            editor.set_op(outer, inner_op);
            editor.set_operands(outer, &[fixed, varying]);
            editor.set_flags(outer, Flags::empty());
        }
        _ => return None,
    }
    editor.erase_dead(inner);
    Some(())
}
