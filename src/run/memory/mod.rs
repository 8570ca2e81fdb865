//! The program's memory: one flat address space, and the objects in it.
//!
//! A pointer carries the tag of the object that it was derived from, so an access is checked against that object
//! however far the pointer has strayed, and whatever has taken its address since. A pointer that was made from an
//! integer is checked against the object at its address.

mod access;
mod cells;
mod explain;
mod space;
mod text;

use std::cell::Cell;
use std::collections::VecDeque;

pub use access::Intent;
use cells::Cells;
pub use explain::bytes;
use space::{Block, Space};

use super::fault::{Fault, FaultKind, Flow, known};
use super::site::Site;
use super::value::{Slot, Tag, mask};
use crate::ir::{DataLayout, GlobalId};

/// At least this many bytes follow each object, so that its end is not the start of another.
const GAP: u64 = 8;
/// What the table's entry for an object is charged against the limit.
const ENTRY_BYTES: u64 = 48;
/// Freed blocks are not used again until this many bytes were freed after them, so a message can say who freed one.
const QUARANTINE_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Vacant,
    Stack,
    Heap,
    /// What `new` makes.
    New,
    Variable,
    Constant,
    /// What the C library hands out, such as `errno`.
    Library,
    /// The arguments of a variadic call.
    Arguments,
    Function(GlobalId),
    Label,
    /// A variable that is only declared.
    Missing(GlobalId),
    Stream(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    Live,
    /// A stack slot outside its `llvm.lifetime` markers.
    Dormant,
    #[default]
    Gone,
}

#[derive(Clone, Default)]
pub struct Object {
    pub tag: Tag,
    block: Block,
    /// How many of its bytes may be read, and written, just now.
    limits: [u32; 2],
    pub size: u32,
    pub kind: Kind,
    pub state: State,
    /// Where it was freed, or its lifetime ended.
    ended: Site,
}

impl Object {
    pub fn start(&self) -> u64 {
        self.block.start.into()
    }

    pub fn pointer(&self) -> Slot {
        Slot { bits: self.start(), unknown: 0, tag: self.tag }
    }

    fn set_state(&mut self, state: State, site: Site) {
        let size = if state == State::Live { self.size } else { 0 };
        (self.state, self.ended) = (state, site);
        self.limits = [size, if self.kind == Kind::Constant { 0 } else { size }];
    }
}

/// What a new object is to be.
#[derive(Clone, Copy)]
pub struct Request {
    pub size: u64,
    pub align: u64,
    pub kind: Kind,
    pub site: Site,
    /// Whether it starts as zeros, and not as unwritten.
    pub zeroed: bool,
}

pub struct Memory {
    pub cells: Cells,
    space: Space,
    objects: Vec<Object>,
    quarantine: VecDeque<Block>,
    quarantined_bytes: u64,
    used_bytes: u64,
    /// The bytes that were made or touched outside the quick tier, since this was last taken.
    pub traffic: Cell<u64>,
    pub max_bytes: u64,
    pub is_checked: bool,
    pub pointer_bytes: u64,
    last_address: u64,
    /// Whether the module itself says how wide a pointer is.
    is_layout_stated: bool,
}

impl Memory {
    pub fn new(layout: &DataLayout, max_bytes: u64, is_checked: bool) -> Memory {
        let pointer_bytes = layout.pointer_bits(0) / 8;
        Memory {
            cells: Cells::new(pointer_bytes, layout.big_endian),
            space: Space::new(max_bytes.saturating_mul(2).saturating_add(2 * QUARANTINE_BYTES)),
            objects: vec![Object::default()],
            quarantine: VecDeque::new(),
            quarantined_bytes: 0,
            used_bytes: 0,
            traffic: Cell::new(0),
            max_bytes,
            is_checked,
            pointer_bytes: pointer_bytes.into(),
            last_address: mask(8 * pointer_bytes),
            is_layout_stated: layout.specified,
        }
    }

    #[inline]
    pub fn count_traffic(&self, bytes: u64) {
        self.traffic.update(|earlier| earlier.saturating_add(bytes));
    }

    pub fn allocate(&mut self, request: Request) -> Flow<Slot> {
        self.allocate_with_room(request, 0)
    }

    /// Like [`Memory::allocate`], in a block that lets the object grow by `room` bytes.
    fn allocate_with_room(&mut self, request: Request, room: u64) -> Flow<Slot> {
        let Request { size, align, kind, site, zeroed } = request;
        let is_allowed = self.used_bytes.saturating_add(size) <= self.max_bytes;
        let block = is_allowed.then(|| self.space.take(size.saturating_add(room + GAP), align)).flatten();
        let Some(block) = block else { return self.exhausted(size).into() };
        if self.objects.len() < self.space.index_count as usize {
            self.objects.resize(self.space.index_count as usize, Object::default());
        }
        if usize::try_from(self.space.end()).ok().and_then(|end| self.cells.reach(end)).is_none() {
            self.space.give_back(block);
            return Fault::new(FaultKind::Limit, format!("this machine has no memory for {size} more bytes")).into();
        }
        self.count_traffic(size);
        self.used_bytes += u64::from(block.capacity) + ENTRY_BYTES;
        self.cells.reset(block.start as usize..block.start as usize + size as usize, zeroed || !self.is_checked);
        let object = &mut self.objects[block.index as usize];
        *object = Object {
            tag: object.tag.successor(block.index, site),
            block,
            size: size as u32,
            kind,
            ..Object::default()
        };
        object.set_state(State::Live, Site::NONE);
        Ok(object.pointer())
    }

