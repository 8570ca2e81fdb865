//! Blocks, phis and terminators, and the loops and branches within expansions.

use smallvec::SmallVec;

use super::*;
use crate::codegen::lir::{Block, Case, Known};
use crate::ir::{Constant, Intrinsic};

/// Phis with more incoming values than this are indexed, so that finding one stays cheap.
const MAX_SCANNED_EDGES: usize = 16;

/// The low-level block in which an IR block starts.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub start: Block,
    /// Whether all its edges are made before it is translated, so that its parameters can know what they bring.
    forward: bool,
    entered: bool,
    /// The block before it in the text.
    above: Option<ir::Block>,
}

impl Default for Target {
    fn default() -> Target {
        Target { start: Block::ENTRY, forward: false, entered: false, above: None }
    }
}

pub(super) fn block_operand(operand: ir::Value) -> ir::Block {
    operand.as_block().expect("a terminator's targets are blocks")
}

impl<'a> Legalizer<'a> {
    pub(super) fn phis(&self, block: ir::Block) -> impl Iterator<Item = Inst> + use<'a> {
        self.function.phis(block)
    }

    /// The first instruction from `inst` on that does something.
    pub(super) fn next_effective(&self, inst: Option<Inst>) -> Option<Inst> {
        std::iter::successors(inst, |&inst| self.function.next(inst))
            .find(|&inst| self.function[inst].op != ir::Op::Phi && !self.is_hint(inst))
    }

    /// Makes a block for each reachable one. Its parameters are its phis, then its landing pad's value.
    pub(super) fn create_blocks(&mut self, graph: &Graph) {
        let mut above = None;
        for &block in self.function.order.iter().filter(|block| graph.is_reachable(block.as_u32())) {
            let start = if block == self.function.entry() { self.b.current_block() } else { self.b.create_block() };
            self.b.func.blocks[start].source = Some(block);
            let precedes = |&from: &u32| !graph.is_reachable(from) || graph.rank(from) < graph.rank(block.as_u32());
            let forward = self.function.blocks[block].address_label.is_none()
                && graph.predecessors(block.as_u32()).iter().all(precedes);
            self.blocks[block] = Target { start, forward, entered: false, above: above.replace(block) };
            for inst in self.function.insts_of(block) {
                match self.function[inst].op {
                    ir::Op::Phi | ir::Op::LandingPad => self.create_params(inst, start),
                    _ => break,
                }
            }
        }
    }

    fn create_params(&mut self, inst: Inst, block: Block) {
        self.b.origin = inst.into();
        let ty = self.function[inst].ty;
        if !self.admit(ty) {
            return;
        }
        let val = self.mask_params(inst, block).unwrap_or_else(|| self.block_params(block, ty));
        self.results[inst.index()] = val;
        if self.function[inst].op != ir::Op::Phi {
            return;
        }
        if self.function.operands(inst).len() > 2 * MAX_SCANNED_EDGES {
            self.incoming.extend(self.function.incoming(inst).map(|(value, from)| ((inst, from), value)));
        }
        // Loads and constants arrive zero-extended at no cost.
        let is_clean = |(value, _): (ir::Value, _)| {
            value.as_inst().map_or(value.as_const().is_some(), |def| matches!(self.function[def].op, ir::Op::Load(_)))
        };
        if matches!(ty, Type::I8 | Type::I16) && self.function.incoming(inst).all(is_clean) {
            self.b.assume_extended(val.one(), self.bits(ty), false);
        }
    }

    /// A value of type `ty` that is new parameters of `block`.
    pub(super) fn block_params(&mut self, block: Block, ty: Type) -> Val {
        self.fill(ty, |this, leaf, part| {
            let param = this.b.add_param(block, part);
            if leaf.scalar() == Type::I1 {
                this.b.assume_extended(param, 1, false);
            }
            param
        })
    }

    /// The value that `phi` takes when its block is entered from `from`.
    pub(super) fn incoming_value(&self, phi: Inst, from: ir::Block) -> ir::Value {
        let found = match self.function.operands(phi).len() > 2 * MAX_SCANNED_EDGES {
            true => self.incoming.get(&(phi, from)).copied(),
            false => self.function.incoming(phi).find(|&(_, block)| block == from).map(|(value, _)| value),
        };
        found.expect("a phi has a value for each predecessor")
    }

    /// The edge from one IR block to another.
    pub(super) fn edge(&mut self, from: ir::Block, to: ir::Block) -> Edge {
        let mut args = Parts::new();
        for phi in self.phis(to) {
            let value = self.incoming_value(phi, from);
            let mask = if self.function[phi].ty.is_vector() { self.masks.get(&phi).copied() } else { None };
            let val = match mask {
                Some(mask) => self.mask(value, self.bits(mask.ty)),
                None => self.get(value),
            };
            args.extend((0..val.count).map(|index| self.part(val, index)));
        }
        self.large.passed += args.len();
        self.edge_with(to, args)
    }

    /// An edge to an IR block that gives `args` to its first parameters, and keeps true what is known of them.
    pub(super) fn edge_with(&mut self, to: ir::Block, mut args: Parts) -> Edge {
        let target = self.blocks[to];
        self.blocks[to].entered = true;
        for (index, arg) in args.iter_mut().enumerate() {
            let param = self.b.func.blocks[target.start].params[index];
            let (promised, brought) = (self.b.func[param].known, self.b.func[*arg].known);
            if target.forward {
                self.b.func[param].known = if target.entered { promised.join(brought) } else { brought };
            } else if promised != Known::any(self.b.ty(param)) {
                *arg = self.b.zero_extend(*arg, promised.active_bits());
            }
        }
        Edge { to: target.start, args, weight: None }
    }

    pub(super) fn terminator(&mut self, inst: Inst) {
        let (op, operands) = (self.function[inst].op, self.function.operands(inst));
        let from = self.function.block_of(inst).expect("a terminator is in a block");
        match op {
            ir::Op::Br => {
                let (to, block, options) = (block_operand(operands[0]), self.b.current_block(), self.cx.options);
                let is_statement = self.function.first(from) == Some(inst) || self.blocks[to].above != Some(from);
                self.b.func.blocks[block].keeps_jump =
                    is_statement && !options.optimize && !options.dialect.is_simulator();
                let edge = self.edge(from, to);
                self.b.jump(edge);
            }
            ir::Op::CondBr => {
                let condition = self.get(operands[0]).one();
                let [mut if_true, mut if_false] = [1, 2].map(|index| self.edge(from, block_operand(operands[index])));
                if let Some([taken, skipped]) =
                    self.function.branch_weights(self.module, inst).or_else(|| self.expected_weights(operands[0]))
                {
                    (if_true.weight, if_false.weight) = (Some(taken), Some(skipped));
                }
                self.b.branch(condition, if_true, if_false);
            }
            ir::Op::Switch => self.switch(from, operands),
            ir::Op::Ret => {
                let val = operands.first().map_or(Val::VOID, |&value| self.get(value));
                self.leave(val);
            }
            ir::Op::IndirectBr => self.defer_indirect_jump(inst, from),
            ir::Op::Invoke(_) => self.invoke(inst, from),
            ir::Op::Resume => self.resume(operands[0]),
            ir::Op::Unreachable => self.b.terminate(Op::Unreachable, &[], []),
            ir::Op::CallBr(_) => self.asm_goto(inst, from),
            _ => self.refuse(format_args!("`{}`, which is for Windows exceptions", op.name())),
        }
    }

    /// The weights of a branch on `llvm.expect`, or on a comparison of it with a constant.
    fn expected_weights(&self, condition: ir::Value) -> Option<[u32; 2]> {
        let (function, inst) = (self.function, condition.as_inst()?);
        let expected = |inst: Inst| match function.intrinsic(self.module, inst)? {
            Intrinsic::Expect => function.as_int(function.call_args(inst)[1]),
            _ => None,
        };
        let likely = match (function[inst].op, function.operands(inst)) {
            (ir::Op::ICmp(predicate), &[left, right]) => {
                ir::int_compare(predicate, expected(left.as_inst()?)?, function.as_int(right)?)
            }
            _ => !expected(inst)?.is_zero(),
        };
        Some(if likely { [2000, 1] } else { [1, 2000] })
    }

    fn switch(&mut self, from: ir::Block, operands: &[ir::Value]) {
        let (val, default) = (self.get(operands[0]), block_operand(operands[1]));
        let is_impossible =
            self.function.first(default).is_some_and(|first| self.function[first].op == ir::Op::Unreachable);
        let default_edge = (!is_impossible).then(|| self.edge(from, default));
        let signed = self.is_extended(val, true) && !self.is_extended(val, false);
        let limbs = self.extended(val, signed);
        let (mut edges, mut edge_to) = (Vec::new(), HashMap::new());
        let mut cases: Vec<(SmallVec<[i64; 2]>, u32)> = Vec::with_capacity(operands.len() / 2);
        for pair in operands[2..].chunks_exact(2).filter(|pair| block_operand(pair[1]) != default) {
            let edge = *edge_to.entry(pair[1]).or_insert_with(|| {
                edges.push(self.edge(from, block_operand(pair[1])));
                edges.len() as u32 - 1
            });
            let Some(Constant::Int(key)) = self.function.constant(pair[0]) else {
                unreachable!("a case is an integer")
            };
            let part = self.b.ty(self.top(limbs));
            let width = val.count * part.bits();
            let key = if signed { key.sext_or_trunc(width) } else { key.zext_or_trunc(width) };
            let limb = |index: u32| {
                part.wrap((key.word((index * part.bits() / 64) as usize) >> (index * part.bits() % 64)) as i64)
            };
            cases.push(((0..val.count).rev().map(limb).collect(), edge));
        }
        cases.sort_unstable();
        // Limb by limb from the top: cases that agree so far share a block, which switches on the next limb.
        let mut pending = vec![(self.b.current_block(), 0, &cases[..])];
        while let Some((block, depth, cases)) = pending.pop() {
            let (mut level, mut inner) = (Vec::with_capacity(cases.len()), Vec::new());
            let is_last = depth + 1 == val.count as usize;
            for group in cases.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                level.push(Case {
                    value: group[0].0[depth],
                    edge: if is_last { group[0].1 } else { inner.len() as u32 },
                });
                if !is_last {
                    let next = self.b.create_block();
                    inner.push(Edge::new(next, &[]));
                    pending.push((next, depth + 1, group));
                }
            }
            self.b.switch_to(block);
            let limb = self.part(limbs, val.count - 1 - depth as u32);
            self.b.switch(limb, &mut level, if is_last { &edges } else { &inner }, default_edge.as_ref());
        }
    }

    /// Starts a loop whose variables begin as `start`. Gives its head, and the variables as a turn sees them.
    pub(super) fn begin_loop<const N: usize>(&mut self, start: [Val; N]) -> (Block, [Val; N]) {
        let head = self.b.create_block();
        self.b.jump(self.loop_edge(head, &start));
        self.b.switch_to(head);
        (head, start.map(|val| self.block_params(head, val.ty)))
    }

    /// Takes another turn with the variables set to `next` if `again` holds, and otherwise goes on past the loop.
    pub(super) fn end_loop<const N: usize>(&mut self, head: Block, again: Value, next: [Val; N]) {
        let exit = self.b.create_block();
        self.b.branch(again, self.loop_edge(head, &next), Edge::new(exit, &[]));
        self.b.switch_to(exit);
    }

    fn loop_edge(&self, head: Block, variables: &[Val]) -> Edge {
        Edge { to: head, args: variables.iter().flat_map(|&val| self.parts(val)).collect(), weight: None }
    }

    /// Runs the code that `body` makes only if `condition` holds.
    pub(super) fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.b.create_block(), self.b.create_block());
        self.b.branch(condition, Edge::new(inside, &[]), Edge::new(after, &[]));
        self.b.switch_to(inside);
        body(self);
        self.b.jump(Edge::new(after, &[]));
        self.b.switch_to(after);
    }

    /// Calls `routine`, which does not return, if `condition` holds.
    pub(super) fn stop_if(&mut self, condition: Value, routine: &str) {
        let (stop, after) = (self.b.create_block(), self.b.create_block());
        self.b.branch(condition, Edge::new(stop, &[]), Edge::new(after, &[]));
        self.b.switch_to(stop);
        self.b.func.blocks[stop].cold = true;
        self.call_routine(routine, &[], Type::VOID);
        self.b.terminate(Op::Unreachable, &[], []);
        self.b.switch_to(after);
    }

    /// The value that one of two pieces of code makes, as `condition` says.
    pub(super) fn either(&mut self, condition: Value, ty: Type, mut arm: impl FnMut(&mut Self, bool) -> Val) -> Val {
        let [if_true, if_false, after] = [(); 3].map(|()| self.b.create_block());
        self.b.branch(condition, Edge::new(if_true, &[]), Edge::new(if_false, &[]));
        for block in [if_true, if_false] {
            self.b.switch_to(block);
            let val = arm(self, block == if_true);
            self.b.jump(Edge::new(after, &self.parts(val)));
        }
        self.b.switch_to(after);
        self.block_params(after, ty)
    }
}
