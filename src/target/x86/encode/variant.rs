//! Encodes the instructions of SSE and later, from the variants of their rows.

use super::*;
use crate::target::x86::real::Vex;
use crate::target::x86::variant::{self, Traits, Variant};

/// An instruction's operands, each in its field.
struct Fields {
    reg: u8,
    rm: Part,
    vvvv: u8,
    /// The byte at its end.
    last: Option<u8>,
}

impl Fields {
    fn of(inst: &Real, variant: &Variant) -> Fields {
        let mut fields = Fields { reg: variant.digit, rm: Part::None, vvvv: 0, last: None };
        for (operand, part) in variant.named(inst.vex).zip(inst.parts) {
            match (operand.field, part) {
                (variant::Field::Rm, _) => fields.rm = part,
                (variant::Field::Immediate, _) => fields.last = Some(inst.immediate as u8),
                (variant::Field::Reg, Part::Register(reg, _)) => fields.reg = number(reg),
                (variant::Field::Vvvv, Part::Register(reg, _)) => fields.vvvv = number(reg),
                (variant::Field::Selector, Part::Register(reg, _)) => fields.last = Some(number(reg) << 4),
                _ => {}
            }
        }
        fields
    }

    /// The high bits of its registers, as REX holds them.
    fn extensions(&self, address: &Address) -> u8 {
        self.reg >> 3 << 2
            | match self.rm {
                Part::Register(reg, _) => number(reg) >> 3,
                Part::Memory => address_extensions(address),
                _ => 0,
            }
    }
}

impl Encoding<'_, '_> {
    pub(super) fn variant(&mut self) {
        let inst = self.inst;
        let mut fitting = inst.opcode.row().variants.iter().filter(|variant| variant.fits(inst));
        let Some(mut variant) = fitting.next() else { unreachable!("{inst:?} has the operands of its row") };
        let mut fields = Fields::of(inst, variant);
        if variant.has_vex_prefix(inst.vex) {
            // A move between registers can go either way, and the short prefix has room only for a high `reg`.
            if let Some(other) = fitting.next().filter(|_| fields.extensions(&inst.address) == 1) {
                (variant, fields) = (other, Fields::of(inst, other));
            }
            return self.with_vex(variant, &fields);
        }
        let prefixes = Prefixes { size: variant.prefix, ..Prefixes::wide_if(variant.traits.contains(Traits::W)) };
        self.with_digit(prefixes, variant.opcode, fields.reg, fields.rm, fields.last.is_some().into());
    }

    /// The prefix holds the bits of registers inverted.
    fn with_vex(&mut self, variant: &Variant, fields: &Fields) {
        let (inst, [opcode, map]) = (self.inst, variant.opcode.to_le_bytes());
        let code = |bytes: [u8; 3], byte: u8| bytes.iter().position(|&each| each == byte).map_or(0, |at| at as u8 + 1);
        let (map, is_wide) = (code([0x0f, 0x38, 0x3a], map), variant.traits.contains(Traits::W));
        let extensions = fields.extensions(&inst.address);
        let tail =
            (!fields.vvvv & 15) << 3 | u8::from(inst.vex == Vex::Ymm) << 2 | code([0x66, 0xf3, 0xf2], variant.prefix);
        let out = self.out.bytes();
        out.extend(Some(segment_prefix(inst)).filter(|&prefix| prefix != 0));
        if map == 1 && !is_wide && extensions & 3 == 0 {
            out.extend([0xc5, (!extensions & 4) << 5 | tail, opcode]);
        } else {
            out.extend([0xc4, (!extensions & 7) << 5 | map, u8::from(is_wide) << 7 | tail, opcode]);
        }
        match fields.rm {
            Part::Register(reg, _) => out.push(0xc0 | (fields.reg & 7) << 3 | number(reg) & 7),
            Part::Memory => self.memory((fields.reg & 7) << 3, false, fields.last.is_some().into()),
            _ => {}
        }
        self.out.bytes().extend(fields.last);
    }
}
