//! Simplifies control flow, by a table of steps that each change a few blocks. A block is tried again when a step has
//! changed it or a neighbour. A block whose address is taken stays, and loops keep their headers.

mod blocks;
mod common;
mod exceptions;
pub mod sccp;
mod selects;
mod switches;
mod tables;
mod threading;

use std::collections::VecDeque;

use bitflags::bitflags;
use cranelift_entity::EntitySet;

use super::conditions::Conditions;
use super::{Context, Goal, cfg, limits};
use crate::edit::Editor;
use crate::ir::*;

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Parts: u8 {
        /// Removes and joins blocks, and makes selects and switches.
        const TIDY = 1;
        const THREAD = 1 << 1;
        /// What would hide something from other passes: tables, shared tails, and no more blocks kept for loops.
        const LATE = 1 << 2;
    }
}

/// Changes the code at one block, if it can.
type Step = fn(&mut Flow, Block) -> Option<()>;

#[rustfmt::skip]
const STEPS: [(Parts, Step, &str); 15] = [
    (Parts::all(), blocks::remove_if_unreachable, "Number of unreachable blocks removed"),
    (Parts::all(), blocks::decide_branch, "Number of branches decided"),
    (Parts::all(), blocks::join_successor, "Number of blocks joined to their predecessor"),
    (Parts::TIDY, exceptions::drop_needless_unwinding, "Number of invokes made calls"),
    (Parts::TIDY, blocks::avoid_unreachable, "Number of edges to undefined behaviour removed"),
    (Parts::THREAD, threading::thread, "Number of jumps threaded"),
    (Parts::TIDY, blocks::skip_if_empty, "Number of empty blocks removed"),
    (Parts::TIDY, common::hoist, "Number of branches whose arms began alike"),
    (Parts::TIDY, switches::join_tests, "Number of tests of one value joined"),
    (Parts::TIDY, switches::simplify, "Number of switches simplified"),
    (Parts::TIDY, selects::form_selects, "Number of branches turned into selects"),
    (Parts::TIDY, selects::join_conditions, "Number of branches joined"),
    (Parts::LATE, tables::look_up, "Number of switches turned into tables"),
    (Parts::LATE, common::sink, "Number of joins whose arms ended alike"),
    (Parts::LATE, common::merge_twins, "Number of blocks replaced by an equal one"),
];

struct Flow<'a, 'f> {
    editor: &'a mut Editor<'f>,
    parts: Parts,
    goal: Goal,
    /// The blocks that a retreating edge led to at the start.
    headers: EntitySet<Block>,
    waiting: VecDeque<Block>,
    is_waiting: EntitySet<Block>,
    conditions: Conditions,
    /// How many more instructions threading may copy, and blocks it may search.
    fuel: usize,
}

impl Flow<'_, '_> {
    fn revisit(&mut self, block: Block) {
        if self.is_waiting.insert(block) {
            self.waiting.push_back(block);
        }
    }

    /// Revisits `block` and its neighbours.
    fn revisit_around(&mut self, block: Block) {
        let sources = self.editor.predecessors(block).iter().copied().take(limits::EDGES_PER_BLOCK);
        for near in self.editor.successors(block).chain(sources).chain([block]) {
            if self.is_waiting.insert(near) {
                self.waiting.push_back(near);
            }
        }
    }

    /// Gives `block` another terminator, and erases whatever only the old one needed.
    fn set_exit(&mut self, block: Block, op: Op, operands: &[Value]) {
        let tested = self.editor.operands(self.editor.terminator(block)).first().and_then(|tested| tested.as_inst());
        self.revisit_around(block);
        self.editor.set_exit(block, op, operands);
        tested.filter(|&tested| self.editor.is_dead(tested)).map(|tested| self.editor.erase_with_operands(tested));
    }

    fn jump_only(&mut self, block: Block, target: Block) {
        self.set_exit(block, Op::Br, &[target.into()]);
    }
}

pub fn run(cx: &mut Context, parts: Parts) {
    if cx.editor.order.len() == 1 {
        return;
    }
    cfg::remove_unreachable(cx);
    let (graph, edits, block_count) = (cx.editor.graph(), cx.editor.edits(), cx.editor.blocks.len());
    let mut flow = Flow {
        fuel: limits::THREADING_FUEL * (cx.editor.insts.len() + 100),
        editor: &mut cx.editor,
        parts,
        goal: cx.goal,
        headers: EntitySet::new(),
        waiting: VecDeque::with_capacity(graph.order().len()),
        is_waiting: EntitySet::with_capacity(block_count),
        conditions: Conditions::default(),
    };
    graph.retreating_edges().for_each(|(_, to)| _ = flow.headers.insert(Block::from_u32(to)));
    graph.order().iter().for_each(|&node| flow.revisit(Block::from_u32(node)));
    let mut visits = limits::VISITS_PER_BLOCK * graph.order().len();
    while let Some(block) = flow.waiting.pop_front() {
        flow.is_waiting.remove(block);
        while flow.editor.first(block).is_some() && visits > 0 {
            visits -= 1;
            let mut steps = STEPS.iter().filter(|(needed, ..)| needed.intersects(parts));
            let Some((.., what)) = steps.find(|(_, step, _)| step(&mut flow, block).is_some()) else { break };
            cx.log.count(what, 1);
        }
    }
    cx.log.count("Number of functions that used up their visits", usize::from(visits == 0));
    if cx.editor.edits() != edits {
        cx.editor.drop_empty_blocks();
        cfg::remove_unreachable(cx);
    }
    if cx.editor.blocks.len() > block_count {
        cx.editor.arrange_blocks();
    }
}
