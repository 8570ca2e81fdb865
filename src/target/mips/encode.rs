//! Encodes real instructions.

use ::object::elf;

use super::inst::{Imm, Instr, Opcode, Reloc, condition_code};
use super::registers::number;
use crate::machine::Place;
use crate::output::elf::{Encoder, Field, Relocation, Rule};

/// A branch counts from its delay slot.
const TO_DELAY_SLOT: i64 = 4;

#[inline]
pub fn encode(instr: &Instr, big_endian: bool, out: &mut Encoder) {
    let &(bits, [first, second, third, fourth, immediate]) = instr.opcode.encoding();
    let fields = instr.regs.into_iter().zip([first, second, third, fourth]);
    let registers = fields.fold(0, |all, (reg, field)| all | (u32::from(number(reg)) * field));
    let value = match instr.imm {
        Imm::None => 0,
        Imm::Int(value) => value as u32 & 0xffff,
        Imm::Control(number) => number.into(),
        Imm::Condition(condition) => condition_code(condition).into(),
        // The field after the position holds the highest bit: of the result, or for `ext` of what is taken.
        Imm::Field(position, size) => {
            let highest = size - 1 + if instr.opcode == Opcode::Ins { position } else { 0 };
            u32::from(highest) << 5 | u32::from(position)
        }
        Imm::Address(reloc, place, offset) => {
            let kind = relocation(reloc, instr.opcode, place.into(), out);
            out.refer(
                kind,
                place.into(),
                i64::from(offset) - if kind.rule == Rule::Relative { TO_DELAY_SLOT } else { 0 },
            );
            0
        }
        Imm::Slot(..) | Imm::Cfi(_) => unreachable!("expansion leaves no {:?} as an operand", instr.imm),
    };
    let word = bits | registers | (value * immediate);
    out.bytes().extend(if big_endian { word.to_be_bytes() } else { word.to_le_bytes() });
}

/// Only an address has an addend to split, so the other high halves are filled as low ones, with zero.
#[inline]
fn relocation(reloc: Reloc, opcode: Opcode, place: Place, out: &Encoder) -> Relocation {
    let (ty, field, rule) = match reloc {
        Reloc::Whole if matches!(opcode, Opcode::J | Opcode::Jal) => (elf::R_MIPS_26, Field::Words(26), Rule::Address),
        Reloc::Whole => (elf::R_MIPS_PC16, Field::Words(16), Rule::Relative),
        Reloc::Hi => (elf::R_MIPS_HI16, Field::High, Rule::Address),
        Reloc::Lo => (elf::R_MIPS_LO16, Field::Low, Rule::Address),
        // For a local symbol, the table holds the page that its low half completes.
        Reloc::Got if out.symbols.is_local(place) => (elf::R_MIPS_GOT16, Field::High, Rule::Address),
        Reloc::Got => (elf::R_MIPS_GOT16, Field::Low, Rule::Symbol),
        Reloc::GotHi => (elf::R_MIPS_GOT_HI16, Field::Low, Rule::Symbol),
        Reloc::GotLo => (elf::R_MIPS_GOT_LO16, Field::Low, Rule::Symbol),
        Reloc::Call16 => (elf::R_MIPS_CALL16, Field::Low, Rule::Symbol),
        Reloc::GpRel => (elf::R_MIPS_GPREL16, Field::Low, Rule::Symbol),
        Reloc::TlsGd => (elf::R_MIPS_TLS_GD, Field::Low, Rule::Thread),
        Reloc::GotTpRel => (elf::R_MIPS_TLS_GOTTPREL, Field::Low, Rule::Thread),
        Reloc::TpRelHi => (elf::R_MIPS_TLS_TPREL_HI16, Field::Low, Rule::Thread),
        Reloc::TpRelLo => (elf::R_MIPS_TLS_TPREL_LO16, Field::Low, Rule::Thread),
    };
    Relocation { ty, field, rule }
}
