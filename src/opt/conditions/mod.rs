//! What the branches on the way to some point have shown, and what follows from it.
//!
//! Facts sit on a stack, and are undone on leaving the code where they hold. A branch on poison is undefined, so they
//! hold whatever flags an instruction later loses. Nothing that is worked out from flags is kept.

mod bounds;

pub use bounds::Bounds;

use crate::analysis::{Dominators, Facts};
use crate::edit::Editor;
use crate::ir::{IntPredicate::*, *};
use crate::opt::limits;

#[derive(Clone, Copy)]
enum Known {
    /// The subject passes this test against that value.
    Compares(IntPredicate, Value),
    /// The same, for floats.
    Orders(FloatPredicate, Value),
    /// The subject is this `i1`.
    Is(bool),
    /// The subject is this many less than a value which passes this test against that constant.
    Offset(i64, IntPredicate, Value),
}

struct Fact {
    subject: usize,
    known: Known,
    /// The fact before this one about the same subject, counted from 1.
    previous: u32,
}

#[derive(Default)]
pub struct Conditions {
    /// The newest fact about each parameter and instruction, counted from 1.
    newest: Vec<u32>,
    facts: Vec<Fact>,
}

/// The operands of `a && b` if `is_and`, or else of `a || b`, in either spelling.
pub fn logic_operands(function: &Function, value: Value, is_and: bool) -> Option<[Value; 2]> {
    let inst = value.as_inst().filter(|&inst| function[inst].ty == Type::I1)?;
    let is = |arm: Value, truth: bool| function.as_int(arm).is_some_and(|bit| bit.is_one() == truth);
    match (function[inst].op, function.operands(inst), is_and) {
        (Op::Binary(BinaryOp::And), &[left, right], true) | (Op::Binary(BinaryOp::Or), &[left, right], false) => {
            Some([left, right])
        }
        (Op::Select, &[left, right, no], true) if is(no, false) => Some([left, right]),
        (Op::Select, &[left, yes, right], false) if is(yes, true) => Some([left, right]),
        _ => None,
    }
}

/// The parts of a scalar `icmp`.
pub fn as_compare(function: &Function, value: Value) -> Option<(IntPredicate, Value, Value)> {
    let inst = value.as_inst().filter(|&inst| function[inst].ty == Type::I1)?;
    let (Op::ICmp(predicate), &[left, right]) = (function[inst].op, function.operands(inst)) else { return None };
    Some((predicate, left, right))
}

/// The `x` and the `C` of `x + C`.
pub fn as_offset(function: &Function, value: Value) -> Option<(Value, i64)> {
    let &[base, added] = function.operands_if(value, Op::Binary(BinaryOp::Add))? else { return None };
    Some((base, function.as_int(added)?.to_i64()?))
}

/// Whether no object is at the null pointer of type `ty`.
pub fn is_null_invalid(facts: Facts, ty: Type) -> bool {
    ty == Type::PTR && !facts.module.has_attr(facts.signature().fn_attrs, AttrKind::NullPointerIsValid)
}

/// Whether passing `known` means passing `asked`, on the same operands.
fn implies(known: IntPredicate, asked: IntPredicate) -> bool {
    known == asked
        || matches!((known, asked), (Eq, Ule | Uge | Sle | Sge) | (Ult, Ule | Ne) | (Ugt, Uge | Ne))
        || matches!((known, asked), (Slt, Sle | Ne) | (Sgt, Sge | Ne))
}

impl Conditions {
    pub fn new(function: &Function) -> Conditions {
        Conditions { newest: vec![0; 2 * function.insts.len()], facts: Vec::with_capacity(64) }
    }

    #[inline]
    pub fn knows_of(&self, value: Value) -> bool {
        Conditions::subject(value).and_then(|subject| self.newest.get(subject)).is_some_and(|&newest| newest > 0)
    }
    /// What holds at the end of `block`, by the few nearest branches that dominate it.
    pub fn gather(&mut self, editor: &Editor, dominators: &Dominators, block: Block) {
        self.undo_to(0);
        let above = std::iter::successors(Some(block.as_u32()), |&node| dominators.parent(node));
        for to in above.take(limits::GUARD_DEPTH).map(Block::from_u32) {
            if let Some(from) = editor.only_way_in(to) {
                self.take_edge(editor, from, to);
            }
        }
    }

    pub fn mark(&self) -> usize {
        self.facts.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        for fact in self.facts.drain(mark..).rev() {
            self.newest[fact.subject] = fact.previous;
        }
    }

