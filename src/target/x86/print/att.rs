//! AT&T syntax, in which the table is written.

use crate::buffer::Word;
use crate::codegen::Reg;
use crate::output::gnu::Writer;
use crate::target::x86::real::{Address, Part, Real, Vex};
use crate::target::x86::registers::{NAMES, xmm};
use crate::target::x86::table::{Form, Size};

/// `word` is the size of an address.
#[inline]
pub fn print(inst: &Real, word: Size, out: &mut Writer) {
    let row = inst.opcode.row();
    out.byte(b'\t');
    if inst.vex != Vex::None {
        out.byte(b'v');
    }
    out.word(&row.name);
    if inst.opcode.is_conditional() {
        inst.cond.push_to(&mut out.out);
    }
    inst.size.push_to(&mut out.out);
    let is_indirect = matches!(row.form, Form::Transfer(..)) && inst.parts[0] != Part::Target;
    let mut separator = if is_indirect { const { &Word::new(b"\t*") } } else { const { &Word::new(b"\t") } };
    for part in inst.operands() {
        out.word(std::mem::replace(&mut separator, const { &Word::new(b", ") }));
        match part {
            Part::Register(reg, size) => register(reg, size, out),
            Part::Immediate => _ = out.byte(b'$').int(inst.immediate),
            Part::Memory => memory(inst, word, out),
            Part::Symbol => displacement(&inst.address, out.byte(b'$')),
            Part::Target | Part::None => displacement(&inst.address, out),
        }
    }
    out.byte(b'\n');
}

#[inline]
fn register(reg: Reg, size: Size, out: &mut Writer) {
    static WORDS: [[Word; 4]; NAMES.len()] = {
        let (mut words, mut index) = ([[Word::new(b""); 4]; NAMES.len()], 0);
        while index < NAMES.len() {
            words[index] = Word::table("%", NAMES[index]);
            index += 1;
        }
        words
    };
    match WORDS.get(reg.index()) {
        Some(words) => out.word(&words[size as usize]),
        None => out.text(if size == Size::Ymm { "%ymm" } else { "%xmm" }).int(reg.0 - xmm(0).0),
    };
}

/// The place and the offset.
#[inline]
pub fn displacement(address: &Address, out: &mut Writer) {
    match address.place {
        Some(place) => {
            address.relocation.push_to(&mut out.operand(place).out);
            out.offset(address.offset)
        }
        None => out.int(address.offset),
    };
}

#[inline]
fn memory(inst: &Real, word: Size, out: &mut Writer) {
    let address = &inst.address;
    if let Some(segment) = address.segment {
        out.byte(b'%').text(segment.name()).byte(b':');
    }
    if address.place.is_some() || address.offset != 0 || address.base.is_none() {
        displacement(address, out);
    }
    if !address.has_registers() {
        out.text(if word == Size::Quad && address.place.is_some() { "(%rip)" } else { "" });
        return;
    }
    out.byte(b'(');
    if let Some(base) = address.base {
        register(base, word, out);
    }
    if address.scale != 0 {
        register(address.index, inst.index_size(word), out.byte(b','));
    }
    if address.scale > 1 || address.base.is_none() {
        out.text([b',', b'0' + address.scale]);
    }
    out.byte(b')');
}
