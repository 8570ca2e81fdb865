//! Declares, defines, renames and removes functions and variables.

use super::{Attempt, Builder, require};
use crate::api::convert::ConstantWriter;
use crate::api::read::Scope;
use crate::api::*;
use crate::ir::{self, AttrPosition, AttrSet, GlobalId, Name};
use crate::text::{global_text, limits};

/// Something that [`Builder::set`] says of a function or a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// How the linker treats it.
    Linkage(Linkage),
    /// Who can see it past the static link.
    Visibility(Visibility),
    /// `dso_local`: it is in the same program or shared library as its users.
    DsoLocal,
    /// Its address does not matter.
    UnnamedAddr(UnnamedAddr),
    /// Its alignment in bytes.
    Align(u64),
    /// The section that it is in.
    Section(String),
    /// The comdat that it is in, which is made if the module lacks it.
    Comdat(String, ComdatKind),
    /// The variable is never written.
    Constant,
    /// Each thread has its own copy of the variable.
    ThreadLocal(TlsModel),
    /// The function's calling convention. Direct calls follow it.
    Convention(CallingConv),
    /// The routine that unwinds the function, which one with a `landingpad` needs.
    Personality(FunctionRef),
    /// The garbage collector that the function is for.
    Collector(String),
}

impl From<Linkage> for Property {
    fn from(linkage: Linkage) -> Property {
        Property::Linkage(linkage)
    }
}

pub(super) fn alignment(bytes: u64) -> Attempt<ir::Align> {
    Ok(ir::Align::new(bytes)
        .filter(|_| bytes <= limits::ALIGNMENT)
        .ok_or("an alignment is a power of two, up to 2^32")?)
}

pub(super) fn convention(conv: CallingConv) -> Attempt<CallingConv> {
    require(conv.0 < 1024, "a calling convention's number is below 1024").map(|()| conv)
}

impl Builder {
    fn free_name(&self, name: &str) -> Attempt<Name> {
        require(!name.is_empty() && !name.contains('\0'), "a global's name is not empty, and holds no zero byte")?;
        if self.module.find_named(name.as_bytes()).is_some() {
            return Err(format!("the module already has `@{name}`").into());
        }
        Ok(Name::Text(self.module.symbols.intern(name.as_bytes())))
    }

    fn add(&mut self, name: &str, ty: ir::Type, kind: ir::GlobalKind) -> Attempt<GlobalRef> {
        let id =
            self.module.add_global(ir::Global { span: self.span, ..ir::Global::new(self.free_name(name)?, ty, kind) });
        self.module.order.push(id);
        Ok(GlobalRef(self.owner, id))
    }

    fn module_constant(&mut self, constant: &Constant) -> Attempt<ir::Const> {
        let mut pool = std::mem::take(&mut self.module.constants);
        let written =
            ConstantWriter { module: &mut self.module, types: &self.types, pool: &mut pool }.write(constant, 0);
        self.module.constants = pool;
        Ok(written?)
    }

    pub(super) fn declare_typed(&mut self, name: &str, ty: ir::Type) -> Attempt<FunctionRef> {
        let old = self.module.find_named(name.as_bytes());
        if let Some(id) =
            old.filter(|&id| self.module.global(id).signature().is_some() && self.module.global(id).value_type == ty)
        {
            return Ok(self.function_ref(id));
        }
        let signature = ir::Signature::declared(&self.module.types, name.as_bytes(), ty);
        self.add(name, ty, ir::GlobalKind::Function(Box::new(signature))).map(FunctionRef)
    }

    /// Declares the function `@name`, or finds it if it has this type already. A `result` of `None` is `void`.
    #[track_caller]
    pub fn declare(&mut self, name: &str, result: Option<Type>, parameters: &[Type], variadic: bool) -> FunctionRef {
        self.attempt("Builder::declare", |builder| {
            let ty = builder.types.write(&mut builder.module, Type::function(result, parameters, variadic))?;
            builder.declare_typed(name, ty)
        })
    }

    /// Declares the variable `@name`. Another module defines it, unless [`Builder::initialize`] does.
    #[track_caller]
    pub fn declare_variable(&mut self, name: &str, ty: Type) -> GlobalRef {
        self.attempt("Builder::declare_variable", |builder| {
            require(
                !matches!(ty.kind(), TypeKind::Function { .. } | TypeKind::Other(_)),
                "no variable can have this type",
            )?;
            let ty = builder.types.write(&mut builder.module, ty)?;
            builder.add(name, ty, ir::GlobalKind::Variable(ir::Variable::default()))
        })
    }

    /// Gives a variable the value that it starts with, which may hold its own address or that of a later global.
    #[track_caller]
    pub fn initialize(&mut self, variable: GlobalRef, value: &Constant) {
        self.attempt("Builder::initialize", |builder| {
            let (id, value) = (builder.own(variable)?, builder.module_constant(value)?);
            let (wanted, given) = (builder.module.global(id).value_type, builder.module.constants.type_of(value));
            let [wanted_text, given_text] = [wanted, given].map(|ty| crate::text::type_text(&builder.module, ty));
            match &mut builder.module.global_mut(id).kind {
                ir::GlobalKind::Variable(variable) if wanted == given => variable.initializer = Some(value),
                ir::GlobalKind::Variable(_) => {
                    return Err(format!("the variable is `{wanted_text}`, but the value is `{given_text}`").into());
                }
                _ => return Err("only a variable has a value to start with".into()),
            }
            Ok(())
        })
    }

