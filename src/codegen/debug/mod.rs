//! Follows a function's scopes and variables through the back end, beside its code and never in it.
//!
//! [`records`] turns the debug records into events over low-level values. Most variables of unoptimised code have one
//! place in the frame, and need no more. For the others, [`reaching`] finds which event holds at each IR instruction,
//! [`places`] finds where each value is in the allocated code, and [`trail`] joins the two into a location for each
//! machine instruction. The [`Tracer`] then replays those in the final order, and makes ranges of them.

pub mod expression;
mod join;
mod locate;
mod places;
mod reaching;
mod records;
mod scopes;
mod tracer;
mod trail;

pub use records::{Part, Variables};
pub use tracer::Tracer;
pub use trail::Trail;

/// The sweeps over the blocks after which an analysis gives up, and knows nothing where a block starts. A deep nest of
/// loops, or a long chain of cycles, can need one for each block.
const MAX_SWEEPS: usize = 64;
