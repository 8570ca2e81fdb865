//! The `scanf` family, and `strtol` and its kin.

use super::format::{Arguments, Format, Length};
use super::scanner::{Input, Scanner, is_space};
use super::*;

pub const TABLE: Table = &[
    ("scanf", |call| scan(call, Input::Stream(INPUT), 0, Arguments::given(1))),
    ("vscanf", |call| scan(call, Input::Stream(INPUT), 0, Arguments::list(call, 1)?)),
    ("fscanf", |call| scan(call, Input::Stream(call.descriptor(0)?), 1, Arguments::given(2))),
    ("vfscanf", |call| scan(call, Input::Stream(call.descriptor(0)?), 1, Arguments::list(call, 2)?)),
    ("sscanf", |call| scan(call, Input::Text(call.pointer(0)?), 1, Arguments::given(2))),
    ("vsscanf", |call| scan(call, Input::Text(call.pointer(0)?), 1, Arguments::list(call, 2)?)),
    ("__stdio_common_vfscanf", |call| scan(call, Input::Stream(call.descriptor(1)?), 2, Arguments::list(call, 4)?)),
    ("__stdio_common_vsscanf", |call| scan(call, Input::Text(call.pointer(1)?), 3, Arguments::list(call, 5)?)),
    ("strtol strtoll strtoimax", |call| to_integer(call, call.pointer(1)?, call.int(2)?, true)),
    ("strtoul strtoull strtoumax", |call| to_integer(call, call.pointer(1)?, call.int(2)?, false)),
    ("atol atoll", |call| to_integer(call, Slot::ZERO, 10, true)),
    ("atoi", |call| {
        let width = call.long_bytes() as u32 * 8;
        let number = convert(call, Slot::ZERO, |scanner| Ok(scanner.integer(10)?.map(|own| own.clamped(width, true))))?;
        Ok(Reply::Int((number.unwrap_or(0) as i32).into()))
    }),
    ("strtod", |call| to_float(call, call.pointer(1)?, FloatType::Double)),
    ("strtof", |call| to_float(call, call.pointer(1)?, FloatType::Float)),
    ("strtold", |call| to_float(call, call.pointer(1)?, call.result.float_type().unwrap_or(call.long_double()))),
    ("atof", |call| to_float(call, Slot::ZERO, FloatType::Double)),
];

/// What `read` finds in the first argument. Where that ends is stored at `end`, unless that is null.
fn convert<T>(
    call: &mut HostCall,
    end: Slot,
    read: impl FnOnce(&mut Scanner) -> Flow<Option<(T, bool)>>,
) -> Flow<Option<T>> {
    let text = call.pointer(0)?;
    let mut scanner = Scanner::new(call, Input::Text(text));
    scanner.goes_back = true;
    scanner.skip_spaces()?;
    let (found, length) = (read(&mut scanner)?, scanner.valid);
    if end.bits != 0 {
        call.memory().set_pointer(end, text.plus(if found.is_some() { length } else { 0 }))?;
    }
    if let Some((_, true)) = found {
        call.set_errno(errno::RANGE)?;
    }
    Ok(found.map(|(value, _)| value))
}

/// The range is that of `long`, or of a wider type that the caller has declared.
fn to_integer(call: &mut HostCall, end: Slot, base: i32, is_signed: bool) -> Flow<Reply> {
    if !matches!(base, 0 | 2..=36) {
        return call.set_errno(errno::INVALID).map(|()| Reply::Int(0));
    }
    let width = call.result.int_bits().unwrap_or(64).clamp(call.long_bytes() as u32 * 8, 64);
    let number =
        convert(call, end, |scanner| Ok(scanner.integer(base as u32)?.map(|own| own.clamped(width, is_signed))))?;
    Ok(Reply::Int(number.unwrap_or(0)))
}

fn to_float(call: &mut HostCall, end: Slot, format: FloatType) -> Flow<Reply> {
    let number = convert(call, end, |scanner| scanner.float(format))?;
    Ok(Reply::Float(number.unwrap_or(crate::ir::ApFloat { format, bits: 0 })))
}

/// What a directive has read.
enum Field {
    Integer(i64, u64),
    Float(crate::ir::ApFloat),
    Bytes(Vec<u8>),
}

