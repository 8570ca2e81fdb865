//! Assembles the allocated code: places the stores and the edges' copies, and gives out slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::boundary::EdgeId;
use super::stores::BirthStore;
use super::walker::Walker;
use crate::codegen::lir::{Slot, SlotData};
use crate::codegen::mir::*;
use crate::ir::Run;

impl<O: MachineOp> Walker<'_, O> {
    /// Replaces the function's code.
    pub fn rewrite(mut self, connections: &[(EdgeId, Run)]) {
        let birth_stores = self.choose_stores();
        let mut code = std::mem::take(&mut self.mir.insts);
        code.clear();
        code.reserve(self.out.len() + birth_stores.len() + connections.len());
        let (mut stores, mut connections) = (&birth_stores[..], connections);
        for block in self.setting.flow.order() {
            let start = code.len();
            self.copy_out(self.out_runs[block], &mut stores, &mut code);
            let (own, later) =
                connections.split_at(connections.iter().take_while(|(edge, _)| edge.from == block).count());
            connections = later;
            let last = code[code.len() - 1];
            let is_straight = last.kind == Kind::Jump && self.mir.blocks[block].successors.len() == 1;
            if let (true, &[(_, run)]) = (is_straight, own) {
                code.pop();
                self.copy_out(run, &mut &[][..], &mut code);
                code.push(last);
            }
            self.mir.blocks[block].insts = Run::since(start, &code);
            for &(edge, run) in own.iter().filter(|_| !is_straight) {
                let start = code.len();
                self.copy_out(run, &mut &[][..], &mut code);
                code.push(Inst::new(Kind::Jump, Run::default(), last.origin));
                self.split(edge, Run::since(start, &code));
            }
        }
        self.mir.insts = code;
        self.assign_slots();
    }

    fn copy_out(&mut self, run: Run, stores: &mut &[BirthStore], code: &mut Vec<Inst<O>>) {
        for index in run.range() {
            let inst = self.out[index];
            while let Some(&(_, vreg, reg)) = stores.first().filter(|store| store.0 as usize == index) {
                let operands =
                    Run::push(&mut self.mir.operands, [Operand { vreg, ..Operand::physical(Role::Use, reg) }]);
                code.push(Inst::new(Kind::Spill(self.slot_of(vreg)), operands, inst.origin));
                *stores = &stores[1..];
            }
            let is_redundant = matches!(inst.kind, Kind::Spill(_)) && {
                let vreg = self.mir.operands_of(&inst)[0].vreg;
                vreg != VReg::NONE && self.track(vreg).is_stored_early
            };
            if !is_redundant {
                code.push(inst);
            }
        }
    }

    /// Puts a block that holds `insts` on `edge`.
    fn split(&mut self, edge: EdgeId, insts: Run) {
        let new = self.mir.blocks.next_key();
        let successor = &mut self.mir.blocks[edge.from].successors[edge.index as usize];
        let onward = *successor;
        *successor = Successor { block: new, args: Run::default(), ..onward };
        self.mir.order.push(new);
        self.mir.blocks.push(MirBlock {
            insts,
            successors: [onward].into_iter().collect(),
            frequency: onward.frequency,
            ..MirBlock::default()
        });
    }

    /// Turns the names of spill slots into real slots. Values share one if their lives are wholly apart, except
    /// parameters, whose slots are written on edges, before their lives start.
    fn assign_slots(&mut self) {
        let mut names: Vec<Slot> = Vec::new();
        for_each_slot(self.mir, |slot| names.push(*slot));
        names.sort_unstable_by_key(|name| name.as_u32());
        names.dedup();
        let mut is_private = vec![self.setting.func.returns_twice; self.mir.vregs.len()];
        for param in self.mir.blocks.values().flat_map(|block| &self.mir.values[block.params.range()]) {
            is_private[self.slot_of(*param).as_u32() as usize] = true;
        }
        let span = |name: Slot| {
            let vreg = VReg::from_u32(name.as_u32());
            match self.bundles.of(vreg).map(|id| &self.bundles.all[id as usize].ranges) {
                _ if is_private[name.as_u32() as usize] || !self.mir.is_defined(vreg) => (0, u32::MAX, vreg),
                Some(ranges) => (ranges[0].0, ranges[ranges.len() - 1].1, vreg),
                None => (self.live.life(vreg).start, self.live.life(vreg).end, vreg),
            }
        };
        let mut spans: Vec<(u32, u32, VReg)> = names.into_iter().map(span).collect();
        spans.sort_unstable();
        let mut real = vec![Slot::OUTGOING; self.mir.vregs.len()];
        // For each size, the slots in use and where their users end.
        let mut in_use: [BinaryHeap<Reverse<(u32, u32)>>; 4] = Default::default();
        for (start, end, vreg) in spans {
            let ty = self.mir.vregs[vreg].ty;
            let size = if ty.is_int() { self.setting.word_bytes } else { ty.bytes() };
            let heap = &mut in_use[size.trailing_zeros() as usize - 2];
            let reused = heap.peek().is_some_and(|first| first.0.0 < start).then(|| heap.pop()).flatten();
            let new = || self.mir.slots.push(SlotData::of_spill(size));
            let slot = reused.map_or_else(new, |Reverse((_, slot))| Slot::from_u32(slot));
            heap.push(Reverse((end, slot.as_u32())));
            real[vreg.as_u32() as usize] = slot;
        }
        for_each_slot(self.mir, |slot| *slot = real[slot.as_u32() as usize]);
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

/// Removes what only serves to follow values: markers, copies of a register to itself, and block parameters.
pub fn strip<O: MachineOp>(mir: &mut Mir<O>) {
    for block in mir.blocks.values_mut() {
        let is_idle = |inst: &Inst<O>| match inst.kind {
            Kind::Marker => true,
            Kind::Move => matches!(&mir.operands[inst.operands.range()], [to, from] if to.reg == from.reg),
            _ => false,
        };
        // Most are at the start, so the rest closes up toward the end.
        let end = block.insts.range().end;
        let mut first = end;
        for index in block.insts.range().rev() {
            if !is_idle(&mir.insts[index]) {
                first -= 1;
                if first != index {
                    mir.insts[first] = mir.insts[index];
                }
            }
        }
        block.insts = Run::since(first, &mir.insts[..end]);
        block.params = Run::default();
        block.successors.iter_mut().for_each(|edge| edge.args = Run::default());
    }
}
