//! Checks an allocation by running it symbolically: every use must find its value, on every path.
//!
//! It shares nothing with the allocator but the machine IR, in which operands still name their virtual registers.

use std::collections::BTreeSet;

use crate::codegen::Reg;
use crate::codegen::lir::Block;
use crate::codegen::mir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Reg(Reg),
    Slot(u32),
}

/// The places that surely hold each value. A place may hold several, if they are equal.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    by_place: BTreeSet<(Place, VReg)>,
    by_value: BTreeSet<(VReg, Place)>,
}

impl Facts {
    fn values_in(&self, place: Place) -> Vec<VReg> {
        self.by_place.range((place, VReg::from_u32(0))..=(place, VReg::NONE)).map(|fact| fact.1).collect()
    }

    fn places_of(&self, vreg: VReg) -> Vec<Place> {
        self.by_value.range((vreg, Place::Reg(Reg(0)))..=(vreg, Place::Slot(u32::MAX))).map(|fact| fact.1).collect()
    }

    fn add(&mut self, place: Place, vreg: VReg) {
        self.by_place.insert((place, vreg));
        self.by_value.insert((vreg, place));
    }

    fn remove(&mut self, place: Place, vreg: VReg) {
        self.by_place.remove(&(place, vreg));
        self.by_value.remove(&(vreg, place));
    }

    fn overwrite(&mut self, place: Place, values: &[VReg]) {
        self.values_in(place).into_iter().for_each(|old| self.remove(place, old));
        values.iter().for_each(|&new| self.add(place, new));
    }

    /// A new value of `vreg` makes the copies of its old one stale.
    fn forget(&mut self, vreg: VReg) {
        self.places_of(vreg).into_iter().for_each(|place| self.remove(place, vreg));
    }

    /// Keeps only what `other` knows too, and says whether that changed anything.
    fn meet(&mut self, other: &Facts) -> bool {
        let before = self.by_place.len();
        self.by_place.retain(|fact| other.by_place.contains(fact));
        self.by_value.retain(|fact| other.by_value.contains(fact));
        self.by_place.len() != before
    }
}

/// Panics if some use may read a register or slot that does not hold its value.
pub fn check<O: MachineOp>(mir: &Mir<O>) {
    if let Some(fault) = first_fault(mir) {
        panic!("register allocation keeps every value, but {fault} in\n{mir:?}");
    }
}

fn first_fault<O: MachineOp>(mir: &Mir<O>) -> Option<String> {
    let mut entries: Vec<Option<Facts>> = vec![None; mir.blocks.len()];
    entries[0] = Some(Facts::default());
    // Edge blocks are listed last, but sorting by code puts each right after its source.
    let rank = |block: Block| (mir.blocks[block].insts.start, block);
    let mut pending = BTreeSet::from([rank(Block::ENTRY)]);
    while let Some((_, block)) = pending.pop_first() {
        let mut facts = entries[block.as_u32() as usize].clone().expect("a pending block has been reached");
        let mut unwinding = None;
        for inst in mir.insts_of(block) {
            if let Some(operand) = mir.operands_of(inst).iter().find(|operand| !is_sound(mir, inst, operand, &facts)) {
                return Some(format!("{operand:?} is wrong at {:?} of {block}", inst.kind));
            }
            execute(mir, inst, &mut facts);
            unwinding = if inst.invoked { Some(facts.clone()) } else { unwinding };
        }
        for (index, edge) in mir.blocks[block].successors.iter().enumerate() {
            let passed = pass(mir, edge, unwinding.as_ref().filter(|_| index == 1).unwrap_or(&facts));
            let changed = match &mut entries[edge.block.as_u32() as usize] {
                Some(known) => known.meet(&passed),
                unknown => unknown.replace(passed).is_none(),
            };
            if changed {
                pending.insert(rank(edge.block));
            }
        }
    }
    None
}

