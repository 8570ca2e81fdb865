//! The O32 calling convention.

use crate::codegen::Abi;

/// O32, for one byte order and float ABI.
pub struct O32 {
    pub big_endian: bool,
    pub soft_float: bool,
}

impl Abi for O32 {}
