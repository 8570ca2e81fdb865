//! Which registers and spill slots hold the values that variables are made from, found by running the allocated code
//! symbolically. A value that the program no longer needs is there until something overwrites it.

use cranelift_entity::{EntitySet, SecondaryMap};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::MAX_SWEEPS;
use crate::analysis::Graph;
use crate::codegen::lir::{Block, Slot, Ty};
use crate::codegen::mir::{Inst, Kind, MachineOp, Mir, Role, Source, Successor, VReg};
use crate::codegen::{Reg, RegSet, table};

/// Past this many, slots are no longer watched.
const MAX_FACTS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Reg(Reg),
    Slot(Slot),
}

/// The places that surely hold each value. One place may hold several, if they are equal.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Facts {
    list: Vec<(Place, VReg)>,
    /// At least the registers in `list`.
    occupied: RegSet,
}

/// What an instruction overwrites.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub regs: RegSet,
    pub slot: Option<Slot>,
}

/// The facts that an instruction makes true.
pub(super) type Gained = SmallVec<[(Place, VReg); 8]>;

impl Facts {
    /// A place that holds `vreg`: a register, if one does.
    pub fn place_of(&self, vreg: VReg) -> Option<Place> {
        self.list.iter().filter(|fact| fact.1 == vreg).map(|fact| fact.0).min()
    }

    fn values_in(&self, place: Place) -> impl Iterator<Item = VReg> {
        self.list.iter().filter(move |fact| fact.0 == place).map(|fact| fact.1)
    }

    pub fn add(&mut self, fact: (Place, VReg)) {
        match fact.0 {
            Place::Reg(reg) => self.occupied |= reg,
            Place::Slot(_) if self.list.len() >= MAX_FACTS => return,
            Place::Slot(_) => {}
        }
        self.list.push(fact);
    }

    pub fn overwrite(&mut self, Written { regs, slot }: Written) {
        if regs.intersects(self.occupied) || slot.is_some() {
            self.occupied -= regs;
            self.list.retain(|fact| match fact.0 {
                Place::Reg(reg) => !regs.contains(reg),
                Place::Slot(own) => Some(own) != slot,
            });
        }
    }
}

/// Whether `inst` is no code.
pub(super) fn is_idle<O>(mir: &Mir<O>, inst: &Inst<O>) -> bool {
    matches!(inst.kind, Kind::Marker)
        || matches!((&inst.kind, mir.operands_of(inst)), (Kind::Move { .. }, [to, from]) if to.reg == from.reg)
}

/// The symbolic machine for one function.
pub(super) struct Places<'a, O> {
    mir: &'a Mir<O>,
    wanted: EntitySet<VReg>,
    /// The wanted values that each operation gives.
    constants: HashMap<O, SmallVec<[VReg; 1]>>,
}

