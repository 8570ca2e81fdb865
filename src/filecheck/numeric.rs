//! Numeric blocks: `[[#%FORMAT,NAME:EXPRESSION]]`, where each of the three parts is optional.

use super::Variables;
use super::pattern::variable_name;

/// Parentheses and calls may nest this deep.
const MAX_DEPTH: usize = 64;

/// How a number is written.
#[derive(Clone, Copy, Default)]
pub struct Format {
    hex: bool,
    upper: bool,
    signed: bool,
    /// Whether `0x` comes first.
    prefixed: bool,
    min_digits: u8,
}

#[derive(Clone, Copy)]
pub struct Number {
    value: i128,
    /// What it was matched as. A literal has no format of its own.
    format: Option<Format>,
}

pub struct Block {
    pub defines: Option<String>,
    format: Option<Format>,
    /// In postfix order; empty if any number matches.
    steps: Vec<Step>,
}

type Operator = fn(i128, i128) -> Option<i128>;

enum Step {
    Literal(i128),
    Variable(String),
    Apply(Operator),
}

impl Format {
    fn parse(text: &str) -> Option<Format> {
        let text = text.trim();
        let (prefixed, text) = text.strip_prefix('#').map_or((false, text), |rest| (true, rest));
        let width = text.strip_suffix(['u', 'd', 'x', 'X'])?;
        let min_digits = if width.is_empty() { 0 } else { width.strip_prefix('.')?.parse().ok()? };
        let (hex, upper, signed) = (text.ends_with(['x', 'X']), text.ends_with('X'), text.ends_with('d'));
        (hex || !prefixed).then_some(Format { hex, upper, signed, prefixed, min_digits })
    }

    fn regex(self) -> String {
        let digit = match (self.hex, self.upper) {
            (false, _) => "[0-9]",
            (true, false) => "[0-9a-f]",
            (true, true) => "[0-9A-F]",
        };
        let (sign, prefix) = (if self.signed { "-?" } else { "" }, if self.prefixed { "0x" } else { "" });
        format!("{sign}{prefix}{digit}{{{},}}", self.min_digits.max(1))
    }
}

impl Number {
    /// The digits that match it.
    pub fn text(self) -> Result<String, String> {
        let format = self.format.unwrap_or_default();
        if self.value < 0 && !format.signed {
            return Err(format!("the value {} is negative, which needs the format `%d`", self.value));
        }
        let (magnitude, width) = (self.value.unsigned_abs(), usize::from(format.min_digits));
        let digits = match (format.hex, format.upper) {
            (false, _) => format!("{magnitude:0width$}"),
            (true, false) => format!("{magnitude:0width$x}"),
            (true, true) => format!("{magnitude:0width$X}"),
        };
        Ok(format!("{}{}{digits}", if self.value < 0 { "-" } else { "" }, if format.prefixed { "0x" } else { "" }))
    }
}

impl Block {
    /// Reads what stands between `[[#` and `]]`. `@LINE` is `line`.
    pub fn parse(text: &str, line: usize) -> Result<Block, String> {
        let (format, text) = match text.trim_start().strip_prefix('%').and_then(|rest| rest.split_once(',')) {
            Some((format, rest)) => (Some(Format::parse(format).ok_or(format!("unknown format `%{format}`"))?), rest),
            None => (None, text),
        };
        let (defines, text) = match text.split_once(':') {
            Some((name, rest)) => (Some(variable_name(name.trim())?), rest),
            None => (None, text),
        };
        let mut parser = Parser { rest: text, line, steps: Vec::new() };
        parser.eat("==");
        if !parser.rest.trim().is_empty() && (parser.sum(0).is_none() || !parser.rest.trim().is_empty()) {
            return Err(format!("invalid numeric expression `{}`", text.trim()));
        }
        Ok(Block { defines, format, steps: parser.steps })
    }

    /// The value of its expression, if it has one.
    pub fn evaluate(&self, variables: &Variables) -> Result<Option<Number>, String> {
        let mut stack = Vec::new();
        for step in &self.steps {
            let number = match step {
                Step::Literal(value) => Number { value: *value, format: None },
                Step::Variable(name) => *variables.numbers.get(name).ok_or(format!("undefined variable `{name}`"))?,
                Step::Apply(operator) => {
                    let (right, left): (Number, Number) = stack.pop().zip(stack.pop()).expect("two operands are ready");
                    let value = operator(left.value, right.value).ok_or("overflow or division by zero")?;
                    Number { value, format: left.format.or(right.format) }
                }
            };
            stack.push(number);
        }
        Ok(stack.pop().map(|number| Number { format: self.format.or(number.format), ..number }))
    }

    /// A regular expression for the numbers that it matches.
    pub fn regex(&self, variables: &Variables) -> Result<String, String> {
        self.evaluate(variables)?.map_or_else(|| Ok(self.format.unwrap_or_default().regex()), Number::text)
    }

    /// The number that it matched as `text`.
    pub fn matched(&self, text: &str, variables: &Variables) -> Result<Number, String> {
        if let Some(number) = self.evaluate(variables)? {
            return Ok(number);
        }
        let format = self.format.unwrap_or_default();
        let digits = if format.prefixed { &text[2..] } else { text };
        let value = i128::from_str_radix(digits, if format.hex { 16 } else { 10 });
        Ok(Number { value: value.map_err(|_| format!("the number {text} is too large"))?, format: Some(format) })
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: usize,
    steps: Vec<Step>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.operand(depth)?;
        loop {
            let operator: Operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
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
        let sign = if self.eat("-") { -1 } else { 1 };
        let text = self.rest.trim_start();
        let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_$@".contains(c)).unwrap_or(text.len());
        let word;
        (word, self.rest) = text.split_at(length);
        let step = match word.strip_prefix("0x").map_or_else(|| word.parse(), |hex| i128::from_str_radix(hex, 16)) {
            Ok(value) => Step::Literal(sign * value),
            Err(_) if sign < 0 => return None,
            Err(_) if word == "@LINE" => Step::Literal(self.line as i128),
            Err(_) if self.eat("(") => self.call(word, depth + 1)?,
            Err(_) => Step::Variable(variable_name(word).ok()?),
        };
        self.steps.push(step);
        Some(())
    }

    fn call(&mut self, function: &str, depth: usize) -> Option<Step> {
        self.sum(depth)?;
        self.eat(",").then_some(())?;
        self.sum(depth)?;
        self.eat(")").then_some(())?;
        Some(Step::Apply(match function {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |a, b| Some(a.min(b)),
            "max" => |a, b| Some(a.max(b)),
            _ => return None,
        }))
    }
}
