//! Arguments that a convention passes as the address of a copy, which the caller makes and the callee may change.
//!
//! Before a call each such item is replaced by one for its addresses, so sending arguments knows nothing of this.

use super::call::Prepared;
use super::memory::Pointer;
use super::*;
use crate::codegen::abi::{Item, Marks};

/// Callees count on at least this.
const COPY_ALIGN: Align = Align::from_log2(4);

impl Legalizer<'_> {
    /// The item as it was before the ABI turned it into addresses.
    fn contents(&self, item: &Item) -> Item {
        self.item(item.ty, item.carrier, item.marks)
    }

    /// Copies the arguments of an ordinary call that go by address.
    #[inline]
    pub(super) fn copy_by_address(&mut self, call: &mut Prepared) {
        if !call.layout.usage.has_addresses {
            return;
        }
        self.replace_by_addresses(call, |this, item| {
            let size = if item.marks.contains(Marks::BY_VAL) { item.bytes } else { this.contents(item).size() };
            let (share, natural) = (size / item.count, Mem::new(this.contents(item).part.bytes()).align);
            let stated = if item.marks.contains(Marks::BY_VAL) { item.source_align } else { natural };
            (0..item.count).map(|_| this.temporary(share, stated.max(COPY_ALIGN))).collect()
        });
    }

    /// A `musttail` call has this function's own signature, and reuses the copies that this function was given.
    pub(super) fn forward_by_address(&mut self, call: &mut Prepared) {
        if !call.layout.usage.has_addresses {
            return;
        }
        // The memory of one argument may be the copy that another is about to overwrite.
        for (item, piece) in call.layout.args.iter().zip(&mut call.pieces) {
            if item.marks.contains(Marks::BY_VAL) {
                *piece = self.set_aside(item, *piece);
            }
        }
        let mut given = self.entry.addresses.clone().into_iter();
        self.replace_by_addresses(call, |_, _| given.next().expect("a `musttail` call has its caller's parameters"));
    }

    fn replace_by_addresses(&mut self, call: &mut Prepared, mut room: impl FnMut(&mut Self, &Item) -> Parts) {
        for (item, piece) in call.layout.args.iter_mut().zip(&mut call.pieces).filter(|(item, _)| item.place.by_address)
        {
            let addresses = room(self, item);
            if item.marks.contains(Marks::BY_VAL) {
                self.copy_by_value(item, addresses[0], *piece);
            } else {
                let parts = self.carried(&self.contents(item), *piece);
                for (share, &address) in parts.chunks(parts.len() / addresses.len()).zip(&addresses) {
                    self.store_in_row(share, self.memory(address, COPY_ALIGN));
                }
            }
            let ty = Type::int(item.count * self.b.word.bits());
            (*item, *piece) = (Item { ty, carrier: ty, marks: Marks::empty(), ..*item }, self.val(ty, &addresses));
        }
    }

    /// Copies the `byval` memory at `from`.
    pub(super) fn copy_by_value(&mut self, item: &Item, to: Value, from: Val) {
        let (from, size) = (self.address_in(from), self.int(Type::I32, item.bytes.into()));
        let [to, from] = [to, from].map(|address| self.memory(address, item.source_align));
        self.copy_memory(to, from, size, copy::Expansion::Always);
    }

    /// The addresses that stand for `item`: those that came in registers, and then those in `area`.
    pub(super) fn take_addresses(&mut self, item: &Item, mut addresses: Parts, area: Pointer) -> Parts {
        let word = self.b.word;
        for index in 0..item.count - addresses.len() as u32 {
            addresses.push(self.load_part(word, word.bytes(), area.at(item.place.offset + index * word.bytes())));
        }
        addresses
    }

    /// The value of the parameter whose copy is at `addresses`.
    pub(super) fn load_by_address(&mut self, item: &Item, addresses: &[Value]) -> Val {
        if item.marks.contains(Marks::BY_VAL) {
            return self.pointer(item.ty, addresses[0]);
        }
        let contents = self.contents(item);
        let (size, per_address) = (contents.part.bytes(), contents.count / item.count);
        let load = |index: u32| {
            let from = self.memory(addresses[(index / per_address) as usize], COPY_ALIGN);
            self.load_part(contents.part, size, from.at(index % per_address * size))
        };
        let parts = (0..contents.count).map(load).collect();
        self.arrived(&contents, parts)
    }
}