/// Follows the format in argument `index`, and gives the number of fields that were stored.
fn scan(call: &mut HostCall, input: Input, index: usize, mut args: Arguments) -> Flow<Reply> {
    let text = call.string(index)?.to_vec();
    let (format, scanner, mut stored) = (&mut Format::new(&text), &mut Scanner::new(call, input), 0);
    while let Some(&first) = format.rest.first() {
        scanner.limit = u64::MAX;
        let is_directive = format.begin();
        let literal = if is_directive { format.accept(b"%") } else { format.next() };
        let (position, is_skipped, width, length) = match literal {
            Some(_) => (None, true, None, Length::Plain),
            None => (
                format.position(),
                format.accept(b"*").is_some(),
                format.number().filter(|&own| own > 0),
                format.length(),
            ),
        };
        let letter = if literal.is_some() { None } else { Some(format.next().unwrap_or(0)) };
        if is_space(first) || is_directive && !matches!(letter, Some(b'c' | b'[' | b'n')) {
            scanner.skip_spaces()?;
        }
        if is_space(first) {
            continue;
        } else if letter != Some(b'n') && scanner.peek()?.is_none() {
            return Ok(Reply::Int(if stored == 0 { -1 } else { stored }));
        }
        let Some(letter) = letter else {
            if scanner.take_if(|byte| Some(byte) == literal)?.is_some() { continue } else { break }
        };
        scanner.limit = scanner.count.saturating_add(width.unwrap_or(if letter == b'c' { 1 } else { u64::MAX }));
        let Some(field) = field(scanner, format, letter, length)? else { break };
        if !is_skipped {
            args.move_to(position, format)?;
            let place = args.pointer(scanner.call, format)?;
            match field {
                Field::Integer(value, size) => scanner.call.put(place, size, value)?,
                Field::Float(value) => scanner.call.put_float(place, value)?,
                Field::Bytes(bytes) => scanner.call.memory().write_bytes(place, &bytes)?,
            }
            stored += i64::from(letter != b'n');
        }
    }
    Ok(Reply::Int(stored))
}

/// `None` if the input does not match.
fn field(scanner: &mut Scanner, format: &mut Format, letter: u8, length: Length) -> Flow<Option<Field>> {
    let size = if letter == b'p' { Length::Size } else { length }.bytes(scanner.call);
    let base = match letter {
        b'n' => return Ok(Some(Field::Integer(scanner.count as i64, size))),
        b'c' | b's' | b'[' if length != Length::Plain => return format.unavailable(),
        b'c' => return text(scanner, false, |_| true),
        b's' => return text(scanner, true, |byte| !is_space(byte)),
        b'[' => {
            return set(format)
                .map_or_else(|| format.invalid(), |members| text(scanner, true, |byte| members[usize::from(byte)]));
        }
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            let own = match length {
                Length::Long => FloatType::Double,
                Length::LongLong => scanner.call.long_double(),
                _ => FloatType::Float,
            };
            return Ok(scanner.float(own)?.map(|(value, _)| Field::Float(value)));
        }
        b'd' | b'u' => 10,
        b'i' => 0,
        b'o' => 8,
        b'x' | b'X' | b'p' => 16,
        b'm' => return format.unavailable(),
        _ => return format.invalid(),
    };
    // As in glibc, a number is brought into the range of `long` at least, and then cut.
    let width = size.max(scanner.call.long_bytes()) as u32 * 8;
    Ok(scanner
        .integer(base)?
        .map(|number| Field::Integer(number.clamped(width, matches!(letter, b'd' | b'i')).0, size)))
}

fn text(scanner: &mut Scanner, is_string: bool, test: impl Fn(u8) -> bool) -> Flow<Option<Field>> {
    // No object has room for more.
    scanner.limit = scanner.limit.min(scanner.count + scanner.call.memory().max_bytes);
    let mut bytes: Vec<u8> = std::iter::from_fn(|| scanner.take_if(&test).transpose()).collect::<Flow<_>>()?;
    Ok((!bytes.is_empty()).then(|| {
        bytes.extend(is_string.then_some(0));
        Field::Bytes(bytes)
    }))
}

/// The members of the set that follows a `[`. Its first character is one even if it is `]`.
fn set(format: &mut Format) -> Option<[bool; 256]> {
    let is_inverse = format.accept(b"^").is_some();
    let (mut members, mut first) = ([is_inverse; 256], format.next()?);
    loop {
        let mut last = first;
        if let [b'-', end, ..] = *format.rest
            && end != b']'
            && end >= first
        {
            (last, format.rest) = (end, &format.rest[2..]);
        }
        members[usize::from(first)..=usize::from(last)].fill(!is_inverse);
        first = format.next()?;
        if first == b']' {
            return Some(members);
        }
    }
}
