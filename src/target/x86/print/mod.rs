//! Prints real instructions, in AT&T's syntax or in Intel's.

pub mod att;
pub mod intel;
