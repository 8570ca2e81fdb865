//! Builds a module, or changes one.
//!
//! Each call gets an offset of its own in a list of calls, and what it makes has that as its span. So a misuse that
//! shows at once, and one that only the verifier or the back end finds, both name the call.

mod body;
mod c_abi;
mod c_calls;
mod calls;
mod change;
mod control;
mod globals;
mod lines;
mod memory;
mod values;

use hashbrown::{HashMap, HashSet};

pub use body::Body;
pub use c_calls::{CFunction, CType};
pub use globals::Property;

use super::convert::TypePairs;
use super::handles::{Broken, Owner};
use super::{Error, FunctionRef, GlobalRef, Module, Target};
use crate::diagnostic::{Call, Diagnostic, Source, Sources, Span};
use crate::driver::{Program, Session};
use crate::ir::{self, GlobalId};
use crate::text::{global_text, limits};

/// A module under construction.
///
/// No method fails or panics. A misuse is noted, its call returns a stand-in, and [`Builder::finish`] returns an error
/// that names the method and the line of your code that called it.
///
/// ```
/// use irc::{BinaryOp, Builder, IntPredicate, Type};
///
/// let int = Type::int(32);
/// let mut builder = Builder::new("triangle");
/// let triangle = builder.declare("triangle", Some(int), &[int], false);
/// builder.define(triangle, |body| {
///     let (entry, again, done) = (body.current(), body.label("again"), body.label("done"));
///     let (zero, one) = (body.int(int, 0), body.int(int, 1));
///     body.br(again);
///
///     body.enter(again);
///     let (n, sum) = (body.phi(int), body.phi(int));
///     let (rest, total) = (body.binary(BinaryOp::Sub, n, one), body.binary(BinaryOp::Add, sum, n));
///     body.set_incoming(n, &[(body.parameter(0), entry), (rest, again)]);
///     body.set_incoming(sum, &[(zero, entry), (total, again)]);
///     let more = body.icmp(IntPredicate::Sgt, rest, zero);
///     body.cond_br(more, again, done);
///
///     body.enter(done);
///     body.ret(Some(total));
/// });
/// let module = builder.finish()?;
/// assert!(module.to_string().contains("phi i32 [ 0, %entry ]"));
/// # Ok::<(), irc::Error>(())
/// ```
pub struct Builder {
    name: String,
    owner: Owner,
    /// Those of the module that it started from. The list of calls will follow them.
    sources: Sources,
    module: ir::Module,
    types: TypePairs,
    /// The bodies that are not open.
    bodies: HashMap<GlobalId, ir::Function>,
    /// Calls may be noted through a shared reference.
    log: std::cell::RefCell<Log>,
    /// The place of the call that is running.
    span: Span,
    /// The globals that have been removed, each with the call that did it.
    removed: Vec<(GlobalId, Span)>,
    /// The functions whose convention or attributes have changed, which their direct calls must follow.
    changed: HashSet<GlobalId>,
    files: lines::Files,
}

#[derive(Default)]
struct Log {
    calls: Vec<Call>,
    errors: Vec<Diagnostic>,
    /// The place of each instruction or global that a later call has changed, and that call.
    changes: Vec<(Span, Span)>,
}

/// What is wrong with a call.
enum Misuse {
    Message(String),
    Explained(Diagnostic),
    /// It was given the stand-in that an earlier misuse returned.
    Consequence,
}

impl From<String> for Misuse {
    fn from(message: String) -> Misuse {
        Misuse::Message(message)
    }
}

impl From<&str> for Misuse {
    fn from(message: &str) -> Misuse {
        Misuse::Message(message.into())
    }
}

type Attempt<T> = Result<T, Misuse>;

fn require(holds: bool, message: &str) -> Attempt<()> {
    if holds { Ok(()) } else { Err(message.into()) }
}

/// Checks that a handle comes from `wanted`.
fn require_owner(owner: Owner, wanted: Owner, message: &str) -> Attempt<()> {
    if owner == Owner::BROKEN { Err(Misuse::Consequence) } else { require(owner == wanted, message) }
}

impl Builder {
    /// An empty module that names no target, and so can be compiled for any. `name` is what it debugs as.
    pub fn new(name: &str) -> Builder {
        let mut module = ir::Module::default();
        module.settle_layout().expect("a missing layout has no mistake");
        Builder::resume(name.into(), Program::new(Sources::default(), module, Vec::new()))
    }

    /// An empty module with the triple and the data layout of `target`.
    pub fn for_target(name: &str, target: &Target) -> Builder {
        let mut builder = Builder::new(name);
        let module = &mut builder.module;
        let layout = ir::DataLayout::text_for_triple(target.arch.name()).expect("every target has a layout");
        let [triple, layout] =
            [target.triple(), layout].map(|text| Some((module.symbols.intern(text.as_bytes()), Span::NOWHERE)));
        (module.triple, module.layout_text) = (triple, layout);
        module.settle_layout().expect("a target's layout is well formed");
        builder
    }

    pub(super) fn resume(name: String, mut program: Program) -> Builder {
        let bodies = program.take_functions().into_iter().map(|body| (body.id, body)).collect();
        let (types, log, span, removed, changed, files) = Default::default();
        let Program { sources, module, .. } = program;
        Builder { name, owner: Owner::new(), sources, module, types, bodies, log, span, removed, changed, files }
    }

    /// The target that the module names, if it names one.
    pub fn target(&self) -> Option<Target> {
        Target::of(&self.module)
    }

