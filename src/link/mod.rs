//! Joins programs into one, by LLVM's rules.
//!
//! [`resolve`] decides which input supplies each global, and copies nothing. A local, `linkonce` or declared global
//! is linked only if something that is linked refers to it, so the inputs' bodies must be held. Then each winner is
//! copied once, through its input's [`Plan`], and workers copy the bodies.

mod agreement;
mod appending;
mod comdats;
mod flags;
mod ids;
mod nodes;
mod resolve;
mod skeleton;
mod types;

use ids::{Ids, Plan};

use crate::diagnostic::{Diagnostic, Severity, Sources, Span, Timer};
use crate::ir::*;
use crate::program::{Program, weight};
use crate::workers::consume_jobs;

/// How the globals of one input join those before it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    /// Its definitions replace earlier ones.
    pub overrides: bool,
    /// It supplies only what is declared so far, and what that needs.
    pub only_needed: bool,
    /// What it supplies becomes internal.
    pub internalizes: bool,
    /// Even what nothing refers to is linked.
    pub keeps_all: bool,
}

/// One of the programs that are linked.
struct Input {
    module: Module,
    /// By the id of its global.
    bodies: Vec<Option<Function>>,
    mode: Mode,
    /// How far its spans move in the joined sources.
    distance: u32,
}

/// A global of one input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    input: usize,
    id: GlobalId,
}

impl Origin {
    fn global(self, inputs: &[Input]) -> &Global {
        inputs[self.input].module.global(self.id)
    }

    /// Where it is written, in the joined sources.
    fn span(self, inputs: &[Input]) -> Span {
        self.global(inputs).span.moved(inputs[self.input].distance)
    }

    fn text(self, inputs: &[Input]) -> String {
        crate::text::global_text(&inputs[self.input].module, self.id)
    }
}

/// Links verified programs whose bodies are held. `sources` becomes what `messages` point into, and there is a result
/// unless one of those is an error.
pub fn link(
    programs: Vec<(Program, Mode)>,
    threads: usize,
    sources: &mut Sources,
    messages: &mut Vec<Diagnostic>,
    timer: &mut Timer,
) -> Option<Program> {
    *sources = Sources::default();
    let inputs = programs.into_iter().map(|(program, mode)| Input::new(program, mode, sources)).collect();
    let Some(mut inputs): Option<Vec<Input>> = inputs else {
        messages.push(Diagnostic::new(Severity::Error, "the inputs together are larger than the limit of 4 GB"));
        return None;
    };
    let has_failed = |messages: &[Diagnostic]| messages.iter().any(Diagnostic::is_error);
    let mut module = Module::default();
    agreement::choose_target(&inputs, &mut module, messages);
    let resolution = resolve::resolve(&inputs, messages);
    agreement::check_declarations(&inputs, &resolution, messages);
    timer.lap("resolve the symbols");
    if has_failed(messages) {
        return None;
    }
    let (plans, bodies) = skeleton::build(&mut inputs, &resolution, &mut module, messages);
    timer.lap("link the skeletons");
    if !has_failed(messages) {
        messages.extend(crate::verify::verify_module(&module).into_iter().filter(Diagnostic::is_error));
    }
    if has_failed(messages) {
        return None;
    }
    module.freeze();
    let functions = copy_bodies(&mut inputs, &plans, &bodies, &module, threads);
    timer.lap("link the bodies");
    Some(Program::new(sources.clone(), module, functions))
}

impl Input {
    fn new(mut program: Program, mode: Mode, sources: &mut Sources) -> Option<Input> {
        let mut bodies: Vec<Option<Function>> = Vec::new();
        bodies.resize_with(program.module.global_count(), || None);
        for mut function in program.take_functions() {
            // LLVM reads no module that has both debug records and calls.
            function.upgrade_debug_calls();
            let place = function.id.as_u32() as usize;
            bodies[place] = Some(function);
        }
        Some(Input { module: program.module, bodies, mode, distance: sources.append(&program.sources)? })
    }

    fn body(&self, id: GlobalId) -> Option<&Function> {
        self.bodies[id.as_u32() as usize].as_ref()
    }
}

/// Each original is dropped as soon as it is copied, so the copies reuse its memory.
fn copy_bodies(
    inputs: &mut [Input],
    plans: &[Plan],
    bodies: &[(Origin, GlobalId)],
    module: &Module,
    threads: usize,
) -> Vec<Function> {
    let take = |&(origin, id): &(Origin, GlobalId)| {
        let body = inputs[origin.input].bodies[origin.id.as_u32() as usize].take().expect("a body is linked once");
        (origin.input, id, body)
    };
    let jobs: Vec<_> = bodies.iter().map(take).collect();
    let all_ids = || inputs.iter().zip(plans).map(|(input, plan)| Ids::new(input, plan, module)).collect::<Vec<_>>();
    let copy = |ids: &mut Vec<Ids>, (input, id, body): (usize, GlobalId, Function)| body.copy(id, &mut ids[input]);
    consume_jobs(jobs, threads, |(.., body)| weight(body), all_ids, copy)
}
