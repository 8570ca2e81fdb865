//! Makes what follows a counter's increment read the new value, so that the two can share a register.

use super::induction::{can_shift_access, redirect};
use super::{PerValue, has_open_end};
use crate::analysis::Loops;
use crate::codegen::lir::{Block, Builder, Func, Op, Value};
use crate::codegen::{Flow, table};

/// The longest block that gets an instruction to undo an increment.
const MAX_BLOCK_NODES: usize = 256;

/// A loop's parameter, and what a back edge passes to it.
#[derive(Clone, Copy)]
struct Counter {
    next: Value,
    step: i64,
    /// Whether the walk has passed `next`.
    is_advanced: bool,
    /// Whether some later use must have the old value anyway.
    is_pinned: bool,
}

/// The counters, if there are any.
fn find_counters(b: &Builder, flow: &Flow) -> Option<PerValue<Option<Counter>>> {
    let (func, mut counters) = (&b.func, None);
    for block in flow.order().filter(|&block| flow.loop_of(block) != Loops::ROOT) {
        for edge in func.blocks[block].edges.iter().filter(|edge| flow.loops.is_header(edge.to.as_u32())) {
            for (&next, &param) in edge.args.iter().zip(&func.blocks[edge.to].params) {
                if let Some((_, step)) = func.as_binary_int(next, Op::Add).filter(|&(old, _)| old == param)
                    && b.ty(param) == b.word
                    && has_open_end(func, func[next].block)
                {
                    let counters = counters.get_or_insert_with(|| table(func.nodes.len()));
                    counters[param] = Some(Counter { next, step, is_advanced: false, is_pinned: false });
                }
            }
        }
    }
    counters
}

/// The counter `value`, if it has been incremented on every way to the part of `block` that the walk is at.
fn advanced<'a>(
    func: &Func,
    flow: &Flow,
    counters: &'a mut PerValue<Option<Counter>>,
    value: Value,
    block: Block,
) -> Option<&'a mut Counter> {
    counters[value].as_mut().filter(|counter| counter.is_advanced && flow.dominates(func[counter.next].block, block))
}

/// Within the loop, only an access can take the new value, by changing its offset. After it, anything can subtract the step.
pub fn retire_old_values(b: &mut Builder, flow: &Flow) {
    let Some(mut counters) = find_counters(b, flow) else { return };
    let (func, mut uses) = (&b.func, Vec::new());
    for block in flow.order() {
        let data = &func.blocks[block];
        for &node in &data.nodes {
            for (index, &arg) in func.args(node).iter().enumerate().filter(|&(_, &arg)| func[arg].op.is(Op::Param)) {
                if let Some(counter) = advanced(func, flow, &mut counters, arg, block) {
                    let is_outside = !flow.loops.contains(flow.loop_of(func[arg].block), block.as_u32());
                    let can_subtract = is_outside && data.nodes.len() <= MAX_BLOCK_NODES;
                    counter.is_pinned |=
                        !(can_subtract || can_shift_access(func, node, index, counter.step.wrapping_neg()));
                    uses.push((node, index));
                } else if let Some(counter) = counters[arg].as_mut().filter(|counter| counter.next == node) {
                    counter.is_advanced = true;
                }
            }
        }
        for &arg in data.edges.iter().flat_map(|edge| &edge.args) {
            advanced(func, flow, &mut counters, arg, block).into_iter().for_each(|counter| counter.is_pinned = true);
        }
    }
    for (node, index) in uses {
        if let Some(counter) = counters[b.func.arg(node, index)].filter(|counter| !counter.is_pinned) {
            redirect(b, node, index, counter.next, counter.step.wrapping_neg());
        }
    }
}
