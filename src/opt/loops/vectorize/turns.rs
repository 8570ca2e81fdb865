//! How many turns of a loop are sure to run, so that a vector loop may do them without its tests.

use smallvec::SmallVec;

use super::{Candidate, Refusal};
use crate::edit::{Editor, Emitter};
use crate::ir::{IntPredicate::*, *};
use crate::opt::conditions::Conditions;
use crate::opt::limits;
use crate::opt::loops::counters::{Test, guards_of};

pub struct Turns {
    /// That of each way out.
    tests: SmallVec<[Test; 2]>,
    guards: Conditions,
    /// Whether the vector loop may do the last turn too. Otherwise it does only turns that go back to the header.
    pub is_whole: bool,
    /// How often the loop goes back, if that is a constant.
    back_edges: Option<u64>,
}

/// Whether the counter moves towards the end of the range that its test allows.
fn approaches_bound(test: &Test) -> bool {
    match test.predicate {
        Ult | Ule | Slt | Sle => test.counter.step > 0,
        Ugt | Uge | Sgt | Sge => test.counter.step < 0,
        other => other == Ne,
    }
}

impl Turns {
    pub fn of(editor: &mut Editor, candidate: Candidate) -> Result<Turns, Refusal> {
        let Candidate { nest, shape, latch } = candidate;
        let exiting = shape.blocks.iter().filter(|&&block| nest.is_exiting(editor, shape, block));
        let has_integral_counter = |test: &Test| editor[test.counter.phi].ty.address_space().unwrap_or(0) == 0;
        let tests = exiting.map(|&block| Test::at(editor, nest, shape, block).filter(approaches_bound));
        let tests: SmallVec<[Test; 2]> = tests
            .collect::<Option<SmallVec<_>>>()
            .filter(|tests| !tests.is_empty() && tests.iter().all(has_integral_counter))
            .ok_or("its turns cannot be counted beforehand")?;
        let mut turns = Turns { tests, guards: guards_of(editor, nest, shape), is_whole: false, back_edges: None };
        if let [test] = turns.tests[..]
            && test.is_countable(editor, &turns.guards)
        {
            let fits = editor[test.counter.phi].ty.int_bits() <= editor.index_type(Type::PTR).int_bits();
            turns.is_whole = test.block == latch && fits;
            turns.back_edges = if editor.as_int(test.counter.start).and(editor.as_int(test.bound)).is_some() {
                // On constants, this emits nothing.
                let count = test.back_edges(&mut editor.at_end(shape.preheader), &turns.guards);
                editor.as_int(count).and_then(ApInt::to_u64)
            } else {
                test.constant_runs(editor, limits::LANES as usize).map(|runs| runs as u64 - 1)
            };
        }
        Ok(turns)
    }

    pub fn leave_last(&mut self) {
        self.is_whole = false;
    }

    /// Whether every turn that starts runs to its end.
    pub fn ends_at_latch(&self, candidate: Candidate) -> bool {
        self.tests.iter().all(|test| test.block == candidate.latch)
    }

    /// How many turns the vector loop may do, if that is a constant.
    pub fn constant(&self) -> Option<u64> {
        self.back_edges?.checked_add(self.is_whole.into())
    }

    /// Emits, in the type of an index, a number of times that the loop is sure to go back. If the vector loop may do
    /// the last turn, that is all the times.
    pub fn emit_back_edges(&self, emit: &mut Emitter) -> Value {
        let index = emit.editor.index_type(Type::PTR);
        let mut least = None;
        for test in &self.tests {
            let mut count = match test.is_countable(emit.editor, &self.guards) {
                true => test.back_edges(emit, &self.guards),
                false => sure_passes(emit, test),
            };
            let ty = emit.editor.type_of(count);
            // The bound of a test that is never reached may be poison.
            if self.tests.len() > 1 {
                count = emit.op(Op::Freeze, Flags::empty(), ty, &[count]);
            }
            if ty.int_bits() > index.int_bits() {
                let most = emit.editor.int(ty, i32::MAX.into());
                count = lesser(emit, count, most);
            }
            let count = emit.resize(CastOp::ZExt, count, index);
            least = Some(least.map_or(count, |least| lesser(emit, least, count)));
        }
        least.expect("the loop has a test")
    }
}

fn lesser(emit: &mut Emitter, one: Value, other: Value) -> Value {
    let is_less = emit.icmp(Ult, one, other);
    emit.select(is_less, one, other)
}

/// How often `test` passes before the counter reaches or crosses its bound. Up to then it cannot have wrapped.
fn sure_passes(emit: &mut Emitter, test: &Test) -> Value {
    let step = i128::from(test.counter.step);
    let [start, bound] = [test.counter.start, test.bound].map(|value| emit.as_integer(value));
    let first = emit.binary_int(BinaryOp::Add, start, if test.is_after_step { step } else { 0 });
    let (ahead, behind) = if step > 0 { (bound, first) } else { (first, bound) };
    let distance = emit.binary(BinaryOp::Sub, ahead, behind);
    let steps = emit.binary_int(BinaryOp::UDiv, distance, step.abs());
    let (passes_first, none) =
        (emit.icmp(test.predicate, first, bound), emit.editor.int(emit.editor.type_of(first), 0));
    emit.select(passes_first, steps, none)
}
