//! The control flow of a low-level function, with an estimate of how often each block and edge runs.

use std::ops::Range;

use super::lir::{Block, Func, Op};
use crate::analysis::{Dominators, Graph, Loops};
use crate::ir::{IntPredicate, Run};

/// How many times a loop is assumed to run each time it is entered.
const TRIPS: f32 = 12.0;
/// The weights of edges beside an ordinary one's 1.
const EXIT_WEIGHT: f32 = 1.0 / 11.0;
const COLD_WEIGHT: f32 = 1.0 / 500.0;
const UNLIKELY_WEIGHT: f32 = 0.6;
/// Keeps sums of frequencies finite and comparable, however deep the nesting.
const FREQUENCIES: Range<f32> = 1e-6..1e9;
/// An edge that leaves more loops than this at once is scaled for only so many of them.
const MAX_LOOPS_LEFT: u8 = 16;

/// As much as is known of a function's control flow.
pub enum Control {
    /// Only the edges, which is enough at `-O0`. No block counts as being in a loop, or as hotter than another.
    Plain(Graph),
    Analyzed(Box<Flow>),
}

impl Control {
    /// The reachable blocks, each after its dominators.
    pub fn order(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + '_ {
        let order = match self {
            Control::Plain(graph) => graph.order(),
            Control::Analyzed(flow) => flow.loops.order(),
        };
        order.iter().map(|&block| Block::from_u32(block))
    }

    /// The reachable predecessors, once per edge.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        match self {
            Control::Plain(graph) => predecessors(graph, block),
            Control::Analyzed(flow) => predecessors(&flow.graph, block),
        }
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> u32 {
        self.analyzed().map_or(Loops::ROOT, |flow| flow.loop_of(block))
    }

    #[inline]
    pub fn analyzed(&self) -> Option<&Flow> {
        if let Control::Analyzed(flow) = self { Some(flow) } else { None }
    }
}

fn predecessors(graph: &Graph, block: Block) -> impl Iterator<Item = Block> + '_ {
    let reachable = graph.predecessors(block.as_u32()).iter().filter(|&&from| graph.is_reachable(from));
    reachable.map(|&from| Block::from_u32(from))
}

/// The analyses that the phases after legalisation share.
pub struct Flow {
    pub graph: Graph,
    pub dominators: Dominators,
    pub loops: Loops,
    frequency: Vec<f32>,
    edges: Vec<Run>,
    edge_frequency: Vec<f32>,
}

impl Flow {
    pub fn new(func: &Func) -> Flow {
        let graph = func.graph();
        let dominators = Dominators::new(&graph);
        let loops = Loops::new(&graph, &dominators);
        let (frequency, edges) = (vec![0.0; func.blocks.len()], vec![Run::default(); func.blocks.len()]);
        let mut flow = Flow {
            graph,
            dominators,
            loops,
            frequency,
            edges,
            edge_frequency: Vec::with_capacity(2 * func.blocks.len()),
        };
        flow.estimate(func);
        flow
    }

    /// The reachable blocks, each after its dominators, with each loop in one run.
    pub fn order(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + '_ {
        self.loops.order().iter().map(|&block| Block::from_u32(block))
    }

