//! Data as a list of bytes, zeros, addresses and differences.

use super::place::{Label, Place};

/// What an address counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Zero,
    /// In the section of the address's own place, or in the section that holds the address.
    Place(Place),
    /// The first byte of the address itself.
    Here,
    /// MIPS's `$gp`.
    GlobalPointer,
}

/// `place + offset - base`, in `size` bytes.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub place: Place,
    pub base: Base,
    pub offset: i64,
    pub size: u8,
}

/// One part of some [`Data`]. `Bytes` is the bytes themselves, or within the list their count.
#[derive(Clone, Copy, Debug)]
pub enum Item<Bytes> {
    Zeros(u64),
    /// Numbers of this size each, in the target's byte order.
    Numbers(u8, Bytes),
    /// Bytes that read best as a string.
    Text(Bytes),
    Address(Address),
    /// How far the first label is past the second, as an unsigned LEB128 number.
    Distance(Label, Label),
    Label(Place),
}

/// The contents of a variable or a table.
#[derive(Clone, Default)]
pub struct Data {
    big_endian: bool,
    items: Vec<Item<usize>>,
    bytes: Vec<u8>,
    size: u64,
    /// The bytes that splats and wide integers have filled, here and before each [`Data::clear`].
    pub expanded: u64,
}

impl Data {
    pub fn new(big_endian: bool) -> Data {
        Data { big_endian, ..Data::default() }
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) -> &mut Self {
        self.items.clear();
        self.bytes.clear();
        self.size = 0;
        self
    }

    /// Its bytes, not counting those of distances.
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn items(&self) -> impl Iterator<Item = Item<&[u8]>> {
        let mut rest = &self.bytes[..];
        self.items.iter().map(move |&item| {
            let mut take = |count: usize| rest.split_off(..count).expect("each item's bytes were stored with it");
            match item {
                Item::Zeros(count) => Item::Zeros(count),
                Item::Numbers(size, count) => Item::Numbers(size, take(count)),
                Item::Text(count) => Item::Text(take(count)),
                Item::Address(address) => Item::Address(address),
                Item::Distance(to, from) => Item::Distance(to, from),
                Item::Label(place) => Item::Label(place),
            }
        })
    }

    pub fn zeros(&mut self, count: u64) -> &mut Self {
        self.size += count;
        match self.items.last_mut() {
            _ if count == 0 => {}
            Some(Item::Zeros(earlier)) => *earlier += count,
            _ => self.items.push(Item::Zeros(count)),
        }
        self
    }

    /// The low `size` bytes of `value`.
    pub fn number(&mut self, value: u64, size: u8) -> &mut Self {
        match self.big_endian {
            true => self.numbers(size, &value.to_be_bytes()[8 - usize::from(size)..]),
            false => self.numbers(size, &value.to_le_bytes()[..size.into()]),
        }
    }

    /// Numbers of `size` bytes each, which are in the target's byte order already.
    pub fn numbers(&mut self, size: u8, bytes: &[u8]) -> &mut Self {
        match self.items.last_mut() {
            Some(Item::Numbers(earlier, count)) if *earlier == size => *count += bytes.len(),
            _ => self.items.push(Item::Numbers(size, bytes.len())),
        }
        self.store(bytes)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.numbers(1, bytes)
    }

    pub fn text(&mut self, text: &[u8]) -> &mut Self {
        self.items.push(Item::Text(text.len()));
        self.store(text)
    }

    fn store(&mut self, bytes: &[u8]) -> &mut Self {
        self.size += bytes.len() as u64;
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn address(&mut self, address: Address) -> &mut Self {
        self.size += u64::from(address.size);
        self.items.push(Item::Address(address));
        self
    }

    /// `place - base`, in `size` bytes.
    pub fn place(&mut self, place: impl Into<Place>, base: Base, size: u8) -> &mut Self {
        self.address(Address { place: place.into(), base, offset: 0, size })
    }

    pub fn distance(&mut self, to: Label, from: Label) -> &mut Self {
        self.items.push(Item::Distance(to, from));
        self
    }

    pub fn label(&mut self, place: impl Into<Place>) -> &mut Self {
        self.items.push(Item::Label(place.into()));
        self
    }
}
