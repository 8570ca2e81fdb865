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
pub mod capacity;
mod code;
mod configure;
mod delay;
pub mod elf;
mod encode;
mod expand;
pub mod forms;
mod frame;
mod hazards;
mod inst;
mod interrupt;
mod legacy;
mod list;
mod print;
mod registers;
mod select;
mod spim;
pub mod start;
pub mod style;
mod table;
pub mod undefined;

use std::borrow::Cow;

use abi::Fpu;
pub use configure::rules_out_pic;
use inst::Instr;
use interrupt::Interrupt;
use registers::*;

use crate::codegen::lir::{self, Func, Sym, Ty, Value};
use crate::codegen::mir::{Mir, VReg};
use crate::codegen::{Abi, Costs, Dialect, Isa, Lister, Machine, RegSet, RegisterFile, Selector};
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, AttrKind, Function, GlobalId, Module, RmwOp, keywords};
use crate::machine::{Binding, Symbols};
use crate::output::elf::{Encode, Encoder};
use crate::output::gnu::{Print, Writer};

keywords! {
    /// A revision of the instruction set. Each has all that irc uses of the earlier ones.
    Cpu {
        Mips1 = "mips1", Mips2 = "mips2", Mips3 = "mips3", Mips4 = "mips4", Mips32 = "mips32",
        Mips32R2 = "mips32r2", Mips32R3 = "mips32r3", Mips32R5 = "mips32r5",
    }
}

impl Cpu {
    /// What a file of code for this processor says that it needs. MIPS III and IV get only instructions of MIPS II,
    /// and a linker would not join files that name them with those for MIPS32.
    fn for_file(self) -> Cpu {
        if matches!(self, Cpu::Mips3 | Cpu::Mips4) { Cpu::Mips2 } else { self }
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
    pub abicalls: bool,
    large_got: bool,
    /// Whether a callee may be outside the caller's 256 MiB.
    long_calls: bool,
    has_madd: bool,
    /// Whether a division by zero traps.
    checks_division: bool,
    /// Whether functions with a local entry return with `$gp` intact, which a guaranteed tail call cannot promise.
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

    /// Without `mthc1`, the upper half of a double is the odd register, as it is only in the 32-bit FPU mode.
    fn needs_narrow_fpu(&self) -> bool {
        !self.is_r2() || self.abi.fpu == Fpu::Single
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

/// Refuses position-independent code that both overwrites `$gp` and needs it.
fn check_own_gp(module: &Module, function: &Function, func: &Func) -> Result<(), Diagnostic> {
    use lir::Op::{Address, Call, State, Table, ThreadAddress};
    let needs_table =
        func.nodes.values().any(|node| matches!(node.op, Address(..) | Call(_) | Table(_) | ThreadAddress(..)));
    let Some(write) = func.nodes.values().find(|node| needs_table && node.op == State(lir::StateOp::WriteRegister(GP)))
    else {
        return Ok(());
    };
    let span = write.origin.expand().map_or(module.global(function.id).span, |inst| function[inst].span);
    let error =
        Diagnostic::error(span, "cannot compile a write to `$gp` in a function that reaches globals through it");
    Err(error.note("-relocation-model=static leaves that register to the program"))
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

    fn vector_bytes(&self) -> u32 {
        0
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
            Op::State(op) => self.has_state(op),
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
    type Inst = Instr;

    const SPECULATES: bool = true;

    /// A delay slot is often filled from either side, so a taken branch costs little.
    const COSTS: Costs = Costs { taken_branch: 0.15, save: 1.9, restore_size: 1.0, bulk: 0.05 };

    fn abi(&self) -> &dyn Abi {
        &self.abi
    }

    fn registers(&self, func: &Func) -> RegisterFile {
        let integers = if func.reserves_frame_pointer { INTEGERS - FP } else { INTEGERS };
        RegisterFile {
            classes: [integers - func.named, FLOATS],
            callee_saved: CALLEE_SAVED - func.named,
            compact: [RegSet::ALL; 2],
        }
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

    fn check(&self, module: &Module, symbols: &Symbols, function: &Function, func: &Func) -> Result<(), Diagnostic> {
        if self.interrupt.is_some() {
            Interrupt::check(module, function, func)?;
        }
        if self.pic && func.named.contains(GP) {
            check_own_gp(module, function, func)?;
        }
        if self.dialect.is_simulator() {
            undefined::note_uses(module, symbols, function, func);
        }
        Ok(())
    }

    fn expand(&self, mir: &Mir<inst::Op>, func: &Func, out: &mut Lister<Instr>) {
        let mut code = expand::expand(self, mir, func, out.module, out.symbols, out.function.id);
        if self.needs_narrow_fpu() {
            legacy::rewrite(self, func, &mut code);
        }
        let sizes = branches::asm_bounds(out.module, func);
        code.is_long = branches::may_be_long(&code, &sizes);
        delay::fill_slots(self, mir, &mut code);
        // Relaxing needs to know the padding, and makes hazards of its own.
        let instrs = hazards::pad(
            self.cpu,
            branches::relax(self, hazards::pad(self.cpu, code.flatten(mir)), &sizes, mir, code.inner_labels),
        );
        let instrs = if self.dialect.is_simulator() { spim::without_slots(instrs) } else { instrs };
        list::list(self, &instrs, &code.frame, mir, func, out);
    }
}

impl Print<Instr> for Mips {
    fn around_code(&self) -> [Cow<'static, str>; 2] {
        const EXACT: [&str; 2] =
            ["\t.set\tnoreorder\n\t.set\tnomacro\n\t.set\tnoat\n", "\t.set\tat\n\t.set\tmacro\n\t.set\treorder\n"];
        match self.differences() {
            _ if self.dialect != Dialect::Gnu => Default::default(),
            differences if differences.is_empty() => EXACT.map(Cow::from),
            differences => [format!("\t.set\tpush\n{differences}{}", EXACT[0]).into(), "\t.set\tpop\n".into()],
        }
    }

    #[inline]
    fn print(&self, instr: &Instr, out: &mut Writer) {
        print::print(self, instr, out);
    }
}

impl Encode<Instr> for Mips {
    #[inline]
    fn encode(&self, instr: &Instr, out: &mut Encoder) {
        encode::encode(instr, self.abi.big_endian, out);
    }
}
