//! What irc-llc does: each function is read and compiled, and the pieces are joined with the module's data.

use super::{Log, Refused, Session};
use crate::codegen::Options;
use crate::ir::Module;
use crate::target::{Arch, Backend};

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
    let module = &skeleton.module;
    let work = |(): &mut (), function, log: &mut Log| {
        backend.compile(module, &function, source, &mut log.timer).map_err(|error| log.refuse([error]))
    };
    let (functions, _) = session.each_function(&skeleton, || (), work)?;
    let text = backend.finish(module, functions).map_err(|error| session.log.refuse([error]))?;
    session.log.timer.lap("print the data");
    Ok(Compiled { arch: backend.arch, text, _tables: (skeleton.module, backend) })
}
