//! Proves that one function refines another, or finds inputs on which it does not.
//!
//! [`encode`] turns each function into terms, [`refine`] asks the questions, and [`smt`] answers them with z3.
//! Whatever has no exact model ends as [`Verdict::Unknown`].

mod contract;
mod counterexample;
mod encode;
mod folds;
mod inputs;
mod pairs;
mod refine;
mod smt;

pub use folds::distinct_rewrites;
pub use inputs::Domain;
pub use pairs::{Definitions, pairs_between, pairs_within};
pub use refine::{Prover, Side, Verdict};
pub use smt::SolverError;
