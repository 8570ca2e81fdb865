//! The name section, and the rule that turns import and export names into C identifiers.

use std::fmt::Write;

use hashbrown::HashMap;
use wasmparser::{BinaryReader, FuncType, IndirectNameMap, Name, NameMap, NameSectionReader, ValType};

/// Names by index, made of letters, digits, `_` and `.` only.
pub type NameTable = HashMap<u32, String>;

/// What the name section says.
#[derive(Default)]
pub struct Names {
    pub functions: NameTable,
    pub tables: NameTable,
    pub memories: NameTable,
    pub globals: NameTable,
    pub elements: NameTable,
    pub data: NameTable,
    /// By function.
    pub locals: HashMap<u32, NameTable>,
    /// By function, counting its blocks, loops and ifs in order.
    pub labels: HashMap<u32, NameTable>,
}

impl Names {
    pub fn read(reader: BinaryReader) -> wasmparser::Result<Names> {
        let mut names = Names::default();
        for subsection in NameSectionReader::new(reader) {
            match subsection? {
                Name::Function(map) => names.functions = table(map)?,
                Name::Table(map) => names.tables = table(map)?,
                Name::Memory(map) => names.memories = table(map)?,
                Name::Global(map) => names.globals = table(map)?,
                Name::Element(map) => names.elements = table(map)?,
                Name::Data(map) => names.data = table(map)?,
                Name::Local(maps) => names.locals = tables(maps)?,
                Name::Label(maps) => names.labels = tables(maps)?,
                _ => {}
            }
        }
        Ok(names)
    }
}

fn table(map: NameMap) -> wasmparser::Result<NameTable> {
    let plain = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
    map.into_iter().map(|entry| entry.map(|entry| (entry.index, plain(entry.name)))).collect()
}

fn tables(maps: IndirectNameMap) -> wasmparser::Result<HashMap<u32, NameTable>> {
    maps.into_iter().map(|entry| entry.and_then(|entry| Ok((entry.index, table(entry.names)?)))).collect()
}

/// `wasm_KIND_MODULE__NAME`. Different arguments give different symbols.
pub fn external_symbol(kind: &str, module: &str, name: &str) -> String {
    format!("wasm_{kind}_{}__{}", escape(module, true), escape(name, false))
}

/// A function's type as the end of a symbol, such as `_i32_i32_to_f64`.
pub fn type_suffix(ty: &FuncType) -> String {
    let spell = |types: &[ValType]| types.iter().map(|ty| format!("_{ty}")).collect::<String>();
    format!("{}_to{}", spell(ty.params()), spell(ty.results()))
}

/// The function that instantiates `module`.
pub fn instantiate_symbol(module: &str) -> String {
    format!("wasm_instantiate_{}", escape(module, true))
}

/// Writes a byte that C does not allow as `X` and two hex digits. So too an `X` that would read as such an escape,
/// and in a module's name a `_` that would read as the start of the separator.
fn escape(name: &str, is_module: bool) -> String {
    let mut escaped = String::with_capacity(name.len());
    for (index, byte) in name.bytes().enumerate() {
        let plain = match name.as_bytes()[index..] {
            [b'X', b'0'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..] => false,
            [b'_'] | [b'_', b'_', ..] => !is_module,
            _ => byte == b'_' || byte.is_ascii_alphanumeric(),
        };
        if plain {
            escaped.push(byte.into());
        } else {
            write!(escaped, "X{byte:02X}").expect("a string takes any text");
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_names_have_different_symbols() {
        let pieces = ["", "_", "X", "5F", "-", "2D"];
        let mut names: Vec<String> = pieces.map(String::from).into();
        for _ in 0..2 {
            names = names.iter().flat_map(|name| pieces.map(|piece| format!("{name}{piece}"))).collect();
        }
        let mut seen = HashMap::new();
        for pair in names.iter().flat_map(|module| names.iter().map(move |name| (module, name))) {
            assert_eq!(*seen.entry(external_symbol("func", pair.0, pair.1)).or_insert(pair), pair);
        }
    }
}
