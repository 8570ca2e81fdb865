//! What irc-llc does: each function is read and compiled, and the pieces are joined with the module's data.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::assemble::assemble;
use super::{Program, Refused, Session, Source};
use crate::codegen::{Dialect, Options, shadow_stack};
use crate::diagnostic::Diagnostic;
use crate::ir::{Global, GlobalId, Module, Name, Symbol};
use crate::machine::globals::is_external;
use crate::output::{self, elf};
use crate::target::{Arch, Backend, Findings};

pub struct Compiled {
    pub arch: Arch,
    /// The assembly or the object, as chunks to write in order.
    pub chunks: Vec<Vec<u8>>,
    /// Held so that the caller decides whether to spend time on freeing them.
    _tables: (Program, Backend),
}

/// What the errors that the session holds are about.
#[derive(Debug, PartialEq, Eq)]
pub enum Blame {
    Input,
    Options,
}

impl From<Refused> for Blame {
    fn from(Refused: Refused) -> Blame {
        Blame::Input
    }
}

/// Compiles a program that is verified, or whose bodies are still text.
pub fn compile(session: &mut Session, mut program: Program, options: &Options) -> Result<Compiled, Blame> {
    if shadow_stack::is_used(&program.module) {
        session.hold(&mut program)?;
        session.log.check(shadow_stack::lower(&mut program))?;
    }
    let mut earlier_messages = 0;
    let (mut backend, mut file) = session.streaming(&mut program, |session, program| {
        earlier_messages = session.log.diagnostics.len();
        compile_once(session, options, program, Findings::default())
    })?;
    if options.dialect == Dialect::Gnu {
        session.log.check(file.section_clashes(&program.module))?;
    }
    // Only the finished code shows which library routines it needs, and only the bodies show the findings.
    // One of those and a namesake are rare enough to start again for.
    let namesakes = file.namesakes(&program.module, options.dialect);
    if !namesakes.is_empty() || backend.must_start_again() {
        session.log.diagnostics.truncate(earlier_messages);
        session.hold(&mut program)?;
        namesakes.into_iter().for_each(|(id, name)| rename(&mut program.module, id, name));
        let findings = backend.findings().clone();
        (backend, file) = compile_once(session, options, &mut program, findings)?;
    }
    let chunks = match file.output {
        output::File::Object(object) => vec![elf::write(*object)],
        output::File::Assembly(assembly) if options.object => {
            vec![assemble(&assembly, backend.arch, options, &mut session.log)?]
        }
        output::File::Assembly(assembly) => assembly.into_texts(),
    };
    session.log.timer.lap("finish the file");
    Ok(Compiled { arch: backend.arch, chunks, _tables: (program, backend) })
}

fn compile_once(
    session: &mut Session,
    options: &Options,
    program: &mut Program,
    assumed: Findings,
) -> Result<(Backend, File), Blame> {
    let mut backend = Backend::new(&mut program.module, options, assumed).map_err(|error| {
        let blame = if error.span().is_some() { Blame::Input } else { Blame::Options };
        session.log.diagnostics.push(error);
        blame
    })?;
    session.log.diagnostics.append(&mut backend.warnings);
    session.log.timer.lap("name the symbols");
    let mut file = File { output: backend.new_file(), wanted: BTreeSet::new(), foreign: BTreeSet::new() };
    let added = file.add(session, &backend, program);
    session.log.check(backend.undefined_names(&program.module))?;
    added?;
    file.add_routines(&mut backend, &program.module, options.dialect);
    session.log.diagnostics.extend(backend.size_warning(&file.output));
    session.log.timer.lap("compile the routines");
    Ok((backend, file))
}

/// The definition whose symbol is `name`, with or without a `\01` before it.
fn definition(module: &Module, name: &str) -> Option<GlobalId> {
    let id = module.find_named(name.as_bytes()).or_else(|| module.find_named(&[b"\x01", name.as_bytes()].concat()));
    id.filter(|&id| !is_external(module.global(id)))
}

/// Whether the input's definition `id` stands for the library's routine of the same name. A simulator's library keeps
/// to its own routines, whatever the program exports.
fn replaces_routine(input: &Module, id: GlobalId, dialect: Dialect) -> bool {
    dialect == Dialect::Gnu && !input.global(id).linkage.is_local()
}

