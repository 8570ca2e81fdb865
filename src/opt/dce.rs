//! Dead code elimination: keeps what has an effect and what that needs, so dead cycles of phis go too.

use super::Context;
use crate::edit::Editor;
use crate::ir::Inst;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    /// The walk has gone by, and had found no use by then.
    Passed,
    Live,
}

pub fn run(cx: &mut Context) {
    sweep(cx);
}

/// Tells whether there was any dead code.
pub(super) fn sweep(cx: &mut Context) -> bool {
    let removed = remove_dead_code(&mut cx.editor);
    cx.log.count("Number of dead instructions removed", removed);
    removed > 0
}

/// Returns how many instructions went.
pub fn remove_dead_code(editor: &mut Editor) -> usize {
    let (facts, function) = (editor.facts(), &**editor);
    let mut marks = vec![Mark::Unseen; function.insts.len()];
    let mut unproven = Vec::new();
    let mut pending: Vec<Inst> = Vec::new();
    // Going backwards meets most uses before their definitions, which then need no look at their effects.
    for &block in function.order.iter().rev() {
        for inst in std::iter::successors(function.last(block), |&inst| function.previous(inst)) {
            let mark = &mut marks[inst.as_u32() as usize];
            if *mark == Mark::Unseen && facts.is_removable(inst) {
                *mark = Mark::Passed;
                unproven.push(inst);
                continue;
            }
            let mut next = Some(inst);
            while let Some(needed) = next {
                for used in function.operands(needed).iter().filter_map(|operand| operand.as_inst()) {
                    if std::mem::replace(&mut marks[used.as_u32() as usize], Mark::Live) == Mark::Passed {
                        pending.push(used);
                    }
                }
                next = pending.pop();
            }
        }
    }
    unproven.retain(|inst| marks[inst.as_u32() as usize] != Mark::Live);
    unproven.iter().for_each(|&dead| editor.erase_dead(dead));
    unproven.len()
}
