//! The steps from a command line's inputs to its output.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::line::{Input, Language, Line, Word, matches};
use super::programs::{Failed, Program as Other};
use super::{front_end, settings};
use crate::codegen::{Dialect, Options};
use crate::driver::{
    Blame, Mode, Program, Session, Source, Stop, compile, decode_source, fail, fail_in, optimize, optimize_to_text,
    read_source, reason, write_output,
};
use crate::ir::Module;
use crate::opt::Pipeline;
use crate::target::Arch;

/// With one of these, clang makes no code.
const MAKE_NO_CODE: &str = "-E -M -MM --preprocess --dependencies --user-dependencies -fsyntax-only -### --analyze \
    --precompile -emit-ast -print-* --print-* -dumpversion -dumpmachine -dumpfullversion";
/// The flags that would have clang or the linker use LLVM's back end later.
const LINK_TIME: &str = "-flto -flto=* -flto-* -ffat-lto-objects -fthinlto-* -funified-lto";

/// The status for wrong flags.
const WRONG_FLAGS: Failed = Failed(2);

/// Where the work stops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Assembly,
    Object,
    Link,
}

/// What irc-cc's own flags ask for.
pub struct Request {
    pub stage: Stage,
    pub emits_ir: bool,
    pub output: Option<PathBuf>,
    pub dialect: Dialect,
    pub assembler: Option<PathBuf>,
    /// Whether it was called as a C++ compiler.
    pub is_cxx: bool,
}

fn wrong_flags(message: impl Into<String>) -> Failed {
    fail(message);
    WRONG_FLAGS
}

pub fn build(session: &mut Session, line: &Line, mut request: Request) -> Result<(), Failed> {
    if request.dialect == Dialect::Spim {
        request.stage = Stage::Assembly;
    }
    let level = settings::level(line).map_err(wrong_flags)?;
    let mut builder = Builder { session, line, request: &request, level, arch: None, is_last: false };
    let ours: Vec<&Input> = line.inputs().filter(|input| input.language != Language::Other).collect();
    if line.words.is_empty() {
        return Err(wrong_flags("no input files; --help has examples"));
    } else if line.has(MAKE_NO_CODE) || ours.is_empty() && request.dialect == Dialect::Gnu {
        return builder.forward(line.inputs().count(), |input| Some(input.words(false)), request.output.as_deref());
    }
    let checked = builder.session.log.check(settings::check(line));
    builder.session.report(checked).map_err(|Stop| WRONG_FLAGS)?;
    let is_whole = line.switch("-flto -flto=*", "-fno-lto") == Some(true)
        && (request.stage == Stage::Link || request.output.is_some());
    let mut units: Vec<Vec<&Input>> = if is_whole || request.dialect == Dialect::Spim {
        vec![ours]
    } else {
        ours.into_iter().map(|input| vec![input]).collect()
    };
    // IR comes first, since it may be all that names the target.
    units.iter_mut().for_each(|unit| unit.sort_by_key(|input| input.language != Language::Ir));
    units.sort_by_key(|unit| unit.first().map(|input| input.language != Language::Ir));
    if request.stage == Stage::Link { builder.link(&units) } else { builder.compile_only(&units) }
}

struct Builder<'a> {
    session: &'a mut Session,
    line: &'a Line,
    request: &'a Request,
    level: &'static str,
    /// The target of the first module.
    arch: Option<Arch>,
    /// Whether no other module follows the current one.
    is_last: bool,
}

