//! Reading, writing and moving about in streams.

use std::io::SeekFrom;

use super::*;
use crate::run::memory::Intent;

const EOF: Reply = Reply::Int(-1);
/// `setvbuf`'s mode for a full buffer.
const FULLY_BUFFERED: i32 = 0;

pub const TABLE: Table = &[
    ("getchar", |call| get(call, INPUT)),
    ("getc fgetc __uflow", |call| get(call, call.descriptor(0)?)),
    ("putchar", |call| put(call, OUTPUT)),
    ("putc fputc", |call| put(call, call.descriptor(1)?)),
    ("__overflow", |call| {
        let byte = call.int(1)? as u8;
        Ok(if call.write(call.descriptor(0)?, &[byte])? { Reply::Int(byte.into()) } else { EOF })
    }),
    ("ungetc", |call| {
        let byte = call.int(0)?;
        let stream = call.stream(1)?;
        Ok(if byte != -1 && stream.unread(byte as u8) { Reply::Int((byte as u8).into()) } else { EOF })
    }),
    ("puts", |call| {
        let line = [call.string(0)?, b"\n"].concat();
        Ok(if call.write(OUTPUT, &line)? { Reply::size(line.len()) } else { EOF })
    }),
    ("fputs", |call| {
        let text = call.string(0)?.to_vec();
        Ok(if call.write(call.descriptor(1)?, &text)? { Reply::Int(1) } else { EOF })
    }),
    ("fgets", get_string),
    ("gets", |call| {
        let (to, line) = (call.pointer(0)?, read_up_to(call, INPUT, u64::MAX, |byte, _| byte == b'\n')?);
        let text = line.strip_suffix(b"\n").unwrap_or(&line);
        if line.is_empty() {
            Ok(Reply::NULL)
        } else {
            call.memory().write_string(to, text).map(|()| Reply::Pointer(to))
        }
    }),
    ("__acrt_iob_func", |call| {
        let descriptor = call.size(0)? as usize;
        Ok(Reply::Pointer(call.library().streams.handle(descriptor)))
    }),
    ("getline", |call| get_line(call, b'\n', call.descriptor(2)?)),
    ("getdelim __getdelim", |call| get_line(call, call.int(2)? as u8, call.descriptor(3)?)),
    ("fread", |call| {
        let (size, count) = (call.size(1)?, call.size(2)?);
        let bytes = read_up_to(call, call.descriptor(3)?, size.saturating_mul(count), |_, _| false)?;
        let to = call.pointer(0)?;
        call.memory().write_bytes(to, &bytes).map(|()| Reply::size(bytes.len() as u64 / size.max(1)))
    }),
    ("fwrite", |call| {
        let (size, count) = (call.size(1)?, call.size(2)?);
        let bytes = call.machine.memory.raw_bytes(call.pointer(0)?, size.saturating_mul(count))?.to_vec();
        Ok(Reply::size(if call.write(call.descriptor(3)?, &bytes)? && size > 0 { count } else { 0 }))
    }),
    ("read", read_descriptor),
    ("write", write_descriptor),
    ("fflush", |call| {
        if call.pointer(0)?.bits == 0 {
            return call.library().streams.flush_all().map(|()| Reply::Int(0));
        }
        let descriptor = call.descriptor(0)?;
        let result = call.library().streams.flush(descriptor)?;
        status(call, result)
    }),
    ("feof", |call| Ok(Reply::Int(call.stream(0)?.has_ended.into()))),
    ("ferror", |call| Ok(Reply::Int(call.stream(0)?.has_failed.into()))),
    ("clearerr", |call| {
        let stream = call.stream(0)?;
        (stream.has_ended, stream.has_failed) = (false, false);
        Ok(Reply::Void)
    }),
    ("fileno", |call| call.descriptor(0).map(Reply::size)),
    ("flockfile funlockfile", |call| call.descriptor(0).map(|_| Reply::Void)),
    ("setbuf", |call| set_prompt(call, call.pointer(1)?.bits == 0)),
    ("setvbuf", |call| set_prompt(call, call.int(2)? != FULLY_BUFFERED)),
    ("fseek fseeko fseeko64", |call| {
        let to = match (call.long(1)?, call.int(2)?) {
            (position @ 0.., 0) => SeekFrom::Start(position as u64),
            (distance, 1) => SeekFrom::Current(distance),
            (distance, 2) => SeekFrom::End(distance),
            _ => return call.set_errno(errno::INVALID).map(|()| EOF),
        };
        let result = call.stream(0)?.seek(to);
        status(call, result)
    }),
    ("ftell ftello ftello64", |call| {
        let result = call.stream(0)?.position();
        Ok(call.noting(result)?.map_or(EOF, Reply::size))
    }),
    ("rewind", |call| {
        let stream = call.stream(0)?;
        stream.has_failed = false;
        let result = stream.seek(SeekFrom::Start(0));
        call.noting(result).map(|_| Reply::Void)
    }),
    ("fgetpos fgetpos64", |call| {
        let result = call.stream(0)?.position();
        let Some(position) = call.noting(result)? else { return Ok(EOF) };
        call.put(call.pointer(1)?, 8, position as i64).map(|()| Reply::Int(0))
    }),
    ("fsetpos fsetpos64", |call| {
        let position = call.get(call.pointer(1)?, 8)?;
        let result = call.stream(0)?.seek(SeekFrom::Start(position as u64));
        status(call, result)
    }),
];

