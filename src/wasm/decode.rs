//! Validates a module's sections and gathers them by index space. Function bodies are only located.

use smallvec::SmallVec;
use wasmparser::{
    BinaryReader, ConstExpr, DataKind, ElementItems, ElementKind, Encoding, Export, ExternalKind, FuncToValidate,
    FuncType, FunctionBody, Import, MemoryType, Operator, Parser, Payload, TableType, TypeRef, ValType, ValidPayload,
    Validator, ValidatorResources, WasmFeatures,
};

use super::names::Names;
use crate::ir::Type;

const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .union(WasmFeatures::TAIL_CALL)
    .union(WasmFeatures::MULTI_MEMORY)
    .union(WasmFeatures::EXTENDED_CONST);

/// The export that WASI has a host call before any other.
pub const INITIALIZE: &str = "_initialize";

/// Why a module is refused, and where in its binary encoding.
pub struct Fault {
    pub message: String,
    pub offset: u64,
}

impl From<wasmparser::Error> for Fault {
    fn from(error: wasmparser::Error) -> Fault {
        let mut message = error.message().split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((proposal, _)) = error.missing_wasm_feature().and_then(|missing| missing.iter_names().next()) {
            let proposal = proposal.to_lowercase().replace('_', "-");
            message += &format!(" (irc does not translate the {proposal} proposal)");
        }
        Fault { message, offset: error.offset() }
    }
}

/// The vector of `lane`s that fills a `v128`.
pub fn shape(lane: Type) -> Type {
    Type::vector(lane, 128 / lane.scalar_bits().expect("a lane is a number"))
}

/// The IR type that holds a value. Both kinds of reference are pointers.
pub fn value_type(ty: ValType) -> Type {
    match ty {
        ValType::I32 => Type::I32,
        ValType::I64 => Type::I64,
        ValType::F32 => Type::FLOAT,
        ValType::F64 => Type::DOUBLE,
        ValType::Ref(_) => Type::PTR,
        ValType::V128 => shape(Type::I32),
    }
}

/// A constant expression.
#[derive(Clone, Copy)]
pub enum Initializer {
    /// An integer or float, by its encoding.
    Number(Type, u64),
    /// A `v128`, by its bytes in memory.
    Vector([u8; 16]),
    Null,
    Function(u32),
    /// The value of an imported global.
    Global(u32),
    /// This entry of [`Program::expressions`].
    Computed(usize),
}

impl Initializer {
    /// The initialiser that `operator` is, if it can be one.
    pub fn of(operator: &Operator) -> Option<Initializer> {
        Some(match *operator {
            Operator::I32Const { value } => Self::Number(Type::I32, value.cast_unsigned().into()),
            Operator::I64Const { value } => Self::Number(Type::I64, value.cast_unsigned()),
            Operator::F32Const { value } => Self::Number(Type::FLOAT, value.bits().into()),
            Operator::F64Const { value } => Self::Number(Type::DOUBLE, value.bits()),
            Operator::V128Const { value } => Self::Vector(*value.bytes()),
            Operator::RefNull { .. } => Self::Null,
            Operator::RefFunc { function_index } => Self::Function(function_index),
            Operator::GlobalGet { global_index } => Self::Global(global_index),
            _ => return None,
        })
    }

    /// Whether the value is not known before instantiation.
    pub fn is_late(self) -> bool {
        matches!(self, Initializer::Global(_) | Initializer::Computed(_))
    }
}

/// A global of the WebAssembly module.
pub struct GlobalVariable {
    pub ty: ValType,
    pub mutable: bool,
    /// `None` for an import.
    pub initializer: Option<Initializer>,
}

/// An element or data segment.
pub struct Segment<Items> {
    /// The table or memory, and the offset there, to which instantiation copies it before dropping it.
    pub active: Option<(u32, Initializer)>,
    pub items: Items,
}

/// A defined function's code, not yet validated.
pub struct Body<'a> {
    pub code: FunctionBody<'a>,
    pub validator: FuncToValidate<ValidatorResources>,
}

