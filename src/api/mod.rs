//! The library's public face: wrappers, so that the arenas and their indices stay private and free to change.
#![warn(missing_docs)]

mod attribute;
mod build;
mod casts;
mod constant;
mod convert;
mod handles;
mod message;
mod module;
mod options;
mod read;
mod run;
mod target;
mod types;

pub use attribute::{Attribute, Place};
pub use build::{Body, Builder, CFunction, CType, Property};
pub use casts::{DataLayout, cast_is_lossless, cast_is_no_op, cast_is_valid, cast_pair};
pub use constant::Constant;
pub use handles::{FunctionRef, GlobalRef, Label, Value};
pub use message::{Error, Message};
pub use module::Module;
pub use options::{CompileOptions, LinkOptions};
pub use read::{Block, Function, Global, GlobalKind, Instruction, Kind, Loop, Operand, Parameter, SourceLine};
pub use run::{Datum, Host, HostError, Interpreter, Pointer, RunError, RunOptions};
pub use target::Target;
pub use types::{Type, TypeKind};

pub use crate::codegen::Dialect;
pub use crate::ir::{
    AtomicOrdering, AttrKind, BinaryOp, CallingConv, CastOp, ComdatKind, Flags, FloatPredicate, FloatType,
    IntPredicate, Linkage, RmwOp, TailKind, TlsModel, UnnamedAddr, Visibility,
};
pub use crate::run::FaultKind;
