//! The stack frame: its layout, the code that sets it up and takes it down, and the unwind directives for both.
//!
//! From the top: the return address, the frame pointer if there is one, the saved registers, then the slots.
//! Nothing is pushed after the prologue, so without a frame pointer slots are addressed from the stack pointer.
//! Realigning moves only the stack pointer, and with it the outgoing arguments.

use super::X86;
use super::emit::Printer;
use super::features::Level;
use super::inst::*;
use super::registers::*;
use crate::codegen::lir::{Func, Slot};
use crate::codegen::mir::{Inst, Kind, Mir};
use crate::codegen::{Frame, Machine, Reg, RegSet};

/// What a function that calls nothing may use below the stack pointer, on x86-64.
const RED_ZONE: i64 = 128;

/// Where everything in one frame is.
pub struct Layout {
    slots: Frame,
    word: i64,
    /// The registers that the prologue pushes, besides the frame pointer.
    saved: RegSet,
    /// The vector registers that it stores just below those, and the size of each.
    stored: RegSet,
    stored_size: i64,
    frame_pointer: bool,
    /// Whether the stack pointer may be elsewhere than where the prologue left it.
    stack_moves: bool,
    /// The bytes from the incoming arguments down to the last pushed register.
    pushed: i64,
    /// The bytes below those that the slots take, with padding.
    slot_area: i64,
    /// How much of that the stack pointer moves over. The rest is in the red zone.
    allocated: i64,
}

impl Layout {
    pub fn new(x86: &X86, mir: &Mir<Instruction>, func: &Func) -> Layout {
        let slots = Frame::new(mir, func, x86.call_align, 0);
        let (word, frame_pointer) = (i64::from(x86.word.bytes()), func.frame_pointer);
        let written = if slots.has_calls { slots.written | x86.caller_saved() } else { slots.written };
        let kept =
            (written & (x86.callee_saved() | func.preserved)) - if frame_pointer { BP.into() } else { RegSet::EMPTY };
        let (saved, stored) = (kept - XMM, kept & XMM);
        let stored_size = if x86.features().level() >= Level::Avx { 32 } else { 16 };
        let pushed = word * i64::from(1 + saved.len() + u32::from(frame_pointer));
        let moves = |inst: &Inst<Instruction>| {
            matches!(inst.kind, Kind::Machine(Instruction::Alloca | Instruction::SetStackPointer) | Kind::Asm(_))
        };
        let stack_moves = frame_pointer && (func.realign.is_some() || mir.insts.iter().any(moves));
        let is_leaf = !slots.has_calls && !stack_moves && func.asms.is_empty();
        let needed = mir.slots.values().map(|slot| slot.align).max().filter(|_| is_leaf);
        let align = needed.unwrap_or(x86.call_align).bytes().max(word as u64);
        let above = pushed + stored_size * i64::from(stored.len());
        let slot_area = (above as u64 + u64::from(slots.size)).next_multiple_of(align) as i64 - pushed;
        let red_zone = if is_leaf && x86.is_64_bit() && !func.no_red_zone { RED_ZONE } else { 0 };
        Layout {
            slots,
            word,
            saved,
            stored,
            stored_size,
            frame_pointer,
            stack_moves,
            pushed,
            slot_area,
            allocated: (slot_area - red_zone).max(0),
        }
    }

    /// A slot's base register and offset, with the frame set up or not.
    #[inline]
    pub fn locate(&self, slot: Slot, framed: bool) -> (Reg, i64) {
        let from_arguments = match slot {
            Slot::OUTGOING => return (SP, 0),
            Slot::INCOMING => 0,
            _ => i64::from(self.slots.offset(slot)) - self.slot_area - self.pushed,
        };
        let (base, distance) = self.frame_address(framed);
        (base, distance + from_arguments)
    }

    /// The register and offset that give the address of the incoming arguments: DWARF's canonical frame address.
    #[inline]
    fn frame_address(&self, framed: bool) -> (Reg, i64) {
        match framed {
            false => (SP, self.word),
            true if self.frame_pointer => (BP, 2 * self.word),
            true => (SP, self.pushed + self.allocated),
        }
    }

    /// The registers that the prologue pushes, in order.
    fn pushes(&self) -> impl Iterator<Item = Reg> + use<> {
        self.frame_pointer.then_some(BP).into_iter().chain(self.saved.iter())
    }
}

/// What the unwind directives so far say.
pub struct Unwind {
    wanted: bool,
    /// The canonical frame address, once it has changed.
    frame_address: Option<(Reg, i64)>,
    describes_saves: bool,
}

impl Unwind {
    pub fn new(wanted: bool) -> Unwind {
        Unwind { wanted, frame_address: None, describes_saves: false }
    }
}

impl Printer<'_, '_> {
    fn frame_address(&self) -> (Reg, i64) {
        self.unwind.frame_address.unwrap_or(self.layout.frame_address(false))
    }

    fn describe_frame_address(&mut self, (base, offset): (Reg, i64)) {
        let old = self.frame_address();
        self.unwind.frame_address = Some((base, offset));
        if !self.unwind.wanted || old == (base, offset) {
            return;
        }
        if old.0 == base {
            self.out.text("\t.cfi_def_cfa_offset ");
        } else {
            self.out.text("\t.cfi_def_cfa ");
            self.whole(base).comma();
        }
        self.out.int(offset).byte(b'\n');
    }

