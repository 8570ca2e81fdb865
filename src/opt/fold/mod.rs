//! Folding: a table of named rules, applied until none fires.
//!
//! A rule is a plain function that reads operands, asks for facts and builds its result, all through one [`Folder`].
//! What it builds is a proposal, which is kept only if it has the rule's [`Payoff`](rule::Payoff).

mod build;
mod commit;
#[cfg(test)]
mod faulty;
mod folder;
mod record;
mod rule;
mod rules;
mod uses;

#[cfg(test)]
pub use faulty::careless_folds;
use folder::{Folder, Node};
pub use record::{Fact, Fold};
pub use rule::Rule;
use rule::{Dispatch, Payoff};
pub use rules::rules;

use super::{Context, cfg, dce};
use crate::analysis::Graph;
use crate::ir::Block;

/// A fold requeues only its neighbours, so a sweep can miss what a change further off allows. Sweeps repeat until
/// one changes nothing, but no more often than this.
const MAX_SWEEPS: usize = 12;
/// A sweep applies at most this many folds for each instruction, so that it ends even if rules undo each other.
const FOLDS_PER_INSTRUCTION: usize = 16;

/// Applies every rule, and removes the code that this leaves dead or unreachable.
pub(super) fn combine(cx: &mut Context) {
    run(cx, Dispatch::all());
}

/// Applies the rules that build nothing.
pub(super) fn simplify(cx: &mut Context) {
    run(cx, Dispatch::simplifying());
}

fn run(cx: &mut Context, dispatch: &Dispatch) {
    for _ in 0..MAX_SWEEPS {
        let graph = cfg::prune(cx);
        dce::run(cx);
        if !sweep(cx, &graph, dispatch) {
            break;
        }
    }
}

/// Visits each instruction, definitions before uses, and again whenever a fold touches it. Tells whether any fired.
fn sweep(cx: &mut Context, graph: &Graph, dispatch: &Dispatch) -> bool {
    let blocks = graph.order().iter().map(|&node| Block::from_u32(node));
    let mut folder = Folder::new(cx.module, cx.function, blocks, cx.record_folds);
    let budget = FOLDS_PER_INSTRUCTION * folder.uses.queue_len();
    let mut applied = 0;
    while applied < budget
        && let Some(root) = folder.uses.next_to_visit(folder.function)
    {
        let Some(node) = folder.start(root) else { continue };
        for &rule in dispatch.rules_for(&node) {
            let Some(result) = folder.propose(rule, node) else { continue };
            cx.report.folds.extend(folder.record(rule, result));
            cx.report.count(cx.pass, rule.name, 1);
            folder.commit(result);
            applied += 1;
            break;
        }
    }
    applied > 0
}
