//! Turns the names of spill slots into real slots, which values share if they are never live together.
//!
//! The most used names are packed range by range into a few slots. Any that do not fit there share a slot only with
//! those whose lives are wholly apart, which keeps the time linear.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::occupancy::Occupancy;
use super::walker::Walker;
use crate::codegen::lir::{Slot, SlotData};
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet};

type Range = (u32, u32);

impl<O: MachineOp> Walker<'_, O> {
    /// The most used slots come first. `edge_writes` is from before the code was replaced.
    pub fn assign_slots(&mut self, edge_writes: &[(VReg, u32)]) {
        let mut names: Vec<u32> = Vec::new();
        for_each_slot(self.mir, |slot| names.push(slot.as_u32()));
        if names.is_empty() {
            return;
        }
        names.sort_unstable();
        let mut by_use: Vec<_> = names.chunk_by(|a, b| a == b).map(|uses| (Reverse(uses.len()), uses[0])).collect();
        by_use.sort_unstable();
        let mut real = vec![Slot::OUTGOING; self.mir.vregs.len()];
        // The packed slots stand in for registers here. Each set has those of one size.
        let (mut taken, mut packed, mut sized) =
            (Occupancy::new(self.homes.pieces.block_at.len()), Vec::new(), [RegSet::EMPTY; 4]);
        let (mut ranges, mut rest) = (Vec::new(), Vec::new());
        for name in by_use.into_iter().map(|(_, name)| VReg::from_u32(name)) {
            if self.setting.func.returns_twice || !self.mir.is_defined(name) {
                real[name.as_u32() as usize] = self.new_slot(name);
                continue;
            }
            self.list_ranges(name, edge_writes, &mut ranges);
            let own = &mut sized[self.size_class(name)];
            let new = (packed.len() < Reg::COUNT).then_some(Reg(packed.len() as u8));
            let Some(number) = (*own - taken.across(&ranges)).first().or(new) else {
                let span = ranges.iter().fold((u32::MAX, 0), |span, range| (span.0.min(range.0), span.1.max(range.1)));
                rest.push((span, name));
                continue;
            };
            if Some(number) == new {
                *own |= number;
                packed.push(self.new_slot(name));
            }
            ranges.iter().for_each(|&(start, end)| taken.add(start, end, number.into()));
            real[name.as_u32() as usize] = packed[number.index()];
        }
        self.share_by_spans(rest, &mut real);
        for_each_slot(self.mir, |slot| *slot = real[slot.as_u32() as usize]);
    }

    /// Each value that names the slot of a parameter, with the last position of a block that passes it an argument.
    /// The slot is written there, before the parameter's life starts. Sorted.
    pub fn edge_writes(&self) -> Vec<(VReg, u32)> {
        let mut writes = Vec::new();
        for data in self.mir.order.iter().map(|&block| &self.mir.blocks[block]) {
            let params =
                data.successors.iter().flat_map(|edge| &self.mir.values[self.mir.blocks[edge.block].params.range()]);
            writes.extend(params.map(|&param| (self.bundles.leader(param), data.insts.range().end as u32 - 1)));
        }
        writes.sort_unstable();
        writes
    }

    /// Where the slot that `name` stands for holds something, in no order.
    fn list_ranges(&self, name: VReg, edge_writes: &[(VReg, u32)], ranges: &mut Vec<Range>) {
        ranges.clear();
        match self.bundles.of(name) {
            Some(id) => ranges.extend_from_slice(&self.bundles.all[id as usize].ranges),
            None => ranges.push((self.live.life(name).start, self.live.life(name).end)),
        }
        let own = edge_writes[edge_writes.partition_point(|write| write.0 < name)..].iter();
        ranges.extend(own.take_while(|write| write.0 == name).map(|&(_, at)| (at, at + 1)));
    }

    fn size_of(&self, name: VReg) -> u32 {
        let ty = self.mir.vregs[name].ty;
        if ty.is_int() { self.setting.word_bytes } else { ty.bytes() }
    }

    fn size_class(&self, name: VReg) -> usize {
        self.size_of(name).trailing_zeros() as usize - 2
    }

    fn new_slot(&mut self, name: VReg) -> Slot {
        self.mir.slots.push(SlotData::of_spill(self.size_of(name)))
    }

    fn share_by_spans(&mut self, mut spans: Vec<(Range, VReg)>, real: &mut [Slot]) {
        spans.sort_unstable();
        // For each size, the slots in use and where their users end.
        let mut in_use: [BinaryHeap<Reverse<(u32, u32)>>; 4] = Default::default();
        for ((start, end), name) in spans {
            let heap = &mut in_use[self.size_class(name)];
            let reused = heap.peek().is_some_and(|first| first.0.0 < start).then(|| heap.pop()).flatten();
            let slot = reused.map_or_else(|| self.new_slot(name), |Reverse((_, slot))| Slot::from_u32(slot));
            heap.push(Reverse((end, slot.as_u32())));
            real[name.as_u32() as usize] = slot;
        }
    }
}

fn for_each_slot<O>(mir: &mut Mir<O>, mut visit: impl FnMut(&mut Slot)) {
    for inst in &mut mir.insts {
        if let Kind::Spill(slot) | Kind::Reload(slot) = &mut inst.kind {
            visit(slot);
        }
    }
    for operand in &mut mir.operands {
        if let Role::InSlot(slot) = &mut operand.role {
            visit(slot);
        }
    }
}
