//! `ghccc`: the arguments are the registers of GHC's abstract machine, and a function keeps none.
//!
//! What those registers cannot take goes where the C convention would put it, in the registers that are left.

use super::*;
use crate::codegen::abi::Saving;

/// `Base`, `Sp`, `Hp`, `R1` to `R6` and `SpLim`, and then the two that only C has.
const INTS_64: &[Reg] = &[R13, BP, R12, BX, R14, SI, DI, R8, R9, R15, DX, CX];
const OWN_INTS_64: usize = 10;
/// `Base`, `Sp`, `Hp` and `R1`.
const INTS_32: &[Reg] = &[BX, BP, DI, SI];
const FLOATS: &[Reg] = &[xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(0), xmm(7)];
/// The same in C's order, once some of the first six are taken.
static C_FLOATS: [[Reg; 8]; 7] = orders(XMM.split_at(1).0, XMM.split_at(1).1);

/// Whether the item is of a float format that GHC does not have, so that only C's rule covers it.
fn is_other_float(item: &Item) -> bool {
    item.ty.scalar().is_float() && !matches!(item.ty.scalar(), Type::FLOAT | Type::DOUBLE)
}

impl SystemV {
    pub(super) fn place_ghc(&self, items: &mut [Item]) -> Usage {
        let (usage, spoils) = if self.word == Ty::I64 {
            self.take_ghc_64(items);
            (self.place_64([&[], &[]], false, items), RegSet::of(&[BX, BP, R12, R13, R14, R15]))
        } else {
            let mut free = INTS_32;
            items.iter_mut().for_each(|item| self.take_if_word(item, &mut free));
            (self.place_32(CallingConv::GHC, false, items), RegSet::of(INTS_32))
        };
        Usage {
            saving: Saving { spoils, ..Saving::default() },
            passes_frame_pointer: items.iter().any(|item| item.place.regs.contains(&BP)),
            spoils_frame_pointer: true,
            has_addresses: items.iter().any(|item| item.place.by_address),
            ..usage
        }
    }

    fn take_ghc_64(&self, items: &mut [Item]) {
        let (mut ints, mut floats) = (INTS_64, FLOATS);
        for item in items {
            if item.part.is_int() {
                let is_own = INTS_64.len() - ints.len() < OWN_INTS_64;
                if is_own || !item.marks.intersects(Marks::BY_VAL | Marks::NEST) {
                    self.take_if_word(item, &mut ints);
                    item.place.widened =
                        is_own && item.part == Ty::I32 && item.marks.intersects(Marks::SIGN_EXT | Marks::ZERO_EXT);
                }
            } else if is_other_float(item) && floats.contains(&xmm(0)) {
                let mut free = &C_FLOATS[FLOATS.len() - floats.len()][..floats.len()];
                item.take(&mut free);
                floats = free;
            } else {
                item.take(&mut floats);
            }
        }
    }

    /// Gives an integer its registers from `free`. So LLVM does even for the address of `byval` memory.
    pub(super) fn take_if_word(&self, item: &mut Item, free: &mut &'static [Reg]) {
        if item.part.is_int() && !self.is_for_x87(item) && !free.is_empty() {
            if item.marks.contains(Marks::BY_VAL) {
                self.pass_by_address(item);
            }
            item.take(free);
        }
    }
}
