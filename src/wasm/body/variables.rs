//! Turns variables into SSA values as they are read, after Braun et al., "Simple and Efficient Construction of Static
//! Single Assignment Form".
//!
//! The graph is made of regions: runs of blocks that only traps leave early. They are numbered in text order, so only
//! an edge to a loop's header goes backwards. Most reads need no search, because the latest assignment dominates them.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Builder, Inst, Value};
use crate::wasm::names::NameTable;

/// A region's number. The entry's is 0.
pub type RegionId = u32;

/// A jump from the last block of a region.
#[derive(Clone, Copy)]
pub struct Edge {
    region: RegionId,
    pub block: Block,
}

pub type Edges = SmallVec<[Edge; 2]>;

struct Region {
    head: Block,
    /// For a loop's header, the way in comes first.
    edges: Edges,
    /// The places of the loop that it heads; empty if there is none.
    loop_extent: Range<u32>,
    /// Whether it is in [`Variables::dominators`].
    dominates: bool,
}

/// The variables of one function, and the regions so far. The last is the current one.
pub struct Variables<'a> {
    regions: Vec<Region>,
    /// Regions that dominate the current one, in rising order.
    dominators: Vec<RegionId>,
    open_loops: Vec<RegionId>,
    initial: Vec<Value>,
    /// Each variable's last known value in text order, and the region where it became known.
    latest: Vec<(RegionId, Value)>,
    /// The value that a variable has at the end of a region, or so far in the current one.
    known: HashMap<(RegionId, u32), Value>,
    /// The variable and place of every assignment in the function, sorted.
    assignments: Vec<(u32, u32)>,
    /// Phis of loop headers, which get their values once all edges are known.
    incomplete: Vec<(Inst, RegionId, u32)>,
    names: Option<&'a NameTable>,
}

