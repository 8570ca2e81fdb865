//! `preserve_nonecc`, on x86-64: a function keeps only the frame pointer, and twelve registers carry integers.
//!
//! The first four are those that C functions keep, so an interpreter's state stays in them across its calls of C.

use super::*;
use crate::codegen::abi::Saving;

const KEPT_BY_C: [Reg; 4] = [R12, R13, R14, R15];
const OTHERS: [Reg; 8] = [DI, SI, DX, CX, R8, R9, R11, AX];

/// The registers that are left once integers of up to 16 bits have taken some of [`INT_ARGS`], where LLVM puts those.
static ORDERS: [[Reg; 12]; INT_ARGS.len() + 1] = orders(&KEPT_BY_C, &OTHERS);

impl SystemV {
    pub(super) fn place_preserve_none(&self, items: &mut [Item]) -> Usage {
        // How many of `KEPT_BY_C` are taken, and how many of `OTHERS`.
        let (mut first, mut others) = (0, 0);
        for item in &mut *items {
            if item.part.is_int() && item.carrier.primitive_bits().is_some_and(|bits| bits <= 16) {
                item.take(&mut INT_ARGS.get(others..).unwrap_or_default());
                others += item.place.regs.len();
                continue;
            }
            let mut free: &[Reg] = match KEPT_BY_C.len() - first {
                0 => &ORDERS[0][first + others..],
                _ => &ORDERS[others][first..12 - others],
            };
            self.take_if_word(item, &mut free);
            let among_first = item.place.regs.len().min(KEPT_BY_C.len() - first);
            (first, others) = (first + among_first, others + item.place.regs.len() - among_first);
        }
        Usage {
            saving: Saving { spoils: RegSet::of(&KEPT_BY_C) | BX, ..Saving::default() },
            has_addresses: items.iter().any(|item| item.place.by_address),
            ..self.place_64([&[], XMM], false, items)
        }
    }
}
