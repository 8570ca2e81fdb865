//! Walks the directives and the input together. Labels are found first, and cut the input into blocks.

use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::HashMap;

use super::Checks;
use super::directive::{Directive, Kind};
use super::ere::Node;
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
        // The start and the end of each match that no other may overlap.
        let mut taken: BTreeSet<(usize, usize)> = BTreeSet::new();
        // For each pattern, the place before which its search would only go over taken matches again.
        let mut resumptions: HashMap<Option<Vec<Node>>, usize> = HashMap::new();
        let mut stretch = self.rest.end..self.rest.start;
        for directive in group {
            let nodes = directive.pattern.nodes(&self.variables).ok();
            let resumption = resumptions.entry(nodes.clone()).or_insert(self.rest.start);
            // These messages show the whole search.
            let (mut start, mut is_settled) =
                (if self.checks.options.verbosity >= 2 { self.rest.start } else { *resumption }, true);
            let mut found = self.expect(directive, start..self.rest.end)?;
            while let Some(other) = first_overlap(&taken, &found) {
                // Otherwise a later match could come between the two starts, and be what this one overlaps first.
                is_settled &= other.start <= found.start;
                // A match that is passed over has still defined its variables.
                is_settled &= directive.pattern.nodes(&self.variables).ok() == nodes;
                start = other.end;
                if is_settled {
                    *resumption = start;
                }
                self.remark(directive, Outcome::PassedOver, found);
                found = self.expect(directive, start..self.rest.end)?;
            }
            self.remark(directive, Outcome::Matched, found.clone());
            stretch = stretch.start.min(found.start)..stretch.end.max(found.end);
            if !self.checks.options.allow_deprecated_dag_overlap {
                taken.insert((found.start, found.end));
            }
        }
        Ok(stretch)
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

/// The first of `taken`, which do not overlap each other, that overlaps `found`.
fn first_overlap(taken: &BTreeSet<(usize, usize)>, found: &Range<usize>) -> Option<Range<usize>> {
    let key = (found.start, usize::MAX);
    let around = taken.range(..key).next_back().into_iter().chain(taken.range(key..).next());
    around.map(|&(start, end)| start..end).find(|other| found.start < other.end && other.start < found.end)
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
