//! Facts about functions: control flow, dominators and loops.

mod dominators;
mod graph;

pub use dominators::Dominators;
pub use graph::Graph;
