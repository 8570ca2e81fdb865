//! Finds the directives in a check file. A line holds at most one, anywhere in it. A lone CR ends a line too.

use std::ops::Range;

use super::pattern::Pattern;
use super::variables::Names;
use super::{Options, canonical, split_once, typo};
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

pub const USUAL_PREFIX: &str = "CHECK";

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
    /// The length of the prefix that the name starts with.
    prefix_length: usize,
    pub kind: Kind,
    pub pattern: Pattern,
    /// The pattern's text, unless it came from a flag.
    pub span: Option<Span>,
}

impl Directive {
    /// Unlike a pattern in the file, `text` keeps its blanks, except at the end.
    pub fn implicit_not(text: &[u8], options: &Options, names: &mut Names) -> Result<Directive, String> {
        let pattern = match trim_end(text) {
            [] => return Err("the pattern is empty".into()),
            text => Pattern::parse(text, None, false, options, names)?,
        };
        let name = format!("--implicit-check-not={}", String::from_utf8_lossy(text));
        Ok(Directive { name, prefix_length: 0, kind: Kind::Not, pattern, span: None })
    }
}

fn is_blank(byte: &&u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(is_blank).count()..]
}

fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(is_blank).count()]
}

/// A run of letters, digits, `-` and `_` in a line.
pub struct Word<'a> {
    pub text: &'a str,
    /// What follows it on the line.
    pub rest: &'a [u8],
    pub span: Span,
    pub is_first: bool,
    /// Whether only blanks come before it on the line.
    pub starts_line: bool,
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn lines(file: &Source) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', file.bytes()).chain([file.bytes().len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

fn words(file: &Source, range: Range<usize>) -> impl Iterator<Item = Word<'_>> {
    let (bytes, mut end) = (&file.bytes()[..range.end], range.start);
    std::iter::from_fn(move || {
        let is_first = end == range.start;
        let start = end + bytes[end..].iter().position(is_word_byte)?;
        end = start + bytes[start..].iter().take_while(|byte| is_word_byte(byte)).count();
        let starts_line = is_first && trim_start(&bytes[range.start..start]).is_empty();
        let text = str::from_utf8(&bytes[start..end]).expect("a word is ASCII");
        Some(Word { text, rest: &bytes[end..], span: Span::new(start as u32, end as u32), is_first, starts_line })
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
pub fn scan(file: &Source, options: &Options, names: &mut Names) -> Result<Vec<Directive>, Diagnostic> {
    let usual = [USUAL_PREFIX.to_owned()];
    let prefixes = if options.check_prefixes.is_empty() { &usual[..] } else { &options.check_prefixes };
    check_prefixes(prefixes, options)?;
    let is_run = |word: Word| word.text == "RUN" && word.rest.starts_with(b":");
    let run_lines = lines(file).filter(|line| words(file, line.clone()).any(is_run));
    let typos = typo::Finder::new(prefixes, run_lines.flat_map(|line| words(file, line)).map(|word| word.text));
    let mut scanner = Scanner { file, prefixes, options, typos, names };
    let mut directives: Vec<Directive> = Vec::new();
    let mut has_match = false;
    for line in lines(file) {
        let Some(directive) = scanner.line(line)? else { continue };
        if matches!(directive.kind, Kind::Next | Kind::Same | Kind::Empty) && !has_match {
            let message = format!("`{}` has no earlier match to follow", directive.name);
            return Err(Diagnostic::error(directive.span.unwrap_or_default(), message));
        }
        has_match |= !matches!(directive.kind, Kind::Not | Kind::Dag);
        directives.push(directive);
    }
    let is_used = |prefix: &&String| directives.iter().any(|used| used.name[..used.prefix_length] == **prefix);
    let only_implicit = !options.implicit_check_not.is_empty() && options.check_prefixes.is_empty();
    match prefixes.iter().find(|prefix| !is_used(prefix)) {
        Some(prefix) if !only_implicit && (directives.is_empty() || !options.allow_unused_prefixes) => {
            Err(Diagnostic::new(Severity::Error, format!("{} has no checks with the prefix `{prefix}:`", file.name())))
        }
        _ => Ok(directives),
    }
}

fn check_prefixes(prefixes: &[String], options: &Options) -> Result<(), Diagnostic> {
    let all: Vec<_> = prefixes.iter().chain(&options.comment_prefixes).collect();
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

struct Scanner<'a> {
    file: &'a Source,
    prefixes: &'a [String],
    options: &'a Options,
    typos: typo::Finder<'a>,
    names: &'a mut Names,
}

impl Scanner<'_> {
    fn line(&mut self, line: Range<usize>) -> Result<Option<Directive>, Diagnostic> {
        for word in words(self.file, line) {
            if word.rest.starts_with(b":") && self.options.comment_prefixes.iter().any(|prefix| prefix == word.text) {
                break;
            }
            let readings = self.prefixes.iter().filter_map(|prefix| Some((prefix.len(), kind_of(word.text, prefix)?)));
            let reading = readings.max_by_key(|&(prefix_length, _)| prefix_length);
            let Some(((prefix_length, kind), text)) = reading.and_then(|found| Some((found, pattern_text(word.rest)?)))
            else {
                self.typos.check(&word)?;
                continue;
            };
            let (pattern, span) = self.pattern(&word, kind, text)?;
            return Ok(Some(Directive { name: word.text.to_owned(), prefix_length, kind, pattern, span: Some(span) }));
        }
        Ok(None)
    }

    /// The pattern of the directive `word`, whose line ends in `text`.
    fn pattern(&mut self, word: &Word, kind: Kind, text: &[u8]) -> Result<(Pattern, Span), Diagnostic> {
        let (options, name) = (self.options, word.text);
        let keeps_edges = options.strict_whitespace && options.match_full_lines;
        let text = if keeps_edges { text } else { trim_start(text) };
        let start = word.span.end + (word.rest.len() - text.len()) as u32;
        let text = if keeps_edges { text } else { trim_end(text) };
        let span = if text.is_empty() { word.span } else { Span::new(start, start + text.len() as u32) };
        let (text, full_line) = (canonical(text, options), options.match_full_lines && kind != Kind::Not);
        let pattern = match (kind, text.is_empty()) {
            (Kind::Empty, true) => Ok(Pattern::empty_line()),
            (Kind::Empty, false) => Err(format!("`{name}` takes no pattern")),
            (_, true) => Err(format!("`{name}` has no pattern")),
            _ if word.rest.starts_with(b"{") => Ok(Pattern::literal(&text, options)),
            _ => Pattern::parse(&text, Some(self.file.line_index(start) + 1), full_line, options, self.names),
        };
        match pattern.map_err(|why| Diagnostic::error(span, why))? {
            pattern if kind == Kind::Label && pattern.has_variables() => {
                Err(Diagnostic::error(span, format!("`{name}` cannot define or use a variable")))
            }
            pattern => Ok((pattern, span)),
        }
    }
}

/// What follows the `:` or the `{LITERAL}:` that `rest` starts with.
fn pattern_text(rest: &[u8]) -> Option<&[u8]> {
    let Some(rest) = rest.strip_prefix(b"{") else { return rest.strip_prefix(b":") };
    let (modifiers, text) = split_once(rest, b"}:")?;
    modifiers.split(|&byte| byte == b',').all(|modifier| modifier.trim_ascii() == b"LITERAL").then_some(text)
}
