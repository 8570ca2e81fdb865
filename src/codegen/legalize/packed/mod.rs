//! Vectors that are held in registers of 128 or 256 bits.
//!
//! A vector fills as many registers as it needs from lane 0 up, and the lanes past its end are unspecified. Its registers
//! are wide if there are such and it has more than 128 bits. What moves lanes far works on *chunks*: the narrow
//! registers, or the halves of the wide ones. Only little-endian targets have vector registers.

mod arithmetic;
mod chunks;
mod expansions;
mod idioms;
mod mask;
mod resize;
mod shuffle;
mod wide_shuffle;
mod zeros;

use self::resize::Extension;
use super::vector::len_of;
use super::*;
use crate::codegen::lir::VectorOp as V;

// Orders of the four 32-bit lanes.
const IN_PLACE: u8 = 0b11_10_01_00;
const UPPER_HALF: u8 = 0b11_10_11_10;
const ODD_LANES: u8 = 0b11_11_01_01;
const EVEN_LANES_TWICE: u8 = 0b10_00_10_00;

impl Legalizer<'_> {
    /// The type of the registers that hold `ty`, if it is a packed vector.
    pub(super) fn packed_type(&self, ty: Type) -> Option<Ty> {
        if !self.has_vectors || ty.vector_len()? < 2 {
            return None;
        }
        let narrow = match (ty.scalar(), self.bits(ty)) {
            (Type::FLOAT, _) => Ty::F32x4,
            (Type::DOUBLE, _) => Ty::F64x2,
            (_, bits @ (8 | 16 | 32 | 64)) => Ty::of_lanes(bits / 8),
            _ => return None,
        };
        Some(narrow.with_width(self.has_wide_vectors && len_of(ty) > narrow.lane_count()))
    }

    /// Computes an instruction whose result or first operand is a vector on whole registers, where that is possible.
    /// `None` leaves it to be done lane by lane.
    pub(super) fn packed_instruction(&mut self, inst: Inst) -> Option<Val> {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        let from_conditions = operands.first().is_some_and(|&first| self.function.type_of(first).scalar() == Type::I1);
        // A 16-bit float is packed as its encoding, which can be moved but not computed with.
        let is_encoded = |ty: Type| ty.scalar().is_float() && self.bits(ty) == 16;
        let computes = !matches!(data.op, ir::Op::Select | ir::Op::ShuffleVector | ir::Op::InsertElement);
        if computes && (is_encoded(data.ty) || operands.iter().any(|&each| is_encoded(self.function.type_of(each)))) {
            let ir::Op::Cast(CastOp::FpExt | CastOp::FpTrunc) = data.op else { return None };
            let source = self.get(operands[0]);
            return self.convert_half(source, data.ty);
        }
        if let Some(result) = self.idiom(inst) {
            return Some(result);
        }
        match (data.op, operands) {
            (ir::Op::Call(_), _) => {
                let (intrinsic, operands) =
                    (self.function.intrinsic(self.module, inst)?, self.function.call_args(inst));
                let args: Vec<Val> = operands.iter().map(|&operand| self.get(operand)).collect();
                self.reduce_mask(intrinsic, *operands.first()?)
                    .or_else(|| self.packed_intrinsic(intrinsic, data.flags, data.ty, &args))
            }
            (ir::Op::Cast(op), &[source]) if from_conditions => self.cast_mask(op, source, data.ty),
            _ if from_conditions && data.ty.scalar() == Type::I1 => self.combine_masks(inst),
            (ir::Op::Select, &[condition, if_true, if_false]) if self.function.type_of(condition).is_vector() => {
                let (if_true, if_false) = (self.get(if_true), self.get(if_false));
                self.packed_select(condition, if_true, if_false)
            }
            (op, &[first, ..]) if self.packed_type(self.function.type_of(first)).is_some() => {
                let mut arg = |index: usize| operands.get(index).map_or(Val::VOID, |&operand| self.get(operand));
                let (first, second) = (arg(0), arg(1));
                match op {
                    ir::Op::Binary(op) => self.packed_binary(op, first, second),
                    ir::Op::FNeg => self.each_register([first], |this, [value]| Some(this.b.unary(Op::FNeg, value))),
                    ir::Op::Cast(CastOp::Trunc) if data.ty.scalar() == Type::I1 => self.low_bit_mask(inst, first),
                    ir::Op::Cast(op) => self.packed_cast(op, data.flags, first, data.ty),
                    ir::Op::ICmp(_) | ir::Op::FCmp(_) => self.packed_compare(inst, first, second),
                    ir::Op::ShuffleVector => self.packed_shuffle(data.ty, [first, second], operands[2]),
                    ir::Op::InsertElement => {
                        let index = arg(2);
                        self.packed_insert(first, second, index)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether the processor has `op` for the lanes of `ty`, at least in narrow registers.
    fn has(&self, op: V, ty: Ty) -> bool {
        self.is_legal(Op::Vector(op), ty.narrow())
    }

    /// An operation that works on each half apart, with the lanes of `ty` and the width of its first argument.
    fn packed(&mut self, op: V, ty: Ty, args: &[Value]) -> Value {
        let ty = ty.with_width(self.b.ty(args[0]).is_wide());
        if !ty.is_wide() || self.is_legal(Op::Vector(op), ty) {
            return self.across(op, ty, args);
        }
        let [low, high] = [false, true].map(|high| {
            let halves: Parts =
                args.iter().map(|&arg| if self.b.ty(arg).is_wide() { self.half(arg, high) } else { arg }).collect();
            self.across(op, ty.narrow(), &halves)
        });
        self.join(low, high)
    }

    /// An operation exactly as given.
    fn across(&mut self, op: V, ty: Ty, args: &[Value]) -> Value {
        self.b.op(Op::Vector(op), ty, args)
    }

    /// The bits of `register`, as the lanes of `ty`.
    fn recast(&mut self, register: Value, ty: Ty) -> Value {
        self.b.op(Op::Bitcast, ty.with_width(self.b.ty(register).is_wide()), &[register])
    }

    /// An operation with the lanes of `left`.
    fn pairwise(&mut self, op: V, left: Value, right: Value) -> Value {
        self.packed(op, self.b.ty(left), &[left, right])
    }

    /// A register with `lane` in each of the lanes of `ty`.
    fn splat(&mut self, ty: Ty, lane: i64) -> Value {
        let bits = 8 * ty.lane_bytes();
        let pattern = (0..64).step_by(bits as usize).fold(0, |all, start| all | (lane as u64) << (64 - bits) >> start);
        let [low, high] = [pattern, pattern >> 32].map(|half| self.b.int(Ty::I32, half as i64));
        self.pack_words(ty, &[low, high].repeat(ty.bytes() as usize / 8))
    }

    /// The vector, of the first argument's type, that `make` computes from each register of the arguments.
    fn each_register<const N: usize>(
        &mut self,
        args: [Val; N],
        mut make: impl FnMut(&mut Self, [Value; N]) -> Option<Value>,
    ) -> Option<Val> {
        let parts = (0..args[0].count).map(|index| make(self, args.map(|arg| self.part(arg, index))));
        let parts: Parts = parts.collect::<Option<_>>()?;
        Some(self.val(args[0].ty, &parts))
    }

    /// Lane `index` of one register, as a `ty` whose bits past the lane's are unspecified.
    fn extract(&mut self, register: Value, index: u32, ty: Ty) -> Value {
        let whole = self.b.ty(register);
        match self.b.func[register].op {
            Op::Vector(V::Build) => self.b.func.arg(register, index as usize),
            Op::Undef => self.b.undef(ty),
            _ if let Some(bytes) = self.b.func.vector_bytes(register) => {
                let lane = bytes.chunks(whole.lane_bytes() as usize).nth(index as usize).expect("it has the lane");
                let bits = lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                if ty.is_int() { self.b.int(ty, bits as i64) } else { self.b.float(ty, bits) }
            }
            _ if whole.is_wide() => {
                let per_half = whole.lane_count() / 2;
                let half = self.half(register, index >= per_half);
                self.extract(half, index % per_half, ty)
            }
            _ => self.across(V::Extract(index as u8), ty, &[register]),
        }
    }

    pub(super) fn packed_lane(&mut self, vector: Val, index: u32) -> Val {
        let (element, per_part) = (vector.ty.scalar(), self.b.ty(self.part(vector, 0)).lane_count());
        match self.shape(element) {
            (ty, 1) => Val::single(element, self.extract(self.part(vector, index / per_part), index % per_part, ty)),
            (ty, count) => self.build(element, count, |this, limb| this.packed_word(vector, ty, index * count + limb)),
        }
    }

    /// Word `index` of a packed vector's bits.
    pub(super) fn packed_word(&mut self, vector: Val, word: Ty, index: u32) -> Value {
        let per_part = self.b.ty(self.part(vector, 0)).bytes() / word.bytes();
        let register = self.recast(self.part(vector, index / per_part), Ty::of_lanes(word.bytes()));
        self.extract(register, index % per_part, word)
    }

    /// A register that starts with `scalars`.
    fn build_register(&mut self, ty: Ty, scalars: &[Value]) -> Value {
        let mut lanes = scalars.to_vec();
        lanes.resize(ty.lane_count() as usize, self.b.undef(self.b.ty(scalars[0])));
        self.across(V::Build, ty, &lanes)
    }

    /// A constant register, wide or not, with each byte from `byte`.
    fn byte_constant(&mut self, is_wide: bool, byte: impl Fn(usize) -> u8) -> Value {
        let ty = Ty::I32x4.with_width(is_wide);
        let dword = |index: usize| i32::from_le_bytes(std::array::from_fn(|within| byte(4 * index + within)));
        let dwords: Vec<Value> =
            (0..ty.lane_count() as usize).map(|index| self.b.int(Ty::I32, dword(index).into())).collect();
        self.across(V::Build, ty, &dwords)
    }

    /// The register of type `ty` whose bits start with `limbs`.
    pub(super) fn pack_words(&mut self, ty: Ty, limbs: &[Value]) -> Value {
        let words = Ty::of_lanes(self.b.ty(limbs[0]).bytes()).with_width(ty.is_wide());
        let register = self.build_register(words, limbs);
        self.recast(register, ty)
    }

    /// The register of type `ty` that has `word` in each 32 bits.
    pub(super) fn splat_bits(&mut self, ty: Ty, word: Value) -> Value {
        self.pack_words(ty, &[word; 8][..ty.bytes() as usize / 4])
    }

    /// The register of type `ty` that starts with `lanes`.
    pub(super) fn pack(&mut self, ty: Ty, lanes: &[Val]) -> Value {
        let scalars: Parts = lanes.iter().flat_map(|&lane| self.parts(lane)).collect();
        if lanes[0].count > 1 { self.pack_words(ty, &scalars) } else { self.build_register(ty, &scalars) }
    }

    pub(super) fn with_packed_lane(&mut self, vector: Val, index: u32, element: Val) -> Val {
        let per_part = self.shape(vector.ty).0.lane_count();
        let (part, first) = (index / per_part, index - index % per_part);
        let lanes: Vec<Val> = (first..len_of(vector.ty).min(first + per_part))
            .map(|lane| if lane == index { element } else { self.packed_lane(vector, lane) })
            .collect();
        let register = self.pack(self.b.ty(self.part(vector, part)), &lanes);
        self.replace(vector, part, &[register])
    }
}
