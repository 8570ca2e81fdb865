//! Edits to control flow that take time linear in the function, however many edges they change. Each mends the phis.

use super::Editor;
use crate::ir::*;

impl Editor<'_> {
    /// Ends each block in a jump to one of its successors, in place of its branch or switch.
    pub fn make_jumps(&mut self, jumps: &[(Block, Block)]) {
        if !jumps.is_empty() {
            self.tables.predecessors.take();
        }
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
        self.tables.predecessors.take();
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
    fn clear(&mut self, block: Block) {
        while let Some(inst) = self.first(block) {
            self.erase_dead(inst);
        }
    }

    pub fn drop_empty_blocks(&mut self) {
        let mut order = std::mem::take(&mut self.function.order);
        order.retain(|&block| self.first(block).is_some());
        self.function.order = order;
    }

    /// Leaves each phi one entry for each edge that still leads into its block.
    fn drop_stale_entries(&mut self) {
        let graph = self.graph();
        let (mut edges, mut kept) = (vec![0u32; graph.node_count()], Vec::new());
        for index in 0..self.order.len() {
            let predecessors = graph.predecessors(self.order[index].as_u32());
            let mut next = self.first(self.order[index]);
            while let Some(phi) = next.filter(|&inst| matches!(self[inst].op, Op::Phi)) {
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
        let has_edges = self[inst].op.is_terminator();
        has_edges.then(|| self.forget_edges(inst));
        for operand in self.function.operands_mut(inst) {
            *operand = operand.as_block().and_then(&rename).map_or(*operand, Value::from);
        }
        has_edges.then(|| self.note_edges(inst));
        self.tables.edits += 1;
    }

    pub(super) fn rename_in_phis(&mut self, block: Block, rename: impl Fn(Block) -> Option<Block>) {
        self.each_phi(block, |editor, phi| editor.rename_in(phi, &rename));
    }

    /// Moves the block that is last in the text to just after `previous`.
    fn move_last_after(&mut self, previous: Block) {
        let place = self.order.iter().position(|&other| other == previous).expect("the block is in the function");
        self.function.order[place + 1..].rotate_right(1);
    }

    /// Like [`Editor::cut_before`], but the new block follows the old one in the text.
    pub fn split_block(&mut self, first: Inst) -> Block {
        let old = self.block_of(first).expect("a block is split at one of its instructions");
        let new = self.cut_before(first);
        self.move_last_after(old);
        new
    }

    /// Whether the edges from `from` to `to` can be made to lead elsewhere: not if a computed jump or an exception
    /// takes them.
    pub fn can_redirect(&self, from: Block, to: Block) -> bool {
        let leader = self.insts_of(to).find(|&inst| !matches!(self[inst].op, Op::Phi));
        self[self.terminator(from)].op != Op::IndirectBr && leader.is_some_and(|leader| !self[leader].op.is_pad())
    }

    /// Puts a new block on all the edges from `from` to `to`, if they [can](Editor::can_redirect) take one.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Option<Block> {
        (self.successors(from).any(|next| next == to) && self.can_redirect(from, to)).then_some(())?;
        let middle = self.gather_edges(&[from], to);
        self.move_last_after(from);
        Some(middle)
    }
}
