//! Counts in the width of an address where a narrower counter is extended on every turn.
//!
//! The wide counter is the extension of the narrow one wherever that is not poison, since its step cannot wrap. The
//! same holds for each sum or product of it that cannot wrap.

use super::{Nest, Shape};
use crate::edit::{Editor, Emitter, Use};
use crate::ir::*;

/// How many operations deep a use of a counter is followed.
const MAX_DEPTH: u32 = 3;

struct Widening<'a> {
    nest: &'a Nest,
    shape: &'a Shape,
    wide: Type,
    ext: CastOp,
    /// The flag with which an operation commutes with the extension.
    exact: Flags,
}

impl Widening<'_> {
    fn is_extension(&self, editor: &Editor, used: Use) -> bool {
        let Instruction { op, flags, ty, .. } = editor[used.user];
        match op {
            Op::Cast(op) => ty == self.wide && (op == self.ext || op == CastOp::ZExt && flags.contains(Flags::NNEG)),
            Op::GetElementPtr { .. } => ty.is_ptr() && self.ext == CastOp::SExt,
            _ => false,
        }
    }

    /// Whether `used` is by an exact operation with an invariant operand, whose result is extended in the end.
    fn leads_to_extension(&self, editor: &Editor, used: Use, depth: u32) -> bool {
        let Instruction { op, flags, .. } = editor[used.user];
        let is_exact = match op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) => flags.contains(self.exact),
            Op::Binary(BinaryOp::Shl) => {
                flags.contains(self.exact) && editor.as_int(editor.operands(used.user)[1]).is_some()
            }
            _ => false,
        };
        is_exact
            && depth < MAX_DEPTH
            && editor.block_of(used.user).is_some_and(|block| self.nest.contains(self.shape, block))
            && self.nest.is_invariant(editor, self.shape, editor.operands(used.user)[1 - used.index])
            && self.is_extended(editor, used.user, depth + 1)
    }

    fn is_extended(&self, editor: &Editor, narrow: Inst, depth: u32) -> bool {
        editor
            .uses(narrow.into())
            .any(|used| self.is_extension(editor, used) || self.leads_to_extension(editor, used, depth))
    }

    fn extended(&self, editor: &mut Editor, invariant: Value) -> Value {
        editor.at_end(self.shape.preheader).cast(self.ext, invariant, self.wide)
    }

    /// A wide value fails to fit only where the narrow one was poison.
    fn narrowed(&self, emit: &mut Emitter, wide: Value, narrow: Type) -> Value {
        emit.op(Op::Cast(CastOp::Trunc), self.exact, narrow, &[wide])
    }

    /// Gives `wide` to the users of `narrow` that can take it.
    fn pass_on(&self, editor: &mut Editor, narrow: Inst, wide: Value, depth: u32) {
        for used @ Use { user, index } in editor.uses(narrow.into()).collect::<Vec<_>>() {
            let op = editor[user].op;
            let is_derived = self.leads_to_extension(editor, used, depth);
            let is_test = matches!(op, Op::ICmp(predicate) if self.ext == CastOp::SExt || !predicate.is_signed())
                && editor.block_of(user).is_some_and(|block| self.nest.contains(self.shape, block))
                && self.nest.is_invariant(editor, self.shape, editor.operands(user)[1 - index]);
            if self.is_extension(editor, used) {
                if let Op::Cast(_) = op { editor.replace(user, wide) } else { editor.set_operand(used, wide) }
            } else if is_derived || is_test {
                let mut operands = [wide; 2];
                operands[1 - index] = self.extended(editor, editor.operands(user)[1 - index]);
                if is_test {
                    editor.set_operands(user, &operands);
                    editor.set_flags(user, Flags::empty());
                } else {
                    let derived = editor.before(user).op(op, self.exact, self.wide, &operands);
                    self.pass_on(editor, user, derived, depth + 1);
                    let ty = editor[user].ty;
                    let narrowed = self.narrowed(&mut editor.before(user), derived, ty);
                    editor.replace(user, narrowed);
                }
            }
        }
    }
}

/// Widens a phi of the header that each turn adds an invariant to.
pub fn widen(editor: &mut Editor, nest: &Nest, shape: &Shape, old_phi: Inst) -> Option<()> {
    let (layout, narrow, wide) = (editor.module.types.layout(), editor[old_phi].ty, editor.index_type(Type::PTR));
    (layout.specified
        && narrow.is_int()
        && narrow.int_bits()? < wide.int_bits()?
        && layout.native_ints.contains(&wide.int_bits()?))
    .then_some(())?;
    let old_next = editor.incoming_from(old_phi, shape.latch?).as_inst()?;
    let &[left, right] = editor.operands_if(old_next.into(), Op::Binary(BinaryOp::Add))? else { return None };
    let (_, step) = [(left, right), (right, left)]
        .into_iter()
        .find(|&(own, step)| own == old_phi.into() && nest.is_invariant(editor, shape, step))?;
    let ways = [(CastOp::SExt, Flags::NSW), (CastOp::ZExt, Flags::NUW)].map(|(ext, exact)| Widening {
        nest,
        shape,
        wide,
        ext,
        exact,
    });
    let way =
        ways.iter().find(|way| editor[old_next].flags.contains(way.exact) && way.is_extended(editor, old_phi, 0))?;
    let (start, step) =
        (way.extended(editor, editor.incoming_from(old_phi, shape.preheader)), way.extended(editor, step));
    let phi = editor.add_phi(shape.header, old_phi, wide, &[start, shape.preheader.into()]);
    let next = editor.before(old_next).instruction(Op::Binary(BinaryOp::Add), way.exact, wide, &[phi.into(), step]);
    editor.add_incoming(phi, next.into(), shape.latch?);
    for (old, new) in [(old_next, next), (old_phi, phi)] {
        way.pass_on(editor, old, new.into(), 0);
        let mut emit = if old == old_phi { editor.at_start(shape.header) } else { editor.before(old) };
        let narrowed = way.narrowed(&mut emit, new.into(), narrow);
        editor.replace(old, narrowed);
    }
    Some(())
}
