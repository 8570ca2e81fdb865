//! Reads an input file, or standard input for `-`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Source, Stop, fail, reason};

/// The largest input that any tool reads.
pub const MAX_INPUT_BYTES: u64 = 500_000_000;
/// The first buffer for a stream of unknown length.
const STREAM_BUFFER: u64 = 1 << 16;

/// Whether `path` is `-`, which names standard input or standard output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads text. A byte-order mark is dropped, UTF-16 becomes UTF-8, and all other bytes stay as they are.
pub fn read_source(path: &Path) -> Result<Source, Stop> {
    read(path, |raw| Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw)))
}

/// Reads bytes exactly as they are stored.
pub fn read_binary(path: &Path) -> Result<Source, Stop> {
    read(path, |raw| raw)
}

fn read(path: &Path, decode: fn(Box<dyn Read>) -> Box<dyn Read>) -> Result<Source, Stop> {
    let name = if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() };
    match open(path).and_then(|(raw, size)| read_within_limit(decode(raw), size)) {
        Ok(bytes) => Ok(Source::new(name, bytes)),
        Err(error) => Err(fail(format!("cannot read {name}: {}", reason(&error)))),
    }
}

/// The stream, and its length where that is known.
fn open(path: &Path) -> io::Result<(Box<dyn Read>, u64)> {
    if is_standard_stream(path) {
        return Ok((Box::new(io::stdin()), 0));
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok((Box::new(file), size))
}

fn read_within_limit(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MB", MAX_INPUT_BYTES / 1_000_000));
    if size > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size.max(STREAM_BUFFER) as usize)?;
    if reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}
