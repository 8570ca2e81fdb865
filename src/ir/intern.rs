//! Append-only tables that give equal values equal ids, and that threads share.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::RwLock;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

const UNPOISONED: &str = "no thread panics while interning";

/// Gives each distinct `T` a dense index. Reading by index takes no lock, and nor does finding a frozen item.
pub(crate) struct Interner<T> {
    /// The items from before the freeze, which are the quickest to reach, and those from after it.
    early: Vec<T>,
    late: boxcar::Vec<T>,
    frozen: HashTable<u32>,
    /// The items added since the last freeze.
    index: RwLock<HashTable<u32>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { early: Vec::new(), late: boxcar::Vec::new(), frozen: HashTable::new(), index: RwLock::default() }
    }
}

impl<T: Clone> Clone for Interner<T> {
    fn clone(&self) -> Self {
        let index = self.index.read().expect(UNPOISONED);
        let (early, late, frozen) = (self.early.clone(), self.late.clone(), self.frozen.clone());
        Self { early, late, frozen, index: RwLock::new(index.clone()) }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, id: u32) -> &T {
        self.early.get(id as usize).unwrap_or_else(|| &self.late[id as usize - self.early.len()])
    }

    pub fn count(&self) -> usize {
        self.early.len() + self.late.count()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let late = self.late.iter().map(|(index, item)| (self.early.len() + index, item));
        self.early.iter().enumerate().chain(late).map(|(id, item)| (id as u32, item))
    }

    pub fn find<K: Hash + Eq + ?Sized>(&self, key: &K) -> Option<u32>
    where
        T: Borrow<K>,
    {
        let hash = FixedState::default().hash_one(key);
        let search = |table: &HashTable<u32>| table.find(hash, |&id| self.get(id).borrow() == key).copied();
        search(&self.frozen).or_else(|| search(&self.index.read().expect(UNPOISONED)))
    }

    /// Makes the items so far findable without a lock.
    pub fn freeze<K: Hash + ?Sized>(&mut self)
    where
        T: Borrow<K>,
    {
        self.early.extend(std::mem::take(&mut self.late));
        let added = std::mem::take(self.index.get_mut().expect(UNPOISONED));
        if self.frozen.is_empty() {
            self.frozen = added;
            return;
        }
        let hash = |&id: &u32| FixedState::default().hash_one(self.early[id as usize].borrow());
        for id in added {
            self.frozen.insert_unique(hash(&id), id, hash);
        }
    }

    /// The index of `key`; `own` makes the stored copy if it is new.
    pub fn intern<K: Hash + Eq + ?Sized>(&self, key: &K, own: impl FnOnce() -> T) -> u32
    where
        T: Borrow<K>,
    {
        if let Some(id) = self.find(key) {
            return id;
        }
        let hash = |key: &K| FixedState::default().hash_one(key);
        let mut index = self.index.write().expect(UNPOISONED);
        let entry = index.entry(hash(key), |&id| self.get(id).borrow() == key, |&id| hash(self.get(id).borrow()));
        *entry.or_insert_with(|| (self.early.len() + self.late.push(own())) as u32).get()
    }
}

/// An interned byte string: a global's name, a section, an attribute's text. Any bytes may appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// A dense index, for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The byte strings of one module.
#[derive(Clone, Default)]
pub struct Symbols(Interner<Box<[u8]>>);

impl Symbols {
    /// The symbol for `text`, added if it is new.
    pub fn intern(&self, text: &[u8]) -> Symbol {
        Symbol(self.0.intern(text, || text.into()))
    }

    /// The symbol for `text`, if the module mentions it.
    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.0.find(text).map(Symbol)
    }

    pub(super) fn freeze(&mut self) {
        self.0.freeze::<[u8]>();
    }

    /// The bytes of `symbol`.
    pub fn get(&self, symbol: Symbol) -> &[u8] {
        self.0.get(symbol.0)
    }
}
