//! Jump threading: where the way into a small block decides its branch, that way gets a copy of the block, which jumps.
//!
//! The condition is worked out in the values that hold on the edge. A phi of the block stands for what it takes there,
//! and no other instruction of the block is mistaken for the value that it had on an earlier turn of a loop.

use smallvec::SmallVec;

use super::{Flow, Parts};
use crate::edit::{Editor, distinct};
use crate::ir::*;
use crate::opt::conditions::{Conditions, logic_operands};
use crate::opt::{Goal, limits};

struct Edge<'a, 'f> {
    editor: &'a Editor<'f>,
    conditions: &'a Conditions,
    from: Block,
    block: Block,
}

impl Edge<'_, '_> {
    /// The value at the end of `from` that `value` is in `block`.
    fn translated(&self, value: Value) -> Option<Value> {
        match value.as_inst().filter(|&inst| self.editor.block_of(inst) == Some(self.block)) {
            Some(inst) => matches!(self.editor[inst].op, Op::Phi).then(|| self.editor.incoming_from(inst, self.from)),
            None => Some(value),
        }
    }

    /// The number that the integer `value` is in `block`.
    fn number(&self, value: Value, depth: u32) -> Option<ApInt> {
        let (editor, facts) = (self.editor, self.editor.facts());
        let bit = |truth: bool| ApInt::new(1, truth.into());
        if let Some(known) = self.translated(value) {
            let constant = self.conditions.equal_constant(facts, known).unwrap_or(known);
            let found = editor.as_int(constant).cloned().or_else(|| self.conditions.truth(known).map(bit));
            if found.is_some() || known != value {
                return found;
            }
        }
        let inst = value.as_inst().filter(|&inst| depth > 0 && editor[inst].ty.is_int())?;
        let (Instruction { op, flags, ty, .. }, operands) = (&editor[inst], editor.operands(inst));
        // The operands of an earlier block's instruction may be older values of this block's phis.
        let is_own = editor.block_of(inst) == Some(self.block);
        (is_own || operands.iter().all(|&operand| editor.home_of(operand) != Some(self.block))).then_some(())?;
        let operand = |index: usize| self.number(operands[index], depth - 1);
        for is_and in [true, false] {
            let Some(sides) = logic_operands(editor, value, is_and) else { continue };
            let sides = sides.map(|side| self.number(side, depth - 1).map(|bit| bit.is_one()));
            return if sides.contains(&Some(!is_and)) { Some(bit(!is_and)) } else { sides[0].and(sides[1]).map(bit) };
        }
        match *op {
            Op::ICmp(predicate) => match (self.translated(operands[0]), self.translated(operands[1])) {
                (Some(left), Some(right)) if left == right => Some(bit(predicate.holds(std::cmp::Ordering::Equal))),
                (Some(left), Some(right)) => self.conditions.decide(facts, predicate, left, right).map(bit),
                _ => Some(bit(int_compare(predicate, &operand(0)?, &operand(1)?))),
            },
            Op::Binary(op) => int_binary(op, *flags, &operand(0)?, &operand(1)?),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                int_cast(op, *flags, &operand(0)?, ty.int_bits()?)
            }
            _ => None,
        }
    }
}

/// Adds `value` to `inputs` unless it is a constant, and likewise what a compare, a cast or logic makes it from.
fn add_inputs(editor: &Editor, value: Value, depth: u32, inputs: &mut SmallVec<[Value; 8]>) {
    inputs.extend(value.as_const().is_none().then_some(value));
    if let Some(inst) = value
        .as_inst()
        .filter(|&inst| depth > 0 && matches!(editor[inst].op, Op::ICmp(_) | Op::Cast(_) | Op::Binary(_) | Op::Select))
    {
        editor.operands(inst).iter().for_each(|&operand| add_inputs(editor, operand, depth - 1, inputs));
    }
}

