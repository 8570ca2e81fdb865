//! The System V calling conventions of i386 and x86-64.

use crate::codegen::Abi;
use crate::codegen::lir::Ty;

/// The System V ABI for one word size.
pub struct SystemV {
    pub word: Ty,
}

impl Abi for SystemV {}
