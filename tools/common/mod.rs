//! What every tool's `main` shares: the allocator, LLVM's flag spellings, shell completions, signals and exit codes.
//!
//! A tool declares its flags with clap, under their long names, and `main` is `common::run(work)`.

mod allocator;
#[allow(dead_code, reason = "not every tool reads IR")]
pub mod checks;
mod response;
mod signals;
mod spelling;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{Arg, Parser};
use clap_complete::Shell;
use irc::internal::driver::{Format, write_output};

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

/// The status that clap gives for the flags that it can check itself.
pub const WRONG_FLAGS: u8 = 2;

/// The program's name and its arguments, with those of any response files.
pub fn command_line() -> Result<Vec<OsString>, ExitCode> {
    response::expand(std::env::args_os()).map_err(|_| WRONG_FLAGS.into())
}

/// Parses the command line and calls `work`, which fails with a `Stop` (status 1) or with a status of its own.
/// Wrong flags exit with 2.
pub fn run<Flags: Parser, Failure: Into<ExitCode>>(work: impl FnOnce(Flags) -> Result<(), Failure>) -> ExitCode {
    command_line().map_or_else(|status| status, |words| run_on(words.into_iter(), work))
}

/// Like [`run`], with `words` as the command line.
pub fn run_on<Flags: Parser, Failure: Into<ExitCode>>(
    words: impl Iterator<Item = OsString>,
    work: impl FnOnce(Flags) -> Result<(), Failure>,
) -> ExitCode {
    // A large block that is freed is soon wanted again, and the system would have to clear its pages anew.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, i32::MAX.into());
    irc::internal::leftovers::before_first(signals::catch);
    let mut command = Flags::command().version(env!("CARGO_PKG_VERSION")).args_override_self(true).arg(
        Arg::new("completions")
            .long("completions")
            .value_name("SHELL")
            .value_parser(clap::value_parser!(Shell))
            .exclusive(true)
            .help_heading(None::<&str>)
            .help("Print a script that completes this tool's flags in SHELL"),
    );
    command = command.arg(
        Arg::new("message-format")
            .long("message-format")
            .value_name("FORMAT")
            .value_parser(clap::value_parser!(Format))
            .help_heading("Messages")
            .help("How to print errors and warnings [default: human]"),
    );
    command.build();
    let words = spelling::for_clap(&command, words);
    let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
    matches.get_one::<Format>("message-format").copied().unwrap_or_default().choose();
    let result = match matches.get_one::<Shell>("completions") {
        Some(&shell) => {
            let (name, mut script) = (command.get_name().to_owned(), Vec::new());
            clap_complete::generate(shell, &mut command, name, &mut script);
            write_output(Path::new("-"), &[script]).map_err(ExitCode::from)
        }
        None => {
            let flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.format(&mut command).exit());
            work(flags).map_err(Into::into)
        }
    };
    signals::end_if_caught();
    // Otherwise free pages go back to the system piece by piece, just before it takes them all.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    result.err().unwrap_or(ExitCode::SUCCESS)
}
