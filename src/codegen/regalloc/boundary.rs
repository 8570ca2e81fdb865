//! What the registers hold on entry to a block.
//!
//! A block with one way in carries on from its predecessor. Where edges meet, the walk chooses a state from the
//! homes and from the edges seen so far, and [`Walker::connect_blocks`] later makes every edge produce it.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::liveness::{DEAD, FAR};
use super::walker::Walker;
use crate::codegen::lir::Block;
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet, table};
use crate::ir::Run;

/// A value in a register.
#[derive(Clone, Copy)]
pub struct Held {
    pub vreg: VReg,
    pub reg: Reg,
    pub clean: bool,
}

/// An edge, by its source and its index among that block's successors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EdgeId {
    pub from: Block,
    pub index: u32,
}

#[derive(Clone, Copy, Default)]
struct Ends {
    incoming: Run,
    entry: Run,
    exit: Run,
    /// The state just after the block's invoked call.
    unwinding: Option<Run>,
}

/// What the edges into the current block have in common for one value.
#[derive(Clone, Copy)]
pub struct Tally {
    /// The block that this is about, into which the value is live.
    pub block: Option<Block>,
    /// The frequency of the edges on which it is in a register, and of those on which it is not also in memory.
    in_register: f32,
    dirty: bool,
}

pub struct Boundaries {
    ends: SecondaryMap<Block, Ends>,
    edges: Vec<EdgeId>,
    pub states: Vec<Held>,
    pub tallies: Vec<Tally>,
    /// The loops that the walk is inside, and their constants' run of `Homes::constants`.
    loops: Vec<(u32, Run)>,
}

impl Boundaries {
    pub fn new<O>(mir: &Mir<O>) -> Boundaries {
        let mut ends = table::<Block, Ends>(mir.blocks.len());
        let edges = || {
            mir.order.iter().flat_map(|&from| {
                mir.blocks[from]
                    .successors
                    .iter()
                    .zip(0..)
                    .map(move |(edge, index)| (edge.block, EdgeId { from, index }))
            })
        };
        edges().for_each(|(to, _)| ends[to].incoming.len += 1);
        let mut total = 0;
        for ends in ends.values_mut() {
            (ends.incoming, total) = (Run { start: total, len: 0 }, total + ends.incoming.len);
        }
        let mut sorted = vec![EdgeId { from: Block::ENTRY, index: 0 }; total as usize];
        for (to, edge) in edges() {
            sorted[ends[to].incoming.range().end] = edge;
            ends[to].incoming.len += 1;
        }
        let tallies =
            vec![Tally { block: None, in_register: 0.0, dirty: false }; if total == 0 { 0 } else { mir.vregs.len() }];
        Boundaries { ends, edges: sorted, states: Vec::with_capacity(4 * total as usize), tallies, loops: Vec::new() }
    }

    /// The edges into `block`, in the order of their sources.
    pub fn incoming(&self, block: Block) -> &[EdgeId] {
        &self.edges[self.ends[block].incoming.range()]
    }

    /// The run of `states` in which a block where edges meet starts.
    pub fn entry(&self, block: Block) -> Run {
        self.ends[block].entry
    }

    /// The run of `states` with which `edge` leaves its source.
    pub fn exit(&self, edge: EdgeId) -> Run {
        let ends = &self.ends[edge.from];
        ends.unwinding.filter(|_| edge.index == 1).unwrap_or(ends.exit)
    }

    #[inline]
    pub fn tally(&mut self, vreg: VReg) -> &mut Tally {
        &mut self.tallies[vreg.as_u32() as usize]
    }
}

/// A value that could be in a register where edges meet.
struct Candidate {
    vreg: VReg,
    /// Its register on the most frequent edge.
    before: Option<Reg>,
    /// The share of arrivals on which having it in a register costs no load.
    share: f32,
    is_param: bool,
}

