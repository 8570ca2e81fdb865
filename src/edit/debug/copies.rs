//! What becomes of the records after a region that is copied. They make no phi, but use those that the code needs.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Part;
use super::description::Description;
use super::paths::{MAX_BLOCKS, MAX_STEPS};
use crate::edit::Editor;
use crate::ir::*;

/// The edges into a join whose phis are matched with variables.
const MAX_EDGES: usize = 8;

/// Where a value that has several definitions is defined.
pub(in crate::edit) struct Definitions<'a> {
    pub at_end: &'a HashMap<Block, Value>,
    /// The phis that merge them.
    pub phis: &'a [Inst],
}

/// A record's slot that holds a value, and the block that the record is in if that is known.
pub(in crate::edit) type Mention = (RecordId, u32, Option<Block>);

impl Editor<'_> {
    /// The assignments on the straight line that ends with `block`, the latest first.
    fn last_assignments(&self, block: Block) -> Vec<(Part, RecordId)> {
        let before = |&inst: &Inst| self.previous(inst).or_else(|| self.last(self.only_way_in(self.block_of(inst)?)?));
        let mut found = Vec::new();
        for inst in std::iter::successors(self.last(block), before).take(MAX_BLOCKS) {
            let start = found.len();
            found.extend(self.records_before(inst).filter_map(|(id, record)| Some((self.part_assigned(record)?, id))));
            found[start..].reverse();
        }
        found.truncate(MAX_STEPS);
        found
    }

    /// Describes by a phi of `join` each variable that has, at the end of every edge, the value that the phi takes.
    pub(in crate::edit) fn describe_phis(&mut self, join: Block) -> Option<()> {
        let sources: SmallVec<[Block; 4]> = Some(self.predecessors(join)).filter(|all| all.len() <= MAX_EDGES)?.into();
        let lists: Vec<_> = sources.iter().map(|&from| self.last_assignments(from)).collect();
        let start = self.past_leaders(self.leader(join))?;
        for (part, id) in lists.first()? {
            let latest =
                |list: &Vec<(Part, RecordId)>| list.iter().find(|other| other.0.overlaps(part)).map(|other| other.1);
            let described =
                |list| Description::of(self.module, self, latest(list)?).filter(|own| own.values.len() == 1);
            let is_plain = latest(&lists[0]) == Some(*id) && self.record(*id)?.kind == DebugKind::Value;
            let Some(all) = is_plain.then(|| lists.iter().map(described).collect::<Option<Vec<_>>>()).flatten() else {
                continue;
            };
            let merges = |&phi: &Inst| {
                sources.iter().zip(&all).all(|(&from, own)| {
                    (&own.elements, own.is_computed, &own.fragment)
                        == (&all[0].elements, all[0].is_computed, &all[0].fragment)
                        && self.incoming(phi).any(|entry| entry == (own.values[0], from))
                })
            };
            let phi = self.phis(join).take(MAX_STEPS).find(merges);
            if let Some(phi) = phi {
                let merged = Description { values: [phi.into()][..].into(), ..all[0].clone() };
                self.add_draft(self.draft(self.record(*id)?, &merged), start);
            }
        }
        Some(())
    }

    /// The block of each record that comes soon after the region `blocks`.
    pub(in crate::edit) fn records_after(
        &self,
        blocks: &[Block],
        is_inside: impl Fn(Block) -> bool,
    ) -> HashMap<RecordId, Block> {
        let (mut near, mut found, mut done) = (self.exits_of(blocks, &is_inside).to_vec(), HashMap::new(), 0);
        while let Some(&block) = near.get(done).filter(|_| done < MAX_BLOCKS) {
            done += 1;
            let records = self.insts_of(block).take(MAX_STEPS).flat_map(|inst| self.records_before(inst));
            found.extend(records.map(|(id, _)| (id, block)));
            for to in self.successors(block).take(MAX_EDGES) {
                (!is_inside(to) && !near.contains(&to)).then(|| near.push(to));
            }
        }
        found
    }

    /// Gives each of `mentions` of `inst` the definition that reaches it, or poison if that would take one more phi.
    pub(in crate::edit) fn reach_mentions(&mut self, inst: Inst, mentions: &[Mention], definitions: &Definitions) {
        for &(id, slot, block) in mentions {
            let value = block.and_then(|block| self.only_reaching(block, definitions));
            let value = value.unwrap_or_else(|| self.filler(inst));
            self.set_mention(id, slot, value);
        }
    }

    fn only_reaching(&self, start: Block, definitions: &Definitions) -> Option<Value> {
        let (mut blocks, mut done, mut only) = (vec![start], 0, None);
        let mut meet = |value: Value| (*only.get_or_insert(value) == value).then_some(());
        while let Some(&block) = blocks.get(done) {
            done += 1;
            if let Some(&phi) = definitions.phis.iter().find(|&&phi| self.block_of(phi) == Some(block)) {
                meet(phi.into())?;
                continue;
            }
            (block != self.entry() && blocks.len() + self.predecessors(block).len() <= MAX_BLOCKS).then_some(())?;
            for from in self.predecessors(block) {
                match definitions.at_end.get(from) {
                    Some(&value) => meet(value)?,
                    None => _ = (!blocks.contains(from)).then(|| blocks.push(*from)),
                }
            }
        }
        only
    }

    /// Says that later code can now be reached without running `blocks`. Its records take the second of each pair of
    /// `merged` in place of the first, and poison in place of any other value of those blocks.
    pub fn bypass_records(&mut self, blocks: &[Block], merged: &[(Inst, Inst)]) {
        let inside: HashSet<RecordId> =
            blocks.iter().flat_map(|&block| self.records_in(block)).map(|(id, _)| id).collect();
        let insts = blocks.iter().flat_map(|&block| self.insts_of(block)).take_while(|_| self.has_records());
        for inst in insts.collect::<Vec<_>>() {
            let is_outside = |&(id, _): &(RecordId, u32)| !inside.contains(&id) && self.record(id).is_some();
            for (id, slot) in self.mentions().of(inst.into()).filter(is_outside).collect::<Vec<_>>() {
                let phi = merged.iter().find(|pair| pair.0 == inst).map(|pair| pair.1.into());
                let value = phi.unwrap_or_else(|| self.filler(inst));
                self.set_mention(id, slot, value);
            }
        }
    }

    /// Makes a record describe poison if its value is an instruction that passes `test`, and need not have run by then.
    pub(in crate::edit) fn forget_where_bypassed(&mut self, test: impl Fn(Inst) -> bool) {
        let mut stale = Vec::new();
        for &block in self.order.iter().take_while(|_| self.has_records()) {
            let dominators = self.dominators();
            let is_bypassed =
                |inst| self.block_of(inst).is_some_and(|home| !dominators.dominates(home.as_u32(), block.as_u32()));
            for (id, _) in self.records_in(block) {
                let values = (self.record_run(id).start..).zip(self.record_values(id));
                stale.extend(values.filter_map(|(slot, value)| {
                    Some((id, slot, value.as_inst().filter(|&inst| test(inst) && is_bypassed(inst))?))
                }));
            }
        }
        for (id, slot, inst) in stale {
            let filler = self.filler(inst);
            self.set_mention(id, slot, filler);
        }
    }
}
