//! Copies a set of blocks for some of the edges into it, as threading, peeling and unswitching do.

use hashbrown::{HashMap, HashSet};

use super::{BlockMap, Editor};
use crate::ir::*;

impl Editor<'_> {
    /// Whether a copy of `block` means what the block does.
    pub fn can_clone(&self, block: Block) -> bool {
        const UNIQUE: Kinds = Kinds::of(&[AttrKind::NoDuplicate, AttrKind::Convergent, AttrKind::Preallocated]);
        let is_unique = |inst: Inst| {
            let own = self[inst].op.call().map(|site| self.calls[site].fn_attrs);
            let callee = self.callee(inst).and_then(|callee| self.module.global(callee).signature());
            let mut sets = own.into_iter().chain(callee.map(|signature| signature.fn_attrs));
            self[inst].ty == Type::TOKEN || sets.any(|set| self.module.attr_kinds(set).intersects(UNIQUE))
        };
        block != self.entry() && self.blocks[block].address_label.is_none() && !self.insts_of(block).any(is_unique)
    }

    /// Copies `blocks`, and makes the edges of `entries`, which lead into them from outside, lead to the copies.
    /// Edges among the blocks stay among the copies, and later code gets its values from whichever set ran.
    ///
    /// Each block must pass [`Editor::can_clone`], and each entry [`Editor::can_redirect`]. Returns the copies in order.
    pub fn clone_blocks(&mut self, blocks: &[Block], entries: &[(Block, Block)]) -> Vec<Block> {
        let mut copies = BlockMap::new();
        let mut pairs: Vec<(Inst, Inst)> = Vec::new();
        for &block in blocks {
            let copy = self.function.blocks.push(BasicBlock::like(&self.blocks[block]));
            self.function.order.push(copy);
            copies[block] = copy.into();
            for inst in self.insts_of(block).collect::<Vec<_>>() {
                pairs.push((inst, self.copy_instruction(inst)));
            }
        }
        let insts: HashMap<Inst, Inst> = pairs.iter().copied().collect();
        let copy_of = |value: Value| match value.kind() {
            ValueKind::Inst(inst) => insts.get(&inst).map_or(value, |&copy| copy.into()),
            ValueKind::Block(block) => copies[block].expand().map_or(value, Value::from),
            ValueKind::Param(_) | ValueKind::Const(_) => value,
        };
        let moved: HashSet<(Block, Block)> = entries.iter().copied().collect();
        for &(inst, copy) in &pairs {
            let block = self.block_of(inst).expect("the originals stay in their blocks");
            let end = Position::End(copies[block].expect("every block has a copy"));
            let operands: Vec<Value> = if self[inst].op == Op::Phi {
                // What comes in over an entry is computed outside the copies.
                let entry = |(value, from): (Value, Block)| match copies[from].expand() {
                    Some(inside) => Some([copy_of(value), inside.into()]),
                    None => moved.contains(&(from, block)).then_some([value, from.into()]),
                };
                self.incoming(inst).filter_map(entry).flatten().collect()
            } else {
                self.operands(inst).iter().copied().map(copy_of).collect()
            };
            self.set_operands(copy, &operands);
            for (id, record) in self.records_before(inst).map(|(id, record)| (id, record.clone())).collect::<Vec<_>>() {
                let values: Vec<Value> = self.record_values(id).iter().copied().map(copy_of).collect();
                self.add_record(record, &values, end);
            }
            self.insert(copy, end);
        }
        let mut seen = HashSet::new();
        let exits = blocks.iter().flat_map(|&block| self.successors(block));
        let exits = exits.filter(|&exit| copies[exit].is_none() && seen.insert(exit));
        for phi in exits.flat_map(|exit| self.phis(exit)).collect::<Vec<_>>() {
            let added = self.incoming(phi).filter_map(|(value, from)| Some((copy_of(value), copies[from].expand()?)));
            added.collect::<Vec<_>>().into_iter().for_each(|(value, from)| self.add_incoming(phi, value, from));
        }
        for &(from, to) in entries {
            self.rename_in(self.terminator(from), |next| copies[next].expand().filter(|_| next == to));
        }
        self.flow_changed();
        self.drop_stale_entries();
        self.forget_where_bypassed(|inst| insts.contains_key(&inst));
        for (inst, copy) in pairs {
            let is_local = |own: Inst| {
                self.users(own.into()).all(|user| self.block_of(user) == self.block_of(own) && self[user].op != Op::Phi)
            };
            if !is_local(inst) || !is_local(copy) {
                self.repair_ssa(&[inst, copy]);
            }
        }
        blocks.iter().filter_map(|&block| copies[block].expand()).collect()
    }

    /// A twin of `inst` with no operands yet, in no block.
    fn copy_instruction(&mut self, inst: Inst) -> Inst {
        let Instruction { mut op, ty, flags, name, attachments, .. } = self[inst];
        if let Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) = &mut op {
            let model = self.calls[*site].clone();
            let arg_attrs = self.arg_attrs[model.arg_attrs.range()].to_vec();
            *site = self.create_call_site(model, arg_attrs);
        }
        let copy = self.create_for(inst, op, ty, &[]);
        let data = &mut self.function[copy];
        (data.flags, data.name, data.attachments) = (flags, name, attachments);
        copy
    }
}
