//! Control flow: terminators, phis against predecessors, and definitions that dominate their uses.

use std::cell::OnceCell;

use super::*;
use crate::analysis::{Dominators, Graph};
use crate::text::FunctionText;

/// The analyses of one function. Each is computed when first asked for, which unoptimised code seldom does.
pub(super) struct Flow<'a> {
    module: &'a Module,
    function: &'a Function,
    graph: OnceCell<Graph>,
    dominators: OnceCell<Dominators>,
    text: OnceCell<FunctionText<'a>>,
}

impl Flow<'_> {
    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::of(self.function))
    }

    fn dominates(&self, above: Block, below: Block) -> bool {
        let dominators = self.dominators.get_or_init(|| Dominators::new(self.graph()));
        self.graph().is_reachable(above.as_u32()) && dominators.dominates(above.as_u32(), below.as_u32())
    }

    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.graph().predecessors(block.as_u32()).iter().map(|&node| Block::from_u32(node))
    }

    pub fn name(&self, value: impl Into<Value>) -> String {
        self.text.get_or_init(|| FunctionText::new(self.module, self.function)).value(value.into())
    }

    /// Whether every path to `below` takes the edge by which the `invoke` that ends `from` returns.
    fn return_dominates(&self, from: Block, normal: Block, below: Block) -> bool {
        let is_back_edge = |block: &Block| !self.graph().is_reachable(block.as_u32()) || self.dominates(normal, *block);
        self.dominates(normal, below) && self.predecessors(normal).filter(|block| !is_back_edge(block)).eq([from])
    }
}

/// What one phi says of the edges from one block.
#[derive(Clone, Copy)]
struct Entry {
    phi: Option<Inst>,
    /// The operand that first names the block.
    operand: usize,
    /// Its entries, less the edges matched so far.
    surplus: i32,
}

