//! The part of the back end that all targets share.

pub mod abi;
pub mod asm;
mod compile;
mod costs;
pub mod data;
pub mod debug;
mod exceptions;
mod flow;
mod frame;
mod isa;
mod layout;
pub mod legalize;
pub mod library;
pub mod lir;
mod lister;
mod machine;
pub mod mir;
mod optimize;
mod regalloc;
mod registers;
pub mod requests;
pub mod rewrite;
pub mod runtime;
mod select;
pub mod shadow_stack;
mod unit;

pub use abi::Abi;
pub use compile::compile;
pub use costs::{Costs, Goal};
pub use flow::{Control, Flow};
pub use frame::Frame;
pub use isa::{Held, Isa, Native};
pub use lister::Lister;
pub use machine::Machine;
pub use registers::{Reg, RegSet, RegisterFile};
pub use requests::{Requests, Subtarget, Subtargets};
pub use select::Selector;
pub use unit::Unit;

pub use crate::machine::{Dialect, Options};

/// A table whose first `len` entries exist from the start, so that filling it never has to grow it.
pub fn table<K: cranelift_entity::EntityRef, V: Clone + Default>(len: usize) -> cranelift_entity::SecondaryMap<K, V> {
    let mut table = cranelift_entity::SecondaryMap::new();
    table.resize(len);
    table
}
