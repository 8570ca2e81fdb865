//! The part of the back end that all targets share.

pub mod abi;
pub mod asm;
mod isa;
pub mod legalize;
pub mod lir;
pub mod object;
mod options;
mod registers;
pub mod runtime;

pub use abi::Abi;
pub use isa::Isa;
pub use options::{Dialect, Options};
pub use registers::{Reg, RegSet, RegisterFile};
