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
pub(super) use folder::Folder;
use folder::Node;
use paths::Paths;
use queue::Queue;
pub use record::{Fact, Fold};
use rule::Payoff;
pub use rule::{Rule, Tier};
pub(super) use rules::min_max_predicate;
pub use rules::rules;

use super::{Context, cfg, dce, limits};
use crate::ir::Op;

/// Applies the rules of `tier` until none fires, and removes the code that this leaves dead or unreachable.
pub(super) fn run(cx: &mut Context, tier: Tier) {
    cfg::prune(cx);
    dce::run(cx);
    for _ in 0..limits::FOLD_ROUNDS {
        if !sweep(cx, tier, 0) {
            break;
        }
        let decided = cfg::prune(cx);
        if !dce::sweep(cx) && !decided {
            break;
        }
    }
}

/// Folds what a pass has added to a function that had `old` instructions, at far less cost than a walk over them all.
pub(super) fn run_on_new(cx: &mut Context, old: usize) {
    sweep(cx, Tier::Everyday, old);
    cfg::prune(cx);
}

/// Visits each instruction past the `old` ones, definitions before uses, and any again whenever a fold affects it. Tells
/// whether any fired.
fn sweep(cx: &mut Context, tier: Tier, old: usize) -> bool {
    let (graph, mut queue) = (cx.editor.graph(), Queue::new(&cx.editor, old));
    let mut folder = Folder::new(&mut cx.editor, tier, cx.log.options.record_folds);
    let budget = limits::FOLDS_PER_INSTRUCTION * queue.len();
    let (mut applied, mut paths) = (0, None::<Paths>);
    for _ in 0..limits::FOLD_ROUNDS {
        while applied < budget
            && let Some(root) = queue.next_to_visit(folder.function)
        {
            if let (Op::Phi, Some(paths)) = (folder.function[root].op, &mut paths)
                && let Some(value) = paths.only_incoming(folder.function, root)
            {
                queue.replace(folder.function, root, value);
                continue;
            }
            let Some(result) = folder.fold(root, &mut cx.log) else { continue };
            if paths.is_none() && result.as_const().is_some() && folder.steers(root) {
                paths = Some(Paths::new(&graph));
            }
            folder.all_built().rev().for_each(|new| queue.visit_next(new));
            queue.replace(folder.function, root, result);
            applied += 1;
        }
        queue.add_affected(folder.function);
    }
    applied > 0
}
