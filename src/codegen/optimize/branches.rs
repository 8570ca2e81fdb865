//! Changes to the control flow that make for cheaper branches and frames.

use super::PerValue;
use crate::codegen::lir::{Block, Builder, Edge, Func, Op, Slot, Ty, Value};

/// Whether `value` is a comparison, or a combination of them, that only its one user in `block` needs.
fn is_private_condition(func: &Func, uses: &PerValue<u8>, block: Block, value: Value, depth: u32) -> bool {
    let is_part = |&part: &Value| is_private_condition(func, uses, block, part, depth + 1);
    uses[value] == 1
        && func[value].block == block
        && match func[value].op {
            Op::Cmp(_) | Op::FCmp(_) | Op::CmpWide(_) => true,
            Op::And | Op::Or => {
                depth < 4
                    && func.args(value).iter().any(is_part)
                    && func.args(value).iter().all(|&part| func[part].known.ones == 1)
            }
            _ => false,
        }
}

/// Turns a branch on `a & b` or `a | b` into two branches, neither of which needs its condition in a register.
pub fn split_conditions(b: &mut Builder, uses: &PerValue<u8>) {
    let mut pending: Vec<(Block, Block)> =
        b.func.blocks.iter().filter(|(_, data)| data.edges.len() == 2).map(|(block, _)| (block, block)).collect();
    while let Some((block, original)) = pending.pop() {
        let branch = b.func.terminator(block);
        if !b.func[branch].op.is(Op::Branch) {
            continue;
        }
        let condition = b.func.arg(branch, 0);
        let op = b.func[condition].op;
        if !matches!(op, Op::And | Op::Or) || !is_private_condition(&b.func, uses, original, condition, 0) {
            continue;
        }
        let (first, second) = (b.func.arg(condition, 0), b.func.arg(condition, 1));
        let (edges, rest) = (b.func.blocks[block].edges.clone(), b.create_block());
        b.origin = b.func[branch].origin;
        b.switch_to(rest);
        b.branch(second, edges[0].clone(), edges[1].clone());
        // The first test alone decides for one edge, which keeps half of its weight.
        let (decided, open) = if op.is(Op::And) { (1, 0) } else { (0, 1) };
        let mut early = [edges[0].clone(), edges[1].clone()];
        early[decided].weight = edges[decided].weight.map(|weight| weight.div_ceil(2));
        early[open] = Edge { weight: edges[open].weight, ..Edge::new(rest, &[]) };
        b.switch_to(block);
        b.func.blocks[block].nodes.pop();
        let [if_true, if_false] = early;
        b.branch(first, if_true, if_false);
        pending.extend([(block, original), (rest, original)]);
    }
}

/// Gives the paths that return before any call their own return, so that they need not set up the frame.
pub fn separate_early_returns(b: &mut Builder) {
    let func = &b.func;
    let needs_frame = |&node: &Value| {
        let is_slot = |&arg: &Value| matches!(func[arg].op, Op::Slot(slot, _) if slot != Slot::INCOMING);
        matches!(func[node].op, Op::Call(_) | Op::Asm(_)) || func.args(node).iter().any(is_slot)
    };
    if func.blocks.len() < 3 || func.frame_pointer || func.blocks[Block::ENTRY].nodes.iter().any(needs_frame) {
        return;
    }
    let mut framed: Vec<bool> = func.blocks.values().map(|data| data.nodes.iter().any(needs_frame)).collect();
    let mut pending: Vec<Block> = func.blocks.keys().filter(|block| framed[block.as_u32() as usize]).collect();
    while let Some(block) = pending.pop() {
        let targets = func.blocks[block].edges.iter().map(|edge| edge.to);
        pending.extend(targets.filter(|to| !std::mem::replace(&mut framed[to.as_u32() as usize], true)));
    }
    let mut copies: Vec<(Block, Block)> = Vec::new();
    for block in (0..framed.len() as u32).filter(|&block| !framed[block as usize]).map(Block::from_u32) {
        for index in 0..b.func.blocks[block].edges.len() {
            let target = b.func.blocks[block].edges[index].to;
            let is_return =
                matches!(b.func.blocks[target].nodes[..], [only] if matches!(b.func[only].op, Op::Return(_)));
            if is_return && framed[target.as_u32() as usize] && b.func.labels.is_empty() && copies.len() < 4 {
                let known = copies.iter().find(|copy| copy.0 == target).copied();
                let (_, copy) = known.unwrap_or_else(|| *copies.push_mut((target, copy_return(b, target))));
                b.func.blocks[block].edges[index].to = copy;
            }
        }
    }
}

fn copy_return(b: &mut Builder, block: Block) -> Block {
    let (copy, old_params, node) = (b.create_block(), b.func.blocks[block].params.clone(), b.func.terminator(block));
    let mut args = b.func.args(node).to_vec();
    for old in old_params {
        let new = b.add_param(copy, b.ty(old));
        args.iter_mut().filter(|arg| **arg == old).for_each(|arg| *arg = new);
    }
    b.origin = b.func[node].origin;
    b.switch_to(copy);
    b.append(b.func[node].op, Ty::None, &args);
    copy
}
