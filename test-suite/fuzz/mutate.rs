//! Ways to change a file at random.

use crate::harness::Rng;

/// Words that can often stand in for each other in valid IR.
const FAMILIES: [&str; 16] = [
    "i1 i2 i7 i8 i16 i17 i24 i32 i33 i48 i63 i64 i65 i96 i128 i129 i256",
    "half float double fp128",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "fadd fsub fmul fdiv frem",
    "eq ne ugt uge ult ule sgt sge slt sle",
    "oeq ogt oge olt ole one ord uno ueq une",
    "zext sext",
    "fptoui fptosi",
    "uitofp sitofp",
    "signext zeroext",
    "nuw nsw",
    "monotonic acquire release seq_cst",
    "private internal weak linkonce_odr dso_local hidden",
    "undef poison zeroinitializer",
    "smin smax umin umax",
    "0 1 2 3 4 5 7 8 16 31 32 33 63 64 127 255 -1 -128 32767 32768 -32769 65536 2147483647 -2147483648 4294967296",
];

const AWKWARD: [&str; 24] = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    "\"",
    "\\",
    ",",
    "*",
    "!",
    "{{",
    "]]",
    "é",
    "\u{a0}",
    "\0",
    "\r",
    "void",
    "label",
    "-",
    "4294967295",
    "99999999999999999999999999999999999999999",
];

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Words, with their sigils, and single other bytes.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#$._-".contains(byte);
    text.chunk_by(|a, b| is_word(a) && is_word(b)).collect()
}

/// Another word of the same family as `word`.
fn relative(rng: &mut Rng, word: &[u8]) -> Option<&'static [u8]> {
    let family = FAMILIES.iter().find(|family| family.split(' ').any(|member| member.as_bytes() == word))?;
    Some(pick(rng, &family.split(' ').collect::<Vec<_>>()).as_bytes())
}

/// A few careless edits, which usually make `text` invalid.
pub fn damage(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut tokens = tokens(text);
    for _ in 0..rng.usize(1..4) {
        let words: Vec<usize> = (0..tokens.len()).filter(|&index| !tokens[index].trim_ascii().is_empty()).collect();
        if words.is_empty() {
            break;
        }
        let (at, other) = (*pick(rng, &words), *pick(rng, &words));
        let stretch = at..tokens.len().min(at + rng.usize(1..24));
        match rng.u8(..12) {
            0 | 1 => tokens[at] = b"",
            2..=4 => tokens[at] = tokens[other],
            5 | 6 => tokens[at] = relative(rng, tokens[at]).unwrap_or(tokens[other]),
            7 => tokens[at] = pick(rng, &AWKWARD).as_bytes(),
            8 => tokens.insert(at, pick(rng, &AWKWARD).as_bytes()),
            9 => drop(tokens.drain(stretch)),
            10 => drop(tokens.splice(other..other, tokens[stretch].to_vec())),
            _ => tokens.truncate(at),
        }
    }
    tokens.concat()
}

/// A few edits that usually leave a module valid: other types, operations, constants and operands.
pub fn vary(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut tokens = tokens(text);
    let mut edits = rng.usize(1..6);
    for _ in 0..tokens.len() {
        let at = rng.usize(..tokens.len());
        let old = tokens[at];
        let is_type = FAMILIES[..2].iter().any(|family| family.split(' ').any(|member| member.as_bytes() == old));
        let is_length = tokens.get(at + 2) == Some(&&b"x"[..]);
        match relative(rng, old) {
            Some(_) if old == b"i1" || (at > 1 && tokens[at - 2] == b"align") => continue,
            // A type has to change wherever it is used.
            Some(new) if is_type => tokens.iter_mut().filter(|token| **token == old).for_each(|token| *token = new),
            Some(_) if is_length => {
                let new = pick(rng, &["1", "2", "3", "4", "5", "8", "16", "33"]).as_bytes();
                let uses: Vec<_> = (2..tokens.len()).filter(|&x| tokens[x] == b"x" && tokens[x - 2] == old).collect();
                uses.into_iter().for_each(|x| tokens[x - 2] = new);
            }
            Some(new) => tokens[at] = new,
            None if old.starts_with(b"%") && is_operand(&tokens, at) => {
                tokens[at] = pick(rng, &["undef", "poison", "zeroinitializer"]).as_bytes();
            }
            None => continue,
        }
        edits -= 1;
        if edits == 0 {
            break;
        }
    }
    tokens.concat()
}

/// Whether the local name at `at` is used as a value, and not defined or used as a label.
fn is_operand(tokens: &[&[u8]], at: usize) -> bool {
    let before = || tokens[..at].iter().rev().take_while(|token| **token != b"\n");
    before().any(|token| *token == b"=") && !before().any(|token| *token == b"phi" || *token == b"label")
}

/// The binary form of the WebAssembly `text`, with a few bytes changed.
pub fn damage_binary(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut bytes = wat::parse_bytes(text).map_or(text.to_vec(), Vec::from);
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..bytes.len());
        bytes[at] = match rng.u8(..4) {
            0 => rng.u8(..),
            1 => *pick(rng, &bytes),
            2 => bytes[at].wrapping_add(1),
            _ => bytes[at].wrapping_sub(1),
        };
    }
    bytes
}
