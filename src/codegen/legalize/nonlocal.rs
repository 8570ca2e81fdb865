//! `__builtin_setjmp` and `__builtin_longjmp`.
//!
//! The front end stores the frame pointer and the stack pointer in the first and third words of the buffer, and the
//! second gets the address to resume at. No other register is restored, so the function that resumes saves them all.

use super::*;

impl Legalizer<'_> {
    pub(super) fn set_jump(&mut self, buffer: Val) -> Option<Val> {
        self.is_legal(Op::SetJump, Ty::I32).then(|| {
            (self.b.func.frame_pointer, self.b.func.returns_twice) = (true, true);
            let buffer = self.address_in(buffer);
            Val::single(Type::I32, self.b.append(Op::SetJump, Ty::I32, &[buffer]))
        })
    }

    pub(super) fn long_jump(&mut self, buffer: Val) -> Option<Val> {
        self.is_legal(Op::LongJump, Ty::None).then(|| {
            let buffer = self.address_in(buffer);
            self.b.append(Op::LongJump, Ty::None, &[buffer]);
            Val::VOID
        })
    }
}
