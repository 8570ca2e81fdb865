//! The read-only data that selection asked for: jump tables, and constant floats and vectors.

use super::*;
use crate::codegen::lir::Op;

impl Printer<'_, '_> {
    pub(super) fn tables(&mut self) {
        for (number, entries) in self.mir.jump_tables(&self.func.tables) {
            self.out.begin_table(number);
            for block in entries {
                match (self.x86.pic, self.x86.is_64_bit()) {
                    (true, _) => self.out.text("\t.long\t").label(block).byte(b'-').local("table", number),
                    (false, true) => self.out.text("\t.quad\t").label(block),
                    (false, false) => self.out.text("\t.long\t").label(block),
                };
                self.end();
            }
        }
    }

    /// The linker merges equal entries of these sections.
    pub(super) fn number_pool(&mut self) {
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.sort_unstable_by_key(|&value| (self.func[value].ty.bytes(), value));
        numbers.dedup();
        for same_size in numbers.chunk_by(|&a, &b| self.func[a].ty.bytes() == self.func[b].ty.bytes()) {
            let size = i64::from(self.func[same_size[0]].ty.bytes());
            self.out.text("\t.section\t.rodata.cst").int(size).text(",\"aM\",@progbits,").int(size);
            self.out.text("\n\t.balign\t").int(size).byte(b'\n');
            same_size.iter().for_each(|&value| self.number(value));
        }
    }

    fn number(&mut self, value: Value) {
        let lanes = if self.func[value].ty.is_vector() { self.func.args(value) } else { &[value] };
        let bytes = self.func[value].ty.bytes() / lanes.len() as u32;
        let directive = self.out.symbols.style.data[bytes.ilog2() as usize];
        self.out.local("number", value.as_u32()).text(":\n").text(directive);
        for (position, &lane) in lanes.iter().enumerate() {
            let bits = match self.func[lane].op {
                Op::Int(bits) => bits,
                Op::Float(bits) => bits as i64,
                _ => 0,
            };
            let spare = 64 - 8 * bytes;
            self.out.text(if position > 0 { "," } else { "" }).int(bits << spare >> spare);
        }
        self.end();
    }
}
