//! The code that sets a frame up and takes it down, and the notes that tell an unwinder of both.

use super::*;
use crate::machine::FrameNote;

/// What the frame notes so far say.
#[derive(Default)]
pub struct Unwind {
    /// The canonical frame address, once it has changed.
    frame_address: Option<(Reg, i64)>,
    describes_saves: bool,
    /// How far the return address is below where the call put it.
    lowered: i64,
}

impl Expander<'_, '_> {
    fn frame_address(&self) -> (Reg, i64) {
        self.unwind.frame_address.unwrap_or(self.layout.frame_address(false))
    }

    fn describe_frame_address(&mut self, (base, offset): (Reg, i64)) {
        let old = self.frame_address();
        self.unwind.frame_address = Some((base, offset));
        if self.out.unwinds() && old != (base, offset) {
            let (number, offset) = (dwarf_number(base, self.x86.is_64_bit()), offset as i32);
            self.out.frame(if old.0 == base { FrameNote::Offset(offset) } else { FrameNote::Base(number, offset) });
        }
    }

    fn describe_saves(&mut self, saved: bool) {
        if !self.out.unwinds() || std::mem::replace(&mut self.unwind.describes_saves, saved) == saved {
            return;
        }
        for (reg, place) in self.layout.pushes().zip(2..) {
            let (number, offset) =
                (dwarf_number(reg, self.x86.is_64_bit()), -(place * self.layout.word + self.layout.growth) as i32);
            self.out.frame(if saved { FrameNote::Saved(number, offset) } else { FrameNote::Restored(number) });
        }
    }

    fn describe_return_address(&mut self, lowered: i64) {
        if std::mem::replace(&mut self.unwind.lowered, lowered) != lowered && self.out.unwinds() {
            let number = dwarf_return_address(self.x86.is_64_bit());
            self.out.frame(FrameNote::Saved(number, -(lowered + self.layout.word) as i32));
        }
    }

    /// Records that the stack grew by `bytes`.
    pub(super) fn stack_moved(&mut self, bytes: i64) {
        if let (SP, offset) = self.frame_address() {
            self.describe_frame_address((SP, offset + bytes));
        }
    }

    /// Notes follow the text and not the control flow, so each block says how it differs from the one above.
    pub(super) fn restate_frame(&mut self, framed: bool) {
        self.describe_frame_address(self.layout.frame_address(framed));
        self.describe_saves(framed);
        self.describe_return_address(self.layout.growth);
    }

    fn push(&mut self, reg: Reg) {
        self.out.push(Real::new(Opcode::Push, self.word).reg(reg));
        self.stack_moved(self.layout.word);
    }

    fn grow(&mut self, bytes: i64) {
        if bytes != 0 {
            self.with_immediate(if bytes > 0 { Opcode::Sub } else { Opcode::Add }, self.word, bytes.abs(), SP);
            self.stack_moved(bytes);
        }
    }

    fn grow_safely(&mut self, bytes: i64) {
        match self.func.probe_step.map(i64::from) {
            Some(step) if bytes > step => self.grow_by_pages(bytes, step),
            _ => self.grow(bytes),
        }
    }

    /// Makes room on entry for the arguments of the largest tail call. Below that room the frame is like any other.
    pub(super) fn lower_return_address(&mut self) {
        let Layout { growth, word, .. } = self.layout;
        if growth > 0 {
            self.unwind.frame_address = Some((SP, word));
            self.grow_safely(growth - word);
            self.out.push(Real::new(Opcode::Push, self.word).mem(Address::based(SP, growth - word)));
            self.stack_moved(word);
            self.describe_return_address(growth);
        }
    }

    /// Removes `bytes` from under the return address, which is on top of the stack, and changes no other register.
    pub(super) fn raise_return_address(&mut self, bytes: i64) {
        let Layout { growth, word, .. } = self.layout;
        if bytes > 0 {
            // `pop` computes its address after it has moved the stack pointer.
            self.out.push(Real::new(Opcode::Pop, self.word).mem(Address::based(SP, bytes - word)));
            self.stack_moved(-word);
            self.describe_return_address(growth - bytes);
            self.grow(word - bytes);
        }
    }

