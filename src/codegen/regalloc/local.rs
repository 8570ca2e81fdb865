//! The allocator for `-O0`: one backward walk, with no liveness analysis and no plan.
//!
//! The walk's state says which value the code after it expects in each register. A value gets a register at its last
//! use, and gives it up at its definition. One that must give it up sooner is reloaded at that point, and so is every
//! value that is still expected where edges meet. A definition dominates its uses, so the walk reaches it after all of
//! them, and knows by then whether to store the value.

use std::collections::VecDeque;

use crate::analysis::Graph;
use crate::codegen::lir::{Block, BlockData, Func, Origin, Slot, SlotData};
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet, RegisterFile};
use crate::ir::Run;

/// Parameters arrive in registers, and the jump that passes them may need two more.
const MAX_PARAMS: usize = 4;

/// Whether the walk can allocate `func`, as it can nearly all unoptimised code. It does not search for registers that
/// suit inline assembly, and it puts no code on edges, so a block must pass its arguments before it branches.
pub fn suits(func: &Func) -> bool {
    let passes_simply = |block: &BlockData| {
        let mut counts = block.edges.iter().map(|edge| edge.args.len()).filter(|&count| count > 0);
        counts.next().is_none_or(|count| count <= MAX_PARAMS && counts.next().is_none())
    };
    func.asms.is_empty() && func.blocks.values().all(passes_simply)
}

/// What the walk knows of one value.
#[derive(Clone, Copy, Default)]
struct Track {
    /// Where later code expects it; for a constant, where it was last put.
    reg: Option<Reg>,
    /// Where it is best put.
    hint: Option<Reg>,
    /// The position of its last reload, or 0 if it has none.
    last_reload: u32,
}

/// An instruction of the allocator's own.
#[derive(Clone, Copy)]
enum Fix {
    Move {
        to: Reg,
        from: Reg,
    },
    Spill(Reg, VReg),
    Reload(Reg, VReg),
    /// Computes this entry of `Mir::constants`.
    Constant(Reg, u32),
    /// A `Constant` that an earlier one has made needless.
    Dropped,
}

/// A def whose value must be moved or stored afterwards.
#[derive(Clone, Copy)]
struct Outcome {
    vreg: VReg,
    written: Reg,
    expected: Option<Reg>,
}

/// The registers that an instruction has a claim on.
#[derive(Clone, Copy)]
struct Claims {
    /// Those of its fixed and tied uses.
    read: RegSet,
    /// Those of its defs, and its clobbers.
    written: RegSet,
    early: RegSet,
}

struct Walk<'a, O> {
    mir: &'a mut Mir<O>,
    func: &'a Func,
    file: RegisterFile,
    word_bytes: u32,
    tracks: Vec<Track>,
    holder: [VReg; Reg::COUNT],
    /// The registers in which later code expects a value.
    live: RegSet,
    /// The free registers that later code first touches to put a constant there, and the index of each such fix.
    cached: RegSet,
    constant_fix: [u32; Reg::COUNT],
    /// The registers that cost no further save in the prologue.
    open: RegSet,
    /// Each with the position that it goes before. Of two at one position, the one that was added later runs first.
    fixes: Vec<(u32, Fix, Origin)>,
    outcomes: Vec<Outcome>,
    position: u32,
    origin: Origin,
    /// The end of the current *stretch*: blocks that are each entered only from the one before.
    stretch_end: u32,
    /// The slot of each value that has one; empty while none has.
    slots: Vec<Slot>,
    /// For each size, the slots of values that stay within a stretch, and where each is first written, the latest first.
    shared_slots: [VecDeque<(Slot, u32)>; 4],
}

