//! Cuts bundles at the borders of regions, and weighs each piece.
//!
//! A region is the blocks of one loop that are in no inner loop. The blocks that need no frame are one more.

use cranelift_entity::SecondaryMap;

use super::Setting;
use super::bundles::Bundles;
use crate::codegen::frame::{always_needs_frame, framed_blocks};
use crate::codegen::lir::Block;
use crate::codegen::mir::*;
use crate::codegen::{Reg, RegSet, table};
use crate::ir::Run;

/// The part of a bundle that lies in one region.
#[derive(Clone, Copy)]
pub struct Piece {
    pub bundle: u32,
    pub region: u32,
    /// In [`Pieces::ranges`].
    pub ranges: Run,
    /// How often it is read or written: what keeping it in memory would cost.
    pub weight: f32,
    /// How often it is live across a call.
    pub crossings: f32,
    pub home: Option<Reg>,
}

/// What concerns a whole bundle.
#[derive(Clone, Copy, Default)]
pub struct Whole {
    /// In [`Pieces::all`], sorted by region.
    pub pieces: Run,
    /// How often it is written.
    pub writes: f32,
    /// The register that its most frequent fixed operand wants, and that frequency.
    pub wanted: Option<(Reg, f32)>,
    /// The registers that some operand cannot be in.
    pub unsuited: RegSet,
}

#[derive(Default)]
pub struct Pieces {
    pub all: Vec<Piece>,
    pub wholes: Vec<Whole>,
    pub ranges: Vec<(u32, u32)>,
    pub regions: SecondaryMap<Block, u32>,
    /// The region of the blocks that need no frame.
    pub bare: u32,
    /// The block at each position.
    pub block_at: Vec<Block>,
    /// The summed frequency of the calls before each position.
    pub calls_before: Vec<f64>,
    /// Each use of a constant inside a loop: the loop, the constant and the frequency.
    pub constant_uses: Vec<(u32, VReg, f32)>,
}

impl Pieces {
    /// Whether `region` is a loop, and so neither the function's body nor its part with no frame.
    pub fn is_loop(&self, region: u32) -> bool {
        region != 0 && region != self.bare
    }

    pub fn new<O: MachineOp>(mir: &Mir<O>, setting: Setting, bundles: &Bundles) -> Pieces {
        let mut pieces = Pieces {
            all: Vec::with_capacity(bundles.all.len()),
            wholes: Vec::with_capacity(bundles.all.len()),
            ranges: Vec::with_capacity(2 * bundles.all.len()),
            regions: table(mir.blocks.len()),
            bare: setting.flow.loops.loops.len() as u32,
            block_at: Vec::with_capacity(mir.insts.len()),
            calls_before: Vec::with_capacity(mir.insts.len() + 1),
            constant_uses: Vec::new(),
        };
        pieces.find_regions(mir, setting);
        pieces.cut(mir, bundles);
        pieces.weigh(mir, setting, bundles);
        pieces
    }

    /// The index of the piece of `bundle` in `region`.
    #[inline]
    pub fn find(&self, bundle: u32, region: u32) -> Option<usize> {
        let run = self.wholes.get(bundle as usize)?.pieces;
        let index = self.all[run.range()].binary_search_by_key(&region, |piece| piece.region).ok()?;
        Some(run.start as usize + index)
    }

    /// How often a value that is live from `start` to `end` sees a call.
    pub fn crossings(&self, start: u32, end: u32) -> f32 {
        (self.calls_before[end as usize] - self.calls_before[start as usize + 1]) as f32
    }

    fn find_regions<O: MachineOp>(&mut self, mir: &Mir<O>, setting: Setting) {
        let mut calls = 0.0;
        for &block in &mir.order {
            self.regions[block] = setting.flow.loop_of(block);
            for inst in mir.insts_of(block) {
                self.block_at.push(block);
                self.calls_before.push(calls);
                calls += if inst.is_call { setting.costs.price(mir.blocks[block].frequency).into() } else { 0.0 };
            }
        }
        self.calls_before.push(calls);
        if setting.shrink_wrap && calls > 0.0 {
            let framed = framed_blocks(mir, |block| {
                self.regions[block] != 0 || mir.insts_of(block).iter().any(always_needs_frame)
            });
            let bare = || mir.order.iter().copied().filter(|&block| !framed[block]);
            if bare().any(|block| mir.blocks[block].successors.is_empty()) {
                bare().for_each(|block| self.regions[block] = self.bare);
            }
        }
    }

