//! Walks the directives and the input together. Labels are found first, and cut the input into blocks.

use std::ops::Range;

use super::Checks;
use super::directive::{Directive, Kind};
use super::variables::Variables;
use crate::diagnostic::{Diagnostic, Severity, Span};

/// How many lines are searched for the one that a failed pattern may have meant.
const NEARBY_LINES: usize = 200;

/// What came of a search for a directive's pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Matched,
    /// An excluded pattern is not there.
    Absent,
    /// A `DAG` directive's match overlaps another's, so the search goes on.
    PassedOver,
    /// It is where it must not be.
    Misplaced,
    /// It is not there, or cannot be sought.
    Missing,
}

impl Outcome {
    pub fn is_error(self) -> bool {
        matches!(self, Outcome::Misplaced | Outcome::Missing)
    }
}

/// An outcome, with its messages.
pub struct Event {
    pub outcome: Outcome,
    /// The match, or else what was searched.
    pub place: Range<usize>,
    /// It points into the check file.
    pub directive: Diagnostic,
    /// It points into the input.
    pub input: Diagnostic,
}

struct Matcher<'a> {
    checks: &'a Checks<'a>,
    text: &'a [u8],
    variables: Variables,
    /// What is left of the current block.
    rest: Range<usize>,
    events: Vec<Event>,
}

/// A directive failed, and the events say so.
struct Mismatch;

