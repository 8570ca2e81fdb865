//! Simplifies control flow: decides branches, joins straight lines, skips empty blocks and turns small diamonds into
//! selects. A block whose address is taken stays, and debug records count for nothing.

use hashbrown::HashSet;

use super::aliases::Aliases;
use super::{Context, cfg};
use crate::analysis::Graph;
use crate::ir::*;

/// Each round undoes one level of nested conditions; deeper ones stay branches.
const MAX_ROUNDS: usize = 8;
/// The most instructions of one arm that are run whether or not it is taken.
const MAX_HOISTED: usize = 2;
/// The most selects that replace one branch.
const MAX_SELECTS: usize = 2;

type Step = fn(&Module, &mut Function, &Graph) -> usize;

const STEPS: [(Step, &str); 3] = [
    (join_lines, "Number of blocks joined to their predecessor"),
    (form_selects, "Number of branches turned into selects"),
    (skip_empty_blocks, "Number of empty blocks removed"),
];

pub fn run(cx: &mut Context) {
    for _ in 0..MAX_ROUNDS {
        let (mut graph, mut changed) = (cfg::prune(cx), false);
        for (step, what) in STEPS {
            let count = step(cx.module, cx.function, &graph);
            if count > 0 {
                cx.count(what, count);
                let kept = cx.function.order.iter().copied().filter(|&block| cx.function.first(block).is_some());
                cx.function.order = kept.collect();
                (graph, changed) = (Graph::of(cx.function), true);
            }
        }
        if !changed {
            break;
        }
    }
}

/// The instructions of `block` other than debug records.
fn work(function: &Function, block: Block) -> impl Iterator<Item = Inst> + '_ {
    function.insts_of(block).filter(|&inst| !matches!(function[inst].op, Op::Debug(_)))
}

/// Where `block` jumps to, if it ends in a plain `br`.
fn jump_target(function: &Function, block: Block) -> Option<Block> {
    let end = function.last(block).filter(|&end| function[end].op == Op::Br)?;
    function.operands(end)[0].as_block()
}

/// The only block that leads to `block`, if nothing else can name `block`.
fn only_way_in(function: &Function, graph: &Graph, block: Block) -> Option<Block> {
    let &[from] = graph.predecessors(block.as_u32()) else { return None };
    function.blocks[block].address_label.is_none().then_some(Block::from_u32(from))
}

fn empty(function: &mut Function, block: Block) {
    while let Some(inst) = function.first(block) {
        function.remove(inst);
    }
}

/// Renames the blocks that phis name by `sources`, and those that terminators name by `targets`.
fn rename_blocks(function: &mut Function, sources: &[Option<Block>], targets: &[Option<Block>]) {
    for inst in function.insts.keys() {
        let names = match function[inst].op {
            Op::Phi => sources,
            op if op.is_terminator() => targets,
            _ => continue,
        };
        for operand in function.operands_mut(inst) {
            let renamed = operand.as_block().and_then(|block| *names.get(block.as_u32() as usize)?);
            *operand = renamed.map_or(*operand, Value::from);
        }
    }
}

fn join_lines(_: &Module, function: &mut Function, graph: &Graph) -> usize {
    let (mut joined_to, mut aliases) = (vec![None; graph.node_count()], Aliases::default());
    for block in graph.order().iter().map(|&node| Block::from_u32(node)) {
        let Some(from) = only_way_in(function, graph, block) else { continue };
        let head = joined_to[from.as_u32() as usize].unwrap_or(from);
        if jump_target(function, head) != Some(block) {
            continue;
        }
        function.remove(cfg::terminator(function, head));
        while let Some(inst) = function.first(block) {
            if function[inst].op == Op::Phi {
                aliases.replace(function, inst, function.operands(inst)[0]);
            } else {
                function.remove(inst);
                function.insert(head, inst, None);
            }
        }
        joined_to[block.as_u32() as usize] = Some(head);
    }
    rename_blocks(function, &joined_to, &[]);
    aliases.apply(function);
    joined_to.iter().flatten().count()
}

/// Whether `inst` is cheap, and harmless where it was not meant to run. Poison from it stays in an unchosen arm.
fn can_hoist(function: &Function, inst: Inst) -> bool {
    use {BinaryOp::*, CastOp::*};
    let cheap = matches!(function[inst].op, Op::Binary(Add | Sub | And | Or | Xor | Shl | LShr | AShr) | Op::ICmp(_))
        || matches!(function[inst].op, Op::Cast(Trunc | ZExt | SExt | BitCast) | Op::Select | Op::GetElementPtr { .. });
    cheap && !function[inst].ty.is_vector()
}

