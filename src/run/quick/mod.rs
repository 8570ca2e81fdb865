//! The common case of each step, which is where nearly all the time goes.
//!
//! Beside each [`Step`](super::step::Step) stands a [`Quick`] form of it, for known operands of at most 64 bits. It does
//! its work only if nothing is unusual: no unknown bit, no broken flag, no doubtful access. Otherwise it changes nothing
//! and leaves the step to the general code, which alone decides what is undefined.

mod choose;
mod poison;
mod run;
mod words;

pub use choose::quicken;
pub use poison::poison;
pub use run::run;

use super::step::{Edge, Switch};
use super::value::Reg;

/// An operation on integers.
#[derive(Clone, Copy, Debug)]
pub struct Ints {
    to: Reg,
    a: Reg,
    b: Reg,
    /// All the bits of the width, and 64 less that.
    mask: u64,
    shift: u8,
    /// `nuw`, or else `exact`, `disjoint` or `samesign`, whichever the operation can have.
    strict: bool,
    nsw: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Floats {
    to: Reg,
    a: Reg,
    b: Reg,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    value: Reg,
    address: Reg,
    offset: u32,
    /// The bits that must be clear in the address.
    low_bits: u32,
    is_pointer: bool,
    /// All the bits of the value's width.
    mask: u64,
}

/// A rarer operation, on up to three words and the width of the first.
type Word = fn([u64; 3], u32) -> Option<u64>;

#[derive(Clone, Debug)]
pub enum Quick {
    /// The step has no quick form.
    Slow,
    Move {
        to: Reg,
        from: Reg,
    },
    MoveMany {
        to: Reg,
        from: Reg,
        len: u32,
    },
    /// A move, and the jump that follows it.
    MoveAndJump {
        to: Reg,
        from: Reg,
        edge: Edge,
    },
    Add(Ints),
    Sub(Ints),
    Mul(Ints),
    UDiv(Ints),
    URem(Ints),
    SDiv(Ints),
    SRem(Ints),
    And(Ints),
    Or(Ints),
    Xor(Ints),
    Shl(Ints),
    LShr(Ints),
    AShr(Ints),
    /// The three compares give the opposite if their flag is set.
    Equal(Ints, bool),
    Below(Ints, bool),
    Less(Ints, bool),
    /// A compare, and the branch on it that follows. The edges are for when `a` and `b` pass the test, and fail it.
    BranchEqual(Ints, bool, [Edge; 2]),
    BranchBelow(Ints, bool, [Edge; 2]),
    BranchLess(Ints, bool, [Edge; 2]),
    /// Zero-extends or cuts, from the first width to the second, a value that has none of the `forbidden` ones. The result has no tag.
    Narrow {
        to: Reg,
        from: Reg,
        shifts: [u8; 2],
        mask: u64,
        forbidden: u64,
    },
    /// Sign-extends from the first width and cuts to the second, which with `nsw` must lose nothing.
    Signed {
        to: Reg,
        from: Reg,
        shifts: [u8; 2],
        nsw: bool,
    },
    Select {
        to: Reg,
        condition: Reg,
        yes: Reg,
        no: Reg,
    },
    /// Copies a known value that is in a range, which may wrap, and is aligned.
    Check {
        to: Reg,
        from: Reg,
        shift: u8,
        align_log2: u8,
        low: u64,
        last: u64,
    },
    AddF64(Floats),
    SubF64(Floats),
    MulF64(Floats),
    Word {
        to: Reg,
        args: [Reg; 3],
        width: u8,
        result_shift: u8,
        work: Word,
    },
    Offset {
        to: Reg,
        base: Reg,
        mask: u64,
        bytes: u64,
    },
    Index {
        to: Reg,
        base: Reg,
        index: Reg,
        masks: [u64; 2],
        scale: u32,
        bytes: i64,
    },
    Load1(Access),
    Load2(Access),
    Load4(Access),
    Load8(Access),
    Store1(Access),
    Store2(Access),
    Store4(Access),
    Store8(Access),
    Jump(Edge),
    Branch {
        condition: Reg,
        edges: [Edge; 2],
    },
    Switch(Box<Switch>),
}
