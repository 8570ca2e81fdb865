//! Simplifies counters: joins equal ones, works out what they are after the loop, and tests them for equality.

use super::counters::{Counter, Test, guards_of};
use super::{Nest, Shape, widen};
use crate::edit::{Editor, Use};
use crate::ir::*;
use crate::opt::{Context, limits};

pub fn simplify(cx: &mut Context, nest: &Nest, shape: &Shape) {
    let editor = &mut cx.editor;
    for phi in editor.phis(shape.header).take(limits::COUNTERS).collect::<Vec<_>>() {
        cx.log.count("Number of equal counters joined", count_from_behind(editor, shape, phi).is_some().into());
    }
    let mut counters = Counter::all(editor, shape);
    counters.truncate(limits::COUNTERS);
    for (index, own) in counters.iter().enumerate() {
        let is_twin = |other: &&Counter| {
            (other.start, other.step) == (own.start, own.step) && editor.block_of(other.phi).is_some()
        };
        if let Some(twin) = counters[..index].iter().find(is_twin) {
            editor.set_flags(twin.next, editor[twin.next].flags & editor[own.next].flags);
            editor.replace(own.phi, twin.phi.into());
            cx.log.count("Number of equal counters joined", 1);
        }
    }
    counters.retain(|counter| editor.block_of(counter.phi).is_some());
    let replaced = replace_final_values(editor, nest, shape, &counters).unwrap_or(0);
    cx.log.count("Number of values after a loop worked out before it", replaced);
}

/// Rotating `while (n--)` leaves a phi that is always one step behind a counter. It becomes the only counter.
fn count_from_behind(editor: &mut Editor, shape: &Shape, behind: Inst) -> Option<()> {
    editor.block_of(behind)?;
    let ahead = Counter::of(editor, shape, editor.incoming_from(behind, shape.latch?).as_inst()?)?;
    let (first, add) = (ahead.start.as_inst()?, Op::Binary(BinaryOp::Add));
    let &[start, step] = editor.operands_if(ahead.start, add)? else { return None };
    (start == editor.incoming_from(behind, shape.preheader)
        && editor.operands_if(ahead.next.into(), add)? == [ahead.phi.into(), step])
    .then_some(())?;
    let (flags, ty) = (editor[first].flags & editor[ahead.next].flags, editor[behind].ty);
    let next = editor.at_start(shape.header).op(add, flags, ty, &[behind.into(), step]);
    editor.replace(ahead.phi, next);
    Some(())
}

/// That pays if the loop then has no need of the counter, or no work left at all.
fn replace_final_values(editor: &mut Editor, nest: &Nest, shape: &Shape, counters: &[Counter]) -> Option<usize> {
    let outside = |editor: &Editor, inst: Inst| -> Vec<Use> {
        editor
            .uses(inst.into())
            .filter(|used| editor.block_of(used.user).is_some_and(|block| !nest.contains(shape, block)))
            .collect()
    };
    counters
        .iter()
        .any(|own| !outside(editor, own.phi).is_empty() || !outside(editor, own.next).is_empty())
        .then_some(())?;
    let (test, guards) = (Test::only(editor, nest, shape)?, guards_of(editor, nest, shape));
    test.is_countable(editor, &guards).then_some(())?;
    let is_idle = shape.insts(editor).all(|inst| editor[inst].op.is_terminator() || editor.facts().is_removable(inst));
    let is_cheap = test.counter.step.unsigned_abs().is_power_of_two();
    let (mut turns, mut replaced) = (None, 0);
    for counter in counters {
        for (inst, more) in [(counter.phi, 0), (counter.next, counter.step)] {
            let uses = outside(editor, inst);
            let is_spare = [counter.phi, counter.next]
                .into_iter()
                .all(|own| editor.use_count(own.into()) as usize == outside(editor, own).len() + 1);
            if uses.is_empty() || !(is_idle || is_spare && is_cheap) {
                continue;
            }
            let mut emit = editor.at_end(shape.preheader);
            let turns = *turns.get_or_insert_with(|| test.back_edges(&mut emit, &guards));
            let last = counter.after(&mut emit, turns);
            let value = if emit.editor[inst].ty.is_ptr() {
                emit.offset(last, more)
            } else {
                emit.binary_int(BinaryOp::Add, last, more.into())
            };
            uses.into_iter().for_each(|used| editor.set_operand(used, value));
            replaced += 1;
        }
    }
    Some(replaced)
}

pub fn finish(cx: &mut Context, nest: &Nest, shape: &Shape) {
    let is_equality = test_for_equality(&mut cx.editor, nest, shape).is_some();
    cx.log.count("Number of loop tests made tests of equality", is_equality.into());
    for phi in cx.editor.phis(shape.header).take(limits::COUNTERS).collect::<Vec<_>>() {
        let is_widened = widen::widen(&mut cx.editor, nest, shape, phi).is_some();
        cx.log.count("Number of counters widened", is_widened.into());
    }
}

/// The back end can then test whichever address the loop steps along, and drop the counter.
fn test_for_equality(editor: &mut Editor, nest: &Nest, shape: &Shape) -> Option<()> {
    let test = Test::at(editor, nest, shape, shape.latch?).filter(|test| test.predicate != IntPredicate::Ne)?;
    (editor.use_count(test.compare.into()) == 1).then_some(())?;
    let past = test.final_distance(editor, &guards_of(editor, nest, shape))?;
    // The number past the bound may wrap round to the start, in a loop that some other exit ends in time.
    (past == 0 || test.is_after_step).then_some(())?;
    let end = editor.at_end(shape.preheader).binary_int(BinaryOp::Add, test.bound, past.into());
    let stays_if = editor.branch_of(test.block)?.1 != test.exit;
    let tested = if test.is_after_step { test.counter.next } else { test.counter.phi };
    editor.salvage(test.compare);
    editor.move_to(test.compare, Position::Before(editor.terminator(test.block)));
    editor.set_op(test.compare, Op::ICmp(if stays_if { IntPredicate::Ne } else { IntPredicate::Eq }));
    editor.set_flags(test.compare, Flags::empty());
    editor.set_operands(test.compare, &[tested.into(), end]);
    Some(())
}
