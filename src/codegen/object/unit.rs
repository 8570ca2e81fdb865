//! A DWARF 4 compile unit that lists the functions, which a debugger needs before it reads the line table.

use super::symbols::is_external;
use super::{Symbols, Text};
use crate::ir::{Metadata, MetadataNode, Module};

/// 1 is `DW_TAG_compile_unit`, with children: name, language and line table. 2 is `DW_TAG_subprogram`: name, linkage
/// name, start and length. Each attribute is followed by its form.
const ABBREVIATIONS: &str = "\t.byte\t1, 0x11, 1, 0x03, 0x08, 0x13, 0x0b, 0x10, 0x17, 0, 0\n\
                             \t.byte\t2, 0x2e, 0, 0x03, 0x08, 0x6e, 0x08, 0x11, 0x01, 0x12, 0x06, 0, 0\n\
                             \t.byte\t0\n";

/// The codes of the languages whose names a debugger demangles. Any other is described as C99.
const LANGUAGES: [(&[u8], u8); 2] = [(b"DW_LANG_C_plus_plus", 0x04), (b"DW_LANG_Rust", 0x1c)];
const C99: u8 = 0x0c;

/// The text of a field, up to any zero byte.
fn text<'a>(module: &'a Module, node: &MetadataNode, field: &str) -> Option<&'a [u8]> {
    let (Metadata::String(text) | Metadata::Word(text)) = node.field(module.symbols.find(field.as_bytes())?)? else {
        return None;
    };
    module.symbols.get(*text).split(|&byte| byte == 0).next()
}

/// Writes the unit, if any function has debug information.
pub(super) fn write(module: &Module, symbols: &Symbols, out: &mut Vec<u8>) {
    let Some(path) = symbols.files.paths(module).next() else { return };
    let described = module.order.iter().filter(|&&id| {
        let global = module.global(id);
        global.signature().is_some() && !is_external(global) && symbols.files.of_function(module, id).is_some()
    });
    let functions: Vec<_> = described.filter_map(|&id| Some((id, symbols.files.subprogram(module, id)?))).collect();
    let Some((_, first)) = functions.first() else { return };
    let unit = module.symbols.find(b"unit").and_then(|key| module.node(first.field(key)?));
    let language = unit.and_then(|unit| text(module, unit, "language")).unwrap_or_default();
    let language = LANGUAGES.iter().find(|(name, _)| language.starts_with(name)).map_or(C99, |&(_, code)| code);
    let (half, long) = (symbols.style.directive(2), symbols.style.directive(4));

    out.put("\t.section\t.debug_line,\"\",@progbits\n.L0.lines:\n");
    out.put("\t.section\t.debug_abbrev,\"\",@progbits\n.L0.abbreviations:\n").put(ABBREVIATIONS);
    out.put("\t.section\t.debug_info,\"\",@progbits\n").put(long).put(".L0.unit_end-.L0.unit\n.L0.unit:\n");
    out.put(half).put("4\n").put(long).put(".L0.abbreviations\n\t.byte\t").number(symbols.style.word);
    out.put(", 1\n\t.asciz\t").quoted(&path).put("\n\t.byte\t").number(language).put("\n").put(long).put(".L0.lines\n");
    for (id, subprogram) in functions {
        let name = text(module, subprogram, "name").unwrap_or_default();
        let linkage_name = text(module, subprogram, "linkageName").unwrap_or(name);
        out.put("\t.byte\t2\n\t.asciz\t").quoted(name).put(", ").quoted(linkage_name).put("\n");
        let [start, end] = [0, 1].map(|number| format!(".L{}_body{number}", symbols.function_number(id)));
        out.put(symbols.style.word_directive()).put(&start).put("\n").put(long).put(format!("{end}-{start}\n"));
    }
    out.put("\t.byte\t0\n.L0.unit_end:\n");
}
