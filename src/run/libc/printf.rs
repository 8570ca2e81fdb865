//! The `printf` family.

use super::format::{Arguments, Format, Length};
use super::*;
use crate::ir::ApFloat;
use crate::run::fault::{Fault, FaultKind};
use crate::run::host::signed;
use crate::run::value::mask;

/// The greatest width or precision of a number.
const MAX_FIELD: u64 = 1 << 24;

pub const TABLE: Table = &[
    ("printf putf", |call| to_stream(call, OUTPUT, 0, Arguments::given(1))),
    ("vprintf", |call| to_stream(call, OUTPUT, 0, Arguments::list(call, 1)?)),
    ("fprintf", |call| to_stream(call, call.descriptor(0)?, 1, Arguments::given(2))),
    ("vfprintf", |call| to_stream(call, call.descriptor(0)?, 1, Arguments::list(call, 2)?)),
    ("sprintf", |call| to_string(call, 0, u64::MAX, 1, Arguments::given(2))),
    ("vsprintf", |call| to_string(call, 0, u64::MAX, 1, Arguments::list(call, 2)?)),
    ("snprintf", |call| to_string(call, 0, call.size(1)?, 2, Arguments::given(3))),
    ("vsnprintf", |call| to_string(call, 0, call.size(1)?, 2, Arguments::list(call, 3)?)),
    // What the Windows headers make of the others.
    ("__stdio_common_vfprintf", |call| to_stream(call, call.descriptor(1)?, 2, Arguments::list(call, 4)?)),
    ("__stdio_common_vsprintf", |call| to_string(call, 1, call.size(2)?, 3, Arguments::list(call, 5)?)),
    ("asprintf", |call| to_heap(call, Arguments::given(2))),
    ("vasprintf", |call| to_heap(call, Arguments::list(call, 2)?)),
];

fn to_stream(call: &mut HostCall, descriptor: usize, format: usize, args: Arguments) -> Flow<Reply> {
    let text = print(call, format, args)?;
    Ok(if call.write(descriptor, &text)? { Reply::size(text.len()) } else { Reply::Int(-1) })
}

fn to_string(call: &mut HostCall, to: usize, room: u64, format: usize, args: Arguments) -> Flow<Reply> {
    let (to, text) = (call.pointer(to)?, print(call, format, args)?);
    if room > 0 {
        call.memory().write_string(to, &text[..(text.len() as u64).min(room - 1) as usize])?;
    }
    Ok(Reply::size(text.len()))
}

fn to_heap(call: &mut HostCall, args: Arguments) -> Flow<Reply> {
    let (place, text) = (call.pointer(0)?, print(call, 1, args)?);
    let copy = string::duplicate(call, &text)?;
    call.memory().set_pointer(place, copy).map(|()| Reply::size(text.len()))
}

/// The flags, width and precision of a directive.
#[derive(Default)]
pub struct Style {
    is_left: bool,
    has_zeros: bool,
    is_alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
}

/// The text that the format in argument `index` makes.
fn print(call: &mut HostCall, index: usize, mut args: Arguments) -> Flow<Vec<u8>> {
    let (text, mut out) = (call.string(index)?.to_vec(), Vec::new());
    let format = &mut Format::new(&text);
    loop {
        while !format.begin() {
            let Some(byte) = format.next() else {
                call.memory().count_traffic(out.len() as u64);
                return Ok(out);
            };
            out.push(byte);
        }
        let (position, mut style) = (format.position(), style(call, format, &mut args)?);
        let (length, letter) = (format.length(), format.next());
        args.move_to(position, format)?;
        let is_text = matches!(letter, Some(b's' | b'c' | b'm'));
        if style.width as u64 > MAX_FIELD || !is_text && style.precision.is_some_and(|own| own as u64 > MAX_FIELD) {
            return Fault::new(
                FaultKind::Limit,
                format!("{} is past the limit of {MAX_FIELD} characters", format.directive()),
            )
            .into();
        }
        if out.len() as u64 > call.memory().max_bytes {
            return Fault::new(FaultKind::Limit, "the text is past the limit on memory").into();
        }
        style.has_zeros &= !is_text;
        match letter {
            Some(b'%') => out.push(b'%'),
            Some(b'c' | b's') if length != Length::Plain => return format.unavailable(),
            Some(b'c') => style.pad(&mut out, "", &[args.integer(call, format, length)?.0 as u8]),
            Some(b's') => {
                let limit = style.precision.map_or(u64::MAX, |limit| limit as u64);
                let (text, memory) = (args.pointer(call, format)?, &call.machine.memory);
                style.pad(
                    &mut out,
                    "",
                    if text.bits == 0 && !memory.is_checked {
                        b"(null)"
                    } else {
                        memory.bounded_string(text, limit)?
                    },
                );
            }
            Some(b'm') => style.pad(&mut out, "", errno::text(call.errno()?).as_bytes()),
            Some(b'p') => match args.pointer(call, format)?.bits {
                0 => Style { has_zeros: false, ..style }.pad(&mut out, "", b"(nil)"),
                address => Style { is_alternate: true, ..style }.integer(&mut out, b'x', "", address),
            },
            Some(b'n') => call.put(args.pointer(call, format)?, length.bytes(call), out.len() as i64)?,
            Some(letter @ (b'd' | b'i')) => {
                let value = signed(args.integer(call, format, length)?.0 as u64, length.bytes(call) as u32 * 8);
                style.integer(&mut out, letter, if value < 0 { "-" } else { style.plus }, value.unsigned_abs());
            }
            Some(letter @ (b'u' | b'o' | b'x' | b'X' | b'b' | b'B')) => {
                let (value, width) = args.integer(call, format, length)?;
                style.integer(&mut out, letter, "", value as u64 & mask(width.min(length.bytes(call) as u32 * 8)));
            }
            Some(letter) if b"aAeEfFgG".contains(&letter) => {
                style.float(&mut out, letter, args.float(call, format, length == Length::LongLong)?)
            }
            _ if call.memory().is_checked => return format.invalid(),
            _ => out.extend(format.written()),
        }
    }
}

