//! The state of the allocating walk: what each register holds, and how a value gets one or loses one.
//!
//! A live value is in at most one register. If it is in none, or its register is *clean*, its spill slot holds it.
//! Until [`Walker::rewrite`], a spill slot is named by the number of the value that leads its bundle.

use cranelift_entity::SecondaryMap;

use super::Setting;
use super::boundary::Boundaries;
use super::bundles::Bundles;
use super::homes::Homes;
use super::liveness::{FAR, Liveness};
use super::moves::Location;
use super::pieces::Piece;
use crate::codegen::lir::{Block, Origin, Slot, Ty};
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet, table};
use crate::ir::Run;

/// How far ahead the choice of a register looks for conflicts.
const LOOKAHEAD: u32 = 128;

/// What the walk knows of one value.
#[derive(Clone, Copy, Default)]
pub struct Track {
    pub reg: Option<Reg>,
    /// The register that it was defined in, and the index in the output just past the definition.
    pub born: Option<(Reg, u32)>,
    /// The summed frequency of the stores that evictions have made.
    pub store_cost: f32,
    /// Whether those stores can go, because an earlier one has done their work.
    pub is_stored_early: bool,
    /// Whether it is a parameter.
    pub is_param: bool,
}

pub struct Walker<'a, O> {
    pub mir: &'a mut Mir<O>,
    pub setting: Setting<'a>,
    pub live: Liveness,
    pub bundles: &'a Bundles,
    pub homes: &'a Homes,
    pub boundaries: Boundaries,
    pub tracks: Vec<Track>,
    /// The allocated code, and each block's run of it.
    pub out: Vec<Inst<O>>,
    pub out_runs: SecondaryMap<Block, Run>,

    /// For each bundle, whether the walk stored any member.
    pub is_spilled: Vec<bool>,
    /// The stores on edges that only [`stores`](super::stores) may want: the bundle, the index in `out`, the frequency.
    pub optional_stores: Vec<(u32, u32, f32)>,

    pub holder: [VReg; Reg::COUNT],
    /// The registers that hold live values.
    pub occupied: RegSet,
    /// The registers that hold constants. These count as free.
    pub cached: RegSet,
    pub clean: RegSet,
    /// The position at which each cached constant was last used.
    pub last_used: [u32; Reg::COUNT],
    /// The registers that the current instruction has a claim on.
    pub locked: RegSet,
    pub open: RegSet,
    /// The home of each constant in the current loops.
    pub constant_homes: Vec<Option<Reg>>,

    pub position: u32,
    pub region: u32,
    pub frequency: f32,
    pub origin: Origin,
    /// The values that name the two slots of last resort, for each size of value.
    pub spare_slots: [[Option<VReg>; 2]; 5],
    /// The widest type that a float register holds in this function, once that has been asked.
    pub widest_float: Option<Ty>,
}

impl<'a, O: MachineOp> Walker<'a, O> {
    pub fn new(
        mir: &'a mut Mir<O>,
        setting: Setting<'a>,
        live: Liveness,
        bundles: &'a Bundles,
        homes: &'a Homes,
    ) -> Self {
        Walker {
            boundaries: Boundaries::new(mir),
            tracks: vec![Track::default(); mir.vregs.len()],
            out: Vec::with_capacity(mir.insts.len() * 3 / 2),
            out_runs: table(mir.blocks.len()),
            constant_homes: vec![None; mir.constants.len()],
            mir,
            setting,
            live,
            bundles,
            homes,
            is_spilled: vec![false; bundles.all.len()],
            optional_stores: Vec::new(),
            holder: [VReg::NONE; Reg::COUNT],
            occupied: RegSet::EMPTY,
            cached: RegSet::EMPTY,
            clean: RegSet::EMPTY,
            last_used: [0; Reg::COUNT],
            locked: RegSet::EMPTY,
            open: homes.open,
            position: 0,
            region: 0,
            frequency: 1.0,
            origin: None.into(),
            spare_slots: [[None; 2]; 5],
            widest_float: None,
        }
    }

    #[inline]
    pub fn track(&mut self, vreg: VReg) -> &mut Track {
        &mut self.tracks[vreg.as_u32() as usize]
    }

    #[inline]
    pub fn reg_of(&self, vreg: VReg) -> Option<Reg> {
        self.tracks[vreg.as_u32() as usize].reg
    }

    /// The registers that could hold `vreg`.
    #[inline]
    pub fn class_of(&self, vreg: VReg) -> RegSet {
        self.setting.file.classes[self.mir.vregs[vreg].ty.class()]
    }

    /// The registers that the current block can use without making the prologue longer or earlier.
    #[inline]
    pub fn cheap(&self) -> RegSet {
        if self.region == self.homes.pieces.bare { self.open - self.setting.file.callee_saved } else { self.open }
    }

