//! The control flow around the vector loops.
//!
//! ```text
//! preheader ──few turns──┐
//! checks ─────failed─────┤
//! each vector loop       │
//! last ──turns left── resume ── scalar loop
//!   └────────────────────────── exit
//! ```

use super::body::Stage;
use super::checks::{Checks, compare};
use super::{Candidate, Plan, hints};
use crate::edit::{Editor, Use};
use crate::ir::{IntPredicate::*, *};

fn outside_uses(editor: &Editor, candidate: Candidate, inst: Inst) -> Vec<Use> {
    editor.uses(inst.into()).filter(|used| candidate.is_invariant(editor, used.user.into())).collect()
}

/// Whether later code uses only what the last turn would hand to another. The vector loop works those out anyway.
pub fn has_only_carried_results(editor: &Editor, candidate: Candidate) -> bool {
    let is_carried = |inst: Inst| editor.users(inst.into()).any(|user| candidate.is_header_phi(editor, user));
    candidate.shape.insts(editor).all(|inst| is_carried(inst) || outside_uses(editor, candidate, inst).is_empty())
}

struct Builder<'a, 'e, 'f> {
    editor: &'e mut Editor<'f>,
    candidate: Candidate<'a>,
    plan: &'a Plan,
    /// The block that the next part goes in. Its terminator is a stand-in.
    block: Block,
}

pub fn build(editor: &mut Editor, candidate: Candidate, plan: &Plan) {
    let (Candidate { shape, latch, .. }, is_whole) = (candidate, plan.turns.is_whole);
    let start_of = |editor: &Editor, phi: Inst| editor.incoming_from(phi, shape.preheader);
    editor.add_loop_hint(editor.terminator(latch), editor.terminator(latch), hints::DONE);

    let mut builder = Builder { editor, candidate, plan, block: shape.preheader };
    let [checked, entered] = ["vector.check", "vector.entry"].map(|name| builder.new_block(name));
    let emit = &mut builder.editor.at_end(shape.preheader);
    let back_edges = plan.turns.emit_back_edges(emit, candidate);
    // If this wraps, it is too few.
    let turns = emit.binary_int(BinaryOp::Add, back_edges, is_whole.into());
    let is_short = compare(emit, Ult, turns, plan.least_turns as i64);
    let emit = &mut builder.editor.at_end(checked);
    let checks = Checks::new(emit, candidate, &plan.memory, back_edges);
    let fails = checks.emit_failure(emit, plan.stages[0]).unwrap_or_else(|| emit.editor.int(Type::I1, 0));

    let mut done = builder.editor.int(builder.editor.type_of(turns), 0);
    let mut values: Vec<Value> = plan.phis.carried.iter().map(|own| start_of(builder.editor, own.phi)).collect();
    builder.block = entered;
    builder.editor.forget_assignments(&shape.blocks, Position::Before(builder.editor.terminator(entered)));
    for &lanes in &plan.stages {
        (done, values) = builder.stage(lanes, &checks.starts, turns, done, values);
    }
    let (editor, last) = (builder.editor, builder.block);
    let mut ends: Vec<(Inst, Value)> = plan.phis.carried.iter().map(|own| own.phi).zip(values).collect();
    ends.extend(plan.phis.counters.iter().map(|own| (own.phi, own.after(&mut editor.at_end(last), done))));

    let starts: Vec<Value> = ends.iter().map(|&(phi, _)| start_of(editor, phi)).collect();
    let resume = editor.gather_edges(&[shape.preheader], shape.header);
    editor.set_exit(shape.preheader, Op::CondBr, &[is_short, resume.into(), checked.into()]);
    editor.set_exit(checked, Op::CondBr, &[fails, resume.into(), entered.into()]);
    let exit = is_whole.then(|| own_exit(editor, candidate));
    match exit {
        Some(exit) => {
            let is_finished = editor.at_end(last).icmp(Eq, done, turns);
            editor.set_exit(last, Op::CondBr, &[is_finished, exit.into(), resume.into()]);
        }
        None => editor.jump_only(last, resume),
    }
    for (&(phi, end), start) in ends.iter().zip(starts) {
        let entries = [start, shape.preheader.into(), start, checked.into(), end, last.into()];
        let merged = editor.add_phi(resume, phi, editor[phi].ty, &entries);
        let next = editor.incoming_from(phi, latch);
        editor.set_operands(phi, &[merged.into(), resume.into(), next, latch.into()]);
    }
    if let Some(exit) = exit {
        merge_results(editor, candidate, exit, last, &ends);
    }
}

