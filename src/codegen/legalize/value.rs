//! How a value of each IR type is held in register-sized parts.
//!
//! - An integer or a pointer of up to 32 bits is an `I32`, and a wider one is words, the least significant first.
//!   The bits past its width are unspecified, except that an `i1` is always 0 or 1.
//! - `float` and `double` have their own registers if the target does. Any other float is the integer of its encoding.
//! - A vector is packed into vector registers where it can be, and is otherwise its lanes in order.
//! - An array or a struct is its elements in order.

use smallvec::SmallVec;

use super::large::MANY_PARTS;
use super::*;
use crate::ir::{TypeKind, ValueKind};

/// The most parts that one value may have, since each costs code of its own.
const MAX_PARTS: u64 = 100_000;
/// The parts of this many scalar fields are counted sooner than they are looked up.
const MAX_COUNTED_FIELDS: usize = 8;

pub(super) type Parts = SmallVec<[Value; 4]>;

/// An IR value as a list of parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Val {
    pub ty: Type,
    pub count: u32,
    /// The part itself if there is one, else where the parts start in the pool.
    pub first: u32,
}

impl Val {
    pub const VOID: Val = Val { ty: Type::VOID, count: 0, first: 0 };

    pub fn single(ty: Type, part: Value) -> Val {
        Val { ty, count: 1, first: part.as_u32() }
    }

    /// A condition as an `i1`.
    pub fn flag(condition: Value) -> Val {
        Val::single(Type::I1, condition)
    }

    /// The only part.
    pub fn one(self) -> Value {
        debug_assert_eq!(self.count, 1, "the value fits one register");
        Value::from_u32(self.first)
    }

    /// The same parts under a type that is held in the same way.
    pub fn retyped(self, ty: Type) -> Val {
        Val { ty, ..self }
    }
}

impl<'a> Legalizer<'a> {
    #[inline]
    pub(super) fn get(&mut self, value: ir::Value) -> Val {
        match value.kind() {
            ValueKind::Inst(inst) => self.results[inst.index()],
            ValueKind::Param(index) => self.params[index as usize],
            ValueKind::Const(constant) => self.constant(constant),
            ValueKind::Block(_) => Val::VOID,
        }
    }

