//! A real instruction: a row of the table, and its operands with their widths.

use super::table::{Cond, Opcode, Size};
use crate::codegen::Reg;
use crate::ir::keywords;
use crate::machine::Place;

keywords! {
    /// How the linker turns a symbol into a displacement.
    Relocation {
        None = "", Plt = "@PLT", Got = "@GOT", GotOff = "@GOTOFF", GotPcRel = "@GOTPCREL", TlsGd = "@TLSGD",
        TpOff = "@TPOFF", NtpOff = "@NTPOFF", GotTpOff = "@GOTTPOFF", GotNtpOff = "@GOTNTPOFF", IndNtpOff = "@INDNTPOFF",
    }
}

keywords! {
    /// A segment register that threads use.
    Segment { Fs = "fs", Gs = "gs", }
}

/// A memory operand. On x86-64, one with a place and no register is relative to `%rip`.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub place: Option<Place>,
    pub relocation: Relocation,
    pub offset: i32,
    pub base: Option<Reg>,
    pub index: Reg,
    /// Zero if there is no index.
    pub scale: u8,
    pub segment: Option<Segment>,
}

impl Address {
    pub const ZERO: Address = Address {
        place: None,
        relocation: Relocation::None,
        offset: 0,
        base: None,
        index: Reg(0),
        scale: 0,
        segment: None,
    };

    #[inline]
    pub fn based(base: Reg, offset: i64) -> Address {
        Address { base: Some(base), offset: offset as i32, ..Address::ZERO }
    }

    #[inline]
    pub fn of(place: impl Into<Place>, relocation: Relocation) -> Address {
        Address { place: Some(place.into()), relocation, ..Address::ZERO }
    }

    #[inline]
    pub fn has_registers(&self) -> bool {
        self.base.is_some() || self.scale != 0
    }
}

/// One operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    None,
    Immediate,
    /// The size matters only for an integer register.
    Register(Reg, Size),
    /// What is at the instruction's address.
    Memory,
    /// That address itself, as an immediate.
    Symbol,
    /// That address, as where to go.
    Target,
}

#[derive(Clone, Copy, Debug)]
pub struct Real {
    pub opcode: Opcode,
    pub size: Size,
    /// Read only if the opcode is conditional.
    pub cond: Cond,
    /// In AT&T order: the destination is last.
    pub parts: [Part; 3],
    pub immediate: i64,
    pub address: Address,
}

impl Real {
    /// An instruction with no operands yet. Each of the methods below adds one.
    #[inline]
    pub fn new(opcode: Opcode, size: Size) -> Real {
        Real { opcode, size, cond: Cond::O, parts: [Part::None; 3], immediate: 0, address: Address::ZERO }
    }

    /// One with no suffix.
    #[inline]
    pub fn bare(opcode: Opcode) -> Real {
        Real::new(opcode, Size::Bare)
    }

    #[inline]
    pub fn conditional(opcode: Opcode, cond: Cond) -> Real {
        Real { cond, ..Real::bare(opcode) }
    }

    #[inline(always)]
    fn with(self, part: Part) -> Real {
        let parts = match self.parts {
            [Part::None, ..] => [part, Part::None, Part::None],
            [first, Part::None, _] => [first, part, Part::None],
            [first, second, _] => [first, second, part],
        };
        Real { parts, ..self }
    }

    /// A register at the instruction's own size.
    #[inline(always)]
    pub fn reg(self, reg: Reg) -> Real {
        self.sized(reg, self.size)
    }

    #[inline(always)]
    pub fn sized(self, reg: Reg, size: Size) -> Real {
        self.with(Part::Register(reg, size))
    }

    #[inline(always)]
    pub fn imm(self, immediate: i64) -> Real {
        Real { immediate, ..self.with(Part::Immediate) }
    }

    #[inline(always)]
    pub fn mem(self, address: Address) -> Real {
        Real { address, ..self.with(Part::Memory) }
    }

    #[inline(always)]
    pub fn symbol(self, address: Address) -> Real {
        Real { address, ..self.with(Part::Symbol) }
    }

    #[inline(always)]
    pub fn target(self, place: impl Into<Place>, relocation: Relocation) -> Real {
        Real { address: Address::of(place, relocation), ..self.with(Part::Target) }
    }

    #[inline]
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Part> + use<> {
        self.parts.into_iter().filter(|&part| part != Part::None)
    }
}
