//! Operations on vectors of 128 and 256 bits, which are those of SSE2 to AVX2. Lane 0 is at the lowest address.
//!
//! Float vectors also take the scalar operations from `FAdd` to `Fma`. Beyond what a variant says,
//! [`Isa::is_legal`](crate::codegen::Isa::is_legal) tells which lanes and widths a processor has it for.

use smallvec::SmallVec;

use super::{Func, Op, Ty, Value};
use crate::ir::FloatPredicate;

/// What [`Op::Vector`](super::Op::Vector) does. A lane narrower than 32 bits travels in the low bits of an `I32`.
/// Where the node is a vector, its type gives the lanes, and a vector argument of another type is read as those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// One scalar per lane, any of which may be `Undef`.
    Build,
    /// Narrow vector; gives this lane, zero-extended.
    Extract(u8),
    /// Narrow vector, scalar: replaces this lane.
    Insert(u8),
    /// Vector; gives an `I32` with one bit for the sign of each lane, of 8, 32 or 64 bits.
    Signs,
    /// The low or the high 128 bits of a wide vector.
    Half {
        high: bool,
    },
    /// The wide vector with these two halves.
    Join,
    /// Narrow vector: its first lane, in every lane.
    Broadcast,
    /// Each two bits, from the lowest, choose one of the four 64-bit lanes.
    PermuteQwords(u8),
    /// Indices, wide vector: the 32-bit lanes that those choose.
    PermuteDwords,
    /// The first lanes of a narrow vector, which have `from` bytes each.
    Extend {
        signed: bool,
        from: u8,
    },
    /// The first 32-bit integers of a vector, as floats.
    IntToFloat,
    /// 32-bit integers from floats, toward zero.
    FloatToInt,
    /// The first lanes, from floats to doubles or back.
    FConvert,
    /// The first 16-bit floats of a narrow vector as floats, and the reverse.
    HalfToFloat,
    FloatToHalf,

    // On wide vectors, the rest work on each half apart.
    Add,
    Sub,
    /// For lanes of 8 and 16 bits, like the next two.
    AddSaturating {
        signed: bool,
    },
    SubSaturating {
        signed: bool,
    },
    /// Unsigned, and rounded up.
    Average,
    Mul,
    /// The product of the low halves of 64-bit lanes.
    MulHalves {
        signed: bool,
    },
    /// The high half of the product of 16-bit lanes.
    MulHigh {
        signed: bool,
    },
    /// In each 32-bit lane, the sum of the signed products of its two halves.
    MulAdd,
    Abs,
    And,
    Or,
    Xor,
    /// `!left & right`
    AndNot,
    /// For floats, `left < right ? left : right`.
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    /// Gives all ones in the lanes where it holds, like the next two.
    Equal,
    /// Signed.
    Greater,
    /// Not `one` or `ueq`.
    FCmp(FloatPredicate),
    /// Vector, `I32` count for all lanes, which have at least 16 bits. A large count shifts every bit out.
    Shl,
    LShr,
    AShr,
    /// The same, by a vector of counts.
    ShlEach,
    LShrEach,
    AShrEach,

    /// The second argument's lanes where the third's are negative, and elsewhere the first's.
    BlendBySign,
    /// The same, where a lane's bit is set. The bits for 16-bit lanes serve both halves; those of 32 bits have one each.
    Blend(u8),
    /// Moves the bytes this many places up, or down if negative, and fills with zeros.
    ShiftBytes(i8),
    /// High, low: the pair's bytes from this one up.
    AlignBytes(u8),
    /// Lanes from the two arguments in turn, out of their low or high halves.
    Interleave {
        high: bool,
    },
    /// The signed lanes of both arguments, clamped to half their width.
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
    /// 64-bit lanes from the two arguments in turn. Each has a bit that chooses between the two in its half.
    ShuffleQwords(u8),
    /// Vector, indices: the bytes that those choose, or zero for a negative one.
    ShuffleBytes,
}

/// Each narrow type with the wide one of the same lanes.
const WIDTHS: [[Ty; 2]; 6] = [
    [Ty::I8x16, Ty::I8x32],
    [Ty::I16x8, Ty::I16x16],
    [Ty::I32x4, Ty::I32x8],
    [Ty::I64x2, Ty::I64x4],
    [Ty::F32x4, Ty::F32x8],
    [Ty::F64x2, Ty::F64x4],
];

impl Ty {
    /// Whether it is a vector of 256 bits. One of 128 is *narrow*.
    pub const fn is_wide(self) -> bool {
        matches!(self, Ty::I8x32 | Ty::I16x16 | Ty::I32x8 | Ty::I64x4 | Ty::F32x8 | Ty::F64x4)
    }

    /// The vector with the same lanes that is wide or not.
    pub fn with_width(self, is_wide: bool) -> Ty {
        WIDTHS.iter().find(|pair| pair.contains(&self)).expect("only vectors have widths")[usize::from(is_wide)]
    }

    pub fn narrow(self) -> Ty {
        self.with_width(false)
    }

    /// The narrow vector of integers of this many bytes.
    pub fn of_lanes(bytes: u32) -> Ty {
        WIDTHS[bytes.ilog2() as usize][0]
    }

    /// The size of one lane of a vector.
    pub fn lane_bytes(self) -> u32 {
        match self {
            Ty::I8x16 | Ty::I8x32 => 1,
            Ty::I16x8 | Ty::I16x16 => 2,
            Ty::I32x4 | Ty::F32x4 | Ty::I32x8 | Ty::F32x8 => 4,
            _ => 8,
        }
    }

    pub fn lane_count(self) -> u32 {
        self.bytes() / self.lane_bytes()
    }

    pub fn has_float_lanes(self) -> bool {
        matches!(self, Ty::F32x4 | Ty::F64x2 | Ty::F32x8 | Ty::F64x4)
    }
}

impl Func {
    /// The vector that `value` is a bitcast of, or else itself.
    pub fn uncast(&self, value: Value) -> Value {
        if self[value].op == Op::Bitcast && self[value].ty.is_vector() { self.arg(value, 0) } else { value }
    }

    /// The arguments of the vector `value`, if it is an `op` under any type.
    pub fn as_vector(&self, value: Value, op: VectorOp) -> Option<&[Value]> {
        let value = self.uncast(value);
        (self[value].op == Op::Vector(op)).then(|| self.args(value))
    }

    /// The wide vector that `value` is half of, and whether it is the high half.
    pub fn as_half(&self, value: Value) -> Option<(Value, bool)> {
        let value = self.uncast(value);
        let Op::Vector(VectorOp::Half { high }) = self[value].op else { return None };
        Some((self.arg(value, 0), high))
    }

    /// The bytes of a constant vector, in which an undefined lane is zero.
    pub fn vector_bytes(&self, value: Value) -> Option<SmallVec<[u8; 32]>> {
        let (lanes, mut bytes) = (self.as_vector(value, VectorOp::Build)?, SmallVec::new());
        for &lane in lanes {
            let bits = match self[lane].op {
                Op::Int(bits) => bits as u64,
                Op::Float(bits) => bits,
                Op::Undef => 0,
                _ => return None,
            };
            bytes.extend_from_slice(&bits.to_le_bytes()[..self[value].ty.bytes() as usize / lanes.len()]);
        }
        Some(bytes)
    }

    /// Whether `value` is a constant vector whose every byte is `byte`.
    pub fn is_filled_with(&self, value: Value, byte: u8) -> bool {
        self.vector_bytes(value).is_some_and(|bytes| bytes.iter().all(|&each| each == byte))
    }
}
