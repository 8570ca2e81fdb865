//! The lexer's callbacks, and the stream of tokens that the parser reads.
//!
//! The source is bytes of any encoding, shorter than 2 GiB. Text that is no token becomes [`Token::Bad`], which no
//! rule of the grammar accepts.

use std::borrow::Cow;
use std::cell::Cell;

use logos::{Filter, Logos};
use memchr::{memchr, memchr2, memchr3, memmem, memrchr3};

use super::token::{Flaw, Ident, Token};
use super::{keywords, limits, phrase};
use crate::diagnostic::Span;
use crate::ir::{AttrKind, DebugKind, Type};

pub(super) type Lexer<'a> = logos::Lexer<'a, Token>;

/// What the lexer keeps between tokens.
pub struct State {
    /// How many brackets are open.
    pub depth: u32,
    /// The least depth at which [`phrase`]s are joined: 0 in a body, and 1 outside one.
    pub joins_from: u32,
}

impl Default for State {
    fn default() -> State {
        State { depth: 0, joins_from: u32::MAX }
    }
}

impl State {
    /// Whether phrases are joined, and this is a body's text outside any bracket.
    #[inline]
    pub fn is_among_instructions(&self) -> bool {
        self.depth | self.joins_from == 0
    }
}

/// The tokens of one stretch of the source, each between its two offsets.
pub struct Tokens<'a> {
    lexer: Lexer<'a>,
    /// Whether either of the next two is set.
    has_duty: bool,
    /// The token that goes before the text's own.
    opening: Option<Token>,
    /// While this is set, the body that the last `{` opened is yet to be passed over.
    skip: Option<&'a Cell<bool>>,
    /// Whether the search for the end of some body has run to the end of the file.
    is_damaged: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a [u8], span: Span) -> Tokens<'a> {
        let mut lexer = Token::lexer(&source[..span.end as usize]);
        lexer.bump(span.start as usize);
        Tokens { lexer, has_duty: false, opening: None, skip: None, is_damaged: false }
    }

    /// What the parser reads for a module. Setting `skip` passes over a body.
    pub fn of_module(source: &'a [u8], skip: &'a Cell<bool>, joins: bool) -> Tokens<'a> {
        let mut tokens = Tokens::new(source, Span::new(0, source.len() as u32));
        tokens.lexer.extras.joins_from = if joins { 1 } else { u32::MAX };
        Tokens { has_duty: true, opening: Some(Token::ModuleStart), skip: Some(skip), ..tokens }
    }

    /// What the parser reads for the body at `span`.
    pub fn of_body(source: &'a [u8], span: Span, joins: bool) -> Tokens<'a> {
        let mut tokens = Tokens::new(source, span);
        tokens.lexer.extras.joins_from = if joins { 0 } else { u32::MAX };
        Tokens { has_duty: true, opening: Some(Token::BodyStart), ..tokens }
    }

    /// Passes over a body if that is due. Returns the next token, if it is not the lexer's.
    #[inline(never)]
    fn do_duty(&mut self) -> Option<(u32, Token, u32)> {
        let last = self.lexer.span();
        if let Some(opening) = self.opening.take() {
            self.has_duty = self.skip.is_some();
            return Some((last.end as u32, opening, last.end as u32));
        }
        self.skip?.take().then_some(())?;
        let rest = self.lexer.remainder();
        // Once one search has run to the end of the file, the next ones should not.
        let quick = if self.is_damaged { broken_body_length(rest) } else { None };
        let found = quick.or_else(|| body_length(rest));
        self.is_damaged |= found.is_none();
        let Some(length) = found.or_else(|| broken_body_length(rest)) else {
            return Some((last.start as u32, Token::Bad(&Flaw::OpenBody), last.end as u32));
        };
        self.lexer.bump(length);
        None
    }
}

impl Iterator for Tokens<'_> {
    type Item = (u32, Token, u32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.has_duty
            && (self.opening.is_some() || self.skip.is_some_and(Cell::get))
            && let Some(token) = self.do_duty()
        {
            return Some(token);
        }
        // Most tokens follow one space or start an indented line. Stepping over that saves the automaton a round.
        match self.lexer.remainder() {
            [b' ', ..] => self.lexer.bump(1),
            [b'\n', b' ', b' ', ..] => self.lexer.bump(3),
            _ => {}
        }
        let token = self.lexer.next()?.unwrap_or(Token::Bad(&Flaw::Character));
        let span = self.lexer.span();
        Some((span.start as u32, token, span.end as u32))
    }
}

/// The token that starts at `offset`, and its text.
pub fn token_at(source: &[u8], offset: u32) -> (Token, &[u8]) {
    let first = Tokens::new(source, Span::new(offset, source.len() as u32)).next();
    first.map_or((Token::Bad(&Flaw::Character), &[]), |(start, token, end)| {
        (token, &source[start as usize..end as usize])
    })
}

