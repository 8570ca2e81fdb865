//! Constants, as trees that belong to no module.

use super::{CastOp, Type};

/// A constant, to build with or to match on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// An integer. It is wrapped to its type when built, and is signed when read, but `true` is 1.
    Int(Type, i128),
    /// A float, rounded to its type when built.
    Float(Type, f64),
    /// A float by its encoding. A NaN, and any format but `float` and `double`, is read as this.
    Bits(Type, u128),
    /// `null`, or `zeroinitializer` of any type.
    Zero(Type),
    /// `undef`
    Undef(Type),
    /// `poison`
    Poison(Type),
    /// An array of `i8`.
    Bytes(Vec<u8>),
    /// An array, struct or vector of this type, with each of its elements.
    Aggregate(Type, Vec<Constant>),
    /// A vector of this type that has one value in every lane.
    Splat(Type, Box<Constant>),
    /// The address of the function or variable of this name, which has no `@`.
    Address(String),
    /// `getelementptr` over this type: a pointer, then the indices.
    ElementPointer(Type, Vec<Constant>),
    /// `ptrtoint`, `inttoptr`, `trunc`, `bitcast` or `addrspacecast`, to this type.
    Cast(CastOp, Box<Constant>, Type),
    /// Any other constant, with its text. These can be read, but not built.
    Other(Type, String),
}

impl Constant {
    /// The null `ptr`.
    pub const NULL: Constant = Constant::Zero(Type::PTR);

    /// `text` with a zero byte after it, as C has it.
    pub fn string(text: &str) -> Constant {
        Constant::Bytes([text.as_bytes(), &[0]].concat())
    }

    /// The address of `@name`.
    pub fn address(name: &str) -> Constant {
        Constant::Address(name.into())
    }
}
