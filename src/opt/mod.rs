//! The optimiser: the table of passes, the engines behind them, and the runner that takes a program through a list.

mod calls;
mod cfg;
mod conditions;
mod context;
mod dce;
mod flow;
mod fold;
mod forms;
mod inline;
mod limits;
mod lint;
mod loops;
mod memory;
mod module;
mod passes;
mod pipeline;
mod preview;
mod promote;
mod report;
mod runner;
mod show;
mod simplify;
mod stores;

use context::{Context, Goal, Log};
pub use context::{Options, Printing};
#[cfg(test)]
pub use fold::careless_folds;
pub use fold::{Fact, Fold, Rule, rules};
pub use forms::strip_debug::strip_debug;
pub use loops::vectorize::VectorUnit;
pub use passes::{PASSES, Pass};
pub use pipeline::Pipeline;
pub use preview::fold_value;
pub use report::Report;
pub use runner::{Next, Runner, Surveyed};

use crate::edit::Editor;
use crate::ir::{Function, Module, Op};

/// Removes what a front end that emits freely leaves behind: phis that merge one value, and dead code.
pub fn tidy(module: &Module, function: &mut Function) {
    let mut editor = Editor::new(module, function);
    let phis = editor.all_insts().filter(|&inst| editor[inst].op == Op::Phi).collect();
    editor.remove_trivial_phis(phis, |_| true);
    dce::remove_dead_code(&mut editor);
}
