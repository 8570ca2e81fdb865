//! Bundles: sets of values that are never live together, and so can share a register and a spill slot.
//!
//! Only values that leave their block or cross a call have one. Joining a parameter with its arguments is what
//! removes the copies on edges.

use smallvec::SmallVec;

use super::liveness::{DEAD, Liveness};
use crate::codegen::Costs;
use crate::codegen::mir::*;

const NONE: u32 = u32::MAX;
/// Joining takes time in proportion to the ranges, so a bundle with this many grows no more.
const MAX_RANGES: usize = 4096;

pub struct Bundle {
    /// A member, which names the spill slot.
    pub leader: VReg,
    /// Sorted and disjoint; empty once the bundle has been joined to another.
    pub ranges: SmallVec<[(u32, u32); 2]>,
    /// Itself, or the bundle that it was joined to.
    parent: u32,
}

pub struct Bundles {
    pub all: Vec<Bundle>,
    of_vreg: Vec<u32>,
}

impl Bundles {
    pub fn new(vregs: usize) -> Bundles {
        Bundles { all: Vec::with_capacity(vregs / 4), of_vreg: vec![NONE; vregs] }
    }

    #[inline]
    pub fn of(&self, vreg: VReg) -> Option<u32> {
        self.of_vreg.get(vreg.as_u32() as usize).copied().filter(|&id| id != NONE)
    }

    /// The value whose spill slot `vreg` uses.
    #[inline]
    pub fn leader(&self, vreg: VReg) -> VReg {
        self.of(vreg).map_or(vreg, |id| self.all[id as usize].leader)
    }

    /// Whether `vreg`, or another value of its bundle, is live just after `position`.
    pub fn is_live_at(&self, vreg: VReg, position: u32) -> bool {
        let ranges = self.of(vreg).map_or(&[][..], |id| &self.all[id as usize].ranges);
        ranges.get(ranges.partition_point(|&(_, end)| end <= position)).is_some_and(|range| range.0 <= position)
    }

    /// Adds a range that lies before all that `vreg` has so far.
    #[inline]
    pub fn add_earlier_range(&mut self, vreg: VReg, start: u32, end: u32) {
        let id = &mut self.of_vreg[vreg.as_u32() as usize];
        if *id == NONE {
            *id = self.all.len() as u32;
            self.all.push(Bundle { leader: vreg, ranges: SmallVec::new(), parent: *id });
        }
        let ranges = &mut self.all[*id as usize].ranges;
        match ranges.last_mut() {
            Some(later) if later.0 == end => later.0 = start,
            _ => ranges.push((start, end)),
        }
    }

    pub fn finish_ranges(&mut self) {
        self.all.iter_mut().for_each(|bundle| bundle.ranges.reverse());
    }

    /// Joins values that a copy would otherwise connect, the most frequent copies first.
    pub fn coalesce<O>(&mut self, mir: &Mir<O>, live: &Liveness, costs: Costs) {
        let mut copies: Vec<(f32, u32, u32)> = Vec::new();
        let mut note = |frequency: f32, from: VReg, to: VReg| {
            if let (Some(first), Some(second)) = (self.of(from), self.of(to)) {
                let (from, to) = (mir.vregs[from].ty, mir.vregs[to].ty);
                if from.class() == to.class() && (from.is_int() || from.bytes() == to.bytes()) {
                    copies.push((frequency, first, second));
                }
            }
        };
        for data in mir.order.iter().map(|&block| &mir.blocks[block]) {
            for edge in &data.successors {
                let params = &mir.values[mir.blocks[edge.block].params.range()];
                // A copy on one of several edges also costs a jump.
                let frequency = costs.price(edge.frequency) * if data.successors.len() > 1 { 2.0 } else { 1.0 };
                mir.values[edge.args.range()].iter().zip(params).for_each(|(&arg, &param)| note(frequency, arg, param));
            }
            for inst in &mir.insts[data.insts.range()] {
                if let Some(&Operand { role: Role::Tied(source) | Role::TiedEither(source), vreg, .. }) =
                    mir.operands_of(inst).first()
                {
                    let source = inst.operands.start as usize + usize::from(source);
                    if live.operand_next[source] == DEAD {
                        note(costs.price(data.frequency) * 0.9, mir.operands[source].vreg, vreg);
                    }
                }
            }
        }
        if copies.is_empty() {
            return;
        }
        copies.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, first, second) in copies {
            let (first, second) = (self.root(first), self.root(second));
            self.join(first, second);
        }
        for index in 0..self.of_vreg.len() {
            if self.of_vreg[index] != NONE {
                self.of_vreg[index] = self.root(self.of_vreg[index]);
            }
        }
    }

    fn root(&mut self, mut id: u32) -> u32 {
        while self.all[id as usize].parent != id {
            let grandparent = self.all[self.all[id as usize].parent as usize].parent;
            (self.all[id as usize].parent, id) = (grandparent, grandparent);
        }
        id
    }

    fn join(&mut self, first: u32, second: u32) {
        let Ok([mut large, mut small]) = self.all.get_disjoint_mut([first as usize, second as usize]) else { return };
        if large.ranges.len() < small.ranges.len() {
            std::mem::swap(&mut large, &mut small);
        }
        let place = |ranges: &[(u32, u32)], start: u32| ranges.partition_point(|&(_, end)| end <= start);
        let overlaps =
            |&(start, end): &(u32, u32)| large.ranges.get(place(&large.ranges, start)).is_some_and(|next| next.0 < end);
        if large.ranges.len() > MAX_RANGES || small.ranges.iter().any(overlaps) {
            return;
        }
        small.parent = large.parent;
        for (start, end) in std::mem::take(&mut small.ranges) {
            let at = place(&large.ranges, start);
            let joins_next = large.ranges.get(at).is_some_and(|next| next.0 == end);
            match (at > 0 && large.ranges[at - 1].1 == start, joins_next) {
                (true, true) => large.ranges[at - 1].1 = large.ranges.remove(at).1,
                (true, false) => large.ranges[at - 1].1 = end,
                (false, true) => large.ranges[at].0 = start,
                (false, false) => large.ranges.insert(at, (start, end)),
            }
        }
    }
}
