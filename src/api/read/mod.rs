//! Read-only views of a module's parts. Names are spelled as the printer spells them.

mod function;
mod global;
mod instruction;
mod kind;

pub use function::{Block, Function, Loop, Parameter};
pub use global::{Global, GlobalKind};
pub use instruction::{Instruction, Operand, SourceLine};
pub use kind::Kind;

use super::convert::TypePairs;
use super::{Attribute, Type};
use crate::ir;

/// The module that a view looks into.
#[derive(Clone, Copy)]
pub(super) struct Scope<'m> {
    pub module: &'m ir::Module,
    pub types: &'m TypePairs,
}

impl Scope<'_> {
    fn ty(self, ty: ir::Type) -> Type {
        self.types.read(self.module, ty)
    }

    fn attributes(self, set: Option<ir::AttrSet>) -> Vec<Attribute> {
        let all = set.into_iter().flat_map(|set| self.module.attrs(set));
        all.map(|attribute| self.types.read_attribute(self.module, attribute)).collect()
    }
}
