//! Vectors of any shape, lane by lane.

use smallvec::SmallVec;

use super::*;
use crate::ir::{Constant, Intrinsic};

/// Up to this many lanes, a variable index is cheaper as comparisons than through memory.
const MAX_SELECTED_LANES: u32 = 4;

pub(super) fn len_of(ty: Type) -> u32 {
    ty.vector_len().expect("a vector operation has vector operands")
}

impl Legalizer<'_> {
    pub(super) fn lane(&mut self, vector: Val, index: u32) -> Val {
        let element = vector.ty.scalar();
        if self.packed_type(vector.ty).is_some() {
            self.packed_lane(vector, index)
        } else {
            self.slice(vector, index * self.shape(element).1, element)
        }
    }

    pub(super) fn lanes(&mut self, vector: Val) -> Vec<Val> {
        (0..len_of(vector.ty)).map(|index| self.lane(vector, index)).collect()
    }

    /// The vector of type `ty` that has these lanes.
    pub(super) fn vector(&mut self, ty: Type, lanes: &[Val]) -> Val {
        let Some(packed) = self.packed_type(ty) else { return self.concat(ty, lanes) };
        let parts: Parts = lanes.chunks(packed.lane_count() as usize).map(|lanes| self.pack(packed, lanes)).collect();
        self.val(ty, &parts)
    }

    /// Applies `scalar` to each lane of the vectors among `args`. The result is a vector, or a struct of them.
    pub(super) fn lanewise(
        &mut self,
        ty: Type,
        args: &[Val],
        mut scalar: impl FnMut(&mut Self, Type, &[Val]) -> Val,
    ) -> Val {
        let fields = if ty.is_vector() { &[ty][..] } else { self.fields(ty) };
        let lane_ty = match ty.is_vector() {
            true => ty.scalar(),
            false => self.types.structure(&fields.iter().map(|field| field.scalar()).collect::<Vec<_>>()),
        };
        let results: Vec<Val> = (0..len_of(fields[0]))
            .map(|index| {
                let lane = |&arg: &Val| if arg.ty.is_vector() { self.lane(arg, index) } else { arg };
                let lanes: SmallVec<[Val; 4]> = args.iter().map(lane).collect();
                let in_use = self.frame.scratch_in_use;
                let result = scalar(self, lane_ty, &lanes);
                self.frame.scratch_in_use = in_use;
                result
            })
            .collect();
        let mut start = 0;
        let vectors: SmallVec<[Val; 2]> = fields
            .iter()
            .map(|&field| {
                let lanes: Vec<Val> = results.iter().map(|&result| self.slice(result, start, field.scalar())).collect();
                start += lanes[0].count;
                self.vector(field, &lanes)
            })
            .collect();
        self.concat(ty, &vectors)
    }

    /// Copies `vector` to memory. Gives the copy's place, and that of the lane at `index` or else of some other lane.
    fn spill_lanes(&mut self, vector: Val, index: Val) -> (memory::Pointer, memory::Pointer) {
        let (len, stride) = (len_of(vector.ty).next_power_of_two(), self.bits(vector.ty) / 8);
        let buffer = self.scratch(len * stride);
        let whole = self.on_stack(buffer);
        self.store(vector, whole);
        let index = self.as_register(index, self.b.word, false);
        let index = self.b.binary_int(Op::And, index, i64::from(len - 1));
        let offset = self.b.binary_int(Op::Mul, index, stride.into());
        let base = self.b.binary(Op::Add, buffer, offset);
        (whole, memory::Pointer { base, align: whole.align.at_offset(stride.into()), ..whole })
    }

    /// Whether a variable index into `ty` goes through memory.
    fn indexes_in_memory(&self, ty: Type) -> bool {
        self.bits(ty).is_multiple_of(8) && (len_of(ty) > MAX_SELECTED_LANES || self.packed_type(ty).is_some())
    }

    pub(super) fn extract_element(&mut self, operands: &[ir::Value]) -> Val {
        let (vector, index) = (self.get(operands[0]), self.get(operands[1]));
        if let Some(index) = self.as_u64(index) {
            return self.lane(vector, index.min(u64::from(len_of(vector.ty) - 1)) as u32);
        }
        if self.indexes_in_memory(vector.ty) {
            let lane = self.spill_lanes(vector, index).1;
            return self.load(vector.ty.scalar(), lane);
        }
        let (index, lanes) = (self.as_register(index, Ty::I32, false), self.lanes(vector));
        (1..).zip(&lanes[1..]).fold(lanes[0], |result, (number, &lane)| {
            let hit = self.b.cmp_int(IntPredicate::Eq, index, number);
            self.choose(hit, lane, result)
        })
    }

    pub(super) fn insert_element(&mut self, operands: &[ir::Value]) -> Val {
        let [vector, element, index] = [0, 1, 2].map(|position| self.get(operands[position]));
        match self.as_u64(index) {
            Some(index) if index >= len_of(vector.ty).into() => vector,
            Some(index) if self.packed_type(vector.ty).is_some() => {
                self.with_packed_lane(vector, index as u32, element)
            }
            Some(index) => self.replace(vector, index as u32 * element.count, &self.parts(element)),
            None if self.indexes_in_memory(vector.ty) => {
                let (whole, lane) = self.spill_lanes(vector, index);
                self.store(element, lane);
                self.load(vector.ty, whole)
            }
            None => {
                let (index, mut lanes) = (self.as_register(index, Ty::I32, false), self.lanes(vector));
                for (number, lane) in (0..).zip(&mut lanes) {
                    let hit = self.b.cmp_int(IntPredicate::Eq, index, number);
                    *lane = self.choose(hit, element, *lane);
                }
                self.vector(vector.ty, &lanes)
            }
        }
    }

    /// The lane that each entry of a `shufflevector`'s mask names, or `None` for poison.
    pub(super) fn shuffle_mask(&self, mask: ir::Value) -> Vec<Option<u32>> {
        let constants = &self.function.constants;
        let entry = |id: ir::Const| constants.as_int(id).map(|index| index.word(0) as u32);
        let mask = mask.as_const().expect("a shuffle's mask is a constant");
        match constants.get(mask) {
            Constant::Aggregate(entries) => entries.iter().map(|&id| entry(id)).collect(),
            _ => vec![entry(mask); len_of(constants.type_of(mask)) as usize],
        }
    }

    pub(super) fn shuffle(&mut self, ty: Type, operands: &[ir::Value]) -> Val {
        let sources = [self.get(operands[0]), self.get(operands[1])];
        let len = len_of(sources[0].ty);
        let mut taken: Vec<Option<Val>> = vec![None; 2 * len as usize];
        let lanes: Vec<Val> = (self.shuffle_mask(operands[2]).into_iter())
            .map(|entry| match entry {
                Some(index) => *taken[index as usize]
                    .get_or_insert_with(|| self.lane(sources[(index / len) as usize], index % len)),
                None => self.undef(ty.scalar()),
            })
            .collect();
        self.vector(ty, &lanes)
    }

    /// An `llvm.vector.reduce` intrinsic, or `None` if `intrinsic` is of another kind.
    pub(super) fn reduce(&mut self, intrinsic: Intrinsic, flags: Flags, args: &[Val]) -> Option<Val> {
        use Intrinsic::*;
        enum Step {
            Operator(BinaryOp),
            Extreme(IntPredicate),
            FloatExtreme(Intrinsic),
        }
        let step = match intrinsic {
            VectorReduceAdd => Step::Operator(BinaryOp::Add),
            VectorReduceMul => Step::Operator(BinaryOp::Mul),
            VectorReduceAnd => Step::Operator(BinaryOp::And),
            VectorReduceOr => Step::Operator(BinaryOp::Or),
            VectorReduceXor => Step::Operator(BinaryOp::Xor),
            VectorReduceFadd => Step::Operator(BinaryOp::FAdd),
            VectorReduceFmul => Step::Operator(BinaryOp::FMul),
            VectorReduceSmax => Step::Extreme(IntPredicate::Sgt),
            VectorReduceSmin => Step::Extreme(IntPredicate::Slt),
            VectorReduceUmax => Step::Extreme(IntPredicate::Ugt),
            VectorReduceUmin => Step::Extreme(IntPredicate::Ult),
            VectorReduceFmax => Step::FloatExtreme(Maxnum),
            VectorReduceFmin => Step::FloatExtreme(Minnum),
            VectorReduceFmaximum => Step::FloatExtreme(Maximum),
            VectorReduceFminimum => Step::FloatExtreme(Minimum),
            _ => return None,
        };
        let (&vector, start) = args.split_last()?;
        let lanes = self.lanes(vector);
        start.iter().copied().chain(lanes).reduce(|total, lane| match step {
            Step::Operator(op) => self.compute(ir::Op::Binary(op), Flags::empty(), lane.ty, &[total, lane]),
            Step::Extreme(predicate) => self.extreme(predicate, total, lane),
            Step::FloatExtreme(intrinsic) => self.float_extreme(intrinsic, flags, total, lane),
        })
    }
}
