//! The form that the passes want a loop in: one block outside leads to its header and nowhere else, and only the loop
//! leads to the blocks that it exits to. An edge that cannot take a block leaves its loop without that form.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::analysis::{Dominators, Loops};
use crate::edit::{Editor, distinct};
use crate::ir::*;
use crate::opt::limits;

pub struct Shape {
    pub id: u32,
    pub header: Block,
    pub preheader: Block,
    /// The source of the back edge, if there is just one.
    pub latch: Option<Block>,
    /// Those of inner loops too, in reverse postorder.
    pub blocks: Vec<Block>,
    pub is_innermost: bool,
}

/// The loops of a function, as they were when it was made.
pub struct Nest {
    pub tree: Rc<Loops>,
    pub dominators: Rc<Dominators>,
    /// The loops that have a preheader and not too many levels inside, each after those inside it.
    pub shapes: Vec<Shape>,
}

/// Which loops are given exits of their own.
#[derive(Clone, Copy, PartialEq)]
pub enum Exits {
    AsTheyAre,
    /// Those whose stores may move there.
    ForStores,
    All,
}

/// How many levels of loops each has inside it.
fn heights(tree: &Loops) -> Vec<usize> {
    let mut heights = vec![0; tree.loops.len()];
    for (id, own) in tree.loops.iter().enumerate().skip(1).rev() {
        heights[own.parent as usize] = heights[own.parent as usize].max(heights[id] + 1);
    }
    heights
}

fn blocks_of(tree: &Loops, id: u32) -> Vec<Block> {
    tree.nodes(id).iter().map(|&node| Block::from_u32(node)).collect()
}

/// Leads the edges into `block` whose sources pass `test` through a block of their own, if they can take one.
fn gather(editor: &mut Editor, block: Block, test: impl Fn(Block) -> bool) {
    let sources = distinct(editor.predecessors(block).iter().copied().filter(|&from| test(from)));
    let can_move = |&from: &Block| {
        editor.can_redirect(from, block) && !matches!(editor[editor.terminator(from)].op, Op::CallBr(_))
    };
    if sources.iter().all(can_move) {
        editor.gather_edges(&sources, block);
    }
}

fn preheader_of(editor: &Editor, tree: &Loops, id: u32) -> Option<Block> {
    let mut entries = editor
        .predecessors(Block::from_u32(tree.get(id).header))
        .iter()
        .filter(|from| !tree.contains(id, from.as_u32()));
    entries.next().copied().filter(|&only| entries.next().is_none() && editor.jump_target(only).is_some())
}

impl Nest {
    /// Gives the loops their form. Every block is reachable.
    pub fn new(editor: &mut Editor, exits: Exits) -> Nest {
        let tree = editor.loops();
        for (id, _) in (0..).zip(heights(&tree)).skip(1).filter(|&(_, height)| height < limits::LOOP_LEVELS) {
            let is_inside = |block: Block| tree.contains(id, block.as_u32());
            if preheader_of(editor, &tree, id).is_none() {
                gather(editor, Block::from_u32(tree.get(id).header), |from| !is_inside(from));
            }
            let own = if exits == Exits::AsTheyAre {
                SmallVec::new()
            } else {
                editor.exits_of(&blocks_of(&tree, id), is_inside)
            };
            let stores = || {
                tree.nodes(id)
                    .iter()
                    .flat_map(|&node| editor.insts_of(Block::from_u32(node)))
                    .any(|inst| matches!(editor[inst].op, Op::Store(_)))
            };
            let is_wanted = exits == Exits::All || (1..=limits::PROMOTION_EXITS).contains(&own.len()) && stores();
            for exit in own.into_iter().filter(|_| is_wanted) {
                if !editor.predecessors(exit).iter().all(|&from| is_inside(from))
                    && editor.predecessors(exit).len() <= limits::EDGES_PER_BLOCK
                {
                    gather(editor, exit, is_inside);
                }
            }
        }
        let (tree, dominators) = (editor.loops(), editor.dominators());
        let heights = heights(&tree);
        let shape = |id: u32| {
            let header = Block::from_u32(tree.get(id).header);
            let mut latches = editor.predecessors(header).iter().filter(|from| tree.contains(id, from.as_u32()));
            let latch = latches.next().copied().filter(|_| latches.next().is_none());
            let (preheader, is_innermost) = (preheader_of(editor, &tree, id)?, heights[id as usize] == 0);
            Some(Shape { id, header, preheader, latch, blocks: blocks_of(&tree, id), is_innermost })
        };
        let ids = (1..tree.loops.len() as u32).rev().filter(|&id| heights[id as usize] < limits::LOOP_LEVELS);
        Nest { shapes: ids.filter_map(shape).collect(), tree, dominators }
    }

