//! A whole module, with every body kept in memory.

use std::fmt;

use super::{Error, Function, Message};
use crate::codegen;
use crate::driver::{self, Program, Session};
use crate::opt::Pipeline;

/// A module of LLVM IR. It displays as text that LLVM 22 reads.
pub struct Module {
    pub(super) name: String,
    pub(super) program: Program,
}

/// What to compile for, and how. The default is `irc-llc`'s: optimised, position-independent code for the module's
/// triple, or else for this machine.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions(codegen::Options);

impl CompileOptions {
    /// Compiles for a triple, such as `mipsel-linux-gnu`.
    pub fn triple(self, triple: &str) -> Self {
        Self(codegen::Options { triple: Some(triple.to_owned()), ..self.0 })
    }

    /// Uses only the instructions of one processor, such as `mips2`.
    pub fn cpu(self, cpu: &str) -> Self {
        Self(codegen::Options { cpu: Some(cpu.to_owned()), ..self.0 })
    }

    /// Chooses between `-O2` and `-O0`.
    pub fn optimize(self, optimize: bool) -> Self {
        Self(codegen::Options { optimize, ..self.0 })
    }

    /// Chooses between position-independent and static code.
    pub fn position_independent(self, pic: bool) -> Self {
        Self(codegen::Options { pic, pic_is_chosen: true, ..self.0 })
    }
}

impl Module {
    /// Reads textual IR, without verifying it. `name` is what messages call the text.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Module, Error> {
        let source = driver::decode_source(name, text.as_ref()).map_err(Error::without_place)?;
        let mut session = Session { verifies: false, ..Session::new(0) };
        let program = session.read_whole(source).map_err(|_| Error::of(&session))?;
        Ok(Module { name: name.to_owned(), program })
    }

    fn session(&self) -> Session {
        Session { sources: self.program.sources.clone(), ..Session::new(0) }
    }

    /// Checks the rules of a well-formed module, and returns the warnings.
    pub fn verify(&self) -> Result<Vec<Message>, Error> {
        let mut session = self.session();
        session.verify(&self.program).map_err(|_| Error::of(&session))?;
        Ok(session.log.diagnostics.iter().map(|warning| Message::new(&session.sources, warning)).collect())
    }

    /// The functions that have a body, in order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.program.functions().iter().map(|body| Function::new(&self.program.module, body))
    }

    /// Verifies the module and folds its casts, as `irc-opt` does.
    ///
    /// ```
    /// let mut module = irc::Module::parse("widen.ll", "
    ///     define i64 @widen(i8 %x) {
    ///       %half = zext i8 %x to i16
    ///       %wide = sext i16 %half to i64
    ///       ret i64 %wide
    ///     }")?;
    /// module.fold()?;
    /// assert!(module.to_string().contains("%wide = zext i8 %x to i64"));
    /// # Ok::<(), irc::Error>(())
    /// ```
    pub fn fold(&mut self) -> Result<(), Error> {
        self.run(&Pipeline::default())
    }

    /// Verifies the module and runs a list that `irc-opt -passes=` takes, such as `mem2reg,dce` or `default<O2>`.
    pub fn run_passes(&mut self, list: &str) -> Result<(), Error> {
        self.run(&Pipeline::parse(list).map_err(Error::without_place)?)
    }

    fn run(&mut self, passes: &Pipeline) -> Result<(), Error> {
        self.verify()?;
        let mut session = self.session();
        driver::optimize(&mut session, &mut self.program, passes).map(drop).map_err(|_| Error::of(&session))
    }

    /// Verifies the module and compiles it to assembly, as `irc-llc` does.
    ///
    /// ```
    /// let module = irc::Module::parse("one.ll", "define i32 @one() { ret i32 1 }")?;
    /// let assembly = module.compile(&irc::CompileOptions::default().triple("mips-linux-gnu"))?;
    /// assert!(assembly.contains("one:") && assembly.contains("$ra"));
    /// # Ok::<(), irc::Error>(())
    /// ```
    pub fn compile(&self, options: &CompileOptions) -> Result<String, Error> {
        self.verify()?;
        let mut session = self.session();
        // The back end gives the skeleton its target's layout, so it gets a copy of that. The bodies are shared.
        let compiled =
            driver::compile(&mut session, self.program.clone(), &options.0).map_err(|_| Error::of(&session))?;
        Ok(String::from_utf8_lossy(&compiled.text.concat()).into_owned())
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.program.print(0).concat()))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Module").field("name", &self.name).finish_non_exhaustive()
    }
}
