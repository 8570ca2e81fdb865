//! Loop-invariant code motion: what a loop does not change is computed before it.
//!
//! An instruction that could fault moves only if it was sure to run on the first turn.

use super::{Nest, Parts, Shape, must_progress, promotion, reassociate};
use crate::analysis::Effect;
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::memory::{Aliasing, Place};
use crate::opt::{Context, limits, promote};

/// The instructions of one loop that touch memory.
pub struct Accesses {
    /// Plain loads and stores.
    pub plain: Vec<(Inst, Place)>,
    /// Whatever else may read or write.
    pub others: Vec<Inst>,
}

impl Accesses {
    /// `None` if there are too many.
    pub fn of(editor: &Editor, aliasing: &mut Aliasing, shape: &Shape, only_writes: bool) -> Option<Accesses> {
        let (facts, mut found) = (editor.facts(), Accesses { plain: Vec::new(), others: Vec::new() });
        let least = if only_writes { Effect::Writes } else { Effect::Reads };
        let touches = |inst: Inst| editor[inst].op.call().is_some() || !editor[inst].op.is_terminator();
        for inst in shape.insts(editor).filter(|&inst| facts.effect(inst) >= least && touches(inst)) {
            (found.plain.len() + found.others.len() < limits::LOOP_ACCESSES).then_some(())?;
            match facts.is_plain_access(inst) {
                true => found.plain.push((inst, aliasing.place_of(editor, inst))),
                false => found.others.push(inst),
            }
        }
        Some(found)
    }

    fn may_write(&self, editor: &Editor, aliasing: &mut Aliasing, place: &Place) -> bool {
        self.others.iter().any(|&inst| aliasing.access(editor, inst, place, ModRef::Write).writes())
            || self.plain.iter().any(|(_, own)| aliasing.may_alias(editor, own, place))
    }
}

/// Whether a `mustprogress` loop may go on for ever by doing `inst`.
fn is_progress(editor: &Editor, inst: Inst) -> bool {
    let facts = editor.facts();
    facts.effect(inst) == Effect::Writes
        && !facts.is_plain_access(inst)
        && editor.intrinsic(editor.module, inst).is_none()
}

/// Calls `visit` on each instruction of the loop itself, in order, with whether it is sure to run on the first turn.
pub fn each_with_certainty(
    editor: &mut Editor,
    nest: &Nest,
    shape: &Shape,
    mut visit: impl FnMut(&mut Editor, Inst, bool),
) {
    let latches: Vec<Block> =
        editor.predecessors(shape.header).iter().copied().filter(|&from| from != shape.preheader).collect();
    let mut gets_here = latches.len() <= limits::EDGES_PER_BLOCK;
    for &block in &shape.blocks {
        let is_own = nest.tree.of(block.as_u32()) == shape.id;
        let is_on_every_path = gets_here && latches.iter().all(|&latch| nest.dominates(block, latch));
        let mut next = editor.first(block).filter(|_| is_own || gets_here);
        while let Some(inst) = next {
            next = editor.next(inst);
            let may_leave = gets_here && (editor.facts().may_leave(inst) || !is_own && is_progress(editor, inst));
            is_own.then(|| visit(editor, inst, gets_here && is_on_every_path));
            gets_here &= !may_leave;
        }
        let end = editor.terminator(block);
        let goes_back = |to: Block| nest.tree.place(to.as_u32()) <= nest.tree.place(block.as_u32());
        let may_stay_away = |to: Block| {
            !nest.contains(shape, to) || goes_back(to) && (to == shape.header || !must_progress(editor, end))
        };
        gets_here = gets_here && editor[end].op.call().is_none() && !editor.successors(block).any(may_stay_away);
    }
}

pub fn run(cx: &mut Context, nest: &Nest, parts: Parts) {
    let (mut aliasing, mut promoted) = (Aliasing::new(cx.editor.module, cx.memory), 0);
    // A value that was kept in a register would be stale when `setjmp` returns again.
    let moves_memory = parts.contains(Parts::HOIST) && !cx.calls_setjmp();
    for shape in &nest.shapes {
        let mut writes: Option<Option<Accesses>> = None;
        each_with_certainty(&mut cx.editor, nest, shape, |editor, inst, is_certain| {
            let is_invariant = |operand: &Value| nest.is_invariant(editor, shape, *operand);
            if editor[inst].op.is_terminator() || editor[inst].op == Op::Phi {
                return;
            }
            if !editor.operands(inst).iter().all(is_invariant) {
                let is_regrouped =
                    parts.contains(Parts::REGROUP) && reassociate::regroup(editor, nest, shape, inst).is_some();
                return cx.log.count("Number of expressions regrouped", is_regrouped.into());
            }
            let facts = editor.facts();
            let can_move = match (facts.effect(inst), editor[inst].op) {
                (Effect::None, _) => parts.contains(Parts::HOIST) && (is_certain || facts.is_speculatable(inst)),
                (Effect::Reads, Op::Load(_)) if moves_memory && facts.is_plain_access(inst) => {
                    let place = aliasing.place_of(editor, inst);
                    (is_certain || place.address.can_always_load(facts, inst))
                        && (Aliasing::is_constant(editor, &place)
                            || (writes
                                .get_or_insert_with(|| Accesses::of(editor, &mut aliasing, shape, true))
                                .as_ref())
                            .is_some_and(|writes| !writes.may_write(editor, &mut aliasing, &place)))
                }
                // If such a call never returns, nothing can tell what the first turn stored before it.
                (Effect::Reads | Effect::Control, Op::Call(_)) if moves_memory && is_certain => {
                    let known = facts.call_facts(inst);
                    let is_quiet = known.memory == MemoryEffects::NONE && known.promises.contains(Promises::NO_UNWIND);
                    let copies = (0..editor.call_args(inst).len())
                        .any(|arg| facts.argument_kinds(inst, arg).has(AttrKind::ByVal));
                    !known.promises.contains(Promises::FRESH_RESULT)
                        && (is_quiet || known.promises.contains(Promises::GOES_ON))
                        && (known.memory == MemoryEffects::NONE && !copies
                            || (writes
                                .get_or_insert_with(|| Accesses::of(editor, &mut aliasing, shape, true))
                                .as_ref())
                            .is_some_and(|writes| {
                                let reads = |(_, place): &(Inst, Place)| {
                                    aliasing
                                        .access(editor, inst, &Place { size: Place::ANYWHERE, ..*place }, ModRef::Read)
                                        .reads()
                                };
                                writes.others.is_empty() && !writes.plain.iter().any(reads)
                            }))
                }
                _ => false,
            };
            if can_move {
                editor.hoist(inst, Position::Before(editor.terminator(shape.preheader)));
                cx.log.count("Number of instructions hoisted", 1);
                cx.log.remark(editor[inst].span, || {
                    ("hoisted out of a loop".into(), "the loop does not change this".into())
                });
            }
        });
        promoted += if moves_memory { promotion::promote(cx, &mut aliasing, nest, shape) } else { 0 };
    }
    if promoted > 0 {
        promote::mem2reg::run(cx);
    }
}
