//! Bytes that go into one section together, with the references in them that are still open.

use gimli::leb128::write::Leb128;

use super::format::{Format, Relocation};
use crate::diagnostic::{Diagnostic, Span};
use crate::machine::{Base, Data, Item, Label, Place};

/// The most bytes that the sections of one object hold. Those of zeros alone take no room, and do not count.
pub const MAX_BYTES: u64 = 1 << 31;

pub fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(span, "with this, the object file would be larger than the limit of 2 GiB")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Place(Place),
    /// The start of this piece of the same function.
    Piece(u32),
}

/// A field that is to hold `target + addend - base`.
#[derive(Clone, Copy)]
pub struct Fixup {
    pub offset: u32,
    pub kind: Relocation,
    pub target: Target,
    pub base: Option<Target>,
    pub addend: i64,
}

#[derive(Default)]
pub struct Piece {
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
}

impl Piece {
    /// Appends `data`. `distance` says how far one label is past another.
    pub fn append(&mut self, data: &Data, format: &Format, distance: impl Fn(Label, Label) -> u32) {
        for item in data.items() {
            let offset = self.bytes.len();
            match item {
                Item::Zeros(count) => self.bytes.resize(offset + count as usize, 0),
                Item::Numbers(_, bytes) | Item::Text(bytes) => self.bytes.extend_from_slice(bytes),
                Item::Address(address) => {
                    let (kind, target) = ((format.for_data)(&address), Target::Place(address.place));
                    let base = if let Base::Place(base) = address.base { Some(Target::Place(base)) } else { None };
                    self.fixups.push(Fixup { offset: offset as u32, kind, target, base, addend: address.offset });
                    self.bytes.resize(offset + usize::from(address.size), 0);
                }
                Item::Distance(to, from) => self.bytes.extend(Leb128::unsigned(distance(to, from).into()).bytes()),
                Item::Label(_) => {}
            }
        }
    }
}

/// Each label of `data` with its offset, if distances are as `distance` says.
pub fn labels_of(data: &Data, distance: impl Fn(Label, Label) -> u32) -> Vec<(Place, u32)> {
    let (mut labels, mut offset) = (Vec::new(), 0);
    for item in data.items() {
        match item {
            Item::Zeros(count) => offset += count as u32,
            Item::Numbers(_, bytes) | Item::Text(bytes) => offset += bytes.len() as u32,
            Item::Address(address) => offset += u32::from(address.size),
            Item::Distance(to, from) => offset += Leb128::unsigned(distance(to, from).into()).len() as u32,
            Item::Label(place) => labels.push((place, offset)),
        }
    }
    labels
}

/// For data in which no label is measured from another.
pub fn no_distances(_: Label, _: Label) -> u32 {
    unreachable!("only a function's tables hold distances")
}
