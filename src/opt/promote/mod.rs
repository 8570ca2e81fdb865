//! Scalar replacement of aggregates: cuts stack slots into pieces that `mem2reg` can promote, and promotes them.
//!
//! A slot is cut wherever an access to it starts or ends. An access that spans several pieces is done piece by piece,
//! so poison never spreads from one field to the next. A slot whose address escapes or is indexed by a variable stays.

mod aggregates;
pub mod mem2reg;
mod rewrite;
mod slots;
mod survey;

pub use mem2reg::single_element;
pub use survey::is_plain_bytes;

use super::{Context, cfg, limits};
use crate::ir::*;

pub fn run(cx: &mut Context) {
    cfg::remove_unreachable(cx);
    let (mut slots, mut wholes) = (Vec::new(), Vec::new());
    for inst in cx.editor.all_insts() {
        if let Op::Alloca { .. } = cx.editor[inst].op {
            slots.push(inst);
        } else if aggregates::is_whole(&cx.editor, inst) {
            wholes.push(inst);
        }
    }
    aggregates::split(cx, wholes);
    if slots.is_empty() {
        return;
    }
    slots::move_to_entry(cx, slots);
    // A pointer that is held in a slot shows only once that slot is promoted.
    for round in 0..limits::PROMOTION_ROUNDS {
        let edits = cx.editor.edits();
        mem2reg::run(cx);
        if round > 0 && cx.editor.edits() == edits || !split_slots(cx) {
            return;
        }
    }
    mem2reg::run(cx);
}

/// Tells whether it changed anything.
fn split_slots(cx: &mut Context) -> bool {
    let (edits, editor) = (cx.editor.edits(), &mut cx.editor);
    let mut pending: Vec<Inst> =
        editor.insts_of(editor.entry()).filter(|&inst| single_element(editor, inst).is_some()).collect();
    pending.reverse();
    let mut fuel = limits::PROMOTION_ROUNDS * pending.len();
    while let Some(alloca) = pending.pop().filter(|_| fuel > 0) {
        fuel -= 1;
        if editor.block_of(alloca).is_none() || mem2reg::is_promotable(editor, alloca) {
            continue;
        }
        slots::load_before_choosing(editor, alloca);
        if let Some(plan) = survey::plan(editor, alloca) {
            pending.extend(rewrite::apply(editor, &plan));
            cx.log.count("Number of allocas split", 1);
        }
    }
    editor.edits() != edits
}
