//! What must not outlast the process: temporary files and folders, and the programs that it has started.
//!
//! Their destructors remove them, but a signal runs no destructor. So each is also on a list while it exists, and a
//! tool calls [`clear`] before it lets a signal end it. The library itself catches no signal.

use std::collections::BTreeMap;
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::{Child, Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempDir};

/// Something to clear away.
pub(crate) enum Leftover {
    File(PathBuf),
    Folder(PathBuf),
    /// A copy of `original`, which takes its place if that is gone.
    Spare {
        copy: PathBuf,
        original: PathBuf,
    },
    Process(u32),
}

struct List {
    /// By the order in which they were made.
    entries: BTreeMap<u64, Leftover>,
    made: u64,
    before_first: Option<fn()>,
}

static LIST: Mutex<List> = Mutex::new(List { entries: BTreeMap::new(), made: 0, before_first: None });

fn list() -> MutexGuard<'static, List> {
    LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has `prepare` called before there is first anything to clear, which in many runs is never.
pub fn before_first(prepare: fn()) {
    list().before_first = Some(prepare);
}

/// The list, once whatever calls [`clear`] has been prepared.
fn watched_list() -> MutexGuard<'static, List> {
    let mut list = list();
    list.before_first.take().inspect(|prepare| prepare());
    list
}

/// Makes [`clear`], and so a signal, wait for `work`, which must make and drop no leftover.
pub(crate) fn undisturbed<R>(work: impl FnOnce() -> R) -> R {
    let _held = watched_list();
    work()
}

/// Clears everything away, the newest first. The process must then end: a thread that goes on to make or drop a
/// leftover waits for ever, and so neither leaves another nor reports that this one has gone.
pub fn clear() {
    let list = list();
    for leftover in list.entries.values().rev() {
        // There is nobody left to tell of a failure.
        let _ = match leftover {
            Leftover::Spare { copy, original } if !original.exists() => std::fs::rename(copy, original),
            Leftover::File(path) | Leftover::Spare { copy: path, .. } => std::fs::remove_file(path),
            Leftover::Folder(path) => std::fs::remove_dir_all(path),
            Leftover::Process(id) => stop(*id),
        };
    }
    std::mem::forget(list);
}

/// Asks a child to end, so that it can remove its own files, and kills it if it does not.
#[cfg(unix)]
fn stop(id: u32) -> io::Result<()> {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
    const PATIENCE_MILLISECONDS: u32 = 1000;
    let child = Pid::from_raw(id.cast_signed()).ok_or(io::ErrorKind::InvalidInput)?;
    for waited in 0..PATIENCE_MILLISECONDS {
        // This fails if another thread has seen it end, and its number may be some other process's by now.
        if waitpid(Some(child), WaitOptions::NOHANG)?.is_some() {
            return Ok(());
        } else if waited == 0 {
            kill_process(child, Signal::TERM)?;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    kill_process(child, Signal::KILL)?;
    Ok(waitpid(Some(child), WaitOptions::empty()).map(drop)?)
}

/// A console interrupts all its programs at once, so the child is ending already.
#[cfg(not(unix))]
fn stop(_: u32) -> io::Result<()> {
    Ok(())
}

/// A `T` that is on the list until it has been dropped or finished with.
pub(crate) struct Listed<T> {
    thing: T,
    entry: Entry,
}

struct Entry(u64);

impl Drop for Entry {
    fn drop(&mut self) {
        list().entries.remove(&self.0);
    }
}

impl<T> Listed<T> {
    /// Makes the thing and lists it, with no moment between at which [`clear`] could miss it.
    pub fn new(make: impl FnOnce() -> io::Result<T>, describe: impl FnOnce(&T) -> Leftover) -> io::Result<Listed<T>> {
        let mut list = watched_list();
        let (thing, number) = (make()?, list.made);
        list.entries.insert(number, describe(&thing));
        list.made += 1;
        Ok(Listed { thing, entry: Entry(number) })
    }

    /// Hands the thing to `last`, and keeps it on the list until that returns.
    pub fn finish<R>(self, last: impl FnOnce(T) -> R) -> R {
        let result = last(self.thing);
        drop(self.entry);
        result
    }
}

impl<T> Deref for Listed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.thing
    }
}

impl<T> DerefMut for Listed<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.thing
    }
}

/// The temporary file that `make` makes.
pub(crate) fn file(make: impl FnOnce() -> io::Result<NamedTempFile>) -> io::Result<Listed<NamedTempFile>> {
    Listed::new(make, |file| Leftover::File(file.path().to_owned()))
}

/// A new folder among the system's temporary files.
pub(crate) fn folder() -> io::Result<Listed<TempDir>> {
    Listed::new(tempfile::tempdir, |folder| Leftover::Folder(folder.path().to_owned()))
}

/// Starts `command`.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Listed<Child>> {
    Listed::new(|| command.spawn(), |child| Leftover::Process(child.id()))
}

/// Like [`Command::output`].
pub(crate) fn output(command: &mut Command) -> io::Result<Output> {
    use std::process::Stdio;
    spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?.finish(Child::wait_with_output)
}
