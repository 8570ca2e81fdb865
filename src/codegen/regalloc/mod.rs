//! Register allocation, in two steps. Unoptimised code has a quicker allocator, in [`local`].
//!
//! First a global plan gives long-lived values a *home* register in each loop, the most used first. Then one walk
//! over the code does the real allocation: it keeps values at home where it can, puts short-lived ones in the
//! registers left over, and evicts the value whose next use is farthest. The plan is only advice, so correctness
//! rests on the walk alone, and [`check`] verifies its result.
//!
//! A *position* is an instruction's index. A live range `a..b` holds its value after each instruction from `a` to
//! `b - 1`, so a value that dies at an instruction does not overlap one that the instruction defines.

mod borders;
mod boundary;
mod bundles;
mod check;
mod edges;
mod homes;
mod instruction;
mod liveness;
mod local;
mod moves;
mod occupancy;
mod pieces;
mod rewrite;
mod slots;
mod stores;
mod walker;

use super::lir::{Func, Origin};
use super::mir::{MachineOp, Mir};
use super::{Costs, Flow, RegisterFile};
use crate::analysis::Graph;
use crate::diagnostic::Timer;

pub use local::suits as can_allocate_locally;
pub use rewrite::strip;

/// What allocation needs besides the code.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub func: &'a Func,
    pub flow: &'a Flow,
    pub file: RegisterFile,
    pub costs: Costs,
    /// The size of an integer's spill slot.
    pub word_bytes: u32,
    /// Whether to keep callee-saved registers and spills off the paths that need no frame.
    pub shrink_wrap: bool,
    /// Whether to check the result, and panic if it is wrong.
    pub verify: bool,
}

/// Gives every operand a register; [`strip`] then removes the block parameters. Fails, with its origin, on an
/// instruction that needs more registers than there are, which only inline assembly can.
pub fn allocate<O: MachineOp>(mir: &mut Mir<O>, setting: Setting, timer: &mut Timer) -> Result<(), Origin> {
    let (live, mut bundles) = liveness::analyze(mir, setting.flow);
    if !setting.func.returns_twice {
        bundles.coalesce(mir, &live, setting.costs);
    }
    let homes = homes::plan(mir, setting, &live, &bundles);
    timer.lap("plan registers");
    let mut walker = walker::Walker::new(mir, setting, live, &bundles, &homes);
    for block in setting.flow.order() {
        walker.enter(block);
        walker.walk(block)?;
    }
    let edges = walker.connect_blocks();
    walker.rewrite(&edges);
    if setting.verify {
        check::check(mir);
    }
    timer.lap("allocate registers");
    Ok(())
}

/// Like [`allocate`], where [`can_allocate_locally`] holds. The blocks of `mir` are in the order of `graph`.
pub fn allocate_locally<O: MachineOp>(
    mir: &mut Mir<O>,
    func: &Func,
    graph: &Graph,
    file: RegisterFile,
    word_bytes: u32,
    verify: bool,
) {
    local::allocate(mir, func, graph, file, word_bytes);
    if verify {
        check::check(mir);
    }
}
