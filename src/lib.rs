//! A toolchain for textual LLVM IR.
#![allow(dead_code)]

mod analysis;
mod codegen;
mod diagnostic;
mod ir;
mod target;
