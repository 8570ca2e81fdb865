//! Promotes stack slots that are only loaded and stored whole to SSA values.
//!
//! Phis go at the iterated dominance frontier of the stores, one walk in dominator order renames, and the phis that no
//! load needs are dropped again. The phis can be as many as the slots times the blocks, so past a budget the slots that
//! need many stay in memory.

use smallvec::SmallVec;

use crate::analysis::{Dominators, Graph};
use crate::edit::{Editor, Home};
use crate::ir::*;
use crate::opt::{Context, cfg, limits};

/// A promotable `alloca`.
struct Slot<'f> {
    alloca: Inst,
    ty: Type,
    /// The blocks that store to it, in reverse postorder.
    stores: SmallVec<[u32; 4]>,
    /// The blocks that load it before any store.
    exposed: SmallVec<[u32; 4]>,
    /// The variables that live in it.
    homes: Vec<Home<'f>>,
    /// The values that it has held on the way to the current block, each with the block that stored it.
    held: SmallVec<[(u32, Value); 2]>,
}

impl Slot<'_> {
    fn may_need_phis(&self, graph: &Graph) -> bool {
        !self.exposed.is_empty() && self.stores.last().is_some_and(|&last| last != graph.order()[0])
    }
}

type Frontier = SmallVec<[u32; 4]>;

/// The search for the blocks that need phis.
struct Placement<'a> {
    graph: &'a Graph,
    dominators: &'a Dominators,
    frontiers: &'a [Frontier],
    /// For each block, the `alloca` of the last slot that was given a phi there.
    last: Vec<Option<Inst>>,
    /// The `alloca` and the block of each phi.
    places: Vec<(Inst, u32)>,
}

impl Placement<'_> {
    /// Adds the places for `slot`, unless that takes more than `steps`. If its first store comes before every load, it
    /// is dead outside the blocks that this dominates.
    fn add(&mut self, slot: &Slot, steps: &mut usize) -> Option<()> {
        let below = |top: u32, node: u32| top != node && self.dominators.dominates(top, node);
        let scope = slot.stores.first().filter(|&&top| slot.exposed.iter().all(|&node| below(top, node)));
        let mut pending = slot.stores.clone();
        while let Some(node) = pending.pop() {
            let frontier = &self.frontiers[node as usize];
            *steps = steps.checked_sub(frontier.len())?;
            for &join in frontier.iter().filter(|&&join| scope.is_none_or(|&top| below(top, join))) {
                if self.last[join as usize].replace(slot.alloca) != Some(slot.alloca) {
                    *steps = steps.checked_sub(self.graph.predecessors(join).len())?;
                    self.places.push((slot.alloca, join));
                    pending.push(join);
                }
            }
        }
        Some(())
    }
}

struct Promoter<'a, 'f> {
    function: &'a mut Editor<'f>,
    dominators: &'a Dominators,
    slots: Vec<Slot<'f>>,
    /// For each promoted `alloca`, its index in `slots`.
    slot_of: Vec<Option<u32>>,
    /// For each block, the phis made for it, with their slots and their operands so far.
    phis: Vec<Vec<(u32, Inst, Vec<Value>)>>,
}

pub fn run(cx: &mut Context) {
    let (mut slot_of, mut count) = (Vec::new(), 0);
    for alloca in cx.editor.insts_of(cx.editor.entry()).filter(|&inst| is_promotable(&cx.editor, inst)) {
        slot_of.resize(cx.editor.insts.len(), None);
        slot_of[alloca.as_u32() as usize] = Some(0);
        count += 1;
    }
    if slot_of.is_empty() {
        return;
    }
    cfg::remove_unreachable(cx);
    let (graph, dominators, first_new) = (cx.editor.graph(), cx.editor.dominators(), cx.editor.insts.len());
    let mut promoter = Promoter {
        phis: vec![Vec::new(); cx.editor.blocks.len()],
        function: &mut cx.editor,
        dominators: &dominators,
        slots: Vec::with_capacity(count),
        slot_of,
    };
    promoter.find_accesses(&graph);
    let places = promoter.plan_phis(&graph);
    promoter.slots.iter_mut().for_each(|slot| slot.homes = promoter.function.take_homes(slot.alloca));
    promoter.create_phis(&places);
    let mut loaded = Vec::new();
    for node in cfg::dominator_order(&graph, &dominators) {
        promoter.rename(node, &graph, &mut loaded);
    }
    let promoted = promoter.slots.len();
    let phis = promoter.finish(loaded, first_new);
    cx.log.count("Number of allocas promoted", promoted);
    cx.log.count("Number of phis inserted", phis);
}

