//! Runs a program before and after some passes, and finds the pass that changes what it does.
//!
//! Every run gets the same input and the same clock. Passes are numbered as `-opt-bisect-limit` numbers them, and the
//! search halves that range.

use std::io::{self, Read, Write};

use super::fault::{Fault, FaultKind};
use super::machine::Machine;
use super::options::{Console, Options};
use super::report::{Ending, Stopped};
use super::start::with_run_layout;
use crate::diagnostic::{Diagnostic, Severity};
use crate::driver::{Refused, Session, optimize};
use crate::opt::{Pipeline, Report};
use crate::program::Program;

/// A changed program may take this many times the steps of the first, and this many more, before it counts as endless.
const STEP_FACTOR: u64 = 10;
const SPARE_STEPS: u64 = 10_000_000;
/// How much of a line a message quotes.
const QUOTED_BYTES: usize = 200;

/// What a run did.
pub struct Behaviour {
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub ending: Ending,
    steps: u64,
}

pub struct Comparison {
    /// That of the program as it was given.
    pub before: Behaviour,
    /// The error that names the pass, and its notes; none if the behaviour stays, or was not defined to begin with.
    pub change: Vec<Diagnostic>,
}

impl Behaviour {
    /// Whether it shows what the program means. An abort or a trap is a way to end like any other.
    pub fn is_defined(&self) -> bool {
        matches!(self.ending, Ending::Exited(_) | Ending::Stopped(Stopped { kind: FaultKind::Signal(_), .. }))
    }

    fn is_same(&self, other: &Behaviour) -> bool {
        (&self.output, &self.errors, self.ending.status()) == (&other.output, &other.errors, other.ending.status())
            && other.is_defined()
    }
}

/// Input that is read only as far as some run needs, and then kept for the others.
struct Replay<'a> {
    source: &'a mut dyn Read,
    kept: Vec<u8>,
    position: usize,
    has_ended: bool,
}

impl Read for Replay<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == self.kept.len() && !self.has_ended {
            let count = self.source.read(buffer)?;
            self.kept.extend(&buffer[..count]);
            self.has_ended = count == 0;
        }
        let count = (&self.kept[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

/// Keeps output while there is room, and then answers as a closed pipe does, which ends the program.
struct Capture {
    bytes: Vec<u8>,
    room: u64,
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.saturating_sub(bytes.len() as u64);
        if self.room == 0 { Err(io::ErrorKind::BrokenPipe.into()) } else { self.bytes.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn observe(program: Program, options: &Options, args: &[Vec<u8>], input: &mut Replay) -> Behaviour {
    let [mut output, mut errors] = [(); 2].map(|()| Capture { bytes: Vec::new(), room: options.max_memory });
    let program = &with_run_layout(program);
    input.position = 0;
    let console = Console {
        input: Box::new(input),
        input_file: None,
        output: Box::new(&mut output),
        errors: Box::new(&mut errors),
        is_interactive: false,
    };
    let run =
        Machine::new(program, options.clone(), console).map(|mut machine| (machine.run_main(args), machine.steps()));
    let (ending, steps) = run.unwrap_or_else(|stopped| (Ending::Stopped(stopped), 0));
    let too_much = || Fault::new(FaultKind::Limit, "the output to compare is past the limit on memory");
    let ending = if output.room == 0 || errors.room == 0 { Ending::Stopped(too_much().into()) } else { ending };
    Behaviour { output: output.bytes, errors: errors.bytes, ending, steps }
}

/// `program` after the first `limit` passes of `pipeline`.
fn after(
    session: &mut Session,
    program: &Program,
    pipeline: &Pipeline,
    limit: u64,
) -> Result<(Program, Report), Refused> {
    let (mut program, mut pipeline) = (program.clone(), pipeline.clone());
    // Passes are numbered as they start, which only one thread does in a fixed order.
    (session.threads, pipeline.options.threads, pipeline.options.bisect_limit) = (1, 1, Some(limit));
    optimize(session, &mut program, &pipeline).map(|report| (program, report))
}

/// The bodies of `program` must be held. A refusal means that a pass made invalid IR.
pub fn compare(
    session: &mut Session,
    program: &Program,
    pipeline: &Pipeline,
    options: &Options,
    args: &[Vec<u8>],
    input: &mut dyn Read,
) -> Result<Comparison, Refused> {
    let mut input = Replay { source: input, kept: Vec::new(), position: 0, has_ended: false };
    let mut options = Options { has_fixed_clock: true, ..options.clone() };
    let before = observe(program.clone(), &options, args, &mut input);
    if !before.is_defined() {
        return Ok(Comparison { before, change: Vec::new() });
    }
    options.max_steps = before.steps.saturating_mul(STEP_FACTOR).saturating_add(SPARE_STEPS);
    let (whole, report) = after(session, program, pipeline, u64::MAX)?;
    session.verify(&whole)?;
    let mut changed = observe(whole, &options, args, &mut input);
    let Some(mut culprit) = report.last_started.filter(|_| !before.is_same(&changed)) else {
        return Ok(Comparison { before, change: Vec::new() });
    };
    let mut harmless = 0;
    while harmless + 1 < culprit.number {
        let middle = u64::midpoint(harmless, culprit.number);
        let (partial, report) = after(session, program, pipeline, middle)?;
        match observe(partial, &options, args, &mut input) {
            behaviour if before.is_same(&behaviour) => harmless = middle,
            behaviour => (changed, culprit) = (behaviour, report.last_started.expect("a pass has run")),
        }
    }
    let message = format!("the pass `{}` on `{}` changes what the program does", culprit.pass, culprit.subject);
    let streams = [("output", &before.output, &changed.output), ("standard error", &before.errors, &changed.errors)];
    let mut notes: Vec<String> =
        streams.into_iter().filter_map(|(name, old, new)| first_difference(name, old, new)).collect();
    let [old, new] = [&before, &changed].map(|behaviour| behaviour.ending.status());
    notes.extend((old != new).then(|| format!("it ended with status {old}, and now ends with {new}")));
    notes.push(format!("irc-opt -opt-bisect-limit={} with these passes stops after it", culprit.number));
    let mut change = vec![notes.into_iter().fold(Diagnostic::new(Severity::Error, message), Diagnostic::note)];
    if let Ending::Stopped(stopped) = changed.ending {
        change.extend(stopped.messages);
    }
    Ok(Comparison { before, change })
}

fn first_difference(name: &str, old: &[u8], new: &[u8]) -> Option<String> {
    let at = old.iter().zip(new).position(|(one, other)| one != other).unwrap_or(old.len().min(new.len()));
    let start = old[..at]
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |end| end + 1)
        .max(at.saturating_sub(QUOTED_BYTES / 2));
    let quote = |text: &[u8]| match text[start..].split_inclusive(|&byte| byte == b'\n').next() {
        Some(line) => format!("\"{}\"", line[..line.len().min(QUOTED_BYTES)].escape_ascii()),
        None => "missing".into(),
    };
    let line = old[..at].iter().filter(|&&byte| byte == b'\n').count() + 1;
    (old != new).then(|| format!("line {line} of its {name} was {}, and is now {}", quote(old), quote(new)))
}
