//! How many of an integer's top bits are copies of its sign bit, looking a bounded number of instructions deep.

use super::Facts;
use super::facts::{MAX_DEPTH, MAX_EDGES};
use crate::ir::*;

impl Facts<'_> {
    /// A lower bound, of at least one, on the top bits that equal the sign bit in every lane that is not poison.
    pub fn sign_bits(self, value: Value) -> u32 {
        self.sign_bits_at(value, 0)
    }

    fn sign_bits_at(self, value: Value, depth: u32) -> u32 {
        let width = self.width(value);
        let by_structure = match value.kind() {
            ValueKind::Const(constant) => {
                return self.lanes(constant).map(|lane| lane.map_or(1, ApInt::sign_bits)).min().unwrap_or(1);
            }
            ValueKind::Inst(inst) if depth < MAX_DEPTH => self.inst_sign_bits(inst, width, depth + 1),
            _ => None,
        };
        match by_structure {
            Some(count) if count >= width => width,
            Some(count) if depth > 0 && count > 1 => count,
            _ => by_structure.unwrap_or(1).max(self.bits_at(value, depth).sign_bits()),
        }
    }

    fn inst_sign_bits(self, inst: Inst, width: u32, depth: u32) -> Option<u32> {
        use BinaryOp::*;
        let operands = self.function.operands(inst);
        let operand = |index: usize| self.sign_bits_at(operands[index], depth);
        let fewest = |values: &[Value], depth| {
            let mut each = self.choices(values).map(|value| self.sign_bits_at(value, depth));
            each.try_fold(width, |fewest, count| (count > 1).then_some(fewest.min(count)))
        };
        let counts = || self.bits_at(operands[1], depth).shift_counts();
        let positive_divisor = || self.function.as_int(operands[1]).filter(|by| !by.is_negative() && !by.is_zero());
        match self.function[inst].op {
            Op::Cast(CastOp::SExt) => Some(operand(0) + width - self.width(operands[0])),
            Op::Cast(CastOp::Trunc) => operand(0).checked_sub(self.width(operands[0]) - width),
            Op::Binary(AShr) => Some(operand(0) + counts().0),
            Op::Binary(Shl) => operand(0).checked_sub(counts().1),
            Op::Binary(And | Or | Xor) => fewest(operands, depth),
            Op::Binary(Add | Sub) if self.is_bit_minus_bit(inst, depth) => Some(width),
            Op::Binary(Add | Sub) => Some(fewest(operands, depth)? - 1),
            Op::Binary(Mul) => (operand(0) + operand(1)).checked_sub(width + 1),
            Op::Binary(SDiv) => Some(operand(0) + positive_divisor()?.active_bits() - 1),
            Op::Binary(SRem) => Some(operand(0).max(positive_divisor().map_or(1, ApInt::sign_bits))),
            Op::Select => fewest(&operands[1..], depth),
            Op::InsertElement | Op::ShuffleVector => fewest(&operands[..2], depth),
            Op::ExtractElement => Some(operand(0)),
            Op::Phi if operands.len() <= 2 * MAX_EDGES => fewest(operands, depth.max(MAX_DEPTH - 2)),
            Op::Call(_) => match self.function.intrinsic(self.module, inst)? {
                Intrinsic::Smin | Intrinsic::Smax | Intrinsic::Umin | Intrinsic::Umax => {
                    self.clamp_sign_bits(inst).or_else(|| fewest(self.function.call_args(inst), depth))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether `inst` is `0 - bit` or `bit + -1`, either of which is 0 or -1.
    fn is_bit_minus_bit(self, inst: Inst, depth: u32) -> bool {
        let &[left, right] = self.function.operands(inst) else { return false };
        let is_bit = |value| self.bits_at(value, depth).max().active_bits() <= 1;
        match self.function[inst].op {
            Op::Binary(BinaryOp::Sub) => self.function.as_int(left).is_some_and(ApInt::is_zero) && is_bit(right),
            _ => self.function.as_int(right).is_some_and(ApInt::is_all_ones) && is_bit(left),
        }
    }

    /// `smin(smax(x, low), high)`, in either order, lies between its constants.
    fn clamp_sign_bits(self, outer: Inst) -> Option<u32> {
        let inner = self.function.call_args(outer)[0].as_inst()?;
        let kinds = [outer, inner].map(|inst| self.function.intrinsic(self.module, inst));
        if !kinds.contains(&Some(Intrinsic::Smin)) || !kinds.contains(&Some(Intrinsic::Smax)) {
            return None;
        }
        let bound = |inst| self.function.as_int(self.function.call_args(inst)[1]).map(ApInt::sign_bits);
        Some(bound(outer)?.min(bound(inner)?))
    }
}
