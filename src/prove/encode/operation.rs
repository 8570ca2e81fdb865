//! The operations that instructions and constant expressions share.

use super::{Encoder, Lane, Lanes, Result, integer, unsupported};
use crate::ir::{BinaryOp, CastOp, Flags, Op, Type};

impl<'t> Encoder<'_, 't> {
    /// The result, of type `ty`, of `op` on `operands`.
    pub(super) fn operation(
        &mut self,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Lanes<'t>],
    ) -> Result<Vec<Lane<'t>>> {
        match op {
            Op::Binary(op) if op.is_float() => self.lanewise(operands, |this, x| this.float_binary(op, ty, flags, x)),
            Op::Binary(op) => {
                if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) {
                    self.check_division(op, &operands[0], &operands[1]);
                }
                self.lanewise(operands, |this, x| Ok(integer::binary(this.terms, op, flags, x[0], x[1])))
            }
            Op::FNeg => self.lanewise(operands, |this, x| this.on_sign(ty, flags, x, |x| Self::negated(x[0]))),
            Op::Cast(CastOp::BitCast) => self.bitcast(&operands[0], ty),
            Op::Cast(op) => self.lanewise(operands, |this, x| this.cast(op, flags, operands[0].ty, ty, x[0])),
            Op::ICmp(predicate) => self.lanewise(operands, |this, x| {
                let x = [x[0], x[1]].map(|bits| this.address(operands[0].ty, bits));
                let mixed =
                    this.terms.bool(flags.contains(Flags::SAMESIGN)) & x[0].is_negative().differs(x[1].is_negative());
                Ok(Lane { bits: integer::compare(predicate, x[0], x[1]).to_bit(), poison: mixed })
            }),
            Op::FCmp(predicate) => {
                self.lanewise(operands, |this, x| this.float_compare(predicate, operands[0].ty, flags, x))
            }
            Op::Select => {
                if let (false, [test]) = (operands[0].ty.is_vector(), &operands[0].lanes[..]) {
                    self.check_shared(ty, &[test.bits, test.poison])?;
                }
                let arms = operands[1].lanes.iter().zip(&operands[2].lanes);
                let pick =
                    |(test, (&a, &b)): (&Lane<'t>, _)| Lane::select(test.bits.is(1), a, b).poisoned_if(test.poison);
                self.passed_through(operands[0].lanes.iter().cycle().zip(arms).map(pick).collect(), ty, flags)
            }
            Op::Freeze => self.freeze(&operands[0]),
            Op::GetElementPtr { source } => {
                self.lanewise(operands, |this, x| this.element_address(source, flags, ty, x))
            }
            Op::ExtractElement => self.extract_element(&operands[0], operands[1].lanes[0]),
            Op::InsertElement => self.insert_element(&operands[0], operands[1].lanes[0], operands[2].lanes[0]),
            Op::ShuffleVector => self.shuffle(&operands[0], &operands[1], &operands[2]),
            Op::ExtractValue => Ok(operands[0].lanes[self.member(operands[0].ty, &operands[1..])?].to_vec()),
            Op::InsertValue => {
                let mut lanes = operands[0].lanes.clone();
                lanes[self.member(ty, &operands[2..])?].copy_from_slice(&operands[1].lanes);
                Ok(lanes)
            }
            Op::Alloca { .. } | Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                unsupported(format!("`{}` uses memory, which is not modelled", op.name()))
            }
            _ => unsupported(format!("`{}` is not modelled", op.name())),
        }
    }

    fn check_division(&mut self, op: BinaryOp, dividend: &Lanes<'t>, divisor: &Lanes<'t>) {
        for (a, b) in dividend.lanes.iter().zip(&divisor.lanes) {
            self.undefined_if(b.poison | b.bits.is(0), "the divisor is zero or poison");
            if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
                let lowest = a.poison | a.bits.equals(integer::lowest(self.terms, a.bits.width(), true));
                self.undefined_if(lowest & b.bits.is(-1), "the division overflows");
            }
        }
    }
}
