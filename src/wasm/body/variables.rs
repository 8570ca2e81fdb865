//! Turns variables into SSA values as they are read, after Braun et al., "Simple and Efficient Construction of Static
//! Single Assignment Form".
//!
//! The graph is made of regions: runs of blocks that only traps leave early. They are numbered in text order, so only
//! an edge to a loop's header goes backwards. A search leaps up the dominator tree past every stretch of text
//! that does not assign the variable, so its cost does not grow with the distance from the assignment.
//!
//! The phis themselves can be as many as the variables times the regions, as in a deep nest of loops. So the searches
//! have a budget, and a function that spends it is translated again with its variables in stack slots.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Builder, Inst, Value};
use crate::wasm::names::NameTable;

/// The edges that a function's searches may follow: a fixed number, and more for each byte of its code.
const FREE_STEPS: usize = 1 << 17;
const STEPS_PER_BYTE: usize = 8;

/// A region's number. The entry's is 0.
pub type RegionId = u32;

/// A jump from the last block of a region.
#[derive(Clone, Copy)]
pub struct Edge {
    region: RegionId,
    pub block: Block,
}

pub type Edges = SmallVec<[Edge; 2]>;

/// A way up the dominator tree.
#[derive(Clone, Copy, Default)]
struct Leap {
    to: RegionId,
    /// The furthest end of a loop whose header it leaves behind.
    loop_end: u32,
}

struct Region {
    head: Block,
    /// For a loop's header, the way in comes first.
    edges: Edges,
    /// From the place where it starts to the end of the loop that it heads; empty if there is none.
    extent: Range<u32>,
    /// Its index in [`Variables::dominators`], while it is there.
    depth: usize,
    /// A long leap and a single step. The lengths form a skew-binary list, which reaches any depth in log time.
    leaps: [Leap; 2],
}

