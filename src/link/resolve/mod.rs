//! Decides which globals the result has, and which input supplies each.
//!
//! The inputs are taken in order, as llvm-link takes them. Each first offers the definitions that must be linked, and
//! then whatever those refer to.

mod internalize;

use cranelift_entity::EntitySet;
use hashbrown::{HashMap, HashSet};

use super::comdats::{Choice, Comdats};
use super::types::Shapes;
use super::{Input, Origin, appending};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// A global of the result.
pub struct Slot {
    /// What it is a copy of.
    pub origin: Origin,
    /// If not, it is only declared, whatever the origin is.
    pub defines: bool,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub unnamed_addr: Option<UnnamedAddr>,
    /// The most that any `common` variable of this name asks for.
    pub common_align: Option<Align>,
    /// Whether some declaration says that it may be written.
    pub is_declared_mutable: bool,
    pub keeps_comdat: bool,
    /// For an `appending` array, each input's part and the indices of its elements that stay.
    pub parts: Vec<(Origin, Vec<u64>)>,
}

impl Slot {
    fn new(origin: Origin, global: &Global) -> Slot {
        let is_weak = global.linkage == Linkage::ExternWeak;
        Slot {
            origin,
            defines: false,
            linkage: if is_weak { Linkage::ExternWeak } else { Linkage::External },
            visibility: global.visibility,
            unnamed_addr: global.unnamed_addr,
            common_align: None,
            is_declared_mutable: false,
            keeps_comdat: false,
            parts: Vec::new(),
        }
    }

    /// Whether a linker would look elsewhere for it.
    fn is_open(&self) -> bool {
        !self.defines || self.linkage == Linkage::AvailableExternally
    }
}

#[derive(Default)]
pub struct Resolution {
    pub slots: Vec<Slot>,
    /// For each input, the slot that each of its globals stands for, if any.
    pub slot_of: Vec<Vec<Option<usize>>>,
    /// The private copies of definitions that lost their names, and that an alias or a comdat still needs.
    pub copies: HashMap<Origin, usize>,
    /// The slots that other inputs can name.
    pub by_name: HashMap<Box<[u8]>, usize>,
    /// The comdats, each with the kind that it ends up having.
    pub comdats: Comdats,
}

impl Resolution {
    fn add(&mut self, slot: Slot) -> usize {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    pub fn slot_of(&self, origin: Origin) -> Option<usize> {
        self.slot_of[origin.input][origin.id.as_u32() as usize]
    }

    /// Whether the result has this very definition under its own name.
    pub fn has_won(&self, origin: Origin) -> bool {
        self.slot_of(origin).is_some_and(|slot| self.slots[slot].defines && self.slots[slot].origin == origin)
    }

    fn add_copy(&mut self, origin: Origin, inputs: &[Input]) {
        if !self.copies.contains_key(&origin) && !origin.global(inputs).is_declaration() {
            let declared = Slot::new(origin, origin.global(inputs));
            let copy = self.add(Slot {
                defines: true,
                linkage: Linkage::Private,
                visibility: Visibility::Default,
                ..declared
            });
            self.copies.insert(origin, copy);
        }
    }
}

pub fn resolve(inputs: &[Input], messages: &mut Vec<Diagnostic>) -> Resolution {
    let (mut resolution, mut shapes, mut intrinsics) = (Resolution::default(), Shapes::default(), HashMap::new());
    for (index, input) in inputs.iter().enumerate() {
        resolution.slot_of.push(vec![None; input.module.global_count()]);
        let choices = resolution.comdats.choose(inputs, index, messages);
        let mut resolver = Resolver {
            inputs,
            index,
            input,
            out: &mut resolution,
            shapes: &mut shapes,
            intrinsics: &mut intrinsics,
            messages,
            choices,
            lazy_members: HashMap::new(),
            wanted: EntitySet::new(),
            followed: EntitySet::new(),
            seen: EntitySet::new(),
            pending: Vec::new(),
        };
        resolver.run();
    }
    // An alias goes on naming the definition that it was written beside, as it would in an object file.
    let mut next = 0;
    while let Some(&Slot { origin, defines, .. }) = resolution.slots.get(next) {
        if let Some(id) = alias_base(&inputs[origin.input].module, origin.id).filter(|_| defines)
            && !resolution.has_won(Origin { id, ..origin })
        {
            resolution.add_copy(Origin { id, ..origin }, inputs);
        }
        next += 1;
    }
    resolution
}

/// The global that `id` is an alias of, or of some part of.
pub fn alias_base(module: &Module, id: GlobalId) -> Option<GlobalId> {
    let GlobalKind::Alias(target) = module.global(id).kind else { return None };
    module.constants.first_global(target)
}

fn is_link_once(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr)
}

