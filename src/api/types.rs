//! The types that casts work on, and the cast rules. Such types need no module, so the rules are pure functions.

use std::fmt;

use super::{CastOp, Error, FloatType};
use crate::ir;
use crate::text::{limits, type_text};

/// An integer, float or pointer type, or a vector of one. It displays as it is written in IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) ir::Type);

impl Type {
    /// `iN`
    ///
    /// # Panics
    /// If `bits` is 0 or above 2<sup>23</sup>.
    pub const fn int(bits: u32) -> Type {
        assert!(bits > 0 && bits <= limits::INTEGER_BITS, "an integer type has from 1 to 2^23 bits");
        Type(ir::Type::int(bits))
    }

    /// `float`, `double` and the other formats.
    pub const fn float(format: FloatType) -> Type {
        Type(ir::Type::float(format))
    }

    /// `ptr addrspace(N)`; address space 0 gives plain `ptr`.
    ///
    /// # Panics
    /// If `address_space` needs more than 24 bits.
    pub const fn pointer(address_space: u32) -> Type {
        assert!(address_space < 1 << 24, "an address space has 24 bits");
        Type(ir::Type::ptr(address_space))
    }

    /// `<N x element>`
    ///
    /// # Panics
    /// If `element` is a vector, or `lanes` is 0 or above the reader's limit.
    pub fn vector(element: Type, lanes: u32) -> Type {
        assert!(!element.0.is_vector(), "a vector's lanes are scalars");
        assert!(
            (1..=limits::VECTOR_LANES).contains(&lanes.into()),
            "a vector has from 1 to {} lanes",
            limits::VECTOR_LANES
        );
        Type(ir::Type::vector(element.0, lanes))
    }

    pub(super) fn wrap(ty: ir::Type) -> Option<Type> {
        let scalar = ty.scalar();
        (scalar.is_int() || scalar.is_float() || scalar.is_ptr()).then_some(Type(ty))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&type_text(&ir::Module::default(), self.0))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A module's `target datalayout`. The default stands for a module that has none, and so no known pointer width.
#[derive(Clone, Debug, Default)]
pub struct DataLayout(ir::DataLayout);

impl DataLayout {
    /// Reads a layout string, such as `E-p:32:32`.
    pub fn parse(text: &str) -> Result<DataLayout, Error> {
        ir::DataLayout::parse(text).map(DataLayout).map_err(Error::without_place)
    }
}

/// Whether `op` can convert `from` to `to`.
///
/// ```
/// use irc::{CastOp, Type, cast_is_valid};
/// assert!(cast_is_valid(CastOp::ZExt, Type::int(8), Type::int(32)));
/// assert!(!cast_is_valid(CastOp::ZExt, Type::int(32), Type::int(32)));
/// ```
pub fn cast_is_valid(op: CastOp, from: Type, to: Type) -> bool {
    ir::cast_is_valid(op, from.0, to.0)
}

/// Whether the cast is valid and leaves every bit as it is.
///
/// ```
/// use irc::{CastOp, DataLayout, Type, cast_is_no_op};
/// let layout = DataLayout::parse("E-p:32:32")?;
/// assert!(cast_is_no_op(CastOp::PtrToInt, Type::pointer(0), Type::int(32), &layout));
/// assert!(!cast_is_no_op(CastOp::PtrToInt, Type::pointer(0), Type::int(64), &layout));
/// # Ok::<(), irc::Error>(())
/// ```
pub fn cast_is_no_op(op: CastOp, from: Type, to: Type, layout: &DataLayout) -> bool {
    cast_is_valid(op, from, to) && ir::cast_is_no_op(op, from.0, to.0, &layout.0)
}

/// Whether the cast is valid and gives different results for different sources, so that another cast can undo it.
///
/// ```
/// use irc::{CastOp, DataLayout, FloatType, Type, cast_is_lossless};
/// let (float, layout) = (Type::float(FloatType::Float), DataLayout::default());
/// assert!(cast_is_lossless(CastOp::SiToFp, Type::int(16), float, &layout));
/// assert!(!cast_is_lossless(CastOp::SiToFp, Type::int(32), float, &layout));
/// ```
pub fn cast_is_lossless(op: CastOp, from: Type, to: Type, layout: &DataLayout) -> bool {
    cast_is_valid(op, from, to) && ir::cast_is_lossless(op, from.0, to.0, &layout.0)
}

/// The one cast that does what `first` and then `second` do, if both are valid and there is one. `types` are the
/// source, the type in between and the result. A `bitcast` from a type to itself means that the two cancel.
///
/// ```
/// use irc::{CastOp, DataLayout, Type, cast_pair};
/// let (types, layout) = ([8, 16, 64].map(Type::int), DataLayout::default());
/// assert_eq!(cast_pair(CastOp::ZExt, CastOp::SExt, types, &layout), Some(CastOp::ZExt));
/// assert_eq!(cast_pair(CastOp::SExt, CastOp::ZExt, types, &layout), None);
/// ```
pub fn cast_pair(first: CastOp, second: CastOp, types: [Type; 3], layout: &DataLayout) -> Option<CastOp> {
    let is_valid = cast_is_valid(first, types[0], types[1]) && cast_is_valid(second, types[1], types[2]);
    is_valid.then(|| ir::cast_pair(first, second, types.map(|ty| ty.0), &layout.0))?
}
