//! One spelling for constant offsets, so that equal addresses are one value.

use crate::analysis::OffsetStep;
use crate::opt::fold::rules::pointers::{address_type, as_offset};
use crate::opt::fold::rules::prelude::*;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(offset_in_bytes, on::GEP, Merge, "getelementptr (getelementptr p, C), D = getelementptr i8, p, their bytes"),
    rule!(order_of_offsets, on::ICMP, NoLonger, "getelementptr inbounds p, C < getelementptr inbounds p, D = C < D"),
];

/// The bytes that a `getelementptr` with constant indices adds.
fn constant_bytes(cx: &Folder, gep: Node) -> Option<i64> {
    if let Op::GetElementPtr { source: Type::I8 } = gep.op {
        return cx.as_int(gep.args[1])?.to_i64();
    }
    let indices = gep.args[1].as_const().map(|_| cx.operands(gep))?;
    indices[1..].iter().all(|index| index.as_const().is_some()).then_some(())?;
    cx.offset_steps(gep)?.into_iter().zip(&indices[1..]).try_fold(0i64, |sum, (step, &index)| match step {
        OffsetStep::Field(offset) => sum.checked_add_unsigned(offset),
        OffsetStep::Stride(size) => sum.checked_add(cx.as_int(index)?.to_i64()?.checked_mul(size.try_into().ok()?)?),
    })
}

fn offset_in_bytes(cx: &mut Folder, gep: Node) -> Option<Value> {
    gep.args[1].as_const().filter(|_| gep.ty.is_ptr())?;
    let inner = as_offset(cx, gep.args[0]).and_then(|inner| Some((inner, constant_bytes(cx, inner)?)));
    let (ty, op) = (address_type(cx, gep.ty)?, Op::GetElementPtr { source: Type::I8 });
    (inner.is_some() || gep.op != op || cx.ty(gep.args[1]) != ty).then_some(())?;
    let own = constant_bytes(cx, gep)?;
    let (base, bytes, mut flags) = match inner {
        Some((inner, more)) => (inner.args[0], own.checked_add(more)?, gep.flags & inner.flags),
        None => (gep.args[0], own, gep.flags),
    };
    (ty.int_bits()? >= 32 && i32::try_from(bytes).is_ok()).then_some(())?;
    if !flags.contains(Flags::INBOUNDS) || bytes < 0 {
        flags -= if flags.contains(Flags::INBOUNDS) { Flags::NUW } else { flags };
    }
    let bytes = cx.int(ty, bytes.into());
    Some(cx.build(op, flags, gep.ty, &[base, bytes]))
}

fn order_of_offsets(cx: &mut Folder, compare: Node) -> Option<Value> {
    let predicate =
        compare.predicate().filter(|predicate| !predicate.is_signed() && cx.ty(compare.args[0]).is_ptr())?;
    let [(left, ahead), (right, behind)] = [0, 1].map(|side| {
        let gep = as_offset(cx, compare.args[side]).filter(|gep| gep.flags.contains(Flags::INBOUNDS));
        gep.and_then(|gep| Some((gep.args[0], i32::try_from(constant_bytes(cx, gep)?).ok()?)))
            .unwrap_or((compare.args[side], 0))
    });
    (left == right).then(|| cx.int(compare.ty, predicate.holds(ahead.cmp(&behind)).into()))
}