/// 0, or else -1 with `errno` set.
pub fn status(call: &mut HostCall, result: std::io::Result<()>) -> Flow<Reply> {
    Ok(call.noting(result)?.map_or(EOF, |()| Reply::Int(0)))
}

pub fn get(call: &mut HostCall, descriptor: usize) -> Flow<Reply> {
    Ok(call.read(descriptor)?.map_or(EOF, |byte| Reply::Int(byte.into())))
}

pub fn put(call: &mut HostCall, descriptor: usize) -> Flow<Reply> {
    let byte = call.int(0)? as u8;
    Ok(if call.write(descriptor, &[byte])? { Reply::Int(byte.into()) } else { EOF })
}

fn set_prompt(call: &mut HostCall, is_prompt: bool) -> Flow<Reply> {
    call.stream(0)?.is_prompt = is_prompt;
    Ok(Reply::Int(0))
}

/// Up to `limit` bytes, which end early with one that `is_last`. No object has room for more than the memory's limit.
fn read_up_to(
    call: &mut HostCall,
    descriptor: usize,
    limit: u64,
    is_last: impl Fn(u8, &streams::Stream) -> bool,
) -> Flow<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), limit.min(call.memory().max_bytes + 1));
    while (bytes.len() as u64) < limit {
        let Some(byte) = call.read(descriptor)? else { break };
        bytes.push(byte);
        if is_last(byte, call.library().streams.get(descriptor)?) {
            break;
        }
    }
    Ok(bytes)
}

fn get_string(call: &mut HostCall) -> Flow<Reply> {
    let (to, descriptor) = (call.pointer(0)?, call.descriptor(2)?);
    let Ok(room) = u64::try_from(i64::from(call.int(1)?) - 1) else { return Ok(Reply::NULL) };
    let line = read_up_to(call, descriptor, room, |byte, _| byte == b'\n')?;
    if line.is_empty() && room > 0 {
        return Ok(Reply::NULL);
    }
    call.memory().write_string(to, &line).map(|()| Reply::Pointer(to))
}

fn get_line(call: &mut HostCall, end: u8, descriptor: usize) -> Flow<Reply> {
    /// What glibc starts a buffer with.
    const LEAST_BYTES: u64 = 120;
    let (buffer_place, size_place, word) = (call.pointer(0)?, call.pointer(1)?, call.memory().pointer_bytes);
    let (line, mut buffer) =
        (read_up_to(call, descriptor, u64::MAX, |byte, _| byte == end)?, call.memory().pointer(buffer_place)?);
    if buffer.bits == 0 || call.get(size_place, word)? as u64 <= line.len() as u64 {
        let size = LEAST_BYTES.max(line.len() as u64 + 1);
        buffer = call.block_for_program(buffer, size)?;
        call.memory().set_pointer(buffer_place, buffer)?;
        call.put(size_place, word, size as i64)?;
    }
    call.memory().write_string(buffer, &line)?;
    Ok(if line.is_empty() { EOF } else { Reply::size(line.len()) })
}

/// The descriptor that is the first argument, unless it is not open.
fn open_descriptor(call: &mut HostCall) -> Flow<Option<usize>> {
    let descriptor = usize::try_from(call.int(0)?).ok().filter(|&own| call.library().streams.handle(own).bits != 0);
    if descriptor.is_none() {
        call.set_errno(errno::BAD_FILE)?;
    }
    Ok(descriptor)
}

fn read_descriptor(call: &mut HostCall) -> Flow<Reply> {
    let (to, size) = (call.pointer(1)?, call.size(2)?);
    let Some(descriptor) = open_descriptor(call)? else { return Ok(EOF) };
    call.memory().locate(to, size, 1, Intent::Write)?;
    let bytes = read_up_to(call, descriptor, size, |_, stream| !stream.is_ready())?;
    call.memory().write_bytes(to, &bytes).map(|()| Reply::size(bytes.len()))
}

fn write_descriptor(call: &mut HostCall) -> Flow<Reply> {
    let bytes = call.machine.memory.raw_bytes(call.pointer(1)?, call.size(2)?)?.to_vec();
    let Some(descriptor) = open_descriptor(call)? else { return Ok(EOF) };
    let is_written = call.write(descriptor, &bytes)? && call.library().streams.flush(descriptor)?.is_ok();
    Ok(if is_written { Reply::size(bytes.len()) } else { EOF })
}
