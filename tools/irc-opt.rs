//! irc-opt: verifies a module, runs passes over it and prints it.

mod common;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Parser};
use irc::internal::driver::{
    ProofOptions, Session, Stop, optimize_to_text, parse_seconds, print_to_stderr, prove_folds, report, write_module,
    write_output,
};
use irc::internal::opt::{Fold, PASSES, Pipeline, verify_function};

const EXAMPLES: &str = "\
Examples:
  irc-opt file.ll                      Verify, fold casts and print
  irc-opt -passes=verify file.ll       Only verify and print
  irc-opt -O2 file.ll -o tidy.ll       Clean up after a front end, and fold
  irc-opt -mem2reg -dce < file.ll      Run the named passes in order
  irc-opt --explain -disable-output file.ll

Exit status: 0 on success, 1 if the input is wrong, 2 if the flags are.";

/// Verify a module of textual LLVM IR, fold its casts and print it
#[derive(Parser)]
#[command(name = "irc-opt", after_help = EXAMPLES)]
struct Flags {
    /// The module to read; several are linked first
    #[arg(default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Where to write it
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write text, as irc-opt always does
    #[arg(short = 'S')]
    _text: bool,
    /// Write no module
    #[arg(long)]
    disable_output: bool,
    /// Verify after each pass
    #[arg(long)]
    verify_each: bool,
    /// Show each fold on the source lines that it came from
    #[arg(long)]
    explain: bool,
    /// Prove each fold with z3, and fail if one is wrong
    #[arg(long)]
    prove: bool,
    /// With --prove, give up on a fold after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "10", requires = "prove")]
    prove_timeout: Duration,
    /// Count what each pass did
    #[arg(long)]
    stats: bool,
    /// Show where the time went
    #[arg(long)]
    time_passes: bool,
    /// Use at most N threads [default: one per core]
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    threads: usize,
    #[command(flatten)]
    passes: Passes,
}

/// What `-O`, `-passes` and the flags that are named after passes ask for, in the order in which they were given.
struct Passes(Pipeline);

impl Args for Passes {
    fn augment_args(command: Command) -> Command {
        let level = Arg::new("level")
            .short('O')
            .value_name("LEVEL")
            .value_parser(["0", "1", "2", "3", "s", "z"])
            .help("0 only verifies; the other levels run one fixed list of passes");
        let list = Arg::new("passes")
            .short('p')
            .long("passes")
            .value_name("LIST")
            .value_parser(|list: &str| Pipeline::parse(list).map(|_| list.to_owned()))
            .help("The passes to run, with commas between them [default: instcombine]");
        let bare = PASSES.iter().map(|pass| {
            Arg::new(pass.name).long(pass.name).num_args(0).default_missing_value(pass.name).help(pass.summary)
        });
        command.args(
            [level, list].into_iter().chain(bare).map(|flag| flag.action(ArgAction::Append).help_heading("Passes")),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Passes::augment_args(command)
    }
}

impl FromArgMatches for Passes {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Passes, clap::Error> {
        let mut given = Vec::new();
        for flag in ["level", "passes"].into_iter().chain(PASSES.iter().map(|pass| pass.name)) {
            let values = matches.get_many::<String>(flag).into_iter().flatten();
            let lists = values.map(|value| if flag == "level" { format!("default<O{value}>") } else { value.clone() });
            given.extend(matches.indices_of(flag).into_iter().flatten().zip(lists));
        }
        given.sort();
        let list = given.into_iter().map(|(_, list)| list).reduce(|all, next| all + "," + &next);
        Ok(Passes(list.map_or_else(Pipeline::default, |list| Pipeline::parse(&list).expect("clap checked each part"))))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Passes::from_arg_matches(matches).map(|passes| *self = passes)
    }
}

fn main() -> ExitCode {
    common::run(|flags: Flags| Session::run(flags.threads, flags.time_passes, |session| work(&flags, session)))
}

fn work(flags: &Flags, session: &mut Session) -> Result<(), Stop> {
    let mut passes = flags.passes.0.clone();
    passes.verifier = flags.verify_each.then_some(verify_function);
    passes.record_folds = flags.explain || flags.prove;
    passes.keep_counts = flags.stats;
    // Freeing a large module takes time, and the process is about to end.
    let mut program = ManuallyDrop::new(session.load(&flags.inputs)?);
    let result = optimize_to_text(session, &mut program, &passes, !flags.disable_output);
    let (program, text, done) = &*ManuallyDrop::new(session.report(result)?);
    if flags.explain {
        report(&program.sources, &done.folds.iter().map(Fold::explanation).collect::<Vec<_>>());
    }
    if flags.prove {
        let options = ProofOptions { time_limit: flags.prove_timeout, undef_inputs: true, threads: flags.threads };
        prove_folds(program, &done.folds, options)?;
        session.log.timer.lap("prove the folds");
    }
    for (name, text) in &done.files {
        print_to_stderr(&format!("Writing '{name}'...\n"));
        write_output(Path::new(name), &[text])?;
    }
    if flags.stats {
        print_to_stderr(&done.statistics());
    }
    text.iter().try_for_each(|text| write_module(&flags.output, text))
}
