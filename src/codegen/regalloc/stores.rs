//! Chooses where each spilled value is stored, among three places that are all correct.
//!
//! The walk stores a value at each eviction. One store after its definition may run less often. And a bundle can
//! keep its slot up to date as a whole: then a parameter needs no store, because its arguments have had theirs.

use super::walker::{Track, Walker};
use crate::codegen::Reg;
use crate::codegen::mir::*;

/// A store right after a definition: the index in the output that it goes before, the value and its register.
pub type BirthStore = (u32, VReg, Reg);

impl<O: MachineOp> Walker<'_, O> {
    /// How often a store after the definition of `vreg` would run. It must not bring the prologue forward.
    fn birth_cost(&self, vreg: VReg) -> f32 {
        let pieces = &self.homes.pieces;
        let block = pieces.block_at[self.live.life(vreg).start as usize];
        if pieces.regions[block] == pieces.bare {
            f32::INFINITY
        } else {
            self.setting.costs.price(self.mir.blocks[block].frequency)
        }
    }

    /// For each bundle, what storing it as a whole saves over storing its members one by one.
    fn whole_savings(&self) -> Vec<f32> {
        let mut savings = vec![0.0; self.bundles.all.len()];
        for (vreg, track) in self.mir.vregs.keys().zip(&self.tracks) {
            if let Some(bundle) = self.bundles.of(vreg).filter(|&bundle| self.is_spilled[bundle as usize]) {
                let birth = self.birth_cost(vreg);
                savings[bundle as usize] += track.store_cost.min(birth) - if track.is_param { 0.0 } else { birth };
            }
        }
        self.optional_stores
            .iter()
            .for_each(|&(bundle, _, frequency)| savings[bundle as usize] -= self.setting.costs.price(frequency));
        savings
    }

    /// Returns the stores after definitions, in order, and marks the others that are not needed.
    pub fn choose_stores(&mut self) -> Vec<BirthStore> {
        let savings = if self.is_spilled.contains(&true) { self.whole_savings() } else { Vec::new() };
        let is_whole = |bundle: u32| savings.get(bundle as usize).is_some_and(|&saving| saving > 0.0);
        for &(_, index, _) in self.optional_stores.iter().filter(|store| !is_whole(store.0)) {
            self.out[index as usize].kind = Kind::Marker;
        }
        let mut stores = Vec::new();
        for vreg in (0..self.tracks.len() as u32).map(VReg::from_u32) {
            let Track { born, store_cost, is_param, .. } = *self.track(vreg);
            let in_whole = self.bundles.of(vreg).is_some_and(is_whole);
            let is_forced = in_whole || self.live.life(vreg).in_memory;
            if let Some((reg, at)) =
                born.filter(|_| is_forced || store_cost > 0.0 && self.birth_cost(vreg) < 0.99 * store_cost)
            {
                self.track(vreg).is_stored_early = true;
                stores.extend((!(in_whole && is_param)).then_some((at, vreg, reg)));
            }
        }
        stores.sort_unstable();
        stores
    }
}