/// The variables of one function, and the regions so far. The last is the current one.
pub struct Variables<'a> {
    /// The place of the operator being translated.
    pub place: u32,
    regions: Vec<Region>,
    /// Regions that dominate the current one, in rising order.
    dominators: Vec<RegionId>,
    initial: Vec<Value>,
    /// The value that a variable has at the end of a region, or so far in the current one.
    known: HashMap<(RegionId, u32), Value>,
    /// The variable and place of every assignment in the function, sorted.
    assignments: Vec<(u32, u32)>,
    /// Phis of loop headers, which get their values once all edges are known.
    incomplete: Vec<(Inst, RegionId, u32)>,
    names: Option<&'a NameTable>,
    steps: usize,
    max_steps: usize,
    /// The slot of each variable that is kept in one.
    slots: HashMap<u32, Value>,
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
            place: 0,
            regions: vec![Region {
                head: entry,
                edges: Edges::new(),
                extent: 0..0,
                depth: 0,
                leaps: Default::default(),
            }],
            dominators: vec![0],
            initial,
            known: HashMap::new(),
            assignments,
            incomplete: Vec::new(),
            names,
            steps: 0,
            max_steps: FREE_STEPS,
            slots: HashMap::new(),
        }
    }

    /// Gives the searches the budget for a body of `bytes`.
    pub fn allow_for(&mut self, bytes: usize) {
        self.max_steps += STEPS_PER_BYTE * bytes;
    }

    /// Whether the searches have spent their budget. The function is then incomplete, and must be dropped.
    pub fn is_exhausted(&self) -> bool {
        self.steps > self.max_steps
    }

    /// Keeps every variable that is ever assigned in a stack slot, so that nothing is searched for. `ir` is at the entry.
    pub fn use_slots(&mut self, ir: &mut Builder) {
        self.max_steps = usize::MAX;
        for group in self.assignments.chunk_by(|a, b| a.0 == b.0) {
            let (variable, initial) = (group[0].0, self.initial[group[0].0 as usize]);
            let slot = ir.alloca(ir.type_of(initial));
            ir.store(initial, slot, None);
            self.name(ir, variable, slot);
            self.slots.insert(variable, slot);
        }
    }

    fn region(&self, id: RegionId) -> &Region {
        &self.regions[id as usize]
    }

    pub fn current(&self) -> RegionId {
        self.regions.len() as RegionId - 1
    }

    /// Whether `region` is known to dominate the current one.
    pub fn dominates(&self, region: RegionId) -> bool {
        self.dominators.get(self.region(region).depth) == Some(&region)
    }

    /// An edge out of the current block, which ends its region.
    pub fn edge(&self, ir: &Builder) -> Edge {
        Edge { region: self.current(), block: ir.block() }
    }

    /// Enters `head`, as a region that exactly `edges` lead to. They are in text order. If it heads a loop, that ends
    /// at `loop_end`, and [`Variables::close_loop`] adds the other edges.
    pub fn enter(&mut self, ir: &mut Builder, head: Block, edges: Edges, loop_end: Option<u32>) {
        // What has been a dominator from before the first edge until now was one at every edge.
        self.dominators.truncate(self.dominators.partition_point(|&region| region <= edges[0].region));
        let depth = self.dominators.len();
        let step = Leap { to: self.dominators[depth - 1], loop_end: loop_end.unwrap_or(0) };
        let first = self.region(step.to).leaps[0];
        let second = self.region(first.to).leaps[0];
        let [near, middle, far] = [step, first, second].map(|leap| self.region(leap.to).depth);
        let joined = Leap { to: second.to, loop_end: step.loop_end.max(first.loop_end).max(second.loop_end) };
        let leaps = [if near - middle == middle - far { joined } else { step }, step];
        self.regions.push(Region { head, edges, extent: self.place..loop_end.unwrap_or(self.place), depth, leaps });
        self.dominators.push(self.current());
        ir.enter(head);
    }

    /// Gives a loop's header all of its edges.
    pub fn close_loop(&mut self, header: RegionId, edges: Edges) {
        self.regions[header as usize].edges = edges;
    }

    pub fn set(&mut self, ir: &mut Builder, variable: u32, value: Value) {
        if let Some(&slot) = self.slots.get(&variable) {
            return ir.store(value, slot, None);
        }
        if value.as_inst().is_some_and(|inst| ir.function[inst].name.len == 0) {
            self.name(ir, variable, value);
        }
        self.known.insert((self.current(), variable), value);
    }

    pub fn get(&mut self, ir: &mut Builder, variable: u32) -> Value {
        match self.slots.get(&variable) {
            Some(&slot) => ir.load(ir.type_of(self.initial[variable as usize]), slot, None),
            None => self.search(ir, variable, self.current()),
        }
    }

    /// The places of the last assignment to `variable` before `place`, and of the next one.
    fn assignments_around(&self, variable: u32, place: u32) -> (Option<u32>, u32) {
        let (before, after) =
            self.assignments.split_at(self.assignments.partition_point(|&pair| pair < (variable, place)));
        let own = |pair: Option<&(u32, u32)>| pair.filter(|pair| pair.0 == variable).map(|pair| pair.1);
        (own(before.last()), own(after.first()).unwrap_or(u32::MAX))
    }

    /// The furthest dominator of `id` from whose start no path to `id` meets the assignments at `last` and `next`.
    fn climb(&self, mut id: RegionId, last: Option<u32>, next: u32) -> RegionId {
        let is_clear = |leap: &Leap| leap.loop_end <= next && last < Some(self.region(leap.to).extent.start);
        while let Some(leap) = self.region(id).leaps.into_iter().find(is_clear).filter(|_| id != 0) {
            id = leap.to;
        }
        id
    }

    /// The value of `variable` at the end of `start`, found by walking edges backwards.
    fn search(&mut self, ir: &mut Builder, variable: u32, start: RegionId) -> Value {
        let mut pending: SmallVec<[RegionId; 16]> = SmallVec::from_elem(start, 1);
        while let Some(&region) = pending.last() {
            self.steps += 1;
            let known = self.known.get(&(region, variable)).copied();
            let Some(value) = known.or_else(|| self.value_on_entry(ir, variable, region, &mut pending)) else {
                continue;
            };
            if known.is_none() {
                self.known.insert((region, variable), value);
            }
            if region == start {
                return value;
            }
            pending.pop();
        }
        unreachable!("the search ends where it started")
    }

    /// The value of `variable` on entry to `id`, unless the regions that it adds to `pending` must be searched first.
    fn value_on_entry(
        &mut self,
        ir: &mut Builder,
        variable: u32,
        id: RegionId,
        pending: &mut impl Extend<RegionId>,
    ) -> Option<Value> {
        let (region, initial) = (self.region(id), self.initial[variable as usize]);
        let (last, next) = self.assignments_around(variable, region.extent.start);
        let edges = match self.climb(id, last, next) {
            0 => return Some(initial),
            top if top != id => &[Edge { region: top, block: region.head }],
            _ if region.extent.is_empty() => &region.edges[..],
            _ if next >= region.extent.end => &region.edges[..1],
            _ => {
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
        self.steps += values.len();
        if value != values[0] {
            self.name(ir, variable, value);
        }
        Some(value)
    }

    /// Gives the phis of loop headers their values. Every loop must be closed, unless the budget is spent.
    pub fn complete_loops(&mut self, ir: &mut Builder) {
        while let Some((phi, header, variable)) = self.incomplete.pop().filter(|_| !self.is_exhausted()) {
            let edges = self.region(header).edges.clone();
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
