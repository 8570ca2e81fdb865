//! Reads numbers as C spells them, from a stream or from a string, one byte ahead.

use super::*;
use crate::ir::ApFloat;

#[derive(Clone, Copy)]
pub enum Input {
    Stream(usize),
    Text(Slot),
}

pub struct Scanner<'c, 'a, 'p> {
    pub call: &'c mut HostCall<'a, 'p>,
    input: Input,
    /// How many bytes have been taken.
    pub count: u64,
    /// The count at which the current field ends.
    pub limit: u64,
    /// The count at the end of the last whole number. `0x` and `1e+` take bytes past that.
    pub valid: u64,
    /// Whether the reader goes back to `valid` afterwards, as `strtod` does and `scanf` cannot.
    pub goes_back: bool,
}

pub struct Integer {
    is_negative: bool,
    /// `None` if it does not fit.
    magnitude: Option<u64>,
}

impl Integer {
    /// What `strtol` or `strtoul` makes of it for a type of `width` bits, and whether it is out of range.
    pub fn clamped(&self, width: u32, is_signed: bool) -> (i64, bool) {
        let most = if is_signed { (1 << (width - 1)) - u64::from(!self.is_negative) } else { u64::MAX >> (64 - width) };
        let fitting = self.magnitude.filter(|&magnitude| magnitude <= most);
        let magnitude = fitting.unwrap_or(most);
        let negates = self.is_negative && (is_signed || fitting.is_some());
        (if negates { magnitude.wrapping_neg() } else { magnitude } as i64, fitting.is_none())
    }
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl<'c, 'a, 'p> Scanner<'c, 'a, 'p> {
    pub fn new(call: &'c mut HostCall<'a, 'p>, input: Input) -> Self {
        Scanner { call, input, count: 0, limit: u64::MAX, valid: 0, goes_back: false }
    }

    pub fn peek(&mut self) -> Flow<Option<u8>> {
        match self.input {
            _ if self.count >= self.limit => Ok(None),
            Input::Stream(descriptor) => self.call.peek(descriptor),
            Input::Text(text) => Ok(Some(self.call.machine.memory.byte(text, self.count)?).filter(|&byte| byte != 0)),
        }
    }

    /// Takes the next byte if it passes `test`.
    pub fn take_if(&mut self, test: impl FnOnce(u8) -> bool) -> Flow<Option<u8>> {
        let Some(byte) = self.peek()?.filter(|&byte| test(byte)) else { return Ok(None) };
        if let Input::Stream(descriptor) = self.input {
            self.call.read(descriptor)?;
        }
        self.count += 1;
        Ok(Some(byte))
    }

    /// Takes the next byte if it is one of `wanted`, in either case.
    fn accept(&mut self, wanted: &[u8]) -> Flow<Option<u8>> {
        self.take_if(|byte| wanted.contains(&byte.to_ascii_lowercase()))
    }

    /// Takes as much of `word` as is there, and tells whether that is all of it.
    fn word(&mut self, word: &[u8]) -> Flow<bool> {
        for &letter in word {
            if self.accept(&[letter])?.is_none() {
                return Ok(false);
            }
        }
        self.valid = self.count;
        Ok(true)
    }

    pub fn skip_spaces(&mut self) -> Flow<()> {
        while self.take_if(is_space)?.is_some() {}
        Ok(())
    }

    /// Adds the digits of `base` that come next to `text`, and tells whether there were any.
    fn digits(&mut self, base: u32, text: &mut String) -> Flow<bool> {
        let before = text.len();
        while let Some(digit) = self.take_if(|byte| char::from(byte).is_digit(base))? {
            text.push(digit.into());
            self.valid = self.count;
        }
        Ok(text.len() > before)
    }

    /// An integer in `base`, which is from 2 to 36, or 0 for the one that its start shows.
    pub fn integer(&mut self, base: u32) -> Flow<Option<Integer>> {
        let (is_negative, has_zero) = (self.accept(b"+-")? == Some(b'-'), self.word(b"0")?);
        let base = match base {
            0 | 16 if has_zero && self.accept(b"x")?.is_some() => 16,
            0 if has_zero => 8,
            0 => 10,
            _ => base,
        };
        let mut text = String::from("0");
        let has_digits = self.digits(base, &mut text)?;
        Ok((has_zero || has_digits).then(|| Integer { is_negative, magnitude: u64::from_str_radix(&text, base).ok() }))
    }

    /// A float, and whether it is out of the format's range.
    pub fn float(&mut self, format: FloatType) -> Flow<Option<(ApFloat, bool)>> {
        let is_negative = self.accept(b"+-")? == Some(b'-');
        let special = |value: f64| Some((ApFloat::from_f64(value).convert(format).0, false));
        let magnitude = match self.peek()?.map(|byte| byte.to_ascii_lowercase()) {
            Some(b'i') if self.word(b"inf")? => self.word(b"inity").map(|_| special(f64::INFINITY))?,
            Some(b'n') if self.word(b"nan")? => {
                if self.goes_back && self.accept(b"(")?.is_some() {
                    while self.take_if(|byte| byte.is_ascii_alphanumeric() || byte == b'_')?.is_some() {}
                    self.word(b")")?;
                }
                special(f64::NAN)
            }
            Some(b'i' | b'n') => None,
            _ => self.finite(format)?,
        };
        Ok(magnitude.map(|(value, is_out_of_range)| (if is_negative { value.neg() } else { value }, is_out_of_range)))
    }

    fn finite(&mut self, format: FloatType) -> Flow<Option<(ApFloat, bool)>> {
        let has_zero = self.word(b"0")?;
        let (base, mut text, letter) = if has_zero && self.accept(b"x")?.is_some() {
            (16, "0x0".to_owned(), b'p')
        } else {
            (10, "0".to_owned(), b'e')
        };
        let mut has_digits = self.digits(base, &mut text)? || has_zero && base == 10;
        if self.accept(b".")?.is_some() {
            text.push('.');
            if has_digits {
                self.valid = self.count;
            }
            has_digits |= self.digits(base, &mut text)?;
        }
        let (mut exponent, mut is_negative) = (String::from("0"), false);
        if has_digits && self.accept(&[letter])?.is_some() {
            is_negative = self.accept(b"+-")? == Some(b'-');
            self.digits(10, &mut exponent)?;
        }
        /// Far past the range of any format.
        const FAR: u32 = 30_000;
        let exponent = exponent.parse().map_or(FAR, |own: u32| own.min(FAR));
        let text = format!("{text}{}{}{exponent}", char::from(letter), if is_negative { "-" } else { "" });
        Ok(ApFloat::parse(format, &text).filter(|_| has_digits || has_zero && self.goes_back))
    }
}
