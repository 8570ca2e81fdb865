//! The read-only data that selection asked for: jump tables, and constant floats and vectors.

use super::*;
use crate::codegen::lir::Op;
use crate::machine::{self, Table};

impl Expander<'_, '_> {
    pub(super) fn tables(&mut self) {
        for (number, entries) in self.mir.jump_tables(&self.func.tables) {
            let (mut data, start) = (self.out.new_data(), Label::new(Tag::JumpTable, number));
            let (base, size) =
                if self.x86.pic { (Base::Place(start.into()), 4) } else { (Base::Zero, self.word.bytes()) };
            entries.fold(data.label(start), |data, block| data.place(block, base, size));
            self.out.jump_table(data);
        }
    }

    pub(super) fn number_pool(&mut self) {
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.sort_unstable_by_key(|&value| (self.func[value].ty.bytes(), value));
        numbers.dedup();
        numbers.into_iter().for_each(|value| self.number(value));
    }

    fn number(&mut self, value: Value) {
        let lanes = if self.func[value].ty.is_vector() { self.func.args(value) } else { &[value] };
        let (size, mut data) = (self.func[value].ty.bytes() as u8, self.out.new_data());
        data.label(Label::new(Tag::Number, value.as_u32()));
        for &lane in lanes {
            let bits = match self.func[lane].op {
                Op::Int(bits) => bits as u64,
                Op::Float(bits) => bits,
                _ => 0,
            };
            data.number(bits, size / lanes.len() as u8);
        }
        self.out.table(Table { kind: machine::Kind::Numbers(size), align: Align::from_log2(size.ilog2() as u8), data });
    }
}
