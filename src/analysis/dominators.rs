//! The dominator tree, by the iterative method of Cooper, Harvey and Kennedy, with constant-time queries.

use super::Graph;

/// Which reachable nodes lie on every path to which.
#[derive(Clone, Default, PartialEq)]
pub struct Dominators {
    parent: Vec<u32>,
    /// Each node's place in a preorder walk of the tree, and the size of its subtree; size 0 if unreachable.
    subtree: Vec<(u32, u32)>,
}

const NONE: u32 = u32::MAX;

impl Dominators {
    pub fn new(graph: &Graph) -> Dominators {
        let order = graph.order();
        let parent = immediate_dominators(graph);
        let mut subtree = vec![(0, 0); graph.node_count()];
        for &node in order.iter().rev() {
            subtree[node as usize].1 += 1;
            if parent[node as usize] != NONE {
                subtree[parent[node as usize] as usize].1 += subtree[node as usize].1;
            }
        }
        let mut next_place = vec![1; graph.node_count()];
        for &node in &order[1..] {
            let place = next_place[parent[node as usize] as usize];
            next_place[parent[node as usize] as usize] += subtree[node as usize].1;
            (subtree[node as usize].0, next_place[node as usize]) = (place, place + 1);
        }
        Dominators { parent, subtree }
    }

    /// The immediate dominator; `None` for the entry and for unreachable nodes.
    #[inline]
    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.parent[node as usize]).filter(|&parent| parent != NONE)
    }

    /// Whether every path from the entry to the reachable node `below` passes `above`. A node dominates itself.
    #[inline]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let (start, size) = self.subtree[above as usize];
        self.subtree[below as usize].0.wrapping_sub(start) < size
    }

    /// The lowest node that dominates both of two reachable nodes.
    pub fn common(&self, mut first: u32, second: u32) -> u32 {
        while !self.dominates(first, second) {
            first = self.parent[first as usize];
        }
        first
    }

    /// A reachable node's place in a preorder walk of the tree.
    pub fn preorder(&self, node: u32) -> u32 {
        self.subtree[node as usize].0
    }
}

/// Works on ranks, so that the higher of two is the one to move up.
fn immediate_dominators(graph: &Graph) -> Vec<u32> {
    let order = graph.order();
    let mut above = vec![NONE; order.len()];
    above[0] = 0;
    // Marks the ranks known to lie under the running answer, so that a join of many edges climbs each path once.
    let mut seen = vec![0u32; order.len()];
    let mut visit = 0;
    loop {
        let (mut changed, mut retreats) = (false, false);
        for rank in 1..order.len() {
            visit += 1;
            let mut common = NONE;
            for &predecessor in graph.predecessors(order[rank]).iter().filter(|&&node| graph.is_reachable(node)) {
                let mut other = graph.rank(predecessor);
                retreats |= other as usize >= rank;
                if above[other as usize] == NONE {
                    continue;
                }
                if common == NONE {
                    common = other;
                }
                while other != common && seen[other as usize] != visit {
                    let lower = if other > common { &mut other } else { &mut common };
                    seen[*lower as usize] = visit;
                    *lower = above[*lower as usize];
                }
            }
            changed |= std::mem::replace(&mut above[rank], common) != common;
        }
        if !changed || !retreats {
            break;
        }
    }
    let mut parent = vec![NONE; graph.node_count()];
    for rank in 1..order.len() {
        parent[order[rank] as usize] = order[above[rank] as usize];
    }
    parent
}
