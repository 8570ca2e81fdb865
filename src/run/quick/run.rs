//! The inner loop.

use super::{Access, Floats, Ints, Quick};
use crate::run::memory::{Intent, Memory};
use crate::run::step::Edge;
use crate::run::value::{Reg, Slot, Tag};

/// Runs from `pc` until a step needs the general code, and returns that step's place. Each block that is entered takes
/// its instructions from `fuel`.
#[inline]
pub fn run(code: &[Quick], mut pc: u32, regs: &mut [Slot], memory: &mut Memory, fuel: &mut u64) -> u32 {
    let mut state = State { regs, fuel: *fuel };
    while let Some(next) = state.step(&code[pc as usize], pc + 1, memory) {
        pc = next;
    }
    *fuel = state.fuel;
    pc
}

struct State<'a> {
    regs: &'a mut [Slot],
    fuel: u64,
}

#[inline(always)]
fn unless<T>(is_unusual: bool, value: T) -> Option<T> {
    (!is_unusual).then_some(value)
}

#[inline(always)]
fn signed(bits: u64, shift: u8) -> i64 {
    ((bits << shift) as i64) >> shift
}

impl State<'_> {
    #[inline(always)]
    fn known(&self, reg: Reg) -> Option<u64> {
        let slot = self.regs.get(reg as usize)?;
        unless(slot.unknown != 0, slot.bits)
    }

    /// Sets a number, whose tag means nothing.
    #[inline(always)]
    fn set(&mut self, reg: Reg, bits: u64) -> Option<()> {
        let slot = self.regs.get_mut(reg as usize)?;
        (slot.bits, slot.unknown) = (bits, 0);
        Some(())
    }

    #[inline(always)]
    fn put(&mut self, reg: Reg, slot: Slot) -> Option<()> {
        *self.regs.get_mut(reg as usize)? = slot;
        Some(())
    }

    /// Reads field by field, since the last write of a number did not cover the whole slot.
    #[inline(always)]
    fn get(&self, reg: Reg) -> Option<Slot> {
        let slot = self.regs.get(reg as usize)?;
        Some(Slot { bits: slot.bits, unknown: slot.unknown, tag: slot.tag })
    }

    #[inline(always)]
    fn pay(&mut self, edge: Edge) -> Option<u32> {
        self.fuel = self.fuel.checked_sub(edge.cost.into())?;
        Some(edge.pc)
    }

    #[inline(always)]
    fn ints(&mut self, op: &Ints, work: impl FnOnce(u64, u64) -> Option<u64>) -> Option<()> {
        self.set(op.to, work(self.known(op.a)?, self.known(op.b)?)?)
    }

    /// `unsigned` and `signed` give a result and whether it overflowed.
    #[inline(always)]
    fn wrapping(
        &mut self,
        op: &Ints,
        unsigned: fn(u64, u64) -> (u64, bool),
        signed: fn(i64, i64) -> (i64, bool),
    ) -> Option<()> {
        self.ints(op, |a, b| {
            let (a, b) = (a << op.shift, b << op.shift);
            let (result, carries) = unsigned(a, b);
            unless(op.strict && carries || op.nsw && signed(a as i64, b as i64).1, result >> op.shift)
        })
    }

    #[inline(always)]
    fn signed_division(&mut self, op: &Ints, work: fn(i64, i64) -> i64) -> Option<()> {
        self.ints(op, |a, b| {
            let (a, b) = (signed(a, op.shift), signed(b, op.shift));
            unless(b == 0 || b == -1 || op.strict && a % b != 0, ())?;
            Some((work(a, b) as u64) << op.shift >> op.shift)
        })
    }

    /// `work` gets the count, which is less than the width.
    #[inline(always)]
    fn shift(&mut self, op: &Ints, work: impl FnOnce(u64, u32) -> Option<u64>) -> Option<()> {
        self.ints(op, |a, count| work(a, unless(count >= u64::from(64 - op.shift), count as u32)?))
    }

    #[inline(always)]
    fn compare(&self, op: &Ints, test: fn(u64, u64) -> bool) -> Option<bool> {
        let (a, b) = (self.known(op.a)? << op.shift, self.known(op.b)? << op.shift);
        unless(op.strict && ((a ^ b) as i64) < 0, test(a, b))
    }

    #[inline(always)]
    fn branch(&mut self, op: &Ints, is_reversed: bool, edges: &[Edge; 2], test: fn(u64, u64) -> bool) -> Option<u32> {
        let passes = self.compare(op, test)?;
        let next = if passes { self.pay(edges[0])? } else { self.pay(edges[1])? };
        self.set(op.to, (passes != is_reversed).into())?;
        Some(next)
    }

    #[inline(always)]
    fn doubles(&mut self, op: &Floats, work: fn(f64, f64) -> f64) -> Option<()> {
        let result = work(f64::from_bits(self.known(op.a)?), f64::from_bits(self.known(op.b)?));
        self.set(op.to, unless(result.is_nan(), result.to_bits())?)
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, access: &Access, memory: &Memory) -> Option<()> {
        let pointer = &memory.past(self.get(access.address)?, access.offset);
        let address = memory.place(pointer, N as u64, access.low_bits.into(), Intent::Read)?;
        let bits = memory.cells.read::<N>(address)? << access.shift >> access.shift;
        let tag = if N >= 4 && access.is_pointer { memory.cells.pointer_tag(address, N) } else { Tag::NONE };
        self.put(access.value, Slot { bits, unknown: 0, tag })
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, access: &Access, memory: &mut Memory) -> Option<()> {
        let (pointer, bits) = (&memory.past(self.get(access.address)?, access.offset), self.known(access.value)?);
        let address = memory.place(pointer, N as u64, access.low_bits.into(), Intent::Write)?;
        memory.cells.write::<N>(address, bits);
        if access.is_pointer {
            memory.cells.set_pointer_tag(address, N, self.regs[access.value as usize].tag);
        }
        Some(())
    }

    #[inline(always)]
    fn offset(&mut self, to: Reg, base: Reg, bytes: u64, shift: u8) -> Option<()> {
        let (bits, tag) = (self.known(base)?.wrapping_add(bytes) << shift >> shift, self.regs[base as usize].tag);
        self.put(to, Slot { bits, unknown: 0, tag })
    }

    /// Does a step and returns the place of the one after it, which is `next` unless it jumps.
    #[inline(always)]
    fn step(&mut self, step: &Quick, next: u32, memory: &mut Memory) -> Option<u32> {
        let (equal, below, less) = (|a, b| a == b, |a, b| a < b, |a, b| (a as i64) < b as i64);
        match step {
            Quick::Slow => None,
            &Quick::Move { to, from } => self.put(to, self.get(from)?),
            &Quick::MoveMany { to, from, len } => {
                self.regs.copy_within(from as usize..(from + len) as usize, to as usize);
                Some(())
            }
            &Quick::MoveAndJump { to, from, edge } => {
                let next = self.pay(edge)?;
                return self.put(to, self.get(from)?).map(|()| next);
            }
            Quick::Add(op) => self.wrapping(op, u64::overflowing_add, i64::overflowing_add),
            Quick::Sub(op) => self.wrapping(op, u64::overflowing_sub, i64::overflowing_sub),
            Quick::Mul(op) => self.ints(op, |a, b| {
                let (top, carries) = (a << op.shift).overflowing_mul(b);
                let overflows = || ((a << op.shift) as i64).overflowing_mul(signed(b, op.shift)).1;
                unless(op.strict && carries || op.nsw && overflows(), top >> op.shift)
            }),
            Quick::UDiv(op) => self.ints(op, |a, b| a.checked_div(b).filter(|whole| !op.strict || whole * b == a)),
            Quick::URem(op) => self.ints(op, u64::checked_rem),
            Quick::SDiv(op) => self.signed_division(op, |a, b| a / b),
            Quick::SRem(op) => self.signed_division(op, |a, b| a % b),
            Quick::And(op) => self.ints(op, |a, b| Some(a & b)),
            Quick::Or(op) => self.ints(op, |a, b| unless(op.strict && a & b != 0, a | b)),
            Quick::Xor(op) => self.ints(op, |a, b| Some(a ^ b)),
            Quick::Shl(op) => self.shift(op, |a, count| {
                let (before, after) = (a << op.shift, a << op.shift << count);
                let is_broken =
                    op.strict && after >> count != before || op.nsw && after as i64 >> count != before as i64;
                unless(is_broken, after >> op.shift)
            }),
            Quick::LShr(op) => self.shift(op, |a, count| unless(op.strict && a.trailing_zeros() < count, a >> count)),
            Quick::AShr(op) => self.shift(op, |a, count| {
                unless(op.strict && a.trailing_zeros() < count, ((a << op.shift) as i64 >> count) as u64 >> op.shift)
            }),
            Quick::Equal(op, is_reversed) => self.set(op.to, (self.compare(op, equal)? != *is_reversed).into()),
            Quick::Below(op, is_reversed) => self.set(op.to, (self.compare(op, below)? != *is_reversed).into()),
            Quick::Less(op, is_reversed) => self.set(op.to, (self.compare(op, less)? != *is_reversed).into()),
            Quick::BranchEqual(op, is_reversed, edges) => return self.branch(op, *is_reversed, edges, equal),
            Quick::BranchBelow(op, is_reversed, edges) => return self.branch(op, *is_reversed, edges, below),
            Quick::BranchLess(op, is_reversed, edges) => return self.branch(op, *is_reversed, edges, less),
            &Quick::Narrow { to, from, shifts: [_, shift], forbidden } => {
                let bits = self.known(from)?;
                self.put(to, Slot::of(unless(bits & forbidden != 0, bits << shift >> shift)?))
            }
            &Quick::Signed { to, from, shifts: [from_shift, shift], nsw } => {
                let wide = signed(self.known(from)?, from_shift);
                self.set(to, unless(nsw && signed(wide as u64, shift) != wide, (wide as u64) << shift >> shift)?)
            }
            &Quick::Select { to, condition, yes, no } => {
                self.put(to, self.get(if self.known(condition)? != 0 { yes } else { no })?)
            }
            &Quick::Check { to, from, shift, align_log2, low, last } => {
                let bits = self.known(from)?;
                let is_broken =
                    bits.wrapping_sub(low) << shift >> shift > last || bits.trailing_zeros() < align_log2.into();
                self.put(to, unless(is_broken, self.get(from)?)?)
            }
            Quick::AddF64(op) => self.doubles(op, |a, b| a + b),
            Quick::SubF64(op) => self.doubles(op, |a, b| a - b),
            Quick::MulF64(op) => self.doubles(op, |a, b| a * b),
            &Quick::Word { to, args: [a, b, c], width, result_shift, work } => self.set(
                to,
                work([self.known(a)?, self.known(b)?, self.known(c)?], width.into())? << result_shift >> result_shift,
            ),
            &Quick::Offset { to, base, shift, bytes } => self.offset(to, base, bytes, shift),
            &Quick::Index { to, base, index, shifts: [index_shift, shift], scale, bytes } => {
                let distance = signed(self.known(index)?, index_shift).wrapping_mul(scale.into()).wrapping_add(bytes);
                self.offset(to, base, distance as u64, shift)
            }
            Quick::Load1(access) => self.load::<1>(access, memory),
            Quick::Load2(access) => self.load::<2>(access, memory),
            Quick::Load4(access) => self.load::<4>(access, memory),
            Quick::Load8(access) => self.load::<8>(access, memory),
            Quick::Store1(access) => self.store::<1>(access, memory),
            Quick::Store2(access) => self.store::<2>(access, memory),
            Quick::Store4(access) => self.store::<4>(access, memory),
            Quick::Store8(access) => self.store::<8>(access, memory),
            &Quick::Jump(edge) => return self.pay(edge),
            Quick::Branch { condition, edges } => {
                return if self.known(*condition)? != 0 { self.pay(edges[0]) } else { self.pay(edges[1]) };
            }
            Quick::Switch(switch) => return self.pay(switch.edge_for(self.known(switch.value)?)),
        }?;
        Some(next)
    }
}
