//! Turns a verified function into low-level IR.

use super::{Abi, Isa, Options, lir};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module};

/// What the legalisation of every function of a module reads.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub isa: &'a dyn Isa,
    pub abi: &'a dyn Abi,
}

/// The low-level form of `function`.
pub fn legalize(context: &Context, function: &Function) -> Result<lir::Func, Diagnostic> {
    Err(Diagnostic::error(context.module.global(function.id).span, "functions cannot be compiled yet"))
}
