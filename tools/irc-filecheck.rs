//! irc-filecheck: matches text against the CHECK lines of a test.

mod common;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use irc::internal::driver::{Stop, fail, fail_in, print_to_stderr, read_source, report};
use irc::internal::filecheck::{Checks, Options};

/// As in FileCheck, 1 is kept for a mismatch.
const CANNOT_CHECK: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  irc-opt test.ll | irc-filecheck test.ll
  irc-llc -march=mips32 < test.ll | irc-filecheck test.ll --check-prefixes=CHECK,MIPS
  irc-filecheck expected.txt --input-file output.txt --match-full-lines

Exit status: 0 if the input matches, 1 if it does not, 2 if the flags or the check file are wrong.";

/// Match text against the CHECK lines of a file, as LLVM's FileCheck does
#[derive(Parser)]
#[command(name = "irc-filecheck", after_help = EXAMPLES)]
struct Flags {
    /// The file that holds the CHECK lines
    #[arg(required = true)]
    check_file: Option<PathBuf>,
    /// The text to check
    #[arg(long, value_name = "FILE", default_value = "-")]
    input_file: PathBuf,
    /// The words that start a directive
    #[arg(
        long,
        visible_alias = "check-prefix",
        value_name = "PREFIXES",
        value_delimiter = ',',
        default_value = "CHECK"
    )]
    check_prefixes: Vec<String>,
    /// The words that turn the rest of a line into a comment
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',', default_value = "COM,RUN")]
    comment_prefixes: Vec<String>,
    /// Forbid PATTERN everywhere but in the matches
    #[arg(long, value_name = "PATTERN")]
    implicit_check_not: Vec<String>,
    /// Define a variable; #NAME=VALUE defines a number
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    definitions: Vec<String>,
    /// Accept an empty input
    #[arg(long)]
    allow_empty: bool,
    /// Accept a prefix that no directive uses
    #[arg(long)]
    allow_unused_prefixes: bool,
    /// Forget variables at each label, except those whose names start with $
    #[arg(long)]
    enable_var_scope: bool,
    /// Compare without regard to case
    #[arg(long)]
    ignore_case: bool,
    /// Make each pattern match a whole line
    #[arg(long)]
    match_full_lines: bool,
    /// Do not treat runs of spaces and tabs as one space
    #[arg(long)]
    strict_whitespace: bool,
    /// When to print the input with line numbers
    #[arg(long, value_name = "WHEN", value_parser = ["never", "fail", "always"], default_value = "never")]
    dump_input: String,
}

fn main() -> ExitCode {
    common::run(|flags| match matches(flags) {
        Ok(true) => Ok(()),
        Ok(false) => Err(ExitCode::FAILURE),
        Err(Stop) => Err(ExitCode::from(CANNOT_CHECK)),
    })
}

fn matches(flags: Flags) -> Result<bool, Stop> {
    let options = Options {
        check_prefixes: flags.check_prefixes,
        comment_prefixes: flags.comment_prefixes,
        implicit_check_not: flags.implicit_check_not,
        definitions: flags.definitions,
        allow_unused_prefixes: flags.allow_unused_prefixes,
        enable_var_scope: flags.enable_var_scope,
        ignore_case: flags.ignore_case,
        match_full_lines: flags.match_full_lines,
        strict_whitespace: flags.strict_whitespace,
    };
    let file = read_source(&flags.check_file.expect("clap requires a check file"))?;
    let checks = Checks::parse(&file, &options).map_err(|error| fail_in(&file, &[error]))?;
    let input = read_source(&flags.input_file)?;
    if input.bytes().is_empty() && !flags.allow_empty {
        return Err(fail(format!("{} is empty; pass --allow-empty if it should be", input.name())));
    }
    let (input, mismatches) = checks.run(&input);
    let is_match = mismatches.is_empty();
    for mismatch in mismatches {
        report(&file, &[mismatch.directive]);
        report(&input, &[mismatch.input]);
    }
    if flags.dump_input == "always" || (flags.dump_input == "fail" && !is_match) {
        let text = String::from_utf8_lossy(input.bytes());
        print_to_stderr(
            &text.lines().zip(1..).map(|(line, number)| format!("{number:6}: {line}\n")).collect::<String>(),
        );
    }
    Ok(is_match)
}
