//! The path of every module: one serial pass over its skeleton, then each function on one worker.
//!
//! A batch of functions is read, verified, worked on and dropped while it is hot in the cache. Results and messages
//! are joined in source order, and no function's fate depends on another's, so the number of threads never shows.

use std::path::Path;
use std::time::Instant;

use super::{Diagnostic, Source, Stop, Timer, print_to_stderr, read_source, report, run_jobs};
use crate::ir::{Function, Module};
use crate::text::{self, Body, BodyReader, Skeleton};
use crate::verify;

/// The input has errors, which the [`Session`] holds.
#[derive(Debug)]
pub struct Refused;

/// What a run has to tell the user.
#[derive(Default)]
pub struct Log {
    pub timer: Timer,
    pub diagnostics: Vec<Diagnostic>,
}

impl Log {
    /// Keeps `diagnostics`, and refuses to go on if one is an error.
    pub fn check(&mut self, diagnostics: Vec<Diagnostic>) -> Result<(), Refused> {
        let has_error = diagnostics.iter().any(Diagnostic::is_error);
        self.diagnostics.extend(diagnostics);
        if has_error { Err(Refused) } else { Ok(()) }
    }

    /// Keeps `errors`.
    pub fn refuse(&mut self, errors: impl IntoIterator<Item = Diagnostic>) -> Refused {
        self.diagnostics.extend(errors);
        Refused
    }
}

/// One run over one input.
pub struct Session<'a> {
    pub source: &'a Source,
    pub log: Log,
    /// At most this many; 0 for one per core.
    threads: usize,
}

impl<'a> Session<'a> {
    pub fn new(source: &'a Source, threads: usize, timer: Timer) -> Session<'a> {
        Session { source, log: Log { timer, diagnostics: Vec::new() }, threads }
    }

    /// Reads the file at `path`, and passes a session over it to `work`. Prints the times afterwards if `timed`.
    pub fn run<Failure: From<Stop>>(
        path: &Path,
        threads: usize,
        timed: bool,
        work: impl FnOnce(&mut Session) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (started, mut timer) = (Instant::now(), Timer::new(timed));
        let source = read_source(path)?;
        timer.lap("read the file");
        let mut session = Session::new(&source, threads, timer);
        work(&mut session)?;
        if timed {
            session.log.timer.lap("write the file");
            print_to_stderr(&session.log.timer.table(started.elapsed()));
        }
        Ok(())
    }

    /// Reads and verifies everything but the bodies.
    pub fn read_skeleton(&mut self) -> Result<Skeleton, Refused> {
        let skeleton = text::read_skeleton(self.source.bytes()).map_err(|errors| self.log.refuse(errors))?;
        self.log.timer.lap("read the skeleton");
        let verdict = self.log.check(verify::verify_module(&skeleton.module));
        self.log.timer.lap("verify the skeleton");
        if verdict.is_err() {
            // The user still gets the errors of the bodies.
            self.read_bodies(&skeleton, drop)?;
        }
        verdict.map(|()| skeleton)
    }

    /// Reads and verifies each body, and returns what `keep` makes of each, in source order.
    pub fn read_bodies<T: Send>(&mut self, skeleton: &Skeleton, keep: fn(Function) -> T) -> Result<Vec<T>, Refused> {
        self.each_batch(skeleton, |batch, _| batch.into_iter().map(keep).map(Ok).collect())
    }

    /// Reads and verifies each body, and passes the valid ones to `work`, a few at a time. It gives a result or errors
    /// for each. Returns the results in source order.
    pub fn each_batch<T: Send>(
        &mut self,
        skeleton: &Skeleton,
        work: impl Fn(Vec<Function>, &mut Timer) -> Vec<Result<T, Vec<Diagnostic>>> + Sync,
    ) -> Result<Vec<T>, Refused> {
        let (module, source, is_timed) = (&skeleton.module, self.source.bytes(), self.log.timer.is_enabled());
        let (outcomes, workers) = run_jobs(
            &batches(&skeleton.bodies),
            self.threads,
            |batch| batch.iter().map(length).sum(),
            || (BodyReader::new(module, source), Timer::new(is_timed)),
            |(reader, timer), batch| {
                let (valid, messages) = read_batch(module, reader, batch, timer);
                let mut results = work(valid, timer).into_iter();
                let finish = |messages: Vec<Diagnostic>| {
                    let is_valid = !messages.iter().any(Diagnostic::is_error);
                    (messages, is_valid.then(|| results.next().expect("the work has a result for each function")))
                };
                messages.into_iter().map(finish).collect::<Vec<_>>()
            },
        );
        workers.into_iter().for_each(|(_, timer)| self.log.timer.absorb(timer));
        let mut results = Vec::with_capacity(skeleton.bodies.len());
        for (messages, result) in outcomes.into_iter().flatten() {
            self.log.diagnostics.extend(messages);
            match result {
                Some(Ok(result)) => results.push(result),
                Some(Err(errors)) => self.log.diagnostics.extend(errors),
                None => {}
            }
        }
        if results.len() == skeleton.bodies.len() { Ok(results) } else { Err(Refused) }
    }

    pub fn print_messages(&mut self) {
        report(self.source, &std::mem::take(&mut self.log.diagnostics));
    }

    /// Prints the messages so far, and ends the run if `result` is a refusal.
    pub fn report<T>(&mut self, result: Result<T, Refused>) -> Result<T, Stop> {
        self.print_messages();
        result.map_err(|Refused| Stop)
    }
}

/// Small functions go through each step together, up to this many bytes, while that step's code is in the cache.
const BATCH_BYTES: usize = 32 << 10;

fn length(body: &Body) -> usize {
    (body.span.end - body.span.start) as usize
}

fn batches(mut bodies: &[Body]) -> Vec<&[Body]> {
    let next = || {
        let ends = bodies.iter().scan(0, |bytes, body| {
            *bytes += length(body);
            Some(*bytes)
        });
        let count = ends.take_while(|&bytes| bytes <= BATCH_BYTES).count();
        bodies.split_off(..count.max(1))
    };
    std::iter::from_fn(next).collect()
}

/// Reads and verifies each body. Returns those without errors, and the messages of all.
fn read_batch(
    module: &Module,
    reader: &mut BodyReader,
    batch: &[Body],
    timer: &mut Timer,
) -> (Vec<Function>, Vec<Vec<Diagnostic>>) {
    let (mut functions, mut messages) = (Vec::with_capacity(batch.len()), vec![Vec::new(); batch.len()]);
    for (body, messages) in batch.iter().zip(&mut messages) {
        match reader.read(body) {
            Ok(function) => functions.push(function),
            Err(errors) => *messages = errors,
        }
    }
    timer.lap("read");
    let mut of_read_ones = messages.iter_mut().filter(|messages| messages.is_empty());
    functions.retain(|function| {
        let found = of_read_ones.next().expect("a body that was read has no messages yet");
        *found = verify::verify_as_read(module, function);
        !found.iter().any(Diagnostic::is_error)
    });
    timer.lap("verify");
    (functions, messages)
}
