//! Calls that attributes ask for: a profiler's hooks, and a function in place of a trap.

use super::*;
use crate::codegen::requests::{Hook, plain_symbol};

impl Legalizer<'_> {
    pub(super) fn call_entry_hooks(&mut self) {
        let requests = self.cx.requests;
        let is_traced =
            |threshold: u32| self.function.order.len() > 1 || self.function.all_insts().count() >= threshold as usize;
        if requests.trace_threshold.is_some_and(is_traced) {
            self.refuse("XRay's tracing, which the attribute \"xray-instruction-threshold\" asks for");
        }
        self.call_hooks(&requests.entry_hooks);
    }

    pub(super) fn call_hooks(&mut self, hooks: &[Hook]) {
        for hook in hooks.iter().filter(|_| !self.cx.requests.naked) {
            let addresses = hook.takes_addresses.then(|| {
                let both = [self.b.address(Sym::Global(self.function.id), 0), self.caller_frame(0, true)];
                both.map(|address| Val::single(self.word_type(), address))
            });
            self.call_named(&hook.name, addresses.as_ref().map_or(&[], |both| both));
        }
    }

    /// `llvm.trap` and its kin, of which only `llvm.ubsantrap` has an argument.
    pub(super) fn trap(&mut self, inst: Inst, op: Op, args: &[Val]) {
        self.b.func.keeps_calls_apart |= self.module.has_attr(self.site(inst).fn_attrs, AttrKind::NoMerge);
        let name = self.module.attr_string(self.site(inst).fn_attrs, "trap-func-name");
        match name.filter(|name| !name.is_empty()).map(plain_symbol) {
            Some(Ok(name)) => self.call_named(name, args),
            Some(Err(construct)) => self.refuse(construct),
            None => _ = self.b.append(op, Ty::None, &[]),
        }
    }
}
