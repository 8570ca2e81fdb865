//! Type-based alias analysis, over the struct-path tags in `!tbaa`.
//!
//! A tag is a base type, an access type and an offset. Its *path* goes from the base down through the field at that
//! offset, and then up through the scalar types to a root. Two accesses can overlap only if one's base is on the
//! other's path, at its offset.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::*;

/// A path that is longer than this says nothing.
const MAX_PATH: usize = 32;

/// A tag's place in [`TypeTags`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(u32);

/// A type, by its contents, since a module may spell one type with several nodes.
type TypeId = u32;

struct Path {
    steps: SmallVec<[(TypeId, u64); 6]>,
    access: TypeId,
}

#[derive(Default)]
pub struct TypeTags {
    kind: Option<Symbol>,
    tags: HashMap<NodeId, Tag>,
    paths: Vec<Path>,
}

/// A type's name, and its fields with their offsets. A scalar type has one field, which is its parent.
type TypeNode = (Symbol, SmallVec<[(TypeId, u64); 2]>);

struct Reader<'a> {
    module: &'a Module,
    ids: HashMap<NodeId, Option<TypeId>>,
    by_contents: HashMap<TypeNode, TypeId>,
    types: Vec<TypeNode>,
}

impl<'a> Reader<'a> {
    fn tuple(&self, id: NodeId) -> Option<&'a [(Option<Symbol>, Metadata)]> {
        self.module.metadata.get(id)?.generic().filter(|node| node.kind.is_none()).map(|node| &*node.fields)
    }

    fn number(&self, value: &Metadata) -> Option<u64> {
        Item::new(self.module, None, value).int()?.to_u64()
    }

    fn type_of(&mut self, node: &Metadata, depth: usize) -> Option<TypeId> {
        let (&Metadata::Ref(id), true) = (node, depth < MAX_PATH) else { return None };
        if let Some(&known) = self.ids.get(&id) {
            return known;
        }
        self.ids.insert(id, None);
        let [(_, Metadata::String(name)), rest @ ..] = self.tuple(id)? else { return None };
        let field = |pair: &[(Option<Symbol>, Metadata)]| {
            let offset = pair.get(1).map_or(Some(0), |(_, offset)| self.number(offset))?;
            Some((self.type_of(&pair[0].1, depth + 1)?, offset))
        };
        let contents: TypeNode = (*name, rest.chunks(2).map(field).collect::<Option<_>>()?);
        let own = *self.by_contents.entry(contents.clone()).or_insert(self.types.len() as TypeId);
        if own as usize == self.types.len() {
            self.types.push(contents);
        }
        self.ids.insert(id, Some(own));
        Some(own)
    }

    fn path_of(&mut self, tag: NodeId) -> Option<Path> {
        let [(_, base), (_, access), (_, offset), ..] = self.tuple(tag)? else { return None };
        let offset = self.number(offset)?;
        let (base, access) = (self.type_of(base, 0)?, self.type_of(access, 0)?);
        let inside = |&(ty, offset): &(TypeId, u64)| {
            let &(field, start) = self.types[ty as usize].1.iter().rfind(|field| field.1 <= offset)?;
            Some((field, offset - start))
        };
        let steps: SmallVec<[(TypeId, u64); 6]> =
            std::iter::successors(Some((base, offset)), inside).take(MAX_PATH + 1).collect();
        (steps.len() <= MAX_PATH && steps.iter().any(|step| step.0 == access)).then_some(Path { steps, access })
    }
}

impl TypeTags {
    pub fn of(module: &Module) -> TypeTags {
        let mut all = TypeTags { kind: Some(module.symbols.intern(b"tbaa")), ..TypeTags::default() };
        let mut reader = Reader { module, ids: HashMap::new(), by_contents: HashMap::new(), types: Vec::new() };
        for (id, _) in module.metadata.iter() {
            if let Some(path) = reader.path_of(id) {
                all.tags.insert(id, Tag(all.paths.len() as u32));
                all.paths.push(path);
            }
        }
        all
    }

    #[inline]
    pub fn tag_of(&self, function: &Function, inst: Inst) -> Option<Tag> {
        let found = function.attachments_of(inst).iter().find(|pair| Some(pair.kind) == self.kind)?;
        if let Metadata::Ref(id) = found.node { self.tags.get(&id).copied() } else { None }
    }

    pub fn may_alias(&self, one: Tag, other: Tag) -> bool {
        let [one, other] = [one, other].map(|tag| &self.paths[tag.0 as usize]);
        let passes = |outer: &Path, inner: &Path| {
            let (base, offset) = inner.steps[0];
            let step = outer.steps.iter().find(|step| step.0 == base)?;
            Some(step.1 == offset || base == outer.access || base == inner.access)
        };
        let root = |path: &Path| path.steps.last().map(|step| step.0);
        passes(one, other).or_else(|| passes(other, one)).unwrap_or_else(|| root(one) != root(other))
    }
}
