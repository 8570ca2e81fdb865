//! How the assembly spells each global's name.
//!
//! GNU as takes almost any quoted name in a directive, but few in an operand. An exported name that is not an
//! identifier is therefore written only in directives, and code uses a `.weakref` label that stands for it. A name that
//! no other module sees is simply replaced.

use super::globals::is_external;
use super::options::Dialect;
use super::place::Builtin;
use super::style::Style;
use super::text::Text;
use crate::diagnostic::Diagnostic;
use crate::ir::{GlobalId, Linkage, Module, Name};

/// With the dialect's prefix, these are labels of SPIM's start-up code and of irc's.
const RESERVED_IN_SPIM: [&[u8]; 3] = [b"_start", b"_eoth", b"__irc_finish"];

/// What kind of name [`Namer::spell`] wrote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Identifier,
    Quoted,
}

pub(super) struct Namer<'a> {
    pub module: &'a Module,
    pub style: &'a Style,
    /// Whether the module puts something in a section of this name, which is a symbol too.
    pub is_section: &'a dyn Fn(&[u8]) -> bool,
}

/// The name without the `\01` that asks for it to be left unchanged.
pub(super) fn unescaped(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\x01").unwrap_or(name)
}

pub fn is_identifier_byte(dialect: Dialect, byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'.') | (byte == b'$') & (dialect == Dialect::Gnu)
}

/// Without an early exit, the test of a long mangled name is done many bytes at a time.
fn is_identifier(dialect: Dialect, name: &[u8]) -> bool {
    name.iter().fold(true, |all, &byte| all & is_identifier_byte(dialect, byte))
}

/// Whether `name` has the form of the labels that irc makes.
pub(super) fn is_irc_label(name: &[u8]) -> bool {
    matches!(name, [b'.', b'L', b'0'..=b'9', ..])
}

/// Whether `name` is one of the sections that irc or the assembler makes.
fn is_standard_section(name: &[u8]) -> bool {
    let Some(family) = name.strip_prefix(b".").and_then(|rest| rest.split(|&byte| byte == b'.').next()) else {
        return false;
    };
    let families = "text data bss sdata sbss rodata tdata tbss ltext ldata lbss lrodata init_array fini_array gcc_except_table \
                    eh_frame note MIPS gnu mdebug pdr reginfo";
    family.starts_with(b"debug_") || families.split(' ').any(|known| known.as_bytes() == family)
}

/// Whether the MIPS assembler takes `name` for a register, even between quotes.
fn is_register(name: &[u8]) -> bool {
    let Some(rest) = name.strip_prefix(b"$") else { return false };
    let letters = rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    let named: [&[u8]; 8] = [b"zero", b"at", b"AT", b"gp", b"sp", b"fp", b"ra", b"pc"];
    named.contains(&rest) || letters < rest.len().min(4) && rest[letters..].iter().all(u8::is_ascii_digit)
}

impl Namer<'_> {
    /// Writes the symbol of the global `id`. `unnamed` counts the numbered globals so far.
    pub fn spell(&self, id: GlobalId, unnamed: &mut u32, out: &mut Vec<u8>) -> Result<Spelling, Diagnostic> {
        let global = self.module.global(id);
        let numbered;
        let written = match global.name {
            Name::Text(symbol) => self.module.symbols.get(symbol),
            Name::Number(_) => {
                *unnamed += 1;
                numbered = format!("__unnamed_{unnamed}");
                numbered.as_bytes()
            }
        };
        let name = unescaped(written);
        let taken = matches!(global.name, Name::Number(_)) && self.is_taken(name);
        let error = |why: &str| Diagnostic::error(global.span, format!("the assembler cannot spell this name: {why}"));
        if name.len() < written.len()
            && !global.is_declaration()
            && self.module.find_named(name).is_some_and(|other| !self.module.global(other).is_declaration())
        {
            return Err(error("with its `\\01` removed, it is the name of another definition"));
        }

        let plain = !taken && is_identifier(self.style.dialect, name);
        let leads = |dot| name.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_' || dot == byte);
        if self.style.dialect.is_simulator() {
            out.put("_");
            self.local(id, name, plain && (is_external(global) || !RESERVED_IN_SPIM.contains(&name)), out);
        } else if global.linkage == Linkage::Private && name.len() == written.len() {
            let start = out.len();
            out.put(".L").put(name);
            if !(plain && leads(b'.')) || self.is_taken(&out[start..]) || (self.is_section)(&out[start..]) {
                out.truncate(start);
                out.put(".L").number(id.as_u32()).put(".private");
            }
        } else if global.linkage.is_local() {
            let usable = plain && leads(b'.') && self.conflict(name).is_none();
            self.local(id, name, usable && !Builtin::ALL.iter().any(|each| each.name().as_bytes() == name), out);
        } else if let Some(why) = self.conflict(name).or(taken.then_some("another global has the same symbol")) {
            return Err(error(why));
        } else if plain && leads(b'_') {
            out.put(name);
        } else {
            out.put("\"");
            for &byte in name {
                out.put(if matches!(byte, b'"' | b'\\') { "\\" } else { "" }).push(byte);
            }
            out.put("\"");
            return Ok(Spelling::Quoted);
        }
        Ok(Spelling::Identifier)
    }

    /// Why no symbol can be called `name`.
    fn conflict(&self, name: &[u8]) -> Option<&'static str> {
        Some(match name {
            [] => "it is empty",
            _ if name.contains(&b'\n') || name.contains(&0) => "it holds a newline or a zero byte",
            b"." | b".startof." | b".sizeof." | b".gasversion." | b"*ABS*" | b"*UND*" | b"*COM*" | b"*IND*" => {
                "the assembler gives it a meaning"
            }
            _ if is_irc_label(name) => "`.L` and a digit start the labels that irc makes",
            _ if is_standard_section(name) || (self.is_section)(name) => "a section has the same name",
            _ if !self.style.local_aliases && is_register(name) => "a register has the same name",
            _ => return None,
        })
    }

    fn is_taken(&self, name: &[u8]) -> bool {
        self.module.find_named(name).is_some() || self.module.find_named(&[b"\x01", name].concat()).is_some()
    }

    /// Writes `name` if it is `usable`, and otherwise an unused identifier that resembles it.
    fn local(&self, id: GlobalId, name: &[u8], usable: bool, out: &mut Vec<u8>) {
        if usable {
            out.put(name);
            return;
        }
        let mut text = vec![b'_'];
        text.extend(name.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }));
        text.put(".").number(id.as_u32());
        while self.is_taken(&text) || (self.is_section)(&text) {
            text.push(b'_');
        }
        out.put(text);
    }
}
