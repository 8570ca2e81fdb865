//! What is behind a `FILE`: a device, with what has been read ahead and what has yet to be written.

use std::collections::VecDeque;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};

use super::*;
use crate::run::fault::{Fault, FaultKind, Halt};

pub const INPUT: usize = 0;
pub const OUTPUT: usize = 1;
pub const ERRORS: usize = 2;
const BUFFER_BYTES: usize = 1 << 14;
/// glibc's `_unlocked` macros look inside a `FILE`. Its buffers are empty, so they call `__uflow` and `__overflow`.
const FILE_BYTES: u64 = 256;
/// The bits of its first word that say that it has ended, and has failed.
const ENDED: u64 = 0x10;
const FAILED: u64 = 0x20;
const MAX_STREAMS: usize = 500;
/// The status of a program that `SIGPIPE` ends.
const BROKEN_PIPE: i32 = 141;

pub enum Device<'p> {
    Input(Box<dyn Read + 'p>),
    Output(Box<dyn Write + 'p>),
    File(cap_std::fs::File),
    /// A `tmpfile`, which is in memory, and the most that it may hold.
    Temporary(Cursor<Vec<u8>>, u64),
}

pub struct Stream<'p> {
    device: Device<'p>,
    handle: Slot,
    ahead: VecDeque<u8>,
    pending: Vec<u8>,
    can_write: bool,
    /// Whether each write is passed on at once.
    pub is_prompt: bool,
    pub has_ended: bool,
    pub has_failed: bool,
    shown_state: Option<u64>,
}

impl Stream<'_> {
    pub fn flush(&mut self) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let result = match &mut self.device {
            Device::Input(_) => Err(ErrorKind::Unsupported.into()),
            Device::Output(output) => output.write_all(&self.pending).and_then(|()| output.flush()),
            Device::File(file) => file.write_all(&self.pending),
            Device::Temporary(file, most) if file.position().saturating_add(self.pending.len() as u64) > *most => {
                Err(ErrorKind::StorageFull.into())
            }
            Device::Temporary(file, _) => file.write_all(&self.pending),
        };
        self.pending.clear();
        self.has_failed |= result.is_err();
        result
    }

    fn refill(&mut self) -> io::Result<()> {
        self.flush()?;
        let mut buffer = vec![0; BUFFER_BYTES];
        let result = match &mut self.device {
            Device::Input(input) => input.read(&mut buffer),
            Device::Output(_) => Err(ErrorKind::Unsupported.into()),
            Device::File(file) => file.read(&mut buffer),
            Device::Temporary(file, _) => file.read(&mut buffer),
        };
        let count = result.inspect_err(|_| self.has_failed = true)?;
        self.ahead.extend(&buffer[..count]);
        self.has_ended = count == 0;
        Ok(())
    }

    pub fn take(&mut self) -> Option<u8> {
        self.ahead.pop_front()
    }

    /// Whether a byte can be taken without waiting.
    pub fn is_ready(&self) -> bool {
        !self.ahead.is_empty()
    }

    /// Whether there was room to put `byte` back.
    pub fn unread(&mut self, byte: u8) -> bool {
        let has_room = self.ahead.len() < 2 * BUFFER_BYTES;
        if has_room {
            self.ahead.push_front(byte);
            self.has_ended = false;
        }
        has_room
    }

    fn seekable(&mut self) -> io::Result<&mut dyn Seek> {
        self.flush()?;
        match &mut self.device {
            Device::Input(_) | Device::Output(_) => Err(ErrorKind::NotSeekable.into()),
            Device::File(file) => Ok(file),
            Device::Temporary(file, _) => Ok(file),
        }
    }

    pub fn position(&mut self) -> io::Result<u64> {
        Ok(self.seekable()?.stream_position()?.saturating_sub(self.ahead.len() as u64))
    }

    pub fn seek(&mut self, to: SeekFrom) -> io::Result<()> {
        let unread = self.ahead.len() as i64;
        self.seekable()?.seek(if let SeekFrom::Current(distance) = to {
            SeekFrom::Current(distance.saturating_sub(unread))
        } else {
            to
        })?;
        self.ahead.clear();
        self.has_ended = false;
        Ok(())
    }
}

