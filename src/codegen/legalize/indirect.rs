//! `indirectbr` and the blocks whose addresses are taken.
//!
//! An address can lead to only one place, and an edge needs a place for its own moves. So a function has one real
//! indirect jump, and each address is a small block after it that goes on to the IR's block. The `indirectbr`s with
//! the longest list of targets share that jump, which changes no path. Any other compares its address with each target,
//! and then no two of the small blocks may be merged.

use super::control::block_operand;
use super::*;
use crate::codegen::lir::Block;

/// An `indirectbr` that is not yet translated.
pub(super) struct Jump {
    inst: Inst,
    from: ir::Block,
    /// The block to end with it.
    block: Block,
    address: Value,
    /// Sorted, distinct, and only those that have an address.
    targets: Vec<ir::Block>,
}

impl Legalizer<'_> {
    pub(super) fn defer_indirect_jump(&mut self, inst: Inst, from: ir::Block) {
        let operands = self.function.operands(inst);
        let mut targets: Vec<ir::Block> = operands[1..].iter().map(|&operand| block_operand(operand)).collect();
        targets.retain(|&target| self.function.blocks[target].address_label.is_some());
        targets.sort_unstable();
        targets.dedup();
        let address = self.address(operands[0]);
        if targets.is_empty() {
            self.b.terminate(Op::Unreachable, &[], []);
        } else {
            self.indirect.push(Jump { inst, from, block: self.b.current_block(), address, targets });
        }
    }

    fn label(&self, block: ir::Block) -> Option<u32> {
        Some(self.cx.symbols.label_number(self.function.id, self.function.blocks[block].address_label?))
    }

    /// Translates the deferred jumps, and gives each address its block.
    pub(super) fn join_indirect_jumps(&mut self, graph: &Graph) {
        if self.signature.labels.is_empty() {
            return;
        }
        let labelled: Vec<(u32, ir::Block)> =
            self.function.order.iter().filter_map(|&block| Some((self.label(block)?, block))).collect();
        let jumps = std::mem::take(&mut self.indirect);
        let Some(longest) = jumps.iter().max_by_key(|jump| jump.targets.len()) else {
            for (label, block) in labelled {
                let start =
                    if graph.is_reachable(block.as_u32()) { self.blocks[block].start } else { self.b.create_block() };
                self.b.func.labels.push((label, start));
            }
            return;
        };
        let (sharing, others): (Vec<&Jump>, Vec<&Jump>) =
            jumps.iter().partition(|jump| jump.targets == longest.targets);
        others.iter().for_each(|jump| self.compare_targets(jump));
        self.share_jump(&sharing, &labelled, !others.is_empty());
    }

    fn compare_targets(&mut self, jump: &Jump) {
        self.b.origin = jump.inst.into();
        self.b.switch_to(jump.block);
        for &target in &jump.targets {
            let address = self.b.address(Sym::Label(self.label(target).expect("a target has an address")), 0);
            let (hit, edge) = (self.b.cmp(IntPredicate::Eq, jump.address, address), self.edge(jump.from, target));
            let next = self.b.create_block();
            self.b.branch(hit, edge, Edge::new(next, &[]));
            self.b.switch_to(next);
        }
        self.b.terminate(Op::Unreachable, &[], []);
    }

    /// Ends `jumps`, which have the same targets, at one indirect jump.
    fn share_jump(&mut self, jumps: &[&Jump], labelled: &[(u32, ir::Block)], are_compared: bool) {
        self.b.origin = jumps[0].inst.into();
        let dispatch = self.b.create_block();
        let address = self.b.add_param(dispatch, self.b.word);
        // The values that differ among the jumps pass through the shared block, each list of them once.
        let (mut passed, mut params) = (Vec::new(), HashMap::new());
        let mut edges = Vec::new();
        for &(label, target) in labelled {
            let entry = self.b.create_block();
            self.b.func.labels.push((label, entry));
            edges.push(Edge::new(entry, &[]));
            self.b.switch_to(entry);
            if jumps[0].targets.binary_search(&target).is_err() {
                // It is only compared with, so it needs just an address of its own.
                self.b.append(Op::Trap, Ty::None, &[]);
                self.b.terminate(Op::Unreachable, &[], []);
                continue;
            }
            if are_compared {
                let filler = lir::Asm { is_nop: true, ..lir::Asm::default() };
                self.emit_statement(filler, &[], &[]);
            }
            let mut args = Parts::new();
            for phi in self.phis(target) {
                let values: Vec<ir::Value> = jumps.iter().map(|jump| self.incoming_value(phi, jump.from)).collect();
                let val = if values.iter().all(|&value| value == values[0]) {
                    self.get(values[0])
                } else {
                    *params.entry(values.clone()).or_insert_with(|| {
                        passed.push(values);
                        self.block_params(dispatch, self.function[phi].ty)
                    })
                };
                args.extend(self.parts(val));
            }
            let edge = self.edge_with(target, args);
            self.b.jump(edge);
        }
        for (index, jump) in jumps.iter().enumerate() {
            self.b.switch_to(jump.block);
            let mut edge = Edge::new(dispatch, &[jump.address]);
            for values in &passed {
                let val = self.get(values[index]);
                edge.args.extend(self.parts(val));
            }
            self.b.jump(edge);
        }
        self.b.switch_to(dispatch);
        self.b.terminate(Op::IndirectJump, &[address], edges);
    }
}
