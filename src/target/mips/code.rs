//! A function's real instructions by block, between expansion and printing.

use smallvec::SmallVec;

use super::frame::MipsFrame;
use super::inst::Opcode::*;
use super::inst::{Builtin, Imm, Instr, Op, Place, Reloc};
use super::registers::*;
use crate::codegen::lir::{Block, Sym};
use crate::codegen::mir::Mir;
use crate::ir::{GlobalId, Run};

/// A branch, jump or return that ends a block, with its delay slot.
#[derive(Clone, Copy)]
pub struct Exit {
    pub transfer: Instr,
    pub slot: Option<Instr>,
}

/// One block's instructions.
pub struct Chunk {
    pub block: Block,
    /// A transfer in here, such as a call, is followed by its delay slot.
    pub body: Run,
    pub exits: SmallVec<[Exit; 2]>,
    /// Whether some branch goes to [`Place::Second`].
    pub has_second_entry: bool,
}

/// A function's instructions, by block in text order.
pub struct Code {
    pub instrs: Vec<Instr>,
    pub chunks: Vec<Chunk>,
    pub frame: MipsFrame,
    /// The function itself, if it has a local entry.
    pub local_entry: Option<GlobalId>,
    /// Whether the function must compute `$gp` on entry.
    pub needs_gp: bool,
    /// The bytes between the function's address and its first instruction.
    pub prologue_data: i32,
    /// Whether it may be too long for its branches.
    pub is_long: bool,
    /// How many [`Place::Inner`] labels are taken.
    pub inner_labels: u32,
}

impl Code {
    /// The instructions in text order with their labels, each transfer followed by its delay slot.
    pub fn flatten(&self, mir: &Mir<Op>) -> Vec<Instr> {
        let mut flat = Vec::with_capacity(self.instrs.len() + 5 * self.chunks.len() + 4);
        let label = |place: Place| Instr::note(Label, Imm::at(place));
        if self.needs_gp {
            let part = |reloc: Reloc| Imm::Address(reloc, Place::Named(Builtin::GpDisp), 0);
            let steps = [
                (Lui, [GP, ZERO, ZERO], part(Reloc::Hi)),
                (Addiu, [GP, GP, ZERO], part(Reloc::Lo)),
                (Addu, [GP, GP, T9], Imm::None),
            ];
            flat.extend(steps.map(|(opcode, regs, imm)| Instr::new(opcode, &regs, imm, None.into())));
            // `_gp_disp` counts from the `lui`, and `$t9` from the function's address.
            let mut left = self.prologue_data;
            while left > 0 {
                flat.push(Instr::new(Addiu, &[GP, GP], Imm::Int(left.min(i16::MAX.into())), None.into()));
                left -= i32::from(i16::MAX);
            }
        }
        flat.extend(self.local_entry.map(|id| label(Place::LocalEntry(id))));
        for chunk in &self.chunks {
            flat.extend(mir.labels_of(chunk.block).map(|number| label(Place::Symbol(Sym::Label(number)))));
            flat.extend(mir.blocks[chunk.block].is_target.then(|| label(Place::Block(chunk.block))));
            let (first, rest) = self.instrs[chunk.body.range()].split_at(chunk.has_second_entry.into());
            flat.extend(first.iter().copied().chain(chunk.has_second_entry.then(|| label(Place::Second(chunk.block)))));
            flat.extend_from_slice(rest);
            flat.extend(chunk.exits.iter().flat_map(|exit| [exit.transfer, exit.slot.unwrap_or_else(Instr::nop)]));
        }
        flat
    }
}
