//! Replaces the instructions that older processors and the simulators lack, after allocation.

use super::abi::Fpu;
use super::code::Code;
use super::inst::Opcode::{self, *};
use super::inst::{CONDITION, Imm, Instr, LATE, Place, is_short};
use super::registers::*;
use super::{Cpu, Mips, hazards};
use crate::codegen::Reg;
use crate::codegen::lir::{Func, Origin, Ty};
use crate::ir::Run;

/// Rewrites the instructions of one function.
pub struct Rewriter<'a> {
    mips: &'a Mips,
    out: Vec<Instr>,
    origin: Origin,
    next_label: u32,
    /// Whether any register holds more than one `float`.
    has_pairs: bool,
    /// Whether the condition flag holds the opposite of the comparison that was asked for.
    pub inverted: bool,
}

pub fn rewrite(mips: &Mips, func: &Func, code: &mut Code) {
    let has_pairs = mips.abi.fpu == Fpu::Single && func.nodes.values().any(|node| node.ty == Ty::F64);
    let out = Vec::with_capacity(code.instrs.len() * 5 / 4);
    let mut this =
        Rewriter { mips, out, origin: None.into(), next_label: code.inner_labels, has_pairs, inverted: false };
    for chunk in &mut code.chunks {
        let start = this.out.len();
        for &instr in &code.instrs[chunk.body.range()] {
            this.origin = instr.origin;
            let instr = this.with_true_sense(instr);
            if mips.dialect.is_simulator() { this.simulated(instr) } else { this.older(instr) }
        }
        chunk.exits.iter_mut().for_each(|exit| exit.transfer = this.with_true_sense(exit.transfer));
        chunk.body = Run::since(start, &this.out);
    }
    for instr in this.out.iter_mut().filter(|instr| hazards::is_late(mips.cpu, instr.opcode)) {
        instr.writes |= LATE;
    }
    (code.instrs, code.inner_labels) = (this.out, this.next_label + 1);
}

/// For a conditional move, the branch that skips it and the plain move.
pub fn branch_and_move(opcode: Opcode) -> Option<(Opcode, Opcode)> {
    let moves =
        [([Movn, Movz, Movt, Movf], Move), ([MovnS, MovzS, MovtS, MovfS], MovS), ([MovnD, MovzD, MovtD, MovfD], MovD)];
    moves.iter().find_map(|(kinds, plain)| {
        Some(([Beq, Bne, Bc1f, Bc1t][kinds.iter().position(|&kind| kind == opcode)?], *plain))
    })
}

