//! What `printf` and `scanf` share: the parts of a directive, and the arguments that directives use.

use super::*;
use crate::ir::{ApFloat, Type};
use crate::run::fault::{Fault, known};
use crate::run::host::signed;
use crate::run::value::{Slots, limbs};
use crate::run::varargs::Cursor;

/// The rest of a format.
pub struct Format<'a> {
    pub rest: &'a [u8],
    /// The rest when the current directive began.
    directive: &'a [u8],
}

/// A length modifier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Char,
    Short,
    Plain,
    Long,
    /// That of a pointer.
    Size,
    LongLong,
}

impl Length {
    /// The size of an integer with this modifier.
    pub fn bytes(self, call: &HostCall) -> u64 {
        match self {
            Length::Char => 1,
            Length::Short => 2,
            Length::Plain => 4,
            Length::Long => call.long_bytes(),
            Length::Size => call.machine.memory.pointer_bytes,
            Length::LongLong => 8,
        }
    }
}

impl<'a> Format<'a> {
    pub fn new(text: &'a [u8]) -> Format<'a> {
        Format { rest: text, directive: text }
    }

    /// Takes the `%` of a directive, if one is next.
    pub fn begin(&mut self) -> bool {
        self.directive = self.rest;
        self.accept(b"%").is_some()
    }

    /// The directive so far.
    pub fn written(&self) -> &[u8] {
        &self.directive[..self.directive.len() - self.rest.len()]
    }

    /// The same, for messages.
    pub fn directive(&self) -> String {
        format!("`{}`", self.written().escape_ascii())
    }

    pub fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    /// Takes the next character if it is one of `wanted`.
    pub fn accept(&mut self, wanted: &[u8]) -> Option<u8> {
        self.rest.first().filter(|first| wanted.contains(first)).and_then(|_| self.next())
    }

    pub fn number(&mut self) -> Option<u64> {
        let digits = std::iter::from_fn(|| self.accept(b"0123456789")).map(|digit| u64::from(digit - b'0'));
        digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    /// Takes a `2$`, which names an argument.
    pub fn position(&mut self) -> Option<u64> {
        let start = self.rest;
        let position = self.number().filter(|_| self.accept(b"$").is_some());
        if position.is_none() {
            self.rest = start;
        }
        position
    }

    pub fn length(&mut self) -> Length {
        match self.accept(b"hljztLq") {
            Some(b'h') if self.accept(b"h").is_some() => Length::Char,
            Some(b'h') => Length::Short,
            Some(b'l') if self.accept(b"l").is_none() => Length::Long,
            Some(b'z' | b't') => Length::Size,
            Some(_) => Length::LongLong,
            None => Length::Plain,
        }
    }

    pub fn invalid<T>(&self) -> Flow<T> {
        Fault::undefined(format!("{} is no directive", self.directive())).hint("`%%` stands for a `%`").into()
    }

    pub fn unavailable<T>(&self) -> Flow<T> {
        Fault::unavailable(format!("irc-run's library cannot follow {}", self.directive())).into()
    }
}

/// The arguments after a format.
pub enum Arguments {
    /// The call's own, from `first` on. These have types, which are checked.
    Given { first: usize, next: usize },
    /// Those of a `va_list`, from this place on.
    List(Cursor),
}

impl Arguments {
    pub fn given(first: usize) -> Arguments {
        Arguments::Given { first, next: first }
    }

    /// Those of the `va_list` that is argument `index`.
    pub fn list(call: &HostCall, index: usize) -> Flow<Arguments> {
        call.machine.cursor_of(call.pointer(index)?).map(Arguments::List)
    }

    /// Makes the argument at `position`, from 1, the next.
    pub fn move_to(&mut self, position: Option<u64>, format: &Format) -> Flow<()> {
        match (self, position) {
            (_, None) => Ok(()),
            (_, Some(0)) => format.invalid(),
            (Arguments::Given { first, next }, Some(position)) => {
                *next = first.saturating_add(position as usize - 1);
                Ok(())
            }
            (Arguments::List(_), Some(_)) => format.unavailable(),
        }
    }

    /// The next argument. `ty` is what the directive reads from a list.
    fn next(&mut self, call: &HostCall, format: &Format, ty: Type) -> Flow<Datum> {
        match self {
            Arguments::Given { next, .. } => {
                *next = next.saturating_add(1);
                call.args
                    .get(*next - 1)
                    .cloned()
                    .ok_or_else(|| Fault::undefined(format!("no argument is passed for {}", format.directive())).into())
            }
            Arguments::List(cursor) => {
                let types = &call.machine.module.types;
                let mut slots = Slots::from_elem(Slot::ZERO, limbs(types.layout().scalar_bits(ty)));
                call.machine.memory.load(types, call.machine.advance(cursor, ty, false), ty, 1, &mut slots)?;
                Ok(Datum { ty, slots })
            }
        }
    }

    /// An integer of this `length`, extended as a signed one if it is passed narrower.
    ///
    /// Hardware forgives the wrong width unless the argument takes another number of words, or lacks its upper half.
    pub fn integer(&mut self, call: &HostCall, format: &Format, length: Length) -> Flow<(i64, u32)> {
        let (wanted, what) =
            (length.bytes(call).max(4) as u32 * 8, || format!("the argument for {}", format.directive()));
        let (slot, width) = call.word_of(&self.next(call, format, Type::int(wanted))?, what, "an integer")?;
        let is_settled = call.machine.module.types.layout().specified || length == Length::LongLong;
        let is_wrong =
            width < wanted && wanted == 64 && is_settled || width > wanted && call.machine.memory.pointer_bytes == 4;
        if is_wrong && call.machine.memory.is_checked {
            return Fault::undefined(format!("{} must have {wanted} bits, but has {width}", what())).into();
        }
        let unknown = if wanted == 32 { slot.unknown & u64::from(u32::MAX) } else { slot.unknown };
        if unknown != 0 { Fault::unknown(&what(), slot.tag).into() } else { Ok((signed(slot.bits, width), width)) }
    }

    pub fn pointer(&mut self, call: &HostCall, format: &Format) -> Flow<Slot> {
        let what = || format!("the argument for {}", format.directive());
        let (slot, _) = call.word_of(&self.next(call, format, Type::PTR)?, what, "a pointer")?;
        if slot.unknown != 0 { known(slot, &what()).map(|_| slot) } else { Ok(slot) }
    }

    pub fn float(&mut self, call: &HostCall, format: &Format, is_long: bool) -> Flow<ApFloat> {
        let datum =
            self.next(call, format, Type::float(if is_long { call.long_double() } else { FloatType::Double }))?;
        if datum.ty == Type::FLOAT && !call.machine.memory.is_checked {
            return Ok(ApFloat { format: FloatType::Double, bits: datum.slots[0].bits.into() });
        } else if datum.ty == Type::FLOAT {
            let fault = Fault::undefined(format!(
                "the argument for {} must be a `double`, but has type `float`",
                format.directive()
            ));
            return fault.hint("C passes a `float` to a variadic function as a `double`, so `fpext` it first").into();
        }
        call.float_of(
            &datum,
            || format!("the argument for {}", format.directive()),
            (!is_long).then_some(FloatType::Double),
        )
    }
}
