//! Bitcasts that a load or a store can absorb, since a `bitcast` is defined as a trip through memory.

use super::prelude::*;
use crate::ir::{Access, AtomicOrdering, FloatType};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule!(bitcast_of_load, on::BITCAST, Smaller, "bitcast (load p) = load p, at the new type"),
    rule!(store_of_bitcast, on::STORE, Level, "store (bitcast x), p = store x, p"),
];

/// The same access at type `to`. It keeps the alignment that `from` implied on any target.
fn retyped_access(cx: &Folder, access: Access, flags: Flags, from: Type, to: Type) -> Option<Access> {
    // Memory holds padding beside lanes that are not whole bytes, and the halves of a `ppc_fp128` in a fixed order.
    let is_plain =
        |ty: Type| ty.scalar_bits().is_some_and(|bits| bits % 8 == 0) && ty.float_type() != Some(FloatType::PpcFp128);
    let implied = || cx.types().rival_sizes().fold(cx.types().align(from), |least, rival| least.min(rival.align(from)));
    let align = access.align.unwrap_or_else(implied);
    let unordered = access.ordering == Some(AtomicOrdering::Unordered) && !to.is_vector();
    let is_simple = (access.ordering.is_none() || unordered) && !flags.contains(Flags::VOLATILE);
    (is_simple && is_plain(from) && is_plain(to)).then_some(Access { align: Some(align), ..access })
}

fn bitcast_of_load(cx: &mut Folder, cast: Node) -> Option<Value> {
    let Op::Load(access) = cx.op(cast.args[0])? else { return None };
    let load = cx.node(cast.args[0])?;
    let op = Op::Load(retyped_access(cx, access, load.flags, load.ty, cast.ty)?);
    Some(cx.at(load.value, |cx| cx.rebuild(Node { op, ..load }, load.flags, cast.ty, &load.args[..1])))
}

fn store_of_bitcast(cx: &mut Folder, store: Node) -> Option<Value> {
    let (Op::Store(access), [value, pointer, _]) = (store.op, store.args) else { return None };
    let source = cx.as_cast(value, BitCast)?;
    let op = Op::Store(retyped_access(cx, access, store.flags, cx.ty(value), cx.ty(source))?);
    Some(cx.rebuild(Node { op, ..store }, store.flags, store.ty, &[source, pointer]))
}