    pub(super) fn prologue(&mut self) {
        if self.layout.frame_pointer {
            self.push(BP);
            self.copy(BP, SP);
            self.describe_frame_address(self.layout.frame_address(true));
        }
        self.layout.saved.iter().for_each(|reg| self.push(reg));
        self.describe_saves(true);
        match self.has_one_word() {
            true => self.push(AX),
            false => self.grow_safely(self.layout.allocated),
        }
        self.realign();
        self.move_stored(true);
    }

    /// Whether the stack pointer moves by as much as a push or a pop does, which are shorter than an addition.
    fn has_one_word(&self) -> bool {
        self.func.is_optimized && self.layout.allocated == self.layout.word
    }

    pub(super) fn release(&mut self, bytes: i64) {
        self.grow(-bytes);
        self.released = bytes;
    }

    /// `push` computes its address before it moves the stack pointer.
    pub(super) fn push_argument(&mut self, push: &Plain, operands: &[Operand]) {
        self.plain(push, operands);
        self.stack_moved(self.layout.word);
        self.released -= self.layout.word;
    }

    fn realign(&mut self) {
        if let Some(align) = self.func.realign {
            self.with_immediate(Opcode::And, self.word, -(align.bytes() as i64), SP);
        }
    }

    /// Stores the vector registers that the function must preserve, or loads them again.
    fn move_stored(&mut self, stores: bool) {
        let Layout { stored, stored_size, pushed, .. } = self.layout;
        let (base, top) = self.layout.frame_address(true);
        for (reg, count) in stored.iter().zip(1..) {
            let address = Address::based(base, top - pushed - count * stored_size);
            self.move_vector(reg, address, stored_size as u32, false, stores);
        }
    }

    /// Any register may be live here, so the loop borrows one.
    fn grow_by_pages(&mut self, bytes: i64, step: i64) {
        self.push(AX);
        let (rest, (base, offset)) = (bytes - self.layout.word, self.frame_address());
        let pages = rest - rest % step;
        self.load_address(Address::based(SP, -pages), AX);
        if base == SP {
            self.describe_frame_address((AX, offset + pages));
        }
        self.probe_down_to(AX, step);
        if base == SP {
            self.describe_frame_address((SP, offset + pages));
        }
        self.out.push(Real::new(Opcode::Mov, self.word).mem(Address::based(SP, pages)).reg(AX));
        self.grow(rest % step);
    }

    /// Lowers the stack pointer to `limit`, touching the stack at least once in each `step`.
    fn probe_down_to(&mut self, limit: Reg, step: i64) {
        let (again, touch) = (self.new_label(), Real::new(Opcode::Test, self.word).reg(SP).mem(Address::based(SP, 0)));
        self.out.label(again);
        self.out.push(touch);
        self.with_immediate(Opcode::Sub, self.word, step, SP);
        self.registers(Opcode::Cmp, self.word, limit, SP);
        self.jump_if(Cond::A, again);
        self.copy(SP, limit);
        self.out.push(touch);
    }

    /// Turns the size in `reg` into the address of that much new memory, which lies above the outgoing arguments.
    pub(super) fn alloca(&mut self, reg: Reg) {
        if let Some(step) = self.func.probe_step {
            self.out.push(Real::new(Opcode::Neg, self.word).reg(reg));
            self.registers(Opcode::Add, self.word, SP, reg);
            self.probe_down_to(reg, step.into());
        } else {
            self.registers(Opcode::Sub, self.word, reg, SP);
        }
        self.realign();
        self.load_address(Address::based(SP, self.layout.slots.outgoing.into()), reg);
    }

    /// Takes the frame down, if the current block has one. It may overwrite `spare`.
    pub(super) fn epilogue(&mut self, spare: Option<Reg>) {
        if !self.mir.blocks[self.block].framed {
            return;
        }
        let Layout { word, stack_moves, pushed, allocated, .. } = self.layout;
        self.move_stored(false);
        if stack_moves {
            self.load_address(Address::based(BP, self.layout.frame_address(true).1 - pushed), SP);
        } else if let Some(spare) = spare.filter(|_| self.has_one_word()) {
            self.out.push(Real::new(Opcode::Pop, self.word).reg(spare));
            self.stack_moved(-word);
        } else {
            self.grow(-allocated);
        }
        let pushes: smallvec::SmallVec<[Reg; 8]> = self.layout.pushes().collect();
        for &reg in pushes.iter().rev() {
            self.out.push(Real::new(Opcode::Pop, self.word).reg(reg));
            self.stack_moved(-word);
        }
        self.describe_frame_address(self.layout.frame_address(false));
    }
}
