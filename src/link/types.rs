//! Named structs across inputs. Two with the same fields become one, and two that only share a name get two names.

use hashbrown::{HashMap, HashSet};

use super::Input;
use crate::ir::*;

/// `compound`, which is no named struct, with each part replaced. A target type keeps its name.
pub fn rebuild(compound: &Compound, mut part: impl FnMut(Type) -> Type) -> Compound {
    let mut all = |types: &[Type]| types.iter().map(|&ty| part(ty)).collect::<Box<[Type]>>();
    match compound {
        Compound::Array { element, len } => Compound::Array { element: all(&[*element])[0], len: *len },
        Compound::Struct(body) => Compound::Struct(StructBody { fields: all(&body.fields), packed: body.packed }),
        Compound::Function(old) => {
            Compound::Function(FunctionType { result: all(&[old.result])[0], params: all(&old.params), ..*old })
        }
        Compound::Target { name, types, ints } => {
            Compound::Target { name: *name, types: all(types), ints: ints.clone() }
        }
        Compound::Named(_) => unreachable!("a named struct is matched as a whole"),
    }
}

/// The types of all inputs without their names, so that two are equal when they are laid out and passed alike.
#[derive(Default)]
pub struct Shapes {
    types: Types,
    symbols: Symbols,
    known: HashMap<(usize, Type), Type>,
}

impl Shapes {
    pub fn of(&mut self, inputs: &[Input], input: usize, ty: Type) -> Type {
        let module = &inputs[input].module;
        let Some(compound) = module.types.compound(ty) else { return ty };
        if let Some(&known) = self.known.get(&(input, ty)) {
            return known;
        }
        let mut shape = match (compound, module.types.struct_body(ty)) {
            (Compound::Named(_), None) => Compound::Named(Name::Number(0)),
            (Compound::Named(_), Some(body)) => {
                rebuild(&Compound::Struct(body.clone()), |part| self.of(inputs, input, part))
            }
            _ => rebuild(compound, |part| self.of(inputs, input, part)),
        };
        if let Compound::Target { name, .. } = &mut shape {
            *name = self.symbols.intern(module.symbols.get(*name));
        }
        *self.known.entry((input, ty)).or_insert(self.types.intern(&shape))
    }
}

/// The named structs of the result.
#[derive(Default)]
pub struct NamedTypes {
    /// A struct for each body, from the inputs before the current one.
    by_body: HashMap<StructBody, Type>,
    /// For each name that has clashed, the last suffix that it got.
    suffixes: HashMap<Box<[u8]>, u32>,
    next_number: u32,
}

impl NamedTypes {
    /// Adds the named structs of `from` to `to`, and returns what each has become.
    pub fn add(&mut self, from: &Module, to: &mut Module) -> HashMap<Type, Type> {
        let (mut known, mut claimed) = (HashMap::new(), HashSet::new());
        let mut mapper = Mapper { all: self, from, to, known: &mut known, claimed: &mut claimed };
        from.named_types.iter().for_each(|&ty| _ = mapper.ty(ty));
        for &ty in from.named_types.iter().map(|ty| &known[ty]) {
            to.types.struct_body(ty).map(|body| self.by_body.entry(body.clone()).or_insert(ty));
        }
        known
    }
}

struct Mapper<'a> {
    all: &'a mut NamedTypes,
    from: &'a Module,
    to: &'a mut Module,
    known: &'a mut HashMap<Type, Type>,
    /// The structs that this input has added, which no other struct of the same input may become.
    claimed: &'a mut HashSet<Type>,
}

impl Mapper<'_> {
    fn ty(&mut self, ty: Type) -> Type {
        let from = self.from;
        let Some(compound) = from.types.compound(ty) else { return ty };
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let new = match *compound {
            Compound::Named(name) => self.named(name, from.types.struct_body(ty)),
            _ => {
                let mut new = rebuild(compound, |part| self.ty(part));
                if let Compound::Target { name, .. } = &mut new {
                    *name = self.to.symbols.intern(from.symbols.get(*name));
                }
                self.to.types.intern(&new)
            }
        };
        self.known.insert(ty, new);
        new
    }

    fn named(&mut self, name: Name, body: Option<&StructBody>) -> Type {
        let body =
            body.map(|old| StructBody { fields: old.fields.iter().map(|&field| self.ty(field)).collect(), ..*old });
        let text = if let Name::Text(text) = name { Some(self.from.symbols.get(text)) } else { None };
        let namesake = text.and_then(|text| self.find(text)).filter(|ty| !self.claimed.contains(ty));
        let fits = |&ty: &Type| match (self.to.types.struct_body(ty), &body) {
            (Some(old), Some(new)) => old == new,
            // A struct that is still opaque may be part of the new one, which must not come to hold itself.
            (None, Some(new)) => !new.fields.iter().any(|&field| self.to.types.contains(field, &|part| part == ty)),
            (_, None) => true,
        };
        let twin = || self.all.by_body.get(body.as_ref()?).copied();
        let ty = namesake.filter(fits).or_else(twin).unwrap_or_else(|| self.fresh(text));
        body.map(|body| self.to.types.set_body(ty, body));
        ty
    }

    fn find(&self, text: &[u8]) -> Option<Type> {
        self.to.type_names.get(&Name::Text(self.to.symbols.find(text)?)).copied()
    }

    fn fresh(&mut self, stem: Option<&[u8]>) -> Type {
        let name = if let Some(stem) = stem {
            let mut text = stem.to_vec();
            while self.find(&text).is_some() {
                let suffix = self.all.suffixes.entry(stem.into()).or_default();
                *suffix += 1;
                text = [stem, format!(".{suffix}").as_bytes()].concat();
            }
            Name::Text(self.to.symbols.intern(&text))
        } else {
            self.all.next_number += 1;
            Name::Number(self.all.next_number - 1)
        };
        let ty = self.to.types.intern(&Compound::Named(name));
        self.to.type_names.insert(name, ty);
        self.to.named_types.push(ty);
        self.claimed.insert(ty);
        ty
    }
}
