//! irc-link: joins modules into one.

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use irc::internal::driver::{Mode, Session, Stop, write_module};

use crate::common;

const EXAMPLES: &str = "\
Examples:
  irc-link a.ll b.ll -o all.ll
  irc-link main.ll library.ll -only-needed -internalize    Take what main.ll needs, and keep it private
  irc-link program.ll -override mocks.ll                   Replace some of its functions

Exit status: 0 on success, 1 if the input is wrong, 2 if the flags are.";

/// Link modules of textual LLVM IR into one
#[derive(Parser)]
#[command(name = "irc-link", after_help = EXAMPLES)]
struct Flags {
    /// The modules to link, in order; - is standard input
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Where to write the result
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write text, as irc-link always does
    #[arg(short = 'S')]
    _text: bool,
    /// Write to a terminal too, as irc-link always does
    #[arg(short = 'f', hide = true)]
    _force: bool,
    /// Make internal what the modules after the first define
    #[arg(long)]
    internalize: bool,
    /// Take from the modules after the first only what is declared before them
    #[arg(long)]
    only_needed: bool,
    /// Link FILE last, and let its definitions replace the others
    #[arg(long = "override", value_name = "FILE")]
    overrides: Vec<PathBuf>,
    /// Show where the time went
    #[arg(long)]
    time_passes: bool,
    /// Use at most N threads [default: one per core]
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    threads: usize,
    #[command(flatten)]
    checks: common::checks::CheckFlags,
}

pub fn main(words: impl Iterator<Item = OsString>) -> ExitCode {
    common::run_on(words, |flags: Flags| {
        Session::run(flags.threads, flags.time_passes, |session| work(&flags, session))
    })
}

fn work(flags: &Flags, session: &mut Session) -> Result<(), Stop> {
    session.checks = flags.checks.checks();
    // As in llvm-link, the first file of each list is taken whole.
    let lists = [(&flags.inputs, false), (&flags.overrides, true)];
    let files = lists.into_iter().flat_map(|(paths, overrides)| {
        paths.iter().enumerate().map(move |(index, path)| {
            let (only_needed, internalizes) = (flags.only_needed && index > 0, flags.internalize && index > 0);
            (&**path, Mode { overrides, only_needed, internalizes, keeps_all: false })
        })
    });
    // Freeing a large module takes time, and the process is about to end.
    let program = ManuallyDrop::new(session.load_and_link(&files.collect::<Vec<_>>())?);
    let text = ManuallyDrop::new(program.print(flags.threads));
    session.log.timer.lap("print");
    write_module(&flags.output, &text)
}
