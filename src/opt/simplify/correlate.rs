//! Uses what the branches and assumptions so far have shown: decides compares, and makes signed operations unsigned.

use smallvec::SmallVec;

use super::Walk;
use crate::edit::Use;
use crate::ir::{IntPredicate::*, *};
use crate::opt::cfg;
use crate::opt::conditions::{Bounds, as_compare, as_offset};

impl Walk<'_, '_, '_> {
    /// Notes what holds in `block`, whose only way in is from `from`, but for back edges.
    pub(super) fn enter(&mut self, from: Block, block: Block) {
        let editor = &*self.folder.editor();
        self.conditions.take_edge(editor, from, block);
        let &[first, second] = self.flow.graph.predecessors(block.as_u32()) else { return };
        let latch = Block::from_u32(if first == from.as_u32() { second } else { first });
        let Some((condition, yes, no)) = editor.branch_of(latch).filter(|_| self.flow.dominates(block, latch)) else {
            return;
        };
        let Some((predicate, left, right)) = as_compare(editor, condition).filter(|_| yes != no) else { return };
        let predicate = if yes == block { predicate } else { predicate.inverse() };
        // What a value passes on its way round the loop, and at its start, its phi passes too.
        for phi in editor.phis(block).filter(|&phi| editor.incoming(phi).any(|(_, source)| source == from)) {
            let (start, next) = (editor.incoming_from(phi, from), editor.incoming_from(phi, latch));
            let (predicate, bound) = match () {
                _ if next == left => (predicate, right),
                _ if next == right => (predicate.swapped(), left),
                _ => continue,
            };
            // No branch may have compared the start. If one of the two is poison, the other would get a false fact.
            let is_sound = |value: Value| {
                value.as_inst().is_none() || self.conditions.knows_of(value) || editor.facts().is_well_defined(value)
            };
            if start.as_const().or(bound.as_const()).is_none() && !(is_sound(start) && is_sound(bound)) {
                continue;
            }
            // A counter that goes up by one from below its bound cannot step over it.
            let tests = match (predicate, as_offset(editor, next)) {
                (Ne, Some((base, 1))) if base == phi.into() => [Some(Ult), Some(Slt)],
                (Ne, Some((base, -1))) if base == phi.into() => [Some(Ugt), Some(Sgt)],
                _ => [Some(predicate), None],
            };
            for test in tests.into_iter().flatten().filter(|_| self.flow.is_above(editor, bound, block)) {
                if self.conditions.decide(editor.facts(), test, start, bound) == Some(true) {
                    self.conditions.relate(editor, test, phi.into(), bound);
                }
            }
        }
    }

    #[inline]
    pub(super) fn use_known_operands(&mut self, user: Inst) {
        let editor = self.folder.editor();
        if matches!(editor[user].op, Op::Phi) || self.conditions.mark() == 0 {
            return;
        }
        for index in 0..editor.operands(user).len() {
            let value = editor.operands(user)[index];
            if !self.conditions.knows_of(value) {
                continue;
            }
            let truth = self.conditions.truth(value).map(|truth| editor.int(Type::I1, truth.into()));
            let is_fixed = |editor: &crate::edit::Editor| {
                matches!(editor[user].op, Op::Ret)
                    && editor.previous(user).is_some_and(|call| cfg::is_musttail(editor, call))
            };
            if let Some(constant) =
                truth.or_else(|| self.conditions.equal_constant(editor.facts(), value)).filter(|_| !is_fixed(editor))
            {
                editor.set_operand(Use { user, index }, constant);
                self.log.count("Number of operands known from a branch", 1);
            }
        }
    }

    /// Tells whether `inst` has gone, or is among the `pending` again.
    pub(super) fn correlate(&mut self, inst: Inst, is_recent: bool, pending: &mut SmallVec<[Inst; 4]>) -> bool {
        use BinaryOp::*;
        let (editor, conditions) = (self.folder.editor(), &mut self.conditions);
        if !is_recent
            && !matches!(editor[inst].op, Op::Call(_))
            && !editor.operands(inst).iter().any(|&operand| conditions.knows_of(operand))
        {
            return false;
        }
        let (facts, Instruction { op, flags, ty, .. }) = (editor.facts(), &editor[inst]);
        let (op, flags, ty, operands) = (*op, *flags, *ty, editor.operands(inst));
        let bounds = |index: usize| conditions.bounds(facts, operands[index]);
        let is_positive = |index: usize| bounds(index).is_some_and(Bounds::is_non_negative);
        let (op, flags) = match op {
            Op::ICmp(_) | Op::FCmp(_) if ty == Type::I1 => {
                let decided = match op {
                    Op::ICmp(predicate) => conditions.decide(facts, predicate, operands[0], operands[1]),
                    Op::FCmp(predicate) => conditions.decide_floats(predicate, operands[0], operands[1]),
                    _ => None,
                };
                let Some(truth) = decided else { return false };
                let truth = editor.int(ty, truth.into());
                self.replace(inst, truth);
                self.log.count("Number of compares decided", 1);
                return true;
            }
            Op::Cast(CastOp::SExt) if is_positive(0) => (Op::Cast(CastOp::ZExt), Flags::NNEG),
            Op::Cast(CastOp::ZExt) if flags.is_empty() && is_counted(editor, operands[0]) && is_positive(0) => {
                (op, Flags::NNEG)
            }
            Op::Binary(AShr) if is_positive(0) => (Op::Binary(LShr), flags),
            Op::Binary(SDiv) if is_positive(0) && is_positive(1) => (Op::Binary(UDiv), flags),
            Op::Binary(SRem) if is_positive(0) && is_positive(1) => (Op::Binary(URem), flags),
            Op::Binary(URem)
                if conditions.decide(facts, Ult, operands[0], operands[1]) == Some(true) && ty.is_int() =>
            {
                let dividend = operands[0];
                self.replace(inst, dividend);
                return true;
            }
            Op::Binary(Add) if is_counted(editor, inst.into()) => {
                let Some((counter, step)) = bounds(0).zip(bounds(1)) else { return false };
                let safe = [(false, Flags::NUW), (true, Flags::NSW)]
                    .into_iter()
                    .filter(|&(signed, _)| counter.never_wraps(Add, step, signed));
                editor.set_flags(inst, safe.fold(flags, |all, (_, flag)| all | flag));
                return false;
            }
            Op::Call(_) => return self.correlate_call(inst),
            Op::Switch => {
                self.decide_switch(inst);
                return false;
            }
            Op::CondBr => {
                self.branch_without_negation(inst);
                return false;
            }
            _ => return false,
        };
        editor.set_op(inst, op);
        editor.set_flags(inst, flags);
        self.log.count("Number of operations on numbers known not to be negative", 1);
        pending.push(inst);
        true
    }

    fn correlate_call(&mut self, call: Inst) -> bool {
        let editor = self.folder.editor();
        let Some(intrinsic) = editor.intrinsic(editor.module, call) else { return false };
        let (facts, args) = (editor.facts(), editor.call_args(call));
        if intrinsic == Intrinsic::Assume {
            self.conditions.assume(editor, args[0], true);
            return false;
        }
        let Some(picks_first) = crate::opt::fold::min_max_predicate(intrinsic).filter(|_| editor[call].ty.is_int())
        else {
            return false;
        };
        let holds = |predicate: IntPredicate| self.conditions.decide(facts, predicate, args[0], args[1]) == Some(false);
        let chosen = if holds(picks_first.swapped()) { Some(args[0]) } else { holds(picks_first).then_some(args[1]) };
        chosen.map(|chosen| self.replace(call, chosen)).is_some()
    }

    fn branch_without_negation(&mut self, branch: Inst) {
        let editor = self.folder.editor();
        let not = editor.operands(branch)[0];
        if let Some(&[condition, mask]) = editor.operands_if(not, Op::Binary(BinaryOp::Xor))
            && editor.as_int(mask).is_some_and(ApInt::is_one)
        {
            editor.invert_branch(branch, condition);
        }
    }

    /// A switch that can take only its default comes to test a constant that leads there.
    fn decide_switch(&mut self, switch: Inst) {
        let editor = self.folder.editor();
        let &[tested, _, ref cases @ ..] = editor.operands(switch) else { unreachable!("a switch has a default") };
        let Some(bounds) = self.conditions.bounds(editor.facts(), tested).filter(|_| tested.as_const().is_none())
        else {
            return;
        };
        let misses =
            |value: &ApInt| bounds.always(Ult, Bounds::exactly(value)) || bounds.always(Ugt, Bounds::exactly(value));
        if bounds.as_constant().is_some()
            || cases.iter().step_by(2).all(|&case| editor.as_int(case).is_some_and(misses))
        {
            let least = editor.int(editor.type_of(tested), bounds.unsigned.0);
            editor.set_operand(Use { user: switch, index: 0 }, least);
        }
    }
}

/// Whether `value` is a phi, or a phi plus a constant.
fn is_counted(function: &Function, value: Value) -> bool {
    function.operands_if(as_offset(function, value).map_or(value, |(base, _)| base), Op::Phi).is_some()
}
