//! The queries: whether two places overlap, and what an instruction does to a place.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::address::base_of;
use super::tbaa::{Tag, TypeTags};
use super::{Address, Handling, ModuleMemory, handling};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;

/// What a pointer points into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// What only this function had a pointer to at first: a slot, a fresh allocation, or a `noalias` or `byval`
    /// parameter.
    Own(Value),
    /// A variable or a function.
    Global(GlobalId),
    /// Whatever some other parameter points into.
    Argument,
    /// Whatever a parameter, a loaded pointer or a call's result points into. That has escaped, if it is the
    /// function's own.
    Outside,
    Unknown,
}

/// Some bytes of memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Address,
    pub object: Object,
    /// At most this many bytes, or else [`Place::ONWARD`] or [`Place::ANYWHERE`].
    pub size: u64,
    /// Whether it has `size` bytes on every target.
    pub is_exact: bool,
    pub tag: Option<Tag>,
}

impl Place {
    /// The size of all from the address on.
    pub const ONWARD: u64 = 1 << 62;
    /// The size of all that the pointer can reach, in both directions.
    pub const ANYWHERE: u64 = Place::ONWARD + 1;

    /// How far into this place `inner` starts, if it is sure to lie wholly inside.
    pub fn offset_of(&self, inner: &Place) -> Option<u64> {
        let offset = u64::try_from(inner.address.distance_from(&self.address)?).ok()?;
        (self.is_exact && offset + inner.size <= self.size).then_some(offset)
    }
}

/// A `memcpy`, `memmove` or `memset` that is not volatile.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Value,
    /// The source, or the byte that a `memset` writes.
    pub from: Value,
    pub len: Value,
    pub is_fill: bool,
}

impl Transfer {
    #[inline]
    pub fn of(editor: &Editor, inst: Inst) -> Option<Transfer> {
        let (Op::Call(_), &[_, to, from, len, volatile]) = (editor[inst].op, editor.operands(inst)) else {
            return None;
        };
        let is_fill = match editor.intrinsic(editor.module, inst)? {
            Intrinsic::Memcpy | Intrinsic::Memmove => false,
            Intrinsic::Memset => true,
            _ => return None,
        };
        (editor.as_int(volatile)?.is_zero() && editor.site(inst).bundles.is_empty()).then_some(Transfer {
            to,
            from,
            len,
            is_fill,
        })
    }

    pub fn constant_len(&self, function: &Function) -> Option<u64> {
        function.as_int(self.len)?.to_u64()
    }

    /// The alignment that the call states for its argument `index`.
    pub fn align(editor: &Editor, call: Inst, index: usize) -> Align {
        editor.module.attr_align(editor.attrs_of_args(call)[index], AttrKind::Align).unwrap_or_default()
    }
}

/// The answers so far for one function. They hold while a pass lets no pointer escape that did not before.
pub struct Aliasing<'a> {
    memory: &'a ModuleMemory,
    tags: &'a TypeTags,
    /// The object of each phi and select.
    merged: SecondaryMap<Inst, Option<Object>>,
    escapes: hashbrown::HashMap<Value, bool>,
    /// Whether an object that `escapes` lacks is taken to escape.
    is_frozen: bool,
}

impl<'a> Aliasing<'a> {
    pub fn new(module: &Module, memory: &'a ModuleMemory) -> Aliasing<'a> {
        let tags = memory.tags.get_or_init(|| TypeTags::of(module));
        Aliasing { memory, tags, merged: SecondaryMap::new(), escapes: hashbrown::HashMap::new(), is_frozen: false }
    }

    /// Settles now which objects escape. A pass needs this if it may ask about a pointer and fold it later: the fold
    /// can show that what was [`Object::Outside`] is a slot, and take away that slot's only escape.
    pub fn freeze(&mut self, editor: &Editor) {
        let made = editor.all_insts().filter(|&inst| editor[inst].ty.is_ptr()).map(Value::from);
        for value in (0..editor.params.len() as u32).map(Value::param).chain(made) {
            if let own @ Object::Own(_) = plain_object(editor, value) {
                self.is_private(editor, own);
            }
        }
        self.is_frozen = true;
    }

    pub fn object(&mut self, editor: &Editor, pointer: Value) -> Object {
        let source = source_of(editor, pointer);
        let Some(merge) = source.as_inst().filter(|&inst| matches!(editor[inst].op, Op::Phi | Op::Select)) else {
            return plain_object(editor, source);
        };
        *self.merged[merge].get_or_insert_with(|| merged_object(editor, merge).unwrap_or(Object::Unknown))
    }

    pub fn place_at(&mut self, editor: &Editor, pointer: Value, size: u64) -> Place {
        let address = Address::of(editor.facts(), pointer);
        Place { address, object: self.object(editor, address.root), size, is_exact: size < Place::ONWARD, tag: None }
    }

    /// What a load or a store touches.
    pub fn place_of(&mut self, editor: &Editor, access: Inst) -> Place {
        let (pointer, ty) = match (editor[access].op, editor.operands(access)) {
            (Op::Store(_), &[value, pointer]) => (pointer, editor.type_of(value)),
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[pointer, value, ..]) => (pointer, editor.type_of(value)),
            (_, operands) => (operands[0], editor[access].ty),
        };
        let tag = self.tags.tag_of(editor, access);
        if let Some(bits) = ty.primitive_bits().filter(|_| !ty.is_vector()) {
            return Place { tag, ..self.place_at(editor, pointer, bits.div_ceil(8)) };
        }
        let types = &editor.module.types;
        let exact = types.agreed(|sizes| sizes.store_size(ty)).filter(|_| !types.holds_scalable(ty));
        let most = || if types.holds_scalable(ty) { Place::ONWARD } else { types.most(|sizes| sizes.store_size(ty)) };
        let place = self.place_at(editor, pointer, exact.unwrap_or_else(most).min(Place::ONWARD));
        Place { is_exact: place.is_exact && exact.is_some(), tag, ..place }
    }

