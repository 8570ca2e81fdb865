//! Keeps one copy of the instructions with which several blocks end, where they all go on to the same places.
//!
//! Registers and slots are real by now, so instructions that look alike do the same. Hashes only bring equal ones
//! together. They depend on how symbols were interned, so nothing is done in their order.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use smallvec::SmallVec;

use super::Layout;
use crate::codegen::lir::Block;
use crate::codegen::mir::*;
use crate::codegen::table;
use crate::ir::Run;

type Group = SmallVec<[Block; 4]>;

/// The sets of blocks that have the same key, each in the order given, and themselves in the order of their firsts.
fn classes(keyed: impl Iterator<Item = (u64, Block)>) -> Vec<Group> {
    let mut keyed: Vec<(u64, u32, Block)> = keyed.zip(0..).map(|((key, block), place)| (key, place, block)).collect();
    keyed.sort_unstable();
    let mut runs: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
    runs.sort_unstable_by_key(|run| run[0].1);
    runs.into_iter().map(|run| run.iter().map(|entry| entry.2).collect()).collect()
}

/// Where an operand is, and whether it is read.
fn place(operand: &Operand) -> (Option<u32>, u8, bool) {
    match operand.role {
        Role::InSlot(slot) => (Some(slot.as_u32()), 0, true),
        role => (None, operand.reg.0, role.is_use()),
    }
}

