//! The messages about memory: what was wrong with an access or a `free`, and the object's history.

use super::space::FIRST_ADDRESS;
use super::{Intent, Kind, Memory, Object, State};
use crate::run::fault::{Fault, Halt};
use crate::run::value::Slot;

const LAYOUT_HINT: &str = "the module names no target, so a pointer has 8 bytes; with -mtriple=mipsel it has 4";

pub fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}

impl Object {
    fn description(&self) -> String {
        let noun = match self.kind {
            Kind::Stack => "a stack slot",
            Kind::Heap => "a heap block",
            Kind::New => "a block from `new`",
            Kind::Variable => "a global variable",
            Kind::Constant => "a constant",
            Kind::Library => "an object of the C library's",
            Kind::Arguments => "variadic arguments",
            Kind::Function(_) => return "a function".into(),
            Kind::Label => return "a block's address".into(),
            Kind::Stream(_) => return "a `FILE`".into(),
            Kind::Missing(_) | Kind::Vacant => return "a variable that is only declared".into(),
        };
        format!("{noun} of {}", bytes(self.size.into()))
    }

    /// `fault`, with where this was made and where it ended.
    fn with_history(&self, fault: Fault) -> Fault {
        let made = fault.since(
            self.tag.site(),
            if self.kind == Kind::Arguments { "they were passed here" } else { "it was made here" },
        );
        match (self.state, self.kind) {
            (State::Live, _) => made,
            (State::Dormant, _) | (_, Kind::Stack | Kind::Arguments) => {
                made.since(self.ended, "its lifetime ended here")
            }
            (State::Gone, _) => made.since(self.ended, "it was freed here"),
        }
    }
}

impl Memory {
    /// What is wrong with a pointer that has no object, for a sentence that starts with `subject`.
    pub fn stray(&self, pointer: Slot, subject: &str) -> Fault {
        if pointer.tag.names_object() {
            let fault = Fault::undefined(format!("{subject} an object that no longer exists"));
            return fault.since(pointer.tag.site(), "it was made here, and has since been freed or left its function");
        }
        Fault::undefined(match pointer.bits {
            0 => format!("{subject} a null pointer"),
            offset @ ..FIRST_ADDRESS => format!("{subject} a null pointer plus {offset}"),
            address => format!("{subject} address {address:#x}, where there is no object"),
        })
    }

    /// `subject`, and then what `pointer` is instead of what it should be.
    pub fn wrong_object(&self, pointer: Slot, subject: &str) -> Fault {
        let Some(object) = self.object_of(pointer) else { return self.stray(pointer, subject) };
        let (what, offset) = (object.description(), pointer.bits.wrapping_sub(object.start()) as i64);
        object.with_history(Fault::undefined(match (object.state, object.kind) {
            (State::Gone, Kind::Heap | Kind::New) => format!("{subject} {what} that was already freed"),
            (State::Gone, Kind::Stream(_)) => format!("{subject} {what} that was already closed"),
            _ if offset != 0 => format!("{subject} offset {offset} in {what}"),
            _ => format!("{subject} {what}"),
        }))
    }

    pub(super) fn bad_access(&self, pointer: Slot, size: u64, align: u64, intent: Intent) -> Fault {
        let (verb, preposition) = if intent == Intent::Read { ("read", "from") } else { ("write", "to") };
        let access = format!("a {verb} of {}", bytes(size));
        let Some(object) = self.object_of(pointer) else {
            return self.stray(pointer, &format!("{access} {preposition}"));
        };
        let shift = 64 - 8 * self.pointer_bytes;
        let (what, offset) =
            (object.description(), (pointer.bits.wrapping_sub(object.start()) << shift) as i64 >> shift);
        let is_inside = u64::try_from(offset).is_ok_and(|offset| offset.saturating_add(size) <= object.size.into());
        object.with_history(match (object.state, object.kind) {
            (_, Kind::Missing(_)) => {
                let fault = Fault::unavailable(format!("{access} {preposition} {what}"));
                return fault.since(object.tag.site(), "no module defines it, and irc-run's library does not either");
            }
            (State::Gone, Kind::Stack | Kind::Arguments) => {
                Fault::undefined(format!("{access} {preposition} {what} that is dead"))
            }
            (State::Gone, _) => Fault::undefined(format!("{access} {preposition} {what} that was freed")),
            (State::Dormant, _) => Fault::undefined(format!("{access} {preposition} {what} outside its lifetime")),
            (_, Kind::Function(_) | Kind::Label) => Fault::undefined(format!("{access} {preposition} {what}")),
            (_, kind) if !is_inside => {
                let fault = Fault::undefined(format!("{access} is out of bounds, at offset {offset} in {what}"));
                let may_be_layout = kind == Kind::Heap && size == self.pointer_bytes && !self.is_layout_stated;
                if may_be_layout { fault.hint(LAYOUT_HINT) } else { fault }
            }
            (_, Kind::Constant) if intent == Intent::Write => Fault::undefined(format!("{access} to {what}")),
            _ => Fault::undefined(format!(
                "{access} that claims `align {align}` is misaligned, at offset {offset} in {what}"
            )),
        })
    }

    /// Adds to `halt`, which came from reading byte `index` of a string, if the string ran off the end of its object.
    #[cold]
    pub(super) fn explain_unended(&self, halt: Halt, text: Slot, index: u64) -> Halt {
        let is_at_end = |object: &Object| index > 0 && object.start() + u64::from(object.size) == text.bits + index;
        match halt {
            Halt::Fault(fault) if self.object_of(text).is_some_and(is_at_end) => {
                fault.hint("a C string must end in a zero byte, which a constant spells `\\00`").into()
            }
            other => other,
        }
    }
}