    fn add_variable(&mut self, name: &str, value: &Constant, constant: bool) -> Attempt<GlobalRef> {
        let value = self.module_constant(value)?;
        let variable = ir::Variable { constant, initializer: Some(value), ..Default::default() };
        self.add(name, self.module.constants.type_of(value), ir::GlobalKind::Variable(variable))
    }

    /// Defines the variable `@name`, which has the type of `value` and starts with that.
    #[track_caller]
    pub fn variable(&mut self, name: &str, value: &Constant) -> GlobalRef {
        self.attempt("Builder::variable", |builder| builder.add_variable(name, value, false))
    }

    /// Adds the variable `@name`, private to the module, which starts out holding `bytes`.
    #[track_caller]
    pub fn data(&mut self, name: &str, bytes: &[u8]) {
        self.attempt("Builder::data", |builder| {
            let GlobalRef(_, id) = builder.add_variable(name, &Constant::Bytes(bytes.into()), false)?;
            let global = builder.module.global_mut(id);
            (global.linkage, global.align) = (Linkage::Private, ir::Align::new(16));
            Ok(())
        })
    }

    pub(super) fn add_string(&mut self, text: &str) -> Attempt<GlobalRef> {
        let mut names = (self.module.global_count()..).map(|number| format!(".str.{number}"));
        let name = names.find(|name| self.module.find_named(name.as_bytes()).is_none()).expect("some name is free");
        let string = self.add_variable(&name, &Constant::string(text), true)?;
        let global = self.module.global_mut(string.1);
        (global.linkage, global.unnamed_addr) = (Linkage::Private, Some(UnnamedAddr::Global));
        Ok(string)
    }

    /// Adds a private constant that holds `text` and a zero byte, under a name that is free.
    #[track_caller]
    pub fn string(&mut self, text: &str) -> GlobalRef {
        self.attempt("Builder::string", |builder| builder.add_string(text))
    }

    /// Adds `@name` as another name for `target`.
    #[track_caller]
    pub fn alias(&mut self, name: &str, target: impl Into<GlobalRef>) -> GlobalRef {
        self.attempt("Builder::alias", |builder| {
            let id = builder.own(target.into())?;
            let ir::Global { value_type, address_space, thread_local, .. } = *builder.module.global(id);
            let address = builder.module.constants.intern(ir::Type::ptr(address_space), ir::Constant::Global(id));
            let alias = builder.add(name, value_type, ir::GlobalKind::Alias(address))?;
            let global = builder.module.global_mut(alias.1);
            (global.address_space, global.thread_local) = (address_space, thread_local);
            Ok(alias)
        })
    }

    /// The function, variable or alias `@name`.
    pub fn find(&self, name: &str) -> Option<GlobalRef> {
        self.module.find_named(name.as_bytes()).map(|id| GlobalRef(self.owner, id))
    }

    /// The function `@name`.
    pub fn find_function(&self, name: &str) -> Option<FunctionRef> {
        self.find(name).filter(|global| self.module.global(global.1).signature().is_some()).map(FunctionRef)
    }

    /// The functions that have a body which is not open, in order.
    pub fn definitions(&self) -> Vec<FunctionRef> {
        self.module.order.iter().filter(|id| self.bodies.contains_key(*id)).map(|&id| self.function_ref(id)).collect()
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { module: &self.module, types: &self.types }
    }

