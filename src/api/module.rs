//! A whole module, with every body kept in memory.

use std::fmt;

use super::{Error, Function, Message};
use crate::diagnostic::{Source, Timer};
use crate::driver::{self, Session};
use crate::opt::{Pipeline, Report};
use crate::{codegen, ir, text, verify};

/// A module of LLVM IR. It displays as text that LLVM 22 reads.
pub struct Module {
    source: Source,
    skeleton: ir::Module,
    bodies: Vec<ir::Function>,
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
        let skeleton = text::read_skeleton(source.bytes()).map_err(|errors| Error::new(&source, &errors))?;
        let (mut bodies, mut errors) = (Vec::new(), Vec::new());
        let mut reader = text::BodyReader::new(&skeleton.module, source.bytes());
        for body in &skeleton.bodies {
            match reader.read(body) {
                Ok(function) => bodies.push(function),
                Err(found) => errors.extend(found),
            }
        }
        drop(reader);
        if !errors.is_empty() {
            return Err(Error::new(&source, &errors));
        }
        Ok(Module { source, skeleton: skeleton.module, bodies })
    }

    /// Checks the rules of a well-formed module, and returns the warnings.
    pub fn verify(&self) -> Result<Vec<Message>, Error> {
        let mut found = verify::verify_module(&self.skeleton);
        found.extend(self.bodies.iter().flat_map(|body| verify::verify_function(&self.skeleton, body)));
        if found.iter().any(|diagnostic| diagnostic.is_error()) {
            return Err(Error::new(&self.source, &found));
        }
        Ok(found.iter().map(|warning| Message::new(&self.source, warning)).collect())
    }

    /// The functions that have a body, in order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.bodies.iter().map(|body| Function::new(&self.skeleton, body))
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
        let run = |body| passes.run(&self.skeleton, body, &mut Report::default(), &mut Timer::default());
        self.bodies.iter_mut().try_for_each(run).map_err(|errors| Error::new(&self.source, &errors))
    }

    /// Verifies the module and compiles it to assembly, as `irc-llc` does. An error points into the module's text as
    /// it now displays.
    ///
    /// ```
    /// let module = irc::Module::parse("one.ll", "define i32 @one() { ret i32 1 }")?;
    /// let assembly = module.compile(&irc::CompileOptions::default().triple("mips-linux-gnu"))?;
    /// assert!(assembly.contains("one:") && assembly.contains("$ra"));
    /// # Ok::<(), irc::Error>(())
    /// ```
    pub fn compile(&self, options: &CompileOptions) -> Result<String, Error> {
        // The back end changes the module that it is given, so it gets a copy, by way of the text.
        self.verify()?;
        let source = Source::new(self.source.name(), print(&self.skeleton, &self.bodies));
        let mut session = Session::new(&source, 0, Timer::default());
        match driver::compile(&mut session, &options.0) {
            Ok(compiled) => Ok(String::from_utf8_lossy(&compiled.text.concat()).into_owned()),
            Err(_) => Err(Error::new(&source, &session.log.diagnostics)),
        }
    }
}

pub(super) fn print(skeleton: &ir::Module, bodies: &[ir::Function]) -> Vec<u8> {
    let printed = bodies.iter().map(|body| {
        let mut out = Vec::new();
        text::print_function(skeleton, body, &mut out);
        out
    });
    text::print_module(skeleton, printed.collect()).concat()
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&print(&self.skeleton, &self.bodies)))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Module").field("name", &self.source.name()).finish_non_exhaustive()
    }
}
