//! Tells the debug records where their values have gone.

use smallvec::{SmallVec, smallvec};

use super::large::MANY_PARTS;
use super::*;
use crate::codegen::debug::{Part, Variables};

impl Legalizer<'_> {
    /// At `-O0`, stores a pointer that a variable may lie behind, so that a debugger finds it once the code has no use
    /// for it. Debug information must not change the code, so this does not ask whether there is any.
    pub(super) fn keep_address(&mut self, value: ir::Value, val: Val) {
        if !self.cx.options.optimize && self.is_word(val.ty) && !self.b.func[val.one()].op.is_floating() {
            let mem = Mem::new(self.b.word.bytes());
            let slot = self.b.create_slot(self.b.word.bytes(), mem.align);
            let address = self.b.slot_address(slot, 0);
            self.b.store(mem, val.one(), address);
            self.frame.kept.insert(value, slot);
        }
    }

    /// Does so for the parameters that stand for an object, unless the function starts by storing them itself.
    pub(super) fn keep_parameters(&mut self) {
        if self.cx.options.optimize || self.b.func.naked {
            return;
        }
        let (function, kinds) = (self.function, [AttrKind::Align, AttrKind::Dereferenceable, AttrKind::ByVal]);
        for (index, &attrs) in self.signature.param_attrs.iter().enumerate().take(self.params.len()) {
            let (param, val) = (ir::Value::param(index as u32), self.params[index]);
            let stores =
                |inst: Inst| matches!(function[inst].op, ir::Op::Store(_)) && function.operands(inst)[0] == param;
            if val.ty == Type::PTR
                && kinds.iter().any(|&kind| self.module.has_attr(attrs, kind))
                && !function.insts_of(function.entry()).take(MAX_ENTRY_SCAN).any(stores)
            {
                self.keep_address(param, val);
            }
        }
    }

    pub(super) fn collect_variables(&mut self) {
        let parts_of = |value| self.parts_for_debugger(value);
        let variables = Variables::collect(self.module, self.cx.symbols, self.function, &self.b.func, &parts_of);
        self.b.func.variables =
            variables.map(|variables| Box::new(variables.with_parameters(self.entry.loads.clone())));
    }

    fn parts_for_debugger(&self, value: ir::Value) -> SmallVec<[Part; 2]> {
        if let Some(&slot) = self.frame.kept.get(&value) {
            return smallvec![Part::Kept(slot)];
        }
        let (mut parts, mut next) = (SmallVec::new(), 0);
        let Some(val) = self.computed(value).filter(|val| (1..=MANY_PARTS).contains(&val.count)) else { return parts };
        for (leaf, offset) in self.leaves(val.ty) {
            let (ty, count) = self.shape(leaf);
            // A vector that is not packed has the parts of each lane in turn.
            let is_packed = leaf.is_vector() && ty.is_vector();
            let lanes = leaf.vector_len().filter(|_| !is_packed).unwrap_or(1);
            let bits = self.bits(leaf) * leaf.vector_len().filter(|_| is_packed).unwrap_or(1);
            let (stored, limbs) = (bits.next_multiple_of(8), count / lanes);
            for index in (0..count).filter(|_| !leaf.is_vector() || self.bits(leaf).is_multiple_of(8)) {
                let low = index % limbs * ty.bits();
                // An x87 number's padding counts as part of it.
                let size = if limbs == 1 {
                    bits
                } else if leaf.is_float() && bits == 80 {
                    ty.bits()
                } else {
                    ty.bits().min(stored - low)
                };
                let within = if self.big_endian && limbs > 1 { stored - low - size } else { low };
                let start = 8 * offset as u32 + index / limbs * stored + within;
                parts.push(Part::Value(self.part(val, next + index), [start, size]));
            }
            next += count;
        }
        parts
    }
}

/// How far into the entry block the stores of parameters are looked for.
const MAX_ENTRY_SCAN: usize = 512;
