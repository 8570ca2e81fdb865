//! The steps on control flow that several passes share: deciding branches, and removing what they cut off.

use super::Context;
use crate::analysis::{Dominators, Graph};
use crate::ir::*;

/// Makes branches that can go only one way plain, and removes unreachable code. Tells whether it decided any.
pub fn prune(cx: &mut Context) -> bool {
    let function = &*cx.editor;
    let decide = |&block: &Block| Some((block, only_target(function, function.terminator(block))?));
    let jumps: Vec<(Block, Block)> = function.order.iter().filter_map(decide).collect();
    cx.editor.make_jumps(&jumps);
    cx.log.count("Number of branches decided", jumps.len());
    remove_unreachable(cx);
    !jumps.is_empty()
}

pub fn remove_unreachable(cx: &mut Context) {
    if cx.editor.order.len() == 1 {
        return;
    }
    let removed = cx.editor.remove_unreachable();
    cx.log.count("Number of unreachable blocks removed", removed);
}

/// The reachable blocks in a preorder walk of the dominator tree.
pub fn dominator_order(graph: &Graph, dominators: &Dominators) -> Vec<u32> {
    let mut order = vec![0; graph.order().len()];
    graph.order().iter().for_each(|&node| order[dominators.preorder(node) as usize] = node);
    order
}

/// The one block that a conditional branch or a switch can go to.
pub fn only_target(function: &Function, terminator: Inst) -> Option<Block> {
    let target = match (function[terminator].op, function.operands(terminator)) {
        (Op::CondBr, &[_, yes, no]) if yes == no => yes,
        (Op::CondBr | Op::Switch, &[tested, ..]) if let Some(value) = function.as_int(tested) => {
            return function.target_for(terminator, value);
        }
        (Op::Switch, &[_, default, ref cases @ ..]) => {
            cases.chunks_exact(2).all(|case| case[1] == default).then_some(default)?
        }
        _ => return None,
    };
    target.as_block()
}

pub fn is_musttail(function: &Function, inst: Inst) -> bool {
    matches!(function[inst].op, Op::Call(site) if function.calls[site].tail == Some(TailKind::MustTail))
}

/// Whether the program may rely on `inst` being a jump, so that a `ret` of its result must go on returning that.
pub fn must_jump(function: &Function, inst: Inst) -> bool {
    let Op::Call(site) = function[inst].op else { return false };
    let site = &function.calls[site];
    site.tail == Some(TailKind::MustTail) || site.tail == Some(TailKind::Tail) && site.conv.guarantees_tail_calls(false)
}

/// Whether `block` ends the program, or cannot run at all.
pub fn is_dead_end(function: &Function, block: Block) -> bool {
    function[function.terminator(block)].op == Op::Unreachable
}
