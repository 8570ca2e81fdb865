//! Dead code elimination: keeps what has an effect and what that needs, so dead cycles of phis go too.

use super::Context;
use super::aliases::Aliases;
use crate::ir::{Inst, Op};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    /// The walk has gone by, and had found no use by then.
    Passed,
    Live,
}

pub fn run(cx: &mut Context) {
    remove_dead_code(cx);
}

/// Tells whether there was any.
pub fn remove_dead_code(cx: &mut Context) -> bool {
    let (facts, function) = (cx.facts(), &*cx.function);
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
            let mut next = Some(inst).filter(|_| !matches!(function[inst].op, Op::Debug(_)));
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
    // Only a debug record can still mention what is dead.
    if cx.function.records.is_empty() {
        unproven.iter().for_each(|&dead| cx.function.remove(dead));
    } else {
        let mut aliases = Aliases::default();
        unproven.iter().for_each(|&dead| aliases.discard(cx.function, dead));
        aliases.apply(cx.function);
    }
    cx.count("Number of dead instructions removed", unproven.len());
    !unproven.is_empty()
}