fn style(call: &HostCall, format: &mut Format, args: &mut Arguments) -> Flow<Style> {
    let mut style = Style::default();
    while let Some(flag) = format.accept(b"-+ #0'") {
        match flag {
            b'-' => style.is_left = true,
            b'+' => style.plus = "+",
            b' ' if style.plus.is_empty() => style.plus = " ",
            b'#' => style.is_alternate = true,
            b'0' => style.has_zeros = true,
            _ => {}
        }
    }
    let mut amount = |format: &mut Format| -> Flow<i64> {
        if format.accept(b"*").is_none() {
            return Ok(format.number().unwrap_or(0).min(i32::MAX as u64) as i64);
        }
        args.move_to(format.position(), format)?;
        Ok((args.integer(call, format, Length::Plain)?.0 as i32).into())
    };
    let width = amount(format)?;
    (style.is_left, style.width) = (style.is_left || width < 0, width.unsigned_abs() as usize);
    if format.accept(b".").is_some() {
        style.precision = amount(format)?.try_into().ok();
    }
    Ok(style)
}

impl Style {
    /// Zeros go between the `prefix` and the `body`.
    fn pad(&self, out: &mut Vec<u8>, prefix: &str, body: &[u8]) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let [before, zeros, after] = if self.is_left {
            [0, 0, room]
        } else if self.has_zeros {
            [0, room, 0]
        } else {
            [room, 0, 0]
        };
        out.extend(std::iter::repeat_n(b' ', before).chain(prefix.bytes()).chain(std::iter::repeat_n(b'0', zeros)));
        out.extend(body.iter().copied().chain(std::iter::repeat_n(b' ', after)));
    }

    fn integer(&self, out: &mut Vec<u8>, letter: u8, sign: &str, magnitude: u64) {
        let (digits, mark) = match letter {
            _ if magnitude == 0 => (String::new(), ""),
            b'o' => (format!("{magnitude:o}"), ""),
            b'x' => (format!("{magnitude:x}"), "0x"),
            b'X' => (format!("{magnitude:X}"), "0X"),
            b'b' => (format!("{magnitude:b}"), "0b"),
            b'B' => (format!("{magnitude:b}"), "0B"),
            _ => (magnitude.to_string(), ""),
        };
        let zeros =
            self.precision.unwrap_or(1).saturating_sub(digits.len()).max((letter == b'o' && self.is_alternate).into());
        let style = Style { has_zeros: self.has_zeros && self.precision.is_none(), ..*self };
        style.pad(
            out,
            if self.is_alternate && !mark.is_empty() { mark } else { sign },
            ("0".repeat(zeros) + &digits).as_bytes(),
        );
    }

    pub fn float(&self, out: &mut Vec<u8>, letter: u8, value: ApFloat) {
        let (sign, precision) = (if value.is_negative() { "-" } else { self.plus }, self.precision.unwrap_or(6));
        let (mark, body) = match letter.to_ascii_lowercase() {
            _ if value.is_nan() => ("", "nan".into()),
            _ if value.is_infinite() => ("", "inf".into()),
            b'f' => ("", digits::fixed(value, precision, self.is_alternate)),
            b'e' => ("", digits::scientific(value, precision, self.is_alternate)),
            b'g' => ("", digits::general(value, precision, self.is_alternate)),
            _ => ("0x", digits::hexadecimal(value, self.precision, self.is_alternate)),
        };
        let cased = |text: String| if letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text };
        let style = Style { has_zeros: self.has_zeros && !value.is_nan() && !value.is_infinite(), ..*self };
        style.pad(out, &cased(format!("{sign}{mark}")), cased(body).as_bytes());
    }
}
