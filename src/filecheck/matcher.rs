//! Walks the directives and the input together. Labels are found first, and cut the input into blocks.

use std::ops::Range;

use super::directive::{Directive, Kind};
use super::{Checks, Variables};
use crate::diagnostic::{Diagnostic, Severity, Span};

/// How many lines are searched for the one that a failed pattern may have meant.
const NEARBY_LINES: usize = 200;

/// A directive that failed.
pub struct Mismatch {
    /// It points into the check file.
    pub directive: Diagnostic,
    /// It points into the input.
    pub input: Diagnostic,
}

struct Matcher<'a> {
    checks: &'a Checks<'a>,
    text: &'a str,
    variables: Variables,
    /// What is left of the current block.
    rest: Range<usize>,
}

pub fn run(checks: &Checks, text: &str) -> Vec<Mismatch> {
    let mut matcher = Matcher { checks, text, variables: checks.predefined.clone(), rest: 0..0 };
    let mut mismatches = Vec::new();
    let mut directives = &checks.directives[..];
    while let Some(label) = directives.iter().position(|directive| directive.kind == Kind::Label) {
        let start = matcher.rest.end;
        match matcher.expect(&directives[label], start..text.len()) {
            Ok(found) => matcher.rest = start..found.end,
            Err(mismatch) => return mismatches.into_iter().chain([mismatch]).collect(),
        }
        mismatches.extend(matcher.block(&directives[..=label]).err());
        // What comes before the first label is in no scope of its own.
        if checks.options.enable_var_scope && start > 0 {
            matcher.variables.leave_scope();
        }
        directives = &directives[label + 1..];
    }
    matcher.rest = matcher.rest.end..text.len();
    mismatches.extend(matcher.block(directives).err());
    mismatches
}

impl<'a> Matcher<'a> {
    fn block(&mut self, directives: &'a [Directive]) -> Result<(), Mismatch> {
        let implicit_nots = &self.checks.implicit_nots;
        // The directives that must not match between the last match and the next.
        let mut nots: Vec<&Directive> = implicit_nots.iter().collect();
        for group in directives.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let directive = &group[0];
            let found = match directive.kind {
                Kind::Not => {
                    nots.push(directive);
                    continue;
                }
                Kind::Dag => self.in_any_order(group)?,
                _ => self.in_order(directive)?,
            };
            self.exclude(&nots, self.rest.start..found.start)?;
            self.rest.start = found.end;
            nots.clear();
            if directive.kind != Kind::Dag {
                nots.extend(implicit_nots);
            }
        }
        if directives.last().is_some_and(|last| last.kind == Kind::Label) {
            return Ok(());
        }
        self.exclude(&nots, self.rest.clone())
    }

    fn in_order(&mut self, directive: &Directive) -> Result<Range<usize>, Mismatch> {
        let mut found = self.expect(directive, self.rest.clone())?;
        let wanted_breaks = match directive.kind {
            Kind::Plain(count) => {
                // An empty match would only repeat itself.
                for _ in (1..count).take(if found.is_empty() { 0 } else { usize::MAX }) {
                    found.end = self.expect(directive, found.end..self.rest.end)?.end;
                }
                return Ok(found);
            }
            Kind::Label | Kind::Not | Kind::Dag => return Ok(found),
            Kind::Same => 0,
            Kind::Next => 1,
            Kind::Empty => {
                found.start += 1;
                1
            }
        };
        if self.text[self.rest.start..found.start].matches('\n').count() == wanted_breaks {
            return Ok(found);
        }
        let place = if wanted_breaks == 0 { "the same line as" } else { "the line after" };
        let input =
            note(found, "it matches here").related(Span::token_at(self.rest.start as u32), "the last match ends here");
        Err(self.mismatch(directive, &format!("the match is not on {place} the last one"), input))
    }

    /// Matches each of `group` at a place of its own. Returns the stretch from the first place to the last.
    fn in_any_order(&mut self, group: &[Directive]) -> Result<Range<usize>, Mismatch> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut found = self.expect(directive, self.rest.clone())?;
            while let Some(other) = taken.iter().find(|other| found.start < other.end && other.start < found.end) {
                found = self.expect(directive, other.end..self.rest.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).expect("a group is not empty"))
    }

    fn exclude(&mut self, nots: &[&Directive], within: Range<usize>) -> Result<(), Mismatch> {
        for directive in nots {
            if let Some(found) = self.find(directive, within.clone())? {
                return Err(self.mismatch(directive, "excluded string found in input", note(found, "found here")));
            }
        }
        Ok(())
    }

    fn expect(&mut self, directive: &Directive, within: Range<usize>) -> Result<Range<usize>, Mismatch> {
        self.find(directive, within.clone())?.ok_or_else(|| {
            let mut input = self.scanning_from(&within);
            if let Some(line) = self.closest_line(directive, within) {
                input = input.related(span(line), "this line comes closest");
            }
            self.mismatch(directive, "expected string not found in input", input)
        })
    }

    fn find(&mut self, directive: &Directive, within: Range<usize>) -> Result<Option<Range<usize>>, Mismatch> {
        match directive.pattern.find(&self.text[within.clone()], &mut self.variables) {
            Ok(found) => Ok(found.map(|found| within.start + found.start..within.start + found.end)),
            Err(why) => Err(self.mismatch(directive, &why, self.scanning_from(&within))),
        }
    }

    fn scanning_from(&self, within: &Range<usize>) -> Diagnostic {
        let start = within.end - self.text[within.clone()].trim_start().len();
        note(start..start, "scanning from here")
    }

    /// The nearby line that has the most of the pattern's words.
    fn closest_line(&self, directive: &Directive, within: Range<usize>) -> Option<Range<usize>> {
        let words: Vec<_> = directive.pattern.texts().flat_map(str::split_whitespace).take(32).collect();
        let (mut start, mut best, mut best_score) = (within.start, None, 0);
        for line in self.text[within].split('\n').take(NEARBY_LINES) {
            let score: usize = words.iter().filter(|word| line.contains(**word)).map(|word| word.len()).sum();
            if score > best_score {
                (best, best_score) = (Some(start + line.len() - line.trim_start().len()..start + line.len()), score);
            }
            start += line.len() + 1;
        }
        best
    }

    fn mismatch(&self, directive: &Directive, why: &str, input: Diagnostic) -> Mismatch {
        let mut error = Diagnostic::new(Severity::Error, format!("{}: {why}", directive.name));
        if let Some(span) = directive.span {
            error = error.at(span, "");
        }
        Mismatch { directive: directive.pattern.substitutions(&self.variables).fold(error, Diagnostic::note), input }
    }
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

fn note(range: Range<usize>, label: &str) -> Diagnostic {
    Diagnostic::new(Severity::Note, "in the input").at(span(range), label)
}
