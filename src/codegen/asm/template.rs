//! The template of an inline assembly statement: text, and what `$` introduces.

/// A part of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Text(&'a [u8]),
    /// `$N` or `${N:modifier}`; the modifier is 0 if there is none.
    Operand(usize, u8),
    /// `${:uid}`
    Unique,
    /// `${:private}`
    PrivatePrefix,
}

/// The tokens of `template`, keeping the alternative of each `$(att$|intel$)` that suits the dialect. The error is the
/// text that is malformed.
pub fn parse_template(mut rest: &[u8], intel: bool) -> Result<Vec<Token<'_>>, &[u8]> {
    let mut tokens = Vec::new();
    let mut alternative: Option<usize> = None;
    while !rest.is_empty() {
        let (token, len) = match rest {
            [b'$', b'(', ..] if alternative.is_none() => {
                alternative = Some(0);
                (None, 2)
            }
            [b'$', mark @ (b'|' | b')'), ..] if alternative.is_some() => {
                alternative = alternative.filter(|_| *mark == b'|').map(|index| index + 1);
                (None, 2)
            }
            [b'$', b'|', ..] => (Some(Token::Text(b"|")), 2),
            [b'$', b')', ..] => (Some(Token::Text(b"}")), 2),
            // Intel's dialect puts no mark before a number.
            [b'$', b'$', ..] => ((!intel).then_some(Token::Text(b"$")), 2),
            [b'$', b'{', ..] => {
                let end = memchr::memchr(b'}', rest).ok_or(rest)?;
                (Some(braced(&rest[2..end]).ok_or(&rest[..=end])?), end + 1)
            }
            [b'$', after @ ..] => {
                let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
                (Some(braced(&after[..digits]).ok_or(&rest[..rest.len().min(2)])?), 1 + digits)
            }
            _ => {
                let end = memchr::memchr(b'$', rest).unwrap_or(rest.len());
                (Some(Token::Text(&rest[..end])), end)
            }
        };
        tokens.extend(token.filter(|_| alternative.is_none_or(|index| index == usize::from(intel))));
        rest = &rest[len..];
    }
    Ok(tokens)
}

fn braced(inside: &[u8]) -> Option<Token<'static>> {
    let (number, modifier) = match inside {
        b":uid" => return Some(Token::Unique),
        b":private" => return Some(Token::PrivatePrefix),
        b":comment" => return Some(Token::Text(b"#")),
        [number @ .., b':', modifier] if modifier.is_ascii_alphabetic() => (number, *modifier),
        number => (number, 0),
    };
    Some(Token::Operand(str::from_utf8(number).ok()?.parse().ok()?, modifier))
}
