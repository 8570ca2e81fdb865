//! A DWARF compile unit that lists the functions, which a debugger needs before it reads the line table.

use gimli::constants::*;

use crate::ir::{Metadata, MetadataNode, Module};
use crate::machine::globals::is_external;
use crate::machine::{Base, Data, DebugSection, Place, Symbols};

/// The codes of the two kinds of entry.
const UNIT: u8 = 1;
const FUNCTION: u8 = 2;

fn abbreviations(version: u16) -> Vec<u8> {
    let offset = if version < 4 { DW_FORM_data4 } else { DW_FORM_sec_offset };
    let unit = [(DW_AT_name, DW_FORM_string), (DW_AT_language, DW_FORM_data1), (DW_AT_stmt_list, offset)];
    let names = [(DW_AT_name, DW_FORM_string), (DW_AT_linkage_name, DW_FORM_string)];
    let function = [names, [(DW_AT_low_pc, DW_FORM_addr), (DW_AT_high_pc, DW_FORM_addr)]].concat();
    let mut bytes = Vec::new();
    // Every code here is below 128, and so is its own LEB128 form.
    for (code, tag, fields) in [(UNIT, DW_TAG_compile_unit, &unit[..]), (FUNCTION, DW_TAG_subprogram, &function)] {
        bytes.extend([code, tag.0 as u8, (code == UNIT).into()]);
        bytes.extend(fields.iter().flat_map(|(name, form)| [name.0 as u8, form.0 as u8]).chain([0, 0]));
    }
    bytes.push(0);
    bytes
}

/// The codes of the languages whose names a debugger demangles. Any other is described as C99.
const LANGUAGES: [(&[u8], DwLang); 2] =
    [(b"DW_LANG_C_plus_plus", DW_LANG_C_plus_plus), (b"DW_LANG_Rust", DW_LANG_Rust)];

/// The text of a field, up to any zero byte.
fn text<'a>(module: &'a Module, node: &MetadataNode, field: &str) -> Option<&'a [u8]> {
    let (Metadata::String(text) | Metadata::Word(text)) = node.field(module.symbols.find(field.as_bytes())?)? else {
        return None;
    };
    module.symbols.get(*text).split(|&byte| byte == 0).next()
}

/// The unit's sections, if any function has debug information. The output adds the line table to its own.
pub(super) fn sections(module: &Module, symbols: &Symbols, version: u16) -> Vec<(&'static str, Data)> {
    let Some(path) = symbols.files.paths().first() else { return Vec::new() };
    let described = module.order.iter().filter(|&&id| {
        let global = module.global(id);
        global.signature().is_some() && !is_external(global) && symbols.files.of_function(module, id).is_some()
    });
    let functions: Vec<_> = described.filter_map(|&id| Some((id, symbols.files.subprogram(module, id)?))).collect();
    let Some((_, first)) = functions.first() else { return Vec::new() };
    let unit = module.symbols.find(b"unit").and_then(|key| module.node(first.field(key)?));
    let language = unit.and_then(|unit| text(module, unit, "language")).unwrap_or_default();
    let language = LANGUAGES.iter().find(|(name, _)| language.starts_with(name)).map_or(DW_LANG_C99, |&(_, code)| code);
    let (word, empty) = (symbols.style.word, || Data::new(symbols.style.big_endian));
    let [lines, forms] = [DebugSection::Lines, DebugSection::Abbreviations];

    let mut body = empty();
    body.number(version.into(), 2);
    match version {
        5.. => body.bytes(&[DW_UT_compile.0, word]).place(Place::Debug(forms), Base::Zero, 4),
        _ => body.place(Place::Debug(forms), Base::Zero, 4).bytes(&[word]),
    };
    let string = |text: &[u8]| [text, b"\0"].concat();
    body.bytes(&[UNIT]).text(&string(path)).bytes(&[language.0 as u8]).place(Place::Debug(lines), Base::Zero, 4);
    for (id, subprogram) in functions {
        let name = text(module, subprogram, "name").unwrap_or_default();
        let linkage_name = text(module, subprogram, "linkageName").unwrap_or(name);
        body.bytes(&[FUNCTION]).text(&string(name)).text(&string(linkage_name));
        body.place(Place::Start(id), Base::Zero, word).place(Place::End(id), Base::Zero, word);
    }
    body.bytes(&[0]);

    let mut sections = [lines.name(), forms.name(), ".debug_info"].map(|name| (name, empty()));
    sections[0].1.label(Place::Debug(lines));
    sections[1].1.label(Place::Debug(forms)).bytes(&abbreviations(version));
    sections[2].1.number(body.size(), 4).append(&body);
    sections.into()
}
