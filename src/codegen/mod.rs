//! The part of the back end that all targets share.

pub mod abi;
pub mod asm;
mod compile;
mod flow;
mod frame;
mod isa;
mod layout;
pub mod legalize;
pub mod library;
pub mod lir;
mod machine;
pub mod mir;
pub mod object;
mod optimize;
mod options;
mod regalloc;
mod registers;
pub mod requests;
pub mod runtime;
mod select;

pub use abi::Abi;
pub use compile::{Unit, compile};
pub use flow::Flow;
pub use frame::Frame;
pub use isa::Isa;
pub use machine::Machine;
pub use options::{Dialect, Options};
pub use registers::{Reg, RegSet, RegisterFile};
pub use requests::{Requests, Subtarget, Subtargets};
pub use select::Selector;

/// A table whose first `len` entries exist from the start, so that filling it never has to grow it.
pub fn table<K: cranelift_entity::EntityRef, V: Clone + Default>(len: usize) -> cranelift_entity::SecondaryMap<K, V> {
    let mut table = cranelift_entity::SecondaryMap::new();
    table.resize(len);
    table
}
