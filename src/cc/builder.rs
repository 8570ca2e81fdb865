//! What one command asks for, and how it is passed on to other programs.

use std::path::{Path, PathBuf};

use super::line::{Input, Language, Line, Word, matches};
use super::programs::{Failed, Program};
use super::settings;
use crate::codegen::Dialect;
use crate::driver::Session;
use crate::target::Arch;

/// With one of these, clang makes no code.
pub const MAKE_NO_CODE: &str = "-E -M -MM --preprocess --dependencies --user-dependencies -fsyntax-only -### --analyze \
    --precompile -emit-ast -print-* --print-* -dumpversion -dumpmachine -dumpfullversion";
/// The flags that would have clang or the linker use LLVM's back end later, and those that need them.
const LINK_TIME: &str = "-flto -flto=* -flto-* -ffat-lto-objects -fthinlto-* -funified-lto -fwhole-program-vtables \
    -fvirtual-function-elimination";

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
    /// The name of the WebAssembly module among the inputs.
    pub module_name: String,
    /// Whether it was called as a C++ compiler.
    pub is_cxx: bool,
}

pub struct Builder<'a> {
    pub session: &'a mut Session,
    pub line: &'a Line,
    pub request: &'a Request,
    pub level: &'static str,
    /// The target of the first module.
    pub arch: Option<Arch>,
    /// Whether no other module follows the current one.
    pub is_last: bool,
    /// What the linker is given after the line.
    pub libraries: Vec<PathBuf>,
}

/// What another program is given in place of an input.
pub enum Passed {
    Itself,
    Object(PathBuf),
}

impl Builder<'_> {
    /// Gives `program` the line, without the flags that it `omits` and with what `replace` says in place of each input.
    pub fn pass_on(
        &self,
        program: &mut Program,
        is_cxx: bool,
        omits: fn(&str) -> bool,
        mut replace: impl FnMut(&Input) -> Option<Passed>,
    ) {
        if is_cxx {
            program.flag("--driver-mode=g++");
        }
        let arch = self.arch.or((self.request.dialect.is_simulator()).then_some(Arch::Mipsel));
        if let (None, Some(arch)) = (settings::target(self.line), arch.filter(|&arch| self.is_foreign(arch))) {
            program.flag(format!("--target={}", arch.triple()));
        }
        let mut language = None;
        for word in &self.line.words {
            match word {
                Word::Flag(flag, _)
                    if flag.to_str().is_some_and(|flag| {
                        matches(LINK_TIME, flag) || settings::is_own_warning(flag) || omits(flag)
                    }) => {}
                Word::Flag(flag, value) => _ = program.flag_with(flag, value.as_ref()),
                Word::Input(input) => {
                    let (path, named) = match replace(input) {
                        Some(Passed::Itself) => (input.path.clone(), input.named.as_deref()),
                        Some(Passed::Object(path)) => (path, None),
                        None => continue,
                    };
                    if std::mem::replace(&mut language, named) != named {
                        program.words(["-x", named.unwrap_or("none")]);
                    }
                    program.words([path]);
                }
            }
        }
    }

    /// Whether this machine's own driver would not make code for `arch`, given the flags.
    fn is_foreign(&self, arch: Arch) -> bool {
        Arch::of_this_host().ok().map(|host| settings::adjust(self.line, host)) != Some(arch)
    }

    /// The system's driver for the target.
    pub fn driver(&self, is_cxx: bool) -> Result<Program, Failed> {
        let named = settings::target(self.line).and_then(Arch::of_triple).map(|arch| settings::adjust(self.line, arch));
        Ok(Program::driver(named.or(self.arch).filter(|&arch| self.is_foreign(arch)), is_cxx)?)
    }

    /// Runs the system's driver on the line, which `is_whole` if irc has compiled none of it.
    pub fn forward(&self, is_whole: bool, replace: impl FnMut(&Input) -> Option<Passed>) -> Result<(), Failed> {
        let (line, request) = (self.line, self.request);
        // C++ in this command needs its library, although the driver now sees only objects.
        let is_cxx = request.is_cxx
            || !is_whole && request.stage == Stage::Link && line.inputs().any(|input| input.language == Language::Cxx);
        let mut driver = self.driver(is_cxx || line.value("--driver-mode=") == Some("g++"))?;
        if !is_whole {
            driver.flag("-Qunused-arguments");
        }
        self.pass_on(&mut driver, is_cxx, |_| false, replace);
        if !self.libraries.is_empty() {
            driver.words(["-x", "none"]).words(&self.libraries);
        }
        match request.stage {
            Stage::Assembly => driver.flag("-S"),
            Stage::Object => driver.flag("-c"),
            Stage::Link => &mut driver,
        };
        driver.words(request.emits_ir.then_some("-emit-llvm"));
        let links = request.stage == Stage::Link && !line.has(MAKE_NO_CODE);
        if let Some(output) = &request.output {
            return driver.flag_with("-o", Some(output)).run_for(std::slice::from_ref(output), links);
        }
        let outputs = |input: &Input| {
            let precompiled = ["pch", "gch"].map(|extension| input.path.with_added_extension(extension));
            precompiled.into_iter().chain([input.sibling("o"), input.sibling("s")])
        };
        let others = line.inputs().filter(|input| input.language == Language::Other);
        driver.run_for(&others.flat_map(outputs).chain([Path::new("a.out").into()]).collect::<Vec<_>>(), links)
    }
}
