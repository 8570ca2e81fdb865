//! A rule that is wrong on purpose, to show that proofs of folds can fail. Only tests have it.

use super::rule::{on, rule};
use super::{Fold, Folder, Node, Payoff, Rule};
use crate::ir::{CastOp, Function, Module, Value};

static CARELESS: Rule = rule!(careless_sext, on::SEXT, Merge, "sext x = zext x, if bit 0 of x is known to be clear");

/// It tests the wrong end of its operand, so it is right only where the sign bit is known to be clear as well.
fn careless_sext(cx: &mut Folder, cast: Node) -> Option<Value> {
    let source = cast.args[0];
    cx.known_bits(source).zeros.bit(0).then(|| cx.cast(CastOp::ZExt, source, cast.ty))
}

/// The records of the folds that the wrong rule would apply to `function`.
pub fn careless_folds(module: &Module, function: &mut Function) -> Vec<Fold> {
    let mut editor = crate::edit::Editor::new(module, function);
    let mut queue = super::Queue::new(&editor, 0);
    let mut folder = Folder::new(&mut editor, super::Tier::Casts, true);
    let mut folds = Vec::new();
    while let Some(root) = queue.next_to_visit(folder.function) {
        let node = folder.start(root).filter(|node| super::rule::root_of(node.op) == CARELESS.roots);
        let result = node.and_then(|node| folder.propose(&[&CARELESS], &node));
        folds.extend(result.and_then(|(_, result)| folder.record(&CARELESS, result)));
    }
    folds
}