    /// The value of an instruction or a parameter, which has been admitted and needs no further code.
    #[inline(always)]
    pub(super) fn computed(&self, value: ir::Value) -> Option<Val> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(self.results[inst.index()]),
            ValueKind::Param(index) => Some(self.params[index as usize]),
            ValueKind::Const(_) | ValueKind::Block(_) => None,
        }
    }

    /// Whether a value of type `ty` fills exactly one integer register, and is held as it is stored and passed.
    #[inline(always)]
    pub(super) fn is_word(&self, ty: Type) -> bool {
        ty == Type::I32 || ty == Type::PTR && self.has_plain_pointers || ty == Type::I64 && self.b.word == Ty::I64
    }

    pub(super) fn val(&mut self, ty: Type, parts: &[Value]) -> Val {
        if let &[part] = parts {
            return Val::single(ty, part);
        }
        let run = ir::Run::push(&mut self.pool, parts.iter().copied());
        Val { ty, count: run.len, first: run.start }
    }

    #[inline]
    pub(super) fn part(&self, val: Val, index: u32) -> Value {
        debug_assert!(index < val.count, "the value has that part");
        if val.count == 1 { val.one() } else { self.pool[(val.first + index) as usize] }
    }

    /// The most significant part of an integer.
    pub(super) fn top(&self, val: Val) -> Value {
        self.part(val, val.count - 1)
    }

    pub(super) fn parts(&self, val: Val) -> Parts {
        match val.count {
            0 => Parts::new(),
            1 => Parts::from_buf_and_len([val.one(); 4], 1),
            count => Parts::from_slice(&self.pool[val.first as usize..][..count as usize]),
        }
    }

    /// The value of type `ty` whose parts start at part `start` of `val`.
    pub(super) fn slice(&self, val: Val, start: u32, ty: Type) -> Val {
        match self.part_count(ty) {
            1 => Val::single(ty, self.part(val, start)),
            count => Val { ty, count, first: val.first + start },
        }
    }

    /// `val` with `new` in place of the parts from `start` on.
    pub(super) fn replace(&mut self, val: Val, start: u32, new: &[Value]) -> Val {
        if val.count > MANY_PARTS {
            let own = self.writable(val);
            self.pool[(own.first + start) as usize..][..new.len()].copy_from_slice(new);
            return own;
        }
        let mut parts = self.parts(val);
        parts[start as usize..][..new.len()].copy_from_slice(new);
        self.val(val.ty, &parts)
    }

    /// The value of type `ty` that has the parts of all the `members`.
    pub(super) fn concat(&mut self, ty: Type, members: &[Val]) -> Val {
        let parts: Parts = members.iter().flat_map(|&member| self.parts(member)).collect();
        self.val(ty, &parts)
    }

    /// The value of type `ty` that has a part from `make` for each index.
    pub(super) fn build(&mut self, ty: Type, count: u32, mut make: impl FnMut(&mut Self, u32) -> Value) -> Val {
        if count == 1 {
            return Val::single(ty, make(self, 0));
        }
        let parts: Parts = (0..count).map(|index| make(self, index)).collect();
        self.val(ty, &parts)
    }

    /// The width of a scalar, or of a vector's lane.
    #[inline]
    pub(super) fn bits(&self, ty: Type) -> u32 {
        ty.int_bits().unwrap_or_else(|| self.types.layout().scalar_bits(ty))
    }

    /// The integer type as wide as an address.
    pub(super) fn word_type(&self) -> Type {
        Type::int(self.b.word.bits())
    }

    /// The type and the number of the parts of a scalar or a vector.
    #[inline]
    pub(super) fn shape(&self, ty: Type) -> (Ty, u32) {
        match ty {
            Type::I32 => (Ty::I32, 1),
            Type::PTR if self.has_plain_pointers => (self.b.word, 1),
            _ => self.any_shape(ty),
        }
    }

    fn any_shape(&self, ty: Type) -> (Ty, u32) {
        match ty {
            _ if ty.is_vector() => self.vector_shape(ty),
            Type::FLOAT if self.hard_float => (Ty::F32, 1),
            Type::DOUBLE if self.hard_double => (Ty::F64, 1),
            _ => match (self.bits(ty), self.b.word) {
                (0, _) => (Ty::None, 0),
                (..=32, _) => (Ty::I32, 1),
                (bits, Ty::I32) => (Ty::I32, bits.div_ceil(32)),
                (bits, word) => (word, bits.div_ceil(64)),
            },
        }
    }

    fn vector_shape(&self, ty: Type) -> (Ty, u32) {
        let len = ty.vector_len().expect("only vectors have lanes");
        if let Some(packed) = self.packed_type(ty) {
            return (packed, len.div_ceil(packed.lane_count()));
        }
        let (part, count) = self.shape(ty.scalar());
        (part, count.saturating_mul(len))
    }

    pub(super) fn part_count(&self, ty: Type) -> u32 {
        if !ty.is_aggregate() {
            self.shape(ty).1
        } else if let Some((element, len)) = self.types.as_array(ty) {
            len.saturating_mul(self.part_count(element).into()).try_into().unwrap_or(u32::MAX)
        } else {
            self.field_start(ty, self.fields(ty).len())
        }
    }

    /// How many parts the struct `ty` has before its field `index`.
    fn field_start(&self, ty: Type, index: usize) -> u32 {
        let before = &self.fields(ty)[..index];
        if index > MAX_COUNTED_FIELDS || before.iter().any(|field| field.is_aggregate()) {
            return self.field_starts(ty)[index];
        }
        before.iter().fold(0, |sum, &field| self.shape(field).1.saturating_add(sum))
    }

    pub(super) fn fields(&self, ty: Type) -> &'a [Type] {
        self.types.struct_body(ty).map_or(&[], |body| &body.fields)
    }

    /// The scalars and vectors within `ty`, each with its offset in memory.
    pub(super) fn leaves(&self, ty: Type) -> SmallVec<[(Type, u64); 2]> {
        let mut leaves = SmallVec::new();
        self.add_leaves(ty, 0, &mut leaves);
        leaves
    }

    fn add_leaves(&self, ty: Type, offset: u64, leaves: &mut SmallVec<[(Type, u64); 2]>) {
        if !ty.is_aggregate() {
            leaves.extend((self.bits(ty) > 0).then_some((ty, offset)));
        } else if self.part_count(ty) == 0 {
            // It may still have any number of empty members.
        } else if let Some((element, len)) = self.types.as_array(ty) {
            (0..len)
                .for_each(|index| self.add_leaves(element, offset + index * self.types.alloc_size(element), leaves));
        } else {
            for (index, &field) in self.fields(ty).iter().enumerate() {
                self.add_leaves(field, offset + self.types.field_offset(ty, index), leaves);
            }
        }
    }

    /// The value of type `ty` that has a part from `make`, given the leaf that the part belongs to.
    pub(super) fn fill(&mut self, ty: Type, mut make: impl FnMut(&mut Self, Type, Ty) -> Value) -> Val {
        if !ty.is_aggregate() {
            let (part, count) = self.shape(ty);
            return self.build(ty, count, |this, _| make(this, ty, part));
        }
        let mut parts = Parts::new();
        for (leaf, _) in self.leaves(ty) {
            let (part, count) = self.shape(leaf);
            parts.extend((0..count).map(|_| make(self, leaf, part)));
        }
        self.val(ty, &parts)
    }

    /// Whether values of `ty` can be held. If not, the type is refused.
    #[inline(always)]
    pub(super) fn admit(&mut self, ty: Type) -> bool {
        ty.is_int() && ty.int_bits() <= Some(128)
            || matches!(ty, Type::PTR | Type::VOID | Type::DOUBLE)
            || self.admit_unusual(ty)
    }

    /// Like [`Legalizer::admit`] for a constant operand. Any other was admitted where it was defined.
    #[inline]
    pub(super) fn admit_operand(&mut self, operand: ir::Value) -> bool {
        operand.as_const().is_none_or(|constant| self.admit(self.function.constants.type_of(constant)))
    }

    /// Whether `ty` has a size that is known now. If not, it is refused.
    pub(super) fn admit_sized(&mut self, ty: Type) -> bool {
        if self.types.holds_scalable(ty) {
            self.refuse("a scalable vector");
        } else if matches!(ty.kind(), TypeKind::Target | TypeKind::X86Amx) {
            self.refuse("a value of a machine-specific type");
        }
        self.error.is_none()
    }

    #[inline(never)]
    fn admit_unusual(&mut self, ty: Type) -> bool {
        if self.admit_sized(ty) && u64::from(self.part_count(ty)) > MAX_PARTS {
            self.refuse(format_args!("a value that takes more than {MAX_PARTS} registers"));
        } else if ty.is_aggregate() && self.types.holds_target(ty) {
            self.refuse("a value of a machine-specific type");
        }
        self.error.is_none()
    }

    /// `if_true` or `if_false`, which may have any type.
    pub(super) fn choose(&mut self, condition: Value, if_true: Val, if_false: Val) -> Val {
        self.build(if_true.ty, if_true.count, |this, index| {
            this.b.select(condition, this.part(if_true, index), this.part(if_false, index))
        })
    }

    /// Poison is ordinary bits by now, so only undefined parts and lanes need pinning.
    pub(super) fn freeze(&mut self, val: Val) -> Val {
        self.build(val.ty, val.count, |this, index| this.pinned(this.part(val, index)))
    }

    fn pinned(&mut self, part: Value) -> Value {
        match self.b.func[part].op {
            Op::Undef => self.zero_part(self.b.ty(part)),
            op @ Op::Vector(lir::VectorOp::Build) => {
                let lanes: Parts = self.b.func.args(part).into();
                let lanes: Parts = lanes.into_iter().map(|lane| self.pinned(lane)).collect();
                self.b.op(op, self.b.ty(part), &lanes)
            }
            op @ (Op::Vector(lir::VectorOp::Join) | Op::Bitcast) if self.b.ty(part).is_vector() => {
                let old: Parts = self.b.func.args(part).into();
                let new: Parts = old.iter().map(|&inner| self.pinned(inner)).collect();
                if new == old { part } else { self.b.op(op, self.b.ty(part), &new) }
            }
            _ => part,
        }
    }

    /// The first part of the member of `ty` that constant `indices` lead to.
    fn member_start(&self, mut ty: Type, indices: &[ir::Value]) -> u32 {
        let mut start = 0;
        for &index in indices {
            let index = self.function.as_int(index).expect("an aggregate's index is a constant").word(0);
            let member = self.types.element(ty, index).expect("the verifier checks an aggregate's indices");
            start += match ty.kind() {
                TypeKind::Array => index as u32 * self.part_count(member),
                _ => self.field_start(ty, index as usize),
            };
            ty = member;
        }
        start
    }

    pub(super) fn extract_value(&mut self, ty: Type, operands: &[ir::Value]) -> Val {
        let whole = self.get(operands[0]);
        self.slice(whole, self.member_start(whole.ty, &operands[1..]), ty)
    }

    pub(super) fn insert_value(&mut self, operands: &[ir::Value]) -> Val {
        let (whole, member) = (self.get(operands[0]), self.get(operands[1]));
        self.replace(whole, self.member_start(whole.ty, &operands[2..]), &self.parts(member))
    }
}
