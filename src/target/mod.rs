//! The processors, and the back end for a module on one of them.

mod mips;
mod triple;
mod x86;

pub use triple::Arch;

use crate::codegen::lir::Ty;
use crate::codegen::object::{self, FunctionText, Symbols};
use crate::codegen::{Dialect, Options, Unit, compile};
use crate::diagnostic::{Diagnostic, Severity, Timer};
use crate::ir::{Function, Module};

enum Target {
    Mips(mips::Mips),
    X86(x86::X86),
}

/// The back end for one module. Threads share it, each compiling its own functions.
pub struct Backend {
    pub arch: Arch,
    /// Says so if the module was made for another target.
    pub warning: Option<Diagnostic>,
    target: Target,
    symbols: Symbols,
    options: Options,
}

impl Backend {
    /// Chooses the target, and gives `module` its data layout. `source` is the module's text.
    pub fn new(module: &mut Module, options: &Options, source: &[u8]) -> Result<Backend, Diagnostic> {
        let arch = Arch::choose(module, options)?;
        let warning = arch.mismatch(module);
        module.types.set_layout(arch.layout());
        if options.dialect == Dialect::Spim && arch != Arch::Mipsel {
            return Err(Diagnostic::new(Severity::Error, "SPIM and MARS are little-endian MIPS, so use -march=mips32"));
        }
        let (target, style) = match arch {
            Arch::Mips | Arch::Mipsel => {
                let machine = mips::Mips::new(arch == Arch::Mips, options, module, source)?;
                (Target::Mips(machine), mips::style::style(arch == Arch::Mips, options.dialect))
            }
            Arch::X86 | Arch::X86_64 => {
                let word = if arch == Arch::X86 { Ty::I32 } else { Ty::I64 };
                (Target::X86(x86::X86::new(word, options)?), x86::style::style(word))
            }
        };
        Ok(Backend { arch, warning, target, symbols: Symbols::new(module, options, style)?, options: options.clone() })
    }

    /// The assembly of one verified function.
    pub fn compile(
        &self,
        module: &Module,
        function: &Function,
        source: &[u8],
        timer: &mut Timer,
    ) -> Result<FunctionText, Diagnostic> {
        if module.global(function.id).linkage == crate::ir::Linkage::AvailableExternally {
            return Ok(FunctionText::default());
        }
        let unit = Unit { module, symbols: &self.symbols, options: &self.options, source };
        match &self.target {
            Target::Mips(machine) => compile(machine, unit, function, timer),
            Target::X86(machine) => compile(machine, unit, function, timer),
        }
    }

    /// The whole file, as pieces to write in order, around `functions` in source order.
    pub fn finish(&self, module: &Module, functions: Vec<FunctionText>) -> Result<Vec<Vec<u8>>, Diagnostic> {
        if self.options.dialect == Dialect::Spim {
            let image = object::Image::new(module, &self.symbols)?;
            let stub = mips::start::stub(module, &self.symbols, &image)?;
            let code = functions.into_iter().map(|function| function.text);
            return Ok([stub].into_iter().chain(code).chain([image.text]).collect());
        }
        let preamble = match &self.target {
            Target::Mips(machine) => machine.preamble(),
            Target::X86(_) => String::new(),
        };
        let mut pieces = vec![preamble.into_bytes(), object::module_start(module, &self.symbols)];
        pieces.extend(functions.into_iter().map(|function| function.text));
        pieces.push(object::module_end(module, &self.symbols)?);
        Ok(pieces)
    }
}
