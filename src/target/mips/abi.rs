//! The O32 calling convention.
//!
//! Arguments are laid out like the fields of a struct, whose first four words travel in `$a0` to `$a3` and keep
//! their homes on the stack. `fastcc` keeps that area, but uses more registers and pads nothing.

use super::registers::*;
use crate::codegen::abi::{Item, Marks, Usage, VaList};
use crate::codegen::lir::Ty;
use crate::codegen::{Abi, Reg};
use crate::ir::{Align, CallingConv, DataLayout, Type};

const HOME_AREA: u32 = 16;
const WORD: Align = Align::from_log2(2);
const DOUBLE_WORD: Align = Align::from_log2(3);

const INT_ARGS: &[Reg] = &[A0, A1, A2, A3];
const FLOAT_ARGS: &[Reg] = &[float(12), float(14)];
const FAST_INT_ARGS: &[Reg] = &[A0, A1, A2, A3, Reg(8), Reg(9), Reg(10), Reg(11), Reg(12), Reg(13), Reg(14), Reg(15)];
const FAST_FLOAT_ARGS: &[Reg] = &[float(12), float(14), float(0), float(2), float(4), float(6), float(8), float(10)];
const INT_RESULTS: &[Reg] = &[V0, V1, A0, A1];
const FLOAT_RESULTS: &[Reg] = &[float(0), float(2)];

/// O32, for one byte order and float ABI.
pub struct O32 {
    pub big_endian: bool,
    pub soft_float: bool,
}

fn place_standard(variadic: bool, items: &mut [Item]) -> Usage {
    let mut floats = if variadic { &[] } else { FLOAT_ARGS };
    let words_from = |offset: u32| INT_ARGS.get(offset as usize / 4..).unwrap_or_default();
    let mut end = 0;
    for item in items {
        item.align = item.align.clamp(WORD, DOUBLE_WORD);
        let start = item.align.round_up(end.into()) as u32;
        end = start + item.size();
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
        item.place.offset = start + 4 * item.place.regs.len() as u32;
    }
    Usage { end, area: end.max(HOME_AREA), spare_ints: words_from(end), ..Usage::default() }
}

fn place_fast(items: &mut [Item]) -> Usage {
    let mut free = [FAST_INT_ARGS, FAST_FLOAT_ARGS];
    let mut end = HOME_AREA;
    for item in items {
        if !item.marks.contains(Marks::BY_VAL) {
            item.take(&mut free[item.part.class()]);
        }
        item.align = item.align.clamp(WORD, DOUBLE_WORD);
        if !item.is_in_registers() {
            item.place.offset = item.align.round_up(end.into()) as u32;
            end = item.place.offset + item.size() - 4 * item.place.regs.len() as u32;
        }
    }
    Usage { end, area: end, ..Usage::default() }
}

impl Abi for O32 {
    /// Every convention but `fastcc` means the standard one.
    fn supports(&self, _: CallingConv) -> bool {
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
            return place_fast(items);
        }
        // Front ends mark the pieces of a struct `inreg`.
        for item in items.iter_mut().filter(|item| self.big_endian && item.marks.contains(Marks::IN_REG)) {
            item.place.high = item.ty.is_int() && item.ty.int_bits() < Some(32);
        }
        place_standard(variadic, items)
    }

    fn place_results(&self, _: CallingConv, items: &mut [Item]) -> bool {
        let mut free = [INT_RESULTS, FLOAT_RESULTS];
        items.iter_mut().all(|item| {
            item.take(&mut free[item.part.class()]);
            item.is_in_registers() && !(item.ty.is_vector() && item.ty.float_type().is_some())
        })
    }

    fn extends_short_results(&self) -> bool {
        true
    }

    fn sret_register(&self) -> Reg {
        V0
    }

    fn va_list(&self) -> VaList {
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
