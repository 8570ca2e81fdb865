//! z3 as a subprocess, started on the first query and kept for the next.
//!
//! z3 does not look at its clock in every phase, so a query that passes its deadline ends the process.

use std::fmt::{self, Display, Formatter};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::script::Script;
use super::term::{Marks, Sort, Term};
use crate::ir::ApInt;
use crate::leftovers::{self, Listed};

const MEMORY_LIMIT: &str = "-memory:2048";
const END: &str = "end of reply";
/// How long a solver that fails to start gets to say why.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Why the solver could not be used at all.
#[derive(Clone, Debug)]
pub struct SolverError(String);

impl Display for SolverError {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl From<io::Error> for SolverError {
    fn from(error: io::Error) -> SolverError {
        SolverError(match error.kind() {
            io::ErrorKind::NotFound => "proofs need the z3 solver, which is not on the PATH: \
                install it with `apt install z3`, `brew install z3` or `pip install z3-solver`"
                .to_owned(),
            _ => format!("cannot run z3: {error}"),
        })
    }
}

/// What the solver says of one formula.
#[derive(Clone)]
pub enum Answer<T> {
    /// It can hold, with these values for the terms that were asked for.
    Sat(Vec<T>),
    Unsat,
    Unknown(String),
}

struct Process {
    child: Listed<Child>,
    commands: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    /// Each pipe has a thread of its own, so that no write or read can outlast a deadline. `None` if z3 is not ready
    /// by `deadline`.
    fn start(deadline: Instant) -> Result<Option<Process>, SolverError> {
        let mut command = Command::new("z3");
        command
            .args(["-smt2", "-in", MEMORY_LIMIT])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = leftovers::spawn(&mut command)?;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), errors) = streams.expect("the streams are piped");
        let ((commands, pending), (replies, lines)) = (mpsc::channel::<String>(), mpsc::channel());
        let (complain, complaint) = mpsc::channel();
        std::thread::spawn(move || pending.iter().try_for_each(|text| input.write_all(text.as_bytes())));
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| replies.send(line))
        });
        std::thread::spawn(move || complain.send(first_words(errors)));
        let mut process = Process { child, commands, lines };
        match process.ask("", deadline) {
            Ok(_) => Ok(Some(process)),
            Err(reason) if reason == Solver::TIMED_OUT => Ok(None),
            Err(_) => {
                let said = complaint.recv_timeout(LAST_WORDS).ok().filter(|said| !said.is_empty());
                let status = || process.child.try_wait().ok().flatten().map(|status| format!("it ended with {status}"));
                let why = said.or_else(status).unwrap_or_else(|| "it does not answer in SMT-LIB".to_owned());
                Err(SolverError(format!("z3 cannot start: {why}")))
            }
        }
    }

    /// What z3 prints in reply to `commands`, or why it did not reply.
    fn ask(&self, commands: &str, deadline: Instant) -> Result<String, String> {
        let stopped = || "z3 stopped, perhaps for lack of memory".to_owned();
        self.commands.send(format!("{commands}\n(echo \"{END}\")\n")).map_err(|_| stopped())?;
        let mut reply = String::new();
        loop {
            match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) if line.contains(END) => return Ok(reply),
                Ok(line) if line.starts_with("(error") => return Err(format!("z3 gave up: {line}")),
                Ok(line) => reply.extend([&line, "\n"]),
                Err(RecvTimeoutError::Timeout) => return Err(Solver::TIMED_OUT.to_owned()),
                Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
            }
        }
    }

    fn decide(&self, script: &Script, text: &str, deadline: Instant) -> Result<Answer<BigInt>, String> {
        // z3's own limit is what ends it if irc is killed first.
        let limit = deadline.saturating_duration_since(Instant::now()).as_millis().min(u32::MAX as u128 / 2) + 500;
        let commands = format!("(set-option :timeout {limit})(push)\n{text}(check-sat-using {})", tactic(script));
        let answer = match self.ask(&commands, deadline)?.trim() {
            "unsat" => Answer::Unsat,
            "sat" => Answer::Sat(self.values(script.wanted.len(), deadline)?),
            _ => Answer::Unknown("z3 gave up".to_owned()),
        };
        self.ask("(pop)", deadline).map(|_| answer)
    }

    fn values(&self, count: usize, deadline: Instant) -> Result<Vec<BigInt>, String> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let names: Vec<_> = (0..count).map(|index| format!("w{index}")).collect();
        let reply = self.ask(&format!("(get-value ({}))", names.join(" ")), deadline)?;
        let words = reply.split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty());
        let values: Option<Vec<_>> = words.skip(1).step_by(2).map(literal).collect();
        values.filter(|values| values.len() == count).ok_or_else(|| "z3 gave an incomplete model".to_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either call fails only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The start of what `stream` holds, which is read to its end so that its writer never waits.
fn first_words(mut stream: impl Read) -> String {
    const MAX_BYTES: u64 = 1 << 10;
    let mut start = Vec::new();
    // A failure to read only makes the message shorter.
    let _ =
        stream.by_ref().take(MAX_BYTES).read_to_end(&mut start).and_then(|_| io::copy(&mut stream, &mut io::sink()));
    String::from_utf8_lossy(&start).trim().to_owned()
}

fn tactic(script: &Script) -> &'static str {
    let has = |marks| script.formula.has(marks) || script.wanted.iter().any(|term| term.has(marks));
    match (script.quantified || has(Marks::OPAQUE), has(Marks::FLOAT)) {
        (true, _) => "default",
        (false, true) => "qffpbv",
        (false, false) => "qfbv",
    }
}

