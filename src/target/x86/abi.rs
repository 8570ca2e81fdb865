//! The System V calling conventions of i386 and x86-64.
//!
//! A front end has already split C structs by their classes, so what arrives here is scalars, vectors and `byval`
//! memory.

use super::registers::*;
use crate::codegen::abi::{Item, Marks, Usage, VaList};
use crate::codegen::lir::Ty;
use crate::codegen::{Abi, Reg};
use crate::ir::{Align, CallingConv, DataLayout, FloatType, Type, TypeKind};

const PRESERVE_MOST: CallingConv = CallingConv(14);
const PRESERVE_ALL: CallingConv = CallingConv(15);
const STDCALL: CallingConv = CallingConv(64);
const FASTCALL: CallingConv = CallingConv(65);
const THISCALL: CallingConv = CallingConv(70);
const SYSV64: CallingConv = CallingConv(78);

const INT_ARGS: &[Reg] = &[DI, SI, DX, CX, R8, R9];
const XMM: &[Reg] = &[xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)];
const INT_RESULTS: &[Reg] = &[AX, DX, CX];
const X87_RESULTS: u32 = 2;
const SIXTEEN: Align = Align::from_log2(4);
const FP80: Type = Type::float(FloatType::X86Fp80);

/// The System V ABI for one word size.
pub struct SystemV {
    pub word: Ty,
}

impl SystemV {
    /// Puts the parts that got no register at `end`, and moves that past them.
    fn overflow(&self, item: &mut Item, end: &mut u32) {
        let word = Align::from_log2(self.word.bytes().trailing_zeros() as u8);
        item.align = if item.marks.contains(Marks::BY_VAL) {
            item.align.max(word)
        } else if item.part.is_vector() || item.ty == Type::int(128) || item.ty.is_float() && item.align == SIXTEEN {
            SIXTEEN
        } else {
            word
        };
        let left = item.count - item.place.regs.len() as u32;
        if left > 0 || item.marks.contains(Marks::BY_VAL) {
            item.place.offset = item.align.round_up((*end).into()) as u32;
            *end = word.round_up((item.place.offset + left * item.part.bytes()).into()) as u32;
        }
    }

    fn place_64(&self, items: &mut [Item]) -> Usage {
        let (mut free, mut end) = ([INT_ARGS, XMM], 0);
        for item in items {
            let free = &mut free[item.part.class()];
            let would_split = item.ty == Type::int(128) && free.len() < 2;
            if item.marks.contains(Marks::NEST) {
                item.take(&mut &[R10][..]);
            } else if !item.marks.contains(Marks::BY_VAL) && item.ty != FP80 && !would_split {
                item.take(free);
            }
            self.overflow(item, &mut end);
        }
        Usage { end, area: end, spare_ints: free[0], spare_floats: free[1], ..Usage::default() }
    }

    fn place_32(&self, conv: CallingConv, variadic: bool, items: &mut [Item]) -> Usage {
        let (mut ints, chain): (&[Reg], &[Reg]) = match conv {
            CallingConv::FAST | FASTCALL => (&[CX, DX], &[AX]),
            THISCALL => (&[CX], &[AX]),
            _ => (&[AX, DX, CX], &[CX]),
        };
        let (mut floats, mut end, mut taken) = (&XMM[..3], 0, 0);
        for item in &mut *items {
            let asks = item.marks.contains(Marks::IN_REG) || conv == CallingConv::FAST;
            if item.marks.contains(Marks::NEST) {
                item.take(&mut { chain });
            } else if variadic || item.marks.contains(Marks::BY_VAL) {
            } else if item.part.is_vector() || item.part.is_float() && asks {
                item.take(&mut floats);
            } else if !item.ty.is_float() && (asks || conv == THISCALL && !item.marks.contains(Marks::SRET)) {
                item.take(&mut ints);
            }
            taken += if item.part.is_int() { item.place.regs.len() } else { 0 };
            self.overflow(item, &mut end);
        }
        let sret_on_stack =
            items.first().is_some_and(|item| item.marks.contains(Marks::SRET) && !item.is_in_registers());
        let callee_pops = match conv {
            STDCALL | FASTCALL | THISCALL if !variadic => end,
            _ => 4 * u32::from(sret_on_stack),
        };
        Usage { end, area: end, callee_pops, crowded: taken >= 3, ..Usage::default() }
    }
}

impl Abi for SystemV {
    fn supports(&self, conv: CallingConv) -> bool {
        matches!(conv, CallingConv::C | CallingConv::FAST | CallingConv::COLD | PRESERVE_MOST | PRESERVE_ALL)
            || matches!(conv, STDCALL | FASTCALL | THISCALL | SYSV64)
    }

    fn carrier(&self, ty: Type, _: &DataLayout) -> Type {
        match ty.kind() {
            TypeKind::Float(FloatType::Half | FloatType::BFloat) => Type::FLOAT,
            TypeKind::Float(FloatType::Fp128) if self.word == Ty::I64 => Type::vector(Type::I64, 2),
            TypeKind::Vector { element: Type::I1, len: len @ (2 | 4 | 8 | 16), .. } => {
                ty.with_scalar(Type::int(128 / len))
            }
            _ => ty,
        }
    }

    fn place_arguments(&self, conv: CallingConv, variadic: bool, items: &mut [Item]) -> Usage {
        if self.word == Ty::I64 { self.place_64(items) } else { self.place_32(conv, variadic, items) }
    }

    fn place_results(&self, conv: CallingConv, items: &mut [Item]) -> bool {
        let (mut free, mut x87) = ([INT_RESULTS, &XMM[..4]], 0);
        items.iter_mut().all(|item| {
            let in_sse = match self.word {
                Ty::I64 => free[1].len() > 2,
                _ => free[1].len() > 1 && (conv == CallingConv::FAST || item.marks.contains(Marks::IN_REG)),
            };
            if item.ty == FP80 || matches!(item.ty, Type::FLOAT | Type::DOUBLE) && !in_sse {
                item.place.x87 = true;
                x87 += 1;
                return x87 <= X87_RESULTS;
            }
            item.take(&mut free[item.part.class()]);
            item.is_in_registers()
        })
    }

    fn extends_short_results(&self) -> bool {
        false
    }

    fn sret_register(&self) -> Reg {
        AX
    }

    fn va_list(&self) -> VaList {
        match self.word {
            Ty::I64 => VaList::SaveArea { ints: INT_ARGS.len() as u32, floats: XMM.len() as u32, float_count: AX },
            _ => VaList::Pointer,
        }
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