    #[inline]
    pub fn piece(&self, vreg: VReg) -> Option<&'a Piece> {
        let pieces = &self.homes.pieces;
        Some(&pieces.all[pieces.find(self.bundles.of(vreg)?, self.region)?])
    }

    #[inline]
    pub fn home(&self, vreg: VReg) -> Option<Reg> {
        match self.mir.vregs[vreg].source {
            Source::Constant(index) => self.constant_homes[index as usize],
            _ => self.piece(vreg)?.home,
        }
    }

    pub fn slot_of(&self, vreg: VReg) -> Slot {
        Slot::from_u32(self.bundles.leader(vreg).as_u32())
    }

    /// The cheapest place to read `vreg` from, if it is wanted in `target`.
    #[inline]
    pub fn location(&self, vreg: VReg, target: Option<Reg>) -> Location {
        match (self.mir.vregs[vreg].source, self.reg_of(vreg)) {
            (Source::Undefined, _) => Location::Nowhere,
            (Source::Constant(index), Some(reg))
                if self.mir.constants[index as usize].1 <= 1 && target.is_some_and(|to| to != reg) =>
            {
                Location::Constant(index)
            }
            (_, Some(reg)) => Location::Reg(reg),
            (Source::Constant(index), None) => Location::Constant(index),
            (Source::Defined, None) => Location::Slot(self.slot_of(vreg)),
        }
    }

    /// Records that `reg`, which is free, now holds `vreg`.
    #[inline]
    pub fn bind(&mut self, vreg: VReg, reg: Reg, clean: bool) {
        debug_assert!(!self.occupied.contains(reg), "a value is bound to a free register");
        self.release(reg);
        if let Some(old) = self.reg_of(vreg) {
            self.release(old);
        }
        self.holder[reg.index()] = vreg;
        self.track(vreg).reg = Some(reg);
        self.open |= reg;
        if self.mir.vregs[vreg].source == Source::Defined {
            self.occupied |= reg;
            self.clean = if clean { self.clean | reg } else { self.clean - reg };
        } else {
            self.cached |= reg;
            self.last_used[reg.index()] = self.position;
        }
    }

    /// Forgets what `reg` holds.
    #[inline]
    pub fn release(&mut self, reg: Reg) {
        if (self.occupied | self.cached).contains(reg) {
            self.track(self.holder[reg.index()]).reg = None;
            self.occupied -= reg;
            self.cached -= reg;
        }
    }

    #[inline]
    pub fn release_all(&mut self, regs: RegSet) {
        (regs & (self.occupied | self.cached)).iter().for_each(|reg| self.release(reg));
    }

    /// Emits an instruction of the allocator's own.
    pub fn push(&mut self, kind: Kind<O>, operands: &[(Role, Reg, VReg)]) {
        let operands = operands.iter().map(|&(role, reg, vreg)| Operand { vreg, ..Operand::physical(role, reg) });
        let operands = Run::push(&mut self.mir.operands, operands);
        self.out.push(Inst::new(kind, operands, self.origin));
    }

    /// Makes sure that the spill slot holds the value in `reg`.
    pub fn store(&mut self, reg: Reg) {
        if !self.clean.contains(reg) {
            let vreg = self.holder[reg.index()];
            self.clean |= reg;
            self.track(vreg).store_cost += self.setting.costs.price(self.frequency);
            self.push(Kind::Spill(self.slot_of(vreg)), &[(Role::Use, reg, vreg)]);
        }
    }

    pub fn evict(&mut self, reg: Reg) {
        self.store(reg);
        self.release(reg);
    }

    /// Moves the value in `from` to the free register `to`.
    pub fn relocate(&mut self, from: Reg, to: Reg) {
        self.copy_to_reg(Location::Reg(from), to, self.mir.vregs[self.holder[from.index()]].ty);
        self.bind(self.holder[from.index()], to, self.clean.contains(from));
    }

    /// A free register among `allowed` for `vreg`, which will hold it until the position `until`. Evicts if it must.
    #[inline]
    pub fn pick(&mut self, vreg: VReg, allowed: RegSet, until: u32, near: Option<Reg>) -> Option<Reg> {
        let usable = allowed & self.class_of(vreg);
        if let Some(home) = self.home(vreg).filter(|&home| usable.contains(home))
            && (!self.occupied.contains(home) || self.displace(home))
        {
            return Some(home);
        }
        let free = usable - self.occupied;
        if free.is_empty() {
            let victim = usable.iter().max_by_key(|&reg| self.dispensability(reg))?;
            self.evict(victim);
            return Some(victim);
        }
        let free = free.prefer(self.live.life(vreg).suited() & self.cheap());
        let until = until.min(self.position + LOOKAHEAD).min(self.mir.insts.len() as u32);
        let calm = free - self.homes.taken.during(self.position, until);
        let life = self.live.life(vreg);
        let inherited =
            if life.heir == vreg { None } else { self.home(life.heir).or(self.live.life(life.heir).wanted) };
        let cheap = self.cheap();
        if let Some(hinted) =
            [life.wanted, inherited, near].into_iter().flatten().find(|&reg| (calm & cheap).contains(reg))
        {
            return Some(hinted);
        }
        let best = if self.frequency > 2.0 { free.prefer(calm).prefer(cheap) } else { free.prefer(cheap).prefer(calm) };
        let best = best.prefer(RegSet::ALL - self.live.fixed.during(self.position, until));
        (best - self.cached).first().or_else(|| best.iter().min_by_key(|reg| self.last_used[reg.index()]))
    }

    /// Frees `reg` if that costs no more than its holder would have to pay later anyway.
    fn displace(&mut self, reg: Reg) -> bool {
        let squatter = self.holder[reg.index()];
        match self.home(squatter) {
            Some(home) if !(self.occupied | self.locked).contains(home) => self.relocate(reg, home),
            None if self.live.life(squatter).next == FAR => self.evict(reg),
            _ => return false,
        }
        true
    }

    /// Orders the values in registers by how little evicting each would cost.
    fn dispensability(&self, reg: Reg) -> (u32, bool, u32, bool) {
        let vreg = self.holder[reg.index()];
        let (next, piece) = (self.live.life(vreg).next, self.piece(vreg));
        let homeless = piece.is_none_or(|piece| piece.home.is_none());
        (next, homeless, !piece.map_or(0, |piece| piece.weight.to_bits()), self.clean.contains(reg))
    }
}
