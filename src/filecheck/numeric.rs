//! Numeric blocks: `[[#%FORMAT,NAME:EXPRESSION]]`, where each of the three parts is optional. Numbers have any width.

use num_bigint::{BigInt, Sign};

use super::variables::{Names, Variables, variable_name};

/// Parentheses and calls may nest this deep.
const MAX_DEPTH: usize = 64;

/// How a number is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Format {
    hex: bool,
    upper: bool,
    signed: bool,
    /// Whether `0x` comes first.
    prefixed: bool,
    min_digits: u8,
}

pub struct Block {
    pub defines: Option<String>,
    pub format: Format,
    /// In postfix order; empty if any number matches.
    steps: Vec<Step>,
}

type Operator = fn(BigInt, BigInt) -> Option<BigInt>;

enum Step {
    Literal(BigInt),
    Variable(String),
    Apply(Operator),
}

impl Format {
    /// Reads what follows the `%`. Also tells whether that has a letter, without which it is only a default.
    fn parse(text: &str) -> Option<(Format, bool)> {
        let (prefixed, text) = text.strip_prefix('#').map_or((false, text), |rest| (true, rest));
        let width = text.strip_suffix(['u', 'd', 'x', 'X']).unwrap_or(text);
        let min_digits = if width.is_empty() { 0 } else { width.strip_prefix('.')?.parse().ok()? };
        let (hex, upper, signed) = (text.ends_with(['x', 'X']), text.ends_with('X'), text.ends_with('d'));
        (hex || !prefixed).then_some((Format { hex, upper, signed, prefixed, min_digits }, width != text))
    }

    /// A regular expression for any number. Zeros come first only to make up the least number of digits.
    pub fn regex(self) -> String {
        let letters = match (self.hex, self.upper) {
            (false, _) => "",
            (true, false) => "a-f",
            (true, true) => "A-F",
        };
        let (sign, prefix) = (if self.signed { "-?" } else { "" }, if self.prefixed { "0x" } else { "" });
        match self.min_digits {
            0 => format!("{sign}{prefix}[0-9{letters}]+"),
            count => format!("{sign}{prefix}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{count}}}"),
        }
    }

    /// The digits that match `value`.
    pub fn text(self, value: &BigInt) -> Result<String, String> {
        let is_negative = value.sign() == Sign::Minus;
        if is_negative && !self.signed {
            return Err(format!("the value {value} is negative, which needs the format `%d`"));
        }
        let (digits, width) = (value.magnitude().to_str_radix(self.radix()), usize::from(self.min_digits));
        let digits = if self.upper { digits.to_ascii_uppercase() } else { digits };
        Ok(format!("{}{}{digits:0>width$}", if is_negative { "-" } else { "" }, if self.prefixed { "0x" } else { "" }))
    }

    /// The value of `text`, which has matched.
    pub fn value(self, text: &[u8]) -> BigInt {
        BigInt::parse_bytes(&text[if self.prefixed { 2 } else { 0 }..], self.radix()).expect("only digits match")
    }

    fn radix(self) -> u32 {
        if self.hex { 16 } else { 10 }
    }
}

impl Block {
    /// Reads what stands between `[[#` and `]]`. `@LINE` is `line`, which a flag does not have.
    pub fn parse(text: &[u8], line: Option<usize>, names: &mut Names) -> Result<Block, String> {
        let text = String::from_utf8_lossy(text);
        let ((given, is_explicit), text) = match text.trim_start().strip_prefix('%').and_then(|r| r.split_once(',')) {
            Some((format, rest)) => {
                (Format::parse(format.trim_end()).ok_or(format!("unknown format `%{format}`"))?, rest)
            }
            None => (Default::default(), &*text),
        };
        let (defines, text) = match text.split_once(':') {
            Some((name, rest)) => (Some(variable_name(name.trim().as_bytes())?), rest),
            None => (None, text),
        };
        let mut parser = Parser { rest: text, line, steps: Vec::new(), formats: Vec::new() };
        let has_expression = parser.eat("==") || !parser.rest.trim().is_empty();
        if has_expression && (parser.sum(0).is_none() || !parser.rest.trim().is_empty()) {
            return Err(format!("invalid numeric expression `{}`", text.trim()));
        }
        let Parser { steps, mut formats, .. } = parser;
        for step in &steps {
            if let Step::Variable(name) = step {
                formats.push(names.use_number(name, line)?);
            }
        }
        let format = match formats.first().filter(|_| !is_explicit) {
            None => given,
            Some(first) if formats.iter().all(|format| format == first) => *first,
            Some(_) => return Err(format!("the formats in `{}` differ, so it needs one of its own", text.trim())),
        };
        defines.iter().try_for_each(|name| names.define_number(name, format, line))?;
        Ok(Block { defines, format, steps })
    }

