//! Replaces a load by what an earlier access shows that memory holds, and drops a store of what it holds already.
//!
//! The earlier access dominates the load and has its address, so no cycle between the two changes that address. The
//! search goes back from the load along every path, and fails at a write that may touch the place.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Flow, Parts, Walk};
use crate::analysis::Graph;
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::memory::*;
use crate::opt::{Context, limits};

/// A plain load or store that the walk has passed, or a phi that stands for a load.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub inst: Inst,
    /// The state of memory just after it.
    pub state: State,
    key: Key,
    /// The one before it with the same key.
    previous: Option<u32>,
}

/// An address, and the type that is read or written there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    hash: u64,
    address: Address,
    ty: Type,
}

impl Key {
    #[inline]
    pub fn new(address: Address, ty: Type) -> Key {
        Key { hash: FixedState::default().hash_one(address), address, ty }
    }
}

pub(super) struct Loads<'a> {
    pub aliasing: Aliasing<'a>,
    pub chains: Chains,
    /// The state of memory before the current instruction.
    pub state: State,
    seen: Vec<Seen>,
    /// The latest of `seen` with each key.
    newest: HashTable<u32>,
    /// The search that last came to each state.
    visits: Vec<u32>,
    search: u32,
    /// `setjmp` returns again with memory in a state that no chain shows.
    pub calls_setjmp: bool,
}

/// What a write leaves in a place that it covers.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Whole(Value),
    /// Some bytes of this scalar, from that many bits up.
    Part(Value, u32),
}

