//! Folding: a table of named rules, applied until none fires.
//!
//! A rule is a plain function that reads operands, asks for facts and builds its result, all through one [`Folder`].
//! What it builds is a proposal, which is kept only if it has the rule's [`Payoff`](rule::Payoff).

mod ask;
mod build;
mod commit;
mod denormal;
#[cfg(test)]
mod faulty;
mod folder;
mod paths;
mod queue;
mod record;
mod rule;
mod rules;

#[cfg(test)]
pub use faulty::careless_folds;
use folder::{Folder, Node};
use paths::Paths;
pub use record::{Fact, Fold};
pub use rule::Rule;
use rule::{Dispatch, Payoff};
pub use rules::rules;

use super::{Context, cfg, dce};
use crate::ir::Op;

/// A fold queues only its neighbours at once. What it changes further off waits for another wave of visits, and a
/// loop that it cuts open for another sweep. There are no more of either than this.
const MAX_ROUNDS: usize = 12;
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
    cfg::prune(cx);
    dce::run(cx);
    for _ in 0..MAX_ROUNDS {
        if !sweep(cx, dispatch) {
            break;
        }
        let decided = cfg::prune(cx);
        if !dce::sweep(cx) && !decided {
            break;
        }
    }
}

/// Visits each instruction, definitions before uses, and again whenever a fold affects it. Tells whether any fired.
fn sweep(cx: &mut Context, dispatch: &Dispatch) -> bool {
    let (graph, mut folder) = (cx.editor.graph(), Folder::new(&mut cx.editor, cx.record_folds));
    let budget = FOLDS_PER_INSTRUCTION * folder.queue.len();
    let (mut applied, mut paths) = (0, None::<Paths>);
    for _ in 0..MAX_ROUNDS {
        while applied < budget
            && let Some(root) = folder.queue.next_to_visit(folder.function)
        {
            let Some(node) = folder.start(root) else { continue };
            if let (Op::Phi, Some(paths)) = (node.op, &mut paths)
                && let Some(value) = paths.only_incoming(folder.function, root)
            {
                folder.replace_root(value);
                continue;
            }
            let rules = dispatch.rules_for(&node, folder.has_nothing_to_match(node));
            let Some((rule, result)) = folder.propose(rules, &node) else { continue };
            cx.report.folds.extend(folder.record(rule, result));
            if cx.keep_counts {
                cx.report.count(cx.pass, rule.name, 1);
            }
            if paths.is_none() && result.as_const().is_some() && folder.steers(root) {
                paths = Some(Paths::new(&graph));
            }
            folder.commit(result);
            applied += 1;
        }
        folder.queue.add_affected(folder.function);
    }
    applied > 0
}
