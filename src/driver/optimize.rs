//! What irc-opt does: each function is run through the passes, and printed or kept.

use std::borrow::Cow;

use super::{Refused, Session, Timer};
use crate::ir::Function;
use crate::opt::{Pipeline, Report};
use crate::program::Program;
use crate::text::{Definitions, ModuleText};

/// Runs `passes` over each function, and gives what `finish` makes of it.
fn each_optimized<T: Send>(
    session: &mut Session,
    program: &Program,
    passes: &Pipeline,
    finish: impl Fn(&Function, &mut Vec<u8>, &mut Timer) -> T + Sync,
) -> Result<(Vec<T>, Report), Refused> {
    let results = session.each_batch(program, |mut batch, timer| {
        let run = |function: &mut Cow<Function>| {
            let mut report = Report::default();
            passes.run(&program.module, function.to_mut(), &mut report, timer).map(|()| report)
        };
        let (reports, mut scratch) = (batch.iter_mut().map(run).collect::<Vec<_>>(), Vec::new());
        batch
            .iter()
            .zip(reports)
            .map(|(function, report)| Ok((report?, finish(function, &mut scratch, timer))))
            .collect()
    })?;
    let mut report = Report::default();
    let finished = results.into_iter().map(|(later, finished)| {
        report.absorb(later);
        finished
    });
    Ok((finished.collect(), report))
}

/// The text of `program` after `passes`, if `print` is set. Only its skeleton changes, and it is lent back.
pub fn optimize_to_text<'p>(
    session: &mut Session,
    program: &'p mut Program,
    passes: &Pipeline,
    print: bool,
) -> Result<(&'p Program, Option<ModuleText<'p>>, Report), Refused> {
    let definitions = Definitions::default();
    let (_, report) = each_optimized(session, program, passes, |function, scratch, timer| {
        if print {
            definitions.add(&program.module, function, scratch);
            timer.lap("print");
        }
    })?;
    program.module.grant_requests();
    Ok((program, print.then(|| definitions.finish(&program.module)), report))
}

/// Runs `passes` over `program`, and keeps its bodies.
pub fn optimize(session: &mut Session, program: &mut Program, passes: &Pipeline) -> Result<Report, Refused> {
    let (functions, report) = each_optimized(session, program, passes, |function, _, _| function.compacted())?;
    program.hold(functions);
    Ok(report)
}
