//! Casts between packed vectors. Integer lanes double or halve at each step.

use super::*;

/// What fills the new bits of a wider lane.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extension {
    Zero,
    Sign,
    /// Each lane is all zeros or all ones.
    Mask,
}

impl Legalizer<'_> {
    /// The integer lanes of `vector`, extended or truncated to `bits`.
    pub(super) fn resize_lanes(&mut self, mut vector: Val, bits: u32, extension: Extension) -> Val {
        while self.bits(vector.ty) < bits {
            vector = self.doubled(vector, extension);
        }
        let mut fits = extension == Extension::Mask;
        while self.bits(vector.ty) > bits {
            if !fits && self.bits(vector.ty) <= 32 {
                (vector, fits) = (self.fitted(vector, bits), true);
            }
            vector = self.halved(vector, extension == Extension::Mask || bits > 8);
        }
        vector
    }

    fn doubled(&mut self, vector: Val, extension: Extension) -> Val {
        let ty = vector.ty.with_scalar(Type::int(2 * self.bits(vector.ty)));
        let ((wide, count), mut upper) = (self.shape(ty), self.splat(Ty::I32x4, 0));
        self.build(ty, count, |this, index| {
            let (lanes, high) = (this.part(vector, index / 2), index % 2 == 1);
            match extension {
                Extension::Mask => upper = lanes,
                Extension::Sign if !high => upper = this.sign_lanes(lanes),
                _ => {}
            }
            let joined = this.pairwise(V::Interleave { high }, lanes, upper);
            this.b.op(Op::Bitcast, wide, &[joined])
        })
    }

    /// The low `bits` of each lane, extended in the way that survives packing to that size.
    fn fitted(&mut self, vector: Val, bits: u32) -> Val {
        self.build(vector.ty, vector.count, |this, index| {
            let lanes = this.part(vector, index);
            if bits == 8 {
                let low_byte = this.splat(this.b.ty(lanes), 0xff);
                return this.pairwise(V::And, lanes, low_byte);
            }
            let raised = this.shifted(V::Shl, Ty::I32x4, lanes, 16);
            this.shifted(V::AShr, Ty::I32x4, raised, 16)
        })
    }

    /// Lanes of up to 32 bits must fit the narrower ones, as `signed` numbers or not.
    fn halved(&mut self, vector: Val, signed: bool) -> Val {
        let ty = vector.ty.with_scalar(Type::int(self.bits(vector.ty) / 2));
        let (narrow, count) = self.shape(ty);
        let op = if narrow == Ty::I32x4 {
            V::ShuffleTwo(EVEN_LANES_TWICE)
        } else {
            V::Pack { signed: signed || narrow == Ty::I16x8 }
        };
        self.build(ty, count, |this, index| {
            let pair = [2 * index, 2 * index + 1].map(|source| this.part(vector, source.min(vector.count - 1)));
            this.packed(op, narrow, &pair)
        })
    }

    pub(super) fn packed_cast(&mut self, op: CastOp, flags: Flags, vector: Val, ty: Type) -> Option<Val> {
        let (from, to) = (self.packed_type(vector.ty)?, self.packed_type(ty)?);
        let extension = if matches!(op, CastOp::SExt | CastOp::SiToFp) { Extension::Sign } else { Extension::Zero };
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => {
                Some(self.resize_lanes(vector, self.bits(ty), extension).retyped(ty))
            }
            CastOp::SiToFp | CastOp::UiToFp if to >= Ty::F32x4 => {
                let is_signed = op == CastOp::SiToFp || flags.contains(Flags::NNEG);
                let integers = (from < Ty::I32x4 || from == Ty::I32x4 && is_signed)
                    .then(|| self.resize_lanes(vector, 32, extension))?;
                Some(self.convert_lanes(V::IntToFloat, integers, ty))
            }
            CastOp::FpToSi | CastOp::FpToUi
                if from >= Ty::F32x4 && (to < Ty::I32x4 || to == Ty::I32x4 && op == CastOp::FpToSi) =>
            {
                let integers = self.convert_lanes(V::FloatToInt, vector, ty.with_scalar(Type::I32));
                Some(self.resize_lanes(integers, self.bits(ty), extension))
            }
            CastOp::FpExt | CastOp::FpTrunc if from.min(to) >= Ty::F32x4 => {
                Some(self.convert_lanes(V::FConvert, vector, ty))
            }
            _ => None,
        }
    }

    /// Applies a conversion that reads and writes the lowest lanes, which have 32 or 64 bits on either side.
    fn convert_lanes(&mut self, op: V, vector: Val, ty: Type) -> Val {
        let ((to, count), growth) = (self.shape(ty), self.bits(ty).cmp(&self.bits(vector.ty)));
        self.build(ty, count, |this, index| {
            let first = if growth.is_gt() { index / 2 } else { index << u32::from(growth.is_lt()) };
            let mut source = this.part(vector, first);
            if growth.is_gt() && index % 2 == 1 {
                source = this.packed(V::Shuffle(UPPER_HALF), this.b.ty(source), &[source]);
            }
            let low = this.packed(op, to, &[source]);
            if growth.is_ge() || first + 1 == vector.count {
                return low;
            }
            let high = this.packed(op, to, &[this.part(vector, first + 1)]);
            this.packed(V::ShuffleTwo(0b01_00_01_00), to, &[low, high])
        })
    }
}
