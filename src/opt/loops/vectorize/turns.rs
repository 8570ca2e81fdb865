//! How many turns of a loop are sure to run, so that a vector loop may do them without its tests.

use super::{Candidate, Refusal};
use crate::edit::{Editor, Emitter};
use crate::ir::{IntPredicate::*, *};
use crate::opt::conditions::{Conditions, as_compare};
use crate::opt::limits;
use crate::opt::loops::counters::{Counter, Test, guards_of};
use crate::opt::loops::linear::{on_first_turn, step_of};

pub struct Turns {
    exits: Vec<Exit>,
    guards: Conditions,
    /// Whether the vector loop may do the last turn too. Otherwise it does only turns that go back to the header.
    pub is_whole: bool,
    /// How often the loop goes back, if that is a constant.
    back_edges: Option<u64>,
}

/// A way out, which is not taken while `tested` passes `predicate` against `bound`. Each turn moves the first by `step`
/// more than the second.
#[derive(Clone, Copy)]
struct Exit {
    block: Block,
    tested: Value,
    step: i64,
    predicate: IntPredicate,
    bound: Value,
    /// The same, if it tests a counter and its turns can be counted exactly.
    exact: Option<Test>,
}

impl Exit {
    fn at(editor: &Editor, candidate: Candidate, guards: &Conditions, block: Block) -> Option<Exit> {
        let Candidate { nest, shape, latch } = candidate;
        let (condition, yes, _) = editor.branch_of(block).filter(|_| nest.dominates(block, latch))?;
        let (predicate, left, right) = as_compare(editor, condition)?;
        let predicate = if nest.contains(shape, yes) { predicate } else { predicate.inverse() };
        let (predicate, tested, bound) = match candidate.is_invariant(editor, left) {
            true => (predicate.swapped(), right, left),
            false => (predicate, left, right),
        };
        let (test, ty) = (Test::at(editor, nest, shape, block), editor.type_of(tested));
        let [own, other] = [tested, bound].map(|value| {
            let counter = Counter::behind(editor, shape, value).map(|(counter, _)| counter.step);
            counter.or_else(|| step_of(editor, candidate, value, limits::ADDRESS_STEPS))
        });
        // Two values that go towards each other stay between their starts until they meet.
        let is_order = matches!(
            (own?.signum(), other?.signum(), predicate),
            (1, -1, Ult | Ule | Slt | Sle) | (-1, 1, Ugt | Uge | Sgt | Sge)
        );
        let bits = (ty == Type::PTR || ty.is_int()).then(|| editor.module.types.layout().scalar_bits(ty))?;
        let fits = |step: &i64| *step != 0 && 64 - step.unsigned_abs().leading_zeros() < bits;
        let step = own?.checked_sub(other?).filter(|step| fits(step) && (other == Some(0) || is_order))?;
        let ends = match predicate {
            Slt | Sle => step > 0,
            Ugt | Uge | Sgt | Sge => step < 0,
            Ult | Ule | Ne => true,
            Eq => false,
        };
        let exact = test.filter(|test| test.is_countable(editor, guards));
        ends.then_some(Exit { block, tested, step, predicate, bound, exact })
    }

    /// How often the test passes before the value reaches or crosses its bound, or else counts down to zero.
    /// Up to then it cannot have wrapped.
    fn emit_sure_passes(&self, emit: &mut Emitter, candidate: Candidate) -> Value {
        let [first, bound] = [self.tested, self.bound].map(|value| {
            let first = on_first_turn(emit, candidate, value);
            emit.as_integer(first)
        });
        let distance = match (self.step > 0, self.predicate) {
            (true, _) => emit.binary(BinaryOp::Sub, bound, first),
            (false, Ult | Ule) => first,
            (false, _) => emit.binary(BinaryOp::Sub, first, bound),
        };
        let steps = emit.binary_int(BinaryOp::UDiv, distance, self.step.abs().into());
        let (passes_first, ty) = (emit.icmp(self.predicate, first, bound), emit.editor.type_of(first));
        let none = emit.editor.int(ty, 0);
        emit.select(passes_first, steps, none)
    }
}

impl Turns {
    pub fn of(editor: &mut Editor, candidate: Candidate) -> Result<Turns, Refusal> {
        let (Candidate { nest, shape, latch }, guards) =
            (candidate, guards_of(editor, candidate.nest, candidate.shape));
        let exiting = shape.blocks.iter().filter(|&&block| nest.is_exiting(editor, shape, block));
        let exits: Option<Vec<Exit>> = exiting.map(|&block| Exit::at(editor, candidate, &guards, block)).collect();
        let exits = exits.filter(|exits| !exits.is_empty()).ok_or("its turns cannot be counted beforehand")?;
        let mut turns = Turns { exits, guards, is_whole: false, back_edges: None };
        if let [Exit { exact: Some(test), .. }] = turns.exits[..] {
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
        self.exits.iter().all(|exit| exit.block == candidate.latch)
    }

    /// How many turns the vector loop may do, if that is a constant.
    pub fn constant(&self) -> Option<u64> {
        self.back_edges?.checked_add(self.is_whole.into())
    }

    /// Emits, in the type of an index, a number of times that the loop is sure to go back. If the vector loop may do
    /// the last turn, that is all the times.
    pub fn emit_back_edges(&self, emit: &mut Emitter, candidate: Candidate) -> Value {
        let index = emit.editor.index_type(Type::PTR);
        let mut least = None;
        for exit in &self.exits {
            let mut count = match exit.exact {
                Some(test) => test.back_edges(emit, &self.guards),
                None => exit.emit_sure_passes(emit, candidate),
            };
            let ty = emit.editor.type_of(count);
            // The bound of a test that is never reached may be poison.
            if self.exits.len() > 1 {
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
