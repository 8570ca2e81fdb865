//! What one turn hands to the next: counters, reductions, and values of the turn before.

use hashbrown::HashSet;

use super::{Candidate, Refusal, recipe};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::loops::counters::Counter;

const UNKNOWN: Refusal = "each turn needs what the one before has computed";

/// A phi of the header that is no counter.
pub struct Carried {
    pub phi: Inst,
    /// What it is on the next turn.
    pub next: Value,
    /// For a reduction, the intrinsic that joins the lanes, each of which has a total of its own. Any other phi does not
    /// depend on itself, and so is the lane before.
    pub reduction: Option<Intrinsic>,
    /// The fast-math flags that hold for every step of a reduction.
    pub flags: Flags,
}

#[derive(Default)]
pub struct Phis {
    pub counters: Vec<Counter>,
    pub carried: Vec<Carried>,
    /// The reductions' phis and steps. A lane's total may wrap where the whole one does not.
    pub totals: HashSet<Inst>,
}

impl Phis {
    pub fn of(editor: &Editor, candidate: Candidate) -> Result<Phis, Refusal> {
        let mut phis = Phis::default();
        for phi in editor.phis(candidate.shape.header) {
            if let Some(counter) = Counter::of(editor, candidate.shape, phi) {
                phis.counters.push(counter);
                continue;
            }
            if !recipe::is_lane(editor[phi].ty) {
                return Err(recipe::NO_LANE);
            }
            let (next, chain) = (editor.incoming_from(phi, candidate.latch), dependents(editor, candidate, phi));
            let mut carried = Carried { phi, next, reduction: None, flags: Flags::FAST };
            if next.as_inst().is_some_and(|next| chain.contains(&next)) {
                carried.recognize(editor, candidate, &chain)?;
                phis.totals.extend(chain);
            }
            phis.carried.push(carried);
        }
        Ok(phis)
    }
}

/// `phi`, and all that a turn computes from it.
fn dependents(editor: &Editor, candidate: Candidate, phi: Inst) -> Vec<Inst> {
    let (mut chain, mut done) = (vec![phi], 0);
    while let Some(&inst) = chain.get(done) {
        done += 1;
        for user in editor.users(inst.into()) {
            let is_inside = !candidate.is_invariant(editor, user.into()) && !candidate.is_header_phi(editor, user);
            if is_inside && !chain.contains(&user) {
                chain.push(user);
            }
        }
    }
    chain
}

/// The greater or the lesser of two floats, if `select` picks that, and the flags of it and of its compare.
fn as_float_extreme(editor: &Editor, select: Inst) -> Option<(Intrinsic, Flags)> {
    use FloatPredicate::*;
    let &[condition, yes, no] = editor.operands_if(select.into(), Op::Select)? else { return None };
    let compare = condition.as_inst().filter(|_| editor.use_count(condition) == 1)?;
    let predicate = match (editor[compare].op, editor.operands(compare)) {
        (Op::FCmp(predicate), operands) if operands == [yes, no] => predicate,
        (Op::FCmp(predicate), operands) if operands == [no, yes] => predicate.swapped(),
        _ => return None,
    };
    let flags = editor[select].flags | editor[compare].flags & Flags::NNAN;
    match predicate {
        Ogt | Oge | Ugt | Uge => Some((Intrinsic::VectorReduceFmax, flags)),
        Olt | Ole | Ult | Ule => Some((Intrinsic::VectorReduceFmin, flags)),
        _ => None,
    }
}

