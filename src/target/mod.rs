//! The processors, and the back end for a module on one of them.

mod mips;
mod triple;
mod x86;

pub use triple::Arch;

use crate::codegen::lir::Ty;
use crate::codegen::object::{self, FunctionText, Symbols};
use crate::codegen::{Dialect, Options, Unit, compile, library, runtime};
use crate::diagnostic::{Diagnostic, Severity, Timer};
use crate::ir::{Function, Module, Name, Symbol};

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

    /// The assembly of each of some verified functions.
    pub fn compile(
        &self,
        module: &Module,
        functions: &[Function],
        source: &[u8],
        timer: &mut Timer,
    ) -> Vec<Result<FunctionText, Diagnostic>> {
        let unit = Unit { module, symbols: &self.symbols, options: &self.options, source };
        match &self.target {
            Target::Mips(machine) => compile(machine, unit, functions, timer),
            Target::X86(machine) => compile(machine, unit, functions, timer),
        }
    }

    /// The lines that open the file.
    pub fn preamble(&self) -> String {
        match &self.target {
            Target::Mips(machine) => machine.preamble(),
            Target::X86(_) => String::new(),
        }
    }

    /// The module's assembly, as pieces to write in order, around `functions` in source order.
    pub fn finish(
        &self,
        module: &Module,
        functions: Vec<FunctionText>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Vec<u8>>, Diagnostic> {
        let (start, end) = match self.options.dialect {
            Dialect::Gnu => (object::module_start(module, &self.symbols), object::module_end(module, &self.symbols)?),
            Dialect::Spim => {
                let image = object::Image::new(module, &self.symbols)?;
                let stub = self.symbols.is_first().then(|| mips::start::stub(module, &self.symbols, &image, warnings));
                (stub.transpose()?.unwrap_or_default(), image.text)
            }
        };
        Ok([start].into_iter().chain(functions.into_iter().map(|function| function.text)).chain([end]).collect())
    }

    /// The names that the finished module's data needs of the simulators' library, beside those that its code does.
    pub fn wanted_by_data(&self, module: &Module) -> Vec<Symbol> {
        let used = module.order.iter().filter(|&&id| self.options.dialect == Dialect::Spim && self.symbols.is_used(id));
        used.filter_map(|&id| if let Name::Text(name) = module.global(id).name { Some(name) } else { None }).collect()
    }

    /// A module that defines those of `names` that irc supplies, and what they call, unless they are `defined`.
    pub fn routines<'a>(&self, names: impl Iterator<Item = &'a str>, defined: impl Fn(&str) -> bool) -> String {
        match self.options.dialect {
            Dialect::Gnu => runtime::source(names.filter(|name| name.starts_with(runtime::PREFIX)), defined),
            Dialect::Spim => library::simulator_source(names, defined),
        }
    }

    /// Moves on to a module of routines, whose assembly will follow that of the finished one.
    pub fn append(&mut self, module: &mut Module) -> Result<(), Diagnostic> {
        module.types.set_layout(self.arch.layout());
        // Nobody debugs these, and the simulators have little room.
        (self.options.optimize, self.options.verbose) = (true, false);
        self.symbols = self.symbols.followed_by(module, &self.options)?;
        Ok(())
    }

    /// Says so if the whole file is more than its simulator loads by default.
    pub fn size_warning(&self, text: &[Vec<u8>]) -> Option<Diagnostic> {
        (self.options.dialect == Dialect::Spim).then(|| mips::start::code_size_warning(text))?
    }
}