/// A block with no phis on the only edge that leaves the loop.
fn own_exit(editor: &mut Editor, Candidate { nest, shape, latch }: Candidate) -> Block {
    let exit = nest.exits(editor, shape)[0];
    editor.gather_edges(&[latch], exit)
}

/// Gives later code its values from whichever loop did the last turn.
fn merge_results(editor: &mut Editor, candidate: Candidate, exit: Block, last: Block, ends: &[(Inst, Value)]) {
    let mut merged = Vec::new();
    for &(phi, end) in ends {
        let next = editor.incoming_from(phi, candidate.latch);
        let is_own = |inst: &Inst| !candidate.is_invariant(editor, next) && merged.iter().all(|(own, _)| own != inst);
        let Some(inst) = next.as_inst().filter(is_own) else { continue };
        let uses = outside_uses(editor, candidate, inst);
        if !uses.is_empty() {
            let result = editor.add_phi(exit, inst, editor[inst].ty, &[next, candidate.latch.into(), end, last.into()]);
            uses.into_iter().for_each(|used| editor.set_operand(used, result.into()));
            merged.push((inst, result));
        }
    }
    editor.bypass_records(&candidate.shape.blocks, &merged);
}

impl Builder<'_, '_, '_> {
    /// A block that leads nowhere yet.
    fn new_block(&mut self, name: &str) -> Block {
        let block = self.editor.append_block(None);
        let end =
            self.editor.create_for(self.editor.terminator(self.candidate.latch), Op::Unreachable, Type::VOID, &[]);
        self.editor.insert(end, Position::End(block));
        if !self.editor.name(self.editor.blocks[self.candidate.shape.header].name).is_empty() {
            self.editor.rename(block.into(), name.as_bytes());
        }
        block
    }

    /// Adds a vector loop that goes on after `done` of the `turns`, with these values of the carried phis. Returns the
    /// same two for the code after it.
    fn stage(
        &mut self,
        lanes: u32,
        starts: &[Value],
        turns: Value,
        done: Value,
        values: Vec<Value>,
    ) -> (Value, Vec<Value>) {
        let [before, body, after, join] =
            ["vector.ph", "vector.body", "vector.end", "vector.join"].map(|name| self.new_block(name));
        let (editor, plan, guard) = (&mut *self.editor, self.plan, std::mem::replace(&mut self.block, join));
        let end = editor.at_end(guard).binary_int(BinaryOp::And, turns, -i128::from(lanes));
        let is_sure = lanes == plan.stages[0] && plan.least_turns >= lanes.into();
        let is_idle = if is_sure { editor.int(Type::I1, 0) } else { editor.at_end(guard).icmp(Eq, end, done) };
        editor.set_exit(guard, Op::CondBr, &[is_idle, join.into(), before.into()]);
        editor.jump_only(before, body);
        editor.set_exit(body, Op::CondBr, &[is_idle, body.into(), after.into()]);
        editor.jump_only(after, join);
        let pointers = vec![Vec::new(); starts.len()];
        let (ends, next) = Stage { plan, lanes, starts, before, body, after, done, stepped: Vec::new(), pointers }
            .emit(editor, &values);
        let goes_on = editor.at_end(body).icmp(Ne, next, end);
        editor.set_operand(Use { user: editor.terminator(body), index: 0 }, goes_on);
        editor.add_loop_hint(editor.terminator(self.candidate.latch), editor.terminator(body), hints::DONE);
        let merged = plan.phis.carried.iter().zip(values).zip(ends).map(|((own, start), end)| {
            editor.add_phi(join, own.phi, editor[own.phi].ty, &[start, guard.into(), end, after.into()]).into()
        });
        (end, merged.collect())
    }
}
