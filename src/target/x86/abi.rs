//! The System V calling conventions of i386 and x86-64.
//!
//! A front end has already split C structs by their classes, so what arrives here is scalars, vectors and `byval`
//! memory. Each convention that is more than a few lines away from these has a file of its own.

mod ghc;
mod microsoft;
mod preserve_none;
mod tail;
mod trampoline;

use super::features::{Features, Level};
use super::registers::*;
use crate::codegen::abi::{Item, Marks, Piece, Usage, VaList, strictest};
use crate::codegen::lir::Ty;
use crate::codegen::{Abi, Reg, RegSet};
use crate::ir::{Align, CallingConv, DataLayout, FloatType, Type, TypeKind};

const PRESERVE_MOST: CallingConv = CallingConv(14);
const PRESERVE_ALL: CallingConv = CallingConv(15);
const PRESERVE_NONE: CallingConv = CallingConv(21);
const STDCALL: CallingConv = CallingConv(64);
const FASTCALL: CallingConv = CallingConv(65);
const THISCALL: CallingConv = CallingConv(70);
const SYSV64: CallingConv = CallingConv(78);
const WIN64: CallingConv = CallingConv(79);

const INT_ARGS: &[Reg] = &[DI, SI, DX, CX, R8, R9];
const XMM: &[Reg] = &[xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)];
const INT_RESULTS: &[Reg] = &[AX, DX, CX];
const X87_RESULTS: u32 = 2;
const SIXTEEN: Align = Align::from_log2(4);
const FP128: Type = Type::float(FloatType::Fp128);
const FP80: Type = Type::float(FloatType::X86Fp80);

/// Lists of registers to take an item's parts from in one run. Row `n` is `first`, then `rest` without its first `n`,
/// then as many unused places.
const fn orders<const LEN: usize, const ROWS: usize>(first: &[Reg], rest: &[Reg]) -> [[Reg; LEN]; ROWS] {
    let (mut rows, mut taken) = ([[AX; LEN]; ROWS], 0);
    while taken < ROWS {
        let (head, tail) = rows[taken].split_at_mut(first.len());
        head.copy_from_slice(first);
        tail.split_at_mut(rest.len() - taken).0.copy_from_slice(rest.split_at(taken).1);
        taken += 1;
    }
    rows
}

/// The System V ABI for one word size and processor.
#[derive(Clone, Copy)]
pub struct SystemV {
    pub word: Ty,
    pub features: Features,
    /// `-mregparm`
    pub library_registers: u32,
    /// `-tailcallopt`
    pub tail_call_opt: bool,
    /// The alignment of the stack pointer at a call.
    pub call_align: Align,
}

impl SystemV {
    /// Whether the item is a float that the x87 unit computes with, and so never takes an integer register.
    fn is_for_x87(&self, item: &Item) -> bool {
        let is_single_or_double = matches!(item.ty, Type::FLOAT | Type::DOUBLE);
        item.ty == FP80 || is_single_or_double && item.part.is_int() && self.features.has_x87()
    }

    /// Puts the parts that got no register at `end`, and moves that past them. A `block` is aligned like a vector.
    fn overflow(&self, item: &mut Item, is_block: bool, end: &mut u32) {
        let word = Align::from_log2(self.word.bytes().trailing_zeros() as u8);
        let is_memory = item.marks.contains(Marks::BY_VAL) && !item.place.by_address;
        item.align = if is_memory {
            item.align.max(word)
        } else if item.part.is_wide() {
            Align::from_log2(5)
        } else if item.part.is_vector() || is_block {
            SIXTEEN
        } else {
            word
        };
        let left = item.count - item.place.regs.len() as u32;
        if left > 0 || is_memory {
            item.place.offset = item.align.round_up((*end).into()) as u32;
            *end = word.round_up((item.place.offset + left * item.part.bytes()).into()) as u32;
        }
    }

