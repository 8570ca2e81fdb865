//! Builds one function of the output, in one pass over its operators.
//!
//! The operand stack holds IR values, and locals become SSA values as they are read. Translation emits freely, and
//! [`tidy`](crate::opt::tidy) removes what turns out to be unused. The input is valid, so nothing here can fail.

mod bounds;
mod call;
mod control;
mod float;
mod instantiate;
mod integer;
mod lanes;
mod memory;
mod operator;
mod simd;
mod state;
mod tail;
mod trap;
mod variables;
mod vector;

pub use trap::Trap;
use wasmparser::FuncType;

use super::decode::{shape, value_type};
use super::names::NameTable;
use super::skeleton::{Convention, Job, Skeleton};
use super::survey::{Callee, Survey};
use crate::ir::*;
use bounds::CheckedAddresses;
use control::Frame;
use variables::Variables;

const VALID: &str = "the body has been validated";

/// The body of the function `id`.
pub fn build(skeleton: &Skeleton, id: GlobalId, job: Job) -> Function {
    let mut translator = Translator::new(skeleton, id);
    match job {
        Job::Body(index) => {
            translator.translate_body(index, false).expect(VALID);
            if translator.variables.is_exhausted() {
                translator = Translator::new(skeleton, id);
                translator.translate_body(index, true).expect(VALID);
            }
        }
        Job::Adapter { function, callee, convention } => translator.adapt(function, callee, convention),
        Job::Drive(step) => translator.drive(step),
        Job::Relay { preferred, callee } => translator.relay(preferred, callee),
        Job::Resume(ty) => translator.resume_call(ty),
        Job::Nothing => translator.ir.ret(None),
        Job::Instantiate => translator.instantiate(),
    }
    translator.finish()
}

struct Translator<'a> {
    skeleton: &'a Skeleton<'a>,
    ir: Builder<'a>,
    stack: Vec<Value>,
    /// The open constructs, the function's own first.
    frames: Vec<Frame>,
    /// How many constructs have opened since the code became unreachable; `None` while it is reachable.
    skipped: Option<u32>,
    variables: Variables<'a>,
    /// The variable for the first memory's base. The next one is the address of its last byte.
    memory_variable: u32,
    checked: CheckedAddresses,
    /// The block that all checks for a [`Trap`] share.
    trap_blocks: [Option<Block>; Trap::ALL.len()],
    loops: &'a [std::ops::Range<u32>],
    label_names: Option<&'a NameTable>,
    /// How many constructs have opened so far, which is the next one's index in `label_names`.
    labels: u32,
}

impl<'a> Translator<'a> {
    fn new(skeleton: &'a Skeleton<'a>, id: GlobalId) -> Translator<'a> {
        let ir = Builder::new(&skeleton.module, id);
        Translator {
            skeleton,
            variables: Variables::new(ir.block(), Vec::new(), Vec::new(), None),
            ir,
            stack: Vec::new(),
            frames: Vec::new(),
            skipped: None,
            memory_variable: 0,
            checked: CheckedAddresses::default(),
            trap_blocks: [None; Trap::ALL.len()],
            loops: &[],
            label_names: None,
            labels: 0,
        }
    }

    fn translate_body(&mut self, index: usize, uses_slots: bool) -> wasmparser::Result<()> {
        let program = self.skeleton.program;
        let (code, survey) = (&program.bodies[index].code, &self.skeleton.surveys[index]);
        let function = (program.imported_functions() + index) as u32;
        let ty = program.type_of_function(function);
        let mut locals = self.receive_params(ty, Convention::Wasm);
        for group in code.get_locals_reader()? {
            let (count, ty) = group?;
            locals.extend(std::iter::repeat_n(self.ir.zero(value_type(ty)), count as usize));
        }
        self.declare_variables(locals, survey, program.names.locals.get(&function));
        match uses_slots {
            true => self.variables.use_slots(&mut self.ir),
            false => self.variables.allow_for(code.as_bytes().len()),
        }
        (self.loops, self.label_names) = (&survey.loops, program.names.labels.get(&function));
        if !survey.calls.is_empty() {
            self.check_stack();
        }
        self.open_function(ty.results().len());
        let mut operators = code.get_operators_reader()?;
        while !operators.eof() && !self.variables.is_exhausted() {
            let (operator, place) = operators.read_with_offset()?;
            self.variables.place = place as u32;
            self.operator(&operator);
        }
        self.variables.complete_loops(&mut self.ir);
        Ok(())
    }

    /// Makes variables of the locals, and of the first memory's base and limit, which change only where it may grow.
    fn declare_variables(&mut self, mut initial: Vec<Value>, survey: &Survey, names: Option<&'a NameTable>) {
        let mut assignments = survey.assignments.clone();
        if !self.skeleton.memories.is_empty() {
            let base = initial.len() as u32;
            self.memory_variable = base;
            initial.extend(self.load_memory_extent(0));
            let may_grow = |callee: Option<u32>| callee.is_none_or(|callee| self.skeleton.grows[callee as usize]);
            let places = survey.calls.iter().filter(|&&(callee, _)| may_grow(callee));
            assignments.extend(places.flat_map(|&(_, place)| [(base, place), (base + 1, place)]));
        }
        self.variables = Variables::new(self.ir.block(), initial, assignments, names);
        self.variables.name_params(&mut self.ir);
    }

    fn finish(mut self) -> Function {
        self.append_trap_blocks();
        crate::opt::tidy(&self.skeleton.module, &mut self.ir.function);
        self.ir.function.compacted()
    }

    fn push(&mut self, value: Value) {
        self.stack.push(value);
    }

    /// The top `N` operands, the deepest first.
    fn pop<const N: usize>(&mut self) -> [Value; N] {
        let operands = *self.stack.last_chunk().expect(VALID);
        self.stack.truncate(self.stack.len() - N);
        operands
    }

    fn pop_many(&mut self, count: usize) -> Vec<Value> {
        self.stack.split_off(self.stack.len() - count)
    }

    /// The opcode and operands of the instruction that computes `value`.
    fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        value.as_inst().map(|inst| (self.ir.function[inst].op, self.ir.function.operands(inst)))
    }

    /// The value of a constant integer, taken as unsigned.
    fn as_constant(&self, value: Value) -> Option<u64> {
        self.ir.function.as_int(value)?.to_u64()
    }

    fn int32(&mut self, value: u64) -> Value {
        self.ir.int(Type::I32, value.into())
    }

    /// Zero-extends or truncates an integer.
    fn resize(&mut self, value: Value, to: Type) -> Value {
        match (self.as_constant(value), self.ir.type_of(value).int_bits().cmp(&to.int_bits())) {
            (_, std::cmp::Ordering::Equal) => value,
            (Some(constant), _) => self.ir.int(to, constant.into()),
            (None, std::cmp::Ordering::Less) => self.ir.cast(CastOp::ZExt, value, to),
            (None, std::cmp::Ordering::Greater) => self.ir.cast(CastOp::Trunc, value, to),
        }
    }

    /// The same bits as a value of type `to`.
    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        if self.ir.type_of(value) == to {
            return value;
        }
        match (self.definition(value), self.vector_bits(value)) {
            (Some((Op::Cast(CastOp::BitCast), &[source])), _) => self.reinterpret(source, to),
            (_, Some(bits)) if to.is_vector() => self.vector_constant(to, bits),
            _ => self.ir.cast(CastOp::BitCast, value, to),
        }
    }
}