fn is_weak(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Weak | Linkage::WeakOdr)
}

fn gives_way(linkage: Linkage) -> bool {
    is_link_once(linkage) || is_weak(linkage) || linkage == Linkage::Common
}

/// The work on one input.
struct Resolver<'a> {
    inputs: &'a [Input],
    index: usize,
    input: &'a Input,
    out: &'a mut Resolution,
    shapes: &'a mut Shapes,
    /// Intrinsics by name and shape, since LLVM's releases differ in the types of some.
    intrinsics: &'a mut HashMap<(Box<[u8]>, Type), usize>,
    messages: &'a mut Vec<Diagnostic>,
    choices: HashMap<Symbol, Choice>,
    /// The `linkonce` members of each comdat, which are linked together or not at all.
    lazy_members: HashMap<Symbol, Vec<GlobalId>>,
    /// The definitions that are linked whether or not anything refers to them.
    wanted: EntitySet<GlobalId>,
    /// The definitions whose references have been, or are about to be, followed.
    followed: EntitySet<GlobalId>,
    seen: EntitySet<Const>,
    pending: Vec<GlobalId>,
}

impl<'a> Resolver<'a> {
    fn origin(&self, id: GlobalId) -> Origin {
        Origin { input: self.index, id }
    }

    fn global(&self, id: GlobalId) -> &'a Global {
        self.input.module.global(id)
    }

    /// The name by which other inputs know `id`.
    fn public_name(&self, id: GlobalId) -> Option<&'a [u8]> {
        self.input.module.name_of(self.global(id)).filter(|_| !self.global(id).linkage.is_local())
    }

    fn namesake(&self, id: GlobalId) -> Option<usize> {
        self.out.by_name.get(self.public_name(id)?).copied()
    }

    fn choice(&self, id: GlobalId) -> Option<Choice> {
        Some(self.choices[&self.global(id).comdat?])
    }

    fn run(&mut self) {
        let module = &self.input.module;
        self.drop_replaced_comdats();
        for &id in module.order.iter().filter(|&&id| is_link_once(module.global(id).linkage)) {
            if let Some(comdat) = module.global(id).comdat {
                self.lazy_members.entry(comdat).or_default().push(id)
            }
        }
        let wanted: Vec<GlobalId> = module.order.iter().copied().filter(|&id| self.must_link(id)).collect();
        self.wanted.extend(wanted.iter().copied());
        wanted.into_iter().for_each(|id| self.refer(id));
        while let Some(id) = self.pending.pop() {
            self.follow_references(id);
        }
        // Metadata keeps nothing alive, but may name what is there.
        for &id in &module.order {
            let slot = self.out.slot_of(self.origin(id)).or_else(|| self.namesake(id));
            self.out.slot_of[self.index][id.as_u32() as usize] = slot;
        }
        if self.input.mode.internalizes {
            self.internalize();
        }
    }

    /// Earlier members of a comdat that this input wins become declarations.
    fn drop_replaced_comdats(&mut self) {
        let replaced = self.choices.iter().filter(|(_, choice)| **choice == Choice::Replaces);
        let replaced: HashSet<&[u8]> = replaced.map(|(&name, _)| self.input.module.symbols.get(name)).collect();
        for slot in self.out.slots.iter_mut().take_while(|_| !replaced.is_empty()).filter(|slot| slot.keeps_comdat) {
            let comdat = slot.origin.global(self.inputs).comdat;
            if comdat.is_some_and(|name| replaced.contains(self.inputs[slot.origin.input].module.symbols.get(name))) {
                slot.keeps_comdat = false;
                if !slot.linkage.is_local() {
                    (slot.defines, slot.linkage) = (false, Linkage::External);
                }
            }
        }
    }

    /// Whether `id` is linked even if nothing refers to it.
    fn must_link(&mut self, id: GlobalId) -> bool {
        let (global, mode, old) = (self.global(id), self.input.mode, self.namesake(id));
        if mode.keeps_all {
            return true;
        }
        let is_appending = global.linkage == Linkage::Appending;
        if mode.only_needed && !is_appending && old.is_none_or(|old| self.out.slots[old].defines) {
            return false;
        }
        if let Some(old) = old.filter(|_| !is_appending) {
            self.merge_properties(old, global)
        }
        let is_lazy =
            global.linkage.is_local() || is_link_once(global.linkage) || global.linkage == Linkage::AvailableExternally;
        if old.is_none() && !mode.overrides && is_lazy
            || global.is_declaration()
            || self.choice(id) == Some(Choice::Loses)
        {
            return false;
        }
        let Some(old) = old else { return true };
        let wins = self.beats(id, old);
        // Neither copy of a `nodeduplicate` comdat is dropped, though only one variable keeps the name.
        if self.choice(id) == Some(Choice::Both)
            && self.out.slots[old].defines
            && matches!(global.kind, GlobalKind::Variable(_))
        {
            let loser = if wins { self.out.slots[old].origin } else { self.origin(id) };
            self.out.add_copy(loser, self.inputs);
            (!wins).then(|| self.follow(id));
        }
        wins
    }

    /// What any input says against a promise holds for all.
    fn merge_properties(&mut self, slot: usize, global: &Global) {
        let slot = &mut self.out.slots[slot];
        let either = |wanted| [slot.visibility, global.visibility].contains(&wanted).then_some(wanted);
        slot.visibility = either(Visibility::Hidden).or(either(Visibility::Protected)).unwrap_or(Visibility::Default);
        slot.unnamed_addr = match (slot.unnamed_addr, global.unnamed_addr) {
            (Some(own), Some(other)) => Some(if own == other { own } else { UnnamedAddr::Local }),
            _ => None,
        };
        if let GlobalKind::Variable(Variable { constant, initializer: None, .. }) = global.kind {
            slot.is_declared_mutable |= !constant;
        }
        if slot.linkage == Linkage::Common && global.linkage == Linkage::Common {
            slot.common_align = slot.common_align.max(slot.origin.global(self.inputs).align).max(global.align);
        }
    }

    /// Whether the definition `id` takes the place of what `slot` holds. Two that both insist are an error.
    fn beats(&mut self, id: GlobalId, slot: usize) -> bool {
        let (new, old) = (self.origin(id), &self.out.slots[slot]);
        let (own, other) = (self.global(id).linkage, old.linkage);
        let size =
            |origin: Origin| self.inputs[origin.input].module.types.alloc_size(origin.global(self.inputs).value_type);
        match own {
            _ if old.origin == new || self.input.mode.overrides => true,
            _ if own == Linkage::Appending || other == Linkage::Appending => true,
            Linkage::AvailableExternally => !old.defines,
            _ if old.is_open() => true,
            Linkage::Common if other == Linkage::Common => size(new) > size(old.origin),
            Linkage::Common => gives_way(other),
            _ if gives_way(own) => is_link_once(other) && is_weak(own),
            _ if gives_way(other) => true,
            _ => {
                let error =
                    Diagnostic::error(new.span(self.inputs), format!("`{}` is defined twice", new.text(self.inputs)));
                let error = error.related(old.origin.span(self.inputs), "first defined here");
                self.messages.push(error.note("declare it in one of the files, or make it `internal` or `weak`"));
                false
            }
        }
    }

    /// Whether a reference to `id` brings its definition along.
    fn is_supplied(&self, id: GlobalId) -> bool {
        let (global, old) = (self.global(id), self.namesake(id).map(|old| &self.out.slots[old]));
        let is_lazy = is_link_once(global.linkage) || global.linkage == Linkage::AvailableExternally;
        self.wanted.contains(id) && !global.is_declaration()
            || global.linkage.is_local()
            || self.out.has_won(self.origin(id))
            || !global.is_declaration() && old.is_none_or(Slot::is_open) && (is_lazy || self.input.mode.only_needed)
    }

    /// Gives `id` a slot, and links its definition if that is to be linked.
    fn refer(&mut self, id: GlobalId) {
        let (origin, global) = (self.origin(id), self.global(id));
        let slot = self.out.slot_of(origin).unwrap_or_else(|| self.find_slot(id));
        self.out.slot_of[self.index][id.as_u32() as usize] = Some(slot);
        if self.out.has_won(origin)
            || !self.is_supplied(id)
            || self.out.slots[slot].parts.iter().any(|part| part.0 == origin)
        {
            return;
        }
        if global.linkage == Linkage::Appending || self.out.slots[slot].linkage == Linkage::Appending {
            return self.append(id, slot);
        }
        let keeps_comdat = self.choice(id).is_some_and(|choice| choice != Choice::Loses || !global.linkage.is_local());
        self.merge_properties(slot, global);
        let taken = &mut self.out.slots[slot];
        (taken.origin, taken.defines, taken.linkage, taken.keeps_comdat) = (origin, true, global.linkage, keeps_comdat);
        self.follow(id);
        if let Some(comdat) = global.comdat.filter(|_| keeps_comdat) {
            self.out.comdats.register(self.inputs, comdat, origin);
            for member in self.lazy_members.remove(&comdat).unwrap_or_default() {
                if self.namesake(member).is_none_or(|old| self.beats(member, old)) {
                    self.wanted.insert(member);
                    self.refer(member);
                }
            }
        }
    }

    fn find_slot(&mut self, id: GlobalId) -> usize {
        let (global, declared) = (self.global(id), Slot::new(self.origin(id), self.global(id)));
        let Some(name) = self.public_name(id) else { return self.out.add(declared) };
        if self.input.module.is_reserved(global) && global.signature().is_some() {
            let shape = self.shapes.of(self.inputs, self.index, global.value_type);
            return *self.intrinsics.entry((name.into(), shape)).or_insert_with(|| self.out.add(declared));
        }
        self.namesake(id).unwrap_or_else(|| {
            let slot = self.out.add(declared);
            self.out.by_name.insert(name.into(), slot);
            slot
        })
    }

    fn append(&mut self, id: GlobalId, slot: usize) {
        let (origin, module, old) = (self.origin(id), &self.input.module, &self.out.slots[slot]);
        if old.defines
            && let Some(error) = appending::clash(self.inputs, self.shapes, old.origin, origin)
        {
            return self.messages.push(error);
        }
        // A constructor goes with the global that it is for.
        let stays = |&(_, element): &(u64, Option<Const>)| {
            element.and_then(|element| appending::key(module, id, element)).is_none_or(|key| self.is_supplied(key))
        };
        let (indices, elements): (Vec<u64>, Vec<Option<Const>>) = appending::elements(module, id).filter(stays).unzip();
        let joined = &mut self.out.slots[slot];
        joined.parts.push((origin, indices));
        if !joined.defines {
            (joined.origin, joined.defines, joined.linkage) = (origin, true, Linkage::Appending);
        }
        elements.into_iter().flatten().for_each(|element| self.refer_within(element));
    }

    fn follow(&mut self, id: GlobalId) {
        if self.followed.insert(id) {
            self.pending.push(id);
        }
    }

    fn refer_within(&mut self, constant: Const) {
        if self.seen.insert(constant) {
            let value = self.input.module.constants.get(constant);
            if let Some(id) = value.global() {
                self.refer(id)
            }
            value.parts().iter().for_each(|&part| self.refer_within(part));
        }
    }

    fn follow_references(&mut self, id: GlobalId) {
        let (module, global) = (&self.input.module, self.global(id));
        let associated = global.attachments.iter().filter(|pair| module.symbols.get(pair.kind) == b"associated");
        let associated = associated.filter_map(|pair| Item::new(module, None, &pair.node).only()?.constant());
        global.constants().chain(associated).for_each(|constant| self.refer_within(constant));
        if let Some(base) = alias_base(module, id) {
            self.follow(base)
        }
        let Some(body) = self.input.body(id) else { return };
        let calls = |callee: GlobalId| body.all_insts().any(|inst| body.callee(inst) == Some(callee));
        let is_debug =
            |callee| module.name_of(module.global(callee)).is_some_and(|name| name.starts_with(b"llvm.dbg."));
        let named = body.constants.ids().filter_map(|constant| body.constants.get(constant).global());
        named.filter(|&named| !is_debug(named) || calls(named)).for_each(|named| self.refer(named));
    }
}
