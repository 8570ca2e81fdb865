//! Matches text against the `CHECK` lines of a test, by the rules of LLVM's FileCheck.
//!
//! It is stricter in one way: a line that looks like a mistyped directive is an error, not a comment.

mod directive;
mod dump;
mod ere;
mod matcher;
mod numeric;
mod pattern;
mod regex;
mod typo;
mod variables;

use crate::diagnostic::{Diagnostic, Severity, Source};
use directive::Directive;
pub use dump::{Filter, LEGEND, dump};
pub use matcher::{Event, Outcome};
use variables::{Names, Variables};

/// How to read the check file and compare. The fields are FileCheck's flags of the same names.
#[derive(Default)]
pub struct Options {
    /// Empty for the usual `CHECK`.
    pub check_prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
    pub implicit_check_not: Vec<Vec<u8>>,
    /// `NAME=text` or `#NAME=expression`.
    pub definitions: Vec<Vec<u8>>,
    pub allow_deprecated_dag_overlap: bool,
    pub allow_unused_prefixes: bool,
    pub enable_var_scope: bool,
    pub ignore_case: bool,
    pub match_full_lines: bool,
    pub strict_whitespace: bool,
    /// 1 for `-v`, 2 for `-vv`.
    pub verbosity: u8,
}

/// The directives of one check file.
pub struct Checks<'a> {
    options: &'a Options,
    directives: Vec<Directive>,
    /// They stand between every two matches.
    implicit_nots: Vec<Directive>,
    predefined: Variables,
}

impl<'a> Checks<'a> {
    pub fn parse(file: &Source, options: &'a Options) -> Result<Checks<'a>, Diagnostic> {
        let in_flag = |flag: &str, why: String| Diagnostic::new(Severity::Error, format!("in {flag}: {why}"));
        let (mut predefined, mut names) = (Variables::default(), Names::default());
        for definition in &options.definitions {
            let flag = format!("-D{}", String::from_utf8_lossy(definition));
            predefined.define(definition, &mut names).map_err(|why| in_flag(&flag, why))?;
        }
        let implicit = options.implicit_check_not.iter().map(|text| Directive::implicit_not(text, options, &mut names));
        let implicit_nots = implicit.collect::<Result<_, _>>().map_err(|why| in_flag("--implicit-check-not", why))?;
        Ok(Checks { options, directives: directive::scan(file, options, &mut names)?, implicit_nots, predefined })
    }

    /// Matches `input`. Returns it as it was compared, which is what the events point into. The events are the first
    /// error of each block between labels, and as much else as the verbosity asks for.
    pub fn run(&self, input: &Source) -> (Source, Vec<Event>) {
        let text = canonical(input.bytes(), self.options);
        let events = matcher::run(self, &text);
        (Source::new(input.name(), text), events)
    }
}

/// `bytes` with LF for CRLF, and one space for each run of spaces and tabs unless whitespace is strict.
fn canonical(bytes: &[u8], options: &Options) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\r' if bytes.get(index + 1) == Some(&b'\n') => {}
            b' ' | b'\t' if !options.strict_whitespace && text.ends_with(b" ") => {}
            b'\t' if !options.strict_whitespace => text.push(b' '),
            _ => text.push(byte),
        }
    }
    text
}

fn split_once<'a>(text: &'a [u8], separator: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    memchr::memmem::find(text, separator).map(|at| (&text[..at], &text[at + separator.len()..]))
}