    fn cut<O>(&mut self, mir: &Mir<O>, bundles: &Bundles) {
        // Where the run of blocks of one region that holds each block ends.
        let mut run_end = table::<Block, u32>(mir.blocks.len());
        for run in mir.order.chunk_by(|&a, &b| self.regions[a] == self.regions[b]) {
            let end = mir.blocks[run[run.len() - 1]].insts.range().end as u32;
            run.iter().for_each(|&block| run_end[block] = end);
        }
        let mut parts: Vec<(u32, u32, u32)> = Vec::new();
        for (id, bundle) in bundles.all.iter().enumerate() {
            parts.clear();
            for &(mut start, end) in &bundle.ranges {
                while start < end {
                    let block = self.block_at[start as usize];
                    parts.push((self.regions[block], start, end.min(run_end[block])));
                    start = run_end[block];
                }
            }
            parts.sort_unstable();
            let first = self.all.len();
            for group in parts.chunk_by(|a, b| a.0 == b.0) {
                let crossings = group.iter().map(|&(_, start, end)| self.crossings(start, end)).sum();
                let ranges = Run::push(&mut self.ranges, group.iter().map(|&(_, start, end)| (start, end)));
                self.all.push(Piece {
                    bundle: id as u32,
                    region: group[0].0,
                    ranges,
                    weight: 0.0,
                    crossings,
                    home: None,
                });
            }
            self.wholes.push(Whole { pieces: Run::since(first, &self.all), ..Whole::default() });
        }
    }

    #[inline]
    fn add_weight(&mut self, bundle: u32, region: u32, frequency: f32) {
        if let Some(index) = self.find(bundle, region) {
            self.all[index].weight += frequency;
        }
    }

    fn weigh<O>(&mut self, mir: &Mir<O>, setting: Setting, bundles: &Bundles) {
        for &block in &mir.order {
            let (data, region) = (&mir.blocks[block], self.regions[block]);
            let price = setting.costs.price(data.frequency);
            let in_loop = self.is_loop(region);
            for operand in mir.insts_of(block).iter().flat_map(|inst| mir.operands_of(inst)) {
                if let Some(bundle) = bundles.of(operand.vreg) {
                    self.add_weight(bundle, region, price * if operand.role == Role::UseOrSlot { 0.6 } else { 1.0 });
                    let whole = &mut self.wholes[bundle as usize];
                    if operand.fixed().is_none() {
                        whole.unsuited |= RegSet::ALL - operand.allowed;
                    }
                    whole.writes += if operand.role.is_use() { 0.0 } else { price };
                    if let Some(reg) = operand.fixed().filter(|_| whole.wanted.is_none_or(|(_, best)| best < price)) {
                        whole.wanted = Some((reg, price));
                    }
                } else if in_loop
                    && operand.vreg != VReg::NONE
                    && let Source::Constant(index) = mir.vregs[operand.vreg].source
                {
                    // A fixed use still needs a copy.
                    let saving = mir.constants[index as usize].1.saturating_sub(operand.fixed().is_some().into());
                    self.constant_uses.push((region, operand.vreg, data.frequency * f32::from(saving)));
                }
            }
            for edge in &data.successors {
                let params = &mir.values[mir.blocks[edge.block].params.range()];
                for (&arg, &param) in mir.values[edge.args.range()].iter().zip(params) {
                    let (from, to) = (bundles.of(arg), bundles.of(param));
                    if let Some(to) = to.filter(|_| from != to) {
                        let price = setting.costs.price(edge.frequency);
                        self.add_weight(to, self.regions[edge.block], price);
                        self.wholes[to as usize].writes += price;
                        from.into_iter().for_each(|from| self.add_weight(from, region, price));
                    }
                }
            }
        }
        // A value that a loop uses is wanted in a register on the way in.
        for index in (0..self.all.len()).rev() {
            let piece = self.all[index];
            if piece.weight > 0.0 && self.is_loop(piece.region) {
                let flow = setting.flow;
                self.add_weight(
                    piece.bundle,
                    flow.loops.get(piece.region).parent,
                    setting.costs.price(flow.entries(piece.region)),
                );
            }
        }
    }
}
