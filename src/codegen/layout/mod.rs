//! Puts allocated blocks in the order of the text, so that the frequent edges need no jump. Code is shared or copied
//! where [`Costs`] say that it pays.

mod tails;

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;

use super::debug::Trail;
use super::lir::{Block, Func, Op};
use super::mir::*;
use super::{Costs, Goal, RegSet, frame, table};
use crate::ir::Run;

/// Blocks that run less often than this per call go last.
const COLD: f32 = 0.01;
/// The most instructions copied to give each predecessor its own indirect jump, which then predicts better.
const MAX_DISPATCH_COPY: u32 = 16;
/// The most instructions copied to save one jump.
const MAX_TAIL_COPY: u32 = 4;
/// How often tails are merged again, after blocks have vanished.
const MERGE_ROUNDS: u32 = 3;
/// How much more an edge counts if it keeps two blocks in their order, which keeps the branches around them short.
const NEIGHBOUR_BONUS: f32 = 1.7;
/// The most instructions in a loop that is worth padding.
const MAX_ALIGNED_LOOP: usize = 48;

struct Layout<'a, O> {
    mir: &'a mut Mir<O>,
    func: &'a Func,
    trail: &'a mut Trail,
    costs: Costs,
    callee_saved: RegSet,
    /// How many of those an epilogue restores, once that has been asked.
    restored: OnceCell<u32>,
    /// The blocks that end in a table or indirect jump, and so fall into no successor.
    multiway: SecondaryMap<Block, bool>,
    /// Where each block's code was in the allocator's order.
    rank: SecondaryMap<Block, u32>,
}

/// How hard to try.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// The frequencies are not known, so the blocks keep their order.
    Keep,
    Reorder,
    /// Also merge the tails of blocks, and copy short blocks where that saves jumps.
    Copy,
}

/// Sets `order`, `labels`, `is_target` and `is_loop_top`.
pub fn arrange<O: MachineOp>(
    mir: &mut Mir<O>,
    func: &Func,
    trail: &mut Trail,
    (costs, callee_saved): (Costs, RegSet),
    effort: Effort,
) {
    let mut multiway = table(mir.blocks.len());
    for &block in &mir.order {
        let original = func.blocks.is_valid(block).then(|| func[func.terminator(block)].op);
        multiway[block] = matches!(original, Some(Op::Table(_) | Op::IndirectJump));
    }
    let rank = if effort == Effort::Keep { SecondaryMap::new() } else { ranks(mir) };
    let mut layout = Layout { mir, func, trail, costs, callee_saved, restored: OnceCell::new(), multiway, rank };
    layout.place_labels();
    if layout.mir.order.len() > 1 {
        layout.skip_empty_blocks();
        layout.drop_unreachable();
        if effort == Effort::Copy {
            layout.share_code();
            layout.copy_dispatches();
        }
        if effort != Effort::Keep {
            layout.chain();
        }
        if effort == Effort::Copy {
            layout.copy_tails();
            layout.drop_unreachable();
        }
    }
    layout.mark_targets();
}

fn ranks<O>(mir: &Mir<O>) -> SecondaryMap<Block, u32> {
    let mut rank = table(mir.blocks.len());
    for &block in &mir.order {
        let data = &mir.blocks[block];
        let own = if data.opens_frame && block != Block::ENTRY { data.successors[0].block } else { block };
        rank[block] = mir.blocks[own].insts.start;
    }
    rank
}

