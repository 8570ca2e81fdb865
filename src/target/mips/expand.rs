//! Turns allocated code into real instructions, with the frame's offsets known. Delay slots are filled afterward.

use smallvec::SmallVec;

use super::frame::MipsFrame;
use super::inst::Opcode::{self, *};
use super::inst::{Builtin, Callee, FRAME, Imm, Instr, MEMORY, Op, Place, Reloc, is_short};
use super::registers::*;
use super::{Cpu, Mips};
use crate::codegen::lir::{Block, Func, Origin, Sym};
use crate::codegen::mir::{Inst, Kind, Mir};
use crate::codegen::object::{Binding, Symbols};
use crate::codegen::{Dialect, Reg, RegSet};
use crate::ir::{GlobalId, Module, RmwOp, Run, TlsModel};

/// A branch, jump or return that ends a block, with its delay slot.
#[derive(Clone, Copy)]
pub struct Exit {
    pub transfer: Instr,
    pub slot: Option<Instr>,
}

/// One block's instructions.
pub struct Chunk {
    pub block: Block,
    /// A transfer in here, such as a call, is followed by its delay slot.
    pub body: Run,
    pub exits: SmallVec<[Exit; 2]>,
    /// Whether some branch goes to [`Place::Second`].
    pub has_second_entry: bool,
}

/// A function's instructions, by block in text order.
pub struct Code {
    pub instrs: Vec<Instr>,
    pub chunks: Vec<Chunk>,
    pub frame: MipsFrame,
    /// The function itself, if it has a local entry.
    pub local_entry: Option<GlobalId>,
    /// Whether the function must compute `$gp` on entry.
    pub needs_gp: bool,
    /// Whether it may be too long for its branches.
    pub is_long: bool,
    /// How many [`Place::Inner`] labels are taken.
    pub inner_labels: u32,
}

pub struct Expander<'a> {
    pub mips: &'a Mips,
    pub code: Code,
    pub framed: bool,
    mir: &'a Mir<Op>,
    module: &'a Module,
    symbols: &'a Symbols,
    origin: Origin,
    exits: SmallVec<[Exit; 2]>,
}

pub fn expand(mips: &Mips, mir: &Mir<Op>, func: &Func, module: &Module, symbols: &Symbols, id: GlobalId) -> Code {
    let code = Code {
        instrs: Vec::with_capacity(mir.insts.len() * 3 / 2 + 16),
        chunks: Vec::with_capacity(mir.order.len()),
        frame: MipsFrame::new(mips, mir, func),
        local_entry: mips.local_entry(module, symbols, Sym::Global(id)),
        needs_gp: false,
        is_long: false,
        inner_labels: 0,
    };
    let mut this =
        Expander { mips, code, framed: false, mir, module, symbols, origin: None.into(), exits: SmallVec::new() };
    for (index, &block) in mir.order.iter().enumerate() {
        let (data, start) = (&mir.blocks[block], this.code.instrs.len());
        let starts_framed = data.framed && !data.opens_frame;
        let follows_return = index > 0 && func.frame_pointer && mir.blocks[mir.order[index - 1]].successors.is_empty();
        if starts_framed != this.framed || follows_return {
            this.describe_frame(starts_framed, true);
        }
        (this.framed, this.origin) = (data.framed, None.into());
        if data.opens_frame {
            this.prologue();
        }
        if func.blocks.get(block).is_some_and(|original| original.landing_pad.is_some()) {
            this.restore_gp();
        }
        for position in data.insts.range() {
            this.inst(position, block, mir.order.get(index + 1).copied());
        }
        let (body, exits) = (Run::since(start, &this.code.instrs), std::mem::take(&mut this.exits));
        this.code.chunks.push(Chunk { block, body, exits, has_second_entry: false });
    }

    this.code
}

