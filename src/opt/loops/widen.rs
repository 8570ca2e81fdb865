//! Counts in the width of an address where a narrower counter is extended on every turn.
//!
//! The wide counter is the extension of the narrow one wherever that is not poison, since its step cannot wrap. The
//! same holds for each sum or product of it that cannot wrap.

use super::counters::Counter;
use super::{Nest, Shape};
use crate::edit::{Editor, Use};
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
                    let narrowed = editor.before(user).cast(CastOp::Trunc, derived, ty);
                    editor.replace(user, narrowed);
                }
            }
        }
    }
}

pub fn widen(editor: &mut Editor, nest: &Nest, shape: &Shape, counter: Counter) -> Option<()> {
    let (layout, narrow, wide) = (editor.module.types.layout(), editor[counter.phi].ty, editor.index_type(Type::PTR));
    (layout.specified && narrow.int_bits()? < wide.int_bits()? && layout.native_ints.contains(&wide.int_bits()?))
        .then_some(())?;
    let ways = [(CastOp::SExt, Flags::NSW), (CastOp::ZExt, Flags::NUW)].map(|(ext, exact)| Widening {
        nest,
        shape,
        wide,
        ext,
        exact,
    });
    let way = ways
        .iter()
        .find(|way| editor[counter.next].flags.contains(way.exact) && way.is_extended(editor, counter.phi, 0))?;
    let (start, step) = (way.extended(editor, counter.start), way.extended(editor, editor.operands(counter.next)[1]));
    let phi = editor.add_phi(shape.header, counter.phi, wide, &[start, shape.preheader.into()]);
    let next = editor.before(counter.next).instruction(Op::Binary(BinaryOp::Add), way.exact, wide, &[phi.into(), step]);
    editor.add_incoming(phi, next.into(), shape.latch?);
    for (old, new) in [(counter.next, next), (counter.phi, phi)] {
        way.pass_on(editor, old, new.into(), 0);
        let mut emit = if old == counter.phi { editor.at_start(shape.header) } else { editor.before(old) };
        let narrowed = emit.cast(CastOp::Trunc, new.into(), narrow);
        editor.replace(old, narrowed);
    }
    Some(())
}
