//! A real instruction: a row of the table, and its operands with their widths.

use super::registers::XMM;
use super::table::{Cond, Opcode, Size};
use super::variant::Variant;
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
    /// A segment register that an access can name.
    Segment { Fs = "fs", Gs = "gs", Ss = "ss", }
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

/// Whether a vector instruction has a VEX prefix, and the size of the vectors that this gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vex {
    None,
    Xmm,
    Ymm,
}

/// One operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    None,
    Immediate,
    /// A vector register is an `xmm` one unless the size is `Ymm`.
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
    pub parts: [Part; 4],
    pub vex: Vex,
    pub immediate: i64,
    pub address: Address,
}

impl Real {
    /// An instruction with no operands yet. Each of the methods below adds one.
    #[inline]
    pub fn new(opcode: Opcode, size: Size) -> Real {
        Real {
            opcode,
            size,
            cond: Cond::O,
            parts: [Part::None; 4],
            vex: Vex::None,
            immediate: 0,
            address: Address::ZERO,
        }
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
            [Part::None, ..] => [part, Part::None, Part::None, Part::None],
            [first, Part::None, ..] => [first, part, Part::None, Part::None],
            [first, second, Part::None, _] => [first, second, part, Part::None],
            [first, second, third, _] => [first, second, third, part],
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

    /// The variant of its row that it is.
    #[inline]
    pub fn variant(&self) -> Option<&'static Variant> {
        self.opcode.row().variants.iter().find(|variant| variant.fits(self))
    }

    /// The instruction with a VEX prefix, if it has such a form. It may be written as it is without one, where the
    /// destination is also the first source and every vector is an `xmm` one.
    pub fn with_vex(self, vex: Vex) -> Real {
        let encoded = Real { vex, ..self };
        let repeated = self.operands().next_back().map(|destination| encoded.with(destination));
        let mut forms = [Some(encoded), repeated].into_iter().flatten().filter(|_| vex != Vex::None);
        let Some((mut inst, variant)) = forms.find_map(|inst| Some((inst, inst.variant()?))) else { return self };
        for (part, operand) in inst.parts.iter_mut().zip(variant.named(vex)) {
            if let Part::Register(_, size) = part {
                *size = operand.class.size(vex);
            }
        }
        inst
    }

    /// The size of the address's index register, where `word` is that of an address.
    #[inline]
    pub fn index_size(&self, word: Size) -> Size {
        if !XMM.contains(self.address.index) {
            return word;
        }
        self.variant().expect("only a gather has a vector index").operands[1].index.size(self.vex)
    }

    #[inline]
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Part> + use<> {
        self.parts.into_iter().filter(|&part| part != Part::None)
    }
}
