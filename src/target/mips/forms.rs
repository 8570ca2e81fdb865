//! Every row of the table with a spread of operands, for comparing the encoder with an assembler.

use super::inst::{Form, Imm, Instr, Opcode, Place, Reloc};
use super::registers::*;
use crate::codegen::Reg;
use crate::ir::{FloatPredicate, GlobalId};
use crate::machine::{Line, Sym};

/// Which of the registers of `opcode`, in order, are float ones.
fn float_registers(opcode: Opcode) -> [bool; 4] {
    use Opcode::*;
    match opcode {
        Mfc1 | Mfhc1 => [false, true, false, false],
        Mtc1 | Mthc1 | Lwc1 | Ldc1 | Swc1 | Sdc1 | Lwxc1 | Ldxc1 | Swxc1 | Sdxc1 => [true, false, false, false],
        MovnS | MovzS | MovnD | MovzD => [true, true, false, false],
        _ => [opcode.name().contains('.'); 4],
    }
}

fn immediates(opcode: Opcode, variable: GlobalId) -> Vec<Imm> {
    use {FloatPredicate::*, Opcode::*};
    let (ints, symbol) =
        (|values: &[i32]| values.iter().copied().map(Imm::Int).collect(), Place::Symbol(Sym::Global(variable)));
    match opcode {
        Lui => vec![Imm::Int(0), Imm::Int(0xffff), Imm::Address(Reloc::Hi, symbol, 0x1_8000)],
        Andi | Ori | Xori => ints(&[0, 0x8000, 0xffff]),
        Addiu => vec![Imm::Int(-0x8000), Imm::Int(0x7fff), Imm::Address(Reloc::Lo, symbol, 0x1_8000)],
        Sll | Srl | Sra | Rotr | Teq => ints(&[1, 7, 31]),
        Ext | Ins => vec![Imm::Field(0, 32), Imm::Field(31, 1), Imm::Field(5, 9)],
        Mfc0 | Mtc0 => vec![Imm::Control(12), Imm::Control(14)],
        CompareS | CompareD => [False, Uno, Oeq, Ueq, Olt, Ult, Ole, Ule].map(Imm::Condition).into(),
        Jr | Jalr => vec![Imm::None],
        _ if matches!(opcode.form(), Form::Transfer(_)) => vec![Imm::at(Place::Inner(0)), Imm::at(Place::Inner(1))],
        _ if matches!(opcode, Slti | Sltiu) || matches!(opcode.form(), Form::Load | Form::Store) => {
            ints(&[-0x8000, 0, 0x7ff0])
        }
        _ => vec![Imm::None],
    }
}

/// The lines, some of which name `variable`.
pub fn lines(variable: GlobalId) -> Vec<Line<Instr>> {
    let mut lines = vec![Line::Label(Place::Inner(0).into())];
    for &opcode in
        Opcode::ALL.iter().filter(|opcode| opcode.form() != Form::Note && !matches!(opcode, Opcode::La | Opcode::Li))
    {
        for (imm, numbers) in
            immediates(opcode, variable).into_iter().flat_map(|imm| [(imm, [2, 30, 12, 20]), (imm, [29, 1, 19, 11])])
        {
            let floats = float_registers(opcode);
            let mut regs: [Reg; 4] =
                std::array::from_fn(|at| if floats[at] { float(numbers[at]) } else { Reg(numbers[at]) });
            regs[1] = match opcode {
                Opcode::Cfc1 | Opcode::Ctc1 => FLOAT_CONTROL,
                _ => regs[1],
            };
            let instr = Instr { regs, ..Instr::note(opcode, imm) };
            lines.extend([instr].into_iter().chain(instr.has_delay_slot().then(Instr::nop)).map(Line::Inst));
        }
    }
    lines.push(Line::Label(Place::Inner(1).into()));
    lines
}
