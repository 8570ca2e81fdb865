//! Moves a branch on what a loop does not change in front of the loop, and gives each way a copy of the loop.

use super::counters::guards_of;
use super::{Nest, Shape, may_grow};
use crate::edit::Use;
use crate::ir::*;
use crate::opt::{Context, limits};

pub fn unswitch(cx: &mut Context, nest: &Nest, shape: &Shape) -> Option<()> {
    let editor = &cx.editor;
    let is_fixed = |&block: &Block| {
        editor.branch_of(block).is_some_and(|(condition, yes, no)| {
            yes != no && condition.as_const().is_none() && nest.is_invariant(editor, shape, condition)
        })
    };
    // Where every turn would leave the loop one way, that way's copy is no loop.
    let always_exits = |&block: &Block| {
        shape.latch.is_some_and(|latch| nest.dominates(block, latch)) && nest.is_exiting(editor, shape, block)
    };
    let candidates = || shape.blocks.iter().copied().filter(is_fixed);
    let block = candidates().find(always_exits).or_else(|| candidates().next())?;
    let (condition, ..) = editor.branch_of(block)?;
    let is_at_top = block == shape.header && always_exits(&block);
    let size = shape.copying_cost(
        editor,
        if is_at_top { limits::UNROLLED_INSTRUCTIONS } else { limits::UNSWITCHED_INSTRUCTIONS },
    )?;
    let goes_on = |block: &Block| !editor.insts_of(*block).any(|inst| editor.facts().may_leave(inst));
    let straight = std::iter::successors(Some(shape.header), |&block| editor.jump_target(block));
    let is_sure_to_run = straight.take(shape.blocks.len()).take_while(goes_on).any(|own| own == block);
    // A `freeze` would hide from later passes what the condition says.
    let needs_freezing = !is_sure_to_run
        && !editor.facts().is_well_defined(condition)
        && guards_of(editor, nest, shape).truth(condition).is_none();
    may_grow(cx, size).then_some(())?;

    let (editor, head) = (&mut cx.editor, shape.preheader);
    let chosen = if needs_freezing {
        editor.at_end(head).instruction(Op::Freeze, Flags::empty(), Type::I1, &[condition]).into()
    } else {
        condition
    };
    let own_entry = editor.gather_edges(&[head], shape.header);
    let copy_entry = editor.append_block(None);
    editor.end_with_jump(copy_entry, shape.header, editor.terminator(head));
    editor.copy_entries(shape.header, own_entry, copy_entry);
    editor.set_exit(head, Op::CondBr, &[chosen, own_entry.into(), copy_entry.into()]);
    let branches: Vec<Block> = shape
        .blocks
        .iter()
        .copied()
        .filter(|&block| editor.branch_of(block).is_some_and(|branch| branch.0 == condition))
        .collect();
    let copies = [editor.copy_region(&shape.blocks, &[(copy_entry, shape.header)])];
    editor.merge_copies(&shape.blocks, &copies);
    for (block, truth) in branches.into_iter().flat_map(|block| [(block, 1), (copies[0].block(block), 0)]) {
        let truth = editor.int(Type::I1, truth);
        editor.set_operand(Use { user: editor.terminator(block), index: 0 }, truth);
    }
    cx.log.remark(editor[editor.terminator(block)].span, || {
        ("moved a branch out of a loop".into(), "the loop does not change its condition".into())
    });
    Some(())
}
