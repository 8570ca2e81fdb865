//! Leaving several calls at once: `longjmp`, and exceptions with the landing pads of the Itanium C++ ABI.

use std::rc::Rc;

use super::fault::{Fault, FaultKind, Flow, Halt, known};
use super::machine::{Frame, Machine};
use super::step::{Clause, Landing, Step, type_id};
use super::value::{Scalar, Slot};
use crate::ir::ApInt;

/// What `setjmp` writes: four words of four bytes.
const WORDS: u64 = 4;

fn landing_of(frame: &Frame) -> Option<&Landing> {
    if let Step::Call(call) = &frame.code.steps[frame.pc as usize] { call.landing.as_ref() } else { None }
}

impl Machine<'_> {
    pub(super) fn set_jump(&mut self, buffer: Slot) -> Flow<()> {
        let Some(frame) = self.frames.last() else { return Fault::undefined("no function is running").into() };
        let words: [u64; WORDS as usize] =
            [self.frames.len() as u64, frame.serial, frame.pc.into(), self.stack_objects.len() as u64];
        (0..).zip(words).try_for_each(|(index, word)| self.memory.set_word(buffer.plus(4 * index), 4, Slot::of(word)))
    }

    pub(super) fn long_jump(&mut self, buffer: Slot, value: i32) -> Flow<Halt> {
        let word = |index: u64| known(self.memory.word(buffer.plus(4 * index), 4)?, "the buffer");
        let (count, serial, pc, objects) = (word(0)? as usize, word(1)?, word(2)? as usize, word(3)? as usize);
        let frame = count
            .checked_sub(1)
            .and_then(|depth| self.frames.get(depth))
            .filter(|frame| frame.serial as u32 == serial as u32);
        let code = frame.filter(|frame| frame.older_objects <= objects).map(|frame| Rc::clone(&frame.code));
        let Some(Step::Call(call)) = code.as_ref().and_then(|code| code.steps.get(pc)) else {
            return Fault::undefined("the buffer is not that of a `setjmp` in a function that is still running").into();
        };
        self.release_objects(objects);
        self.leave_to(count - 1);
        self.frame().pc = pc as u32;
        let width = self.module.types.layout().scalar_bits(call.result.ty).max(1);
        self.finish_call(call, &Scalar::of(ApInt::signed(width, if value == 0 { 1 } else { value.into() })).slots());
        Ok(Halt::Unwind(count - 1))
    }

    fn leave_to(&mut self, depth: usize) {
        while self.frames.len() > depth + 1 {
            self.pop_frame();
        }
    }

    /// What tells the code at `landing` which of its clauses takes `exception`, if one does.
    fn selector(&mut self, landing: &Landing, exception: Slot) -> Flow<Option<u64>> {
        for clause in &landing.clauses {
            match clause {
                &Clause::Catch(ty) if self.is_caught_as(exception, ty)? => return Ok(Some(type_id(ty))),
                Clause::Catch(_) => {}
                Clause::Filter(allowed) => {
                    if !allowed
                        .iter()
                        .try_fold(false, |any, &ty| Ok::<bool, Halt>(any || self.is_caught_as(exception, ty)?))?
                    {
                        return Ok(Some(u32::MAX.into()));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Starts an exception. If nothing catches it, no cleanup runs, and the call stack is still there to be shown.
    pub(super) fn throw(&mut self, exception: Slot) -> Flow<Halt> {
        for depth in (0..self.frames.len()).rev() {
            let Some(landing) = landing_of(&self.frames[depth]).cloned() else { continue };
            if landing.pad.is_none() || self.selector(&landing, exception)?.is_some() {
                return self.unwind(exception);
            }
        }
        uncaught().into()
    }

    /// Takes an exception to the next landing pad that wants it.
    pub(super) fn unwind(&mut self, exception: Slot) -> Flow<Halt> {
        known(exception, "the exception")?;
        for depth in (0..self.frames.len()).rev() {
            let Some(landing) = landing_of(&self.frames[depth]).cloned() else { continue };
            let Some(selector) = self.selector(&landing, exception)?.or(landing.is_cleanup.then_some(0)) else {
                continue;
            };
            self.leave_to(depth);
            let Some(pad) = landing.pad else {
                return Fault::unavailable("irc-run can unwind only to a `landingpad { ptr, i32 }`").into();
            };
            self.frame().regs[pad as usize..][..2].copy_from_slice(&[exception, Slot::of(selector)]);
            return self.follow(landing.edge).map(|()| Halt::Unwind(depth));
        }
        uncaught().into()
    }
}

fn uncaught() -> Fault {
    Fault::new(FaultKind::ABORT, "nothing catches the exception")
}
