//! The plan: a home register for each piece of a bundle that deserves one, and for the constants that loops use.

use super::Setting;
use super::borders::align_homes;
use super::bundles::Bundles;
use super::liveness::{Liveness, Peak};
use super::occupancy::Occupancy;
use super::pieces::{Piece, Pieces};
use crate::codegen::lir::Block;
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet};

pub struct Homes {
    pub pieces: Pieces,
    /// Which registers are some value's home at each position.
    pub taken: Occupancy,
    /// The registers that cost nothing more to use: the caller-saved ones, and those that the plan has had saved.
    pub open: RegSet,
    /// Each constant that has a home throughout a loop, sorted by loop.
    pub constants: Vec<(u32, VReg, Reg)>,
}

struct Planner<'a, O> {
    mir: &'a Mir<O>,
    setting: Setting<'a>,
    live: &'a Liveness,
    bundles: &'a Bundles,
    homes: Homes,
    peaks: Vec<Peak>,
    /// Per class, how many more values fit in registers at each position; empty if all fit everywhere.
    room: [Vec<u8>; 2],
    /// What saving and restoring one more register costs.
    opening_cost: f32,
}

pub fn plan<O: MachineOp>(mir: &Mir<O>, setting: Setting, live: &Liveness, bundles: &Bundles) -> Homes {
    let pieces = Pieces::new(mir, setting, bundles);
    let mut peaks = vec![Peak::default(); pieces.bare as usize + 1];
    let mut prologues = if pieces.regions[Block::ENTRY] == pieces.bare { 0.0 } else { 1.0 };
    for &block in &mir.order {
        let (peak, own) = (&mut peaks[pieces.regions[block] as usize], live.peaks[block]);
        peak.anywhere = [0, 1].map(|class| peak.anywhere[class].max(own.anywhere[class]));
        peak.across_calls = [0, 1].map(|class| peak.across_calls[class].max(own.across_calls[class]));
        if pieces.regions[block] == pieces.bare {
            let framed = mir.blocks[block].successors.iter().filter(|edge| pieces.regions[edge.block] != pieces.bare);
            prologues += framed.map(|edge| edge.frequency).sum::<f32>();
        }
    }
    let room = [0, 1].map(|class| {
        let size = setting.file.classes[class].len();
        let is_needed = peaks.iter().any(|peak| peak.anywhere[class] > size) || !pieces.constant_uses.is_empty();
        let left = live.local_changes[class].iter().scan(size as i32, |left, change| {
            *left -= change;
            Some((*left).max(0) as u8)
        });
        if is_needed { left.collect() } else { Vec::new() }
    });
    let open = setting.file.caller_saved();
    let homes = Homes { pieces, taken: Occupancy::new(mir.insts.len()), open, constants: Vec::new() };
    let mut planner =
        Planner { mir, setting, live, bundles, homes, peaks, room, opening_cost: setting.costs.of_saving(prologues) };
    planner.house_pieces();
    if align_homes(&mut planner.homes.pieces, setting, live) {
        planner.retake();
    }
    planner.house_constants();
    planner.homes
}