impl<O: MachineOp> Walker<'_, O> {
    fn snapshot(&mut self) -> Run {
        let held = |reg: Reg| Held { vreg: self.holder[reg.index()], reg, clean: self.clean.contains(reg) };
        Run::push(&mut self.boundaries.states, (self.occupied | self.cached).iter().map(held))
    }

    pub fn leave(&mut self, block: Block) {
        if !self.mir.blocks[block].successors.is_empty() {
            self.boundaries.ends[block].exit = self.snapshot();
        }
    }

    pub fn leave_by_unwinding(&mut self, block: Block) {
        self.boundaries.ends[block].unwinding = Some(self.snapshot());
    }

    /// Makes the registers hold what they do as `edge` leaves its source.
    pub fn restore(&mut self, edge: EdgeId) {
        self.release_all(RegSet::ALL);
        for index in self.boundaries.exit(edge).range() {
            let held = self.boundaries.states[index];
            self.bind(held.vreg, held.reg, held.clean);
        }
    }

    /// Whether the edges into `block` must be made to agree with a chosen state.
    pub fn is_meeting(&self, block: Block) -> bool {
        self.boundaries.incoming(block).len() > 1 || self.mir.blocks[block].params.len > 0
    }

    pub fn enter(&mut self, block: Block) {
        let data = &self.mir.blocks[block];
        (self.position, self.frequency, self.region) =
            (data.insts.start, data.frequency, self.homes.pieces.regions[block]);
        self.out_runs[block].start = self.out.len() as u32;
        self.update_constant_homes(block);
        for index in self.live.live_into(block) {
            let (vreg, next) = self.live.entry(index);
            self.live.life_mut(vreg).next = next;
            *self.boundaries.tally(vreg) = Tally { block: Some(block), in_register: 0.0, dirty: false };
        }
        if self.is_meeting(block) {
            self.choose_state(block);
            self.boundaries.ends[block].entry = self.snapshot();
        } else if let Some(&edge) = self.boundaries.incoming(block).first() {
            let follows = self.mir.blocks[edge.from].insts.range().end as u32 == self.position;
            if !follows || self.boundaries.ends[edge.from].unwinding.is_some() {
                self.restore(edge);
            }
            for reg in self.occupied.iter() {
                if self.boundaries.tally(self.holder[reg.index()]).block != Some(block) {
                    self.release(reg);
                }
            }
        }
    }

    fn update_constant_homes(&mut self, block: Block) {
        let (loops, constants) = (&self.setting.flow.loops, &self.homes.constants);
        let mut set = |run: Run, housed: bool| {
            for &(_, vreg, reg) in &constants[run.range()] {
                if let Source::Constant(index) = self.mir.vregs[vreg].source {
                    self.constant_homes[index as usize] = housed.then_some(reg);
                }
            }
        };
        while let Some((_, run)) = self.boundaries.loops.pop_if(|(id, _)| !loops.contains(*id, block.as_u32())) {
            set(run, false);
            self.boundaries.loops.iter().for_each(|&(_, outer)| set(outer, true));
        }
        if loops.is_header(block.as_u32()) {
            let id = loops.of(block.as_u32());
            let (start, end) =
                (constants.partition_point(|entry| entry.0 < id), constants.partition_point(|entry| entry.0 <= id));
            if start < end {
                let run = Run::since(start, &constants[..end]);
                set(run, true);
                self.boundaries.loops.push((id, run));
            }
        }
    }

    fn edge(&self, edge: EdgeId) -> Successor {
        self.mir.blocks[edge.from].successors[edge.index as usize]
    }

    /// Tallies the edges seen so far, and leaves the registers as the most frequent of them has them.
    fn list_candidates(&mut self, block: Block) -> SmallVec<[Candidate; 32]> {
        let is_seen = |edge: &&EdgeId| self.mir.blocks[edge.from].insts.start < self.position;
        let seen: SmallVec<[EdgeId; 4]> = self.boundaries.incoming(block).iter().filter(is_seen).copied().collect();
        let params = self.mir.blocks[block].params;
        let mut param_shares: SmallVec<[f32; 8]> = SmallVec::from_elem(0.0, params.len as usize);
        let mut total = 0.0;
        for &edge in &seen {
            let Successor { frequency, args, .. } = self.edge(edge);
            let frequency = frequency.max(1e-9);
            total += frequency;
            let state = &self.boundaries.states[self.boundaries.exit(edge).range()];
            for held in state {
                let tally = &mut self.boundaries.tallies[held.vreg.as_u32() as usize];
                if tally.block != Some(block) && !self.mir.is_defined(held.vreg) {
                    *tally = Tally { block: Some(block), in_register: 0.0, dirty: false };
                }
                tally.in_register += frequency;
                tally.dirty |= !held.clean;
            }
            for (share, &arg) in param_shares.iter_mut().zip(&self.mir.values[args.range()]) {
                let is_cheap = !self.mir.is_defined(arg) || state.iter().any(|held| held.vreg == arg);
                *share += if is_cheap { frequency } else { 0.0 };
            }
        }
        let hottest = seen.iter().copied().max_by(|&a, &b| self.edge(a).frequency.total_cmp(&self.edge(b).frequency));
        let hottest = hottest.expect("the order puts some predecessor before each block");
        self.restore(hottest);
        let mut candidates = SmallVec::new();
        for ((index, arg), share) in params.range().zip(self.edge(hottest).args.range()).zip(param_shares) {
            let vreg = self.mir.values[index];
            self.live.life_mut(vreg).next = self.live.param_next[index];
            self.track(vreg).is_param = true;
            if self.live.param_next[index] != DEAD {
                candidates.push(Candidate {
                    vreg,
                    before: self.reg_of(self.mir.values[arg]),
                    share: share / total,
                    is_param: true,
                });
            }
        }
        let is_header = self.setting.flow.loops.is_header(block.as_u32());
        let values = self.live.live_into(block).map(|index| self.live.entry(index).0);
        let housed =
            self.boundaries.loops.iter().flat_map(|(_, run)| &self.homes.constants[run.range()]).map(|entry| entry.1);
        let cached = self.cached.iter().map(|reg| self.holder[reg.index()]);
        for vreg in values.chain(housed).chain(cached) {
            let tally = self.boundaries.tallies[vreg.as_u32() as usize];
            let share = if tally.block == Some(block) { tally.in_register / total } else { 0.0 };
            if share > 0.0 || is_header {
                candidates.push(Candidate { vreg, before: self.reg_of(vreg), share, is_param: false });
            }
        }
        candidates
    }

    fn choose_state(&mut self, block: Block) {
        let mut candidates = self.list_candidates(block);
        let is_header = self.setting.flow.loops.is_header(block.as_u32());
        self.release_all(RegSet::ALL);
        candidates.retain(|candidate| {
            let is_used = self.piece(candidate.vreg).is_none_or(|piece| piece.weight > 0.0);
            let is_used_here = self.live.life(candidate.vreg).next < FAR;
            let is_wanted = candidate.share >= 0.45 || is_header && is_used || is_used_here && candidate.share > 0.0;
            let home = self.home(candidate.vreg).filter(|&home| !(self.occupied | self.cached).contains(home));
            // A value that calls would only push out again is better left in memory.
            let is_futile = |home: Reg| {
                is_header
                    && !is_used
                    && !self.setting.file.callee_saved.contains(home)
                    && self.piece(candidate.vreg).is_some_and(|piece| piece.crossings > 0.0)
            };
            let home = home.filter(|&home| is_wanted && !is_futile(home) && self.reg_of(candidate.vreg).is_none());
            home.inspect(|&home| self.admit(candidate, home)).is_none()
        });
        if is_header {
            return;
        }
        for candidate in &candidates {
            let free = (self.class_of(candidate.vreg) & self.cheap()) - self.occupied - self.cached;
            let stays = candidate.before.filter(|&reg| free.contains(reg));
            let is_used_here = self.live.life(candidate.vreg).next < FAR;
            let reg = if !self.mir.is_defined(candidate.vreg) {
                stays.filter(|_| candidate.share > 0.999 && self.reg_of(candidate.vreg).is_none())
            } else if candidate.is_param {
                stays.or(free.first()).filter(|_| is_used_here || candidate.share > 0.6)
            } else {
                stays.filter(|_| is_used_here || candidate.share > 0.9)
            };
            reg.into_iter().for_each(|reg| self.admit(candidate, reg));
        }
    }

    fn admit(&mut self, candidate: &Candidate, reg: Reg) {
        if candidate.is_param {
            self.define(candidate.vreg, reg, self.live.life(candidate.vreg).next);
        } else {
            let clean = !self.boundaries.tally(candidate.vreg).dirty;
            self.bind(candidate.vreg, reg, clean);
        }
    }
}
