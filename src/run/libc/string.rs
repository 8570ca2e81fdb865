//! `string.h`. A search reads only as far as it must, as C says.

use super::*;
use crate::run::memory::Intent;

pub const TABLE: Table = &[
    ("memcpy", |call| copy(call, false).map(Reply::Pointer)),
    ("mempcpy", |call| Ok(Reply::Pointer(copy(call, false)?.plus(call.size(2)?)))),
    ("memmove", |call| copy(call, true).map(Reply::Pointer)),
    ("memset", |call| fill(call, call.raw(1)?, call.size(2)?)),
    ("bzero explicit_bzero", |call| fill(call, Slot::ZERO, call.size(1)?)),
    ("memcmp bcmp", compare_memory),
    ("memchr", |call| {
        let (start, wanted, size) = (call.pointer(0)?, call.int(1)? as u8, call.size(2)?);
        let index = call.memory().find(start, size, |byte| byte == wanted)?;
        Ok(found(start, Some(index as usize).filter(|_| index < size)))
    }),
    ("memrchr", |call| {
        let (start, wanted) = (call.pointer(0)?, call.int(1)? as u8);
        let mut bytes = (0..call.size(2)?)
            .rev()
            .map(|index| call.machine.memory.byte(start, index).map(|byte| (index as usize, byte)));
        Ok(found(
            start,
            bytes
                .find(|entry| entry.as_ref().is_ok_and(|own| own.1 == wanted) || entry.is_err())
                .transpose()?
                .map(|own| own.0),
        ))
    }),
    ("memccpy", |call| {
        let (to, from, wanted, size) = (call.pointer(0)?, call.pointer(1)?, call.int(2)? as u8, call.size(3)?);
        let index = call.memory().find(from, size, |byte| byte == wanted)?;
        call.memory().copy_apart(to, from, size.min(index + 1))?;
        Ok(found(to, Some(index as usize + 1).filter(|_| index < size)))
    }),
    ("strlen", |call| Ok(Reply::size(call.string(0)?.len()))),
    // LLVM calls this for a loop over an array of `int`.
    ("wcslen", |call| {
        let size = call.machine.module.flag_number("wchar_size").map_or(4, |own| own.clamp(1, 8));
        let (text, mut length) = (call.pointer(0)?, 0);
        while call.get(text.plus(length * size), size)? != 0 {
            length += 1;
        }
        Ok(Reply::size(length))
    }),
    ("strnlen", |call| Ok(Reply::size(call.machine.memory.bounded_string(call.pointer(0)?, call.size(1)?)?.len()))),
    ("strcpy", |call| copy_string(call, call.pointer(0)?, u64::MAX).and_then(|_| first(call))),
    ("stpcpy", |call| copy_string(call, call.pointer(0)?, u64::MAX).map(Reply::Pointer)),
    ("strncpy", |call| copy_padded(call).and_then(|_| first(call))),
    ("stpncpy", |call| copy_padded(call).map(Reply::Pointer)),
    ("strcat", |call| copy_string(call, end_of(call, 0)?, u64::MAX).and_then(|_| first(call))),
    ("strncat", |call| copy_string(call, end_of(call, 0)?, call.size(2)?).and_then(|_| first(call))),
    ("strxfrm strlcpy", |call| {
        if let Some(room) = call.size(2)?.checked_sub(1) {
            copy_string(call, call.pointer(0)?, room)?;
        }
        Ok(Reply::size(call.string(1)?.len()))
    }),
    ("strdup _strdup", |call| {
        let text = call.string(0)?.to_vec();
        duplicate(call, &text).map(Reply::Pointer)
    }),
    ("strndup", |call| {
        let text = call.machine.memory.bounded_string(call.pointer(0)?, call.size(1)?)?.to_vec();
        duplicate(call, &text).map(Reply::Pointer)
    }),
    ("strcmp strcoll", |call| compare(call, u64::MAX, |byte| *byte)),
    ("strncmp", |call| compare(call, call.size(2)?, |byte| *byte)),
    ("strcasecmp", |call| compare(call, u64::MAX, u8::to_ascii_lowercase)),
    ("strncasecmp", |call| compare(call, call.size(2)?, u8::to_ascii_lowercase)),
    ("strchr index", |call| {
        let wanted = call.int(1)? as u8;
        search(call, |byte| byte == wanted)
            .map(|(place, byte)| if byte == wanted { Reply::Pointer(place) } else { Reply::NULL })
    }),
    ("strchrnul", |call| {
        let wanted = call.int(1)? as u8;
        search(call, |byte| byte == wanted).map(|(place, _)| Reply::Pointer(place))
    }),
    ("strrchr rindex", |call| {
        let (text, wanted) = (call.string(0)?, call.int(1)? as u8);
        Ok(found(call.pointer(0)?, if wanted == 0 { Some(text.len()) } else { memchr::memrchr(wanted, text) }))
    }),
    ("strpbrk", |call| {
        let set = members(call)?;
        search(call, |byte| set[usize::from(byte)])
            .map(|(place, byte)| if byte != 0 { Reply::Pointer(place) } else { Reply::NULL })
    }),
    ("strspn", |call| span(call, call.pointer(0)?, true).map(Reply::size)),
    ("strcspn", |call| span(call, call.pointer(0)?, false).map(Reply::size)),
    ("strstr", |call| Ok(found(call.pointer(0)?, memchr::memmem::find(call.string(0)?, call.string(1)?)))),
    ("strtok", |call| {
        let mut rest = call.library().token;
        let token = next_token(call, &mut rest);
        call.library().token = rest;
        token
    }),
    ("strtok_r", |call| {
        let place = call.pointer(2)?;
        let mut rest = if call.pointer(0)?.bits == 0 { call.memory().pointer(place)? } else { Slot::ZERO };
        let token = next_token(call, &mut rest)?;
        call.memory().set_pointer(place, rest).map(|()| token)
    }),
    ("strsep", |call| {
        let place = call.pointer(0)?;
        let token = call.memory().pointer(place)?;
        if token.bits != 0 {
            let (rest, has_more) = cut(call, token)?;
            call.memory().set_pointer(place, if has_more { rest } else { Slot::ZERO })?;
        }
        Ok(Reply::Pointer(token))
    }),
];

