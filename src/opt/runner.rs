//! Runs the steps of a pipeline, and around each pass whatever the options ask for.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::context::VectorProbe;
use super::inline::Outline;
use super::memory::ModuleMemory;
use super::module::{Callees, Finished, References, Schedule, Usage, Whole};
use super::passes::{Pass, Run};
use super::pipeline::Step;
use super::report::Started;
use super::{Context, Log, Pipeline, Printing, Report};
use crate::diagnostic::{Diagnostic, Timer};
use crate::edit::Editor;
use crate::ir::*;
use crate::program::{Program, weight};
use crate::text::{Definitions, definition_text, global_text};
use crate::workers::run_jobs;

/// What the verifier found after a pass.
pub type Faults = Vec<Diagnostic>;

/// One run of a pipeline. Its user gives each function to [`Runner::on_function`] whenever it is [`Next::Functions`].
pub struct Runner<'p> {
    pipeline: &'p Pipeline,
    /// The steps that are not finished.
    steps: &'p [Step],
    pub report: Report,
    memory: ModuleMemory,
    vector_unit: VectorProbe,
    references: Vec<References>,
    /// How many passes have been started, for bisecting.
    started: AtomicU64,
}

/// A compact copy of a function, and what it refers to, which is quickest to find while it is in the cache.
pub struct Surveyed(Function, References);

impl Surveyed {
    pub fn of(module: &Module, function: &Function) -> Surveyed {
        let compact = function.compacted();
        let references = References::of(module, &compact);
        Surveyed(compact, references)
    }
}

#[derive(PartialEq)]
pub enum Next {
    /// [`Runner::on_program`] does it, and needs no bodies.
    Skeleton,
    /// [`Runner::on_program`] does it, once the bodies are held.
    Program,
    Functions,
    /// The same, and then the run is over. This step may have no passes.
    LastFunctions,
}

