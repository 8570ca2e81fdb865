//! Reuses a dominating instruction that computes the same value, or a load or store that shows what memory holds.
//!
//! Memory has an epoch, which changes at each write and wherever paths join. There is no alias analysis.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::aliases::Aliases;
use super::{Context, cfg};
use crate::analysis::{Dominators, Effect};
use crate::ir::*;

/// What two instructions must share to have one value.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Operation(Op, Type, &'a [Value]),
    Commutative(Op, [Value; 2]),
    Call(AttrSet, &'a [AttrSet], &'a [Value]),
    /// An address, the type that is read there, and the epoch.
    Memory(Value, Type, u32),
}

fn key(function: &Function, inst: Inst, epoch: u32) -> Key<'_> {
    match (function[inst].op, function.operands(inst)) {
        (Op::Load(_), &[pointer]) => Key::Memory(pointer, function[inst].ty, epoch),
        (Op::Store(_), &[value, pointer]) => Key::Memory(pointer, function.type_of(value), epoch),
        (op @ Op::Binary(binary), &[left, right]) if binary.is_commutative() => {
            Key::Commutative(op, [left.min(right), left.max(right)])
        }
        (Op::Call(site), operands) => {
            let site = &function.calls[site];
            Key::Call(site.result_attrs, &function.arg_attrs[site.arg_attrs.range()], operands)
        }
        (op, operands) => Key::Operation(op, function[inst].ty, operands),
    }
}

pub fn run(cx: &mut Context) {
    let graph = cfg::remove_unreachable(cx, false);
    let dominators = Dominators::new(&graph);
    let (mut seen, mut aliases) = (HashTable::<(u64, Inst, u32)>::new(), Aliases::default());
    let (mut final_epochs, mut newest, mut replaced) = (vec![0; graph.node_count()], 0, 0);
    for node in cfg::dominator_order(&graph, &dominators) {
        newest += 1;
        let mut epoch = if let &[only] = graph.predecessors(node) { final_epochs[only as usize] } else { newest };
        let mut next = cx.function.first(Block::from_u32(node));
        while let Some(inst) = next {
            next = cx.function.next(inst);
            let (effect, op) = (cx.facts().effect(inst), cx.function[inst].op);
            if effect == Effect::Writes {
                newest += 1;
                epoch = newest;
            }
            if op == Op::Phi || effect != Effect::None && !cx.facts().is_plain_access(inst) {
                continue;
            }
            aliases.update(cx.function, inst);
            let own = key(cx.function, inst, epoch);
            let hash = FixedState::default().hash_one(&own);
            let is_same = |&(_, other, epoch): &(u64, Inst, u32)| key(cx.function, other, epoch) == own;
            let entry = seen.entry(hash, is_same, |entry| entry.0).or_insert((hash, inst, epoch)).into_mut();
            let dominates = |block: Block| dominators.dominates(block.as_u32(), node);
            if entry.1 != inst && cx.function.block_of(entry.1).is_some_and(dominates) {
                let value = stand_in(cx.module, cx.function, entry.1, inst);
                aliases.replace(cx.function, inst, value);
                replaced += 1;
            } else {
                entry.1 = inst;
            }
        }
        final_epochs[node as usize] = epoch;
    }
    aliases.apply(cx.function);
    cx.count("Number of instructions replaced by an earlier one", replaced);
}

/// The value that `earlier` gives to `later`. It keeps only those ways of being poison that both had.
fn stand_in(module: &Module, function: &mut Function, earlier: Inst, later: Inst) -> Value {
    if let Op::Store(_) = function[earlier].op {
        return function.operands(earlier)[0];
    }
    function[earlier].flags = function[earlier].flags & function[later].flags;
    let [own, other] = [earlier, later].map(|inst| &function.attachments[function[inst].attachments.range()]);
    let is_lost = |pair: &&Attachment| {
        matches!(module.symbols.get(pair.kind), b"range" | b"nonnull" | b"align" | b"fpmath") && !other.contains(pair)
    };
    let lost: Vec<&[u8]> = own.iter().filter(is_lost).map(|pair| module.symbols.get(pair.kind)).collect();
    cfg::keep_attachments(module, function, earlier, |kind| !lost.contains(&kind));
    earlier.into()
}
