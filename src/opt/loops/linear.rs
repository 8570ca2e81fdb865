//! An address as what it is on the first turn, and the amount by which each turn moves it.
//!
//! The form is right on every turn on which the address is not poison. An index that is narrower than an address moves
//! evenly only while it does not wrap. Where no flag promises that, it becomes a term that has to be checked.

use smallvec::SmallVec;

use super::counters::Counter;
use super::shape::Candidate;
use crate::edit::{Editor, Emitter};
use crate::ir::{BinaryOp::*, *};
use crate::opt::limits;
use crate::opt::memory::Address;

/// Steps and offsets stay below these, so that no sum of a few wraps in 32 bits.
const MAX_STEP: u64 = 1 << 16;
const MAX_OFFSET: u64 = 1 << 28;

/// `scale` times what `value` is on the first turn, extended to the width of an index.
#[derive(Clone, Copy, PartialEq)]
pub struct Term {
    pub value: Value,
    pub is_signed: bool,
    scale: i64,
    /// How far each turn moves a narrow `value`. Unless that is zero, it must be checked not to wrap.
    pub step: i64,
}

/// `root + terms + (step + stride) * turn`
#[derive(Clone)]
pub struct Linear {
    pub root: Value,
    pub terms: SmallVec<[Term; 2]>,
    pub step: i64,
    /// An invariant that is as wide as an index, and what it is multiplied by.
    pub stride: Option<(Value, i64)>,
}

impl PartialEq for Linear {
    fn eq(&self, other: &Linear) -> bool {
        (self.root, self.step, self.stride, self.terms.len())
            == (other.root, other.step, other.stride, other.terms.len())
            && self.terms.iter().all(|term| other.terms.contains(term))
    }
}

struct Search<'a> {
    editor: &'a Editor<'a>,
    candidate: Candidate<'a>,
    found: Linear,
    offset: i64,
}

impl Linear {
    /// The form of `pointer`, and a constant offset from that.
    pub fn of(editor: &Editor, candidate: Candidate, pointer: Value) -> Option<(Linear, i64)> {
        (editor.type_of(pointer) == Type::PTR).then_some(())?;
        let found = Linear { root: pointer, terms: SmallVec::new(), step: 0, stride: None };
        let mut search = Search { editor, candidate, found, offset: 0 };
        for _ in 0..limits::ADDRESS_STEPS {
            let root = search.found.root;
            if let Some(counter) = search.counter(root) {
                search.found.root = counter.start;
                search.found.step = search.found.step.checked_add(counter.step)?;
                continue;
            }
            let address = Address::of(editor.facts(), root);
            for (index, scale) in address.terms.into_iter().flatten() {
                search.add(index, true, scale.into(), limits::ADDRESS_STEPS)?;
            }
            (search.found.root, search.offset) = (address.root, search.offset.checked_add(address.offset)?);
            if address.root == root {
                break;
            }
        }
        let Search { found, offset, .. } = search;
        let is_near = found.step.unsigned_abs() < MAX_STEP && offset.unsigned_abs() < MAX_OFFSET;
        (is_near && candidate.is_invariant(editor, found.root)).then_some((found, offset))
    }

    /// Emits how far each turn moves it.
    pub fn emit_step(&self, emit: &mut Emitter) -> Value {
        let index = emit.editor.index_type(Type::PTR);
        let Some((stride, factor)) = self.stride else { return emit.editor.int(index, self.step.into()) };
        let stride = emit.cast(CastOp::Trunc, stride, index);
        let stride = emit.binary_int(Mul, stride, factor.into());
        emit.binary_int(Add, stride, self.step.into())
    }

    /// Emits the address that is `offset` from the root.
    pub fn emit_at(&self, emit: &mut Emitter, offset: Value) -> Value {
        let op = Op::GetElementPtr { source: Type::I8 };
        if self.terms.is_empty() { self.root } else { emit.op(op, Flags::empty(), Type::PTR, &[self.root, offset]) }
    }

