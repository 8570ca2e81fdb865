//! How the x86 assembler spells things.

use crate::codegen::Dialect;
use crate::codegen::lir::Ty;
use crate::codegen::object::Style;
use crate::ir::Align;

pub fn style(word: Ty) -> Style {
    Style {
        dialect: Dialect::Gnu,
        word: word.bytes() as u8,
        big_endian: false,
        code_align: Align::ONE,
        function_align: Align::from_log2(4),
        data: ["\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"],
        around_asm: ["#APP\n", "#NO_APP\n"],
        relative_cfi: true,
        local_aliases: true,
        has_ifuncs: true,
    }
}
