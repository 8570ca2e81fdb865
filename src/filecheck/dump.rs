//! The input with line numbers, and under each line what the directives made of it.

use std::fmt::Write;

use super::matcher::{Event, Outcome};
use crate::diagnostic::{Colors, Source};

const LABEL_WIDTH: usize = 12;

/// What `--dump-input=help` prints.
pub const LEGEND: &str = "\
The dump shows the input as it was compared. Under a line are the directives that it concerns, each with the number of
its line in the check file.

  ^~~  a match (with -v)
  !~~  a match that is an error, or that a DAG directive passed over (with -vv)
  X~~  where a pattern was sought and not found: an error, or for a NOT directive a success (with -vv)
  ...  lines left out by --dump-input-filter and --dump-input-context
";

/// Which lines a dump shows, from the fewest to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Filter {
    /// Lines where the mark of an error starts
    Error,
    /// Lines where any mark starts
    Annotation,
    /// Lines that any mark covers
    AnnotationFull,
    /// Every line
    All,
}

/// The lines of `input` that `filter` picks, each with `context` lines around it. `events` point into both files.
pub fn dump(
    checks: &Source,
    input: &Source,
    events: &[Event],
    filter: Filter,
    context: usize,
    colors: Colors,
) -> String {
    let count = input.line_index(u32::MAX) + 1;
    let (mut marks, mut shown) = (vec![String::new(); count], vec![filter == Filter::All; count]);
    for event in events {
        let (start, end) = (event.place.start, event.place.end);
        let [first, last] = [start, end.saturating_sub(1).max(start)].map(|at| input.line_index(at as u32));
        if filter != Filter::Error || event.outcome.is_error() {
            let last = if filter == Filter::AnnotationFull { last } else { first };
            shown[first.saturating_sub(context)..=last.saturating_add(context).min(count - 1)].fill(true);
        }
        let (head, color) = match event.outcome {
            Outcome::Matched => ('^', 32),
            Outcome::Absent => ('X', 32),
            Outcome::PassedOver => ('!', 36),
            Outcome::Misplaced => ('!', 31),
            Outcome::Missing => ('X', 31),
        };
        let label = match event.directive.span() {
            Some(span) => format!("check {}", checks.line_index(span.start) + 1),
            None => "implicit".into(),
        };
        for (index, under) in marks.iter_mut().enumerate().take(last + 1).skip(first) {
            let line = input.line_range(index);
            let width = |at: usize| visible(&input.bytes()[line.start..at.clamp(line.start, line.end)]).chars().count();
            let (indent, tail) = (" ".repeat(width(start)), "~".repeat((width(end) - width(start)).saturating_sub(1)));
            let mark = match index == first {
                true => format!("{label:<LABEL_WIDTH$}  {indent}{head}{tail} {}", event.directive.message()),
                false => format!("{label:<LABEL_WIDTH$}  ~{tail}"),
            };
            let _ = if colors == Colors::On {
                writeln!(under, "\x1b[{color}m{mark}\x1b[0m")
            } else {
                writeln!(under, "{mark}")
            };
        }
    }
    let mut out = format!("The input, {}; --dump-input=help explains the marks:\n", input.name());
    for (index, under) in marks.iter().enumerate() {
        if shown[index] {
            let _ = write!(
                out,
                "{:LABEL_WIDTH$}: {}\n{under}",
                index + 1,
                visible(&input.bytes()[input.line_range(index)])
            );
        } else if index == 0 || shown[index - 1] {
            let _ = writeln!(out, "{:>LABEL_WIDTH$}", "...");
        }
    }
    out
}

/// `bytes` with one column to a character, so that the marks line up.
fn visible(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\t', " ").replace(char::is_control, "\u{fffd}")
}
