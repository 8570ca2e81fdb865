//! What irc-opt does: each function is read, run through the passes and printed.

use super::{Refused, Session};
use crate::ir::{Function, Module};
use crate::opt::{Pipeline, Report};
use crate::text::{print_function, print_module};

pub struct Optimized {
    pub module: Module,
    /// The module's text, as chunks to write in order.
    pub text: Vec<Vec<u8>>,
    pub report: Report,
}

/// Runs `passes` over the session's input. Unless `print` is set, the result has no text.
pub fn optimize(session: &mut Session, passes: &Pipeline, print: bool) -> Result<Optimized, Refused> {
    let skeleton = session.read_skeleton()?;
    let module = &skeleton.module;
    let results = session.each_batch(&skeleton, |mut batch, timer| {
        let run = |function: &mut Function| {
            let mut report = Report::default();
            passes.run(module, function, &mut report, timer).map(|()| report)
        };
        let reports: Vec<_> = batch.iter_mut().map(run).collect();
        let mut scratch = Vec::new();
        let finish = |(function, report): (&Function, Result<Report, _>)| {
            let report = report?;
            scratch.clear();
            if print {
                print_function(module, function, &mut scratch);
                timer.lap("print");
            }
            // The copy has no spare room, which matters because every body's text is held until the end.
            Ok((scratch.clone(), report))
        };
        batch.iter().zip(reports).map(finish).collect()
    })?;
    let (bodies, reports): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let mut report = Report::default();
    reports.into_iter().for_each(|later| report.absorb(later));
    let text = if print { print_module(module, bodies) } else { Vec::new() };
    session.log.timer.lap("print the skeleton");
    Ok(Optimized { module: skeleton.module, text, report })
}
