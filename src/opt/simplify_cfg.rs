//! Simplifies control flow: decides branches, joins straight lines, skips empty blocks and turns small diamonds into
//! selects. A block whose address is taken stays.

use hashbrown::HashSet;

use super::{Context, cfg};
use crate::analysis::Graph;
use crate::edit::{BlockMap, Editor};
use crate::ir::*;

/// Each round undoes one level of nested conditions; deeper ones stay branches.
const MAX_ROUNDS: usize = 8;
/// The most instructions of one arm that are run whether or not it is taken.
const MAX_HOISTED: usize = 2;
/// The most selects that replace one branch.
const MAX_SELECTS: usize = 2;

type Step = fn(&mut Editor, &Graph) -> usize;

const STEPS: [(Step, &str); 3] = [
    (join_lines, "Number of blocks joined to their predecessor"),
    (form_selects, "Number of branches turned into selects"),
    (skip_empty_blocks, "Number of empty blocks removed"),
];

pub fn run(cx: &mut Context) {
    for _ in 0..MAX_ROUNDS {
        cfg::prune(cx);
        let mut changed = false;
        for (step, what) in STEPS {
            let graph = cx.editor.graph();
            let count = step(&mut cx.editor, &graph);
            cx.count(what, count);
            changed |= count > 0;
        }
        if !changed {
            break;
        }
    }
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

fn join_lines(editor: &mut Editor, graph: &Graph) -> usize {
    let (mut heads, mut pairs) = (BlockMap::new(), Vec::new());
    for block in graph.order().iter().map(|&node| Block::from_u32(node)) {
        if let Some(from) = only_way_in(editor, graph, block).filter(|&from| jump_target(editor, from) == Some(block)) {
            let head = heads[from].expand().unwrap_or(from);
            heads[block] = head.into();
            pairs.push((head, block));
        }
    }
    editor.join_blocks(&pairs);
    pairs.len()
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
            let is_small = function
                .insts_of(from)
                .enumerate()
                .all(|(index, inst)| function[inst].op == Op::Br || index < MAX_HOISTED && can_hoist(function, inst));
            only_way_in(function, graph, from).filter(|_| is_small)
        }
    };
    let head = head_of(Block::from_u32(first)).filter(|&head| Some(head) == head_of(Block::from_u32(second)))?;
    let is_scalar = |ty: Type| ty.is_int() || ty.is_ptr() || ty.is_float();
    let few_phis =
        function.phis(join).enumerate().all(|(index, phi)| index < MAX_SELECTS && is_scalar(function[phi].ty));
    (few_phis && first != second && function[function.last(head)?].op == Op::CondBr).then_some(head)
}

fn form_selects(function: &mut Editor, graph: &Graph) -> usize {
    let joins = graph.order().iter().map(|&node| Block::from_u32(node));
    let diamonds: Vec<(Block, Block)> =
        joins.filter_map(|join| Some((diamond_head(function, graph, join)?, join))).collect();
    for &(head, join) in &diamonds {
        let branch = function.terminator(head);
        let &[condition, yes, no] = function.operands(branch) else { unreachable!("a diamond starts at a branch") };
        for arm in [yes, no].into_iter().filter_map(Value::as_block).filter(|&arm| arm != join) {
            while let Some(inst) = function.first(arm).filter(|&inst| can_hoist(function, inst)) {
                function.move_to(inst, Position::Before(branch));
            }
            function.clear(arm);
        }
        let source_if_true = if yes == join.into() { head.into() } else { yes };
        for phi in function.phis(join).collect::<Vec<_>>() {
            let &[first, from, second, _] = function.operands(phi) else { unreachable!("a join has two edges") };
            let operands = if from == source_if_true { [condition, first, second] } else { [condition, second, first] };
            let select = function.create(Op::Select, function[phi].ty, &operands, function[phi].span);
            function.set_name(select, function[phi].name);
            function.set_flags(select, function[phi].flags);
            function.insert(select, Position::Before(branch));
            function.set_operands(phi, &[select.into(), head.into()]);
        }
    }
    if !diamonds.is_empty() {
        function.drop_empty_blocks();
        function.make_jumps(&diamonds);
    }
    diamonds.len()
}

/// Whether an `!llvm.loop` node holds more than itself and the loop's place in the source, which `-g` gives any loop.
fn has_loop_hints(node: Item) -> bool {
    node.tuple().is_some_and(|items| items.into_iter().skip(1).any(|item| !item.is_location()))
}

/// A block with phis takes over an edge only from an empty block with one way in, which has no other edge to it.
fn skip_empty_blocks(editor: &mut Editor, graph: &Graph) -> usize {
    let (module, function) = (editor.module, &**editor);
    let (mut targets, mut sources) = (BlockMap::new(), BlockMap::new());
    let has_phis = |block: Block| function.phis(block).next().is_some();
    let joins = graph.order().iter().filter(|&&node| has_phis(Block::from_u32(node)));
    let mut edges: HashSet<(u32, u32)> =
        joins.flat_map(|&to| graph.predecessors(to).iter().map(move |&from| (from, to))).collect();
    let is_empty = |block: Block| {
        let jump = function.first(block).filter(|&inst| function[inst].op == Op::Br);
        let hints = |jump| function.attachment(module, jump, "llvm.loop").filter(|&node| has_loop_hints(node));
        jump.is_some_and(|jump| hints(jump).is_none()) && function.blocks[block].address_label.is_none()
    };
    for &node in graph.order()[1..].iter().rev() {
        let block = Block::from_u32(node);
        let Some(next) = jump_target(function, block).filter(|_| is_empty(block)) else { continue };
        if has_phis(next) {
            let from = only_way_in(function, graph, block).filter(|&from| !is_empty(from));
            let is_branch = |from: &Block| matches!(function[function.terminator(*from)].op, Op::CondBr | Op::Switch);
            sources[block] = from.filter(is_branch).filter(|from| edges.insert((from.as_u32(), next.as_u32()))).into();
            targets[block] = sources[block].map(|_| next).into();
        } else if graph.rank(next.as_u32()) > graph.rank(node) || !is_empty(next) {
            targets[block] = targets[next].expand().unwrap_or(next).into();
        }
    }
    let count = targets.values().filter(|target| target.is_some()).count();
    if count > 0 {
        editor.skip_blocks(&targets, &sources);
    }
    count
}
