//! The allocation functions that a program may define itself, and that the library then calls as glibc's does.

use super::*;
use crate::ir::Type;

impl HostCall<'_, '_> {
    /// The function that the program exports under one of `names`, the first that it has.
    pub(super) fn own_function(&self, names: &[&str]) -> Flow<Option<Slot>> {
        let module = self.machine.module;
        let is_exported = |id: &_| !module.global(*id).is_declaration() && !module.global(*id).linkage.is_local();
        let found = names.iter().find_map(|name| module.find_named(name.as_bytes()).filter(is_exported));
        found.map(|id| self.machine.globals.address(id)).transpose()
    }

    /// The block that the program's `function` gives for `args`.
    pub(super) fn block_from(&mut self, function: Slot, args: &[Datum]) -> Flow<Slot> {
        let result = self.machine.call_back(function, args)?;
        Ok(self.word_of(&result, || "the new block".into(), "a pointer")?.0)
    }

    /// Like `realloc`, for a block that the program will pass to its `free`.
    pub(super) fn block_for_program(&mut self, old: Slot, size: u64) -> Flow<Slot> {
        let (name, amount) = (if old.bits == 0 { "malloc" } else { "realloc" }, Datum::of(Type::I64, Slot::of(size)));
        match self.own_function(&["free"])?.and(self.own_function(&[name])?) {
            Some(own) if old.bits == 0 => self.block_from(own, &[amount]),
            Some(own) => self.block_from(own, &[Datum::pointer(old), amount]),
            None => stdlib::reallocate(self, old, size),
        }
    }
}