pub fn run(checks: &Checks, text: &[u8]) -> Vec<Event> {
    let mut matcher = Matcher { checks, text, variables: checks.predefined.clone(), rest: 0..0, events: Vec::new() };
    let is_label = |directive: &Directive| directive.kind == Kind::Label;
    // The implicit checks go on after the last label.
    let tail = checks.directives.last().is_none_or(is_label).then_some(&[][..]);
    for (index, block) in checks.directives.split_inclusive(is_label).chain(tail).enumerate() {
        matcher.rest = matcher.rest.end..text.len();
        if let Some(label) = block.last().filter(|last| is_label(last)) {
            let Ok(found) = matcher.expect(label, matcher.rest.clone()) else { break };
            matcher.rest.end = found.end;
        }
        if checks.options.enable_var_scope && index > 0 {
            matcher.variables.leave_scope();
        }
        // The next block is checked either way.
        let _ = matcher.block(block);
    }
    matcher.events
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
        found.start += usize::from(directive.kind == Kind::Empty);
        let wanted = match directive.kind {
            Kind::Same => Some((0, "the same line as")),
            Kind::Next | Kind::Empty => Some((1, "the line after")),
            _ => None,
        };
        if let Some((breaks, place)) = wanted
            && line_breaks(&self.text[self.rest.start..found.start]) != breaks
        {
            let last = Span::token_at(self.rest.start as u32);
            let input = note(found.clone(), "it matches here").related(last, "the last match ends here");
            let why = format!("the match is not on {place} the last one");
            return Err(self.mismatch(directive, Outcome::Misplaced, found, &why, input));
        }
        self.remark(directive, Outcome::Matched, found.clone());
        for _ in 1..if let Kind::Plain(count) = directive.kind { count } else { 1 } {
            let next = self.expect(directive, found.end..self.rest.end)?;
            // An empty match would only repeat itself.
            if next.end == found.end {
                break;
            }
            found.end = next.end;
            self.remark(directive, Outcome::Matched, next);
        }
        Ok(found)
    }

    /// Matches each of `group` at a place of its own. Returns the stretch from the first place to the last.
    fn in_any_order(&mut self, group: &[Directive]) -> Result<Range<usize>, Mismatch> {
        // In the order of the input, unless they may overlap.
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut found = self.expect(directive, self.rest.clone())?;
            let mut next = if self.checks.options.allow_deprecated_dag_overlap { taken.len() } else { 0 };
            loop {
                next += taken[next..].partition_point(|other| other.end <= found.start);
                let Some(end) = taken.get(next).filter(|other| other.start < found.end).map(|other| other.end) else {
                    break;
                };
                self.remark(directive, Outcome::PassedOver, found);
                found = self.expect(directive, end..self.rest.end)?;
                next += 1;
            }
            self.remark(directive, Outcome::Matched, found.clone());
            taken.insert(next, found);
        }
        Ok(taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).expect("a group is not empty"))
    }

    fn exclude(&mut self, nots: &[&Directive], within: Range<usize>) -> Result<(), Mismatch> {
        for directive in nots {
            if let Some(found) = self.find(directive, within.clone())? {
                let input = note(found.clone(), "found here");
                return Err(self.mismatch(
                    directive,
                    Outcome::Misplaced,
                    found,
                    "excluded string found in input",
                    input,
                ));
            }
            self.remark(directive, Outcome::Absent, within.clone());
        }
        Ok(())
    }

    fn expect(&mut self, directive: &Directive, within: Range<usize>) -> Result<Range<usize>, Mismatch> {
        self.find(directive, within.clone())?.ok_or_else(|| {
            let mut input = self.scanning_from(&within);
            if let Some(line) = self.closest_line(directive, within.clone()) {
                input = input.related(span(line), "this line comes closest");
            }
            self.mismatch(directive, Outcome::Missing, within, "expected string not found in input", input)
        })
    }

    fn find(&mut self, directive: &Directive, within: Range<usize>) -> Result<Option<Range<usize>>, Mismatch> {
        match directive.pattern.find(&self.text[within.clone()], &mut self.variables) {
            Ok(found) => Ok(found.map(|found| within.start + found.start..within.start + found.end)),
            Err(why) => {
                Err(self.mismatch(directive, Outcome::Missing, within.clone(), &why, self.scanning_from(&within)))
            }
        }
    }

    fn scanning_from(&self, within: &Range<usize>) -> Diagnostic {
        let start = within.end - self.text[within.clone()].trim_ascii_start().len();
        note(start..start, "scanning from here")
    }

    /// The nearby line that has the most of the pattern's words.
    fn closest_line(&self, directive: &Directive, within: Range<usize>) -> Option<Range<usize>> {
        let words: Vec<_> =
            directive.pattern.texts().flat_map(|text| text.split(u8::is_ascii_whitespace)).take(32).collect();
        let (mut start, mut best, mut best_score) = (within.start, None, 0);
        for line in self.text[within].split(|&byte| byte == b'\n').take(NEARBY_LINES) {
            let present = words.iter().filter(|word| memchr::memmem::find(line, word).is_some());
            let score: usize = present.map(|word| word.len()).sum();
            if score > best_score {
                let end = start + line.len();
                (best, best_score) = (Some(end - line.trim_ascii_start().len()..end), score);
            }
            start += line.len() + 1;
        }
        best
    }

    /// Records an outcome that is no error, if the verbosity asks for it.
    fn remark(&mut self, directive: &Directive, outcome: Outcome, place: Range<usize>) {
        let (verbosity, what, label) = match outcome {
            Outcome::Matched => (1, "expected string found in input", "found here"),
            Outcome::PassedOver => (2, "the match overlaps an earlier one", "found here"),
            _ => (2, "excluded string not found in input", "scanning from here"),
        };
        if self.checks.options.verbosity >= verbosity {
            self.record(directive, outcome, place.clone(), what, note(place, label));
        }
    }

    fn mismatch(
        &mut self,
        directive: &Directive,
        outcome: Outcome,
        place: Range<usize>,
        why: &str,
        input: Diagnostic,
    ) -> Mismatch {
        self.record(directive, outcome, place, why, input);
        Mismatch
    }

    fn record(&mut self, directive: &Directive, outcome: Outcome, place: Range<usize>, what: &str, input: Diagnostic) {
        let severity = if outcome.is_error() { Severity::Error } else { Severity::Note };
        let mut message = Diagnostic::new(severity, format!("{}: {what}", directive.name));
        if let Some(span) = directive.span {
            message = message.at(span, "");
        }
        let message = directive.pattern.substitutions(&self.variables).fold(message, Diagnostic::note);
        self.events.push(Event { outcome, place, directive: message, input });
    }
}

/// LF and CR each end a line, and so does a pair of them.
fn line_breaks(mut text: &[u8]) -> usize {
    let mut count = 0;
    while let Some(at) = memchr::memchr2(b'\n', b'\r', text) {
        let is_pair = matches!(text[at..], [b'\n', b'\r', ..] | [b'\r', b'\n', ..]);
        text = &text[at + 1 + usize::from(is_pair)..];
        count += 1;
    }
    count
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

fn note(range: Range<usize>, label: &str) -> Diagnostic {
    Diagnostic::new(Severity::Note, "in the input").at(span(range), label)
}
