//! Spots words that were meant as directives. Left alone, each would be a check that cannot fail.
//!
//! A check file may serve several prefixes, such as `CHECK` and `CHECK-O2`, so a word is never a typo if some `RUN`
//! line of the file names it.

use std::collections::HashSet;

use strsim::osa_distance;

use super::directive::{SUFFIXES, USUAL_PREFIX, Word, kind_of};
use crate::diagnostic::Diagnostic;

pub struct Finder<'a> {
    prefixes: &'a [String],
    /// The words of the file's `RUN` lines.
    run_words: HashSet<&'a str>,
}

impl<'a> Finder<'a> {
    pub fn new(prefixes: &'a [String], run_words: impl Iterator<Item = &'a str>) -> Finder<'a> {
        Finder { prefixes, run_words: run_words.collect() }
    }

    /// Refuses `word`, which is not a directive, if it looks like one.
    pub fn check(&self, word: &Word) -> Result<(), Diagnostic> {
        let Some(advice) = self.prefixes.iter().find_map(|prefix| self.advice(word, prefix)) else {
            return Ok(());
        };
        Err(Diagnostic::error(word.span, format!("`{}` looks like a mistyped directive", word.text)).note(advice))
    }

    fn advice(&self, word: &Word, prefix: &str) -> Option<String> {
        if kind_of(word.text, prefix).is_some() {
            // Another prefix, such as `X86`, may well start a sentence.
            let is_telling = word.text != prefix || prefix == USUAL_PREFIX;
            return (word.is_first && is_telling)
                .then(|| "a directive ends in a colon, with no space before it".into());
        }
        if !word.rest.starts_with(b":") || self.is_other_prefix(word.text) {
            return None;
        }
        let upper = word.text.to_ascii_uppercase();
        if kind_of(&upper, prefix).is_some() && is_telling_in_any_case(word, prefix) {
            return Some(format!("did you mean `{upper}:`?"));
        }
        match word.text.strip_prefix(prefix).and_then(|rest| rest.strip_prefix(['-', '_'])) {
            Some(suffix) => self.advice_on_suffix(prefix, suffix),
            None => {
                let head = word.text.split('-').next()?;
                let is_near = !head.starts_with(prefix) && head.len() <= 6 && osa_distance(head, prefix) == 1;
                (prefix == USUAL_PREFIX && is_near)
                    .then(|| format!("did you mean `{}:`?", word.text.replace(head, prefix)))
            }
        }
    }

    fn advice_on_suffix(&self, prefix: &str, suffix: &str) -> Option<String> {
        let upper = suffix.to_ascii_uppercase();
        if upper.starts_with("COUNT") {
            return Some(format!("a count is written `{prefix}-COUNT-3:`, with a number from 1 up"));
        }
        let is_near = |name: &str| upper.len() <= 6 && osa_distance(&upper, name) <= 1;
        if let Some((name, _)) = SUFFIXES.iter().find(|(name, _)| is_near(name)) {
            return Some(format!("did you mean `{prefix}-{name}:`?"));
        }
        let is_double = upper.split('-').all(|part| SUFFIXES.iter().any(|(name, _)| *name == part));
        (is_double || (prefix == USUAL_PREFIX && !self.run_words.is_empty())).then(|| {
            "the suffixes are -NEXT, -SAME, -EMPTY, -NOT, -DAG, -LABEL and -COUNT-n, one to a directive".into()
        })
    }

    fn is_other_prefix(&self, word: &str) -> bool {
        let dashes = word.rmatch_indices('-').take(2).map(|(index, _)| &word[..index]);
        dashes.chain([word]).any(|prefix| self.run_words.contains(prefix) && kind_of(word, prefix).is_some())
    }
}

/// Whether `word`, a directive but for its case, is neither a label such as `check:` nor prose such as `; x86: ...`.
fn is_telling_in_any_case(word: &Word, prefix: &str) -> bool {
    let capitals = word.text.bytes().filter(u8::is_ascii_uppercase).count();
    let is_unusual = prefix == USUAL_PREFIX || word.text.len() > prefix.len();
    word.is_first && (capitals > 1 || is_unusual && !word.starts_line)
}
