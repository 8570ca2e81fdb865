//! Advice for the commonest syntax errors, and messages for text that is no token.

use super::syntax::Expected;
use super::*;
use crate::text::token::Flaw;

pub(super) const LABEL: &str = "a block's label is its name and a colon, with no `%` or space: `next:`";

pub(super) const BYTES: &str = "an array of bytes is written `c\"text\\00\"`";

const BEFORE_3_7: &str =
    "this is the syntax from before LLVM 3.7, which irc does not read; make the file again with a newer compiler";

/// How to mend `found`, spelled `word`, which came after `previous` where only `expected` could.
pub(super) fn hint(found: Token, word: &str, previous: Option<Token>, expected: &Expected) -> Option<String> {
    let (wants_type, wants_value) = (expected.has("primitive type"), expected.has("blockaddress"));
    let is_number = matches!(found, Token::Int(_) | Token::Float);
    let is_value = is_number || matches!(found, Token::Local(_) | Token::Global(_) | Token::Literal(_));
    let is_type = matches!(found, Token::Primitive(_) | Token::Ptr);
    let advice = match (previous, found) {
        (Some(Token::NodeDefinition(_)), Token::Metadata) => {
            "a node no longer has the type `metadata`: write `!0 = !{...}`; that changed in LLVM 3.6"
        }
        (Some(Token::Ret), _) if !is_value => "a function that returns nothing ends with `ret void`",
        (Some(Token::Ptr | Token::CloseParen), Token::Star) => {
            "`ptr` points to anything, even to a pointer: leave the `*` out"
        }
        (Some(Token::Void), Token::Star) => "a pointer to anything is written `ptr`",
        (Some(Token::LocalDefinition(_)), _) if is_value || is_type => match expected.has("type") {
            true => "outside a function, `%name =` defines a type; a global's name starts with `@`",
            false => "no instruction only copies a value: use the value itself wherever you would use this name",
        },
        (Some(Token::Define | Token::Declare | Token::Call), Token::Global(_)) => {
            "the result's type comes before the name, and is `void` if there is none"
        }
        (Some(Token::Opcode(Op::Br)), Token::Word) => "a jump is written `br label %name`",
        (Some(Token::Comma), _) if is_type && wants_value => {
            "the second operand has the type of the first, which is not repeated: `add i32 %a, %b`"
        }
        (Some(Token::Comma), Token::CloseParen | Token::CloseBracket | Token::CloseBrace | Token::CloseAngle) => {
            "a list does not end with a comma"
        }
        (Some(Token::Int(_)), Token::Word) if word.starts_with(['e', 'E']) => {
            "a floating-point number needs a point, as in `1.0e5`"
        }
        (Some(Token::Float), Token::Word) => "a floating-point number takes no suffix",
        (Some(Token::Void), _) if !wants_value && !expected.has("@name") && !expected.has("store") => {
            "`void` is only a function's result; a function without parameters is written `()`"
        }
        (_, Token::OpenBrace) if expected.has("define") => "a function with a body starts with `define`, not `declare`",
        (_, Token::Define | Token::Declare | Token::GlobalDefinition(_)) if expected.has("personality") => {
            "a function without a body starts with `declare`, not `define`"
        }
        (_, Token::GlobalDefinition(_)) if expected.has("store") => {
            "a global is defined outside functions; a local's name starts with `%`"
        }
        (_, Token::String) if wants_value => BYTES,
        (_, Token::FunctionConstant) if expected.has("cleanup") => BEFORE_3_7,
        (_, Token::Word) => return word_hint(word, expected),
        _ if is_value && wants_type => {
            return Some(format!("each operand has its type before it, as in `{} {word}`", likely_type(found)));
        }
        _ if is_type && expected.has("predicate") => "the predicate comes before the type: `icmp eq i32 %a, %b`",
        _ if expected.has("define") && is_opcode(found) => {
            "an instruction belongs inside a function: `define void @f() { ... }`"
        }
        _ if (is_type || is_value) && expected.has(",") => "is a comma missing before this?",
        _ => return None,
    };
    Some(advice.into())
}

fn likely_type(value: Token) -> &'static str {
    match value {
        Token::Float => "double",
        Token::Global(_) => "ptr",
        _ => "i32",
    }
}

fn is_opcode(token: Token) -> bool {
    use Token::*;
    matches!(
        token,
        Load | Store | Ret | Call | Alloca | Binary(_) | Cast(_) | Compare(_) | Opcode(_) | GetElementPtr | Label(_)
    )
}