/// The open streams, by their descriptors.
pub struct Streams<'p> {
    all: Vec<Option<Stream<'p>>>,
    /// The one that the current call has used.
    used: Option<usize>,
    /// The host's standard error, once the program has closed it or opened a file in its place.
    retired: Option<Stream<'p>>,
}

impl<'p> Streams<'p> {
    pub fn new(memory: &mut Memory, console: Console<'p>) -> Flow<Streams<'p>> {
        let mut streams = Streams { all: Vec::new(), used: None, retired: None };
        let file = console.input_file.map(|file| Device::File(cap_std::fs::File::from_std(file)));
        streams.open(memory, file.unwrap_or(Device::Input(console.input)), false, Site::NONE)?;
        streams.open(memory, Device::Output(console.output), true, Site::NONE)?;
        streams.open(memory, Device::Output(console.errors), true, Site::NONE)?;
        streams.get(OUTPUT)?.is_prompt = console.is_interactive;
        streams.get(ERRORS)?.is_prompt = true;
        Ok(streams)
    }

    /// A `FILE` for `device`, unless too many are open.
    pub fn open(&mut self, memory: &mut Memory, device: Device<'p>, can_write: bool, site: Site) -> Flow<Option<Slot>> {
        let index = self.all.iter().position(Option::is_none).unwrap_or(self.all.len());
        if index >= MAX_STREAMS {
            return Ok(None);
        }
        let handle = memory.allocate(Request {
            size: FILE_BYTES,
            align: 1,
            kind: Kind::Stream(index as u32),
            site,
            zeroed: true,
        })?;
        self.all.resize_with(self.all.len().max(index + 1), || None);
        self.attach(index, handle, device, can_write);
        Ok(Some(handle))
    }

    pub fn attach(&mut self, index: usize, handle: Slot, device: Device<'p>, can_write: bool) {
        let (ahead, pending, is_prompt, has_ended, has_failed, shown_state) = Default::default();
        self.used = Some(index);
        self.retire(index);
        self.all[index] =
            Some(Stream { device, handle, ahead, pending, can_write, is_prompt, has_ended, has_failed, shown_state });
    }

    pub fn close(&mut self, memory: &mut Memory, index: usize, site: Site) -> io::Result<()> {
        let stream = self.all[index].as_mut().expect("the stream is open");
        memory.release(stream.handle.tag, site);
        let result = stream.flush();
        self.retire(index);
        result
    }

    fn retire(&mut self, index: usize) {
        let old = self.all[index].take().filter(|_| index == ERRORS);
        self.retired = self.retired.take().or(old);
    }

    /// Writes irc-run's own words on the host's standard error, in order with the program's.
    pub fn say(&mut self, text: &str) -> Flow<()> {
        let Some(errors) = &mut self.retired else { return self.queue(ERRORS, text.as_bytes()).map(drop) };
        errors.pending.extend(text.as_bytes());
        // There is nowhere left to report a failure.
        let _ = errors.flush();
        Ok(())
    }

    pub fn temporary_count(&self) -> usize {
        self.all.iter().flatten().filter(|stream| matches!(stream.device, Device::Temporary(..))).count()
    }

    /// The `FILE` of a descriptor, or null if that is not open.
    pub fn handle(&self, index: usize) -> Slot {
        self.all.get(index).and_then(Option::as_ref).map_or(Slot::ZERO, |stream| stream.handle)
    }

    pub fn get(&mut self, index: usize) -> Flow<&mut Stream<'p>> {
        self.used = Some(index);
        self.all[index].as_mut().ok_or_else(|| Fault::undefined("the standard stream has been closed").into())
    }

