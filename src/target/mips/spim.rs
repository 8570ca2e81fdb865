//! The instructions of the dialect that SPIM and MARS share.
//!
//! It is MIPS32 without delay slots. Their assemblers keep `$at` for themselves, so `$k1` does its work: no interrupt
//! is enabled, and the code raises no exception.

use super::inst::Opcode::*;
use super::inst::{Imm, Instr, Opcode};
use super::legacy::Rewriter;
use super::registers::*;
use crate::codegen::Reg;
use crate::ir::FloatPredicate;

/// The system call that ends the program with the status in `$a0`.
pub const EXIT: i32 = 17;

/// What a shell reports for a program that SIGTRAP ended.
const TRAP_STATUS: i32 = 133;

impl Rewriter<'_> {
    /// Emits `instr`, or what does its work in the simulators.
    pub fn simulated(&mut self, instr: Instr) {
        let [first, second, ..] = instr.regs;
        match (instr.opcode, instr.imm) {
            (_, Imm::Condition(condition)) => self.compare(instr.opcode, condition, first, second),
            // There is one thread.
            (Sync, _) => {}
            (Ll, _) => self.older(Instr { opcode: Lw, ..instr }),
            (Sc, _) => {
                self.older(Instr { opcode: Sw, ..instr });
                self.push(Li, &[first], Imm::Int(1));
            }
            // SPIM reports a `break` and goes on.
            (Break, _) => {
                self.push(Li, &[A0], Imm::Int(TRAP_STATUS));
                self.push(Li, &[V0], Imm::Int(EXIT));
                self.push(Syscall, &[], Imm::None);
            }
            (Addiu | Ori, Imm::Int(_)) if second == ZERO => self.older(Instr { opcode: Li, ..instr }),
            _ => self.older(instr),
        }
    }

    /// MARS has only `c.eq`, `c.lt` and `c.le`, and in SPIM the last two trap on a NaN. So a comparison first sees
    /// that each operand equals itself, and one that holds for a NaN is done as its opposite.
    fn compare(&mut self, opcode: Opcode, condition: FloatPredicate, left: Reg, right: Reg) {
        use FloatPredicate::*;
        let test = |this: &mut Self, condition, regs: [Reg; 2]| _ = this.push(opcode, &regs, Imm::Condition(condition));
        if condition == Oeq {
            return test(self, Oeq, [left, right]);
        }
        self.inverted = condition >= Uno;
        test(self, Oeq, [left, left]);
        let done = self.skip(Bc1f, &[]);
        test(self, Oeq, [right, right]);
        if condition != Uno {
            self.branch(Bc1f, &[], done);
        }
        match if self.inverted { condition.inverse() } else { condition } {
            Ord => {}
            One => {
                test(self, Olt, [left, right]);
                self.branch(Bc1t, &[], done);
                test(self, Olt, [right, left]);
            }
            ordered @ (Ogt | Oge) => test(self, ordered.swapped(), [right, left]),
            ordered => test(self, ordered, [left, right]),
        }
        self.push(Label, &[], done);
    }
}

/// Takes the delay slots out of finished code.
pub fn without_slots(instrs: Vec<Instr>) -> Vec<Instr> {
    let mut plain: Vec<Instr> = Vec::with_capacity(instrs.len());
    let mut in_slot = false;
    for mut instr in instrs {
        instr.regs = instr.regs.map(|reg| if reg == AT { K1 } else { reg });
        match (std::mem::replace(&mut in_slot, instr.has_delay_slot()), instr.opcode) {
            (true, Nop) => {}
            // Only the epilogue's last step is ever there, and its jump does not depend on it.
            (true, _) => plain.insert(plain.len() - 1, instr),
            (false, _) => plain.push(instr),
        }
    }
    plain
}
