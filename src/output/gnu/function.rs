//! The text of one function. A target prints each instruction, and this prints all that surrounds them.

use std::borrow::Cow;

use super::data::print_data;
use super::writer::{Chunk, Writer};
use crate::buffer::Word;
use crate::ir::{GlobalId, Linkage, Module, Symbol};
use crate::machine::{FrameNote, Handle, Label, Line, Listing, Location, Personality, Symbols, Tag, Text};

/// A target whose instructions are `I`, as its assembler reads them.
pub trait Print<I> {
    /// The lines that set the assembler's modes before a function's code, and those that restore them.
    fn around_code(&self) -> [Cow<'static, str>; 2];

    /// Writes `inst` as whole lines.
    fn print(&self, inst: &I, out: &mut Writer);
}

/// The text, and the names that it uses and the module does not define.
pub fn print_function<I>(
    target: &impl Print<I>,
    module: &Module,
    symbols: &Symbols,
    listing: &Listing<I>,
) -> (Chunk, Vec<Symbol>) {
    let mut out = Writer::new(module, symbols);
    out.out.reserve(1024 + 32 * listing.lines.len());
    out.prefix =
        Word::new(Vec::new().put(symbols.style.private_prefix()).number(symbols.function_number(listing.id)).put("_"));
    out.block_names = &listing.block_names;
    let [enter, leave] = target.around_code();
    header(listing, &mut out);
    out.text(&*enter);
    for line in &listing.lines {
        match *line {
            Line::Inst(ref inst) => target.print(inst, &mut out),
            Line::Label(place) => _ = out.place(place).text(":\n"),
            Line::Align(align) => _ = out.out.align(align),
            Line::Frame(note) => frame_note(note, &mut out),
            Line::Location(Location { file, line, column }, ends_prologue) => {
                out.text("\t.loc\t").int(file).text(" ").int(line).text(" ").int(column);
                out.text(if ends_prologue { " prologue_end\n" } else { "\n" });
            }
            Line::Point(number) => _ = out.point(listing.id, number).text(":\n"),
            Line::Statement(index) => out.statement(&listing.statements[index as usize]),
            Line::Data(index) => print_data(&listing.data[index as usize], &mut out),
        }
    }
    out.text(&*leave);
    footer(listing, &mut out);
    // Every function's text is held until the end. Shrinking it in place would keep up to half of it spare.
    (Chunk { text: out.out.clone(), statements: out.statements }, out.wanted)
}

/// Whether the function's symbol gets a type and a size.
fn is_described<I>(listing: &Listing<I>, out: &Writer) -> bool {
    out.is_gnu() && out.module.global(listing.id).linkage != Linkage::Private
}

/// What the size is measured from, if the function's own label will not do: the assembler takes a `.weakref` for zero.
fn start_label(id: GlobalId, symbols: &Symbols) -> Option<String> {
    (symbols.handle(id) == Handle::WeakRef).then(|| format!(".L{}_start", symbols.function_number(id)))
}

fn header<I>(listing: &Listing<I>, out: &mut Writer) {
    let (id, symbols) = (listing.id, out.symbols);
    if out.is_gnu() {
        out.enter(symbols.section(out.module, id));
        out.out.align(listing.align);
        out.declare(id);
    } else {
        out.text("\n\t.text\n");
    }
    if is_described(listing, out) {
        out.text("\t.type\t").text(symbols.name(id)).text(",@function\n");
    }
    print_data(&listing.prefix, out);
    out.define(id);
    if let Some(start) = start_label(id, symbols) {
        out.text(start).text(":\n");
    }
    out.text(if listing.unwinds { "\t.cfi_startproc\n" } else { "" });
    listing.personality.into_iter().for_each(|personality| name_personality(personality, out));
}

fn name_personality(personality: Personality, out: &mut Writer) {
    let [routine, table] = match out.symbols.style.relative_cfi {
        true => [personality.pointer_encoding(), personality.table_encoding()],
        false => [gimli::DW_EH_PE_indirect, gimli::DW_EH_PE_absptr],
    };
    out.text(format!("\t.cfi_personality\t{:#x}, ", routine.0)).place(personality.pointer);
    out.text(format!("\n\t.cfi_lsda\t{:#x}, ", table.0)).place(Label::new(Tag::Exceptions, 0)).text("\n");
}

fn footer<I>(listing: &Listing<I>, out: &mut Writer) {
    let (id, symbols) = (listing.id, out.symbols);
    out.text(if listing.unwinds { "\t.cfi_endproc\n" } else { "" });
    if is_described(listing, out) {
        out.text("\t.size\t").text(symbols.name(id)).text(", .-");
        match start_label(id, symbols) {
            Some(start) => out.text(start),
            None => out.place(id),
        }
        .text("\n");
    }
    for table in &listing.tables {
        if out.is_gnu() {
            out.enter(symbols.section_beside(out.module, id, table.kind));
            out.out.align(table.align);
        } else {
            out.text("\t.data\n\t.align\t").int(table.align.log2()).text("\n");
        }
        print_data(&table.data, out);
    }
}

fn frame_note(note: FrameNote, out: &mut Writer) {
    let (directive, register, offset) = match note {
        FrameNote::Base(register, offset) => ("\t.cfi_def_cfa ", Some(register), Some(offset)),
        FrameNote::Offset(offset) => ("\t.cfi_def_cfa_offset ", None, Some(offset)),
        FrameNote::Saved(register, offset) => ("\t.cfi_offset ", Some(register), Some(offset)),
        FrameNote::Restored(register) => ("\t.cfi_restore ", Some(register), None),
    };
    out.text(directive);
    if let Some(number) = register {
        match out.symbols.style.frame_registers.get(usize::from(number)) {
            Some(name) => out.text(name),
            None => out.int(number),
        };
    }
    if let Some(offset) = offset {
        out.text(if register.is_some() { ", " } else { "" }).int(offset);
    }
    out.byte(b'\n');
}
