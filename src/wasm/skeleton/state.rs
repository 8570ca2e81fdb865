//! The variables of an instance: its memories, tables, globals, segments and function references.
//!
//! What depends on an import or on arithmetic is left zero here, for instantiation to fill in.

use super::*;
use crate::wasm::decode::Initializer;
use crate::wasm::names::type_suffix;

impl Skeleton<'_> {
    pub(super) fn declare_state(&mut self) {
        let program = self.program;
        self.signatures = program.types.iter().map(|ty| self.declare_signature(ty)).collect();
        for &function in self.surveys.iter().flat_map(|survey| &survey.references) {
            self.reference(function);
        }
        for index in self.memories.len()..program.memories.len() {
            let memory = self.declare_empty("memory", &program.names.memories, index, self.records.memory);
            self.memories.push(memory);
        }
        for index in self.tables.len()..program.tables.len() {
            let table = self.declare_empty("table", &program.names.tables, index, self.records.table);
            self.tables.push(table);
        }
        for index in self.globals.len()..program.globals.len() {
            self.declare_global(index);
        }
        self.elements = (0..program.elements.len()).map(|index| self.declare_elements(index)).collect();
        self.data = (0..program.data.len()).map(|index| self.declare_data(index)).collect();
    }

    /// The linker merges these by name, so types compare equal across modules.
    fn declare_signature(&mut self, ty: &FuncType) -> GlobalId {
        let name = format!("wasm_type{}", type_suffix(ty));
        self.module.find_named(name.as_bytes()).unwrap_or_else(|| {
            let byte = self.module.constants.zero(Type::I8);
            let id = add_variable(&mut self.module, &name, Linkage::LinkOnceOdr, byte, true);
            hide(&mut self.module, id);
            id
        })
    }

    /// The global that a reference to `function` points at.
    fn reference(&mut self, function: u32) -> GlobalId {
        let index = function as usize;
        if let Some(id) = self.references[index] {
            return id;
        }
        let fields =
            [self.functions[index], self.signatures[self.program.functions[index] as usize], self.step(function)];
        let fields = fields.map(|id| address_constant(&mut self.module, id));
        let record = self.module.constants.aggregate(self.records.function, &fields);
        let name = self.internal_name("ref", &self.program.names.functions, index);
        *self.references[index].insert(add_variable(&mut self.module, &name, Linkage::Internal, record, true))
    }

    fn declare_empty(&mut self, kind: &str, names: &NameTable, index: usize, record: Type) -> Place {
        let (name, zero) = (self.internal_name(kind, names, index), self.module.constants.zero(record));
        Place::Own(add_variable(&mut self.module, &name, Linkage::Internal, zero, false))
    }

    fn initial_value(&mut self, initializer: Initializer, ty: Type) -> Const {
        match initializer {
            Initializer::Number(_, bits) => {
                let width = ty.scalar_bits().expect("a number is an integer or a float");
                self.module.constants.number(ty, ApInt::new(width, bits.into()))
            }
            Initializer::Function(function) => {
                let id = self.reference(function);
                address_constant(&mut self.module, id)
            }
            Initializer::Vector(bytes) => bytes_constant(&mut self.module, &bytes),
            Initializer::Null | Initializer::Global(_) | Initializer::Computed(_) => self.module.constants.zero(ty),
        }
    }

    fn declare_global(&mut self, index: usize) {
        let global = &self.program.globals[index];
        let initializer = global.initializer.expect("imports come first");
        let value = self.initial_value(initializer, value_type(global.ty));
        let constant = !global.mutable && !initializer.is_late();
        let name = self.internal_name("global", &self.program.names.globals, index);
        self.globals.push(Place::Own(add_variable(&mut self.module, &name, Linkage::Internal, value, constant)));
    }

    fn declare_elements(&mut self, index: usize) -> SegmentGlobals {
        let items = &self.program.elements[index].items;
        let values: Vec<Const> = items.iter().map(|&item| self.initial_value(item, Type::PTR)).collect();
        let array = self.module.constants.aggregate(self.module.types.array(Type::PTR, items.len() as u64), &values);
        let constant = !items.iter().any(|item| item.is_late());
        let name = self.internal_name("elem", &self.program.names.elements, index);
        self.declare_segment(&name, array, items.len(), constant)
    }

    fn declare_data(&mut self, index: usize) -> SegmentGlobals {
        let bytes = self.program.data[index].items;
        let array = bytes_constant(&mut self.module, bytes);
        let name = self.internal_name("data", &self.program.names.data, index);
        self.declare_segment(&name, array, bytes.len(), true)
    }

    fn declare_segment(&mut self, name: &str, array: Const, size: usize, constant: bool) -> SegmentGlobals {
        let items = add_variable(&mut self.module, &format!("items.{name}"), Linkage::Private, array, constant);
        let fields = [address_constant(&mut self.module, items), self.module.constants.int(Type::I32, size as i128)];
        let record = self.module.constants.aggregate(self.records.segment, &fields);
        SegmentGlobals { items, header: add_variable(&mut self.module, name, Linkage::Internal, record, false) }
    }
}