    #[inline]
    fn subject(value: Value) -> Option<usize> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(2 * inst.as_u32() as usize),
            ValueKind::Param(index) => Some(2 * index as usize + 1),
            _ => None,
        }
    }

    fn note(&mut self, value: Value, known: Known) {
        let Some(subject) = Conditions::subject(value) else { return };
        if subject >= self.newest.len() {
            self.newest.resize((subject + 1).next_power_of_two().max(64), 0);
        }
        let previous = std::mem::replace(&mut self.newest[subject], self.facts.len() as u32 + 1);
        self.facts.push(Fact { subject, known, previous });
    }

    #[inline]
    fn about(&self, value: Value) -> impl Iterator<Item = Known> + '_ {
        let fact = |number: u32| self.facts.get((number as usize).wrapping_sub(1));
        let newest = Conditions::subject(value).and_then(|subject| fact(*self.newest.get(subject)?));
        std::iter::successors(newest, move |own| fact(own.previous)).take(limits::FACTS_PER_VALUE).map(|own| own.known)
    }

    /// Notes what going from `from` to `to` shows.
    pub fn take_edge(&mut self, function: &Function, from: Block, to: Block) {
        let end = function.terminator(from);
        match (function[end].op, function.operands(end)) {
            (Op::CondBr, &[condition, yes, no]) if (yes == to.into()) != (no == to.into()) => {
                self.assume(function, condition, yes == to.into())
            }
            (Op::Switch, &[tested, default, ref cases @ ..]) if cases.len() <= 2 * limits::CASES_SEARCHED => {
                let mut leading_here = cases.chunks_exact(2).filter(|case| case[1] == to.into());
                match (default == to.into(), leading_here.next(), leading_here.next()) {
                    (false, Some(only), None) => self.relate(function, Eq, tested, only[0]),
                    (true, None, _) if cases.len() <= 8 => {
                        cases.iter().step_by(2).for_each(|&case| self.relate(function, Ne, tested, case));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    pub fn assume(&mut self, function: &Function, condition: Value, truth: bool) {
        let mut pending: smallvec::SmallVec<[Value; 4]> = smallvec::smallvec![condition];
        for _ in 0..limits::FACTS_PER_VALUE {
            let Some(condition) = pending.pop() else { break };
            self.note(condition, Known::Is(truth));
            pending.extend(logic_operands(function, condition, truth).into_iter().flatten());
            if let Some((predicate, left, right)) = as_compare(function, condition) {
                self.relate(function, if truth { predicate } else { predicate.inverse() }, left, right);
            } else if let Some(compare) = condition.as_inst()
                && let (Op::FCmp(predicate), &[left, right]) = (function[compare].op, function.operands(compare))
            {
                let predicate = if truth { predicate } else { predicate.inverse() };
                self.note(left, Known::Orders(predicate, right));
                self.note(right, Known::Orders(predicate.swapped(), left));
            }
        }
    }

    /// Notes that `left` passes `predicate` against `right`.
    pub fn relate(&mut self, function: &Function, predicate: IntPredicate, left: Value, right: Value) {
        self.note(left, Known::Compares(predicate, right));
        self.note(right, Known::Compares(predicate.swapped(), left));
        if let Some((base, added)) = as_offset(function, left).filter(|_| function.as_int(right).is_some()) {
            self.note(base, Known::Offset(added, predicate, right));
        }
    }

    /// The result of a compare of floats, if the tests so far of the same two leave only one.
    pub fn decide_floats(&self, predicate: FloatPredicate, left: Value, right: Value) -> Option<bool> {
        let outcomes = self.about(left).fold(FloatPredicate::True as usize, |set, known| match known {
            Known::Orders(passed, other) if other == right => set & passed as usize,
            _ => set,
        });
        match outcomes & predicate as usize {
            0 => Some(false),
            passing => (passing == outcomes).then_some(true),
        }
    }

    /// The truth of an `i1`, if a branch has tested it.
    #[inline]
    pub fn truth(&self, value: Value) -> Option<bool> {
        self.about(value).find_map(|known| if let Known::Is(truth) = known { Some(truth) } else { None })
    }

    /// The integer or the null that `value` has been found to equal. Equal pointers need not be the same, but for null.
    #[inline]
    pub fn equal_constant(&self, facts: Facts, value: Value) -> Option<Value> {
        self.about(value).find_map(|known| match known {
            Known::Compares(Eq, other) => match facts.function.constant(other)? {
                Constant::Int(_) => Some(other),
                Constant::Zero => is_null_invalid(facts, facts.function.type_of(other)).then_some(other),
                _ => None,
            },
            _ => None,
        })
    }

    /// The bounds of a scalar integer of up to 64 bits.
    pub fn bounds(&self, facts: Facts, value: Value) -> Option<Bounds> {
        let ty = facts.function.type_of(value);
        (ty.is_int() && ty.int_bits() <= Some(64)).then(|| self.bounds_at(facts, value, limits::BOUNDS_DEPTH))
    }

    fn bounds_at(&self, facts: Facts, value: Value, depth: u32) -> Bounds {
        let function = facts.function;
        if let Some(constant) = function.as_int(value) {
            return Bounds::exactly(constant);
        }
        let full = Bounds::full(function.type_of(value).int_bits().expect("only integers have bounds"));
        let defined =
            value.as_inst().filter(|_| depth > 0).and_then(|inst| self.defined_bounds(facts, inst, full, depth - 1));
        self.about(value).fold(defined.unwrap_or(full), |bounds, known| match known {
            Known::Is(truth) => bounds.narrowed(false, (truth.into(), truth.into())),
            Known::Orders(..) => bounds,
            Known::Compares(Ne, other) if other.as_const().is_none() => bounds,
            Known::Compares(predicate, other) if depth > 0 || other.as_const().is_some() => {
                bounds.given(predicate, self.bounds_at(facts, other, 0))
            }
            Known::Compares(predicate, _) => bounds.given(predicate, full),
            Known::Offset(added, predicate, limit) => {
                let sum = full.given(predicate, self.bounds_at(facts, limit, 0));
                let added = full.narrowed(true, (added.into(), added.into()));
                bounds.both(sum.binary(BinaryOp::Sub, Flags::empty(), added))
            }
        })
    }

    fn defined_bounds(&self, facts: Facts, inst: Inst, full: Bounds, depth: u32) -> Option<Bounds> {
        let (function, operands) = (facts.function, facts.function.operands(inst));
        let (Instruction { op, flags, ty, .. }, operand) =
            (&function[inst], |index: usize| self.bounds_at(facts, operands[index], depth));
        Some(match *op {
            Op::Binary(op) => operand(0).binary(op, *flags, operand(1)),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                (function.type_of(operands[0]).int_bits()? <= 64).then_some(())?;
                let source =
                    if flags.contains(Flags::NNEG) { operand(0).narrowed(true, (0, i128::MAX)) } else { operand(0) };
                source.cast(op, ty.int_bits()?)
            }
            Op::Select => operand(1).either(operand(2)),
            Op::Phi => self.phi_bounds(facts, inst, full, depth)?,
            Op::Call(_) => match function.intrinsic(facts.module, inst)? {
                Intrinsic::Smin => operand(1).either(operand(2)).given(Sle, operand(1)).given(Sle, operand(2)),
                Intrinsic::Smax => operand(1).either(operand(2)).given(Sge, operand(1)).given(Sge, operand(2)),
                Intrinsic::Umin => operand(1).either(operand(2)).given(Ule, operand(1)).given(Ule, operand(2)),
                Intrinsic::Umax => operand(1).either(operand(2)).given(Uge, operand(1)).given(Uge, operand(2)),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// A counter that cannot wrap stays on one side of its start. What other phis took may be an older value than the
    /// facts speak of.
    fn phi_bounds(&self, facts: Facts, phi: Inst, full: Bounds, depth: u32) -> Option<Bounds> {
        let function = facts.function;
        let unaided = Conditions::default();
        let is_non_negative = |step: Value| unaided.bounds_at(facts, step, 1).is_non_negative();
        if let &[first, _, second, _] = function.operands(phi) {
            for (start, next) in [(first, second), (second, first)] {
                // Only the sign of the step matters.
                let step = match (as_offset(function, next), function.operands_if(next, Op::Binary(BinaryOp::Add))) {
                    (Some((base, step)), _) if base == phi.into() => step,
                    (_, Some(&[base, step])) if base == phi.into() && depth > 0 && is_non_negative(step) => 0,
                    _ => continue,
                };
                let (flags, start) = (function[next.as_inst()?].flags, self.bounds_at(facts, start, depth));
                let signed =
                    if flags.contains(Flags::NSW) { full.given(if step < 0 { Sle } else { Sge }, start) } else { full };
                return Some(if flags.contains(Flags::NUW) { signed.given(Uge, start) } else { signed });
            }
        }
        (function.operands(phi).len() <= 8).then_some(())?;
        function.incoming(phi).map(|(value, _)| unaided.bounds_at(facts, value, depth.min(1))).reduce(Bounds::either)
    }

    /// The result of a compare of two scalars, if it can have only one.
    pub fn decide(&self, facts: Facts, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        for known in self.about(left) {
            match known {
                Known::Compares(known, other) if other == right && implies(known, predicate) => return Some(true),
                Known::Compares(known, other) if other == right && implies(known, predicate.inverse()) => {
                    return Some(false);
                }
                _ => {}
            }
        }
        let Some(own) = self.bounds(facts, left) else {
            let is_null = facts.function.constant(right) == Some(&Constant::Zero);
            return (is_null && predicate.is_equality() && self.is_non_null(facts, left, limits::BOUNDS_DEPTH))
                .then_some(predicate == Ne);
        };
        let theirs = self.bounds(facts, right)?;
        let holds = |predicate: IntPredicate| {
            own.always(predicate, theirs)
                || right.as_const().is_none()
                    && (self.follows(facts, predicate, (left, own), right)
                        || self.follows(facts, predicate.swapped(), (right, theirs), left))
        };
        if holds(predicate) { Some(true) } else { holds(predicate.inverse()).then_some(false) }
    }

    /// Whether `left` is less than `right`, or not greater, by a fact about it or about what it is one step from.
    fn follows(&self, facts: Facts, asked: IntPredicate, (left, bounds): (Value, Bounds), right: Value) -> bool {
        let function = facts.function;
        let is_less = |value: Value, test: IntPredicate| {
            self.about(value)
                .any(|known| matches!(known, Known::Compares(known, other) if other == right && implies(known, test)))
        };
        // Between numbers that are not negative, the two orders agree.
        let is_positive_right = || self.bounds_at(facts, right, 1).is_non_negative();
        let by_other_order = match asked {
            Ult => bounds.is_non_negative() && is_less(left, Slt),
            Ule | Ne => bounds.is_non_negative() && is_less(left, if asked == Ne { Slt } else { Sle }),
            Slt => is_less(left, Ult) && is_positive_right(),
            Sle => is_less(left, Ule) && is_positive_right(),
            _ => return false,
        };
        let (strict, loose) = if asked.is_signed() { (Slt, Sle) } else { (Ult, Ule) };
        let by_step = || {
            let (base, step) = as_offset(function, left)?;
            let cannot_wrap =
                function[left.as_inst()?].flags.contains(Flags::NSW) && (asked.is_signed() || bounds.is_non_negative());
            Some(
                step == 1 && asked == loose && is_less(base, strict)
                    || step < 0 && cannot_wrap && (base == right || is_less(base, Sle)),
            )
        };
        let by_middle = || {
            self.about(left).any(|known| match known {
                Known::Compares(known, middle) if middle.as_const().is_none() && implies(known, loose) => {
                    is_less(middle, if known == strict || asked == loose { loose } else { strict })
                }
                _ => false,
            })
        };
        by_other_order || by_step() == Some(true) || by_middle()
    }

    fn is_non_null(&self, facts: Facts, pointer: Value, depth: u32) -> bool {
        let (module, function) = (facts.module, facts.function);
        let is_null = |value: Value| function.constant(value) == Some(&Constant::Zero);
        if self.about(pointer).any(|known| matches!(known, Known::Compares(Ne, other) if is_null(other))) {
            return true;
        }
        const NON_NULL: Kinds = Kinds::of(&[AttrKind::NonNull, AttrKind::Dereferenceable, AttrKind::ByVal]);
        let is_stated = |set: AttrSet| module.attr_kinds(set).intersects(NON_NULL);
        let is_global = |id: GlobalId| {
            let global = module.global(id);
            global.linkage != Linkage::ExternWeak && (global.variable().is_some() || global.signature().is_some())
        };
        let inner = |value: Value| depth > 0 && self.is_non_null(facts, value, depth - 1);
        is_null_invalid(facts, function.type_of(pointer))
            && match pointer.kind() {
                ValueKind::Param(index) => is_stated(facts.param_attrs(index)),
                ValueKind::Inst(inst) => match (function[inst].op, function.operands(inst)) {
                    (Op::Alloca { .. }, _) => true,
                    (Op::GetElementPtr { .. }, &[base, ..]) => {
                        function[inst].flags.contains(Flags::INBOUNDS) && inner(base)
                    }
                    (Op::Select, &[_, yes, no]) => inner(yes) && inner(no),
                    (Op::Load(_), _) => {
                        function[inst].attachments.len > 0 && function.attachment(module, inst, "nonnull").is_some()
                    }
                    (Op::Call(_) | Op::Invoke(_), _) => {
                        is_stated(function.site(inst).result_attrs)
                            || facts.callee_signature(inst).is_some_and(|callee| is_stated(callee.result_attrs))
                    }
                    _ => false,
                },
                _ => match function.constant(pointer) {
                    Some(&Constant::Global(id)) => is_global(id),
                    Some(Constant::Expr(expr)) => {
                        expr.flags.contains(Flags::INBOUNDS) && inner(expr.operands[0].into())
                    }
                    _ => false,
                },
            }
    }
}
