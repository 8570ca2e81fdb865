//! Structured control flow: blocks, loops, ifs and branches.
//!
//! A block that nothing branches to costs nothing, and unreachable code is skipped.

use wasmparser::{BlockType, BrTable, Operator};

use super::variables::{Edge, Edges, RegionId, merge};
use super::*;

/// An open construct.
pub struct Frame {
    kind: Kind,
    /// Its index among the function's labels; `None` for the function itself.
    label: Option<u32>,
    /// The height of the stack below its parameters.
    height: usize,
    /// How many values a branch to it carries.
    arity: usize,
    /// Where a branch to it goes, once that is needed.
    target: Option<Block>,
    edges: Edges,
    /// `arity` values for each edge.
    carried: Vec<Value>,
}

enum Kind {
    Block,
    /// The header, and its phis for the parameters.
    Loop(RegionId, Vec<Inst>),
    /// The first arm of an `if`. The branch has no block for false until it is known whether there is a second.
    Then {
        branch: Inst,
        edge: Edge,
        params: Vec<Value>,
    },
}

impl Frame {
    /// The values that the edges bring for the operand `index`.
    fn column(&self, index: usize) -> Vec<Value> {
        self.carried.chunks(self.arity).map(|row| row[index]).collect()
    }
}

impl Translator<'_> {
    pub(super) fn open_function(&mut self, results: usize) {
        self.open(Kind::Block, None, 0, results);
    }

    fn open(&mut self, kind: Kind, label: Option<u32>, params: usize, arity: usize) {
        let height = self.stack.len() - params;
        self.frames.push(Frame { kind, label, height, arity, target: None, edges: Edges::new(), carried: Vec::new() });
    }

    fn next_label(&mut self) -> Option<u32> {
        self.labels += 1;
        Some(self.labels - 1)
    }

    /// How many parameters and results a construct has.
    fn counts(&self, ty: BlockType) -> (usize, usize) {
        match ty {
            BlockType::Empty => (0, 0),
            BlockType::Type(_) => (0, 1),
            BlockType::FuncType(index) => {
                let ty = &self.skeleton.program.types[index as usize];
                (ty.params().len(), ty.results().len())
            }
        }
    }

    /// Passes over an operator of unreachable code, in which `depth` constructs are open.
    pub(super) fn skip(&mut self, operator: &Operator, depth: u32) {
        match operator {
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } => {
                self.next_label();
                self.skipped = Some(depth + 1);
            }
            Operator::Else if depth == 0 => self.open_else(),
            Operator::End if depth == 0 => self.close(),
            Operator::End => self.skipped = Some(depth - 1),
            _ => {}
        }
    }

    pub(super) fn open_block(&mut self, ty: BlockType) {
        let ((params, results), label) = (self.counts(ty), self.next_label());
        self.open(Kind::Block, label, params, results);
    }

    pub(super) fn open_loop(&mut self, ty: BlockType) {
        let ((params, _), label) = (self.counts(ty), self.next_label());
        self.open(Kind::Loop(0, Vec::new()), label, params, params);
        let header = self.add_edge(0);
        self.ir.br(header);
        let extent = &self.loops[self.loops.partition_point(|extent| extent.start < self.variables.place)];
        self.enter_from_here(header, Some(extent.end));
        let entering = self.pop_many(params);
        let phis: Vec<Inst> = entering.iter().map(|&value| self.ir.phi(header, self.ir.type_of(value))).collect();
        self.stack.extend(phis.iter().map(|&phi| Value::from(phi)));
        self.frame(0).kind = Kind::Loop(self.variables.current(), phis);
    }

    pub(super) fn open_if(&mut self, ty: BlockType) {
        let ((count, results), label) = (self.counts(ty), self.next_label());
        let condition = self.pop_condition();
        let then = self.ir.create_block("then");
        self.ir.cond_br(condition, then, then);
        let branch = self.ir.function.last(self.ir.block()).expect("the branch has just been added");
        let (edge, params) = (self.variables.edge(&self.ir), self.stack[self.stack.len() - count..].to_vec());
        self.open(Kind::Then { branch, edge, params }, label, count, results);
        self.enter_from_here(then, None);
    }

    pub(super) fn open_else(&mut self) {
        if self.skipped.is_none() {
            self.branch(0);
        }
        let Kind::Then { branch, edge, params } = std::mem::replace(&mut self.frame(0).kind, Kind::Block) else {
            unreachable!("validation pairs each else with an if")
        };
        let block = self.ir.create_block("else");
        self.ir.function.operands_mut(branch)[2] = block.into();
        let height = self.frame(0).height;
        self.resume(block, Edges::from_elem(edge, 1), height, params);
    }

    pub(super) fn close(&mut self) {
        let frame = self.frame(0);
        match frame.kind {
            Kind::Loop(..) => self.close_loop(),
            Kind::Block if frame.edges.is_empty() => drop(self.frames.pop()),
            _ => self.close_with_join(),
        }
        if self.frames.is_empty() && self.skipped.is_none() {
            self.return_values(self.stack.len(), Convention::Wasm);
        }
    }

    fn close_loop(&mut self) {
        let frame = self.frames.pop().expect(VALID);
        if let Kind::Loop(header, phis) = &frame.kind {
            for (index, &phi) in phis.iter().enumerate() {
                let blocks = frame.edges.iter().map(|edge| edge.block);
                self.ir.set_incoming(phi, frame.column(index).into_iter().zip(blocks));
            }
            self.variables.close_loop(*header, frame.edges);
        }
    }

    fn close_with_join(&mut self) {
        if self.skipped.is_none() {
            self.branch(0);
        }
        let join = self.target(0);
        let mut frame = self.frames.pop().expect(VALID);
        if let Kind::Then { branch, edge, params } = &frame.kind {
            self.ir.function.operands_mut(*branch)[2] = join.into();
            frame.edges.insert(0, *edge);
            frame.carried.splice(..0, params.iter().copied());
        }
        let results = (0..frame.arity).map(|index| merge(&mut self.ir, join, &frame.edges, &frame.column(index)));
        let results = results.collect();
        self.resume(join, frame.edges, frame.height, results);
    }

    /// Continues in `block`, with `values` on a stack cut to `height`.
    fn resume(&mut self, block: Block, edges: Edges, height: usize, values: Vec<Value>) {
        self.variables.enter(&mut self.ir, block, edges, None);
        self.stack.truncate(height);
        self.stack.extend(values);
        self.skipped = None;
    }

    fn enter_from_here(&mut self, block: Block, loop_end: Option<u32>) {
        let edge = self.variables.edge(&self.ir);
        self.variables.enter(&mut self.ir, block, Edges::from_elem(edge, 1), loop_end);
    }

    fn frame(&mut self, depth: u32) -> &mut Frame {
        self.frames.iter_mut().nth_back(depth as usize).expect(VALID)
    }

    fn target(&mut self, depth: u32) -> Block {
        let frame = self.frames.iter_mut().nth_back(depth as usize).expect(VALID);
        *frame.target.get_or_insert_with(|| {
            let name = self.label_names.zip(frame.label).and_then(|(names, label)| names.get(&label));
            let usual = if let Kind::Loop(..) = frame.kind { "loop" } else { "end" };
            self.ir.create_block(name.map_or(usual, String::as_str))
        })
    }

    /// Records an edge from the current block to the construct at `depth`, and returns the block to jump to.
    fn add_edge(&mut self, depth: u32) -> Block {
        let frame = self.frames.iter_mut().nth_back(depth as usize).expect(VALID);
        frame.edges.push(self.variables.edge(&self.ir));
        frame.carried.extend_from_slice(&self.stack[self.stack.len() - frame.arity..]);
        self.target(depth)
    }

    pub(super) fn branch(&mut self, depth: u32) {
        let target = self.add_edge(depth);
        self.ir.br(target);
        self.skipped = Some(0);
    }

    pub(super) fn branch_if(&mut self, depth: u32) {
        let condition = self.pop_condition();
        let (target, next) = (self.add_edge(depth), self.ir.create_block(""));
        self.ir.cond_br(condition, target, next);
        self.enter_from_here(next, None);
    }

    pub(super) fn branch_table(&mut self, table: &BrTable) {
        let [index] = self.pop();
        let default = self.add_edge(table.default());
        let depths = table.targets().map(|depth| depth.expect(VALID));
        let others = (0..).zip(depths).filter(|&(_, depth)| depth != table.default());
        let cases: Vec<_> = others.map(|(case, depth)| (self.int32(case), self.add_edge(depth))).collect();
        self.ir.switch(index, default, &cases);
        self.skipped = Some(0);
    }

    pub(super) fn leave_function(&mut self) {
        self.return_values(self.frames[0].arity, Convention::Wasm);
        self.skipped = Some(0);
    }
}
