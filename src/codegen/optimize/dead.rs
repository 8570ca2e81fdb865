//! Removes the blocks, nodes and block parameters that nothing needs, cycles of them included.

use super::PerValue;
use crate::codegen::lir::{Block, Func, Op, Value};
use crate::codegen::table;

/// Returns how many uses each remaining value has, up to 255.
pub fn sweep(func: &mut Func) -> PerValue<u8> {
    let reachable = drop_unreachable(func);
    let mut uses = table::<Value, u8>(func.nodes.len());
    // The edge arguments of each parameter, as linked lists: a value, and the next entry's index plus one.
    let (mut first_arg, mut args) = (PerValue::<u32>::new(), Vec::<(Value, u32)>::new());
    let mut pending: Vec<Value> = Vec::with_capacity(func.nodes.len() / 2);
    for data in reachable.iter().map(|&block| &func.blocks[block]) {
        pending.extend(data.nodes.iter().filter(|&&node| func[node].op.has_effect()));
        for edge in &data.edges {
            for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                args.push((arg, first_arg[param]));
                first_arg[param] = args.len() as u32;
            }
        }
    }
    while let Some(value) = pending.pop() {
        let mut count = |used: Value| {
            uses[used] = uses[used].saturating_add(1);
            if uses[used] == 1 && !func[used].op.has_effect() {
                pending.push(used);
            }
        };
        func.args(value).iter().for_each(|&arg| count(arg));
        let mut link = if func[value].op.is(Op::Param) { first_arg[value] } else { 0 };
        while let Some(&(arg, next)) = link.checked_sub(1).map(|index| &args[index as usize]) {
            count(arg);
            link = next;
        }
    }
    for &block in &reachable {
        let (nodes, mut edges) = (&func.nodes, std::mem::take(&mut func.blocks[block].edges));
        func.blocks[block].nodes.retain(|&node| uses[node] > 0 || nodes[node].op.has_effect());
        for edge in edges.iter_mut().filter(|edge| !edge.args.is_empty()) {
            let mut params = func.blocks[edge.to].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| uses[param] > 0));
        }
        func.blocks[block].edges = edges;
    }
    reachable.iter().for_each(|&block| func.blocks[block].params.retain(|param| uses[*param] > 0));
    uses
}

/// Empties the blocks that cannot run, and lists the others.
fn drop_unreachable(func: &mut Func) -> Vec<Block> {
    let (mut reachable, mut is_reached) = (vec![Block::ENTRY], vec![false; func.blocks.len()]);
    is_reached[0] = true;
    let mut next = 0;
    while let Some(&block) = reachable.get(next) {
        let targets = func.blocks[block].edges.iter().map(|edge| edge.to);
        reachable.extend(targets.filter(|to| !std::mem::replace(&mut is_reached[to.as_u32() as usize], true)));
        next += 1;
    }
    for (data, _) in func.blocks.values_mut().zip(is_reached).filter(|&(_, is_reached)| !is_reached) {
        data.nodes.clear();
        data.edges.clear();
    }
    reachable
}