    #[cold]
    fn exhausted(&self, size: u64) -> Fault {
        if self.used_bytes.saturating_add(size) <= self.max_bytes {
            return Fault::new(
                FaultKind::Limit,
                format!("{size} more bytes fit nowhere within the limit on addresses"),
            );
        }
        let (used, limit) = (self.used_bytes >> 20, self.max_bytes >> 20);
        let message = format!("{size} more bytes, with {used} MiB in use, are past the limit of {limit} MiB of memory");
        Fault::new(FaultKind::Limit, message).hint("--max-memory sets the limit")
    }

    /// Ends the object with `tag`, which exists.
    pub fn release(&mut self, tag: Tag, site: Site) {
        let object = &mut self.objects[tag.index()];
        object.set_state(State::Gone, site);
        self.used_bytes -= u64::from(object.block.capacity) + ENTRY_BYTES;
        if matches!(object.kind, Kind::Stack | Kind::Arguments) {
            return self.space.give_back(object.block);
        }
        while self.quarantined_bytes > QUARANTINE_BYTES {
            let oldest = self.quarantine.pop_front().expect("the bytes are those of some block");
            self.quarantined_bytes -= u64::from(oldest.capacity);
            self.space.give_back(oldest);
        }
        self.quarantined_bytes += u64::from(object.block.capacity);
        self.quarantine.push_back(object.block);
    }

    /// The object that `pointer` belongs to, live or not, unless the table has forgotten it.
    #[inline]
    pub fn object_of(&self, pointer: Slot) -> Option<&Object> {
        if pointer.tag.names_object() {
            return self.objects.get(pointer.tag.index()).filter(|object| object.tag == pointer.tag);
        }
        self.objects.get(self.space.index_at(pointer.bits)).filter(|object| object.kind != Kind::Vacant)
    }

    /// The live object that starts at `pointer`.
    #[inline]
    pub fn object_at(&self, pointer: Slot) -> Option<&Object> {
        self.object_of(pointer).filter(|object| object.start() == pointer.bits && object.state == State::Live)
    }

    /// The block of this `kind` that starts at `pointer`, which is about to be freed.
    fn block_to_free(&self, pointer: Slot, kind: Kind) -> Flow<&Object> {
        known(pointer, "the pointer to free")?;
        let found = self
            .object_at(pointer)
            .filter(|object| object.kind == kind || !self.is_checked && object.kind == Kind::New);
        found.ok_or_else(|| self.wrong_object(pointer, "it is given").on_hardware(FaultKind::ABORT).into())
    }

    pub fn free(&mut self, pointer: Slot, kind: Kind, site: Site) -> Flow<()> {
        let tag = self.block_to_free(pointer, kind)?.tag;
        self.release(tag, site);
        Ok(())
    }

    /// What `realloc` does. A small block always moves, which shows up the pointers that were not updated.
    pub fn resize(&mut self, pointer: Slot, request: Request) -> Flow<Slot> {
        let old = self.block_to_free(pointer, Kind::Heap)?.clone();
        let (capacity, start) = (u64::from(old.block.capacity), old.start() as usize);
        let is_large = capacity >= space::PAGE;
        if is_large && (capacity / 2..=capacity - GAP).contains(&request.size) {
            self.cells.reset(
                start + old.size.min(request.size as u32) as usize..start + request.size as usize,
                !self.is_checked,
            );
            let object = &mut self.objects[old.tag.index()];
            object.size = request.size as u32;
            object.set_state(State::Live, Site::NONE);
            return Ok(object.pointer());
        }
        let new = self.allocate_with_room(request, if is_large { request.size / 4 } else { 0 })?;
        self.copy(new, old.pointer(), request.size.min(old.size.into()))?;
        self.release(old.tag, request.site);
        Ok(new)
    }

    /// Starts or ends the lifetime of the stack slot at `pointer`. On other memory, the markers do nothing.
    pub fn set_lifetime(&mut self, pointer: Slot, state: State, site: Site) {
        let slot = self.object_of(pointer).filter(|own| own.kind == Kind::Stack && own.state != State::Gone);
        let Some(slot) = slot.filter(|own| own.start() == pointer.bits && pointer.unknown == 0) else { return };
        let (index, start) = (slot.tag.index(), slot.start() as usize);
        if state == State::Live {
            self.count_traffic(slot.size.into());
            self.cells.reset(start..start + slot.size as usize, false);
        }
        self.objects[index].set_state(state, site);
    }

    /// Whether `size` bytes at `pointer` are in a stack slot that is outside its lifetime.
    pub fn is_dormant(&self, pointer: Slot, size: u64) -> bool {
        let holds = |own: &Object| pointer.bits.wrapping_sub(own.start()).saturating_add(size) <= own.size.into();
        pointer.unknown == 0 && self.object_of(pointer).is_some_and(|own| own.state == State::Dormant && holds(own))
    }

    /// Makes a variable constant, now that it has its value.
    pub fn seal(&mut self, tag: Tag) {
        let object = &mut self.objects[tag.index()];
        object.kind = Kind::Constant;
        object.set_state(State::Live, Site::NONE);
    }

    /// The blocks that have not been freed.
    pub fn leaks(&self) -> impl Iterator<Item = &Object> {
        self.objects
            .iter()
            .filter(|object| matches!(object.kind, Kind::Heap | Kind::New) && object.state == State::Live)
    }
}
