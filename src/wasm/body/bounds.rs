//! Bounds checks, with arithmetic that cannot wrap and is never wider than a pointer.
//!
//! A memory never shrinks. So it always has its declared minimum size, and a check that has passed stays passed.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::memory::Extent;
use super::variables::RegionId;
use super::*;

const PAGE_BYTES: u64 = 1 << 16;
/// How many instructions deep to look for a bound on an address.
const BOUND_DEPTH: u32 = 4;

/// For each memory and address, how many bytes from it on have been checked in which regions. Later checks reach further.
#[derive(Default)]
pub struct CheckedAddresses(HashMap<(u32, Value), Checks>);

type Checks = SmallVec<[(RegionId, u64); 1]>;

impl Translator<'_> {
    /// Traps unless the memory holds `reach` bytes from `address` on, where `reach` is at least 1.
    pub(super) fn check_access(&mut self, memory: u32, address: Value, reach: u64) {
        let minimum = self.skeleton.program.memories[memory as usize].initial * PAGE_BYTES;
        if self.upper_bound(address, BOUND_DEPTH) + reach <= minimum || !self.record_check(memory, address, reach) {
            return;
        }
        if reach > minimum {
            // No 32-bit host has a memory of 2^32 - 1 bytes, so there that count fails as any larger one would.
            let size_type = self.skeleton.target.size_type;
            let count = if size_type == Type::I32 { reach.min(u32::MAX.into()) } else { reach };
            let count = self.ir.int(size_type, count.into());
            return self.check_range(memory, address, count);
        }
        // address + reach <= last + 1, where the minimum keeps last - (reach - 1) from wrapping.
        let mut limit = self.memory_extent(memory, Extent::Last);
        if reach > 1 {
            let slack = self.int32(reach - 1);
            limit = self.ir.binary(BinaryOp::Sub, limit, slack);
        }
        self.trap_if_compare(IntPredicate::Ugt, address, limit, Trap::MemoryBounds);
    }

    /// Traps unless the memory holds `count` bytes from `start` on. `count` is as wide as a pointer.
    pub(super) fn check_range(&mut self, memory: u32, start: Value, count: Value) {
        let size = self.load_memory_size(memory);
        self.trap_if_compare(IntPredicate::Ugt, count, size, Trap::MemoryBounds);
        let limit = self.ir.binary(BinaryOp::Sub, size, count);
        let start = self.resize(start, self.skeleton.target.size_type);
        self.trap_if_compare(IntPredicate::Ugt, start, limit, Trap::MemoryBounds);
    }

    /// Notes a check, unless one that dominates it reaches as far. Returns whether it is needed.
    fn record_check(&mut self, memory: u32, address: Value, reach: u64) -> bool {
        let checks = self.checked.0.entry((memory, address)).or_default();
        while checks.last().is_some_and(|&(region, _)| !self.variables.dominates(region)) {
            checks.pop();
        }
        let needed = checks.last().is_none_or(|&(_, checked)| checked < reach);
        if needed {
            checks.push((self.variables.current(), reach));
        }
        needed
    }

    /// A number that the `i32` or narrower `value` does not exceed, such as 1020 for `(x & 255) << 2`.
    fn upper_bound(&self, value: Value, depth: u32) -> u64 {
        let max = u64::MAX >> (64 - self.ir.type_of(value).int_bits().expect("an address is an integer"));
        let bound = |operand| self.upper_bound(operand, depth - 1);
        let found = match self.definition(value).filter(|_| depth > 0) {
            Some((Op::Cast(CastOp::ZExt), &[source])) => Some(bound(source)),
            Some((Op::Binary(op), &[left, right])) => match op {
                BinaryOp::And => Some(bound(left).min(bound(right))),
                BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor => Some(bound(left) + bound(right)),
                BinaryOp::Mul => Some(bound(left) * bound(right)),
                BinaryOp::Shl => self.as_constant(right).map(|count| bound(left) << count),
                BinaryOp::LShr => self.as_constant(right).map(|count| bound(left) >> count),
                _ => None,
            },
            _ => self.as_constant(value),
        };
        found.map_or(max, |found| found.min(max))
    }
}
