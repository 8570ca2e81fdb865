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

/// The top bit of `mask`.
#[inline(always)]
fn sign(mask: u64) -> u64 {
    (mask >> 1) + 1
}

#[inline(always)]
fn signed(bits: u64, mask: u64) -> i64 {
    (bits ^ sign(mask)).wrapping_sub(sign(mask)) as i64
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
        self.regs.get_mut(reg as usize)?.assign(slot);
        Some(())
    }

    #[inline(always)]
    fn get(&self, reg: Reg) -> Option<Slot> {
        self.regs.get(reg as usize).copied()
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

    #[inline(always)]
    fn signed_division(&mut self, op: &Ints, work: fn(i64, i64) -> i64) -> Option<()> {
        self.ints(op, |a, b| {
            let (a, b) = (signed(a, op.mask), signed(b, op.mask));
            unless(b == 0 || b == -1 || op.strict && a % b != 0, ())?;
            Some(work(a, b) as u64 & op.mask)
        })
    }

    /// `work` gets the count, which is less than the width.
    #[inline(always)]
    fn shift(&mut self, op: &Ints, work: impl FnOnce(u64, u32) -> Option<u64>) -> Option<()> {
        self.ints(op, |a, count| work(a, unless(count >= u64::from(64 - op.shift), count as u32)?))
    }

    #[inline(always)]
    fn compare(&self, op: &Ints, test: fn(u64, u64, u64) -> bool) -> Option<bool> {
        let (a, b) = (self.known(op.a)?, self.known(op.b)?);
        unless(op.strict && a ^ b >= sign(op.mask), test(a, b, op.mask))
    }

    #[inline(always)]
    fn branch(
        &mut self,
        op: &Ints,
        is_reversed: bool,
        edges: &[Edge; 2],
        test: fn(u64, u64, u64) -> bool,
    ) -> Option<u32> {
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
        let bits = memory.cells.read::<N>(address)? & access.mask;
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
    fn offset(&mut self, to: Reg, base: Reg, bytes: u64, mask: u64) -> Option<()> {
        let (bits, tag) = (self.known(base)?.wrapping_add(bytes) & mask, self.regs[base as usize].tag);
        self.put(to, Slot { bits, unknown: 0, tag })
    }

    /// Does a step and returns the place of the one after it, which is `next` unless it jumps.
    #[inline(always)]
    fn step(&mut self, step: &Quick, next: u32, memory: &mut Memory) -> Option<u32> {
        let (equal, below, less) = (|a, b, _| a == b, |a, b, _| a < b, |a, b, mask| a ^ sign(mask) < b ^ sign(mask));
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
            Quick::Add(op) => self.ints(op, |a, b| {
                let sum = a.wrapping_add(b) & op.mask;
                unless(op.strict && sum < a || op.nsw && (a ^ sum) & (b ^ sum) > op.mask >> 1, sum)
            }),
            Quick::Sub(op) => self.ints(op, |a, b| {
                let rest = a.wrapping_sub(b) & op.mask;
                unless(op.strict && a < b || op.nsw && (a ^ b) & (a ^ rest) > op.mask >> 1, rest)
            }),
            Quick::Mul(op) => self.ints(op, |a, b| {
                let product = a.wrapping_mul(b) & op.mask;
                let carries = || a.checked_mul(b) != Some(product);
                let overflows = || signed(a, op.mask).checked_mul(signed(b, op.mask)) != Some(signed(product, op.mask));
                unless(op.strict && carries() || op.nsw && overflows(), product)
            }),
            Quick::UDiv(op) => self.ints(op, |a, b| a.checked_div(b).filter(|whole| !op.strict || whole * b == a)),
            Quick::URem(op) => self.ints(op, u64::checked_rem),
            Quick::SDiv(op) => self.signed_division(op, |a, b| a / b),
            Quick::SRem(op) => self.signed_division(op, |a, b| a % b),
            Quick::And(op) => self.ints(op, |a, b| Some(a & b)),
            Quick::Or(op) => self.ints(op, |a, b| unless(op.strict && a & b != 0, a | b)),
            Quick::Xor(op) => self.ints(op, |a, b| Some(a ^ b)),
            Quick::Shl(op) => self.shift(op, |a, count| {
                let result = a << count & op.mask;
                let overflows = || signed(result, op.mask) >> count != signed(a, op.mask);
                unless(op.strict && result >> count != a || op.nsw && overflows(), result)
            }),
            Quick::LShr(op) => self.shift(op, |a, count| unless(op.strict && a.trailing_zeros() < count, a >> count)),
            Quick::AShr(op) => self.shift(op, |a, count| {
                unless(op.strict && a.trailing_zeros() < count, (signed(a, op.mask) >> count) as u64 & op.mask)
            }),
            Quick::Equal(op, is_reversed) => self.set(op.to, (self.compare(op, equal)? != *is_reversed).into()),
            Quick::Below(op, is_reversed) => self.set(op.to, (self.compare(op, below)? != *is_reversed).into()),
            Quick::Less(op, is_reversed) => self.set(op.to, (self.compare(op, less)? != *is_reversed).into()),
            Quick::BranchEqual(op, is_reversed, edges) => return self.branch(op, *is_reversed, edges, equal),
            Quick::BranchBelow(op, is_reversed, edges) => return self.branch(op, *is_reversed, edges, below),
            Quick::BranchLess(op, is_reversed, edges) => return self.branch(op, *is_reversed, edges, less),
            &Quick::Narrow { to, from, mask, forbidden, .. } => {
                let bits = self.known(from)?;
                self.put(to, Slot::of(unless(bits & forbidden != 0, bits & mask)?))
            }
            &Quick::Signed { to, from, shifts: [from_shift, shift], nsw } => {
                let (wide, mask) = (signed(self.known(from)?, u64::MAX >> from_shift), u64::MAX >> shift);
                self.set(to, unless(nsw && signed(wide as u64 & mask, mask) != wide, wide as u64 & mask)?)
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
            &Quick::Offset { to, base, mask, bytes } => self.offset(to, base, bytes, mask),
            &Quick::Index { to, base, index, masks: [index_mask, mask], scale, bytes } => {
                let distance = signed(self.known(index)?, index_mask).wrapping_mul(scale.into()).wrapping_add(bytes);
                self.offset(to, base, distance as u64, mask)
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
