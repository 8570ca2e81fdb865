//! Interrupt handlers. Outside its ordinary frame, a handler keeps the interrupted state and lets interrupts of a
//! higher priority in, with the FPU off.

use super::Mips;
use super::inst::Opcode::{self, *};
use super::inst::{Imm, Instr};
use super::registers::*;
use crate::codegen::lir::Func;
use crate::codegen::{Dialect, Frame, Reg, RegSet};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module, Type};

/// The kinds that mask themselves and all before them. `eic` takes its level from the controller instead.
const MASKED: [&[u8]; 8] = [b"sw0", b"sw1", b"hw0", b"hw1", b"hw2", b"hw3", b"hw4", b"hw5"];

/// The words that hold EPC, Status, LO and HI, below the registers.
const STATE_WORDS: u32 = 4;

/// The system coprocessor's registers.
const STATUS: Imm = Imm::Control(12);
const CAUSE: Imm = Imm::Control(13);
const EPC: Imm = Imm::Control(14);

/// A bound on the instructions of [`Interrupt::entry`] or [`Interrupt::exit`].
pub const MAX_INSTRUCTIONS: u64 = 40;

/// The kind of a handler.
#[derive(Clone, Copy)]
pub struct Interrupt {
    /// How many of Status's mask bits it clears, unless an external controller decides.
    masked: Option<usize>,
}

/// The registers that a handler must save besides those that any function does.
fn saved(frame: &Frame) -> RegSet {
    let by_callees = if frame.has_calls { INTEGERS | GP } else { RegSet::EMPTY };
    ((frame.written | by_callees) - CALLEE_SAVED - SP) | AT
}

fn area(frame: &Frame) -> u32 {
    (4 * (STATE_WORDS + saved(frame).len())).next_multiple_of(8)
}

fn instr(opcode: Opcode, regs: &[Reg], imm: Imm) -> Instr {
    Instr::new(opcode, regs, imm, None.into())
}

/// A load or a store of this word of the handler's area.
fn access(opcode: Opcode, reg: Reg, word: u32) -> Instr {
    instr(opcode, &[reg, SP], Imm::Int(4 * word as i32))
}

fn move_registers(opcode: Opcode, frame: &Frame) -> impl Iterator<Item = Instr> {
    saved(frame).iter().zip(STATE_WORDS..).map(move |(reg, word)| access(opcode, reg, word))
}

impl Interrupt {
    /// The error names what cannot be compiled.
    pub fn new(mips: &Mips, kind: &[u8]) -> Result<Interrupt, String> {
        let masked = MASKED.iter().position(|&each| each == kind).map(|index| index + 1);
        match kind {
            _ if mips.dialect != Dialect::Gnu => Err("an interrupt handler for the simulators".into()),
            _ if !mips.is_r2() => Err("an interrupt handler for a processor before mips32r2".into()),
            _ if mips.pic => Err("an interrupt handler without -relocation-model=static".into()),
            b"eic" | b"" => Ok(Interrupt { masked }),
            _ if masked.is_some() => Ok(Interrupt { masked }),
            _ => Err(format!("an interrupt handler of the unknown kind \"{}\"", kind.escape_ascii())),
        }
    }

    pub fn check(module: &Module, function: &Function, func: &Func) -> Result<(), Diagnostic> {
        let global = module.global(function.id);
        let ty = module.types.as_function(global.value_type).expect("a function has a function type");
        let is_tail_call = |record: &crate::ir::CallSite| record.tail == Some(crate::ir::TailKind::MustTail);
        let fault = match () {
            () if ty.result != Type::VOID || !ty.params.is_empty() || ty.variadic => "has parameters or a result",
            () if func.nodes.values().any(|node| node.ty.is_float()) => "computes with floats, since the FPU is off",
            () if function.calls.values().any(is_tail_call) => "makes a `musttail` call",
            () => return Ok(()),
        };
        Err(Diagnostic::error(global.span, format!("cannot compile an interrupt handler that {fault}")))
    }

    /// What comes before the prologue. `$k0` and `$k1` are free only while interrupts are off.
    pub fn entry(self, frame: &Frame) -> Vec<Instr> {
        let clear = |position: u8, size: u8| instr(Ins, &[K1, ZERO], Imm::Field(position, size));
        let mut code = vec![instr(Addiu, &[SP, SP], Imm::Int(-(area(frame) as i32)))];
        code.extend([instr(Mfc0, &[K1], EPC), access(Sw, K1, 0), instr(Mfc0, &[K1], STATUS), access(Sw, K1, 1)]);
        let level = Imm::Field(10, 6);
        match self.masked {
            Some(count) => code.push(clear(8, count as u8)),
            None => {
                code.extend([instr(Mfc0, &[K0], CAUSE), instr(Ext, &[K0, K0], level), instr(Ins, &[K1, K0], level)])
            }
        }
        // Clears EXL, ERL and KSU, and then CU1.
        code.extend([clear(1, 4), clear(29, 1), instr(Mtc0, &[K1], STATUS)]);
        code.extend(move_registers(Sw, frame));
        code.extend([
            instr(Mflo, &[AT], Imm::None),
            access(Sw, AT, 2),
            instr(Mfhi, &[AT], Imm::None),
            access(Sw, AT, 3),
        ]);
        code
    }

    /// What follows the epilogue.
    pub fn exit(frame: &Frame) -> Vec<Instr> {
        let bare = |opcode: Opcode| instr(opcode, &[], Imm::None);
        let mut code =
            vec![access(Lw, AT, 2), instr(Mtlo, &[AT], Imm::None), access(Lw, AT, 3), instr(Mthi, &[AT], Imm::None)];
        code.extend(move_registers(Lw, frame));
        code.extend([bare(Di), bare(Ehb), access(Lw, K1, 0), instr(Mtc0, &[K1], EPC), access(Lw, K1, 1)]);
        code.extend([
            instr(Addiu, &[SP, SP], Imm::Int(area(frame) as i32)),
            instr(Mtc0, &[K1], STATUS),
            bare(Ehb),
            bare(Eret),
        ]);
        code
    }
}