fn literal(word: &str) -> Option<BigInt> {
    match word.as_bytes() {
        b"true" => Some(1.into()),
        b"false" => Some(0.into()),
        [b'#', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
        [b'#', b'b', digits @ ..] => BigInt::parse_bytes(digits, 2),
        _ => None,
    }
}

/// One solver process, and the answers it has given.
#[derive(Default)]
pub struct Solver {
    process: Option<Process>,
    /// The lanes of a vector tend to ask the same question.
    answers: HashMap<String, Answer<BigInt>>,
}

impl Solver {
    pub(super) const TIMED_OUT: &str = "the solver ran out of time";

    /// Drops the remembered answers, keeping the process.
    pub fn forget(&mut self) {
        self.answers.clear();
    }

    pub(super) fn check<'t>(
        &mut self,
        script: &Script<'_, 't>,
        deadline: Instant,
    ) -> Result<Answer<Term<'t>>, SolverError> {
        if script.formula.as_bool() == Some(false) {
            return Ok(Answer::Unsat);
        }
        let terms = script.formula.terms;
        let constant = |(value, term): (BigInt, &Term)| match term.sort() {
            Sort::Bool => terms.bool(value.bit(0)),
            _ => terms.constant(ApInt::from_big(term.width(), &value)),
        };
        Ok(match self.answer(script, deadline)? {
            Answer::Sat(values) => Answer::Sat(values.into_iter().zip(script.wanted).map(constant).collect()),
            Answer::Unsat => Answer::Unsat,
            Answer::Unknown(reason) => Answer::Unknown(reason),
        })
    }

    fn answer(&mut self, script: &Script, deadline: Instant) -> Result<Answer<BigInt>, SolverError> {
        let text = script.to_string();
        if let Some(answer) = self.answers.get(&text) {
            return Ok(answer.clone());
        }
        if Instant::now() >= deadline {
            return Ok(Answer::Unknown(Solver::TIMED_OUT.to_owned()));
        }
        if self.process.is_none() {
            self.process = Process::start(deadline)?;
        }
        let Some(process) = self.process.take() else { return Ok(Answer::Unknown(Solver::TIMED_OUT.to_owned())) };
        let answer = match process.decide(script, &text, deadline) {
            Ok(answer) => answer,
            Err(reason) => return Ok(Answer::Unknown(reason)),
        };
        self.process = Some(process);
        self.answers.insert(text, answer.clone());
        Ok(answer)
    }
}
