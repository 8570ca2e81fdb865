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
mod delay;
mod emit;
mod expand;
mod frame;
mod hazards;
mod inst;
mod legacy;
mod registers;
mod select;
mod spim;
pub mod start;
pub mod style;

use registers::*;

use crate::codegen::lir::{self, Func, Sym, Ty, Value};
use crate::codegen::mir::{Mir, VReg};
use crate::codegen::object::{Binding, Symbols, Writer};
use crate::codegen::{Abi, Dialect, Isa, Machine, Options, RegSet, RegisterFile, Selector};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{Align, Function, GlobalId, Module, RmwOp, keywords};

keywords! {
    /// A revision of the instruction set. Each has all that the earlier ones have.
    Cpu { Mips1 = "mips1", Mips2 = "mips2", Mips32 = "mips32", Mips32R2 = "mips32r2", }
}

/// The most global symbols for which 16-bit offsets into the GOT are sure to do.
const SMALL_GOT_SYMBOLS: usize = 12_000;

/// One configuration of the target.
pub struct Mips {
    abi: abi::O32,
    cpu: Cpu,
    dialect: Dialect,
    pic: bool,
    abicalls: bool,
    large_got: bool,
    /// Whether functions with a local entry return with `$gp` intact, which a `musttail` call cannot promise.
    keeps_gp: bool,
    optimize: bool,
}

impl Mips {
    pub fn new(big_endian: bool, options: &Options, module: &Module, source: &[u8]) -> Result<Mips, Diagnostic> {
        let refuse = |message: String| Diagnostic::new(Severity::Error, message);
        let is_gnu = options.dialect == Dialect::Gnu;
        let cpu = match options.cpu.as_deref() {
            None | Some("generic") => Cpu::Mips32R2,
            Some(name) => Cpu::from_name(name).ok_or_else(|| {
                refuse(format!("unknown -mcpu `{name}`: the known ones are mips1, mips2, mips32 and mips32r2"))
            })?,
        };
        let signatures = || module.order.iter().filter_map(|&id| module.global(id).signature());
        let asks_soft_float = |attrs| module.attr_string(attrs, "use-soft-float") == Some(b"true");
        let mut soft_float = options.soft_float
            || signatures().any(|signature| signature.defined && asks_soft_float(signature.fn_attrs));
        let mut abicalls = is_gnu;
        for feature in &options.features {
            match feature.as_str() {
                "+soft-float" | "-soft-float" => soft_float = feature.starts_with('+'),
                "+noabicalls" | "-noabicalls" => abicalls = is_gnu && feature.starts_with('-'),
                _ => {
                    return Err(refuse(format!(
                        "unknown -mattr `{feature}`: the known ones are +soft-float and +noabicalls"
                    )));
                }
            }
        }
        if !is_gnu && cpu < Cpu::Mips32 {
            return Err(refuse(format!(
                "SPIM and MARS are MIPS32, so -dialect=spim does not go with -mcpu={}",
                cpu.name()
            )));
        }
        let pic = options.pic && is_gnu;
        if pic && !abicalls {
            return Err(refuse("+noabicalls needs -relocation-model=static".into()));
        }
        Ok(Mips {
            abi: abi::O32 { big_endian, soft_float },
            cpu: if is_gnu { cpu } else { Cpu::Mips32 },
            dialect: options.dialect,
            pic,
            abicalls,
            large_got: module.order.iter().filter(|&&id| !module.global(id).linkage.is_local()).count()
                > SMALL_GOT_SYMBOLS,
            keeps_gp: pic && memchr::memmem::find(source, b"musttail").is_none(),
            optimize: options.optimize,
        })
    }

    /// The directives that start the file.
    pub fn preamble(&self) -> String {
        if self.dialect != Dialect::Gnu {
            return String::new();
        }
        let mut text = String::new();
        if !self.is_r2() {
            // Without `mthc1`, the upper half of a double is the odd register, as it is only in the 32-bit FPU mode.
            text += "\t.module\tfp=32\n";
        }
        text += &format!("\t.module\tarch={}\n", self.cpu.name());
        text += if self.abi.soft_float { "\t.module\tsoftfloat\n" } else { "" };
        text += if self.abicalls { "\t.abicalls\n" } else { "" };
        text += if self.pic { "" } else { "\t.option\tpic0\n" };
        text
    }

    fn is_r2(&self) -> bool {
        self.cpu >= Cpu::Mips32R2
    }

    /// The function that `sym` names, if it has an entry for callers that have `$gp` set.
    fn local_entry(&self, module: &Module, symbols: &Symbols, sym: Sym) -> Option<GlobalId> {
        let Sym::Global(id) = sym else { return None };
        let is_defined = module.global(id).signature().is_some_and(|signature| signature.defined);
        (self.pic && is_defined && symbols.binding(sym) <= Binding::Final).then_some(id)
    }
}

impl Isa for Mips {
    fn word(&self) -> Ty {
        Ty::I32
    }

    fn stack_align(&self) -> Align {
        Align::from_log2(3)
    }

    fn has_float_registers(&self) -> bool {
        !self.abi.soft_float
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
        !keeps_gp(caller) || callee.is_some_and(keeps_gp)
    }

    fn is_strongly_ordered(&self) -> bool {
        false
    }

    fn is_legal(&self, op: lir::Op, ty: Ty) -> bool {
        use lir::Op;
        match op {
            Op::RotateRight | Op::ByteSwap => self.is_r2(),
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
        let integers = if func.frame_pointer { INTEGERS - FP } else { INTEGERS };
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
        if self.dialect == Dialect::Spim { start::check_uses(module, function, func) } else { Ok(()) }
    }

    fn emit(&self, mir: &Mir<inst::Op>, func: &Func, out: &mut Writer) {
        let mut code = expand::expand(self, mir, func, out.module, out.symbols, out.function.id);
        if !self.is_r2() {
            legacy::rewrite(self, &mut code);
        }
        code.is_long = branches::may_be_long(&code, func);
        delay::fill_slots(self, mir, &mut code);
        // Relaxing needs to know the padding, and makes hazards of its own.
        let instrs =
            hazards::pad(self.cpu, branches::relax(self, hazards::pad(self.cpu, code.flatten(mir)), func, mir));
        let instrs = if self.dialect == Dialect::Spim { spim::without_slots(instrs) } else { instrs };
        emit::print(self, &instrs, &code.frame, mir, func, out);
    }
}
