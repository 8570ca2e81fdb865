//! What assembly files have in common on every target: symbols, sections, data, and exception and line tables.
//!
//! [`Symbols`] is computed once from the module's skeleton. Each function is then printed through its own [`Writer`],
//! on any thread, and the texts go between [`module_start`] and [`module_end`]. Each text names its own section, and
//! every label that irc invents is the private prefix followed by a digit, which no name from the input is.

mod address;
mod code_model;
mod data;
mod exceptions;
mod lines;
mod module;
mod names;
mod sections;
mod simulator;
mod style;
mod symbols;
mod text;
mod unit;
mod writer;

pub use code_model::CodeModel;
pub use data::Patch;
pub use exceptions::TypeTable;
pub use module::{module_end, module_start};
pub use simulator::{DATA_START, Image, listed_functions};
pub use style::Style;
pub use symbols::{Binding, Symbols, is_external};
pub use text::Text;
pub use writer::{FunctionText, Writer};
