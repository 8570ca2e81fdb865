//! Translates POSIX extended regular expressions, which FileCheck patterns use, into the regex crates' syntax.

use std::iter::Peekable;
use std::str::Chars;

/// `ere` as one group that captures nothing.
pub fn translate(ere: &str) -> Result<String, String> {
    let mut out = String::from("(?:");
    let mut characters = ere.chars().peekable();
    let mut depth = 0usize;
    while let Some(character) = characters.next() {
        match character {
            // In POSIX a backslash only quotes: `\d` is the letter d.
            '\\' => push_literal(characters.next().ok_or("the regular expression ends in a backslash")?, &mut out),
            '[' => bracket(&mut characters, &mut out).ok_or("the regular expression has an unclosed `[`")?,
            '(' => {
                depth += 1;
                out += "(?:";
            }
            ')' => {
                depth = depth.checked_sub(1).ok_or("the regular expression has an unopened `)`")?;
                out.push(')');
            }
            '{' if !characters.peek().is_some_and(char::is_ascii_digit) => out += r"\{",
            _ => out.push(character),
        }
    }
    out.push(')');
    fancy_regex::Expr::parse_tree(&out).map_err(|error| format!("invalid regular expression `{ere}`: {error}"))?;
    Ok(out)
}

fn push_literal(character: char, out: &mut String) {
    if character.is_ascii() && !character.is_ascii_alphanumeric() {
        *out += &format!(r"\x{:02x}", character as u32);
    } else {
        out.push(character);
    }
}

/// Translates what follows a `[`. Inside, a backslash is an ordinary character, and so is a first `]`.
fn bracket(characters: &mut Peekable<Chars>, out: &mut String) -> Option<()> {
    *out += if characters.next_if_eq(&'^').is_some() { r"[^\n" } else { "[" };
    let start = out.len();
    loop {
        match characters.next()? {
            ']' if out.len() > start => break,
            '[' if characters.peek() == Some(&':') => {
                out.push('[');
                out.extend(characters.by_ref().take_while(|&character| character != ']'));
                out.push(']');
            }
            '-' if out.len() > start && characters.peek() != Some(&']') => out.push('-'),
            character => push_literal(character, out),
        }
    }
    out.push(']');
    Some(())
}