/// The block that branches, if the two edges into `join` come from it directly or through one small arm each.
fn diamond_head(function: &Function, graph: &Graph, join: Block) -> Option<Block> {
    let &[first, second] = graph.predecessors(join.as_u32()) else { return None };
    let head_of = |from: Block| match jump_target(function, from) {
        None => Some(from),
        Some(_) => {
            let is_small = work(function, from)
                .enumerate()
                .all(|(index, inst)| function[inst].op == Op::Br || index < MAX_HOISTED && can_hoist(function, inst));
            only_way_in(function, graph, from).filter(|_| is_small)
        }
    };
    let head = head_of(Block::from_u32(first)).filter(|&head| Some(head) == head_of(Block::from_u32(second)))?;
    let is_scalar = |ty: Type| ty.is_int() || ty.is_ptr() || ty.is_float();
    let few_phis =
        cfg::phis(function, join).enumerate().all(|(index, phi)| index < MAX_SELECTS && is_scalar(function[phi].ty));
    (few_phis && first != second && function[function.last(head)?].op == Op::CondBr).then_some(head)
}

fn form_selects(module: &Module, function: &mut Function, graph: &Graph) -> usize {
    let joins = graph.order().iter().map(|&node| Block::from_u32(node));
    let diamonds: Vec<(Block, Block)> =
        joins.filter_map(|join| Some((diamond_head(function, graph, join)?, join))).collect();
    for &(head, join) in &diamonds {
        let branch = cfg::terminator(function, head);
        let &[condition, yes, no] = function.operands(branch) else { unreachable!("a diamond starts at a branch") };
        for arm in [yes, no].into_iter().filter_map(Value::as_block).filter(|&arm| arm != join) {
            for inst in work(function, arm).filter(|&inst| can_hoist(function, inst)).collect::<Vec<_>>() {
                function.remove(inst);
                function.insert(head, inst, Some(branch));
            }
            empty(function, arm);
        }
        let source_if_true = if yes == join.into() { head.into() } else { yes };
        for phi in cfg::phis(function, join).collect::<Vec<_>>() {
            let &[first, from, second, _] = function.operands(phi) else { unreachable!("a join has two edges") };
            let operands = if from == source_if_true { [condition, first, second] } else { [condition, second, first] };
            let select = function.create(Op::Select, function[phi].ty, &operands, function[phi].span);
            (function[select].name, function[select].flags) = (function[phi].name, function[phi].flags);
            function.insert(head, select, Some(branch));
            function.set_operands(phi, &[select.into(), head.into()]);
        }
        cfg::make_jump(module, function, branch, join);
    }
    diamonds.len()
}

/// Whether an `!llvm.loop` node holds more than itself and the loop's place in the source, which `-g` gives any loop.
fn has_loop_hints(module: &Module, node: &Metadata) -> bool {
    let is_location = |field| {
        let kind = module.node(field).and_then(|node| node.kind);
        kind.is_some_and(|kind| module.symbols.get(kind) == b"DILocation")
    };
    module.node(node).is_some_and(|node| node.fields.iter().skip(1).any(|(_, field)| !is_location(field)))
}

/// A block with phis takes over an edge only from an empty block with one way in, which has no other edge to it.
fn skip_empty_blocks(module: &Module, function: &mut Function, graph: &Graph) -> usize {
    let (mut targets, mut sources) = (vec![None; graph.node_count()], vec![None; graph.node_count()]);
    let has_phis = |block: Block| cfg::phis(function, block).next().is_some();
    let joins = graph.order().iter().filter(|&&node| has_phis(Block::from_u32(node)));
    let mut edges: HashSet<(u32, u32)> =
        joins.flat_map(|&to| graph.predecessors(to).iter().map(move |&from| (from, to))).collect();
    let loop_kind = module.symbols.find(b"llvm.loop");
    let is_empty = |block: Block| {
        let jump = work(function, block).next().filter(|&inst| function[inst].op == Op::Br);
        let hints = |jump| function.attachment(jump, loop_kind?).filter(|node| has_loop_hints(module, node));
        jump.is_some_and(|jump| hints(jump).is_none()) && function.blocks[block].address_label.is_none()
    };
    for &node in graph.order()[1..].iter().rev() {
        let block = Block::from_u32(node);
        let Some(next) = jump_target(function, block).filter(|_| is_empty(block)) else { continue };
        if has_phis(next) {
            let from = only_way_in(function, graph, block).filter(|&from| !is_empty(from));
            let is_branch =
                |from: &Block| matches!(function[cfg::terminator(function, *from)].op, Op::CondBr | Op::Switch);
            sources[node as usize] = from.filter(is_branch).filter(|from| edges.insert((from.as_u32(), next.as_u32())));
            targets[node as usize] = sources[node as usize].map(|_| next);
        } else if graph.rank(next.as_u32()) > graph.rank(node) || !is_empty(next) {
            targets[node as usize] = targets[next.as_u32() as usize].or(Some(next));
        }
    }
    rename_blocks(function, &sources, &targets);
    let skipped = function.blocks.keys().zip(targets).filter(|(_, target)| target.is_some());
    skipped.map(|(block, _)| empty(function, block)).count()
}