    /// A view of `global`, if it is one that this builder has.
    pub fn global(&self, global: impl Into<GlobalRef>) -> Option<Global<'_>> {
        self.own(global.into()).ok().map(|id| Global::new(self.scope(), id))
    }

    /// The address of `global` by the name that it has now, to use in other constants.
    pub fn address(&self, global: impl Into<GlobalRef>) -> Constant {
        let name = self.global(global).and_then(|global| global.symbol());
        name.map_or_else(|| Constant::Other(Type::PTR, "@?".into()), Constant::Address)
    }

    /// Gives `global` a linkage, an alignment or another [`Property`].
    #[track_caller]
    pub fn set(&mut self, global: impl Into<GlobalRef>, property: impl Into<Property>) {
        self.attempt("Builder::set", |builder| builder.set_property(builder.own(global.into())?, property.into()))
    }

    fn set_property(&mut self, id: GlobalId, property: Property) -> Attempt<()> {
        use ir::GlobalKind::{Alias, Function, Variable};
        let text = match &property {
            Property::Section(text) | Property::Comdat(text, _) | Property::Collector(text) => {
                require(!text.is_empty() && !text.contains('\0'), "a name is not empty, and holds no zero byte")?;
                Some(self.module.symbols.intern(text.as_bytes()))
            }
            _ => None,
        };
        let routine = match property {
            Property::Personality(routine) => {
                Some(self.module_constant(&self.address(GlobalRef(self.owner, self.own(routine.0)?)))?)
            }
            _ => None,
        };
        if let (&Property::Comdat(_, kind), Some(name)) = (&property, text) {
            match self.module.comdats.iter().find(|comdat| comdat.0 == name) {
                Some(&(_, old)) => require(old == kind, "the module has that comdat with another kind")?,
                None => self.module.comdats.push((name, kind)),
            }
        }
        let global = self.module.global_mut(id);
        match (&property, &mut global.kind) {
            (&Property::Linkage(linkage), _) => global.linkage = linkage,
            (&Property::Visibility(visibility), _) => global.visibility = visibility,
            (Property::DsoLocal, _) => global.dso_local = true,
            (&Property::UnnamedAddr(promise), _) => global.unnamed_addr = Some(promise),
            (&Property::Align(bytes), Variable(_) | Function(_)) => global.align = Some(alignment(bytes)?),
            (Property::Section(_), Variable(_) | Function(_)) => global.section = text,
            (Property::Comdat(..), Variable(_) | Function(_)) => global.comdat = text,
            (Property::Constant, Variable(variable)) => variable.constant = true,
            (&Property::ThreadLocal(model), Variable(_) | Alias(_)) => global.thread_local = Some(model),
            (&Property::Convention(conv), Function(signature)) => {
                signature.conv = convention(conv)?;
                self.changed.insert(id);
            }
            (Property::Personality(_), Function(signature)) => signature.personality = routine,
            (Property::Collector(_), Function(signature)) => signature.gc = text,
            (_, kind) => return Err(format!("{} cannot have `{property:?}`", kind.noun()).into()),
        }
        self.note_change(self.module.global(id).span);
        Ok(())
    }

    /// `set` with `attribute`, which goes at `place`.
    pub(super) fn with_attribute(
        &mut self,
        set: Option<AttrSet>,
        place: Place,
        attribute: &Attribute,
    ) -> Attempt<AttrSet> {
        let (set, new) = (
            set.ok_or("there is no parameter with that index")?,
            self.types.write_attribute(&mut self.module, attribute)?,
        );
        let position = match place {
            Place::Function => AttrPosition::Function,
            Place::Result => AttrPosition::Result,
            Place::Parameter(_) => AttrPosition::Parameter,
        };
        match new.kind().filter(|kind| !kind.applies_to(position)) {
            Some(kind) => Err(format!("`{}` does not apply to `{place:?}`", kind.name()).into()),
            None => Ok(self.module.attr_sets.with(set, &[new])),
        }
    }

    pub(super) fn add_function_attribute(&mut self, id: GlobalId, place: Place, attribute: &Attribute) -> Attempt<()> {
        fn set_at(global: &mut ir::Global, place: Place) -> Option<&mut AttrSet> {
            let ir::GlobalKind::Function(signature) = &mut global.kind else { return None };
            match place {
                Place::Function => Some(&mut signature.fn_attrs),
                Place::Result => Some(&mut signature.result_attrs),
                Place::Parameter(index) => signature.param_attrs.get_mut(index),
            }
        }
        let old = set_at(self.module.global_mut(id), place).copied();
        let new = self.with_attribute(old, place, attribute)?;
        set_at(self.module.global_mut(id), place).into_iter().for_each(|set| *set = new);
        self.changed.insert(id);
        let global = self.module.global(id);
        let parameters = global.signature().into_iter().flat_map(|signature| &signature.param_spans);
        parameters.chain([&global.span]).for_each(|&span| self.note_change(span));
        Ok(())
    }

    /// Adds an attribute to a function, to its result or to a parameter. Direct calls get those that say how a value is
    /// passed, such as `byval` and `signext`.
    #[track_caller]
    pub fn add_attribute(&mut self, function: FunctionRef, place: Place, attribute: impl Into<Attribute>) {
        self.attempt("Builder::add_attribute", |builder| {
            builder.add_function_attribute(builder.own(function.0)?, place, &attribute.into())
        })
    }

    /// Gives `global` a name that is free. All that the module holds follows.
    #[track_caller]
    pub fn rename(&mut self, global: impl Into<GlobalRef>, name: &str) {
        self.attempt("Builder::rename", |builder| {
            let id = builder.own(global.into())?;
            let is_reserved = name.starts_with("llvm.") || builder.module.is_reserved(builder.module.global(id));
            require(!is_reserved, "a name that starts with `llvm.` has a meaning, and cannot be given or taken")?;
            builder.free_name(name).map(|name| builder.module.rename_global(id, name))
        })
    }

    /// Removes `global`. Nothing else may refer to it by the time that the module is finished.
    #[track_caller]
    pub fn remove(&mut self, global: impl Into<GlobalRef>) {
        self.attempt("Builder::remove", |builder| {
            let id = builder.own(global.into())?;
            let is_defined = builder.module.global(id).signature().is_some_and(|signature| signature.defined);
            if builder.bodies.remove(&id).is_none() && is_defined {
                return Err(format!("the body of `{}` is open", global_text(&builder.module, id)).into());
            }
            builder.module.release_name(id);
            builder.removed.push((id, builder.span));
            Ok(())
        })
    }
}