fn first(call: &HostCall) -> Flow<Reply> {
    call.pointer(0).map(Reply::Pointer)
}

fn found(start: Slot, index: Option<usize>) -> Reply {
    index.map_or(Reply::NULL, |index| Reply::Pointer(start.plus(index as u64)))
}

fn end_of(call: &HostCall, index: usize) -> Flow<Slot> {
    Ok(call.pointer(index)?.plus(call.string(index)?.len() as u64))
}

fn copy(call: &mut HostCall, may_overlap: bool) -> Flow<Slot> {
    let (to, from, size) = (call.raw(0)?, call.raw(1)?, call.size(2)?);
    if may_overlap { call.memory().copy(to, from, size) } else { call.memory().copy_apart(to, from, size) }.map(|()| to)
}

fn fill(call: &mut HostCall, byte: Slot, size: u64) -> Flow<Reply> {
    let to = call.raw(0)?;
    call.memory().fill(to, byte, size, 1).map(|()| Reply::Pointer(to))
}

/// Copies at most `limit` bytes of the second argument and a zero, and returns where that is.
fn copy_string(call: &mut HostCall, to: Slot, limit: u64) -> Flow<Slot> {
    let (from, memory) = (call.pointer(1)?, call.memory());
    let length = memory.bounded_string(from, limit)?.len() as u64;
    memory.locate(to, length + 1, 1, Intent::Write)?;
    memory.copy_apart(to, from, length)?;
    memory.write_bytes(to.plus(length), &[0]).map(|()| to.plus(length))
}

