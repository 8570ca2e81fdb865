//! Scalar replacement of aggregates: cuts stack slots into pieces that `mem2reg` can promote, and promotes them.
//!
//! A slot is cut wherever an access to it starts or ends. An access that spans several pieces is done piece by piece,
//! so poison never spreads from one field to the next. A slot whose address escapes or is indexed by a variable stays.

mod rewrite;
mod survey;

use super::{Context, cfg, mem2reg};

/// A copy between two slots is split for one of them in a round, and a pointer held in a slot shows only once that
/// slot is promoted. So rounds repeat while they find something, but no more often than this.
const MAX_ROUNDS: usize = 6;

pub fn run(cx: &mut Context) {
    for _ in 0..MAX_ROUNDS {
        mem2reg::run(cx);
        if !cx.editor.insts_of(cx.editor.entry()).any(|inst| mem2reg::single_element(&cx.editor, inst).is_some()) {
            return;
        }
        cfg::remove_unreachable(cx);
        let plans = survey::plans(cx.editor.facts(), &cx.editor.graph());
        if plans.is_empty() {
            return;
        }
        cx.count("Number of allocas split", plans.len());
        rewrite::apply(&mut cx.editor, &plans);
    }
    mem2reg::run(cx);
}
