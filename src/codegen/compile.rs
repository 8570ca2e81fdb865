//! The way through the back end. A few functions take each step together, while its code is in the cache.

use super::debug::Trail;
use super::layout::Effort;
use super::legalize::{Context, legalize};
use super::lir::{Func, Slot};
use super::mir::Mir;
use super::regalloc::{self, Setting};
use super::{Control, Lister, Machine, Options, Subtarget, Subtargets, Unit, frame, layout, optimize, select};
use crate::diagnostic::{Diagnostic, Timer};
use crate::ir::{Function, Linkage};
use crate::machine::Listing;

/// The largest frame, which leaves room in 32 bits for spills and for offsets into a slot.
const MAX_FRAME_BYTES: u64 = 1 << 30;
/// Past this, a frame's set-up needs scratch registers, which are free only at the entry.
const MAX_WRAPPED_FRAME_BYTES: u64 = 4000;

/// What `output` makes of each of `functions`, which have been verified. One that has no code here gives `None`.
pub fn compile<M: Machine, T>(
    subtargets: &Subtargets<M>,
    unit: Unit,
    functions: &[&Function],
    timer: &mut Timer,
    output: impl Fn(&M, Listing<M::Inst>, &mut Timer) -> Result<T, Diagnostic>,
) -> Vec<Result<Option<T>, Diagnostic>> {
    let Unit { module, symbols, options, .. } = unit;
    let mut results: Vec<_> = functions.iter().map(|_| Ok(None)).collect();
    let mut jobs = Vec::with_capacity(functions.len());
    for (&function, result) in functions.iter().zip(&mut results) {
        if module.global(function.id).linkage != Linkage::AvailableExternally {
            let subtarget = subtargets.of(module, function.id);
            match lower(subtarget, unit, function) {
                Ok(func) => {
                    jobs.push(Job { machine: &subtarget.machine, function, func, trail: Trail::default(), result })
                }
                Err(error) => *result = Err(error),
            }
        }
    }
    timer.lap("legalize");
    let improve =
        |job: &mut Job<M, T>| optimize::run(&mut job.func, job.machine, options.optimize, options.verify, timer);
    let flows: Vec<Control> = jobs.iter_mut().map(improve).collect();
    let select = |(job, flow): (&Job<M, T>, &Control)| {
        dump("lir", &job.func);
        select::select(job.machine, &job.func, flow, symbols)
    };
    let mut mirs: Vec<Mir<M::Op>> = jobs.iter().zip(&flows).map(select).collect();
    timer.lap("select instructions");
    for ((job, flow), mir) in jobs.iter_mut().zip(&flows).zip(&mut mirs) {
        if let Err(error) = allocate(unit, job, flow, mir, timer) {
            *job.result = Err(error);
            continue;
        }
        if job.func.variables.as_ref().is_some_and(|variables| variables.are_moving()) {
            job.trail = Trail::follow(unit, job.function, &mut job.func, mir, M::SPECULATES);
            timer.lap("follow variables");
        }
        regalloc::strip(mir);
        job.check_naked(unit, mir);
    }
    for ((job, flow), mir) in jobs.iter_mut().zip(flows).zip(&mut mirs).filter(|((job, _), _)| job.result.is_ok()) {
        let shrink_wrap = can_shrink_wrap(options, &job.func) && mir.slots.len() - job.func.slots.len() < 256;
        let callee_saved = job.machine.registers(&job.func).callee_saved;
        if !job.func.naked {
            frame::place_prologues(mir, callee_saved, shrink_wrap, job.func.goal);
        }
        let effort = match flow {
            Control::Plain(_) => Effort::Keep,
            Control::Analyzed(_) if options.optimize => Effort::Copy,
            Control::Analyzed(_) => Effort::Reorder,
        };
        layout::arrange(mir, &job.func, &mut job.trail, (M::COSTS.toward(job.func.goal), callee_saved), effort);
        dump("mir", mir);
    }
    timer.lap("lay out blocks");
    for (job, mir) in jobs.into_iter().zip(mirs).filter(|(job, _)| job.result.is_ok()) {
        let mut lister = Lister::new(unit, job.function, (&job.func, &job.trail), mir.insts.len());
        job.machine.expand(&mir, &job.func, &mut lister);
        timer.lap("expand instructions");
        *job.result = output(job.machine, lister.finish(), timer).map(Some);
    }
    results
}