impl<O: MachineOp> Layout<'_, O> {
    /// An address leads to the start of the indirect jump's edge, where the allocator may have put copies.
    fn place_labels(&mut self) {
        if self.mir.labels.is_empty() {
            return;
        }
        let mut start = SecondaryMap::<Block, Option<Block>>::new();
        self.mir.order.iter().for_each(|&block| start[block] = Some(block));
        for &block in self.mir.order.iter().filter(|&&block| self.multiway[block]) {
            if self.func[self.func.terminator(block)].op == Op::IndirectJump {
                let edges = self.func.blocks[block].edges.iter().zip(&self.mir.blocks[block].successors);
                edges.for_each(|(edge, successor)| start[edge.to] = Some(successor.block));
            }
        }
        for (label, block) in std::mem::take(&mut self.mir.labels) {
            match start[block] {
                Some(start) => self.mir.labels.push((label, start)),
                None => self.mir.stray_labels.push(label),
            }
        }
    }

    /// Where `block` goes, if it ends in a plain jump.
    fn jump_target(&self, block: Block) -> Option<Block> {
        match (self.mir.insts_of(block).last()?.kind, &self.mir.blocks[block].successors[..]) {
            (Kind::Jump, [only]) => Some(only.block),
            _ => None,
        }
    }

    fn is_landing_pad(&self, block: Block) -> bool {
        self.func.blocks.get(block).is_some_and(|data| data.landing_pad.is_some())
    }

    fn skip_empty_blocks(&mut self) {
        let mut onward: Vec<Block> = self.mir.blocks.keys().collect();
        let end_of = |onward: &[Block], mut block: Block| {
            while onward[block.as_u32() as usize] != block {
                block = onward[block.as_u32() as usize];
            }
            block
        };
        // Going backward keeps the chains short. An empty loop ends at itself, and stays.
        for &block in self.mir.order[1..].iter().rev() {
            let data = &self.mir.blocks[block];
            if data.insts.len == 1
                && !data.opens_frame
                && !self.is_landing_pad(block)
                && !self.func.keeps_jump(block)
                && let Some(target) = self.jump_target(block)
            {
                onward[block.as_u32() as usize] = end_of(&onward, target);
            }
        }
        for edge in self.mir.blocks.values_mut().flat_map(|data| &mut data.successors) {
            edge.block = end_of(&onward, edge.block);
        }
        self.mir.labels.iter_mut().for_each(|(_, block)| *block = end_of(&onward, *block));
    }

    fn share_code(&mut self) {
        if self.func.returns_twice || self.func.keeps_calls_apart {
            return;
        }
        for _ in 0..MERGE_ROUNDS {
            if !self.merge_tails() {
                break;
            }
            self.skip_empty_blocks();
            self.drop_unreachable();
        }
    }

    /// The size of the last `len` instructions of `block`, in plain ones.
    fn size_of_tail(&self, block: Block, len: usize) -> f32 {
        let (data, insts) = (&self.mir.blocks[block], self.mir.insts_of(block));
        if insts[insts.len() - 1].kind == Kind::Unreachable {
            return len as f32 - 1.0;
        } else if !data.successors.is_empty() || !data.framed {
            return len as f32;
        }
        let restored = *self.restored.get_or_init(|| (frame::written(self.mir) & self.callee_saved).len());
        len as f32 + (restored + 2) as f32 * self.costs.restore_size
    }

    /// Whether `block` is where the handlers of a threaded interpreter go on from.
    fn is_dispatch(&self, block: Block) -> bool {
        self.multiway[block] && !self.func.labels.is_empty() && self.func.goal == Goal::Fast
    }

    fn can_copy(&self, block: Block, limit: u32) -> bool {
        let is_plain = |inst: &Inst<O>| !inst.is_call && !matches!(inst.kind, Kind::Asm(_));
        let data = &self.mir.blocks[block];
        data.insts.len <= limit && !data.opens_frame && self.mir.insts_of(block).iter().all(is_plain)
    }

    /// Replaces the jump that ends `block` with a copy of its target.
    fn append_copy(&mut self, block: Block, target: Block) {
        let (own, copied) = (self.mir.blocks[block].insts, self.mir.blocks[target].clone());
        let start = self.mir.insts.len();
        self.mir.insts.extend_from_within(own.start as usize..own.range().end - 1);
        self.mir.insts.extend_from_within(copied.insts.range());
        let data = &mut self.mir.blocks[block];
        data.insts = Run::since(start, &self.mir.insts);
        let share = (data.frequency / copied.frequency).min(1.0);
        data.successors =
            copied.successors.iter().map(|&edge| Successor { frequency: edge.frequency * share, ..edge }).collect();
        self.multiway[block] = self.multiway[target];
    }

    /// Gives each handler of a threaded interpreter its own dispatch.
    fn copy_dispatches(&mut self) {
        if self.func.labels.is_empty() {
            return;
        }
        for index in (0..self.mir.order.len()).rev() {
            let block = self.mir.order[index];
            let Some(target) = self.jump_target(block) else { continue };
            if self.is_dispatch(target)
                && self.mir.blocks[target].successors.len() <= 1024
                && self.can_copy(target, MAX_DISPATCH_COPY)
            {
                self.append_copy(block, target);
            }
        }
        self.drop_unreachable();
    }

    /// Replaces a jump to a short block with that block, where the copy then needs fewer jumps.
    fn copy_tails(&mut self) {
        for index in 0..self.mir.order.len() {
            let (block, next) = (self.mir.order[index], self.mir.order.get(index + 1).copied());
            let Some(target) = self.jump_target(block).filter(|&target| Some(target) != next && target != block) else {
                continue;
            };
            let data = &self.mir.blocks[target];
            let saves = match &data.successors[..] {
                [] => true,
                [only] => only.block != target,
                [first, second] => {
                    self.mir.blocks[block].frequency > 0.5 || next == Some(first.block) || next == Some(second.block)
                }
                _ => false,
            };
            let growth = || self.size_of_tail(target, data.insts.len as usize) - 1.0;
            if saves
                && self.can_copy(target, MAX_TAIL_COPY)
                && self.mir.blocks[block].frequency > COLD.max(2.0 * self.costs.bulk * growth())
            {
                self.append_copy(block, target);
            }
        }
    }

    fn drop_unreachable(&mut self) {
        let mut reached = table::<Block, bool>(self.mir.blocks.len());
        let mut pending = Vec::with_capacity(self.mir.order.len());
        pending.extend(self.mir.labels.iter().map(|&(_, block)| block).chain([Block::ENTRY]));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                pending.extend(
                    self.mir.blocks[block].successors.iter().map(|edge| edge.block).filter(|&next| !reached[next]),
                );
            }
        }
        self.mir.order.retain(|&block| reached[block]);
    }

    /// The block after each by rank, leaving out the cold ones.
    fn neighbours(&self) -> SecondaryMap<Block, Option<Block>> {
        let mut by_rank = self.mir.order.clone();
        by_rank.retain(|&block| self.mir.blocks[block].frequency >= COLD);
        by_rank.sort_by_key(|&block| self.rank[block]);
        let mut neighbour = table(self.mir.blocks.len());
        by_rank.windows(2).for_each(|pair| neighbour[pair[0]] = Some(pair[1]));
        neighbour
    }

    /// Links blocks into chains along the edges whose fall-through saves the most, as Pettis and Hansen do.
    fn chain(&mut self) {
        let (taken_cost, neighbour) = (self.costs.taken_branch, self.neighbours());
        let mut edges: Vec<(f32, Block, Block)> = Vec::with_capacity(2 * self.mir.order.len());
        for &from in self.mir.order.iter().filter(|&&from| !self.multiway[from]) {
            let is_jump = self.mir.insts_of(from).last().is_some_and(|inst| inst.kind == Kind::Jump);
            let successors = &self.mir.blocks[from].successors;
            for edge in &successors[..if is_jump { 1 } else { successors.len() }] {
                // The copies on a back edge go above the loop, which then takes one branch in each turn and not two.
                let is_split = !is_jump && !self.func.blocks.is_valid(edge.block);
                let to = self.jump_target(edge.block).filter(|_| is_split).unwrap_or(edge.block);
                let is_backward = self.rank[to] <= self.rank[from] && !self.mir.blocks[edge.block].opens_frame;
                let saving = match (is_jump, is_backward) {
                    (true, false) => 1.0,
                    (true, true) => 0.99 * taken_cost,
                    (false, false) => taken_cost,
                    (false, true) => 0.01 * taken_cost,
                };
                let bonus = if neighbour[from] == Some(edge.block) { NEIGHBOUR_BONUS } else { 1.0 };
                edges.push((edge.frequency * saving * bonus, from, edge.block));
            }
        }
        edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut next = table::<Block, Option<Block>>(self.mir.blocks.len());
        let mut is_linked = table::<Block, bool>(self.mir.blocks.len());
        // For a block at either end of a chain, the other end.
        let mut far_end: Vec<Block> = self.mir.blocks.keys().collect();
        for (_, from, to) in edges {
            let (head, tail) = (far_end[from.as_u32() as usize], far_end[to.as_u32() as usize]);
            if next[from].is_none() && !is_linked[to] && head != to {
                (next[from], is_linked[to]) = (Some(to), true);
                (far_end[head.as_u32() as usize], far_end[tail.as_u32() as usize]) = (tail, head);
            }
        }
        let members = |head: Block| std::iter::successors(Some(head), |&block| next[block]);
        let key = |head: Block| {
            let is_cold = members(head).all(|block| self.mir.blocks[block].frequency < COLD);
            (head != Block::ENTRY, is_cold, self.rank[head], head)
        };
        let mut heads: Vec<_> = self.mir.order.iter().copied().filter(|&block| !is_linked[block]).map(key).collect();
        heads.sort_unstable();
        self.mir.order.clear();
        self.mir.order.extend(heads.into_iter().flat_map(|(.., head)| members(head)));
    }

    /// Whether a turn through these places of the order is so short that the alignment of its start matters.
    fn is_tight(&self, places: RangeInclusive<usize>) -> bool {
        let mut insts = self.mir.order[places].iter().flat_map(|&block| self.mir.insts_of(block));
        self.func.goal == Goal::Fast
            && insts.by_ref().take(MAX_ALIGNED_LOOP).all(|inst| !inst.is_call)
            && insts.next().is_none()
    }

    fn mark_targets(&mut self) {
        let mut place = table::<Block, u32>(self.mir.blocks.len());
        self.mir.order.iter().zip(0..).for_each(|(&block, index)| place[block] = index);
        for index in 0..self.mir.order.len() {
            let from = self.mir.order[index];
            let successors = self.mir.blocks[from].successors.clone();
            let is_doubled = successors.len() == 2 && successors[0].block == successors[1].block;
            for edge in successors {
                let falls = place[edge.block] == place[from] + 1
                    && !self.multiway[from]
                    && !is_doubled
                    && !self.is_landing_pad(edge.block);
                let target = &mut self.mir.blocks[edge.block];
                target.is_target |= !falls;
                if place[edge.block] <= place[from] && edge.frequency > 2.0 && edge.frequency > 0.6 * target.frequency {
                    self.mir.blocks[edge.block].is_loop_top |= self.is_tight(place[edge.block] as usize..=index);
                }
            }
        }
        self.mir.labels.sort_unstable_by_key(|&(label, block)| (block, label));
    }
}
