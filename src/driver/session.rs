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

/// What one thread has to tell the user.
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
            self.each_function(&skeleton, || (), |(), _, _| Ok(()))?;
        }
        verdict.map(|()| skeleton)
    }

    /// Reads and verifies each body, and passes it to `work` with the state of the worker that it is on.
    /// Returns the results in source order, and the workers' states.
    pub fn each_function<S: Send, T: Send>(
        &mut self,
        skeleton: &Skeleton,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, Function, &mut Log) -> Result<T, Refused> + Sync,
    ) -> Result<(Vec<T>, Vec<S>), Refused> {
        let (source, is_timed) = (self.source, self.log.timer.is_enabled());
        let (outcomes, workers) = run_jobs(
            &batches(&skeleton.bodies),
            self.threads,
            |batch| batch.iter().map(length).sum(),
            || {
                (
                    BodyReader::new(&skeleton.module, source.bytes()),
                    (new_state(), Log { timer: Timer::new(is_timed), diagnostics: Vec::new() }),
                )
            },
            |(reader, (state, log)), batch| {
                let read = read_batch(&skeleton.module, reader, batch, &mut log.timer);
                let finish = |(read, diagnostics): (Result<Function, Refused>, Vec<Diagnostic>)| {
                    log.diagnostics = diagnostics;
                    let result = read.and_then(|function| work(state, function, log));
                    (result, std::mem::take(&mut log.diagnostics))
                };
                read.into_iter().map(finish).collect::<Vec<_>>()
            },
        );
        let (states, logs): (Vec<S>, Vec<Log>) = workers.into_iter().map(|(_, worker)| worker).unzip();
        logs.into_iter().for_each(|log| self.log.timer.absorb(log.timer));
        let (results, diagnostics): (Vec<_>, Vec<_>) = outcomes.into_iter().flatten().unzip();
        self.log.diagnostics.extend(diagnostics.into_iter().flatten());
        Ok((results.into_iter().collect::<Result<_, _>>()?, states))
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

/// Reads and verifies each body, and returns it with its messages.
fn read_batch(
    module: &Module,
    reader: &mut BodyReader,
    batch: &[Body],
    timer: &mut Timer,
) -> Vec<(Result<Function, Refused>, Vec<Diagnostic>)> {
    let read: Vec<_> = batch.iter().map(|body| reader.read(body)).collect();
    timer.lap("read");
    let verify = |read: Result<Function, Vec<Diagnostic>>| match read {
        Ok(function) => {
            let found = verify::verify_as_read(module, &function);
            (if found.iter().any(Diagnostic::is_error) { Err(Refused) } else { Ok(function) }, found)
        }
        Err(errors) => (Err(Refused), errors),
    };
    let verified = read.into_iter().map(verify).collect();
    timer.lap("verify");
    verified
}
