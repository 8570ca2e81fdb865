//! Emits the first address of each stream, and the checks that decide whether the vector loop may run.
//!
//! Addresses are compared by their differences, so that the answers hold wherever in memory the arrays lie.

use super::Candidate;
use super::dependence::{Check, Memory, Stream};
use crate::edit::Emitter;
use crate::ir::{BinaryOp::*, IntPredicate::*, *};
use crate::opt::loops::linear::Term;

pub struct Checks<'a> {
    candidate: Candidate<'a>,
    memory: &'a Memory,
    back_edges: Value,
    /// How far each stream is from its root on the first turn.
    offsets: Vec<Value>,
    /// The address of each stream on the first turn.
    pub starts: Vec<Value>,
}

impl<'a> Checks<'a> {
    pub fn new(emit: &mut Emitter, candidate: Candidate<'a>, memory: &'a Memory, back_edges: Value) -> Checks<'a> {
        let (mut offsets, mut starts) = (Vec::new(), Vec::new());
        for (index, Stream { linear, .. }) in memory.streams.iter().enumerate() {
            let mut offset = linear.emit_terms(emit, candidate);
            // The index of a load that never runs may be poison.
            let may_not_run = memory.checks.iter().any(|check| matches!(*check, Check::Inside(own, _) if own == index));
            if may_not_run && !linear.terms.is_empty() {
                offset = emit.op(Op::Freeze, Flags::empty(), emit.editor.type_of(offset), &[offset]);
            }
            offsets.push(offset);
            starts.push(linear.emit_at(emit, offset));
        }
        Checks { candidate, memory, back_edges, offsets, starts }
    }

    /// Emits whether any check fails for vectors of `lanes`, unless there is none.
    pub fn emit_failure(&self, emit: &mut Emitter, lanes: u32) -> Option<Value> {
        let mut any = None;
        for check in &self.memory.checks {
            let fails = match *check {
                Check::Distance { first, second, low, high } => self.are_near(emit, [first, second], low, high, lanes),
                Check::Apart(one, other) => self.overlap(emit, one, other),
                Check::Inside(stream, size) => self.strays(emit, stream, size),
                Check::Even(stream, term) => self.wraps(emit, self.memory.streams[stream].linear.terms[term]),
            };
            any = Some(any.map_or(fails, |any| emit.binary(Or, any, fails)));
        }
        any
    }

    fn are_near(&self, emit: &mut Emitter, streams: [usize; 2], low: i64, high: i64, lanes: u32) -> Value {
        let step = self.memory.streams[streams[0]].linear.step;
        let furthest = step * i64::from(lanes - 1);
        let (start, end) = (low + step.min(furthest) + 1, high + step.max(furthest));
        let [first, second] = streams.map(|stream| emit.as_integer(self.starts[stream]));
        let distance = emit.binary(Sub, second, first);
        let past_start = emit.binary_int(Add, distance, (-start).into());
        compare(emit, Ult, past_start, end - start)
    }

    /// The lowest address of a stream that starts at `origin`, and how many bytes it spans, over all turns.
    fn span(&self, emit: &mut Emitter, stream: usize, origin: Value) -> [Value; 2] {
        let Stream { linear, bytes } = &self.memory.streams[stream];
        let step = linear.emit_step(emit);
        let (goes_down, moved) = (compare(emit, Slt, step, 0), emit.binary(Mul, self.back_edges, step));
        let last = emit.binary(Add, origin, moved);
        let back = emit.binary_int(Mul, moved, -1);
        let (lowest, travel) = (emit.select(goes_down, last, origin), emit.select(goes_down, back, moved));
        [(lowest, bytes.start), (travel, bytes.end - bytes.start)]
            .map(|(own, more)| emit.binary_int(Add, own, more.into()))
    }

    /// Two spans overlap if either starts inside the other.
    fn overlap(&self, emit: &mut Emitter, one: usize, other: usize) -> Value {
        let [one, other] = [one, other].map(|stream| {
            let origin = emit.as_integer(self.starts[stream]);
            self.span(emit, stream, origin)
        });
        let [first, second] = [(one, other), (other, one)].map(|([start, len], [inner, _])| {
            let distance = emit.binary(Sub, inner, start);
            emit.icmp(Ult, distance, len)
        });
        emit.binary(Or, first, second)
    }

    /// With no more turns than the object has bytes, the span's length has not wrapped.
    fn strays(&self, emit: &mut Emitter, stream: usize, size: u64) -> Value {
        let [start, len] = self.span(emit, stream, self.offsets[stream]);
        let end = emit.binary(Add, start, len);
        let [first, second, third] = [self.back_edges, start, end].map(|own| compare(emit, Ugt, own, size as i64));
        let either = emit.binary(Or, first, second);
        emit.binary(Or, either, third)
    }

    /// A term has at most 32 bits, so its true value on the last of 2^31 turns fits in 64.
    fn wraps(&self, emit: &mut Emitter, term: Term) -> Value {
        let first = term.emit_first(emit, self.candidate, Type::I64);
        let turns = emit.resize(CastOp::ZExt, self.back_edges, Type::I64);
        let travel = emit.binary_int(Mul, turns, term.step.into());
        let last = emit.binary(Add, first, travel);
        let narrow = emit.cast(CastOp::Trunc, last, emit.editor.type_of(term.value));
        let again = emit.cast(term.extension(), narrow, Type::I64);
        let (differs, is_long) = (emit.icmp(Ne, last, again), compare(emit, Ugt, turns, i32::MAX.into()));
        let either = emit.binary(Or, differs, is_long);
        emit.op(Op::Freeze, Flags::empty(), Type::I1, &[either])
    }
}

pub fn compare(emit: &mut Emitter, predicate: IntPredicate, value: Value, number: i64) -> Value {
    let number = emit.editor.int(emit.editor.type_of(value), number.into());
    emit.icmp(predicate, value, number)
}