impl<'a> Variables<'a> {
    pub fn new(
        entry: Block,
        initial: Vec<Value>,
        mut assignments: Vec<(u32, u32)>,
        names: Option<&'a NameTable>,
    ) -> Variables<'a> {
        assignments.sort_unstable();
        Variables {
            regions: vec![Region { head: entry, edges: Edges::new(), loop_extent: 0..0, dominates: true }],
            dominators: vec![0],
            open_loops: Vec::new(),
            latest: initial.iter().map(|&value| (0, value)).collect(),
            initial,
            known: HashMap::new(),
            assignments,
            incomplete: Vec::new(),
            names,
        }
    }

    pub fn current(&self) -> RegionId {
        self.regions.len() as RegionId - 1
    }

    /// Whether `region` is known to dominate the current one.
    pub fn dominates(&self, region: RegionId) -> bool {
        self.regions[region as usize].dominates
    }

    /// An edge out of the current block, which ends its region.
    pub fn edge(&self, ir: &Builder) -> Edge {
        Edge { region: self.current(), block: ir.block() }
    }

    /// Enters `head`, as a region that exactly `edges` lead to. They are in text order.
    pub fn enter(&mut self, ir: &mut Builder, head: Block, edges: Edges) {
        // What has been a dominator from before the first edge until now was one at every edge.
        while let Some(region) = self.dominators.pop_if(|region| *region > edges[0].region) {
            self.regions[region as usize].dominates = false;
        }
        self.regions.push(Region { head, edges, loop_extent: 0..0, dominates: true });
        self.dominators.push(self.current());
        ir.enter(head);
    }

    /// Makes the region just entered the header of a loop.
    pub fn open_loop(&mut self, extent: Range<u32>) {
        let header = self.current();
        self.regions[header as usize].loop_extent = extent;
        self.open_loops.push(header);
    }

    /// Closes the innermost loop, given every edge to its header.
    pub fn close_loop(&mut self, edges: Edges) {
        let header = self.open_loops.pop().expect("a loop is opened before it is closed");
        self.regions[header as usize].edges = edges;
    }

    pub fn set(&mut self, ir: &mut Builder, variable: u32, value: Value) {
        if value.as_inst().is_some_and(|inst| ir.function[inst].name.len == 0) {
            self.name(ir, variable, value);
        }
        self.latest[variable as usize] = (self.current(), value);
        self.known.insert((self.current(), variable), value);
    }

    pub fn get(&mut self, ir: &mut Builder, variable: u32) -> Value {
        let (region, value) = self.latest[variable as usize];
        let loop_since = self.open_loops.get(self.open_loops.partition_point(|&header| header <= region));
        if self.dominates(region) && !loop_since.is_some_and(|&header| self.loop_assigns(header, variable)) {
            return value;
        }
        let value = self.search(ir, variable, self.current());
        self.latest[variable as usize] = (self.current(), value);
        value
    }

    fn loop_assigns(&self, header: RegionId, variable: u32) -> bool {
        let extent = &self.regions[header as usize].loop_extent;
        let next = self.assignments.partition_point(|&assignment| assignment < (variable, extent.start));
        self.assignments.get(next).is_some_and(|&assignment| assignment < (variable, extent.end))
    }

    /// The value of `variable` at the end of `start`, found by walking edges backwards.
    fn search(&mut self, ir: &mut Builder, variable: u32, start: RegionId) -> Value {
        let mut pending: SmallVec<[RegionId; 16]> = SmallVec::from_elem(start, 1);
        while let Some(&region) = pending.last() {
            if self.known.contains_key(&(region, variable)) {
                pending.pop();
            } else if let Some(value) = self.value_on_entry(ir, variable, region, &mut pending) {
                self.known.insert((region, variable), value);
            }
        }
        self.known[&(start, variable)]
    }

    /// The value of `variable` on entry to `id`, unless the regions that it adds to `pending` must be searched first.
    fn value_on_entry(
        &mut self,
        ir: &mut Builder,
        variable: u32,
        id: RegionId,
        pending: &mut impl Extend<RegionId>,
    ) -> Option<Value> {
        let (region, initial) = (&self.regions[id as usize], self.initial[variable as usize]);
        let edges = match region.loop_extent.is_empty() {
            _ if id == 0 => return Some(initial),
            true => &region.edges[..],
            false if !self.loop_assigns(id, variable) => &region.edges[..1],
            false => {
                let phi = ir.phi(region.head, ir.type_of(initial));
                self.name(ir, variable, phi.into());
                self.incomplete.push((phi, id, variable));
                return Some(phi.into());
            }
        };
        let value_at = |edge: &Edge| self.known.get(&(edge.region, variable)).copied();
        let Some(values) = edges.iter().map(value_at).collect::<Option<SmallVec<[Value; 4]>>>() else {
            pending.extend(edges.iter().filter(|edge| value_at(edge).is_none()).map(|edge| edge.region));
            return None;
        };
        let value = merge(ir, region.head, edges, &values);
        if value != values[0] {
            self.name(ir, variable, value);
        }
        Some(value)
    }

    /// Gives the phis of loop headers their values. Every loop must be closed.
    pub fn complete_loops(&mut self, ir: &mut Builder) {
        while let Some((phi, header, variable)) = self.incomplete.pop() {
            let edges = self.regions[header as usize].edges.clone();
            let incoming: Vec<_> =
                edges.iter().map(|edge| (self.search(ir, variable, edge.region), edge.block)).collect();
            ir.set_incoming(phi, incoming);
        }
    }

    pub fn name_params(&self, ir: &mut Builder) {
        for index in 0..ir.function.params.len() as u32 {
            self.name(ir, index, Value::param(index));
        }
    }

    fn name(&self, ir: &mut Builder, variable: u32, value: Value) {
        if let Some(name) = self.names.and_then(|names| names.get(&variable)) {
            ir.set_name(value, name);
        }
    }
}

/// The value in `block` of what each edge brings: a phi, unless all bring the same.
pub fn merge(ir: &mut Builder, block: Block, edges: &[Edge], values: &[Value]) -> Value {
    if values.iter().all(|&value| value == values[0]) {
        return values[0];
    }
    let phi = ir.phi(block, ir.type_of(values[0]));
    ir.set_incoming(phi, values.iter().zip(edges).map(|(&value, edge)| (value, edge.block)));
    phi.into()
}
