//! The O32 calling convention.
//!
//! Arguments are laid out like the fields of a struct, whose first four words travel in `$a0` to `$a3` and keep
//! their homes on the stack. `fastcc` is LLVM's: it has no such area, uses more registers, and pads none of them.

use super::registers::*;
use crate::codegen::abi::{Half, Item, Marks, Usage, VaList, strictest};
use crate::codegen::lir::Ty;
use crate::codegen::{Abi, Reg};
use crate::ir::{Align, CallingConv, DataLayout, Type};

const HOME_AREA: u32 = 16;
const WORD: Align = Align::from_log2(2);
const DOUBLE_WORD: Align = Align::from_log2(3);

const INT_ARGS: &[Reg] = &[A0, A1, A2, A3];
const FLOAT_ARGS: &[Reg] = &[float(12), float(14)];
const FAST_INT_ARGS: &[Reg] =
    &[A0, A1, A2, A3, Reg(8), Reg(9), Reg(10), Reg(11), Reg(12), Reg(13), Reg(14), Reg(15), T8, V1];
const FAST_FLOAT_ARGS: &[Reg] =
    &[float(0), float(2), float(4), float(6), float(8), float(10), float(12), float(14), float(16), float(18)];
const INT_RESULTS: &[Reg] = &[V0, V1, A0, A1];
const FLOAT_RESULTS: &[Reg] = &[float(0), float(2)];

/// The widest floats that have registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fpu {
    None,
    Single,
    Double,
}

/// O32, for one byte order and float ABI.
#[derive(Clone, Copy)]
pub struct O32 {
    pub big_endian: bool,
    pub fpu: Fpu,
    /// Whether `fastcc` puts a `float` in an odd register too.
    pub has_odd_singles: bool,
}

fn place_standard(variadic: bool, items: &mut [Item]) -> Usage {
    let mut floats = if variadic { &[] } else { FLOAT_ARGS };
    let words_from = |offset: u32| INT_ARGS.get(offset as usize / 4..).unwrap_or_default();
    // How much of the home area is taken, and where the next argument outside it may start.
    let (mut homes, mut end) = (0, HOME_AREA);
    for item in &mut *items {
        let is_memory = item.marks.contains(Marks::BY_VAL);
        // LLVM aligns only a vector no more than the stack. Variadic arguments must lie in one row, so all are like that.
        let is_capped = variadic || !is_memory && (item.ty.is_vector() || item.marks.contains(Marks::LANE));
        item.align = if is_capped { item.start_align.clamp(WORD, DOUBLE_WORD) } else { item.start_align.max(WORD) };
        let is_even = match item.part {
            _ if variadic || is_memory => item.align >= DOUBLE_WORD,
            Ty::I32 => item.align == DOUBLE_WORD,
            part => part == Ty::F64,
        };
        let start = if is_even { u32::next_multiple_of(homes, 8) } else { homes };
        homes = HOME_AREA.min(start + item.size());
        if item.part.is_float() && !floats.is_empty() {
            item.take(&mut floats);
            continue;
        }
        // Only leading floats use float registers.
        floats = &[];
        if item.part.is_float() && start < HOME_AREA {
            (item.part, item.count) = (Ty::I32, item.size() / 4);
        }
        item.take(&mut words_from(start));
        let in_registers = 4 * item.place.regs.len() as u32;
        if in_registers == 0 || is_memory && item.is_in_registers() {
            end = item.align.round_up(end.into()) as u32;
        }
        item.place.offset = if in_registers == 0 { end } else { start + in_registers };
        end += item.size() - in_registers;
    }
    let next = if homes < HOME_AREA { homes } else { end };
    Usage { end: next, area: end, align: strictest(items), spare_ints: words_from(homes), ..Usage::default() }
}

fn place_fast(has_odd_singles: bool, items: &mut [Item]) -> Usage {
    let mut free = [FAST_INT_ARGS, FAST_FLOAT_ARGS];
    // The `float` beside which an odd register is free.
    let (mut end, mut alone) = (0, None::<usize>);
    for index in 0..items.len() {
        if items[index].part == Ty::F32
            && let Some(low) = alone.take()
        {
            items[index].place.regs = items[low].place.regs;
            for (index, half) in [(low, Half::Low), (index, Half::High)] {
                (items[index].part, items[index].place.half) = (Ty::F64, Some(half));
            }
            continue;
        }
        let item = &mut items[index];
        if item.marks.contains(Marks::BY_VAL) {
            item.align = item.align.max(WORD);
        } else {
            item.take(&mut free[item.part.class()]);
            item.align = if item.part == Ty::F64 { DOUBLE_WORD } else { WORD };
        }
        if !item.is_in_registers() {
            item.place.offset = item.align.round_up(end.into()) as u32;
            end = item.place.offset + item.size() - 4 * item.place.regs.len() as u32;
        } else if item.part == Ty::F32 && has_odd_singles {
            alone = Some(index);
        }
    }
    Usage { end, area: end, align: strictest(items), ..Usage::default() }
}

impl Abi for O32 {
    /// Every convention but `fastcc` means the standard one.
    fn supports(&self, _: CallingConv, _: bool) -> bool {
        true
    }

    fn carrier(&self, ty: Type, layout: &DataLayout) -> Type {
        let lane = layout.scalar_bits(ty);
        match ty.vector_len() {
            Some(len) if len.is_power_of_two() && lane.is_power_of_two() && lane >= 8 => Type::int(len * lane),
            _ => ty,
        }
    }

    fn place_arguments(&self, conv: CallingConv, variadic: bool, items: &mut [Item]) -> Usage {
        if conv == CallingConv::FAST && !variadic {
            return place_fast(self.has_odd_singles, items);
        }
        // Front ends mark the pieces of a struct `inreg`.
        for item in items.iter_mut().filter(|item| self.big_endian && item.marks.contains(Marks::IN_REG)) {
            item.place.high = item.ty.is_int_or_byte() && item.ty.scalar_bits() < Some(32);
        }
        place_standard(variadic, items)
    }

    fn place_results(&self, _: CallingConv, items: &mut [Item]) -> bool {
        let mut free = [INT_RESULTS, FLOAT_RESULTS];
        items.iter_mut().all(|item| {
            item.take(&mut free[item.part.class()]);
            let is_of_vector = item.ty.is_vector() || item.marks.contains(Marks::LANE);
            item.is_in_registers() && !(is_of_vector && item.ty.float_type().is_some() && item.part.is_int())
        })
    }

    fn extends_short_results(&self) -> bool {
        true
    }

    fn sret_register(&self) -> Reg {
        V0
    }

    fn va_list(&self, _: CallingConv) -> VaList {
        VaList::Pointer
    }

    fn exception_registers(&self) -> [Reg; 2] {
        [A0, A1]
    }

    fn has_frame_chain(&self) -> bool {
        false
    }

    fn is_segment(&self, _: u32) -> bool {
        false
    }
}
