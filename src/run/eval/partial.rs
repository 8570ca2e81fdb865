//! Operations on integers of which some bits are undefined. A bit of a result is known only if it is the same
//! whatever those are.

use smallvec::SmallVec;

use super::{What, integer};
use crate::ir::Intrinsic::*;
use crate::ir::*;
use crate::run::value::{Scalar, Tag};

pub fn select(condition: &Scalar, yes: &Scalar, no: &Scalar) -> Scalar {
    if condition.is_known() {
        return if condition.bits.is_one() { yes.clone() } else { no.clone() };
    }
    if condition.is_poison() {
        return Scalar::poison(yes.width(), condition.tag);
    }
    let unknown = yes.bits.xor(&no.bits).or(&yes.unknown).or(&no.unknown);
    if unknown.is_zero() { Scalar::of(yes.bits.clone()) } else { Scalar::partly(&yes.bits, unknown, condition.tag) }
}

/// The result of `width` bits, or `None` if none of them is known. `tag` explains those that are not.
pub fn evaluate(what: What, width: u32, args: &[Scalar], tag: Tag) -> Option<Scalar> {
    let result = match (what, args) {
        (What::Instruction(Op::Cast(op)), [value]) => cast(op, value, width)?,
        (What::Instruction(Op::Binary(op)), [left, right]) => binary(op, left, right)?,
        (What::Instruction(Op::ICmp(predicate)), [left, right]) => {
            Scalar::of(ApInt::new(1, compare(predicate, left, right)?.into()))
        }
        (What::Intrinsic(intrinsic, _), _) => of_intrinsic(intrinsic, width, args)?,
        _ => return None,
    };
    Some(Scalar { tag: if result.is_known() { Tag::NONE } else { tag }, ..result })
}

/// Moves the bits of `value` about, each with what is known of it.
fn moved(value: &Scalar, change: impl Fn(&ApInt) -> ApInt) -> Scalar {
    Scalar { bits: change(&value.bits), unknown: change(&value.unknown), tag: Tag::NONE }
}

fn cast(op: CastOp, value: &Scalar, width: u32) -> Option<Scalar> {
    use CastOp::*;
    match op {
        SExt => Some(moved(value, |bits| bits.sext_or_trunc(width))),
        Trunc | ZExt | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast => {
            Some(moved(value, |bits| bits.zext_or_trunc(width)))
        }
        FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp => None,
    }
}

fn binary(op: BinaryOp, left: &Scalar, right: &Scalar) -> Option<Scalar> {
    let ([a, a_max], [b, b_max], width) = (left.bounds(), right.bounds(), left.width());
    let either = left.unknown.or(&right.unknown);
    let count = b.to_u64().filter(|&count| right.is_known() && count < width.into()).map(|count| count as u32);
    let (bits, unknown) = match op {
        BinaryOp::And => (a.and(&b), either.and(&a_max).and(&b_max)),
        BinaryOp::Or => (a.or(&b), either.and(&a.or(&b).not())),
        BinaryOp::Xor => (a.xor(&b), either),
        // A carry is known if the least and the greatest operands agree on it.
        BinaryOp::Add => (a.add(&b), a.add(&b).xor(&a_max.add(&b_max)).or(&either)),
        BinaryOp::Sub => (a.sub(&b_max), a.sub(&b_max).xor(&a_max.sub(&b)).or(&either)),
        BinaryOp::Mul => {
            let reach = |unknown: &ApInt, other: &ApInt| unknown.trailing_zeros() + other.trailing_zeros();
            let low = reach(&left.unknown, &b_max).min(reach(&right.unknown, &a_max)).min(width);
            let high = (a_max.active_bits() + b_max.active_bits()).min(width);
            (a.mul(&b), ApInt::low_bits(width, high).and(&ApInt::low_bits(width, low).not()))
        }
        BinaryOp::Shl => return count.map(|count| moved(left, |bits| bits.shl(count))),
        BinaryOp::LShr => return count.map(|count| moved(left, |bits| bits.lshr(count))),
        BinaryOp::AShr => return count.map(|count| moved(left, |bits| bits.ashr(count))),
        BinaryOp::URem => return Some(between(&ApInt::zero(width), &b_max.sub(&ApInt::new(width, 1)))),
        BinaryOp::UDiv => return Some(between(&a.udiv(&b_max)?, &a_max.udiv(&b)?)),
        _ => return None,
    };
    Some(Scalar::partly(&bits, unknown, Tag::NONE))
}

/// A number that is somewhere between two others has the leading bits that they share.
fn between(one: &ApInt, other: &ApInt) -> Scalar {
    Scalar::partly(one, ApInt::low_bits(one.width(), one.xor(other).active_bits()), Tag::NONE)
}

fn compare(predicate: IntPredicate, left: &Scalar, right: &Scalar) -> Option<bool> {
    if predicate.is_equality() {
        let differing = left.bits.xor(&right.bits).and(&left.unknown.or(&right.unknown).not());
        return (!differing.is_zero()).then_some(predicate == IntPredicate::Ne);
    }
    let sign = if predicate.is_signed() { ApInt::signed_min(left.width()) } else { ApInt::zero(left.width()) };
    let [[a, a_max], [b, b_max]] =
        [left, right].map(|side| Scalar { bits: side.bits.xor(&sign), ..side.clone() }.bounds());
    let (one, other) = (int_compare(predicate.unsigned(), &a, &b_max), int_compare(predicate.unsigned(), &a_max, &b));
    (one == other).then_some(one)
}

fn of_intrinsic(intrinsic: Intrinsic, width: u32, args: &[Scalar]) -> Option<Scalar> {
    let apply = |part: &dyn Fn(usize, &Scalar) -> ApInt| {
        let parts: SmallVec<[ApInt; 3]> = args.iter().enumerate().map(|(index, arg)| part(index, arg)).collect();
        integer::total(intrinsic, width, &parts.iter().collect::<SmallVec<[&ApInt; 3]>>())
    };
    match intrinsic {
        Bswap | Bitreverse | Fshl | Fshr if args.get(2).is_none_or(Scalar::is_known) => Some(Scalar {
            bits: apply(&|_, arg| arg.bits.clone()),
            unknown: apply(&|index, arg| if index < 2 { arg.unknown.clone() } else { arg.bits.clone() }),
            tag: Tag::NONE,
        }),
        // Setting a bit moves each of these in one direction only.
        Umin | Umax | Ctpop | Ctlz | Cttz => {
            let [least, greatest] = [0, 1].map(|side| apply(&|_, arg| arg.bounds()[side].clone()));
            Some(between(&least, &greatest))
        }
        _ => None,
    }
}
