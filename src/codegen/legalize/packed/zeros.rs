//! Which 32-bit lanes of a register are known to be zero, and which masks make no difference to the lanes that are read.
//!
//! A set of such lanes has a bit for each. An optimiser spells a multiplication of low halves in many ways.

use super::*;

/// The low and the high halves of 64-bit lanes.
pub(super) const LOW_HALVES: u8 = 0x55;
const HIGH_HALVES: u8 = 0xaa;
const MAX_DEPTH: u32 = 4;

/// The lane that a shuffle by `order` puts at `lane`.
fn source_of(order: u8, lane: u8) -> u8 {
    lane & 4 | order >> (2 * (lane % 4)) & 3
}

/// The lanes of a constant that have `byte` throughout.
fn filled_lanes(bytes: &[u8], byte: u8) -> u8 {
    (0..).zip(bytes.chunks(4)).map(|(lane, own): (u8, _)| u8::from(own == [byte; 4]) << lane).sum()
}

impl Legalizer<'_> {
    /// The lanes that `register` has.
    fn all_lanes(&self, register: Value) -> u8 {
        if self.b.ty(register).is_wide() { 0xff } else { 0x0f }
    }

    pub(super) fn has_high_halves(&self, register: Value) -> bool {
        HIGH_HALVES & self.all_lanes(register) & !self.zero_lanes(register, MAX_DEPTH) != 0
    }

    fn zero_lanes(&self, register: Value, depth: u32) -> u8 {
        let (func, node) = (&self.b.func, self.b.func.uncast(register));
        let (Op::Vector(op), 1..) = (func[node].op, depth) else { return 0 };
        let (of, has_qwords) =
            (|index| self.zero_lanes(func.arg(node, index), depth - 1), func[node].ty.lane_bytes() == 8);
        let lanes = match op {
            V::Build => func.vector_bytes(node).map_or(0, |bytes| filled_lanes(&bytes, 0)),
            V::And => of(0) | of(1),
            V::Or | V::Xor => of(0) & of(1),
            V::Join => of(0) | of(1) << 4,
            V::Half { high } => of(0) >> (4 * u8::from(high)),
            V::Extend { signed: false, .. } if has_qwords => HIGH_HALVES,
            V::LShr if has_qwords && func.as_int(func.arg(node, 1)).is_some_and(|count| count >= 32) => HIGH_HALVES,
            V::Interleave { .. } if func[node].ty.lane_bytes() == 4 && func.is_filled_with(func.arg(node, 1), 0) => {
                HIGH_HALVES
            }
            V::Shuffle(order) => {
                let zeros = of(0);
                (0..8).map(|lane| (zeros >> source_of(order, lane) & 1) << lane).sum()
            }
            _ => 0,
        };
        lanes & self.all_lanes(register)
    }

    /// A register that agrees with `register` in the lanes that are `read`, made without the masks of the others.
    pub(super) fn unmasked(&mut self, register: Value, read: u8) -> Value {
        let (func, read) = (&self.b.func, read & self.all_lanes(register));
        let keeps_all =
            |mask: Value| func.vector_bytes(mask).is_some_and(|bytes| read & !filled_lanes(&bytes, 0xff) == 0);
        let node = func.uncast(register);
        match (func[node].op, func.args(node)) {
            (Op::Vector(V::And), &[value, mask]) if keeps_all(mask) => value,
            (Op::Vector(op @ V::Shuffle(order)), &[source]) if func.as_vector(source, V::And).is_some() => {
                let sources = (0..8).filter(|lane| read >> lane & 1 != 0).map(|lane| 1 << source_of(order, lane));
                let simpler = self.unmasked(source, sources.fold(0, |all, lane| all | lane));
                if simpler == source { register } else { self.packed(op, Ty::I32x4, &[simpler]) }
            }
            _ => register,
        }
    }
}