/// Where `block`, whose branch depends on `inputs`, goes when it is entered from `from`. That edge counts, and the few
/// that must come just before it.
fn target_from(flow: &mut Flow, from: Block, block: Block, inputs: &[Value]) -> Option<Block> {
    let (editor, conditions) = (&*flow.editor, &mut flow.conditions);
    conditions.undo_to(0);
    let is_phi = |input: Value| editor.home_of(input) == Some(block) && editor.operands_if(input, Op::Phi).is_some();
    let on_edge =
        |&input: &Value| input.as_inst().filter(|_| is_phi(input)).map_or(input, |phi| editor.incoming_from(phi, from));
    let known: SmallVec<[Value; 8]> = inputs.iter().map(on_edge).collect();
    let is_relevant = |source: Block| {
        let end = editor.terminator(source);
        let mut tested = SmallVec::new();
        matches!(editor[end].op, Op::CondBr | Op::Switch)
            .then(|| add_inputs(editor, editor.operands(end)[0], 2, &mut tested));
        tested.iter().any(|value| known.contains(value))
    };
    let before = |&(from, _): &(Block, Block)| Some((editor.only_way_in(from).filter(|_| from != block)?, from));
    for (from, to) in std::iter::successors(Some((from, block)), before).take(limits::THREADING_EDGES) {
        is_relevant(from).then(|| conditions.take_edge(editor, from, to));
    }
    (conditions.mark() > 0 || known[..] != *inputs).then_some(())?;
    let end = editor.terminator(block);
    editor.target_for(end, &Edge { editor, conditions, from, block }.number(editor.operands(end)[0], 3)?)
}

/// How many instructions a copy of `block` would add, if that is no more than `most`.
fn copying_cost(editor: &Editor, block: Block, most: usize) -> Option<usize> {
    let condition = editor.operands(editor.terminator(block))[0];
    let body = std::iter::successors(editor.previous(editor.terminator(block)), |&inst| editor.previous(inst));
    let cost = |inst: Inst| match editor[inst].op {
        _ if condition == inst.into() || editor.facts().is_lifetime_marker(inst) => 0,
        Op::Call(_) => 4,
        op if op.is_pad() || matches!(op, Op::Alloca { .. }) => most + 1,
        _ => 1,
    };
    let mut body = body.take_while(|&inst| !matches!(editor[inst].op, Op::Phi)).enumerate();
    body.try_fold(0, |sum, (index, inst)| {
        Some(sum + cost(inst)).filter(|&sum| sum <= most && index < limits::STRAIGHT_STEPS)
    })
}

pub fn thread(flow: &mut Flow, block: Block) -> Option<()> {
    let editor = &*flow.editor;
    let (end, edges) = (editor.terminator(block), editor.predecessors(block));
    (matches!(editor[end].op, Op::CondBr | Op::Switch) && !flow.headers.contains(block)).then_some(())?;
    ((2..=limits::EDGES_PER_BLOCK).contains(&edges.len()) && editor.operands(end).len() <= 2 * limits::CASES_SEARCHED)
        .then_some(())?;
    let cost = copying_cost(editor, block, if flow.goal == Goal::Speed { limits::THREADED_INSTRUCTIONS } else { 1 })?;
    let (sources, mut inputs) = (distinct(edges.iter().copied()), SmallVec::new());
    add_inputs(editor, editor.operands(end)[0], 3, &mut inputs);
    flow.fuel = flow.fuel.checked_sub(edges.len())?;
    let mut decided: SmallVec<[(Block, Block); 4]> = SmallVec::new();
    for &from in &sources {
        if matches!(flow.editor[flow.editor.terminator(from)].op, Op::Br | Op::CondBr | Op::Switch | Op::Invoke(_)) {
            // A second way back to a header would hide the loop's counter.
            let target = target_from(flow, from, block, &inputs)
                .filter(|&to| to != block && (flow.parts.contains(Parts::LATE) || !flow.headers.contains(to)));
            decided.extend(target.map(|target| (from, target)));
        }
    }
    let target = decided.first()?.1;
    decided.retain(|pair| pair.1 == target);
    if decided.len() == sources.len() {
        flow.jump_only(block, target);
        return Some(());
    }
    flow.editor.can_clone(block).then_some(())?;
    let crowds = flow.editor.successors(block).map(|next| flow.editor.predecessors(next).len());
    let crowd: usize = crowds.filter(|&edges| edges > limits::EDGES_PER_BLOCK).sum();
    flow.fuel = flow.fuel.saturating_sub(crowd / limits::EDGES_PER_THREADING_STEP);
    flow.revisit_around(block);
    let entries: SmallVec<[(Block, Block); 4]> = decided.iter().map(|&(from, _)| (from, block)).collect();
    let copies = flow.editor.copy_region(&[block], &entries);
    let copy = copies.block(block);
    flow.editor.jump_only(copy, target);
    let searched = flow.editor.merge_copies(&[block], &[copies]);
    flow.fuel = flow.fuel.saturating_sub(searched + limits::THREADING_FUEL * cost);
    for block in [copy, block] {
        let (mut last, editor) = (flow.editor.last(block), &mut *flow.editor);
        while let Some(inst) = last {
            last = editor.previous(inst);
            editor.is_dead(inst).then(|| editor.erase_dead(inst));
        }
        editor.remove_trivial_phis(editor.phis(block).collect(), |_| false);
    }
    flow.revisit_around(copy);
    Some(())
}
