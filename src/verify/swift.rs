//! `swifterror` slots, which live in a register and so cannot be used as other pointers are.

use super::*;

impl Checker<'_> {
    fn is_error_slot(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Inst(inst) => self.function[inst].flags.contains(Flags::SWIFTERROR),
            ValueKind::Param(index) => {
                let attrs = self.own().1.param_attrs.get(index as usize);
                attrs.is_some_and(|&set| self.module.has_attr(set, AttrKind::SwiftError))
            }
            _ => false,
        }
    }

    /// Worth calling only if the function mentions `swifterror`.
    pub(super) fn error_slots(&mut self) {
        let function = self.function;
        for inst in function.all_insts() {
            let op = function[inst].op;
            let attrs = op.call().map_or(&[][..], |site| &function.arg_attrs[function.calls[site].arg_attrs.range()]);
            for (index, &value) in function.operands(inst).iter().enumerate() {
                let set = index.checked_sub(1).and_then(|argument| attrs.get(argument));
                let is_marked = set.is_some_and(|&set| self.module.has_attr(set, AttrKind::SwiftError));
                let is_access = matches!((op, index), (Op::Load(_), 0) | (Op::Store(_), 1));
                if self.is_error_slot(value) {
                    let message = "a `swifterror` slot can only be loaded, stored to, or passed as `swifterror`";
                    self.require_of(is_marked || is_access, inst, index, message);
                } else {
                    self.require_of(!is_marked, inst, index, "a `swifterror` argument must be a `swifterror` slot");
                }
            }
        }
    }
}
