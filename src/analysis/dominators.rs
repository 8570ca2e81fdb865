//! The dominator tree, with quick queries.
//!
//! One sweep in reverse postorder finds the tree of the forward edges, which is the whole graph's if that is reducible.
//! The rare graph on which the sweep is wrong or slow gets the method of Lengauer and Tarjan.

use super::Graph;

/// Which reachable nodes lie on every path to which.
#[derive(Clone, Default, PartialEq)]
pub struct Dominators {
    parent: Vec<u32>,
    /// Each node's place in a preorder walk of the tree, and the size of its subtree; size 0 if unreachable.
    subtree: Vec<(u32, u32)>,
    /// An ancestor of each node and how far up it is. The distances are those of skew binary numbers, so a search
    /// reaches any ancestor in a logarithmic number of steps.
    leap: Vec<(u32, u32)>,
}

const NONE: u32 = u32::MAX;
/// How far the sweep may climb the tree, on average.
const STEPS_PER_NODE: usize = 16;

impl Dominators {
    pub fn new(graph: &Graph) -> Dominators {
        let swept = sweep(graph).map(|(parent, retreats)| (Dominators::of_tree(graph, parent), retreats));
        let allows =
            |tree: &Dominators, (from, to): (u32, u32)| tree.parent(to).is_none_or(|up| tree.dominates(up, from));
        match swept {
            Some((tree, retreats)) if !retreats || graph.retreating_edges().all(|edge| allows(&tree, edge)) => tree,
            _ => Dominators::of_tree(graph, by_semidominators(graph)),
        }
    }

    fn of_tree(graph: &Graph, parent: Vec<u32>) -> Dominators {
        let order = graph.order();
        let mut subtree = vec![(0, 0); graph.node_count()];
        for &node in order.iter().rev() {
            subtree[node as usize].1 += 1;
            if parent[node as usize] != NONE {
                subtree[parent[node as usize] as usize].1 += subtree[node as usize].1;
            }
        }
        let (mut next_place, mut leap) = (vec![1; graph.node_count()], vec![(order[0], 0); graph.node_count()]);
        for &node in &order[1..] {
            let place = next_place[parent[node as usize] as usize];
            next_place[parent[node as usize] as usize] += subtree[node as usize].1;
            (subtree[node as usize].0, next_place[node as usize]) = (place, place + 1);
            let (near, distance) = leap[parent[node as usize] as usize];
            let (far, further) = leap[near as usize];
            leap[node as usize] =
                if distance == further { (far, 2 * distance + 1) } else { (parent[node as usize], 1) };
        }
        Dominators { parent, subtree, leap }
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
            let (far, _) = self.leap[first as usize];
            first = if self.dominates(far, second) { self.parent[first as usize] } else { far };
        }
        first
    }

    /// A reachable node's place in a preorder walk of the tree.
    pub fn preorder(&self, node: u32) -> u32 {
        self.subtree[node as usize].0
    }
}

/// Each node's immediate dominator by the forward edges alone, and whether there are other edges.
fn sweep(graph: &Graph) -> Option<(Vec<u32>, bool)> {
    let (mut parent, mut retreats) = (vec![NONE; graph.node_count()], false);
    // Marks the nodes known to lie under the running answer, so that a join of many edges climbs each path once.
    let mut seen = vec![NONE; graph.node_count()];
    let mut steps_left = STEPS_PER_NODE * graph.node_count();
    for (rank, &node) in (1..).zip(&graph.order()[1..]) {
        let mut common = NONE;
        for mut other in graph.predecessors(node).iter().copied() {
            if graph.rank(other) >= rank {
                retreats = true;
                continue;
            }
            if common == NONE {
                common = other;
            }
            while other != common && seen[other as usize] != node {
                let lower = if graph.rank(other) > graph.rank(common) { &mut other } else { &mut common };
                seen[*lower as usize] = node;
                *lower = parent[*lower as usize];
                steps_left = steps_left.checked_sub(1)?;
            }
        }
        parent[node as usize] = common;
    }
    Some((parent, retreats))
}

/// Each node's immediate dominator. The work is on the nodes' numbers in a depth-first walk.
fn by_semidominators(graph: &Graph) -> Vec<u32> {
    let (mut number, mut nodes, mut walked_from) = (vec![usize::MAX; graph.node_count()], Vec::new(), Vec::new());
    let mut pending = vec![(graph.order()[0], 0)];
    while let Some((node, from)) = pending.pop() {
        if number[node as usize] == usize::MAX {
            number[node as usize] = nodes.len();
            pending.extend(graph.successors(node).iter().map(|&next| (next, nodes.len())));
            nodes.push(node);
            walked_from.push(from);
        }
    }
    let numbers = || Vec::from_iter(0..nodes.len());
    let mut forest = Forest { semi: numbers(), best: numbers(), above: walked_from, path: Vec::new() };
    let (mut waiting, mut dominator) = (vec![Vec::new(); nodes.len()], vec![0; nodes.len()]);
    for own in (0..nodes.len()).rev() {
        for below in std::mem::take(&mut waiting[own]) {
            let best = forest.best_above(below, own);
            dominator[below] = if forest.semi[best] < own { best } else { own };
        }
        for &source in graph.predecessors(nodes[own]).iter().filter(|&&source| graph.is_reachable(source)) {
            let best = forest.best_above(number[source as usize], own);
            forest.semi[own] = forest.semi[own].min(forest.semi[best]);
        }
        waiting[forest.semi[own]].push(own);
    }
    let mut parent = vec![NONE; graph.node_count()];
    for own in 1..nodes.len() {
        if dominator[own] != forest.semi[own] {
            dominator[own] = dominator[dominator[own]];
        }
        parent[nodes[own] as usize] = nodes[dominator[own]];
    }
    parent
}

/// The depth-first tree, whose paths get shorter as they are searched.
struct Forest {
    semi: Vec<usize>,
    above: Vec<usize>,
    /// The node with the least semidominator from each node up to its `above`, without that one.
    best: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator among `start` and those above it whose numbers are over `limit`.
    fn best_above(&mut self, start: usize, limit: usize) -> usize {
        let mut top = start;
        while self.above[top] > limit {
            self.path.push(top);
            top = self.above[top];
        }
        while let Some(node) = self.path.pop() {
            if self.semi[self.best[top]] < self.semi[self.best[node]] {
                self.best[node] = self.best[top];
            }
            self.above[node] = self.above[top];
            top = node;
        }
        self.best[start]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_methods_agree_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let count = random.u32(1..14);
            let edges: Vec<Vec<u32>> =
                (0..count).map(|_| (0..random.u32(0..4)).map(|_| random.u32(0..count)).collect()).collect();
            let without = |cut: u32| {
                Graph::new(edges.len(), 0, |node| edges[node as usize].iter().copied().filter(move |_| node != cut))
            };
            let graph = without(NONE);
            for tree in [Dominators::new(&graph), Dominators::of_tree(&graph, by_semidominators(&graph))] {
                for &above in graph.order() {
                    let rest = without(above);
                    for &below in graph.order() {
                        let expected = above == below || !rest.is_reachable(below);
                        assert_eq!(tree.dominates(above, below), expected, "{above} over {below} in {edges:?}");
                        let mut ancestors = std::iter::successors(Some(above), |&node| tree.parent(node));
                        assert_eq!(
                            ancestors.find(|&node| tree.dominates(node, below)),
                            Some(tree.common(above, below))
                        );
                    }
                }
            }
        }
    }
}
