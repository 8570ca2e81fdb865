//! One directive's pattern: text, `{{regular expressions}}`, `[[variables]]` and `[[#numbers]]`.

use std::ops::Range;

use fancy_regex::{Regex, escape};

use super::numeric::Block;
use super::{Options, Variables, ere};

pub struct Pattern {
    pieces: Vec<Piece>,
    ignore_case: bool,
}

enum Piece {
    Text(String),
    /// Already translated, as in a definition.
    Regex(String),
    Define {
        name: String,
        regex: String,
    },
    Use(String),
    Number(Block),
}

/// `name`, if it can name a variable.
pub fn variable_name(name: &str) -> Result<String, String> {
    let bare = name.strip_prefix('$').unwrap_or(name);
    let is_valid = bare.starts_with(|c: char| !c.is_ascii_digit())
        && bare.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_valid { Ok(name.to_owned()) } else { Err(format!("`{name}` is not a valid variable name")) }
}

impl Pattern {
    /// Reads `text`, which is on line number `line`.
    pub fn parse(mut text: &str, line: usize, full_line: bool, options: &Options) -> Result<Pattern, String> {
        let opens_block = |text: &str| text.starts_with("[[") && !text.starts_with("[[[");
        let mut pieces = Vec::new();
        while !text.is_empty() {
            if let Some(rest) = text.strip_prefix("{{") {
                let regex;
                (regex, text) = rest.split_once("}}").ok_or("`{{` has no closing `}}`")?;
                pieces.push(Piece::Regex(ere::translate(regex)?));
            } else if opens_block(text) {
                let end = block_end(&text[2..]).ok_or("`[[` has no closing `]]`")? + 2;
                pieces.push(parse_block(&text[2..end], line)?);
                text = &text[end + 2..];
            } else {
                let mut starts = text.char_indices().map(|(index, _)| index);
                let end =
                    starts.find(|&at| text[at..].starts_with("{{") || opens_block(&text[at..])).unwrap_or(text.len());
                pieces.push(Piece::Text(text[..end].to_owned()));
                text = &text[end..];
            }
        }
        Ok(Pattern::new(pieces, full_line, options))
    }

    pub fn literal(text: &str, full_line: bool, options: &Options) -> Pattern {
        Pattern::new(vec![Piece::Text(text.to_owned())], full_line, options)
    }

    /// Matches the line break before an empty line.
    pub fn empty_line() -> Pattern {
        Pattern { pieces: vec![Piece::Regex(r"\n$".into())], ignore_case: false }
    }

    fn new(mut pieces: Vec<Piece>, full_line: bool, options: &Options) -> Pattern {
        if full_line {
            let margin = if options.strict_whitespace { "" } else { " *" };
            pieces.insert(0, Piece::Regex(format!("^{margin}")));
            pieces.push(Piece::Regex(format!("{margin}$")));
        }
        Pattern { pieces, ignore_case: options.ignore_case }
    }

    pub fn has_variables(&self) -> bool {
        self.pieces.iter().any(|piece| !matches!(piece, Piece::Text(_) | Piece::Regex(_)))
    }

    /// The first match in `text`, which sets the variables that the pattern defines.
    pub fn find(&self, text: &str, variables: &mut Variables) -> Result<Option<Range<usize>>, String> {
        if let ([Piece::Text(wanted)], false) = (&self.pieces[..], self.ignore_case) {
            return Ok(
                memchr::memmem::find(text.as_bytes(), wanted.as_bytes()).map(|start| start..start + wanted.len())
            );
        }
        let regex = Regex::new(&self.regex(variables)?).map_err(|error| format!("invalid pattern: {error}"))?;
        let Some(captures) = regex.captures(text).map_err(|error| format!("the pattern is too costly: {error}"))?
        else {
            return Ok(None);
        };
        let capturing = self.pieces.iter().filter(|piece| matches!(piece, Piece::Define { .. } | Piece::Number(_)));
        let mut numbers = Vec::new();
        for (piece, capture) in capturing.zip(captures.iter().skip(1)) {
            let matched = capture.map_or("", |capture| capture.as_str());
            match piece {
                Piece::Define { name, .. } => drop(variables.texts.insert(name.clone(), matched.to_owned())),
                Piece::Number(block @ Block { defines: Some(name), .. }) => {
                    numbers.push((name.clone(), block.matched(matched, variables)?));
                }
                _ => {}
            }
        }
        variables.numbers.extend(numbers);
        Ok(captures.get(0).map(|whole| whole.range()))
    }

    /// The whole pattern, with one capturing group for each definition and each number.
    fn regex(&self, variables: &Variables) -> Result<String, String> {
        let mut regex = String::from(if self.ignore_case { "(?mi)" } else { "(?m)" });
        let mut groups = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => regex += &escape(text),
                Piece::Regex(part) => regex += part,
                Piece::Define { name, regex: part } => {
                    groups.push(Some(name));
                    regex += &format!("({part})");
                }
                Piece::Number(block) => {
                    groups.push(None);
                    regex += &format!("({})", block.regex(variables)?);
                }
                Piece::Use(name) => match groups.iter().rposition(|&group| group == Some(name)) {
                    Some(index) => regex += &format!(r"(?:\{})", index + 1),
                    None => regex += &escape(variables.texts.get(name).ok_or(format!("undefined variable `{name}`"))?),
                },
            }
        }
        Ok(regex)
    }

    /// A line for each value that the pattern takes from `variables`.
    pub fn substitutions(&self, variables: &Variables) -> impl Iterator<Item = String> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Use(name) => Some(format!("`{name}` is `{}`", variables.texts.get(name)?)),
            Piece::Number(block) => Some(format!("the number is {}", block.evaluate(variables).ok()??.text().ok()?)),
            _ => None,
        })
    }

    /// The parts that are plain text.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text.as_str()) } else { None })
    }
}

/// Where the `]]` is that closes a block, past any brackets of a regular expression inside it.
fn block_end(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 => return text[index..].starts_with("]]").then_some(index),
            b']' => depth -= 1,
            b'[' => depth += 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    None
}

fn parse_block(text: &str, line: usize) -> Result<Piece, String> {
    if let Some(numeric) = text.strip_prefix('#').or(text.starts_with("@LINE").then_some(text)) {
        return Block::parse(numeric, line).map(Piece::Number);
    }
    Ok(match text.split_once(':') {
        Some((name, regex)) => Piece::Define { name: variable_name(name)?, regex: ere::translate(regex)? },
        None => Piece::Use(variable_name(text)?),
    })
}
