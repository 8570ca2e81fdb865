//! What the tools share: reading an input, running each function through its steps, and writing the result.

mod assemble;
mod batch;
mod compile;
mod debug;
mod describe;
mod input;
mod load;
mod optimize;
mod output;
mod prove;
mod session;

use crate::diagnostic::Locate;
use crate::workers::run_jobs;
pub use compile::{Blame, Compiled, compile};
pub(crate) use debug::is_debug_fault;
pub use input::{decode_source, is_same_file, is_standard_stream, read_source};
pub use optimize::{optimize, optimize_to_text};
pub(crate) use output::folder;
pub use output::{write_module, write_output};
pub use prove::{ProofOptions, parse_seconds, prove_files, prove_folds};
pub use session::{Checks, Log, Refused, Session};

pub use crate::diagnostic::{
    Colors, Diagnostic, Format, Policy, Severity, Source, Sources, Span, Timer, Warning, print_to_stderr, report,
    report_in,
};
pub use crate::ir::Release;
pub use crate::link::Mode;
pub use crate::program::Program;
pub use crate::text::nearest;

/// The run cannot go on, and standard error already says why.
#[derive(Debug)]
pub struct Stop;

impl From<Stop> for std::process::ExitCode {
    fn from(Stop: Stop) -> Self {
        Self::FAILURE
    }
}

/// Prints an error that has no place in the input.
pub fn fail(message: impl Into<String>) -> Stop {
    fail_in(&Source::default(), &[Diagnostic::new(Severity::Error, message)])
}

/// Prints errors about `source`.
pub fn fail_in(source: &impl Locate, diagnostics: &[Diagnostic]) -> Stop {
    report(source, diagnostics);
    Stop
}

/// The system's words for `error`, without its number.
pub(crate) fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
