//! The choices that the tools take as flags.

use std::path::Path;

use super::Dialect;
use crate::codegen::Options;
use crate::link::Mode;

/// What to compile for, and how. The default is `irc-llc`'s: optimised, position-independent code for the module's
/// triple, or else for this machine.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    pub(super) code: Options,
    pub(super) threads: usize,
}

impl CompileOptions {
    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.code);
        self
    }

    /// `-mtriple`: compiles for a triple, such as `mipsel-linux-gnu`.
    pub fn triple(self, triple: &str) -> Self {
        self.with(|code| code.triple = Some(triple.into()))
    }

    /// `-march`: `mips32`, `mips`, `mipsel`, `x86` or `x86-64`.
    pub fn arch(self, arch: &str) -> Self {
        self.with(|code| code.march = Some(arch.into()))
    }

    /// `-mcpu`: uses only the instructions of one processor, such as `mips2`.
    pub fn cpu(self, cpu: &str) -> Self {
        self.with(|code| code.cpu = Some(cpu.into()))
    }

    /// `-mattr`: turns features on or off, as in `+soft-float,+noabicalls`.
    pub fn features(self, list: &str) -> Self {
        self.with(|code| code.features.extend(list.split(',').map(String::from)))
    }

    /// Chooses between `-O2` and `-O0`.
    pub fn optimize(self, optimize: bool) -> Self {
        self.with(|code| code.optimize = optimize)
    }

    /// `-relocation-model`: chooses between position-independent and static code.
    pub fn position_independent(self, pic: bool) -> Self {
        self.with(|code| (code.pic, code.pic_is_chosen) = (pic, true))
    }

    /// `-float-abi=soft`: computes with floats in software.
    pub fn soft_float(self, soft: bool) -> Self {
        self.with(|code| code.soft_float = soft)
    }

    /// `-dialect`: writes for GNU as, or for SPIM and MARS.
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.with(|code| code.dialect = dialect)
    }

    /// `-asm-verbose`: shows each instruction's text, or its opcode if it was built, as a comment above its code.
    pub fn verbose(self, verbose: bool) -> Self {
        self.with(|code| code.verbose = verbose)
    }

    /// `-verify-machineinstrs`: checks the back end's own forms between its phases.
    pub fn verify_machine_code(self, verify: bool) -> Self {
        self.with(|code| code.verify = verify)
    }

    /// `-assembler`: the program that [`Module::compile_object`](super::Module::compile_object) runs for inline
    /// assembly.
    pub fn assembler(self, program: impl AsRef<Path>) -> Self {
        self.with(|code| code.assembler = Some(program.as_ref().into()))
    }

    /// `-function-sections` and `-data-sections`: gives each function and variable a section of its own.
    pub fn separate_sections(self, separate: bool) -> Self {
        self.with(|code| (code.function_sections, code.data_sections) = (separate, separate))
    }

    /// `-j`: uses at most this many threads. The default, 0, means one per core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}

/// How [`Module::link_with`](super::Module::link_with) takes the other module. The default takes all that it exports.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkOptions(pub(super) Mode);

impl LinkOptions {
    /// `-only-needed`: takes only what this module declares, and what that needs.
    pub fn only_needed(self, only_needed: bool) -> Self {
        Self(Mode { only_needed, ..self.0 })
    }

    /// `-internalize`: makes what is taken internal.
    pub fn internalize(self, internalizes: bool) -> Self {
        Self(Mode { internalizes, ..self.0 })
    }

    /// `-override`: lets its definitions replace this module's.
    pub fn overrides(self, overrides: bool) -> Self {
        Self(Mode { overrides, ..self.0 })
    }
}
