//! Linear memory: little-endian, with no alignment, since an access may break its alignment hint.

use wasmparser::MemArg;

use super::*;
use crate::wasm::skeleton::{Place, SegmentGlobals};

const PAGE_BITS: i128 = 16;

impl Translator<'_> {
    fn memory(&self) -> Place {
        self.skeleton.memory.expect(VALID)
    }

    /// The size in bytes, as wide as a pointer.
    pub(super) fn load_memory_size(&mut self) -> Value {
        let memory = self.address(self.memory());
        self.load_field(self.skeleton.records.memory, memory, 1)
    }

    /// The base, and the address of the last byte. That fits an `i32` even when the size does not.
    pub(super) fn load_memory_extent(&mut self) -> [Value; 2] {
        let memory = self.address(self.memory());
        let base = self.load_field(self.skeleton.records.memory, memory, 0);
        let size = self.load_memory_size();
        let (size, one) = (self.resize(size, Type::I32), self.int32(1));
        let last = self.ir.binary(BinaryOp::Sub, size, one);
        self.ir.set_name(base, "memory.base");
        self.ir.set_name(last, "memory.last");
        [base, last]
    }

    /// Follows anything that may have grown the memory.
    pub(super) fn reload_memory_extent(&mut self) {
        if self.skeleton.memory.is_some() {
            for (variable, value) in (self.memory_variable..).zip(self.load_memory_extent()) {
                self.variables.set(&mut self.ir, variable, value);
            }
        }
    }

    /// The host's pointer for an address and offset that have been checked.
    fn pointer(&mut self, address: Value, offset: u64) -> Value {
        let size_type = self.skeleton.target.size_type;
        let mut pointer = self.variables.get(&mut self.ir, self.memory_variable);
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
        let [address] = self.pop();
        self.check_access(address, memarg.offset + self.ir.module.types.store_size(ty));
        self.pointer(address, memarg.offset)
    }

    /// The integer as which a `ty` has its bytes swapped, if it needs that.
    fn swapped_type(&self, ty: Type) -> Option<Type> {
        ty.scalar_bits().filter(|&bits| bits > 8 && self.skeleton.target.layout.big_endian).map(Type::int)
    }

    pub(super) fn load(&mut self, memarg: MemArg, ty: Type) -> Value {
        let pointer = self.pop_pointer(memarg, ty);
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
        let mut value = self.resize(value, ty);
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

    pub(super) fn memory_size(&mut self) -> Value {
        let (bytes, shift) = (self.load_memory_size(), self.ir.int(self.skeleton.target.size_type, PAGE_BITS));
        let pages = self.ir.binary(BinaryOp::LShr, bytes, shift);
        self.resize(pages, Type::I32)
    }

    pub(super) fn memory_grow(&mut self) -> Value {
        let old_size = self.call_runtime("irc_wasm_memory_grow", Type::I32, &[self.memory()], 1);
        self.reload_memory_extent();
        old_size
    }

    pub(super) fn memory_init(&mut self, segment: SegmentGlobals) {
        self.call_runtime("irc_wasm_memory_init", Type::VOID, &[self.memory(), Place::Own(segment.header)], 3);
    }

    pub(super) fn memory_copy(&mut self) {
        let ([to, from, count], size_type) = (self.pop(), self.skeleton.target.size_type);
        let count = self.resize(count, size_type);
        self.check_ranges(&[to, from], count);
        let args = [self.pointer(to, 0), self.pointer(from, 0), count, self.ir.zero(Type::I1)];
        self.ir.intrinsic(Intrinsic::Memmove, &[Type::PTR, Type::PTR, size_type], Type::VOID, &args);
    }

    pub(super) fn memory_fill(&mut self) {
        let ([to, value, count], size_type) = (self.pop(), self.skeleton.target.size_type);
        let count = self.resize(count, size_type);
        self.check_ranges(&[to], count);
        let args = [self.pointer(to, 0), self.resize(value, Type::I8), count, self.ir.zero(Type::I1)];
        self.ir.intrinsic(Intrinsic::Memset, &[Type::PTR, size_type], Type::VOID, &args);
    }
}
