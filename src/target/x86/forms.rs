//! Every row of the table with a spread of operands, for comparing the encoder with an assembler.

use super::operands::{Slot, shapes};
use super::real::{Address, Real, Relocation, Segment};
use super::registers::*;
use super::table::{Cond, Opcode, Size};
use crate::codegen::Reg;
use crate::ir::{Align, GlobalId};
use crate::machine::{Label, Line, Tag};

struct Sampler {
    word: Size,
    variable: GlobalId,
}

impl Sampler {
    /// Those of `numbers` that this processor has at `size`.
    fn numbers(&self, numbers: &[u8], size: Size) -> Vec<u8> {
        let count = if self.word == Size::Quad {
            16
        } else if size == Size::Byte {
            4
        } else {
            8
        };
        numbers.iter().copied().filter(|&number| number < count).collect()
    }

    /// The frame's registers come first.
    fn addresses(&self) -> Vec<Address> {
        let mut all = Vec::new();
        for base in self.numbers(&[4, 5, 0, 12, 13], self.word).into_iter().map(Reg) {
            all.extend([0, -128, 128].map(|offset| Address::based(base, offset)));
        }
        for (index, scale) in self.numbers(&[5, 3, 12], self.word).into_iter().map(Reg).zip([1, 8, 2]) {
            all.extend([None, Some(BP), Some(SP)].map(|base| Address { base, index, scale, ..Address::ZERO }));
        }
        let symbol = Address { offset: -3, ..Address::of(self.variable, Relocation::None) };
        let absolute = Address { offset: 40, ..Address::ZERO };
        all.extend([
            symbol,
            Address { base: Some(BX), ..symbol },
            absolute,
            Address { segment: Some(Segment::Gs), ..absolute },
        ]);
        all
    }

    /// `inst` with each choice for one more operand.
    fn choices(&self, inst: Real, slot: Slot) -> Vec<Real> {
        // The other rows try every kind of address.
        let step = if inst.opcode.row().variants.is_empty() { 1 } else { 3 };
        let memory = self.addresses().into_iter().step_by(step).map(|address| inst.mem(address));
        let ints = slot.int_size(inst.size).into_iter().flat_map(|size| {
            self.numbers(&[0, 3, 6, 9], size).into_iter().map(move |number| inst.sized(Reg(number), size))
        });
        // A gather's three vectors must differ, so each position has registers of its own.
        let position = inst.operands().count() as u8;
        let numbers = self.numbers(&[1 + position, 14 - position], self.word).into_iter().map(xmm);
        let vectors = |size: Size| numbers.clone().map(move |reg| inst.sized(reg, size));
        match slot {
            Slot::Int(_) => ints.collect(),
            Slot::IntOrMemory(_) => ints.chain(memory).collect(),
            Slot::Vector(size) => vectors(size).collect(),
            Slot::VectorOrMemory(size) => vectors(size).chain(memory).collect(),
            Slot::Gathered => {
                numbers.map(|index| inst.mem(Address { index, scale: 4, ..Address::based(BP, 8) })).collect()
            }
            Slot::Memory => memory.collect(),
            Slot::Immediate => {
                let fits = |value: &i64| value.abs() >> (8 * inst.size.bytes().min(4) - 1) == 0;
                [0, -1, 127, 128, -129, 0x7fff_ffff].into_iter().filter(fits).map(|value| inst.imm(value)).collect()
            }
            Slot::Count => [1, 7].map(|value| inst.imm(value)).into(),
            Slot::Only(reg, size) => vec![inst.sized(reg, size)],
            Slot::Target if inst.opcode == Opcode::Movabs => {
                let relocations = [Relocation::None, Relocation::Got, Relocation::GotOff];
                relocations.map(|relocation| inst.symbol(Address::of(self.variable, relocation))).into()
            }
            Slot::Target if inst.opcode == Opcode::J => {
                (0..3).map(|number| inst.target(label(number), Relocation::None)).collect()
            }
            Slot::Target => {
                [Relocation::None, Relocation::Plt].map(|relocation| inst.target(self.variable, relocation)).into()
            }
        }
    }
}

fn label(number: u32) -> Label {
    Label::new(Tag::Inner, number)
}

/// The lines for a processor whose addresses have `word_bytes`. Some name `variable`.
pub fn lines(word_bytes: u8, variable: GlobalId) -> Vec<Line<Real>> {
    let (sampler, mut lines) =
        (Sampler { word: Size::of_bytes(word_bytes), variable }, vec![Line::Label(label(0).into())]);
    for &opcode in Opcode::ALL {
        let conds = if opcode.is_conditional() { &Cond::ALL[..16] } else { &Cond::ALL[..1] };
        for (inst, slots) in shapes(opcode, sampler.word) {
            let starts = conds.iter().map(|&cond| Real { cond, ..inst });
            let add =
                |all: Vec<Real>, &slot: &Slot| all.into_iter().flat_map(|inst| sampler.choices(inst, slot)).collect();
            lines.extend(slots.iter().fold(starts.collect(), add).into_iter().map(Line::Inst));
        }
        // Of the branches to this label, some reach it with a byte and some do not.
        if opcode == Opcode::J {
            lines.extend([Line::Align(Align::from_log2(4)), Line::Label(label(1).into())]);
        }
    }
    let wide = Real::new(Opcode::Mov, Size::Quad).imm(0x1234_5678_9abc).reg(R9);
    lines.extend((word_bytes == 8).then_some(Line::Inst(wide)));
    for count in 0..16 {
        lines.extend(std::iter::repeat_n(Line::Inst(Real::bare(Opcode::Int3)), count));
        lines.push(Line::Align(Align::from_log2(4)));
    }
    lines.push(Line::Label(label(2).into()));
    lines
}
