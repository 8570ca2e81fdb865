//! The globals that workers add while they share the module.
//!
//! A worker gets an id and a name at once, so it can go on to print its function. Neither the name nor the place in
//! the module depends on which worker came first.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use hashbrown::HashMap;

use super::*;

#[derive(Clone, Default)]
struct Pending {
    declarations: BTreeMap<String, GlobalId>,
    implied: HashMap<(Symbol, Type), GlobalId>,
    /// For each function, the variables that it asked for, with their values in a pool of their own.
    variables: HashMap<GlobalId, Vec<(GlobalId, Constants, Const)>>,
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
        let params = self.types.as_function(ty).map_or(0, |function| function.params.len());
        let intrinsic = Intrinsic::of_function(self.symbols.get(name));
        let signature = Signature { intrinsic, param_attrs: vec![AttrSet::EMPTY; params], ..Signature::default() };
        self.add_unlisted(Global::new(Name::Text(name), ty, GlobalKind::Function(Box::new(signature))))
    }

    fn add_unlisted(&self, global: Global) -> GlobalId {
        GlobalId::from_u32(self.globals.push(global) as u32)
    }

    /// A private constant variable that holds `value`, a constant of `owner`. It is called `OWNER.table.N`.
    pub fn request_table(&self, owner: &Function, value: Const) -> GlobalId {
        let mut pool = Constants::default();
        let own = Importer::new(&mut Unchanged, &owner.constants, &mut pool).constant(value);
        let stem = match self.global(owner.id).name {
            Name::Text(name) => [self.symbols.get(name), b".table."].concat(),
            Name::Number(number) => format!("{number}.numbered_table.").into_bytes(),
        };
        let mut pending = self.requests.lock();
        let earlier = pending.variables.entry(owner.id).or_default();
        let names = (0..).map(|number: u32| [&stem, number.to_string().as_bytes()].concat());
        let name = names.filter(|name| self.find_named(name).is_none()).nth(earlier.len());
        let name = Name::Text(self.symbols.intern(&name.expect("a module has only so many names")));
        let kind = GlobalKind::Variable(Variable { constant: true, ..Variable::default() });
        let id = self.add_unlisted(Global {
            linkage: Linkage::Private,
            unnamed_addr: Some(UnnamedAddr::Global),
            ..Global::new(name, pool.type_of(own), kind)
        });
        earlier.push((id, pool, own));
        id
    }

    /// Lists what workers have asked for: variables in the order of their functions, then declarations by name.
    pub fn grant_requests(&mut self) {
        let (declarations, mut variables) = {
            let pending = &mut *self.requests.lock();
            (std::mem::take(&mut pending.declarations), std::mem::take(&mut pending.variables))
        };
        let first = self.order.len();
        let in_order: Vec<_> = self.order.iter().filter_map(|owner| variables.remove(owner)).flatten().collect();
        for (id, pool, value) in in_order {
            let value = Importer::new(&mut Unchanged, &pool, &mut self.constants).constant(value);
            if let GlobalKind::Variable(variable) = &mut self.global_mut(id).kind {
                variable.initializer = Some(value);
            }
            self.order.push(id);
        }
        self.order.extend(declarations.into_values());
        for index in first..self.order.len() {
            self.by_name.insert(self.global(self.order[index]).name, self.order[index]);
        }
    }
}