/// Allocates a function that [`suits`] this walk. Its blocks are in the order of `graph`.
pub fn allocate<O: MachineOp>(mir: &mut Mir<O>, func: &Func, graph: &Graph, file: RegisterFile, word_bytes: u32) {
    let mut walk = Walk {
        tracks: vec![Track::default(); mir.vregs.len()],
        holder: [VReg::NONE; Reg::COUNT],
        live: RegSet::EMPTY,
        cached: RegSet::EMPTY,
        constant_fix: [0; Reg::COUNT],
        open: file.caller_saved(),
        fixes: Vec::with_capacity(mir.insts.len() / 2),
        outcomes: Vec::new(),
        position: 0,
        origin: None.into(),
        stretch_end: mir.insts.len() as u32,
        slots: Vec::new(),
        shared_slots: Default::default(),
        mir,
        func,
        file,
        word_bytes,
    };
    walk.hint_arrivals();
    for (index, &node) in graph.order().iter().enumerate().rev() {
        let block = Block::from_u32(node);
        walk.block(block);
        let follows = matches!(graph.predecessors(node), &[only] if graph.rank(only) as usize == index - 1);
        if !follows || walk.mir.blocks[block].params.len > 0 || func.blocks[block].landing_pad.is_some() {
            walk.start_stretch(block);
        }
    }
    walk.insert_fixes();
}

