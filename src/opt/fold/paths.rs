//! Which edges can still be taken, now that a sweep has made some branch conditions constant.
//!
//! The sweep leaves control flow as it is. This lets it look past a decided branch all the same, so that a chain of
//! branches that each decide the next takes one sweep.

use crate::analysis::{Dominators, Graph};
use crate::ir::{Block, Function, Inst, Value};
use crate::opt::cfg;

/// Where control can go from one block.
#[derive(Clone, Copy)]
enum Exit {
    /// The block itself never runs.
    Nowhere,
    Only(Block),
    Anywhere,
}

pub struct Paths<'a> {
    graph: &'a Graph,
    dominators: Dominators,
    /// For the blocks that the sweep has left behind, in reverse postorder.
    exits: Vec<Exit>,
}

impl<'a> Paths<'a> {
    pub fn new(graph: &'a Graph) -> Paths<'a> {
        Paths { graph, dominators: Dominators::new(graph), exits: Vec::new() }
    }

    fn is_open(&self, from: u32, to: u32) -> bool {
        match self.exits.get(self.graph.rank(from) as usize) {
            Some(Exit::Nowhere) => false,
            Some(Exit::Only(target)) => target.as_u32() == to,
            _ => self.graph.is_reachable(from),
        }
    }

    /// Judges the blocks before `block`.
    fn catch_up(&mut self, function: &Function, block: Block) {
        while let Some(&node) = self.graph.order()[..self.graph.rank(block.as_u32()) as usize].get(self.exits.len()) {
            let enters = |&from: &u32| self.is_open(from, node) && !self.dominators.dominates(node, from);
            let runs = self.exits.is_empty() || self.graph.predecessors(node).iter().any(enters);
            let target = cfg::only_target(function, function.terminator(Block::from_u32(node)));
            self.exits.push(if runs { target.map_or(Exit::Anywhere, Exit::Only) } else { Exit::Nowhere });
        }
    }

    /// The value that `phi` takes on every open edge, if some other edge is closed. It dominates the phi only once
    /// the closed edges are gone.
    pub fn only_incoming(&mut self, function: &Function, phi: Inst) -> Option<Value> {
        let block = function.block_of(phi)?;
        self.catch_up(function, block);
        let is_open = |&(_, from): &(Value, Block)| self.is_open(from.as_u32(), block.as_u32());
        let is_forward = |&(_, from): &(Value, Block)| self.graph.rank(from.as_u32()) < self.graph.rank(block.as_u32());
        let (value, _) = function.incoming(phi).filter(is_open).find(is_forward)?;
        let agree = function.incoming(phi).filter(is_open).all(|(other, _)| other == value || other == phi.into());
        (agree && value != phi.into() && !function.incoming(phi).all(|edge| is_open(&edge))).then_some(value)
    }
}
