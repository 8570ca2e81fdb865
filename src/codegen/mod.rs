//! The part of the back end that all targets share.

mod isa;
pub mod lir;
mod options;
mod registers;

pub use isa::Isa;
pub use options::{Dialect, Options};
pub use registers::{Reg, RegSet, RegisterFile};
