//! What the target-independent phases ask of a processor.

use super::lir::{Op, Ty};
use crate::ir::{Align, GlobalId, Module};
use crate::machine::Symbols;

/// How an argument or a result of a [`Native`] is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    /// A vector's type only gives its size. An integer may be narrower than the register.
    Register(Ty),
    Address,
    /// An integer constant.
    Immediate,
    /// A condition, which holds if the integer is not zero.
    Flag,
}

/// An intrinsic that is one node.
pub struct Native {
    pub op: Op,
    pub params: Vec<Held>,
    /// In the order of the fields that it returns. An `i64` may be two `I32`, the low one first.
    pub results: Vec<Held>,
    /// Whether its vectors fill two registers each, and it is one node for each half.
    pub is_doubled: bool,
}

/// The facts that shape the low-level IR.
pub trait Isa: Sync {
    /// The type of an address.
    fn word(&self) -> Ty;

    /// The alignment that the stack is sure to have on entry.
    fn stack_align(&self) -> Align;

    /// The alignment that frames keep for their callees, which is no less.
    fn call_align(&self) -> Align {
        self.stack_align()
    }

    /// Whether `ty`, which is `F32` or `F64`, exists. If not, such floats are held as their encodings.
    fn has_float_registers(&self, ty: Ty) -> bool;

    /// The size of the widest vector types: 0, 16 or 32.
    fn vector_bytes(&self) -> u32;

    /// The target's own intrinsic `llvm.NAME`, or else what to add to the message that refuses it.
    fn native(&self, _name: &str) -> Result<Native, String> {
        Err(String::new())
    }

    /// Whether an address can add an index, scaled by up to 8, at no cost.
    fn has_scaled_addresses(&self) -> bool {
        true
    }

    /// Whether `caller` may end by jumping to `callee`, which is `None` if only known at run time.
    fn allows_sibling_call(
        &self,
        _module: &Module,
        _symbols: &Symbols,
        _caller: GlobalId,
        _callee: Option<GlobalId>,
    ) -> bool {
        true
    }

    /// Whether only a store followed by a load needs a fence, and atomic read-modify-writes are full barriers.
    fn is_strongly_ordered(&self) -> bool;

    /// Whether the target selects the optional operation `op`. `ty` is the type of its result, or for a store, a
    /// comparison or a scalar made from a vector, of its first argument.
    fn is_legal(&self, op: Op, ty: Ty) -> bool;
}
