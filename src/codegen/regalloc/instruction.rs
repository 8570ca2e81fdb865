//! Allocates one instruction: brings its uses into registers, clears what it overwrites, and places its defs.

use smallvec::SmallVec;

use super::liveness::{DEAD, FAR};
use super::moves::{Location, Transfer};
use super::walker::Walker;
use crate::codegen::lir::{Block, Origin};
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet};
use crate::ir::Run;

/// The registers that an instruction names outright.
#[derive(Clone, Copy)]
struct Demands {
    /// Its fixed uses.
    read: RegSet,
    /// Its fixed defs and its clobbers.
    written: RegSet,
    /// The uses that defs are tied to, as a set of operand indices.
    tied: u64,
    has_early_defs: bool,
}

impl<O: MachineOp> Walker<'_, O> {
    /// Allocates the instructions of `block`, which has been entered.
    pub fn walk(&mut self, block: Block) -> Result<(), Origin> {
        let fork = self.fork(block);
        for position in self.mir.blocks[block].insts.range().skip(1) {
            (self.position, self.origin) = (position as u32, self.mir.insts[position].origin);
            if fork == Some(position) {
                self.go_home(block);
            }
            if !self.simple_instruction(position) {
                let inst = self.mir.insts[position];
                self.instruction(block, &inst).ok_or(inst.origin)?;
            }
        }
        self.out_runs[block] = Run::since(self.out_runs[block].start as usize, &self.out);
        self.leave(block);
        Ok(())
    }

    /// If `block` branches, the last position before which a copy parts no comparison from that branch.
    fn fork(&self, block: Block) -> Option<usize> {
        let [.., before, last] = self.mir.insts_of(block) else { return None };
        let end = self.mir.blocks[block].insts.range().end;
        let is_fork = self.mir.blocks[block].successors.len() > 1 && last.kind != Kind::Jump;
        is_fork.then_some(if before.is_call || before.kind == Kind::Marker { end - 1 } else { end - 2 })
    }

    /// Moves home the values that several ways out of `block` need, so that each of those need not.
    fn go_home(&mut self, block: Block) {
        for reg in (self.occupied - self.setting.file.callee_saved).iter() {
            let vreg = self.holder[reg.index()];
            let Some(home) = self.home(vreg).filter(|&home| home != reg && !self.occupied.contains(home)) else {
                continue;
            };
            let is_live = |edge: &&Successor| self.bundles.is_live_at(vreg, self.mir.blocks[edge.block].insts.start);
            let wanted = self.mir.blocks[block].successors.iter().take(4).filter(is_live).count();
            if wanted > 1 {
                self.relocate(reg, home);
            }
        }
    }

    /// Allocates the commonest instruction in one look at its operands: its few uses are in registers that suit them,
    /// and it has at most one def, which may go anywhere. Returns false, with nothing done, for any other.
    #[inline(always)]
    fn simple_instruction(&mut self, position: usize) -> bool {
        let Inst { operands: run, clobbers, invoked, .. } = self.mir.insts[position];
        let (mut uses, mut count, mut def) = ([(Reg(0), DEAD); 3], 0, None);
        if !clobbers.is_empty() || invoked || run.len as usize > uses.len() {
            return false;
        }
        let nexts = &self.live.operand_next[run.range()];
        for (index, (operand, &next)) in self.mir.operands[run.range()].iter_mut().zip(nexts).enumerate() {
            let Some(track) =
                self.tracks.get(operand.vreg.as_u32() as usize).filter(|_| operand.allowed == RegSet::ALL)
            else {
                return false;
            };
            match (operand.role, track.reg) {
                (Role::Use | Role::UseOrSlot, Some(reg)) => {
                    (operand.reg, uses[count], count) = (reg, (reg, next), count + 1)
                }
                (Role::Def, _) if def.is_none() => def = Some((run.start as usize + index, operand.vreg, next)),
                _ => return false,
            }
        }
        self.locked = RegSet::EMPTY;
        for &(reg, next) in &uses[..count] {
            self.last_used[reg.index()] = self.position;
            self.locked |= reg;
            if self.occupied.contains(reg) {
                self.live.life_mut(self.holder[reg.index()]).next = next;
                if next == DEAD {
                    self.release(reg);
                }
            }
        }
        let def = def.map(|(index, vreg, next)| {
            let reg = self.pick(vreg, RegSet::ALL, self.live.life(vreg).end, None).expect("each class has registers");
            self.mir.operands[index].reg = reg;
            (vreg, reg, next)
        });
        self.out.push(self.mir.insts[position]);
        if let Some((vreg, reg, next)) = def {
            self.locked |= reg;
            self.define(vreg, reg, next);
        }
        true
    }

    #[inline]
    fn instruction(&mut self, block: Block, inst: &Inst<O>) -> Option<()> {
        let demands = self.demands(inst);
        let named = demands.read | demands.written;
        self.locked = RegSet::EMPTY;
        for (number, index) in inst.operands.range().enumerate() {
            let operand = self.mir.operands[index];
            if operand.role.is_use()
                && operand.vreg != VReg::NONE
                && operand.fixed().is_none()
                && demands.tied.unbounded_shr(number as u32) & 1 == 0
            {
                self.place_use(index, demands)?;
            }
        }
        let mut claimed = RegSet::EMPTY;
        if demands.tied != 0 || demands.has_early_defs {
            claimed = self.place_early_defs(inst, named)?;
        }
        for index in inst.operands.range() {
            let operand = self.mir.operands[index];
            if operand.role.is_use() && self.mir.is_defined(operand.vreg) {
                self.live.life_mut(operand.vreg).next = self.live.operand_next[index];
            }
        }
        if !named.is_empty() {
            self.meet_demands(inst, demands);
        }
        for index in inst.operands.range() {
            let operand = self.mir.operands[index];
            if operand.role.is_use()
                && self.live.operand_next[index] == DEAD
                && self.mir.is_defined(operand.vreg)
                && let Some(reg) = self.reg_of(operand.vreg)
            {
                self.release(reg);
            }
        }
        if inst.invoked {
            self.leave_by_unwinding(block);
        }
        self.locked |= named;
        self.place_defs(inst, claimed | demands.written)
    }

    #[inline]
    fn demands(&mut self, inst: &Inst<O>) -> Demands {
        let mut demands = Demands { read: RegSet::EMPTY, written: inst.clobbers, tied: 0, has_early_defs: false };
        for index in inst.operands.range() {
            let operand = self.mir.operands[index];
            match (operand.role, operand.fixed()) {
                (role, Some(reg)) => {
                    *(if role.is_use() { &mut demands.read } else { &mut demands.written }) |= reg;
                    self.mir.operands[index].reg = reg;
                }
                (Role::Tied(source), _) => demands.tied |= 1 << source,
                (Role::TiedEither(source), _) => {
                    demands.tied |= 1 << source;
                    self.commute(operand.vreg, inst.operands.start as usize + usize::from(source));
                }
                (Role::EarlyDef, _) => demands.has_early_defs = true,
                _ => {}
            }
        }
        demands
    }

    /// Puts first whichever of two operands `def` can overwrite more cheaply.
    fn commute(&mut self, def: VReg, first: usize) {
        let (left, right) = (self.mir.operands[first].vreg, self.mir.operands[first + 1].vreg);
        if left == VReg::NONE || right == VReg::NONE {
            return;
        }
        let heir = self.live.life(def).heir;
        let goal = self.home(heir).or(self.live.life(heir).wanted);
        let merit = |vreg: VReg, index: usize| match self.reg_of(vreg) {
            Some(reg) if self.mir.is_defined(vreg) && self.live.operand_next[index] == DEAD => {
                2 + u8::from(Some(reg) == goal)
            }
            Some(_) => 0,
            None => 1,
        };
        if merit(right, first + 1) > merit(left, first) {
            (self.mir.operands[first].vreg, self.mir.operands[first + 1].vreg) = (right, left);
            self.live.operand_next.swap(first, first + 1);
        }
    }

    #[inline(always)]
    fn place_use(&mut self, index: usize, demands: Demands) -> Option<()> {
        let Operand { vreg, allowed, .. } = self.mir.operands[index];
        let Some(reg) = self.reg_of(vreg).filter(|&reg| (allowed - demands.read).contains(reg)) else {
            return self.fetch_use(index, demands);
        };
        self.claim(index, reg);
        Some(())
    }

    #[inline]
    fn claim(&mut self, index: usize, reg: Reg) {
        self.last_used[reg.index()] = self.position;
        self.locked |= reg;
        self.mir.operands[index].reg = reg;
    }

    /// Places a use whose value is not in a register that suits it.
    #[inline(never)]
    fn fetch_use(&mut self, index: usize, demands: Demands) -> Option<()> {
        let Operand { vreg, allowed, role, .. } = self.mir.operands[index];
        let (allowed, current) = (allowed - demands.read, self.reg_of(vreg));
        let (source, next) = (self.location(vreg, None), self.live.operand_next[index]);
        if source == Location::Nowhere {
            self.mir.operands[index].reg = (allowed & self.class_of(vreg)).first()?;
            return Some(());
        }
        if let (Role::UseOrSlot, Location::Slot(slot)) = (role, source) {
            let has_room = ((self.class_of(vreg) & self.cheap()) - self.occupied - self.locked).len() > 1;
            if next == DEAD || !has_room || next == FAR && self.home(vreg).is_none() {
                self.mir.operands[index].role = Role::InSlot(slot);
                return Some(());
            }
        }
        let free = allowed - self.locked;
        let lasting = if next == DEAD {
            free
        } else {
            (free & self.class_of(vreg)).prefer(RegSet::ALL - demands.written - self.occupied)
        };
        let until = if next >= FAR { self.position + 1 } else { next };
        let lasting = if demands.written.is_empty() { free } else { lasting };
        let reg = self.pick(vreg, lasting, until, None)?;
        // Making room may have moved the value itself.
        let source = self.reg_of(vreg).or(current).map_or(source, Location::Reg);
        self.copy_to_reg(source, reg, self.mir.vregs[vreg].ty);
        match self.reg_of(vreg) {
            // A value that is at home stays there, and the instruction reads a copy.
            Some(old) if self.home(vreg) == Some(old) && next != DEAD => self.release(reg),
            old => self.bind(vreg, reg, old.is_none_or(|old| self.clean.contains(old))),
        }
        self.claim(index, reg);
        Some(())
    }

    /// Chooses the registers of tied and early defs, and returns them.
    fn place_early_defs(&mut self, inst: &Inst<O>, named: RegSet) -> Option<RegSet> {
        let mut claimed = RegSet::EMPTY;
        for index in inst.operands.range() {
            let def = self.mir.operands[index];
            let (Role::Tied(source) | Role::TiedEither(source)) = def.role else { continue };
            let source = inst.operands.start as usize + usize::from(source);
            let vreg = self.mir.operands[source].vreg;
            let allowed = (def.allowed & self.mir.operands[source].allowed) - named - claimed;
            let dies = self.mir.is_defined(vreg) && self.live.operand_next[source] == DEAD;
            // Inline assembly may write a tied operand before it reads the same value as another input.
            let is_shared = |reg: Reg| self.locked.contains(reg) && matches!(inst.kind, Kind::Asm(_));
            let reg = match self.reg_of(vreg) {
                Some(reg) if dies && allowed.contains(reg) && !is_shared(reg) => reg,
                before => {
                    let reg = self.pick(def.vreg, allowed - self.locked, self.live.life(def.vreg).end, None)?;
                    self.copy_to_reg(
                        if before == Some(reg) { Location::Nowhere } else { self.location(vreg, Some(reg)) },
                        reg,
                        self.mir.vregs[vreg].ty,
                    );
                    self.release(reg);
                    reg
                }
            };
            (self.mir.operands[index].reg, self.mir.operands[source].reg) = (reg, reg);
            claimed |= reg;
            self.locked |= reg;
        }
        for index in inst.operands.range() {
            let def = self.mir.operands[index];
            if def.role == Role::EarlyDef && def.vreg != VReg::NONE && def.fixed().is_none() {
                let reg = self.pick(def.vreg, def.allowed - named - self.locked, self.live.life(def.vreg).end, None)?;
                self.release(reg);
                self.mir.operands[index].reg = reg;
                claimed |= reg;
                self.locked |= reg;
            }
        }
        Some(claimed)
    }

    /// Saves the values that are in the way, and then moves the fixed uses into place all at once.
    fn meet_demands(&mut self, inst: &Inst<O>, demands: Demands) {
        let mut transfers: SmallVec<[Transfer; 8]> = SmallVec::new();
        let (mut in_place, mut sources) = (RegSet::EMPTY, RegSet::EMPTY);
        for operand in
            self.mir.operands_of(inst).iter().filter(|operand| operand.role.is_use() && operand.fixed().is_some())
        {
            let from = self.location(operand.vreg, Some(operand.reg));
            if from == Location::Reg(operand.reg) {
                in_place |= operand.reg;
            } else {
                sources = if let Location::Reg(reg) = from { sources | reg } else { sources };
                transfers.push(Transfer { to: Location::Reg(operand.reg), from, ty: self.mir.vregs[operand.vreg].ty });
            }
        }
        let overwritten = demands.written | (demands.read - in_place);
        self.locked |= sources | demands.read;
        for reg in (self.occupied & overwritten).iter() {
            if self.live.life(self.holder[reg.index()]).next != DEAD {
                self.rescue(reg, demands.written | self.locked, inst.is_call);
            }
        }
        self.release_all(overwritten);
        if !transfers.is_empty() {
            let scratch = self.cheap() - self.occupied - self.locked;
            let used = self.transfer_all(&mut transfers, scratch);
            self.release_all(used & self.cached);
        }
        self.open |= (demands.read | demands.written) & self.setting.file.callee_saved;
    }

    /// Gets the value in `reg` to safety, in a register outside `unsafe_regs` or else in memory.
    fn rescue(&mut self, reg: Reg, unsafe_regs: RegSet, is_call: bool) {
        let vreg = self.holder[reg.index()];
        let free = self.class_of(vreg) - self.occupied - unsafe_regs;
        let next = self.live.life(vreg).next;
        let refuge = self.home(vreg).filter(|&home| free.contains(home)).or_else(|| {
            let is_worth_a_move = !self.clean.contains(reg) && (next != FAR || !is_call) || !is_call && next != FAR;
            let until = next.min(self.position + 64).min(self.mir.insts.len() as u32);
            let calm = (free & self.cheap())
                - self.homes.taken.during(self.position, if next == FAR { self.position + 1 } else { until });
            calm.first().filter(|_| is_worth_a_move)
        });
        match refuge {
            Some(refuge) => self.relocate(reg, refuge),
            None => self.evict(reg),
        }
    }

    /// Chooses the remaining defs' registers outside `taken`, emits the instruction, and binds all its defs.
    #[inline(always)]
    fn place_defs(&mut self, inst: &Inst<O>, mut taken: RegSet) -> Option<()> {
        for index in inst.operands.range() {
            let def = self.mir.operands[index];
            if matches!(def.role, Role::Def | Role::DefNear(_)) && def.vreg != VReg::NONE && def.fixed().is_none() {
                let near = if let Role::DefNear(source) = def.role {
                    Some(self.mir.operands_of(inst)[usize::from(source)].reg)
                } else {
                    None
                };
                let reg = self.pick(def.vreg, def.allowed - taken, self.live.life(def.vreg).end, near)?;
                self.mir.operands[index].reg = reg;
                taken |= reg;
                self.locked |= reg;
            }
        }
        self.out.push(*inst);
        for index in inst.operands.range() {
            let def = self.mir.operands[index];
            if !def.role.is_use() && def.vreg != VReg::NONE {
                self.define(def.vreg, def.reg, self.live.operand_next[index]);
            }
        }
        Some(())
    }

    /// Records that `vreg` has just been written to `reg`, and is first used at `next`.
    #[inline]
    pub fn define(&mut self, vreg: VReg, reg: Reg, next: u32) {
        self.bind(vreg, reg, false);
        self.live.life_mut(vreg).next = next;
        self.track(vreg).born = Some((reg, self.out.len() as u32));
        if next == DEAD {
            self.release(reg);
        }
    }
}