fn word_hint(word: &str, expected: &Expected) -> Option<String> {
    let is_statement = expected.has("store");
    let replacement = match word {
        "int" | "uint" | "u32" | "unsigned" if expected.has("primitive type") => {
            Some("`i32`; a type has no sign, but instructions do")
        }
        "char" | "byte" | "sbyte" | "ubyte" | "u8" if expected.has("primitive type") => Some("`i8`"),
        "long" | "ulong" | "u64" if expected.has("primitive type") => Some("`i64`"),
        "bool" if expected.has("primitive type") => Some("`i1`"),
        "f32" if expected.has("primitive type") => Some("`float`"),
        "f64" if expected.has("primitive type") => Some("`double`"),
        "lt" | "le" | "gt" | "ge" if expected.has("predicate") => {
            return Some(format!(
                "write `s{word}` for signed integers, `u{word}` for unsigned ones, or `o{word}` for floats"
            ));
        }
        "div" | "rem" if is_statement => {
            return Some(format!(
                "write `s{word}` for signed integers, `u{word}` for unsigned ones, or `f{word}` for floats"
            ));
        }
        "mod" if is_statement => Some("`srem`, `urem` or `frem`"),
        "shr" if is_statement => Some("`ashr` for signed integers, or `lshr` for unsigned ones"),
        "neg" if is_statement => Some("`sub` from 0, or `fneg`"),
        "not" if is_statement => Some("`xor` with -1"),
        "cmp" if is_statement => Some("`icmp` or `fcmp`"),
        "return" if is_statement => Some("`ret`"),
        "goto" | "jmp" | "jump" if is_statement => Some("`br label %name`"),
        "gep" if is_statement => Some("`getelementptr`"),
        "malloc" | "free" | "getresult" | "implementation" | "linker_private" | "linker_private_weak" => {
            return Some(BEFORE_3_7.into());
        }
        _ => None,
    };
    if let Some(replacement) = replacement {
        return Some(format!("use {replacement}"));
    }
    let near = expected.near_keyword(word).map(|keyword| format!("did you mean `{keyword}`?"));
    near.or_else(|| match () {
        _ if expected.has("%name") && !expected.has("primitive type") => {
            Some(format!("a local's name starts with `%`, as in `%{word}`, and a global's with `@`"))
        }
        _ if expected.has("@name") => Some(format!("a function's name starts with `@`, as in `@{word}`")),
        _ if expected.has("%name =") && is_statement => {
            Some(format!("a result is named `%{word} =`, and a block `{word}:`"))
        }
        _ if expected.has("define") => {
            Some("if this is source code, compile it to IR first, with `clang -S -emit-llvm`".into())
        }
        _ => None,
    })
}

impl Reader<'_> {
    pub(super) fn bad_token(&self, flaw: Flaw, span: Span) -> Diagnostic {
        let first = Span::new(span.start, span.start + 1);
        match flaw {
            Flaw::Character => self.bad_character(span),
            Flaw::OpenString => Diagnostic::error(first, "this string is never closed"),
            Flaw::OpenComment => Diagnostic::error(span, "this comment is never closed"),
            Flaw::OpenBracket => Diagnostic::error(Span::token_at(span.start), "the `(` after this is never closed"),
            Flaw::OpenBody => Diagnostic::error(span, "this function's body is never closed")
                .note("a `}` is missing after its last instruction"),
            Flaw::Summary => Diagnostic::error(first, "a summary entry is written `^0 = kind: (...)`"),
            Flaw::Number => Diagnostic::error(span, "this number does not fit in 32 bits"),
            Flaw::Width => Diagnostic::error(
                span,
                format!("an integer type has from 1 bit to the limit of {} bits", limits::INTEGER_BITS),
            ),
            Flaw::Depth => {
                Diagnostic::error(span, format!("brackets nest deeper here than the limit of {}", limits::NESTING))
            }
        }
    }

    fn bad_character(&self, span: Span) -> Diagnostic {
        let rest = &self.source[span.start as usize..];
        let Some(character) =
            rest[..rest.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next())
        else {
            let error =
                Diagnostic::error(Span::new(span.start, span.start + 1), format!("unexpected byte 0x{:02X}", rest[0]));
            return error.note("outside strings and comments, IR is plain ASCII");
        };
        let (name, note) = match character {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a no-break space", "replace it with an ordinary space"),
            '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a typographic space", "replace it with an ordinary space"),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' | '\u{feff}' => ("an invisible character", "delete it"),
            '\u{2018}'..='\u{201f}' => ("a curly quote", "replace it with a straight `\"`"),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "replace it with `-`"),
            '\u{d7}' => ("a multiplication sign", "replace it with the letter `x`"),
            '\u{2026}' => ("an ellipsis", "replace it with three dots"),
            '/' | '#' => ("", "a comment starts with `;`"),
            '\'' => ("", "a character is written as its number, as in `i8 65`, and a string in double quotes"),
            ':' => ("", LABEL),
            '.' | '+' | '-' => {
                ("", "a number starts with a digit or `-`, as in `0.5`; arithmetic is done by instructions")
            }
            '%' | '@' | '$' => ("", "a name follows it directly, with no space"),
            _ if character.is_alphabetic() => {
                ("", "a name with other letters than ASCII goes in quotes, as in `%\"größe\"`")
            }
            _ => ("", "outside strings and comments, it has no meaning"),
        };
        let message = match name {
            "" if character.is_control() => format!("unexpected control character U+{:04X}", u32::from(character)),
            "" => format!("unexpected character `{character}`"),
            _ => format!("this is {name} (U+{:04X})", u32::from(character)),
        };
        Diagnostic::error(Span::new(span.start, span.start + character.len_utf8() as u32), message).note(note)
    }
}
