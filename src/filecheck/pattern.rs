//! One directive's pattern: text, `{{regular expressions}}`, `[[variables]]` and `[[#numbers]]`.

use std::ops::Range;

use super::ere::{self, Anchor, Node, next_group};
use super::numeric::{Block, Format};
use super::regex::Regex;
use super::variables::{Names, Variables, variable_name};
use super::{Options, split_once};

/// Sharing a match out among its variables takes their number times its length.
const MAX_DEFINITIONS: usize = 1000;

#[derive(Default)]
pub struct Pattern {
    pieces: Vec<Piece>,
    definitions: Vec<Definition>,
    /// How many groups the pieces have.
    groups: usize,
    ignore_case: bool,
}

enum Piece {
    Fixed(Node),
    /// A variable from an earlier directive.
    Use(String),
    /// An expression, and its group if it defines a variable.
    Number(Block, Option<usize>),
}

/// A variable that takes the text of a group, or with a format, its value.
struct Definition {
    name: String,
    group: usize,
    format: Option<Format>,
}

impl Pattern {
    /// Reads `text`, which is on line number `line` unless it came from a flag.
    pub fn parse(
        mut text: &[u8],
        line: Option<usize>,
        full_line: bool,
        options: &Options,
        names: &mut Names,
    ) -> Result<Pattern, String> {
        let opens_block = |text: &[u8]| text.starts_with(b"[[") && !text.starts_with(b"[[[");
        let mut pattern = Pattern { ignore_case: options.ignore_case, ..Pattern::default() };
        let margin = if options.strict_whitespace { "" } else { " *" };
        if full_line {
            pattern.push_regex(format!("^{margin}").as_bytes())?;
        }
        while !text.is_empty() {
            if let Some(rest) = text.strip_prefix(b"{{") {
                let regex;
                (regex, text) = split_once(rest, b"}}").ok_or("`{{` has no closing `}}`")?;
                pattern.push_regex(regex)?;
            } else if opens_block(text) {
                let end = block_end(&text[2..]).ok_or("`[[` has no closing `]]`")? + 2;
                pattern.push_block(&text[2..end], line, names)?;
                if pattern.definitions.len() > MAX_DEFINITIONS {
                    return Err(format!("a pattern may define at most {MAX_DEFINITIONS} variables"));
                }
                text = &text[end + 2..];
            } else {
                let end = (1..text.len()).find(|&at| text[at..].starts_with(b"{{") || opens_block(&text[at..]));
                let plain;
                (plain, text) = text.split_at(end.unwrap_or(text.len()));
                pattern.pieces.push(Piece::Fixed(Node::Text(plain.to_owned())));
            }
        }
        if full_line {
            pattern.push_regex(format!("{margin}$").as_bytes())?;
        }
        Ok(pattern)
    }

    /// As in FileCheck, it need not be a full line under any flag.
    pub fn literal(text: &[u8], options: &Options) -> Pattern {
        let pieces = vec![Piece::Fixed(Node::Text(text.to_owned()))];
        Pattern { pieces, ignore_case: options.ignore_case, ..Pattern::default() }
    }

    /// Matches the line break before an empty line.
    pub fn empty_line() -> Pattern {
        let nodes = [Node::Text(b"\n".into()), Node::Anchor(Anchor::LineEnd)];
        Pattern { pieces: nodes.map(Piece::Fixed).into(), ..Pattern::default() }
    }

    fn push_regex(&mut self, regex: &[u8]) -> Result<(), String> {
        self.pieces.extend(ere::sequence(regex, &mut self.groups)?.into_iter().map(Piece::Fixed));
        Ok(())
    }

    fn push_block(&mut self, text: &[u8], line: Option<usize>, names: &mut Names) -> Result<(), String> {
        if let Some(numeric) = text.strip_prefix(b"#") {
            self.push_number(Block::parse(numeric, line, names)?)
        } else if text.starts_with(b"@") {
            self.push_number(Block::parse_line(text, line, names)?)
        } else if let Some((name, regex)) = split_once(text, b":") {
            let name = variable_name(name)?;
            names.define_text(&name)?;
            let group = self.define(name, None);
            self.push_group(group, regex)
        } else {
            let name = variable_name(text)?;
            let here = self.definitions.iter().rfind(|earlier| earlier.name == name && earlier.format.is_none());
            self.pieces.push(here.map_or(Piece::Use(name), |earlier| Piece::Fixed(Node::Again(earlier.group))));
            Ok(())
        }
    }

