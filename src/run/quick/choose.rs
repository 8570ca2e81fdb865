//! Gives each step its quick form.

use super::{Access, Floats, Ints, Quick, words};
use crate::ir::{BinaryOp, CastOp, DataLayout, Flags, IntPredicate, Op, Type};
use crate::run::eval::{Operand, Operation, What};
use crate::run::step::{Place, Promise, Step};
use crate::run::value::{Reg, mask};

/// A longer move counts as more than one step.
const MAX_MOVED: u32 = 64;

pub fn quicken(steps: &[Step], layout: &DataLayout, is_checked: bool) -> Box<[Quick]> {
    let chooser = Chooser { layout, is_checked };
    steps.iter().enumerate().map(|(pc, step)| chooser.step(step, steps.get(pc + 1)).unwrap_or(Quick::Slow)).collect()
}

struct Chooser<'a> {
    layout: &'a DataLayout,
    is_checked: bool,
}

impl Chooser<'_> {
    /// 64 less the width of a scalar that fits one slot.
    fn shift(&self, ty: Type) -> Option<u8> {
        let width = Some(self.layout.scalar_bits(ty)).filter(|width| (1..=64).contains(width) && !ty.is_vector())?;
        Some(64 - width as u8)
    }

    fn step(&self, step: &Step, next: Option<&Step>) -> Option<Quick> {
        Some(match (step, next) {
            (&Step::Move { to, from, len: 1 }, Some(&Step::Jump(edge))) => Quick::MoveAndJump { to, from, edge },
            (&Step::Move { to, from, len: 1 }, _) => Quick::Move { to, from },
            (&Step::Move { to, from, len: len @ ..MAX_MOVED }, _) => Quick::MoveMany { to, from, len },
            (Step::Compute(operation), _) => self.operation(operation, next)?,
            (&Step::Offset { to, base, bytes, index }, _) => self.offset(to, base, bytes, index)?,
            (&Step::Load { to, place }, _) => {
                self.access(to, place, [Quick::Load1, Quick::Load2, Quick::Load4, Quick::Load8])?
            }
            (&Step::Store { from, place }, _) => {
                self.access(from, place, [Quick::Store1, Quick::Store2, Quick::Store4, Quick::Store8])?
            }
            (&Step::Require { from, len: 1, .. }, _) => copy_if_known(from, from),
            (Step::Restrict { to, from, promise }, _) => self.check(*to, *from, promise)?,
            (Step::Assume { from, promise }, _) => self.check(from.reg, *from, promise)?,
            (&Step::Jump(edge), _) => Quick::Jump(edge),
            (&Step::Branch { condition, edges }, _) => Quick::Branch { condition, edges },
            (Step::Switch(switch), _) => Quick::Switch(switch.clone()),
            _ => return None,
        })
    }

    fn check(&self, to: Reg, from: Operand, promise: &Promise) -> Option<Quick> {
        let shift = self.shift(from.ty)?;
        let (low, last) = match &promise.ranges[..] {
            [] => (0, u64::MAX),
            [[low, high], ..] => (low.word(0), high.sub(low).word(0).checked_sub(1)?),
        };
        Some(Quick::Check { to, from: from.reg, shift, align_log2: promise.align.ilog2() as u8, low, last })
    }

    fn offset(&self, to: Operand, base: Reg, bytes: u64, index: Option<(Operand, u64)>) -> Option<Quick> {
        let pointer = self.layout.pointer(to.ty.address_space()?);
        let mask = u64::MAX >> self.shift(to.ty).filter(|_| pointer.index_bits == pointer.size.bits)?;
        let Some((index, scale)) = index else { return Some(Quick::Offset { to: to.reg, base, mask, bytes }) };
        let masks = [u64::MAX >> self.shift(index.ty)?, mask];
        Some(Quick::Index {
            to: to.reg,
            base,
            index: index.reg,
            masks,
            scale: scale.try_into().ok()?,
            bytes: bytes as i64,
        })
    }

    fn access(
        &self,
        value: Operand,
        Place { address, offset, align }: Place,
        forms: [fn(Access) -> Quick; 4],
    ) -> Option<Quick> {
        let shift = self.shift(value.ty)?;
        let size = Some((64 - shift).div_ceil(8)).filter(|size| size.is_power_of_two())?;
        let low_bits = if self.is_checked { (align - 1).try_into().ok()? } else { 0 };
        Some(forms[size.ilog2() as usize](Access {
            value: value.reg,
            address,
            offset,
            low_bits,
            is_pointer: value.ty.is_ptr(),
            mask: u64::MAX >> shift,
        }))
    }

    fn operation(&self, operation: &Operation, next: Option<&Step>) -> Option<Quick> {
        let Operation { what, result, ref args, .. } = *operation;
        args.iter().try_for_each(|arg| self.shift(arg.ty).map(drop))?;
        let (shift, result_shift, to) = (self.shift(args[0].ty)?, self.shift(result.ty)?, result.reg);
        let [a, b, c] = [0, 1, 2].map(|index| args[index.min(args.len() - 1)].reg);
        let flags = if self.is_checked { operation.flags } else { Flags::empty() };
        let strict = flags.intersects(Flags::NUW | Flags::EXACT | Flags::DISJOINT | Flags::SAMESIGN);
        let ints = Ints { to, a, b, mask: u64::MAX >> shift, shift, strict, nsw: flags.contains(Flags::NSW) };
        let is_finite_only = flags.intersects(Flags::NNAN | Flags::NINF);
        let is_double = args[0].ty == Type::DOUBLE && !is_finite_only;
        Some(match what {
            What::Instruction(Op::Binary(op)) if !op.is_float() => integer_form(op)(ints),
            What::Instruction(Op::Binary(BinaryOp::FAdd)) if is_double => Quick::AddF64(Floats { to, a, b }),
            What::Instruction(Op::Binary(BinaryOp::FSub)) if is_double => Quick::SubF64(Floats { to, a, b }),
            What::Instruction(Op::Binary(BinaryOp::FMul)) if is_double => Quick::MulF64(Floats { to, a, b }),
            What::Instruction(Op::ICmp(predicate)) => compare(predicate, ints, next),
            What::Instruction(Op::Select) => Quick::Select { to, condition: a, yes: b, no: c },
            What::Instruction(Op::Freeze) => copy_if_known(to, a),
            What::Instruction(Op::Cast(op @ (CastOp::SExt | CastOp::Trunc)))
                if op == CastOp::SExt || ints.nsw && !strict =>
            {
                Quick::Signed { to, from: a, shifts: [shift, result_shift], nsw: ints.nsw }
            }
            What::Instruction(Op::Cast(
                CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr,
            )) => {
                let kept = mask(64 - u32::from(result_shift));
                let forbidden = match () {
                    _ if flags.contains(Flags::NNEG) => 1 << (63 - shift),
                    _ if ints.nsw => !(kept >> 1),
                    _ if strict => !kept,
                    _ => 0,
                };
                Quick::Narrow { to, from: a, shifts: [shift, result_shift], mask: kept, forbidden }
            }
            _ => {
                let work = words::find(what, flags, [args[0].ty, result.ty])?;
                Quick::Word { to, args: [a, b, c], width: 64 - shift, result_shift, work }
            }
        })
    }
}

