//! Imports as external symbols, and exports as symbols that C can use.
//!
//! A memory, table or global is linked as a constant that holds its address, so that an import can be exported again.
//!
//! A linker compares no types, and a wrong one could let a module forge a reference. So each module that imports or
//! exports a name defines one more symbol for it, in a comdat that is named after the type. The linker keeps one of
//! those that agree, and finds two definitions otherwise. C defines no such symbol, and is trusted.

use wasmparser::{Export, ExternalKind, Import, TypeRef};

use super::*;
use crate::wasm::decode::INITIALIZE;
use crate::wasm::names::{external_symbol, type_suffix};
use crate::wasm::runtime::{WASI, check_start, check_wasi_import};

impl Skeleton<'_> {
    pub(super) fn declare_imports(&mut self) -> Result<(), Fault> {
        for &(offset, import) in &self.program.imports {
            if import.module == WASI {
                let ty = if let TypeRef::Func(ty) = import.ty { Some(&self.program.types[ty as usize]) } else { None };
                check_wasi_import(import.name, ty).map_err(|message| Fault { message, offset })?;
            }
            let (kind, index) = match import.ty {
                TypeRef::Func(_) => (ExternalKind::Func, self.functions.len()),
                TypeRef::Memory(_) => (ExternalKind::Memory, self.memories.len()),
                TypeRef::Table(_) => (ExternalKind::Table, self.tables.len()),
                _ => (ExternalKind::Global, self.globals.len()),
            };
            if import.module != WASI && !self.declare_type(import.module, import.name, kind, index) {
                let message = format!("{:?} {:?} is imported twice with different types", import.module, import.name);
                return Err(Fault { message, offset });
            }
            self.declare_supplier(import.module);
            match import.ty {
                TypeRef::Func(_) => self.import_function(import),
                TypeRef::Memory(_) => {
                    let memory = self.import_place("memory", import);
                    self.memories.push(memory);
                }
                TypeRef::Table(_) => {
                    let table = self.import_place("table", import);
                    self.tables.push(table);
                }
                _ => {
                    let global = self.import_place("global", import);
                    self.globals.push(global);
                }
            }
        }
        Ok(())
    }

    fn declare_supplier(&mut self, module: &str) {
        let name = instantiate_symbol(module);
        if module != WASI && self.module.find_named(name.as_bytes()).is_none() {
            let ty = self.module.types.function(Type::VOID, &[], false);
            self.suppliers.push(add_function(&mut self.module, &name, ty, Linkage::ExternWeak, Signature::default()));
        }
    }

    /// Tells the linker that `module`'s `name` has the type of this module's item `index`. Returns false if the module
    /// has already given it another.
    fn declare_type(&mut self, module: &str, name: &str, kind: ExternalKind, index: usize) -> bool {
        let (kind, ty) = match kind {
            ExternalKind::Func => ("func", type_suffix(self.program.type_of_function(index as u32))),
            ExternalKind::Table => ("table", format!("_{}", self.program.tables[index].element_type)),
            // Memories differ only in their limits, which instantiation checks.
            ExternalKind::Memory => return true,
            _ => {
                let global = &self.program.globals[index];
                ("global", format!("{}_{}", if global.mutable { "_mut" } else { "" }, global.ty))
            }
        };
        let symbol = external_symbol(&format!("type_of_{kind}"), module, name);
        let comdat = self.module.symbols.intern(format!("{symbol}.is{ty}").as_bytes());
        if let Some(known) = self.module.find_named(symbol.as_bytes()) {
            return self.module.global(known).comdat == Some(comdat);
        }
        let byte = self.module.constants.zero(Type::I8);
        let id = add_variable(&mut self.module, &symbol, Linkage::External, byte, true);
        hide(&mut self.module, id);
        self.module.global_mut(id).comdat = Some(comdat);
        self.module.comdats.push((comdat, ComdatKind::Any));
        true
    }

    fn import_function(&mut self, import: Import) {
        let function = self.functions.len() as u32;
        if import.module != WASI {
            self.tails.imports.insert(function, external_symbol("step", import.module, import.name));
        }
        let signature = self.program.type_of_function(function);
        let ty = self.function_type(signature, Convention::C);
        let name = external_symbol("func", import.module, import.name);
        let known = self.module.find_named(name.as_bytes());
        let callee =
            known.unwrap_or_else(|| add_function(&mut self.module, &name, ty, Linkage::External, Signature::default()));
        if ty == self.function_type(signature, Convention::Wasm) {
            self.functions.push(callee);
        } else {
            self.define_function(Job::Adapter { function, callee, convention: Convention::Wasm });
        }
    }

    fn import_place(&mut self, kind: &str, import: Import) -> Place {
        let name = external_symbol(kind, import.module, import.name);
        let pointer = GlobalKind::Variable(Variable { constant: true, ..Variable::default() });
        let known = self.module.find_named(name.as_bytes());
        Place::Imported(
            known.unwrap_or_else(|| add_global(&mut self.module, &name, Type::PTR, Linkage::External, pointer)),
        )
    }

    pub(super) fn declare_exports(&mut self, module_name: &str) -> Result<(), Fault> {
        if let Some(&(offset, _)) = self.program.imports.iter().find(|(_, import)| import.module == module_name) {
            let message = format!("the module imports from {module_name:?}, its own name; change it with -module-name");
            return Err(Fault { message, offset });
        }
        for &(offset, Export { name, kind, index }) in &self.program.exports {
            self.declare_type(module_name, name, kind, index as usize);
            let (kind, place) = match kind {
                ExternalKind::Func => {
                    let signature = self.program.type_of_function(index);
                    check_start(module_name, name, signature).map_err(|message| Fault { message, offset })?;
                    self.export_function(module_name, name, index);
                    continue;
                }
                ExternalKind::Memory => ("memory", self.memories[index as usize]),
                ExternalKind::Table => ("table", self.tables[index as usize]),
                _ => ("global", self.globals[index as usize]),
            };
            self.export_place(&external_symbol(kind, module_name, name), place);
        }
        Ok(())
    }

    fn export_function(&mut self, module_name: &str, name: &str, function: u32) {
        let ty = self.function_type(self.program.type_of_function(function), Convention::C);
        let job = if name == INITIALIZE && self.program.reactor_initializer().is_some() {
            Job::Nothing
        } else {
            self.export_step(&external_symbol("step", module_name, name), function);
            Job::Adapter { function, callee: self.functions[function as usize], convention: Convention::C }
        };
        self.define(&external_symbol("func", module_name, name), ty, Linkage::External, job);
    }

    fn export_place(&mut self, name: &str, place: Place) {
        let address = match place {
            Place::Own(id) => address_constant(&mut self.module, id),
            Place::Imported(_) => self.module.constants.zero(Type::PTR),
        };
        let id = add_variable(&mut self.module, name, Linkage::External, address, matches!(place, Place::Own(_)));
        if let Place::Imported(import) = place {
            self.forwarded.push((id, import));
        }
    }
}
