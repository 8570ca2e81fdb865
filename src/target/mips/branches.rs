//! Rewrites the branches whose targets may be out of their reach of 128 KiB.

use hashbrown::HashMap;

use super::Mips;
use super::code::Code;
use super::inst::Opcode::*;
use super::inst::{Form, Imm, Instr, Op, Place, Reloc};
use super::registers::*;
use crate::codegen::Dialect;
use crate::codegen::asm::Piece;
use crate::codegen::lir::Func;
use crate::codegen::mir::{Kind, Mir};
use crate::ir::Module;

/// A branch's reach in instructions, less a margin.
const REACH: u64 = 32_000;
/// SPIM keeps an offset in 16 bits of bytes, not of words, and a line there may be two instructions.
const SIMULATED_REACH: u64 = 4000;
/// The most instructions that one becomes, when it is rewritten here and padded for an older processor.
const GROWTH: u64 = 9;

/// A bound on the instructions of each assembly statement, each of whose bytes could start the name of one of the
/// assembler's macros. Nothing is known of one that has a directive, or may use a macro of the module's.
pub fn asm_bounds(module: &Module, func: &Func) -> Vec<u64> {
    let bound = |piece: &Piece| match piece {
        Piece::Text(text) if !module.asm.is_empty() || has_directive(text) => REACH + 1,
        Piece::Text(text) => text.len() as u64,
        _ => 1,
    };
    func.asms
        .iter()
        .map(|statement| statement.pieces.iter().map(bound).sum::<u64>() + u64::from(statement.is_nop))
        .collect()
}

/// Whether a word starts with a dot, other than `.set` or a local label.
fn has_directive(text: &[u8]) -> bool {
    let mut words = text.split(|byte| byte.is_ascii_whitespace() || b";:".contains(byte));
    words.any(|word| word.starts_with(b".") && word != b".set" && !word.starts_with(b".L"))
}

pub fn may_be_long(code: &Code, asm_bounds: &[u64]) -> bool {
    let asm: u64 = asm_bounds.iter().sum();
    code.chunks.len() > 1 && GROWTH * (code.instrs.len() + 4 * code.chunks.len()) as u64 + asm > REACH
}

/// `inner_labels` is how many of those are taken.
pub fn relax(mips: &Mips, instrs: Vec<Instr>, asm_bounds: &[u64], mir: &Mir<Op>, inner_labels: u32) -> Vec<Instr> {
    let bound = |instr: &Instr| match (instr.opcode.form(), instr.imm) {
        (Form::Note, Imm::Int(position)) if let Kind::Asm(index) = mir.insts[position as usize].kind => {
            asm_bounds[index as usize]
        }
        (Form::Note, _) if instr.opcode == Resume => super::interrupt::MAX_INSTRUCTIONS,
        (Form::Note, _) => 0,
        (Form::Transfer(_), _) => GROWTH - 1,
        _ => 1,
    };
    let reach = if mips.dialect == Dialect::Gnu { REACH } else { SIMULATED_REACH };
    if instrs.iter().map(bound).sum::<u64>() <= reach {
        return instrs;
    }
    let places: Vec<u64> =
        instrs.iter().scan(0, |next, instr| Some(std::mem::replace(next, *next + bound(instr)))).collect();
    let labels: HashMap<Imm, u64> = instrs
        .iter()
        .zip(&places)
        .filter(|(instr, _)| instr.opcode == Label)
        .map(|(instr, &place)| (instr.imm, place))
        .collect();
    let mut relaxed = Vec::with_capacity(instrs.len() * 5 / 4);
    let mut lines = instrs.into_iter().zip(places);
    while let Some((instr, place)) = lines.next() {
        let is_branch = instr.opcode == B || instr.opcode.inverse().is_some();
        let (true, Imm::Address(_, target, _)) = (is_branch && labels[&instr.imm].abs_diff(place) > reach, instr.imm)
        else {
            relaxed.push(instr);
            continue;
        };
        let (slot, _) = lines.next().expect("a branch has a delay slot");
        let skip = Imm::at(Place::Inner(inner_labels + relaxed.len() as u32));
        relaxed.extend(instr.opcode.inverse().map(|opcode| Instr { opcode, imm: skip, ..instr }));
        relaxed.push(slot);
        let step = |opcode, regs: &[_], imm: Imm| Instr::new(opcode, regs, imm, instr.origin);
        if mips.pic {
            relaxed.push(step(Lw, &[AT, GP], Imm::Address(Reloc::Got, target, 0)));
            relaxed.push(step(Addiu, &[AT, AT], Imm::Address(Reloc::Lo, target, 0)));
            relaxed.push(step(Jr, &[AT], Imm::None));
        } else {
            relaxed.push(step(J, &[], instr.imm));
        }
        relaxed.extend([Instr::nop(), Instr::note(Label, skip)]);
    }
    relaxed
}
