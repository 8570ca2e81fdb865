//! What a module puts in its file besides functions.

use super::data::Data;
use super::place::Place;
use super::section::Section;
use crate::ir::{Align, GlobalId, keywords};

keywords! {
    /// The type of an ELF symbol.
    SymbolKind { Function = "function", Object = "object", Thread = "tls_object", Indirect = "gnu_indirect_function", }
}

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Variable {
        id: GlobalId,
        section: Section<'a>,
        align: Align,
        data: &'a Data,
    },
    /// A variable that the linker allots.
    Common {
        id: GlobalId,
        size: u64,
        align: Align,
    },
    /// Another name for `place` plus `offset`. Without a kind or a size it has those of `place`.
    Alias {
        id: GlobalId,
        place: Place,
        offset: i64,
        kind: Option<SymbolKind>,
        size: Option<u64>,
    },
    /// Data with no symbol, such as an entry of `.init_array`.
    Piece {
        section: Section<'a>,
        align: Align,
        data: &'a Data,
    },
}