impl Expander<'_> {
    #[inline]
    pub(super) fn instr(&self, opcode: Opcode, regs: &[Reg], imm: Imm) -> Instr {
        Instr::new(opcode, regs, imm, self.origin)
    }

    #[inline]
    pub(super) fn push(&mut self, opcode: Opcode, regs: &[Reg], imm: Imm) -> &mut Instr {
        let instr = self.instr(opcode, regs, imm);
        self.code.instrs.push_mut(instr)
    }

    fn inst(&mut self, position: usize, block: Block, next: Option<Block>) {
        let inst = &self.mir.insts[position];
        let mut regs = [ZERO; 5];
        regs.iter_mut().zip(self.mir.operands_of(inst)).for_each(|(reg, operand)| *reg = operand.reg);
        self.origin = inst.origin;
        match inst.kind {
            Kind::Machine(op) => self.machine(op, inst, regs, block, next),
            Kind::Move => _ = self.push(if FLOATS.contains(regs[0]) { MovD } else { Move }, &regs[..2], Imm::None),
            Kind::Spill(slot) | Kind::Reload(slot) => {
                let opcodes = match self.mir.slots[slot].size {
                    _ if !FLOATS.contains(regs[0]) => [Lw, Sw],
                    4 => [Lwc1, Swc1],
                    _ => [Ldc1, Sdc1],
                };
                let (base, offset) = self.code.frame.locate(slot, true);
                self.frame_access(opcodes[usize::from(inst.kind == Kind::Spill(slot))], regs[0], base, offset);
            }
            Kind::Asm(_) => self.push(Asm, &[], Imm::Int(position as i32)).reads = RegSet::ALL,
            Kind::Jump => self.jump(self.mir.blocks[block].successors[0].block, next),
            // A function must not be empty, and a call's return address must lie inside it.
            Kind::Unreachable if next.is_none() => _ = self.push(Break, &[], Imm::None),
            Kind::Unreachable | Kind::Marker => {}
        }
    }

    fn machine(&mut self, op: Op, inst: &Inst<Op>, regs: [Reg; 5], block: Block, next: Option<Block>) {
        let [first, second, third, fourth, _] = regs;
        match op {
            Op::Real(Jr, _) => self.exit(self.instr(Jr, &[first], Imm::None), None),
            Op::Real(opcode, _) if opcode.inverse().is_some() => self.branch(opcode, &regs[..2], block, next),
            Op::Real(opcode, imm @ Imm::Slot(..)) => _ = self.memory(opcode, first, ZERO, imm, 0),
            Op::Real(opcode, imm) => _ = self.push(opcode, &regs[..4], imm),
            Op::Volatile(opcode, imm) => self.memory(opcode, first, second, imm, 0).writes |= MEMORY,
            Op::LoadUnaligned(imm) | Op::StoreUnaligned(imm) => {
                let (left, right) = if op == Op::LoadUnaligned(imm) { (Lwl, Lwr) } else { (Swl, Swr) };
                let high_end = if self.mips.abi.big_endian { 0 } else { 3 };
                self.memory(left, first, second, imm, high_end).reads -=
                    if left == Lwl { first.into() } else { RegSet::EMPTY };
                self.memory(right, first, second, imm, 3 - high_end);
            }
            Op::Int(value) => self.load_int(first, value),
            Op::Float(bits) => self.load_half(Mtc1, first, bits),
            Op::Double(bits) => {
                self.load_half(Mtc1, first, bits as u32);
                self.load_half(Mthc1, first, (bits >> 32) as u32);
            }
            Op::Address(place, offset) => self.load_address(first, place, offset),
            Op::Page(place, offset) => self.load_page(first, place, offset),
            Op::HiLo(opcode) => self.hi_lo(opcode, [first, second], [third, fourth]),
            Op::MakeDouble => {
                self.push(Mtc1, &[first, second], Imm::None);
                self.push(Mthc1, &[first, third], Imm::None);
            }
            Op::Compared { compare, condition, then } => {
                self.push(compare, &[first, second], Imm::Condition(condition));
                if then.inverse().is_some() {
                    self.branch(then, &[], block, next)
                } else {
                    _ = self.push(then, &[third, fourth], Imm::None)
                }
            }
            Op::CompareSwap | Op::AtomicRmw(_) => self.atomic(op, regs),
            // The simulators run one thread.
            Op::ThreadAddress(global, _) if self.mips.dialect == Dialect::Spim => {
                self.load_address(first, Place::Symbol(Sym::Global(global)), 0)
            }
            Op::ThreadAddress(global, model) => self.thread_address(first, Place::Symbol(Sym::Global(global)), model),
            Op::Alloca => {
                self.push(Subu, &[SP, SP, second], Imm::None).writes |= MEMORY;
                self.add_offset(first, SP, self.code.frame.slots.outgoing as i32);
            }
            Op::ReturnAddress => match self.code.frame.return_address() {
                Some(offset) => self.frame_access(Lw, first, self.code.frame.base(), offset),
                None => _ = self.push(Move, &[first, RA], Imm::None),
            },
            Op::Call(callee, may_unwind) => self.call(inst, callee, may_unwind, block),
            Op::TailCall(callee) => {
                let (opcode, target, _) = self.call_target(inst, callee);
                self.leave(
                    inst,
                    self.instr(if opcode == Jal { J } else { Jr }, &[if opcode == Jal { ZERO } else { T9 }], target),
                    self.mips.pic,
                );
            }
            Op::Return => self.leave(
                inst,
                self.instr(Jr, &[RA], Imm::None),
                self.mips.keeps_gp && self.code.local_entry.is_some(),
            ),
        }
    }

    fn exit(&mut self, transfer: Instr, slot: Option<Instr>) {
        self.exits.push(Exit { transfer, slot });
    }

    fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.exit(self.instr(B, &[], Imm::at(Place::Block(target))), None);
        }
    }

    /// Branches to the more frequent successor, unless that one is next.
    fn branch(&mut self, opcode: Opcode, regs: &[Reg], block: Block, next: Option<Block>) {
        let [taken, other] = [0, 1].map(|index| self.mir.blocks[block].successors[index]);
        let inverts = Some(taken.block) == next || Some(other.block) != next && other.frequency > taken.frequency;
        let (opcode, taken, other) =
            if inverts { (opcode.inverse().unwrap_or(opcode), other, taken) } else { (opcode, taken, other) };
        if taken.block != other.block {
            self.exit(self.instr(opcode, regs, Imm::at(Place::Block(taken.block))), None);
        }
        self.jump(other.block, next);
    }

    fn arguments(&self, inst: &Inst<Op>) -> RegSet {
        self.mir
            .operands_of(inst)
            .iter()
            .filter(|operand| operand.role.is_use())
            .fold(SP.into(), |set, operand| set | operand.reg)
    }

    /// Takes the frame down, and leaves by `transfer`.
    fn leave(&mut self, inst: &Inst<Op>, mut transfer: Instr, passes_gp: bool) {
        let last_step = self.epilogue();
        transfer.reads |= self.arguments(inst) | CALLEE_SAVED | RA | if passes_gp { GP.into() } else { RegSet::EMPTY };
        self.exit(transfer, last_step);
    }

    /// Emits what a call to `callee` needs. Returns the call's opcode and target, and whether `$gp` survives it.
    fn call_target(&mut self, inst: &Inst<Op>, callee: Callee) -> (Opcode, Imm, bool) {
        let Callee::Direct(sym) = callee else { return (Jalr, Imm::None, false) };
        if !self.mips.pic {
            return (Jal, Imm::at(Place::Symbol(sym)), false);
        }
        let local = self.mips.local_entry(self.module, self.symbols, sym);
        // The stub that binds a `%call16` entry on first use keeps only the standard argument registers.
        let is_lazy = !self.mips.large_got
            && (self.arguments(inst) - RegSet::span(A0, A3) - RegSet::of(&[SP, float(12), float(14)])).is_empty();
        match local {
            Some(id) => self.load_address(T9, Place::LocalEntry(id), 0),
            None if !is_lazy || self.symbols.binding(sym) == Binding::Local => {
                self.load_address(T9, Place::Symbol(sym), 0)
            }
            None => _ = self.push(Lw, &[T9, GP], Imm::Address(Reloc::Call16, Place::Symbol(sym), 0)),
        }
        (Jalr, Imm::None, local.is_some() && self.mips.keeps_gp)
    }

    fn call(&mut self, inst: &Inst<Op>, callee: Callee, may_unwind: bool, block: Block) {
        let (opcode, target, keeps_gp) = self.call_target(inst, callee);
        if may_unwind {
            self.push(BeginCall, &[], Imm::None);
        }
        let reads =
            self.arguments(inst) | if self.mips.pic && callee != Callee::Indirect { GP.into() } else { RegSet::EMPTY };
        self.call_instr(opcode, target, reads, keeps_gp);
        if may_unwind {
            let pad = inst.invoked.then(|| Imm::at(Place::Block(self.mir.blocks[block].successors[1].block)));
            self.push(EndCall, &[], pad.unwrap_or(Imm::None));
        }
        if !keeps_gp {
            self.restore_gp();
        }
    }

    fn call_instr(&mut self, opcode: Opcode, target: Imm, reads: RegSet, keeps_gp: bool) {
        let call = self.push(opcode, &[if opcode == Jalr { T9 } else { ZERO }], target);
        call.reads |= reads;
        call.writes |= ((INTEGERS | FLOATS) - CALLEE_SAVED) | if keeps_gp { RegSet::EMPTY } else { GP.into() };
        self.code.instrs.push(Instr::nop());
    }

    /// The delay-slot pass removes this if nothing reads `$gp`.
    fn restore_gp(&mut self) {
        if self.mips.pic {
            self.frame_access(Lw, GP, self.code.frame.base(), self.code.frame.gp_offset as i32);
        }
    }

    pub(super) fn load_int(&mut self, reg: Reg, value: i32) {
        let low = Imm::Int(value & 0xffff);
        if is_short(value.into()) {
            self.push(Addiu, &[reg, ZERO], Imm::Int(value));
        } else if value >> 16 == 0 {
            self.push(Ori, &[reg, ZERO], low);
        } else {
            self.push(Lui, &[reg], Imm::Int(value >> 16 & 0xffff));
            if value & 0xffff != 0 {
                self.push(Ori, &[reg, reg], low);
            }
        }
    }

    fn load_half(&mut self, opcode: Opcode, reg: Reg, bits: u32) {
        if bits != 0 {
            self.load_int(AT, bits as i32);
        }
        self.push(opcode, &[reg, if bits == 0 { ZERO } else { AT }], Imm::None);
    }

    fn add_offset(&mut self, reg: Reg, base: Reg, offset: i32) {
        if !is_short(offset.into()) {
            self.load_int(AT, offset);
            self.push(Addu, &[reg, base, AT], Imm::None);
        } else if offset != 0 || reg != base {
            self.push(Addiu, &[reg, base], Imm::Int(offset));
        }
    }

    fn load_page(&mut self, reg: Reg, place: Place, offset: i32) {
        match self.mips.pic {
            true => self.push(Lw, &[reg, GP], Imm::Address(Reloc::Got, place, offset)),
            false => self.push(Lui, &[reg], Imm::Address(Reloc::Hi, place, offset)),
        };
    }

    fn load_address(&mut self, reg: Reg, place: Place, offset: i32) {
        if self.mips.dialect != Dialect::Gnu {
            self.push(La, &[reg], Imm::Address(Reloc::Whole, place, offset));
        } else if !self.mips.pic || !matches!(place, Place::Symbol(sym) if self.symbols.binding(sym) != Binding::Local)
        {
            self.load_page(reg, place, offset);
            self.push(Addiu, &[reg, reg], Imm::Address(Reloc::Lo, place, offset));
        } else if self.mips.large_got {
            self.push(Lui, &[reg], Imm::Address(Reloc::GotHi, place, 0));
            self.push(Addu, &[reg, reg, GP], Imm::None);
            self.push(Lw, &[reg, reg], Imm::Address(Reloc::GotLo, place, 0));
            self.add_offset(reg, reg, offset);
        } else {
            self.load_page(reg, place, 0);
            self.add_offset(reg, reg, offset);
        }
    }

    /// An access, or an `Addiu`, at `extra` bytes past a slot or past an offset from `base`.
    fn memory(&mut self, opcode: Opcode, reg: Reg, base: Reg, imm: Imm, extra: i32) -> &mut Instr {
        match imm {
            Imm::Slot(slot, offset) => {
                let (base, start) = self.code.frame.locate(slot, self.framed);
                self.based(opcode, reg, base, start + offset + extra)
            }
            Imm::Int(offset) => self.based(opcode, reg, base, offset + extra),
            _ => self.push(opcode, &[reg, base], imm),
        }
    }

    /// A far offset goes through `$at`, and leaves room for the second word of a double.
    #[inline]
    fn based(&mut self, opcode: Opcode, reg: Reg, base: Reg, offset: i32) -> &mut Instr {
        if is_short(offset.into()) && (opcode != Ldc1 && opcode != Sdc1 || offset < 0x7ffc) {
            return self.push(opcode, &[reg, base], Imm::Int(offset));
        }
        let low = offset as i16 as i32;
        self.load_int(AT, offset.wrapping_sub(low));
        self.push(Addu, &[AT, AT, base], Imm::None);
        self.push(opcode, &[reg, AT], Imm::Int(low))
    }

    /// An access to the part of the frame that no pointer reaches.
    pub(super) fn frame_access(&mut self, opcode: Opcode, reg: Reg, base: Reg, offset: i32) {
        let instr = self.based(opcode, reg, base, offset);
        let set = if instr.reads.contains(MEMORY) { &mut instr.reads } else { &mut instr.writes };
        *set = (*set - MEMORY) | FRAME;
    }

    fn hi_lo(&mut self, opcode: Opcode, results: [Reg; 2], sources: [Reg; 2]) {
        self.push(opcode, &sources, Imm::None);
        if matches!(opcode, Div | Divu) && self.mips.cpu >= Cpu::Mips2 && self.mips.dialect == Dialect::Gnu {
            // Code 7 makes Linux report a division by zero.
            self.push(Teq, &[sources[1], ZERO], Imm::Int(7));
        }
        for (opcode, result) in [Mflo, Mfhi].into_iter().zip(results).filter(|&(_, result)| result != ZERO) {
            self.push(opcode, &[result], Imm::None);
        }
    }

    fn atomic(&mut self, op: Op, [old, address, value, new, _]: [Reg; 5]) {
        let [retry, done] = [0, 1].map(|index| Imm::at(Place::Inner(self.code.inner_labels + index)));
        self.code.inner_labels += 2;
        self.push(Label, &[], retry);
        self.push(Ll, &[old, address], Imm::Int(0));
        let (opcode, sources) = match op {
            Op::AtomicRmw(RmwOp::Xchg) => (Move, [value, ZERO]),
            Op::AtomicRmw(RmwOp::Add) => (Addu, [old, value]),
            Op::AtomicRmw(RmwOp::Sub) => (Subu, [old, value]),
            Op::AtomicRmw(RmwOp::And | RmwOp::Nand) => (And, [old, value]),
            Op::AtomicRmw(RmwOp::Or) => (Or, [old, value]),
            Op::AtomicRmw(_) => (Xor, [old, value]),
            _ => {
                self.push(Bne, &[old, value], done);
                self.code.instrs.push(Instr::nop());
                (Move, [new, ZERO])
            }
        };
        self.push(opcode, &[AT, sources[0], sources[1]], Imm::None);
        if op == Op::AtomicRmw(RmwOp::Nand) {
            self.push(Nor, &[AT, AT, ZERO], Imm::None);
        }
        self.push(Sc, &[AT, address], Imm::Int(0));
        self.push(Beq, &[AT, ZERO], retry);
        self.code.instrs.push(Instr::nop());
        self.push(Label, &[], done);
    }

    fn thread_address(&mut self, reg: Reg, variable: Place, model: TlsModel) {
        let part = |reloc: Reloc| Imm::Address(reloc, variable, 0);
        // Static code keeps no `$gp`, so it finds the GOT afresh.
        let got = if self.mips.pic { GP } else { AT };
        if !self.mips.pic && model != TlsModel::LocalExec {
            self.load_address(AT, Place::Named(Builtin::LocalGp), 0);
        }
        if model < TlsModel::InitialExec {
            let helper = Place::Named(Builtin::TlsGetAddr);
            self.push(Addiu, &[A0, got], part(Reloc::TlsGd));
            if self.mips.pic {
                self.push(Lw, &[T9, GP], Imm::Address(Reloc::Call16, helper, 0));
                self.call_instr(Jalr, Imm::None, RegSet::of(&[A0, SP, GP]), false);
            } else {
                self.call_instr(Jal, Imm::at(helper), RegSet::of(&[A0, SP]), false);
            }
            return self.restore_gp();
        }
        if model == TlsModel::LocalExec {
            self.push(Lui, &[AT], part(Reloc::TpRelHi));
            self.push(Addiu, &[AT, AT], part(Reloc::TpRelLo));
        } else {
            self.push(Lw, &[AT, got], part(Reloc::GotTpRel));
        }
        self.push(Rdhwr, &[], Imm::None);
        self.push(Addu, &[reg, V1, AT], Imm::None);
    }
}

