//! Natural loops, and an order of the nodes in which each loop is one unbroken run.
//!
//! A cycle with more than one way in is not a loop here.

use std::ops::Range;

use super::{Dominators, Graph};

/// A natural loop, or the whole function.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub header: u32,
    /// The loop around it; the root is its own parent.
    pub parent: u32,
    /// Its nodes, those of inner loops too, as a run of [`Loops::order`].
    pub places: Range<u32>,
}

/// The loop tree. Loop 0 is the whole function, and a loop comes after those around it.
#[derive(Clone, PartialEq)]
pub struct Loops {
    pub loops: Vec<Loop>,
    innermost: Vec<u32>,
    order: Vec<u32>,
    place: Vec<u32>,
}

impl Loops {
    pub const ROOT: u32 = 0;

    pub fn new(graph: &Graph, dominators: &Dominators) -> Loops {
        let latches = |header: u32| {
            let is_latch = move |&from: &u32| graph.is_reachable(from) && dominators.dominates(header, from);
            graph.predecessors(header).iter().copied().filter(is_latch)
        };
        let headers = graph.order().iter().copied().filter(|&node| latches(node).next().is_some());
        let new_loop = |header: u32| Loop { header, parent: Self::ROOT, places: 0..0 };
        let mut loops: Vec<Loop> = std::iter::once(graph.order()[0]).chain(headers).map(new_loop).collect();
        let mut innermost = vec![Self::ROOT; graph.node_count()];
        // Inner loops go first. `outermost` leads from each to the largest loop found so far that holds it.
        let mut outermost: Vec<u32> = (0..loops.len() as u32).collect();
        let mut pending = Vec::new();
        for id in (1..loops.len() as u32).rev() {
            innermost[loops[id as usize].header as usize] = id;
            pending.extend(latches(loops[id as usize].header));
            while let Some(mut node) = pending.pop() {
                let mut inner = innermost[node as usize];
                while outermost[inner as usize] != inner {
                    outermost[inner as usize] = outermost[outermost[inner as usize] as usize];
                    inner = outermost[inner as usize];
                }
                if inner == id {
                    continue;
                } else if inner == Self::ROOT {
                    innermost[node as usize] = id;
                } else {
                    (loops[inner as usize].parent, outermost[inner as usize]) = (id, id);
                    node = loops[inner as usize].header;
                }
                pending.extend(graph.predecessors(node).iter().filter(|&&from| graph.is_reachable(from)));
            }
        }
        let mut tree =
            Loops { loops, innermost, order: vec![0; graph.order().len()], place: vec![u32::MAX; graph.node_count()] };
        tree.arrange(graph);
        tree
    }

    fn arrange(&mut self, graph: &Graph) {
        let mut sizes = vec![0; self.loops.len()];
        for &node in graph.order() {
            sizes[self.of(node) as usize] += 1;
        }
        for id in (1..self.loops.len()).rev() {
            sizes[self.loops[id].parent as usize] += sizes[id];
        }
        // Each loop's `places.end` is its next free place until it is full.
        for &node in graph.order() {
            let id = self.of(node) as usize;
            if self.is_header(node) {
                let parent = self.loops[id].parent as usize;
                let start = self.loops[parent].places.end;
                self.loops[parent].places.end += sizes[id];
                self.loops[id].places = start..start;
            }
            let place = self.loops[id].places.end;
            self.loops[id].places.end += 1;
            (self.order[place as usize], self.place[node as usize]) = (node, place);
        }
    }

    /// The innermost loop that holds `node`.
    #[inline]
    pub fn of(&self, node: u32) -> u32 {
        self.innermost[node as usize]
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Loop {
        &self.loops[id as usize]
    }

    /// Whether `node` heads a loop other than the root.
    #[inline]
    pub fn is_header(&self, node: u32) -> bool {
        self.of(node) != Self::ROOT && self.get(self.of(node)).header == node
    }

    /// Whether loop `id`, or one inside it, holds `node`.
    #[inline]
    pub fn contains(&self, id: u32, node: u32) -> bool {
        self.get(id).places.contains(&self.place(node))
    }

    /// The nodes of loop `id` and of those inside it, the header first.
    pub fn nodes(&self, id: u32) -> &[u32] {
        let places = &self.get(id).places;
        &self.order[places.start as usize..places.end as usize]
    }

    /// The reachable nodes: a reverse postorder in which no loop is interrupted.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The position in [`Loops::order`]; `u32::MAX` if unreachable, or newer than the tree.
    #[inline]
    pub fn place(&self, node: u32) -> u32 {
        self.place.get(node as usize).copied().unwrap_or(u32::MAX)
    }
}