    fn describe_saves(&mut self, saved: bool) {
        if !self.unwind.wanted || std::mem::replace(&mut self.unwind.describes_saves, saved) == saved {
            return;
        }
        for (reg, place) in self.layout.pushes().zip(2..) {
            self.out.text(if saved { "\t.cfi_offset " } else { "\t.cfi_restore " });
            self.whole(reg);
            if saved {
                self.out.text(", ").int(-place * self.layout.word);
            }
            self.end();
        }
    }

    /// Records that the stack grew by `bytes`.
    pub(super) fn stack_moved(&mut self, bytes: i64) {
        if let (SP, offset) = self.frame_address() {
            self.describe_frame_address((SP, offset + bytes));
        }
    }

    /// Directives follow the text and not the control flow, so each block says how it differs from the one above.
    pub(super) fn restate_frame(&mut self, framed: bool) {
        self.describe_frame_address(self.layout.frame_address(framed));
        self.describe_saves(framed);
    }

    fn push(&mut self, reg: Reg) {
        self.start(Opcode::Push, self.word).whole(reg).end();
        self.stack_moved(self.layout.word);
    }

    fn grow(&mut self, bytes: i64) {
        if bytes != 0 {
            self.with_immediate(if bytes > 0 { Opcode::Sub } else { Opcode::Add }, self.word, bytes.abs(), SP);
            self.stack_moved(bytes);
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
        match (self.layout.allocated, self.func.probe_step.map(i64::from)) {
            (bytes, Some(step)) if bytes > step => self.grow_by_pages(bytes, step),
            (bytes, _) => self.grow(bytes),
        }
        self.realign();
        self.move_stored(true);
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
        let (mnemonic, family) = if stored_size == 32 { ("\tvmovups\t", "%ymm") } else { ("\tmovups\t", "%xmm") };
        for (reg, count) in stored.iter().zip(1..) {
            let (name, offset) = (format!("{family}{}", reg.0 - xmm(0).0), top - pushed - count * stored_size);
            self.out.text(mnemonic);
            if stores {
                self.out.text(&name);
                self.comma().based(base, offset).end();
            } else {
                self.based(base, offset).comma().out.text(&name).byte(b'\n');
            }
        }
    }

    /// Any register may be live here, so the loop borrows one.
    fn grow_by_pages(&mut self, bytes: i64, step: i64) {
        self.push(AX);
        let (rest, (base, offset)) = (bytes - self.layout.word, self.frame_address());
        let pages = rest - rest % step;
        self.start(Opcode::Lea, self.word).based(SP, -pages).comma().whole(AX).end();
        if base == SP {
            self.describe_frame_address((AX, offset + pages));
        }
        self.probe_down_to(AX, step);
        if base == SP {
            self.describe_frame_address((SP, offset + pages));
        }
        self.start(Opcode::Mov, self.word).based(SP, pages).comma().whole(AX).end();
        self.grow(rest % step);
    }

    /// Lowers the stack pointer to `limit`, touching the stack at least once in each `step`.
    fn probe_down_to(&mut self, limit: Reg, step: i64) {
        let again = self.new_label();
        self.define_local(again);
        self.start(Opcode::Test, self.word).whole(SP).comma().based(SP, 0).end();
        self.with_immediate(Opcode::Sub, self.word, step, SP);
        self.registers(Opcode::Cmp, self.word, limit, SP);
        self.jump_to_local(Cond::A, again);
        self.copy(SP, limit);
        self.start(Opcode::Test, self.word).whole(SP).comma().based(SP, 0).end();
    }

    /// Turns the size in `reg` into the address of that much new memory, which lies above the outgoing arguments.
    pub(super) fn alloca(&mut self, reg: Reg) {
        if let Some(step) = self.func.probe_step {
            self.start(Opcode::Neg, self.word).whole(reg).end();
            self.registers(Opcode::Add, self.word, SP, reg);
            self.probe_down_to(reg, step.into());
        } else {
            self.registers(Opcode::Sub, self.word, reg, SP);
        }
        self.realign();
        let outgoing = self.layout.slots.outgoing.into();
        self.start(Opcode::Lea, self.word).based(SP, outgoing).comma().whole(reg).end();
    }

    /// Takes the frame down, if the current block has one.
    pub(super) fn epilogue(&mut self) {
        if !self.mir.blocks[self.block].framed {
            return;
        }
        let Layout { word, stack_moves, pushed, allocated, .. } = self.layout;
        self.move_stored(false);
        if stack_moves {
            self.start(Opcode::Lea, self.word).based(BP, 2 * word - pushed).comma().whole(SP).end();
        } else {
            self.grow(-allocated);
        }
        let pushes: smallvec::SmallVec<[Reg; 8]> = self.layout.pushes().collect();
        for &reg in pushes.iter().rev() {
            self.start(Opcode::Pop, self.word).whole(reg).end();
            self.stack_moved(-word);
        }
        self.describe_frame_address(self.layout.frame_address(false));
    }
}
