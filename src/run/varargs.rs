//! Variadic arguments.
//!
//! clang reads a `va_list` itself, so each target's own form is built. It says that the registers are used up, and all
//! the arguments lie in one object, as they would on the stack. Reading one too many is then out of bounds.

use super::fault::{Fault, Flow};
use super::machine::Machine;
use super::memory::Kind;
use super::step::Call;
use super::value::Slot;
use crate::ir::{Module, Type};

/// A `va_list`: its size, where its pointer to the next argument is, and the offset and value of each `i32` in it.
struct Form {
    size: u64,
    cursor: u64,
    counters: &'static [(u64, u64)],
}

const X86_64: Form = Form { size: 24, cursor: 8, counters: &[(0, 48), (4, 176)] };
const AARCH64: Form = Form { size: 32, cursor: 0, counters: &[(24, 0), (28, 0)] };

pub fn triple(module: &Module) -> &str {
    module.triple.and_then(|(text, _)| str::from_utf8(module.symbols.get(text)).ok()).unwrap_or_default()
}

impl Machine<'_> {
    /// A module with no triple gets x86-64's form if that is what `list` has room for.
    fn form(&self, list: Slot) -> Form {
        let (triple, plain) = (triple(self.module), Form { size: self.memory.pointer_bytes, cursor: 0, counters: &[] });
        match triple.split('-').next() {
            _ if plain.size != 8 || triple.contains("windows") => plain,
            Some("x86_64" | "amd64") => X86_64,
            Some("aarch64" | "arm64") if !triple.contains("apple") => AARCH64,
            Some("") if self.memory.object_at(list).is_some_and(|own| u64::from(own.size) == X86_64.size) => X86_64,
            _ => plain,
        }
    }

    /// Where an argument lies that follows `offset` bytes of others, and where it ends.
    fn place_variadic(&self, offset: u64, size: u64, align: u64, is_aggregate: bool) -> (u64, u64) {
        let (word, layout) = (self.memory.pointer_bytes, self.module.types.layout());
        let most = if triple(self.module).starts_with("mips") { 2 * word } else { u64::MAX };
        let start = offset.next_multiple_of(align.clamp(word, most));
        let padding = if layout.big_endian && !is_aggregate { word.saturating_sub(size) } else { 0 };
        (start + padding, start + size.next_multiple_of(word))
    }

    fn place_value(&self, offset: u64, ty: Type) -> (u64, u64) {
        let types = &self.module.types;
        self.place_variadic(offset, types.alloc_size(ty), types.align(ty).bytes(), ty.is_aggregate())
    }

    /// Lays out the arguments of `call` past the `named` ones, and returns where they start.
    pub(super) fn pass_variadic(&mut self, call: &Call, named: usize) -> Flow<Slot> {
        // On 32-bit targets the named arguments come first in the same row, and so decide the others' padding.
        let first = if self.memory.pointer_bytes == 4 { 0 } else { named };
        let (mut places, mut start, mut end) = (Vec::new(), 0, 0);
        for (index, arg) in call.args.iter().enumerate().skip(first) {
            let place;
            (place, end) = match arg.by_value {
                Some((size, align)) => self.place_variadic(end, size, align, true),
                None => self.place_value(end, arg.value.ty),
            };
            if index < named { start = end } else { places.push((place, arg.by_value)) }
        }
        let area = self.push_object(Kind::Arguments, end, 64)?;
        for (datum, (place, by_value)) in self.data_of(call, named)?.into_iter().zip(places) {
            match by_value {
                Some((size, _)) => self.memory.copy(area.plus(place), datum.slots[0], size)?,
                None => self.memory.store(&self.module.types, area.plus(place), datum.ty, 1, &datum.slots)?,
            }
        }
        Ok(area.plus(start))
    }

    pub(super) fn start_variadic(&mut self, list: Slot) -> Flow<()> {
        let (form, frame) = (self.form(list), self.frame());
        if !frame.code.is_variadic {
            return Fault::undefined("`llvm.va_start` is in a function that is not variadic").into();
        }
        let area = frame.variadic;
        self.memory.fill(list, Slot::ZERO, form.size, 1)?;
        form.counters
            .iter()
            .try_for_each(|&(offset, value)| self.memory.set_word(list.plus(offset), 4, Slot::of(value)))?;
        self.memory.set_pointer(list.plus(form.cursor), area)
    }

    pub(super) fn copy_variadic(&mut self, to: Slot, from: Slot) -> Flow<()> {
        self.memory.copy(to, from, self.form(from).size)
    }

    /// Where the next argument is, which `list` is moved past.
    pub(super) fn next_variadic(&mut self, list: Slot, ty: Type) -> Flow<Slot> {
        let field = list.plus(self.form(list).cursor);
        let mut cursor = self.memory.pointer(field)?;
        let place = self.advance_variadic(&mut cursor, ty);
        self.memory.set_pointer(field, cursor).map(|()| place)
    }

    pub(super) fn advance_variadic(&self, cursor: &mut Slot, ty: Type) -> Slot {
        let (place, end) = self.place_value(cursor.bits & u64::from(u32::MAX), ty);
        cursor.bits = end;
        Slot { bits: place, ..*cursor }
    }

    /// The next argument's place, from what a function such as `vprintf` is passed: that, or else a list's address.
    pub(super) fn cursor_of(&self, list: Slot) -> Flow<Slot> {
        match self.memory.object_of(list) {
            Some(object) if object.kind == Kind::Arguments => Ok(list),
            _ => self.memory.pointer(list.plus(self.form(list).cursor)),
        }
    }
}
