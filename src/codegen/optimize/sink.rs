//! Moves a value down to the block that dominates its uses, where that block runs less often.

use super::{PerValue, set_block};
use crate::codegen::Flow;
use crate::codegen::lir::{Block, Func, Op, Value};
use crate::codegen::table;

pub fn sink(func: &mut Func, flow: &Flow) {
    if flow.order().len() == 1 {
        return;
    }
    // The block that dominates the uses seen so far, and the nodes bound for each block, the last first.
    let mut needed_in = table::<Value, Option<Block>>(func.nodes.len());
    let mut arrivals: Vec<(Block, Value)> = Vec::new();
    let note = |needed_in: &mut PerValue<Option<Block>>, func: &Func, value: Value, block: Block| {
        let value = if func[value].op.is(Op::Result) { func.arg(value, 0) } else { value };
        let home = func[value].block;
        let common = |other: Block| {
            if other == home || other == block {
                other
            } else {
                Block::from_u32(flow.dominators.common(other.as_u32(), block.as_u32()))
            }
        };
        if !func[value].op.is_floating() && !func[value].op.is(Op::Param) {
            needed_in[value] = Some(if home == block { home } else { needed_in[value].map_or(block, common) });
        }
    };
    for block in flow.order().rev() {
        func.blocks[block]
            .edges
            .iter()
            .flat_map(|edge| &edge.args)
            .for_each(|&arg| note(&mut needed_in, func, arg, block));
        let mut nodes = std::mem::take(&mut func.blocks[block].nodes);
        let (mut kept, mut is_memory_settled) = (nodes.len(), true);
        for index in (0..nodes.len()).rev() {
            let (node, op) = (nodes[index], func[nodes[index]].op);
            if needed_in[node].is_none() && !op.has_effect() {
                continue;
            }
            // An increment that comes after the last use of the old value can take over its register.
            let is_increment = func.as_binary_int(node, Op::Add).is_some_and(|(old, _)| func[old].op.is(Op::Param));
            let limit = if is_increment { 1.01 } else { 0.9 };
            let can_move = |to: Block| {
                op.is_pure()
                    || matches!(op, Op::Load(mem) if !mem.volatile)
                        && is_memory_settled
                        && flow.predecessors(to).eq([block])
            };
            let target = needed_in[node]
                .filter(|&to| to != block && flow.frequency(to) < limit * flow.frequency(block) && can_move(to));
            let target = target.filter(|&to| {
                flow.loops.contains(flow.loop_of(to), block.as_u32())
                    == flow.loops.contains(flow.loop_of(block), to.as_u32())
                    || is_cheap_to_move(func, node)
            });
            is_memory_settled &= !op.has_effect() || index + 1 == nodes.len();
            func.args(node).iter().for_each(|&arg| note(&mut needed_in, func, arg, target.unwrap_or(block)));
            if let Some(target) = target {
                set_block(func, node, target);
                arrivals.push((target, node));
            } else {
                kept -= 1;
                nodes[kept] = node;
            }
        }
        nodes.drain(..kept);
        func.blocks[block].nodes = nodes;
    }
    arrivals.sort_by_key(|&(block, _)| block);
    for group in arrivals.chunk_by(|a, b| a.0 == b.0) {
        let block = group[0].0;
        let start = usize::from(matches!(func[func.blocks[block].nodes[0]].op, Op::Receive(_)));
        func.blocks[block].nodes.splice(start..start, group.iter().rev().map(|&(_, node)| node));
    }
}

/// Whether moving `node` across a loop's border leaves no more values live there than before.
fn is_cheap_to_move(func: &Func, node: Value) -> bool {
    func.args(node).iter().filter(|&&arg| !func[arg].op.is_floating()).count() <= 1
}
