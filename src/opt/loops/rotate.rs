//! Rotation: copies a loop's test in front of it, so that the test at the top becomes the one at the bottom.

use super::{Nest, Shape};
use crate::edit::{Editor, distinct};
use crate::ir::*;
use crate::opt::conditions::as_compare;
use crate::opt::{Context, Goal, cfg, limits};

pub fn rotate_all(cx: &mut Context, nest: &Nest) {
    let most = match cx.goal {
        Goal::Speed | Goal::Small => limits::ROTATED_INSTRUCTIONS,
        Goal::Smallest => 2,
    };
    let chosen: Vec<(&Shape, Block)> =
        nest.shapes.iter().filter_map(|shape| Some((shape, new_header(&cx.editor, nest, shape, most)?))).collect();
    let old_headers: Vec<Block> =
        chosen.iter().map(|&(shape, body)| rotate(&mut cx.editor, nest, shape, body)).collect();
    for header in old_headers {
        let editor = &mut cx.editor;
        if let Some(latch) = editor.only_way_in(header).filter(|&latch| editor.jump_target(latch).is_some()) {
            editor.absorb(latch, header);
        }
    }
    cx.editor.drop_empty_blocks();
    cx.log.count("Number of loops rotated", chosen.len());
}

/// The block that follows the header's test, if the loop is worth rotating.
fn new_header(editor: &Editor, nest: &Nest, shape: &Shape, most: usize) -> Option<Block> {
    let (_, yes, no) = editor.branch_of(shape.header)?;
    let (body, exit) = if nest.contains(shape, yes) { (yes, no) } else { (no, yes) };
    (!nest.contains(shape, exit) && body != shape.header).then_some(())?;
    // A check that ends the program is not the loop's test.
    let tests_at_bottom = |latch: Block| {
        editor.branch_of(latch).is_some()
            && editor.successors(latch).any(|to| {
                !nest.contains(shape, to) && (!cfg::is_dead_end(editor, to) || cfg::is_dead_end(editor, exit))
            })
    };
    let header = Shape { blocks: vec![shape.header], ..*shape };
    (!shape.latch.is_some_and(tests_at_bottom) && header.copying_cost(editor, most).is_some()).then_some(body)
}

/// A loop from one constant to another needs no test before its first turn.
fn decide_guard(editor: &mut Editor, guard: Block) -> Option<()> {
    let (condition, yes, no) = editor.branch_of(guard)?;
    let (predicate, left, right) = as_compare(editor, condition)?;
    let target = if int_compare(predicate, editor.as_int(left)?, editor.as_int(right)?) { yes } else { no };
    editor.jump_only(guard, target);
    Some(())
}

/// Returns the old header.
fn rotate(editor: &mut Editor, nest: &Nest, shape: &Shape, body: Block) -> Block {
    let header = shape.header;
    // A branch that goes back to an outer loop too would lend that one the hints.
    let ends_outer_turn = editor.successors(header).any(|to| nest.dominates(to, header));
    if editor.predecessors(body).len() > 1 {
        editor.gather_edges(&[header], body);
    }
    let copies = editor.copy_region(&[header], &[(shape.preheader, header)]);
    let guard = copies.block(header);
    editor.merge_copies(&[header], &[copies]);
    editor.remove_trivial_phis(editor.phis(guard).chain(editor.phis(header)).collect(), |_| false);
    decide_guard(editor, guard);
    for latch in distinct(editor.predecessors(header).iter().copied()) {
        let end = editor.terminator(latch);
        if !ends_outer_turn {
            editor.pass_loop_hints(end, editor.terminator(header));
        }
        editor.keep_attachments(end, |kind, _| kind != b"llvm.loop");
    }
    header
}
