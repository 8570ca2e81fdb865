//! The library's public face: thin wrappers, so that the arenas and their indices stay private and free to change.
#![warn(missing_docs)]

mod build;
mod message;
mod module;
mod types;
mod walk;

pub use build::{Body, Builder, FunctionRef, Label, Value};
pub use message::{Error, Message};
pub use module::{CompileOptions, Module};
pub use types::{DataLayout, Type, cast_is_lossless, cast_is_no_op, cast_is_valid, cast_pair};
pub use walk::{Block, Function, Instruction};

pub use crate::ir::{BinaryOp, CastOp, FloatPredicate, FloatType, IntPredicate};
