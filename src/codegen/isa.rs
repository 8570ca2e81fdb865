//! What the target-independent phases ask of a processor.

use super::lir::{Op, Ty};
use crate::ir::Align;

/// The facts that shape the low-level IR.
pub trait Isa: Sync {
    /// The type of an address.
    fn word(&self) -> Ty;

    /// The stack pointer's alignment at a call.
    fn stack_align(&self) -> Align;

    /// Whether floats live in registers of their own. If not, the low-level IR holds integers only.
    fn has_float_registers(&self) -> bool;

    /// Whether the 128-bit vector types exist.
    fn has_vector_registers(&self) -> bool;

    /// Whether only a store followed by a load needs a fence, and atomic read-modify-writes are full barriers.
    fn is_strongly_ordered(&self) -> bool;

    /// Whether the target selects the optional operation `op`. `ty` is the type of its result, or for a store or a
    /// comparison, of its first argument.
    fn is_legal(&self, op: Op, ty: Ty) -> bool;
}