impl<'a> Loads<'a> {
    pub fn new(cx: &Context<'a>, graph: &Graph) -> Loads<'a> {
        let (mut aliasing, chains) = (Aliasing::new(cx.editor.module, cx.memory), Chains::new(&cx.editor, graph));
        // Only a back edge leads a search to what the walk has yet to fold.
        if graph.retreating_edges().next().is_some() {
            aliasing.freeze(&cx.editor);
        }
        let (visits, calls_setjmp, room) =
            (vec![0; chains.len()], cx.calls_setjmp(), cx.editor.insts.len().min(4096) / 6);
        let (seen, newest) = (Vec::with_capacity(room), HashTable::with_capacity(room));
        Loads { aliasing, chains, state: 0, seen, newest, visits, search: 0, calls_setjmp }
    }

    pub fn enter(&mut self, block: Block) {
        self.state = self.chains.at_start(block);
    }

    #[inline]
    pub fn state_after(&self, block: Block, inst: Inst) -> Option<State> {
        self.chains.after(block, self.state, inst)
    }

    pub fn note(&mut self, key: Key, inst: Inst, state: State) {
        let (seen, own) = (&self.seen, self.seen.len() as u32);
        let entry = self.newest.entry(
            key.hash,
            |&index| seen[index as usize].key == key,
            |&index| seen[index as usize].key.hash,
        );
        let previous = Some(std::mem::replace(entry.or_insert(own).get_mut(), own)).filter(|&previous| previous != own);
        self.seen.push(Seen { inst, state, key, previous });
    }

    #[inline]
    pub fn newest(&self, key: &Key) -> Option<&Seen> {
        self.newest
            .find(key.hash, |&index| self.seen[index as usize].key == *key)
            .map(|&index| &self.seen[index as usize])
    }

    /// The latest access with this key that dominates `block`, or is in it.
    #[inline]
    pub fn nearest(&self, function: &Function, flow: &Flow, key: &Key, block: Block) -> Option<Seen> {
        let all = std::iter::successors(self.newest(key), |seen| seen.previous.map(|index| &self.seen[index as usize]));
        all.take(limits::EARLIER_ACCESSES)
            .find(|seen| function.block_of(seen.inst).is_some_and(|home| flow.dominates(home, block)))
            .copied()
    }

    pub fn clobbers(&mut self, editor: &Editor, state: State, inst: Inst, place: &Place) -> bool {
        self.calls_setjmp && editor[inst].op.call().is_some()
            || self.chains.clobbers(editor, &mut self.aliasing, state, inst, place)
    }

    /// Whether nothing writes `place` between the state `earlier`, which dominates the current one, and that.
    fn is_unchanged_since(&mut self, editor: &Editor, flow: &Flow, earlier: State, place: &Place) -> bool {
        self.search += 1;
        let (mut pending, mut steps) = (SmallVec::<[State; 8]>::from_slice(&[self.state]), 0);
        while let Some(state) = pending.pop() {
            if state == earlier || std::mem::replace(&mut self.visits[state as usize], self.search) == self.search {
                continue;
            }
            steps += 1;
            match self.chains.link(state) {
                _ if steps > limits::MEMORY_STEPS => return false,
                Link::Entry => return false,
                Link::Write(Some(inst), _) if self.clobbers(editor, state, inst, place) => return false,
                Link::Write(_, before) => pending.push(before),
                Link::Merge(block) => {
                    let sources = flow.graph.predecessors(block.as_u32());
                    steps += sources.len() / 4;
                    let open =
                        sources.iter().map(|&from| Block::from_u32(from)).filter(|&from| flow.is_open(from, block));
                    pending.extend(open.map(|from| self.chains.at_end(from)));
                }
            }
        }
        true
    }

    /// What `write`, which made `state`, leaves in `place` for a load of type `ty`, if that can be told.
    pub fn content(
        &mut self,
        editor: &mut Editor,
        state: State,
        write: Inst,
        place: &Place,
        ty: Type,
    ) -> Option<Content> {
        let (facts, layout) = (editor.facts(), editor.module.types.layout());
        if facts.is_plain_access(write) && editor[write].ty == Type::VOID {
            let (value, own) =
                (editor.operands(write)[0], *self.chains.place(editor, &mut self.aliasing, state, write));
            if own.address == place.address && editor.type_of(value) == ty {
                return Some(Content::Whole(value));
            }
            let is_plain = |ty| crate::opt::promote::is_plain_bytes(&editor.module.types, ty);
            let offset =
                own.offset_of(place).filter(|_| layout.specified && is_plain(ty) && is_plain(editor.type_of(value)))?;
            let below = if layout.big_endian { own.size - offset - place.size } else { offset };
            return Some(Content::Part(value, 8 * below as u32));
        }
        if let Some(transfer) = Transfer::of(editor, write) {
            let offset = self.aliasing.end_of(editor, &transfer, transfer.to).offset_of(place)?;
            return if transfer.is_fill {
                repeated_byte(editor, editor.as_int(transfer.from)?.word(0) as u8, ty).map(Content::Whole)
            } else {
                let source = Address::of(facts, transfer.from).moved(offset as i64)?;
                constant_at(editor, &source, ty).map(Content::Whole)
            };
        }
        (editor[write].op.call().is_some() && matches!(place.object, Object::Own(_))).then_some(())?;
        let is_new_life = editor.intrinsic(editor.module, write) == Some(Intrinsic::LifetimeStart)
            && editor.call_args(write).last() == Some(&place.address.root)
            && editor.call_args(write).len() == 1;
        is_new_life.then(|| Content::Whole(editor.pool().intern(ty, Constant::Undef).into()))
    }

    /// A choice of values for a load through a choice of pointers, as `std::max` makes, if both have been accessed.
    fn chosen(&mut self, editor: &mut Editor, flow: &Flow, load: Inst, place: &Place) -> Option<Value> {
        let &[condition, yes, no] = editor.operands_if(editor.operands(load)[0], Op::Select)? else { return None };
        let (block, ty) = (editor.block_of(load)?, editor[load].ty);
        let [yes, no] = [yes, no].map(|pointer| {
            let own = Place { tag: place.tag, ..self.aliasing.place_at(editor, pointer, place.size) };
            let earlier = self.nearest(editor, flow, &Key::new(own.address, ty), block)?;
            self.is_unchanged_since(editor, flow, earlier.state, &own).then_some(earlier.inst)
        });
        let [yes, no] = [yes?, no?].map(|access| {
            (editor[access].ty == ty).then(|| editor.keep_loose_attachments(access, load));
            accessed_value(editor, access)
        });
        Some(editor.before(load).select(condition, yes, no))
    }

    /// What the nearest write to `place` left there, if it is on a straight line before the current instruction.
    fn nearest_content(&mut self, editor: &mut Editor, place: &Place, ty: Type) -> Option<Content> {
        let mut state = self.state;
        for _ in 0..limits::STRAIGHT_STEPS {
            let Link::Write(write, before) = self.chains.link(state) else { break };
            if let Some(write) = write.filter(|&write| self.clobbers(editor, state, write, place)) {
                return self.content(editor, state, write, place, ty);
            }
            state = before;
        }
        None
    }
}

impl Content {
    /// Emits before `anchor` whatever it takes to make this a value of type `ty`.
    pub fn value(self, editor: &mut Editor, anchor: Inst, ty: Type) -> Value {
        let (whole, below) = match self {
            Content::Whole(value) => return value,
            Content::Part(whole, below) => (whole, below),
        };
        let layout = editor.module.types.layout();
        let (bits, all_bits) = (layout.scalar_bits(ty), layout.scalar_bits(editor.type_of(whole)));
        let mut emit = editor.before(anchor);
        let mut part = whole;
        if bits < all_bits {
            part = emit.as_integer(part);
            part = emit.binary_int(BinaryOp::LShr, part, below.into());
            part = emit.convert(part, Type::int(bits));
        }
        emit.convert(part, ty)
    }
}

/// The value that a load gave, or that a store wrote.
pub(super) fn accessed_value(function: &Function, access: Inst) -> Value {
    if let Op::Store(_) = function[access].op { function.operands(access)[0] } else { access.into() }
}

impl Walk<'_, '_, '_> {
    pub(super) fn load(&mut self, block: Block, load: Inst) {
        let (editor, Some(loads)) = (self.folder.editor(), &mut self.loads) else { return };
        if !editor.facts().is_plain_access(load) {
            return;
        }
        let (place, ty) = (loads.aliasing.place_of(editor, load), editor[load].ty);
        let (key, is_constant) = (Key::new(place.address, ty), Aliasing::is_constant(editor, &place));
        if let Some(value) = is_constant.then(|| constant_at(editor, &place.address, ty)).flatten() {
            self.log.count("Number of loads of constants", 1);
            return self.replace(load, value);
        }
        let earlier = loads.nearest(editor, &self.flow, &key, block);
        if let Some(earlier) =
            earlier.filter(|seen| is_constant || loads.is_unchanged_since(editor, &self.flow, seen.state, &place))
        {
            self.log.count("Number of loads replaced by an earlier access", 1);
            return match accessed_value(editor, earlier.inst) {
                _ if matches!(editor[earlier.inst].op, Op::Load(_)) => editor.merge(earlier.inst, load),
                value => self.replace(load, value),
            };
        }
        let is_own = matches!(place.object, Object::Own(_));
        let mut value = is_own
            .then(|| loads.nearest_content(editor, &place, ty))
            .flatten()
            .map(|content| content.value(editor, load, ty));
        if value.is_none() {
            value = loads.chosen(editor, &self.flow, load, &place);
        }
        if value.is_none() && self.parts.contains(Parts::MERGES) {
            value = loads.merge_paths(editor, &mut self.flow, load, &place, self.is_certain);
        }
        match value {
            Some(value) => {
                // A later load can use the phi too.
                let is_phi_here =
                    |&own: &Inst| matches!(editor[own].op, Op::Phi) && editor.block_of(own) == Some(block);
                if let Some(phi) = value.as_inst().filter(is_phi_here) {
                    loads.note(key, phi, loads.state);
                }
                self.log.count("Number of loads replaced by what was written", 1);
                self.replace(load, value);
            }
            None => loads.note(key, load, loads.state),
        }
    }