    /// The blocks of loop `id` and of the loops inside it.
    pub fn blocks_of(&self, id: u32) -> impl DoubleEndedIterator<Item = Block> + '_ {
        let places = &self.loops.get(id).places;
        self.loops.order()[places.start as usize..places.end as usize].iter().map(|&block| Block::from_u32(block))
    }

    /// The reachable predecessors, once per edge.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        predecessors(&self.graph, block)
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> u32 {
        self.loops.of(block.as_u32())
    }

    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.dominators.dominates(above.as_u32(), below.as_u32())
    }

    /// How often `block` runs per call of the function.
    #[inline]
    pub fn frequency(&self, block: Block) -> f32 {
        self.frequency[block.as_u32() as usize]
    }

    /// How often each edge of `block` is taken.
    #[inline]
    pub fn edge_frequencies(&self, block: Block) -> &[f32] {
        &self.edge_frequency[self.edges[block.as_u32() as usize].range()]
    }

    /// How often loop `id` is entered.
    pub fn entries(&self, id: u32) -> f32 {
        self.frequency[self.loops.get(id).header as usize] / TRIPS
    }

    /// Spreads frequency along the edges in order, scaling each loop's exits to add up to its entries.
    fn estimate(&mut self, func: &Func) {
        let cold = self.cold_blocks(func);
        // Each open loop, and where its exits start in `exits`.
        let mut open: Vec<(u32, usize)> = Vec::new();
        // The target and the frequency of each, and how many loops it has left.
        let mut exits: Vec<(u32, f32, u8)> = Vec::new();
        self.frequency[0] = 1.0;
        for place in 0..self.loops.order().len() as u32 {
            let node = self.loops.order()[place as usize];
            let is_header = self.loops.is_header(node);
            if is_header {
                open.push((self.loops.of(node), exits.len()));
            }
            let frequency = self.frequency[node as usize] * if is_header { TRIPS } else { 1.0 };
            self.frequency[node as usize] = frequency.clamp(FREQUENCIES.start, FREQUENCIES.end);
            self.weigh_edges(func, Block::from_u32(node), &cold);
            for (&to, index) in self.graph.successors(node).iter().zip(self.edges[node as usize].range()) {
                if !self.loops.contains(self.loops.of(node), to) {
                    exits.push((to, self.edge_frequency[index], 1));
                } else if self.loops.place(to) > place {
                    self.frequency[to as usize] += self.edge_frequency[index];
                }
            }
            while let Some((id, start)) = open.pop_if(|(id, _)| self.loops.get(*id).places.end == place + 1) {
                let leaving = exits.split_off(start);
                let total: f32 = leaving.iter().map(|&(_, frequency, _)| frequency).sum();
                let scale = self.entries(id) / total.max(f32::MIN_POSITIVE);
                for (to, frequency, left) in leaving {
                    if left < MAX_LOOPS_LEFT && !self.loops.contains(self.loops.get(id).parent, to) {
                        exits.push((to, frequency * scale, left + 1));
                    } else if self.loops.place(to) > place {
                        self.frequency[to as usize] += frequency * scale;
                    }
                }
            }
        }
    }

    /// The blocks from which every path throws, traps or calls something cold.
    fn cold_blocks(&self, func: &Func) -> Vec<bool> {
        let mut cold = vec![false; func.blocks.len()];
        for block in self.order().rev() {
            let data = &func.blocks[block];
            let leads_to_cold = match func[func.terminator(block)].op {
                Op::Unreachable => true,
                Op::Return(_) | Op::TailCall(_) => false,
                _ => data.edges.iter().all(|edge| cold[edge.to.as_u32() as usize]),
            };
            cold[block.as_u32() as usize] = leads_to_cold || data.cold || data.landing_pad.is_some();
        }
        cold
    }

    fn weigh_edges(&mut self, func: &Func, block: Block, cold: &[bool]) {
        let edges = &func.blocks[block].edges;
        let given = edges.iter().all(|edge| edge.weight.is_some());
        let unlikely = unlikely_edge(func, block);
        let weights = edges.iter().enumerate().map(|(index, edge)| match edge.weight {
            Some(weight) if given => (weight as f32).max(0.5),
            _ if cold[edge.to.as_u32() as usize] => COLD_WEIGHT,
            _ if !self.loops.contains(self.loops.of(block.as_u32()), edge.to.as_u32()) => EXIT_WEIGHT,
            _ if unlikely == Some(index) => UNLIKELY_WEIGHT,
            _ => 1.0,
        });
        let run = Run::push(&mut self.edge_frequency, weights);
        let scale = self.frequency(block) / self.edge_frequency[run.range()].iter().sum::<f32>();
        self.edge_frequency[run.range()].iter_mut().for_each(|weight| *weight *= scale);
        self.edges[block.as_u32() as usize] = run;
    }
}

/// Values tend not to be zero, minus one or negative.
fn unlikely_edge(func: &Func, block: Block) -> Option<usize> {
    let terminator = func.terminator(block);
    let condition = (func[terminator].op.is(Op::Branch)).then(|| func.arg(terminator, 0))?;
    let Op::Cmp(predicate) = func[condition].op else { return None };
    match (predicate, func.as_int(func.arg(condition, 1))?) {
        (IntPredicate::Eq, 0 | -1) | (IntPredicate::Slt, 0 | 1) => Some(0),
        (IntPredicate::Ne, 0 | -1) | (IntPredicate::Sge, 0 | 1) => Some(1),
        _ => None,
    }
}
