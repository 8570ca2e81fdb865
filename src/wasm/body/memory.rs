//! Linear memory: little-endian, with no alignment, since an access may break its alignment hint.

use wasmparser::{MemArg, MemArgTarget};

use super::*;
use crate::wasm::skeleton::{Place, SegmentGlobals};

const PAGE_BITS: i128 = 16;

/// What says where a memory is, in the order of its variables.
#[derive(Clone, Copy)]
pub enum Extent {
    Base = 0,
    Last = 1,
}

impl Translator<'_> {
    fn memory(&self, memory: u32) -> Place {
        self.skeleton.memories[memory as usize]
    }

    /// The size in bytes, as wide as a pointer.
    pub(super) fn load_memory_size(&mut self, memory: u32) -> Value {
        let memory = self.address(self.memory(memory));
        self.load_field(self.skeleton.records.memory, memory, 1)
    }

    /// The base, and the address of the last byte. That fits an `i32` even when the size does not.
    pub(super) fn load_memory_extent(&mut self, memory: u32) -> [Value; 2] {
        let record = self.address(self.memory(memory));
        let base = self.load_field(self.skeleton.records.memory, record, 0);
        let size = self.load_memory_size(memory);
        let (size, one) = (self.resize(size, Type::I32), self.int32(1));
        let last = self.ir.binary(BinaryOp::Sub, size, one);
        self.ir.set_name(base, "memory.base");
        self.ir.set_name(last, "memory.last");
        [base, last]
    }

    /// One part of a memory's extent. That of the first memory is kept in variables.
    pub(super) fn memory_extent(&mut self, memory: u32, part: Extent) -> Value {
        match memory {
            0 => self.variables.get(&mut self.ir, self.memory_variable + part as u32),
            _ => self.load_memory_extent(memory)[part as usize],
        }
    }

    /// Follows anything that may have grown a memory. Two imports may be the same one.
    pub(super) fn reload_memory_extent(&mut self) {
        if !self.skeleton.memories.is_empty() {
            for (variable, value) in (self.memory_variable..).zip(self.load_memory_extent(0)) {
                self.variables.set(&mut self.ir, variable, value);
            }
        }
    }

    /// The host's pointer for an address and offset that have been checked.
    fn pointer(&mut self, memory: u32, address: Value, offset: u64) -> Value {
        let size_type = self.skeleton.target.size_type;
        let mut pointer = self.memory_extent(memory, Extent::Base);
        let constant = self.as_constant(address);
        if constant.is_none() {
            let index = self.resize(address, size_type);
            pointer = self.ir.element_pointer(Type::I8, pointer, &[index]);
        }
        match offset + constant.unwrap_or(0) {
            0 => pointer,
            offset => {
                let offset = self.ir.int(size_type, offset.into());
                self.ir.element_pointer(Type::I8, pointer, &[offset])
            }
        }
    }

    /// Pops an address, and returns a pointer at which a `ty` can be accessed.
    fn pop_pointer(&mut self, memarg: MemArg, ty: Type) -> Value {
        let MemArgTarget::Memory(memory) = memarg.target else { unreachable!("validation refuses arrays") };
        let [address] = self.pop();
        self.check_access(memory, address, memarg.offset + self.ir.module.types.store_size(ty));
        self.pointer(memory, address, memarg.offset)
    }

    /// The integer as which a `ty` has its bytes swapped, if it needs that.
    fn swapped_type(&self, ty: Type) -> Option<Type> {
        let bits = ty.primitive_bits().filter(|&bits| bits > 8 && self.skeleton.target.layout.big_endian)?;
        Some(Type::int(bits as u32))
    }

    pub(super) fn load(&mut self, memarg: MemArg, ty: Type) -> Value {
        let pointer = self.pop_pointer(memarg, ty);
        self.load_little_endian(ty, pointer)
    }

    pub(super) fn load_little_endian(&mut self, ty: Type, pointer: Value) -> Value {
        let Some(integer) = self.swapped_type(ty) else {
            return self.ir.load(ty, pointer, Some(Align::ONE));
        };
        let raw = self.ir.load(integer, pointer, Some(Align::ONE));
        let swapped = self.ir.intrinsic(Intrinsic::Bswap, &[integer], integer, &[raw]);
        self.reinterpret(swapped, ty)
    }

    pub(super) fn load_extended(&mut self, memarg: MemArg, from: Type, op: CastOp, to: Type) -> Value {
        let narrow = self.load(memarg, from);
        self.ir.cast(op, narrow, to)
    }

    /// Stores the top operand as a `ty`, which truncates a wider integer.
    pub(super) fn store(&mut self, memarg: MemArg, ty: Type) {
        let [value] = self.pop();
        let pointer = self.pop_pointer(memarg, ty);
        let value = self.resize(value, ty);
        self.store_little_endian(value, pointer);
    }

    pub(super) fn store_little_endian(&mut self, mut value: Value, pointer: Value) {
        let ty = self.ir.type_of(value);
        if let Some(integer) = self.swapped_type(ty) {
            let bits = self.reinterpret(value, integer);
            value = match self.as_constant(bits) {
                Some(constant) => {
                    let unused = 64 - 8 * self.ir.module.types.store_size(ty);
                    self.ir.int(integer, (constant.swap_bytes() >> unused).into())
                }
                None => self.ir.intrinsic(Intrinsic::Bswap, &[integer], integer, &[bits]),
            };
        }
        self.ir.store(value, pointer, Some(Align::ONE));
    }

    pub(super) fn memory_size(&mut self, memory: u32) -> Value {
        let (bytes, shift) = (self.load_memory_size(memory), self.ir.int(self.skeleton.target.size_type, PAGE_BITS));
        let pages = self.ir.binary(BinaryOp::LShr, bytes, shift);
        self.resize(pages, Type::I32)
    }

    pub(super) fn memory_grow(&mut self, memory: u32) -> Value {
        let old_size = self.call_runtime("irc_wasm_memory_grow", Type::I32, &[self.memory(memory)], 1);
        self.reload_memory_extent();
        old_size
    }

    pub(super) fn memory_init(&mut self, memory: u32, segment: SegmentGlobals) {
        self.call_runtime("irc_wasm_memory_init", Type::VOID, &[self.memory(memory), Place::Own(segment.header)], 3);
    }

    /// The pointer for `count` bytes from `start` on, after a check that they exist.
    fn range(&mut self, memory: u32, start: Value, count: Value) -> Value {
        self.check_range(memory, start, count);
        self.pointer(memory, start, 0)
    }

    pub(super) fn memory_copy(&mut self, memory: u32, source: u32) {
        let ([to, from, count], size_type) = (self.pop(), self.skeleton.target.size_type);
        let count = self.resize(count, size_type);
        let args = [self.range(memory, to, count), self.range(source, from, count), count, self.ir.zero(Type::I1)];
        self.ir.intrinsic(Intrinsic::Memmove, &[Type::PTR, Type::PTR, size_type], Type::VOID, &args);
    }

    pub(super) fn memory_fill(&mut self, memory: u32) {
        let ([to, value, count], size_type) = (self.pop(), self.skeleton.target.size_type);
        let count = self.resize(count, size_type);
        let args = [self.range(memory, to, count), self.resize(value, Type::I8), count, self.ir.zero(Type::I1)];
        self.ir.intrinsic(Intrinsic::Memset, &[Type::PTR, size_type], Type::VOID, &args);
    }
}
