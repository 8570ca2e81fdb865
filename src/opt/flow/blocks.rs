//! The steps that remove blocks and edges.

use smallvec::SmallVec;

use super::{Flow, Parts};
use crate::edit::{Editor, distinct};
use crate::ir::*;
use crate::opt::{cfg, limits};

pub fn remove_if_unreachable(flow: &mut Flow, block: Block) -> Option<()> {
    let editor = &flow.editor;
    let is_cut_off = editor.predecessors(block).iter().all(|&from| from == block);
    (is_cut_off && block != editor.entry() && editor.blocks[block].address_label.is_none()).then_some(())?;
    flow.revisit_around(block);
    flow.editor.delete_block(block);
    Some(())
}

pub fn decide_branch(flow: &mut Flow, block: Block) -> Option<()> {
    let target = cfg::only_target(flow.editor, flow.editor.terminator(block))?;
    flow.jump_only(block, target);
    Some(())
}

pub fn join_successor(flow: &mut Flow, block: Block) -> Option<()> {
    let next = flow.editor.jump_target(block).filter(|&next| flow.editor.only_way_in(next) == Some(block))?;
    flow.editor.absorb(block, next);
    flow.revisit_around(block);
    Some(())
}

/// Cuts off what follows a call that never returns. A branch need not lead to a block that is only `unreachable`,
/// or that assumes what is false on its way there.
pub fn avoid_unreachable(flow: &mut Flow, block: Block) -> Option<()> {
    let editor = &mut *flow.editor;
    let (facts, end) = (editor.facts(), editor.terminator(block));
    if !matches!(editor[end].op, Op::Unreachable) {
        // Only the last call is looked at, so that a visit takes constant time.
        let last = editor
            .previous(end)
            .filter(|&last| matches!(editor[last].op, Op::Call(_)) && !cfg::is_musttail(editor, last))?;
        facts.call_facts(last).promises.contains(Promises::NO_RETURN).then_some(())?;
        flow.revisit_around(block);
        flow.editor.cut_off_from(end);
        return Some(());
    }
    let is_assume = |inst: Inst| editor.intrinsic(editor.module, inst) == Some(Intrinsic::Assume);
    let is_refuted =
        |inst: Inst| is_assume(inst) && editor.as_int(editor.call_args(inst)[0]).is_some_and(ApInt::is_zero);
    let is_harmless = |inst: Inst| facts.is_removable(inst) || facts.is_lifetime_marker(inst) || is_assume(inst);
    editor.insts_of(block).take_while(|&inst| inst != end && !is_refuted(inst)).all(is_harmless).then_some(())?;
    let mut is_changed = false;
    for from in distinct(editor.predecessors(block).iter().copied()) {
        let end = flow.editor.terminator(from);
        match (flow.editor[end].op, flow.editor.operands(end)) {
            (Op::Br, _) => {
                flow.revisit_around(from);
                flow.editor.cut_off_from(end);
            }
            (Op::CondBr, &[_, yes, no]) if yes != no => {
                flow.set_exit(from, Op::Br, &[if yes == block.into() { no } else { yes }])
            }
            (Op::Switch, operands) if operands[2..].contains(&block.into()) => {
                let cases = operands[2..].chunks_exact(2).filter(|case| case[1] != block.into());
                let kept: Vec<Value> = operands[..2].iter().chain(cases.flatten()).copied().collect();
                flow.set_exit(from, Op::Switch, &kept);
            }
            _ => continue,
        }
        is_changed = true;
    }
    is_changed.then_some(())
}

/// Whether an `!llvm.loop` node holds more than itself and the loop's place in the source, which `-g` gives any loop.
fn has_loop_hints(editor: &Editor, end: Inst) -> bool {
    let items = editor.attachment(editor.module, end, "llvm.loop").and_then(Item::tuple);
    items.is_some_and(|items| items.into_iter().skip(1).any(|item| !item.is_location()))
}

/// What `phi` takes when control goes from `from` through `block`, which has only phis, to the phi's block.
pub fn value_through(function: &Function, phi: Inst, block: Block, from: Block) -> Value {
    let value = function.incoming_from(phi, block);
    value
        .as_inst()
        .filter(|&own| function.block_of(own) == Some(block))
        .map_or(value, |own| function.incoming_from(own, from))
}

/// Leads edges past a block that only jumps, and whose phis only feed those of its target.
pub fn skip_if_empty(flow: &mut Flow, block: Block) -> Option<()> {
    let editor = &*flow.editor;
    let (next, end) = (editor.jump_target(block)?, editor.terminator(block));
    (editor.previous(end).is_none_or(|last| matches!(editor[last].op, Op::Phi)) && next != block).then_some(())?;
    (editor.blocks[block].address_label.is_none() && !flow.headers.contains(block)).then_some(())?;
    (!flow.preheaders.contains(block) || !flow.headers.contains(next)).then_some(())?;
    let (sources, has_phis) = (editor.predecessors(block), editor.phis(next).next().is_some());
    let (is_late, has_hints) = (flow.parts.contains(Parts::LATE), has_loop_hints(editor, end));
    // The hints would pass to a branch that may go back to another loop's header too.
    let is_shared = |&from: &Block| editor.successors(from).any(|to| flow.headers.contains(to));
    (!has_hints || is_late && !sources.iter().any(is_shared)).then_some(())?;
    let keeps_loop = flow.headers.contains(next) && !is_late;
    let is_large = has_phis && sources.len().max(editor.predecessors(next).len()) > limits::EDGES_PER_BLOCK;
    (!(is_large || keeps_loop && sources.len() > 1)).then_some(())?;
    let feeds_next = |phi: Inst| {
        editor
            .uses(phi.into())
            .all(|used| editor.block_of(used.user) == Some(next) && editor.place_of_use(used) == block)
    };
    editor.phis(block).all(feeds_next).then_some(())?;
    let can_skip = |&from: &Block| {
        let agrees = |phi: Inst| editor.incoming_from(phi, from) == value_through(editor, phi, block, from);
        let is_plain = match editor[editor.terminator(from)].op {
            Op::Br | Op::CondBr => true,
            Op::Switch => editor.operands(editor.terminator(from)).len() <= 2 * limits::CASES_SEARCHED,
            Op::Invoke(_) => !has_phis,
            _ => false,
        };
        let would_lend_hints = keeps_loop && has_loop_hints(editor, editor.terminator(from));
        is_plain
            && !would_lend_hints
            && (!has_phis || !editor.predecessors(next).contains(&from) || editor.phis(next).all(agrees))
    };
    let skipping: SmallVec<[Block; 4]> = distinct(sources.iter().copied()).into_iter().filter(can_skip).collect();
    // The copies of a block's phis would go on each edge, where they were made once.
    let is_whole = sources.iter().all(|from| skipping.binary_search(from).is_ok());
    (!skipping.is_empty() && (is_whole || editor.first(block) == Some(end))).then_some(())?;
    flow.revisit_around(block);
    flow.editor.carry_records(block, &skipping);
    for from in skipping {
        flow.editor.retarget(from, block, next, |function, phi| value_through(function, phi, block, from));
        flow.editor.pass_loop_hints(end, flow.editor.terminator(from));
    }
    is_whole.then(|| flow.editor.delete_block(block));
    Some(())
}