fn is_sound<O: MachineOp>(mir: &Mir<O>, inst: &Inst<O>, operand: &Operand, facts: &Facts) -> bool {
    if operand.vreg == VReg::NONE {
        return true;
    }
    let holds = |place: Place| {
        mir.vregs[operand.vreg].source == Source::Undefined || facts.by_place.contains(&(place, operand.vreg))
    };
    let others = || {
        mir.operands_of(inst)
            .iter()
            .filter(|&other| !std::ptr::eq(other, operand) && !matches!(other.role, Role::InSlot(_)))
    };
    let is_alone = |among_uses: bool| {
        let matters = |other: &Operand| {
            !other.role.is_use()
                || among_uses && (other.vreg == VReg::NONE || mir.vregs[other.vreg].source != Source::Undefined)
        };
        others().all(|other| other.reg != operand.reg || !matters(other))
    };
    match operand.role {
        Role::InSlot(slot) => holds(Place::Slot(slot.as_u32())),
        _ if !operand.allowed.contains(operand.reg) => false,
        Role::Use | Role::UseOrSlot => holds(Place::Reg(operand.reg)),
        Role::Tied(source) | Role::TiedEither(source) => {
            is_alone(false) && mir.operands_of(inst)[usize::from(source)].reg == operand.reg
        }
        Role::EarlyDef => is_alone(operand.fixed().is_none()),
        Role::Def | Role::DefNear(_) => is_alone(false),
    }
}

fn execute<O: MachineOp>(mir: &Mir<O>, inst: &Inst<O>, facts: &mut Facts) {
    let operands = mir.operands_of(inst);
    let reg = |index: usize| Place::Reg(operands[index].reg);
    let is_inserted = operands.first().is_some_and(|first| first.vreg == VReg::NONE);
    match inst.kind {
        Kind::Spill(slot) => facts.overwrite(Place::Slot(slot.as_u32()), &facts.values_in(reg(0))),
        Kind::Reload(slot) => facts.overwrite(reg(0), &facts.values_in(Place::Slot(slot.as_u32()))),
        Kind::Move { .. } if is_inserted => facts.overwrite(reg(0), &facts.values_in(reg(1))),
        Kind::Machine(op) if is_inserted && operands.len() == 1 && !operands[0].role.is_use() => {
            let is_this = |data: &VRegData| matches!(data.source, Source::Constant(index) if mir.constants[index as usize].0 == op);
            let constants: Vec<VReg> =
                mir.vregs.iter().filter(|(_, data)| is_this(data)).map(|(vreg, _)| vreg).collect();
            facts.overwrite(reg(0), &constants);
        }
        _ => {
            inst.clobbers.iter().for_each(|clobbered| facts.overwrite(Place::Reg(clobbered), &[]));
            for def in operands.iter().filter(|operand| !operand.role.is_use() && operand.vreg != VReg::NONE) {
                facts.forget(def.vreg);
                facts.overwrite(Place::Reg(def.reg), &[def.vreg]);
            }
        }
    }
}

/// The facts after `edge` has renamed its arguments to parameters. Any place will do for an undefined argument.
fn pass<O>(mir: &Mir<O>, edge: &Successor, facts: &Facts) -> Facts {
    let mut passed = facts.clone();
    let params = &mir.values[mir.blocks[edge.block].params.range()];
    let pairs = || params.iter().zip(&mir.values[edge.args.range()]);
    pairs().for_each(|(&param, _)| passed.forget(param));
    for (&param, &arg) in pairs() {
        if mir.vregs[arg].source == Source::Undefined {
            let slots = (0..mir.slots.len() as u32).map(Place::Slot);
            (0..Reg::COUNT as u8)
                .map(|reg| Place::Reg(Reg(reg)))
                .chain(slots)
                .for_each(|place| passed.add(place, param));
        }
        facts.places_of(arg).into_iter().for_each(|place| passed.add(place, param));
    }
    passed
}
