//! The copies that turn the state at the end of a block into the one that its successor expects.

use smallvec::SmallVec;

use super::boundary::EdgeId;
use super::liveness::DEAD;
use super::moves::{Location, Transfer};
use super::walker::Walker;
use crate::codegen::RegSet;
use crate::codegen::lir::Block;
use crate::codegen::mir::*;
use crate::ir::Run;

impl<O: MachineOp> Walker<'_, O> {
    /// Returns each edge that needs code, with its run of the output, sorted by the order of the sources.
    pub fn connect_blocks(&mut self) -> Vec<(EdgeId, Run)> {
        for (vreg, _) in self.mir.vregs.keys().zip(&self.tracks).filter(|(_, track)| track.store_cost > 0.0) {
            self.bundles.of(vreg).into_iter().for_each(|bundle| self.is_spilled[bundle as usize] = true);
        }
        let mut connections = Vec::new();
        for block in self.setting.flow.order() {
            if !self.is_meeting(block) {
                continue;
            }
            for index in self.live.live_into(block) {
                self.boundaries.tally(self.live.entry(index).0).block = Some(block);
            }
            // Old marks must not make a parameter look live into its own block.
            for index in self.mir.blocks[block].params.range() {
                self.boundaries.tally(self.mir.values[index]).block = None;
            }
            for index in 0..self.boundaries.incoming(block).len() {
                let (edge, start) = (self.boundaries.incoming(block)[index], self.out.len());
                self.connect(edge, block);
                if self.out.len() > start {
                    connections.push((edge, Run::since(start, &self.out)));
                }
            }
        }
        connections.sort_by_key(|(edge, _)| (self.mir.blocks[edge.from].insts.start, edge.index));
        connections
    }

    fn connect(&mut self, edge: EdgeId, block: Block) {
        let source = &self.mir.blocks[edge.from];
        let Successor { args, frequency, .. } = source.successors[edge.index as usize];
        (self.frequency, self.region) = (frequency, self.homes.pieces.regions[edge.from]);
        self.origin = self.mir.insts[source.insts.range().end - 1].origin;
        self.restore(edge);
        let (entry, params) = (self.boundaries.entry(block), self.mir.blocks[block].params);
        let mut transfers: SmallVec<[Transfer; 8]> = SmallVec::new();
        let (mut expected, mut stays_dirty) = (RegSet::EMPTY, RegSet::EMPTY);
        for held in &self.boundaries.states[entry.range()] {
            expected |= held.reg;
            let is_param = self.mir.is_defined(held.vreg)
                && self.boundaries.tallies[held.vreg.as_u32() as usize].block != Some(block);
            if !is_param {
                let (from, to) = (self.location(held.vreg, Some(held.reg)), Location::Reg(held.reg));
                if let (Location::Reg(reg), false) = (from, held.clean) {
                    stays_dirty |= reg;
                }
                if from != to {
                    transfers.push(Transfer { to, from, ty: self.mir.vregs[held.vreg].ty });
                }
            }
        }
        for reg in (self.occupied - self.clean - stays_dirty).iter() {
            if self.boundaries.tally(self.holder[reg.index()]).block == Some(block) {
                self.store(reg);
            }
        }
        for (index, arg) in params.range().zip(args.range()) {
            let (param, arg) = (self.mir.values[index], self.mir.values[arg]);
            let (ty, slot) = (self.mir.vregs[param].ty, self.slot_of(param));
            match self.tracks[param.as_u32() as usize].born {
                _ if self.live.param_next[index] == DEAD => {}
                Some((reg, _)) => {
                    transfers.push(Transfer { to: Location::Reg(reg), from: self.location(arg, Some(reg)), ty })
                }
                None if self.slot_of(arg) == slot => self.reg_of(arg).into_iter().for_each(|reg| self.store(reg)),
                None => transfers.push(Transfer { to: Location::Slot(slot), from: self.location(arg, None), ty }),
            }
        }
        if !transfers.is_empty() {
            self.transfer_all(&mut transfers, self.cheap() - expected);
        }
        for (index, arg) in params.range().zip(args.range()) {
            let (param, arg) = (self.mir.values[index], self.mir.values[arg]);
            if let (Some((reg, _)), Some(bundle)) = (self.track(param).born, self.bundles.of(param))
                && self.is_spilled[bundle as usize]
                && self.bundles.of(arg) != Some(bundle)
            {
                self.optional_stores.push((bundle, self.out.len() as u32, frequency));
                self.push(Kind::Spill(self.slot_of(param)), &[(Role::Use, reg, VReg::NONE)]);
            }
        }
    }
}
