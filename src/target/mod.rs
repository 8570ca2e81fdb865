//! The processors, and the back end for a module on one of them.

pub mod forms;
mod mips;
mod triple;
pub mod verdict;
mod wish;
mod x86;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

pub use triple::Arch;
use wish::Wish;
pub use x86::vector_unit::vector_unit;

use crate::codegen::lir::Ty;
use crate::codegen::{
    Dialect, Machine, Options, Requests, Subtarget, Subtargets, Unit, asm, compile, data, library, rewrite, runtime,
};
use crate::diagnostic::{Diagnostic, Severity, Timer};
use crate::ir::{CallSite, Function, GlobalId, Intrinsic, Module, Name, Symbol, TailKind};
use crate::machine::{Definition, Listing, Symbols};
use crate::output::elf::{self, Encode};
use crate::output::gnu::{self, Chunk, Print};
use crate::output::{Code, File, simulator};
use crate::program::Program;

enum Target {
    Mips(Subtargets<mips::Mips>),
    X86(Subtargets<x86::X86>),
}

/// Joins a target's configurations, for the whole module and for each of `wishes`, with what else those ask.
fn subtargets<M>(
    module: &Module,
    options: &Options,
    wishes: &[Wish],
    (common, own): (M, Vec<M>),
) -> Result<Subtargets<M>, Diagnostic> {
    let mut all = Subtargets {
        common: Subtarget {
            machine: common,
            requests: Requests { frame_pointer: options.frame_pointer, ..Requests::default() },
        },
        by_attributes: Default::default(),
    };
    for (wish, machine) in wishes.iter().zip(own) {
        let requests = Requests::read(module, wish.attrs, options).map_err(|construct| wish.refuse(construct))?;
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
    /// Whether a MIPS function may return with another `$gp`, after a `musttail` call or a write by name.
    loses_gp: bool,
    c_callees: BTreeSet<GlobalId>,
    /// Whether an object is wanted of code that only an assembler can read.
    needs_assembler: bool,
}

/// A compiled function.
pub struct Finished {
    pub code: Code,
    /// The names that it uses and the module does not define.
    pub wanted: Vec<Symbol>,
}

/// The back end for one module. Threads share it, each compiling its own functions.
pub struct Backend {
    pub arch: Arch,
    pub warnings: Vec<Diagnostic>,
    target: Target,
    /// `None` if the code is printed.
    format: Option<elf::Format>,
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
        let mut warnings = Vec::from_iter(arch.mismatch(module));
        module.types.set_layout(arch.layout());
        if options.dialect.is_simulator() && arch != Arch::Mipsel {
            return Err(Diagnostic::new(Severity::Error, "SPIM and MARS are little-endian MIPS, so use -march=mips32"));
        }
        let (wishes, mut options) = (Wish::all(module, arch.is_foreign_to(module)), options.clone());
        verdict::check_options(arch, &options)?;
        verdict::check_module(arch, &options, module, &wishes)?;
        let (target, style, format) = match arch {
            Arch::Mips | Arch::Mipsel => {
                options.pic &= options.pic_is_chosen || !mips::rules_out_pic(module, &wishes);
                let machines = mips::Mips::configure(arch == Arch::Mips, assumed.loses_gp, &options, module, &wishes)?;
                let style = mips::style::style(arch == Arch::Mips, options.dialect);
                let format = mips::elf::format(&machines.0);
                if machines.0.abicalls && std::mem::take(&mut options.small_data_bytes) > 0 {
                    let message = "small data needs -relocation-model=static and +noabicalls, so -mgpopt does nothing";
                    warnings.push(Diagnostic::new(Severity::Warning, message));
                }
                (Target::Mips(subtargets(module, &options, &wishes, machines)?), style, format)
            }
            Arch::X86 | Arch::X86_64 => {
                let word = if arch == Arch::X86 { Ty::I32 } else { Ty::I64 };
                let machines = x86::X86::configure(word, arch.is_linux(module, &options), &options, module, &wishes)?;
                options.small_data_bytes = 0;
                let target = Target::X86(subtargets(module, &options, &wishes, machines)?);
                (target, x86::style::style(word), x86::elf::format(word == Ty::I64))
            }
        };
        let mut symbols = Symbols::new(module, &options, style)?;
        if options.dialect.is_simulator() {
            data::aliases(module, &symbols)?.into_iter().for_each(|(alias, target)| symbols.replace(alias, target));
        }
        data::check_functions(module, &symbols)?;
        let lines: Vec<&[u8]> = module.asm.iter().map(|line| module.symbols.get(line.text)).collect();
        let needs_assembler =
            assumed.needs_assembler || !options.assembler_flags.is_empty() || !asm::is_blank(&lines.join(&b'\n'));
        let format = (options.object && !needs_assembler).then_some(format);
        Ok(Backend { arch, warnings, target, format, symbols, options, assumed, found: Mutex::default() })
    }

    /// What the functions so far have shown.
    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.found.lock().expect("no thread panics while it adds a finding")
    }

    /// Whether code that was made with nothing assumed is wrong.
    pub fn must_start_again(&self) -> bool {
        *self.findings() != Findings::default()
    }

    /// Compiles some verified functions. One that has no code here gives `None`.
    pub fn compile(
        &self,
        Program { module, sources, .. }: &Program,
        functions: &[&Function],
        timer: &mut Timer,
    ) -> Vec<Result<Option<Finished>, Diagnostic>> {
        let c_callees = &self.assumed.c_callees;
        let unit = Unit { module, symbols: &self.symbols, options: &self.options, sources, c_callees };
        let mut compile_all = |functions: &[&Function]| match &self.target {
            Target::Mips(subtargets) => self.compile_for(subtargets, unit, functions, timer),
            Target::X86(subtargets) => self.compile_for(subtargets, unit, functions, timer),
        };
        let results = compile_all(functions);
        let finish = |(result, &function): (Result<Option<Finished>, Diagnostic>, &&Function)| {
            verdict::check_calls(self.arch, module, function)?;
            if self.options.dialect.is_simulator() {
                library::check_formats(module, function)?;
            }
            let finished =
                result.or_else(|error| compile_all(&[&rewrite::rewritten(module, function, error)?]).remove(0))?;
            self.add_findings(module, function)?;
            Ok(finished)
        };
        results.into_iter().zip(functions).map(finish).collect()
    }

    fn compile_for<M: Machine + Print<M::Inst> + Encode<M::Inst>>(
        &self,
        subtargets: &Subtargets<M>,
        unit: Unit,
        functions: &[&Function],
        timer: &mut Timer,
    ) -> Vec<Result<Option<Finished>, Diagnostic>> {
        compile(subtargets, unit, functions, timer, |machine, listing, timer| {
            self.output(machine, unit.module, listing, timer)
        })
    }

    /// Prints or encodes one function.
    fn output<I>(
        &self,
        machine: &(impl Print<I> + Encode<I>),
        module: &Module,
        mut listing: Listing<I>,
        timer: &mut Timer,
    ) -> Result<Finished, Diagnostic> {
        let (code, mut wanted) = if let Some(format) = &self.format {
            if listing.statements.iter().any(|statement| statement.code.is_none()) {
                self.findings().needs_assembler = true;
            }
            let (function, wanted) = elf::encode_function(machine, format, module, &self.symbols, &mut listing)?;
            timer.lap("encode instructions");
            (Code::Encoded(function), wanted)
        } else {
            let (chunk, wanted) = gnu::print_function(machine, module, &self.symbols, &listing);
            timer.lap("print assembly");
            (Code::Printed(chunk, listing.description.map(Box::new)), wanted)
        };
        wanted.extend(listing.wanted);
        Ok(Finished { code, wanted })
    }

    /// Notes what `function`, which has been compiled, means for the code of the others.
    fn add_findings(&self, module: &Module, function: &Function) -> Result<(), Diagnostic> {
        match &self.target {
            Target::Mips(subtargets) => {
                let must_jump = |call: &CallSite| match call.tail {
                    Some(TailKind::Tail) => call.conv.guarantees_tail_calls(self.options.tail_call_opt),
                    other => other == Some(TailKind::MustTail),
                };
                let writes_register = || {
                    ["llvm.write_register.i32", "llvm.write_register"]
                        .iter()
                        .any(|name| module.symbols.find(name.as_bytes()).is_some())
                        && function
                            .all_insts()
                            .any(|inst| function.intrinsic(module, inst) == Some(Intrinsic::WriteRegister))
                };
                if subtargets.common.machine.keeps_gp && (function.calls.values().any(must_jump) || writes_register()) {
                    self.findings().loses_gp = true;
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

    /// A file with no module in it yet.
    pub fn new_file(&self) -> File {
        let preamble = match &self.target {
            _ if let Some(format) = &self.format => return File::Object(Box::new(elf::Object::new(format.clone()))),
            Target::Mips(subtargets) => subtargets.common.machine.preamble(),
            Target::X86(_) => String::new(),
        };
        File::Assembly(gnu::Assembly { chunks: vec![preamble.into_bytes().into()] })
    }

    /// Adds the module to `file`: its `functions` in source order, and all that goes around them.
    pub fn finish(
        &self,
        module: &Module,
        functions: impl Iterator<Item = Code>,
        file: &mut File,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (symbols, options) = (&self.symbols, &self.options);
        let note = match &self.target {
            Target::X86(subtargets) if symbols.is_first() => subtargets.common.machine.property_note(),
            _ => None,
        };
        let note =
            note.as_ref().map(|(section, align, data)| Definition::Piece { section: *section, align: *align, data });
        let assembly = match file {
            File::Object(object) => {
                return elf::add_module(object, (module, symbols, options), functions.map(Code::encoded), note);
            }
            File::Assembly(assembly) => assembly,
        };
        let (chunks, descriptions): (Vec<Chunk>, Vec<_>) = functions.map(Code::printed).unzip();
        let descriptions: Vec<_> = descriptions.into_iter().flatten().map(|description| *description).collect();
        let (start, end): (Chunk, Chunk) = match options.dialect {
            Dialect::Gnu => (
                gnu::module_start(module, symbols, options),
                gnu::module_end(module, symbols, options, note, &descriptions)?,
            ),
            Dialect::Spim | Dialect::Mars => {
                let image = simulator::Image::new(module, symbols)?;
                let stub = symbols.is_first().then(|| mips::start::stub(module, symbols, &image, warnings));
                (stub.transpose()?.unwrap_or_default().into(), image.text.into())
            }
        };
        assembly.chunks.extend([start].into_iter().chain(chunks).chain([end]));
        Ok(())
    }

    /// The names that the finished module's data needs of the simulators' library, beside those that its code does.
    pub fn wanted_by_data(&self, module: &Module) -> Vec<Symbol> {
        let used = module.order.iter().filter(|&&id| self.options.dialect.is_simulator() && self.symbols.is_used(id));
        used.filter_map(|&id| if let Name::Text(name) = module.global(id).name { Some(name) } else { None }).collect()
    }

    /// A module that defines those of `names` that irc supplies, and what they call, unless they are `defined`.
    pub fn routines<'a>(&self, names: impl Iterator<Item = &'a str>, defined: impl Fn(&str) -> bool) -> String {
        match self.options.dialect {
            Dialect::Gnu => runtime::source(names.filter(|name| name.starts_with(runtime::PREFIX)), defined),
            Dialect::Spim | Dialect::Mars => library::simulator_source(names, defined),
        }
    }

    /// Moves on to a module of routines, whose code will follow that of the finished one.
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
    pub fn size_warning(&self, file: &File) -> Option<Diagnostic> {
        let (File::Assembly(assembly), true) = (file, self.options.dialect.is_simulator()) else { return None };
        mips::capacity::code_warning(self.options.dialect, &assembly.chunks)
    }

    /// An error for each name that the code and the data so far use, and that a simulator would lack.
    pub fn undefined_names(&self, module: &Module) -> Vec<Diagnostic> {
        if self.options.dialect.is_simulator() { mips::undefined::errors(module, &self.symbols) } else { Vec::new() }
    }
}
