//! Interrupt handlers. Outside its ordinary frame, a handler keeps the interrupted state and lets interrupts of a
//! higher priority in, with the FPU off.

use std::fmt::Write;

use super::Mips;
use super::registers::*;
use crate::codegen::lir::Func;
use crate::codegen::{Dialect, Frame, RegSet};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module, Type};

/// The kinds that mask themselves and all before them. `eic` takes its level from the controller instead.
const MASKED: [&[u8]; 8] = [b"sw0", b"sw1", b"hw0", b"hw1", b"hw2", b"hw3", b"hw4", b"hw5"];

/// The words that hold EPC, Status, LO and HI, below the registers.
const STATE_WORDS: u32 = 4;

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

fn move_registers(text: &mut String, mnemonic: &str, frame: &Frame) {
    for (reg, word) in saved(frame).iter().zip(STATE_WORDS..) {
        writeln!(text, "\t{mnemonic}\t{}, {}($sp)", NAMES[reg.index()], 4 * word).expect("a string takes any text");
    }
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
    pub fn entry(self, frame: &Frame) -> String {
        let mut text = format!("\taddiu\t$sp, $sp, -{}\n", area(frame));
        text += "\tmfc0\t$k1, $14\n\tsw\t$k1, 0($sp)\n\tmfc0\t$k1, $12\n\tsw\t$k1, 4($sp)\n";
        text += &match self.masked {
            Some(count) => format!("\tins\t$k1, $zero, 8, {count}\n"),
            None => "\tmfc0\t$k0, $13\n\text\t$k0, $k0, 10, 6\n\tins\t$k1, $k0, 10, 6\n".into(),
        };
        // Clears EXL, ERL and KSU, and then CU1.
        text += "\tins\t$k1, $zero, 1, 4\n\tins\t$k1, $zero, 29, 1\n\tmtc0\t$k1, $12\n";
        move_registers(&mut text, "sw", frame);
        text + "\tmflo\t$at\n\tsw\t$at, 8($sp)\n\tmfhi\t$at\n\tsw\t$at, 12($sp)\n"
    }

    /// What follows the epilogue.
    pub fn exit(frame: &Frame) -> String {
        let mut text = String::from("\tlw\t$at, 8($sp)\n\tmtlo\t$at\n\tlw\t$at, 12($sp)\n\tmthi\t$at\n");
        move_registers(&mut text, "lw", frame);
        text += "\tdi\n\tehb\n\tlw\t$k1, 0($sp)\n\tmtc0\t$k1, $14\n\tlw\t$k1, 4($sp)\n";
        text + &format!("\taddiu\t$sp, $sp, {}\n\tmtc0\t$k1, $12\n\tehb\n\teret\n", area(frame))
    }
}