/// The type of an `alloca` of one element that nothing else has a claim on.
pub fn single_element(function: &Function, inst: Inst) -> Option<Type> {
    let Op::Alloca { element, .. } = function[inst].op else { return None };
    let is_one = function.operands(inst).iter().all(|&count| function.as_int(count).is_some_and(ApInt::is_one));
    (is_one && function[inst].flags.is_empty()).then_some(element)
}

/// Whether `inst` is an `alloca` that is used only as the address of plain accesses of its own type.
pub fn is_promotable(editor: &Editor, inst: Inst) -> bool {
    let Some(element) = single_element(editor, inst) else { return false };
    editor.uses(inst.into()).all(|used| {
        let accesses = |ty: Type| ty == element && editor.facts().is_plain_access(used.user);
        match editor[used.user].op {
            Op::Load(_) => accesses(editor[used.user].ty),
            Op::Store(_) => used.index == 1 && accesses(editor.type_of(editor.operands(used.user)[0])),
            _ => editor.facts().is_lifetime_marker(used.user),
        }
    })
}

impl Promoter<'_, '_> {
    /// The slot that the last operand of `inst` addresses, which is where every user of one has it.
    fn slot_used_by(&self, inst: Inst) -> Option<usize> {
        self.slot_at(*self.function.operands(inst).last()?)
    }

    fn slot_at(&self, address: Value) -> Option<usize> {
        self.slot_of.get(address.as_inst()?.as_u32() as usize).copied().flatten().map(|slot| slot as usize)
    }

    fn find_accesses(&mut self, graph: &Graph) {
        for alloca in self.function.insts_of(self.function.entry()) {
            if let (Some(index), Some(ty)) =
                (&mut self.slot_of[alloca.as_u32() as usize], single_element(self.function, alloca))
            {
                *index = self.slots.len() as u32;
                let (stores, exposed, homes, held) = Default::default();
                self.slots.push(Slot { alloca, ty, stores, exposed, homes, held });
            }
        }
        for &node in graph.order() {
            for inst in self.function.insts_of(Block::from_u32(node)) {
                let Some(slot) = self.slot_used_by(inst).map(|index| &mut self.slots[index]) else { continue };
                let stored = slot.stores.last() == Some(&node);
                match self.function[inst].op {
                    Op::Store(_) if !stored => slot.stores.push(node),
                    Op::Load(_) if !stored && slot.exposed.last() != Some(&node) => slot.exposed.push(node),
                    _ => {}
                }
            }
        }
    }

    /// The dominance frontiers, unless they have more than `steps` entries.
    fn frontiers(&self, graph: &Graph, mut steps: usize) -> Option<Vec<Frontier>> {
        let mut frontiers = vec![SmallVec::new(); graph.node_count()];
        for &join in graph.order().iter().filter(|&&node| graph.predecessors(node).len() > 1) {
            for &predecessor in graph.predecessors(join) {
                let mut runner = Some(predecessor);
                while let Some(node) = runner.filter(|_| runner != self.dominators.parent(join))
                    && frontiers[node as usize].last() != Some(&join)
                {
                    steps = steps.checked_sub(1)?;
                    frontiers[node as usize].push(join);
                    runner = self.dominators.parent(node);
                }
            }
        }
        Some(frontiers)
    }

    /// The `alloca` and the block of each phi. Slots that would cost too much are dropped.
    fn plan_phis(&mut self, graph: &Graph) -> Vec<(Inst, u32)> {
        let mut needy = self.slots.iter().filter(|slot| slot.may_need_phis(graph)).peekable();
        if needy.peek().is_none() {
            return Vec::new();
        }
        let mut steps = limits::PHI_STEPS + limits::PHI_STEPS_PER_INSTRUCTION * self.function.insts.len();
        let Some(frontiers) = self.frontiers(graph, steps) else {
            self.keep_slots(|slot| !slot.may_need_phis(graph));
            return Vec::new();
        };
        let (last, dominators) = (vec![None; graph.node_count()], self.dominators);
        let mut placement = Placement { graph, dominators, frontiers: &frontiers, last, places: Vec::new() };
        if needy.try_for_each(|slot| placement.add(slot, &mut steps)).is_none() {
            placement.last.fill(None);
            placement.places.clear();
            self.keep_slots(|slot| {
                let mut steps = limits::PHI_STEPS_PER_ACCESS * (slot.stores.len() + slot.exposed.len());
                let before = placement.places.len();
                let fits = !slot.may_need_phis(graph) || placement.add(slot, &mut steps).is_some();
                if !fits {
                    placement.places.truncate(before);
                }
                fits
            });
        }
        placement.places
    }

