//! Types that belong to no module, so that one needs no context to make and can be used in any.

use std::fmt;
use std::sync::LazyLock;

use super::FloatType;
use crate::ir::{self, Interner};
use crate::text::{limits, local_text, type_text};

/// A type. It is a small value that displays as it is written in IR, and two are equal when they are made alike.
///
/// Each distinct array, struct and function type is stored once, for the life of the process. Making a type never
/// fails: one that IR does not have, such as `i0`, is an error of the call that it is given to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(Repr);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Repr {
    Plain(ir::Type),
    /// In [`MADE`].
    Made(u32),
    Invalid(Flaw),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Flaw {
    Width,
    AddressSpace,
    Lanes,
    Lane,
    Part,
    Depth,
    Name,
}

/// Each with how deep it nests.
static MADE: LazyLock<Interner<(TypeKind, u32)>> = LazyLock::new(Interner::default);

/// What a [`Type`] is, for matching.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum TypeKind {
    /// `iN`
    Int(u32),
    /// `float`, `double` and the other formats.
    Float(FloatType),
    /// A pointer into this address space.
    Pointer(u32),
    /// `<N x element>`, or `<vscale x N x element>`.
    Vector { element: Type, lanes: u32, scalable: bool },
    /// `[N x element]`
    Array { element: Type, len: u64 },
    /// `{ fields }`, or `%name`.
    Struct { name: Option<String>, fields: Vec<Type>, packed: bool },
    /// A named struct whose fields are not known.
    Opaque(String),
    /// What a function takes and returns. A `result` of `None` is `void`.
    Function { result: Option<Type>, parameters: Vec<Type>, variadic: bool },
    /// `token`, a target's own type and the like, as written. These can be read, but not made.
    Other(String),
    /// What a constructor gives for a type that IR does not have, with the rule that it breaks.
    Invalid(&'static str),
}

impl Type {
    /// `i1`
    pub const BOOL: Type = Type::int(1);
    /// `i8`
    pub const I8: Type = Type::int(8);
    /// `i16`
    pub const I16: Type = Type::int(16);
    /// `i32`
    pub const I32: Type = Type::int(32);
    /// `i64`
    pub const I64: Type = Type::int(64);
    /// `float`
    pub const FLOAT: Type = Type::float(FloatType::Float);
    /// `double`
    pub const DOUBLE: Type = Type::float(FloatType::Double);
    /// `ptr`
    pub const PTR: Type = Type::pointer(0);

    /// `iN`, with from 1 to 2<sup>23</sup> bits.
    pub const fn int(bits: u32) -> Type {
        Type(if bits > 0 && bits <= limits::INTEGER_BITS {
            Repr::Plain(ir::Type::int(bits))
        } else {
            Repr::Invalid(Flaw::Width)
        })
    }

    /// `float`, `double` and the other formats.
    pub const fn float(format: FloatType) -> Type {
        Type(Repr::Plain(ir::Type::float(format)))
    }

    /// `ptr addrspace(N)`; address space 0 gives plain `ptr`.
    pub const fn pointer(address_space: u32) -> Type {
        Type(if address_space < 1 << 24 {
            Repr::Plain(ir::Type::ptr(address_space))
        } else {
            Repr::Invalid(Flaw::AddressSpace)
        })
    }

    /// `<N x element>`, of integers, floats or pointers.
    pub fn vector(element: Type, lanes: u32) -> Type {
        Type(match element.0 {
            Repr::Invalid(_) => element.0,
            _ if !(1..=limits::VECTOR_LANES).contains(&lanes.into()) => Repr::Invalid(Flaw::Lanes),
            Repr::Plain(lane) if !lane.is_vector() => Repr::Plain(ir::Type::vector(lane, lanes)),
            _ => Repr::Invalid(Flaw::Lane),
        })
    }

    /// `[N x element]`
    pub fn array(element: Type, len: u64) -> Type {
        Type::checked(TypeKind::Array { element, len })
    }

    /// `{ fields }`
    pub fn structure(fields: &[Type]) -> Type {
        Type::checked(TypeKind::Struct { name: None, fields: fields.into(), packed: false })
    }

    /// `<{ fields }>`, which has no padding.
    pub fn packed(fields: &[Type]) -> Type {
        Type::checked(TypeKind::Struct { name: None, fields: fields.into(), packed: true })
    }

    /// `%name = type { fields }`. A struct that points to its own kind holds a plain [`Type::PTR`].
    pub fn named(name: &str, fields: &[Type]) -> Type {
        Type::checked(TypeKind::Struct { name: Some(name.into()), fields: fields.into(), packed: false })
    }

    /// `%name = type opaque`, until the module meets a [`Type::named`] with that name.
    pub fn opaque(name: &str) -> Type {
        Type::checked(TypeKind::Opaque(name.into()))
    }

