//! Operations on 128-bit vectors, which are those of SSE2. Lane 0 is at the lowest address.
//!
//! Float vectors also take the scalar operations from `FAdd` to `FAbs`.

use super::Ty;
use crate::ir::FloatPredicate;

/// What [`Op::Vector`](super::Op::Vector) does. A lane narrower than 32 bits travels in the low bits of an `I32`.
/// Where the node is a vector, its type gives the lanes, and a vector argument of another type is read as those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// One scalar per lane, any of which may be `Undef`.
    Build,
    /// Vector; gives this lane, zero-extended.
    Extract(u8),
    /// Vector, scalar: replaces this lane of 16 bits.
    Insert(u8),
    /// Vector; gives an `I32` with one bit for the sign of each lane, of 8, 32 or 64 bits.
    Signs,

    Add,
    Sub,
    /// For lanes of 8 and 16 bits, like the next.
    AddSaturating {
        signed: bool,
    },
    SubSaturating {
        signed: bool,
    },
    /// For lanes of 16 bits.
    Mul,
    /// The unsigned product of the low halves of 64-bit lanes.
    MulHalves,
    And,
    Or,
    Xor,
    /// `!left & right`
    AndNot,
    /// Unsigned for lanes of 8 bits, signed for those of 16, and `left < right ? left : right` for floats.
    Min,
    Max,
    /// Gives all ones in the lanes where it holds, like the next two. For lanes of up to 32 bits.
    Equal,
    /// Signed.
    Greater,
    /// Not `one` or `ueq`.
    FCmp(FloatPredicate),
    /// Vector, `I32` count for all lanes, which have at least 16 bits. A large count shifts every bit out.
    Shl,
    LShr,
    /// Not for lanes of 64 bits.
    AShr,

    /// Moves the bytes this many places up, or down if negative, and fills with zeros.
    ShiftBytes(i8),
    /// Lanes from the two arguments in turn, out of their low or high halves.
    Interleave {
        high: bool,
    },
    /// The signed lanes of both arguments, clamped to half their width: to 8 bits, or to 16 if `signed`.
    Pack {
        signed: bool,
    },
    /// Each two bits, from the lowest, choose one of the four 32-bit lanes.
    Shuffle(u8),
    /// The same within the four 16-bit lanes of one half.
    ShuffleHalf {
        high: bool,
        order: u8,
    },
    /// Like `Shuffle`, with the upper two lanes from a second argument.
    ShuffleTwo(u8),

    /// The lowest lanes of an `I32x4`, as floats.
    IntToFloat,
    /// `I32x4` from floats, toward zero.
    FloatToInt,
    /// The lowest two lanes, from floats to doubles or back.
    FConvert,
}

impl Ty {
    /// The size of one lane of a vector.
    pub fn lane_bytes(self) -> u32 {
        match self {
            Ty::I8x16 => 1,
            Ty::I16x8 => 2,
            Ty::I32x4 | Ty::F32x4 => 4,
            _ => 8,
        }
    }
}
