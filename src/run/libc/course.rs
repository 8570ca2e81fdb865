//! The course library, which behaves as the one that `irc-llc -emit-runtime` writes.

use super::printf::Style;
use super::scanner::{Input, Scanner};
use super::*;
use crate::ir::{ApFloat, Type};
use crate::run::value::Datum;

pub const TABLE: Table = &[
    ("getint", |call| get_int(call).map(Reply::Int)),
    ("getch", |call| stdio::get(call, INPUT)),
    ("getfloat", |call| get_float(call).map(Reply::Float)),
    ("getarray", |call| get_array(call, get_int)),
    ("getfarray", |call| get_array(call, |call| get_float(call).map(|value| value.bits as i64))),
    ("putint", |call| put(call, call.int(0)?.to_string().into())),
    ("putch", |call| stdio::put(call, OUTPUT).map(|_| Reply::Void)),
    ("putfloat", |call| put(call, float_text(call.float(0, Some(FloatType::Float))?))),
    ("putstr", |call| put(call, call.string(0)?.to_vec())),
    ("putarray", |call| put_array(call, |call, place| Ok(call.get(place, 4)?.to_string().into()))),
    ("putfarray", |call| {
        put_array(call, |call, place| {
            let element = Datum::of(Type::FLOAT, call.machine.memory.word(place, 4)?);
            call.float_of(&element, || "an element".into(), Some(FloatType::Float)).map(float_text)
        })
    }),
    ("starttime _sysy_starttime", |call| {
        call.library().clock.mark = call.library().clock.elapsed();
        Ok(Reply::Void)
    }),
    ("stoptime _sysy_stoptime", |call| {
        let time = call.library().clock.elapsed() - call.library().clock.mark;
        call.write(ERRORS, format!("Timer: {} us\n", time.as_micros()).as_bytes()).map(|_| Reply::Void)
    }),
];

fn scanner<'c, 'a, 'p>(call: &'c mut HostCall<'a, 'p>) -> Flow<Scanner<'c, 'a, 'p>> {
    let mut scanner = Scanner::new(call, Input::Stream(INPUT));
    scanner.skip_spaces().map(|()| scanner)
}

fn get_int(call: &mut HostCall) -> Flow<i64> {
    let width = call.long_bytes() as u32 * 8;
    Ok(scanner(call)?.integer(10)?.map_or(0, |number| (number.clamped(width, true).0 as i32).into()))
}

fn get_float(call: &mut HostCall) -> Flow<ApFloat> {
    Ok(scanner(call)?
        .float(FloatType::Float)?
        .map_or(ApFloat { format: FloatType::Float, bits: 0 }, |(value, _)| value))
}

/// Reads a count and then that many numbers, and gives the count.
fn get_array(call: &mut HostCall, get: fn(&mut HostCall) -> Flow<i64>) -> Flow<Reply> {
    let (array, count) = (call.pointer(0)?, get_int(call)?);
    for index in 0..count {
        let bits = get(call)?;
        call.put(array.plus(4 * index as u64), 4, bits)?;
    }
    Ok(Reply::Int(count))
}

fn put(call: &mut HostCall, text: Vec<u8>) -> Flow<Reply> {
    call.write(OUTPUT, &text).map(|_| Reply::Void)
}

fn float_text(value: ApFloat) -> Vec<u8> {
    let mut text = Vec::new();
    Style::default().float(&mut text, b'a', value.convert(FloatType::Double).0);
    text
}

/// Prints a line: the count, a colon, and a space before each number.
fn put_array(call: &mut HostCall, text_at: fn(&HostCall, Slot) -> Flow<Vec<u8>>) -> Flow<Reply> {
    let (count, array) = (call.int(0)?, call.pointer(1)?);
    let mut line = format!("{count}:").into_bytes();
    for index in 0..count {
        line.push(b' ');
        line.extend(text_at(call, array.plus(4 * index as u64))?);
    }
    line.push(b'\n');
    put(call, line)
}
