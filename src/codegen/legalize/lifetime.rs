//! Lets allocas whose lifetimes never overlap share a slot.
//!
//! Only the 64 largest take part, so a set of them is one word and the time stays linear in the function.

use super::*;
use crate::ir::Intrinsic;

/// Smaller allocas are not worth a walk over the function.
const MIN_SHARED_BYTES: u64 = 16;

/// A lifetime marker: the alloca as a set of one, and whether it starts there.
type Marker = (u64, bool);

fn step(live: u64, &(alloca, starts): &Marker) -> u64 {
    if starts { live | alloca } else { live & !alloca }
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |index| set >> index & 1 != 0)
}

impl Legalizer<'_> {
    /// Gives slots to the allocas that can share them.
    pub(super) fn share_slots(&mut self, graph: &Graph) {
        let sized = |inst| Some((self.static_size(inst).filter(|&size| size >= MIN_SHARED_BYTES)?, inst));
        let mut allocas: Vec<(u64, Inst)> = self.function.insts_of(self.function.entry()).filter_map(sized).collect();
        if allocas.len() < 2 {
            return;
        }
        allocas.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
        allocas.truncate(64);
        let Some(markers) = self.markers(graph, &allocas) else { return };
        let started = markers.iter().flatten().filter(|marker| marker.1).fold(0, step);
        let overlaps = overlaps(graph, &markers);
        let mut groups: Vec<(Slot, u64)> = Vec::new();
        for index in members(started) {
            let (size, inst) = allocas[index];
            let group = groups.iter().position(|&(_, users)| users & overlaps[index] == 0).unwrap_or_else(|| {
                groups.push((self.b.create_slot(size as u32, self.cx.isa.stack_align()), 0));
                groups.len() - 1
            });
            groups[group].1 |= 1 << index;
            self.frame.shared.insert(inst, groups[group].0);
        }
    }

    /// The markers of `allocas` in each block. `None` if they do not tell the whole story: one is on an unknown
    /// pointer, or a call returns twice.
    fn markers(&self, graph: &Graph, allocas: &[(u64, Inst)]) -> Option<Vec<Vec<Marker>>> {
        let (function, mut markers) = (self.function, vec![Vec::new(); graph.node_count()]);
        for &block in graph.order() {
            for inst in function.insts_of(ir::Block::from_u32(block)).filter(|&inst| function[inst].op.call().is_some())
            {
                let callee = function.callee(inst).and_then(|callee| self.module.global(callee).signature());
                match callee.and_then(|callee| callee.intrinsic) {
                    Some(intrinsic @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
                        let marked = function.call_args(inst).last()?.as_inst()?;
                        matches!(function[marked].op, ir::Op::Alloca { .. }).then_some(())?;
                        let index = allocas.iter().position(|&(_, alloca)| alloca == marked);
                        markers[block as usize]
                            .extend(index.map(|index| (1 << index, intrinsic == Intrinsic::LifetimeStart)));
                    }
                    Some(_) => {}
                    None => {
                        let mut sets =
                            callee.map(|callee| callee.fn_attrs).into_iter().chain([self.site(inst).fn_attrs]);
                        sets.all(|set| !self.module.has_attr(set, AttrKind::ReturnsTwice)).then_some(())?;
                    }
                }
            }
        }
        Some(markers)
    }
}

/// For each alloca, those that may be alive at the same time.
fn overlaps(graph: &Graph, markers: &[Vec<Marker>]) -> [u64; 64] {
    let mut live_in = vec![0u64; graph.node_count()];
    // A block comes back only when its set grows, which happens at most 64 times.
    let mut pending: Vec<u32> = graph.order().iter().rev().copied().collect();
    while let Some(block) = pending.pop() {
        let live = markers[block as usize].iter().fold(live_in[block as usize], step);
        for &next in graph.successors(block) {
            if live & !live_in[next as usize] != 0 {
                live_in[next as usize] |= live;
                pending.push(next);
            }
        }
    }
    let mut overlaps = [0; 64];
    for (markers, mut live) in markers.iter().zip(live_in) {
        for marker in markers {
            live = step(live, marker);
            if marker.1 {
                overlaps[marker.0.trailing_zeros() as usize] |= live;
                members(live).for_each(|other| overlaps[other] |= marker.0);
            }
        }
    }
    overlaps
}
