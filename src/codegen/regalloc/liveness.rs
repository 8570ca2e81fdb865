//! Where each value is live, when it is next used, and how many are live at once.
//!
//! The answer can be as large as the values times the blocks. Past a budget, the values that are used least stay in
//! memory: each is stored where it is defined, has a slot to itself, and is live only within the blocks that mention it.

use cranelift_entity::SecondaryMap;

use super::bundles::Bundles;
use super::occupancy::Occupancy;
use crate::codegen::lir::Block;
use crate::codegen::mir::*;
use crate::codegen::{Flow, Reg, RegSet, table};
use crate::ir::Run;

/// In place of a next use: there is none.
pub const DEAD: u32 = u32::MAX;
/// In place of a next use: it is past the end of the block.
pub const FAR: u32 = u32::MAX - 1;

/// How many edges a function's values may be live across in all: a fixed number, and more for each instruction.
const FREE_STEPS: usize = 1 << 20;
const STEPS_PER_INSTRUCTION: usize = 32;
/// How many each value may still be live across, once those are spent.
const STEPS_PER_VALUE: usize = 8;

/// What is known of one value.
#[derive(Clone, Copy)]
pub struct Life {
    /// During a walk, its next use.
    pub next: u32,
    /// Where it is defined, and where its range in that block ends.
    pub start: u32,
    pub end: u32,
    /// The value that would best take over its register, through a chain of tied operands; or itself.
    pub heir: VReg,
    /// The register that its first fixed use wants.
    pub wanted: Option<Reg>,
    /// Which of the first 16 registers suit all its other uses.
    pub suited: u16,
    /// Whether it leaves its block, or is a parameter.
    pub global: bool,
    /// Whether it goes from block to block in its spill slot.
    pub in_memory: bool,
}

impl Life {
    /// The registers from which its uses can read it without a copy.
    #[inline]
    pub fn suited(&self) -> RegSet {
        RegSet(u64::MAX << 16 | u64::from(self.suited))
    }
}

/// The most values of each class that are live at once in a block.
#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub anywhere: [u32; 2],
    pub across_calls: [u32; 2],
}

pub struct Liveness {
    pub lives: Vec<Life>,
    /// For each operand, the next use of its value after the instruction.
    pub operand_next: Vec<u32>,
    /// For each entry of `Mir::values` that is a parameter, its first use.
    pub param_next: Vec<u32>,
    live_in_runs: SecondaryMap<Block, Run>,
    /// Each value that is live into a block, with its first use there.
    live_in: Vec<(VReg, u32)>,
    /// The values that are [`Life::in_memory`]. They come last among those that are live into a block.
    in_memory: Vec<VReg>,
    pub peaks: SecondaryMap<Block, Peak>,
    /// Per class, the change at each position in the number of live values that are in no bundle.
    pub local_changes: [Vec<i32>; 2],
    /// The registers that instructions other than calls insist on.
    pub fixed: Occupancy,
}

pub fn analyze<O>(mir: &Mir<O>, flow: &Flow) -> (Liveness, Bundles) {
    let life = |heir: VReg| Life {
        next: DEAD,
        start: 0,
        end: 0,
        heir,
        wanted: None,
        suited: u16::MAX,
        global: false,
        in_memory: false,
    };
    let mut live = Liveness {
        lives: mir.vregs.keys().map(life).collect(),
        operand_next: vec![DEAD; mir.operands.len()],
        param_next: vec![DEAD; mir.values.len()],
        live_in_runs: table(mir.blocks.len()),
        live_in: Vec::new(),
        in_memory: Vec::new(),
        peaks: table(mir.blocks.len()),
        local_changes: [(); 2].map(|()| vec![0; mir.insts.len() + 1]),
        fixed: Occupancy::new(mir.insts.len()),
    };
    if mir.order.len() > 1 {
        live.find_live_ins(mir, flow);
    }
    let mut scan = Scan { mir, live, bundles: Bundles::new(mir.vregs.len()), count: [0; 2], next_call: DEAD };
    mir.order.iter().rev().for_each(|&block| scan.block(block));
    scan.bundles.finish_ranges();
    for vreg in &scan.live.in_memory {
        let life = &mut scan.live.lives[vreg.as_u32() as usize];
        (life.start, life.end) = (0, mir.insts.len() as u32);
    }
    (scan.live, scan.bundles)
}

impl Liveness {
    #[inline]
    pub fn life(&self, vreg: VReg) -> &Life {
        &self.lives[vreg.as_u32() as usize]
    }

    #[inline]
    pub fn life_mut(&mut self, vreg: VReg) -> &mut Life {
        &mut self.lives[vreg.as_u32() as usize]
    }

    /// The indices of the values that are live into `block`, its parameters aside, for [`Liveness::entry`].
    pub fn live_into(&self, block: Block) -> std::ops::Range<usize> {
        self.live_in_runs[block].range()
    }

    /// A value that is live into some block, and its first use there.
    #[inline]
    pub fn entry(&self, index: usize) -> (VReg, u32) {
        self.live_in[index]
    }

