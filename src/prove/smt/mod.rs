//! Formulas over bit vectors and floats, and the solver that decides them. Nothing here knows about instructions.

mod guess;
mod operators;
mod rounding;
mod script;
mod search;
mod simplify;
mod solver;
mod term;

pub use search::{Outcome, search};
pub use solver::{Solver, SolverError};
pub use term::{Choice, Marks, Origin, Sort, Term, Terms};