/// A module whose sections are valid. In each index space the imports come first.
#[derive(Default)]
pub struct Program<'a> {
    pub types: Vec<FuncType>,
    /// Each import and its offset.
    pub imports: Vec<(u64, Import<'a>)>,
    /// Each function's index in `types`.
    pub functions: Vec<u32>,
    pub tables: Vec<TableType>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<GlobalVariable>,
    /// Each export and its offset.
    pub exports: Vec<(u64, Export<'a>)>,
    pub start: Option<u32>,
    pub elements: Vec<Segment<Vec<Initializer>>>,
    pub data: Vec<Segment<&'a [u8]>>,
    /// The constant expressions that have several operators.
    pub expressions: Vec<Vec<Operator<'a>>>,
    pub bodies: Vec<Body<'a>>,
    pub names: Names,
}

impl<'a> Program<'a> {
    pub fn decode(binary: &'a [u8]) -> Result<Program<'a>, Fault> {
        let mut program = Program::default();
        let mut validator = Validator::new_with_features(FEATURES);
        let mut parser = Parser::new(0);
        parser.set_features(FEATURES);
        for payload in parser.parse_all(binary) {
            let payload = payload?;
            if let Payload::Version { encoding: Encoding::Component, .. } = payload {
                let message = "this is a component (irc does not translate the component-model proposal)".into();
                return Err(Fault { message, offset: 4 });
            }
            match validator.payload(&payload)? {
                ValidPayload::Func(validator, code) => program.bodies.push(Body { code, validator }),
                _ => program.add_section(payload)?,
            }
        }
        Ok(program)
    }

    /// How many functions are imported: the index of the first one with a body.
    pub fn imported_functions(&self) -> usize {
        self.functions.len() - self.bodies.len()
    }

    pub fn type_of_function(&self, index: u32) -> &FuncType {
        &self.types[self.functions[index as usize] as usize]
    }

    /// The index of the item of this kind that is exported as `name`.
    pub fn export(&self, kind: ExternalKind, name: &str) -> Option<u32> {
        self.exports
            .iter()
            .find(|(_, export)| (export.kind, export.name) == (kind, name))
            .map(|(_, export)| export.index)
    }

    /// The function that sets up a reactor: a module that is a library.
    pub fn reactor_initializer(&self) -> Option<u32> {
        let is_plain = |&index: &u32| *self.type_of_function(index) == FuncType::new([], []);
        self.export(ExternalKind::Func, INITIALIZE).filter(is_plain)
    }

    fn add_section(&mut self, payload: Payload<'a>) -> wasmparser::Result<()> {
        match payload {
            Payload::TypeSection(types) => self.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?,
            Payload::ImportSection(imports) => {
                for import in imports.into_imports_with_offsets() {
                    self.add_import(import?);
                }
            }
            Payload::FunctionSection(functions) => {
                for ty in functions {
                    self.functions.push(ty?);
                }
            }
            Payload::TableSection(tables) => {
                for table in tables {
                    self.tables.push(table?.ty);
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    self.memories.push(memory?);
                }
            }
            Payload::GlobalSection(globals) => {
                for global in globals {
                    let global = global?;
                    let initializer = self.initializer(&global.init_expr)?;
                    self.add_global(global.ty, Some(initializer));
                }
            }
            Payload::ExportSection(list) => self.exports = list.into_iter_with_offsets().collect::<Result<_, _>>()?,
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(elements) => {
                self.elements =
                    elements.into_iter().map(|segment| self.element_segment(segment?)).collect::<Result<_, _>>()?;
            }
            Payload::DataSection(data) => {
                self.data = data.into_iter().map(|segment| self.data_segment(segment?)).collect::<Result<_, _>>()?;
            }
            Payload::CustomSection(section) if section.name() == "name" => {
                // The specification forbids refusing a module for a fault in a custom section.
                self.names = Names::read(BinaryReader::new(section.data(), section.data_offset())).unwrap_or_default();
            }
            _ => {}
        }
        Ok(())
    }

    fn add_import(&mut self, (offset, import): (u64, Import<'a>)) {
        match import.ty {
            TypeRef::Func(ty) => self.functions.push(ty),
            TypeRef::Table(table) => self.tables.push(table),
            TypeRef::Memory(memory) => self.memories.push(memory),
            TypeRef::Global(global) => self.add_global(global, None),
            TypeRef::Tag(_) | TypeRef::FuncExact(_) => unreachable!("validation refuses later proposals"),
        }
        self.imports.push((offset, import));
    }

    fn add_global(&mut self, ty: wasmparser::GlobalType, initializer: Option<Initializer>) {
        self.globals.push(GlobalVariable { ty: ty.content_type, mutable: ty.mutable, initializer });
    }

    fn initializer(&mut self, expression: &ConstExpr<'a>) -> wasmparser::Result<Initializer> {
        let operators: SmallVec<[Operator; 2]> =
            expression.get_operators_reader().into_iter().collect::<Result<_, _>>()?;
        Ok(match &operators[..] {
            [only, Operator::End] => Initializer::of(only).expect("validation checks constant expressions"),
            several => {
                self.expressions.push(several[..several.len() - 1].to_vec());
                Initializer::Computed(self.expressions.len() - 1)
            }
        })
    }

    fn element_segment(&mut self, element: wasmparser::Element<'a>) -> wasmparser::Result<Segment<Vec<Initializer>>> {
        let active = match element.kind {
            ElementKind::Passive => None,
            // Such a segment is dropped before any code runs.
            ElementKind::Declared => return Ok(Segment { active: None, items: Vec::new() }),
            ElementKind::Active { table_index, offset_expr } => {
                Some((table_index.unwrap_or(0), self.initializer(&offset_expr)?))
            }
        };
        let items: wasmparser::Result<_> = match element.items {
            ElementItems::Functions(items) => items.into_iter().map(|index| index.map(Initializer::Function)).collect(),
            ElementItems::Expressions(_, items) => items.into_iter().map(|item| self.initializer(&item?)).collect(),
        };
        Ok(Segment { active, items: items? })
    }

    fn data_segment(&mut self, data: wasmparser::Data<'a>) -> wasmparser::Result<Segment<&'a [u8]>> {
        let active = match data.kind {
            DataKind::Passive => None,
            DataKind::Active { memory_index, offset_expr } => Some((memory_index, self.initializer(&offset_expr)?)),
        };
        Ok(Segment { active, items: data.data })
    }
}
