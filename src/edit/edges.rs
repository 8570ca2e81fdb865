//! Edits to a few edges at a time. Each mends the phis, and takes time that depends only on the blocks that it names.
//!
//! A block that one of these removes is left empty, and stays listed until [`Editor::drop_empty_blocks`].

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Editor;
use crate::analysis::Graph;
use crate::ir::*;

pub(super) type Predecessors = SecondaryMap<Block, SmallVec<[Block; 4]>>;

fn predecessors_in(function: &Function) -> Predecessors {
    let mut table = Predecessors::new();
    table.resize(function.blocks.len());
    for &from in &function.order {
        function.successors(from).for_each(|to| table[to].push(from));
    }
    table
}

pub(super) fn lists_the_edges_of(table: &Predecessors, graph: &Graph) -> bool {
    (0..graph.node_count() as u32).all(|node| {
        let mut listed: Vec<u32> = table[Block::from_u32(node)].iter().map(|from| from.as_u32()).collect();
        listed.sort_unstable();
        listed == graph.predecessors(node)
    })
}

/// Each of `blocks` once, in the order of their ids.
pub fn distinct(blocks: impl IntoIterator<Item = Block>) -> SmallVec<[Block; 4]> {
    let mut all: SmallVec<[Block; 4]> = blocks.into_iter().collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl Editor<'_> {
    /// The source of each edge into `block`, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.tables.predecessors.get_or_init(|| predecessors_in(self))[block]
    }

    /// The source of the only edge into `block`, if nothing else can name `block`.
    #[inline]
    pub fn only_way_in(&self, block: Block) -> Option<Block> {
        let &[from] = self.predecessors(block) else { return None };
        (self.blocks[block].address_label.is_none() && from != block).then_some(from)
    }

    pub(super) fn note_edges(&mut self, terminator: Inst) {
        self.flow_changed();
        if let (Some(from), Some(table)) = (self.function.block_of(terminator), self.tables.predecessors.get_mut()) {
            let targets = self.function.operands(terminator).iter().filter_map(|operand| operand.as_block());
            targets.for_each(|to| table[to].push(from));
        }
    }

    pub(super) fn forget_edges(&mut self, terminator: Inst) {
        self.flow_changed();
        if let (Some(from), Some(table)) = (self.function.block_of(terminator), self.tables.predecessors.get_mut()) {
            for to in self.function.operands(terminator).iter().rev().filter_map(|operand| operand.as_block()) {
                let place = table[to].iter().rposition(|&other| other == from).expect("the table lists every edge");
                table[to].swap_remove(place);
            }
        }
    }

    /// Calls `edit` on each phi of `block`.
    pub fn each_phi(&mut self, block: Block, mut edit: impl FnMut(&mut Self, Inst)) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&inst| matches!(self[inst].op, Op::Phi)) {
            next = self.next(phi);
            edit(self, phi);
        }
    }

    /// Takes the entries of `count` edges from `from` out of the phis of `to`.
    fn drop_entries(&mut self, from: Block, to: Block, count: usize) {
        self.each_phi(to, |editor, phi| {
            for _ in 0..count {
                let place = editor.operands(phi).iter().rposition(|&operand| operand == from.into());
                editor.remove_incoming(phi, place.expect("a phi has an entry for each edge") / 2);
            }
        });
    }

    /// The last entry takes the place of entry `index`.
    fn remove_incoming(&mut self, phi: Inst, index: usize) {
        let run = self.operand_run(phi);
        let (own, last) = (run.start + 2 * index as u32, Run { start: run.start + run.len - 2, len: 2 });
        let &[value, from] = self.slots(last) else { unreachable!("an entry is a pair") };
        self.set_operand(super::Use { user: phi, index: 2 * index }, value);
        self.function.set_slot(own + 1, from);
        if let Some(uses) = self.tables.uses.get_mut() {
            uses.remove_all(self.function, last);
        }
        self.function.drop_last_operands(phi, 2);
    }

    /// Gives `block` another terminator, with no attachments. A block with phis may gain an edge only if it had one.
    pub fn set_exit(&mut self, block: Block, op: Op, operands: &[Value]) {
        let lost = self.successors(block).map(|to| (to, -1));
        let gained = operands.iter().filter_map(|operand| Some((operand.as_block()?, 1)));
        let mut changes: SmallVec<[(Block, isize); 6]> = lost.chain(gained).collect();
        changes.sort_unstable();
        for same in changes.chunk_by(|one, other| one.0 == other.0) {
            let (to, change) = (same[0].0, same.iter().map(|&(_, change)| change).sum::<isize>());
            if change < 0 {
                self.drop_entries(block, to, change.unsigned_abs());
            }
            for _ in 0..change {
                self.each_phi(to, |editor, phi| editor.add_incoming(phi, editor.incoming_from(phi, block), block));
            }
        }
        let end = self.terminator(block);
        self.detach(end);
        (self.function[end].op, self.function[end].attachments) = (op, Run::default());
        self.function.set_operands(end, operands);
        self.attach(end);
    }

    /// Ends `block` in a jump to one of its successors, in place of its branch or switch.
    pub fn jump_only(&mut self, block: Block, target: Block) {
        self.set_exit(block, Op::Br, &[target.into()]);
    }

    /// Makes a branch go the other way on `condition`, and keeps its weights with their targets.
    pub fn invert_branch(&mut self, branch: Inst, condition: Value) {
        let &[_, yes, no] = self.operands(branch) else { unreachable!("a branch has two targets") };
        self.set_operands(branch, &[condition, no, yes]);
        if let Some([taken, skipped]) = self.branch_weights(branch) {
            self.set_branch_weights(branch, [skipped, taken]);
        }
    }

    /// Makes the edges from `from` to `old` lead to `new`, each of whose phis takes `value_of` it on them.
    pub fn retarget(&mut self, from: Block, old: Block, new: Block, value_of: impl Fn(&Function, Inst) -> Value) {
        let count = self.successors(from).filter(|&to| to == old).count();
        self.each_phi(new, |editor, phi| {
            let value = value_of(editor, phi);
            (0..count).for_each(|_| editor.add_incoming(phi, value, from));
        });
        self.drop_entries(from, old, count);
        self.rename_in(self.terminator(from), |to| (to == old).then_some(new));
    }

    /// A new empty block, last in the text.
    pub fn append_block(&mut self, model: Option<Block>) -> Block {
        let block =
            self.function.blocks.push(model.map(|model| BasicBlock::like(&self.blocks[model])).unwrap_or_default());
        self.function.order.push(block);
        self.flow_changed();
        block
    }

    /// Leads the edges from `sources` to `block`, which all [can](Editor::can_redirect) be led elsewhere, through one
    /// new block. It merges what they bring to the phis.
    pub fn gather_edges(&mut self, sources: &[Block], block: Block) -> Block {
        let (middle, mut sources) = (self.append_block(None), distinct(sources.iter().copied()));
        let is_source = |from: &Block| sources.binary_search(from).is_ok();
        self.each_phi(block, |editor, phi| {
            let (mut own, mut others) = (SmallVec::<[Value; 8]>::new(), SmallVec::<[Value; 8]>::new());
            for (value, from) in editor.incoming(phi) {
                if is_source(&from) { &mut own } else { &mut others }.extend([value, from.into()]);
            }
            let mut merged = own[0];
            if own.iter().step_by(2).any(|&value| value != merged) {
                let new = editor.create_for(phi, Op::Phi, editor[phi].ty, &own);
                editor.set_name(new, editor[phi].name);
                editor.insert(new, Position::End(middle));
                merged = new.into();
            }
            others.extend([merged, middle.into()]);
            editor.set_operands(phi, &others);
        });
        let model = self.terminator(sources[0]);
        for from in sources.drain(..) {
            self.rename_in(self.terminator(from), |to| (to == block).then_some(middle));
        }
        self.end_with_jump(middle, block, model);
        middle
    }

    /// Ends `from`, which has no terminator, in a jump that has the place of `model`. The phis of `to` stay as they
    /// are.
    pub fn end_with_jump(&mut self, from: Block, to: Block, model: Inst) {
        let jump = self.create_for(model, Op::Br, Type::VOID, &[to.into()]);
        self.insert(jump, Position::End(from));
    }

    /// Moves `first` and all after it to the end of `to`, which has no terminator and takes over the edges.
    pub(super) fn move_tail(&mut self, first: Inst, to: Block) {
        let from = self.block_of(first).expect("only an instruction in a block has a tail");
        let end = self.terminator(from);
        self.forget_edges(end);
        self.function.move_tail(first, to);
        self.note_edges(end);
        for next in distinct(self.successors(to)) {
            self.rename_in_phis(next, |source| (source == from).then_some(to));
        }
    }

    /// Moves `first`, which is neither a phi nor a pad, and all after it to a new block that is last in the text. The
    /// old one jumps there.
    pub fn cut_before(&mut self, first: Inst) -> Block {
        let (old, new) =
            (self.block_of(first).expect("a block is cut at one of its instructions"), self.append_block(None));
        self.move_tail(first, new);
        self.end_with_jump(old, new, first);
        new
    }

    /// Moves `block` to the end of `from`, which jumps to it and is its only way in.
    pub fn absorb(&mut self, from: Block, block: Block) {
        self.erase_dead(self.terminator(from));
        self.each_phi(block, |editor, phi| {
            let only = editor.operands(phi)[0];
            let value = if only == phi.into() { editor.filler(phi) } else { only };
            editor.replace(phi, value);
        });
        self.move_tail(self.first(block).expect("a block has a terminator"), from);
    }

    /// Erases `first` and all after it, and ends their block in `unreachable`.
    pub fn cut_off_from(&mut self, first: Inst) {
        let block = self.block_of(first).expect("a block is cut at one of its instructions");
        let end = self.create_for(first, Op::Unreachable, Type::VOID, &[]);
        self.erase_from(first);
        self.insert(end, Position::End(block));
    }

    /// Removes a block that no edge leads to, and whose address is not taken.
    pub fn delete_block(&mut self, block: Block) {
        self.erase_from(self.first(block).expect("a block has a terminator"));
    }

    fn erase_from(&mut self, first: Inst) {
        let block = self.block_of(first).expect("the instruction is in a block");
        let targets: SmallVec<[Block; 4]> = self.successors(block).collect();
        targets.into_iter().rev().for_each(|to| self.drop_entries(block, to, 1));
        while self.block_of(first).is_some() {
            let last = self.last(block).expect("the block still holds the first one to go");
            if self.use_count(last.into()) > 0 {
                let filler = self.filler(last);
                self.replace_uses(last.into(), filler);
            }
            self.erase_dead(last);
        }
    }

    /// Turns an `invoke` that cannot unwind into a call and a jump.
    pub fn drop_unwind_edge(&mut self, invoke: Inst) {
        let (Op::Invoke(site), Some(block)) = (self[invoke].op, self.block_of(invoke)) else {
            unreachable!("only an invoke in a block has an unwind edge")
        };
        let mut operands = self.operands(invoke).to_vec();
        let [unwind, normal] =
            [(); 2].map(|()| operands.pop().and_then(Value::as_block).expect("an invoke has two targets"));
        self.drop_entries(block, unwind, 1);
        self.detach(invoke);
        self.function[invoke].op = Op::Call(site);
        self.function.set_operands(invoke, &operands);
        self.attach(invoke);
        self.keep_attachments(invoke, |kind, _| kind != b"prof");
        self.end_with_jump(block, normal, invoke);
    }

    /// Turns a call into an `invoke` that unwinds to `pad`, as the one that ends `model` does. What follows the call
    /// moves to a new block.
    pub fn add_unwind_edge(&mut self, call: Inst, pad: Block, model: Block) {
        let (Op::Call(site), Some(block)) = (self[call].op, self.block_of(call)) else {
            unreachable!("only a call in a block gets an unwind edge")
        };
        let rest = self.cut_before(self.next(call).expect("a call ends no block"));
        self.erase_dead(self.terminator(block));
        let operands: Vec<Value> = self.operands(call).iter().copied().chain([rest.into(), pad.into()]).collect();
        self.detach(call);
        self.function[call].op = Op::Invoke(site);
        self.function.calls[site].tail = None;
        self.function.set_operands(call, &operands);
        self.attach(call);
        self.copy_entries(pad, model, block);
    }

    /// Gives each phi of `to` an entry for a new edge from `from`, with the value that it takes from `model`.
    pub fn copy_entries(&mut self, to: Block, model: Block, from: Block) {
        self.each_phi(to, |editor, phi| editor.add_incoming(phi, editor.incoming_from(phi, model), from));
    }

    /// Lists the blocks in reverse postorder, with any unreachable ones last. Those that a `blockaddress` knows by a
    /// number keep their order, since the numbers in the text must rise.
    pub fn arrange_blocks(&mut self) {
        let graph = self.graph();
        let Function { order, blocks, .. } = &mut *self.function;
        let is_numbered = |block: &Block| matches!(blocks[*block].address_label, Some(Name::Number(_)));
        let numbered: Vec<Block> = order.iter().copied().filter(is_numbered).collect();
        order.sort_by_key(|block| graph.rank(block.as_u32()));
        order.iter_mut().filter(|block| is_numbered(block)).zip(numbered).for_each(|(place, block)| *place = block);
    }
}