impl Checker<'_> {
    pub(super) fn blocks_are_terminated(&mut self) -> bool {
        let function = self.function;
        self.report.require(
            !function.order.is_empty(),
            self.own().0.span,
            "a function's body needs at least one block",
        );
        for &block in &function.order {
            match function.last(block) {
                Some(last) => {
                    self.require(function[last].op.is_terminator(), last, "this block does not end in a terminator")
                }
                None => self.report.require(false, function.blocks[block].span, "this block is empty"),
            };
        }
        self.report.found.is_empty()
    }

    pub(super) fn body(&mut self) {
        let (module, function) = (self.module, self.function);
        let flow =
            Flow { module, function, graph: OnceCell::new(), dominators: OnceCell::new(), text: OnceCell::new() };
        let mut passed = vec![false; function.insts.len()];
        let mut entries = Vec::new();
        self.entry();
        for &block in &function.order {
            let mut first_other = None;
            for inst in function.insts_of(block) {
                match function[inst].op {
                    Op::Phi => self.phi(&flow, block, inst, first_other, &mut entries),
                    _ => {
                        first_other.get_or_insert(inst);
                        self.uses(&flow, block, inst, &passed);
                    }
                }
                self.instruction(&flow, inst);
                passed[inst.as_u32() as usize] = true;
            }
        }
    }

    fn entry(&mut self) {
        let (function, (global, signature, _)) = (self.function, self.own());
        self.has_error_slots = signature.param_attrs.iter().any(|&set| self.module.has_attr(set, AttrKind::SwiftError));
        let label = function.blocks[function.entry()].address_label;
        if let Some((_, &span)) =
            signature.labels.iter().zip(&signature.label_spans).find(|(known, _)| Some(**known) == label)
        {
            self.report.error(span, "`blockaddress` cannot name the entry block");
        }
        let uses_parameter = |inst: &Inst| {
            let is_parameter = |value: &Value| matches!(value.kind(), ValueKind::Param(_));
            function.operands(*inst).iter().any(is_parameter)
        };
        if self.module.has_attr(signature.fn_attrs, AttrKind::Naked)
            && let Some(inst) = function.all_insts().find(uses_parameter)
        {
            let error = Diagnostic::error(function[inst].span, "a `naked` function cannot use its parameters");
            self.report.add(error.related(global.span, "marked `naked` here"));
        }
    }

    #[inline]
    fn uses(&mut self, flow: &Flow, block: Block, inst: Inst, passed: &[bool]) {
        let function = self.function;
        for (index, value) in function.operands(inst).iter().enumerate() {
            match value.kind() {
                ValueKind::Inst(source) => {
                    let is_ready = match function.block_of(source) == Some(block) {
                        true => passed[source.as_u32() as usize] || !flow.graph().is_reachable(block.as_u32()),
                        false => self.reaches(flow, source, block),
                    };
                    if !is_ready {
                        self.not_dominated(flow, inst, index, source, block);
                    }
                }
                ValueKind::Block(target) => self.jump(inst, index, target),
                ValueKind::Const(constant) => self.constant(inst, index, constant),
                _ => {}
            }
        }
    }

    #[inline]
    fn constant(&mut self, inst: Inst, operand: usize, constant: Const) {
        let Some(why) = self.misfits.get(constant) else { return };
        // A callee, or an operand of a bundle, may be an intrinsic or inline assembly.
        let is_call = self.function[inst].op.call().is_some();
        let is_exempt = is_call && !(1..=self.function.call_args(inst).len()).contains(&operand);
        self.require_of(is_exempt, inst, operand, why);
    }

    fn jump(&mut self, inst: Inst, operand: usize, target: Block) {
        let function = self.function;
        self.require_of(function.first(target).is_some(), inst, operand, "this block has been removed");
        if target == function.entry() && function[inst].op.is_terminator() {
            let error = Diagnostic::error(function.operand_span(inst, operand), "nothing may jump to the entry block");
            let error = error.related(function.blocks[target].span, "a function's first block is its entry");
            self.report.add(error.note("put a new block before it that only jumps there"));
        }
    }

    /// Whether `source` has been computed on every path to the start of `block`, or to its end if it is there.
    #[inline]
    fn reaches(&self, flow: &Flow, source: Inst, block: Block) -> bool {
        let function = self.function;
        let Some(home) = function.block_of(source) else { return false };
        let holds = match (function[source].op, function.operands(source)) {
            (Op::Invoke(_), [.., normal, _]) => {
                let normal = normal.as_block().filter(|_| flow.graph().is_reachable(block.as_u32()));
                normal.is_some_and(|normal| flow.return_dominates(home, normal, block))
            }
            _ if home == function.entry() || home == block => true,
            _ => flow.graph().is_reachable(block.as_u32()) && flow.dominates(home, block),
        };
        holds || !flow.graph().is_reachable(block.as_u32())
    }

    /// `block` is the one that needs the value: for a phi, the predecessor.
    #[cold]
    fn not_dominated(&mut self, flow: &Flow, user: Inst, operand: usize, source: Inst, block: Block) {
        let function = self.function;
        if let Op::Call(site) = function[user].op
            && operand >= function.calls[site].operand_count()
        {
            // Metadata may mention a value anywhere.
            return;
        }
        let (span, name) = (function.operand_span(user, operand), flow.name(source));
        let Some(home) = function.block_of(source) else {
            return self.report.error(span, "this value has been removed");
        };
        if source == user && !matches!(function[user].op, Op::Phi) {
            let error = Diagnostic::error(span, format!("`{name}` is defined in terms of itself"));
            return self.report.add(error.note("a value never changes; in a loop, carry it round with a `phi`"));
        }
        let defined = Span::token_at(function[source].span.start);
        if home == block && !function[source].op.is_terminator() {
            let error = Diagnostic::error(span, format!("`{name}` is used before it is defined"));
            return self.report.add(error.related(defined, "defined later, here"));
        }
        let error = Diagnostic::error(span, format!("the definition of `{name}` does not dominate this use"));
        let label = match function[source].op {
            Op::Invoke(_) => format!("`{}` can be reached without the call having returned", flow.name(block)),
            _ => format!("`{}` can be reached without passing through `{}`", flow.name(block), flow.name(home)),
        };
        let error = error.at(span, label).related(defined, format!("defined here, in `{}`", flow.name(home)));
        self.report.add(error.note("merge the values of the paths with a `phi`, or keep the value in an `alloca`"));
    }

    fn phi(&mut self, flow: &Flow, block: Block, phi: Inst, first_other: Option<Inst>, entries: &mut Vec<Entry>) {
        let function = self.function;
        if let Some(other) = first_other {
            let error =
                Diagnostic::error(function[phi].span, "a `phi` must come before the other instructions of its block");
            self.report.add(error.related(function[other].span, "move it above this one"));
        }
        entries.resize(function.blocks.len(), Entry { phi: None, operand: 0, surplus: 0 });
        let operands = function.operands(phi);
        for (index, (value, from)) in function.incoming(phi).enumerate() {
            let entry = &mut entries[from.as_u32() as usize];
            if entry.phi != Some(phi) {
                *entry = Entry { phi: Some(phi), operand: 2 * index, surplus: 0 };
            } else if operands[entry.operand] != value {
                let message = format!("this `phi` has two different values for `{}`", flow.name(from));
                let error = Diagnostic::error(function.operand_span(phi, 2 * index), message);
                self.report.add(error.related(function.operand_span(phi, entry.operand), "the other one"));
            }
            entry.surplus += 1;
        }
        if self.match_edges(flow, block, phi, entries) {
            self.phi_uses(flow, block, phi);
        }
    }

    /// Whether the phi has one entry for each edge into its block.
    fn match_edges(&mut self, flow: &Flow, block: Block, phi: Inst, entries: &mut [Entry]) -> bool {
        let function = self.function;
        let unmatched = flow.predecessors(block).filter(|from| {
            let entry = &mut entries[from.as_u32() as usize];
            entry.surplus -= 1;
            entry.phi != Some(phi) || entry.surplus < 0
        });
        let missing = unmatched.reduce(|first, _| first);
        let extra = function.incoming(phi).position(|(_, from)| entries[from.as_u32() as usize].surplus > 0);
        let jump = |from| function.last(from).map_or(function.blocks[from].span, |last| function[last].span);
        let error = match (extra.map(|index| 2 * index + 1), missing) {
            (None, None) => return true,
            (Some(operand), _) => {
                let from = function.operands(phi)[operand].as_block().expect("a phi pairs values with blocks");
                let how = if flow.predecessors(block).any(|other| other == from) {
                    "has more entries than edges"
                } else {
                    "does not jump"
                };
                let message = format!("this `phi` lists `{}`, which {how} to `{}`", flow.name(from), flow.name(block));
                Diagnostic::error(function.operand_span(phi, operand), message)
                    .related(jump(from), "that block ends here")
            }
            (None, Some(from)) => {
                let which = if entries[from.as_u32() as usize].phi == Some(phi) {
                    "one of the edges from"
                } else {
                    "the predecessor"
                };
                Diagnostic::error(
                    function[phi].span,
                    format!("this `phi` has no value for {which} `{}`", flow.name(from)),
                )
            }
        };
        let unlisted = missing.map(|from| (jump(from), format!("`{}` jumps to it here", flow.name(from))));
        let error = unlisted.into_iter().fold(error, |error, (span, label)| error.related(span, label));
        self.report.add(error.note("a `phi` has one entry for each edge into its block"));
        false
    }

    fn phi_uses(&mut self, flow: &Flow, block: Block, phi: Inst) {
        let function = self.function;
        for (index, (value, from)) in function.incoming(phi).enumerate() {
            if let Some(constant) = value.as_const() {
                self.constant(phi, 2 * index, constant);
            }
            let Some(source) = value.as_inst() else { continue };
            let returns_here =
                || function.last(from) == Some(source) && function.successors(from).next() == Some(block);
            if !self.reaches(flow, source, from) && !returns_here() {
                self.not_dominated(flow, phi, 2 * index, source, from);
            }
        }
    }
}