    /// Places the items that have no register yet, in those that are `free` or on the stack.
    fn place_64(&self, mut free: [&'static [Reg]; 2], variadic: bool, items: &mut [Item]) -> Usage {
        let mut end = 0;
        for item in &mut *items {
            let free = &mut free[item.part.class()];
            let is_pair = item.ty == Type::int(128) && !item.marks.intersects(Marks::MEMBER | Marks::LANE);
            let would_split = is_pair && free.len() < 2;
            if !item.place.regs.is_empty() {
            } else if item.marks.contains(Marks::NEST) {
                item.take(&mut &[R10][..]);
            } else if variadic && item.part.is_wide() {
            } else if !item.marks.contains(Marks::BY_VAL) && !self.is_for_x87(item) && !would_split {
                item.take(free);
            }
            self.overflow(item, is_pair || item.ty == FP80, &mut end);
        }
        Usage {
            end,
            area: end,
            align: strictest(items),
            spare_ints: free[0],
            spare_floats: free[1],
            ..Usage::default()
        }
    }

    fn place_32(&self, conv: CallingConv, variadic: bool, items: &mut [Item]) -> Usage {
        let (mut ints, mut chain): (&[Reg], &[Reg]) = match conv {
            CallingConv::FAST | FASTCALL => (&[CX, DX], &[AX]),
            THISCALL => (&[CX], &[AX]),
            _ => (&[AX, DX, CX], &[CX]),
        };
        let (mut floats, mut end, mut taken) = (&XMM[..3], 0, 0);
        for item in &mut *items {
            let is_fast = conv == CallingConv::FAST && (item.part.is_int() || item.ty == item.carrier);
            let asks = item.marks.contains(Marks::IN_REG) || is_fast;
            let is_block = (item.ty == Type::int(128) || item.ty == FP128)
                && !item.marks.intersects(Marks::MEMBER | Marks::LANE)
                && !matches!(conv, CallingConv::FAST | FASTCALL | THISCALL);
            if !item.place.regs.is_empty() {
                self.overflow(item, false, &mut end);
                continue;
            } else if item.marks.contains(Marks::NEST) {
                item.take(&mut chain);
            } else if variadic && !(is_fast && item.part.is_int()) || is_block || item.marks.contains(Marks::BY_VAL) {
            } else if item.part.is_vector() || item.part.is_float() && asks {
                item.take(&mut floats);
            } else if item.part.is_int()
                && !self.is_for_x87(item)
                && (asks || conv == THISCALL && !item.marks.contains(Marks::SRET))
            {
                let is_narrow = conv == FASTCALL && item.ty.scalar().primitive_bits().is_some_and(|bits| bits <= 16);
                item.take(if is_narrow && ints.is_empty() { &mut chain } else { &mut ints });
                item.place.unextended = is_narrow;
            }
            if conv == CallingConv::FAST
                && item.ty == Type::DOUBLE
                && item.place.regs.is_empty()
                && (item.part.is_float() || self.is_for_x87(item))
            {
                end = u32::next_multiple_of(end, 8);
            }
            taken += if item.part.is_int() { item.place.regs.len() } else { 0 };
            self.overflow(item, is_block, &mut end);
        }
        let sret_on_stack =
            items.first().is_some_and(|item| item.marks.contains(Marks::SRET) && !item.is_in_registers());
        let callee_pops = match conv {
            STDCALL | FASTCALL | THISCALL if !variadic => end,
            _ => 4 * u32::from(sret_on_stack),
        };
        Usage { end, area: end, align: strictest(items), callee_pops, crowded: taken >= 3, ..Usage::default() }
    }
}

impl Abi for SystemV {
    fn supports(&self, conv: CallingConv, variadic: bool) -> bool {
        matches!(conv, CallingConv::C | CallingConv::FAST | CallingConv::COLD | PRESERVE_MOST | PRESERVE_ALL)
            || matches!(conv, STDCALL | FASTCALL | THISCALL | SYSV64 | CallingConv::TAIL | CallingConv::SWIFT_TAIL)
            || conv == CallingConv::GHC && !variadic
            || self.word == Ty::I64 && (conv == WIN64 || conv == PRESERVE_NONE && !variadic)
    }

    fn is_interrupt(&self, conv: CallingConv) -> bool {
        conv == CallingConv::X86_INTERRUPT
    }

    fn carrier(&self, ty: Type, _: &DataLayout) -> Type {
        match ty.kind() {
            _ if !self.features.has_sse2() => ty,
            TypeKind::Float(FloatType::Half | FloatType::BFloat) => Type::FLOAT,
            TypeKind::Float(FloatType::Fp128) if self.word == Ty::I64 => Type::vector(Type::I64, 2),
            // Odd lanes grow until they fill the smallest register that can hold them.
            TypeKind::Vector { element, len: len @ (2 | 4 | 8 | 16 | 32), .. }
                if let Some(bits) = element.scalar_bits().filter(|&bits| bits < 8 || !bits.is_power_of_two())
                    && let Some(lane) = [128 / len, 256 / len].into_iter().find(|&lane| lane > bits && lane >= 8)
                    && lane <= 64
                    && lane * len <= 8 * self.features.vector_bytes() =>
            {
                ty.with_scalar(Type::int(lane))
            }
            _ => ty,
        }
    }

    /// LLVM rounds an odd length up to a power of two only if that fills one register, or the lanes are 16-bit floats.
    fn splits(&self, vector: Type, layout: &DataLayout) -> bool {
        let (len, lane) = (vector.vector_len().unwrap_or(1), layout.scalar_bits(vector));
        let widened = len.next_power_of_two() * lane;
        let is_too_wide = widened > 8 * self.features.vector_bytes();
        !len.is_power_of_two() && (is_too_wide || widened < 128 && !(lane == 16 && vector.scalar().is_float()))
    }

