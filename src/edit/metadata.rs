//! What becomes of flags, attachments, locations and debug records as instructions are made and joined.

use super::Editor;
use crate::ir::*;

/// The attachments that still hold when an instruction does its job at another type.
const TYPELESS: [&[u8]; 10] = [
    b"prof",
    b"unpredictable",
    b"tbaa",
    b"alias.scope",
    b"noalias",
    b"nontemporal",
    b"invariant.load",
    b"llvm.access.group",
    b"llvm.loop",
    b"DIAssignID",
];

/// The attachments that make a result poison, or let it be less exact.
const LOOSENING: [&[u8]; 5] = [b"range", b"nonnull", b"align", b"fpmath", b"nofpclass"];

impl Editor<'_> {
    /// Creates an instruction that stands for part of `model`, and so has its place in the text and in the source.
    #[inline]
    pub fn create_for(&mut self, model: Inst, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.create(op, ty, operands, self[model].span);
        self.function[inst].location = self[model].location;
        inst
    }

    /// Gives `inst`, which does the job of `model` at another type, its location and the attachments that still hold.
    pub fn inherit(&mut self, inst: Inst, model: Inst) {
        let Instruction { location, attachments, .. } = self[model];
        (self.function[inst].location, self.function[inst].attachments) = (location, attachments);
        self.keep_attachments(inst, |kind, _| TYPELESS.contains(&kind));
    }

    /// Lets `kept` stand for `gone` too. It keeps only those ways of being poison that both had.
    pub fn merge(&mut self, kept: Inst, gone: Inst) {
        self.set_flags(kept, self[kept].flags & self[gone].flags);
        let others = self.attachments_of(gone).to_vec();
        self.keep_attachments(kept, |kind, pair| !LOOSENING.contains(&kind) || others.contains(pair));
        self.replace(gone, kept.into());
    }

    /// Drops the attachments of `inst` that `keep` rejects. It is given each with the name of its kind.
    pub fn keep_attachments(&mut self, inst: Inst, keep: impl Fn(&[u8], &Attachment) -> bool) {
        let all = self.attachments_of(inst);
        let is_kept = |pair: &&Attachment| keep(self.module.symbols.get(pair.kind), pair);
        if all.iter().filter(is_kept).count() < all.len() {
            let kept: Vec<Attachment> = all.iter().filter(is_kept).cloned().collect();
            self.function[inst].attachments = Run::push(&mut self.function.attachments, kept);
        }
    }

    pub fn add_record(&mut self, record: DebugRecord, values: &[Value], position: Position) {
        let id = self.function.add_record(record, values, position);
        if let Some(mentions) = self.tables.mentions.get_mut() {
            mentions.add_all(self.function, id, self.function.record_run(id));
        }
    }

    /// Makes a record describe poison if its value is an instruction that passes `test`, and need not have run by then.
    pub(super) fn forget_where_bypassed(&mut self, test: impl Fn(Inst) -> bool) {
        let mut stale = Vec::new();
        for &block in self.order.iter().take_while(|_| self.has_records()) {
            let dominators = self.dominators();
            let is_bypassed =
                |inst| self.block_of(inst).is_some_and(|home| !dominators.dominates(home.as_u32(), block.as_u32()));
            for (id, _) in self.insts_of(block).flat_map(|inst| self.records_before(inst)) {
                let values = (self.record_run(id).start..).zip(self.record_values(id));
                stale.extend(values.filter_map(|(slot, value)| {
                    Some((slot, value.as_inst().filter(|&inst| test(inst) && is_bypassed(inst))?))
                }));
            }
        }
        for (slot, inst) in stale {
            let filler = self.filler(inst);
            self.function.set_slot(slot, filler);
            self.tables.mentions.take();
        }
    }

    pub fn remove_record(&mut self, id: RecordId) {
        self.function.remove_record(id);
    }
}
