//! The two tables that an assembler makes from directives: `.eh_frame` and `.debug_line`.

use cranelift_entity::EntityRef;
use gimli::write::{
    self, CallFrameInstruction, CommonInformationEntry, EndianVec, FileId, FrameDescriptionEntry, FrameTable,
    LineProgram, LineString, RelocateWriter, RelocationTarget,
};
use gimli::{Encoding, Register, RunTimeEndian};

use super::format::Format;
use super::object::{Object, Reference};
use super::symbols::SymbolId;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Align;
use crate::machine::{Address, Base, DebugSection, FrameNote, Location, Personality, Place, Section};

/// A symbol plus an offset.
#[derive(Clone, Copy)]
pub struct Spot {
    pub symbol: SymbolId,
    pub offset: i64,
}

impl From<Spot> for write::Address {
    fn from(spot: Spot) -> write::Address {
        write::Address::Symbol { symbol: spot.symbol.index(), addend: spot.offset }
    }
}

fn encoding(format: &Format, version: u16) -> Encoding {
    Encoding { format: gimli::Format::Dwarf32, version, address_size: format.word }
}

/// What gimli writes a section into.
struct Recorder {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Recorder {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

impl Recorder {
    fn new(format: &Format) -> Recorder {
        let endian = if format.big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        Recorder { bytes: EndianVec::new(endian), relocations: Vec::new() }
    }

    fn append_to(self, object: &mut Object, section: Section, align: Align) -> Result<(), Diagnostic> {
        let (id, bytes) = (object.section(section, None), self.bytes.slice());
        let start = object.reserve(id, align, bytes.len() as u64, Span::NOWHERE)? as u32;
        let for_data = object.format.for_data;
        let reference = |relocation: &write::Relocation| {
            let RelocationTarget::Symbol(symbol) = relocation.target else {
                unreachable!("no string is in another section")
            };
            // Every pointer in the frame table is a distance.
            let base = if relocation.eh_pe.is_some() { Base::Here } else { Base::Zero };
            let kind =
                for_data(&Address { place: Place::Debug(DebugSection::Lines), base, offset: 0, size: relocation.size });
            let (offset, target) = (start + relocation.offset as u32, SymbolId::new(symbol));
            Reference { offset, kind, target, base: None, addend: relocation.addend }
        };
        object.sections[id].references.extend(self.relocations.iter().map(reference));
        object.sections[id].bytes.extend_from_slice(bytes);
        Ok(())
    }
}

/// How to unwind each function of a module.
pub struct Frames<'a> {
    format: &'a Format,
    table: FrameTable,
    /// The entry that the functions with no exception table share.
    plain: write::CieId,
}

/// What holds as any function is entered.
fn common_entry(format: &Format) -> CommonInformationEntry {
    let (word, return_address) = (format.word as i8, Register(format.return_address.into()));
    let mut entry = CommonInformationEntry::new(encoding(format, 1), 1, -word, return_address);
    entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    let pushed = if format.pushes_return_address { word.into() } else { 0 };
    entry.add_instruction(CallFrameInstruction::Cfa(Register(format.stack_pointer.into()), pushed));
    if format.pushes_return_address {
        entry.add_instruction(CallFrameInstruction::Offset(return_address, -pushed));
    }
    entry
}

impl<'a> Frames<'a> {
    pub fn new(format: &'a Format) -> Frames<'a> {
        let mut table = FrameTable::default();
        Frames { format, plain: table.add_cie(common_entry(format)), table }
    }

    /// Adds the function at `entry`. `handler` is its personality, the word that points to that, and its table.
    pub fn add(
        &mut self,
        entry: Spot,
        size: u32,
        notes: impl Iterator<Item = (u32, FrameNote)>,
        handler: Option<(Personality, SymbolId, Spot)>,
    ) {
        let (mut description, mut common) = (FrameDescriptionEntry::new(entry.into(), size), self.plain);
        if let Some((personality, symbol, table)) = handler {
            let mut entry = common_entry(self.format);
            entry.personality = Some((personality.pointer_encoding(), Spot { symbol, offset: 0 }.into()));
            (entry.lsda_encoding, description.lsda) = (Some(personality.table_encoding()), Some(table.into()));
            common = self.table.add_cie(entry);
        }
        for (offset, note) in notes {
            let instruction = match note {
                FrameNote::Base(register, offset) => CallFrameInstruction::Cfa(Register(register.into()), offset),
                FrameNote::Offset(offset) => CallFrameInstruction::CfaOffset(offset),
                FrameNote::Saved(register, offset) => CallFrameInstruction::Offset(Register(register.into()), offset),
                FrameNote::Restored(register) => CallFrameInstruction::Restore(Register(register.into())),
            };
            description.add_instruction(offset, instruction);
        }
        self.table.add_fde(common, description);
    }

    pub fn write(self, object: &mut Object) -> Result<(), Diagnostic> {
        if self.table.fde_count() == 0 {
            return Ok(());
        }
        let mut out = write::EhFrame(Recorder::new(self.format));
        self.table.write_eh_frame(&mut out).expect("registers are saved at whole words");
        let align = Align::from_log2(self.format.word.ilog2() as u8);
        out.0.append_to(object, Section::named(b".eh_frame"), align)
    }
}

/// The source line of each instruction of a module.
pub struct Lines<'a> {
    format: &'a Format,
    program: LineProgram,
    files: Vec<FileId>,
}

impl<'a> Lines<'a> {
    pub fn new(format: &'a Format, paths: &[Vec<u8>], version: u16) -> Lines<'a> {
        let mut paths = paths.iter().cloned().map(LineString::String).peekable();
        let mut program = paths.peek().map_or_else(LineProgram::none, |first| {
            // Version 5 numbers the first file 0. Some readers start at that and some at 1, so in another folder it
            // is both.
            let [folder, other] = ["", "."].map(|name| LineString::String(name.into()));
            LineProgram::new(encoding(format, version), Default::default(), folder, Some(other), first.clone(), None)
        });
        let files = paths.map(|path| program.add_file(path, program.default_directory(), None)).collect();
        Lines { format, program, files }
    }

    /// Adds the function at `entry`. Each row says whether it is the first past the prologue.
    pub fn add(&mut self, entry: Spot, size: u32, rows: impl ExactSizeIterator<Item = (u32, (Location, bool))>) {
        if rows.len() == 0 {
            return;
        }
        self.program.begin_sequence(Some(entry.into()));
        for (offset, (Location { file, line, column }, ends_prologue)) in rows {
            let row = self.program.row();
            (row.address_offset, row.prologue_end) = (offset.into(), ends_prologue);
            (row.file, row.line, row.column) = (self.files[file as usize - 1], line.into(), column.into());
            self.program.generate_row();
        }
        self.program.end_sequence(size.into());
    }

    pub fn write(self, object: &mut Object) -> Result<(), Diagnostic> {
        if self.program.is_empty() {
            return Ok(());
        }
        let mut out = write::DebugLine(Recorder::new(self.format));
        let written =
            self.program.write(&mut out, self.program.encoding(), &mut Default::default(), &mut Default::default());
        written.expect("the version is one that gimli writes");
        out.0.append_to(object, Section::unloaded(DebugSection::Lines.name()), Align::ONE)
    }
}