    /// Reads the older `[[@LINE]]`, `[[@LINE+N]]` or `[[@LINE-N]]`, where N is decimal even after a zero.
    pub fn parse_line(text: &[u8], line: Option<usize>, names: &mut Names) -> Result<Block, String> {
        match text.strip_prefix(b"@LINE") {
            Some([]) => Block::parse(text, line, names),
            Some([sign @ (b'+' | b'-'), digits @ ..])
                if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) =>
            {
                let offset = Format::default().value(digits);
                Block::parse(format!("@LINE{}{offset}", char::from(*sign)).as_bytes(), line, names)
            }
            _ => Err(format!("`{}` is not `@LINE`, `@LINE+N` or `@LINE-N`", text.escape_ascii())),
        }
    }

    pub fn has_expression(&self) -> bool {
        !self.steps.is_empty()
    }

    /// The value of its expression, if it has one.
    pub fn evaluate(&self, variables: &Variables) -> Result<Option<BigInt>, String> {
        let mut stack = Vec::new();
        for step in &self.steps {
            let number = match step {
                Step::Literal(value) => value.clone(),
                Step::Variable(name) => {
                    variables.numbers.get(name).ok_or_else(|| format!("undefined variable `{name}`"))?.clone()
                }
                Step::Apply(operator) => {
                    let (right, left) = stack.pop().zip(stack.pop()).expect("two operands are ready");
                    operator(left, right).ok_or("division by zero")?
                }
            };
            stack.push(number);
        }
        Ok(stack.pop())
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: Option<usize>,
    steps: Vec<Step>,
    /// The formats that the operands suggest.
    formats: Vec<Format>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.operand(depth)?;
        loop {
            let operator = if self.eat("+") {
                function("add")?
            } else if self.eat("-") {
                function("sub")?
            } else {
                return Some(());
            };
            self.operand(depth)?;
            self.steps.push(Step::Apply(operator));
        }
    }

    fn operand(&mut self, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH {
            return None;
        }
        if self.eat("(") {
            self.sum(depth + 1)?;
            return self.eat(")").then_some(());
        }
        let is_negative = self.eat("-");
        let text = if is_negative { self.rest } else { self.rest.trim_start() };
        let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_$@".contains(c)).unwrap_or(text.len());
        let word;
        (word, self.rest) = text.split_at(length);
        let step = match literal(word) {
            Some(value) => Step::Literal(if is_negative { -value } else { value }),
            None if is_negative => return None,
            None if word == "@LINE" => {
                self.formats.push(Format::default());
                self.line.map_or_else(|| Step::Variable(word.into()), |line| Step::Literal(line.into()))
            }
            None if self.eat("(") => self.call(word, depth + 1)?,
            None => Step::Variable(variable_name(word.as_bytes()).ok()?),
        };
        self.steps.push(step);
        Some(())
    }

    fn call(&mut self, name: &str, depth: usize) -> Option<Step> {
        self.sum(depth)?;
        self.eat(",").then_some(())?;
        self.sum(depth)?;
        self.eat(")").then_some(())?;
        function(name).map(Step::Apply)
    }
}

fn literal(word: &str) -> Option<BigInt> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', b'o', digits @ ..] | digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    BigInt::parse_bytes(digits, radix).filter(|_| !word.contains('_'))
}

fn function(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => |a, b| Some(a + b),
        "sub" => |a, b| Some(a - b),
        "mul" => |a, b| Some(a * b),
        "div" => |a, b| a.checked_div(&b),
        "min" => |a, b| Some(a.min(b)),
        "max" => |a, b| Some(a.max(b)),
        _ => return None,
    })
}
