//! Walks a loop-free function in reverse postorder, with each block under the condition that control reaches it.

use hashbrown::HashMap;

use super::{Encoder, Lane, Lanes, Result, Unsupported, unsupported};
use crate::analysis::Graph;
use crate::ir::{AttrKind, Block, Inst, Op, Type, Value};
use crate::prove::smt::Term;

/// An instruction as it runs.
pub struct Step<'t> {
    pub inst: Inst,
    pub reached: Term<'t>,
    /// Its result; for `ret`, the value that it returns.
    pub value: Lanes<'t>,
}

/// One way to undefined behaviour.
pub struct Fault<'t> {
    pub condition: Term<'t>,
    pub cause: &'static str,
    /// The index of the [`Step`] that it is found at; `None` for a parameter.
    pub step: Option<usize>,
}

/// All that a function does.
#[derive(Default)]
pub struct Behaviour<'t> {
    /// Empty if the function never returns a value.
    pub result: Vec<Lane<'t>>,
    pub faults: Vec<Fault<'t>>,
    pub steps: Vec<Step<'t>>,
    /// Something in the function that the readings differ about.
    pub disputed: Option<&'static str>,
    /// Whether some fault is that a value depends on undef.
    pub tests_undef: bool,
    /// Whether any instruction makes or returns a pointer.
    pub has_pointers: bool,
}

/// For each block, the blocks that jump to it and when they do.
type Edges<'t> = HashMap<Block, Vec<(Block, Term<'t>)>>;

impl<'t> Encoder<'_, 't> {
    /// Runs the function on `arguments`.
    pub fn run(mut self, arguments: Vec<Lanes<'t>>) -> Result<Behaviour<'t>> {
        let function = self.subject.function;
        self.check_function_attributes()?;
        for (index, argument) in arguments.into_iter().enumerate() {
            let argument = self.apply_attributes(argument, self.subject.param_attrs(index))?;
            self.values.insert(Value::param(index as u32), (argument, false));
        }
        self.behaviour.faults.iter_mut().for_each(|fault| fault.step = None);
        let (graph, mut edges) = (Graph::of(function), Edges::new());
        for &node in graph.order() {
            if graph.successors(node).iter().any(|&next| graph.rank(next) <= graph.rank(node)) {
                let span = function.last(Block::from_u32(node)).map(|inst| function[inst].span);
                return Err(Unsupported { reason: "the function has a loop".to_owned(), span });
            }
        }
        for block in graph.order().iter().map(|&node| Block::from_u32(node)) {
            let arrivals = edges.remove(&block).unwrap_or_default();
            if block != function.entry() {
                self.reached = self.terms.any(arrivals.iter().map(|&(_, taken)| taken));
            }
            for inst in function.insts_of(block) {
                let value = self.step(inst, &arrivals, &mut edges);
                let value = value.map_err(|error| Unsupported { span: Some(function[inst].span), ..error })?;
                let holds_pointer = |lanes: Vec<Type>| lanes.into_iter().any(Type::is_ptr);
                self.behaviour.has_pointers |= self.lane_types(value.ty).is_ok_and(holds_pointer);
                self.values.insert(inst.into(), (value.clone(), false));
                self.behaviour.steps.push(Step { inst, reached: self.reached, value });
            }
        }
        self.assume_facts()?;
        Ok(self.behaviour)
    }

    fn step(&mut self, inst: Inst, arrivals: &[(Block, Term<'t>)], edges: &mut Edges<'t>) -> Result<Lanes<'t>> {
        let function = self.subject.function;
        let (data, operands) = (&function[inst], function.operands(inst));
        let lanes = match data.op {
            Op::Ret => return self.ret(operands.first().copied()),
            Op::Br | Op::CondBr | Op::Switch => {
                let from = function.block_of(inst).expect("a terminator is in a block");
                for (to, condition) in self.exits(data.op, operands)? {
                    let to = to.as_block().expect("a branch leads to blocks");
                    edges.entry(to).or_default().push((from, self.reached & condition));
                }
                Vec::new()
            }
            Op::Unreachable => {
                self.undefined_if(self.terms.bool(true), "it is reached");
                Vec::new()
            }
            Op::Phi => self.phi(inst, arrivals)?,
            Op::Call(site) => self.call(inst, &function.calls[site])?,
            op if op.is_terminator() => return unsupported(format!("`{}` is not modelled", op.name())),
            op => {
                let operands: Result<Vec<_>> = operands.iter().map(|&value| self.operand(value)).collect();
                self.operation(op, data.flags, data.ty, &operands?)?
            }
        };
        self.apply_metadata(Lanes { ty: data.ty, lanes }, inst)
    }

    /// Each block that a branch can lead to, and when it does.
    fn exits(&mut self, op: Op, operands: &[Value]) -> Result<Vec<(Value, Term<'t>)>> {
        if op == Op::Br {
            return Ok(vec![(operands[0], self.terms.bool(true))]);
        }
        let subject = self.operand(operands[0])?;
        let subject = self.well_defined(&subject.lanes, "it branches on undef or poison")[0].bits;
        if op == Op::CondBr {
            return Ok(vec![(operands[1], subject.is(1)), (operands[2], !subject.is(1))]);
        }
        let mut exits = Vec::new();
        for case in operands[2..].chunks_exact(2) {
            exits.push((case[1], subject.equals(self.operand(case[0])?.lanes[0].bits)));
        }
        exits.push((operands[1], !self.terms.any(exits.iter().map(|&(_, taken)| taken))));
        Ok(exits)
    }

    fn phi(&mut self, inst: Inst, arrivals: &[(Block, Term<'t>)]) -> Result<Vec<Lane<'t>>> {
        let function = self.subject.function;
        let incoming: HashMap<_, _> = function.incoming(inst).map(|(value, block)| (block, value)).collect();
        let mut lanes = self.operand(incoming[&arrivals[0].0])?.lanes;
        for (block, taken) in &arrivals[1..] {
            self.check_shared(function[inst].ty, &[*taken])?;
            let other = self.operand(incoming[block])?.lanes;
            lanes = other.iter().zip(lanes).map(|(&other, lane)| Lane::select(*taken, other, lane)).collect();
        }
        self.passed_through(lanes, function[inst].ty, function[inst].flags)
    }

    fn ret(&mut self, operand: Option<Value>) -> Result<Lanes<'t>> {
        let (module, signature) = (self.subject.module, self.subject.signature);
        if module.has_attr(signature.fn_attrs, AttrKind::NoReturn) {
            self.undefined_if(self.terms.bool(true), "the function is `noreturn`");
        }
        let Some(operand) = operand else { return Ok(Lanes { ty: Type::VOID, lanes: Vec::new() }) };
        let value = self.operand(operand)?;
        self.check_shared(value.ty, &[self.reached])?;
        self.check_returned(operand, &value)?;
        let value = self.apply_attributes(value, signature.result_attrs)?;
        if self.behaviour.result.is_empty() {
            self.behaviour.result = value.lanes.clone();
        }
        for (result, &lane) in self.behaviour.result.iter_mut().zip(&value.lanes) {
            *result = Lane::select(self.reached, lane, *result);
        }
        Ok(value)
    }
}
