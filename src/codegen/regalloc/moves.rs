//! Copies that must seem to happen all at once, put in an order that works.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::walker::Walker;
use crate::codegen::lir::{Slot, Ty};
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet};

/// Past this many copies, going over them again and again until each is free would be slow.
const MAX_SWEPT: usize = 64;

/// Where a value can be read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Reg(Reg),
    Slot(Slot),
    /// An entry of `Mir::constants`.
    Constant(u32),
    /// An undefined value, which needs no copy.
    Nowhere,
}

/// One copy, to a register or a slot.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Location,
    pub from: Location,
    pub ty: Ty,
}

/// How many pending copies read each location.
struct Readers {
    regs: [u32; Reg::COUNT],
    /// Kept only if some copy writes a slot.
    slots: Option<HashMap<Slot, u32>>,
}

impl Readers {
    fn count(&mut self, location: Location) -> Option<&mut u32> {
        match location {
            Location::Reg(reg) => Some(&mut self.regs[reg.index()]),
            Location::Slot(slot) => Some(self.slots.as_mut()?.entry(slot).or_default()),
            Location::Constant(_) | Location::Nowhere => None,
        }
    }

    fn unread(&self, regs: RegSet) -> Option<Reg> {
        regs.iter().find(|reg| self.regs[reg.index()] == 0)
    }
}

/// The copies of one [`Walker::transfer_all`] that are still to come.
struct Pending {
    readers: Readers,
    scratch: RegSet,
    /// Their destinations among the registers.
    unwritten: RegSet,
    /// The registers that values have passed through so far.
    used: RegSet,
}

