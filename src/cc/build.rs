//! The steps from a command line's inputs to its output.

use std::path::Path;

use super::builder::{Builder, MAKE_NO_CODE, Passed, Request, Stage};
use super::line::{Input, Language, Line};
use super::programs::Failed;
use super::{settings, wasm};
use crate::codegen::Dialect;
use crate::diagnostic::{Diagnostic, Severity};
use crate::driver::{Session, Stop, fail, is_same_file, is_standard_stream, reason};

pub fn build(session: &mut Session, line: &Line, mut request: Request) -> Result<(), Failed> {
    if request.dialect.is_simulator() {
        request.stage = Stage::Assembly;
    }
    session.checks.warnings = settings::warnings(line, false);
    let level = settings::level(line).map_err(Failed::wrong_flags)?;
    let mut builder =
        Builder { session, line, request: &request, level, arch: None, is_last: false, libraries: Vec::new() };
    let ours: Vec<&Input> = line.inputs().filter(|input| input.language.is_ours()).collect();
    if line.words.is_empty() {
        return Err(Failed::wrong_flags("no input files; --help has examples"));
    } else if line.has(MAKE_NO_CODE) || ours.is_empty() && request.dialect == Dialect::Gnu {
        return builder.forward(true, |_| Some(Passed::Itself));
    }
    wasm::check(line, &request)?;
    let checked = builder.session.log.check(settings::check(line));
    builder.session.report(checked).map_err(|Stop| Failed::WRONG_FLAGS)?;
    let is_whole = line.switch("-flto -flto=*", "-fno-lto") == Some(true)
        && (request.stage == Stage::Link || request.output.is_some())
        && !settings::renames_symbols(line);
    let mut units: Vec<Vec<&Input>> = if is_whole || request.dialect.is_simulator() {
        vec![ours]
    } else {
        ours.into_iter().map(|input| vec![input]).collect()
    };
    // IR comes first, since it may be all that names the target.
    units.iter_mut().for_each(|unit| unit.sort_by_key(|input| input.language != Language::Ir));
    units.sort_by_key(|unit| unit.first().map(|input| input.language != Language::Ir));
    if request.stage == Stage::Link { builder.link(&units) } else { builder.compile_only(&units) }
}

impl Builder<'_> {
    fn compile_only(&mut self, units: &[Vec<&Input>]) -> Result<(), Failed> {
        let request = self.request;
        let has_others = self.line.inputs().any(|input| input.language == Language::Other);
        match self.line.inputs().find(|input| !input.language.is_ours()) {
            Some(other) if request.dialect.is_simulator() => {
                return Err(Failed::wrong_flags(format!(
                    "the simulators have no linker, so they cannot use {}",
                    other.path.display()
                )));
            }
            _ if units[0].is_empty() => return Err(Failed::wrong_flags("no input files")),
            _ if request.output.is_some() && has_others => {
                return Err(Failed::wrong_flags("-o names one file, but each input makes its own"));
            }
            _ if request.output.is_some() && units.len() > 1 => {
                return Err(Failed::wrong_flags(
                    "-o names one file, but each input makes its own; -flto would join them",
                ));
            }
            _ => {}
        }
        for unused in self.line.inputs().filter(|input| input.language == Language::Linked) {
            let message = format!("{} is not used, since nothing is linked", unused.path.display());
            self.session.log.diagnostics.push(Diagnostic::new(Severity::Warning, message));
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
            let is_stream = is_standard_stream(&first.path);
            let output =
                request.output.clone().unwrap_or_else(|| if is_stream { "-".into() } else { first.sibling(extension) });
            let is_ir = unit.iter().all(|input| matches!(input.language, Language::Ir | Language::Bitcode));
            let may_replace = is_ir && request.emits_ir && request.output.is_some();
            let spared = if may_replace { Ok(()) } else { spare_inputs(unit.iter().copied(), &output) };
            outcome = outcome.and(spared.and_then(|()| self.compile(unit, &output)));
        }
        if has_others {
            outcome =
                outcome.and(self.forward(false, |input| (input.language == Language::Other).then_some(Passed::Itself)));
        }
        outcome
    }

    fn link(&mut self, units: &[Vec<&Input>]) -> Result<(), Failed> {
        if self.request.emits_ir {
            return Err(Failed::wrong_flags("-emit-llvm makes nothing that can be linked; add -S or -c"));
        }
        if let Some(output) = &self.request.output {
            spare_inputs(self.line.inputs(), output)?;
        }
        let scratch = crate::leftovers::folder()
            .map_err(|error| fail(format!("cannot use a temporary folder: {}", reason(&error))))?;
        // The linker's messages name the object, so it is called after its input.
        let object = |index: usize| scratch.path().join(units[index][0].sibling(&format!("{index}.o")));
        let mut outcome = Ok(());
        for (index, unit) in units.iter().enumerate() {
            outcome = outcome.and(self.compile(unit, &object(index)));
        }
        outcome?;
        self.add_wasm_runtime(scratch.path())?;
        let mut linked = vec![false; units.len()];
        let replace = |input: &Input| match units.iter().position(|unit| is_in(unit, input)) {
            Some(index) => (!std::mem::replace(&mut linked[index], true)).then(|| Passed::Object(object(index))),
            None => Some(Passed::Itself),
        };
        self.forward(false, replace)
    }
}

fn spare_inputs<'a>(mut inputs: impl Iterator<Item = &'a Input>, output: &Path) -> Result<(), Failed> {
    if inputs.any(|input| is_same_file(&input.path, output)) {
        let message = format!("the output would replace the input {}; name another with -o", output.display());
        return Err(Failed::wrong_flags(message));
    }
    Ok(())
}

fn is_in(unit: &[&Input], input: &Input) -> bool {
    unit.iter().any(|&each| std::ptr::eq(each, input))
}
