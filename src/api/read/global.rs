//! Variables, functions and aliases, as their first lines state them.

use super::Scope;
use crate::api::{Attribute, CallingConv, Constant, Linkage, Place, TlsModel, Type, Visibility};
use crate::ir;
use crate::text::global_text;

/// A variable, function, alias or ifunc, whether it is defined or only declared.
#[derive(Clone, Copy)]
pub struct Global<'m> {
    scope: Scope<'m>,
    id: ir::GlobalId,
}

/// What a [`Global`] is, for matching.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GlobalKind {
    /// A `global` or a `constant`.
    Variable {
        /// Whether it is never written.
        constant: bool,
        /// `None` for a declaration.
        initializer: Option<Constant>,
    },
    /// A function, with its calling convention.
    Function(CallingConv),
    /// Another name for this address.
    Alias(Constant),
    /// A function that this resolver chooses as the program is loaded.
    IFunc(Constant),
}

impl<'m> Global<'m> {
    pub(in crate::api) fn new(scope: Scope<'m>, id: ir::GlobalId) -> Global<'m> {
        Global { scope, id }
    }

    fn data(&self) -> &'m ir::Global {
        self.scope.module.global(self.id)
    }

    /// Its name as it is written, such as `@main`.
    pub fn name(&self) -> String {
        global_text(self.scope.module, self.id)
    }

    /// Its name without the `@` or any quotes, unless it has only a number.
    pub fn symbol(&self) -> Option<String> {
        self.scope.module.name_of(self.data()).map(|name| String::from_utf8_lossy(name).into())
    }

    /// What it is.
    pub fn kind(&self) -> GlobalKind {
        let Scope { module, types } = self.scope;
        let read = |constant| types.read_constant(module, &module.constants, constant);
        match &self.data().kind {
            ir::GlobalKind::Variable(variable) => {
                GlobalKind::Variable { constant: variable.constant, initializer: variable.initializer.map(read) }
            }
            ir::GlobalKind::Function(signature) => GlobalKind::Function(signature.conv),
            ir::GlobalKind::Alias(target) => GlobalKind::Alias(read(*target)),
            ir::GlobalKind::IFunc(resolver) => GlobalKind::IFunc(read(*resolver)),
        }
    }

    /// The type of what it holds; for a function, a function type.
    pub fn ty(&self) -> Type {
        self.scope.ty(self.data().value_type)
    }

    /// Whether some other module must define it.
    pub fn is_declaration(&self) -> bool {
        self.data().is_declaration()
    }

    /// How the linker treats it.
    pub fn linkage(&self) -> Linkage {
        self.data().linkage
    }

    /// Who can see it past the static link.
    pub fn visibility(&self) -> Visibility {
        self.data().visibility
    }

    /// How it is found, if each thread has its own.
    pub fn thread_local(&self) -> Option<TlsModel> {
        self.data().thread_local
    }

    /// Its alignment in bytes, if that is stated.
    pub fn align(&self) -> Option<u64> {
        self.data().align.map(ir::Align::bytes)
    }

    /// Its section, if that is stated.
    pub fn section(&self) -> Option<String> {
        self.data().section.map(|name| String::from_utf8_lossy(self.scope.module.symbols.get(name)).into())
    }

    /// The attributes of a function, of its result or of a parameter.
    pub fn attributes(&self, place: Place) -> Vec<Attribute> {
        self.scope.attributes(self.data().signature().and_then(|signature| match place {
            Place::Function => Some(signature.fn_attrs),
            Place::Result => Some(signature.result_attrs),
            Place::Parameter(index) => signature.param_attrs.get(index).copied(),
        }))
    }
}
