//! Takes the inputs that become one object through the front end, the optimiser and the back end.

use std::path::Path;

use super::builder::{Builder, Stage};
use super::line::{Input, Language, matches};
use super::programs::{Failed, Program as Other};
use super::{front_end, settings, wasm};
use crate::codegen::Options;
use crate::driver::{
    Blame, Mode, Program, Session, Source, Stop, compile, decode_source, fail, fail_in, optimize, optimize_to_text,
    read_source, write_output,
};
use crate::ir::Module;
use crate::opt::Pipeline;
use crate::target::Arch;

impl Builder<'_> {
    /// Reads `input`, through clang if need be, and says whether LLVM's passes have run.
    fn read(&mut self, input: &Input) -> Result<(Program, bool), Failed> {
        let (line, name) = (self.line, input.path.display());
        self.session.print_messages()?;
        if input.language == Language::Wasm {
            return Ok((self.translate_wasm(input)?, false));
        }
        self.session.checks.warnings = settings::warnings(line, input.language == Language::Ir);
        let (mut is_optimized, name_of_ir) = (front_end::needs_passes(line), format!("the IR of {name}"));
        let from_clang = |text: Vec<u8>| decode_source(&name_of_ir, &text).map_err(fail);
        let source = if input.language == Language::Ir && !is_optimized {
            read_source(&input.path)?
        } else {
            if input.language == Language::Ir && self.arch.is_none() && input.path.is_file() {
                // clang would replace the module's triple with its own.
                let read = self.session.read(read_source(&input.path)?);
                let mut program = self.session.report(read)?;
                self.settle_target(&mut program.module, input)?;
            }
            let (mut clang, links) = (Other::clang(&format!("compiling {name}"))?, self.request.stage == Stage::Link);
            clang.words(links.then_some("-Qunused-arguments"));
            self.pass_on(&mut clang, self.request.is_cxx, settings::is_without_effect, |_| None);
            from_clang(front_end::translate(clang, line, input, self.request.output.as_deref(), links)?)?
        };
        self.session.log.timer.lap(if input.language == Language::Ir { "read the file" } else { "run clang" });
        let read = self.session.read(source);
        let mut program = self.session.report(read)?;
        let arch = self.settle_target(&mut program.module, input)?;
        if input.language == Language::Ir && !is_optimized && settings::wants_debug_information(line) {
            let described = self.session.describe(&mut program);
            self.session.report(described)?;
        }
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
    pub fn choose(&mut self, module: &Module, options: &Options) -> Result<Arch, Failed> {
        Arch::choose(module, options).map_err(|error| {
            let status = if error.span().is_some() { Stop.into() } else { Failed::WRONG_FLAGS };
            fail_in(&self.session.sources, &[error]);
            status
        })
    }

    /// The options that name the target. What clang has made of a source has the right triple already.
    pub fn target_options(&self, is_from_source: bool) -> Options {
        let triple = settings::target(self.line).filter(|_| !is_from_source).map(String::from);
        Options { triple, dialect: self.request.dialect, ..Options::default() }
    }

    /// Gives the module the target's layout before any pass sees it, and its triple too if it has none.
    fn settle_target(&mut self, module: &mut Module, input: &Input) -> Result<Arch, Failed> {
        let mut options = self.target_options(input.is_source());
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
        self.session.print_messages()?;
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
        if unit.iter().any(|input| input.is_source()) && !unit.iter().all(|input| input.is_source()) {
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
        let mut session = Session::new(1);
        let read = session.read(source);
        Ok(session.report(read)?)
    }

    /// Optimises and compiles `unit` into `output`.
    pub fn compile(&mut self, unit: &[&Input], output: &Path) -> Result<(), Failed> {
        let (mut program, is_optimized) = self.load(unit)?;
        front_end::mark_for_size(&mut program.module, self.level);
        let (line, request, is_from_source) = (self.line, self.request, unit.iter().any(|input| input.is_source()));
        let mut base = self.target_options(is_from_source);
        let chosen = self.choose(&program.module, &base)?;
        let arch = settings::adjust(line, chosen);
        if request.stage != Stage::Link && line.inputs().all(|input| input.language == Language::Ir) && !is_optimized {
            self.session.log.diagnostics.extend(settings::unused(line, arch));
        }
        let passes =
            wasm::passes(line, self.level, unit).or_else(|| settings::passes(line, self.level, &program.module));
        let passes = passes.filter(|_| !is_optimized);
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
        let options =
            settings::options(line, arch, &program.module, is_from_source, base).map_err(Failed::wrong_flags)?;
        if let Some(passes) = passes {
            let optimized = optimize(self.session, &mut program, &passes);
            self.session.report(optimized)?;
        }
        let result = compile(self.session, program, &options);
        self.session.print_messages()?;
        let compiled =
            result.map_err(|blame| if blame == Blame::Options { Failed::WRONG_FLAGS } else { Stop.into() })?;
        write_output(output, &compiled.chunks)?;
        if self.is_last {
            // Freeing a large module takes time, and the process is about to end.
            std::mem::forget(compiled);
        }
        Ok(())
    }
}

fn text_of(program: &Program) -> Vec<u8> {
    let mut text = Vec::new();
    program.print(0).write_to(&mut text).expect("memory takes any text");
    text
}