impl<'p> Runner<'p> {
    pub fn new(pipeline: &'p Pipeline, vector_unit: VectorProbe) -> Runner<'p> {
        let (report, memory, references, started) = Default::default();
        Runner { pipeline, steps: &pipeline.steps, report, memory, vector_unit, references, started }
    }

    pub fn next(&self) -> Next {
        match self.steps {
            [] | [Step::Functions(_)] => Next::LastFunctions,
            [Step::Functions(_), ..] => Next::Functions,
            [Step::Module(Pass { run: Run::Skeleton(_), .. }), ..] => Next::Skeleton,
            _ => Next::Program,
        }
    }

    /// Goes on to the next step, once every function has had the passes of this one.
    pub fn finish_functions(&mut self, program: &mut Program, functions: Vec<Surveyed>) {
        let bodies;
        (bodies, self.references) = functions.into_iter().map(|own| (own.0, own.1)).unzip();
        program.hold(bodies);
        self.steps = &self.steps[1..];
    }

    /// Runs the current step's passes over a verified function.
    pub fn on_function(&self, module: &Module, function: &mut Function, timer: &mut Timer) -> Result<Report, Faults> {
        let mut report = Report::default();
        if let [Step::Functions(passes), ..] = self.steps {
            self.run_passes(&mut self.context(module, function, &mut report, Callees::default()), passes, timer)?;
        }
        Ok(report)
    }

    fn context<'a>(
        &'a self,
        module: &'a Module,
        function: &'a mut Function,
        report: &'a mut Report,
        callees: Callees<'a>,
    ) -> Context<'a> {
        let log = Log { report, options: &self.pipeline.options, pass: "" };
        let mut cx = Context::new(Editor::new(module, function), log, self.pipeline.goal, &self.memory, callees);
        cx.vector_unit = self.vector_unit;
        cx
    }

    /// Numbers a pass for `-opt-bisect-limit`, and tells whether it is within that.
    fn may_start(&self, report: &mut Report, pass: &Pass, subject: impl FnOnce() -> String) -> bool {
        let Some(limit) = self.pipeline.options.bisect_limit else { return true };
        let number = self.started.fetch_add(1, Ordering::Relaxed) + 1;
        let verdict = if number <= limit { "running" } else { "NOT running" };
        let subject = subject();
        report.text += &format!("BISECT: {verdict} pass ({number}) {} on {subject}\n", pass.name);
        if number <= limit {
            report.last_started = Some(Started { number, pass: pass.name, subject });
        }
        number <= limit
    }

    /// `before` is the text before the pass, if only changes are printed.
    fn print(&self, report: &mut Report, pass: &Pass, subject: &str, before: Option<String>, after: &str) {
        if before.as_deref() != Some(after) {
            report.text += &format!("; *** IR Dump After {} on {subject} ***\n{after}\n", pass.name);
        }
    }

    /// As in opt, an `optnone` function is left as it is, unless a pass's row says otherwise.
    fn run_passes(&self, cx: &mut Context, passes: &[&'static Pass], timer: &mut Timer) -> Result<(), Faults> {
        let (module, id, options) = (cx.editor.module, cx.editor.id, &self.pipeline.options);
        let is_closed = module.has_attr(module.signature(id).fn_attrs, AttrKind::OptNone);
        let name = || global_text(module, id)[1..].to_owned();

        for pass in passes {
            let run = match pass.run {
                Run::Show(run) => run,
                _ if is_closed => match pass.on_optnone {
                    Some(run) => run,
                    None => continue,
                },
                Run::Function(run) | Run::BottomUp(run) => run,
                Run::Skeleton(_) | Run::Program(_) => unreachable!("a pass over the module is a step of its own"),
            };
            if !self.may_start(cx.log.report, pass, name) {
                continue;
            }
            let before = (options.printing == Printing::IfChanged).then(|| definition_text(module, &cx.editor));
            cx.log.pass = pass.name;
            run(cx);

            timer.lap(pass.name);
            if options.printing != Printing::Never {
                self.print(cx.log.report, pass, &name(), before, &definition_text(module, &cx.editor));
            }
            if options.verifier.is_some() {
                self.verify(module, &cx.editor, pass, timer)?;
                assert!(
                    cx.editor.is_consistent(),
                    "the editor's tables are exact after `{}` on `{}`",
                    pass.name,
                    name()
                );
            }
        }
        Ok(())
    }

    fn verify(&self, module: &Module, function: &Function, pass: &Pass, timer: &mut Timer) -> Result<(), Faults> {
        let mut faults = self.pipeline.options.verifier.map(|verify| verify(module, function)).unwrap_or_default();
        timer.lap("verify");
        faults.retain(Diagnostic::is_error);
        let blame = || {
            format!(
                "the input was valid: this is a fault in the `{}` pass, on `{}`",
                pass.name,
                global_text(module, function.id)
            )
        };
        if faults.is_empty() { Ok(()) } else { Err(faults.into_iter().map(|fault| fault.note(blame())).collect()) }
    }

    /// Does the current step, which is not one of [`Next::Functions`], and goes on to the next.
    pub fn on_program(&mut self, program: &mut Program, timer: &mut Timer) -> Result<(), Faults> {
        let (step, later) = self.steps.split_first().expect("a step is left");
        self.steps = later;
        if let Step::Module(pass @ Pass { run: Run::Skeleton(run), .. }) = step {
            let mut report = Report::default();
            self.may_start(&mut report, pass, || "[module]".into()).then(|| run(&mut program.module));
            self.report.absorb(report);
            timer.lap(pass.name);
            return Ok(());
        }
        let (mut functions, mut report, mut references) =
            (program.take_functions(), Report::default(), std::mem::take(&mut self.references));
        let log = Log { report: &mut report, options: &self.pipeline.options, pass: "" };
        let mut whole = Whole {
            module: &mut program.module,
            functions: &mut functions,
            log,
            references: &mut references,
            has_renumbered_nodes: false,
        };
        let result = match step {
            Step::Module(pass) => self.on_whole(&mut whole, pass, timer),
            Step::BottomUp(passes) => self.bottom_up(&mut whole, passes, timer),
            Step::Functions(_) => unreachable!("the runner's user goes through the functions"),
        };
        if whole.has_renumbered_nodes {
            self.memory.forget_nodes();
        }
        self.references = references;
        self.report.absorb(report);
        program.hold(functions);
        result
    }

    fn on_whole(&self, whole: &mut Whole, pass: &'static Pass, timer: &mut Timer) -> Result<(), Faults> {
        let (Run::Program(run), true) = (pass.run, self.may_start(whole.log.report, pass, || "[module]".into())) else {
            return Ok(());
        };
        let options = &self.pipeline.options;
        let before = (options.printing == Printing::IfChanged).then(|| module_text(whole));
        whole.log.pass = pass.name;
        run(whole);
        timer.lap(pass.name);
        if options.printing != Printing::Never {
            let after = module_text(whole);
            self.print(whole.log.report, pass, "[module]", before, &after);
        }
        whole
            .functions
            .iter()
            .take_while(|_| options.verifier.is_some())
            .try_for_each(|function| self.verify(whole.module, function, pass, timer))
    }

    fn bottom_up(&mut self, whole: &mut Whole, passes: &[&'static Pass], timer: &mut Timer) -> Result<(), Faults> {
        let (schedule, usage) = (Schedule::new(whole), whole.usage());
        let is_unescaped =
            |&&id: &&GlobalId| whole.module.global(id).variable().is_some() && !usage[id].contains(Usage::ESCAPED);
        whole.module.order.iter().filter(is_unescaped).for_each(|&id| _ = self.memory.unescaped.insert(id));
        timer.lap("order the functions");
        // Jobs of one weight start in the order in which they are listed.
        let mean = whole.functions.iter().map(weight).sum::<usize>() / whole.functions.len().max(1) + 1;
        let bodies: Vec<Mutex<Option<Function>>> =
            whole.functions.drain(..).map(|function| Mutex::new(Some(function))).collect();
        let (module, turns, is_timed) = (&*whole.module, Vec::from_iter(0..bodies.len()), timer.is_enabled());
        let work = |timer: &mut Timer, &turn: &usize| {
            let _unblock = Unblock(&schedule, turn);
            let mut function = bodies[schedule.order[turn]]
                .lock()
                .ok()
                .and_then(|mut body| body.take())
                .expect("each turn comes once");
            let mut report = Report::default();
            let mut cx = self.context(module, &mut function, &mut report, schedule.callees(turn));
            self.run_passes(&mut cx, passes, timer)?;
            let is_sparse = 4 * cx.editor.all_insts().count() < 3 * cx.editor.insts.len();
            let outline = (!is_sparse).then(|| Outline::of(&cx.editor));
            let Context { inheritance, inferred: (facts, result), .. } = cx;
            let result =
                result.map(|result| (function.constants.type_of(result), function.constants.get(result).clone()));
            let outline = outline.unwrap_or_else(|| {
                function = function.compacted();
                Outline::of(&Editor::new(module, &mut function))
            });
            let references = References::of(module, &function);
            schedule.publish(turn, Some(Finished { function, outline, references, facts, result, inheritance }));
            timer.lap("publish");
            Ok(report)
        };
        let (reports, timers): (Vec<Result<Report, Faults>>, _) =
            run_jobs(&turns, self.pipeline.options.threads, |_| mean, || Timer::new(is_timed), work);
        timers.into_iter().for_each(|own| timer.absorb(own));
        reports.into_iter().try_for_each(|report| report.map(|report| whole.log.report.absorb(report)))?;
        (*whole.functions, *whole.references) = schedule.finish(whole.module);

        timer.lap("state the attributes");
        Ok(())
    }
}

/// Lets the callers of a function go on if the work on it fails or panics.
struct Unblock<'a>(&'a Schedule, usize);

impl Drop for Unblock<'_> {
    fn drop(&mut self) {
        self.0.publish(self.1, None);
    }
}

fn module_text(whole: &Whole) -> String {
    let (definitions, mut text) = (Definitions::default(), Vec::new());
    whole.functions.iter().for_each(|function| definitions.add(whole.module, function, &mut text));
    text.clear();
    definitions.finish(whole.module).write_to(&mut text).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&text).into_owned()
}