impl<'a, O: MachineOp> Places<'a, O> {
    /// Watches `values`, and whatever is passed to a parameter that is watched.
    pub fn new(mir: &'a Mir<O>, mut values: Vec<VReg>) -> Places<'a, O> {
        let edges = mir.order.iter().flat_map(|&block| &mir.blocks[block].successors);
        let mut passed: Vec<(VReg, VReg)> = edges.flat_map(|edge| pairs(mir, edge)).collect();
        passed.sort_unstable();
        let (mut wanted, mut constants) = (EntitySet::new(), HashMap::<O, SmallVec<_>>::new());
        while let Some(vreg) = values.pop() {
            if wanted.insert(vreg) {
                let own = passed[passed.partition_point(|pair| pair.0 < vreg)..].iter();
                values.extend(own.take_while(|pair| pair.0 == vreg).map(|pair| pair.1));
                if let Source::Constant(index) = mir.vregs[vreg].source {
                    constants.entry(mir.constants[index as usize].0).or_default().push(vreg);
                }
            }
        }
        Places { mir, wanted, constants }
    }

    /// What `inst` does, where `facts` hold before it.
    pub fn effect(&self, inst: &Inst<O>, facts: &Facts, gained: &mut Gained) -> Written {
        let (operands, mut written) = (self.mir.operands_of(inst), Written { regs: inst.clobbers, slot: None });
        let reg = |index: usize| Place::Reg(operands[index].reg);
        gained.clear();
        for def in operands.iter().filter(|operand| !operand.role.is_use()) {
            written.regs |= def.reg;
            if def.vreg != VReg::NONE && self.wanted.contains(def.vreg) {
                gained.push((Place::Reg(def.reg), def.vreg));
            }
        }
        let mut copy = |to: Place, from: Place| gained.extend(facts.values_in(from).map(|vreg| (to, vreg)));
        match inst.kind {
            Kind::Spill(slot) => {
                written.slot = Some(slot);
                copy(Place::Slot(slot), reg(0));
            }
            Kind::Reload(slot) => copy(reg(0), Place::Slot(slot)),
            Kind::Move { .. } if reg(0) == reg(1) => written.regs = RegSet::EMPTY,
            Kind::Move { narrow } => {
                copy(reg(0), reg(1));
                gained.retain(|fact| !narrow || self.mir.vregs[fact.1].ty == Ty::I32);
            }
            Kind::Machine(ref op) if matches!(operands, [only] if only.vreg == VReg::NONE && !only.role.is_use()) => {
                gained.extend(self.constants.get(op).into_iter().flatten().map(|&vreg| (reg(0), vreg)));
            }
            _ => {}
        }
        written
    }

    /// Adds what the operands of `inst` show, which was lost if one way into the code passes an undefined value.
    pub fn learn(&self, inst: &Inst<O>, facts: &mut Facts, mut report: impl FnMut(VReg)) {
        for used in self.mir.operands_of(inst).iter().filter(|used| used.role.is_use() && used.vreg != VReg::NONE) {
            let place = if let Role::InSlot(slot) = used.role { Place::Slot(slot) } else { Place::Reg(used.reg) };
            if self.wanted.contains(used.vreg) && !facts.list.contains(&(place, used.vreg)) {
                facts.add((place, used.vreg));
                report(used.vreg);
            }
        }
    }

    /// The facts at the start of each block. If `speculates`, an edge may overwrite any register that is dead.
    pub fn entries(&self, speculates: bool) -> SecondaryMap<Block, Option<Facts>> {
        let mir = self.mir;
        let successors = |block: u32| mir.blocks[Block::from_u32(block)].successors.iter();
        let graph = Graph::new(mir.blocks.len(), 0, |block| successors(block).map(|edge| edge.block.as_u32()));
        let live = speculates.then(|| live_registers(mir, &graph));
        let (mut entries, mut is_due) =
            (table::<Block, Option<Facts>>(mir.blocks.len()), vec![false; mir.blocks.len()]);
        (entries[Block::ENTRY], is_due[0]) = (Some(Facts::default()), true);
        let mut gained = Gained::new();
        for sweep in 0.. {
            if !is_due.contains(&true) {
                break;
            } else if sweep == MAX_SWEEPS {
                entries.values_mut().flatten().for_each(|facts| *facts = Facts::default());
                break;
            }
            for &block in graph.order() {
                if !std::mem::take(&mut is_due[block as usize]) || successors(block).len() == 0 {
                    continue;
                }
                let mut facts = entries[Block::from_u32(block)].clone().expect("a block is due once it is reached");
                let mut unwinding = None;
                for inst in mir.insts_of(Block::from_u32(block)) {
                    self.learn(inst, &mut facts, |_| {});
                    facts.overwrite(self.effect(inst, &facts, &mut gained));
                    gained.iter().for_each(|&fact| facts.add(fact));
                    unwinding = if inst.invoked { Some(facts.clone()) } else { unwinding };
                }
                for (index, edge) in successors(block).enumerate() {
                    let mut passed = self.pass(edge, unwinding.as_ref().filter(|_| index == 1).unwrap_or(&facts));
                    if let Some(live) = &live {
                        passed.overwrite(Written { regs: RegSet::ALL - live[edge.block], slot: None });
                    }
                    is_due[edge.block.as_u32() as usize] |= meet(&mut entries[edge.block], passed);
                }
            }
        }
        entries
    }

    /// The facts, in order, after `edge` has renamed its arguments to parameters.
    fn pass(&self, edge: &Successor, facts: &Facts) -> Facts {
        let mut passed = facts.clone();
        let renamed: SmallVec<[_; 8]> = pairs(self.mir, edge).filter(|pair| self.wanted.contains(pair.0)).collect();
        if !renamed.is_empty() {
            passed.list.retain(|fact| renamed.iter().all(|pair| pair.0 != fact.1));
        }
        for (param, arg) in renamed {
            facts.list.iter().filter(|fact| fact.1 == arg).for_each(|fact| passed.add((fact.0, param)));
        }
        passed.list.sort_unstable();
        passed.list.dedup();
        passed
    }
}

/// Keeps of `known` what `passed` says too, and tells whether that changed it.
fn meet(known: &mut Option<Facts>, passed: Facts) -> bool {
    let Some(known) = known else { return known.replace(passed).is_none() };
    let before = known.list.len();
    known.list.retain(|fact| passed.list.binary_search(fact).is_ok());
    known.list.len() != before
}

/// Each parameter that `edge` leads to, with its argument.
fn pairs<'a, O>(mir: &'a Mir<O>, edge: &Successor) -> impl Iterator<Item = (VReg, VReg)> + use<'a, O> {
    let params = &mir.values[mir.blocks[edge.block].params.range()];
    params.iter().copied().zip(mir.values[edge.args.range()].iter().copied())
}

/// The registers that are live into each block.
fn live_registers<O>(mir: &Mir<O>, graph: &Graph) -> SecondaryMap<Block, RegSet> {
    let mut live_in = table::<Block, RegSet>(mir.blocks.len());
    // Stopping early only leaves registers out, whose values are then not trusted.
    for _ in 0..MAX_SWEEPS {
        let mut has_changed = false;
        for block in graph.order().iter().rev().map(|&block| Block::from_u32(block)) {
            let mut live =
                mir.blocks[block].successors.iter().fold(RegSet::EMPTY, |all, edge| all | live_in[edge.block]);
            for inst in mir.insts_of(block).iter().rev().filter(|inst| !is_idle(mir, inst)) {
                let regs = |uses: bool| {
                    let own = mir.operands_of(inst).iter().filter(|operand| operand.role.is_use() == uses);
                    own.fold(RegSet::EMPTY, |all, operand| all | operand.reg)
                };
                live = (live - regs(false) - inst.clobbers) | regs(true);
            }
            has_changed |= std::mem::replace(&mut live_in[block], live) != live;
        }
        if !has_changed {
            break;
        }
    }
    live_in
}