fn copy_if_known(to: Reg, from: Reg) -> Quick {
    Quick::Check { to, from, shift: 0, align_log2: 0, low: 0, last: u64::MAX }
}

fn integer_form(op: BinaryOp) -> fn(Ints) -> Quick {
    match op {
        BinaryOp::Add => Quick::Add,
        BinaryOp::Sub => Quick::Sub,
        BinaryOp::Mul => Quick::Mul,
        BinaryOp::UDiv => Quick::UDiv,
        BinaryOp::URem => Quick::URem,
        BinaryOp::SDiv => Quick::SDiv,
        BinaryOp::SRem => Quick::SRem,
        BinaryOp::And => Quick::And,
        BinaryOp::Or => Quick::Or,
        BinaryOp::Xor => Quick::Xor,
        BinaryOp::Shl => Quick::Shl,
        BinaryOp::LShr => Quick::LShr,
        BinaryOp::AShr => Quick::AShr,
        _ => unreachable!("`{}` is not applied to integers", op.name()),
    }
}

/// Every predicate is equal, below or less, with its operands exchanged or its answer reversed.
fn compare(predicate: IntPredicate, ints: Ints, next: Option<&Step>) -> Quick {
    use IntPredicate::*;
    let is_reversed = matches!(predicate, Ne | Uge | Ule | Sge | Sle);
    let ints = if matches!(predicate, Ugt | Ule | Sgt | Sle) { Ints { a: ints.b, b: ints.a, ..ints } } else { ints };
    let edges = match next {
        Some(&Step::Branch { condition, edges: [yes, no] }) if condition == ints.to => {
            Some(if is_reversed { [no, yes] } else { [yes, no] })
        }
        _ => None,
    };
    match (edges, predicate.is_equality(), predicate.is_signed()) {
        (Some(edges), true, _) => Quick::BranchEqual(ints, is_reversed, edges),
        (Some(edges), _, false) => Quick::BranchBelow(ints, is_reversed, edges),
        (Some(edges), _, true) => Quick::BranchLess(ints, is_reversed, edges),
        (None, true, _) => Quick::Equal(ints, is_reversed),
        (None, _, false) => Quick::Below(ints, is_reversed),
        (None, _, true) => Quick::Less(ints, is_reversed),
    }
}
