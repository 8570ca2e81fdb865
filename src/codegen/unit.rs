//! What the compilation of every function of a module reads.

use std::collections::BTreeSet;

use crate::diagnostic::Sources;
use crate::ir::{GlobalId, Module};
use crate::machine::{Options, Symbols};

#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    pub options: &'a Options,
    /// The module's text.
    pub sources: &'a Sources,
    /// The functions that get the C convention, whichever they name.
    pub c_callees: &'a BTreeSet<GlobalId>,
}
