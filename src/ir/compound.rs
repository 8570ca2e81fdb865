//! The types that are made of other types, and the table that interns them.

use std::borrow::Borrow;
use std::sync::OnceLock;

use hashbrown::HashSet;

use super::{CompoundLayout, DataLayout, Interner, Symbol, Type, TypeKind};

/// The fields of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    pub fields: Box<[Type]>,
    pub packed: bool,
}

/// What a function takes and returns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

/// The name of a global or a struct: `@text` or `@12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Text(Symbol),
    Number(u32),
}

/// A type that is made of other types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Array {
        element: Type,
        len: u64,
    },
    Struct(StructBody),
    /// A struct known by its name. Its body, unless it is opaque, comes from [`Types::struct_body`].
    Named(Name),
    Function(FunctionType),
    Target {
        name: Symbol,
        types: Box<[Type]>,
        ints: Box<[u32]>,
    },
}

#[derive(Clone)]
pub(super) struct Entry {
    compound: Compound,
    body: OnceLock<StructBody>,
    properties: OnceLock<Properties>,
    pub(super) layout: OnceLock<CompoundLayout>,
}

#[derive(Clone, Copy)]
struct Properties {
    sized: bool,
    scalable: bool,
    target: bool,
}

impl Entry {
    fn new(compound: &Compound, body: OnceLock<StructBody>) -> Entry {
        Entry { compound: compound.clone(), body, properties: OnceLock::new(), layout: OnceLock::new() }
    }
}

impl Borrow<Compound> for Entry {
    fn borrow(&self) -> &Compound {
        &self.compound
    }
}

/// The compound types of one module, and the data layout that sizes them.
#[derive(Clone, Default)]
pub struct Types {
    entries: Interner<Entry>,
    layout: DataLayout,
}

impl Types {
    /// The type for `compound`, added if it is new.
    pub fn intern(&self, compound: &Compound) -> Type {
        Type::of_entry(compound, self.entries.intern(compound, || Entry::new(compound, OnceLock::new())))
    }

    /// How many compound types there are.
    pub fn count(&self) -> usize {
        self.entries.count()
    }

    /// `[len x element]`.
    pub fn array(&self, element: Type, len: u64) -> Type {
        self.intern(&Compound::Array { element, len })
    }

    /// `{ fields }`.
    pub fn structure(&self, fields: &[Type]) -> Type {
        self.intern(&Compound::Struct(StructBody { fields: fields.into(), packed: false }))
    }

    /// `result (params)`.
    pub fn function(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        self.intern(&Compound::Function(FunctionType { result, params: params.into(), variadic }))
    }

    pub(super) fn entry(&self, ty: Type) -> Option<&Entry> {
        ty.entry_index().map(|index| self.entries.get(index))
    }

    /// The parts of an array, struct, function or target type.
    pub fn compound(&self, ty: Type) -> Option<&Compound> {
        self.entry(ty).map(|entry| &entry.compound)
    }

    /// Gives a named struct its body. Returns false if it has one already.
    pub fn set_body(&self, ty: Type, body: StructBody) -> bool {
        self.entry(ty).is_some_and(|entry| entry.body.set(body).is_ok())
    }

    /// The fields of a struct that is not opaque.
    pub fn struct_body(&self, ty: Type) -> Option<&StructBody> {
        let entry = self.entry(ty)?;
        match &entry.compound {
            Compound::Struct(body) => Some(body),
            _ => entry.body.get(),
        }
    }

    /// An array's element type and length.
    pub fn as_array(&self, ty: Type) -> Option<(Type, u64)> {
        match *self.compound(ty)? {
            Compound::Array { element, len } => Some((element, len)),
            _ => None,
        }
    }

    /// A function type's parts.
    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        match self.compound(ty)? {
            Compound::Function(function) => Some(function),
            _ => None,
        }
    }

    /// How many elements an array, struct or vector has.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Vector { len, .. } => Some(len.into()),
            TypeKind::Array => self.as_array(ty).map(|(_, len)| len),
            _ => self.struct_body(ty).map(|body| body.fields.len() as u64),
        }
    }

    /// The type of element `index` of an array, struct or vector. Only a struct's index is checked.
    pub fn element(&self, ty: Type, index: u64) -> Option<Type> {
        match ty.kind() {
            TypeKind::Vector { element, .. } => Some(element),
            TypeKind::Array => self.as_array(ty).map(|(element, _)| element),
            _ => self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// Whether a value of `ty` takes a known amount of memory. Ask only once every named struct has its body.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        self.properties(ty).sized
    }

    /// Whether `ty`, or any element or field within it, passes `test`.
    pub fn contains(&self, ty: Type, test: &impl Fn(Type) -> bool) -> bool {
        self.search(ty, test, &mut HashSet::new())
    }

    /// A struct with several aggregates in it is entered once, or a type that doubles at each level would take for ever.
    fn search(&self, ty: Type, test: &impl Fn(Type) -> bool, entered: &mut HashSet<Type>) -> bool {
        if test(ty) {
            return true;
        }
        let Some(StructBody { fields, .. }) = self.struct_body(ty) else {
            return self.as_array(ty).is_some_and(|(element, _)| self.search(element, test, entered));
        };
        let branches = fields.iter().filter(|field| field.is_aggregate()).nth(1).is_some();
        (!branches || entered.insert(ty)) && fields.iter().any(|&field| self.search(field, test, entered))
    }

    /// Whether `ty` is a `target(...)` type, or holds one.
    pub fn holds_target(&self, ty: Type) -> bool {
        self.properties(ty).target
    }

    /// Whether `ty` is a scalable vector, or holds one.
    pub fn holds_scalable(&self, ty: Type) -> bool {
        self.properties(ty).scalable
    }

    #[inline]
    fn properties(&self, ty: Type) -> Properties {
        match self.entry(ty) {
            Some(entry) => *entry.properties.get_or_init(|| self.compound_properties(ty, &entry.compound)),
            None => Properties { sized: ty.is_sized_primitive(), scalable: ty.is_scalable(), target: false },
        }
    }

    fn compound_properties(&self, ty: Type, compound: &Compound) -> Properties {
        match (compound, self.struct_body(ty)) {
            (Compound::Array { element, .. }, _) => self.properties(*element),
            (Compound::Target { .. }, _) => Properties { sized: true, scalable: false, target: true },
            (_, Some(body)) => {
                let scalable = body.fields.iter().any(|&field| self.holds_scalable(field));
                let uniform = || body.fields.iter().all(|&field| field == body.fields[0]);
                let sized = body.fields.iter().all(|&field| self.is_sized(field)) && (!scalable || uniform());
                Properties { sized, scalable, target: body.fields.iter().any(|&field| self.holds_target(field)) }
            }
            _ => Properties { sized: false, scalable: false, target: false },
        }
    }

    pub(super) fn freeze(&mut self) {
        self.entries.freeze();
    }

    /// The layout that sizes and offsets are computed under.
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// Replaces the layout, and forgets the sizes computed under the old one. Every type keeps its identity.
    pub fn set_layout(&mut self, layout: DataLayout) {
        let entries = Interner::default();
        for (_, old) in self.entries.iter() {
            entries.intern(&old.compound, || Entry::new(&old.compound, old.body.clone()));
        }
        *self = Types { entries, layout };
        self.freeze();
    }
}
