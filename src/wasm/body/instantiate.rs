//! The function that makes the instance: it allocates, copies the active segments in order, and calls `start`
//! and a reactor's `_initialize`.

use wasmparser::ExternalKind;

use super::*;
use crate::wasm::decode::Initializer;
use crate::wasm::runtime::WASI;
use crate::wasm::skeleton::Place;

const MAX_PAGES: u64 = 1 << 16;

impl Translator<'_> {
    pub(super) fn instantiate(&mut self) {
        self.call_runtime("irc_wasm_find_stack_limit", Type::VOID, &[], 0);
        self.allocate();
        self.set_late_values();
        self.copy_active_segments();
        for start in self.skeleton.program.start.into_iter().chain(self.skeleton.program.reactor_initializer()) {
            self.call_global(start, self.skeleton.functions[start as usize], Convention::Wasm);
        }
        self.ir.ret(None);
    }

    fn allocate(&mut self) {
        let Skeleton { program, tables, memories, .. } = self.skeleton;
        for (&place, ty) in tables.iter().zip(&program.tables) {
            self.apply_limits("table", place, ty.initial, ty.maximum.unwrap_or(u32::MAX.into()));
        }
        for (&place, ty) in memories.iter().zip(&program.memories) {
            self.apply_limits("memory", place, ty.initial, ty.maximum.unwrap_or(MAX_PAGES));
        }
        if program.imports.iter().any(|(_, import)| import.module == WASI) {
            let memory = match memories.get(program.export(ExternalKind::Memory, "memory").unwrap_or(0) as usize) {
                Some(&place) => self.address(place),
                None => self.ir.zero(Type::PTR),
            };
            self.ir.call_named("irc_wasm_attach_wasi", Type::VOID, &[memory]);
        }
    }

    /// Creates a table or memory, or checks an imported one: bounds checks rely on the minimum.
    fn apply_limits(&mut self, kind: &str, place: Place, minimum: u64, maximum: u64) {
        let verb = if let Place::Own(_) = place { "create" } else { "check" };
        self.stack = vec![self.int32(minimum), self.int32(maximum)];
        self.call_runtime(&format!("irc_wasm_{kind}_{verb}"), Type::VOID, &[place], 2);
    }

    fn set_late_values(&mut self) {
        let Skeleton { program, elements, forwarded, .. } = self.skeleton;
        for &(export, import) in forwarded {
            let (address, export) = (self.address(Place::Imported(import)), self.ir.global(export));
            self.ir.store(address, export, None);
        }
        for (index, global) in (0..).zip(&program.globals) {
            if let Some(late) = global.initializer.filter(|initializer| initializer.is_late()) {
                let value = self.evaluate(late);
                self.set_global(index, value);
            }
        }
        for (segment, globals) in program.elements.iter().zip(elements) {
            for (index, &item) in (0..).zip(&segment.items).filter(|(_, item)| item.is_late()) {
                let (value, items, index) = (self.evaluate(item), self.ir.global(globals.items), self.int32(index));
                let slot = self.ir.element_pointer(Type::PTR, items, &[index]);
                self.ir.store(value, slot, None);
            }
        }
    }

    fn copy_active_segments(&mut self) {
        let Skeleton { program, elements, data, .. } = self.skeleton;
        for (segment, &globals) in program.elements.iter().zip(elements) {
            if let Some((table, offset)) = segment.active {
                self.push_whole_segment(offset, segment.items.len());
                self.table_init(table, globals);
                self.drop_segment(globals);
            }
        }
        for (segment, &globals) in program.data.iter().zip(data) {
            if let Some((memory, offset)) = segment.active {
                self.push_whole_segment(offset, segment.items.len());
                self.memory_init(memory, globals);
                self.drop_segment(globals);
            }
        }
    }

    /// The operands of an `init` that copies all `size` items to `offset`.
    fn push_whole_segment(&mut self, offset: Initializer, size: usize) {
        self.stack = vec![self.evaluate(offset), self.int32(0), self.int32(size as u64)];
    }
}
