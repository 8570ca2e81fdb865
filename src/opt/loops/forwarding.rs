//! Hands what one turn stores to the next turn's load of it in a register, as in `a[i] = a[i - 1] + b[i]`.
//!
//! The load is sure to run on the first turn, so that one can be made before the loop. The store runs on every turn
//! that goes round, and nothing else in the loop writes those bytes.

use super::licm::Accesses;
use super::linear::Linear;
use super::shape::Candidate;
use super::{Nest, Shape};
use crate::ir::*;
use crate::opt::memory::{Aliasing, Place};
use crate::opt::{Context, limits};

pub fn forward_stores(cx: &mut Context, nest: &Nest, shape: &Shape) -> Option<()> {
    let (editor, latch) = (&cx.editor, shape.latch.filter(|_| shape.is_innermost)?);
    let is_plain = |inst: Inst, is_store: bool| {
        editor.facts().is_plain_access(inst) && (editor[inst].ty == Type::VOID) == is_store
    };
    let store = shape.insts(editor).find(|&inst| is_plain(inst, true));
    (store.is_some() && editor.module.types.layout().specified && !cx.calls_setjmp()).then_some(())?;
    let certain = editor.insts_of(shape.header).take_while(|&inst| !editor.facts().may_leave(inst));
    let loads: Vec<Inst> = certain.filter(|&inst| is_plain(inst, false)).take(limits::LOOP_ACCESSES).collect();
    let candidate = Candidate::of(editor, nest, shape).filter(|_| !loads.is_empty())?;
    let mut aliasing = Aliasing::new(editor.module, cx.memory);
    let writes = Accesses::of(editor, &mut aliasing, shape, true).filter(|writes| writes.others.is_empty())?.plain;
    let forms: Vec<_> =
        writes.iter().map(|(store, _)| Linear::of(editor, candidate, editor.operands(*store)[1])).collect();
    forms.iter().any(Option::is_some).then_some(())?;
    for load in loads {
        let editor = &mut cx.editor;
        let is_even =
            |(linear, _): &(Linear, i64)| linear.stride.is_none() && linear.terms.iter().all(|term| term.step == 0);
        let Some((linear, offset)) = Linear::of(editor, candidate, editor.operands(load)[0]).filter(is_even) else {
            continue;
        };
        let (place, Instruction { op: Op::Load(access), ty, .. }) =
            (aliasing.place_of(editor, load), editor[load].clone())
        else {
            continue;
        };
        // The stores that may write the load's bytes, on its own turn or on the one before.
        let mut touching = writes.iter().zip(&forms).filter(|((_, own), form)| match form {
            Some((other, at)) if *other == linear && own.is_exact && place.is_exact => [*at, at - linear.step]
                .iter()
                .any(|at| (1 - own.size as i64..place.size as i64).contains(&(at - offset))),
            _ => aliasing.may_alias(editor, own, &Place { size: Place::ANYWHERE, ..place }),
        });
        let (Some((&(store, _), Some((other, at)))), None) = (touching.next(), touching.next()) else { continue };
        let value = editor.operands(store)[0];
        let is_handed_on = *other == linear && at - linear.step == offset && linear.step.unsigned_abs() >= place.size;
        if !is_handed_on || editor.type_of(value) != ty || ty.is_aggregate() || candidate.is_conditional(editor, store)
        {
            continue;
        }
        cx.log
            .remark(editor[load].span, || ("kept in a register".into(), "the turn before has just stored this".into()));
        cx.log.count("Number of loads taken from the turn before", 1);
        let emit = &mut editor.at_end(shape.preheader);
        let terms = linear.emit_terms(emit, candidate);
        let start = linear.emit_at(emit, terms);
        let pointer = emit.offset(start, offset);
        let first = emit.load(ty, pointer, access.align);
        let phi = editor.add_phi(shape.header, load, ty, &[first.into(), shape.preheader.into(), value, latch.into()]);
        editor.replace(load, phi.into());
    }
    Some(())
}
