//! irc-opt: verifies a module, runs passes over it and prints it.

#[expect(dead_code, reason = "the command line may be another tool's, so it is read first")]
mod common;
mod hosted;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Parser};
use irc::internal::driver::{
    ProofOptions, Session, Stop, fail, optimize_to_text, parse_seconds, print_to_stderr, prove_folds, report,
    write_module, write_output,
};
use irc::internal::opt::{Fold, Options, PASSES, Pass, Pipeline, Printing, verify_function};

const EXAMPLES: &str = "\
Examples:
  irc-opt file.ll                      Verify, fold casts and print
  irc-opt -passes=verify file.ll       Only verify and print
  irc-opt -O2 file.ll -o fast.ll       Optimise
  irc-opt -mem2reg -dce < file.ll      Run the named passes in order
  irc-opt --explain -disable-output file.ll

Exit status: 0 on success, 1 if the input is wrong, 2 if the flags are.";

/// Verify a module of textual LLVM IR, fold its casts or optimise it, and print it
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
    /// Write to a terminal too, as irc-opt always does
    #[arg(short = 'f', hide = true)]
    _force: bool,
    /// Choose between opt's two pass managers, whose spellings irc-opt both takes
    #[arg(long = "enable-new-pm", hide = true)]
    _new_manager: bool,
    /// Skip opt's verifier; irc-opt always verifies
    #[arg(long = "disable-verify", hide = true)]
    _no_verifier: bool,
    /// Write no module
    #[arg(long)]
    disable_output: bool,
    /// First add debug information that describes the IR itself, if it has none
    #[arg(short = 'g')]
    describe: bool,
    /// Optimise for this target, in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// Use this data layout, in place of the module's
    #[arg(long, value_name = "LAYOUT")]
    data_layout: Option<String>,
    /// The names that `internalize` leaves visible, besides `main`
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    internalize_public_api_list: Vec<String>,
    /// Print the IR after each pass
    #[arg(long)]
    print_after_all: bool,
    /// Print the IR after each pass that changes it
    #[arg(long, conflicts_with = "print_after_all")]
    print_changed: bool,
    /// Number each pass on each function, and run only the first N; -1 runs all
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    opt_bisect_limit: Option<i64>,
    /// Verify after each pass
    #[arg(long)]
    verify_each: bool,
    /// Show each fold, and what was inlined or moved, on the source lines that it came from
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
    #[command(flatten)]
    checks: common::checks::CheckFlags,
}

/// What `-O`, `-passes` and the flags that are named after passes ask for, in the order in which they were given.
struct Passes(Pipeline);

/// The passes whose names can be flags.
fn bare_passes() -> impl Iterator<Item = &'static Pass> {
    PASSES.iter().filter(|pass| !pass.name.contains('<'))
}

impl Args for Passes {
    fn augment_args(command: Command) -> Command {
        let level = Arg::new("level")
            .short('O')
            .value_name("LEVEL")
            .value_parser(["0", "1", "2", "3", "s", "z"])
            .help("0 only verifies, 1 is quick, 2 and 3 optimise fully, and s and z keep the code small");
        let list = Arg::new("passes")
            .short('p')
            .long("passes")
            .value_name("LIST")
            .value_parser(|list: &str| Pipeline::parse(list).map(|_| list.to_owned()))
            .help("The passes to run, with commas between them [default: fold-casts]");
        let bare = bare_passes().map(|pass| {
            let flag = Arg::new(pass.name).long(pass.name).aliases(pass.spellings());
            flag.num_args(0).default_missing_value(pass.name).help(pass.summary)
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
        for flag in ["level", "passes"].into_iter().chain(bare_passes().map(|pass| pass.name)) {
            let values = matches.get_many::<String>(flag).into_iter().flatten();
            let lists = values.map(|value| if flag == "level" { format!("default<O{value}>") } else { value.clone() });
            given.extend(matches.indices_of(flag).into_iter().flatten().zip(lists));
        }
        given.sort();
        let lists = given.iter().map(|(_, list)| list.as_str()).filter(|list| !list.trim().is_empty());
        let list = (!given.is_empty()).then(|| lists.collect::<Vec<_>>().join(","));
        Ok(Passes(list.map_or_else(Pipeline::default, |list| Pipeline::parse(&list).expect("clap checked each part"))))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Passes::from_arg_matches(matches).map(|passes| *self = passes)
    }
}

fn main() -> ExitCode {
    let words = match common::command_line() {
        Ok(words) => words,
        Err(status) => return status,
    };
    hosted::run(&words).unwrap_or_else(|| {
        common::run_on(words.into_iter(), |flags: Flags| {
            Session::run(flags.threads, flags.time_passes, |session| work(&flags, session))
        })
    })
}

fn work(flags: &Flags, session: &mut Session) -> Result<(), Stop> {
    session.checks = flags.checks.checks();
    session.assume_triple(flags.mtriple.as_deref());
    let mut passes = flags.passes.0.clone();
    // Passes are numbered as they start, which only one thread does in a fixed order.
    session.threads = if flags.opt_bisect_limit.is_some() { 1 } else { flags.threads };
    passes.options = Options {
        verifier: flags.verify_each.then_some(verify_function),
        record_folds: flags.explain || flags.prove,
        keep_remarks: flags.explain,
        keep_counts: flags.stats,
        printing: match () {
            _ if flags.print_after_all => Printing::Always,
            _ if flags.print_changed => Printing::IfChanged,
            _ => Printing::Never,
        },
        bisect_limit: flags.opt_bisect_limit.map(|limit| limit.try_into().unwrap_or(u64::MAX)),
        public_names: flags.internalize_public_api_list.clone(),
        threads: session.threads,
        ..Options::default()
    };
    // Freeing a large module takes time, and the process is about to end.
    let mut program = ManuallyDrop::new(session.load(&flags.inputs)?);
    program.module.set_target(flags.mtriple.as_deref(), flags.data_layout.as_deref()).map_err(fail)?;
    if flags.describe {
        let described = session.describe(&mut program);
        session.report(described)?;
    }
    let result = optimize_to_text(session, &mut program, &passes, !flags.disable_output);
    let (program, text, done) = &*ManuallyDrop::new(session.report(result)?);
    print_to_stderr(&done.text);
    if flags.explain {
        report(&program.sources, &done.folds.iter().map(Fold::explanation).collect::<Vec<_>>());
        report(&program.sources, &done.remarks);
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
