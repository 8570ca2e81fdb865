//! What each operation on scalars means, at any width and with any bits unknown.
//!
//! Poison spreads as the LangRef says. Undefined bits are followed one by one, so a bit field can be written and read
//! back in a word that was never written; where that is not worked out, the whole result is undefined.

pub mod float;
mod integer;
mod partial;

use smallvec::SmallVec;

use super::fault::{Fault, FaultKind, Flow};
use super::site::Site;
use super::value::{Cause, Origin, Reg, Scalar, Slot, Tag, limbs, mask};
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum What {
    /// One that neither touches memory nor branches.
    Instruction(Op),
    /// An intrinsic, and which field of its result if that is a struct.
    Intrinsic(Intrinsic, u8),
}

/// A value in a frame.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub reg: Reg,
    pub ty: Type,
}

/// An operation on scalars.
#[derive(Clone, Debug)]
pub struct Operation {
    pub what: What,
    pub flags: Flags,
    pub result: Operand,
    pub args: SmallVec<[Operand; 3]>,
}

/// A result, or why it is poison.
type Outcome = Result<ApInt, Cause>;

/// Computes operations, for the instruction at `site`.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub layout: &'a DataLayout,
    pub site: Site,
    /// Otherwise no result is poison, but is what hardware would give.
    pub is_checked: bool,
}

impl Evaluator<'_> {
    pub fn run(self, operation: &Operation, regs: &mut [Slot]) -> Flow<()> {
        let read = |arg: &Operand| Scalar::read(&regs[arg.reg as usize..], self.layout.scalar_bits(arg.ty));
        let args: SmallVec<[Scalar; 3]> = operation.args.iter().map(read).collect();
        let result =
            self.evaluate(operation.what, operation.flags, [operation.args[0].ty, operation.result.ty], &args)?;
        result.write(&mut regs[operation.result.reg as usize..]);
        Ok(())
    }

    /// `from` is the type of the first argument, and `to` that of the result.
    pub fn evaluate(self, what: What, flags: Flags, [from, to]: [Type; 2], args: &[Scalar]) -> Flow<Scalar> {
        let width = self.layout.scalar_bits(to);
        match (what, args) {
            (What::Instruction(Op::Select), [condition, yes, no]) => return Ok(partial::select(condition, yes, no)),
            (What::Instruction(Op::Freeze), [value]) if value.is_known() => return Ok(value.clone()),
            (What::Instruction(Op::Freeze), [value]) => return Ok(Scalar::of(value.bits.and(&value.unknown.not()))),
            (What::Instruction(Op::Binary(op)), [left, right]) => check_division(op, left, right)?,
            _ => {}
        }
        if let Some(poison) = args.iter().find(|arg| arg.is_poison()) {
            return Ok(Scalar::poison(width, poison.tag));
        }
        if let Some(unknown) = args.iter().find(|arg| !arg.is_known()) {
            return Ok(partial::evaluate(what, width, args, unknown.tag)
                .unwrap_or_else(|| Scalar::undefined(width, unknown.tag)));
        }
        let bits: SmallVec<[&ApInt; 3]> = args.iter().map(|arg| &arg.bits).collect();
        let flags = if self.is_checked { flags } else { Flags::empty() };
        let outcome = match from.float_type().or(to.float_type()) {
            Some(_) if what == What::Instruction(Op::Cast(CastOp::BitCast)) => Ok(bits[0].clone()),
            Some(_) => float::evaluate(what, flags, [from, to], &bits)?,
            None => integer::evaluate(what, flags, width, &bits, self.is_checked),
        };
        Ok(match outcome {
            Ok(bits) if from.is_ptr() && to.is_ptr() => Scalar { tag: args[0].tag, ..Scalar::of(bits) },
            Ok(result) if matches!(what, What::Instruction(Op::Binary(op)) if op.is_float()) => {
                Scalar::of(self.with_own_nan(to, result, &bits))
            }
            Ok(bits) => Scalar::of(bits),
            // As x86 converts a float that does not fit.
            Err(Cause::Range) if !self.is_checked => Scalar::of(ApInt::signed_min(width)),
            Err(cause) => self.poison(width, cause),
        })
    }

    /// A NaN that is made of numbers is negative on x86, which alone has 80-bit floats, and `printf` shows that.
    fn with_own_nan(self, ty: Type, result: ApInt, args: &[&ApInt]) -> ApInt {
        let float = |bits: &ApInt| ApFloat::new(ty.float_type().expect("the result is a float"), bits);
        let is_new = float(&result).is_nan() && !args.iter().any(|arg| float(arg).is_nan());
        let is_flipped =
            is_new && float(&result).is_negative() != self.layout.floats.iter().any(|spec| spec.bits == 80);
        if is_flipped { float(&result).neg().encoding() } else { result }
    }

    /// New poison, or zero without checks.
    pub fn poison(self, width: u32, cause: Cause) -> Scalar {
        if self.is_checked {
            Scalar::poison(width, Origin { cause, site: self.site }.into())
        } else {
            Scalar::of(ApInt::zero(width))
        }
    }
}

fn check_division(op: BinaryOp, left: &Scalar, right: &Scalar) -> Flow<()> {
    use BinaryOp::*;
    let message = match op {
        UDiv | SDiv | URem | SRem if !right.is_known() && right.bounds()[0].is_zero() => {
            return Fault::unknown("the divisor", right.tag).into();
        }
        UDiv | SDiv | URem | SRem if right.bits.is_zero() => "division by zero".into(),
        SDiv | SRem if right.bits.is_all_ones() && left.is_poison() => {
            return Fault::unknown("whether a division by -1 overflows", left.tag).into();
        }
        SDiv | SRem if right.bits.is_all_ones() && left.is_known() && left.bits == ApInt::signed_min(left.width()) => {
            format!("`{}` overflows: {} is divided by -1", op.name(), left.bits.to_big_signed())
        }
        _ => return Ok(()),
    };
    Fault::undefined(message).on_hardware(FaultKind::ARITHMETIC).into()
}

/// What `bitcast` does: cuts the lanes in `from` into those of `to`, which have the same bits in all.
pub fn regroup(from: &[Slot], from_width: u32, to: &mut [Slot], to_width: u32, big_endian: bool) {
    let total = (from.len() / limbs(from_width)) as u64 * u64::from(from_width);
    // The slot that holds a bit of the whole, the bit's place there, and how many bits of the lane follow in that slot.
    let find = |bit: u64, width: u32| {
        let (lane, within) = (bit / u64::from(width), (bit % u64::from(width)) as u32);
        let lane = if big_endian { total / u64::from(width) - 1 - lane } else { lane };
        (lane as usize * limbs(width) + (within / 64) as usize, within % 64, (width - within).min(64 - within % 64))
    };
    to.fill(Slot::ZERO);
    let mut bit = 0;
    while bit < total {
        let ((source, start, available), (target, place, room)) = (find(bit, from_width), find(bit, to_width));
        let (source, target, count) = (from[source], &mut to[target], available.min(room));
        let unknown = source.unknown >> start & mask(count);
        target.bits |= (source.bits >> start & mask(count)) << place;
        target.unknown |= unknown << place;
        if unknown != 0 && target.tag == Tag::NONE {
            target.tag = source.tag;
        }
        bit += u64::from(count);
    }
}

/// Whether `intrinsic` is computed lane by lane from its arguments.
pub fn is_elementwise(intrinsic: Intrinsic) -> bool {
    integer::computes(intrinsic) || float::computes(intrinsic)
}
