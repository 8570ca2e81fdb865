//! The table in which an instruction finds an earlier one that computes the same value.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::ir::*;

/// What two instructions must share to have one value.
#[derive(PartialEq, Eq)]
enum Key<'a> {
    Operation(Op, Type, &'a [Value]),
    /// With the lesser operand first.
    Commutative(Op, [Value; 2]),
    Phi(Option<Block>, &'a [Value]),
    Call(Type, AttrSet, &'a [AttrSet], &'a [Value]),
}

fn key(function: &Function, inst: Inst) -> Key<'_> {
    match (function[inst].op, function.operands(inst)) {
        (op @ Op::Binary(binary), &[left, right]) if binary.is_commutative() => {
            Key::Commutative(op, [left.min(right), left.max(right)])
        }
        (Op::ICmp(predicate), &[left, right]) if right < left => {
            Key::Commutative(Op::ICmp(predicate.swapped()), [right, left])
        }
        (op @ Op::ICmp(_), &[left, right]) => Key::Commutative(op, [left, right]),
        (Op::Phi, operands) => Key::Phi(function.block_of(inst), operands),
        (Op::Call(site), operands) => Key::Call(
            function.calls[site].ty,
            function.calls[site].result_attrs,
            function.attrs_of_args(inst),
            operands,
        ),
        (op, operands) => Key::Operation(op, function[inst].ty, operands),
    }
}

struct Entry {
    hash: u64,
    inst: Inst,
    /// The state of memory that it reads, counted from 1.
    state: u32,
}

pub struct Numbers(HashTable<Entry>);

impl Numbers {
    pub fn new(instructions: usize) -> Numbers {
        Numbers(HashTable::with_capacity(instructions.min(4096) / 3))
    }

    /// An equal instruction whose block passes `dominates`. If there is none, `inst` takes the place of any other.
    pub fn find_or_add(
        &mut self,
        function: &Function,
        inst: Inst,
        state: u32,
        dominates: impl Fn(Block) -> bool,
    ) -> Option<Inst> {
        // A sum does not depend on the order of the operands. Few instructions differ only in their opcodes.
        let mix = |sum: u64, operand: &Value| {
            sum.wrapping_add(u64::from(operand.bits()).wrapping_mul(u64::from(operand.bits()) | 1 << 32))
        };
        let hash = FixedState::default().hash_one(function.operands(inst).iter().fold(state.into(), mix));
        let is_same = |entry: &Entry| {
            (entry.hash, entry.state) == (hash, state) && key(function, entry.inst) == key(function, inst)
        };
        let entry = self.0.entry(hash, is_same, |entry| entry.hash).or_insert(Entry { hash, inst, state }).into_mut();
        let is_usable = entry.inst != inst && function.block_of(entry.inst).is_some_and(dominates);
        if !is_usable {
            entry.inst = inst;
        }
        is_usable.then_some(entry.inst)
    }
}
