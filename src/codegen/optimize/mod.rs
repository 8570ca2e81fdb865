//! Passes over the low-level IR, for what only shows once addresses and wide values are spelled out.
//!
//! The input has been through a front end's optimiser or is not meant to be, so these passes repeat none of that work.

mod branches;
mod common;
mod counters;
mod dead;
mod extensions;
mod induction;
mod sink;

use super::lir::{self, Block, Builder, Func, Op, Value};
use super::{Control, Flow, Isa, regalloc};
use crate::diagnostic::Timer;

/// Improves `func` if `enabled`, and returns its final control flow. With `verify`, checks it before and after.
pub fn run(func: &mut Func, isa: &dyn Isa, enabled: bool, verify: bool, timer: &mut Timer) -> Control {
    let check = |func: &Func, phase: &str| {
        if verify && let Err(fault) = lir::verify(func, isa) {
            panic!("the low-level IR is broken after {phase}: {fault}");
        }
    };
    check(func, "legalisation");
    if !enabled {
        let control = match regalloc::can_allocate_locally(func) {
            true => Control::Plain(func.graph()),
            false => Control::Analyzed(Box::new(Flow::new(func))),
        };
        timer.lap("analyze control flow");
        return control;
    }
    let mut b = Builder::resume(std::mem::take(func), isa);
    let uses = dead::sweep(&mut b.func);
    extensions::sign_extend_loads(&mut b.func, &uses);
    branches::split_conditions(&mut b, &uses);
    branches::separate_early_returns(&mut b);
    let flow = Flow::new(&b.func);
    timer.lap("analyze control flow");
    extensions::narrow_params(&mut b.func, &flow);
    common::share_and_hoist(&mut b.func, &flow, isa);
    if induction::reduce_strength(&mut b, &flow) {
        dead::sweep(&mut b.func);
    }
    sink::sink(&mut b.func, &flow);
    induction::delay_increments(&mut b.func, &flow);
    counters::retire_old_values(&mut b, &flow);
    timer.lap("optimize");
    *func = b.func;
    check(func, "its passes");
    Control::Analyzed(Box::new(flow))
}

/// A table with an entry per node.
type PerValue<T> = cranelift_entity::SecondaryMap<Value, T>;

/// Records that `block` now holds `value`, and so its later results. Its line would make stepping jump about.
fn set_block(func: &mut Func, value: Value, block: Block) {
    func[value].origin = None.into();
    for index in 0..func.result_count(value).max(1) {
        func[value.result(index)].block = block;
    }
}

/// Whether code can go just before the end of `block` and be seen by all its successors.
fn has_open_end(func: &Func, block: Block) -> bool {
    func[func.terminator(block)].op != Op::Invoke
}
