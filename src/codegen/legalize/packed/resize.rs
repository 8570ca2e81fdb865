//! Casts between packed vectors. Integer lanes halve at each step, and without SSE4.1 they double at each too.

use std::cmp::Ordering;

use super::*;

/// What fills the new bits of a wider lane.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extension {
    Zero,
    Sign,
    /// Each lane is all zeros or all ones.
    Mask,
}

/// The order of 64-bit lanes that undoes a wide pack's working on each half apart.
const UNZIP_HALVES: u8 = 0b11_01_10_00;

impl Legalizer<'_> {
    /// The integer lanes of `vector`, extended or truncated to `bits`.
    pub(super) fn resize_lanes(&mut self, mut vector: Val, bits: u32, extension: Extension) -> Val {
        while self.bits(vector.ty) < bits {
            vector = self.extended_lanes(vector, bits, extension).unwrap_or_else(|| self.doubled(vector, extension));
        }
        let mut fits = extension == Extension::Mask;
        let signed = fits || bits > 8 && !self.has(V::Pack { signed: false }, Ty::I16x8);
        while self.bits(vector.ty) > bits {
            if !fits && self.bits(vector.ty) <= 32 {
                (vector, fits) = (self.fitted(vector, bits, signed), true);
            }
            vector = self.halved(vector, signed || self.bits(vector.ty) > 2 * bits);
        }
        vector
    }

    fn extended_lanes(&mut self, vector: Val, bits: u32, extension: Extension) -> Option<Val> {
        let (ty, from) = (vector.ty.with_scalar(Type::int(bits)), self.bits(vector.ty) / 8);
        let (op, (part, count)) =
            (V::Extend { signed: extension != Extension::Zero, from: from as u8 }, self.shape(ty));
        let extend = |this: &mut Self, to: Ty, index: u32| {
            let source = this.bytes_from(vector, index * to.lane_count() * from);
            this.across(op, to, &[source])
        };
        if self.is_legal(Op::Vector(op), part) {
            return Some(self.build(ty, count, |this, index| extend(this, part, index)));
        }
        self.has(op, part).then(|| self.by_chunks(ty, |this, index| extend(this, part.narrow(), index)))
    }

    fn doubled(&mut self, vector: Val, extension: Extension) -> Val {
        let ty = vector.ty.with_scalar(Type::int(2 * self.bits(vector.ty)));
        let mut upper = self.splat(Ty::I32x4, 0);
        self.by_chunks(ty, |this, index| {
            let (lanes, high) = (this.chunk(vector, index / 2), index % 2 == 1);
            match extension {
                Extension::Mask => upper = lanes,
                Extension::Sign if !high => upper = this.sign_lanes(lanes),
                _ => {}
            }
            this.pairwise(V::Interleave { high }, lanes, upper)
        })
    }

    /// The low `bits` of each lane, extended as `signed` numbers or not.
    fn fitted(&mut self, vector: Val, bits: u32, signed: bool) -> Val {
        self.build(vector.ty, vector.count, |this, index| {
            let lanes = this.part(vector, index);
            if !signed {
                let low_bits = this.splat(this.b.ty(lanes), (1 << bits) - 1);
                return this.pairwise(V::And, lanes, low_bits);
            }
            let raised = this.shifted(V::Shl, Ty::I32x4, lanes, 16);
            this.shifted(V::AShr, Ty::I32x4, raised, 16)
        })
    }

    /// Lanes of half the size. Those of up to 32 bits are clamped to `signed` numbers or to unsigned ones.
    pub(super) fn halved(&mut self, vector: Val, signed: bool) -> Val {
        let ty = vector.ty.with_scalar(Type::int(self.bits(vector.ty) / 2));
        let (part, count) = self.shape(ty);
        let op = if part.lane_bytes() == 4 { V::ShuffleTwo(EVEN_LANES_TWICE) } else { V::Pack { signed } };
        if part.is_wide() && self.is_legal(Op::Vector(V::PermuteQwords(UNZIP_HALVES)), part) {
            return self.build(ty, count, |this, index| {
                let pair = [2 * index, 2 * index + 1].map(|source| this.part(vector, source.min(vector.count - 1)));
                let zipped = this.packed(op, part, &pair);
                this.across(V::PermuteQwords(UNZIP_HALVES), part, &[zipped])
            });
        }
        let last = self.chunk_count(vector.ty) - 1;
        self.by_chunks(ty, |this, index| {
            let pair = [2 * index, 2 * index + 1].map(|source| this.chunk(vector, source.min(last)));
            this.packed(op, part, &pair)
        })
    }

    pub(super) fn packed_cast(&mut self, op: CastOp, flags: Flags, vector: Val, ty: Type) -> Option<Val> {
        let (from, to) = (self.packed_type(vector.ty)?, self.packed_type(ty)?);
        let extension = if matches!(op, CastOp::SExt | CastOp::SiToFp) { Extension::Sign } else { Extension::Zero };
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => {
                Some(self.resize_lanes(vector, self.bits(ty), extension).retyped(ty))
            }
            CastOp::UiToFp if to.has_float_lanes() && from.lane_bytes() == 4 && !flags.contains(Flags::NNEG) => {
                self.unsigned_to_floats(vector, ty)
            }
            CastOp::SiToFp | CastOp::UiToFp if to.has_float_lanes() && from.lane_bytes() <= 4 => {
                let integers = self.resize_lanes(vector, 32, extension);
                Some(self.convert_lanes(V::IntToFloat, integers, ty))
            }
            CastOp::FpToSi | CastOp::FpToUi
                if from.has_float_lanes() && (to.lane_bytes() < 4 || to.lane_bytes() == 4 && op == CastOp::FpToSi) =>
            {
                let integers = self.convert_lanes(V::FloatToInt, vector, ty.with_scalar(Type::I32));
                Some(self.resize_lanes(integers, self.bits(ty), extension))
            }
            CastOp::FpToUi if from.narrow() == Ty::F32x4 && to.lane_bytes() == 4 => self.floats_to_unsigned(vector, ty),
            CastOp::FpExt | CastOp::FpTrunc if from.has_float_lanes() && to.has_float_lanes() => {
                Some(self.convert_lanes(V::FConvert, vector, ty))
            }
            _ => None,
        }
    }

    /// `high * 2^16 + low`, where only the sum rounds.
    fn unsigned_to_floats(&mut self, vector: Val, ty: Type) -> Option<Val> {
        let high = self.each_register([vector], |this, [lanes]| Some(this.shifted(V::LShr, Ty::I32x4, lanes, 16)))?;
        let [high, low] =
            [high, self.fitted(vector, 16, false)].map(|half| self.convert_lanes(V::IntToFloat, half, ty));
        let scale = vec![self.float(ty.scalar(), 65536.0); len_of(ty) as usize];
        let scale = self.vector(ty, &scale);
        let high = self.packed_binary(BinaryOp::FMul, high, scale)?;
        self.packed_binary(BinaryOp::FAdd, high, low)
    }

    /// From 2^31 up, the signed conversion gives just the top bit, and that of the excess gives the rest.
    fn floats_to_unsigned(&mut self, vector: Val, ty: Type) -> Option<Val> {
        let part = self.shape(ty).0;
        let limit = self.splat(Ty::F32x4.with_width(part.is_wide()), 2f32.powi(31).to_bits().into());
        let integers = self.each_register([vector], |this, [floats]| {
            let excess = this.b.binary(Op::FSub, floats, limit);
            let [small, large] = [floats, excess].map(|each| this.across(V::FloatToInt, part, &[each]));
            let is_large = this.shifted(V::AShr, part, small, 31);
            let rest = this.pairwise(V::And, large, is_large);
            Some(this.pairwise(V::Or, small, rest))
        });
        integers.map(|integers| integers.retyped(ty))
    }

    /// `half` to `float` or back, for a scalar or a vector, if the processor does that.
    pub(in crate::codegen::legalize) fn convert_half(&mut self, val: Val, ty: Type) -> Option<Val> {
        let is_half = |ty: Type| ty.scalar() == Type::float(ir::FloatType::Half);
        let (op, from, to) = match (val.ty.scalar(), ty.scalar()) {
            (_, Type::FLOAT) if is_half(val.ty) => (V::HalfToFloat, Ty::I16x8, Ty::F32x4),
            (Type::FLOAT, _) if is_half(ty) => (V::FloatToHalf, Ty::F32x4, Ty::I16x8),
            _ => return None,
        };
        if !self.has(op, to) {
            return None;
        }
        if self.packed_type(ty).is_some() {
            return Some(self.convert_lanes(op, val, ty));
        }
        // With only one lane defined, the others could raise exceptions.
        let lanes = vec![val.one(); from.lane_count() as usize];
        let source = self.across(V::Build, from, &lanes);
        let converted = self.across(op, to, &[source]);
        Some(Val::single(ty, self.extract(converted, 0, self.shape(ty).0)))
    }

    /// Applies a conversion that reads and writes the first lanes, and at most doubles or halves their size.
    fn convert_lanes(&mut self, op: V, vector: Val, ty: Type) -> Val {
        let ((to, count), (from, sources)) = (self.shape(ty), self.shape(vector.ty));
        match to.lane_bytes().cmp(&from.lane_bytes()) {
            Ordering::Equal => self.build(ty, count, |this, index| this.across(op, to, &[this.part(vector, index)])),
            Ordering::Greater => self.build(ty, count, |this, index| {
                let source = this.bytes_from(vector, index * to.bytes() / 2);
                this.across(op, to, &[source])
            }),
            Ordering::Less => self.by_chunks(ty, |this, index| {
                let first = if from.is_wide() { index } else { 2 * index };
                let low = this.across(op, to.narrow(), &[this.part(vector, first)]);
                if from.is_wide() || first + 1 == sources {
                    return low;
                }
                let high = this.across(op, to, &[this.part(vector, first + 1)]);
                this.packed(V::ShuffleTwo(0b01_00_01_00), to, &[low, high])
            }),
        }
    }
}
