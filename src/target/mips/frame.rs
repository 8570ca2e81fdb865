//! The O32 frame, and the code that sets it up and takes it down.
//!
//! From the stack pointer up: the shared [`Frame`], the saved `$gp`, the saved float registers, the saved integer
//! ones, and `$ra`. A frame pointer, where there is one, equals the stack pointer as the prologue leaves it, before
//! any realignment.

use super::Mips;
use super::expand::Expander;
use super::inst::Opcode::{Addiu, Addu, Bne, Label, Ldc1, Lw, Move, Sdc1, Sll, Srl, Sw};
use super::inst::{Cfi, Imm, Instr, Op, Place, is_short};
use super::registers::*;
use crate::codegen::lir::{self, Func, Slot};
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
    /// Whether the slots move down with a realigned stack pointer, which then never moves again.
    slides: bool,
}

fn size_of(reg: Reg) -> u32 {
    if FLOATS.contains(reg) { 8 } else { 4 }
}

impl MipsFrame {
    pub fn new(mips: &Mips, mir: &Mir<Op>, func: &Func) -> MipsFrame {
        let slots = Frame::new(mir, func, mips.stack_align(), HOME_AREA, false);
        let mut saved = slots.written & (CALLEE_SAVED | RA);
        saved |= if slots.has_calls { RA.into() } else { RegSet::EMPTY };
        saved |= if func.frame_pointer { RegSet::of(&[FP, RA]) } else { RegSet::EMPTY };
        let gp_offset = slots.size.next_multiple_of(4);
        let below = gp_offset + if slots.has_calls && mips.pic { 4 } else { 0 };
        let floats = (saved & FLOATS).len();
        let size = (below.next_multiple_of(if floats > 0 { 8 } else { 4 }) + 8 * floats + 4 * (saved - FLOATS).len())
            .next_multiple_of(mips.stack_align().bytes() as u32);
        let moves = |node: &lir::Node| matches!(node.op, lir::Op::Alloca | lir::Op::SetStackPointer);
        let slides = func.realign.is_some() && !func.nodes.values().any(moves);
        let (size, saved) = if func.naked { (0, RegSet::EMPTY) } else { (size, saved) };
        MipsFrame { slots, size, saved, gp_offset, has_pointer: func.frame_pointer, slides }
    }

    /// Each saved register, and how far below the caller's stack pointer it is.
    fn saves(&self) -> impl Iterator<Item = (Reg, u32)> + use<> {
        let integers = self.saved - FLOATS;
        let top = 4 * integers.len();
        let floats = (self.saved & FLOATS).iter().zip((1..).map(move |count| top.next_multiple_of(8) + 8 * count));
        integers.iter().zip((0..).map(move |count| top - 4 * count)).chain(floats)
    }

    /// The register that the saved registers and the incoming arguments are addressed from.
    pub fn base(&self) -> Reg {
        if self.has_pointer { FP } else { SP }
    }

    /// The register that the frame's own slots are addressed from.
    pub fn slot_base(&self) -> Reg {
        if self.slides { SP } else { self.base() }
    }

    /// The base register and offset of `slot`, in a block that is `framed` or not.
    #[inline]
    pub fn locate(&self, slot: Slot, framed: bool) -> (Reg, i32) {
        match slot {
            Slot::OUTGOING => (SP, 0),
            Slot::INCOMING if framed => (self.base(), self.size as i32),
            Slot::INCOMING => (SP, 0),
            _ => (self.slot_base(), self.slots.offset(slot) as i32),
        }
    }

    /// Where `slot` is for a debugger: at a distance from a register, or else from the caller's stack pointer.
    pub fn describe(&self, slot: Slot) -> (Option<Reg>, i64) {
        let offset = i64::from(self.locate(slot, true).1);
        if self.slides && slot != Slot::INCOMING { (Some(SP), offset) } else { (None, offset - i64::from(self.size)) }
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

    /// Lowers the stack pointer by as many whole steps as `size` has, touching the stack after each. Returns the rest.
    fn probe(&mut self, size: u32, step: u32) -> u32 {
        let (whole, again) = (size - size % step, Imm::at(Place::Inner(self.code.inner_labels)));
        self.code.inner_labels += 1;
        self.add_offset(AT, SP, -(whole as i32));
        self.cfi(Cfi::Base(AT, whole));
        self.push(Label, &[], again);
        self.push(Addiu, &[SP, SP], Imm::Int(-(step as i32)));
        self.push(Bne, &[SP, AT], again);
        self.push(Sw, &[ZERO, SP], Imm::Int(0));
        self.cfi(Cfi::Base(SP, whole));
        size - whole
    }

    pub(super) fn realign(&mut self) {
        if let Some(align) = self.func.realign {
            // A signal may come at any time, so the stack pointer changes in one step.
            self.push(Srl, &[AT, SP], Imm::Int(align.log2().into()));
            self.push(Sll, &[SP, AT], Imm::Int(align.log2().into()));
        }
    }

    pub(super) fn prologue(&mut self) {
        let size = self.code.frame.size;
        if size == 0 {
            return;
        }
        // No call touches the bottom of a frame, so two frames' untouched parts can meet. Each gets half of the step.
        let step = self.func.probe_step.map(|step| step / 2).filter(|&step| size > step);
        let rest = step.map_or(size, |step| self.probe(size, step));
        let adjustment = self.stack_adjustment(-(rest as i32));
        self.code.instrs.push(adjustment);
        self.cfi(Cfi::Base(SP, size));
        for (reg, depth) in self.code.frame.saves() {
            self.frame_access(if size_of(reg) == 8 { Sdc1 } else { Sw }, reg, SP, (size - depth) as i32);
        }
        if self.code.frame.has_pointer {
            self.push(Move, &[FP, SP], Imm::None);
        }
        self.describe_frame(true, self.code.frame.has_pointer);
        self.realign();
        if self.mips.pic && self.code.frame.slots.has_calls {
            self.frame_access(Sw, GP, self.code.frame.slot_base(), self.code.frame.gp_offset as i32);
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