/// The distance to the `}` that closes a body, found without lexing it.
fn body_length(text: &[u8]) -> Option<usize> {
    let (mut from, mut depth) = (0, 0u32);
    let mut mark = memchr3(b'{', b'}', b'"', text)?;
    loop {
        if mark < from {
            mark = from + memchr3(b'{', b'}', b'"', &text[from..])?;
        }
        let at = memchr(b'/', &text[from..mark]).map_or(mark, |slash| from + slash);
        let commented = memrchr3(b';', b'\n', b'\r', &text[from..at]).is_some_and(|last| text[from + last] == b';');
        from = at + 1;
        match text[at] {
            _ if commented => from += memchr2(b'\n', b'\r', &text[from..])?,
            b'"' => from += memchr(b'"', &text[from..])? + 1,
            b'/' if text[from] == b'*' => from += memmem::find(&text[from + 1..], b"*/")? + 3,
            b'/' => {}
            b'{' => depth += 1,
            _ if depth == 0 => return Some(at),
            _ => depth -= 1,
        }
    }
}

/// Where a body seems to end whose braces or quotes do not pair up. Reading it will then find the mistake.
fn broken_body_length(text: &[u8]) -> Option<usize> {
    let end = memmem::find(text, b"\n}")?;
    memmem::find(&text[..end], b"\ndefine ").is_none().then_some(end + 1)
}

pub(super) fn line_comment(lex: &mut Lexer) {
    let rest = lex.remainder();
    lex.bump(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
}

#[inline(never)]
pub(super) fn block_comment(lex: &mut Lexer) -> Filter<Token> {
    let Some(length) = memmem::find(lex.remainder(), b"*/") else {
        return Filter::Emit(Token::Bad(&Flaw::OpenComment));
    };
    lex.bump(length + 2);
    Filter::Skip
}

#[inline]
pub(super) fn open(lex: &mut Lexer, token: Token) -> Token {
    lex.extras.depth += 1;
    if lex.extras.depth > limits::NESTING { Token::Bad(&Flaw::Depth) } else { token }
}

#[inline]
pub(super) fn close(lex: &mut Lexer) {
    lex.extras.depth = lex.extras.depth.saturating_sub(1);
}

/// The length of the white space that `text` starts with.
#[inline]
fn blank_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_whitespace()).count()
}

/// Takes the `=` that comes next, if one does.
#[inline(always)]
fn take_equals(lex: &mut Lexer) -> bool {
    let rest = lex.remainder();
    let blanks = match rest {
        [b',' | b')' | b'(', ..] | [b' ', b'%' | b't' | b']', ..] => return false,
        [b' ', b'=', ..] => 1,
        _ => blank_length(rest),
    };
    let found = rest.get(blanks) == Some(&b'=');
    if found {
        lex.bump(blanks + 1);
    }
    found
}

/// The value of a run of digits, if it fits.
#[inline]
fn long_decimal(digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(0u64, |value, digit| value.checked_mul(10)?.checked_add(u64::from(digit - b'0')))
}

