//! Address arithmetic, and loads and stores of any type at any alignment.

use super::vector::len_of;
use super::*;
use crate::ir::{Access, Constant, TypeKind};

/// A place in memory, and how to access it.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub base: Value,
    pub offset: i32,
    /// Of the base with the offset added.
    pub align: Align,
    pub volatile: bool,
}

impl Pointer {
    pub fn at(self, offset: u32) -> Pointer {
        Pointer { offset: self.offset + offset as i32, align: self.align.at_offset(offset.into()), ..self }
    }

    pub fn mem(self, bytes: u32) -> Mem {
        Mem { offset: self.offset, bytes: bytes as u8, signed: false, align: self.align, volatile: self.volatile }
    }
}

impl Legalizer<'_> {
    /// The memory at `base`, with the stated alignment or a better one that the address shows.
    #[inline]
    pub(super) fn memory(&self, base: Value, align: Align) -> Pointer {
        let evident = Align::from_log2(self.b.func[base].known.ones.trailing_zeros().min(4) as u8);
        Pointer { base, offset: 0, align: align.max(evident), volatile: false }
    }

    /// The memory at `base`, which is aligned like the stack.
    pub(super) fn on_stack(&self, base: Value) -> Pointer {
        self.memory(base, self.cx.isa.stack_align())
    }

    /// The memory that `inst` accesses as a `ty` through its operand `pointer`.
    #[inline]
    pub(super) fn accessed(&mut self, inst: Inst, pointer: ir::Value, ty: Type, access: Access) -> Pointer {
        let pointer = self.get(pointer);
        let base = if self.is_word(pointer.ty) { pointer.one() } else { self.access_address(pointer) };
        let volatile = self.function[inst].flags.contains(Flags::VOLATILE) || access.ordering.is_some();
        Pointer { volatile, ..self.memory(base, access.align.unwrap_or_else(|| self.types.align(ty))) }
    }

    /// The register type, the access and the base of a load or a store that is one node, as nearly all are.
    #[inline(always)]
    pub(super) fn plain(
        &self,
        data: &ir::Instruction,
        ty: Type,
        access: Access,
        pointer: ir::Value,
    ) -> Option<(Ty, Mem, Value)> {
        let base = self.computed_address(pointer).filter(|_| access.ordering.is_none())?;
        let place = Pointer { volatile: data.flags.contains(Flags::VOLATILE), ..self.memory(base, access.align?) };
        self.plain_access(ty, place).map(|(part, bytes)| (part, place.mem(bytes), base))
    }

    #[inline(always)]
    fn computed_address(&self, pointer: ir::Value) -> Option<Value> {
        self.computed(pointer).filter(|val| val.ty == Type::PTR && self.has_plain_pointers).map(Val::one)
    }

    /// The result of a `getelementptr` that only picks a field of the struct at its pointer.
    #[inline]
    pub(super) fn field_pointer(&mut self, source: Type, operands: &[ir::Value]) -> Option<Value> {
        let &[pointer, first, field] = operands else { return None };
        let index = |value: ir::Value| match self.function.constant(value)? {
            Constant::Int(index) if index.width() == 32 => Some(index.word(0)),
            _ => None,
        };
        (source.kind() == TypeKind::Struct && index(first)? == 0 && !self.types.holds_scalable(source)).then_some(())?;
        let (base, offset) = (self.computed_address(pointer)?, self.types.field_offset(source, index(field)? as usize));
        Some(if offset == 0 { base } else { self.b.binary_int(Op::Add, base, offset as i64) })
    }

    pub(super) fn load_instruction(&mut self, inst: Inst, access: Access) -> Val {
        let ty = self.function[inst].ty;
        let from = self.accessed(inst, self.function.operands(inst)[0], ty, access);
        match access.ordering {
            Some(ordering) => self.atomic_load(ty, from, ordering),
            None => self.load(ty, from),
        }
    }

    pub(super) fn store_instruction(&mut self, inst: Inst, access: Access) {
        let operands = self.function.operands(inst);
        let ty = self.function.type_of(operands[0]);
        let constant = self.function.constant(operands[0]);
        if constant.is_some() && !self.admit_sized(ty) {
            return;
        }
        let to = self.accessed(inst, operands[1], ty, access);
        match constant {
            None if ty.is_aggregate()
                && let Some(source) = self.block_source(operands[0]) =>
            {
                self.finish_block_copy(to, source, ty)
            }
            Some(Constant::Undef | Constant::Poison) if !to.volatile => {}
            Some(Constant::Zero) if ty.is_aggregate() => {
                let (byte, size) = (self.zero(Type::I8), self.int(self.word_type(), self.types.store_size(ty) as i64));
                self.set_memory(to, byte, size, copy::Expansion::Always);
            }
            Some(_) if !self.admit(ty) => {}
            _ => match (self.get(operands[0]), access.ordering) {
                (val, Some(ordering)) => self.atomic_store(val, to, ordering),
                (val, None) => self.store(val, to),
            },
        }
    }

    /// Whether one access can move `bytes` between `at` and a register of type `part`.
    pub(super) fn can_access(&self, op: fn(Mem) -> Op, part: Ty, bytes: u32, at: Pointer) -> bool {
        let mem = at.mem(bytes);
        bytes.is_power_of_two() && (bytes >= 4 || part.is_int()) && (mem.is_aligned() || self.is_legal(op(mem), part))
    }

    /// Where part `index` of a value that takes `size` bytes lies, and how many of them it takes.
    fn part_in_memory(&self, whole: Pointer, size: u32, part: Ty, index: u32) -> (Pointer, u32) {
        let start = index * part.bytes();
        let bytes = part.bytes().min(size - start);
        (whole.at(if self.big_endian { size - start - bytes } else { start }), bytes)
    }

    /// Whether a vector is stored a lane at a time. Lanes that are not whole bytes are stored as one integer.
    fn moves_by_lanes(&self, ty: Type) -> bool {
        let bytes = self.bits(ty) / 8 * len_of(ty);
        self.packed_type(ty).is_none_or(|packed| !matches!(bytes % packed.bytes(), 0 | 2 | 4 | 8 | 16))
    }

    /// The register and the size of one of the commonest types, if one aligned access at `place` moves it.
    #[inline(always)]
    fn plain_access(&self, ty: Type, place: Pointer) -> Option<(Ty, u32)> {
        let word = self.b.word;
        let (part, bytes) = match ty {
            Type::PTR if self.has_plain_pointers => (word, word.bytes()),
            Type::I8 => (Ty::I32, 1),
            Type::I16 => (Ty::I32, 2),
            Type::I32 => (Ty::I32, 4),
            Type::I64 if word == Ty::I64 => (word, 8),
            _ => return None,
        };
        place.mem(bytes).is_aligned().then_some((part, bytes))
    }

    #[inline]
    pub(super) fn load(&mut self, ty: Type, from: Pointer) -> Val {
        match self.plain_access(ty, from) {
            Some((part, bytes)) => Val::single(ty, self.b.load(part, from.mem(bytes), from.base)),
            None => self.load_any(ty, from),
        }
    }

    #[inline(never)]
    fn load_any(&mut self, ty: Type, from: Pointer) -> Val {
        if ty.is_aggregate() {
            let leaves: Vec<Val> =
                self.leaves(ty).into_iter().map(|(leaf, offset)| self.load(leaf, from.at(offset as u32))).collect();
            return self.concat(ty, &leaves);
        }
        let ((part, count), bits) = (self.shape(ty), self.bits(ty));
        let by_lanes = ty.is_vector() && self.moves_by_lanes(ty);
        if by_lanes && bits.is_multiple_of(8) {
            let lanes: Vec<Val> =
                (0..len_of(ty)).map(|lane| self.load(ty.scalar(), from.at(lane * (bits / 8)))).collect();
            return self.vector(ty, &lanes);
        }
        if by_lanes || part.is_float() && !self.can_access(Op::Load, part, part.bytes(), from) {
            let encoding = self.load(self.encoding_type(ty), from);
            return self.decode(encoding, ty);
        }
        let size = (bits * ty.vector_len().unwrap_or(1)).div_ceil(8);
        let val = self.build(ty, count, |this, index| {
            let (at, bytes) = this.part_in_memory(from, size, part, index);
            this.load_part(part, bytes, at)
        });
        if ty == Type::I1 { self.truncated(ty, val.one()) } else { val }
    }

    /// Loads `bytes` into one register. An integer is zero-extended, and is loaded in pieces if it must be.
    pub(super) fn load_part(&mut self, part: Ty, bytes: u32, from: Pointer) -> Value {
        if !part.is_int() || self.can_access(Op::Load, part, bytes, from) {
            return self.b.load(part, from.mem(bytes), from.base);
        }
        let first = bytes.next_power_of_two() / 2;
        let (head, tail) = (self.load_part(part, first, from), self.load_part(part, bytes - first, from.at(first)));
        let (low, high, low_bytes) = if self.big_endian { (tail, head, bytes - first) } else { (head, tail, first) };
        let high = self.b.binary_int(Op::Shl, high, (8 * low_bytes).into());
        self.b.binary(Op::Or, low, high)
    }

    #[inline]
    pub(super) fn store(&mut self, val: Val, to: Pointer) {
        match self.plain_access(val.ty, to) {
            Some((_, bytes)) => self.b.store(to.mem(bytes), val.one(), to.base),
            None => self.store_any(val, to),
        }
    }

    #[inline(never)]
    fn store_any(&mut self, val: Val, to: Pointer) {
        let ty = val.ty;
        if ty.is_aggregate() {
            let mut start = 0;
            for (leaf, offset) in self.leaves(ty) {
                let member = self.slice(val, start, leaf);
                self.store(member, to.at(offset as u32));
                start += member.count;
            }
            return;
        }
        let (part, bits) = (self.shape(ty).0, self.bits(ty));
        let by_lanes = ty.is_vector() && self.moves_by_lanes(ty);
        if by_lanes && bits.is_multiple_of(8) {
            return (0..).zip(self.lanes(val)).for_each(|(index, lane)| self.store(lane, to.at(index * (bits / 8))));
        }
        if by_lanes
            || part.is_float() && (self.is_cheaper_as_bits(val) || !self.can_access(Op::Store, part, part.bytes(), to))
        {
            let encoding = self.encoding(val);
            return self.store(encoding, to);
        }
        let val = if bits.is_multiple_of(8) { val } else { self.extended(val, false) };
        let size = (bits * ty.vector_len().unwrap_or(1)).div_ceil(8);
        for index in 0..val.count {
            let (at, bytes) = self.part_in_memory(to, size, part, index);
            self.store_part(self.part(val, index), bytes, at);
        }
    }

    /// Whether a float is a constant that integer registers can store without first loading it.
    fn is_cheaper_as_bits(&self, val: Val) -> bool {
        let node = &self.b.func[val.one()];
        matches!(node.op, Op::Float(_)) && node.ty.bytes() <= self.b.word.bytes()
    }

    /// Stores the low `bytes` of one register, in pieces if it must.
    pub(super) fn store_part(&mut self, value: Value, bytes: u32, to: Pointer) {
        let part = self.b.ty(value);
        if !part.is_int() || self.can_access(Op::Store, part, bytes, to) {
            return self.b.store(to.mem(bytes), value, to.base);
        }
        let first = bytes.next_power_of_two() / 2;
        let high = self.b.binary_int(Op::LShr, value, (8 * if self.big_endian { bytes - first } else { first }).into());
        let (head, tail) = if self.big_endian { (high, value) } else { (value, high) };
        self.store_part(head, first, to);
        self.store_part(tail, bytes - first, to.at(first));
    }

    /// `getelementptr`.
    pub(super) fn element_pointer(&mut self, source: Type, ty: Type, operands: &[ir::Value]) -> Val {
        if source != Type::I8 && self.types.holds_scalable(source) {
            return self.refuse_value("a scalable vector", ty);
        }
        if !ty.is_vector() {
            let base = self.get(operands[0]);
            return self
                .offset_pointer(source, base, &operands[1..], |this, position| this.get(operands[1 + position]));
        }
        let args: Vec<Val> = operands.iter().map(|&operand| self.get(operand)).collect();
        self.lanewise(ty, &args, |this, _, lanes| {
            this.offset_pointer(source, lanes[0], &operands[1..], |_, position| lanes[1 + position])
        })
    }

    /// Adds the variable terms first and the constant last, where a load or a store can absorb it.
    fn offset_pointer(
        &mut self,
        source: Type,
        base: Val,
        indices: &[ir::Value],
        mut index_at: impl FnMut(&mut Self, usize) -> Val,
    ) -> Val {
        let (mut sum, mut constant, mut current) = (base, 0i64, source);
        for (position, &index) in indices.iter().enumerate() {
            let known = self
                .function
                .as_int(index)
                .map(|index| index.to_i64().map_or_else(|| index.word(0), i64::cast_unsigned));
            if position > 0 {
                let outer = current;
                current = self.types.element(outer, known.unwrap_or(0)).expect("the verifier checks the indices");
                if let (TypeKind::Struct, Some(field)) = (outer.kind(), known) {
                    constant = constant.wrapping_add(self.types.field_offset(outer, field as usize) as i64);
                    continue;
                }
            }
            let stride = if current == Type::I8 { 1 } else { self.types.alloc_size(current) as i64 };
            let steps = known.map_or_else(
                || {
                    let index = index_at(self, position);
                    let index = self.resize(index, base.ty, true);
                    let ((index, steps), (start, offset)) = (self.split_constant(index), self.split_constant(sum));
                    let term = self.arith_int(BinaryOp::Mul, index, stride);
                    sum = self.arith(BinaryOp::Add, start, term);
                    constant = constant.wrapping_add(offset);
                    steps
                },
                |steps| steps as i64,
            );
            constant = constant.wrapping_add(steps.wrapping_mul(stride));
        }
        match constant {
            0 => sum,
            _ if sum.count == 1 => Val::single(sum.ty, self.b.binary_int(Op::Add, sum.one(), constant)),
            _ => self.arith_int(BinaryOp::Add, sum, constant),
        }
    }

    /// `val` as another value plus a small constant.
    fn split_constant(&self, val: Val) -> (Val, i64) {
        match self.b.func.as_binary_int(self.part(val, 0), Op::Add) {
            Some((rest, constant @ -1024..=1024)) if val.count == 1 => (Val::single(val.ty, rest), constant),
            _ => (val, 0),
        }
    }
}
