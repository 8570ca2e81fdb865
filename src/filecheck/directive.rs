//! Finds the directives in a check file. A line holds at most one, anywhere in it.

use super::pattern::Pattern;
use super::{Options, canonical, typo};
use crate::diagnostic::{Diagnostic, Severity, Source, Span};

/// Where a directive's pattern must match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Anywhere after the last match, this many times in a row.
    Plain(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

pub const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

pub struct Directive {
    /// As written, such as `CHECK-NEXT`.
    pub name: String,
    pub kind: Kind,
    pub pattern: Pattern,
    /// The pattern's text, unless it came from a flag.
    pub span: Option<Span>,
}

impl Directive {
    pub fn implicit_not(text: &str, options: &Options) -> Result<Directive, String> {
        let pattern = Pattern::parse(&canonical(text.trim().as_bytes(), options), 0, false, options)?;
        Ok(Directive { name: format!("--implicit-check-not={text}"), kind: Kind::Not, pattern, span: None })
    }
}

/// A run of letters, digits, `-` and `_` in a line.
pub struct Word<'a> {
    pub text: &'a str,
    /// What follows it on the line.
    pub rest: &'a [u8],
    pub span: Span,
    pub is_first: bool,
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn words(file: &Source, line: usize) -> impl Iterator<Item = Word<'_>> {
    let range = file.line_range(line);
    let (bytes, mut end) = (&file.bytes()[..range.end], range.start);
    std::iter::from_fn(move || {
        let is_first = end == range.start;
        let start = end + bytes[end..].iter().position(is_word_byte)?;
        end = start + bytes[start..].iter().take_while(|byte| is_word_byte(byte)).count();
        let text = str::from_utf8(&bytes[start..end]).expect("a word is ASCII");
        Some(Word { text, rest: &bytes[end..], span: Span::new(start as u32, end as u32), is_first })
    })
}

/// The kind of directive that `word` names under `prefix`.
pub fn kind_of(word: &str, prefix: &str) -> Option<Kind> {
    let suffix = match word.strip_prefix(prefix)? {
        "" => return Some(Kind::Plain(1)),
        rest => rest.strip_prefix('-')?,
    };
    match suffix.strip_prefix("COUNT-") {
        Some(count) => count.parse().ok().filter(|&count| count > 0).map(Kind::Plain),
        None => SUFFIXES.iter().find(|(name, _)| *name == suffix).map(|&(_, kind)| kind),
    }
}

/// Every directive of `file`, in order.
pub fn scan(file: &Source, options: &Options) -> Result<Vec<Directive>, Diagnostic> {
    check_prefixes(options)?;
    let lines = 0..=file.line_index(u32::MAX);
    let is_run_line = |&line: &usize| words(file, line).any(|word| word.text == "RUN" && word.rest.starts_with(b":"));
    let run_words = lines.clone().filter(is_run_line).flat_map(|line| words(file, line));
    let typos = typo::Finder::new(&options.check_prefixes, run_words.map(|word| word.text));
    let mut directives: Vec<Directive> = Vec::new();
    let mut has_match = false;
    for line in lines {
        let Some(directive) = scan_line(file, line, options, &typos)? else { continue };
        if matches!(directive.kind, Kind::Next | Kind::Same | Kind::Empty) && !has_match {
            let message = format!("`{}` has no earlier match to follow", directive.name);
            return Err(Diagnostic::error(directive.span.unwrap_or_default(), message));
        }
        has_match |= !matches!(directive.kind, Kind::Not | Kind::Dag);
        directives.push(directive);
    }
    let is_used = |prefix: &&String| directives.iter().any(|directive| kind_of(&directive.name, prefix).is_some());
    let only_implicit = !options.implicit_check_not.is_empty() && options.check_prefixes == ["CHECK"];
    match options.check_prefixes.iter().find(|prefix| !is_used(prefix)) {
        Some(prefix) if !only_implicit && (directives.is_empty() || !options.allow_unused_prefixes) => {
            Err(Diagnostic::new(Severity::Error, format!("{} has no checks with the prefix `{prefix}:`", file.name())))
        }
        _ => Ok(directives),
    }
}

fn check_prefixes(options: &Options) -> Result<(), Diagnostic> {
    let all: Vec<_> = options.check_prefixes.iter().chain(&options.comment_prefixes).collect();
    for (index, prefix) in all.iter().enumerate() {
        let fault = if prefix.is_empty() || !prefix.as_bytes().iter().all(is_word_byte) {
            "must be made of letters, digits, `-` and `_`"
        } else if all[..index].contains(prefix) {
            "is given twice"
        } else {
            continue;
        };
        return Err(Diagnostic::new(Severity::Error, format!("the prefix `{prefix}` {fault}")));
    }
    Ok(())
}

fn scan_line(
    file: &Source,
    line: usize,
    options: &Options,
    typos: &typo::Finder,
) -> Result<Option<Directive>, Diagnostic> {
    for word in words(file, line) {
        if word.rest.starts_with(b":") && options.comment_prefixes.iter().any(|prefix| prefix == word.text) {
            break;
        }
        let kind = options.check_prefixes.iter().find_map(|prefix| kind_of(word.text, prefix));
        let is_literal = word.rest.starts_with(b"{LITERAL}:");
        match (kind, word.rest.strip_prefix(if is_literal { &b"{LITERAL}:"[..] } else { b":" })) {
            (Some(kind), Some(text)) => return parse(&word, kind, text, is_literal, line, options).map(Some),
            _ => typos.check(&word)?,
        }
    }
    Ok(None)
}

/// The directive `word`, whose line ends in the pattern `text`.
fn parse(
    word: &Word,
    kind: Kind,
    text: &[u8],
    is_literal: bool,
    line: usize,
    options: &Options,
) -> Result<Directive, Diagnostic> {
    let keeps_edges = options.strict_whitespace && options.match_full_lines;
    let text = if keeps_edges { text } else { text.trim_ascii_start() };
    let start = word.span.end + (word.rest.len() - text.len()) as u32;
    let text = if keeps_edges { text } else { text.trim_ascii_end() };
    let span = if text.is_empty() { word.span } else { Span::new(start, start + text.len() as u32) };
    let name = word.text.to_owned();
    let (text, full_line) = (canonical(text, options), options.match_full_lines && kind != Kind::Not);
    let pattern = match (kind, text.is_empty()) {
        (Kind::Empty, true) => Ok(Pattern::empty_line()),
        (Kind::Empty, false) => Err(format!("`{name}` takes no pattern")),
        (_, true) => Err(format!("`{name}` has no pattern")),
        _ if is_literal => Ok(Pattern::literal(&text, full_line, options)),
        _ => Pattern::parse(&text, line + 1, full_line, options),
    };
    match pattern.map_err(|why| Diagnostic::error(span, why))? {
        pattern if kind == Kind::Label && pattern.has_variables() => {
            Err(Diagnostic::error(span, format!("`{name}` cannot define or use a variable")))
        }
        pattern => Ok(Directive { name, kind, pattern, span: Some(span) }),
    }
}
