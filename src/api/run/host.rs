//! What a function of the caller's own can do to the program that calls it.

use super::Pointer;
use crate::run::{Fault, FaultKind, Halt, Kind, Machine, Request};

/// The running program's memory. Every access is checked, as the program's own are.
pub struct Host<'h, 'a> {
    machine: &'h mut Machine<'a>,
}

/// Stops the program. `?` passes on those of [`Host`]'s methods.
#[derive(Debug)]
pub struct HostError(Halt);

impl HostError {
    /// Stops it as `abort` would, with `message` at the call.
    pub fn abort(message: impl Into<String>) -> HostError {
        HostError(Fault::new(FaultKind::ABORT, message).into())
    }

    /// Ends it with `status`, as `_Exit` would.
    pub fn exit(status: i32) -> HostError {
        HostError(Halt::Exit(status))
    }

    pub(super) fn into_halt(self) -> Halt {
        self.0
    }
}

impl<'h, 'a> Host<'h, 'a> {
    pub(super) fn new(machine: &'h mut Machine<'a>) -> Host<'h, 'a> {
        Host { machine }
    }

    /// The address of the variable or function `@name`.
    pub fn global(&self, name: &str) -> Result<Pointer, HostError> {
        self.machine.address_of(name).map(Pointer).map_err(HostError)
    }

    /// The `size` bytes at `from`. Those that were never written are zero.
    pub fn read(&self, from: Pointer, size: u64) -> Result<&[u8], HostError> {
        self.machine.memory.raw_bytes(from.0, size).map_err(HostError)
    }

    /// The C string at `from`, without its zero.
    pub fn read_string(&self, from: Pointer) -> Result<&[u8], HostError> {
        self.machine.memory.string(from.0).map_err(HostError)
    }

    /// Writes `bytes` at `to`.
    pub fn write(&mut self, to: Pointer, bytes: &[u8]) -> Result<(), HostError> {
        self.machine.memory.write_bytes(to.0, bytes).map_err(HostError)
    }

    /// A new block that holds `bytes`, which the program may pass to `free`.
    pub fn allocate(&mut self, bytes: &[u8]) -> Result<Pointer, HostError> {
        let request =
            Request { size: bytes.len() as u64, align: 1, kind: Kind::Heap, site: self.machine.site(), zeroed: true };
        let block = Pointer(self.machine.memory.allocate(request).map_err(HostError)?);
        self.write(block, bytes).map(|()| block)
    }
}
