//! What irc-llc does: each function is read and compiled, and the pieces are joined with the module's data.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::{Refused, Session, Source, Timer};
use crate::codegen::Options;
use crate::codegen::object::is_external;
use crate::ir::{Module, Symbol};
use crate::target::{Arch, Backend};
use crate::text::Skeleton;

pub struct Compiled {
    pub arch: Arch,
    /// The assembly, as chunks to write in order.
    pub text: Vec<Vec<u8>>,
    /// Held so that the caller decides whether to spend time on freeing them.
    _tables: (Module, Backend),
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

/// Compiles the session's input.
pub fn compile(session: &mut Session, options: &Options) -> Result<Compiled, Blame> {
    let source = session.source.bytes();
    let mut skeleton = session.read_skeleton()?;
    let mut backend = Backend::new(&mut skeleton.module, options, source).map_err(|error| {
        let blame = if error.span().is_some() { Blame::Input } else { Blame::Options };
        session.log.diagnostics.push(error);
        blame
    })?;
    session.log.diagnostics.extend(backend.warning.take());
    session.log.timer.lap("name the symbols");
    let mut file = File { text: vec![backend.preamble().into_bytes()], wanted: BTreeSet::new() };
    file.add(session, &backend, &skeleton)?;
    file.add_routines(&mut backend, &skeleton.module);
    session.log.diagnostics.extend(backend.size_warning(&file.text));
    session.log.timer.lap("compile the routines");
    Ok(Compiled { arch: backend.arch, text: file.text, _tables: (skeleton.module, backend) })
}

/// The assembly so far.
struct File {
    text: Vec<Vec<u8>>,
    /// The names that its code uses and may not define.
    wanted: BTreeSet<String>,
}

impl File {
    fn add(&mut self, session: &mut Session, backend: &Backend, skeleton: &Skeleton) -> Result<(), Refused> {
        let (source, module) = (session.source.bytes(), &skeleton.module);
        let functions = session.each_batch(skeleton, |batch, timer| {
            let compiled = backend.compile(module, &batch, source, timer);
            compiled.into_iter().map(|text| text.map_err(|error| vec![error])).collect()
        })?;
        let mut names: HashSet<Symbol> = functions.iter().flat_map(|function| &function.runtime).copied().collect();
        let text = backend.finish(module, functions, &mut session.log.diagnostics);
        self.text.extend(text.map_err(|error| session.log.refuse([error]))?);
        names.extend(backend.wanted_by_data(module));
        self.wanted
            .extend(names.into_iter().filter_map(|name| String::from_utf8(module.symbols.get(name).into()).ok()));
        session.log.timer.lap("print the data");
        Ok(())
    }

    /// Adds those of irc's own routines that the code calls and `input` does not define, and those that they call.
    fn add_routines(&mut self, backend: &mut Backend, input: &Module) {
        let mut added: Vec<Module> = Vec::new();
        while !self.wanted.is_empty() {
            let defined = |name: &str| {
                let defines = |module: &Module| {
                    module.find_named(name.as_bytes()).is_some_and(|id| !is_external(module.global(id)))
                };
                defines(input) || added.iter().any(defines)
            };
            let wanted = std::mem::take(&mut self.wanted);
            let text = backend.routines(wanted.iter().map(String::as_str).filter(|name| !defined(name)), defined);
            if text.is_empty() {
                break;
            }
            let source = Source::new("<routines>", text);
            let mut session = Session::new(&source, 1, Timer::new(false));
            let mut skeleton = session.read_skeleton().expect("irc's own routines are valid");
            backend.append(&mut skeleton.module).expect("irc's own routines have plain names");
            self.add(&mut session, backend, &skeleton).expect("irc's own routines compile for every target");
            added.push(skeleton.module);
        }
    }
}
