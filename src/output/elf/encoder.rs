//! What a target encodes one function's instructions into.

use super::format::Relocation;
use super::piece::{Fixup, Piece, Target};
use super::relax::{Branch, Filling, Gap, Mark, SHORT_BRANCH_BYTES};
use crate::ir::{Align, GlobalId};
use crate::machine::{Binding, Label, Place, Sym, Symbols, Tag};

pub(super) fn own_symbol() -> Label {
    Label::new(Tag::Own, 0)
}

pub struct Encoder<'a> {
    pub symbols: &'a Symbols,
    id: GlobalId,
    /// The code without its gaps.
    pub(super) code: Piece,
    pub(super) gaps: Vec<Gap>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(symbols: &'a Symbols, id: GlobalId, bytes: usize) -> Encoder<'a> {
        Encoder { symbols, id, code: Piece { bytes: Vec::with_capacity(bytes), fixups: Vec::new() }, gaps: Vec::new() }
    }

    #[inline]
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.code.bytes
    }

    /// Has the field that comes next refer to `place` plus `addend`.
    #[inline]
    pub fn refer(&mut self, kind: Relocation, place: Place, addend: i64) {
        let offset = self.code.bytes.len() as u32;
        self.code.fixups.push(Fixup { offset, kind, target: Target::Place(place), base: None, addend });
    }

    /// The label of `place`, if that is sure to be in this function's code.
    #[inline]
    pub fn label_of(&self, place: Place) -> Option<Label> {
        match place {
            Place::Label(label) => Some(label),
            Place::Symbol(sym) if sym == Sym::Global(self.id) && self.symbols.binding(sym) <= Binding::Final => {
                Some(own_symbol())
            }
            _ => None,
        }
    }

    /// Appends the shorter form of `branch` that reaches `label`.
    #[inline]
    pub fn branch(&mut self, branch: &'static Branch, label: Label) {
        self.gaps.push(Gap {
            offset: self.mark().offset,
            filling: Filling::Branch(branch, label),
            size: SHORT_BRANCH_BYTES,
        });
    }

    pub(super) fn align(&mut self, align: Align) {
        self.gaps.push(Gap { offset: self.mark().offset, filling: Filling::Padding(align), size: 0 });
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark { offset: self.code.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }
}
