//! `errno`, with the numbers that Linux, macOS and Windows share.

use std::io::{self, ErrorKind};

use super::*;

pub const IO: i32 = 5;
pub const BAD_FILE: i32 = 9;
pub const NO_MEMORY: i32 = 12;
pub const INVALID: i32 = 22;
pub const TOO_MANY_FILES: i32 = 24;
pub const DOMAIN: i32 = 33;
pub const RANGE: i32 = 34;

const KNOWN: [(i32, &str, Option<ErrorKind>); 16] = [
    (0, "Success", None),
    (1, "Operation not permitted", None),
    (2, "No such file or directory", Some(ErrorKind::NotFound)),
    (IO, "Input/output error", None),
    (BAD_FILE, "Bad file descriptor", Some(ErrorKind::Unsupported)),
    (NO_MEMORY, "Cannot allocate memory", Some(ErrorKind::OutOfMemory)),
    (13, "Permission denied", Some(ErrorKind::PermissionDenied)),
    (17, "File exists", Some(ErrorKind::AlreadyExists)),
    (20, "Not a directory", Some(ErrorKind::NotADirectory)),
    (21, "Is a directory", Some(ErrorKind::IsADirectory)),
    (INVALID, "Invalid argument", Some(ErrorKind::InvalidInput)),
    (TOO_MANY_FILES, "Too many open files", None),
    (28, "No space left on device", Some(ErrorKind::StorageFull)),
    (29, "Illegal seek", Some(ErrorKind::NotSeekable)),
    (DOMAIN, "Numerical argument out of domain", None),
    (RANGE, "Numerical result out of range", None),
];

pub const TABLE: Table = &[
    ("__errno_location __error _errno", |call| Ok(Reply::Pointer(call.library().errno))),
    ("strerror", |call| call.static_text(&text(call.int(0)?))),
    ("perror", |call| {
        let mut line = if call.pointer(0)?.bits == 0 { Vec::new() } else { call.string(0)?.to_vec() };
        let separator = if line.is_empty() { "" } else { ": " };
        line.extend(format!("{separator}{}\n", text(call.errno()?)).bytes());
        call.write(ERRORS, &line).map(|_| Reply::Void)
    }),
];

pub fn text(number: i32) -> String {
    KNOWN
        .iter()
        .find(|known| known.0 == number)
        .map_or_else(|| format!("Unknown error {number}"), |known| known.1.into())
}

impl HostCall<'_, '_> {
    pub(super) fn errno(&self) -> Flow<i32> {
        self.get(self.machine.library.errno, 4).map(|number| number as i32)
    }

    pub(super) fn set_errno(&mut self, number: i32) -> Flow<()> {
        self.put(self.machine.library.errno, 4, number.into())
    }

    /// The value of `result`, or else `None` with `errno` set.
    pub(super) fn noting<T>(&mut self, result: io::Result<T>) -> Flow<Option<T>> {
        if let Err(error) = &result {
            self.set_errno(KNOWN.iter().find(|known| known.2 == Some(error.kind())).map_or(IO, |known| known.0))?;
        }
        Ok(result.ok())
    }
}
