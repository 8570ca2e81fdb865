//! The intrinsics that arrange, count and search the lanes of vectors. Their names are without `experimental.`.

use super::*;

impl Rewriter<'_, '_> {
    pub(super) fn on_lanes(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let len = self.ty.vector_len();
        match (name, args) {
            ("stepvector", []) => self.numbers(self.ty.scalar(), 0..len?),
            ("get.active.lane.mask", &[base, limit]) => {
                let left = self.intrinsic(Intrinsic::UsubSat, self.type_of(base), &[limit, base]);
                self.first_lanes(left, len?)
            }
            ("get.vector.length", &[count, most, scalable]) if self.immediate(scalable)? == 0 => {
                let (count, most) = (self.at_least_32_bits(count), self.immediate(most)?);
                let most = self.int(self.type_of(count), most.into())?;
                let least = self.intrinsic(Intrinsic::Umin, self.type_of(count), &[count, most]);
                Some(self.resize(CastOp::ZExt, least, self.ty))
            }
            ("cttz.elts", &[vector, _]) => {
                let zero = self.int(self.type_of(vector), 0)?;
                let set = self.compare(IntPredicate::Ne, vector, zero);
                self.lanes_before_first(set, self.ty)
            }
            ("vector.extract", &[vector, start]) => {
                let start = self.immediate(start).filter(|&start| start <= MAX_LANES)?;
                self.shuffle(vector, vector, len?, |lane| start + lane)
            }
            ("vector.insert", &[vector, part, start]) => self.insert(vector, part, self.immediate(start)?),
            ("vector.splice" | "vector.splice.left" | "vector.splice.right", &[first, second, count]) => {
                let (count, len) = (self.out.editor.as_int(count)?.to_i64()?, i64::from(len?));
                let start =
                    if name.ends_with("right") || count < 0 { len.checked_sub(count.checked_abs()?)? } else { count };
                (0..=len)
                    .contains(&start)
                    .then(|| self.shuffle(first, second, len as u32, |lane| start as u32 + lane))?
            }
            ("vector.compress", &[vector, mask, rest]) => self.compress(vector, mask, rest),
            ("vector.extract.last.active", &[vector, mask, otherwise]) => {
                Some((0..self.len(vector)?).fold(otherwise, |last, index| {
                    let (is_on, lane) = (self.lane(mask, index), self.lane(vector, index));
                    self.select(is_on, lane, last)
                }))
            }
            ("vector.match", &[vector, needles, mask]) => {
                let mut found = self.int(self.ty, 0)?;
                for index in 0..self.len(needles)? {
                    let needle = self.shuffle(needles, needles, len?, |_| index)?;
                    let equal = self.compare(IntPredicate::Eq, vector, needle);
                    found = self.binary(BinaryOp::Or, found, equal);
                }
                Some(self.binary(BinaryOp::And, found, mask))
            }
            ("vector.partial.reduce.add" | "vector.partial.reduce.fadd", &[mut sum, vector]) => {
                for start in (0..self.len(vector)?).step_by(len? as usize) {
                    let part = self.shuffle(vector, vector, len?, |lane| start + lane)?;
                    sum = self.binary(if name.ends_with("fadd") { BinaryOp::FAdd } else { BinaryOp::Add }, sum, part);
                }
                Some(sum)
            }
            _ if name.starts_with("vector.interleave") => self.interleave(args),
            (_, &[vector]) if name.starts_with("vector.deinterleave") => self.deinterleave(vector),
            _ => None,
        }
    }

    fn at_least_32_bits(&mut self, count: Value) -> Value {
        if self.type_of(count).int_bits() < Some(32) { self.cast(CastOp::ZExt, count, Type::I32) } else { count }
    }

    /// The mask of `len` lanes in which the first `count` are on.
    pub(super) fn first_lanes(&mut self, count: Value, len: u32) -> Option<Value> {
        let count = self.at_least_32_bits(count);
        let (steps, limit) = (self.numbers(self.type_of(count), 0..len)?, self.splat(count, len)?);
        Some(self.compare(IntPredicate::Ult, steps, limit))
    }

    /// How many lanes of `mask` are off before one is on, as a `ty`.
    pub(super) fn lanes_before_first(&mut self, mask: Value, ty: Type) -> Option<Value> {
        let bits = self.cast(CastOp::BitCast, mask, Type::int(self.len(mask)?));
        let count = if self.out.editor.module.types.layout().big_endian { Intrinsic::Ctlz } else { Intrinsic::Cttz };
        let zero_is_poison = self.int(Type::I1, 0)?;
        let count = self.intrinsic(count, self.type_of(bits), &[bits, zero_is_poison]);
        Some(self.resize(CastOp::ZExt, count, ty))
    }

    /// `vector` with `part` in the lanes from `start` on.
    pub(super) fn insert(&mut self, vector: Value, part: Value, start: u32) -> Option<Value> {
        let (len, count) = (self.len(vector)?, self.len(part)?);
        let place = start..start.checked_add(count).filter(|&end| end <= len)?;
        let widened = self.shuffle(part, part, len, |lane| lane % count)?;
        self.shuffle(vector, widened, len, |lane| if place.contains(&lane) { len + lane - start } else { lane })
    }

    fn compress(&mut self, vector: Value, mask: Value, mut result: Value) -> Option<Value> {
        let mut filled = self.int(Type::I32, 0)?;
        for index in 0..self.len(vector)? {
            let (is_on, lane) = (self.lane(mask, index), self.lane(vector, index));
            let longer = self.op(Op::InsertElement, self.ty, &[result, lane, filled]);
            result = self.select(is_on, longer, result);
            let step = self.cast(CastOp::ZExt, is_on, Type::I32);
            filled = self.binary(BinaryOp::Add, filled, step);
        }
        Some(result)
    }

    fn interleave(&mut self, parts: &[Value]) -> Option<Value> {
        let (len, ways) = (self.ty.vector_len()?, parts.len() as u32);
        let mut result = self.poison(self.ty);
        for (way, &part) in (0..).zip(parts) {
            let spread = self.shuffle(part, part, len, |lane| lane / ways)?;
            result = self.shuffle(result, spread, len, |lane| if lane % ways == way { len + lane } else { lane })?;
        }
        Some(result)
    }

    fn deinterleave(&mut self, vector: Value) -> Option<Value> {
        let ways = self.out.editor.module.types.struct_body(self.ty)?.fields.len() as u32;
        let mut result = self.poison(self.ty);
        for way in 0..ways {
            let part = self.shuffle(vector, vector, self.len(vector)? / ways, |lane| lane * ways + way)?;
            let field = self.int(Type::I32, way.into())?;
            result = self.op(Op::InsertValue, self.ty, &[result, part, field]);
        }
        Some(result)
    }
}
