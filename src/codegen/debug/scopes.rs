//! The tree of a function's lexical blocks and inlined calls.

use hashbrown::HashMap;

use crate::ir::{self, Node, NodeId};
use crate::machine::vocabulary::{Di, DiKind, DiReader, Key, MAX_NESTING};
use crate::machine::{Files, Location, Scope, is_line};

/// A scope that is deeper than this counts as its parent, since DWARF is written by recursion.
const MAX_DEPTH: u32 = 1024;

/// A scope of the metadata, and the call that this copy of it was inlined at.
type Instance = (NodeId, Option<NodeId>);

/// The scopes that have been asked for so far, with all those around them.
#[derive(Clone)]
pub(super) struct Scopes {
    /// Each one's node, parent and call. The first is the function.
    tree: Vec<(NodeId, u32, Option<Location>)>,
    depths: Vec<u32>,
    /// The entry of `tree` and the file of each instance.
    found: HashMap<Instance, (u32, Option<u32>)>,
    last: Option<(Instance, (u32, Option<u32>))>,
}

/// The location `id`, which is the function's own or the module's.
pub(super) fn location_of(reader: DiReader, id: NodeId) -> Option<ir::Location> {
    if let Node::Location(location) = reader.function?.node(reader.module, id)? { Some(*location) } else { None }
}

impl Scopes {
    pub fn new(subprogram: NodeId) -> Scopes {
        Scopes { tree: vec![(subprogram, 0, None)], depths: vec![0], found: HashMap::new(), last: None }
    }

    pub fn count(&self) -> usize {
        self.tree.len()
    }

    pub fn parent(&self, scope: u32) -> u32 {
        self.tree[scope as usize].1
    }

    /// The scope of `location`, and its place in the source if it has one.
    pub fn locate(&mut self, reader: DiReader, files: &Files, location: ir::Location) -> (u32, Option<Location>) {
        let (scope, file) = self.find(reader, files, (location.scope, location.inlined_at.expand()));
        let file = file.filter(|_| is_line(location.line.into()));
        (scope, file.map(|file| Location { file, line: location.line, column: location.column.into() }))
    }

    pub fn find(&mut self, reader: DiReader, files: &Files, instance: Instance) -> (u32, Option<u32>) {
        if let Some((_, found)) = self.last.filter(|last| last.0 == instance) {
            return found;
        }
        let (mut unknown, mut next) = (Vec::new(), Some(instance));
        let mut outer = (0, None);
        while let Some((id, call)) = next.filter(|_| unknown.len() < 16 * MAX_NESTING) {
            if let Some(&found) = self.found.get(&(id, call)) {
                outer = found;
                break;
            }
            let Some(node) = reader.by_id(id) else { break };
            let site = call.filter(|_| node.kind() == Some(DiKind::Subprogram)).and_then(|id| location_of(reader, id));
            next = match (node.kind(), site) {
                (_, Some(site)) => Some((site.scope, site.inlined_at.expand())),
                (Some(DiKind::Subprogram), None) => None,
                _ => node.scopes().skip(1).find_map(|scope| scope.id).map(|scope| (scope, call)),
            };
            unknown.push(((id, call), node, site));
        }
        for (instance, node, site) in unknown.into_iter().rev() {
            outer = (self.add(instance.0, node, site, outer), files.number(node));
            self.found.insert(instance, outer);
        }
        self.last = Some((instance, outer));
        outer
    }

    /// The entry for `node`, which is within `parent`. A function's own nodes are gone by the time that DWARF is
    /// written, so they count as their parents.
    fn add(&mut self, id: NodeId, node: Di, site: Option<ir::Location>, (parent, file): (u32, Option<u32>)) -> u32 {
        let depth = self.depths[parent as usize];
        if depth == MAX_DEPTH || id.local_index().is_some() || site.is_none() && node.kind() != Some(DiKind::Block) {
            return parent;
        }
        let call = site.map(|site| Location { file: file.unwrap_or(1), line: site.line, column: site.column.into() });
        self.depths.push(depth + 1);
        self.tree.push((id, parent, call));
        self.tree.len() as u32 - 1
    }

    /// The scope of a variable or a label whose record is at `location`.
    pub fn of_local(&mut self, reader: DiReader, files: &Files, local: Di, location: ir::Location) -> u32 {
        let scope = local.child(Key::Scope).and_then(|scope| scope.id).unwrap_or(location.scope);
        self.find(reader, files, (scope, location.inlined_at.expand())).0
    }

    /// The scopes, with no code in them yet.
    pub fn into_list(self) -> Vec<Scope> {
        self.tree.into_iter().map(|(node, parent, call)| Scope { node, parent, call, ranges: Vec::new() }).collect()
    }
}
