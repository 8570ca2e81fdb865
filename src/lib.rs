//! A toolchain for textual LLVM IR.
#![allow(dead_code)]

mod analysis;
mod codegen;
mod diagnostic;
mod driver;
mod filecheck;
mod ir;
mod opt;
mod prove;
mod target;
mod text;
mod verify;
mod wasm;

/// What the package's own binaries need. It is no part of the API, and any release may change it.
#[doc(hidden)]
pub mod internal {
    pub mod codegen {
        pub use crate::codegen::library::hosted_source;
        pub use crate::codegen::{Dialect, Options};
    }

    pub mod driver {
        pub use crate::driver::*;
    }

    pub mod filecheck {
        pub use crate::filecheck::*;
    }

    pub mod opt {
        pub use crate::opt::*;
        pub use crate::verify::verify_function;
    }

    pub mod wasm {
        pub use crate::wasm::*;
    }
}
