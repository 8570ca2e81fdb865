//! Renames the homes within each loop so that as many values as possible keep their register across its border.
//!
//! Pieces get their homes in order of use, so a loop and the code around it often choose differently. No piece of
//! another region overlaps one of the loop's own, so any permutation of its registers is as good a plan.

use super::Setting;
use super::liveness::Liveness;
use super::pieces::Pieces;
use crate::codegen::{Reg, RegSet};

/// Returns whether any home has changed.
pub fn align_homes(pieces: &mut Pieces, setting: Setting, live: &Liveness) -> bool {
    let housed = pieces.all.iter().zip(0..).filter(|(piece, _)| piece.home.is_some() && pieces.is_loop(piece.region));
    let mut housed: Vec<(u32, usize)> = housed.map(|(piece, index)| (piece.region, index)).collect();
    // A loop's number is above its parent's.
    housed.sort_unstable();
    let mut has_changed = false;
    for own in housed.chunk_by(|a, b| a.0 == b.0) {
        let Some(renamed) = best_names(pieces, own, setting, live) else { continue };
        own.iter()
            .for_each(|&(_, index)| pieces.all[index].home = pieces.all[index].home.map(|reg| renamed[reg.index()]));
        has_changed = true;
    }
    has_changed
}

/// The new name of each register, for the pieces of one loop. `None` if they are best left alone.
fn best_names(pieces: &Pieces, own: &[(u32, usize)], setting: Setting, live: &Liveness) -> Option<[Reg; Reg::COUNT]> {
    let (file, parent) = (setting.file, setting.flow.loops.get(own[0].0).parent);
    let home = |index: usize| pieces.all[index].home;
    let outer = |index: usize| home(pieces.find(pieces.all[index].bundle, parent)?);
    let mut pairs: Vec<(Reg, Reg)> = own.iter().filter_map(|&(_, index)| home(index).zip(outer(index))).collect();
    if pairs.iter().all(|(inner, outer)| inner == outer) {
        return None;
    }
    // What the values in each register could move to without new copies or spills.
    let (mut allowed, mut used) = ([RegSet::ALL; Reg::COUNT], RegSet::EMPTY);
    for &(_, index) in own {
        let (piece, reg) = (&pieces.all[index], home(index)?);
        let whole = &pieces.wholes[piece.bundle as usize];
        let insisted = live.fixed.across(&pieces.ranges[piece.ranges.range()]);
        let mut fits = RegSet::ALL - whole.unsuited - insisted;
        if insisted.contains(reg) && whole.wanted.is_some_and(|wanted| wanted.0 == reg) {
            fits = RegSet::EMPTY;
        } else if piece.crossings > 0.0 && file.callee_saved.contains(reg) {
            fits &= file.callee_saved;
        }
        allowed[reg.index()] &= fits | reg;
        used |= reg;
    }
    pairs.sort_unstable();
    let mut votes: Vec<_> = pairs.chunk_by(|a, b| a == b).collect();
    votes.sort_by_key(|same| (std::cmp::Reverse(same.len()), same[0].0 != same[0].1));
    // Each step swaps two names, so what has no wish of its own ends up in a register that has been given up.
    let mut renamed: [Reg; Reg::COUNT] = std::array::from_fn(|number| Reg(number as u8));
    let mut settled = RegSet::EMPTY;
    for (inner, outer) in votes.into_iter().map(|same| same[0]) {
        let holder = Reg(renamed.iter().position(|&name| name == outer)? as u8);
        let can_swap = allowed[inner.index()].contains(outer)
            && (!used.contains(holder) || allowed[holder.index()].contains(renamed[inner.index()]));
        if can_swap && !settled.contains(inner) && !settled.contains(holder) {
            renamed.swap(inner.index(), holder.index());
            settled |= inner;
        }
    }
    Some(renamed)
}
