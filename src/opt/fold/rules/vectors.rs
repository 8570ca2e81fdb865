//! Casts on either side of an instruction that moves lanes: keeping them on the side that has fewer.

use super::choices::uncast;
use super::prelude::*;
use crate::opt::limits;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(extract_of_insert, on::EXTRACT_ELEMENT, Merge, "extractelement (insertelement v, x, i), i = x; other lanes come from v"),
    rule!(extract_of_shuffle, on::EXTRACT_ELEMENT, Merge, "a lane of a shuffle is a lane of its source"),
    rule!(identity_shuffle, on::SHUFFLE, Simplify, "shufflevector v, w, <0, 1, ...> = v"),
    rule!(extract_of_cast, on::EXTRACT_ELEMENT, Level, "extractelement (cast v), i = cast (extractelement v, i)"),
    rule!(cast_of_lanes, on::CAST, Smaller, "cast (shufflevector v, w) = shufflevector (cast v), (cast w); likewise insertelement and extractelement"),
    rule!(lanes_of_casts, on::SHUFFLE | on::INSERT_ELEMENT, Smaller, "shufflevector (cast v), (cast w) = cast (shufflevector v, w); likewise insertelement"),
];

fn extract_of_insert(cx: &mut Folder, extract: Node) -> Option<Value> {
    let [mut vector, index, _] = extract.args;
    for skipped in 0.. {
        // Going part of the way would only bring the new instruction back here.
        (skipped <= limits::INSERTS).then_some(())?;
        let Some([below, element, written]) = cx.as_op(vector, Op::InsertElement).map(|insert| insert.args) else {
            break;
        };
        match cx.as_index(index).zip(cx.as_index(written)) {
            Some((read, written)) if read != written => vector = below,
            lanes if lanes.is_some() || index == written => return Some(element),
            _ => break,
        }
    }
    (vector != extract.args[0]).then(|| cx.build(extract.op, extract.flags, extract.ty, &[vector, index]))
}

fn extract_of_shuffle(cx: &mut Folder, extract: Node) -> Option<Value> {
    let (shuffle, lane) = (cx.as_op(extract.args[0], Op::ShuffleVector)?, cx.as_index(extract.args[1])?);
    let len = cx.ty(shuffle.args[0]).vector_len()?;
    Some(match *cx.as_mask(shuffle.args[2])?.get(lane as usize)? {
        Some(picked) => cx.extract_lane(shuffle.args[(picked / len) as usize], picked % len),
        None => cx.poison(extract.ty),
    })
}

fn identity_shuffle(cx: &mut Folder, shuffle: Node) -> Option<Value> {
    let lanes = (cx.ty(shuffle.args[0]) == shuffle.ty).then(|| cx.as_mask(shuffle.args[2]))??;
    lanes.iter().zip(0..).all(|(picked, lane)| picked.is_none_or(|picked| picked == lane)).then_some(shuffle.args[0])
}

fn extract_of_cast(cx: &mut Folder, extract: Node) -> Option<Value> {
    let [vector, index, _] = extract.args;
    let (op, source) = cx.as_any_cast(vector).filter(|&(_, source)| cx.ty(source).same_shape(cx.ty(vector)))?;
    let lane = cx.build(extract.op, extract.flags, cx.ty(source).scalar(), &[source, index]);
    Some(cx.cast(op, lane, extract.ty))
}

/// How many leading operands of `op` supply lanes.
fn lane_operands(op: Op) -> Option<usize> {
    match op {
        Op::ShuffleVector | Op::InsertElement => Some(2),
        Op::ExtractElement => Some(1),
        _ => None,
    }
}

fn cast_of_lanes(cx: &mut Folder, cast: Node) -> Option<Value> {
    let (op, count) = (cast.cast()?, lane_operands(cx.op(cast.args[0])?)?);
    let mover = cx.node(cast.args[0]).filter(|mover| mover.ty.same_shape(cast.ty))?;
    let mut operands = cx.operands(mover);
    operands[..count].iter().any(|&operand| cx.as_any_cast(operand).is_some()).then_some(())?;
    for operand in &mut operands[..count] {
        *operand = cx.cast(op, *operand, cx.ty(*operand).with_scalar(cast.ty));
    }
    Some(cx.build(mover.op, Flags::empty(), cast.ty, &operands))
}

fn lanes_of_casts(cx: &mut Folder, mover: Node) -> Option<Value> {
    let (op, source) =
        cx.as_any_cast(mover.args[0]).filter(|&(_, source)| cx.ty(source).same_shape(cx.ty(mover.args[0])))?;
    let second = uncast(cx, op, cx.ty(mover.args[1]).with_scalar(cx.ty(source)), mover.args[1])?;
    let moved =
        cx.build(mover.op, Flags::empty(), mover.ty.with_scalar(cx.ty(source)), &[source, second, mover.args[2]]);
    Some(cx.cast(op, moved, mover.ty))
}
