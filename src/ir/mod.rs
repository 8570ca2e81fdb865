//! The in-memory form of LLVM IR.
//!
//! A [`Module`] holds what functions share, and is read through `&Module` from many threads at once; its tables of
//! types, symbols and attributes can grow through a shared reference. Ids in those tables depend on thread timing,
//! so nothing that reaches the output may be ordered by them. A [`Function`] owns everything else that it mentions,
//! constants included, in dense arenas.

mod apint;
mod attribute;
mod builder;
mod cast;
mod compound;
mod constant;
mod constrained;
mod convention;
mod denormal;
mod effects;
mod evaluate;
mod flags;
mod float;
mod function;
mod global;
mod instruction;
mod intern;
mod intrinsic;
mod keyword;
mod layout;
mod layout_choice;
mod metadata;
mod module;
mod prototype;
mod records;
mod release;
mod remap;
mod requests;
mod sizes;
mod types;
mod typing;
mod value;

pub use apint::*;
pub use attribute::*;
pub use builder::*;
pub use cast::*;
pub use compound::*;
pub use constant::*;
pub use constrained::Constrained;
pub use convention::*;
pub use denormal::*;
pub use effects::*;
pub use evaluate::*;
pub use flags::*;
pub use float::*;
pub use function::*;
pub use global::*;
pub use instruction::*;
pub use intern::*;
pub use intrinsic::*;
pub(crate) use keyword::keywords;
pub use layout::*;
pub use metadata::*;
pub use module::*;
pub use prototype::*;
pub use records::*;
pub use release::*;
pub use remap::*;
pub use sizes::*;
pub use types::*;
pub use typing::*;
pub use value::*;
