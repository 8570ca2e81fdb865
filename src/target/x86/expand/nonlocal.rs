//! `__builtin_setjmp` and `__builtin_longjmp`, with gcc's and LLVM's buffer, whose address is in `%edx`.

use super::*;

// The words of the buffer.
const FRAME: i64 = 0;
const RESUME: i64 = 1;
const STACK: i64 = 2;
const SHADOW_STACK: i64 = 3;

/// `rdssp %eax` and `incssp %ecx`, after their prefixes.
const READ_SHADOW_POINTER: [u8; 3] = [0x0f, 0x1e, 0xc8];
const POP_SHADOW_ENTRIES: [u8; 3] = [0x0f, 0xae, 0xe9];

impl Expander<'_, '_> {
    fn buffer_word(&self, index: i64) -> Address {
        Address::based(DX, index * self.layout.word)
    }

    fn shadow_stack_instruction(&mut self, opcode: [u8; 3]) {
        let mut code = self.out.new_data();
        let prefixes: &[u8] = if self.x86.is_64_bit() { &[0xf3, 0x48] } else { &[0xf3] };
        prefixes.iter().chain(&opcode).for_each(|&byte| _ = code.number(byte.into(), 1));
        self.out.data(code);
    }

    /// Leaves the shadow stack's pointer in `%eax`, or zero if the process has no such stack.
    fn read_shadow_pointer(&mut self) {
        self.clear(AX);
        self.shadow_stack_instruction(READ_SHADOW_POINTER);
    }

    pub(super) fn set_jump(&mut self) {
        let (resume, after) = (self.new_label(), self.new_label());
        if self.x86.pic && !self.x86.is_64_bit() {
            self.got_base(AX);
            self.load_address(Address { base: Some(AX), ..Address::of(resume, Relocation::GotOff) }, AX);
        } else {
            self.load_address(Address::of(resume, Relocation::None), AX);
        }
        self.out.push(Real::new(Opcode::Mov, self.word).reg(AX).mem(self.buffer_word(RESUME)));
        if self.x86.has_shadow_stack {
            self.read_shadow_pointer();
            self.out.push(Real::new(Opcode::Mov, self.word).reg(AX).mem(self.buffer_word(SHADOW_STACK)));
        }
        self.clear(AX);
        self.out.push(Real::bare(Opcode::Jmp).target(after, Relocation::None));
        self.out.label(resume);
        self.mark_branch_target();
        self.with_immediate(Opcode::Mov, Size::Long, 1, AX);
        self.out.label(after);
    }

    pub(super) fn long_jump(&mut self) {
        if self.x86.has_shadow_stack {
            self.unwind_shadow_stack();
        }
        // The buffer may be on the part of the stack that is given up, so it is read first.
        for (index, reg) in [(FRAME, AX), (RESUME, CX), (STACK, DX)] {
            self.out.push(Real::new(Opcode::Mov, self.word).mem(self.buffer_word(index)).reg(reg));
        }
        self.copy(BP, AX);
        self.copy(SP, DX);
        self.out.push(Real::bare(Opcode::Jmp).sized(CX, self.word));
    }

    /// Pops the return addresses of the calls that are skipped.
    fn unwind_shadow_stack(&mut self) {
        let (again, done) = (self.new_label(), self.new_label());
        self.read_shadow_pointer();
        self.registers(Opcode::Test, self.word, AX, AX);
        self.jump_if(Cond::E, done);
        self.with_immediate(Opcode::Mov, Size::Long, 1, CX);
        self.out.label(again);
        self.out.push(Real::new(Opcode::Cmp, self.word).mem(self.buffer_word(SHADOW_STACK)).reg(AX));
        self.jump_if(Cond::Ae, done);
        self.shadow_stack_instruction(POP_SHADOW_ENTRIES);
        self.with_immediate(Opcode::Add, self.word, self.layout.word, AX);
        self.out.push(Real::bare(Opcode::Jmp).target(again, Relocation::None));
        self.out.label(done);
    }
}
