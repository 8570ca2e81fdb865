//! Comments in assembly, among them the `//` ones that LLVM's assembler takes and GNU as does not.

/// Whether `text` holds nothing but spaces, empty statements and comments.
pub fn is_blank(mut text: &[u8]) -> bool {
    loop {
        text = match text.trim_ascii_start() {
            [] => return true,
            [b';', rest @ ..] => rest,
            [b'#', rest @ ..] | [b'/', b'/', rest @ ..] => &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..],
            [b'/', b'*', rest @ ..] if let Some(end) = memchr::memmem::find(rest, b"*/") => &rest[end + 2..],
            _ => return false,
        };
    }
}

/// Makes each `//` comment in `text` a `#` one. Strings and other comments stay as they are.
pub fn respell_comments(text: &mut [u8]) {
    let mut at = 0;
    while at < text.len() {
        let rest = &mut text[at..];
        if rest.starts_with(b"//") {
            // At the start of a line, `#` and a number would be a line marker.
            rest[..2].copy_from_slice(b" #");
        }
        at += match &*rest {
            [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4),
            [b'"', inside @ ..] => 1 + string_len(inside),
            [b'\'', b'\\', _, b'\'', ..] => 4,
            [b'\'', _, b'\'', ..] => 3,
            _ => 1,
        };
    }
}

/// The bytes of a string after its opening quote, with the closing one.
fn string_len(text: &[u8]) -> usize {
    let mut at = 0;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'"' && byte != b'\n') {
        at += 1 + usize::from(byte == b'\\');
    }
    at + 1
}
