//! Calls, and the fixed sequences that nothing may be put inside.

use super::*;
use crate::codegen::lir::Call;
use crate::ir::GlobalId;

impl Expander<'_, '_> {
    pub(super) fn transfer(&mut self, opcode: Opcode, target: Target, operands: &[Operand]) {
        let inst = match target {
            Target::Direct(sym, relocation) => Real::bare(opcode).target(Place::Symbol(sym), relocation),
            Target::Operand => self.with_operand(Real::bare(opcode), &operands[0], self.word),
            Target::Memory(memory) => Real::bare(opcode).mem(self.address(&memory, operands)),
        };
        self.out.push(inst);
    }

    pub(super) fn call(&mut self, target: Target, call: &Call, inst: &Inst<Instruction>, operands: &[Operand]) {
        let is_recorded = call.may_unwind || inst.invoked;
        if is_recorded {
            self.out.begin_call();
        }
        let is_untracked = call.untracked && self.x86.tracks_branches && !matches!(target, Target::Direct(..));
        self.transfer(if is_untracked { Opcode::UntrackedCall } else { Opcode::Call }, target, operands);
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
            self.out.push(Real::bare(Opcode::x87_store(format)).mem(self.slot(slot)));
        }
    }

    pub(super) fn ret(&mut self, pops: u32) {
        match pops {
            1.. if self.func.is_handler => {
                self.with_immediate(Opcode::Add, self.word, pops.into(), SP);
                self.ret(0);
            }
            0 if self.func.is_handler => self.out.push(Real::bare(match self.x86.is_64_bit() {
                true if self.x86.has_user_interrupts => Opcode::Uiret,
                true => Opcode::Iretq,
                false => Opcode::Iret,
            })),
            0 => self.out.push(Real::bare(Opcode::Ret)),
            1..=0xffff => self.out.push(Real::bare(Opcode::Ret).imm(pops.into())),
            _ => {
                self.raise_return_address(pops.into());
                self.ret(0);
            }
        }
    }

    pub(super) fn divide(&mut self, signed: bool, size: Size, divisor: &Operand) {
        match signed {
            true => self.out.push(Real::bare(if size == Size::Quad { Opcode::Cqto } else { Opcode::Cltd })),
            false => self.clear(DX),
        }
        let opcode = if signed { Opcode::Idiv } else { Opcode::Div };
        self.out.push(self.with_operand(Real::new(opcode, size), divisor, size));
    }

    pub(super) fn atomic_loop(&mut self, opcode: Opcode, size: Size, operands: &[Operand]) {
        let (scratch, address, value) = (operands[1].reg, Address::based(operands[2].reg, 0), operands[3].reg);
        let again = self.new_label();
        self.out.push(Real::new(Opcode::Mov, size).mem(address).reg(AX));
        self.out.label(again);
        self.copy(scratch, AX);
        self.registers(opcode, self.word, value, scratch);
        self.out.push(Real::new(Opcode::LockCmpxchg, size).reg(scratch).mem(address));
        self.jump_if(Cond::Ne, again);
    }

    pub(super) fn got_base(&mut self, reg: Reg) {
        if self.x86.is_64_bit() {
            // The table itself may be far, so its distance is a word beside the code.
            let word = self.got_distance.unwrap_or_else(|| self.new_label());
            self.got_distance = Some(word);
            self.load_address(Address::of(word, Relocation::None), reg);
            return self.out.push(Real::new(Opcode::Add, Size::Quad).mem(Address::based(reg, 0)).reg(reg));
        }
        // Processors know that a call to the next instruction never returns.
        let here = self.new_label();
        self.out.push(Real::bare(Opcode::Call).target(here, Relocation::None));
        self.out.label(here);
        self.stack_moved(4);
        self.out.push(Real::new(Opcode::Pop, Size::Long).reg(reg));
        self.stack_moved(-4);
        // This symbol counts from its own instruction, which is one byte past the address that was popped.
        let table = Address { offset: 1, ..Address::of(Place::Builtin(Builtin::GlobalOffsetTable), Relocation::None) };
        self.out.push(Real::new(Opcode::Add, Size::Long).symbol(table).reg(reg));
    }

    /// The linker rewrites these sequences, so it needs exactly these bytes.
    pub(super) fn thread_address(&mut self, global: GlobalId) {
        let variable = Address::of(global, Relocation::TlsGd);
        let (call, helper) = if self.x86.is_64_bit() {
            self.out.push(Real::new(Opcode::PaddedLea, Size::Quad).mem(variable).reg(DI));
            let mut padding = self.out.new_data();
            padding.number(0x6666, 2);
            self.out.data(padding);
            (Opcode::PaddedCall, Builtin::TlsGetAddr)
        } else {
            self.load_address(Address { index: BX, scale: 1, ..variable }, AX);
            (Opcode::Call, Builtin::TlsGetAddrInRegister)
        };
        self.out.push(Real::bare(call).target(Place::Builtin(helper), Relocation::Plt));
    }
}
