//! Pads with `nop` where MIPS I and II do not wait for a result. MIPS III and IV get the code of MIPS II.
//!
//! | After | This many instructions must not | On |
//! |---|---|---|
//! | A load | 1: read its result | MIPS I |
//! | A move to or from the FPU, a float comparison | 1: read its result | Both |
//! | `mfhi`, `mflo` | 2: multiply or divide | Both |
//!
//! None of those is put in a delay slot, so a branch and its slot end every hazard, and text order is all that counts.

use super::Cpu;
use super::inst::Opcode::{self, *};
use super::inst::{CONDITION, Form, HI_LO, Imm, Instr};
use super::registers::{AT, INTEGERS};
use crate::codegen::RegSet;

/// Whether `opcode` starts a hazard.
pub fn is_late(cpu: Cpu, opcode: Opcode) -> bool {
    match opcode {
        Mfhi | Mflo | Mfc1 | Mtc1 | Cfc1 | Ctc1 | CompareS | CompareD => cpu < Cpu::Mips32,
        _ => cpu == Cpu::Mips1 && opcode.form() == Form::Load,
    }
}

/// What the next instructions must leave alone.
#[derive(Default)]
struct Pending {
    unready: RegSet,
    /// How many more instructions must pass before HI and LO are written.
    hi_lo: u8,
}

impl Pending {
    /// The `nop`s needed before `instr`, which runs `later` instructions from now.
    fn wait(&self, instr: &Instr, later: u8) -> u8 {
        // A call's own `reads` and `writes` include its callee's.
        let own = if instr.has_delay_slot() {
            &Instr::new(instr.opcode, &instr.regs, Imm::None, instr.origin)
        } else {
            instr
        };
        // `lwl` merges into its register, even where the old value is not wanted.
        let reads = if own.opcode == Lwl { own.reads | own.regs[0] } else { own.reads };
        let for_result = later == 0 && reads.intersects(self.unready);
        let for_hi_lo =
            if own.writes.contains(HI_LO) || own.opcode == Asm { self.hi_lo.saturating_sub(later) } else { 0 };
        for_hi_lo.max(for_result.into())
    }

    fn pass(&mut self, cpu: Cpu, instr: &Instr) {
        self.hi_lo = if matches!(instr.opcode, Mfhi | Mflo) { 2 } else { self.hi_lo.saturating_sub(1) };
        self.unready = match instr.opcode {
            Ctc1 => RegSet::ALL - INTEGERS,
            Mfhi | Mflo => RegSet::EMPTY,
            opcode if is_late(cpu, opcode) => instr.writes & RegSet::span(AT, CONDITION),
            _ => RegSet::EMPTY,
        };
    }
}

pub fn pad(cpu: Cpu, instrs: Vec<Instr>) -> Vec<Instr> {
    if cpu >= Cpu::Mips32 {
        return instrs;
    }
    let (mut padded, mut pending) = (Vec::<Instr>::with_capacity(instrs.len() * 5 / 4), Pending::default());
    // Padding goes before any labels, so that branches to them skip it.
    let mut after_last = 0;
    for (index, instr) in instrs.iter().enumerate() {
        if instr.opcode.form() == Form::Note && instr.opcode != Asm {
            padded.push(*instr);
            continue;
        }
        let slot = instr.has_delay_slot().then(|| &instrs[index + 1]);
        debug_assert!(slot.is_none_or(|slot| !is_late(cpu, slot.opcode)), "no hazard starts in a delay slot");
        for _ in 0..pending.wait(instr, 0).max(slot.map_or(0, |slot| pending.wait(slot, 1))) {
            padded.insert(after_last, Instr::nop());
            pending.pass(cpu, &Instr::nop());
        }
        padded.push(*instr);
        after_last = padded.len();
        pending.pass(cpu, instr);
    }
    padded
}
