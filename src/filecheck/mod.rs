//! Matches text against the `CHECK` lines of a test, by the rules of LLVM's FileCheck.
//!
//! It is stricter in one way: a line that looks like a mistyped directive is an error, not a comment.

mod directive;
mod ere;
mod matcher;
mod numeric;
mod pattern;
mod typo;

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Severity, Source};
use directive::Directive;
pub use matcher::Mismatch;
use numeric::Number;

/// How to read the check file and compare. The fields are FileCheck's flags of the same names.
#[derive(Default)]
pub struct Options {
    pub check_prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
    pub implicit_check_not: Vec<String>,
    /// `NAME=text` or `#NAME=expression`.
    pub definitions: Vec<String>,
    pub allow_unused_prefixes: bool,
    pub enable_var_scope: bool,
    pub ignore_case: bool,
    pub match_full_lines: bool,
    pub strict_whitespace: bool,
}

/// The values of `[[NAME]]` and `[[#NAME]]`.
#[derive(Clone, Default)]
struct Variables {
    texts: HashMap<String, String>,
    numbers: HashMap<String, Number>,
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
        let mut predefined = Variables::default();
        for definition in &options.definitions {
            predefined.define(definition).map_err(|why| in_flag(&format!("-D{definition}"), why))?;
        }
        let implicit = options.implicit_check_not.iter().map(|text| Directive::implicit_not(text, options));
        let implicit_nots = implicit.collect::<Result<_, _>>().map_err(|why| in_flag("--implicit-check-not", why))?;
        Ok(Checks { options, directives: directive::scan(file, options)?, implicit_nots, predefined })
    }

    /// Matches `input`. Returns it as it was compared, which is what the mismatches point into, and the first
    /// mismatch of each block between labels.
    pub fn run(&self, input: &Source) -> (Source, Vec<Mismatch>) {
        let text = canonical(input.bytes(), self.options);
        let mismatches = matcher::run(self, &text);
        (Source::new(input.name(), text), mismatches)
    }
}

impl Variables {
    fn define(&mut self, definition: &str) -> Result<(), String> {
        let (name, value) = definition.split_once('=').ok_or("expected `NAME=VALUE`")?;
        if let Some(name) = name.strip_prefix('#') {
            let block = numeric::Block::parse(&format!("{name}:{value}"), 0)?;
            let number = block.evaluate(self)?.ok_or("expected a number after `=`")?;
            self.numbers.extend(block.defines.map(|name| (name, number)));
        } else {
            self.texts.insert(pattern::variable_name(name)?, value.to_owned());
        }
        Ok(())
    }

    /// Forgets all but the variables whose names start with `$`.
    fn leave_scope(&mut self) {
        self.texts.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}

/// `bytes` with LF line ends, and one space for each run of spaces and tabs unless whitespace is strict.
fn canonical(bytes: &[u8], options: &Options) -> String {
    let mut text = String::with_capacity(bytes.len());
    for character in String::from_utf8_lossy(bytes).replace("\r\n", "\n").chars() {
        match character {
            ' ' | '\t' if !options.strict_whitespace && text.ends_with(' ') => {}
            '\t' if !options.strict_whitespace => text.push(' '),
            _ => text.push(character),
        }
    }
    text
}
