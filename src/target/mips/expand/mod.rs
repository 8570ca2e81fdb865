//! Turns allocated code into real instructions, with the frame's offsets known. Delay slots are filled afterward.

mod address;
mod call;

use smallvec::SmallVec;

use super::code::{Chunk, Code, Exit};
use super::frame::MipsFrame;
use super::inst::Opcode::{self, *};
use super::inst::{Builtin, Callee, FRAME, Imm, Instr, MEMORY, Op, Place, Reloc, is_near_gp, is_short};
use super::registers::*;
use super::{Cpu, Mips};
use crate::codegen::lir::{Block, Func, Origin, Sym};
use crate::codegen::mir::{Inst, Kind, Mir};
use crate::codegen::{Reg, RegSet};
use crate::ir::{GlobalId, Module, RmwOp, Run, TlsModel};
use crate::machine::{Binding, Symbols};

pub struct Expander<'a> {
    pub mips: &'a Mips,
    pub code: Code,
    pub framed: bool,
    mir: &'a Mir<Op>,
    pub func: &'a Func,
    module: &'a Module,
    symbols: &'a Symbols,
    origin: Origin,
    exits: SmallVec<[Exit; 2]>,
}

pub fn expand(mips: &Mips, mir: &Mir<Op>, func: &Func, module: &Module, symbols: &Symbols, id: GlobalId) -> Code {
    let prologue = module.global(id).signature().and_then(|signature| signature.prologue);
    let code = Code {
        instrs: Vec::with_capacity(mir.insts.len() * 3 / 2 + 16),
        chunks: Vec::with_capacity(mir.order.len()),
        frame: MipsFrame::new(mips, mir, func),
        local_entry: mips.local_entry(module, symbols, Sym::Global(id)),
        needs_gp: false,
        prologue_data: prologue.map_or(0, |data| module.types.alloc_size(module.constants.type_of(data)) as i32),
        is_long: false,
        inner_labels: 0,
    };
    let mut this =
        Expander { mips, code, framed: false, mir, func, module, symbols, origin: None.into(), exits: SmallVec::new() };
    for (index, &block) in mir.order.iter().enumerate() {
        let (data, start) = (&mir.blocks[block], this.code.instrs.len());
        let starts_framed = data.framed && !data.opens_frame;
        let follows_return = index > 0 && func.frame_pointer && mir.blocks[mir.order[index - 1]].successors.is_empty();
        if starts_framed != this.framed || follows_return {
            this.describe_frame(starts_framed, true);
        }
        let origin = if block == Block::ENTRY { None.into() } else { mir.insts_of(block)[0].origin };
        (this.framed, this.origin) = (data.framed, origin);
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
    pub fn instr(&self, opcode: Opcode, regs: &[Reg], imm: Imm) -> Instr {
        Instr::new(opcode, regs, imm, self.origin)
    }

    #[inline]
    pub fn push(&mut self, opcode: Opcode, regs: &[Reg], imm: Imm) -> &mut Instr {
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
            Kind::Move { .. } => {
                _ = self.push(if FLOATS.contains(regs[0]) { MovD } else { Move }, &regs[..2], Imm::None)
            }
            Kind::Spill(slot) | Kind::Reload(slot) => {
                let opcodes = match self.mir.slots[slot].size {
                    _ if !FLOATS.contains(regs[0]) => [Lw, Sw],
                    4 => [Lwc1, Swc1],
                    _ => [Ldc1, Sdc1],
                };
                let (base, offset) = self.code.frame.locate(slot, true);
                self.frame_access(opcodes[usize::from(inst.kind == Kind::Spill(slot))], regs[0], base, offset);
            }
            // Nothing may come before the body of a naked function, so that must set `$gp` for itself.
            Kind::Asm(_) => {
                let reads = if self.func.naked { RegSet::ALL - GP } else { RegSet::ALL };
                self.push(Asm, &[], Imm::Int(position as i32)).reads = reads;
            }
            // Unlike a `nop`, this is never taken for the delay slot of a call.
            Kind::Jump if next == Some(self.mir.blocks[block].successors[0].block) && self.func.keeps_jump(block) => {
                _ = self.push(Move, &[AT, AT], Imm::None)
            }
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
            // Memory that the stack gives up may be overwritten by a signal handler.
            Op::Real(Move, _) if first == SP => self.push(Move, &regs[..2], Imm::None).writes |= MEMORY,
            // A write by name counts as a store, since it outlasts the function.
            Op::Real(Move, _) if self.func.named.contains(first) => {
                self.push(Move, &regs[..2], Imm::None).writes |= MEMORY
            }
            Op::Real(opcode @ (Cfc1 | Ctc1), _) => self.push(opcode, &[first], Imm::None).regs[1] = FLOAT_CONTROL,
            Op::Real(opcode @ (Rdhwr | RdhwrCycles), _) => _ = self.push(opcode, &[], Imm::None),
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
            Op::ThreadAddress(global, _) if self.mips.dialect.is_simulator() => {
                self.load_address(first, Place::Symbol(Sym::Global(global)), 0)
            }
            Op::ThreadAddress(global, model) => self.thread_address(first, Place::Symbol(Sym::Global(global)), model),
            Op::Alloca => {
                self.push(Subu, &[SP, SP, second], Imm::None).writes |= MEMORY;
                self.realign();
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

    fn hi_lo(&mut self, opcode: Opcode, results: [Reg; 2], sources: [Reg; 2]) {
        self.push(opcode, &sources, Imm::None);
        if matches!(opcode, Div | Divu) && self.mips.cpu >= Cpu::Mips2 && self.mips.checks_division {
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
}