    /// Emits the sum of the terms.
    pub fn emit_terms(&self, emit: &mut Emitter, candidate: Candidate) -> Value {
        let index = emit.editor.index_type(Type::PTR);
        let mut sum = None;
        for term in &self.terms {
            let value = term.emit_first(emit, candidate, index);
            let scaled = emit.binary_int(Mul, value, term.scale.into());
            sum = Some(sum.map_or(scaled, |sum| emit.binary(Add, sum, scaled)));
        }
        sum.unwrap_or_else(|| emit.editor.int(index, 0))
    }
}

impl Term {
    pub fn extension(&self) -> CastOp {
        if self.is_signed { CastOp::SExt } else { CastOp::ZExt }
    }

    /// Emits what the value is on the first turn, as a `ty`.
    pub fn emit_first(&self, emit: &mut Emitter, candidate: Candidate, ty: Type) -> Value {
        let first = on_first_turn(emit, candidate, self.value);
        emit.resize(self.extension(), first, ty)
    }
}

fn number(editor: &Editor, value: Value, is_signed: bool) -> Option<i64> {
    let number = editor.as_int(value)?;
    if is_signed { number.to_i64() } else { number.to_u64()?.try_into().ok() }
}

/// What a product or a shift multiplies its first operand by.
fn factor(editor: &Editor, inst: Inst, is_signed: bool) -> Option<i64> {
    match (editor[inst].op, editor.operands(inst)) {
        (Op::Binary(Mul), &[_, factor]) => number(editor, factor, is_signed),
        (Op::Binary(Shl), &[_, count]) => number(editor, count, false).filter(|&own| own < 16).map(|own| 1 << own),
        _ => None,
    }
}

/// How far each turn moves `value`, in its own width and so modulo that.
pub fn step_of(editor: &Editor, candidate: Candidate, value: Value, depth: usize) -> Option<i64> {
    let Some(inst) = value.as_inst().filter(|_| !candidate.is_invariant(editor, value)) else {
        return Some(0);
    };
    let (depth, operands) = (depth.checked_sub(1)?, editor.operands(inst));
    let of = |index: usize| step_of(editor, candidate, operands[index], depth);
    match editor[inst].op {
        Op::Phi => Some(Counter::of(editor, candidate.shape, inst)?.step),
        Op::Binary(Add) => of(0)?.checked_add(of(1)?),
        Op::Binary(Sub) => of(0)?.checked_sub(of(1)?),
        Op::Binary(Mul | Shl) => factor(editor, inst, true)?.checked_mul(of(0)?),
        Op::Binary(Xor) if number(editor, operands[1], true) == Some(-1) => of(0)?.checked_neg(),
        Op::Cast(CastOp::Trunc) => of(0),
        _ => None,
    }
}

/// Computes again, with no flags, a value that [`step_of`] understands.
pub fn on_first_turn(emit: &mut Emitter, candidate: Candidate, value: Value) -> Value {
    let Some(inst) = value.as_inst().filter(|_| !candidate.is_invariant(emit.editor, value)) else { return value };
    let Instruction { op, ty, .. } = emit.editor[inst];
    if op == Op::Phi {
        return emit.editor.incoming_from(inst, candidate.shape.preheader);
    }
    let mut operands: SmallVec<[Value; 2]> = emit.editor.operands(inst).into();
    operands.iter_mut().for_each(|operand| *operand = on_first_turn(emit, candidate, *operand));
    emit.op(op, Flags::empty(), ty, &operands)
}