/// Gives a definition another symbol than `name`.
fn rename(module: &mut Module, id: GlobalId, name: &str) {
    let mut names = (1..).map(|number| format!("{name}.{number}"));
    let is_free = |name: &String| module.symbols.find(name.as_bytes()).is_none() && definition(module, name).is_none();
    let free = names.find(is_free).expect("a module has only so many names");
    module.rename_global(id, Name::Text(module.symbols.intern(free.as_bytes())));
}

/// The output so far.
struct File {
    output: output::File,
    /// The names that its code uses and may not define.
    wanted: BTreeSet<String>,
    /// The symbols that must not be the input's own: those that were wanted, and those of irc's routines.
    foreign: BTreeSet<String>,
}

impl File {
    fn add(&mut self, session: &mut Session, backend: &Backend, program: &Program) -> Result<(), Refused> {
        let module = &program.module;
        let functions = session.each_batch(program, |batch, timer| {
            let compiled = backend.compile(program, &batch.iter().map(AsRef::as_ref).collect::<Vec<_>>(), timer);
            compiled.into_iter().map(|text| text.map_err(|error| vec![error])).collect()
        })?;
        let mut names: HashSet<Symbol> =
            functions.iter().flatten().flat_map(|function| &function.wanted).copied().collect();
        let codes = functions.into_iter().flatten().map(|function| function.code);
        let added = backend.finish(module, codes, &mut self.output, &mut session.log.diagnostics);
        added.map_err(|error| session.log.refuse([error]))?;
        let is_undefined =
            |&name: &Symbol| module.find_global(Name::Text(name)).is_some_and(|id| is_external(module.global(id)));
        names.extend(backend.wanted_by_data(module).into_iter().filter(is_undefined));
        self.wanted
            .extend(names.into_iter().filter_map(|name| String::from_utf8(module.symbols.get(name).into()).ok()));
        session.log.timer.lap("add the data");
        Ok(())
    }

    /// Adds those of irc's own routines that the code calls and `input` does not replace, and those that they call.
    fn add_routines(&mut self, backend: &mut Backend, input: &Module, dialect: Dialect) {
        let mut added: Vec<Module> = Vec::new();
        while !self.wanted.is_empty() {
            let defined = |name: &str| {
                definition(input, name).is_some_and(|id| replaces_routine(input, id, dialect))
                    || added.iter().any(|module| definition(module, name).is_some())
            };
            let wanted = std::mem::take(&mut self.wanted);
            let text = backend.routines(wanted.iter().map(String::as_str).filter(|name| !defined(name)), defined);
            self.foreign.extend(wanted);
            if text.is_empty() {
                break;
            }
            let mut session = Session::new(1);
            let mut program = session.read(Source::new("<routines>", text)).expect("irc's own routines are valid");
            backend.append(&mut program.module).expect("irc's own routines have plain names");
            self.add(&mut session, backend, &program).expect("irc's own routines compile for every target");
            let module = program.module;
            let names = module.order.iter().filter_map(|&id| match module.global(id).name {
                Name::Text(name) => String::from_utf8(module.symbols.get(name).into()).ok(),
                Name::Number(_) => None,
            });
            self.foreign.extend(names);
            added.push(module);
        }
    }

    /// An error for a section that has the name of a routine in use. Its name is a symbol, and cannot be changed.
    fn section_clashes(&self, input: &Module) -> Vec<Diagnostic> {
        let clash = |global: &Global| {
            let name = str::from_utf8(input.symbols.get(global.section?)).ok()?;
            let message = || format!("the section `{name}` has the name of a library routine that the code calls");
            (!is_external(global) && self.foreign.contains(name)).then(|| Diagnostic::error(global.span, message()))
        };
        input.order.iter().find_map(|&id| clash(input.global(id))).into_iter().collect()
    }

    /// The input's definitions that would capture a use of a library's routine, only because they have its name.
    fn namesakes(&self, input: &Module, dialect: Dialect) -> Vec<(GlobalId, &str)> {
        let defined = self.foreign.iter().filter_map(|name| Some((definition(input, name)?, name.as_str())));
        defined.filter(|&(id, _)| !replaces_routine(input, id, dialect)).collect()
    }
}
