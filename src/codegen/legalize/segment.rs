//! Accesses through x86's address spaces 256 to 258, whose pointers are offsets from `gs`, `fs` and `ss`.
//!
//! A segment's base cannot be read, so such a place has no plain address. Its [`Op::Segment`] is made last, just for the
//! access, and never reaches arithmetic or a library.

use super::*;

impl Legalizer<'_> {
    /// What a load, a store or an atomic instruction takes as the address of `pointer`.
    pub(super) fn access_address(&mut self, pointer: Val) -> Value {
        let Some(space) = pointer.ty.address_space().filter(|&space| space != 0 && self.cx.abi.is_segment(space))
        else {
            return self.address_in(pointer);
        };
        let offset = self.as_register(pointer, self.b.word, false);
        self.b.append(Op::Segment(space as u16), self.b.word, &[offset])
    }

    pub(super) fn is_in_segment(&self, address: Value) -> bool {
        matches!(self.b.func[address].op, Op::Segment(_))
    }

    /// The address that is `bytes` past that of an access.
    pub(super) fn advance(&mut self, address: Value, bytes: Value) -> Value {
        if !self.is_in_segment(address) {
            return self.b.binary(Op::Add, address, bytes);
        }
        let offset = self.b.binary(Op::Add, self.b.func.arg(address, 0), bytes);
        self.b.append(self.b.func[address].op, self.b.word, &[offset])
    }

    /// The address of an access, as an argument of a library's routine.
    pub(super) fn library_pointer(&mut self, address: Value) -> Val {
        if self.is_in_segment(address) {
            self.refuse("an access through a segment register that only a library's routine could make");
        }
        Val::single(self.word_type(), address)
    }
}
