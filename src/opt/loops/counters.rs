//! Counters, which each turn moves by a constant, and the tests of them that end a loop.

use super::{Nest, Shape};
use crate::edit::{Editor, Emitter};
use crate::ir::{IntPredicate::*, *};
use crate::opt::conditions::{Conditions, as_compare, as_offset};
use crate::opt::memory::Address;

/// An integer of up to 64 bits, or a pointer.
#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Inst,
    /// What it is on the next turn.
    pub next: Inst,
    pub start: Value,
    /// Not zero; in bytes for a pointer.
    pub step: i64,
}

/// The loop goes on while a counter passes `predicate` against `bound`, and this is asked on every turn.
#[derive(Clone, Copy)]
pub struct Test {
    pub block: Block,
    pub exit: Block,
    pub compare: Inst,
    pub counter: Counter,
    /// Whether it is [`Counter::next`] that is tested.
    pub is_after_step: bool,
    pub predicate: IntPredicate,
    pub bound: Value,
}

impl Counter {
    pub fn of(editor: &Editor, shape: &Shape, phi: Inst) -> Option<Counter> {
        (editor[phi].op == Op::Phi && editor.block_of(phi) == Some(shape.header)).then_some(())?;
        let (next, ty) = (editor.incoming_from(phi, shape.latch?), editor[phi].ty);
        let step = if ty.is_ptr() && editor.module.types.layout().specified {
            let address = Address::of(editor.facts(), next);
            let is_direct = editor.operands(next.as_inst()?).first() == Some(&phi.into());
            address.constant_offset().filter(|_| address.root == phi.into() && is_direct)?
        } else {
            as_offset(editor, next)
                .filter(|&(base, _)| base == phi.into() && ty.is_int() && ty.int_bits() <= Some(64))?
                .1
        };
        (step != 0 && step != i64::MIN).then_some(Counter {
            phi,
            next: next.as_inst()?,
            start: editor.incoming_from(phi, shape.preheader),
            step,
        })
    }

    pub fn all(editor: &Editor, shape: &Shape) -> Vec<Counter> {
        editor.phis(shape.header).filter_map(|phi| Counter::of(editor, shape, phi)).collect()
    }

    /// The counter that `value` is, and whether that is after its step.
    pub fn behind(editor: &Editor, shape: &Shape, value: Value) -> Option<(Counter, bool)> {
        let inst = value.as_inst()?;
        let phi = if editor[inst].op == Op::Phi { inst } else { editor.operands(inst).first()?.as_inst()? };
        Counter::of(editor, shape, phi)
            .filter(|counter| phi == inst || counter.next == inst)
            .map(|counter| (counter, phi != inst))
    }

    /// Whether going past the end of its type would make it poison.
    pub fn cannot_wrap(&self, function: &Function) -> bool {
        function[self.next].flags.intersects(Flags::NSW | Flags::NUW | Flags::INBOUNDS)
    }

    /// Emits what it is after `turns` steps.
    pub fn after(&self, emit: &mut Emitter, turns: Value) -> Value {
        let ty = emit.editor[self.phi].ty;
        let turns = emit.resize(CastOp::ZExt, turns, if ty.is_ptr() { emit.editor.index_type(ty) } else { ty });
        let distance = emit.binary_int(BinaryOp::Mul, turns, self.step.into());
        let op = if ty.is_ptr() { Op::GetElementPtr { source: Type::I8 } } else { Op::Binary(BinaryOp::Add) };
        emit.op(op, Flags::empty(), ty, &[self.start, distance])
    }
}

impl Test {
    pub fn at(editor: &Editor, nest: &Nest, shape: &Shape, block: Block) -> Option<Test> {
        let (condition, yes, no) = editor.branch_of(block).filter(|_| nest.tree.of(block.as_u32()) == shape.id)?;
        let stays_if = nest.contains(shape, yes);
        (stays_if != nest.contains(shape, no) && nest.dominates(block, shape.latch?)).then_some(())?;
        let (predicate, left, right) = as_compare(editor, condition)?;
        let predicate = if stays_if { predicate } else { predicate.inverse() };
        [(predicate, left, right), (predicate.swapped(), right, left)].into_iter().find_map(
            |(predicate, tested, bound)| {
                let (counter, is_after_step) =
                    Counter::behind(editor, shape, tested).filter(|_| nest.is_invariant(editor, shape, bound))?;
                Some(Test {
                    block,
                    exit: if stays_if { no } else { yes },
                    compare: condition.as_inst()?,
                    counter,
                    is_after_step,
                    predicate,
                    bound,
                })
            },
        )
    }

