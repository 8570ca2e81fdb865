//! Fills delay slots, and drops the saves and restores of `$gp` that nothing needs.
//!
//! A slot takes an earlier instruction of its block if one can move there. Failing that it takes the first
//! instruction of a successor, provided that running it on the other path too changes nothing that is live.

use cranelift_entity::SecondaryMap;

use super::Mips;
use super::code::{Chunk, Code};
use super::inst::{FRAME, Form, Imm, Instr, LATE, MEMORY, Op, Opcode, Place};
use super::registers::*;
use crate::codegen::lir::Block;
use crate::codegen::mir::Mir;
use crate::codegen::{Dialect, RegSet, table};

/// How many instructions back the search for a filler goes.
pub(super) const WINDOW: usize = 10;

pub fn fill_slots(mips: &Mips, mir: &Mir<Op>, code: &mut Code) {
    let live_in = liveness(mir, code);
    // The simulators run without delay slots.
    let fills = mips.dialect == Dialect::Gnu;
    // A debugger that stops at a line of unoptimised code must find the stores of the lines before it done.
    let pinned = if mips.optimize { RegSet::EMPTY } else { MEMORY.into() };
    let (mut restores_gp, mut uses_gp) = (false, code.is_long);
    for chunk in &mut code.chunks {
        let live_out =
            mir.blocks[chunk.block].successors.iter().fold(RegSet::EMPTY, |set, edge| set | live_in[edge.block]);
        restores_gp |= mips.pic && drop_dead_restores(chunk, &mut code.instrs, code.is_long || live_out.contains(GP));
    }
    for chunk in &mut code.chunks {
        let mut end = chunk.body.start as usize;
        for index in chunk.body.range() {
            let instr = code.instrs[index];
            if !(instr.opcode == Opcode::Sw && instr.regs[0] == GP && !restores_gp) {
                uses_gp |= instr.reads.contains(GP);
                code.instrs[end] = instr;
                end += 1;
            }
            if fills && instr.opcode == Opcode::Nop && code.instrs[end - 2].writes.contains(RA) {
                let (before, call) =
                    (&mut code.instrs[chunk.body.start as usize..end - 1], end - 2 - chunk.body.start as usize);
                end -=
                    usize::from(take_earlier(before, call, pinned).inspect(|&filler| before[call] = filler).is_some());
            }
        }
        chunk.body.len = end as u32 - chunk.body.start;
        if let Some(exit) = chunk.exits.first_mut().filter(|exit| fills && exit.slot.is_none()) {
            exit.slot = take_for(&mut code.instrs[chunk.body.range()], &exit.transfer, pinned);
            chunk.body.len -= u32::from(exit.slot.is_some());
        }
    }
    code.needs_gp = mips.pic && uses_gp;
    if fills && mips.optimize {
        fill_from_successors(mir, code, &live_in);
    }
}

/// The registers that are live into each block.
fn liveness(mir: &Mir<Op>, code: &Code) -> SecondaryMap<Block, RegSet> {
    let summary = |chunk: &Chunk| {
        let exits = chunk.exits.iter().flat_map(|exit| exit.slot.iter().chain([&exit.transfer]));
        let instrs = code.instrs[chunk.body.range()].iter().chain(exits);
        instrs.fold((RegSet::EMPTY, RegSet::EMPTY), |(read, written), instr| {
            (read | (instr.reads - written), written | instr.writes)
        })
    };
    let mut live_in = table(mir.blocks.len());
    if code.chunks.len() == 1 && mir.blocks[Block::ENTRY].successors.is_empty() {
        return live_in;
    }
    let summaries: Vec<(RegSet, RegSet)> = code.chunks.iter().map(summary).collect();
    // Deeply tangled code converges slowly. There, everything counts as live.
    for _ in 0..24 {
        let mut changed = false;
        for (chunk, &(read, written)) in code.chunks.iter().zip(&summaries).rev() {
            let live_out =
                mir.blocks[chunk.block].successors.iter().fold(RegSet::EMPTY, |set, edge| set | live_in[edge.block]);
            let live = read | (live_out - written);
            changed |= std::mem::replace(&mut live_in[chunk.block], live) != live;
        }
        if !changed {
            return live_in;
        }
    }
    SecondaryMap::with_default(RegSet::ALL)
}

/// Returns whether any restore is left.
fn drop_dead_restores(chunk: &mut Chunk, instrs: &mut [Instr], is_live_out: bool) -> bool {
    let mut is_live = is_live_out || chunk.exits.iter().any(|exit| exit.transfer.reads.contains(GP));
    let (mut start, mut restores) = (chunk.body.range().end, false);
    for index in chunk.body.range().rev() {
        let instr = instrs[index];
        let is_restore = instr.opcode == Opcode::Lw && instr.regs[0] == GP;
        if is_live || !is_restore {
            restores |= is_restore;
            start -= 1;
            instrs[start] = instr;
        }
        is_live = instr.reads.contains(GP) || is_live && !instr.writes.contains(GP);
    }
    chunk.body = crate::ir::Run::since(start, &instrs[..chunk.body.range().end]);
    restores
}

