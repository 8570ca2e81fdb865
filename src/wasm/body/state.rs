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

    fn field(&mut self, record: Type, address: Value, index: u64) -> Value {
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
            Initializer::Null => self.ir.zero(Type::PTR),
            Initializer::Function(index) => {
                self.ir.global(self.skeleton.references[index as usize].expect("the survey finds every ref.func"))
            }
            Initializer::Global(index) => {
                let global = &self.skeleton.program.globals[index as usize];
                if let Some(fixed) = global.initializer.filter(|_| !global.mutable) {
                    return self.evaluate(fixed);
                }
                let address = self.address(self.skeleton.globals[index as usize]);
                self.ir.load(value_type(global.ty), address, None)
            }
        }
    }

    pub(super) fn set_global(&mut self, index: u32, value: Value) {
        let address = self.address(self.skeleton.globals[index as usize]);
        self.ir.store(value, address, None);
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