    fn refusal(&self, ty: Type, is_result: bool, layout: &DataLayout) -> Option<&'static str> {
        let bits = ty.vector_len().map(|len| u64::from(len) * u64::from(layout.scalar_bits(ty).max(8)));
        let is_single_or_double = matches!(ty, Type::FLOAT | Type::DOUBLE);
        match self.features.level() {
            Level::Avx512 if bits > Some(256) => {
                Some("a vector argument or result of more than 256 bits under AVX-512")
            }
            level
                if level >= Level::Sse2
                    && is_single_or_double
                    && is_result
                    && self.word == Ty::I32
                    && !self.features.has_x87() =>
            {
                Some("a float result with SSE2 and without the x87 unit")
            }
            Level::Sse if ty.scalar().is_float() && (ty.is_vector() || self.word == Ty::I64) => {
                Some("an argument or result in a vector register with SSE and without SSE2")
            }
            Level::None if is_single_or_double && is_result && self.word == Ty::I64 && self.features.has_x87() => {
                Some("a float result, which goes in a vector register, without SSE")
            }
            _ if ty == FP80 && !self.features.has_x87() => {
                Some("an `x86_fp80` argument or result without the x87 unit")
            }
            _ => None,
        }
    }

    fn library_registers(&self) -> u32 {
        self.library_registers
    }

    fn preserved(&self, conv: CallingConv, all: bool) -> Result<RegSet, &'static str> {
        let vectors = if self.features.level() >= Level::Sse { self.vectors() } else { RegSet::EMPTY };
        Ok(match conv {
            _ if all && self.features.level() == Level::Avx512 => {
                return Err("an interrupt handler, or the attribute \"no_caller_saved_registers\", under AVX-512");
            }
            _ if all => self.integers() | vectors,
            PRESERVE_MOST => self.integers() - R11,
            PRESERVE_ALL => (self.integers() - R11) | vectors,
            CallingConv::COLD if self.word == Ty::I64 => (self.integers() - AX) | vectors,
            _ => RegSet::EMPTY,
        })
    }

    fn place_arguments(&self, conv: CallingConv, variadic: bool, items: &mut [Item]) -> Usage {
        let is_64_bit = self.word == Ty::I64;
        let usage = match conv {
            CallingConv::GHC => self.place_ghc(items),
            CallingConv::SWIFT_TAIL if is_64_bit => self.place_swift_tail(items),
            PRESERVE_NONE if is_64_bit => self.place_preserve_none(items),
            WIN64 if is_64_bit => self.place_microsoft(variadic, items),
            _ if is_64_bit => self.place_64([INT_ARGS, XMM], variadic, items),
            CallingConv::TAIL => self.place_32(CallingConv::FAST, variadic, items),
            _ => self.place_32(conv, variadic, items),
        };
        if self.pops_for_tail_calls(conv) && !variadic { self.resizable(usage) } else { usage }
    }

    fn place_results(&self, conv: CallingConv, items: &mut [Item]) -> bool {
        let is_swift = conv == CallingConv::SWIFT_TAIL && self.word == Ty::I64;
        let (mut free, mut x87) = ([if is_swift { tail::SWIFT_RESULTS } else { INT_RESULTS }, &XMM[..4]], 0);
        items.iter_mut().all(|item| {
            let in_sse = match self.word {
                _ if is_swift => !free[1].is_empty(),
                _ if matches!(conv, CallingConv::FAST | CallingConv::TAIL) => free[1].len() > 1,
                Ty::I64 => free[1].len() > 2,
                _ => free[1].len() > 1 && item.marks.contains(Marks::IN_REG),
            };
            if self.is_for_x87(item) || item.part.is_float() && item.ty == item.carrier && !in_sse {
                item.place.x87 = true;
                x87 += 1;
                return x87 <= X87_RESULTS;
            }
            // An `i1` fills only a byte, and an `fp128` has only the registers that a `double` has.
            item.place.unextended = item.ty == Type::I1;
            let is_past_floats = item.ty == FP128 && item.part.is_vector() && free[1].len() <= 2;
            item.take(&mut free[item.part.class()]);
            item.is_in_registers() && !is_past_floats
        })
    }

    fn extends_short_results(&self) -> bool {
        false
    }

    fn sret_register(&self) -> Reg {
        AX
    }

    fn va_list(&self, conv: CallingConv) -> VaList {
        match self.word {
            _ if conv == WIN64 => VaList::Pointer,
            Ty::I64 => VaList::SaveArea { ints: INT_ARGS.len() as u32, floats: XMM.len() as u32, float_count: AX },
            _ => VaList::Pointer,
        }
    }

    fn va_arg_convention(&self, conv: CallingConv) -> CallingConv {
        if conv == WIN64 { WIN64 } else { CallingConv::C }
    }

    fn trampoline(&self, chain: Reg, arguments: RegSet) -> Option<Vec<Piece>> {
        trampoline::code(self.word, chain, arguments)
    }

    fn exception_registers(&self) -> [Reg; 2] {
        [AX, DX]
    }

    fn has_frame_chain(&self) -> bool {
        true
    }

    fn is_segment(&self, address_space: u32) -> bool {
        (256..=258).contains(&address_space)
    }
}