    /// One end of a transfer.
    pub fn end_of(&mut self, editor: &Editor, transfer: &Transfer, pointer: Value) -> Place {
        self.place_at(
            editor,
            pointer,
            transfer.constant_len(editor).map_or(Place::ONWARD, |len| len.min(Place::ONWARD)),
        )
    }

    /// Whether no pointer that comes from elsewhere leads to `object`.
    pub fn is_private(&mut self, editor: &Editor, object: Object) -> bool {
        match object {
            Object::Own(value) => {
                let escapes = || self.is_frozen || handling(editor, value).contains(Handling::ESCAPED);
                !*self.escapes.entry(value).or_insert_with(escapes)
            }
            Object::Global(id) => self.memory.unescaped.contains(id),
            _ => false,
        }
    }

    /// Whether only the function's own instructions, and the callees that it gives the pointer to, can reach `object`.
    fn is_hidden(&mut self, editor: &Editor, object: Object) -> bool {
        matches!(object, Object::Own(_)) && self.is_private(editor, object)
    }

    fn may_be_same(&mut self, editor: &Editor, one: Object, other: Object) -> bool {
        use Object::*;
        match (one, other) {
            (Unknown, _) | (_, Unknown) | (Argument | Outside, Argument | Outside) => true,
            (Own(_) | Global(_), Own(_) | Global(_)) => one == other,
            (Own(_), Argument) | (Argument, Own(_)) => false,
            (known, Argument | Outside) | (Argument | Outside, known) => !self.is_private(editor, known),
        }
    }

    /// Whether two places may overlap, whatever their types.
    pub fn may_overlap(&mut self, editor: &Editor, one: &Place, other: &Place) -> bool {
        let is_placed = one.size != Place::ANYWHERE && other.size != Place::ANYWHERE;
        match one.address.distance_from(&other.address).filter(|_| is_placed) {
            Some(ahead @ 0..) => (ahead as u64) < other.size,
            Some(behind) => behind.unsigned_abs() < one.size,
            None => self.may_be_same(editor, one.object, other.object),
        }
    }

    pub fn may_alias(&mut self, editor: &Editor, one: &Place, other: &Place) -> bool {
        let by_type = || one.tag.zip(other.tag).is_none_or(|(one, other)| self.tags.may_alias(one, other));
        (one.address.distance_from(&other.address).is_some() || by_type()) && self.may_overlap(editor, one, other)
    }

    /// What `inst` may do to `place`, of what is `wanted`. Ordering other accesses counts as both reading and writing.
    pub fn access(&mut self, editor: &Editor, inst: Inst, place: &Place, wanted: ModRef) -> ModRef {
        let own = match editor[inst].op {
            Op::Load(Access { ordering: None | Some(AtomicOrdering::Unordered), .. }) => ModRef::Read,
            Op::Store(Access { ordering: None | Some(AtomicOrdering::Unordered), .. }) => ModRef::Write,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }
                if self.is_hidden(editor, place.object) =>
            {
                ModRef::ReadWrite
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return self.call_access(editor, inst, place, wanted),
            Op::Alloca { .. } | Op::LandingPad | Op::Resume => return ModRef::None,
            _ if editor.facts().effect(inst) < crate::analysis::Effect::Writes => return ModRef::None,
            _ => return wanted,
        };
        let found = own.both(wanted);
        let touches = found != ModRef::None && {
            let own = self.place_of(editor, inst);
            self.may_alias(editor, &own, place)
        };
        if touches { found } else { ModRef::None }
    }

