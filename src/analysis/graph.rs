//! A control-flow graph over dense node numbers, shared by the IR and the back end's forms.

use crate::ir::{Block, Function};

/// Rows of numbers, stored end to end.
#[derive(Clone, Default, PartialEq)]
struct Rows {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Rows {
    #[inline]
    fn row(&self, index: u32) -> &[u32] {
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }
}

/// Successors, predecessors and reverse postorder. An edge that appears twice is listed twice.
#[derive(Clone, Default, PartialEq)]
pub struct Graph {
    successors: Rows,
    predecessors: Rows,
    order: Vec<u32>,
    rank: Vec<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Graph {
    /// The graph of `function`, whose nodes are block numbers. Removed blocks must have been emptied.
    pub fn of(function: &Function) -> Graph {
        let successors = |node: u32| function.successors(Block::from_u32(node)).map(Block::as_u32);
        Graph::new(function.blocks.len(), function.entry().as_u32(), successors)
    }

    /// The graph of nodes `0..len`.
    pub fn new<I: Iterator<Item = u32>>(len: usize, entry: u32, successors_of: impl Fn(u32) -> I) -> Graph {
        let mut successors = Rows { starts: Vec::with_capacity(len + 1), items: Vec::with_capacity(2 * len) };
        successors.starts.push(0);
        for node in 0..len as u32 {
            successors.items.extend(successors_of(node));
            successors.starts.push(successors.items.len() as u32);
        }
        let mut predecessors = Rows { starts: vec![0; len + 1], items: vec![0; successors.items.len()] };
        for &to in &successors.items {
            predecessors.starts[to as usize] += 1;
        }
        for node in 0..len {
            predecessors.starts[node + 1] += predecessors.starts[node];
        }
        for from in (0..len as u32).rev() {
            for &to in successors.row(from) {
                predecessors.starts[to as usize] -= 1;
                predecessors.items[predecessors.starts[to as usize] as usize] = from;
            }
        }
        let mut graph = Graph { successors, predecessors, order: Vec::with_capacity(len), rank: vec![UNREACHED; len] };
        graph.number_from(entry);
        graph
    }

    /// Visits later successors first, so that a block's first successor follows it where it can.
    fn number_from(&mut self, entry: u32) {
        let mut stack = Vec::with_capacity(self.rank.len());
        stack.push((entry, self.successors.row(entry)));
        self.rank[entry as usize] = 0;
        while let Some((node, pending)) = stack.last_mut() {
            if let Some(&next) = pending.split_off_last() {
                if std::mem::replace(&mut self.rank[next as usize], 0) == UNREACHED {
                    stack.push((next, self.successors.row(next)));
                }
            } else {
                self.order.push(*node);
                stack.pop();
            }
        }
        self.order.reverse();
        for (rank, &node) in self.order.iter().enumerate() {
            self.rank[node as usize] = rank as u32;
        }
    }

    /// How many nodes there are, reachable or not.
    pub fn node_count(&self) -> usize {
        self.rank.len()
    }

    #[inline]
    pub fn successors(&self, node: u32) -> &[u32] {
        self.successors.row(node)
    }

    /// The predecessors in ascending order, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, node: u32) -> &[u32] {
        self.predecessors.row(node)
    }

    /// The reachable nodes in reverse postorder.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The position in [`Graph::order`]; `u32::MAX` if unreachable.
    #[inline]
    pub fn rank(&self, node: u32) -> u32 {
        self.rank[node as usize]
    }

    /// The edges that do not lead forward in [`Graph::order`]. Every cycle has one.
    pub fn retreating_edges(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        let edges = self.order.iter().flat_map(|&from| self.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(|&(from, to)| self.rank(to) <= self.rank(from))
    }

    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.rank(node) != UNREACHED
    }
}
