//! A toolchain for textual LLVM IR.
#![allow(dead_code)]

mod analysis;
mod diagnostic;
mod ir;