/// Whether `instr` is one machine instruction that may stand in a delay slot.
fn is_movable(instr: &Instr) -> bool {
    use Opcode::*;
    !matches!(instr.opcode.form(), Form::Transfer(_) | Form::Note)
        && !matches!(instr.opcode, Nop | Sync | Break | Teq | Ll | Sc | Rdhwr | RdhwrCycles | Cfc1 | Ctc1 | La)
}

/// Takes a filler for the call at `instrs[call]`, closing the gap, so that the call moves down by one.
fn take_earlier(instrs: &mut [Instr], call: usize, pinned: RegSet) -> Option<Instr> {
    let transfer = instrs[call];
    let filler = take_for(&mut instrs[..call], &transfer, pinned)?;
    instrs[call - 1] = transfer;
    Some(filler)
}

/// Takes from `instrs` one that can run after the rest and after `transfer` has read its registers, and that writes
/// nothing `pinned`. The others close up, which leaves the last place unused.
fn take_for(instrs: &mut [Instr], transfer: &Instr, pinned: RegSet) -> Option<Instr> {
    let is_call = transfer.writes.contains(RA);
    let own = Instr::new(transfer.opcode, &transfer.regs, Imm::None, None.into());
    let (mut read, mut written) = (own.reads, if is_call { RA.into() } else { RegSet::EMPTY });
    for index in (instrs.len().saturating_sub(WINDOW)..instrs.len()).rev() {
        let instr = instrs[index];
        if instr.opcode == Opcode::BeginCall {
            continue;
        }
        if !is_movable(&instr) && instr.opcode != Opcode::Teq || index > 0 && instrs[index - 1].has_delay_slot() {
            return None;
        }
        if is_movable(&instr)
            && !instr.writes.intersects(read | written | pinned | SP | LATE)
            && !instr.reads.intersects(written)
        {
            instrs[index..].rotate_left(1);
            return Some(instr);
        }
        read |= instr.reads;
        written |= instr.writes;
    }
    None
}

fn fill_from_successors(mir: &Mir<Op>, code: &mut Code, live_in: &SecondaryMap<Block, RegSet>) {
    let mut place = table::<Block, u32>(mir.blocks.len());
    let mut ways_in = table::<Block, u32>(mir.blocks.len());
    for (chunk, index) in code.chunks.iter().zip(0..) {
        place[chunk.block] = index;
        mir.blocks[chunk.block].successors.iter().for_each(|edge| ways_in[edge.block] += 1);
    }
    mir.labels.iter().for_each(|&(_, block)| ways_in[block] += 2);
    for index in 0..code.chunks.len() {
        for number in 0..code.chunks[index].exits.len() {
            let (exit, successors) =
                (code.chunks[index].exits[number], &mir.blocks[code.chunks[index].block].successors);
            let (None, Imm::Address(_, Place::Block(target), _)) = (exit.slot, exit.transfer.imm) else { continue };
            let first = |block: Block| {
                code.instrs[code.chunks[place[block] as usize].body.range()].first().copied().filter(is_leading)
            };
            let source = if exit.transfer.opcode == Opcode::B {
                first(target).map(|_| target)
            } else {
                let (taken, other) = if successors[0].block == target {
                    (successors[0], successors[1])
                } else {
                    (successors[1], successors[0])
                };
                let offers = |from: Block, bypassed: Block| {
                    first(from).is_some_and(|instr| is_harmless(&instr, live_in[bypassed]))
                };
                let from_target = offers(target, other.block);
                let from_other = ways_in[other.block] == 1 && offers(other.block, target);
                if from_other && (!from_target || other.frequency > taken.frequency) {
                    Some(other.block)
                } else {
                    from_target.then_some(target)
                }
            };
            let Some(source) = source else { continue };
            let filler = first(source);
            let donor = &mut code.chunks[place[source] as usize];
            if ways_in[source] == 1 {
                (donor.body.start, donor.body.len) = (donor.body.start + 1, donor.body.len - 1);
            } else {
                donor.has_second_entry = true;
                code.chunks[index].exits[number].transfer.imm = Imm::at(Place::Second(target));
            }
            code.chunks[index].exits[number].slot = filler;
        }
    }
}

/// Whether `instr` may run ahead of its block. A long branch needs `$at` and `$gp` for itself.
fn is_leading(instr: &Instr) -> bool {
    is_movable(instr) && !instr.writes.intersects(RegSet::of(&[AT, SP, LATE]))
}

/// Whether running `instr` on a path where `live` is needed can neither fault nor change the outcome.
fn is_harmless(instr: &Instr, live: RegSet) -> bool {
    let may_fault = instr.reads.contains(MEMORY) && instr.regs[1] != SP;
    // Arithmetic on floats would raise exception flags.
    let is_float = instr.writes.intersects(FLOATS)
        && !matches!(instr.opcode, Opcode::MovD | Opcode::Mtc1 | Opcode::Ldc1 | Opcode::Lwc1);
    !may_fault && !is_float && !instr.writes.intersects(live | MEMORY | FRAME | super::inst::CONDITION)
}
