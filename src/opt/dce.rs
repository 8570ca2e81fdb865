//! Dead code elimination: keeps what has an effect and what that needs, so dead cycles of phis go too.

use super::Context;
use super::aliases::Aliases;
use crate::ir::{Inst, Op};

pub fn run(cx: &mut Context) {
    remove_dead_code(cx);
}

/// Tells whether there was any.
pub fn remove_dead_code(cx: &mut Context) -> bool {
    let (facts, function) = (cx.facts(), &*cx.function);
    let mut live = vec![false; function.insts.len()];
    let mut unproven = Vec::new();
    let mut pending: Vec<Inst> = Vec::new();
    // Going backwards meets most uses before their definitions, which then need no look at their effects.
    for &block in function.order.iter().rev() {
        for inst in std::iter::successors(function.last(block), |&inst| function.previous(inst)) {
            if live[inst.as_u32() as usize] || matches!(function[inst].op, Op::Debug(_)) {
                continue;
            }
            if facts.is_removable(inst) {
                unproven.push(inst);
                continue;
            }
            pending.push(inst);
            while let Some(needed) = pending.pop() {
                if !std::mem::replace(&mut live[needed.as_u32() as usize], true) {
                    pending.extend(function.operands(needed).iter().filter_map(|operand| operand.as_inst()));
                }
            }
        }
    }
    unproven.retain(|inst| !live[inst.as_u32() as usize]);
    let mut aliases = Aliases::default();
    unproven.iter().for_each(|&dead| aliases.discard(cx.function, dead));
    aliases.apply(cx.function);
    cx.count("Number of dead instructions removed", unproven.len());
    !unproven.is_empty()
}