    /// The values of [`Liveness::live_into`] that the edges into `block` must carry.
    fn carried_into(&self, block: Block) -> std::ops::Range<usize> {
        let all = self.live_into(block);
        if self.in_memory.is_empty() {
            return all;
        }
        all.start..all.start + self.live_in[all].partition_point(|&(vreg, _)| !self.life(vreg).in_memory)
    }

    fn find_live_ins<O>(&mut self, mir: &Mir<O>, flow: &Flow) {
        let mut defined_in = vec![Block::ENTRY; mir.vregs.len()];
        let mut distant_uses: Vec<(VReg, Block)> = Vec::new();
        for &block in &mir.order {
            let data = &mir.blocks[block];
            for &param in &mir.values[data.params.range()] {
                defined_in[param.as_u32() as usize] = block;
                self.life_mut(param).global = true;
            }
            let operands = mir.insts_of(block).iter().flat_map(|inst| mir.operands_of(inst));
            for operand in operands.filter(|operand| mir.is_defined(operand.vreg)) {
                let home = &mut defined_in[operand.vreg.as_u32() as usize];
                if !operand.role.is_use() {
                    *home = block;
                } else if *home != block {
                    distant_uses.push((operand.vreg, block));
                }
            }
            let args = data.successors.iter().flat_map(|edge| &mir.values[edge.args.range()]);
            distant_uses.extend(args.filter(|&&arg| mir.is_defined(arg)).map(|&arg| (arg, block)));
        }
        distant_uses.sort_unstable_by_key(|&(vreg, _)| vreg);
        distant_uses.iter().for_each(|&(vreg, _)| self.life_mut(vreg).global = true);
        let mut search = Search::new(flow, &defined_in, distant_uses.len());
        let mut steps = FREE_STEPS + STEPS_PER_INSTRUCTION * mir.insts.len();
        if !distant_uses.chunk_by(|a, b| a.0 == b.0).all(|uses| search.climb(uses, &mut steps)) {
            search = Search::new(flow, &defined_in, distant_uses.len());
            self.ration(&mut search, &distant_uses, STEPS_PER_INSTRUCTION / 4 * mir.insts.len());
        }
        let found = search.found;
        found.iter().for_each(|&(block, _)| self.live_in_runs[block].len += 1);
        let mut total = 0;
        for run in self.live_in_runs.values_mut() {
            (*run, total) = (Run { start: total, len: 0 }, total + run.len);
        }
        self.live_in = vec![(VReg::NONE, FAR); found.len()];
        for (block, vreg) in found {
            let run = &mut self.live_in_runs[block];
            self.live_in[run.range().end].0 = vreg;
            run.len += 1;
        }
    }

    /// Spends `steps` on the values that are used most often. Of the rest, those that go far stay in memory.
    #[cold]
    fn ration(&mut self, search: &mut Search, distant_uses: &[Use], mut steps: usize) {
        let weight = |uses: &[Use]| uses.iter().map(|&(_, block)| search.flow.frequency(block)).sum::<f32>();
        let mut values: Vec<_> = distant_uses.chunk_by(|a, b| a.0 == b.0).map(|uses| (weight(uses), uses)).collect();
        values.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut reloads = Vec::new();
        for (_, uses) in values {
            let (vreg, mut own_steps) = (uses[0].0, STEPS_PER_VALUE);
            if !search.climb(uses, if steps > own_steps { &mut steps } else { &mut own_steps }) {
                self.life_mut(vreg).in_memory = true;
                self.in_memory.push(vreg);
                let home = search.defined_in[vreg.as_u32() as usize];
                reloads.extend(uses.iter().filter(|&&(_, block)| block != home).map(|&(_, block)| (block, vreg)));
            }
        }
        reloads.sort_unstable();
        reloads.dedup();
        search.found.append(&mut reloads);
    }
}

/// A value, and a block that uses it.
type Use = (VReg, Block);

/// Finds the blocks that each value is live into.
struct Search<'a> {
    flow: &'a Flow,
    defined_in: &'a [Block],
    found: Vec<(Block, VReg)>,
    pending: Vec<Block>,
    last_seen: Vec<VReg>,
}

impl<'a> Search<'a> {
    fn new(flow: &'a Flow, defined_in: &'a [Block], uses: usize) -> Search<'a> {
        let last_seen = vec![VReg::NONE; flow.graph.node_count()];
        Search { flow, defined_in, found: Vec::with_capacity(4 * uses), pending: Vec::new(), last_seen }
    }

    /// Walks up from all the `uses` of one value to its definition, at one of the `steps` for each edge. If those run
    /// out, it finds nothing and returns false.
    #[inline]
    fn climb(&mut self, uses: &[Use], steps: &mut usize) -> bool {
        let (vreg, before) = (uses[0].0, self.found.len());
        self.last_seen[self.defined_in[vreg.as_u32() as usize].as_u32() as usize] = vreg;
        uses.iter().for_each(|&(_, block)| self.reach(block, vreg));
        while let Some(block) = self.pending.pop() {
            let Some(left) = steps.checked_sub(self.flow.graph.predecessors(block.as_u32()).len()) else {
                self.pending.clear();
                self.found.truncate(before);
                return false;
            };
            *steps = left;
            self.found.push((block, vreg));
            self.flow.predecessors(block).for_each(|from| self.reach(from, vreg));
        }
        true
    }

    #[inline]
    fn reach(&mut self, block: Block, vreg: VReg) {
        if std::mem::replace(&mut self.last_seen[block.as_u32() as usize], vreg) != vreg {
            self.pending.push(block);
        }
    }
}