impl Code {
    /// The instructions in text order with their labels, each transfer followed by its delay slot.
    pub fn flatten(&self, mir: &Mir<Op>) -> Vec<Instr> {
        let mut flat = Vec::with_capacity(self.instrs.len() + 5 * self.chunks.len() + 4);
        let label = |place: Place| Instr::note(Label, Imm::at(place));
        if self.needs_gp {
            let part = |reloc: Reloc| Imm::Address(reloc, Place::Named(Builtin::GpDisp), 0);
            let steps = [
                (Lui, [GP, ZERO, ZERO], part(Reloc::Hi)),
                (Addiu, [GP, GP, ZERO], part(Reloc::Lo)),
                (Addu, [GP, GP, T9], Imm::None),
            ];
            flat.extend(steps.map(|(opcode, regs, imm)| Instr::new(opcode, &regs, imm, None.into())));
        }
        flat.extend(self.local_entry.map(|id| label(Place::LocalEntry(id))));
        for chunk in &self.chunks {
            flat.extend(mir.labels_of(chunk.block).map(|number| label(Place::Symbol(Sym::Label(number)))));
            flat.extend(mir.blocks[chunk.block].is_target.then(|| label(Place::Block(chunk.block))));
            let (first, rest) = self.instrs[chunk.body.range()].split_at(chunk.has_second_entry.into());
            flat.extend(first.iter().copied().chain(chunk.has_second_entry.then(|| label(Place::Second(chunk.block)))));
            flat.extend_from_slice(rest);
            flat.extend(chunk.exits.iter().flat_map(|exit| [exit.transfer, exit.slot.unwrap_or_else(Instr::nop)]));
        }
        flat
    }
}