#[inline]
fn decimal(digits: &[u8]) -> Option<u32> {
    match digits.len() {
        ..10 => Some(digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'))),
        _ => long_decimal(digits)?.try_into().ok(),
    }
}

/// Extends the token over the digits that start `skipped` bytes into it. Returns their value, saturated.
#[inline(always)]
pub(super) fn take_digits(lex: &mut Lexer, skipped: usize) -> u64 {
    let text = &lex.source()[lex.span().start + skipped..];
    let (value, length) =
        phrase::leading_number(text).map_or_else(|| many_digits(text), |(n, length)| (n.into(), length));
    lex.bump(skipped + length - lex.span().len());
    value
}

#[cold]
fn many_digits(text: &[u8]) -> (u64, usize) {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (long_decimal(&text[..length]).unwrap_or(u64::MAX), length)
}

type Wrap = fn(Ident) -> Token;

#[inline(always)]
pub(super) fn numbered(lex: &mut Lexer, used: Wrap, defined: Wrap) -> Token {
    let Some(number) = take_digits(lex, 1).try_into().ok().filter(|&number| number < u32::MAX) else {
        return Token::Bad(&Flaw::Number);
    };
    if take_equals(lex) { defined(Ident::numbered(number)) } else { used(Ident::numbered(number)) }
}

#[inline(always)]
pub(super) fn named(lex: &mut Lexer, used: Wrap, defined: Wrap) -> Token {
    let name = Ident::text(lex.span().start + 1..lex.span().end);
    if take_equals(lex) { defined(name) } else { used(name) }
}

fn close_quote(lex: &mut Lexer) -> bool {
    memchr(b'"', lex.remainder()).map(|length| lex.bump(length + 1)).is_some()
}

#[inline(never)]
pub(super) fn quoted(lex: &mut Lexer, used: Wrap, defined: Wrap) -> Token {
    if close_quote(lex) { named(lex, used, defined) } else { Token::Bad(&Flaw::OpenString) }
}

#[inline(never)]
pub(super) fn string(lex: &mut Lexer) -> Token {
    if !close_quote(lex) {
        return Token::Bad(&Flaw::OpenString);
    }
    if lex.remainder().first() != Some(&b':') {
        return Token::String;
    }
    let name = Ident::text(lex.span());
    lex.bump(1);
    Token::Label(name)
}

#[inline(never)]
pub(super) fn metadata_name(lex: &mut Lexer) -> Token {
    named(lex, Token::MetadataName, Token::MetadataNameDefinition)
}

#[inline]
pub(super) fn node(lex: &mut Lexer) -> Token {
    match u32::try_from(take_digits(lex, 1)).ok() {
        Some(number) if take_equals(lex) => Token::NodeDefinition(number.into()),
        Some(number) => Token::Node(number.into()),
        None => Token::Bad(&Flaw::Number),
    }
}

#[inline(never)]
pub(super) fn record(lex: &mut Lexer) -> Token {
    let kind = DebugKind::ALL.iter().find(|kind| kind.name().as_bytes() == &lex.slice()[1..]);
    kind.map_or(Token::Word, Token::Record)
}

pub(super) fn label(lex: &mut Lexer) -> Token {
    let name = &lex.slice()[..lex.slice().len() - 1];
    if !name.iter().all(u8::is_ascii_digit) {
        return Token::Label(Ident::text(lex.span().start..lex.span().end - 1));
    }
    let number = decimal(name).filter(|&number| number < u32::MAX);
    number.map_or(Token::Bad(&Flaw::Number), |number| Token::Label(Ident::numbered(number)))
}

#[inline]
pub(super) fn integer(lex: &mut Lexer) -> Token {
    let (sign, digits) = lex.slice().strip_prefix(b"-").map_or((1, lex.slice()), |digits| (-1, digits));
    let value =
        digits.iter().try_fold(0i64, |value, digit| value.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0')));
    value.map_or(Token::WideInt, Token::Int)
}

#[inline]
pub(super) fn integer_type(lex: &mut Lexer) -> Token {
    let Some(bits) = decimal(&lex.slice()[1..]).filter(|bits| (1..=limits::INTEGER_BITS).contains(bits)) else {
        return Token::Bad(&Flaw::Width);
    };
    let alone = Token::Primitive(Type::int(bits).pack());
    if bits <= 128 { phrase::after_type(lex, bits as phrase::Scalar, alone) } else { alone }
}

#[inline(never)]
pub(super) fn group(lex: &mut Lexer) -> Token {
    decimal(&lex.slice()[1..]).map_or(Token::Bad(&Flaw::Number), |number| Token::Group(number.into()))
}

#[inline(never)]
pub(super) fn convention(lex: &mut Lexer) -> Token {
    long_decimal(&lex.slice()[2..]).map_or(Token::Bad(&Flaw::Number), Token::Convention)
}

/// Takes the bracketed text that comes next, if any does. Returns false if its bracket is never closed.
#[inline(never)]
fn take_brackets(lex: &mut Lexer) -> bool {
    let rest = lex.remainder();
    let (mut at, mut depth) = (blank_length(rest), 0);
    if rest.get(at) != Some(&b'(') {
        return true;
    }
    while let Some(distance) = memchr3(b'(', b')', b'"', &rest[at..]) {
        at += distance + 1;
        match rest[at - 1] {
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => at += memchr(b'"', &rest[at..]).map_or(0, |length| length + 1),
        }
        if depth == 0 {
            lex.bump(at);
            return true;
        }
    }
    false
}

#[inline]
pub(super) fn word(lex: &mut Lexer) -> Token {
    match keywords::leading_token(&lex.source()[lex.span().start..], lex.span().len()) {
        Token::Attribute(kind) if *kind != AttrKind::NoUndef && !take_brackets(lex) => Token::Bad(&Flaw::OpenBracket),
        token => token,
    }
}

/// `^0 = name: (...)` or `^0 = name: 12`, as one token.
#[inline(never)]
pub(super) fn summary(lex: &mut Lexer) -> Token {
    let name = take_equals(lex).then(|| memchr2(b':', b'\n', lex.remainder())).flatten();
    let Some(length) = name.filter(|&length| lex.remainder()[length] == b':') else {
        return Token::Bad(&Flaw::Summary);
    };
    lex.bump(length + 1);
    lex.bump(blank_length(lex.remainder()));
    let digits = lex.remainder().iter().take_while(|byte| byte.is_ascii_digit()).count();
    lex.bump(digits);
    if digits > 0 || lex.remainder().starts_with(b"(") && take_brackets(lex) {
        Token::Summary
    } else {
        Token::Bad(&Flaw::Summary)
    }
}

/// The bytes that a name or string stands for: without its quotes, and with `\\` and `\4A` replaced.
#[inline]
pub fn unquote(text: &[u8]) -> Cow<'_, [u8]> {
    match text {
        [b'"', inside @ .., b'"'] => unescape(inside),
        _ => text.into(),
    }
}

/// `text` with its escapes replaced. A backslash that starts no escape stands for itself.
pub fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', text).is_none() {
        return text.into();
    }
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let (byte, rest) = match (first, rest) {
            (b'\\', [b'\\', after @ ..]) => (b'\\', after),
            (b'\\', [high, low, after @ ..]) => {
                hex(high).zip(hex(low)).map_or((b'\\', rest), |(high, low)| ((high << 4 | low) as u8, after))
            }
            _ => (*first, rest),
        };
        bytes.push(byte);
        text = rest;
    }
    bytes.into()
}
