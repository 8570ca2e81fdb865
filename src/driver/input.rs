//! Reads an input file, or standard input for `-`.
//!
//! A byte-order mark is dropped, UTF-16 that has one becomes UTF-8, and all other bytes stay as they are.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Source, Stop, fail, reason};

/// The largest input that any tool reads.
const MAX_INPUT_BYTES: u64 = 500_000_000;
/// A stream that is longer than this gets room for the largest input at once, which costs nothing until it is used.
/// Growing step by step would copy it several times, and need twice the memory.
const SHORT_STREAM_BYTES: u64 = 4 << 20;

/// Whether `path` is `-`, which names standard input or standard output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether writing `output` would replace the file `input`.
pub fn is_same_file(input: &Path, output: &Path) -> bool {
    let real =
        |path: &Path| std::fs::canonicalize(path).ok().filter(|real| !is_standard_stream(path) && real.is_file());
    real(input).is_some_and(|input| Some(input) == real(output))
}

/// Reads the file at `path`.
pub fn read_source(path: &Path) -> Result<Source, Stop> {
    let source = if is_standard_stream(path) {
        named("<stdin>", decode(io::stdin(), 0))
    } else {
        named(&path.display().to_string(), File::open(path).and_then(|file| decode(&file, file.metadata()?.len())))
    };
    source.map_err(fail)
}

/// Reads the contents of a file that are already in memory.
pub fn decode_source(name: &str, bytes: &[u8]) -> Result<Source, String> {
    named(name, decode(bytes, bytes.len() as u64))
}

fn named(name: &str, bytes: io::Result<Vec<u8>>) -> Result<Source, String> {
    bytes.map(|bytes| Source::new(name, bytes)).map_err(|error| format!("cannot read {name}: {}", reason(&error)))
}

/// `size` is the length of `raw` if that is known, and otherwise 0.
fn decode(mut raw: impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    let mut first = Vec::new();
    raw.by_ref().take(1).read_to_end(&mut first)?;
    let whole = first.as_slice().chain(raw);
    // The decoder would have all the memory cleared before it is filled.
    if matches!(first[..], [0xef | 0xfe | 0xff]) {
        read_all(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(whole), size)
    } else {
        read_all(whole, size)
    }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MB", MAX_INPUT_BYTES / 1_000_000))
}

fn read_all(mut reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    let expected = size + SHORT_STREAM_BYTES;
    if reader.by_ref().take(expected).read_to_end(&mut bytes)? as u64 == expected {
        let rest = (MAX_INPUT_BYTES + 1).saturating_sub(expected);
        // Where the address space is capped, growing in steps may still do.
        let _ = bytes.try_reserve_exact(rest as usize + 1);
        reader.take(rest).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > MAX_INPUT_BYTES { Err(too_large()) } else { Ok(bytes) }
}
