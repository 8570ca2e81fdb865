//! The declarations and tables that workers add while they share the module.
//!
//! A worker gets an id at once, so it can go on to print its function. The global's place in the module does not
//! depend on which worker came first.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use hashbrown::HashMap;

use super::*;

#[derive(Clone, Default)]
struct Pending {
    declarations: BTreeMap<String, GlobalId>,
    /// Each with its value, and the pool that holds that.
    tables: BTreeMap<String, (GlobalId, Constants, Const)>,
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

    /// A private constant called `stem`, a dot and the first free number. No two workers may use one stem.
    pub fn define_table(&self, stem: &str, pool: &Constants, value: Const) -> GlobalId {
        let (mut pending, mut own_pool) = (self.requests.lock(), Constants::default());
        let is_free = |name: &String| self.find_named(name.as_bytes()).is_none() && !pending.tables.contains_key(name);
        let name = (0u32..).map(|number| format!("{stem}.{number}")).find(is_free).expect("some number is free");
        let kind = GlobalKind::Variable(Variable { constant: true, ..Variable::default() });
        let id = GlobalId::from_u32(self.globals.push(Global {
            linkage: Linkage::Private,
            unnamed_addr: Some(UnnamedAddr::Global),
            ..Global::new(Name::Text(self.symbols.intern(name.as_bytes())), pool.type_of(value), kind)
        }) as u32);
        let value = Importer::new(&mut Unchanged, pool, &mut own_pool).constant(value);
        pending.tables.insert(name, (id, own_pool, value));
        id
    }

    /// Lists the globals that workers have asked for, in the order of their names.
    pub fn grant_requests(&mut self) {
        let declarations = std::mem::take(&mut self.requests.lock().declarations);
        let tables = std::mem::take(&mut self.requests.lock().tables);
        for (id, pool, value) in tables.values() {
            let initializer = Some(Importer::new(&mut Unchanged, pool, &mut self.constants).constant(*value));
            self.global_mut(*id).kind =
                GlobalKind::Variable(Variable { constant: true, initializer, ..Variable::default() });
        }
        for id in declarations.into_values().chain(tables.into_values().map(|(id, ..)| id)) {
            self.order.push(id);
            self.by_name.insert(self.global(id).name, id);
        }
    }
}
