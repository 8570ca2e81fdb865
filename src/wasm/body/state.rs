//! Globals, tables and segments.

use super::*;
use crate::wasm::decode::Initializer;
use crate::wasm::skeleton::{Place, SegmentGlobals};

impl Translator<'_> {
    pub(super) fn address(&mut self, place: Place) -> Value {
        match place {
            Place::Own(id) => self.ir.global(id),
            Place::Imported(id) => {
                let holder = self.ir.global(id);
                self.ir.load(Type::PTR, holder, None)
            }
        }
    }

    pub(super) fn field(&mut self, record: Type, address: Value, index: u64) -> Value {
        if index == 0 {
            return address;
        }
        let indices = [self.int32(0), self.int32(index)];
        self.ir.element_pointer(record, address, &indices)
    }

    pub(super) fn load_field(&mut self, record: Type, address: Value, index: u64) -> Value {
        let field = self.field(record, address, index);
        self.ir.load(self.ir.module.types.element(record, index).expect("the record has the field"), field, None)
    }

    pub(super) fn evaluate(&mut self, initializer: Initializer) -> Value {
        match initializer {
            Initializer::Number(ty, bits) => self.ir.number(ty, bits.into()),
            Initializer::Vector(bytes) => self.vector_constant(shape(Type::I32), u128::from_le_bytes(bytes)),
            Initializer::Computed(index) => {
                self.skeleton.program.expressions[index].iter().for_each(|operator| self.operator(operator));
                self.pop::<1>()[0]
            }
            Initializer::Null => self.ir.zero(Type::PTR),
            Initializer::Function(index) => {
                self.ir.global(self.skeleton.references[index as usize].expect("the survey finds every ref.func"))
            }
            Initializer::Global(index) => {
                let global = &self.skeleton.program.globals[index as usize];
                if let Some(fixed) =
                    global.initializer.filter(|fixed| !global.mutable && !matches!(fixed, Initializer::Computed(_)))
                {
                    return self.evaluate(fixed);
                }
                let address = self.address(self.skeleton.globals[index as usize]);
                self.load_shared(value_type(global.ty), address)
            }
        }
    }

    pub(super) fn set_global(&mut self, index: u32, value: Value) {
        let address = self.address(self.skeleton.globals[index as usize]);
        self.store_shared(value, address);
    }

    /// Loads a value that C may see too. A `v128` has the bytes that it would have in a memory.
    pub(super) fn load_shared(&mut self, ty: Type, pointer: Value) -> Value {
        if ty.is_vector() { self.load_little_endian(ty, pointer) } else { self.ir.load(ty, pointer, None) }
    }

    pub(super) fn store_shared(&mut self, value: Value, pointer: Value) {
        if self.ir.type_of(value).is_vector() {
            self.store_little_endian(value, pointer)
        } else {
            self.ir.store(value, pointer, None)
        }
    }

    pub(super) fn table(&mut self, table: u32) -> Value {
        self.address(self.skeleton.tables[table as usize])
    }

    pub(super) fn table_size(&mut self, table: u32) -> Value {
        let table = self.table(table);
        self.load_field(self.skeleton.records.table, table, 1)
    }

    /// The address of an element, after a check that it exists.
    pub(super) fn table_slot(&mut self, table: u32, index: Value, trap: Trap) -> Value {
        let size = self.table_size(table);
        self.trap_if_compare(IntPredicate::Uge, index, size, trap);
        let table = self.table(table);
        let elements = self.load_field(self.skeleton.records.table, table, 0);
        let index = self.resize(index, self.skeleton.target.size_type);
        self.ir.element_pointer(Type::PTR, elements, &[index])
    }

    pub(super) fn table_get(&mut self, table: u32) -> Value {
        let [index] = self.pop();
        let slot = self.table_slot(table, index, Trap::TableBounds);
        self.ir.load(Type::PTR, slot, None)
    }

    pub(super) fn table_set(&mut self, table: u32) {
        let [index, reference] = self.pop();
        let slot = self.table_slot(table, index, Trap::TableBounds);
        self.ir.store(reference, slot, None);
    }

    /// Calls the runtime's `name` on `places`, then on the top `operands` values.
    pub(super) fn call_runtime(&mut self, name: &str, result: Type, places: &[Place], operands: usize) -> Value {
        let mut args: Vec<Value> = places.iter().map(|&place| self.address(place)).collect();
        args.extend(self.pop_many(operands));
        self.ir.call_named(name, result, &args)
    }

    pub(super) fn table_grow(&mut self, table: u32) -> Value {
        self.call_runtime("irc_wasm_table_grow", Type::I32, &[self.skeleton.tables[table as usize]], 2)
    }

    pub(super) fn table_fill(&mut self, table: u32) {
        self.call_runtime("irc_wasm_table_fill", Type::VOID, &[self.skeleton.tables[table as usize]], 3);
    }

    pub(super) fn table_copy(&mut self, to: u32, from: u32) {
        let tables = [to, from].map(|table| self.skeleton.tables[table as usize]);
        self.call_runtime("irc_wasm_table_copy", Type::VOID, &tables, 3);
    }

    pub(super) fn table_init(&mut self, table: u32, segment: SegmentGlobals) {
        let places = [self.skeleton.tables[table as usize], Place::Own(segment.header)];
        self.call_runtime("irc_wasm_table_init", Type::VOID, &places, 3);
    }

    pub(super) fn drop_segment(&mut self, segment: SegmentGlobals) {
        let header = self.ir.global(segment.header);
        let (size, zero) = (self.field(self.skeleton.records.segment, header, 1), self.int32(0));
        self.ir.store(zero, size, None);
    }
}
