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

bitflags! {
    /// The terminators of the blocks that a step can change.
    #[derive(Clone, Copy)]
    struct Ends: u8 {
        const JUMP = 1;
        const BRANCH = 1 << 1;
        const SWITCH = 1 << 2;
        const INVOKE = 1 << 3;
        const OTHER = 1 << 4;
        const TEST = 0b110;
    }
}

impl Ends {
    fn of(op: Op) -> Ends {
        match op {
            Op::Br => Ends::JUMP,
            Op::CondBr => Ends::BRANCH,
            Op::Switch => Ends::SWITCH,
            Op::Invoke(_) => Ends::INVOKE,
            _ => Ends::OTHER,
        }
    }
}

#[rustfmt::skip]
const STEPS: [(Parts, Ends, Step, &str); 16] = [
    (Parts::all(), Ends::all(), blocks::remove_if_unreachable, "Number of unreachable blocks removed"),
    (Parts::all(), Ends::TEST, blocks::decide_branch, "Number of branches decided"),
    (Parts::all(), Ends::JUMP, blocks::join_successor, "Number of blocks joined to their predecessor"),
    (Parts::TIDY, Ends::INVOKE, exceptions::drop_needless_unwinding, "Number of invokes made calls"),
    (Parts::TIDY, Ends::JUMP.union(Ends::OTHER), blocks::avoid_unreachable, "Number of edges to undefined behaviour removed"),
    (Parts::THREAD, Ends::TEST, threading::thread, "Number of jumps threaded"),
    (Parts::TIDY, Ends::JUMP, blocks::skip_if_empty, "Number of empty blocks removed"),
    (Parts::TIDY, Ends::BRANCH, common::hoist, "Number of branches whose arms began alike"),
    (Parts::TIDY, Ends::TEST, switches::join_tests, "Number of tests of one value joined"),
    (Parts::TIDY, Ends::SWITCH, switches::simplify, "Number of switches simplified"),
    (Parts::LATE, Ends::BRANCH, selects::join_accesses, "Number of accesses joined ahead of a branch"),
    (Parts::TIDY, Ends::BRANCH, selects::form_selects, "Number of branches turned into selects"),
    (Parts::TIDY, Ends::BRANCH, selects::join_conditions, "Number of branches joined"),
    (Parts::LATE, Ends::SWITCH, tables::look_up, "Number of switches turned into tables"),
    (Parts::LATE, Ends::all(), common::sink, "Number of joins whose arms ended alike"),
    (Parts::LATE, Ends::JUMP, common::merge_twins, "Number of blocks replaced by an equal one"),
];

struct Flow<'a, 'f> {
    editor: &'a mut Editor<'f>,
    parts: Parts,
    goal: Goal,
    /// The blocks that a retreating edge led to at the start.
    headers: EntitySet<Block>,
    /// The blocks that were the only way into a loop at the start. The loop passes would only have to make them again.
    /// After those passes only the ones that join several edges stay, since the back end wants a loop to have one entry.
    preheaders: EntitySet<Block>,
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
        self.erase_if_dead(tested);
    }

    fn erase_if_dead(&mut self, tested: Option<Inst>) {
        if let Some(dead) = tested.filter(|&tested| self.editor.is_dead(tested)) {
            self.editor.erase_with_operands(dead);
        }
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
        preheaders: EntitySet::new(),
        waiting: VecDeque::with_capacity(graph.order().len()),
        is_waiting: EntitySet::with_capacity(block_count),
        conditions: Conditions::default(),
    };
    for (_, header) in graph.retreating_edges() {
        let mut entries = graph.predecessors(header).iter().filter(|&&from| graph.rank(from) < graph.rank(header));
        let is_kept = |only: u32| !parts.contains(Parts::LATE) || graph.predecessors(only).len() > 1;
        if flow.headers.insert(Block::from_u32(header)) {
            entries
                .next()
                .filter(|&&only| entries.next().is_none() && is_kept(only))
                .map(|&only| flow.preheaders.insert(Block::from_u32(only)));
        }
    }
    graph.order().iter().for_each(|&node| flow.revisit(Block::from_u32(node)));
    let mut visits = limits::VISITS_PER_BLOCK * graph.order().len();
    while let Some(block) = flow.waiting.pop_front() {
        flow.is_waiting.remove(block);
        while let Some(end) = flow.editor.last(block).filter(|_| visits > 0) {
            visits -= 1;
            let end = Ends::of(flow.editor[end].op);
            let mut steps = STEPS.iter().filter(|(needed, ends, ..)| needed.intersects(parts) && ends.intersects(end));
            let Some((.., what)) = steps.find(|(_, _, step, _)| step(&mut flow, block).is_some()) else { break };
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
