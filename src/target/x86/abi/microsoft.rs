//! `win64cc`, which is C's `ms_abi`: Microsoft's convention for x86-64.
//!
//! Each argument has a word of the stack. The first four travel in the integer or the float register of their
//! position instead, and leave those words to the callee. Whatever is larger than a word goes by address.

use super::*;
use crate::codegen::abi::Saving;

const INTS: &[Reg] = &[CX, DX, R8, R9];
const WORD: u32 = 8;

impl SystemV {
    /// Turns an item into the addresses of its copy: one for each vector register that it fills, or else just one.
    pub(super) fn pass_by_address(&self, item: &mut Item) {
        item.count = if item.part.is_vector() { item.count } else { 1 };
        (item.part, item.place.by_address) = (self.word, true);
    }

    pub(super) fn place_microsoft(&self, variadic: bool, items: &mut [Item]) -> Usage {
        let from = |regs: &'static [Reg], position: u32| regs.get(position as usize..INTS.len()).unwrap_or_default();
        let mut position = 0;
        for item in &mut *items {
            if item.marks.contains(Marks::NEST) {
                item.take(&mut &[R10][..]);
                continue;
            }
            if item.marks.contains(Marks::BY_VAL) || item.part.is_vector() || item.ty == FP80 {
                self.pass_by_address(item);
            }
            item.take(&mut from(if item.part.is_float() { XMM } else { INTS }, position));
            item.place.mirror = from(INTS, position).first().copied().filter(|_| variadic && item.part.is_float());
            // Microsoft's and gcc's callers leave any bits above a narrow integer.
            item.place.unextended = true;
            (item.align, item.place.offset) = (Align::from_log2(3), WORD * (position + item.place.regs.len() as u32));
            position += item.count;
        }
        let vectors = if self.features.level() >= Level::Sse { RegSet::span(xmm(6), xmm(15)) } else { RegSet::EMPTY };
        Usage {
            end: WORD * position,
            area: WORD * position.max(INTS.len() as u32),
            spare_ints: from(INTS, position),
            spare_floats: from(XMM, position),
            has_addresses: items.iter().any(|item| item.place.by_address),
            saving: Saving { keeps: RegSet::of(&[SI, DI]) | vectors, ..Saving::default() },
            ..Usage::default()
        }
    }
}
