//! Reads POSIX extended regular expressions over bytes, with LLVM's additions: `\1` to `\9`, `[[:<:]]` and `[[:>:]]`.

/// Parentheses may nest this deep.
const MAX_DEPTH: usize = 200;

/// A part of a regular expression.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    Text(Vec<u8>),
    /// One of these bytes, or with `negated` one that is neither these nor a line feed.
    Set {
        bytes: Vec<u8>,
        negated: bool,
    },
    Anchor(Anchor),
    /// What this group matched. Groups are numbered from 1, through the whole pattern.
    Again(usize),
    /// A group's number and its alternatives.
    Group(usize, Vec<Vec<Node>>),
    Repeat {
        node: Box<Node>,
        min: u8,
        max: Option<u8>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchor {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
}

/// Reads `ere` as a sequence. `groups` counts the groups of the pattern so far.
pub fn sequence(ere: &[u8], groups: &mut usize) -> Result<Vec<Node>, String> {
    // FileCheck puts parentheses around anything with a `|`, and they take a number.
    if ere.contains(&b'|') {
        return Ok(vec![Node::Group(next_group(groups), choices(ere, groups)?)]);
    }
    Ok(choices(ere, groups)?.remove(0))
}

/// Reads `ere` as the alternatives of a group.
pub fn choices(ere: &[u8], groups: &mut usize) -> Result<Vec<Vec<Node>>, String> {
    let mut parser = Parser { rest: ere, groups, closed: Vec::new(), opened: 0 };
    let choices = parser.choices(0).and_then(|choices| parser.rest.is_empty().then_some(choices).ok_or("unopened `)`"));
    choices.map_err(|why| format!("invalid regular expression `{}`: {why}", String::from_utf8_lossy(ere)))
}

pub fn next_group(groups: &mut usize) -> usize {
    *groups += 1;
    *groups
}

type Parsed<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a [u8],
    groups: &'a mut usize,
    /// Counted within this expression, which is how FileCheck tells whether `\1` is allowed.
    opened: usize,
    closed: Vec<usize>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn choices(&mut self, depth: usize) -> Parsed<Vec<Vec<Node>>> {
        let mut choices = Vec::new();
        while choices.is_empty() || self.eat("|") {
            let mut sequence = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                let atom = self.atom(depth)?;
                sequence.push(self.repeated(atom)?);
            }
            if sequence.is_empty() {
                return Err("it, or one of its alternatives, is empty");
            }
            choices.push(sequence);
        }
        Ok(choices)
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn atom(&mut self, depth: usize) -> Parsed<Node> {
        if self.at_repetition() {
            return Err("a repetition has nothing to repeat");
        }
        Ok(match self.next().expect("an atom has a byte") {
            b'(' => self.group(depth + 1)?,
            b'[' if self.eat("[:<:]]") => Node::Anchor(Anchor::WordStart),
            b'[' if self.eat("[:>:]]") => Node::Anchor(Anchor::WordEnd),
            b'[' => self.bracket()?,
            b'^' if self.at_repetition() => return Err("a repetition has nothing to repeat"),
            b'^' => Node::Anchor(Anchor::LineStart),
            b'$' => Node::Anchor(Anchor::LineEnd),
            b'.' => Node::Set { bytes: Vec::new(), negated: true },
            b'\\' => match self.next().ok_or("it ends in a backslash")? {
                digit @ b'1'..=b'9' if self.closed.contains(&usize::from(digit - b'0')) => {
                    Node::Again(usize::from(digit - b'0'))
                }
                b'1'..=b'9' => return Err("a backslash and a digit name no earlier group"),
                // Otherwise a backslash only quotes: `\d` is the letter d.
                byte => Node::Text(vec![byte]),
            },
            byte => Node::Text(vec![byte]),
        })
    }

    fn group(&mut self, depth: usize) -> Parsed<Node> {
        if depth > MAX_DEPTH {
            return Err("its parentheses nest too deeply");
        }
        let (number, own_number) = (next_group(self.groups), next_group(&mut self.opened));
        let choices = if self.rest.starts_with(b")") { vec![Vec::new()] } else { self.choices(depth)? };
        self.closed.push(own_number);
        self.eat(")").then_some(Node::Group(number, choices)).ok_or("unclosed `(`")
    }

    fn repeated(&mut self, node: Node) -> Parsed<Node> {
        if !self.at_repetition() {
            return Ok(node);
        }
        let (min, max) = match self.next() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => {
                let min = self.count()?.expect("a digit follows the brace");
                let max = if self.eat(",") { self.count()? } else { Some(min) };
                self.eat("}").then_some((min, max)).ok_or("unclosed `{`")?
            }
        };
        if max.is_some_and(|max| max < min) {
            return Err("a repetition's bounds are in the wrong order");
        }
        Ok(Node::Repeat { node: Box::new(node), min, max })
    }

    fn count(&mut self) -> Parsed<Option<u8>> {
        let digits;
        (digits, self.rest) = self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let count = (!digits.is_empty()).then(|| String::from_utf8_lossy(digits).parse());
        count.transpose().map_err(|_| "a repetition's count is over 255")
    }

    /// Reads what follows a `[`. Inside, a backslash is an ordinary byte, and so is a first `]`.
    fn bracket(&mut self) -> Parsed<Node> {
        let negated = self.eat("^");
        let mut bytes = Vec::from_iter(b"]-".iter().copied().find(|first| self.rest.starts_with(&[*first])));
        self.rest = &self.rest[bytes.len()..];
        while !self.eat("]") {
            if self.eat("[:") {
                let is_in = class(self.name_before(b":]")?).ok_or("unknown character class")?;
                bytes.extend((0..=u8::MAX).filter(is_in));
            } else if self.eat("[=") {
                bytes.push(self.named_byte(b"=]")?);
            } else if matches!(self.rest, [b'-', next, ..] if *next != b']') {
                return Err("a range has no start");
            } else {
                let first = self.member()?;
                let last = if !self.rest.starts_with(b"-]") && self.eat("-") { self.member()? } else { first };
                if last < first {
                    return Err("a range's ends are in the wrong order");
                }
                bytes.extend(first..=last);
            }
        }
        Ok(Node::Set { bytes, negated })
    }

    fn member(&mut self) -> Parsed<u8> {
        if self.eat("[.") { self.named_byte(b".]") } else { self.next().ok_or("unclosed `[`") }
    }

    fn name_before(&mut self, end: &[u8]) -> Parsed<&[u8]> {
        let (name, rest) = self.rest.split_at(memchr::memmem::find(self.rest, end).ok_or("unclosed `[`")?);
        self.rest = &rest[end.len()..];
        Ok(name)
    }

    fn named_byte(&mut self, end: &[u8]) -> Parsed<u8> {
        match self.name_before(end)? {
            &[byte] => Ok(byte),
            name => {
                let has_name = |names: &str| names.split('/').any(|known| known.as_bytes() == name);
                let unlettered = (0..128).filter(|byte: &u8| !byte.is_ascii_alphabetic());
                let found = BYTE_NAMES.split_whitespace().zip(unlettered).find(|(names, _)| has_name(names));
                found.map(|(_, byte)| byte).ok_or("unknown collating element")
            }
        }
    }
}

/// POSIX's names for ASCII without its letters, in order.
const BYTE_NAMES: &str = "NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab \
    FF/form-feed CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS IS3/GS IS2/RS IS1/US \
    space exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis \
    right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop slash/solidus zero one two three \
    four five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign question-mark \
    commercial-at left-square-bracket backslash/reverse-solidus right-square-bracket circumflex/circumflex-accent \
    underscore/low-line grave-accent left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket \
    tilde DEL";

fn class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        // LLVM's class has no NUL.
        b"cntrl" => |byte| *byte != 0 && byte.is_ascii_control(),
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}