impl Rewriter<'_> {
    pub fn push(&mut self, opcode: Opcode, regs: &[Reg], imm: Imm) -> &mut Instr {
        self.out.push_mut(Instr::new(opcode, regs, imm, self.origin))
    }

    /// Emits `branch` to a new label, which the caller defines.
    pub fn skip(&mut self, branch: Opcode, regs: &[Reg]) -> Imm {
        self.next_label += 1;
        let label = Imm::at(Place::Inner(self.next_label));
        self.branch(branch, regs, label);
        label
    }

    pub fn branch(&mut self, branch: Opcode, regs: &[Reg], label: Imm) {
        self.push(branch, regs, label);
        self.out.push(Instr::nop());
    }

    fn with_true_sense(&mut self, mut instr: Instr) -> Instr {
        if instr.reads.contains(CONDITION) && std::mem::take(&mut self.inverted) {
            let pairs = [(Bc1t, Bc1f), (Movt, Movf), (MovtS, MovfS), (MovtD, MovfD)];
            let pair = pairs.iter().find(|pair| [pair.0, pair.1].contains(&instr.opcode));
            let &(if_set, if_clear) = pair.expect("a branch or a move follows each comparison");
            instr.opcode = if instr.opcode == if_set { if_clear } else { if_set };
        }
        instr
    }

    /// Emits `instr`, or what does its work on this processor.
    pub fn older(&mut self, instr: Instr) {
        let (cpu, [first, second, third, _]) = (self.mips.cpu, instr.regs);
        match instr.opcode {
            Mthc1 => {
                let reads = if cpu < Cpu::Mips32 { instr.reads - first } else { instr.reads };
                self.out.push(Instr { opcode: Mtc1, regs: [upper_half(first), second, ZERO, ZERO], reads, ..instr });
            }
            Mfhc1 => self.out.push(Instr { opcode: Mfc1, regs: [first, upper_half(second), ZERO, ZERO], ..instr }),
            Ldc1 | Sdc1 if self.mips.abi.fpu == Fpu::Single => self.by_halves(instr),
            MovD if self.mips.abi.fpu == Fpu::Single => {
                self.push(MovS, &[first, second], Imm::None);
                if self.has_pairs {
                    self.older(Instr::new(Mfhc1, &[AT, second], Imm::None, instr.origin));
                    self.older(Instr::new(Mthc1, &[first, AT], Imm::None, instr.origin));
                }
            }
            // GNU as takes these only for a unit with doubles.
            Movt | Movf if self.mips.abi.fpu == Fpu::Single => self.conditional_move(instr),
            _ if cpu >= Cpu::Mips32 => self.out.push(instr),
            Mul => {
                self.push(Mult, &[second, third], Imm::None);
                self.push(Mflo, &[first], Imm::None);
            }
            opcode if branch_and_move(opcode).is_some() => self.conditional_move(instr),
            _ if cpu >= Cpu::Mips2 => self.out.push(instr),
            Ldc1 | Sdc1 => self.by_halves(instr),
            TruncWS => self.truncate(CvtWS, first, second, third),
            TruncWD => self.truncate(CvtWD, first, second, third),
            // MIPS I has one processor.
            Sync => {}
            _ => self.out.push(instr),
        }
    }

    pub fn conditional_move(&mut self, instr: Instr) {
        let (branch, plain) = branch_and_move(instr.opcode).expect("only a conditional move is passed");
        let [result, source, condition, _] = instr.regs;
        let done = self.skip(branch, &[condition]);
        // The old value stays live, since the move may not happen.
        self.push(plain, &[result, source], Imm::None).reads |= result;
        self.push(Label, &[], done);
    }

    fn by_halves(&mut self, mut instr: Instr) {
        let [reg, base, ..] = instr.regs;
        if matches!(instr.imm, Imm::Int(offset) if !is_short(i64::from(offset) + 4)) {
            self.push(Addiu, &[AT, base], instr.imm);
            (instr.regs[1], instr.imm, instr.reads) = (AT, Imm::Int(0), instr.reads | AT);
        }
        let halves = if self.mips.abi.big_endian { [upper_half(reg), reg] } else { [reg, upper_half(reg)] };
        for (half, extra) in halves.into_iter().zip([0, 4]) {
            let imm = match instr.imm {
                Imm::Int(offset) => Imm::Int(offset + extra),
                // The double is aligned, so both of its words have the same `%hi`.
                Imm::Address(reloc, place, offset) => Imm::Address(reloc, place, offset + extra),
                _ => unreachable!("an access has an offset or an address"),
            };
            let opcode = if instr.opcode == Ldc1 { Lwc1 } else { Swc1 };
            self.out.push(Instr { opcode, regs: [half, instr.regs[1], ZERO, ZERO], imm, ..instr });
        }
    }

    /// Converts with the rounding mode set to toward zero, keeping the old mode in `saved`.
    fn truncate(&mut self, convert: Opcode, result: Reg, source: Reg, saved: Reg) {
        self.push(Cfc1, &[saved], Imm::None).regs[1] = FLOAT_CONTROL;
        self.push(Ori, &[AT, saved], Imm::Int(3));
        self.push(Xori, &[AT, AT], Imm::Int(2));
        self.push(Ctc1, &[AT], Imm::None).regs[1] = FLOAT_CONTROL;
        self.push(convert, &[result, source], Imm::None).writes |= LATE;
        self.push(Ctc1, &[saved], Imm::None).regs[1] = FLOAT_CONTROL;
    }
}
