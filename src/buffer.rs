//! Appending short text to a buffer.
//!
//! A copy whose length is not known is a call to `memcpy`, which costs more than the few bytes of a word do. These
//! copy a fixed number of bytes, and then drop the excess.

/// How many bytes [`push_prefix`] copies at once.
pub const STRIDE: usize = 16;

/// Appends the first `length` bytes of `text`. This is quick if `text` goes on for [`STRIDE`] bytes.
#[inline(always)]
pub fn push_prefix(out: &mut Vec<u8>, text: &[u8], length: usize) {
    match text.first_chunk::<STRIDE>().filter(|_| length <= STRIDE) {
        Some(chunk) => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        None => push_slowly(out, &text[..length]),
    }
}

#[inline(never)]
fn push_slowly(out: &mut Vec<u8>, text: &[u8]) {
    out.extend_from_slice(text);
}

/// Appends `number` in decimal.
#[inline]
pub fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer + TryInto<u32>) {
    match number.try_into() {
        Ok(digit @ 0..10) => out.push(b'0' + digit as u8),
        Ok(small @ 10..10_000) => {
            let digits = [small / 1000, small / 100 % 10, small / 10 % 10, small % 10].map(|digit| b'0' + digit as u8);
            let zeros = usize::from(small < 1000) + usize::from(small < 100);
            let end = out.len() + digits.len() - zeros;
            out.extend_from_slice(&(u32::from_le_bytes(digits) >> (8 * zeros)).to_le_bytes());
            out.truncate(end);
        }
        _ => push_any_number(out, number),
    }
}

#[inline(never)]
fn push_any_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// A word of up to 15 bytes, kept so that it is quick to append.
#[derive(Clone, Copy)]
pub struct Word([u8; STRIDE]);

impl Word {
    pub const fn new(text: &[u8]) -> Word {
        assert!(text.len() < STRIDE, "a word leaves its last byte for its length");
        let mut bytes = [0; STRIDE];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        bytes[STRIDE - 1] = text.len() as u8;
        Word(bytes)
    }

    /// Each of `texts`, after `sigil`.
    pub const fn table<const N: usize>(sigil: &str, texts: [&str; N]) -> [Word; N] {
        let (mut words, mut index) = ([Word::new(sigil.as_bytes()); N], 0);
        while index < N {
            let (text, length) = (texts[index].as_bytes(), sigil.len() + texts[index].len());
            words[index].0.split_at_mut(length).0.split_at_mut(sigil.len()).1.copy_from_slice(text);
            words[index].0[STRIDE - 1] = length as u8;
            index += 1;
        }
        words
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0[..self.0[STRIDE - 1].into()]
    }

    #[inline(always)]
    pub fn push_to(&self, out: &mut Vec<u8>) {
        push_prefix(out, &self.0, usize::from(self.0[STRIDE - 1]) % STRIDE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_as_the_standard_library_spells_them() {
        for number in (-20..10_020).chain([i64::MIN, i64::MAX, 1 << 32]) {
            let mut out = b"x".to_vec();
            push_number(&mut out, number);
            assert_eq!(String::from_utf8(out).unwrap(), format!("x{number}"));
        }
    }

    #[test]
    fn a_prefix_has_its_own_length() {
        let text = b"abcdefghijklmnopqrstuvwxyz";
        for (start, length) in [(0, 0), (0, 3), (0, 16), (0, 17), (20, 2)] {
            let mut out = b"x".to_vec();
            push_prefix(&mut out, &text[start..], length);
            assert_eq!(out, [b"x", &text[start..start + length]].concat());
        }
    }
}
