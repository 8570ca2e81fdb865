//! Edits to control flow. Each mends the phis, and those that a pass makes in bulk take time linear in the function.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::Editor;
use crate::diagnostic::Span;
use crate::ir::*;

/// For some blocks, another block.
pub type BlockMap = SecondaryMap<Block, PackedOption<Block>>;

impl Editor<'_> {
    /// Ends each block in a jump to one of its successors, in place of its branch or switch.
    pub fn make_jumps(&mut self, jumps: &[(Block, Block)]) {
        for &(block, target) in jumps {
            let end = self.terminator(block);
            self.function[end].op = Op::Br;
            self.set_operands(end, &[target.into()]);
            self.keep_attachments(end, |kind, _| kind == b"llvm.loop");
        }
        if !jumps.is_empty() {
            self.drop_stale_entries();
        }
    }

    /// Removes unreachable code, and returns how many blocks went.
    ///
    /// An unreachable block whose address is taken stays, with `unreachable` as its only instruction.
    pub fn remove_unreachable(&mut self) -> usize {
        let (graph, before) = (self.graph(), self.order.len());
        if graph.order().len() == before {
            return 0;
        }
        let dead: Vec<Block> = self.order.iter().copied().filter(|block| !graph.is_reachable(block.as_u32())).collect();
        for &block in &dead {
            let span = self[self.terminator(block)].span;
            self.clear(block);
            if self.blocks[block].address_label.is_some() {
                let end = self.create(Op::Unreachable, Type::VOID, &[], span);
                self.insert(end, Position::End(block));
            }
        }
        self.drop_empty_blocks();
        self.drop_stale_entries();
        before - self.order.len()
    }

    /// Erases all of a block that is about to be cut off, whose values only such blocks and their edges use.
    pub fn clear(&mut self, block: Block) {
        while let Some(inst) = self.first(block) {
            self.erase_dead(inst);
        }
    }

    pub fn drop_empty_blocks(&mut self) {
        let kept = self.order.iter().copied().filter(|&block| self.first(block).is_some()).collect();
        self.function.order = kept;
    }

    /// Leaves each phi one entry for each edge that still leads into its block.
    pub(super) fn drop_stale_entries(&mut self) {
        let graph = self.graph();
        let (mut edges, mut kept) = (vec![0u32; graph.node_count()], Vec::new());
        for index in 0..self.order.len() {
            let predecessors = graph.predecessors(self.order[index].as_u32());
            let mut next = self.first(self.order[index]);
            while let Some(phi) = next.filter(|&inst| self[inst].op == Op::Phi) {
                next = self.next(phi);
                let is_there = |(_, from): (Value, Block)| self.first(from).is_some();
                if self.operands(phi).len() == 2 * predecessors.len() && self.incoming(phi).all(is_there) {
                    continue;
                }
                predecessors.iter().for_each(|&from| edges[from as usize] += 1);
                kept.clear();
                for (value, from) in self.incoming(phi) {
                    if let Some(fewer) = edges[from.as_u32() as usize].checked_sub(1) {
                        edges[from.as_u32() as usize] = fewer;
                        kept.extend([value, from.into()]);
                    }
                }
                self.set_operands(phi, &kept);
            }
        }
    }

    /// Renames the blocks that the operands of `inst` name.
    pub(super) fn rename_in(&mut self, inst: Inst, rename: impl Fn(Block) -> Option<Block>) {
        for operand in self.function.operands_mut(inst) {
            *operand = operand.as_block().and_then(&rename).map_or(*operand, Value::from);
        }
    }

    fn rename_in_phis(&mut self, block: Block, rename: impl Fn(Block) -> Option<Block>) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&inst| self[inst].op == Op::Phi) {
            next = self.next(phi);
            self.rename_in(phi, &rename);
        }
    }

    /// Moves the second block of each pair to the end of the first, which jumps to it and is its only way in.
    /// A block that receives others is not itself moved.
    pub fn join_blocks(&mut self, pairs: &[(Block, Block)]) {
        let mut heads = BlockMap::new();
        for &(head, block) in pairs {
            self.erase_dead(self.terminator(head));
            while let Some(phi) = self.first(block).filter(|&inst| self[inst].op == Op::Phi) {
                self.replace(phi, self.operands(phi)[0]);
            }
            self.function.move_tail(self.first(block).expect("a block has a terminator"), head);
            heads[block] = head.into();
        }
        if !pairs.is_empty() {
            self.drop_empty_blocks();
            (0..self.order.len()).for_each(|index| self.rename_in_phis(self.order[index], |from| heads[from].expand()));
        }
    }

    /// Removes blocks that only jump. Edges into each go to its entry in `targets`, and a phi that named it names its
    /// entry in `sources`.
    pub fn skip_blocks(&mut self, targets: &BlockMap, sources: &BlockMap) {
        for index in 0..self.order.len() {
            let block = self.order[index];
            if targets[block].is_some() {
                self.clear(block);
            } else {
                self.rename_in_phis(block, |from| sources[from].expand());
                self.rename_in(self.terminator(block), |to| targets[to].expand());
            }
        }
        self.drop_empty_blocks();
    }

    /// A new block with no instructions, placed after `previous` in the text.
    fn add_block(&mut self, previous: Block) -> Block {
        let block = self.function.create_block();
        let place = self.order.iter().position(|&other| other == previous).expect("the block is in the function");
        self.function.order.insert(place + 1, block);
        block
    }

    fn jump(&mut self, from: Block, to: Block, span: Span, location: PackedOption<NodeId>) {
        let jump = self.create(Op::Br, Type::VOID, &[to.into()], span);
        self.function[jump].location = location;
        self.insert(jump, Position::End(from));
    }

    /// Moves `first`, which is neither a phi nor a pad, and all after it to a new block that the old one jumps to.
    pub fn split_block(&mut self, first: Inst) -> Block {
        let old = self.block_of(first).expect("a block is split at one of its instructions");
        let new = self.add_block(old);
        self.function.move_tail(first, new);
        let mut successors: Vec<Block> = self.successors(new).collect();
        successors.sort_unstable();
        successors.dedup();
        successors.into_iter().for_each(|next| self.rename_in_phis(next, |from| (from == old).then_some(new)));
        self.jump(old, new, self[first].span, self[first].location);
        new
    }

    /// Whether the edges from `from` to `to` can be made to lead elsewhere: not if a computed jump or an exception
    /// takes them.
    pub fn can_redirect(&self, from: Block, to: Block) -> bool {
        let leader = self.insts_of(to).find(|&inst| self[inst].op != Op::Phi);
        self[self.terminator(from)].op != Op::IndirectBr && leader.is_some_and(|leader| !self[leader].op.is_pad())
    }

    /// Puts a new block on all the edges from `from` to `to`, if they [can](Editor::can_redirect) take one.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Option<Block> {
        (self.successors(from).any(|next| next == to) && self.can_redirect(from, to)).then_some(())?;
        let (end, middle) = (self.terminator(from), self.add_block(from));
        self.rename_in(end, |next| (next == to).then_some(middle));
        self.jump(middle, to, self[end].span, self[end].location);
        for phi in self.phis(to).collect::<Vec<_>>() {
            let (own, others): (Vec<_>, Vec<_>) = self.incoming(phi).partition(|&(_, block)| block == from);
            let entries = others.into_iter().chain(own.first().map(|&(value, _)| (value, middle)));
            self.set_operands(phi, &entries.flat_map(|(value, block)| [value, block.into()]).collect::<Vec<_>>());
        }
        Some(middle)
    }
}
