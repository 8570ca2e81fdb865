//! Where the stack slots go, and which blocks need the frame at all.

use cranelift_entity::SecondaryMap;

use super::lir::{Block, Func, Slot};
use super::mir::*;
use super::{Goal, RegSet, table};
use crate::ir::{Align, Run};

/// The part of a frame that is the same on every target. From the stack pointer up it holds the outgoing
/// arguments, the spills, and the variables from small to large. A target adds its saved registers above.
/// Where slots are addressed from above, their order is turned round, so that the spills keep the short offsets.
pub struct Frame {
    offsets: SecondaryMap<Slot, u32>,
    /// The size of the outgoing area, a multiple of the stack's alignment.
    pub outgoing: u32,
    /// The size of all the slots, not rounded.
    pub size: u32,
    /// The registers that some instruction writes, other than by being a call.
    pub written: RegSet,
    /// The registers that calls are taken to overwrite.
    pub clobbered: RegSet,
    pub has_calls: bool,
}

impl Frame {
    /// `least_outgoing` is what the ABI makes a caller reserve for any call.
    pub fn new<O>(mir: &Mir<O>, func: &Func, call_align: Align, least_outgoing: u32, from_above: bool) -> Frame {
        let (mut written, mut clobbered, mut has_calls) = (RegSet::EMPTY, RegSet::EMPTY, false);
        for inst in mir.order.iter().flat_map(|&block| mir.insts_of(block)) {
            has_calls |=
                inst.is_call || matches!(inst.kind, Kind::Asm(index) if func.asms[index as usize].aligns_stack);
            written |= written_by(mir, inst);
            if inst.is_call {
                clobbered |= inst.clobbers;
            }
        }
        let outgoing = mir.slots[Slot::OUTGOING].size.max(if has_calls { least_outgoing } else { 0 });
        let outgoing = call_align.round_up(outgoing.into()) as u32;
        let mut slots: Vec<Slot> =
            mir.slots.keys().filter(|&slot| slot != Slot::OUTGOING && slot != Slot::INCOMING).collect();
        slots.sort_by_key(|&slot| (func.slots.is_valid(slot), mir.slots[slot].size));
        if from_above {
            slots.reverse();
        }
        let (mut offsets, mut size) = (table(mir.slots.len()), outgoing);
        for slot in slots {
            offsets[slot] = mir.slots[slot].align.round_up(size.into()) as u32;
            size = offsets[slot] + mir.slots[slot].size;
        }
        Frame { offsets, outgoing, size, written: written - func.named, clobbered: clobbered - func.named, has_calls }
    }

    /// How far above the stack pointer, as the prologue leaves it, a slot other than [`Slot::INCOMING`] starts.
    #[inline]
    pub fn offset(&self, slot: Slot) -> u32 {
        self.offsets[slot]
    }
}

#[inline]
fn written_by<O>(mir: &Mir<O>, inst: &Inst<O>) -> RegSet {
    let defs = mir.operands_of(inst).iter().filter(|operand| !operand.role.is_use());
    defs.fold(if inst.is_call { RegSet::EMPTY } else { inst.clobbers }, |set, operand| set | operand.reg)
}

/// The registers that the code writes, other than by calling.
pub(super) fn written<O>(mir: &Mir<O>) -> RegSet {
    mir.order.iter().flat_map(|&block| mir.insts_of(block)).fold(RegSet::EMPTY, |all, inst| all | written_by(mir, inst))
}

/// Whether `inst` needs the frame whatever registers it is given.
pub(super) fn always_needs_frame<O: MachineOp>(inst: &Inst<O>) -> bool {
    match inst.kind {
        Kind::Machine(op) => inst.is_call || op.needs_frame(),
        Kind::Spill(_) | Kind::Reload(_) | Kind::Asm(_) => true,
        Kind::Move { .. } | Kind::Jump | Kind::Unreachable | Kind::Marker => false,
    }
}

/// The blocks for which `needs` holds, and all that can follow them.
pub(super) fn framed_blocks<O>(mir: &Mir<O>, needs: impl Fn(Block) -> bool) -> SecondaryMap<Block, bool> {
    let mut framed = table::<Block, bool>(mir.blocks.len());
    let mut pending = Vec::new();
    for &block in &mir.order {
        if !framed[block] && needs(block) {
            pending.push(block);
        }
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut framed[block], true) {
                pending.extend(mir.blocks[block].successors.iter().map(|edge| edge.block));
            }
        }
    }
    framed
}

/// Whether the code uses a slot, or outside inline assembly writes one of the `saved` registers.
pub(super) fn is_needed<O>(mir: &Mir<O>, saved: RegSet) -> bool {
    let mut own =
        mir.order.iter().flat_map(|&block| mir.insts_of(block)).filter(|inst| !matches!(inst.kind, Kind::Asm(_)));
    mir.slots.values().any(|slot| slot.size > 0) || own.any(|inst| written_by(mir, inst).intersects(saved))
}

/// Prologues past this many cost more in size than they save.
const MAX_PROLOGUES: usize = 4;

/// Sets `framed` and `opens_frame`. With `shrink`, paths that return without needing the frame never set it up.
/// `saved` holds the registers that the prologue would have to save.
pub(super) fn place_prologues<O: MachineOp>(mir: &mut Mir<O>, saved: RegSet, shrink: bool, goal: Goal) {
    let frame_all = |mir: &mut Mir<O>| {
        mir.blocks.values_mut().for_each(|block| block.framed = true);
        mir.blocks[Block::ENTRY].opens_frame = true;
    };
    if !shrink {
        return frame_all(mir);
    }
    let needs = |inst: &Inst<O>| {
        always_needs_frame(inst)
            || written_by(mir, inst).intersects(saved)
            || mir.operands_of(inst).iter().any(|operand| matches!(operand.role, Role::InSlot(_)))
    };
    let framed = framed_blocks(mir, |block| mir.insts_of(block).iter().any(needs));
    let bare = || mir.order.iter().copied().filter(|&block| !framed[block]);
    let returns = |block: Block| mir.blocks[block].successors.is_empty();
    let mut openings: Vec<(Block, Block, usize)> = Vec::new();
    for from in bare() {
        let edges = mir.blocks[from].successors.iter().enumerate().filter(|(_, edge)| framed[edge.block]);
        openings.extend(edges.map(|(index, edge)| (edge.block, from, index)));
    }
    openings.sort_unstable();
    let same_target = |a: &(Block, Block, usize), b: &(Block, Block, usize)| a.0 == b.0;
    if !bare().any(returns)
        || openings.chunk_by(same_target).count() > if goal == Goal::Fast { MAX_PROLOGUES } else { 1 }
        || !mir.labels.is_empty()
    {
        return frame_all(mir);
    }
    mir.blocks.iter_mut().for_each(|(block, data)| data.framed = framed[block]);
    for edges in openings.chunk_by(same_target) {
        let opener = mir.blocks.next_key();
        let mut frequency = 0.0;
        for &(_, from, index) in edges {
            let edge = &mut mir.blocks[from].successors[index];
            frequency += edge.frequency;
            edge.block = opener;
        }
        let origin = mir.insts_of(edges[0].0)[0].origin;
        let insts = Run::push(&mut mir.insts, [Inst::new(Kind::Jump, Run::default(), origin)]);
        let successors = [Successor { block: edges[0].0, args: Run::default(), frequency }].into_iter().collect();
        mir.order.push(mir.blocks.push(MirBlock {
            insts,
            successors,
            frequency,
            framed: true,
            opens_frame: true,
            ..MirBlock::default()
        }));
    }
}
