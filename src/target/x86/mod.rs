//! x86 with SSE2, in 32 and 64 bits, with the System V ABIs.

mod abi;
mod asm;
mod emit;
mod features;
mod frame;
mod inst;
mod peephole;
mod registers;
mod select;
pub mod style;

use self::features::Features;
use self::inst::Instruction;
use self::registers::*;
use self::select::Select;
use crate::codegen::lir::{Func, Op, Ty, Value};
use crate::codegen::mir::{Mir, VReg};
use crate::codegen::object::Writer;
use crate::codegen::{Abi, Isa, Machine, Options, Reg, RegSet, RegisterFile, Selector};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{Align, RmwOp};

/// i686 or x86-64.
pub struct X86 {
    word: Ty,
    pic: bool,
    features: Features,
    abi: abi::SystemV,
}

impl X86 {
    pub fn new(word: Ty, options: &Options) -> Result<X86, Diagnostic> {
        if options.soft_float {
            return Err(Diagnostic::new(Severity::Error, "x86 has no soft-float ABI"));
        }
        Ok(X86 { word, pic: options.pic, features: Features::new(options)?, abi: abi::SystemV { word } })
    }

    fn is_64_bit(&self) -> bool {
        self.word == Ty::I64
    }

    /// The integer registers but the stack pointer, and the `xmm` ones.
    fn classes(&self) -> [RegSet; 2] {
        let last = if self.is_64_bit() { 15 } else { 7 };
        [RegSet::span(AX, Reg(last)) - SP, RegSet::span(xmm(0), xmm(last))]
    }

    fn callee_saved(&self) -> RegSet {
        RegSet::of(&[BX, BP]) | if self.is_64_bit() { RegSet::span(Reg(12), Reg(15)) } else { RegSet::of(&[SI, DI]) }
    }
}

impl Isa for X86 {
    fn word(&self) -> Ty {
        self.word
    }

    fn stack_align(&self) -> Align {
        Align::from_log2(4)
    }

    fn has_float_registers(&self) -> bool {
        true
    }

    fn has_vector_registers(&self) -> bool {
        true
    }

    fn is_strongly_ordered(&self) -> bool {
        true
    }

    fn is_legal(&self, op: Op, _: Ty) -> bool {
        use RmwOp::*;
        match op {
            Op::CountOnes => self.features.popcnt,
            Op::CompareSwap(bytes) | Op::AtomicRmw(Xchg | Add | Sub | And | Or | Xor, bytes) => {
                u32::from(bytes) <= self.word.bytes()
            }
            Op::AtomicRmw(..) => false,
            _ => true,
        }
    }
}

impl Machine for X86 {
    type Op = Instruction;

    fn abi(&self) -> &dyn Abi {
        &self.abi
    }

    fn registers(&self, func: &Func) -> RegisterFile {
        let [integers, vectors] = self.classes();
        let integers = if func.frame_pointer { integers - BP } else { integers };
        RegisterFile { classes: [integers, vectors], callee_saved: self.callee_saved() & integers }
    }

    fn caller_saved(&self) -> RegSet {
        let [integers, vectors] = self.classes();
        (integers | vectors) - self.callee_saved()
    }

    fn select(&self, cx: &mut Selector<Instruction>, node: Value) {
        Select::new(self, cx).node(node);
    }

    fn materialize(&self, cx: &mut Selector<Instruction>, value: Value) -> VReg {
        Select::new(self, cx).materialize(value)
    }

    fn emit(&self, mir: &Mir<Instruction>, func: &Func, out: &mut Writer) {
        emit::emit(self, mir, func, out);
    }
}
