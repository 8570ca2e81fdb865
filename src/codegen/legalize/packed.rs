//! Vectors that are held in 128-bit registers.
//!
//! A vector fills as many registers as it needs from lane 0 up, and the lanes past its end are unspecified. Only
//! little-endian targets have such registers.

use super::*;
use crate::codegen::lir::VectorOp;

/// The type of the vector that is made of integer registers of type `word`.
fn words(word: Ty) -> Ty {
    if word == Ty::I64 { Ty::I64x2 } else { Ty::I32x4 }
}

impl Legalizer<'_> {
    /// The type of the registers that hold `ty`, if it is a packed vector.
    pub(super) fn packed_type(&self, ty: Type) -> Option<Ty> {
        if !self.has_vectors || ty.vector_len()? < 2 {
            return None;
        }
        match (ty.scalar(), self.bits(ty)) {
            (Type::FLOAT, _) => Some(Ty::F32x4),
            (Type::DOUBLE, _) => Some(Ty::F64x2),
            (_, 8) => Some(Ty::I8x16),
            (_, 16) => Some(Ty::I16x8),
            (_, 32) => Some(Ty::I32x4),
            (_, 64) => Some(Ty::I64x2),
            _ => None,
        }
    }

    /// Computes an instruction whose result or first operand is a vector on whole registers, where that is possible.
    /// `None` leaves it to be done lane by lane.
    pub(super) fn packed_instruction(&mut self, inst: Inst) -> Option<Val> {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        match data.op {
            ir::Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => {
                let same = self.packed_type(data.ty)? == self.packed_type(self.function.type_of(operands[0]))?;
                same.then(|| self.get(operands[0]).retyped(data.ty))
            }
            _ => None,
        }
    }

    /// Lane `index` of one register, as a `ty` whose bits past the lane's are unspecified.
    fn extract(&mut self, register: Value, index: u32, ty: Ty) -> Value {
        match self.b.func[register].op {
            Op::Vector(VectorOp::Build) => self.b.func.arg(register, index as usize),
            Op::Undef => self.b.undef(ty),
            _ => self.b.op(Op::Vector(VectorOp::Extract(index as u8)), ty, &[register]),
        }
    }

    pub(super) fn packed_lane(&mut self, vector: Val, index: u32) -> Val {
        let (element, per_part) = (vector.ty.scalar(), 128 / self.bits(vector.ty));
        match self.shape(element) {
            (ty, 1) => Val::single(element, self.extract(self.part(vector, index / per_part), index % per_part, ty)),
            (ty, count) => self.build(element, count, |this, limb| this.packed_word(vector, ty, index * count + limb)),
        }
    }

    /// Word `index` of a packed vector's bits.
    pub(super) fn packed_word(&mut self, vector: Val, word: Ty, index: u32) -> Value {
        let per_part = 16 / word.bytes();
        let register = self.b.op(Op::Bitcast, words(word), &[self.part(vector, index / per_part)]);
        self.extract(register, index % per_part, word)
    }

    /// A register of `count` lanes that starts with `scalars`.
    fn build_register(&mut self, ty: Ty, scalars: &[Value], count: u32) -> Value {
        let mut lanes = scalars.to_vec();
        lanes.resize(count as usize, self.b.undef(self.b.ty(scalars[0])));
        self.b.op(Op::Vector(VectorOp::Build), ty, &lanes)
    }

    /// The register of type `ty` whose bits start with `limbs`.
    pub(super) fn pack_words(&mut self, ty: Ty, limbs: &[Value]) -> Value {
        let word = self.b.ty(limbs[0]);
        let register = self.build_register(words(word), limbs, 16 / word.bytes());
        self.b.op(Op::Bitcast, ty, &[register])
    }

    /// The register of type `ty` that has `word` in each 32 bits.
    pub(super) fn splat_bits(&mut self, ty: Ty, word: Value) -> Value {
        self.pack_words(ty, &[word; 4])
    }

    /// The register of type `ty` that starts with `lanes`.
    pub(super) fn pack(&mut self, ty: Ty, lanes: &[Val]) -> Value {
        let scalars: Parts = lanes.iter().flat_map(|&lane| self.parts(lane)).collect();
        if lanes[0].count > 1 {
            self.pack_words(ty, &scalars)
        } else {
            self.build_register(ty, &scalars, 128 / self.bits(lanes[0].ty))
        }
    }

    pub(super) fn with_packed_lane(&mut self, vector: Val, index: u32, element: Val) -> Val {
        let per_part = 128 / self.bits(vector.ty);
        let (part, first) = (index / per_part, index - index % per_part);
        let lanes: Vec<Val> = (first..vector::len_of(vector.ty).min(first + per_part))
            .map(|lane| if lane == index { element } else { self.packed_lane(vector, lane) })
            .collect();
        let register = self.pack(self.b.ty(self.part(vector, part)), &lanes);
        self.replace(vector, part, &[register])
    }
}