    /// `store` makes `state`.
    pub(super) fn store(&mut self, block: Block, store: Inst, state: State) {
        let (editor, Some(loads)) = (self.folder.editor(), &mut self.loads) else { return };
        if !editor.facts().is_plain_access(store) {
            return;
        }
        let (place, value) = (loads.aliasing.place_of(editor, store), editor.operands(store)[0]);
        let key = Key::new(place.address, editor.type_of(value));
        let earlier =
            loads.nearest(editor, &self.flow, &key, block).filter(|seen| accessed_value(editor, seen.inst) == value);
        // A store with another tag would change the type that the memory has.
        let earlier = earlier.filter(|seen| {
            editor.attachment(editor.module, seen.inst, "tbaa").map(|tag| tag.value)
                == editor.attachment(editor.module, store, "tbaa").map(|tag| tag.value)
        });
        let is_filler = matches!(editor.constant(value), Some(Constant::Poison));
        if is_filler
            || earlier.is_some_and(|seen| {
                loads.is_unchanged_since(editor, &self.flow, seen.state, &Place { tag: None, ..place })
            })
        {
            loads.chains.replace(state, None);
            editor.erase_with_operands(store);
            self.log.count("Number of stores of what memory holds already", 1);
        } else {
            loads.chains.set_place(state, place);
            loads.note(key, store, state);
        }
    }
}