impl<O: MachineOp> Layout<'_, O> {
    /// Returns whether some block has become a mere jump, which may leave its predecessors with equal tails.
    pub(super) fn merge_tails(&mut self) -> bool {
        let mut ways_in = table::<Block, (u32, f32)>(self.mir.blocks.len());
        for edge in self.mir.order.iter().flat_map(|&block| &self.mir.blocks[block].successors) {
            let (count, hottest) = ways_in[edge.block];
            ways_in[edge.block] = (count + 1, hottest.max(edge.frequency));
        }
        let may_share = |&block: &Block| {
            let (successors, insts) = (&self.mir.blocks[block].successors, self.mir.insts_of(block));
            let is_invoke = successors.len() > 1 && insts[insts.len() - 1].kind == Kind::Jump;
            !self.multiway[block] && !is_invoke && successors.iter().all(|edge| ways_in[edge.block].0 > 1)
        };
        let exit = |block: Block| {
            let (data, mut hasher) = (&self.mir.blocks[block], FixedState::default().build_hasher());
            data.successors.iter().for_each(|edge| edge.block.hash(&mut hasher));
            data.framed.hash(&mut hasher);
            (hasher.finish(), block)
        };
        let groups = classes(self.mir.order.iter().copied().filter(may_share).map(exit));
        let mut has_emptied = false;
        for mut group in groups.into_iter().filter(|group| group.len() > 1) {
            let first = group[0];
            group.retain(|&mut block| self.has_same_exit(first, block));
            let hottest = self.jump_target(first).map(|target| ways_in[target].1);
            self.merge_group(group, 0, hottest, &mut has_emptied);
        }
        has_emptied
    }

    fn has_same_exit(&self, first: Block, second: Block) -> bool {
        let targets = |block: Block| self.mir.blocks[block].successors.iter().map(|edge| edge.block);
        self.mir.blocks[first].framed == self.mir.blocks[second].framed && targets(first).eq(targets(second))
    }

    /// The instruction that has `depth` others after it in `block`.
    fn back(&self, block: Block, depth: usize) -> Option<&Inst<O>> {
        self.mir.insts_of(block).iter().nth_back(depth)
    }

    fn agree(&self, first: Block, second: Block, depth: usize) -> bool {
        let (Some(a), Some(b)) = (self.back(first, depth), self.back(second, depth)) else { return false };
        let is_same = match (&a.kind, &b.kind) {
            (Kind::Machine(a), Kind::Machine(b)) => a.does_same(b, self.func),
            (Kind::Asm(_), _) => false,
            (a, b) => a == b,
        };
        let places = |inst| self.mir.operands_of(inst).iter().map(place);
        is_same && a.clobbers == b.clobbers && places(a).eq(places(b))
    }

    fn fingerprint(&self, block: Block, depth: usize) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        match self.back(block, depth) {
            Some(inst) => {
                match inst.kind {
                    Kind::Machine(op) => op.anonymous().hash(&mut hasher),
                    Kind::Spill(slot) | Kind::Reload(slot) => slot.hash(&mut hasher),
                    _ => {}
                }
                self.mir.operands_of(inst).iter().for_each(|operand| place(operand).hash(&mut hasher));
            }
            None => block.hash(&mut hasher),
        }
        hasher.finish()
    }

    /// Merges blocks whose last `depth` instructions agree, those that agree furthest first. Returns the blocks that
    /// still end so. If they end in a jump, `hottest` is how often the most frequent edge to its target is taken.
    fn merge_group(&mut self, group: Group, mut depth: usize, hottest: Option<f32>, has_emptied: &mut bool) -> Group {
        if group.len() < 2 {
            return group;
        }
        while group[1..].iter().all(|&block| self.agree(group[0], block, depth)) {
            depth += 1;
        }
        let mut left = Group::new();
        if group.len() == 2 {
            left = group;
        } else {
            for class in classes(group.iter().map(|&block| (self.fingerprint(block, depth), block))) {
                let (alike, others): (Group, Group) =
                    class.iter().copied().partition(|&block| self.agree(class[0], block, depth));
                left.extend(self.merge_group(alike, depth + 1, hottest, has_emptied));
                left.extend(others);
            }
        }
        self.share_tail(left, depth, hottest, has_emptied)
    }

    /// The most of the last `depth` instructions of `block` that can be a block of their own.
    fn separable(&self, block: Block, depth: usize) -> usize {
        let (mut needed, mut longest) = (Implied::default(), 0);
        for (inst, len) in self.mir.insts_of(block).iter().rev().take(depth).zip(1..) {
            if let Kind::Machine(op) = &inst.kind {
                needed = op.implied_before(needed);
            }
            longest = if needed == Implied::default() { len } else { longest };
        }
        longest
    }

    /// Whether the last `len` instructions are all that happens on entering `block`.
    fn is_all(&self, block: Block, len: usize) -> bool {
        let data = &self.mir.blocks[block];
        data.insts.len as usize == len && !data.opens_frame && block != Block::ENTRY && !self.is_landing_pad(block)
    }

    /// Makes the blocks of `group` share their last `depth` instructions, as far as that pays.
    fn share_tail(&mut self, mut group: Group, depth: usize, hottest: Option<f32>, has_emptied: &mut bool) -> Group {
        let len = if group.len() < 2 { 0 } else { self.separable(group[0], depth) };
        if len == 0 {
            return group;
        }
        // Each block keeps a jump in place of the tail.
        let saved = self.size_of_tail(group[0], len) - 1.0;
        let frequency = |block: Block| self.mir.blocks[block].frequency;
        let rank = |&block: &Block| (self.is_all(block, len), frequency(block).to_bits());
        let keeper = group.iter().copied().max_by_key(rank).expect("a group has blocks");
        // A jump into the block that falls into the target only replaces a jump to that target.
        let falls = hottest.is_some_and(|hottest| frequency(keeper) >= hottest);
        let in_dispatch = self.jump_target(keeper).is_some_and(|target| self.is_dispatch(target));
        let pays = |block: Block| {
            let is_free = falls && !in_dispatch || self.is_all(block, len) && hottest.is_some();
            saved > 0.0 && (is_free || !in_dispatch && saved * self.costs.bulk > frequency(block))
        };
        let (joining, staying): (Group, Group) =
            group.iter().copied().filter(|&block| block != keeper).partition(|&block| pays(block));
        if joining.is_empty() {
            return group;
        }
        let tail = if self.is_all(keeper, len) { keeper } else { self.split(keeper, len) };
        for block in joining {
            *has_emptied |= self.is_all(block, len);
            self.redirect(block, tail);
        }
        group = staying;
        group.push(tail);
        group
    }

    /// Moves the last `len` instructions of `block` to a new one.
    fn split(&mut self, block: Block, len: usize) -> Block {
        let whole = self.mir.blocks[block].clone();
        let (start, cut) = (self.mir.insts.len(), whole.insts.range().end - len);
        let insts = Run { start: cut as u32, len: len as u32 };
        let tail = self.mir.blocks.push(MirBlock { insts, opens_frame: false, ..whole });
        self.mir.order.push(tail);
        self.rank[tail] = self.rank[block] + 1;
        self.mir.insts.extend_from_within(whole.insts.start as usize..=cut);
        self.mir.blocks[block].insts = Run::since(start, &self.mir.insts);
        self.end_with_jump(block, tail);
        tail
    }

    /// Makes `block` jump to `tail` in place of its own copy of that.
    fn redirect(&mut self, block: Block, tail: Block) {
        let (own, shared) = (self.mir.blocks[block].clone(), self.mir.blocks[tail].insts);
        let copy = own.insts.range().end - shared.len as usize..own.insts.range().end;
        let [kept, dropped] = self.mir.insts.get_disjoint_mut([shared.range(), copy]).expect("blocks share no code");
        self.trail.join(kept.iter_mut().map(|inst| &mut inst.origin).zip(dropped.iter().map(|inst| inst.origin)));
        let data = &mut self.mir.blocks[tail];
        data.frequency += own.frequency;
        data.successors.iter_mut().zip(own.successors).for_each(|(edge, own)| edge.frequency += own.frequency);
        self.rank[tail] = self.rank[tail].max(self.rank[block] + 1);
        self.mir.blocks[block].insts.len -= shared.len - 1;
        self.end_with_jump(block, tail);
    }

    /// Replaces the last instruction of `block`.
    fn end_with_jump(&mut self, block: Block, target: Block) {
        let data = &mut self.mir.blocks[block];
        let last = &mut self.mir.insts[data.insts.range().end - 1];
        *last = Inst::new(Kind::Jump, Run::default(), last.origin);
        data.successors =
            [Successor { block: target, args: Run::default(), frequency: data.frequency }].into_iter().collect();
    }
}
