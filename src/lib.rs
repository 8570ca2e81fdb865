//! Reads, verifies, builds, changes, links and compiles textual LLVM IR, with no LLVM installed.
//!
//! ```
//! let text = "define i32 @widen(i8 %x) { %y = zext i8 %x to i32  ret i32 %y }";
//! let module = irc::Module::parse("widen.ll", text)?;
//! module.verify()?;
//! for function in module.functions() {
//!     for instruction in function.instructions() {
//!         println!("{} has a {}: {instruction}", function.name(), instruction.opcode());
//!     }
//! }
//! assert!(module.to_string().contains("  %y = zext i8 %x to i32\n"));
//! # Ok::<(), irc::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Parse, verify and print | [`Module`], and [`Error`] for what goes wrong |
//! | Read | [`Module::globals`], [`Module::functions`], and [`Instruction::kind`] to match on |
//! | Build | [`Builder`], [`Body`], [`Type`], [`Constant`], and [`Target`] for sizes |
//! | Call C with structs | [`Builder::declare_c`] |
//! | Fold casts, or run other passes | [`Module::fold`], [`Module::run_passes`] |
//! | Change code in a pass of your own | [`Module::run_pass`], [`Module::edit`] |
//! | Link | [`Module::link`] |
//! | Compile | [`Module::compile`], [`CompileOptions`] |
//! | Run, with functions of your own | [`Interpreter`], [`RunOptions`] |
//! | Ask about casts | [`cast_is_valid`], [`cast_is_no_op`], [`cast_is_lossless`], [`cast_pair`] |
//!
//! `docs/library.md` in the package is a guide, with a compiler and a pass as examples.

#![forbid(unsafe_code)]

mod analysis;
mod api;
mod buffer;
mod cc;
mod codegen;
mod describe;
mod diagnostic;
mod driver;
mod edit;
mod filecheck;
mod ir;
mod leftovers;
mod link;
mod lsp;
mod machine;
mod opt;
mod output;
mod program;
mod prove;
mod run;
mod target;
mod text;
mod verify;
mod warn;
mod wasm;
mod workers;

pub use api::*;

/// Runs the guide's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;

/// What the package's own binaries need. It is no part of the API, and any release may change it.
#[doc(hidden)]
pub mod internal {
    pub mod cc {
        pub use crate::cc::*;
    }

    pub mod codegen {
        pub use crate::codegen::library::hosted_source;
        pub use crate::machine::{CodeModel, Dialect, FramePointer, Options};
        pub use crate::target::forms::every_form;
    }

    pub mod driver {
        pub use crate::driver::*;
    }

    pub mod filecheck {
        pub use crate::filecheck::*;
    }

    pub mod leftovers {
        pub use crate::leftovers::{before_first, clear};
    }

    pub mod lsp {
        pub use crate::lsp::*;
    }

    pub mod opt {
        pub use crate::opt::*;
        pub use crate::verify::verify_function;
    }

    pub mod run {
        pub use crate::run::*;
    }

    pub mod wasm {
        pub use crate::wasm::*;
    }
}
