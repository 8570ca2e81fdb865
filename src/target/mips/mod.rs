//! MIPS32 with the O32 ABI, in both byte orders.
//!
//! `$at` is kept for expansions after allocation, and `$gp` for the GOT. Only the even float registers are used, so
//! that the code runs in either FPU mode.
//!
//! Position-independent code has one convention of its own. A function that this module is sure to define has a
//! second entry, past the code that computes `$gp`, and returns with `$gp` intact. Calls within the module use it.

mod abi;
mod asm;
mod branches;
mod code;
mod configure;
mod delay;
mod emit;
mod expand;
mod frame;
mod hazards;
mod inst;
mod interrupt;
mod legacy;
mod registers;
mod select;
mod spim;
pub mod start;
pub mod style;

use abi::Fpu;
pub use configure::rules_out_pic;
use interrupt::Interrupt;
use registers::*;

use crate::codegen::lir::{self, Func, Sym, Ty, Value};
use crate::codegen::mir::{Mir, VReg};
use crate::codegen::object::{Binding, Symbols, Writer};
use crate::codegen::{Abi, Dialect, Isa, Machine, RegSet, RegisterFile, Selector};
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, AttrKind, Function, GlobalId, Module, RmwOp, keywords};

keywords! {
    /// A revision of the instruction set. Each has all that the earlier ones have.
    Cpu {
        Mips1 = "mips1", Mips2 = "mips2", Mips32 = "mips32",
        Mips32R2 = "mips32r2", Mips32R3 = "mips32r3", Mips32R5 = "mips32r5",
    }
}

/// MIPS32, as one function may use it.
#[derive(Clone, Copy)]
pub struct Mips {
    abi: abi::O32,
    cpu: Cpu,
    /// A bit for each extension that the assembler must allow.
    extensions: u16,
    dialect: Dialect,
    pic: bool,
    abicalls: bool,
    large_got: bool,
    /// Whether a callee may be outside the caller's 256 MiB.
    long_calls: bool,
    has_madd: bool,
    /// Whether functions with a local entry return with `$gp` intact, which a `musttail` call cannot promise.
    pub keeps_gp: bool,
    optimize: bool,
    stack_align: Align,
    interrupt: Option<Interrupt>,
    /// What the file's directives say, for a function of the input.
    file: Option<(Cpu, Fpu)>,
}

impl Mips {
    fn is_r2(&self) -> bool {
        self.cpu >= Cpu::Mips32R2
    }

    /// The function that `sym` names, if it has an entry for callers that have `$gp` set. One whose first
    /// instructions are not irc's has none.
    fn local_entry(&self, module: &Module, symbols: &Symbols, sym: Sym) -> Option<GlobalId> {
        let Sym::Global(id) = sym else { return None };
        let signature = module.global(id).signature().filter(|signature| self.pic && signature.defined)?;
        let is_ours = || signature.prologue.is_none() && !module.has_attr(signature.fn_attrs, AttrKind::Naked);
        (symbols.binding(sym) <= Binding::Final && is_ours()).then_some(id)
    }
}

impl Isa for Mips {
    fn word(&self) -> Ty {
        Ty::I32
    }

    fn stack_align(&self) -> Align {
        self.stack_align
    }

    fn has_float_registers(&self, ty: Ty) -> bool {
        self.abi.fpu >= if ty == Ty::F32 { Fpu::Single } else { Fpu::Double }
    }

    fn has_vector_registers(&self) -> bool {
        false
    }

    fn has_scaled_addresses(&self) -> bool {
        false
    }

    /// A function that must return with `$gp` intact can only hand over to another such.
    fn allows_sibling_call(
        &self,
        module: &Module,
        symbols: &Symbols,
        caller: GlobalId,
        callee: Option<GlobalId>,
    ) -> bool {
        let keeps_gp = |id: GlobalId| self.keeps_gp && self.local_entry(module, symbols, Sym::Global(id)).is_some();
        self.interrupt.is_none() && (!keeps_gp(caller) || callee.is_some_and(keeps_gp))
    }

    fn is_strongly_ordered(&self) -> bool {
        false
    }

    fn is_legal(&self, op: lir::Op, ty: Ty) -> bool {
        use lir::Op;
        match op {
            Op::RotateRight | Op::ByteSwap => self.is_r2(),
            Op::Table(_) => true,
            Op::LeadingZeros { .. } => self.cpu >= Cpu::Mips32,
            Op::FSqrt | Op::CompareSwap(4) => self.cpu >= Cpu::Mips2,
            Op::AtomicRmw(
                RmwOp::Xchg | RmwOp::Add | RmwOp::Sub | RmwOp::And | RmwOp::Nand | RmwOp::Or | RmwOp::Xor,
                4,
            ) => self.cpu >= Cpu::Mips2,
            Op::Load(mem) | Op::Store(mem) => mem.is_aligned() || ty == Ty::I32 && mem.bytes == 4,
            // `neg.fmt` and `abs.fmt` are arithmetic before release 3, and may change a NaN.
            _ => false,
        }
    }
}

impl Machine for Mips {
    type Op = inst::Op;

    /// A delay slot is often filled from either side, so a taken branch costs little.
    const TAKEN_BRANCH_COST: f32 = 0.15;

    fn abi(&self) -> &dyn Abi {
        &self.abi
    }

    fn registers(&self, func: &Func) -> RegisterFile {
        let integers = if func.reserves_frame_pointer { INTEGERS - FP } else { INTEGERS };
        RegisterFile { classes: [integers, FLOATS], callee_saved: CALLEE_SAVED }
    }

    fn caller_saved(&self) -> RegSet {
        (INTEGERS | FLOATS) - CALLEE_SAVED
    }

    fn select(&self, cx: &mut Selector<inst::Op>, node: Value) {
        select::Select { func: cx.func, mips: self, cx }.node(node);
    }

    fn materialize(&self, cx: &mut Selector<inst::Op>, value: Value) -> VReg {
        select::Select { func: cx.func, mips: self, cx }.materialize(value)
    }

    fn check(&self, module: &Module, function: &Function, func: &Func) -> Result<(), Diagnostic> {
        if self.interrupt.is_some() {
            Interrupt::check(module, function, func)?;
        }
        if self.dialect == Dialect::Spim { start::check_uses(module, function, func) } else { Ok(()) }
    }

    fn emit(&self, mir: &Mir<inst::Op>, func: &Func, out: &mut Writer) {
        let mut code = expand::expand(self, mir, func, out.module, out.symbols, out.function.id);
        if !self.is_r2() || self.abi.fpu == Fpu::Single {
            legacy::rewrite(self, func, &mut code);
        }
        let sizes = branches::asm_bounds(out.module, func);
        code.is_long = branches::may_be_long(&code, &sizes);
        delay::fill_slots(self, mir, &mut code);
        // Relaxing needs to know the padding, and makes hazards of its own.
        let instrs =
            hazards::pad(self.cpu, branches::relax(self, hazards::pad(self.cpu, code.flatten(mir)), &sizes, mir));
        let instrs = if self.dialect == Dialect::Spim { spim::without_slots(instrs) } else { instrs };
        emit::print(self, &instrs, &code.frame, mir, func, out);
    }
}
