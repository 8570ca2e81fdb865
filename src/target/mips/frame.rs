//! The O32 frame, and the code that sets it up and takes it down.
//!
//! From the stack pointer up: the shared [`Frame`], the saved `$gp`, the saved float registers, the saved integer
//! ones, and `$ra`. A frame pointer, where there is one, equals the stack pointer as the prologue leaves it.

use super::Mips;
use super::expand::Expander;
use super::inst::Opcode::{Addiu, Addu, Ldc1, Lw, Move, Sdc1, Sw};
use super::inst::{Cfi, Imm, Instr, Op, is_short};
use super::registers::*;
use crate::codegen::lir::{Func, Slot};
use crate::codegen::mir::Mir;
use crate::codegen::{Frame, Isa, Reg, RegSet};

/// A caller always leaves room for the four argument registers.
const HOME_AREA: u32 = 16;

pub struct MipsFrame {
    pub slots: Frame,
    pub size: u32,
    saved: RegSet,
    /// Where `$gp` is kept across calls that may change it.
    pub gp_offset: u32,
    pub has_pointer: bool,
}

fn size_of(reg: Reg) -> u32 {
    if FLOATS.contains(reg) { 8 } else { 4 }
}

impl MipsFrame {
    pub fn new(mips: &Mips, mir: &Mir<Op>, func: &Func) -> MipsFrame {
        let slots = Frame::new(mir, func, mips.stack_align(), HOME_AREA);
        let mut saved = slots.written & (CALLEE_SAVED | RA);
        saved |= if slots.has_calls { RA.into() } else { RegSet::EMPTY };
        saved |= if func.frame_pointer { RegSet::of(&[FP, RA]) } else { RegSet::EMPTY };
        let gp_offset = slots.size.next_multiple_of(4);
        let below = gp_offset + if slots.has_calls && mips.pic { 4 } else { 0 };
        let floats = (saved & FLOATS).len();
        let size = (below.next_multiple_of(if floats > 0 { 8 } else { 4 }) + 8 * floats + 4 * (saved - FLOATS).len())
            .next_multiple_of(8);
        MipsFrame { slots, size, saved, gp_offset, has_pointer: func.frame_pointer }
    }

    /// Each saved register, and how far below the caller's stack pointer it is.
    fn saves(&self) -> impl Iterator<Item = (Reg, u32)> + use<> {
        let integers = self.saved - FLOATS;
        let top = 4 * integers.len();
        let floats = (self.saved & FLOATS).iter().zip((1..).map(move |count| top.next_multiple_of(8) + 8 * count));
        integers.iter().zip((0..).map(move |count| top - 4 * count)).chain(floats)
    }

    /// The register that the frame's own slots are addressed from.
    pub fn base(&self) -> Reg {
        if self.has_pointer { FP } else { SP }
    }

    /// The base register and offset of `slot`, in a block that is `framed` or not.
    #[inline]
    pub fn locate(&self, slot: Slot, framed: bool) -> (Reg, i32) {
        match slot {
            Slot::OUTGOING => (SP, 0),
            Slot::INCOMING if framed => (self.base(), self.size as i32),
            Slot::INCOMING => (SP, 0),
            _ => (self.base(), self.slots.offset(slot) as i32),
        }
    }

    /// Where the return address is saved, if it is.
    pub fn return_address(&self) -> Option<i32> {
        self.saved.contains(RA).then(|| self.size as i32 - 4)
    }
}

impl Expander<'_> {
    fn cfi(&mut self, directive: Cfi) {
        self.code.instrs.push(Instr::note(super::inst::Opcode::Cfi, Imm::Cfi(directive)));
    }

    /// Returns the instruction that moves the stack pointer, having emitted what it needs.
    fn stack_adjustment(&mut self, bytes: i32) -> Instr {
        if is_short(bytes.into()) {
            return self.instr(Addiu, &[SP, SP], Imm::Int(bytes));
        }
        self.load_int(AT, bytes);
        self.instr(Addu, &[SP, SP, AT], Imm::None)
    }

    pub(super) fn prologue(&mut self) {
        let size = self.code.frame.size;
        if size == 0 {
            return;
        }
        let adjustment = self.stack_adjustment(-(size as i32));
        self.code.instrs.push(adjustment);
        self.cfi(Cfi::Base(SP, size));
        for (reg, depth) in self.code.frame.saves() {
            self.frame_access(if size_of(reg) == 8 { Sdc1 } else { Sw }, reg, SP, (size - depth) as i32);
        }
        if self.code.frame.has_pointer {
            self.push(Move, &[FP, SP], Imm::None);
        }
        self.describe_frame(true, self.code.frame.has_pointer);
        if self.mips.pic && self.code.frame.slots.has_calls {
            self.frame_access(Sw, GP, SP, self.code.frame.gp_offset as i32);
        }
    }

    /// Tells the unwinder that the frame is set up, or that it is not. Its base may be known already.
    pub(super) fn describe_frame(&mut self, framed: bool, with_base: bool) {
        let frame = &self.code.frame;
        if with_base && frame.size > 0 {
            self.cfi(if framed { Cfi::Base(frame.base(), frame.size) } else { Cfi::Base(SP, 0) });
        }
        for (reg, depth) in self.code.frame.saves() {
            self.cfi(if framed { Cfi::Saved(reg, depth) } else { Cfi::Restored(reg) });
        }
    }

    /// Restores the saved registers, and returns the last step, which belongs in the delay slot.
    pub(super) fn epilogue(&mut self) -> Option<Instr> {
        let size = Some(self.code.frame.size).filter(|&size| size > 0 && self.framed)?;
        if self.code.frame.has_pointer {
            self.push(Move, &[SP, FP], Imm::None);
            self.cfi(Cfi::Base(SP, size));
        }
        for (reg, depth) in self.code.frame.saves() {
            self.frame_access(if size_of(reg) == 8 { Ldc1 } else { Lw }, reg, SP, (size - depth) as i32);
        }
        Some(self.stack_adjustment(size as i32))
    }
}