    /// Notes a call of `method`, and returns its place.
    #[track_caller]
    fn note_call(&self, method: &'static str) -> Span {
        let calls = &mut self.log.borrow_mut().calls;
        calls.push(Call { method, caller: std::panic::Location::caller() });
        Span::token_at(self.sources.end() + calls.len() as u32 - 1)
    }

    /// Notes that the running call changes what is at `span`, and so may be to blame for a fault there.
    fn note_change(&self, span: Span) {
        self.log.borrow_mut().changes.push((span, self.span));
    }

    /// What the call at `span` returns: its result, or a stand-in once its misuse is noted.
    fn settle<T: Broken>(&self, span: Span, result: Attempt<T>) -> T {
        result.unwrap_or_else(|misuse| {
            let errors = &mut self.log.borrow_mut().errors;
            let error = match misuse {
                Misuse::Message(message) => Some(Diagnostic::error(span, message)),
                Misuse::Explained(error) => Some(error),
                Misuse::Consequence => {
                    errors.is_empty().then(|| Diagnostic::error(span, "this comes from a call that failed"))
                }
            };
            errors.extend(error.filter(|_| errors.len() < limits::ERRORS));
            T::broken()
        })
    }

    #[track_caller]
    fn attempt<T: Broken>(&mut self, method: &'static str, work: impl FnOnce(&mut Self) -> Attempt<T>) -> T {
        let span = self.note_call(method);
        self.span = span;
        let result = work(self);
        self.settle(span, result)
    }

    fn own(&self, GlobalRef(owner, id): GlobalRef) -> Attempt<GlobalId> {
        require_owner(owner, self.owner, "the global belongs to another builder")?;
        require(self.module.find_global(self.module.global(id).name) == Some(id), "the global has been removed")
            .map(|()| id)
    }

    fn function_ref(&self, id: GlobalId) -> FunctionRef {
        FunctionRef(GlobalRef(self.owner, id))
    }

    /// The module, unless a call was a misuse or what was built does not verify.
    pub fn finish(mut self) -> Result<Module, Error> {
        let first_call = self.sources.end();
        let Log { calls, errors, changes } = self.log.take();
        if self.sources.append(&Source::of_calls(calls).into()).is_none() {
            return Err(Error::without_place("the module is larger than the limit of 4 GB".into()));
        } else if !errors.is_empty() {
            return Err(Error::new(&self.sources, &errors));
        }
        let removed: HashSet<GlobalId> = self.removed.iter().map(|&(id, _)| id).collect();
        for body in self.bodies.values_mut().filter(|body| body.has_records() && !removed.is_empty()) {
            let mentions = body.constants.mentioning(|id| removed.contains(&id));
            body.forget_in_records(&|constant| mentions.contains(constant));
        }
        let mut functions: Vec<ir::Function> = self.bodies.values().map(ir::Function::compacted).collect();
        functions
            .iter_mut()
            .for_each(|function| calls::follow_callees(&self.module, function, first_call, &self.changed));
        self.module.remove_globals(&removed);
        let program = Program::new(self.sources, self.module, functions);
        let mut session = Session { sources: program.sources.clone(), ..Session::new(0) };
        let checked = session.log.check(still_used(&program, &self.removed)).and_then(|()| session.verify(&program));
        if checked.is_err() {
            let errors = std::mem::take(&mut session.log.diagnostics).into_iter().filter(Diagnostic::is_error);
            session
                .log
                .diagnostics
                .extend(errors.take(limits::ERRORS).map(|error| blaming(error, &changes, first_call)));
            return Err(Error::about(&program, &session));
        }
        Ok(Module::verified(self.name, program))
    }
}

/// Adds to `error` the last few calls that changed what it points at. Places below `first_call` are older than those.
fn blaming(error: Diagnostic, changes: &[(Span, Span)], first_call: u32) -> Diagnostic {
    const MAX_CALLS: usize = 4;
    let is_shown = |place: Span| error.spans().any(|span| (place.start..=place.end).contains(&span.start));
    let calls = changes.iter().rev().filter(|change| is_shown(change.0)).map(|change| change.1);
    let mut calls: Vec<Span> = calls.take(MAX_CALLS).collect();
    calls.dedup();
    let is_old = error.span().is_some_and(|span| span.start < first_call);
    let error = calls.into_iter().fold(error, |error, call| error.related(call, "changed"));
    if is_old { error.note("this was valid before the edit, and is shown as it was then") } else { error }
}

/// An error for each removed global that something still refers to.
fn still_used(program: &Program, removed: &[(GlobalId, Span)]) -> Vec<Diagnostic> {
    let module = &program.module;
    let mut users: HashMap<GlobalId, GlobalId> = HashMap::new();
    for &id in module.order.iter().take_while(|_| !removed.is_empty()) {
        let mut pending: Vec<ir::Const> = module.global(id).constants().collect();
        while let Some(constant) = pending.pop().map(|constant| module.constants.get(constant)) {
            users.extend(constant.global().map(|used| (used, id)));
            pending.extend(constant.parts());
        }
    }
    for body in program.functions().iter().take_while(|_| !removed.is_empty()) {
        let callees = body.all_records().filter_map(|(_, record)| record.callee);
        users.extend(
            body.constants
                .ids()
                .filter_map(|id| body.constants.get(id).global())
                .chain(callees)
                .map(|used| (used, body.id)),
        );
    }
    let error = |&(id, span): &(GlobalId, Span)| {
        let [used, user] = [id, *users.get(&id)?].map(|id| global_text(module, id));
        Some(Diagnostic::error(span, format!("`{used}` is removed, but `{user}` still uses it")))
    };
    removed.iter().filter_map(error).collect()
}