    #[inline]
    pub fn contains(&self, shape: &Shape, block: Block) -> bool {
        self.tree.contains(shape.id, block.as_u32())
    }

    /// Whether the loop does not compute `value`.
    #[inline]
    pub fn is_invariant(&self, function: &Function, shape: &Shape, value: Value) -> bool {
        function.home_of(value).is_none_or(|home| !self.contains(shape, home))
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.dominators.dominates(above.as_u32(), below.as_u32())
    }

    pub fn exits(&self, editor: &Editor, shape: &Shape) -> SmallVec<[Block; 4]> {
        editor.exits_of(&shape.blocks, |block| self.contains(shape, block))
    }

    pub fn is_exiting(&self, function: &Function, shape: &Shape, block: Block) -> bool {
        function.successors(block).any(|to| !self.contains(shape, to))
    }

    /// The block that the loop leaves from, if there is just one.
    pub fn only_exiting(&self, function: &Function, shape: &Shape) -> Option<Block> {
        let mut exiting = shape.blocks.iter().copied().filter(|&block| self.is_exiting(function, shape, block));
        exiting.next().filter(|_| exiting.next().is_none())
    }

    /// Whether the loop has no cycle but through its header.
    pub fn is_simple(&self, function: &Function, shape: &Shape) -> bool {
        let goes_on = |from: Block, to: Block| {
            to == shape.header
                || !self.contains(shape, to)
                || self.tree.place(to.as_u32()) > self.tree.place(from.as_u32())
        };
        shape.is_innermost && shape.blocks.iter().all(|&from| function.successors(from).all(|to| goes_on(from, to)))
    }
}

impl Shape {
    pub fn insts<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Inst> + 'a {
        self.blocks.iter().flat_map(|&block| function.insts_of(block))
    }

    /// Whether the loop can be copied, and is no longer than `most` instructions; if so, its length.
    pub fn copying_cost(&self, editor: &Editor, most: usize) -> Option<usize> {
        let cost = |inst: Inst| match editor[inst].op {
            Op::IndirectBr | Op::CallBr(_) | Op::Alloca { .. } => most + 1,
            Op::Phi | Op::Br => 0,
            _ if editor.facts().is_lifetime_marker(inst) => 0,
            Op::Call(_) | Op::Invoke(_) => editor.operands(inst).len() + 1,
            _ => 1,
        };
        let size = self.insts(editor).try_fold(0, |sum, inst| Some(sum + cost(inst)).filter(|&sum| sum <= most))?;
        self.blocks.iter().all(|&block| editor.can_clone(block)).then_some(size)
    }
}

/// A loop with one back edge and no other cycle.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub nest: &'a Nest,
    pub shape: &'a Shape,
    pub latch: Block,
}

impl<'a> Candidate<'a> {
    pub fn of(function: &Function, nest: &'a Nest, shape: &'a Shape) -> Option<Candidate<'a>> {
        Some(Candidate { nest, shape, latch: shape.latch.filter(|_| nest.is_simple(function, shape))? })
    }

    pub fn is_invariant(self, function: &Function, value: Value) -> bool {
        self.nest.is_invariant(function, self.shape, value)
    }

    /// Whether a turn can go round without running `inst`.
    pub fn is_conditional(self, function: &Function, inst: Inst) -> bool {
        function.block_of(inst).is_some_and(|block| !self.nest.dominates(block, self.latch))
    }

    pub fn is_header_phi(self, function: &Function, inst: Inst) -> bool {
        function[inst].op == Op::Phi && function.block_of(inst) == Some(self.shape.header)
    }
}

/// Whether the `!llvm.loop` of the back edge `end` has a hint whose name passes `test`.
pub fn has_hint(editor: &Editor, end: Inst, test: impl Fn(&[u8]) -> bool) -> bool {
    let hints = editor.attachment(editor.module, end, "llvm.loop").and_then(Item::tuple);
    hints
        .into_iter()
        .flatten()
        .skip(1)
        .any(|hint| hint.tuple().and_then(|hint| hint.first()?.string()).is_some_and(&test))
}

/// Whether the loop whose back edge is `end` is undefined if it runs for ever with no effect.
pub fn must_progress(editor: &Editor, end: Inst) -> bool {
    has_hint(editor, end, |name| name == b"llvm.loop.mustprogress")
}
