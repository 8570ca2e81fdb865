//! The declarations that workers add while they share the module.
//!
//! A worker gets an id at once, so it can go on to print its function. The declaration's place in the module does not
//! depend on which worker came first.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use hashbrown::HashMap;

use super::*;

#[derive(Clone, Default)]
struct Pending {
    declarations: BTreeMap<String, GlobalId>,
    implied: HashMap<(Symbol, Type), GlobalId>,
}

#[derive(Default)]
pub(super) struct Requests(Mutex<Pending>);

impl Requests {
    fn lock(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().expect("no thread panics while it asks for a global")
    }
}

impl Clone for Requests {
    fn clone(&self) -> Requests {
        Requests(Mutex::new(self.lock().clone()))
    }
}

impl Module {
    /// The global `name`, declared as a function of type `ty` if the module lacks it.
    pub fn declare_function(&self, name: &str, ty: Type) -> GlobalId {
        self.find_named(name.as_bytes()).unwrap_or_else(|| {
            let declare = || self.add_declaration(self.symbols.intern(name.as_bytes()), ty);
            *self.requests.lock().declarations.entry(name.to_owned()).or_insert_with(declare)
        })
    }

    /// The intrinsic that a call of type `ty` names without any declaration. It is printed only as that call.
    pub fn imply_intrinsic(&self, name: Symbol, ty: Type) -> GlobalId {
        *self.requests.lock().implied.entry((name, ty)).or_insert_with(|| self.add_declaration(name, ty))
    }

    fn add_declaration(&self, name: Symbol, ty: Type) -> GlobalId {
        let signature = Signature::declared(&self.types, self.symbols.get(name), ty);
        let global = Global::new(Name::Text(name), ty, GlobalKind::Function(Box::new(signature)));
        GlobalId::from_u32(self.globals.push(global) as u32)
    }

    /// Lists the declarations that workers have asked for, in the order of their names.
    pub fn grant_requests(&mut self) {
        let declarations = std::mem::take(&mut self.requests.lock().declarations);
        for id in declarations.into_values() {
            self.order.push(id);
            self.by_name.insert(self.global(id).name, id);
        }
    }
}
