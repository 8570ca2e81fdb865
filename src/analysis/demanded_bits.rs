//! Which bits of an operand can affect the bits that are demanded of an instruction's result.
//!
//! The answer is for the instruction without its poison flags, since those look at every bit.

use crate::ir::{ApInt, BinaryOp, CastOp, Op};

/// The bits demanded of operand `index`, which is `width` wide; `None` if all may be.
///
/// `right` is the instruction's second operand, if that is a constant.
pub fn demanded_bits(op: Op, index: usize, width: u32, right: Option<&ApInt>, demanded: &ApInt) -> Option<ApInt> {
    use BinaryOp::*;
    let count = || right?.to_u64().filter(|&count| count < width.into()).map(|count| count as u32);
    let up_to_highest = || ApInt::low_bits(width, demanded.active_bits());
    let with_sign_if = |bits: ApInt, copied: bool| if copied { bits.or(&ApInt::signed_min(width)) } else { bits };
    Some(match (op, index, right) {
        (Op::Binary(And), 0, Some(mask)) => demanded.and(mask),
        (Op::Binary(Or), 0, Some(mask)) => demanded.and(&mask.not()),
        (Op::Binary(And | Or | Xor), ..) | (Op::Select, 1 | 2, _) => demanded.clone(),
        (Op::Binary(Add | Sub | Mul), ..) | (Op::Binary(Shl), 0, None) => up_to_highest(),
        (Op::Binary(Shl), 0, _) => demanded.lshr(count()?),
        (Op::Binary(LShr), 0, _) => demanded.shl(count()?),
        (Op::Binary(AShr), 0, _) => with_sign_if(demanded.shl(count()?), demanded.leading_zeros() < count()?),
        (Op::Cast(CastOp::Trunc | CastOp::ZExt), ..) => demanded.zext_or_trunc(width),
        (Op::Cast(CastOp::SExt), ..) => with_sign_if(demanded.zext_or_trunc(width), demanded.active_bits() > width),
        _ => return None,
    })
}
