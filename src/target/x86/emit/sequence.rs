//! Calls, and the fixed sequences that nothing may be put inside.

use super::*;
use crate::codegen::lir::{Call, Sym};
use crate::ir::GlobalId;

impl Printer<'_, '_> {
    pub(super) fn transfer(&mut self, mnemonic: &str, target: Target, operands: &[Operand]) {
        self.out.text(mnemonic).text(if matches!(target, Target::Direct(..)) { "" } else { "*" });
        match target {
            Target::Direct(sym, relocation) => _ = self.out.symbol(sym).text(relocation.name()),
            Target::Operand => _ = self.operand(&operands[0], self.word),
            Target::Memory(memory) => _ = self.memory(&memory, operands),
        }
        self.end();
    }

    pub(super) fn call(&mut self, target: Target, call: &Call, inst: &Inst<Instruction>, operands: &[Operand]) {
        let is_recorded = call.may_unwind || inst.invoked;
        if is_recorded {
            self.out.begin_call();
        }
        let is_untracked = call.untracked && self.x86.tracks_branches && !matches!(target, Target::Direct(..));
        self.transfer(if is_untracked { "\tnotrack call\t" } else { "\tcall\t" }, target, operands);
        if call.returns_twice {
            self.mark_branch_target();
        }
        if is_recorded {
            let pad = inst.invoked.then(|| self.successor(1));
            self.out.end_call(pad.map(|pad| (pad, self.func.blocks[pad].landing_pad.expect("an invoke has a pad"))));
        }
        if call.callee_pops > 0 {
            self.stack_moved(-i64::from(call.callee_pops));
            self.with_immediate(Opcode::Sub, self.word, call.callee_pops.into(), SP);
            self.stack_moved(call.callee_pops.into());
        }
        for &(slot, format) in &call.x87 {
            self.start(Opcode::x87_store(format), Size::Bare).slot(slot, 0).end();
        }
    }

    pub(super) fn ret(&mut self, pops: u32) {
        match pops {
            0 => _ = self.out.text("\tret\n"),
            1..=0xffff => _ = self.out.text("\tret\t$").int(pops.into()).byte(b'\n'),
            // `pop` computes its address after it has moved the stack pointer.
            _ => {
                let distance = i64::from(pops) - i64::from(self.word.bytes());
                self.start(Opcode::Pop, self.word).based(SP, distance).end();
                self.with_immediate(Opcode::Add, self.word, distance, SP);
                self.ret(0);
            }
        }
    }

    pub(super) fn ones(&mut self, reg: Reg, lane: Size, shift: i8) {
        self.registers(Opcode::Pcmpeq, Size::Dword, reg, reg);
        if shift != 0 {
            self.with_immediate(if shift > 0 { Opcode::Psll } else { Opcode::Psrl }, lane, shift.abs().into(), reg);
        }
    }

    pub(super) fn divide(&mut self, signed: bool, size: Size, divisor: &Operand) {
        match signed {
            true => _ = self.out.text(if size == Size::Quad { "\tcqto\n" } else { "\tcltd\n" }),
            false => self.clear(DX),
        }
        self.start(if signed { Opcode::Idiv } else { Opcode::Div }, size).operand(divisor, size).end();
    }

    pub(super) fn atomic_loop(&mut self, opcode: Opcode, size: Size, operands: &[Operand]) {
        let (scratch, address, value, again) = (operands[1].reg, operands[2].reg, operands[3].reg, self.new_label());
        self.start(Opcode::Mov, size).based(address, 0).comma().register(AX, size).end();
        self.define_local(again);
        self.copy(scratch, AX);
        self.registers(opcode, self.word, value, scratch);
        self.start(Opcode::LockCmpxchg, size).register(scratch, size).comma().based(address, 0).end();
        self.jump_to_local(Cond::Ne, again);
    }

    pub(super) fn got_base(&mut self, reg: Reg) {
        if self.x86.is_64_bit() {
            // The table itself may be far, so its distance is a word beside the code.
            self.needs_got_distance = true;
            self.out.text("\tleaq\t").local("got", 0).text("(%rip)");
            self.comma().whole(reg).end();
            return self.start(Opcode::Add, Size::Quad).based(reg, 0).comma().whole(reg).end();
        }
        // Processors know that a call to the next instruction never returns.
        let here = self.new_label();
        self.out.text("\tcall\t").local("at", here).byte(b'\n');
        self.define_local(here);
        self.stack_moved(4);
        self.start(Opcode::Pop, Size::Long).register(reg, Size::Long).end();
        self.stack_moved(-4);
        self.out.text("\taddl\t$_GLOBAL_OFFSET_TABLE_+(.-").local("at", here).byte(b')');
        self.comma().register(reg, Size::Long).end();
    }

    /// The linker rewrites these sequences, so it needs exactly these bytes.
    pub(super) fn thread_address(&mut self, global: GlobalId) {
        let (before, after) = match self.x86.is_64_bit() {
            true => ("\tdata16 leaq\t", "@TLSGD(%rip), %rdi\n\t.short\t0x6666\n\trex64 call\t__tls_get_addr@PLT\n"),
            false => ("\tleal\t", "@TLSGD(,%ebx,1), %eax\n\tcall\t___tls_get_addr@PLT\n"),
        };
        self.out.text(before).symbol(Sym::Global(global)).text(after);
    }
}
