//! Runs of words that the lexer joins into one token, where they have the spacing that LLVM prints.
//!
//! The parser's work is per token, and a few runs make up most of any body. The grammar takes a joined token only
//! where it would take the words, and a body that it refuses is read again word by word. So joining changes neither
//! what is accepted nor any message.

use super::lexer::{Lexer, long_decimal};
use super::token::{Ident, Token};
use crate::ir::{Flags, Type};

/// A scalar type and then a local or a small integer, such as `ptr %7` or `i32 -1`, in one machine word.
///
/// From the top: a byte each for the [`Scalar`], the [`Form`] and the length of the value's text, then its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Typed(u64);

/// The value of a [`Typed`].
pub enum Atom {
    Local(Ident),
    Int(i64),
}

/// An integer type's width, or one of the two codes below.
pub type Scalar = u8;
pub const PTR: Scalar = 0;
pub const LABEL: Scalar = u8::MAX;

type Form = u8;
const NUMBERED: Form = 0;
const NAMED: Form = 1;
const INTEGER: Form = 2;

/// So many digits always fit in an `i32`.
const MAX_DIGITS: usize = 9;

impl Typed {
    #[inline]
    pub fn ty(self) -> Type {
        match (self.0 >> 48) as Scalar {
            PTR => Type::PTR,
            LABEL => Type::LABEL,
            bits => Type::int(bits.into()),
        }
    }

    /// The value and where it starts, for a token that ends at `end`.
    #[inline]
    pub fn value(self, end: u32) -> (Atom, u32) {
        let start = end - u32::from((self.0 >> 32) as u8);
        let atom = match (self.0 >> 40) as Form {
            NUMBERED => Atom::Local(Ident::numbered(self.0 as u32)),
            NAMED => Atom::Local(Ident::text(start as usize + 1..end as usize)),
            _ => Atom::Int((self.0 as i32).into()),
        };
        (atom, start)
    }
}

/// The number that `text` starts with and its length, if it has one to [`MAX_DIGITS`] digits.
#[inline(always)]
fn leading_number(text: &[u8]) -> Option<(u32, usize)> {
    let mut number = 0;
    for (length, byte) in text.first_chunk::<{ MAX_DIGITS + 1 }>()?.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..10 => number = u32::wrapping_mul(number, 10).wrapping_add(digit.into()),
            _ => return (length > 0).then_some((number, length)),
        }
    }
    None
}

fn leading_name(text: &[u8]) -> Option<(u32, usize)> {
    let length = text.iter().take(u8::MAX as usize - 1).position(|&byte| !super::print::is_name_byte(byte))?;
    (length > 0 && !text[0].is_ascii_digit()).then_some((0, length))
}

/// Takes the value that starts `skipped` bytes further on, if it is a plain one that ends an operand.
#[inline(always)]
fn take_value(lex: &mut Lexer, scalar: Scalar, skipped: usize) -> Option<Typed> {
    let text = &lex.remainder()[skipped..];
    let (form, sign, (number, length)) = match text {
        [b'%', rest @ ..] => match leading_number(rest) {
            Some(number) => (NUMBERED, 1, number),
            None => (NAMED, 1, leading_name(rest)?),
        },
        [b'-', rest @ ..] => {
            (INTEGER, 1, leading_number(rest).map(|(number, length)| (number.wrapping_neg(), length))?)
        }
        _ => (INTEGER, 0, leading_number(text)?),
    };
    let length = sign + length;
    matches!(text.get(length)?, b',' | b'\n' | b' ' | b')' | b'\r').then_some(())?;
    lex.bump(skipped + length);
    Some(Typed(u64::from(scalar) << 48 | u64::from(form) << 40 | (length as u64) << 32 | u64::from(number)))
}

/// The type that has just been read, as the token `alone`, or else joined to the value after it.
#[inline]
pub(super) fn after_type(lex: &mut Lexer, scalar: Scalar, alone: Token) -> Token {
    const NO_UNDEF: &[u8] = b" noundef ";
    let joined = match lex.remainder() {
        _ if !lex.extras.joins => None,
        rest if rest.starts_with(NO_UNDEF) => take_value(lex, scalar, NO_UNDEF.len()).map(Token::DefinedArgument),
        [b' ', ..] => take_value(lex, scalar, 1).map(Token::Operand),
        _ => None,
    };
    joined.unwrap_or(alone)
}

/// A comma, alone or with the alignment or the instruction's operand that follows it.
#[inline]
pub(super) fn comma(lex: &mut Lexer) -> Token {
    let (scalar, skipped) = match lex.remainder() {
        [b' ', b'a', b'l', b'i', b'g', b'n', b' ', b'0'..=b'9', ..] => return alignment(lex),
        _ if !lex.extras.joins || lex.extras.depth > 0 => return Token::Comma,
        [b' ', b'p', b't', b'r', b' ', ..] => (PTR, 5),
        [b' ', b'l', b'a', b'b', b'e', b'l', b' ', ..] => (LABEL, 7),
        [b' ', b'i', b'3', b'2', b' ', ..] => (32, 5),
        [b' ', b'i', b'6', b'4', b' ', ..] => (64, 5),
        _ => return Token::Comma,
    };
    take_value(lex, scalar, skipped).map_or(Token::Comma, Token::NextOperand)
}

/// This one is joined in all text. An alignment too great for any integer stands as 0, which is as wrong.
#[inline]
fn alignment(lex: &mut Lexer) -> Token {
    let word = " align ".len();
    let rest = &lex.remainder()[word..];
    let (bytes, length) = leading_number(rest).map_or_else(
        || {
            let length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            (long_decimal(&rest[..length]).unwrap_or(0), length)
        },
        |(bytes, length)| (bytes.into(), length),
    );
    lex.bump(word + length);
    Token::CommaAlign(bytes)
}

/// `getelementptr`, alone or with an instruction's usual flags.
#[inline]
pub(super) fn element_pointer(lex: &mut Lexer) -> Token {
    const UNSIGNED: Flags = Flags::INBOUNDS.union(Flags::NUW);
    let Some(rest) = lex.remainder().strip_prefix(b" inbounds ").filter(|_| lex.extras.joins) else {
        return Token::GetElementPtr;
    };
    let (flags, rest) = rest.strip_prefix(b"nuw ").map_or((&Flags::INBOUNDS, rest), |rest| (&UNSIGNED, rest));
    if !matches!(rest, [b'%' | b'[', ..] | [b'i', b'0'..=b'9', ..] | [b'p', b't', b'r', ..]) {
        return Token::GetElementPtr;
    }
    lex.bump(lex.remainder().len() - rest.len());
    Token::FlaggedElementPointer(flags)
}
