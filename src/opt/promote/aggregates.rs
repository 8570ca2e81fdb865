//! Takes apart the loads, stores and phis of whole structs and short arrays, which hand-written front ends emit. This
//! needs no data layout.

use smallvec::SmallVec;

use crate::edit::{Editor, Emitter};
use crate::ir::*;
use crate::opt::{Context, limits};

/// Whether `inst` loads, stores or merges an aggregate.
#[inline]
pub fn is_whole(editor: &Editor, inst: Inst) -> bool {
    match editor[inst].op {
        Op::Load(_) | Op::Phi => editor[inst].ty.is_aggregate(),
        Op::Store(_) => editor.type_of(editor.operands(inst)[0]).is_aggregate(),
        _ => false,
    }
}

/// `pending` are those instructions, in order.
pub fn split(cx: &mut Context, mut pending: Vec<Inst>) {
    let editor = &mut cx.editor;
    pending.reverse();
    while let Some(inst) = pending.pop() {
        let first_new = editor.insts.len();
        if editor.block_of(inst).is_some() && split_one(editor, inst).is_some() {
            cx.log.count("Number of aggregates taken apart", 1);
            let made = (first_new..editor.insts.len()).map(|index| Inst::from_u32(index as u32));
            pending.extend(made.filter(|&inst| is_whole(editor, inst)));
        }
    }
}

/// What is left of `room` once every field of `ty`, at every level, has taken one.
fn room_after(types: &Types, ty: Type, room: u64) -> Option<u64> {
    let count = if ty.is_aggregate() { types.element_count(ty)? } else { 0 };
    (0..count).try_fold(room.checked_sub(1)?, |room, index| room_after(types, types.element(ty, index)?, room))
}

fn split_one(editor: &mut Editor, inst: Inst) -> Option<()> {
    let (types, op) = (&editor.module.types, editor[inst].op);
    let ty = if let Op::Store(_) = op { editor.type_of(editor.operands(inst)[0]) } else { editor[inst].ty };
    room_after(types, ty, limits::AGGREGATE_FIELDS).filter(|_| !types.holds_scalable(ty))?;
    let fields = (0..types.element_count(ty)?).filter_map(|index| Some((index, types.element(ty, index)?)));
    let parts: SmallVec<[Value; 8]> = match op {
        Op::Phi => {
            let block = editor.block_of(inst)?;
            let is_read = editor.users(inst.into()).any(|user| matches!(editor[user].op, Op::ExtractValue));
            let has_room = |(value, from): (Value, Block)| {
                let end = editor.terminator(from);
                value != end.into() && !editor[end].op.is_pad()
            };
            (is_read && !editor[editor.leader(block)].op.is_pad() && editor.incoming(inst).all(has_room))
                .then_some(())?;
            fields.map(|(index, field)| field_phi(editor, inst, block, index, field)).collect()
        }
        Op::Load(access) | Op::Store(access) if editor.facts().is_plain_access(inst) => {
            let (first, pointer) = (editor.operands(inst)[0], *editor.operands(inst).last()?);
            let mut emit = editor.before(inst);
            let access_field = |(index, field)| {
                let (address, align) = field_address(&mut emit, pointer, ty, index, access.align);
                if let Op::Load(_) = op {
                    return emit.load(field, address, align).into();
                }
                let value = field_of(&mut emit, first, index, field);
                emit.store(value, address, align).into()
            };
            fields.map(access_field).collect()
        }
        _ => return None,
    };
    if let Op::Store(_) = op {
        editor.erase_with_operands(inst);
        return Some(());
    }
    let mut whole = editor.filler(inst);
    let mut emit = if matches!(op, Op::Phi) { editor.at_start(editor.block_of(inst)?) } else { editor.before(inst) };
    for (part, index) in parts.into_iter().zip(0..) {
        let index = emit.editor.int(Type::I32, index);
        whole = emit.op(Op::InsertValue, Flags::empty(), ty, &[whole, part, index]);
    }
    editor.replace(inst, whole);
    Some(())
}

/// The address of field `index` of a `ty` at `pointer`, and an alignment that it has on any target.
fn field_address(
    emit: &mut Emitter,
    pointer: Value,
    ty: Type,
    index: u64,
    stated: Option<Align>,
) -> (Value, Option<Align>) {
    let types = &emit.editor.module.types;
    let under = |sizes: Sizes| {
        let offset = types
            .as_array(ty)
            .map_or_else(|| sizes.field_offset(ty, index as usize), |(element, _)| index * sizes.alloc_size(element));
        std::cmp::Reverse(stated.unwrap_or_else(|| sizes.align(ty)).at_offset(offset))
    };
    let is_natural = stated.is_none() && types.struct_body(ty).is_none_or(|body| !body.packed);
    let operands = [pointer, emit.editor.int(Type::I32, 0), emit.editor.int(Type::I32, index.into())];
    let address = emit.op(
        Op::GetElementPtr { source: ty },
        Flags::INBOUNDS | Flags::NUSW,
        emit.editor.type_of(pointer),
        &operands,
    );
    (address, (!is_natural).then(|| types.most(under).0))
}

/// Field `index` of `whole`: what was inserted there, if that is in sight.
fn field_of(emit: &mut Emitter, mut whole: Value, index: u64, field: Type) -> Value {
    let (types, wanted) = (&emit.editor.module.types, emit.editor.int(Type::I32, index.into()));
    for _ in 0..limits::AGGREGATE_FIELDS {
        match emit.editor.operands_if(whole, Op::InsertValue) {
            Some(&[_, part, at]) if at == wanted => return part,
            Some(&[rest, _, at, ..]) if at != wanted => whole = rest,
            _ => break,
        }
    }
    let constant = whole.as_const().and_then(|whole| emit.editor.pool().element(types, whole, index));
    constant.map_or_else(|| emit.op(Op::ExtractValue, Flags::empty(), field, &[whole, wanted]), Value::from)
}

fn field_phi(editor: &mut Editor, phi: Inst, block: Block, index: u64, field: Type) -> Value {
    let mut operands: Vec<Value> = Vec::new();
    let mut made = hashbrown::HashMap::new();
    for (whole, from) in editor.incoming(phi).collect::<Vec<_>>() {
        let part = *made.entry(from).or_insert_with(|| field_of(&mut editor.at_end(from), whole, index, field));
        operands.extend([part, from.into()]);
    }
    editor.add_phi(block, phi, field, &operands).into()
}