/// The reduction that `inst` is a step of, if its operand `index` is the total so far.
fn step_of(editor: &Editor, inst: Inst, index: usize) -> Option<(Intrinsic, Flags)> {
    use {BinaryOp::*, Intrinsic::*};
    let reduction = match (editor[inst].op, editor.intrinsic(editor.module, inst), index) {
        (Op::Binary(Add), ..) | (Op::Binary(Sub), _, 0) => VectorReduceAdd,
        (Op::Binary(Mul), ..) => VectorReduceMul,
        (Op::Binary(And), ..) => VectorReduceAnd,
        (Op::Binary(Or), ..) => VectorReduceOr,
        (Op::Binary(Xor), ..) => VectorReduceXor,
        (Op::Binary(FAdd), ..) | (Op::Binary(FSub), _, 0) | (_, Some(Fmuladd), 3) => VectorReduceFadd,
        (Op::Binary(FMul), ..) => VectorReduceFmul,
        (_, Some(Smax), _) => VectorReduceSmax,
        (_, Some(Smin), _) => VectorReduceSmin,
        (_, Some(Umax), _) => VectorReduceUmax,
        (_, Some(Umin), _) => VectorReduceUmin,
        (_, Some(Maxnum), _) => VectorReduceFmax,
        (_, Some(Minnum), _) => VectorReduceFmin,
        _ => return as_float_extreme(editor, inst),
    };
    Some((reduction, editor[inst].flags))
}

impl Carried {
    /// A flag starts as one constant, and one `select` or phi may set it to another. So the lanes' greatest
    /// or least is the one that was set, if any was.
    fn as_flag(&self, editor: &Editor, candidate: Candidate, inst: Inst, index: usize) -> Option<(Intrinsic, Flags)> {
        let other = match (editor[inst].op, editor.operands(inst)) {
            (Op::Select, operands) => operands[3 - index],
            (Op::Phi, operands @ [_, _, _, _]) => operands[2 - index],
            _ => return None,
        };
        (self.next == inst.into() && editor.operands(inst)[index] == self.phi.into()).then_some(())?;
        let start = editor.as_int(editor.incoming_from(self.phi, candidate.shape.preheader))?;
        let is_raised = editor.as_int(other)?.unsigned_cmp(start).is_gt();
        Some((if is_raised { Intrinsic::VectorReduceUmax } else { Intrinsic::VectorReduceUmin }, Flags::empty()))
    }

    /// Every member of `chain` must apply the same operation to one total, or choose among totals. Nothing else in the
    /// loop may see a total, but for a store that the last turn overwrites.
    fn recognize(&mut self, editor: &Editor, candidate: Candidate, chain: &[Inst]) -> Result<(), Refusal> {
        let is_total = |value: &Value| value.as_inst().is_some_and(|inst| chain.contains(&inst));
        let is_handed_on = |user: Inst| user != self.phi && candidate.is_header_phi(editor, user);
        if chain.iter().any(|&inst| editor.users(inst.into()).any(is_handed_on)) {
            return Err(UNKNOWN);
        }
        for &inst in &chain[1..] {
            let operands = editor.operands(inst);
            let is_extreme = |select: Inst| as_float_extreme(editor, select).is_some();
            let first = match editor[inst].op {
                Op::Store(_) if candidate.is_invariant(editor, operands[1]) => continue,
                Op::Phi if operands.iter().step_by(2).all(is_total) => continue,
                Op::Select if !is_total(&operands[0]) && operands[1..].iter().all(is_total) => continue,
                Op::FCmp(_) if editor.users(inst.into()).all(is_extreme) => continue,
                Op::Select if is_total(&operands[0]) && !is_extreme(inst) => return Err(UNKNOWN),
                Op::Select => 1,
                _ => 0,
            };
            let mut totals = (first..operands.len()).filter(|&index| is_total(&operands[index]));
            let index = totals.next().filter(|_| totals.next().is_none()).ok_or(UNKNOWN)?;
            let step = step_of(editor, inst, index).or_else(|| self.as_flag(editor, candidate, inst, index));
            let (reduction, flags) = step.ok_or(UNKNOWN)?;
            if *self.reduction.get_or_insert(reduction) != reduction {
                return Err(UNKNOWN);
            }
            self.flags &= flags;
        }
        let needed = match self.reduction.ok_or(UNKNOWN)? {
            Intrinsic::VectorReduceFadd | Intrinsic::VectorReduceFmul => Flags::REASSOC,
            Intrinsic::VectorReduceFmax | Intrinsic::VectorReduceFmin => Flags::NNAN | Flags::NSZ,
            _ => Flags::empty(),
        };
        if self.flags.contains(needed) { Ok(()) } else { Err("it would reorder floats, and has no fast-math flags") }
    }
}
