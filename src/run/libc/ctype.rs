//! `ctype.h`, as functions and as the tables that glibc's and macOS's macros read.

use super::scanner::is_space;
use super::*;

/// The classes, in the order of their bits in glibc's table.
const CLASSES: [fn(&u8) -> bool; 12] = [
    u8::is_ascii_uppercase,
    u8::is_ascii_lowercase,
    u8::is_ascii_alphabetic,
    u8::is_ascii_digit,
    u8::is_ascii_hexdigit,
    |&byte| is_space(byte),
    |&byte| matches!(byte, b' '..=b'~'),
    u8::is_ascii_graphic,
    |&byte| matches!(byte, b' ' | b'\t'),
    u8::is_ascii_control,
    u8::is_ascii_punctuation,
    u8::is_ascii_alphanumeric,
];

pub const TABLE: Table = &[
    ("isupper", is_in::<0>),
    ("islower", is_in::<1>),
    ("isalpha", is_in::<2>),
    ("isdigit", is_in::<3>),
    ("isxdigit", is_in::<4>),
    ("isspace", is_in::<5>),
    ("isprint", is_in::<6>),
    ("isgraph", is_in::<7>),
    ("isblank", is_in::<8>),
    ("iscntrl", is_in::<9>),
    ("ispunct", is_in::<10>),
    ("isalnum", is_in::<11>),
    ("isascii", |call| Ok(Reply::Int((0..128).contains(&call.int(0)?).into()))),
    ("toascii", |call| Ok(Reply::Int((call.int(0)? & 127).into()))),
    ("tolower __tolower", |call| Ok(Reply::Int(changed(call.int(0)?, u8::to_ascii_lowercase).into()))),
    ("toupper __toupper", |call| Ok(Reply::Int(changed(call.int(0)?, u8::to_ascii_uppercase).into()))),
    ("__maskrune", |call| Ok(Reply::size(rune_classes(call.int(0)?) & call.size(1)?))),
    ("__ctype_b_loc", |call| {
        let big_endian = call.memory().cells.big_endian;
        table(call, "classes", 2, |code| (0..CLASSES.len()).map(|class| class_bit(code, class, big_endian)).sum())
    }),
    ("__ctype_tolower_loc", |call| table(call, "lower", 4, |code| changed(code, u8::to_ascii_lowercase) as u64)),
    ("__ctype_toupper_loc", |call| table(call, "upper", 4, |code| changed(code, u8::to_ascii_uppercase) as u64)),
];

/// glibc's bit for `class`, if `code` is in it. Its table is big-endian on every target.
fn class_bit(code: i32, class: usize, big_endian: bool) -> u64 {
    let bit = u16::from(u8::try_from(code).is_ok_and(|byte| CLASSES[class](&byte))) << class;
    if big_endian { bit } else { bit.swap_bytes() }.into()
}

/// A front end may declare the result as `i1` or `i8`, which gets 1 in place of glibc's bit.
fn is_in<const CLASS: usize>(call: &mut HostCall) -> Flow<Reply> {
    let bit = class_bit(call.int(0)?, CLASS, call.memory().cells.big_endian);
    Ok(Reply::size(if call.result.int_bits() < Some(16) { bit.min(1) } else { bit }))
}

/// macOS's bits for the classes of `code`, over its value as a digit.
fn rune_classes(code: i32) -> u64 {
    const BITS: [u64; 11] = [0x8000, 0x1000, 0x100, 0x400, 0x1_0000, 0x4000, 0x4_0000, 0x800, 0x2_0000, 0x200, 0x2000];
    let Ok(byte) = u8::try_from(code) else { return 0 };
    let classes: u64 = CLASSES.iter().zip(BITS).filter(|(is_in, _)| is_in(&byte)).map(|(_, bit)| bit).sum();
    classes + u64::from(char::from(byte).to_digit(16).unwrap_or(0))
}

/// macOS's `_DefaultRuneLocale`, of which its macros read only the classes.
pub fn rune_locale(memory: &mut Memory) -> Flow<Slot> {
    let start = 44 + 2 * memory.pointer_bytes;
    let locale = object(memory, &vec![0; start as usize + 4 * 256])?;
    (0..256)
        .try_for_each(|code| memory.set_word(locale.plus(start + 4 * code), 4, Slot::of(rune_classes(code as i32))))?;
    Ok(locale)
}

fn changed(code: i32, change: fn(&u8) -> u8) -> i32 {
    if matches!(code, -128..=-2 | 0..=255) { change(&(code as u8)).into() } else { code }
}

/// The address of a pointer to entry 0 of a table that runs from -128 to 255.
fn table(call: &mut HostCall, key: &str, size: u64, entry: impl Fn(i32) -> u64) -> Flow<Reply> {
    call.cached(key, |memory| {
        let table = object(memory, &vec![0; 384 * size as usize])?;
        (0..384).try_for_each(|index| {
            memory.set_word(table.plus(index * size), size, Slot::of(entry(index as i32 - 128)))
        })?;
        pointer_list(memory, &[table.plus(128 * size)])
    })
}