impl Search<'_> {
    fn counter(&self, value: Value) -> Option<Counter> {
        Counter::of(self.editor, self.candidate.shape, value.as_inst()?)
    }

    /// Adds `scale` times the extension of `value`.
    fn add(&mut self, value: Value, is_signed: bool, scale: i64, depth: usize) -> Option<()> {
        let editor = self.editor;
        let is_wide = editor.type_of(value).int_bits() >= editor.index_type(Type::PTR).int_bits();
        let is_signed = is_signed || is_wide;
        if let Some(known) = number(self.editor, value, is_signed) {
            self.offset = self.offset.checked_add(known.checked_mul(scale)?)?;
            return Some(());
        }
        let Some((inst, depth)) = value.as_inst().zip(depth.checked_sub(1)) else {
            return self.add_term(value, is_signed, scale);
        };
        let (Instruction { op, flags, .. }, operands) = (&editor[inst], editor.operands(inst));
        let exact = if is_signed { Flags::NSW } else { Flags::NUW };
        let is_exact = is_wide || flags.contains(exact);
        // Taking apart a sum of invariants would only have it computed again.
        let is_worth_it =
            || !self.candidate.is_invariant(editor, value) || operands.iter().any(|&own| editor.as_int(own).is_some());
        match (*op, self.counter(value), factor(editor, inst, is_signed)) {
            (_, Some(counter), _)
                if is_wide || editor[counter.next].flags.contains(exact) && (is_signed || counter.step > 0) =>
            {
                self.found.step = self.found.step.checked_add(counter.step.checked_mul(scale)?)?;
                self.add(counter.start, is_signed, scale, depth)
            }
            (_, _, Some(factor)) if is_exact => self.add(operands[0], is_signed, scale.checked_mul(factor)?, depth),
            (Op::Binary(Mul), ..) if is_wide && !self.candidate.is_invariant(editor, value) => {
                let fixed = operands.iter().position(|&own| self.candidate.is_invariant(editor, own))?;
                let factor = step_of(self.editor, self.candidate, operands[1 - fixed], depth)?.checked_mul(scale)?;
                self.found.terms.push(Term { value, is_signed, scale, step: 0 });
                self.found.stride.replace((operands[fixed], factor)).is_none().then_some(())
            }
            (Op::Binary(op @ (Add | Sub | Or)), ..)
                if if op == Or { flags.contains(Flags::DISJOINT) } else { is_exact } && is_worth_it() =>
            {
                self.add(operands[0], is_signed, scale, depth)?;
                self.add(operands[1], is_signed, if op == Sub { scale.checked_neg()? } else { scale }, depth)
            }
            // ~x = -1 - x
            (Op::Binary(Xor), ..) if is_signed && number(self.editor, operands[1], true) == Some(-1) => {
                self.offset = self.offset.checked_sub(scale)?;
                self.add(operands[0], true, scale.checked_neg()?, depth)
            }
            (Op::Cast(CastOp::SExt), ..) if is_signed => self.add(operands[0], true, scale, depth),
            (Op::Cast(CastOp::ZExt), ..) => {
                let source = self.counter(operands[0]).map(|counter| counter.next).or(operands[0].as_inst());
                let is_signed =
                    flags.contains(Flags::NNEG) && source.is_none_or(|own| !editor[own].flags.contains(Flags::NUW));
                self.add(operands[0], is_signed, scale, depth)
            }
            (Op::Cast(CastOp::Trunc), ..) if is_exact => self.add(operands[0], is_signed, scale, depth),
            _ => self.add_term(value, is_signed, scale),
        }
    }

    fn add_term(&mut self, value: Value, is_signed: bool, scale: i64) -> Option<()> {
        let step = step_of(self.editor, self.candidate, value, limits::ADDRESS_STEPS)
            .filter(|step| step.unsigned_abs() < MAX_STEP)?;
        (step == 0 || self.editor.type_of(value).int_bits() <= Some(32)).then_some(())?;
        self.found.step = self.found.step.checked_add(step.checked_mul(scale)?)?;
        match self.found.terms.iter_mut().find(|term| (term.value, term.is_signed) == (value, is_signed)) {
            Some(term) => term.scale = term.scale.checked_add(scale)?,
            None => self.found.terms.push(Term { value, is_signed, scale, step }),
        }
        Some(())
    }
}
