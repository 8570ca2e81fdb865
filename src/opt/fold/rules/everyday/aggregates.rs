//! Structs and arrays that are values.

use crate::opt::fold::rules::prelude::*;
use crate::opt::limits;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(extract_past_insert, on::EXTRACT_VALUE, Merge, "extractvalue (insertvalue a, x, i), j = extractvalue a, j; or the rest of j, from x"),
    rule!(rebuilt_pair, on::INSERT_VALUE, Simplify, "a pair made of both fields of a, in order, is a"),
    rule!(checked_operation, on::EXTRACT_VALUE, NoLonger, "the fields of add.with.overflow(C, D) are constants; likewise - and *"),
];

fn extract_past_insert(cx: &mut Folder, extract: Node) -> Option<Value> {
    let mut wanted = cx.operands(extract);
    for skipped in 0.. {
        // Going part of the way would only bring the new instruction back here.
        (skipped <= limits::INSERTS).then_some(())?;
        let Some(insert) = cx.as_op(wanted[0], Op::InsertValue).map(|insert| cx.operands(insert)) else { break };
        if insert[2..].iter().zip(&wanted[1..]).any(|(written, read)| written != read) {
            wanted[0] = insert[0];
        } else if insert.len() - 2 < wanted.len() - 1 {
            wanted.drain(..insert.len() - 2);
            wanted[0] = insert[1];
        } else {
            break;
        }
    }
    (wanted[0] != extract.args[0]).then(|| cx.build(Op::ExtractValue, Flags::empty(), extract.ty, &wanted))
}

fn rebuilt_pair(cx: &mut Folder, second: Node) -> Option<Value> {
    let first = cx.as_op(second.args[0], Op::InsertValue).filter(|_| cx.types().element_count(second.ty) == Some(2))?;
    let [one, other] = [(first, 0), (second, 1)].map(|(insert, index)| {
        let extract = cx.as_op(insert.args[1], Op::ExtractValue)?;
        let is_in_place =
            cx.operands(insert).len() == 3 && cx.operands(extract).len() == 2 && insert.args[2] == extract.args[1];
        (is_in_place && cx.is_int(extract.args[1], index)).then_some(extract.args[0])
    });
    one.filter(|&whole| Some(whole) == other && cx.ty(whole) == second.ty)
}

fn checked_operation(cx: &mut Folder, extract: Node) -> Option<Value> {
    let call = matches!(cx.op(extract.args[0])?, Op::Call(_)).then(|| cx.node(extract.args[0]))??;
    let (op, flag) = match call.intrinsic? {
        Intrinsic::SaddWithOverflow => (Add, Flags::NSW),
        Intrinsic::UaddWithOverflow => (Add, Flags::NUW),
        Intrinsic::SsubWithOverflow => (Sub, Flags::NSW),
        Intrinsic::UsubWithOverflow => (Sub, Flags::NUW),
        Intrinsic::SmulWithOverflow => (Mul, Flags::NSW),
        Intrinsic::UmulWithOverflow => (Mul, Flags::NUW),
        _ => return None,
    };
    let (left, right) = (cx.as_int(call.args[0])?, cx.as_int(call.args[1])?);
    Some(match cx.is_int(extract.args[1], 0) {
        true => cx.number(extract.ty, crate::ir::int_binary(op, Flags::empty(), &left, &right)?),
        false => cx.int(extract.ty, crate::ir::int_binary(op, flag, &left, &right).is_none().into()),
    })
}
