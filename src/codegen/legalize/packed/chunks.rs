//! Wide registers as their two halves. Taking apart what was just put together costs nothing.

use super::*;

impl Legalizer<'_> {
    pub(super) fn half(&mut self, register: Value, high: bool) -> Value {
        let (ty, inner) = (self.b.ty(register).narrow(), self.b.func.uncast(register));
        let half = match self.b.func[inner].op {
            Op::Undef => self.b.undef(ty),
            Op::Vector(V::Join) => self.b.func.arg(inner, high.into()),
            Op::Vector(V::Build) => {
                let lanes = self.b.func.args(inner);
                let own: Vec<Value> = lanes[usize::from(high) * lanes.len() / 2..][..lanes.len() / 2].into();
                self.across(V::Build, self.b.ty(inner).narrow(), &own)
            }
            _ => self.across(V::Half { high }, self.b.ty(inner).narrow(), &[inner]),
        };
        self.recast(half, ty)
    }

    /// The wide register with these halves, and the lanes of `low`.
    pub(super) fn join(&mut self, low: Value, high: Value) -> Value {
        let (func, ty) = (&self.b.func, self.b.ty(low).with_width(true));
        let whole = match (func.as_half(low), func.vector_bytes(low), func.vector_bytes(high)) {
            (Some((whole, false)), ..) if func[high].op == Op::Undef || func.as_half(high) == Some((whole, true)) => {
                whole
            }
            (_, Some(low), Some(high)) => self.byte_constant(true, |at| if at < 16 { low[at] } else { high[at - 16] }),
            _ => self.across(V::Join, ty, &[low, high]),
        };
        self.recast(whole, ty)
    }

    /// The chunk of `vector` with this index.
    pub(super) fn chunk(&mut self, vector: Val, index: u32) -> Value {
        match self.shape(vector.ty).0.is_wide() {
            true => self.half(self.part(vector, index / 2), index % 2 == 1),
            false => self.part(vector, index),
        }
    }

    pub(super) fn chunk_count(&self, ty: Type) -> u32 {
        (len_of(ty) * self.bits(ty)).div_ceil(128)
    }

    /// The vector of type `ty` that has a chunk from `make` for each index.
    pub(super) fn by_chunks(&mut self, ty: Type, mut make: impl FnMut(&mut Self, u32) -> Value) -> Val {
        let ((part, count), chunks) = (self.shape(ty), self.chunk_count(ty));
        self.build(ty, count, |this, index| {
            let register = if part.is_wide() {
                let low = make(this, 2 * index);
                let high = if 2 * index + 1 < chunks { make(this, 2 * index + 1) } else { this.b.undef(part.narrow()) };
                this.join(low, high)
            } else {
                make(this, index)
            };
            this.recast(register, part)
        })
    }

    /// A narrow register that starts with the bytes of `vector` from `start` to the end of their chunk.
    pub(super) fn bytes_from(&mut self, vector: Val, start: u32) -> Value {
        let (chunk, within) = (self.chunk(vector, start / 16), start % 16);
        let op = match within {
            0 => return chunk,
            4 | 8 | 12 => V::Shuffle(IN_PLACE >> (within / 2)),
            _ => V::ShiftBytes(-(within as i8)),
        };
        self.packed(op, self.b.ty(chunk), &[chunk])
    }
}
