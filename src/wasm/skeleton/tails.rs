//! What tail calls need, so that they take no stack whatever the types and the target.
//!
//! The body of a function that makes tail calls is its *step*. A step may return without a result, having stored the
//! callee's step and arguments and left the call *pending*. The function itself calls its step, and then makes pending
//! calls until there is none. A function that makes no tail call is its own step.
//!
//! A table holds each function's step, and an import brings it along if the exporter has one, so a chain of tail
//! calls can pass through several modules.

use hashbrown::HashMap;

use super::*;
use crate::wasm::names::type_suffix;
use crate::wasm::survey::Callee;

#[derive(Default)]
pub struct Tails {
    /// The step of each function that is not its own.
    steps: HashMap<u32, GlobalId>,
    /// The symbol that each imported function's step has, if it has one.
    pub(super) imports: HashMap<u32, String>,
    /// The variable, shared by all modules, that holds the pending call's [`Resumption::resume`] or null.
    pub pending: Option<GlobalId>,
    /// For each type that a tail call has.
    pub resumptions: HashMap<u32, Resumption>,
}

/// How a call of one type is left pending.
#[derive(Clone, Copy)]
pub struct Resumption {
    /// A struct of the callee's step and its arguments.
    pub call: GlobalId,
    /// Makes the call that is stored there.
    pub resume: GlobalId,
}

impl Skeleton<'_> {
    pub(super) fn declare_tail_calls(&mut self) {
        for &callee in self.surveys.iter().flat_map(|survey| &survey.tail_calls) {
            if let Callee::Direct(function) = callee {
                self.step(function);
            }
            let ty = callee.type_index(self.program);
            if !self.tails.resumptions.contains_key(&ty) {
                let resumption = self.declare_resumption(ty);
                self.tails.resumptions.insert(ty, resumption);
            }
        }
        if !self.tails.resumptions.is_empty() {
            let null = self.module.constants.zero(Type::PTR);
            let id = add_variable(&mut self.module, "irc_wasm_pending_call", Linkage::LinkOnceOdr, null, false);
            hide(&mut self.module, id);
            self.tails.pending = Some(id);
        }
    }

    fn declare_resumption(&mut self, index: u32) -> Resumption {
        let ty = &self.program.types[index as usize];
        let params = ty.params().iter().map(|&param| self.passed_type(value_type(param), Convention::Wasm));
        let fields: Vec<Type> = [Type::PTR].into_iter().chain(params).collect();
        let (name, zero) =
            (format!("{index}{}", type_suffix(ty)), self.module.constants.zero(self.module.types.structure(&fields)));
        let call = add_variable(&mut self.module, &format!("pending.{name}"), Linkage::Internal, zero, false);
        let resume_type = self.function_type(&FuncType::new([], ty.results().iter().copied()), Convention::Wasm);
        Resumption {
            call,
            resume: self.define(&format!("resume.{name}"), resume_type, Linkage::Internal, Job::Resume(index)),
        }
    }

    pub(super) fn define_step(&mut self, function: u32, job: Job) -> GlobalId {
        let name = self.internal_name("step", &self.program.names.functions, function as usize);
        let ty = self.function_type(self.program.type_of_function(function), Convention::Wasm);
        let step = self.define(&name, ty, Linkage::Internal, job);
        self.tails.steps.insert(function, step);
        step
    }

    /// The step of `function`, which is declared if it is an import's.
    pub(super) fn step(&mut self, function: u32) -> GlobalId {
        if let Some(name) = self.tails.imports.remove(&function) {
            let callee = self.functions[function as usize];
            let (ty, known) = (self.module.global(callee).value_type, self.module.find_named(name.as_bytes()));
            let weak = known.unwrap_or_else(|| {
                add_function(&mut self.module, &name, ty, Linkage::ExternWeak, Signature::default())
            });
            self.define_step(function, Job::Relay { preferred: Some(weak), callee });
        }
        self.declared_step(function)
    }

    /// The step of a function that a tail call or a reference names.
    pub fn declared_step(&self, function: u32) -> GlobalId {
        self.tails.steps.get(&function).copied().unwrap_or(self.functions[function as usize])
    }

    pub(super) fn export_step(&mut self, name: &str, function: u32) {
        let callee = self.step(function);
        if callee != self.functions[function as usize] {
            let ty = self.module.global(callee).value_type;
            self.define(name, ty, Linkage::External, Job::Relay { preferred: None, callee });
        }
    }
}
