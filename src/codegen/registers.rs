//! Machine registers, and sets of them. Each target numbers its own, below 64.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// A machine register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 64;

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of machine registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u64::MAX);

    pub const fn of(regs: &[Reg]) -> RegSet {
        match regs {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    /// The registers from `first` to `last`, both included.
    pub const fn span(first: Reg, last: Reg) -> RegSet {
        RegSet(u64::MAX >> (63 - last.0) & u64::MAX << first.0)
    }

    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub fn intersects(self, other: RegSet) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// The lowest-numbered member.
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    /// The highest-numbered member.
    pub fn last(self) -> Option<Reg> {
        self.0.checked_ilog2().map(|number| Reg(number as u8))
    }

    /// The members that are also in `preferred`, or all of them if none is.
    pub fn prefer(self, preferred: RegSet) -> RegSet {
        if self.intersects(preferred) { self & preferred } else { self }
    }

    /// The members in ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = Reg> + Clone {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> RegSet {
        RegSet(1 << reg.0)
    }
}

macro_rules! set_operator {
    ($trait:ident $method:ident, $assign_trait:ident $assign:ident, $combine:expr) => {
        impl<T: Into<RegSet>> $trait<T> for RegSet {
            type Output = RegSet;

            fn $method(self, other: T) -> RegSet {
                let combine: fn(u64, u64) -> u64 = $combine;
                RegSet(combine(self.0, other.into().0))
            }
        }

        impl<T: Into<RegSet>> $assign_trait<T> for RegSet {
            fn $assign(&mut self, other: T) {
                *self = self.$method(other);
            }
        }
    };
}

set_operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
set_operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
set_operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

/// The registers that one function may allocate. Lower numbers are taken first.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// The registers for integers, then those for floats and vectors.
    pub classes: [RegSet; 2],
    /// What a function must save before it writes them.
    pub callee_saved: RegSet,
    /// Sets of registers that make for shorter instructions, the one that matters more first.
    pub compact: [RegSet; 2],
}

impl RegisterFile {
    /// The registers that a function may write without saving them.
    pub fn caller_saved(&self) -> RegSet {
        (self.classes[0] | self.classes[1]) - self.callee_saved
    }
}
