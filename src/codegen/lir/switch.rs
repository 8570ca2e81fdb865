//! `switch`, as a binary search over ranges, bit tests and jump tables.

use super::{Builder, Edge, Op, Value};
use crate::ir::{IntPredicate, Run};

/// One value of a switch, and the index of the edge that it takes.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Sign-extended from the switched value's type.
    pub value: i64,
    pub edge: u32,
}

/// Neighbouring cases that one test decides.
#[derive(Clone, Copy)]
struct Cluster<'a> {
    cases: &'a [Case],
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Consecutive values with one edge.
    Range,
    /// Values within a word's width of each other, with one edge.
    Bits,
    Table,
}

const MIN_TABLE_RANGES: usize = 4;
/// A table may have this many entries per range in it.
const MAX_TABLE_SPARSITY: u64 = 10;
const MAX_LINEAR_TESTS: usize = 3;

fn extent(cases: &[Case]) -> u64 {
    cases[cases.len() - 1].value.abs_diff(cases[0].value)
}

fn continues(before: &Case, after: &Case) -> bool {
    before.edge == after.edge && before.value + 1 == after.value
}

/// Splits at the widest gaps until each part is dense enough for a table or too small for one.
fn cluster(cases: &[Case], word_bits: u32, tables: bool) -> Vec<Cluster<'_>> {
    let (mut clusters, mut pending) = (Vec::new(), vec![cases]);
    while let Some(cases) = pending.pop() {
        let ranges = cases.chunk_by(continues).count();
        if ranges >= 3 && extent(cases) < word_bits.into() && cases.iter().all(|case| case.edge == cases[0].edge) {
            clusters.push(Cluster { cases, kind: Kind::Bits });
        } else if ranges < MIN_TABLE_RANGES || !tables {
            clusters.extend(cases.chunk_by(continues).map(|cases| Cluster { cases, kind: Kind::Range }));
        } else if extent(cases) < MAX_TABLE_SPARSITY * ranges as u64 + cases.len() as u64 {
            clusters.push(Cluster { cases, kind: Kind::Table });
        } else {
            // Large lists split near the middle, which keeps the work at n log n.
            let margin = if cases.len() > 512 { cases.len() / 4 } else { 1 };
            let widest = (margin..=cases.len() - margin).max_by_key(|&at| extent(&cases[at - 1..=at]));
            let (low, high) = cases.split_at(widest.expect("there are several cases"));
            pending.extend([high, low]);
        }
    }
    clusters
}

struct Switch<'a> {
    value: Value,
    edges: &'a [Edge],
    default: Option<&'a Edge>,
}

