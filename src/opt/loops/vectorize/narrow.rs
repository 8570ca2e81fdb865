//! Which values a vector loop needs, and in how many bits. C computes with bytes and shorts as `int`, which would fill
//! four or two times the registers.
//!
//! A value is held in its low bits if no user looks further, or if the rest only extend those. The low bits of a sum,
//! a product or a bitwise operation depend only on those of its operands. Other operations need operands that fit.

use hashbrown::HashMap;

use super::Candidate;
use super::phis::Phis;
use crate::edit::Editor;
use crate::ir::{BinaryOp::*, *};

/// For what is not an integer, or is a truth.
const WHOLE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub struct Width {
    /// The bits that the result is held in.
    pub result: u32,
    /// Whether the bits past those are copies of the sign, where a user needs them.
    pub is_signed: bool,
    /// The bits of the integer operands that it is computed from.
    pub operands: u32,
}

/// Has an entry for each instruction that the vector loop needs.
pub type Widths = HashMap<Inst, Width>;

/// Changing widths costs too, so the narrowest is not always the best. Each choice goes no narrower than some floor.
pub fn choices(editor: &Editor, candidate: Candidate, phis: &Phis) -> Vec<Widths> {
    let insts: Vec<Inst> = candidate.shape.insts(editor).collect();
    let resizes = |&inst: &Inst| matches!(editor[inst].op, Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc));
    let floors: &[u32] = if insts.iter().any(resizes) { &[64, 32, 16, 8] } else { &[64] };
    let mut all: Vec<Widths> =
        floors.iter().map(|&floor| Narrowing { editor, candidate, phis, floor }.widths(&insts)).collect();
    all.dedup();
    all
}

struct Narrowing<'a> {
    editor: &'a Editor<'a>,
    candidate: Candidate<'a>,
    phis: &'a Phis,
    floor: u32,
}

impl Narrowing<'_> {
    fn widths(&self, insts: &[Inst]) -> Widths {
        let (editor, Candidate { nest, shape, .. }) = (self.editor, self.candidate);
        let mut demanded: HashMap<Value, u32> = self.phis.carried.iter().map(|own| (own.next, WHOLE)).collect();
        let mut widths = Widths::new();
        for &inst in insts.iter().rev() {
            let (op, operands) = (editor[inst].op, editor.operands(inst));
            let is_needed = match op {
                Op::Store(_) => !self.candidate.is_invariant(editor, operands[1]),
                Op::CondBr | Op::Switch => {
                    editor.block_of(inst).is_some_and(|block| !nest.is_exiting(editor, shape, block))
                }
                _ => false,
            };
            let Some(demand) = demanded.get(&Value::from(inst)).copied().or(is_needed.then_some(WHOLE)) else {
                continue;
            };
            let width = self.width_of(inst, demand);
            let inputs = match op {
                Op::Load(_) => &[],
                Op::Store(_) => &operands[..1],
                _ if self.candidate.is_header_phi(editor, inst) => &[],
                _ => operands,
            };
            for &input in inputs {
                let bits = demanded.entry(input).or_default();
                *bits = width.operands.max(*bits);
            }
            widths.insert(inst, width);
        }
        widths
    }

    /// The bits that hold `value` as a signed or an unsigned number.
    fn fit(&self, value: Value, is_signed: bool) -> u32 {
        let (facts, Some(bits)) = (self.editor.facts(), self.editor.type_of(value).int_bits()) else { return WHOLE };
        if let Some(call) =
            value.as_inst().filter(|&own| self.editor.intrinsic(facts.module, own) == Some(Intrinsic::Abs))
        {
            return bits + 1 - facts.sign_bits(self.editor.call_args(call)[0]) + u32::from(is_signed);
        }
        if is_signed { bits + 1 - facts.sign_bits(value) } else { bits - facts.known_bits(value).leading_zeros() }
    }

    fn width_of(&self, inst: Inst, demand: u32) -> Width {
        let (editor, whole) = (self.editor, Width { result: WHOLE, is_signed: false, operands: WHOLE });
        let round = |bits: u32| bits.clamp(self.floor, 64).next_power_of_two();
        let (op, operands) = (editor[inst].op, editor.operands(inst));
        let fit_all = |values: &[Value], is_signed| values.iter().map(|&own| round(self.fit(own, is_signed))).max();
        if self.floor == 64 || self.phis.totals.contains(&inst) {
            return whole;
        }
        if let Op::ICmp(predicate) = op {
            // Extending the sign keeps the unsigned order too.
            let unsigned = fit_all(operands, false).filter(|_| !predicate.is_signed());
            return Width {
                operands: unsigned.into_iter().chain(fit_all(operands, true)).min().unwrap_or(WHOLE),
                ..whole
            };
        }
        let Some(bits) = editor[inst].ty.int_bits().filter(|&bits| bits > 1) else { return whole };
        if self.candidate.is_header_phi(editor, inst) {
            let is_counter = self.phis.counters.iter().any(|counter| counter.phi == inst);
            return Width { result: if is_counter { round(demand) } else { WHOLE }, ..whole };
        }
        let [unsigned, signed] = [false, true].map(|is_signed| round(self.fit(inst.into(), is_signed)));
        let result = round(demand).min(unsigned).min(signed).min(bits);
        let count = || Some(editor.as_int(operands[1])?.to_u64()?.min(64) as u32);
        let from = match (op, editor.intrinsic(editor.module, inst)) {
            (Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Select | Op::Phi, _) => Some(result),
            (Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), _) => Some(result),
            (Op::Binary(Shl), _) => count().map(|count| result.max(round(count + 1))),
            (Op::Binary(shift @ (LShr | AShr)), _) => count().map(|count| {
                round((result + count).min(self.fit(operands[0], shift == AShr)).max(count + 1)).max(result)
            }),
            // Dividing the least number by -1 would overflow in fewer bits. The back end wants a positive divisor.
            (Op::Binary(op @ (UDiv | URem | SDiv | SRem)), _) if editor.facts().is_speculatable(inst) => {
                fit_all(&operands[..1], matches!(op, SDiv | SRem)).max(fit_all(&operands[1..], true))
            }
            (_, Some(Intrinsic::Umin | Intrinsic::Umax)) => fit_all(&operands[1..], false),
            (_, Some(Intrinsic::Smin | Intrinsic::Smax)) => fit_all(&operands[1..], true),
            (_, Some(Intrinsic::Abs)) => fit_all(&operands[1..2], true),
            _ => None,
        };
        from.map_or(whole, |from| Width { result, is_signed: signed < unsigned, operands: from.max(result) })
    }
}
