//! Numbers: integer and floating-point literals, counts, alignments and address spaces.

use num_bigint::BigInt;

use super::*;
use crate::text::float_text;

impl Reader<'_> {
    #[inline]
    pub(in crate::text) fn count(&mut self, value: i64, at: u32) -> u64 {
        if value < 0 {
            self.error(at, "this number cannot be negative");
        }
        value.unsigned_abs()
    }

    pub(in crate::text) fn wide_count(&mut self, span: Span) -> u64 {
        u64::try_from(self.wide_integer(span)).unwrap_or_else(|_| {
            self.error(span.start, "this number must be from 0 to 2^64 - 1");
            1
        })
    }

    pub(super) fn small_count(&mut self, value: u64, at: u32) -> u32 {
        u32::try_from(value).unwrap_or_else(|_| {
            self.error(at, "this number does not fit in 32 bits");
            0
        })
    }

    #[inline]
    pub(in crate::text) fn alignment(&mut self, bytes: u64, span: Span) -> Option<Align> {
        let align = Align::new(bytes).filter(|_| bytes <= limits::ALIGNMENT);
        if align.is_none() {
            self.report(Diagnostic::error(span, "an alignment must be a power of two, from 1 to 2^32"));
        }
        align
    }

    pub(in crate::text) fn address_space(&mut self, number: u64, at: u32) -> u32 {
        if number >= 1 << 24 {
            self.error(at, "an address space must fit in 24 bits");
            return 0;
        }
        number as u32
    }

    pub(in crate::text) fn named_address_space(&mut self, name: Span) -> u32 {
        let layout = self.module.types.layout();
        match &*lexer::unquote(self.text(name)) {
            b"A" => layout.alloca_space,
            b"G" => layout.global_space,
            b"P" => layout.program_space,
            _ => {
                self.error(name.start, "an address space is a number, or one of \"A\", \"G\" and \"P\"");
                0
            }
        }
    }

    /// A long decimal, or a `u0x` or `s0x` number. The sign of an `s0x` number is its highest set bit.
    pub(super) fn wide_integer(&mut self, span: Span) -> BigInt {
        let parse = |digits, radix| BigInt::parse_bytes(digits, radix).expect("the lexer checked the digits");
        match self.text(span) {
            [b'u', _, _, digits @ ..] => parse(digits, 16),
            [b's', _, _, digits @ ..] => match parse(digits, 16) {
                value if value.bits() == 0 => value,
                value => &value - (BigInt::from(1) << value.bits()),
            },
            digits if digits.len() > limits::INTEGER_DIGITS => {
                let message = format!("this number is longer than the limit of {} digits", limits::INTEGER_DIGITS);
                self.report(Diagnostic::error(Span::new(span.start, span.start + 1), message));
                BigInt::ZERO
            }
            digits => parse(digits, 10),
        }
    }

    /// The encoding in `format` of the literal at `span`.
    pub(super) fn float_bits(&mut self, format: FloatType, span: Span) -> u128 {
        let Some(written) = parse_float(&self.lossy(span)) else {
            self.error(span.start, "this hexadecimal float has too many digits");
            return 0;
        };
        if written.format == format {
            return written.bits;
        }
        let narrows = written.format == FloatType::Double && format.bits() < 64;
        if narrows && written.is_nan() {
            return self.narrow_nan(written.bits as u64, format, span);
        }
        let (value, exact) = written.convert(format);
        if !narrows || !exact {
            let (literal, ty) = (self.lossy(span), format.name());
            let message = if narrows {
                format!("`{ty}` cannot hold {literal} exactly")
            } else {
                format!("`{literal}` is not how an `{ty}` constant is written")
            };
            let how = if exact { "this value" } else { "the nearest value" };
            self.report(Diagnostic::error(span, message).note(format!("write {how} as `{ty} {}`", float_text(value))));
        }
        value.bits
    }

    /// A NaN keeps its sign and payload, and a signalling one stays so.
    fn narrow_nan(&mut self, double: u64, format: FloatType, span: Span) -> u128 {
        let (fraction_bits, fraction) = (format.precision() - 1, double & ((1 << 52) - 1));
        if fraction.trailing_zeros() < 52 - fraction_bits {
            self.error(span.start, format!("`{}` cannot hold the payload of this NaN", format.name()));
        }
        let exponent = (1 << format.exponent_bits()) - 1;
        u128::from(double >> 63 << (format.bits() - 1) | exponent << fraction_bits | fraction >> (52 - fraction_bits))
    }
}

/// The value of hexadecimal digits. Past sixteen it wraps, and LLVM makes it 0 if any digit has made it smaller.
fn word(digits: &str) -> u128 {
    let append = |word: u64, digit: char| Some(word << 4 | u64::from(digit.to_digit(16)?)).filter(|&next| next >= word);
    digits.chars().try_fold(0, append).map_or(0, u128::from)
}

/// A literal, in the format that its spelling gives it. The 128-bit formats are written low word first.
///
/// As in LLVM, a format of two words ignores the digits past them, and any other reads them all as one [`word`].
fn parse_float(text: &str) -> Option<ApFloat> {
    let Some(hex) = text.strip_prefix("0x") else { return text.parse().ok().map(ApFloat::from_f64) };
    let first_word = |digits: &str| word(digits.get(..16).unwrap_or(digits));
    let digits = &hex[1..];
    let swapped = || {
        let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
        first_word(high) << 64 | word(low)
    };
    let (format, bits) = match hex.as_bytes()[0] {
        b'H' => (FloatType::Half, word(digits)),
        b'R' => (FloatType::BFloat, word(digits)),
        b'K' => {
            let (high, low) = digits.split_at(digits.len().min(4));
            (FloatType::X86Fp80, word(high) << 64 | first_word(low))
        }
        b'L' => (FloatType::Fp128, swapped()),
        b'M' => (FloatType::PpcFp128, swapped()),
        _ => (FloatType::Double, word(hex)),
    };
    (format.bits() == 128 || bits >> format.bits() == 0).then_some(ApFloat { format, bits })
}
