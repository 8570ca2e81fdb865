//! Passes over the low-level IR, for what only shows once addresses and wide values are spelled out.

use super::lir::Func;
use super::{Flow, Isa};
use crate::diagnostic::Timer;

/// Improves `func` if `enabled`, and returns its final control flow.
pub fn run(func: &mut Func, _isa: &dyn Isa, _enabled: bool, timer: &mut Timer) -> Flow {
    let flow = Flow::new(func);
    timer.lap("analyze control flow");
    flow
}
