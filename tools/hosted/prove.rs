//! irc-prove: decides whether one function refines another.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use irc::internal::driver::{ProofOptions, Session, Stop, parse_seconds, prove_files};

use crate::common;

const WRONG: u8 = 1;
const CANNOT_CHECK: u8 = 2;
const UNKNOWN: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  irc-prove fold.ll               Does @tgt refine @src?
  irc-prove before.ll after.ll    Does each function refine the earlier one of its name?

Exit status: 0 if all is proved, 1 if a pair is wrong, 2 if the input is invalid or z3 cannot start,
3 if a verdict is unknown.";

/// Prove that one function refines another, or show an input on which it does not
#[derive(Parser)]
#[command(name = "irc-prove", after_help = EXAMPLES)]
struct Flags {
    /// A module that defines pairs such as @src and @tgt, or the module before a change
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The module after the change
    after: Option<PathBuf>,
    /// Give up on a pair of functions after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "20")]
    timeout: Duration,
    /// Assume that no argument is undef; one can still be poison
    #[arg(long)]
    disable_undef_input: bool,
    /// Use at most N solvers at once [default: one per core]
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    threads: usize,
    #[command(flatten)]
    checks: common::checks::CheckFlags,
}

pub fn main(words: impl Iterator<Item = OsString>) -> ExitCode {
    common::run_on(words, |flags: Flags| {
        let options = ProofOptions {
            time_limit: flags.timeout,
            undef_inputs: !flags.disable_undef_input,
            threads: flags.threads,
        };
        let mut session = Session { checks: flags.checks.checks(), ..Session::new(flags.threads) };
        match prove_files(&mut session, &flags.input, flags.after.as_deref(), options) {
            Err(Stop) => Err(CANNOT_CHECK),
            Ok(tally) if tally.wrong > 0 => Err(WRONG),
            Ok(tally) if tally.unknown > 0 => Err(UNKNOWN),
            Ok(_) => Ok(()),
        }
    })
}