/// What `stpncpy` does.
fn copy_padded(call: &mut HostCall) -> Flow<Slot> {
    let (to, from, size, memory) = (call.pointer(0)?, call.pointer(1)?, call.size(2)?, call.memory());
    let length = memory.bounded_string(from, size)?.len() as u64;
    memory.copy_apart(to, from, length)?;
    memory.fill(to.plus(length), Slot::ZERO, size - length, 1).map(|()| to.plus(length))
}

/// `text` as a C string on the heap.
pub fn duplicate(call: &mut HostCall, text: &[u8]) -> Flow<Slot> {
    let copy = call.block_for_program(Slot::ZERO, text.len() as u64 + 1)?;
    call.memory().write_string(copy, text).map(|()| copy)
}

/// Comparing padding is no fault in itself, so unknown bits that would decide give an unknown result.
fn compare_memory(call: &mut HostCall) -> Flow<Reply> {
    let (size, memory) = (call.size(2)?, &call.machine.memory);
    let (left, right) =
        (memory.locate(call.raw(0)?, size, 1, Intent::Read)?, memory.locate(call.raw(1)?, size, 1, Intent::Read)?);
    let (bytes, unknown, mut doubt) = (&memory.cells.bytes, &memory.cells.unknown, None);
    for (left, right) in left.zip(right) {
        let either = unknown[left] | unknown[right];
        if (bytes[left] ^ bytes[right]) & !either != 0 {
            // They differ whatever the unknown bits are, which is all that most callers ask.
            return Ok(Reply::Int(i64::from(bytes[left]) - i64::from(bytes[right])));
        } else if either != 0 {
            doubt.get_or_insert(if unknown[left] != 0 { left } else { right });
        }
    }
    Ok(doubt.map_or(Reply::Int(0), |address| Reply::Unknown(memory.explain_unknown(address))))
}

fn compare(call: &HostCall, limit: u64, fold: fn(&u8) -> u8) -> Flow<Reply> {
    let (left, right, memory) = (call.pointer(0)?, call.pointer(1)?, &call.machine.memory);
    for index in 0..limit {
        let (one, other) = (fold(&memory.byte(left, index)?), fold(&memory.byte(right, index)?));
        if one != other || one == 0 {
            return Ok(Reply::Int(i64::from(one) - i64::from(other)));
        }
    }
    Ok(Reply::Int(0))
}

/// The first byte of the first argument that passes `test`, or else its zero, and where that is.
fn search(call: &HostCall, test: impl Fn(u8) -> bool) -> Flow<(Slot, u8)> {
    let (text, memory) = (call.pointer(0)?, &call.machine.memory);
    let index = memory.find(text, u64::MAX, |byte| byte == 0 || test(byte))?;
    Ok((text.plus(index), memory.byte(text, index)?))
}

/// Which bytes the second argument has.
fn members(call: &HostCall) -> Flow<[bool; 256]> {
    let mut set = [false; 256];
    call.string(1)?.iter().for_each(|&byte| set[usize::from(byte)] = true);
    Ok(set)
}

/// How many bytes at the start of `text` are in the second argument, or are not.
fn span(call: &HostCall, text: Slot, is_member: bool) -> Flow<u64> {
    let set = members(call)?;
    call.machine.memory.find(text, u64::MAX, |byte| byte == 0 || set[usize::from(byte)] != is_member)
}

/// Ends `token` at its first delimiter. Returns the rest, and whether there was a delimiter.
fn cut(call: &mut HostCall, token: Slot) -> Flow<(Slot, bool)> {
    let end = token.plus(span(call, token, false)?);
    if call.memory().byte(end, 0)? == 0 {
        return Ok((end, false));
    }
    call.memory().write_bytes(end, &[0]).map(|()| (end.plus(1), true))
}

fn next_token(call: &mut HostCall, rest: &mut Slot) -> Flow<Reply> {
    let start = Some(call.pointer(0)?).filter(|given| given.bits != 0).unwrap_or(*rest);
    let token = start.plus(span(call, start, true)?);
    let is_empty = call.memory().byte(token, 0)? == 0;
    *rest = cut(call, token)?.0;
    Ok(if is_empty { Reply::NULL } else { Reply::Pointer(token) })
}