impl Builder<'_> {
    /// Ends the current block with a jump along the edge of the case that equals `value`, or else along `default`.
    /// Cases that go to one place should share an edge. With no default, some case is sure to match.
    pub fn switch(&mut self, value: Value, cases: &mut [Case], edges: &[Edge], default: Option<&Edge>) {
        if cases.is_empty() {
            return match default {
                Some(edge) => self.jump(edge.clone()),
                None => self.terminate(Op::Unreachable, &[], []),
            };
        }
        cases.sort_unstable_by_key(|case| case.value);
        let (ty, known) = (self.ty(value), self.func[value].known);
        let largest = (ty.mask() >> 1) as i64;
        let bounds = if known.is_non_negative(ty) { (0, known.ones as i64) } else { (!largest, largest) };
        self.search(&Switch { value, edges, default }, &cluster(cases, self.word.bits(), self.jump_tables), bounds);
    }

    /// The value is known to lie within `bounds`, both included.
    fn search(&mut self, switch: &Switch, clusters: &[Cluster], bounds: (i64, i64)) {
        if clusters.len() > MAX_LINEAR_TESTS {
            let (low, high) = clusters.split_at(clusters.len() / 2);
            let (pivot, low_block, high_block) = (high[0].cases[0].value, self.create_block(), self.create_block());
            let below = self.cmp_int(IntPredicate::Slt, switch.value, pivot);
            self.branch(below, Edge::new(low_block, &[]), Edge::new(high_block, &[]));
            self.switch_to(low_block);
            self.search(switch, low, (bounds.0, pivot - 1));
            self.switch_to(high_block);
            return self.search(switch, high, (pivot, bounds.1));
        }
        let mut order = clusters.to_vec();
        order.sort_by_key(|cluster| std::cmp::Reverse(cluster.cases.len()));
        let (last, earlier) = order.split_last().expect("a search has a cluster");
        for cluster in earlier {
            let next = self.create_block();
            self.test(switch, cluster, Some(&Edge::new(next, &[])), bounds);
            self.switch_to(next);
        }
        self.test(switch, last, switch.default, bounds);
    }

    /// Takes the cluster's edges, or `miss` for a value outside it.
    fn test(&mut self, switch: &Switch, cluster: &Cluster, miss: Option<&Edge>, bounds: (i64, i64)) {
        let cases = cluster.cases;
        let (mut low, high) = (cases[0].value, cases[cases.len() - 1].value);
        let hit = || Edge { weight: None, ..switch.edges[cases[0].edge as usize].clone() };
        // Starting at zero saves a subtraction. The added holes hold no case, or else they must count as misses.
        let reach = if cluster.kind == Kind::Bits { i64::from(self.word.bits()) } else { i64::MAX };
        if cluster.kind != Kind::Range
            && (1..=if cluster.kind == Kind::Bits { reach } else { 4 }).contains(&low)
            && high < reach
        {
            low = 0;
        }
        let miss = miss.map(|edge| Edge { weight: None, ..edge.clone() });
        let outside = miss.clone().filter(|_| bounds.0 < low || high < bounds.1);
        let index = self.binary_int(Op::Sub, switch.value, low);
        if let Some(outside) = outside {
            let inside = match low == high {
                true => self.cmp_int(IntPredicate::Eq, switch.value, low),
                false => self.cmp_int(IntPredicate::Ule, index, high.wrapping_sub(low)),
            };
            if cluster.kind == Kind::Range {
                return self.branch(inside, hit(), outside);
            }
            let next = self.create_block();
            let weighted = |edge: Edge, weight: usize| Edge { weight: Some(weight as u32), ..edge };
            self.branch(inside, weighted(Edge::new(next, &[]), cases.len()), weighted(outside, 1));
            self.switch_to(next);
        }
        match (cluster.kind, miss) {
            (Kind::Range, _) | (Kind::Bits, None) => self.jump(hit()),
            (Kind::Bits, Some(miss)) => {
                let bits = self.int(self.word, cases.iter().fold(0, |bits, case| bits | 1 << (case.value - low)));
                let count = self.resize(index, super::Ty::I32, false);
                let shifted = self.binary(Op::LShr, bits, count);
                let low_word = self.resize(shifted, super::Ty::I32, false);
                let member = self.zero_extend(low_word, 1);
                self.branch(member, hit(), miss);
            }
            (Kind::Table, miss) => {
                let hole = if low == cases[0].value { switch.default.cloned() } else { miss };
                self.jump_table(switch, cases, index, low, hole);
            }
        }
    }

    fn jump_table(&mut self, switch: &Switch, cases: &[Case], index: Value, low: i64, hole: Option<Edge>) {
        let len = cases[cases.len() - 1].value.abs_diff(low) as usize + 1;
        let mut used: Vec<u32> = cases.iter().map(|case| case.edge).collect();
        used.sort_unstable();
        used.dedup();
        let hole = hole.filter(|_| cases.len() < len);
        let start = self.func.tables.len();
        self.func.tables.resize(start + len, if hole.is_some() { used.len() as u32 } else { 0 });
        for case in cases {
            self.func.tables[start + (case.value - low) as usize] =
                used.partition_point(|&edge| edge < case.edge) as u32;
        }
        let index = self.resize(index, self.word, false);
        let edges = used.iter().map(|&edge| switch.edges[edge as usize].clone()).chain(hole);
        self.terminate(Op::Table(Run::since(start, &self.func.tables)), &[index], edges);
    }
}
