//! The ways in which a run stops, or leaves several calls at once.

use super::site::Site;
use super::value::{Slot, Tag};

pub type Flow<T> = Result<T, Halt>;

#[derive(Debug)]
pub enum Halt {
    Fault(Box<Fault>),
    Exit(i32),
    /// A `longjmp` or an exception is on its way to the frame at this depth, which is ready to go on.
    Unwind(usize),
}

/// What kind of thing stopped a program before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// Its behaviour is undefined.
    Undefined,
    /// It needs a function, or some other thing, that the interpreter lacks.
    Unavailable,
    /// It went past a limit on memory, stack or steps.
    Limit,
    /// It aborted or trapped, or did without checks what gets this signal on hardware.
    Signal(u8),
}

impl FaultKind {
    pub(super) const TRAP: FaultKind = FaultKind::Signal(5);
    pub(crate) const ABORT: FaultKind = FaultKind::Signal(6);
    pub(super) const ARITHMETIC: FaultKind = FaultKind::Signal(8);
    pub(super) const SEGMENT: FaultKind = FaultKind::Signal(11);

    /// The exit status that `irc-run` gives for it.
    pub fn status(self) -> u8 {
        match self {
            Self::Unavailable => 69,
            Self::Undefined => 70,
            Self::Limit => 71,
            Self::Signal(number) => 128 + number,
        }
    }
}

/// What went wrong at the step that is running.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// Earlier places that explain it, each with what happened there.
    pub history: Vec<(Site, &'static str)>,
    pub hint: Option<String>,
    /// The host's function that it happened in.
    pub routine: Option<String>,
    /// What hardware would do, which is how a run without checks ends.
    pub signal: FaultKind,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault {
            kind,
            message: message.into(),
            history: Vec::new(),
            hint: None,
            routine: None,
            signal: FaultKind::SEGMENT,
        }
    }

    pub fn undefined(message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Undefined, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Unavailable, message)
    }

    /// `what` must be known, and is not for the reason in `tag`.
    #[cold]
    pub fn unknown(what: &str, tag: Tag) -> Fault {
        match tag.origin() {
            Some(origin) => Fault::undefined(format!("{what} depends on {}", origin.cause.noun()))
                .since(origin.site, origin.cause.story()),
            None => Fault::undefined(format!("{what} depends on an undefined value")),
        }
    }

    pub fn since(mut self, site: Site, event: &'static str) -> Fault {
        self.history.push((site, event));
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Fault {
        Fault { hint: Some(hint.into()), ..self }
    }

    pub fn on_hardware(self, signal: FaultKind) -> Fault {
        Fault { signal, ..self }
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Halt {
        Halt::Fault(Box::new(fault))
    }
}

impl<T> From<Fault> for Flow<T> {
    fn from(fault: Fault) -> Flow<T> {
        Err(fault.into())
    }
}

/// The bits of `slot`, on which `what` depends.
#[inline]
pub fn known(slot: Slot, what: &str) -> Flow<u64> {
    if slot.unknown == 0 { Ok(slot.bits) } else { Fault::unknown(what, slot.tag).into() }
}
