//! Edits to control flow that several passes share: deciding branches, and removing what they cut off.

use super::Context;
use super::aliases::Aliases;
use crate::analysis::{Dominators, Graph};
use crate::ir::*;

/// Makes branches that can go only one way plain, and removes unreachable code. Returns the graph that is left.
pub fn prune(cx: &mut Context) -> Graph {
    let decided = decide_branches(cx);
    remove_unreachable(cx, decided)
}

/// The first half of [`prune`]. If it finds any branch, the caller must go on to the second.
pub fn decide_branches(cx: &mut Context) -> bool {
    let mut decided = 0;
    for index in 0..cx.function.order.len() {
        let terminator = terminator(cx.function, cx.function.order[index]);
        if let Some(target) = only_target(cx.function, terminator) {
            make_jump(cx.module, cx.function, terminator, target);
            decided += 1;
        }
    }
    cx.count("Number of branches decided", decided);
    decided > 0
}

/// Removes unreachable code, and returns the graph that is left. Phis are mended even without any if `edges_changed`.
///
/// An unreachable block whose address is taken stays, with `unreachable` as its only instruction.
pub fn remove_unreachable(cx: &mut Context, edges_changed: bool) -> Graph {
    let (mut graph, before) = (Graph::of(cx.function), cx.function.order.len());
    if edges_changed || graph.order().len() < before {
        empty_unreachable(cx.function, &graph);
        graph = Graph::of(cx.function);
        drop_stale_edges(cx.function, &graph);
    }
    cx.count("Number of unreachable blocks removed", before - cx.function.order.len());
    graph
}

/// The reachable blocks in a preorder walk of the dominator tree.
pub fn dominator_order(graph: &Graph, dominators: &Dominators) -> Vec<u32> {
    let mut order = vec![0; graph.order().len()];
    graph.order().iter().for_each(|&node| order[dominators.preorder(node) as usize] = node);
    order
}

/// The first instruction from `start` on that others can be put before: past the phis, and any pad that follows them.
/// A block that ends in `catchswitch` has none.
pub fn past_leaders(function: &Function, start: Inst) -> Option<Inst> {
    let from = |first| std::iter::successors(Some(first), |&inst| function.next(inst));
    let past_phis = from(start).find(|&inst| function[inst].op != Op::Phi)?;
    let leader = from(past_phis).find(|&inst| !matches!(function[inst].op, Op::Debug(_)))?;
    match function[leader].op {
        Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. } => function.next(leader),
        _ => Some(past_phis),
    }
}

pub fn terminator(function: &Function, block: Block) -> Inst {
    function.last(block).expect("a verified block has a terminator")
}

/// The phis of `block`. Not even a debug record comes before one.
pub fn phis(function: &Function, block: Block) -> impl Iterator<Item = Inst> + '_ {
    function.insts_of(block).take_while(|&inst| function[inst].op == Op::Phi)
}

/// The one block that a conditional branch or a switch can go to.
pub fn only_target(function: &Function, terminator: Inst) -> Option<Block> {
    let target = match (function[terminator].op, function.operands(terminator)) {
        (Op::CondBr, &[_, yes, no]) if yes == no => yes,
        (Op::CondBr, &[condition, yes, no]) => [no, yes][usize::from(function.as_int(condition)?.is_one())],
        (Op::Switch, &[value, default, ref cases @ ..]) => {
            let mut cases = cases.chunks_exact(2);
            match function.as_int(value) {
                Some(_) => cases.find(|case| case[0] == value).map_or(default, |case| case[1]),
                None => cases.all(|case| case[1] == default).then_some(default)?,
            }
        }
        _ => return None,
    };
    target.as_block()
}

/// Turns a terminator into a jump. The phis of the blocks that it led to are left for the caller to mend.
pub fn make_jump(module: &Module, function: &mut Function, terminator: Inst, target: Block) {
    function[terminator].op = Op::Br;
    function.set_operands(terminator, &[target.into()]);
    keep_attachments(module, function, terminator, |kind| kind == b"dbg" || kind == b"llvm.loop");
}

/// Drops the attachments of `inst` whose kinds `keep` rejects.
pub fn keep_attachments(module: &Module, function: &mut Function, inst: Inst, keep: impl Fn(&[u8]) -> bool) {
    let all = &function.attachments[function[inst].attachments.range()];
    let is_kept = |pair: &&Attachment| keep(module.symbols.get(pair.kind));
    if all.iter().filter(is_kept).count() < all.len() {
        let kept: Vec<Attachment> = all.iter().filter(is_kept).cloned().collect();
        function[inst].attachments = Run::push(&mut function.attachments, kept);
    }
}

fn empty_unreachable(function: &mut Function, graph: &Graph) {
    let mut aliases = Aliases::default();
    let mut order = std::mem::take(&mut function.order);
    order.retain(|&block| {
        if graph.is_reachable(block.as_u32()) {
            return true;
        }
        let span = function[terminator(function, block)].span;
        while let Some(inst) = function.first(block) {
            aliases.discard(function, inst);
        }
        let stays = function.blocks[block].address_label.is_some();
        if stays {
            let end = function.create(Op::Unreachable, Type::VOID, &[], span);
            function.insert(block, end, None);
        }
        stays
    });
    function.order = order;
    aliases.apply(function);
}

/// Leaves each phi one entry for each edge that `graph` still has into its block.
fn drop_stale_edges(function: &mut Function, graph: &Graph) {
    let mut edges = vec![0u32; graph.node_count()];
    let mut kept = Vec::new();
    for &node in graph.order() {
        let predecessors = graph.predecessors(node);
        let mut next = function.first(Block::from_u32(node));
        while let Some(phi) = next.filter(|&inst| function[inst].op == Op::Phi) {
            next = function.next(phi);
            if function.operands(phi).len() == 2 * predecessors.len() {
                break;
            }
            predecessors.iter().for_each(|&from| edges[from as usize] += 1);
            kept.clear();
            for (value, from) in function.incoming(phi) {
                if let Some(fewer) = edges[from.as_u32() as usize].checked_sub(1) {
                    edges[from.as_u32() as usize] = fewer;
                    kept.extend([value, from.into()]);
                }
            }
            function.set_operands(phi, &kept);
        }
    }
}