/// The backward scan of the blocks.
struct Scan<'a, O> {
    mir: &'a Mir<O>,
    live: Liveness,
    bundles: Bundles,
    /// How many values of each class are live.
    count: [u32; 2],
    next_call: u32,
}

impl<O> Scan<'_, O> {
    /// Records a use at `next` of a value whose range, if this is its last use, ends at `end`.
    #[inline]
    fn touch(&mut self, vreg: VReg, next: u32, end: u32) {
        let life = self.live.life_mut(vreg);
        if life.next == DEAD {
            life.end = end;
            self.count[self.mir.vregs[vreg].ty.class()] += 1;
        }
        life.next = next;
    }

    /// Ends the scan of a value's range at `start`, and returns its first use.
    #[inline]
    fn close(&mut self, vreg: VReg, start: u32) -> u32 {
        let (life, class) = (self.live.life_mut(vreg), self.mir.vregs[vreg].ty.class());
        let next = std::mem::replace(&mut life.next, DEAD);
        if next == DEAD {
            life.end = start + 1;
        } else {
            self.count[class] -= 1;
        }
        life.start = start;
        let end = life.end;
        if (life.global || self.next_call < end) && !life.in_memory {
            self.bundles.add_earlier_range(vreg, start, end);
        } else {
            self.live.local_changes[class][start as usize] += 1;
            self.live.local_changes[class][end as usize] -= 1;
        }
        next
    }

    fn block(&mut self, block: Block) {
        let (mir, data) = (self.mir, &self.mir.blocks[block]);
        let (start, end) = (data.insts.start, data.insts.range().end as u32);
        for edge in &data.successors {
            for index in self.live.carried_into(edge.block) {
                self.touch(self.live.entry(index).0, FAR, end);
            }
            for &arg in mir.values[edge.args.range()].iter().filter(|&&arg| mir.is_defined(arg)) {
                self.touch(arg, FAR, end);
            }
        }
        let mut peak = Peak { anywhere: self.count, across_calls: [0; 2] };
        for position in (start + 1..end).rev() {
            self.instruction(position, &mut peak);
            peak.anywhere = [0, 1].map(|class| peak.anywhere[class].max(self.count[class]));
        }
        self.live.peaks[block] = peak;
        for index in data.params.range() {
            let (param, next) = (mir.values[index], self.close(mir.values[index], start));
            self.live.param_next[index] = if self.live.life(param).in_memory { next.min(FAR) } else { next };
        }
        for index in self.live.live_into(block) {
            self.live.live_in[index].1 = self.close(self.live.entry(index).0, start);
        }
    }

    #[inline]
    fn instruction(&mut self, position: u32, peak: &mut Peak) {
        let (mir, inst) = (self.mir, &self.mir.insts[position as usize]);
        let (first, operands) = (inst.operands.start as usize, mir.operands_of(inst));
        for (index, operand) in operands.iter().enumerate() {
            if mir.is_defined(operand.vreg) {
                let is_use = operand.role.is_use();
                let next = if is_use { self.live.life(operand.vreg).next } else { self.close(operand.vreg, position) };
                self.live.operand_next[first + index] = next;
            }
        }
        if inst.is_call {
            self.next_call = position;
            peak.across_calls = [0, 1].map(|class| peak.across_calls[class].max(self.count[class]));
        }
        let mut insisted = inst.clobbers;
        for operand in operands {
            let is_plain_def = matches!(operand.role, Role::Def) && operand.allowed == RegSet::ALL;
            if is_plain_def || !mir.is_defined(operand.vreg) {
                continue;
            }
            let fixed = operand.fixed();
            insisted = fixed.map_or(insisted, |reg| insisted | reg);
            match operand.role {
                Role::Use | Role::UseOrSlot => {
                    self.touch(operand.vreg, position, position);
                    let life = self.live.life_mut(operand.vreg);
                    life.wanted = fixed.or(life.wanted);
                    life.suited &= if fixed.is_none() { operand.allowed.0 as u16 } else { u16::MAX };
                }
                Role::Tied(source) | Role::TiedEither(source) | Role::DefNear(source) => {
                    let source = inst.operands.start as usize + usize::from(source);
                    if mir.is_defined(mir.operands[source].vreg) && self.live.operand_next[source] == DEAD {
                        self.live.life_mut(mir.operands[source].vreg).heir = self.live.life(operand.vreg).heir;
                    }
                }
                _ => {}
            }
        }
        if !inst.is_call && !insisted.is_empty() && !matches!(inst.kind, Kind::Marker) {
            self.live.fixed.add(position - 1, position, insisted);
        }
    }
}
