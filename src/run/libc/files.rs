//! Opening, renaming and removing files, only under the folders that the user has allowed.
//!
//! cap-std resolves each path inside its folder, so neither `..` nor a symbolic link leads out of one.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf, absolute};

use cap_std::fs::{Dir, OpenOptions};

use super::streams::Device;
use super::*;
use crate::driver::reason;
use crate::run::fault::Fault;

pub const TABLE: Table = &[
    ("fopen fopen64", |call| match open(call)? {
        Some((device, can_write)) => add_stream(call, device, can_write),
        None => Ok(Reply::NULL),
    }),
    ("freopen freopen64", |call| {
        let (descriptor, handle) = (call.descriptor(2)?, call.pointer(2)?);
        let _ = call.library().streams.flush(descriptor)?;
        // Without a name it asks only for another mode, such as binary.
        if call.pointer(0)?.bits == 0 {
            return Ok(Reply::Pointer(handle));
        }
        let Some((device, can_write)) = open(call)? else { return Ok(Reply::NULL) };
        let own = call.library().streams.handle(descriptor);
        call.library().streams.attach(descriptor, own, device, can_write);
        Ok(Reply::Pointer(handle))
    }),
    ("tmpfile tmpfile64", |call| {
        if call.library().streams.temporary_count() >= MAX_TEMPORARY_FILES {
            return call.set_errno(errno::TOO_MANY_FILES).map(|()| Reply::NULL);
        }
        let device = Device::Temporary(io::Cursor::default(), call.memory().max_bytes / MAX_TEMPORARY_FILES as u64);
        add_stream(call, device, true)
    }),
    ("fclose", |call| {
        let (descriptor, site, machine) = (call.descriptor(0)?, call.machine.site(), &mut *call.machine);
        let result = machine.library.streams.close(&mut machine.memory, descriptor, site);
        stdio::status(call, result)
    }),
    ("remove unlink", |call| {
        let path = path(call, 0)?;
        let result = call.library().folders.find(&path).and_then(|(folder, path)| {
            if folder.symlink_metadata(&path)?.is_dir() { folder.remove_dir(path) } else { folder.remove_file(path) }
        });
        explain(call, &path, &result)?;
        stdio::status(call, result)
    }),
    ("rename", |call| {
        let (from, to, folders) = (path(call, 0)?, path(call, 1)?, &call.machine.library.folders);
        let result = folders
            .find(&from)
            .and_then(|(old, from)| folders.find(&to).and_then(|(new, to)| old.rename(from, new, to)));
        explain(call, &from, &result)?;
        stdio::status(call, result)
    }),
];

/// Together they may hold as much as the limit on memory.
const MAX_TEMPORARY_FILES: usize = 32;

pub struct Folders {
    /// Each under the absolute path that the user gave, and under its real one.
    allowed: Vec<([PathBuf; 2], Dir)>,
    has_explained: bool,
}

impl Folders {
    pub fn open(paths: &[PathBuf]) -> Flow<Folders> {
        let open = |path: &PathBuf| -> io::Result<([PathBuf; 2], Dir)> {
            Ok(([absolute(path)?, path.canonicalize()?], Dir::open_ambient_dir(path, cap_std::ambient_authority())?))
        };
        let refusal = |path: &Path, error| {
            Fault::unavailable(format!("cannot open the folder {}: {}", path.display(), reason(&error)))
        };
        let allowed =
            paths.iter().map(|path| open(path).map_err(|error| refusal(path, error))).collect::<Result<_, _>>()?;
        Ok(Folders { allowed, has_explained: false })
    }

    /// The outermost folder that `path` is under, and the rest of the path.
    fn find(&self, path: &Path) -> io::Result<(&Dir, PathBuf)> {
        let names = self.allowed.iter().flat_map(|(names, folder)| names.iter().map(move |name| (folder, name)));
        let (given, mut path) = (absolute(path).map_err(|_| ErrorKind::NotFound)?, PathBuf::new());
        // A `..` outside the folders is followed by name alone, so nothing there is looked at.
        for part in given.components() {
            let is_inside = names.clone().any(|(_, name)| path.starts_with(name) && path != *name);
            if part == Component::ParentDir && !is_inside { _ = path.pop() } else { path.push(part) }
        }
        let inside = names.filter_map(|(folder, name)| Some((folder, path.strip_prefix(name).ok()?.to_owned())));
        inside.max_by_key(|(_, rest)| rest.components().count()).ok_or_else(|| ErrorKind::PermissionDenied.into())
    }
}

fn path(call: &HostCall, index: usize) -> Flow<PathBuf> {
    let name = call.string(index)?;
    let refusal = |_| Fault::unavailable(format!("the file name `{}` is not UTF-8", name.escape_ascii())).into();
    str::from_utf8(name).map(PathBuf::from).map_err(refusal)
}

/// Tells the user, once, that a refusal is irc-run's and not the system's.
fn explain<T>(call: &mut HostCall, path: &Path, result: &io::Result<T>) -> Flow<()> {
    let is_ours = result
        .as_ref()
        .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none());
    if is_ours && !std::mem::replace(&mut call.library().folders.has_explained, true) {
        let line = format!("warning: the program may not use {path:?}; --dir=FOLDER allows the files under a folder\n");
        call.library().streams.say(&line)?;
    }
    Ok(())
}

/// The file that the first two arguments name, and whether it may be written.
fn open<'p>(call: &mut HostCall<'_, 'p>) -> Flow<Option<(Device<'p>, bool)>> {
    let (path, mode, mut options) = (path(call, 0)?, call.string(1)?, OpenOptions::new());
    let is_both = mode.contains(&b'+');
    let can_write = is_both || !mode.starts_with(b"r");
    match mode.first() {
        Some(b'r') => options.read(true).write(is_both),
        Some(b'w') => options.read(is_both).write(true).create(true).truncate(true).create_new(mode.contains(&b'x')),
        Some(b'a') => options.read(is_both).append(true).create(true),
        _ => return call.set_errno(errno::INVALID).map(|()| None),
    };
    let starts_at_end = mode.starts_with(b"a") && !is_both;
    let mut result = call.library().folders.find(&path).and_then(|(folder, rest)| folder.open_with(rest, &options));
    if let (Ok(file), true) = (&mut result, starts_at_end) {
        // A pipe has no end to move to, and appending does not need it.
        let _ = io::Seek::seek(file, io::SeekFrom::End(0));
    }
    explain(call, &path, &result)?;
    Ok(call.noting(result)?.map(|file| (Device::File(file), can_write)))
}

fn add_stream<'p>(call: &mut HostCall<'_, 'p>, device: Device<'p>, can_write: bool) -> Flow<Reply> {
    let (site, machine) = (call.machine.site(), &mut *call.machine);
    match machine.library.streams.open(&mut machine.memory, device, can_write, site)? {
        Some(handle) => Ok(Reply::Pointer(handle)),
        None => call.set_errno(errno::TOO_MANY_FILES).map(|()| Reply::NULL),
    }
}
