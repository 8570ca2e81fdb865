//! What irc-cc does: it takes clang's command line, makes all the code itself, and leaves the rest to other programs.
//!
//! clang turns C and C++ into IR, and the system's driver preprocesses, assembles and links. Both get the user's flags
//! as they were given.

mod build;
mod builder;
mod front_end;
mod line;
mod programs;
mod settings;
mod unit;
mod wasm;

pub use build::build;
pub use builder::{Request, Stage};
pub use line::Line;
pub use programs::{Failed, print_clang_version};