impl<O: MachineOp> Walk<'_, O> {
    #[inline]
    fn track(&mut self, vreg: VReg) -> &mut Track {
        &mut self.tracks[vreg.as_u32() as usize]
    }

    #[inline]
    fn class_of(&self, vreg: VReg) -> RegSet {
        self.file.classes[self.mir.vregs[vreg].ty.class()]
    }

    fn before(&mut self, fix: Fix) {
        self.fixes.push((self.position, fix, self.origin));
    }

    fn after(&mut self, fix: Fix) {
        self.fixes.push((self.position + 1, fix, self.origin));
    }

    /// The function's arguments and the results of calls are best left where they arrive.
    fn hint_arrivals(&mut self) {
        for inst in self.mir.insts.iter().filter(|inst| inst.is_call || matches!(inst.kind, Kind::Marker)) {
            for def in self.mir.operands_of(inst).iter().filter(|operand| !operand.role.is_use()) {
                self.tracks[def.vreg.as_u32() as usize].hint = def.fixed();
            }
        }
    }

    #[inline]
    fn bind(&mut self, vreg: VReg, reg: Reg) {
        (self.holder[reg.index()], self.track(vreg).reg) = (vreg, Some(reg));
        self.live |= reg;
    }

    /// Frees the register in which `vreg` is expected, and returns it.
    #[inline]
    fn unbind(&mut self, vreg: VReg) -> Option<Reg> {
        self.track(vreg).reg.take().inspect(|&reg| self.live -= reg)
    }

    /// Frees `reg` by reloading its value after the instruction.
    fn evict(&mut self, reg: Reg) {
        let (vreg, position) = (self.holder[reg.index()], self.position + 1);
        self.unbind(vreg);
        self.track(vreg).last_reload = self.track(vreg).last_reload.max(position);
        self.after(Fix::Reload(reg, vreg));
    }

    /// Frees `reg`, if possible by keeping its value outside `avoided` until after the instruction.
    fn displace(&mut self, reg: Reg, avoided: RegSet) {
        let vreg = self.holder[reg.index()];
        let Some(refuge) = ((self.class_of(vreg) & self.open) - self.live - avoided).first() else {
            return self.evict(reg);
        };
        self.unbind(vreg);
        self.bind(vreg, refuge);
        self.cached -= refuge;
        self.after(Fix::Move { to: reg, from: refuge });
    }

    /// A free register among `allowed` for `vreg`. If there is none, it evicts the oldest value.
    #[inline]
    fn pick(&mut self, vreg: VReg, allowed: RegSet) -> Reg {
        let usable = allowed & self.class_of(vreg);
        let free = usable - self.live;
        let hinted = self.track(vreg).hint.filter(|&reg| free.contains(reg));
        let best = hinted.or_else(|| free.prefer(self.open).prefer(RegSet::ALL - self.cached).first());
        let reg = best.unwrap_or_else(|| self.make_room(usable));
        self.cached -= reg;
        self.open |= reg;
        reg
    }

    #[cold]
    fn make_room(&mut self, usable: RegSet) -> Reg {
        let oldest = usable.iter().min_by_key(|reg| self.holder[reg.index()]);
        let victim = oldest.expect("only inline assembly can need more registers than there are");
        self.evict(victim);
        victim
    }

    /// Walks `block`, and stops at its opening marker.
    fn block(&mut self, block: Block) {
        let positions = self.mir.blocks[block].insts.range();
        for (number, index) in self.mir.blocks[block].params.range().enumerate() {
            let param = self.mir.values[index];
            self.track(param).hint = Some(self.param_register(param, number));
        }
        for position in (positions.start + 1..positions.end).rev() {
            let Inst { mut operands, clobbers, origin, .. } = self.mir.insts[position];
            (self.position, self.origin) = (position as u32, origin);
            if position + 1 == positions.end {
                operands = self.with_arguments(block, operands);
            }
            self.instruction(operands, clobbers);
        }
        self.position = positions.start as u32;
    }

    /// Adds an operand for each of `values`, in the register that the parameter at its index arrives in.
    fn push_passed(&mut self, role: Role, values: Run) {
        for (number, index) in values.range().enumerate() {
            let vreg = self.mir.values[index];
            self.mir.operands.push(Operand::new(role, vreg).within(self.param_register(vreg, number)));
        }
    }

    fn param_register(&self, vreg: VReg, number: usize) -> Reg {
        self.class_of(vreg).iter().nth(number).expect("a class has a register for each parameter")
    }

    /// The operands of the terminator of `block`, and then a use of each argument that it passes.
    fn with_arguments(&mut self, block: Block, own: Run) -> Run {
        let Some(&edge) = self.mir.blocks[block].successors.iter().find(|edge| edge.args.len > 0) else { return own };
        let start = self.mir.operands.len();
        self.mir.operands.extend_from_within(own.range());
        self.mir.insts[self.position as usize].operands.start = start as u32;
        self.push_passed(Role::Use, edge.args);
        Run::since(start, &self.mir.operands)
    }

    /// Leaves nothing expected before `block`: its opening marker defines the parameters, and the rest is reloaded.
    fn start_stretch(&mut self, block: Block) {
        let params = self.mir.blocks[block].params;
        for reg in self.live.iter() {
            if !self.mir.values[params.range()].contains(&self.holder[reg.index()]) {
                self.evict(reg);
            }
        }
        if params.len > 0 {
            let start = self.mir.operands.len();
            self.push_passed(Role::Def, params);
            self.instruction(Run::since(start, &self.mir.operands), RegSet::EMPTY);
        }
        (self.cached, self.stretch_end) = (RegSet::EMPTY, self.position);
    }

    #[inline]
    fn instruction(&mut self, operands: Run, clobbers: RegSet) {
        let mut claims = Claims { read: RegSet::EMPTY, written: clobbers, early: RegSet::EMPTY };
        if !clobbers.is_empty() || self.mir.operands[operands.range()].iter().any(|each| each.allowed != RegSet::ALL) {
            self.clear_fixed(operands, &mut claims);
        }
        for index in operands.range() {
            let Operand { vreg, role, .. } = self.mir.operands[index];
            if !role.is_use() && vreg != VReg::NONE {
                self.place_def(operands, index, &mut claims);
            }
        }
        self.cached -= claims.written | claims.read;
        if !self.outcomes.is_empty() {
            self.deliver();
        }
        let mut locked = claims.read | claims.early;
        for index in operands.range() {
            let operand = self.mir.operands[index];
            if operand.role.is_use() && operand.vreg != VReg::NONE && operand.fixed().is_none() {
                self.mir.operands[index].reg = self.place_use(operand, claims.read | claims.early, &mut locked);
            }
        }
        if !claims.read.is_empty() {
            for index in operands.range() {
                let operand = self.mir.operands[index];
                if let Some(reg) = operand.fixed().filter(|_| operand.role.is_use()) {
                    self.supply(operand.vreg, reg);
                }
            }
        }
    }

    /// Gives the fixed operands their registers, and clears other values out of those and out of the clobbers.
    fn clear_fixed(&mut self, operands: Run, claims: &mut Claims) {
        let (mut in_place, expected) = (RegSet::EMPTY, self.live);
        for index in operands.range() {
            let operand = self.mir.operands[index];
            let Some(reg) = operand.fixed() else { continue };
            self.mir.operands[index].reg = reg;
            if !operand.role.is_use() {
                claims.written |= reg;
                self.define(operand.vreg, reg);
                continue;
            }
            claims.read |= reg;
            if self.holder[reg.index()] == operand.vreg {
                in_place |= reg;
            }
        }
        for reg in (self.live & (claims.written | (claims.read - in_place))).iter() {
            self.displace(reg, expected | claims.read | claims.written);
        }
    }

    /// Gives a def its register, unless it is fixed. A tied use becomes fixed to that register.
    #[inline]
    fn place_def(&mut self, operands: Run, index: usize, claims: &mut Claims) {
        let def = self.mir.operands[index];
        let other = |number: u8| operands.start as usize + usize::from(number);
        let reg = def.fixed().unwrap_or_else(|| {
            let mut allowed = def.allowed - claims.written - claims.read;
            if let Role::Tied(source) | Role::TiedEither(source) = def.role {
                allowed &= self.mir.operands[other(source)].allowed;
            }
            let expected = self.track(def.vreg).reg.filter(|&reg| allowed.contains(reg));
            let reg = expected.unwrap_or_else(|| self.pick(def.vreg, allowed));
            self.mir.operands[index].reg = reg;
            claims.written |= reg;
            self.define(def.vreg, reg);
            reg
        });
        match def.role {
            Role::Tied(source) | Role::TiedEither(source) => {
                let source = &mut self.mir.operands[other(source)];
                (source.reg, source.allowed) = (reg, reg.into());
                claims.read |= reg;
            }
            Role::DefNear(source) if self.mir.is_defined(self.mir.operands[other(source)].vreg) => {
                self.track(self.mir.operands[other(source)].vreg).hint.get_or_insert(reg);
            }
            Role::EarlyDef => claims.early |= reg,
            _ => {}
        }
    }

    /// Ends the walk of `vreg`, which is defined in `written`.
    #[inline]
    fn define(&mut self, vreg: VReg, written: Reg) {
        let expected = self.unbind(vreg).filter(|&reg| reg != written);
        if expected.is_some() || self.track(vreg).last_reload > 0 {
            self.outcomes.push(Outcome { vreg, written, expected });
        }
    }

    /// Takes the values that have just been defined to where they are expected. The stores run first
    /// and the reloads last, and no move overwrites another's source.
    fn deliver(&mut self) {
        let mut outcomes = std::mem::take(&mut self.outcomes);
        let sources = outcomes.iter().fold(RegSet::EMPTY, |all, outcome| all | outcome.written);
        for outcome in &mut outcomes {
            if let Some(reg) = outcome.expected.take_if(|reg| sources.contains(*reg)) {
                self.bind(outcome.vreg, reg);
                self.evict(reg);
            }
        }
        for outcome in &outcomes {
            outcome.expected.into_iter().for_each(|to| self.after(Fix::Move { to, from: outcome.written }));
        }
        for Outcome { vreg, written, .. } in outcomes.drain(..) {
            if self.track(vreg).last_reload > 0 {
                self.assign_slot(vreg);
                self.after(Fix::Spill(written, vreg));
            }
        }
        self.outcomes = outcomes;
    }

    /// The register of a use that is not fixed. It is never `reserved`, and is `locked` only by uses of the same value.
    #[inline]
    fn place_use(&mut self, Operand { vreg, allowed, .. }: Operand, reserved: RegSet, locked: &mut RegSet) -> Reg {
        let (allowed, last) = (allowed - reserved, self.track(vreg).reg);
        let reg = match (self.mir.vregs[vreg].source, last) {
            (Source::Defined, Some(reg)) if allowed.contains(reg) => reg,
            (Source::Defined, _) => {
                *locked = last.map_or(*locked, |source| *locked | source);
                let reg = self.pick(vreg, allowed - *locked);
                self.supply(vreg, reg);
                reg
            }
            (Source::Constant(_), _) => {
                let kept =
                    last.filter(|&reg| (self.cached & allowed).contains(reg) && self.holder[reg.index()] == vreg);
                kept.inspect(|reg| self.fixes[self.constant_fix[reg.index()] as usize].1 = Fix::Dropped);
                let reg = kept.unwrap_or_else(|| self.pick(vreg, allowed - *locked));
                (self.holder[reg.index()], self.track(vreg).reg) = (vreg, Some(reg));
                self.constant_fix[reg.index()] = self.fixes.len() as u32;
                self.cached |= reg;
                self.supply(vreg, reg);
                reg
            }
            (Source::Undefined, _) => self.pick(vreg, allowed - *locked),
        };
        *locked |= reg;
        reg
    }

    /// Has `vreg` be in `reg` before the instruction. No other value is expected there.
    #[inline]
    fn supply(&mut self, vreg: VReg, reg: Reg) {
        match (self.mir.vregs[vreg].source, self.track(vreg).reg) {
            (Source::Defined, None) => self.bind(vreg, reg),
            (Source::Defined, Some(from)) if from != reg => self.before(Fix::Move { to: reg, from }),
            (Source::Constant(index), _) => self.before(Fix::Constant(reg, index)),
            _ => {}
        }
    }

    /// Gives a slot to `vreg`, which is defined here. Values that stay within their stretches can share one.
    fn assign_slot(&mut self, vreg: VReg) {
        let (ty, last_reload) = (self.mir.vregs[vreg].ty, self.track(vreg).last_reload);
        let size = if ty.is_int() { self.word_bytes } else { ty.bytes() };
        let can_share = last_reload < self.stretch_end && !self.func.returns_twice;
        let shared = &mut self.shared_slots[size.ilog2() as usize - 2];
        let unused = shared.pop_front_if(|&mut (_, written)| can_share && written > last_reload);
        let new = || self.mir.slots.push(SlotData::of_spill(size));
        let slot = unused.map_or_else(new, |(slot, _)| slot);
        if can_share {
            shared.push_back((slot, self.position));
        }
        self.slots.resize(self.tracks.len(), Slot::OUTGOING);
        self.slots[vreg.as_u32() as usize] = slot;
    }

    /// Copies each block that has fixes to the end of the code, with those in their places.
    fn insert_fixes(self) {
        let Walk { mir, mut fixes, slots, .. } = self;
        fixes.reverse();
        fixes.sort_by_key(|&(position, ..)| position);
        let mut fixes = fixes.into_iter().peekable();
        for &block in &mir.order {
            let (old, start) = (mir.blocks[block].insts.range(), mir.insts.len());
            let mut copied = old.start;
            while let Some((position, fix, origin)) = fixes.next_if(|&(position, ..)| (position as usize) < old.end) {
                let position = (position as usize).max(old.start + 1);
                mir.insts.extend_from_within(std::mem::replace(&mut copied, position)..position);
                let (def, read) = (|reg| Operand::physical(Role::Def, reg), |reg| Operand::physical(Role::Use, reg));
                let (kind, first, second) = match fix {
                    Fix::Move { to, from } => (Kind::Move { narrow: false }, def(to), Some(read(from))),
                    Fix::Spill(reg, vreg) => (Kind::Spill(slots[vreg.as_u32() as usize]), read(reg), None),
                    Fix::Reload(reg, vreg) => (Kind::Reload(slots[vreg.as_u32() as usize]), def(reg), None),
                    Fix::Constant(reg, index) => (Kind::Machine(mir.constants[index as usize].0), def(reg), None),
                    Fix::Dropped => continue,
                };
                let operands = Run::push(&mut mir.operands, std::iter::once(first).chain(second));
                mir.insts.push(Inst::new(kind, operands, origin));
            }
            if copied > old.start {
                mir.insts.extend_from_within(copied..old.end);
                mir.blocks[block].insts = Run::since(start, &mir.insts);
            }
        }
    }
}
