//! Operations on 128-bit vectors. Lane 0 is at the lowest address.

/// What [`Op::Vector`](super::Op::Vector) does. A lane narrower than 32 bits travels in the low bits of an `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// One scalar per lane, any of which may be `Undef`.
    Build,
    /// Vector; gives this lane, zero-extended.
    Extract(u8),
}