    fn call_access(&mut self, editor: &Editor, call: Inst, place: &Place, wanted: ModRef) -> ModRef {
        if let Some(transfer) = Transfer::of(editor, call) {
            let ends = [
                (transfer.to, ModRef::Write),
                (transfer.from, if transfer.is_fill { ModRef::None } else { ModRef::Read }),
            ];
            let touched = ends.into_iter().map(|(pointer, access)| (pointer, access.both(wanted))).filter(
                |&(pointer, access)| {
                    access != ModRef::None && {
                        let end = self.end_of(editor, &transfer, pointer);
                        self.may_overlap(editor, &end, place)
                    }
                },
            );
            return touched.fold(ModRef::None, |all, (_, access)| all.either(access));
        }
        if matches!(place.object, Object::Own(own) if own.as_inst().is_some_and(|slot| editor.is_dynamic_slot(slot)))
            && editor.intrinsic(editor.module, call) == Some(Intrinsic::Stackrestore)
        {
            return wanted;
        }
        let (facts, mut found) = (editor.facts(), ModRef::None);
        let known = facts.call_facts(call);
        if !self.is_hidden(editor, place.object) {
            let is_defined =
                |id| !editor.module.global(id).is_declaration() && editor.module.global(id).linkage.is_local();
            let is_own = matches!(place.object, Object::Own(value) if value.as_inst().is_some());
            let may_be_errno = !is_own
                && !matches!(place.object, Object::Global(id) if is_defined(id))
                && !(5..=8).contains(&place.size);
            let errno = if may_be_errno { known.memory.on(MemoryKind::Errno) } else { ModRef::None };
            found = known.memory.on_other().either(errno).both(wanted);
        }
        for (index, &arg) in editor.call_args(call).iter().enumerate() {
            let ty = editor.type_of(arg);
            if found == wanted || ty.address_space().is_none() && !ty.is_aggregate() {
                continue;
            }
            let object = if ty.is_ptr() { self.object(editor, arg) } else { Object::Unknown };
            if self.may_be_same(editor, object, place.object) {
                found = found.either(facts.argument_access(call, &known, index).both(wanted));
            }
        }
        found
    }

    /// Whether nothing ever writes `place`.
    pub fn is_constant(editor: &Editor, place: &Place) -> bool {
        matches!(place.object, Object::Global(id) if editor.module.global(id).variable().is_some_and(|own| own.constant))
    }

    /// Whether `object` ends with the function, or is lost then: nothing that runs later can read it.
    pub fn dies_on_return(editor: &Editor, object: Object) -> bool {
        let Object::Own(value) = object else { return false };
        match value.kind() {
            ValueKind::Inst(inst) if matches!(editor[inst].op, Op::Alloca { .. }) => true,
            ValueKind::Param(index) => editor.module.has_attr(editor.facts().param_attrs(index), AttrKind::ByVal),
            _ => false,
        }
    }
}

/// `pointer` without its offsets.
#[inline]
fn source_of(function: &Function, mut pointer: Value) -> Value {
    for _ in 0..limits::OBJECT_STEPS {
        let Some(base) = base_of(function, pointer) else { break };
        pointer = base;
    }
    pointer
}

fn plain_object(editor: &Editor, source: Value) -> Object {
    let facts = editor.facts();
    match source.kind() {
        ValueKind::Param(index) => {
            const OWNED: Kinds = Kinds::of(&[AttrKind::NoAlias, AttrKind::ByVal]);
            let is_own = editor.module.attr_kinds(facts.param_attrs(index)).intersects(OWNED);
            if is_own { Object::Own(source) } else { Object::Argument }
        }
        ValueKind::Inst(inst) => match editor[inst].op {
            Op::Alloca { .. } => Object::Own(source),
            Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue => Object::Outside,
            Op::Call(_) | Op::Invoke(_) if editor.intrinsic(editor.module, inst).is_some() => Object::Unknown,
            Op::Call(_) | Op::Invoke(_) if facts.call_facts(inst).promises.contains(Promises::FRESH_RESULT) => {
                Object::Own(source)
            }
            Op::Call(_) | Op::Invoke(_) => Object::Outside,
            _ => Object::Unknown,
        },
        _ => match editor.constant(source) {
            Some(&Constant::Global(id)) if editor.module.global(id).variable().is_some() => Object::Global(id),
            _ => Object::Unknown,
        },
    }
}

/// What all the pointers that a phi or a select chooses from have in common.
fn merged_object(editor: &Editor, merge: Inst) -> Option<Object> {
    let (mut merges, mut common) = (SmallVec::<[Inst; 8]>::from_slice(&[merge]), None);
    let (mut done, mut steps) = (0, 0);
    while let Some(&merge) = merges.get(done) {
        done += 1;
        for &choice in editor.operands(merge).iter().filter(|&&operand| editor.type_of(operand).is_ptr()) {
            steps += 1;
            (steps <= limits::OBJECT_STEPS).then_some(())?;
            let source = source_of(editor, choice);
            if let Some(inner) = source.as_inst().filter(|&inst| matches!(editor[inst].op, Op::Phi | Op::Select)) {
                merges.extend(Some(inner).filter(|inner| !merges.contains(inner)));
            } else if !points_nowhere(editor, choice) {
                common = Some(match (common, plain_object(editor, source)) {
                    (None, object) => object,
                    (Some(one), other) if one == other => one,
                    (Some(Object::Argument | Object::Outside), Object::Argument | Object::Outside) => Object::Outside,
                    _ => return None,
                });
            }
        }
    }
    common
}

fn points_nowhere(editor: &Editor, pointer: Value) -> bool {
    match editor.constant(pointer) {
        Some(Constant::Zero) => crate::opt::conditions::is_null_invalid(editor.facts(), editor.type_of(pointer)),
        other => matches!(other, Some(Constant::Undef | Constant::Poison)),
    }
}
