//! Writes a result so that an existing file is either replaced whole or left as it was.
//!
//! A file is written under a temporary name beside it, and then renamed. Where that is impossible, or would lose
//! something that the old file has, such as its owner or its other names, it is overwritten in place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Stop, fail, is_standard_stream, reason};
use crate::leftovers::{self, Listed};
use crate::text::ModuleText;

const BUFFER_BYTES: usize = 1 << 17;
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;
const TEMPORARY_PREFIX: &str = ".irc-";

/// Writes the whole result to what it is given, as often as it is asked.
type Content<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Writes `chunks` in order to `path`, or to standard output for `-`. A reader that closes its pipe is no error.
pub fn write_output(path: &Path, chunks: &[impl AsRef<[u8]>]) -> Result<(), Stop> {
    write_content(path, &|out| chunks.iter().try_for_each(|chunk| out.write_all(chunk.as_ref())))
}

/// Like [`write_output`], for the text of a module.
pub fn write_module(path: &Path, text: &ModuleText) -> Result<(), Stop> {
    write_content(path, &|out| text.write_to(out))
}

fn write_content(path: &Path, content: Content) -> Result<(), Stop> {
    let (name, result) = if is_standard_stream(path) {
        ("standard output".to_owned(), write_buffered(io::stdout().lock(), content))
    } else {
        (path.display().to_string(), write_file(path, content))
    };
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(fail(format!("cannot write {name}: {}", reason(&error))))
        }
        _ => Ok(()),
    }
}

fn write_buffered(out: impl Write, content: Content) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    content(&mut out)?;
    out.flush()
}

fn write_file(path: &Path, content: Content) -> io::Result<()> {
    let path = follow_links(path);
    let descriptors = descriptor_folder(&path);
    // These two go on from where the shell left them, as after `>>`. Opening them anew would start over.
    if descriptors.is_some() && descriptors == fs::canonicalize("/dev/fd").ok() {
        if path.ends_with("1") {
            return write_buffered(io::stdout().lock(), content);
        } else if path.ends_with("2") {
            return write_buffered(io::stderr().lock(), content);
        }
    }
    // Opening, without truncating, also refuses a file that the user may not write.
    match OpenOptions::new().write(true).open(&path) {
        Ok(old) if !old.metadata()?.is_file() => write_buffered(old, content),
        Ok(old) if descriptors.is_none() && replace(&old, &path, content)? => Ok(()),
        Ok(old) => {
            let mut text = Vec::new();
            content(&mut text).and_then(|()| leftovers::undisturbed(|| overwrite(&old, &path, &text)))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => create(&path, content),
        Err(error) => Err(error),
    }
}

fn create(path: &Path, content: Content) -> io::Result<()> {
    // Unlike tempfile's own private files, one made this way gets the permissions that the umask gives.
    let make = |name: &Path| File::create_new(name);
    let new = leftovers::file(|| tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder(path), make))?;
    write_buffered(new.as_file(), content)?;
    new.finish(|new| new.persist(path).map(drop).map_err(|failure| failure.error))
}

/// Renames a new file over `old`. Returns false, with nothing changed, if no new file can take its place.
fn replace(old: &File, path: &Path, content: Content) -> io::Result<bool> {
    let Some(new) = empty_twin(old, path) else { return Ok(false) };
    write_buffered(new.as_file(), content)?;
    // Otherwise the rename can reach the disk before the text does, and a crash then leaves neither text.
    new.as_file().sync_data()?;
    Ok(new.finish(|new| new.persist(path).is_ok()))
}

/// A file beside `old` that differs from it only in name and contents.
fn empty_twin(old: &File, path: &Path) -> Option<Listed<NamedTempFile>> {
    let metadata = old.metadata().ok()?;
    #[cfg(unix)]
    use std::os::unix::fs::{MetadataExt, fchown};
    #[cfg(unix)]
    if metadata.nlink() > 1 {
        return None;
    }
    let new = leftovers::file(|| NamedTempFile::with_prefix_in(TEMPORARY_PREFIX, folder(path))).ok()?;
    #[cfg(unix)]
    fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok()?;
    new.as_file().set_permissions(metadata.permissions()).ok()?;
    #[cfg(target_os = "linux")]
    if extended_attributes(old).ok()? != extended_attributes(new.as_file()).ok()? {
        return None;
    }
    Some(new)
}

/// Each name with its value. Access control lists and security labels are among them.
#[cfg(target_os = "linux")]
fn extended_attributes(file: &File) -> io::Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let (mut names, mut value) = ([0u8; 1024], [0u8; 1024]);
    let length = match rustix::fs::flistxattr(file, &mut names[..]) {
        Err(rustix::io::Errno::NOTSUP) => 0,
        length => length?,
    };
    let with_value = |name: &[u8]| {
        let length = rustix::fs::fgetxattr(file, name, &mut value[..])?;
        Ok((name.to_vec(), value[..length].to_vec()))
    };
    names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(with_value).collect()
}

/// Writes `text` over what `file` holds, which is never empty on the way, and puts that back after a failure.
fn overwrite(mut file: &File, path: &Path, text: &[u8]) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    // A file may be writable and not readable.
    let old_text = fs::read(path).unwrap_or_default();
    let mut write_at = |start: usize, part: &[u8]| {
        file.seek(SeekFrom::Start(start as u64))?;
        file.write_all(part)
    };
    // The last byte meets any limit on size, and the growth a full disk, before the old text is touched.
    let last = text.len().saturating_sub(1);
    let overlap = old_length.min(last as u64) as usize;
    let parts = [last..text.len(), overlap..last, 0..overlap];
    let written = parts.into_iter().try_for_each(|part| write_at(part.start, &text[part]));
    match written.and_then(|()| file.sync_data()) {
        Ok(()) => file.set_len(text.len() as u64),
        Err(error) => {
            let _ = file.set_len(old_length);
            let _ = file.rewind().and_then(|()| file.write_all(&old_text[..old_text.len().min(text.len())]));
            Err(error)
        }
    }
}

pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder of `path`, if that lists a process's descriptors. Whoever holds one would not see a file renamed there.
fn descriptor_folder(path: &Path) -> Option<PathBuf> {
    let folder = fs::canonicalize(folder(path)).ok()?;
    (folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")).then_some(folder)
}

/// The end of a chain of symbolic links, which need not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) if descriptor_folder(&path).is_none() => path.set_file_name(target),
            _ => break,
        }
    }
    path
}
