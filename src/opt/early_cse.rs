//! Reuses a dominating instruction that computes the same value, or a load or store that shows what memory holds.
//!
//! Memory has an epoch, which changes at each write and wherever paths join. There is no alias analysis.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{Context, cfg};
use crate::analysis::Effect;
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
    cfg::remove_unreachable(cx);
    let editor = &mut cx.editor;
    let (graph, dominators) = (editor.graph(), editor.dominators());
    let mut seen = HashTable::<(u64, Inst, u32)>::new();
    let (mut final_epochs, mut newest, mut replaced) = (vec![0; graph.node_count()], 0, 0);
    for node in cfg::dominator_order(&graph, &dominators) {
        newest += 1;
        let mut epoch = if let &[only] = graph.predecessors(node) { final_epochs[only as usize] } else { newest };
        let mut next = editor.first(Block::from_u32(node));
        while let Some(inst) = next {
            next = editor.next(inst);
            let (effect, op) = (editor.facts().effect(inst), editor[inst].op);
            if effect == Effect::Writes {
                newest += 1;
                epoch = newest;
            }
            if op == Op::Phi || effect != Effect::None && !editor.facts().is_plain_access(inst) {
                continue;
            }
            let own = key(editor, inst, epoch);
            let hash = FixedState::default().hash_one(&own);
            let is_same = |&(_, other, epoch): &(u64, Inst, u32)| key(editor, other, epoch) == own;
            let entry = seen.entry(hash, is_same, |entry| entry.0).or_insert((hash, inst, epoch)).into_mut();
            let dominates = |block: Block| dominators.dominates(block.as_u32(), node);
            if entry.1 != inst && editor.block_of(entry.1).is_some_and(dominates) {
                match editor[entry.1].op {
                    Op::Store(_) => editor.replace(inst, editor.operands(entry.1)[0]),
                    _ => editor.merge(entry.1, inst),
                }
                replaced += 1;
            } else {
                entry.1 = inst;
            }
        }
        final_epochs[node as usize] = epoch;
    }
    cx.count("Number of instructions replaced by an earlier one", replaced);
}
