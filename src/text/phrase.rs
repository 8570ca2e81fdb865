//! Runs of words that the lexer joins into one token, where they have the spacing that LLVM prints.
//!
//! The parser's work is per token, and a type with its value makes up most of any list. The grammar takes a joined token only
//! where it would take the words, and text with any mistake is read again word by word. So joining changes neither
//! what is accepted nor any message.

use super::lexer::{Lexer, leading_number, take_digits};
use super::token::{Ident, Token};
use crate::ir::Type;

/// A scalar type and then a local or a small integer, such as `ptr %7` or `i32 -1`, in one machine word.
///
/// From the top: a byte each for the [`Scalar`], the [`Form`] and the distance from the
/// value's start to the token's end, then the value's number.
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

/// Its length must fit in a byte.
const MAX_NAME: usize = 200;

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
            NAMED => Atom::Local(Ident::text(start as usize + 1..start as usize + 1 + self.0 as u32 as usize)),
            _ => Atom::Int((self.0 as i32).into()),
        };
        (atom, start)
    }
}

#[inline(never)]
fn leading_name(text: &[u8]) -> Option<(u32, usize)> {
    let length = text.iter().take(MAX_NAME).position(|&byte| !super::spelling::is_name_byte(byte))?;
    (length > 0 && !text[0].is_ascii_digit()).then_some((length as u32, length))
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
        _ if lex.extras.depth < lex.extras.joins_from => None,
        rest if rest.starts_with(NO_UNDEF) => take_value(lex, scalar, NO_UNDEF.len()).map(Token::DefinedArgument),
        [b' ', ..] => take_value(lex, scalar, 1).map(Token::Operand),
        _ => None,
    };
    joined.unwrap_or(alone)
}

/// A comma, alone or with the alignment that follows it. That is joined to it in all text.
#[inline]
pub(super) fn comma(lex: &mut Lexer) -> Token {
    match lex.remainder().strip_prefix(b" align ") {
        Some([b'0'..=b'9', ..]) => Token::CommaAlign(take_digits(lex, ", align ".len())),
        _ => Token::Comma,
    }
}
