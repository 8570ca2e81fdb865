//! The interpreter: runs a verified program with no help from the host, and stops where its behaviour is undefined.
//!
//! | Part | Job |
//! |---|---|
//! | `decode` | A function becomes steps over numbered slots, once |
//! | `quick` | Runs steps while nothing is unusual |
//! | `general`, `calls`, `eval` | Run any step, and decide what is poison or undefined |
//! | `memory` | Objects, and the bytes with what is known about them |
//! | `libc` | The host's functions, which the engine sees only through `host` |
//! | `report`, `trace`, `compare` | What the user is told |
//!
//! A check may miss a fault, but never accuses a sound program.

mod calls;
mod compare;
mod decode;
mod eval;
mod fault;
mod general;
mod globals;
mod host;
mod libc;
mod machine;
mod memory;
mod options;
mod quick;
mod report;
mod site;
mod start;
mod step;
mod trace;
mod unwind;
mod value;
mod varargs;

pub use compare::{Comparison, compare};
pub(crate) use eval::float::to_f64;
pub use fault::FaultKind;
pub(crate) use fault::{Fault, Flow, Halt};
pub(crate) use host::Reply;
pub use machine::Machine;
pub(crate) use memory::{Kind, Request};
pub use options::{Console, Options};
pub use report::{Ending, Stopped};
pub use start::with_run_layout;
pub(crate) use value::{Datum, Scalar, Slot, Slots, limbs};
