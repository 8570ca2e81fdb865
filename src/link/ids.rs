//! What the ids of one input are in the result.

use std::borrow::Cow;

use cranelift_entity::packed_option::PackedOption;
use hashbrown::HashMap;

use super::{Input, types};
use crate::diagnostic::Span;
use crate::ir::*;

/// What was decided for one input.
#[derive(Default)]
pub struct Plan {
    /// Its named structs, and the types that those are made of.
    pub types: HashMap<Type, Type>,
    pub globals: Vec<Option<GlobalId>>,
    /// For each of its functions, the one that has its body.
    pub bodies: Vec<Option<GlobalId>>,
    pub nodes: Vec<PackedOption<NodeId>>,
}

/// Follows a [`Plan`], and interns all else in the result as it comes. Each thread has its own.
pub struct Ids<'a> {
    from: &'a Module,
    to: &'a Module,
    plan: &'a Plan,
    distance: u32,
    /// The plan's, or those that are being added to it.
    pub nodes: Cow<'a, [PackedOption<NodeId>]>,
    /// A global that leads elsewhere than the plan says.
    pub exception: Option<(GlobalId, GlobalId)>,
    types: HashMap<Type, Type>,
    attrs: HashMap<AttrSet, AttrSet>,
    symbols: Vec<Option<Symbol>>,
}

impl<'a> Ids<'a> {
    pub fn new(input: &'a Input, plan: &'a Plan, to: &'a Module) -> Ids<'a> {
        let (types, attrs, symbols) = Default::default();
        let (from, distance, nodes) = (&input.module, input.distance, Cow::Borrowed(&plan.nodes[..]));
        Ids { from, to, plan, distance, nodes, exception: None, types, attrs, symbols }
    }

    #[inline(never)]
    fn compound(&mut self, ty: Type, compound: &Compound) -> Type {
        if let Some(&known) = self.types.get(&ty).or_else(|| self.plan.types.get(&ty)) {
            return known;
        }
        let mut new = types::rebuild(compound, |part| self.ty(part));
        if let Compound::Target { name, .. } = &mut new {
            *name = self.symbol(*name);
        }
        *self.types.entry(ty).or_insert(self.to.types.intern(&new))
    }

    fn attribute(&mut self, attribute: Attribute) -> Attribute {
        match attribute {
            Attribute::Flag(_) | Attribute::Int(..) | Attribute::Memory(_) | Attribute::Captures(_) => attribute,
            Attribute::Type(kind, ty) => Attribute::Type(kind, self.ty(ty)),
            Attribute::Range(id) => self.to.attr_sets.intern_range(self.from.attr_sets.range(id)),
            Attribute::Text(kind, text) => Attribute::Text(kind, self.symbol(text)),
            Attribute::String(key, value) => Attribute::String(self.symbol(key), value.map(|value| self.symbol(value))),
        }
    }
}

impl Remap for Ids<'_> {
    #[inline]
    fn ty(&mut self, ty: Type) -> Type {
        self.from.types.compound(ty).map_or(ty, |compound| self.compound(ty, compound))
    }

    #[inline]
    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        if self.symbols.len() <= symbol.index() {
            self.symbols.resize(symbol.index() + 1, None);
        }
        *self.symbols[symbol.index()].get_or_insert_with(|| self.to.symbols.intern(self.from.symbols.get(symbol)))
    }

    #[inline]
    fn attrs(&mut self, set: AttrSet) -> AttrSet {
        if set == AttrSet::EMPTY {
            return set;
        }
        self.attrs.get(&set).copied().unwrap_or_else(|| {
            let all: Vec<Attribute> = self.from.attrs(set).map(|attribute| self.attribute(attribute)).collect();
            *self.attrs.entry(set).or_insert(self.to.attr_sets.intern(&all))
        })
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        let exception = self.exception.filter(|&(old, _)| old == id).map(|(_, new)| new);
        exception.or(self.plan.globals[id.as_u32() as usize]).expect("what is linked refers only to what is linked")
    }

    fn body(&mut self, id: GlobalId) -> Option<GlobalId> {
        self.plan.bodies[id.as_u32() as usize]
    }

    #[inline]
    fn node(&mut self, id: NodeId) -> NodeId {
        self.nodes[id.as_u32() as usize].expect("a node is linked before what refers to it")
    }

    #[inline]
    fn span(&mut self, span: Span) -> Span {
        span.moved(self.distance)
    }
}
