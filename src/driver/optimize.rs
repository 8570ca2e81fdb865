//! What irc-opt does: the program goes through the steps of a pipeline, and each function is then printed or kept.
//!
//! A first step over functions runs as they are read, and a last one as they are printed. So a pipeline that has no
//! other step never holds the bodies.

use std::borrow::Cow;

use super::{Refused, Session, Timer};
use crate::ir::{Function, Module};
use crate::opt::{Next, Pipeline, Report, Runner, Surveyed};
use crate::program::Program;
use crate::text::{Definitions, ModuleText};

/// Runs the current step over each function, and gives what `finish` makes of it. Bodies that were held are used up.
fn each_optimized<T: Send>(
    session: &mut Session,
    program: &mut Program,
    runner: &mut Runner,
    finish: impl Fn(&Module, &Function, &mut Vec<u8>, &mut Timer) -> T + Sync,
) -> Result<Vec<T>, Refused> {
    let results = session.consume_batches(program, |module, mut batch, timer| {
        let run = |function: &mut Cow<Function>| runner.on_function(module, function.to_mut(), timer);
        let (reports, mut scratch) = (batch.iter_mut().map(run).collect::<Vec<_>>(), Vec::new());
        batch
            .iter()
            .zip(reports)
            .map(|(function, report)| Ok((report?, finish(module, function, &mut scratch, timer))))
            .collect()
    })?;
    let finished = results.into_iter().map(|(report, finished)| {
        runner.report.absorb(report);
        finished
    });
    let finished = finished.collect();
    session.log.diagnostics.append(&mut runner.report.warnings);
    Ok(finished)
}

/// Runs all the steps but a last one over functions.
fn run_to_last_step<'p>(
    session: &mut Session,
    program: &mut Program,
    passes: &'p Pipeline,
) -> Result<Runner<'p>, Refused> {
    let mut runner = Runner::new(passes, crate::target::vector_unit);
    loop {
        match runner.next() {
            Next::LastFunctions => return Ok(runner),
            Next::Functions => {
                let functions = each_optimized(session, program, &mut runner, |module, function, _, timer| {
                    let surveyed = Surveyed::of(module, function);
                    timer.lap("compact");
                    surveyed
                })?;
                runner.finish_functions(program, functions);
            }
            next @ (Next::Skeleton | Next::Program) => {
                (next == Next::Program).then(|| session.hold(program)).transpose()?;
                runner.on_program(program, &mut session.log.timer).map_err(|faults| session.log.refuse(faults))?;
            }
        }
    }
}

/// The text of `program` after `passes`, if `print` is set. Only its skeleton is left, and it is lent back.
pub fn optimize_to_text<'p>(
    session: &mut Session,
    program: &'p mut Program,
    passes: &Pipeline,
    print: bool,
) -> Result<(&'p Program, Option<ModuleText<'p>>, Report), Refused> {
    let (definitions, report) = session.streaming(program, |session, program| {
        let (definitions, mut runner) = (Definitions::default(), run_to_last_step(session, program, passes)?);
        each_optimized(session, program, &mut runner, |module, function, scratch, timer| {
            if print {
                definitions.add(module, function, scratch);
                timer.lap("print");
            }
        })?;
        Ok::<_, Refused>((definitions, runner.report))
    })?;
    program.module.grant_requests();
    Ok((program, print.then(|| definitions.finish(&program.module)), report))
}

/// Runs `passes` over `program`, and keeps its bodies.
pub fn optimize(session: &mut Session, program: &mut Program, passes: &Pipeline) -> Result<Report, Refused> {
    session.streaming(program, |session, program| {
        let mut runner = run_to_last_step(session, program, passes)?;
        let functions = each_optimized(session, program, &mut runner, |_, function, _, _| function.compacted())?;
        program.hold(functions);
        Ok(runner.report)
    })
}
