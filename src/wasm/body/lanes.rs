//! The lanes of a `v128`: constants, and the operators that only move lanes.
//!
//! A `v128` is the same 128-bit number on every target. So on a big-endian one, where `bitcast` puts the highest bits
//! in the first lane, WebAssembly's lanes are IR's in reverse. Only this file has to know that.

use wasmparser::MemArg;

use super::integer::width;
use super::*;

pub fn lane_count(ty: Type) -> u32 {
    ty.vector_len().unwrap_or(1)
}

impl Translator<'_> {
    /// IR's index for WebAssembly's `lane` of `count`, and the other way round.
    fn lane_index(&self, lane: u32, count: u32) -> u32 {
        if self.skeleton.target.layout.big_endian { count - 1 - lane } else { lane }
    }

    pub(super) fn vector_constant(&mut self, ty: Type, bits: u128) -> Value {
        let count = lane_count(ty);
        let lane = |index| {
            let bits = ApInt::new(width(ty), bits >> (self.lane_index(index, count) * width(ty)));
            self.ir.function.constants.number(ty.scalar(), bits)
        };
        let lanes: Vec<Const> = (0..count).map(lane).collect();
        self.ir.function.constants.aggregate(ty, &lanes).into()
    }

    /// The encodings of a constant's lanes, in IR's order. A number has one.
    pub(super) fn constant_lanes(&self, value: Value) -> Option<Vec<u128>> {
        let constants = &self.ir.function.constants;
        let bits = |id: Const| match constants.get(id) {
            Constant::Int(bits) | Constant::Float(bits) => bits.to_u64().map(u128::from),
            _ => None,
        };
        let id = value.as_const()?;
        match constants.get(id) {
            Constant::Aggregate(lanes) => lanes.iter().map(|&lane| bits(lane)).collect(),
            &Constant::Splat(lane) => Some(vec![bits(lane)?; lane_count(self.ir.type_of(value)) as usize]),
            _ => Some(vec![bits(id)?]),
        }
    }

    /// The number that a constant vector is.
    pub(super) fn vector_bits(&self, value: Value) -> Option<u128> {
        let ty = Some(self.ir.type_of(value)).filter(|ty| ty.is_vector())?;
        let placed = |(index, bits): (u32, u128)| bits << (self.lane_index(index, lane_count(ty)) * width(ty));
        Some((0..).zip(self.constant_lanes(value)?).map(placed).sum())
    }

    /// Takes the top `N` operands as vectors of `lane`s.
    pub(super) fn view<const N: usize>(&mut self, lane: Type) -> &mut Self {
        let viewed = self.pop::<N>().map(|value| self.reinterpret(value, shape(lane)));
        self.stack.extend(viewed);
        self
    }

    /// The vector of `lanes`, which count through `left` and on through `right`.
    fn shuffle(&mut self, [left, right]: [Value; 2], lanes: impl Iterator<Item = u32>) -> Value {
        let (ty, mut lanes): (Type, Vec<u32>) = (self.ir.type_of(left), lanes.collect());
        let (count, length) = (lane_count(ty), lanes.len() as u32);
        if self.skeleton.target.layout.big_endian {
            lanes.reverse();
        }
        let index = |lane: u32| {
            let index = lane - lane % count + self.lane_index(lane % count, count);
            self.ir.function.constants.int(Type::I32, index.into())
        };
        let mask: Vec<Const> = lanes.into_iter().map(index).collect();
        let mask = self.ir.function.constants.aggregate(Type::vector(Type::I32, length), &mask);
        self.ir.append(Op::ShuffleVector, Type::vector(ty.scalar(), length), &[left, right, mask.into()])
    }

    pub(super) fn shuffle_bytes(&mut self, lanes: [u8; 16]) -> Value {
        let operands = self.view::<2>(Type::I8).pop();
        self.shuffle(operands, lanes.into_iter().map(u32::from))
    }

    /// Some lanes of one vector.
    pub(super) fn pick(&mut self, vector: Value, lanes: impl Iterator<Item = u32>) -> Value {
        let unused = self.ir.poison(self.ir.type_of(vector));
        self.shuffle([vector, unused], lanes)
    }

    /// The lanes of `low`, and then those of `high`.
    pub(super) fn join(&mut self, low: Value, high: Value) -> Value {
        self.shuffle([low, high], 0..2 * lane_count(self.ir.type_of(low)))
    }

    fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let ty = self.ir.type_of(vector);
        let index = self.int32(self.lane_index(lane, lane_count(ty)).into());
        self.ir.append(Op::ExtractElement, ty.scalar(), &[vector, index])
    }

    /// An integer is cut to the lane's width.
    pub(super) fn insert(&mut self, vector: Value, value: Value, lane: u32) -> Value {
        let ty = self.ir.type_of(vector);
        let (value, index) =
            (self.resize(value, ty.scalar()), self.int32(self.lane_index(lane, lane_count(ty)).into()));
        self.ir.append(Op::InsertElement, ty, &[vector, value, index])
    }

    pub(super) fn splat(&mut self, value: Value, lane: Type) -> Value {
        let (ty, value) = (shape(lane), self.resize(value, lane));
        if let Some(constant) = value.as_const() {
            return self.ir.function.constants.splat(ty, constant).into();
        }
        let (empty, first) = (self.ir.poison(ty), self.lane_index(0, lane_count(ty)));
        let single = self.insert(empty, value, first);
        self.pick(single, std::iter::repeat_n(first, lane_count(ty) as usize))
    }

    pub(super) fn splat_top(&mut self, lane: Type) -> Value {
        let [value] = self.pop();
        self.splat(value, lane)
    }

    pub(super) fn extract_lane(&mut self, ty: Type, lane: u8) -> Value {
        let [vector] = self.view::<1>(ty).pop();
        self.extract(vector, lane.into())
    }

    pub(super) fn extract_extended(&mut self, ty: Type, lane: u8, op: CastOp) -> Value {
        let narrow = self.extract_lane(ty, lane);
        self.ir.cast(op, narrow, Type::I32)
    }

    pub(super) fn replace_lane(&mut self, ty: Type, lane: u8) -> Value {
        let ([value], [vector]) = (self.pop(), self.view::<1>(ty).pop());
        self.insert(vector, value, lane.into())
    }

    pub(super) fn load_lane(&mut self, memarg: MemArg, ty: Type, lane: u8) -> Value {
        let ([vector], value) = (self.view::<1>(ty).pop(), self.load(memarg, ty));
        self.insert(vector, value, lane.into())
    }

    pub(super) fn store_lane(&mut self, memarg: MemArg, ty: Type, lane: u8) {
        let value = self.extract_lane(ty, lane);
        self.push(value);
        self.store(memarg, ty);
    }

    /// Each lane of the second operand names a byte of the first, or gives zero if it is 16 or more.
    pub(super) fn swizzle(&mut self) -> Value {
        let ([bytes, lanes], ty) = (self.view::<2>(Type::I8).pop(), shape(Type::I8));
        let (last, flip, zero) =
            (self.ir.int(ty, 15), self.ir.int(ty, self.lane_index(0, 16).into()), self.ir.zero(ty));
        let mut indices = self.ir.binary(BinaryOp::And, lanes, last);
        if self.skeleton.target.layout.big_endian {
            indices = self.ir.binary(BinaryOp::Xor, indices, flip);
        }
        let gathered = (0..16).fold(zero, |gathered, lane| {
            let index = self.extract(indices, lane);
            let byte = self.ir.append(Op::ExtractElement, Type::I8, &[bytes, index]);
            self.insert(gathered, byte, lane)
        });
        let is_outside = self.ir.icmp(IntPredicate::Ugt, lanes, last);
        self.ir.select(is_outside, zero, gathered)
    }
}
