//! Attributes of functions, calls, parameters and results.

use super::{AttrKind, Type};

/// An attribute, to build with or to match on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute {
    /// `nounwind`, `signext` and the others that are one word.
    Keyword(AttrKind),
    /// One with an argument, as that is written: `argmem: read` for `memory`, or `8` for `align`.
    Argument(AttrKind, String),
    /// `byval(T)`, `sret(T)` and their kin.
    Type(AttrKind, Type),
    /// `"key"="value"`, or a bare `"key"` if the value is empty.
    String(String, String),
}

impl From<AttrKind> for Attribute {
    fn from(kind: AttrKind) -> Attribute {
        Attribute::Keyword(kind)
    }
}

/// What part of a function or a call an attribute is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The function or the call as a whole.
    Function,
    /// What it returns.
    Result,
    /// The parameter or argument with this index, counted from 0.
    Parameter(usize),
}