    fn push_number(&mut self, block: Block) -> Result<(), String> {
        let group = block.defines.clone().map(|name| self.define(name, Some(block.format)));
        match group {
            _ if block.has_expression() => self.pieces.push(Piece::Number(block, group)),
            Some(group) => self.push_group(group, block.format.regex().as_bytes())?,
            None => self.push_regex(block.format.regex().as_bytes())?,
        }
        Ok(())
    }

    fn define(&mut self, name: String, format: Option<Format>) -> usize {
        let group = next_group(&mut self.groups);
        self.definitions.push(Definition { name, group, format });
        group
    }

    fn push_group(&mut self, group: usize, regex: &[u8]) -> Result<(), String> {
        let choices = if regex.is_empty() { vec![Vec::new()] } else { ere::choices(regex, &mut self.groups)? };
        self.pieces.push(Piece::Fixed(Node::Group(group, choices)));
        Ok(())
    }

    /// Whether it uses a variable or an expression, or defines a text.
    pub fn has_variables(&self) -> bool {
        self.pieces.iter().any(|piece| !matches!(piece, Piece::Fixed(_)))
            || self.definitions.iter().any(|definition| definition.format.is_none())
    }

    /// What it looks for, given `variables`. Patterns with equal nodes match alike, whatever they define.
    pub fn nodes(&self, variables: &Variables) -> Result<Vec<Node>, String> {
        self.pieces.iter().map(|piece| piece.node(variables)).collect()
    }

    /// The first match in `text`, which sets the variables that the pattern defines.
    pub fn find(&self, text: &[u8], variables: &mut Variables) -> Result<Option<Range<usize>>, String> {
        if let ([Piece::Fixed(Node::Text(wanted))], false) = (&self.pieces[..], self.ignore_case) {
            return Ok(memchr::memmem::find(text, wanted).map(|start| start..start + wanted.len()));
        }
        let nodes = self.nodes(variables)?;
        // As in FileCheck, a pattern that is only empty variables matches nowhere.
        if nodes.iter().all(|node| matches!(node, Node::Text(text) if text.is_empty())) {
            return Ok(None);
        }
        let Some(found) = Regex::new(&nodes, self.ignore_case)?.find(text)? else { return Ok(None) };
        for Definition { name, group, format } in &self.definitions {
            let (_, place) = found.groups.iter().find(|(number, _)| number == group).expect("a definition is a group");
            match format {
                Some(format) => drop(variables.numbers.insert(name.clone(), format.value(&text[place.clone()]))),
                None => drop(variables.texts.insert(name.clone(), text[place.clone()].to_owned())),
            }
        }
        Ok(Some(found.whole))
    }

    /// A line for each value that the pattern takes from `variables`.
    pub fn substitutions(&self, variables: &Variables) -> impl Iterator<Item = String> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Use(name) => Some(format!("`{name}` is `{}`", String::from_utf8_lossy(variables.texts.get(name)?))),
            Piece::Number(block, _) => {
                Some(format!("the number is {}", block.format.text(&block.evaluate(variables).ok()??).ok()?))
            }
            Piece::Fixed(_) => None,
        })
    }

    /// The parts that are plain text.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Fixed(Node::Text(text)) = piece { Some(&text[..]) } else { None })
    }
}

impl Piece {
    fn node(&self, variables: &Variables) -> Result<Node, String> {
        Ok(match self {
            Piece::Fixed(node) => node.clone(),
            Piece::Use(name) => {
                Node::Text(variables.texts.get(name).ok_or_else(|| format!("undefined variable `{name}`"))?.clone())
            }
            Piece::Number(block, group) => {
                let value = block.evaluate(variables)?.expect("the block has an expression");
                let digits = Node::Text(block.format.text(&value)?.into());
                match group {
                    Some(group) => Node::Group(*group, vec![vec![digits]]),
                    None => digits,
                }
            }
        })
    }
}

/// Where the `]]` is that closes a block, past any brackets of a regular expression inside it.
fn block_end(text: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    let mut bytes = text.iter().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 => return text[index..].starts_with(b"]]").then_some(index),
            b']' => depth -= 1,
            b'[' => depth += 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    None
}