impl<O: MachineOp> Walker<'_, O> {
    /// Emits one copy of a `ty`, and changes no record of what registers hold.
    #[inline]
    pub fn copy_to_reg(&mut self, from: Location, to: Reg, ty: Ty) {
        let def = (Role::Def, to, VReg::NONE);
        match from {
            Location::Reg(reg) if reg != to => {
                self.push(Kind::Move { narrow: ty == Ty::I32 }, &[def, (Role::Use, reg, VReg::NONE)])
            }
            Location::Slot(slot) => self.push(Kind::Reload(slot), &[def]),
            Location::Constant(index) => self.push(Kind::Machine(self.mir.constants[index as usize].0), &[def]),
            Location::Reg(_) | Location::Nowhere => {}
        }
    }

    /// Emits `transfers`, whose destinations differ. It may overwrite `scratch`, and returns those that it did.
    pub fn transfer_all(&mut self, transfers: &mut SmallVec<[Transfer; 8]>, scratch: RegSet) -> RegSet {
        transfers.retain(|each| each.from != each.to && each.from != Location::Nowhere);
        let writes_slots = transfers.iter().any(|each| matches!(each.to, Location::Slot(_)));
        if !writes_slots && transfers.iter().all(|each| transfers.iter().all(|other| other.from != each.to)) {
            transfers.iter().for_each(|&each| _ = self.transfer(each, None));
            return RegSet::EMPTY;
        }
        let mut readers = Readers { regs: [0; Reg::COUNT], slots: writes_slots.then(HashMap::new) };
        let mut unwritten = RegSet::EMPTY;
        for each in transfers.iter() {
            readers.count(each.from).into_iter().for_each(|count| *count += 1);
            unwritten = if let Location::Reg(reg) = each.to { unwritten | reg } else { unwritten };
        }
        // Stores go first, while the most registers are still free to pass values through.
        transfers.sort_by_key(|each| matches!(each.to, Location::Reg(_)));
        let mut pending = Pending { readers, scratch, unwritten, used: RegSet::EMPTY };
        if transfers.len() > MAX_SWEPT {
            self.follow_chains(transfers, &mut pending);
            transfers.clear();
        }
        while !transfers.is_empty() {
            let before = transfers.len();
            transfers.retain(|&mut each| !self.transfer_if_free(each, &mut pending));
            if transfers.len() == before {
                self.open_cycle(&mut transfers[0], &mut pending);
            }
        }
        pending.used
    }

    /// Emits all of `transfers` in linear time: after each copy, the one that overwrites its source may be free.
    #[cold]
    fn follow_chains(&mut self, transfers: &mut [Transfer], pending: &mut Pending) {
        let mut writers: HashMap<Location, usize> = transfers.iter().map(|each| each.to).zip(0..).collect();
        for are_cycles in [false, true] {
            for first in 0..transfers.len() {
                let mut place = transfers[first].to;
                if are_cycles && writers.contains_key(&place) {
                    place = transfers[first].from;
                    self.open_cycle(&mut transfers[first], pending);
                }
                while let Some(&index) = writers.get(&place)
                    && self.transfer_if_free(transfers[index], pending)
                {
                    writers.remove(&place);
                    place = transfers[index].from;
                }
            }
        }
    }

    /// Emits `each` unless another copy has yet to read its destination, and tells whether it did.
    #[inline]
    fn transfer_if_free(&mut self, each: Transfer, pending: &mut Pending) -> bool {
        if pending.readers.count(each.to).is_some_and(|count| *count > 0) {
            return false;
        }
        let spares = (pending.scratch | pending.unwritten) & self.setting.file.classes[each.ty.class()];
        pending.used |= self.transfer(each, pending.readers.unread(spares));
        pending.readers.count(each.from).into_iter().for_each(|count| *count -= 1);
        if let Location::Reg(reg) = each.to {
            pending.unwritten -= reg;
        }
        true
    }

    /// Sets the source of `each` aside, when only cycles are left.
    fn open_cycle(&mut self, each: &mut Transfer, pending: &mut Pending) {
        let Transfer { from, ty, .. } = *each;
        let spare = pending.readers.unread(pending.scratch & self.setting.file.classes[ty.class()]);
        let aside = spare.map_or_else(|| Location::Slot(self.spare_slot(ty, 0)), Location::Reg);
        self.transfer(Transfer { to: aside, from, ty }, None);
        spare.into_iter().for_each(|reg| pending.used |= reg);
        each.from = aside;
        pending.readers.count(from).into_iter().for_each(|count| *count -= 1);
        pending.readers.count(aside).into_iter().for_each(|count| *count += 1);
    }

    /// Emits one copy. Into a slot it may go through `spare`; the result holds that register if it did.
    fn transfer(&mut self, Transfer { to, from, ty }: Transfer, spare: Option<Reg>) -> RegSet {
        let store =
            |walker: &mut Self, slot: Slot, reg: Reg| walker.push(Kind::Spill(slot), &[(Role::Use, reg, VReg::NONE)]);
        match (to, from, spare) {
            (Location::Reg(reg), ..) => self.copy_to_reg(from, reg, ty),
            (Location::Slot(slot), Location::Reg(reg), _) => store(self, slot, reg),
            (Location::Slot(slot), _, Some(spare)) => {
                self.copy_to_reg(from, spare, ty);
                store(self, slot, spare);
                return spare.into();
            }
            (Location::Slot(_), _, None) => {
                let borrowed = self.setting.file.classes[ty.class()].first().expect("a class in use has registers");
                // The borrowed register may hold a value of any type of its class.
                let widest = if ty.is_int() { ty } else { self.widest_float() };
                let keep = self.spare_slot(widest, 1);
                store(self, keep, borrowed);
                self.transfer(Transfer { to, from, ty }, Some(borrowed));
                self.copy_to_reg(Location::Slot(keep), borrowed, widest);
            }
            (Location::Constant(_) | Location::Nowhere, ..) => unreachable!("a copy writes a register or a slot"),
        }
        RegSet::EMPTY
    }

    fn widest_float(&mut self) -> Ty {
        let floats = self.mir.vregs.values().map(|data| data.ty).filter(|ty| ty.class() == 1);
        *self.widest_float.get_or_insert_with(|| floats.max_by_key(|ty| ty.bytes()).unwrap_or(Ty::F64))
    }

    fn spare_slot(&mut self, ty: Ty, number: usize) -> Slot {
        let size = if ty.is_int() { 0 } else { ty.bytes().trailing_zeros() as usize - 1 };
        let vreg = *self.spare_slots[size][number]
            .get_or_insert_with(|| self.mir.vregs.push(VRegData { ty, source: Source::Undefined }));
        Slot::from_u32(vreg.as_u32())
    }
}
