//! How a row of the table describes an instruction of SSE or later: each list of operands that it takes, with the bytes
//! that encode it. The operands are in the order, and have the letters, of the opcode map in Intel's manual.

use bitflags::bitflags;

use super::real::{Part, Real, Vex};
use super::registers::{XMM, xmm};
use super::table::Size;

/// Where an operand is in the instruction's bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Reg,
    Rm,
    /// Without VEX there is no such field: the destination is the first source too.
    Vvvv,
    Immediate,
    /// The top of an immediate byte.
    Selector,
    /// Nowhere, although the text names it.
    Xmm0,
    /// A first source that is the destination even with VEX.
    Tied,
}

/// The registers that an operand may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    None,
    /// `ymm` in the 256-bit form, and otherwise `xmm`.
    Vector,
    Xmm,
    Int(Size),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operand {
    pub field: Field,
    pub class: Class,
    /// The bytes that it touches if it is in memory, in the 128-bit form and in the 256-bit one; 0 if it cannot be.
    pub bytes: [u8; 2],
    /// The register whose lanes index that memory, in a gather.
    pub index: Class,
}

const fn register(field: Field, class: Class) -> Operand {
    Operand { field, class, bytes: [0; 2], index: Class::None }
}

pub const V: Operand = register(Field::Reg, Class::Vector);
pub const H: Operand = register(Field::Vvvv, Class::Vector);
pub const U: Operand = register(Field::Rm, Class::Vector);
pub const L: Operand = register(Field::Selector, Class::Vector);
pub const W: Operand = Operand { bytes: [16, 32], ..U };
pub const M: Operand = Operand { class: Class::None, ..W };
pub const I: Operand = register(Field::Immediate, Class::None);
pub const VX: Operand = register(Field::Reg, Class::Xmm);
pub const HX: Operand = register(Field::Vvvv, Class::Xmm);
pub const XMM0: Operand = register(Field::Xmm0, Class::Xmm);
pub const TIED: Operand = register(Field::Tied, Class::Vector);

/// An `xmm` register, or this much memory.
pub const fn w(bytes: u8) -> Operand {
    Operand { class: Class::Xmm, ..m(bytes) }
}

/// The same, and twice as much memory in the 256-bit form.
pub const fn part(bytes: u8) -> Operand {
    Operand { bytes: [bytes, 2 * bytes], ..w(bytes) }
}

pub const fn m(bytes: u8) -> Operand {
    Operand { bytes: [bytes; 2], ..M }
}

/// Lanes of this many bytes, at the offsets that a register of the class `index` holds.
pub const fn gathered(bytes: u8, index: Class) -> Operand {
    Operand { index, ..m(bytes) }
}

pub const fn g(size: Size) -> Operand {
    register(Field::Reg, Class::Int(size))
}

pub const fn b(size: Size) -> Operand {
    register(Field::Vvvv, Class::Int(size))
}

/// An integer register, or this much memory.
pub const fn e(size: Size, bytes: u8) -> Operand {
    Operand { class: Class::Int(size), ..m(bytes) }
}

impl Class {
    /// The size by which an instruction names such a register.
    pub fn size(self, vex: Vex) -> Size {
        match self {
            Class::Int(size) => size,
            Class::Vector if vex == Vex::Ymm => Size::Ymm,
            _ => Size::Bare,
        }
    }
}

impl Operand {
    pub fn bytes(&self, vex: Vex) -> u8 {
        self.bytes[usize::from(vex == Vex::Ymm)]
    }

    fn admits(&self, part: Part) -> bool {
        match (part, self.class) {
            (Part::Immediate, _) => self.field == Field::Immediate,
            (Part::Memory, _) => self.bytes[0] != 0,
            (Part::Register(reg, _), _) if self.field == Field::Xmm0 => reg == xmm(0),
            (Part::Register(reg, _), Class::Vector | Class::Xmm) => XMM.contains(reg),
            (Part::Register(reg, size), Class::Int(own)) => size == own && !XMM.contains(reg),
            _ => false,
        }
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Traits: u8 {
        // The encodings that it has, in the order of `Vex`.
        const LEGACY = 1;
        const XMM = 1 << 1;
        const YMM = 1 << 2;
        /// The `W` bit of REX or VEX is set.
        const W = 1 << 3;
        /// It is an instruction on integer registers that has a VEX prefix, but no `v` in its name.
        const GENERAL = 1 << 4;
        /// Its suffix is the size of an integer operand, which Intel's syntax leaves out.
        const INT_SUFFIX = 1 << 5;
    }
}

pub const LEGACY: Traits = Traits::LEGACY;
pub const NARROW: Traits = Traits::LEGACY.union(Traits::XMM);
pub const VEX: Traits = Traits::XMM.union(Traits::YMM);

#[derive(Clone, Copy)]
pub struct Variant {
    pub size: Size,
    /// The byte before the opcode, or 0.
    pub prefix: u8,
    /// The high byte chooses the map: `0x0f`, or `0x38` or `0x3a`, which follow that.
    pub opcode: u16,
    /// What stands in the `Reg` field if no operand does.
    pub digit: u8,
    pub traits: Traits,
    pub operands: &'static [Operand],
}

/// An instruction with all three encodings. `code` is the prefix and then the opcode.
pub const fn op(code: u32, operands: &'static [Operand]) -> Variant {
    let (prefix, opcode) = ((code >> 16) as u8, code as u16);
    Variant { size: Size::Bare, prefix, opcode, digit: 0, traits: NARROW.union(Traits::YMM), operands }
}

impl Variant {
    /// With only these encodings.
    pub const fn only(self, encodings: Traits) -> Variant {
        Variant { traits: self.traits.difference(NARROW.union(VEX)).union(encodings), ..self }
    }

    pub const fn sized(self, size: Size) -> Variant {
        Variant { size, ..self }
    }

    pub const fn digit(self, digit: u8) -> Variant {
        Variant { digit, ..self }
    }

    pub const fn with(self, traits: Traits) -> Variant {
        Variant { traits: self.traits.union(traits), ..self }
    }

    pub const fn w1(self) -> Variant {
        self.with(Traits::W)
    }

    /// With the suffix of an integer operand.
    pub const fn int(self, size: Size) -> Variant {
        let variant = self.sized(size).with(Traits::INT_SUFFIX);
        if matches!(size, Size::Quad) { variant.w1() } else { variant }
    }

    #[inline]
    pub fn has(&self, vex: Vex) -> bool {
        self.traits.bits() >> vex as u8 & 1 != 0
    }

    #[inline]
    pub fn has_vex_prefix(&self, vex: Vex) -> bool {
        vex != Vex::None || self.traits.contains(Traits::GENERAL)
    }

    /// Whether the text of this encoding leaves `operand` out, since the destination is the first source.
    #[inline]
    pub fn hides(&self, operand: &Operand, vex: Vex) -> bool {
        operand.field == Field::Tied || operand.field == Field::Vvvv && !self.has_vex_prefix(vex)
    }

    /// The operands that the text names, in AT&T's order.
    #[inline]
    pub fn named(&self, vex: Vex) -> impl Iterator<Item = &'static Operand> {
        self.operands.iter().rev().filter(move |operand| !self.hides(operand, vex))
    }

    #[inline]
    pub fn fits(&self, inst: &Real) -> bool {
        let mut parts = inst.operands();
        self.size == inst.size
            && self.has(inst.vex)
            && self.named(inst.vex).all(|operand| parts.next().is_some_and(|part| operand.admits(part)))
            && parts.next().is_none()
    }
}
