//! x86 in 32 and 64 bits, with the System V ABIs.

mod abi;
mod asm;
mod configure;
mod emit;
pub mod fastcc;
mod features;
mod frame;
mod inst;
mod peephole;
mod registers;
mod select;
pub mod style;

use self::features::{Features, Has, Level};
use self::inst::Instruction;
use self::registers::*;
use self::select::Select;
use crate::codegen::lir::{Func, Op, Ty, Value};
use crate::codegen::mir::{Mir, VReg};
use crate::codegen::object::Writer;
use crate::codegen::{Abi, Isa, Machine, Reg, RegSet, RegisterFile, Selector};
use crate::ir::{Align, RmwOp, Symbol};

/// i686 or x86-64, as one function may use it.
#[derive(Clone, Copy)]
pub struct X86 {
    word: Ty,
    pic: bool,
    abi: abi::SystemV,
    stack_align: Align,
    call_align: Align,
    /// `None` if the stack protector's secret is an ordinary variable.
    guard: Option<Guard>,
    /// The large code model: code and constants may be any distance away.
    is_large: bool,
    /// Whether the target of an indirect jump or call must be an `endbr`.
    tracks_branches: bool,
    has_shadow_stack: bool,
    /// Whether the function's entry is such a target.
    marks_entry: bool,
    calls_fentry: bool,
}

/// Where in a segment the stack protector's secret is: at a symbol, or else at an offset.
#[derive(Clone, Copy)]
struct Guard {
    segment: &'static str,
    symbol: Option<Symbol>,
    offset: i32,
}

impl X86 {
    fn features(&self) -> Features {
        self.abi.features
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
        self.stack_align
    }

    fn call_align(&self) -> Align {
        self.call_align
    }

    fn has_float_registers(&self, _: Ty) -> bool {
        self.features().has_sse2()
    }

    fn has_vector_registers(&self) -> bool {
        self.features().has_sse2()
    }

    fn is_strongly_ordered(&self) -> bool {
        true
    }

    fn is_legal(&self, op: Op, _: Ty) -> bool {
        use RmwOp::*;
        let features = self.features();
        match op {
            Op::CountOnes => features.has(Has::POPCNT),
            Op::ByteSwap => features.has(Has::I486),
            Op::X87(_) => features.has_x87(),
            Op::Prefetch { .. } => self.is_64_bit() || features.level() >= Level::Sse,
            Op::StackGuard => self.guard.is_some(),
            Op::Table(_) => !self.is_large,
            Op::CompareSwapWide => self.is_64_bit() && features.has(Has::CX16),
            Op::CompareSwap(bytes) | Op::AtomicRmw(Xchg | Add | Sub | And | Or | Xor, bytes) => {
                u32::from(bytes) <= self.word.bytes() && features.has(Has::I486)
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
        let integers = if func.reserves_frame_pointer { integers - BP } else { integers };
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