    /// Brings the first word of the `FILE` that was last used up to date.
    pub fn show_state(&mut self, memory: &mut Memory) -> Flow<()> {
        let Some(stream) = self.used.take().and_then(|index| self.all[index].as_mut()) else { return Ok(()) };
        let state = ENDED * u64::from(stream.has_ended) + FAILED * u64::from(stream.has_failed);
        if stream.shown_state.replace(state) == Some(state) {
            Ok(())
        } else {
            memory.set_word(stream.handle, 4, Slot::of(state))
        }
    }

    /// Writes what is pending. As on Unix, the program ends when nothing reads its output any more.
    pub fn flush(&mut self, index: usize) -> Flow<io::Result<()>> {
        match self.all[index].as_mut().map_or(Ok(()), Stream::flush) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Halt::Exit(BROKEN_PIPE)),
            result => Ok(result),
        }
    }

    /// Output that cannot be written at the end must not be lost in silence.
    pub fn flush_all(&mut self) -> Flow<()> {
        let results: Vec<Flow<io::Result<()>>> = (0..self.all.len()).map(|index| self.flush(index)).collect();
        results.into_iter().try_for_each(|result| {
            result?.map_err(|error| {
                Fault::new(
                    FaultKind::Limit,
                    format!("cannot write the program's output: {}", crate::driver::reason(&error)),
                )
                .into()
            })
        })
    }

    /// Adds to what is pending. The two standard outputs keep their order, since they often share a terminal.
    pub fn queue(&mut self, index: usize, bytes: &[u8]) -> Flow<io::Result<()>> {
        if index == OUTPUT || index == ERRORS {
            // A failure there is the other stream's, which remembers it.
            let _ = self.flush(OUTPUT + ERRORS - index)?;
        }
        let stream = self.get(index)?;
        if !stream.can_write {
            stream.has_failed = true;
            return Ok(Err(ErrorKind::Unsupported.into()));
        } else if stream.is_ready() && stream.seek(SeekFrom::Current(0)).is_err() {
            stream.ahead.clear();
        }
        stream.pending.extend(bytes);
        if stream.pending.len() >= BUFFER_BYTES { self.flush(index) } else { Ok(Ok(())) }
    }
}

impl<'p> HostCall<'_, 'p> {
    /// The descriptor of the `FILE` that is argument `index`.
    pub(super) fn descriptor(&self, index: usize) -> Flow<usize> {
        let (handle, memory) = (self.pointer(index)?, &self.machine.memory);
        match memory.object_at(handle).map(|object| object.kind) {
            Some(Kind::Stream(descriptor)) => Ok(descriptor as usize),
            _ => memory.wrong_object(handle, "the stream is").into(),
        }
    }

    pub(super) fn stream(&mut self, index: usize) -> Flow<&mut Stream<'p>> {
        let descriptor = self.descriptor(index)?;
        self.library().streams.get(descriptor)
    }

    /// Whether the bytes could be written.
    pub(super) fn write(&mut self, descriptor: usize, bytes: &[u8]) -> Flow<bool> {
        let streams = &mut self.library().streams;
        let mut result = streams.queue(descriptor, bytes)?;
        if result.is_ok() && streams.get(descriptor)?.is_prompt {
            result = streams.flush(descriptor)?;
        }
        Ok(self.noting(result)?.is_some())
    }

    /// The next byte, which stays there. A prompt is shown before the program waits for its answer.
    pub(super) fn peek(&mut self, descriptor: usize) -> Flow<Option<u8>> {
        let streams = &mut self.library().streams;
        let stream = streams.get(descriptor)?;
        if !stream.is_ready() && !stream.has_ended {
            if descriptor == INPUT {
                let _ = (streams.flush(OUTPUT)?, streams.flush(ERRORS)?);
            }
            let result = streams.get(descriptor)?.refill();
            self.noting(result)?;
        }
        Ok(self.library().streams.get(descriptor)?.ahead.front().copied())
    }

    pub(super) fn read(&mut self, descriptor: usize) -> Flow<Option<u8>> {
        self.peek(descriptor)?;
        Ok(self.library().streams.get(descriptor)?.take())
    }
}
