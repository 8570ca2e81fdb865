//! Writes a result so that an existing file is either replaced whole or left as it was.
//!
//! A file is written under a temporary name beside it, and then renamed. What cannot be renamed over (a device, a
//! pipe, an open descriptor) is written directly.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Stop, fail, is_standard_stream, reason};

const BUFFER_BYTES: usize = 1 << 17;
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes `chunks` in order to `path`, or to standard output for `-`. A reader that closes its pipe is no error.
pub fn write_output(path: &Path, chunks: &[impl AsRef<[u8]>]) -> Result<(), Stop> {
    let (name, result) = if is_standard_stream(path) {
        ("standard output".to_owned(), write_chunks(io::stdout().lock(), chunks))
    } else {
        (path.display().to_string(), write_file(path, chunks))
    };
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(fail(format!("cannot write {name}: {}", reason(&error))))
        }
        _ => Ok(()),
    }
}

fn write_chunks(out: impl Write, chunks: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    chunks.iter().try_for_each(|chunk| out.write_all(chunk.as_ref()))?;
    out.flush()
}

fn write_file(path: &Path, chunks: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let path = follow_links(path);
    // Opening, without truncating, also refuses a file that the user may not write.
    let permissions = match OpenOptions::new().append(true).open(&path) {
        Ok(file) if is_descriptor(&path) || !file.metadata()?.is_file() => return write_chunks(file, chunks),
        Ok(file) => Some(file.metadata()?.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    // Unlike tempfile's own private files, one made this way gets the permissions that the umask gives.
    let temporary = tempfile::Builder::new().prefix(".irc-").make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    // Reserving the blocks spares ext4 from allocating them, and starting to write them out, during the rename.
    // A file system that cannot reserve still takes the writes, which report a full disk themselves.
    #[cfg(target_os = "linux")]
    {
        let size = chunks.iter().map(|chunk| chunk.as_ref().len() as u64).sum();
        let _ = rustix::fs::fallocate(temporary.as_file(), rustix::fs::FallocateFlags::empty(), 0, size);
    }
    write_chunks(temporary.as_file(), chunks)?;
    temporary.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Whether `path` names a descriptor that the process already holds, as the target of `/dev/stdout` does.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}

/// The end of a chain of symbolic links, which need not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor(&path) => path.set_file_name(target),
            _ => break,
        }
    }
    path
}
