//! The function that makes the instance, once. It allocates, instantiates the modules that this one imports from,
//! copies the active segments in order, and calls `start` and a reactor's `_initialize`.

use wasmparser::ExternalKind;

use super::*;
use crate::wasm::decode::Initializer;
use crate::wasm::runtime::WASI;
use crate::wasm::skeleton::Place;

const MAX_PAGES: u64 = 1 << 16;

impl Translator<'_> {
    pub(super) fn instantiate(&mut self) {
        self.return_if_instantiated();
        self.call_runtime("irc_wasm_find_stack_limit", Type::VOID, &[], 0);
        self.call_runtime("irc_wasm_reset_floats", Type::VOID, &[], 0);
        // Bounds checks count on a memory, so it is there before a module that imports from this one in turn can run.
        self.apply_limits("create", |place| matches!(place, Place::Own(_)));
        self.instantiate_suppliers();
        self.apply_limits("check", |place| matches!(place, Place::Imported(_)));
        self.attach_wasi();
        self.set_late_values();
        self.copy_active_segments();
        for start in self.skeleton.program.start.into_iter().chain(self.skeleton.program.reactor_initializer()) {
            self.call_global(start, self.skeleton.functions[start as usize], Convention::Wasm);
        }
        self.ir.ret(None);
    }

    fn return_if_instantiated(&mut self) {
        let (flag, yes) = (self.ir.global(self.skeleton.is_instantiated), self.ir.int(Type::I1, 1));
        let (again, first) = (self.ir.create_block("again"), self.ir.create_block("first"));
        let is_done = self.ir.load(Type::I1, flag, None);
        self.ir.cond_br(is_done, again, first);
        self.ir.enter(again);
        self.ir.ret(None);
        self.ir.enter(first);
        self.ir.store(yes, flag, None);
    }

    fn instantiate_suppliers(&mut self) {
        for &supplier in &self.skeleton.suppliers {
            let (linked, next) = (self.ir.create_block(""), self.ir.create_block(""));
            let (address, null) = (self.ir.global(supplier), self.ir.zero(Type::PTR));
            let is_linked = self.ir.icmp(IntPredicate::Ne, address, null);
            self.ir.cond_br(is_linked, linked, next);
            self.ir.enter(linked);
            self.ir.call(supplier, &[]);
            self.ir.br(next);
            self.ir.enter(next);
        }
    }

    fn attach_wasi(&mut self) {
        let Skeleton { program, memories, .. } = self.skeleton;
        if program.imports.iter().any(|(_, import)| import.module == WASI) {
            let memory = match memories.get(program.export(ExternalKind::Memory, "memory").unwrap_or(0) as usize) {
                Some(&place) => self.address(place),
                None => self.ir.zero(Type::PTR),
            };
            self.ir.call_named("irc_wasm_attach_wasi", Type::VOID, &[memory]);
        }
    }

    /// Has the runtime `create` or `check` each table and memory that `is_chosen`. Bounds checks rely on the minimum.
    fn apply_limits(&mut self, verb: &str, is_chosen: fn(Place) -> bool) {
        let Skeleton { program, tables, memories, .. } = self.skeleton;
        let table_limits = program.tables.iter().map(|ty| ("table", ty.initial, ty.maximum.unwrap_or(u32::MAX.into())));
        let memory_limits = program.memories.iter().map(|ty| ("memory", ty.initial, ty.maximum.unwrap_or(MAX_PAGES)));
        let all = tables.iter().zip(table_limits).chain(memories.iter().zip(memory_limits));
        for (&place, (kind, minimum, maximum)) in all.filter(|&(&place, _)| is_chosen(place)) {
            self.stack = vec![self.int32(minimum), self.int32(maximum)];
            self.call_runtime(&format!("irc_wasm_{kind}_{verb}"), Type::VOID, &[place], 2);
        }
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