/// A function that has been legalised.
struct Job<'a, M, T> {
    machine: &'a M,
    function: &'a Function,
    func: Func,
    trail: Trail,
    result: &'a mut Result<Option<T>, Diagnostic>,
}

impl<M: Machine, T> Job<'_, M, T> {
    fn check_naked(&mut self, unit: Unit, mir: &Mir<M::Op>) {
        let func = &self.func;
        if func.naked && (func.frame_pointer || frame::is_needed(mir, self.machine.registers(func).callee_saved)) {
            let header = unit.module.global(self.function.id).span;
            *self.result = Err(Diagnostic::error(header, "this function is `naked`, but its code needs a stack frame"));
        }
    }
}

fn lower<M: Machine>(subtarget: &Subtarget<M>, unit: Unit, function: &Function) -> Result<Func, Diagnostic> {
    let (Unit { module, symbols, options, c_callees, .. }, Subtarget { machine, requests }) = (unit, subtarget);
    let context = Context { module, options, requests, isa: machine, abi: machine.abi(), symbols, c_callees };
    let func = legalize(&context, function)?;
    machine.check(module, symbols, function, &func)?;
    if frame_bytes(&func) > MAX_FRAME_BYTES {
        let span = module.global(function.id).span;
        return Err(Diagnostic::error(span, "this function's stack frame is larger than the limit of 1 GiB"));
    }
    Ok(func)
}

fn allocate<M: Machine, T>(
    unit: Unit,
    job: &Job<M, T>,
    control: &Control,
    mir: &mut Mir<M::Op>,
    timer: &mut Timer,
) -> Result<(), Diagnostic> {
    let (func, verify, header) = (&job.func, unit.options.verify, unit.module.global(job.function.id).span);
    let (file, word_bytes) = (job.machine.registers(func), job.machine.word().bytes());
    match control {
        Control::Plain(graph) => {
            regalloc::allocate_locally(mir, func, graph, file, word_bytes, verify);
            timer.lap("allocate registers");
        }
        Control::Analyzed(flow) => {
            let shrink_wrap = can_shrink_wrap(unit.options, func);
            let setting =
                Setting { func, flow, file, costs: M::COSTS.toward(func.goal), word_bytes, shrink_wrap, verify };
            regalloc::allocate(mir, setting, timer).map_err(|origin| {
                let span = origin.expand().map_or(header, |inst| job.function[inst].span);
                Diagnostic::error(span, "this needs more registers than the target has")
            })?;
        }
    }
    Ok(())
}

fn can_shrink_wrap(options: &Options, func: &Func) -> bool {
    options.optimize
        && !func.frame_pointer
        && !func.returns_twice
        && func.preserved.is_empty()
        && func.labels.is_empty()
        && frame_bytes(func) < MAX_WRAPPED_FRAME_BYTES
}

fn frame_bytes(func: &Func) -> u64 {
    func.slots
        .iter()
        .filter(|&(slot, _)| slot != Slot::INCOMING)
        .map(|(_, data)| u64::from(data.size) + data.align.bytes())
        .sum()
}

/// In a debug build, prints `form` if the environment variable `IRC_DUMP` names it.
fn dump(name: &str, form: &impl std::fmt::Debug) {
    if cfg!(debug_assertions) && std::env::var_os("IRC_DUMP").is_some_and(|wanted| wanted == name) {
        eprintln!("{form:?}");
    }
}