    /// What a function takes and returns. A `result` of `None` is `void`.
    pub fn function(result: Option<Type>, parameters: &[Type], variadic: bool) -> Type {
        Type::checked(TypeKind::Function { result, parameters: parameters.into(), variadic })
    }

    /// The type as a value to match on.
    pub fn kind(self) -> TypeKind {
        match self.0 {
            Repr::Made(index) => MADE.get(index).0.clone(),
            Repr::Plain(ty) => match ty.kind() {
                ir::TypeKind::Int(bits) => TypeKind::Int(bits),
                ir::TypeKind::Float(format) => TypeKind::Float(format),
                ir::TypeKind::Ptr(space) => TypeKind::Pointer(space),
                ir::TypeKind::Vector { element, len, scalable } => {
                    TypeKind::Vector { element: Type(Repr::Plain(element)), lanes: len, scalable }
                }
                _ => unreachable!("a plain type is a scalar or a vector"),
            },
            Repr::Invalid(flaw) => TypeKind::Invalid(match flaw {
                Flaw::Width => "an integer type has from 1 to 2^23 bits",
                Flaw::AddressSpace => "an address space has 24 bits",
                Flaw::Lanes => "a vector has from 1 to 2^24 lanes",
                Flaw::Lane => "a vector's lanes are integers, floats or pointers",
                Flaw::Part => "a function type is no element, field, parameter or result; use a pointer",
                Flaw::Depth => "a type nests no deeper than the limit of 256",
                Flaw::Name => "a struct's name is not empty, and holds no zero byte",
            }),
        }
    }

    fn checked(kind: TypeKind) -> Type {
        let flaw_in = |part: &Type| match part.0 {
            Repr::Invalid(flaw) => Some(flaw),
            Repr::Made(index) if matches!(MADE.get(index).0, TypeKind::Function { .. } | TypeKind::Other(_)) => {
                Some(Flaw::Part)
            }
            Repr::Made(index) => (MADE.get(index).1 + 2 >= limits::NESTING).then_some(Flaw::Depth),
            Repr::Plain(_) => None,
        };
        let flaw = match &kind {
            TypeKind::Struct { name: Some(name), .. } | TypeKind::Opaque(name)
                if name.is_empty() || name.contains('\0') =>
            {
                Some(Flaw::Name)
            }
            _ => kind.parts().find_map(flaw_in),
        };
        flaw.map_or_else(|| Type::made(kind), |flaw| Type(Repr::Invalid(flaw)))
    }

    pub(super) fn made(kind: TypeKind) -> Type {
        let depth_of = |part: &Type| if let Repr::Made(index) = part.0 { MADE.get(index).1 } else { 0 };
        let depth = 1 + kind.parts().map(depth_of).max().unwrap_or(0);
        let entry = (kind, depth);
        Type(Repr::Made(MADE.intern(&entry, || entry.clone())))
    }

    /// A scalar or a vector, which means the same in every module.
    pub(super) fn of_plain(ty: ir::Type) -> Option<Type> {
        let scalar = ty.scalar();
        (scalar.is_int() || scalar.is_float() || scalar.is_ptr()).then_some(Type(Repr::Plain(ty)))
    }

    pub(super) fn plain(self) -> Option<ir::Type> {
        if let Repr::Plain(ty) = self.0 { Some(ty) } else { None }
    }
}

impl TypeKind {
    fn parts(&self) -> impl Iterator<Item = &Type> {
        let (first, rest): (Option<&Type>, &[Type]) = match self {
            TypeKind::Array { element, .. } => (Some(element), &[]),
            TypeKind::Struct { fields, .. } => (None, fields),
            TypeKind::Function { result, parameters, .. } => (result.as_ref(), parameters),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(plain) = self.plain() {
            return out.write_str(&type_text(&ir::Module::default(), plain));
        }
        let list = |types: &[Type], last: Option<&str>| {
            types.iter().map(Type::to_string).chain(last.map(String::from)).collect::<Vec<_>>().join(", ")
        };
        match self.kind() {
            TypeKind::Array { element, len } => write!(out, "[{len} x {element}]"),
            TypeKind::Struct { name: Some(name), .. } | TypeKind::Opaque(name) => {
                out.write_str(&local_text(name.as_bytes()))
            }
            TypeKind::Struct { fields, packed, .. } => {
                let braces = if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", list(&fields, None)) };
                if packed { write!(out, "<{braces}>") } else { out.write_str(&braces) }
            }
            TypeKind::Function { result, parameters, variadic } => {
                let result = result.map_or("void".into(), |result| result.to_string());
                write!(out, "{result} ({})", list(&parameters, variadic.then_some("...")))
            }
            TypeKind::Other(text) => out.write_str(&text),
            _ => out.write_str("<invalid type>"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