impl Builder<'_> {
    fn compile_only(&mut self, units: &[Vec<&Input>]) -> Result<(), Failed> {
        let (request, others) = (self.request, self.line.inputs().filter(|input| input.language == Language::Other));
        match others.clone().next() {
            Some(other) if request.dialect == Dialect::Spim => {
                return Err(wrong_flags(format!(
                    "the simulators have no linker, so they cannot use {}",
                    other.path.display()
                )));
            }
            _ if units[0].is_empty() => return Err(wrong_flags("no input files")),
            _ if request.output.is_some() && units.len() > 1 => {
                return Err(wrong_flags("-o names one file, but each input makes its own; -flto would join them"));
            }
            _ => {}
        }
        let extension = match (request.emits_ir, request.stage) {
            (true, Stage::Assembly) => "ll",
            (true, _) => "bc",
            (false, Stage::Assembly) => "s",
            (false, _) => "o",
        };
        // As in clang, an input with errors does not keep the others from being compiled.
        let mut outcome = Ok(());
        for (unit, count) in units.iter().zip(1..) {
            self.is_last = count == units.len();
            let first = self.line.inputs().find(|input| is_in(unit, input)).expect("a unit's inputs are the line's");
            let is_stream = first.path.as_os_str() == "-";
            let output =
                request.output.clone().unwrap_or_else(|| if is_stream { "-".into() } else { first.sibling(extension) });
            let is_same = |input: &&Input| {
                !is_stream
                    && std::fs::canonicalize(&input.path)
                        .is_ok_and(|path| Some(path) == std::fs::canonicalize(&output).ok())
            };
            outcome = outcome.and(match unit.iter().any(is_same) && (request.output.is_none() || !request.emits_ir) {
                true => Err(wrong_flags(format!(
                    "the output would replace the input {}; name another with -o",
                    output.display()
                ))),
                false => self.compile(unit, &output),
            });
        }
        match (others.clone().next(), &request.output) {
            (None, _) => outcome,
            (Some(other), Some(_)) => outcome
                .and(Err(wrong_flags(format!("-o names one file, so nothing is made of {}", other.path.display())))),
            (Some(_), None) => outcome.and(self.forward(
                0,
                |input| (input.language == Language::Other).then(|| input.words(false)),
                None,
            )),
        }
    }

    fn link(&mut self, units: &[Vec<&Input>]) -> Result<(), Failed> {
        if self.request.emits_ir {
            return Err(wrong_flags("-emit-llvm makes nothing that can be linked; add -S or -c"));
        }
        let scratch =
            tempfile::tempdir().map_err(|error| fail(format!("cannot use a temporary folder: {}", reason(&error))))?;
        // The linker's messages name the object, so it is called after its input.
        let object = |index: usize| scratch.path().join(units[index][0].sibling(&format!("{index}.o")));
        let mut outcome = Ok(());
        for (index, unit) in units.iter().enumerate() {
            outcome = outcome.and(self.compile(unit, &object(index)));
        }
        outcome?;
        let mut linked = vec![false; units.len()];
        let words = |input: &Input| match units.iter().position(|unit| is_in(unit, input)) {
            Some(index) => (!std::mem::replace(&mut linked[index], true)).then(|| vec![object(index).into()]),
            None => Some(input.words(false)),
        };
        self.forward(0, words, self.request.output.as_deref())
    }

    /// Gives `program` the line, with what `words` says in place of each input.
    fn pass_on(&self, program: &mut Other, is_cxx: bool, mut words: impl FnMut(&Input) -> Option<Vec<OsString>>) {
        if is_cxx {
            program.flag("--driver-mode=g++");
        }
        let arch = self.arch.or((self.request.dialect == Dialect::Spim).then_some(Arch::Mipsel));
        if let (None, Some(arch)) = (settings::target(self.line), arch.filter(|&arch| self.is_foreign(arch))) {
            program.flag(format!("--target={}", arch.triple()));
        }
        for word in &self.line.words {
            match word {
                Word::Flag(flag, _) if matches(LINK_TIME, &flag.to_string_lossy()) => continue,
                Word::Flag(flag, value) => program.flag_with(flag, value.as_ref()),
                Word::Input(input) => program.words(words(input).into_iter().flatten()),
            };
        }
    }

    /// Whether this machine's own driver would not make code for `arch`, given the flags.
    fn is_foreign(&self, arch: Arch) -> bool {
        Arch::of_this_host().ok().map(|host| settings::adjust(self.line, host)) != Some(arch)
    }

    /// Runs the system's driver, for which `kept` of the inputs are all that there were.
    fn forward(
        &self,
        kept: usize,
        words: impl FnMut(&Input) -> Option<Vec<OsString>>,
        output: Option<&Path>,
    ) -> Result<(), Failed> {
        let (line, request) = (self.line, self.request);
        let is_whole = kept == line.inputs().count();
        // C++ in this command needs its library, although the driver now sees only objects.
        let is_cxx = request.is_cxx
            || !is_whole && request.stage == Stage::Link && line.inputs().any(|input| input.language == Language::Cxx);
        let named = settings::target(line).and_then(Arch::of_triple).map(|arch| settings::adjust(line, arch));
        let foreign = named.or(self.arch).filter(|&arch| self.is_foreign(arch));
        let mut driver = Other::driver(foreign, is_cxx || line.value("--driver-mode=") == Some("g++"))?;
        if !is_whole {
            driver.flag("-Qunused-arguments");
        }
        self.pass_on(&mut driver, is_cxx, words);
        match request.stage {
            Stage::Assembly => driver.flag("-S"),
            Stage::Object => driver.flag("-c"),
            Stage::Link => &mut driver,
        };
        driver.words(request.emits_ir.then_some("-emit-llvm"));
        match output {
            Some(output) => driver.flag_with("-o", Some(output)).run_for(output),
            None => driver.run_for(Path::new("a.out")),
        }
    }

    /// Reads `input`, through clang if need be, and says whether LLVM's passes have run.
    fn read(&mut self, input: &Input) -> Result<(Program, bool), Failed> {
        let (line, name) = (self.line, input.path.display());
        let (mut is_optimized, name_of_ir) = (front_end::needs_passes(line), format!("the IR of {name}"));
        let from_clang = |text: Vec<u8>| decode_source(&name_of_ir, &text).map_err(fail);
        let source = if input.language == Language::Ir && !is_optimized {
            read_source(&input.path)?
        } else {
            let (mut clang, links) = (Other::clang(&format!("compiling {name}"))?, self.request.stage == Stage::Link);
            clang.words(links.then_some("-Qunused-arguments"));
            self.pass_on(&mut clang, self.request.is_cxx, |_| None);
            from_clang(front_end::translate(clang, line, input, self.request.output.as_deref(), links)?)?
        };
        self.session.log.timer.lap(if input.language == Language::Ir { "read the file" } else { "run clang" });
        let read = self.session.read(source);
        let mut program = self.session.report(read)?;
        let arch = self.settle_target(&mut program.module, input)?;
        if front_end::has_coroutines(&program.module) && !is_optimized {
            let held = self.session.hold(&mut program);
            self.session.report(held)?;
            let lowered = front_end::run_passes(&text_of(&program), self.level, &arch.triple())?;
            let read = self.session.read(from_clang(lowered)?);
            (program, is_optimized) = (self.session.report(read)?, true);
        }
        Ok((program, is_optimized))
    }

    /// The target that `options` and `module` name together.
    fn choose(&mut self, module: &Module, options: &Options) -> Result<Arch, Failed> {
        Arch::choose(module, options).map_err(|error| {
            let status = if error.span().is_some() { Stop.into() } else { WRONG_FLAGS };
            fail_in(&self.session.sources, &[error]);
            status
        })
    }

    /// The options that name the target. What clang has made of a source has the right triple already.
    fn target_options(&self, is_from_source: bool) -> Options {
        let triple = settings::target(self.line).filter(|_| !is_from_source).map(String::from);
        Options { triple, dialect: self.request.dialect, ..Options::default() }
    }

    /// Gives the module the target's layout before any pass sees it, and its triple too if it has none.
    fn settle_target(&mut self, module: &mut Module, input: &Input) -> Result<Arch, Failed> {
        let mut options = self.target_options(is_source(input));
        options.triple = options.triple.or(self.arch.filter(|_| !Arch::is_named_by(module)).map(Arch::triple));
        let arch = settings::adjust(self.line, self.choose(module, &options)?);
        let warning = arch.mismatch(module);
        if !Arch::is_named_by(module) || self.request.emits_ir && warning.is_some() {
            let triple =
                options.triple.filter(|triple| Arch::of_triple(triple) == Some(arch)).unwrap_or_else(|| arch.triple());
            module.set_target(Some(&triple), Some(arch.layout_text())).expect("a target's layout is well formed");
        }
        module.types.set_layout(arch.layout());
        // The back end warns of a triple that is still another target's.
        self.session.log.diagnostics.extend(warning.filter(|_| arch.mismatch(module).is_none()));
        self.session.print_messages();
        self.arch.get_or_insert(arch);
        Ok(arch)
    }

    /// The inputs as one program, and whether LLVM's passes have run over all of it.
    fn load(&mut self, unit: &[&Input]) -> Result<(Program, bool), Failed> {
        if let [input] = unit {
            return self.read(input);
        }
        let mut programs = Vec::new();
        for input in unit {
            let (mut program, _) = self.read(input)?;
            let held = self.session.hold(&mut program);
            programs.push(self.session.report(held).map(|()| (program, Mode::default()))?);
        }
        let linked = self.session.link(programs);
        let mut program = self.session.report(linked)?;
        if unit.iter().any(|input| is_source(input)) && !unit.iter().all(|input| is_source(input)) {
            front_end::share_processor(&mut program.module, &self.plain_function()?.module);
        }
        Ok((program, false))
    }

    /// What clang makes of an empty function, under the flags that choose the processor.
    fn plain_function(&self) -> Result<Program, Failed> {
        let mut clang = Other::clang("compiling a source")?;
        clang.words(self.arch.map(|arch| format!("--target={}", arch.triple()))).flag("-Qunused-arguments");
        for (flag, value) in self.line.flags().filter(|(flag, _)| matches("-m* -target --target=*", flag)) {
            clang.flag_with(flag, value);
        }
        let source = Source::new("the IR of an empty function", front_end::plain_function(clang)?);
        Ok(Program::read(source).map_err(|(sources, errors)| fail_in(&sources, &errors))?)
    }

    /// Optimises and compiles `unit` into `output`.
    fn compile(&mut self, unit: &[&Input], output: &Path) -> Result<(), Failed> {
        let (mut program, is_optimized) = self.load(unit)?;
        let (line, request, is_from_source) = (self.line, self.request, unit.iter().any(|input| is_source(input)));
        let mut base = self.target_options(is_from_source);
        let chosen = self.choose(&program.module, &base)?;
        let arch = settings::adjust(line, chosen);
        if request.stage != Stage::Link && line.inputs().all(|input| input.language == Language::Ir) && !is_optimized {
            self.session.log.diagnostics.extend(settings::unused(line, arch));
        }
        let passes = settings::passes(line, self.level, &program.module).filter(|_| !is_optimized);
        if request.emits_ir {
            let passes = passes.unwrap_or_else(|| Pipeline::parse("").expect("no pass is a list"));
            let printed = optimize_to_text(self.session, &mut program, &passes, true);
            let mut text = Vec::new();
            self.session
                .report(printed)?
                .1
                .into_iter()
                .for_each(|printed| printed.write_to(&mut text).expect("memory takes any text"));
            let bytes =
                if request.stage == Stage::Object { front_end::to_bitcode(&text, &arch.triple())? } else { text };
            return Ok(write_output(output, &[bytes])?);
        }
        base.triple = if arch == chosen { base.triple } else { Some(arch.triple()) };
        (base.optimize, base.object, base.assembler) =
            (self.level != "0", request.stage != Stage::Assembly, request.assembler.clone());
        let options = settings::options(line, arch, &program.module, is_from_source, base).map_err(wrong_flags)?;
        if let Some(passes) = passes {
            let optimized = optimize(self.session, &mut program, &passes);
            self.session.report(optimized)?;
        }
        let result = compile(self.session, program, &options);
        self.session.print_messages();
        let compiled = result.map_err(|blame| if blame == Blame::Options { WRONG_FLAGS } else { Stop.into() })?;
        write_output(output, &compiled.chunks)?;
        if self.is_last {
            // Freeing a large module takes time, and the process is about to end.
            std::mem::forget(compiled);
        }
        Ok(())
    }
}

fn is_in(unit: &[&Input], input: &Input) -> bool {
    unit.iter().any(|&each| std::ptr::eq(each, input))
}

/// Whether clang makes the IR of `input` under this command's flags.
fn is_source(input: &Input) -> bool {
    matches!(input.language, Language::C | Language::Cxx)
}

fn text_of(program: &Program) -> Vec<u8> {
    let mut text = Vec::new();
    program.print(0).write_to(&mut text).expect("memory takes any text");
    text
}