impl<O> Planner<'_, O> {
    fn class(&self, piece: &Piece) -> usize {
        self.mir.vregs[self.bundles.all[piece.bundle as usize].leader].ty.class()
    }

    fn ranges(&self, piece: &Piece) -> &[(u32, u32)] {
        &self.homes.pieces.ranges[piece.ranges.range()]
    }

    /// What a register is worth to `piece`. One that only passes through a loop saves a reload after it.
    fn worth(&self, piece: &Piece) -> f32 {
        let is_loop = self.homes.pieces.is_loop(piece.region);
        piece.weight + if is_loop { self.setting.costs.price(self.setting.flow.entries(piece.region)) } else { 0.01 }
    }

    /// Whether some value in `region` must go without the kind of register that `piece` would take.
    fn is_crowded(&self, piece: &Piece, reg: Reg) -> bool {
        let (class, file) = (self.class(piece), self.setting.file);
        let peak = &self.peaks[piece.region as usize];
        peak.anywhere[class] > file.classes[class].len()
            || file.callee_saved.contains(reg)
                && peak.across_calls[class] > (file.classes[class] & file.callee_saved).len()
    }

    fn house_pieces(&mut self) {
        let priority = |piece: &Piece| {
            let length: u32 = self.ranges(piece).iter().map(|(start, end)| end - start).sum();
            self.worth(piece) / (length as f32 + 20.0).sqrt().sqrt()
        };
        // The bits of a positive float sort as it does.
        let key = |(index, piece): (usize, &Piece)| u64::from(!priority(piece).to_bits()) << 32 | index as u64;
        let mut queue: Vec<u64> = self.homes.pieces.all.iter().enumerate().map(key).collect();
        queue.sort_unstable();
        let mut first_homes: Vec<Option<Reg>> = vec![None; self.bundles.all.len()];
        for index in queue.into_iter().map(|key| key as u32 as usize) {
            let piece = self.homes.pieces.all[index];
            let first_home = &mut first_homes[piece.bundle as usize];
            let Some(reg) = piece.home.is_none().then(|| self.choose(&piece, *first_home)).flatten() else { continue };
            self.settle(index, reg);
            if first_home.is_none() {
                *first_home = Some(reg);
                self.extend(piece.bundle, reg);
            }
        }
    }

    /// Gives `reg` to the other pieces of `bundle` wherever that takes nothing from another value.
    fn extend(&mut self, bundle: u32, reg: Reg) {
        let is_saved = self.setting.file.callee_saved.contains(reg);
        for index in self.homes.pieces.wholes[bundle as usize].pieces.range() {
            let piece = self.homes.pieces.all[index];
            let suits = if is_saved { piece.region != self.homes.pieces.bare } else { piece.crossings == 0.0 };
            if piece.home.is_none()
                && suits
                && !self.is_crowded(&piece, reg)
                && !self.homes.taken.across(self.ranges(&piece)).contains(reg)
            {
                self.settle(index, reg);
            }
        }
    }

    fn settle(&mut self, index: usize, reg: Reg) {
        let piece = self.homes.pieces.all[index];
        self.homes.pieces.all[index].home = Some(reg);
        for range in piece.ranges.range() {
            self.occupy(self.class(&piece), self.homes.pieces.ranges[range], reg);
        }
    }

    /// Brings `taken` up to date with the homes.
    fn retake(&mut self) {
        let Homes { pieces, taken, .. } = &mut self.homes;
        *taken = Occupancy::new(self.mir.insts.len());
        for (piece, reg) in pieces.all.iter().filter_map(|piece| Some((piece, piece.home?))) {
            pieces.ranges[piece.ranges.range()].iter().for_each(|&(start, end)| taken.add(start, end, reg.into()));
        }
    }

    fn occupy(&mut self, class: usize, (start, end): (u32, u32), reg: Reg) {
        self.homes.open |= reg;
        self.homes.taken.add(start, end, reg.into());
        if let Some(room) = self.room[class].get_mut(start as usize..end as usize) {
            room.iter_mut().for_each(|left| *left = left.saturating_sub(1));
        }
    }

    /// How often a value that lives through `ranges` would be pushed out by short-lived ones.
    fn squeezes(&self, class: usize, ranges: &[(u32, u32)]) -> f32 {
        let mut total = 0.0;
        for &(start, end) in ranges.iter().filter(|_| !self.room[class].is_empty()) {
            let mut at = start as usize;
            while let Some(offset) = self.room[class].get(at..end as usize).and_then(|room| memchr::memchr(0, room)) {
                let block = &self.mir.blocks[self.homes.pieces.block_at[at + offset]];
                total += self.setting.costs.price(block.frequency);
                at = block.insts.range().end;
            }
        }
        total
    }

    /// What a callee-saved register would save a whole bundle in spills and reloads around calls.
    fn call_savings(&self, bundle: u32) -> f32 {
        let whole = &self.homes.pieces.wholes[bundle as usize];
        let pieces = &self.homes.pieces.all[whole.pieces.range()];
        let reloads: f32 = pieces
            .iter()
            .map(|piece| piece.crossings.min((self.worth(piece) - whole.writes).max(self.worth(piece) / 2.0)))
            .sum();
        reloads + whole.writes.min(pieces.iter().map(|piece| piece.crossings).sum())
    }

    fn choose(&self, piece: &Piece, sibling: Option<Reg>) -> Option<Reg> {
        let (class, file, ranges) = (self.class(piece), self.setting.file, self.ranges(piece));
        let whole = &self.homes.pieces.wholes[piece.bundle as usize];
        let mut free = file.classes[class] - self.homes.taken.across(ranges);
        if piece.region == self.homes.pieces.bare {
            free -= file.callee_saved;
        }
        let worth = self.worth(piece);
        if free.is_empty()
            || self.peaks[piece.region as usize].anywhere[class] > file.classes[class].len()
                && 1.5 * self.squeezes(class, ranges) > worth
        {
            return None;
        }
        if let Some(reg) = sibling.filter(|&reg| {
            free.prefer(RegSet::ALL - whole.unsuited).contains(reg)
                && (piece.crossings == 0.0 || file.callee_saved.contains(reg))
        }) {
            return Some(reg);
        }
        let savings =
            if sibling.is_none() { self.call_savings(piece.bundle) } else { 2.0 * piece.crossings.min(worth) };
        let everywhere = match sibling.is_none() && whole.pieces.len > 1 {
            true => free - self.homes.taken.across(&self.bundles.all[piece.bundle as usize].ranges),
            false => free,
        };
        let affordable =
            |gain: f32| if gain > self.opening_cost { file.callee_saved } else { file.callee_saved & self.homes.open };
        let saved = (if piece.crossings > 0.0 { free } else { everywhere }) & affordable(savings);
        let unsaved = free - file.callee_saved;
        let candidates = if savings > 0.0 && !saved.is_empty() {
            saved
        } else if piece.crossings >= worth {
            return None;
        } else if unsaved.is_empty() {
            free & affordable(worth)
        } else {
            unsaved
        };
        if let Some((wanted, _)) = whole
            .wanted
            .filter(|&(reg, _)| candidates.contains(reg))
            .or_else(|| sibling.filter(|&reg| candidates.contains(reg)).map(|reg| (reg, 0.0)))
        {
            return Some(wanted);
        }
        let calm = candidates
            .prefer(RegSet::ALL - whole.unsuited)
            .prefer(self.homes.open)
            .prefer(RegSet::ALL - self.live.fixed.across(ranges));
        // The low registers carry arguments and results, so long-lived values take the high ones.
        let best = calm.prefer(everywhere).prefer(file.compact[0]).prefer(file.compact[1]);
        if best.intersects(file.callee_saved) { best.first() } else { best.last() }
    }

    /// Offers each loop's constants the registers that are still free throughout it, outer loops first.
    fn house_constants(&mut self) {
        let (flow, file) = (self.setting.flow, self.setting.file);
        let mut uses = std::mem::take(&mut self.homes.pieces.constant_uses);
        // A constant counts in the loops around its use too, up to a few levels out.
        for index in 0..uses.len() {
            let (id, vreg, saving) = uses[index];
            let outer = std::iter::successors(Some(id), |&id| Some(flow.loops.get(id).parent)).skip(1);
            uses.extend(outer.take_while(|&id| id != 0).take(2).map(|id| (id, vreg, saving * 1.01)));
        }
        uses.sort_by_key(|&(id, vreg, _)| (id, vreg));
        let net = |group: &[(u32, VReg, f32)]| {
            let (id, vreg, _) = group[0];
            let Source::Constant(index) = self.mir.vregs[vreg].source else {
                unreachable!("only constants are listed")
            };
            let cost = f32::from(self.mir.constants[index as usize].1);
            (id, vreg, group.iter().map(|entry| entry.2).sum::<f32>() - 2.0 * cost * flow.entries(id))
        };
        let mut offers: Vec<(u32, VReg, f32)> =
            uses.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(net).filter(|offer| offer.2 > 0.0).collect();
        offers.sort_by(|a, b| b.2.total_cmp(&a.2));
        let mut housed: hashbrown::HashSet<(u32, VReg)> = hashbrown::HashSet::new();
        for (id, vreg, gain) in offers {
            let around = std::iter::successors(Some(id), |&id| Some(flow.loops.get(id).parent));
            if around.take(3).any(|id| housed.contains(&(id, vreg))) {
                continue;
            }
            let blocks = &flow.loops.get(id).places;
            let insts = |place: u32| self.mir.blocks[self.mir.order[place as usize]].insts;
            let range = (insts(blocks.start).start, insts(blocks.end - 1).range().end as u32);
            let class = self.mir.vregs[vreg].ty.class();
            let free = file.classes[class] - self.homes.taken.during(range.0, range.1);
            let saved =
                free & file.callee_saved & if gain > 2.0 * self.opening_cost { RegSet::ALL } else { self.homes.open };
            let crossings = self.homes.pieces.crossings(range.0, range.1);
            let unsaved = if 4.0 * crossings < gain {
                free - file.callee_saved - self.live.fixed.during(range.0, range.1)
            } else {
                RegSet::EMPTY
            };
            let choice = if crossings > 0.0 {
                saved.prefer(self.homes.open).first().or(unsaved.last())
            } else {
                unsaved.last().or(saved.first())
            };
            if let Some(reg) = choice.filter(|_| 3.0 * self.squeezes(class, &[range]) < gain) {
                self.occupy(class, range, reg);
                self.homes.constants.push((id, vreg, reg));
                housed.insert((id, vreg));
            }
        }
        self.homes.constants.sort_unstable();
    }
}
