//! Casts on either side of a `select` or a `phi`: keeping them on the side that has fewer.

use super::prelude::*;
use super::trunc::suits_target;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(cast_of_select, on::CAST, Smaller, "cast (select c, x, y) = select c, cast x, cast y"),
    rule!(cast_of_phi, on::CAST, Smaller, "cast (phi x, y) = phi (cast x), (cast y)"),
    rule!(select_of_casts, on::SELECT, Smaller, "select c, cast x, cast y = cast (select c, x, y)"),
    rule!(select_beside_compare, on::SELECT, Level, "select (x < y), ext x, C = ext (select (x < y), x, trunc C), if C fits"),
    rule!(phi_of_casts, on::PHI, Smaller, "phi (cast x), (cast y) = cast (phi x, y)"),
    rule!(operator_of_phi, on::ICMP, Smaller, "(phi (ext x), C) < D = phi (ext x < D), (C < D)"),
];

/// Whether a select on `condition` can choose between values of type `ty`.
fn can_choose(cx: &Folder, condition: Value, ty: Type) -> bool {
    (!cx.ty(condition).is_vector() || cx.ty(condition).same_shape(ty)) && ty != Type::X86_AMX
}

/// A cast of `value` can cost nothing only if this holds.
fn may_absorb_cast(cx: &Folder, value: Value) -> bool {
    value.as_const().is_some() || matches!(cx.op(value), Some(Op::Cast(_)))
}

fn cast_of_select(cx: &mut Folder, cast: Node) -> Option<Value> {
    let select = cx.as_op(cast.args[0], Op::Select).filter(|select| can_choose(cx, select.args[0], cast.ty))?;
    let (op, [condition, yes, no]) = (cast.cast()?, select.args);
    (may_absorb_cast(cx, yes) || may_absorb_cast(cx, no)).then_some(())?;
    let [yes, no] = [yes, no].map(|arm| cx.cast(op, arm, cast.ty));
    Some(cx.rebuild(select, Flags::empty(), cast.ty, &[condition, yes, no]))
}

fn phi_suits_target(cx: &Folder, from: Type, to: Type) -> bool {
    to != Type::X86_AMX && (!from.is_int() || !to.is_int() || suits_target(cx, from, to))
}

fn cast_of_phi(cx: &mut Folder, cast: Node) -> Option<Value> {
    let phi = cx.as_op(cast.args[0], Op::Phi).filter(|&phi| cx.has_one_use(phi.value) && cx.can_rebuild_phi(phi))?;
    let stubborn = cx.incoming(phi).filter(|&value| !may_absorb_cast(cx, value)).count();
    let op = cast.cast().filter(|_| stubborn <= 1 && phi_suits_target(cx, phi.ty, cast.ty))?;
    cx.map_phi(phi, cast.ty, |cx, value| Some(cx.cast(op, value, cast.ty)))
}

/// A value of type `from` that `op` turns into `value`: the source of such a cast, or a constant.
pub fn uncast(cx: &mut Folder, op: CastOp, from: Type, value: Value) -> Option<Value> {
    if let Some(source) = cx.as_cast(value, op) {
        return (cx.ty(source) == from).then_some(source);
    }
    let back = match op {
        ZExt | SExt => Trunc,
        Trunc => ZExt,
        FpExt => FpTrunc,
        FpTrunc => FpExt,
        UiToFp => FpToUi,
        SiToFp => FpToSi,
        PtrToInt => IntToPtr,
        IntToPtr => PtrToInt,
        BitCast => BitCast,
        FpToUi | FpToSi | PtrToAddr | AddrSpaceCast => return None,
    };
    let source = cx.evaluate(Op::Cast(back), Flags::empty(), from, &[value])?;
    let again = cx.evaluate(Op::Cast(op), Flags::empty(), cx.ty(value), &[source])?;
    (again == value || cx.is_undef_or_poison(value) && !cx.is_poison(again)).then_some(source)
}

fn select_before_cast(cx: &mut Folder, select: Node, op: CastOp, from: Type) -> Option<Value> {
    let [condition, yes, no] = select.args;
    can_choose(cx, condition, from).then_some(())?;
    let operands = [condition, uncast(cx, op, from, yes)?, uncast(cx, op, from, no)?];
    let chosen = cx.rebuild(select, Flags::empty(), from, &operands);
    Some(cx.cast(op, chosen, select.ty))
}

fn select_of_casts(cx: &mut Folder, select: Node) -> Option<Value> {
    let ((op, source), _) = (cx.as_any_cast(select.args[1])?, cx.as_any_cast(select.args[2])?);
    select_before_cast(cx, select, op, cx.ty(source))
}

fn select_beside_compare(cx: &mut Folder, select: Node) -> Option<Value> {
    let (ext, source) = select.args[1..].iter().find_map(|&arm| cx.as_ext(arm))?;
    let (_, compared, _) = cx.as_icmp(select.args[0]).filter(|&(_, compared, _)| cx.ty(compared) == cx.ty(source))?;
    select_before_cast(cx, select, ext, cx.ty(compared))
}

fn phi_of_casts(cx: &mut Folder, phi: Node) -> Option<Value> {
    let first = cx.incoming(phi).find(|value| value.as_inst().is_some())?;
    let (op, from) = cx.as_any_cast(first).map(|(op, source)| (op, cx.ty(source)))?;
    (phi_suits_target(cx, phi.ty, from) && cx.can_rebuild_phi(phi)).then_some(())?;
    let chosen = cx.map_phi(phi, from, |cx, value| uncast(cx, op, from, value))?;
    Some(cx.cast(op, chosen, phi.ty))
}

fn operator_of_phi(cx: &mut Folder, compare: Node) -> Option<Value> {
    let (predicate, bound) = (compare.predicate()?, cx.as_int(compare.args[1])?);
    let phi = cx.as_op(compare.args[0], Op::Phi).filter(|&phi| cx.has_one_use(phi.value) && cx.can_rebuild_phi(phi))?;
    cx.incoming(phi).any(|value| cx.as_ext(value).is_some()).then_some(())?;
    cx.map_phi(phi, compare.ty, |cx, value| {
        let set = crate::analysis::Interval::satisfying(predicate, &bound);
        Some(match cx.as_ext(value) {
            Some((ext, source)) => {
                super::compares::is_within(cx, source, set.before_extending(cx.width(source), ext == SExt))
            }
            None => cx.icmp_int(predicate, value, bound.clone()),
        })
    })
}
