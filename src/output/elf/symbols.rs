//! An object's symbols while it is built. As in an assembler, one name is one symbol, whichever module mentions it.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use ::object::elf;
use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::ir::Run;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SectionId(u32);
entity_impl!(SectionId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Undefined,
    /// The linker allots it. Its value is its alignment.
    Common,
    Section(SectionId),
    /// It only names the section group with this number.
    Group(u32),
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// In [`SymbolTable::names`].
    pub name: Run,
    pub home: Home,
    pub value: u64,
    pub size: u64,
    pub bind: elf::SymbolBind,
    pub kind: elf::SymbolType,
    pub visibility: elf::SymbolVisibility,
    /// Whether the file lists it. A label is listed only if a relocation needs it.
    pub is_listed: bool,
}

/// What the file calls a label of irc's own. Linkers drop the local names that start so.
const LABEL_NAME: &[u8] = b".Ltmp";

pub struct SymbolTable {
    pub entries: PrimaryMap<SymbolId, Entry>,
    /// The string table.
    pub names: Vec<u8>,
    by_name: HashTable<(u64, SymbolId)>,
    hasher: DefaultHashBuilder,
}

impl SymbolTable {
    pub fn new() -> SymbolTable {
        let names = [b"\0", LABEL_NAME, b"\0"].concat();
        SymbolTable { entries: PrimaryMap::new(), names, by_name: HashTable::new(), hasher: Default::default() }
    }

    /// Makes room for `count` more names.
    pub fn reserve(&mut self, count: usize) {
        self.entries.reserve(count);
        self.by_name.reserve(count, |&(hash, _)| hash);
    }

    pub fn add_name(&mut self, name: &[u8]) -> Run {
        let run = Run { start: self.names.len() as u32, len: name.len() as u32 };
        self.names.extend_from_slice(name);
        self.names.push(0);
        run
    }

    /// A new label, which is not defined yet.
    pub fn label(&mut self) -> SymbolId {
        self.entries.push(Entry {
            name: Run { start: 1, len: LABEL_NAME.len() as u32 },
            home: Home::Undefined,
            value: 0,
            size: 0,
            bind: elf::STB_LOCAL,
            kind: elf::STT_NOTYPE,
            visibility: elf::STV_DEFAULT,
            is_listed: false,
        })
    }

    /// The symbol called `name`. A new one is global and undefined.
    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        let hash = self.hasher.hash_one(name);
        let is_it = |&(own, id): &(u64, SymbolId)| own == hash && self.names[self.entries[id].name.range()] == *name;
        if let Some(&(_, id)) = self.by_name.find(hash, is_it) {
            return id;
        }
        let (id, name) = (self.label(), self.add_name(name));
        self[id] = Entry { name, bind: elf::STB_GLOBAL, ..self[id] };
        self.by_name.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }
}

impl Index<SymbolId> for SymbolTable {
    type Output = Entry;

    fn index(&self, id: SymbolId) -> &Entry {
        &self.entries[id]
    }
}

impl IndexMut<SymbolId> for SymbolTable {
    fn index_mut(&mut self, id: SymbolId) -> &mut Entry {
        &mut self.entries[id]
    }
}
