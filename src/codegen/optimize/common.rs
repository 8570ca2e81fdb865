//! Computes equal values once, and moves what a loop does not change out of it.
//!
//! Both make values live longer, which costs more than one instruction if it takes them across a call. So a cheap
//! value is shared or hoisted only where no call is in the way.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::extensions::is_redundant;
use super::{has_open_end, set_block};
use crate::analysis::Loops;
use crate::codegen::lir::{Block, Func, NativeKind, Op, Value};
use crate::codegen::{Flow, Isa};

struct Numbering<'a> {
    func: &'a mut Func,
    flow: &'a Flow,
    /// Whether an address can scale and add an index for free.
    has_address_modes: bool,
    replacement: Vec<Value>,
    /// Each available value, and how many calls came before it in the order.
    available: HashTable<(Value, u32)>,
    calls: u32,
    /// How often each loop calls something, inner loops included.
    loop_calls: Vec<f32>,
}

pub fn share_and_hoist(func: &mut Func, flow: &Flow, isa: &dyn Isa) {
    let mut loop_calls = vec![0.0; flow.loops.loops.len()];
    for block in flow.order().filter(|&block| flow.loop_of(block) != Loops::ROOT) {
        let calls = func.blocks[block].nodes.iter().filter(|&&node| matches!(func[node].op, Op::Call(_))).count();
        loop_calls[flow.loop_of(block) as usize] += calls as f32 * flow.frequency(block);
    }
    for id in (1..loop_calls.len()).rev() {
        loop_calls[flow.loops.loops[id].parent as usize] += loop_calls[id];
    }
    // Growing the table would hash every value again, each a cache miss in a large function.
    let pure = flow.order().flat_map(|block| &func.blocks[block].nodes).filter(|&&node| func[node].op.is_pure());
    let (replacement, available) = (func.nodes.keys().collect(), HashTable::with_capacity(pure.count()));
    let mut numbering = Numbering {
        func,
        flow,
        has_address_modes: isa.has_scaled_addresses(),
        replacement,
        available,
        calls: 0,
        loop_calls,
    };
    flow.order().for_each(|block| numbering.block(block));
    let Numbering { func, replacement, .. } = numbering;
    for block in flow.order() {
        let args = func.blocks[block].edges.iter_mut().flat_map(|edge| &mut edge.args);
        args.for_each(|arg| *arg = replacement[arg.as_u32() as usize]);
    }
    if let Some(variables) = &mut func.variables {
        variables.replacements = replacement;
    }
}

impl Numbering<'_> {
    fn block(&mut self, block: Block) {
        let mut nodes = std::mem::take(&mut self.func.blocks[block].nodes);
        // What follows an invoked call does not happen on the way to its landing pad.
        let mut is_skippable = false;
        nodes.retain(|&node| {
            self.func.args_mut(node).iter_mut().for_each(|arg| *arg = self.replacement[arg.as_u32() as usize]);
            let op = self.func[node].op;
            if let Op::Call(id) = op {
                self.calls += 1;
                is_skippable |= self.func.calls[id].invoked;
            }
            if is_redundant(self.func, node) {
                self.replacement[node.as_u32() as usize] = self.func.arg(node, 0);
                return false;
            }
            !op.is_pure() || is_skippable || self.keeps_its_place(node, block)
        });
        self.func.blocks[block].nodes = nodes;
    }

    /// Replaces `node` by an earlier one, or else makes it available, perhaps from an earlier block.
    fn keeps_its_place(&mut self, node: Value, block: Block) -> bool {
        let func = &*self.func;
        let key = |value: Value| (func[value].op, func[value].ty, func.args(value));
        let hash = |value: Value| FixedState::default().hash_one(key(value));
        let entry = self.available.entry(hash(node), |&(other, _)| key(other) == key(node), |&(other, _)| hash(other));
        let (earlier, calls) = entry.or_insert((node, self.calls)).into_mut();
        let is_worth_sharing = match func[node].op {
            Op::Cmp(_) | Op::FCmp(_) | Op::CmpWide(_) | Op::Native(_, NativeKind::Condition) => {
                func[*earlier].block == block && *calls == self.calls
            }
            op => *calls == self.calls || is_costly(op),
        };
        if *earlier != node && is_worth_sharing && self.flow.dominates(func[*earlier].block, block) {
            for index in 0..func.result_count(node) {
                self.replacement[node.result(index).as_u32() as usize] = earlier.result(index);
            }
            return false;
        }
        (*earlier, *calls) = (node, self.calls);
        let Some(outside) = self.hoisting_target(node, block) else { return true };
        set_block(self.func, node, outside);
        let nodes = &mut self.func.blocks[outside].nodes;
        nodes.insert(nodes.len() - 1, node);
        false
    }

    /// The block just before the innermost loop, if `node` can be computed there and that pays.
    fn hoisting_target(&self, node: Value, block: Block) -> Option<Block> {
        let (func, loops, id) = (&*self.func, &self.flow.loops, self.flow.loop_of(block));
        if id == Loops::ROOT || func.args(node).iter().any(|&arg| loops.contains(id, func[arg].block.as_u32())) {
            return None;
        }
        let op = func[node].op;
        let is_free = match op {
            Op::Cmp(_) | Op::FCmp(_) | Op::CmpWide(_) | Op::Narrow => true,
            // What reads a cast vector can leave the loop only after the cast has.
            Op::Bitcast => !func[node].ty.is_vector(),
            Op::Shl => self.has_address_modes && func.as_int(func.arg(node, 1)).is_some_and(|count| count <= 3),
            _ => false,
        };
        // Float arithmetic may raise exception flags, and division may trap.
        let can_speculate = !matches!(op, Op::DivRem { .. } | Op::FloatToInt) && !func[node].ty.is_float();
        let outside = Block::from_u32(self.flow.dominators.parent(loops.get(id).header)?);
        let frequency = self.flow.frequency(block);
        let pays = frequency > 2.0 * self.flow.frequency(outside)
            && (is_costly(op) || 4.0 * self.loop_calls[id as usize] < frequency);
        (!is_free && can_speculate && pays && has_open_end(func, outside)).then_some(outside)
    }
}

fn is_costly(op: Op) -> bool {
    matches!(op, Op::Mul | Op::MulWide { .. } | Op::DivRem { .. } | Op::FDiv | Op::FSqrt | Op::ThreadAddress(..))
}
