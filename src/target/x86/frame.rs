//! The stack frame: where everything in it is.
//!
//! From the top: the return address, the frame pointer if there is one, the saved registers, then the slots.
//! Only arguments are pushed after the prologue, so without a frame pointer slots are addressed from the stack pointer.
//! Where a tail call has more stack arguments than the function, the return address first moves down to make room.
//! Realigning moves only the stack pointer, and with it the outgoing arguments.

use super::config::X86;
use super::features::Level;
use super::inst::*;
use super::registers::*;
use crate::codegen::lir::{Func, Slot};
use crate::codegen::mir::{Inst, Kind, Mir};
use crate::codegen::{Frame, Reg, RegSet};

/// What a function that calls nothing may use below the stack pointer, on x86-64.
const RED_ZONE: i64 = 128;

/// Where everything in one frame is.
pub struct Layout {
    pub slots: Frame,
    pub word: i64,
    /// The registers that the prologue pushes, besides the frame pointer.
    pub saved: RegSet,
    /// The vector registers that it stores just below those, and the size of each.
    pub stored: RegSet,
    pub stored_size: i64,
    pub frame_pointer: bool,
    /// Whether the stack pointer may be elsewhere than where the prologue left it.
    pub stack_moves: bool,
    /// The bytes between the incoming arguments and the return address.
    pub growth: i64,
    /// The bytes from the incoming arguments down to the last pushed register.
    pub pushed: i64,
    /// The bytes below those that the slots take, with padding.
    slot_area: i64,
    /// How much of that the stack pointer moves over. The rest is in the red zone.
    pub allocated: i64,
}

/// What the calls really overwrite. The allocator counts on no callee to keep more than the usual registers.
fn lost_in_calls(mir: &Mir<Instruction>, func: &Func) -> RegSet {
    let calls = mir.order.iter().flat_map(|&block| mir.insts_of(block)).filter(|inst| inst.is_call);
    calls.fold(RegSet::EMPTY, |lost, inst| match inst.kind {
        Kind::Machine(Instruction::Call(_, id)) if func.preserved == func.saving.keeps => {
            lost | (inst.clobbers - func.calls[id].saving.keeps)
        }
        _ => lost | inst.clobbers,
    })
}

impl Layout {
    pub fn new(x86: &X86, mir: &Mir<Instruction>, func: &Func) -> Layout {
        let slots = Frame::new(mir, func, x86.call_align, 0, func.frame_pointer && func.is_optimized);
        let (word, frame_pointer) = (i64::from(x86.word.bytes()), func.frame_pointer);
        let written =
            slots.written | if func.saving.keeps.is_empty() { slots.clobbered } else { lost_in_calls(mir, func) };
        let kept = (written & x86.kept_by(func)) - if frame_pointer { BP.into() } else { RegSet::EMPTY };
        let (saved, stored) = (kept - XMM, kept & XMM);
        let stored_size =
            if x86.features().level() >= Level::Avx && !(stored - func.saving.keeps).is_empty() { 32 } else { 16 };
        let growth = i64::from(func.argument_growth);
        let pushed = growth + word * i64::from(1 + saved.len() + u32::from(frame_pointer));
        let moves = |inst: &Inst<Instruction>| {
            matches!(inst.kind, Kind::Machine(Instruction::Alloca | Instruction::SetStackPointer) | Kind::Asm(_))
        };
        let stack_moves = frame_pointer && (func.realign.is_some() || mir.insts.iter().any(moves));
        let is_leaf = !slots.has_calls && !stack_moves && func.asms.is_empty();
        let needed = mir.slots.values().map(|slot| slot.align).max().filter(|_| is_leaf);
        let align = needed.unwrap_or(x86.call_align).bytes().max(word as u64);
        let above = pushed + stored_size * i64::from(stored.len());
        let slot_area = (above as u64 + u64::from(slots.size)).next_multiple_of(align) as i64 - pushed;
        // Microsoft's convention, the one that keeps more registers, has no red zone.
        let has_red_zone = x86.is_64_bit() && !func.no_red_zone && func.saving.keeps.is_empty();
        let red_zone = if is_leaf && has_red_zone { RED_ZONE } else { 0 };
        Layout {
            slots,
            word,
            saved,
            stored,
            stored_size,
            frame_pointer,
            stack_moves,
            growth,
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
    pub fn frame_address(&self, framed: bool) -> (Reg, i64) {
        match framed {
            false => (SP, self.growth + self.word),
            true if self.frame_pointer => (BP, self.growth + 2 * self.word),
            true => (SP, self.pushed + self.allocated),
        }
    }

    /// The registers that the prologue pushes, in order.
    pub fn pushes(&self) -> impl Iterator<Item = Reg> + use<> {
        self.frame_pointer.then_some(BP).into_iter().chain(self.saved.iter())
    }
}
