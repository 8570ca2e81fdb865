//! Validates each function's body, and notes what building its SSA form in one pass must know in advance.

use std::ops::Range;

use wasmparser::{FuncToValidate, FuncValidatorAllocations, Operator, OperatorsReader, TypeRef};

use super::EXPANSION;
use super::decode::{Body, Fault, Program};
use super::runtime::WASI;
use crate::workers::run_jobs;

/// The same as the validator's limit on locals.
const MAX_OPERANDS: u32 = 50_000;

/// A function, or an element of a table that must have a type.
#[derive(Clone, Copy)]
pub enum Callee {
    Direct(u32),
    Indirect { ty: u32, table: u32 },
}

impl Callee {
    /// Its index in [`Program::types`].
    pub fn type_index(self, program: &Program) -> u32 {
        match self {
            Callee::Direct(function) => program.functions[function as usize],
            Callee::Indirect { ty, .. } => ty,
        }
    }
}

/// Facts about one body. Places are offsets in the module.
#[derive(Default)]
pub struct Survey {
    /// The local and place of each `local.set` and `local.tee`.
    pub assignments: Vec<(u32, u32)>,
    /// The callee and place of each call. There is no callee for `call_indirect` and `memory.grow`.
    pub calls: Vec<(Option<u32>, u32)>,
    /// What each tail call names. They are among `calls` too.
    pub tail_calls: Vec<Callee>,
    /// The extent of each loop, in the order of their starts.
    pub loops: Vec<Range<u32>>,
    /// The functions that `ref.func` names.
    pub references: Vec<u32>,
}

/// Surveys every body, or gives the first fault.
pub fn survey_all(program: &Program, threads: usize) -> Result<Vec<Survey>, Fault> {
    let weight = |body: &Body| body.code.as_bytes().len() * EXPANSION;
    let work = |allocations: &mut FuncValidatorAllocations, body: &Body| {
        survey(body, allocations).map_err(|Fault { message, offset }| {
            let index = body.validator.index;
            let name = program.names.functions.get(&index).map_or(index.to_string(), |name| format!("${name}"));
            Fault { message: format!("in function {name}: {message}"), offset }
        })
    };
    run_jobs(&program.bodies, threads, weight, FuncValidatorAllocations::default, work).0.into_iter().collect()
}

fn survey(body: &Body, allocations: &mut FuncValidatorAllocations) -> Result<Survey, Fault> {
    let FuncToValidate { ref resources, index, ty, features } = body.validator;
    let mut validator = FuncToValidate { resources, index, ty, features }.into_validator(std::mem::take(allocations));
    let mut reader = body.code.get_binary_reader();
    validator.read_locals(&mut reader)?;
    let mut operators = OperatorsReader::new(reader);
    let mut survey = Survey::default();
    // For each open construct that is a loop, its index in `survey.loops`.
    let mut open = Vec::new();
    while !operators.eof() {
        let (operator, offset) = operators.read_with_offset()?;
        validator.op(offset, &operator)?;
        if validator.operand_stack_height() > MAX_OPERANDS {
            return Err(Fault { message: format!("more than {MAX_OPERANDS} values are on the operand stack"), offset });
        }
        survey.note(&operator, offset as u32, &mut open);
    }
    operators.finish()?;
    *allocations = validator.into_allocations();
    Ok(survey)
}

impl Survey {
    fn note(&mut self, operator: &Operator, place: u32, open: &mut Vec<Option<usize>>) {
        match *operator {
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                self.assignments.push((local_index, place));
            }
            Operator::Call { function_index } => self.calls.push((Some(function_index), place)),
            Operator::CallIndirect { .. } | Operator::MemoryGrow { .. } => self.calls.push((None, place)),
            Operator::ReturnCall { function_index } => {
                self.calls.push((Some(function_index), place));
                self.tail_calls.push(Callee::Direct(function_index));
            }
            Operator::ReturnCallIndirect { type_index, table_index } => {
                self.calls.push((None, place));
                self.tail_calls.push(Callee::Indirect { ty: type_index, table: table_index });
            }
            Operator::RefFunc { function_index } => self.references.push(function_index),
            Operator::Block { .. } | Operator::If { .. } => open.push(None),
            Operator::Loop { .. } => {
                open.push(Some(self.loops.len()));
                self.loops.push(place..place);
            }
            Operator::End => {
                if let Some(Some(index)) = open.pop() {
                    self.loops[index].end = place;
                }
            }
            _ => {}
        }
    }
}

/// For each function, whether a memory may grow, and so move, during a call to it.
pub fn growing_functions(program: &Program, surveys: &[Survey]) -> Vec<bool> {
    let imports = program.imports.iter().filter(|(_, import)| matches!(import.ty, TypeRef::Func(_)));
    let mut grows: Vec<bool> = imports.map(|(_, import)| import.module != WASI).collect();
    let mut callers = vec![Vec::new(); program.functions.len()];
    for survey in surveys {
        for callee in survey.calls.iter().filter_map(|&(callee, _)| callee) {
            callers[callee as usize].push(grows.len());
        }
        grows.push(survey.calls.iter().any(|(callee, _)| callee.is_none()));
    }
    let mut pending: Vec<usize> = (0..grows.len()).filter(|&function| grows[function]).collect();
    while let Some(callee) = pending.pop() {
        pending.extend(callers[callee].iter().filter(|&&caller| !std::mem::replace(&mut grows[caller], true)));
    }
    grows
}