    /// Leaves in memory the slots that `keep` refuses.
    #[cold]
    fn keep_slots(&mut self, keep: impl FnMut(&Slot) -> bool) {
        self.slots.retain(keep);
        self.slot_of.fill(None);
        (0..).zip(&self.slots).for_each(|(index, slot)| self.slot_of[slot.alloca.as_u32() as usize] = Some(index));
    }

    fn create_phis(&mut self, places: &[(Inst, u32)]) {
        for &(alloca, join) in places {
            let index = self.slot_at(alloca.into()).expect("only promoted slots get phis");
            let phi = self.function.create(Op::Phi, self.slots[index].ty, &[], self.function[alloca].span);
            self.function.set_name(phi, self.function[alloca].name);
            self.phis[join as usize].push((index as u32, phi, Vec::new()));
        }
    }

    /// What a slot holds in block `node`, which is later in dominator order than any block asked about before.
    fn held(&mut self, slot: usize, node: u32) -> Value {
        let slot = &mut self.slots[slot];
        while slot.held.last().is_some_and(|&(holder, _)| !self.dominators.dominates(holder, node)) {
            slot.held.pop();
        }
        slot.held.last().map_or_else(|| self.function.pool().intern(slot.ty, Constant::Undef).into(), |held| held.1)
    }

    fn rename(&mut self, node: u32, graph: &Graph, loaded: &mut Vec<Value>) {
        let block = Block::from_u32(node);
        for &(slot, phi, _) in &self.phis[node as usize] {
            self.slots[slot as usize].held.push((node, phi.into()));
        }
        let mut next = self.function.first(block);
        while let Some(inst) = next {
            next = self.function.next(inst);
            let Some(slot) = self.slot_used_by(inst) else { continue };
            match self.function[inst].op {
                Op::Load(_) => {
                    let value = self.held(slot, node);
                    loaded.extend(self.function.operands_if(value, Op::Phi).map(|_| value));
                    self.function.replace(inst, value);
                }
                Op::Store(_) => {
                    let value = self.function.operands(inst)[0];
                    let held = &mut self.slots[slot].held;
                    held.truncate(held.len() - usize::from(held.last().is_some_and(|last| last.0 == node)));
                    held.push((node, value));
                    self.function.describe_contents(&self.slots[slot].homes, value, Position::Before(inst));
                    self.function.erase_dead(inst);
                }
                _ => self.function.erase_dead(inst),
            }
        }
        for &successor in graph.successors(node) {
            for index in 0..self.phis[successor as usize].len() {
                let value = self.held(self.phis[successor as usize][index].0 as usize, node);
                self.phis[successor as usize][index].2.extend([value, block.into()]);
            }
        }
    }

    /// Inserts the phis that the `loaded` values need, and returns how many those are.
    fn finish(mut self, mut loaded: Vec<Value>, first_new: usize) -> usize {
        let phis = std::mem::take(&mut self.phis);
        phis.iter().flatten().for_each(|(_, phi, operands)| self.function.set_operands(*phi, operands));
        let mut needed = vec![false; self.function.insts.len() - first_new];
        let place = |inst: Inst| (inst.as_u32() as usize).checked_sub(first_new);
        while let Some(value) = loaded.pop() {
            if let Some((phi, place)) = value.as_inst().and_then(|inst| Some((inst, place(inst)?)))
                && !std::mem::replace(&mut needed[place], true)
            {
                loaded.extend(self.function.operands(phi));
            }
        }
        for (block, phis) in self.function.blocks.keys().zip(&phis).filter(|(_, phis)| !phis.is_empty()) {
            let kept = phis.iter().filter(|phi| place(phi.1).is_some_and(|place| needed[place]));
            let first = self.function.first(block).expect("a block has a terminator");
            kept.clone().for_each(|&(_, phi, _)| self.function.insert(phi, Position::Before(first)));
            // Each record goes ahead of those that are there already.
            if let Some(body) = self.function.past_leaders(first) {
                kept.rev().for_each(|&(slot, phi, _)| {
                    self.function.describe_contents(&self.slots[slot as usize].homes, phi.into(), body)
                });
            }
        }
        self.slots.iter().for_each(|slot| self.function.erase_dead(slot.alloca));
        needed.iter().filter(|&&needed| needed).count()
    }
}
