//! The cast rules. The types that casts work on need no module, so the rules are pure functions.

use super::{CastOp, Error, Type};
use crate::ir;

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
    valid(op, from, to).is_some()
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
    valid(op, from, to).is_some_and(|(from, to)| ir::cast_is_no_op(op, from, to, &layout.0))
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
    valid(op, from, to).is_some_and(|(from, to)| ir::cast_is_lossless(op, from, to, &layout.0))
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
    let ((from, between), (_, to)) = (valid(first, types[0], types[1])?, valid(second, types[1], types[2])?);
    ir::cast_pair(first, second, [from, between, to], &layout.0)
}

fn valid(op: CastOp, from: Type, to: Type) -> Option<(ir::Type, ir::Type)> {
    from.plain().zip(to.plain()).filter(|&(from, to)| ir::cast_is_valid(op, from, to))
}
