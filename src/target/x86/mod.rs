//! x86 in 32 and 64 bits, with the System V ABIs.

mod abi;
mod asm;
mod config;
mod configure;
pub mod elf;
mod encode;
mod expand;
mod families;
pub mod fastcc;
mod features;
pub mod forms;
mod frame;
mod inst;
mod intrinsics;
mod operands;
mod parse;
mod print;
mod real;
mod registers;
mod row;
mod select;
pub mod style;
mod table;
mod variant;
pub mod vector_unit;

use std::borrow::Cow;

pub use self::config::X86;
use self::features::{Has, Level};
use self::inst::{Instruction, Size};
use self::print::{att, intel};
use self::real::Real;
use self::registers::*;
use self::select::Select;
use crate::codegen::lir::{Func, Op, Ty, Value, VectorOp};
use crate::codegen::mir::{Mir, VReg};
use crate::codegen::{Abi, Costs, Isa, Lister, Machine, Native, RegSet, RegisterFile, Selector};
use crate::ir::{Align, RmwOp};
use crate::output::elf::{Encode, Encoder};
use crate::output::gnu::{Print, Writer};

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

    fn vector_bytes(&self) -> u32 {
        self.features().vector_bytes()
    }

    fn native(&self, name: &str) -> Result<Native, String> {
        self.intrinsic(name)
    }

    fn is_strongly_ordered(&self) -> bool {
        true
    }

    fn is_legal(&self, op: Op, ty: Ty) -> bool {
        use RmwOp::*;
        let features = self.features();
        match op {
            Op::Vector(VectorOp::HalfToFloat | VectorOp::FloatToHalf) => features.is_on("f16c"),
            Op::Vector(op) => select::least_level(op, ty).is_some_and(|level| features.level() >= level),
            Op::MaskedLoad | Op::MaskedStore => features.level() >= Level::Avx && ty.lane_bytes() >= 4,
            Op::FRound(_) => features.level() >= Level::Sse41,
            Op::Fma => features.has(Has::FMA | Has::HARD_FLOAT),
            Op::CountOnes => features.has(Has::POPCNT),
            Op::ByteSwap => features.has(Has::I486),
            Op::X87(_) => features.has_x87(),
            Op::State(op) => self.has_state(op),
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
    type Inst = Real;

    const COSTS: Costs = Costs { taken_branch: 0.5, save: 1.0, restore_size: 0.35, bulk: 0.25 };

    fn abi(&self) -> &dyn Abi {
        &self.abi
    }

    fn registers(&self, func: &Func) -> RegisterFile {
        let [integers, vectors] = self.classes();
        let integers = if func.reserves_frame_pointer { integers - BP } else { integers } - func.named;
        RegisterFile {
            classes: [integers, vectors],
            callee_saved: (self.callee_saved() - func.saving.spoils) & integers,
            compact: COMPACT,
        }
    }

    fn caller_saved(&self) -> RegSet {
        X86::caller_saved(self)
    }

    fn select(&self, cx: &mut Selector<Instruction>, node: Value) {
        Select::new(self, cx).node(node);
    }

    fn materialize(&self, cx: &mut Selector<Instruction>, value: Value) -> VReg {
        Select::new(self, cx).materialize(value)
    }

    fn expand(&self, mir: &Mir<Instruction>, func: &Func, out: &mut Lister<Real>) {
        expand::expand(self, mir, func, out);
    }
}

impl Print<Real> for X86 {
    fn around_code(&self) -> [Cow<'static, str>; 2] {
        if self.intel_syntax { [intel::ENTER, intel::LEAVE] } else { [""; 2] }.map(Cow::from)
    }

    #[inline]
    fn print(&self, inst: &Real, out: &mut Writer) {
        let word = Size::of(self.word);
        if self.intel_syntax { intel::print(inst, word, out) } else { att::print(inst, word, out) }
    }
}

impl Encode<Real> for X86 {
    #[inline]
    fn encode(&self, inst: &Real, out: &mut Encoder) {
        encode::encode(inst, self.is_64_bit(), out);
    }
}
