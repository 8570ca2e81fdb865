//! Landing pads and funclets, and the edges by which exceptions reach them.

use super::flow::Flow;
use super::*;

impl Checker<'_> {
    /// The first instruction of `block` that is no phi.
    fn leader(&self, block: Block) -> Option<Inst> {
        self.function.insts_of(block).find(|&inst| self.function[inst].op != Op::Phi)
    }

    fn leading_op(&self, block: Value) -> Option<Op> {
        Some(self.function[self.leader(block.as_block()?)?].op)
    }

    /// The operand of `inst` that names where it unwinds to.
    fn unwind_operand(&self, inst: Inst) -> Option<usize> {
        let last = self.function.operands(inst).len().checked_sub(1)?;
        match self.function[inst].op {
            Op::Invoke(_) | Op::CatchSwitch { to_caller: false } => Some(last),
            Op::CleanupRet if last == 1 => Some(last),
            _ => None,
        }
    }

    /// An instruction that throws, catches or unwinds.
    pub(super) fn exception_handling(&mut self, flow: &Flow, inst: Inst) {
        let Instruction { op, ty, flags, span, .. } = self.function[inst];
        if self.own().1.personality.is_none() && (op.is_pad() || op == Op::Resume) {
            let error = Diagnostic::error(span, format!("`{}` needs its function to have a `personality`", op.name()));
            self.report.add(error.related(self.own().0.span, "add `personality ptr @...` before this function's `{`"));
        }
        if op.is_pad() {
            self.pad_placement(flow, inst);
        }
        self.unwind_target(inst);
        match op {
            Op::LandingPad => {
                let (function, clauses) = (self.function, self.function.operands(inst));
                self.require(
                    !clauses.is_empty() || flags.contains(Flags::CLEANUP),
                    inst,
                    "a `landingpad` needs `cleanup`, `catch` or `filter`",
                );
                for (index, ty) in clauses.iter().map(|&clause| function.type_of(clause)).enumerate() {
                    self.require_of(
                        ty.is_ptr() || ty.kind() == TypeKind::Array,
                        inst,
                        index,
                        "`catch` needs a pointer",
                    );
                }
                self.exception_type(inst, ty);
            }
            Op::Resume => self.exception_type(inst, self.operand_type(inst, 0)),
            Op::Invoke(_) => {}
            _ => self.funclet(inst),
        }
    }

    fn exception_type(&mut self, inst: Inst, ty: Type) {
        let (first, first_type) = *self.exception.get_or_insert((inst, ty));
        if ty != first_type {
            let error = Diagnostic::error(
                self.function[inst].span,
                "every `landingpad` and `resume` of a function must have the same type",
            );
            self.report.add(
                error.related(self.function[first].span, format!("this one has `{}`", self.report.show(first_type))),
            );
        }
    }

    fn unwind_target(&mut self, inst: Inst) {
        let Some(index) = self.unwind_operand(inst) else { return };
        let target = self.function.operands(inst)[index];
        let (leader, is_invoke) = (self.leading_op(target), self.function[inst].op.call().is_some());
        if !leader.is_some_and(|op| op.is_pad() && (is_invoke || op != Op::LandingPad)) {
            let pad = if is_invoke { "a `landingpad` or another pad" } else { "a `catchswitch` or a `cleanuppad`" };
            let error = Diagnostic::error(
                self.function.operand_span(inst, index),
                format!("a block that is unwound to must start with {pad}"),
            );
            self.report.add(
                target
                    .as_block()
                    .into_iter()
                    .fold(error, |error, block| error.related(self.function.blocks[block].span, "this block does not")),
            );
        }
    }

    /// A pad leads its block, and only an exception gets there.
    fn pad_placement(&mut self, flow: &Flow, pad: Inst) {
        let (function, name) = (self.function, self.function[pad].op.name());
        let Some(block) = function.block_of(pad) else { return };
        if self.leader(block) != Some(pad) || block == function.entry() {
            self.require(
                false,
                pad,
                &format!("a `{name}` must come first in its block, after any phis, and not in the entry block"),
            );
            return;
        }
        for jump in flow.predecessors(block).filter_map(|from| function.last(from)) {
            let operands = function.operands(jump);
            let is_right = match function[pad].op {
                Op::CatchPad => {
                    function.operands(pad)[0] == jump.into()
                        && self.unwind_operand(jump).is_none_or(|index| operands[index] != block.into())
                }
                _ => operands.iter().position(|&value| value == block.into()) == self.unwind_operand(jump),
            };
            if !is_right {
                let error = Diagnostic::error(
                    function[jump].span,
                    format!("only an exception may lead to a block that starts with a `{name}`"),
                );
                return self.report.add(error.related(function[pad].span, "it leads here"));
            }
        }
    }

    fn funclet(&mut self, inst: Inst) {
        let (function, operands) = (self.function, self.function.operands(inst));
        let (op, parent) = (function[inst].op, operands[0].as_inst().map(|parent| function[parent].op));
        let (holds, need) = match op {
            Op::CatchPad => (matches!(parent, Some(Op::CatchSwitch { .. })), "a `catchswitch`"),
            Op::CatchRet => (parent == Some(Op::CatchPad), "a `catchpad`"),
            Op::CleanupRet => (parent == Some(Op::CleanupPad), "a `cleanuppad`"),
            _ => (
                matches!(parent, Some(Op::CatchPad | Op::CleanupPad)) && operands[0] != inst.into()
                    || function.constant(operands[0]) == Some(&Constant::Zero),
                "`none`, a `catchpad` or a `cleanuppad`",
            ),
        };
        self.require_of(holds, inst, 0, &format!("`{}` needs {need} here", op.name()));
        if let Op::CatchSwitch { .. } = op {
            let handlers = 1..self.unwind_operand(inst).unwrap_or(operands.len());
            self.require(!handlers.is_empty(), inst, "a `catchswitch` needs at least one handler");
            for index in handlers {
                self.require_of(
                    self.leading_op(operands[index]) == Some(Op::CatchPad),
                    inst,
                    index,
                    "a handler must start with a `catchpad`",
                );
            }
        }
    }
}
