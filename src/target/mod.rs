//! The processors, and the back end for a module on one of them.

mod mips;
mod triple;
pub mod verdict;
mod wish;
mod x86;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

pub use triple::Arch;
use wish::Wish;

use crate::codegen::lir::Ty;
use crate::codegen::object::{self, FunctionText, Symbols};
use crate::codegen::{Dialect, Options, Requests, Subtarget, Subtargets, Unit, compile, library, runtime};
use crate::diagnostic::{Diagnostic, Severity, Timer};
use crate::ir::{Function, GlobalId, Module, Name, Symbol, TailKind};
use crate::program::Program;

enum Target {
    Mips(Subtargets<mips::Mips>),
    X86(Subtargets<x86::X86>),
}

/// Joins a target's configurations, for the whole module and for each of `wishes`, with what else those ask.
fn subtargets<M>(module: &Module, wishes: &[Wish], (common, own): (M, Vec<M>)) -> Result<Subtargets<M>, Diagnostic> {
    let mut all = Subtargets {
        common: Subtarget { machine: common, requests: Requests::default() },
        by_attributes: Default::default(),
    };
    for (wish, machine) in wishes.iter().zip(own) {
        let requests = Requests::read(module, wish.attrs).map_err(|construct| wish.refuse(construct))?;
        all.common.requests.no_red_zone |= requests.no_red_zone;
        all.common.requests.no_implicit_float |= requests.no_implicit_float;
        all.common.requests.no_jump_tables |= requests.no_jump_tables;
        all.by_attributes.insert(wish.attrs, Subtarget { machine, requests });
    }
    Ok(all)
}

/// What only the bodies show, and the code of other functions depends on.
#[derive(Clone, Default, PartialEq)]
pub struct Findings {
    has_must_tail: bool,
    c_callees: BTreeSet<GlobalId>,
}

/// The back end for one module. Threads share it, each compiling its own functions.
pub struct Backend {
    pub arch: Arch,
    /// Says so if the module was made for another target.
    pub warning: Option<Diagnostic>,
    target: Target,
    symbols: Symbols,
    options: Options,
    assumed: Findings,
    found: Mutex<Findings>,
}

impl Backend {
    /// Chooses the target, and gives `module` its data layout. No body has been read, so `assumed` is empty
    /// until [`Backend::must_start_again`] says otherwise.
    pub fn new(module: &mut Module, options: &Options, assumed: Findings) -> Result<Backend, Diagnostic> {
        let arch = Arch::choose(module, options)?;
        let warning = arch.mismatch(module);
        module.types.set_layout(arch.layout());
        if options.dialect == Dialect::Spim && arch != Arch::Mipsel {
            return Err(Diagnostic::new(Severity::Error, "SPIM and MARS are little-endian MIPS, so use -march=mips32"));
        }
        let (wishes, mut options) = (Wish::all(module, arch.is_foreign_to(module)), options.clone());
        verdict::check_options(arch, &options)?;
        verdict::check_module(arch, &options, module, &wishes)?;
        let (target, style) = match arch {
            Arch::Mips | Arch::Mipsel => {
                options.pic &= options.pic_is_chosen || !mips::rules_out_pic(module, &wishes);
                let machines =
                    mips::Mips::configure(arch == Arch::Mips, assumed.has_must_tail, &options, module, &wishes)?;
                let style = mips::style::style(arch == Arch::Mips, options.dialect);
                (Target::Mips(subtargets(module, &wishes, machines)?), style)
            }
            Arch::X86 | Arch::X86_64 => {
                let word = if arch == Arch::X86 { Ty::I32 } else { Ty::I64 };
                let machines = x86::X86::configure(word, arch.is_linux(module, &options), &options, module, &wishes)?;
                (Target::X86(subtargets(module, &wishes, machines)?), x86::style::style(word))
            }
        };
        let symbols = Symbols::new(module, &options, style)?;
        Ok(Backend { arch, warning, target, symbols, options, assumed, found: Mutex::default() })
    }

    /// What the functions so far have shown.
    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.found.lock().expect("no thread panics while it adds a finding")
    }

    /// Whether code that was made with nothing assumed is wrong.
    pub fn must_start_again(&self) -> bool {
        *self.findings() != Findings::default()
    }

    /// The assembly of each of some verified functions.
    pub fn compile(
        &self,
        Program { module, sources, .. }: &Program,
        functions: &[&Function],
        timer: &mut Timer,
    ) -> Vec<Result<FunctionText, Diagnostic>> {
        let c_callees = &self.assumed.c_callees;
        let unit = Unit { module, symbols: &self.symbols, options: &self.options, sources, c_callees };
        let texts = match &self.target {
            Target::Mips(subtargets) => compile(subtargets, unit, functions, timer),
            Target::X86(subtargets) => compile(subtargets, unit, functions, timer),
        };
        let finish = |(text, &function): (Result<FunctionText, Diagnostic>, &&Function)| {
            verdict::check_calls(self.arch, module, function)?;
            if self.options.dialect == Dialect::Spim {
                library::check_formats(module, function)?;
            }
            let text = text?;
            self.add_findings(module, function)?;
            Ok(text)
        };
        texts.into_iter().zip(functions).map(finish).collect()
    }

    /// Notes what `function`, which has been compiled, means for the code of the others.
    fn add_findings(&self, module: &Module, function: &Function) -> Result<(), Diagnostic> {
        match &self.target {
            Target::Mips(subtargets) => {
                let mut calls = function.calls.values();
                if subtargets.common.machine.keeps_gp && calls.any(|call| call.tail == Some(TailKind::MustTail)) {
                    self.findings().has_must_tail = true;
                }
            }
            Target::X86(subtargets) => {
                for callee in x86::fastcc::mismatched_callees(subtargets, module, function, &self.assumed.c_callees)? {
                    self.findings().c_callees.insert(callee);
                }
            }
        }
        Ok(())
    }

    /// The lines that open the file.
    pub fn preamble(&self) -> String {
        match &self.target {
            Target::Mips(subtargets) => subtargets.common.machine.preamble(),
            Target::X86(subtargets) => subtargets.common.machine.preamble(),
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
        match &mut self.target {
            Target::Mips(subtargets) => subtargets.by_attributes.clear(),
            Target::X86(subtargets) => subtargets.by_attributes.clear(),
        }
        self.assumed.c_callees.clear();
        self.symbols = self.symbols.followed_by(module, &self.options)?;
        Ok(())
    }

    /// Says so if the whole file is more than its simulator loads by default.
    pub fn size_warning(&self, text: &[Vec<u8>]) -> Option<Diagnostic> {
        (self.options.dialect == Dialect::Spim).then(|| mips::start::code_size_warning(text))?
    }
}
