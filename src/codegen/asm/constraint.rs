//! The constraint string of an inline assembly statement.

/// What an operand is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
    Clobber,
    /// A block that a `callbr` may jump to.
    Label,
}

/// One entry of the list.
#[derive(Clone, Debug)]
pub struct Constraint<'a> {
    /// As written, for messages.
    pub text: &'a str,
    pub direction: Direction,
    /// `&`: written before all the inputs are read.
    pub early: bool,
    /// `*`: the argument is the operand's address.
    pub indirect: bool,
    /// The codes of each `|` alternative: letters, `{register}` with its braces, or the number of an output.
    pub alternatives: Vec<Vec<&'a str>>,
}

impl<'a> Constraint<'a> {
    /// The codes of an alternative. A constraint with fewer alternatives than others repeats its last.
    pub fn codes(&self, alternative: usize) -> &[&'a str] {
        &self.alternatives[alternative.min(self.alternatives.len() - 1)]
    }

    /// The output whose place this input shares.
    pub fn tie(&self, alternative: usize) -> Option<usize> {
        self.codes(alternative).iter().find_map(|code| code.parse().ok())
    }
}

/// Splits `text` into constraints. The error is the entry that is malformed.
pub fn parse_constraints(text: &str) -> Result<Vec<Constraint<'_>>, &str> {
    text.split_terminator(',').map(|entry| parse_constraint(entry).ok_or(entry)).collect()
}

fn parse_constraint(text: &str) -> Option<Constraint<'_>> {
    let (direction, rest) = match text.as_bytes().first()? {
        b'=' => (Direction::Output, &text[1..]),
        b'~' => (Direction::Clobber, &text[1..]),
        b'!' => (Direction::Label, &text[1..]),
        _ => (Direction::Input, text),
    };
    let (marks, codes) = rest.split_at(rest.find(|mark| !"*&%".contains(mark))?);
    let alternatives = codes.split('|').map(parse_codes).collect::<Option<_>>()?;
    Some(Constraint { text, direction, early: marks.contains('&'), indirect: marks.contains('*'), alternatives })
}

fn parse_codes(mut rest: &str) -> Option<Vec<&str>> {
    let mut codes = Vec::new();
    while let Some(first) = rest.bytes().next() {
        let (start, end) = match first {
            b'{' => (0, rest.find('}')? + 1),
            b'0'..=b'9' => (0, rest.bytes().take_while(u8::is_ascii_digit).count()),
            b'^' => (1, 3),
            b'@' => (2, 2 + rest.get(1..2)?.parse::<usize>().ok()?),
            _ => (0, 1),
        };
        codes.push(rest.get(start..end)?);
        rest = &rest[end..];
    }
    Some(codes)
}