    /// The test of a loop that has one way out, which is at its bottom.
    pub fn only(editor: &Editor, nest: &Nest, shape: &Shape) -> Option<Test> {
        Test::at(editor, nest, shape, nest.only_exiting(editor, shape).filter(|&block| Some(block) == shape.latch)?)
    }

    /// How many times the test runs, if that is a constant of at most `most`.
    pub fn constant_runs(&self, editor: &Editor, most: usize) -> Option<usize> {
        let (start, bound, predicate) = match (editor.as_int(self.counter.start), editor.as_int(self.bound)) {
            (Some(start), Some(bound)) => (start.clone(), bound.clone(), self.predicate),
            _ => {
                let [start, bound] =
                    [self.counter.start, self.bound].map(|pointer| Address::of(editor.facts(), pointer));
                let is_ordered = self.predicate == Ult && editor[self.counter.next].flags.contains(Flags::INBOUNDS);
                let distance = bound
                    .distance_from(&start)
                    .filter(|&distance| self.predicate == Ne || is_ordered && distance > 0 && self.counter.step > 0)?;
                let ty = editor[self.counter.phi].ty;
                let width = if ty.is_ptr() { editor.index_type(ty) } else { ty }.int_bits()?;
                (ApInt::zero(width), ApInt::signed(width, distance.into()), self.predicate)
            }
        };
        let step = ApInt::signed(start.width(), self.counter.step.into());
        let values = std::iter::successors(Some(start), |value| Some(value.add(&step))).skip(self.is_after_step.into());
        Some(values.take(most).position(|value| !int_compare(predicate, &value, &bound))? + 1)
    }

    /// Whether the counter, which steps by one, meets its bound exactly as the test fails, or else the number just past
    /// its bound; if so, the distance from the bound.
    pub fn final_distance(&self, editor: &Editor, guards: &Conditions) -> Option<i64> {
        let (facts, Counter { start, step, next, .. }) = (editor.facts(), self.counter);
        let (strict, is_loose) = match (self.predicate, step) {
            (Ne, _) => return Some(0),
            (Ult | Slt, 1) | (Ugt | Sgt, -1) => (self.predicate, false),
            (Ule | Sle, 1) | (Uge | Sge, -1) => (self.predicate.inverse().swapped(), true),
            _ => return None,
        };
        // With `<=`, the bound could be the last number of the type, and only poison ends such a loop.
        let wraps_to_poison = editor[next].flags.contains(if strict.is_signed() { Flags::NSW } else { Flags::NUW })
            && (strict.is_signed() || step == 1);
        let at_start = if self.is_after_step && !is_loose { strict } else { strict.inverse().swapped() };
        let is_within = guards.decide(facts, at_start, start, self.bound) == Some(true);
        (is_within && (!is_loose || wraps_to_poison) && editor.type_of(start).is_int()).then_some(if is_loose {
            step
        } else {
            0
        })
    }

    /// Whether the number of turns can be computed before the loop.
    pub fn is_countable(&self, editor: &Editor, guards: &Conditions) -> bool {
        let size = self.counter.step.unsigned_abs();
        let is_narrow_pointer = editor[self.counter.phi].ty.is_ptr()
            && integral_bits(editor[self.counter.phi].ty, editor.module.types.layout())
                != editor.index_type(editor[self.counter.phi].ty).int_bits();
        self.final_distance(editor, guards).is_some()
            && (size == 1 || self.counter.cannot_wrap(editor))
            && !is_narrow_pointer
    }

    /// Emits how many times a countable loop goes back to its header, in the counter's width.
    pub fn back_edges(&self, emit: &mut Emitter, guards: &Conditions) -> Value {
        let past = self.final_distance(emit.editor, guards).expect("the loop is countable");
        let [start, bound] = [self.counter.start, self.bound].map(|value| emit.as_integer(value));
        let (ahead, behind) = if self.counter.step > 0 { (bound, start) } else { (start, bound) };
        let distance = emit.binary(BinaryOp::Sub, ahead, behind);
        let size = i128::from(self.counter.step.unsigned_abs());
        let distance = emit.binary_int(
            BinaryOp::Add,
            distance,
            i128::from(past.abs()) - if self.is_after_step { size } else { 0 },
        );
        emit.binary_int(BinaryOp::UDiv, distance, size)
    }
}

/// What is known on the way into the loop.
pub fn guards_of(editor: &Editor, nest: &Nest, shape: &Shape) -> Conditions {
    let mut guards = Conditions::default();
    guards.gather(editor, &nest.dominators, shape.preheader);
    guards
}
