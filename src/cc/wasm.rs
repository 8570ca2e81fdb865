//! A WebAssembly module as an input, and the runtime that its program is linked with.

use std::path::Path;

use super::builder::{Builder, Request};
use super::line::{Input, Language, Line, matches};
use super::programs::Failed;
use super::settings;
use crate::driver::{Program, fail_in, read_source, write_output};
use crate::ir::Module;
use crate::opt::Pipeline;
use crate::wasm::{Options, Target, runtime_source, translate};

/// The flags that choose the system's headers and conventions, which are all that the runtime is compiled with.
const FOR_RUNTIME: &str =
    "-target --target=* -m* -EL -EB -G* -B* --sysroot* -isysroot* --gcc-* -fpic -fPIC -fpie -fPIE -fno-pic -fno-pie -v";

fn modules(line: &Line) -> impl Iterator<Item = &Input> {
    line.inputs().filter(|input| input.language == Language::Wasm)
}

pub fn check(line: &Line, request: &Request) -> Result<(), Failed> {
    match modules(line).collect::<Vec<_>>()[..] {
        [first, second, ..] => Err(Failed::wrong_flags(format!(
            "{} and {} each need a name of their own; compile all but one with -c -module-name=NAME",
            first.path.display(),
            second.path.display()
        ))),
        [only] if request.dialect.is_simulator() => Err(Failed::wrong_flags(format!(
            "{} needs the WebAssembly runtime, which the simulators cannot run",
            only.path.display()
        ))),
        _ => Ok(()),
    }
}

/// The passes for a `unit` that is just a module, unless they are the level's own. Its compiler has optimised it, so
/// below `-O3` they only tidy what translation adds.
pub fn passes(line: &Line, level: &str, unit: &[&Input]) -> Option<Pipeline> {
    let is_highest = line.last_of("-O* --optimize*").is_some_and(|flag| flag.ends_with('3') || flag == "-Ofast");
    (level != "0" && !is_highest && unit.iter().all(|input| input.language == Language::Wasm))
        .then(|| Pipeline::parse("globaldce,simplify,simplifycfg").expect("the optimiser has these passes"))
}

impl Builder<'_> {
    pub fn translate_wasm(&mut self, input: &Input) -> Result<Program, Failed> {
        let mut options = self.target_options(false);
        options.triple = options.triple.or(self.arch.map(|arch| arch.triple()));
        let arch = settings::adjust(self.line, self.choose(&Module::default(), &options)?);
        self.arch.get_or_insert(arch);
        let target: Target = arch.triple().parse().expect("every target can run WebAssembly");
        let source = read_source(&input.path)?;
        let options =
            Options { target: &target, module_name: &self.request.module_name, threads: self.session.threads };
        let program = translate(&source, &options).map_err(|error| fail_in(&source, &[error]))?;
        self.session.log.timer.lap("translate");
        Ok(program)
    }

    /// If there is a module among the inputs, has the system's driver compile the runtime in `folder`, for the link.
    pub fn add_wasm_runtime(&mut self, folder: &Path) -> Result<(), Failed> {
        if modules(self.line).next().is_none() {
            return Ok(());
        }
        let (source, object) = (folder.join("wasi-runtime.c"), folder.join("wasi-runtime.o"));
        write_output(&source, &[runtime_source()])?;
        let mut driver = self.driver(false)?;
        self.pass_on(&mut driver, false, |flag| !matches(FOR_RUNTIME, flag), |_| None);
        driver.flag("-Qunused-arguments").words(["-O1", "-c", "-o"]).words([&object, &source]).run()?;
        self.session.log.timer.lap("compile the runtime");
        self.libraries.extend([object, "-lm".into()]);
        Ok(())
    }
}
