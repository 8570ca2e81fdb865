//! Calling conventions: where the parts of arguments and results go.

/// A target's calling convention.
pub trait Abi: Sync {}
