//! Integer arithmetic on one lane whose operands are not poison.

use super::Lane;
use crate::ir::{ApInt, BinaryOp, Flags, IntPredicate, Intrinsic};
use crate::prove::smt::{Term, Terms};

pub fn lowest(terms: &Terms, width: u32, signed: bool) -> Term<'_> {
    terms.constant(if signed { ApInt::signed_min(width) } else { ApInt::zero(width) })
}

pub fn highest(terms: &Terms, width: u32, signed: bool) -> Term<'_> {
    terms.constant(if signed { ApInt::signed_max(width) } else { ApInt::all_ones(width) })
}

/// The value of `width` bits nearest to `exact`.
pub fn saturate<'t>(terms: &'t Terms, exact: Term<'t>, width: u32, signed: bool) -> Term<'t> {
    let limit =
        (terms.bool(signed) & exact.is_negative()).select(lowest(terms, width, signed), highest(terms, width, signed));
    exact.fits(width, signed).select(exact.extract(0, width), limit)
}

fn wrapping<'t>(op: BinaryOp, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::UDiv => a.apply("bvudiv", &[b]),
        BinaryOp::SDiv => a.apply("bvsdiv", &[b]),
        BinaryOp::URem => a.apply("bvurem", &[b]),
        BinaryOp::SRem => a.apply("bvsrem", &[b]),
        BinaryOp::Shl => a.shl(b),
        BinaryOp::LShr => a.shr(b, false),
        BinaryOp::AShr => a.shr(b, true),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => panic!("`{}` is encoded with the floats", op.name()),
    }
}

/// Whether `add`, `sub`, `mul` or `shl` loses part of its result.
pub fn overflows<'t>(op: BinaryOp, a: Term<'t>, b: Term<'t>, signed: bool) -> Term<'t> {
    let width = a.width();
    let wide = match op {
        BinaryOp::Shl => return a.shl(b).shr(b, signed).differs(a),
        BinaryOp::Mul if !signed => return !a.test("bvumul_noovfl", &[b]),
        BinaryOp::Mul => 2 * width,
        _ => width + 1,
    };
    !wrapping(op, a.resize(wide, signed), b.resize(wide, signed)).fits(width, signed)
}

pub fn binary<'t>(terms: &'t Terms, op: BinaryOp, flags: Flags, a: Term<'t>, b: Term<'t>) -> Lane<'t> {
    let bits = wrapping(op, a, b);
    let broken = |flag| match (flag, op) {
        (Flags::NUW, _) => overflows(op, a, b, false),
        (Flags::NSW, _) => overflows(op, a, b, true),
        (Flags::EXACT, BinaryOp::UDiv) => !wrapping(BinaryOp::URem, a, b).is(0),
        (Flags::EXACT, BinaryOp::SDiv) => !wrapping(BinaryOp::SRem, a, b).is(0),
        (Flags::EXACT, _) => bits.shl(b).differs(a),
        (Flags::DISJOINT, _) => !(a & b).is(0),
        _ => panic!("`{}` has only integer flags", op.name()),
    };
    let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
    let too_far = terms.bool(is_shift) & !b.is_below(a.width().into());
    Lane { bits, poison: too_far | terms.any(flags.iter().map(broken)) }
}

pub fn compare<'t>(predicate: IntPredicate, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let signed = predicate.is_signed();
    match predicate {
        IntPredicate::Eq => a.equals(b),
        IntPredicate::Ne => a.differs(b),
        IntPredicate::Ult | IntPredicate::Slt => a.less(b, signed),
        IntPredicate::Ugt | IntPredicate::Sgt => b.less(a, signed),
        IntPredicate::Uge | IntPredicate::Sge => !a.less(b, signed),
        IntPredicate::Ule | IntPredicate::Sle => !b.less(a, signed),
    }
}

/// `a` with its pieces of `size` bits in the opposite order.
fn reverse(a: Term, size: u32) -> Term {
    (1..a.width() / size).fold(a.extract(0, size), |high, index| high.concat(a.extract(index * size, size)))
}

fn count_ones(a: Term) -> Term {
    let width = a.width();
    let bit = |index| a.extract(index, 1).resize(width.ilog2() + 1, false);
    (1..width).fold(bit(0), |sum, index| sum + bit(index)).resize(width, false)
}

/// How many zeros come before the first one, from the top if `leading` and else from the bottom.
fn count_zeros(a: Term, leading: bool) -> Term {
    let width = a.width();
    let first_at =
        |later, count| a.bit(if leading { width - 1 - count } else { count }).select(a.like(count.into()), later);
    (0..width).rev().fold(a.like(width.into()), first_at)
}

/// The result, `width` bits wide, of an intrinsic on integers.
pub fn intrinsic<'t>(terms: &'t Terms, intrinsic: Intrinsic, x: &[Term<'t>], width: u32) -> Lane<'t> {
    use Intrinsic::*;
    let signed = matches!(intrinsic, Smax | Smin | Scmp | SaddSat | SsubSat | SshlSat);
    let wide = |index: usize| x[index].resize(width + 1, signed);
    let mut poison = terms.bool(false);
    let bits = match intrinsic {
        Abs => {
            poison = x[1].is(1) & x[0].equals(lowest(terms, width, true));
            x[0].is_negative().select(-x[0], x[0])
        }
        Smax | Umax => x[0].less(x[1], signed).select(x[1], x[0]),
        Smin | Umin => x[0].less(x[1], signed).select(x[0], x[1]),
        Scmp | Ucmp => {
            let above = x[1].less(x[0], signed).to_bit().resize(width, false);
            x[0].less(x[1], signed).select(above.like(-1), above)
        }
        Bswap => reverse(x[0], 8),
        Bitreverse => reverse(x[0], 1),
        Ctpop => count_ones(x[0]),
        Ctlz | Cttz => {
            poison = x[1].is(1) & x[0].is(0);
            count_zeros(x[0], intrinsic == Ctlz)
        }
        Fshl | Fshr => {
            let count = x[2].apply("bvurem", &[x[2].like(width.into())]).resize(2 * width, false);
            let both = x[0].concat(x[1]);
            if intrinsic == Fshl {
                both.shl(count).extract(width, width)
            } else {
                both.shr(count, false).extract(0, width)
            }
        }
        SaddSat | UaddSat => saturate(terms, wide(0) + wide(1), width, signed),
        SsubSat => saturate(terms, wide(0) - wide(1), width, signed),
        UsubSat => x[0].less(x[1], false).select(x[0].like(0), x[0] - x[1]),
        SshlSat | UshlSat => {
            poison = !x[1].is_below(width.into());
            saturate(terms, x[0].resize(2 * width, signed).shl(x[1].resize(2 * width, false)), width, signed)
        }
        _ => panic!("`{}` is not an intrinsic on integers", intrinsic.name()),
    };
    Lane { bits, poison }
}
