//! Replaces a store that a loop makes to each element of an array by a `memset` or a `memcpy` before the loop.

use super::counters::{Counter, Test, guards_of};
use super::licm::Accesses;
use super::{Nest, Shape};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::calls::may_call_library;
use crate::opt::memory::{Aliasing, Place};
use crate::opt::{Context, limits};

/// How many operations deep an address is computed again before the loop.
const MAX_DEPTH: u32 = 5;

/// Whether each turn moves `place` on by its own size.
fn is_consecutive(editor: &Editor, nest: &Nest, shape: &Shape, place: &Place) -> bool {
    let index_bits = editor.index_type(editor.type_of(place.address.root)).int_bits();
    let step = |(part, scale): (Value, i32)| {
        if nest.is_invariant(editor, shape, part) {
            return Some(0);
        }
        let (counter, _) = Counter::behind(editor, shape, part)?;
        let ty = editor.type_of(part);
        (ty.is_ptr() || ty.int_bits() == index_bits || editor[counter.next].flags.contains(Flags::NSW)).then_some(())?;
        counter.step.checked_mul(scale.into())
    };
    let parts = [(place.address.root, 1)].into_iter().chain(place.address.terms.into_iter().flatten());
    place.is_exact && parts.map(step).try_fold(0i64, |sum, step| sum.checked_add(step?)) == Some(place.size as i64)
}

fn can_compute_first(editor: &Editor, nest: &Nest, shape: &Shape, value: Value, depth: u32) -> bool {
    let Some(inst) = value.as_inst().filter(|_| !nest.is_invariant(editor, shape, value)) else { return true };
    editor[inst].op == Op::Phi
        || depth > 0
            && editor.facts().is_speculatable(inst)
            && editor.operands(inst).iter().all(|&operand| can_compute_first(editor, nest, shape, operand, depth - 1))
}

/// The byte that fills `value`.
fn filling_byte(editor: &mut Editor, value: Value) -> Option<Value> {
    let byte = match editor.constant(value) {
        _ if editor.type_of(value) == Type::I8 => return Some(value),
        Some(Constant::Zero) if editor.type_of(value) == Type::PTR => 0,
        Some(Constant::Int(bits) | Constant::Float(bits)) if matches!(bits.width(), 16 | 32 | 64) => {
            let bytes = bits.word(0).to_le_bytes();
            bytes[..bits.width() as usize / 8].iter().all(|&byte| byte == bytes[0]).then_some(bytes[0])?
        }
        _ => return None,
    };
    Some(editor.int(Type::I8, byte.into()))
}

pub fn replace_stores(cx: &mut Context, nest: &Nest, shape: &Shape) -> Option<()> {
    let editor = &mut cx.editor;
    let is_simple_store = |inst: Inst| {
        matches!(editor[inst].op, Op::Store(_)) && {
            let value = editor.operands(inst)[0];
            nest.is_invariant(editor, shape, value)
                || value.as_inst().is_some_and(|load| matches!(editor[load].op, Op::Load(_)))
        }
    };
    (shape.blocks.len() == 1 && editor.module.types.layout().specified && shape.insts(editor).any(is_simple_store))
        .then_some(())?;
    let (test, guards) = (Test::only(editor, nest, shape)?, guards_of(editor, nest, shape));
    (test.is_countable(editor, &guards) && test.constant_runs(editor, 4).is_none()).then_some(())?;
    let mut aliasing = Aliasing::new(editor.module, cx.memory);
    let accesses = Accesses::of(editor, &mut aliasing, shape, false).filter(|accesses| accesses.others.is_empty())?;
    let stores: Vec<(Inst, Place)> =
        accesses.plain.iter().copied().filter(|&(inst, _)| is_simple_store(inst)).collect();
    for (store, place) in stores {
        let &[value, pointer] = editor.operands(store) else { continue };
        // A short array of vectors is meant for registers, and unrolling gets it there.
        if editor.type_of(value).is_vector() && test.constant_runs(editor, limits::UNROLLED_TURNS).is_some() {
            continue;
        }
        let source = accesses.plain.iter().find(|access| value == access.0.into());
        let is_usable = |inst: Inst, place: &Place| {
            let pointer = editor.operands(inst)[editor.operands(inst).len() - 1];
            editor.type_of(pointer) == Type::PTR
                && is_consecutive(editor, nest, shape, place)
                && can_compute_first(editor, nest, shape, pointer, MAX_DEPTH)
        };
        // Whatever else the loop touches is apart from the whole array, and only a load may be in the source.
        let mut is_alone = |own: Inst, place: &Place, only_stores: bool| {
            let whole = Place { size: Place::ANYWHERE, ..*place };
            let mut others = accesses
                .plain
                .iter()
                .filter(|access| access.0 != own && (!only_stores || editor[access.0].ty == Type::VOID));
            others.all(|access| !aliasing.may_alias(editor, &whole, &access.1))
        };
        let is_whole_bytes = editor.type_of(value).scalar_bits().is_none_or(|bits| bits % 8 == 0);
        let can_copy = |&(load, from): &(Inst, Place)| is_usable(load, &from) && is_whole_bytes;
        if !is_usable(store, &place)
            || !is_alone(store, &place, false)
            || source.is_some_and(|source| !can_copy(source) || !is_alone(source.0, &source.1, true))
        {
            continue;
        }
        let align = |editor: &Editor, access: Inst| {
            if let Op::Load(own) | Op::Store(own) = editor[access].op { own.align } else { None }
        };
        let (intrinsic, from) = match source {
            Some(&(load, _)) if may_call_library(editor, "memcpy") => (
                Intrinsic::Memcpy,
                (editor.translate(editor.operands(load)[0], shape.header, shape.preheader), align(editor, load)),
            ),
            None if may_call_library(editor, "memset") && nest.is_invariant(editor, shape, value) => {
                let Some(byte) = filling_byte(editor, value) else { continue };
                (Intrinsic::Memset, (byte, None))
            }
            _ => continue,
        };
        let (to, size_type) = (
            (editor.translate(pointer, shape.header, shape.preheader), align(editor, store)),
            editor.index_type(Type::PTR),
        );
        let mut emit = editor.at_end(shape.preheader);
        let turns = test.back_edges(&mut emit, &guards);
        let turns = emit.resize(CastOp::ZExt, turns, size_type);
        let turns = emit.binary_int(BinaryOp::Add, turns, 1);
        let len = emit.binary_int(BinaryOp::Mul, turns, place.size.into());
        emit.block_operation(intrinsic, [to, from], len);
        cx.log.remark(editor[store].span, || {
            (format!("replaced by `{}`", intrinsic.name()), "the loop stores to each element in turn".into())
        });
        cx.log.count("Number of stores in loops made one call", 1);
        editor.erase_dead(store);
    }
    Some(())
}
