//! An object file while it is built: its sections, with their bytes and their open references.

use std::hash::BuildHasher;

use ::object::elf;
use ::object::write::elf::SectionHeader;
use cranelift_entity::PrimaryMap;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::format::{Format, Relocation};
use super::piece::{MAX_BYTES, too_large};
use super::symbols::{Entry, Home, SectionId, SymbolId, SymbolTable};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Align, Run};
use crate::machine::{Section, SectionFlags, SectionType};

const SHF_X86_64_LARGE: elf::SectionFlags = elf::SectionFlags(0x1000_0000);

/// A field that is to hold `target + addend - base`.
#[derive(Clone, Copy)]
pub struct Reference {
    pub offset: u32,
    pub kind: Relocation,
    pub target: SymbolId,
    pub base: Option<SymbolId>,
    pub addend: i64,
}

/// What tells two sections of one name apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The symbol that names its group.
    pub group: Option<SymbolId>,
    pub linked_to: Option<SymbolId>,
    flags: SectionFlags,
}

pub struct Contents {
    pub header: SectionHeader,
    /// In [`Object::section_names`].
    pub name: Run,
    pub identity: Identity,
    pub symbol: SymbolId,
    /// Empty in a section of zeros.
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
}

pub struct Object {
    pub(super) format: Format,
    pub(super) sections: PrimaryMap<SectionId, Contents>,
    /// The string table for sections. Each name has before it what makes the name of its relocations.
    pub(super) section_names: Vec<u8>,
    pub(super) symbols: SymbolTable,
    pub(super) source_name: Option<Run>,
    /// The symbols whose addresses matter, if the linker is to be told.
    pub(super) significant: Option<Vec<SymbolId>>,
    by_name: HashTable<(u64, SectionId)>,
    hasher: DefaultHashBuilder,
    /// The bytes in all sections.
    bytes: u64,
}

pub fn relocations_prefix(format: &Format) -> &'static [u8] {
    if format.has_addends { b".rela" } else { b".rel" }
}

fn header_of(section: Section, word: u8) -> SectionHeader {
    let flags = [
        (section.flags.contains(SectionFlags::LOADED), elf::SHF_ALLOC),
        (section.flags.contains(SectionFlags::WRITE), elf::SHF_WRITE),
        (section.flags.contains(SectionFlags::EXECUTE), elf::SHF_EXECINSTR),
        (section.flags.contains(SectionFlags::THREAD), elf::SHF_TLS),
        (section.flags.contains(SectionFlags::STRINGS), elf::SHF_STRINGS),
        (section.flags.contains(SectionFlags::LARGE), SHF_X86_64_LARGE),
        (section.flags.contains(SectionFlags::RETAINED), elf::SHF_GNU_RETAIN),
        (section.entry_size != 0, elf::SHF_MERGE),
        (section.linked_to.is_some(), elf::SHF_LINK_ORDER),
        (section.group.is_some(), elf::SHF_GROUP),
    ];
    let sh_flags = flags.iter().filter(|(set, _)| *set).fold(Default::default(), |all, &(_, flag)| all | flag);
    let sh_type = match section.ty {
        SectionType::Bytes => elf::SHT_PROGBITS,
        SectionType::Zeros => elf::SHT_NOBITS,
        SectionType::Note => elf::SHT_NOTE,
        SectionType::InitArray => elf::SHT_INIT_ARRAY,
        SectionType::FiniArray => elf::SHT_FINI_ARRAY,
        SectionType::PreinitArray => elf::SHT_PREINIT_ARRAY,
    };
    let is_array = matches!(section.ty, SectionType::InitArray | SectionType::FiniArray | SectionType::PreinitArray);
    let sh_entsize = if is_array { word } else { section.entry_size }.into();
    SectionHeader { sh_type, sh_flags, sh_addralign: 1, sh_entsize, ..Default::default() }
}

impl Object {
    pub fn new(mut format: Format) -> Object {
        let notes = std::mem::take(&mut format.notes);
        let mut object = Object {
            format,
            sections: PrimaryMap::new(),
            section_names: vec![0],
            symbols: SymbolTable::new(),
            source_name: None,
            significant: None,
            by_name: HashTable::new(),
            hasher: Default::default(),
            bytes: 0,
        };
        for note in notes {
            let id = object.section(Section::named(note.name.as_bytes()), None);
            let Contents { header, bytes, .. } = &mut object.sections[id];
            let size = note.bytes.len() as u64;
            *header = SectionHeader {
                sh_type: note.ty,
                sh_addralign: note.align,
                sh_size: size,
                sh_entsize: size,
                ..*header
            };
            bytes.extend(&note.bytes);
        }
        object
    }

    /// The section that `section` describes, whose `linked_to` has this symbol.
    pub(super) fn section(&mut self, section: Section, linked_to: Option<SymbolId>) -> SectionId {
        let group = section.group.map(|name| self.symbols.named(name));
        let identity = Identity { group, linked_to, flags: section.flags & SectionFlags::DISTINGUISHING };
        let (before, names) = (self.section_names.len(), &mut self.section_names);
        names.extend(relocations_prefix(&self.format));
        let start = names.len();
        section.push_name(names);
        let hash = self.hasher.hash_one((&names[start..], identity));
        let is_it = |&(_, id): &(u64, SectionId)| {
            self.sections[id].identity == identity && names[self.sections[id].name.range()] == names[start..]
        };
        if let Some(&(_, id)) = self.by_name.find(hash, is_it) {
            names.truncate(before);
            return id;
        }
        let (name, mut header) =
            (Run::since(start, names), SectionHeader { sh_name: start as u32, ..header_of(section, self.format.word) });
        (self.format.refine)(&names[start..], &mut header);
        names.push(0);
        let symbol = self.symbols.label();
        let id =
            self.sections.push(Contents { header, name, identity, symbol, bytes: Vec::new(), references: Vec::new() });
        let (name, home) = (Run::default(), Home::Section(id));
        self.symbols[symbol] = Entry { name, home, kind: elf::STT_SECTION, ..self.symbols[symbol] };
        self.by_name.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    /// Pads the section to `align`, and counts `size` more bytes in it, which the caller appends unless it holds only
    /// zeros. Returns their offset. An error blames `span`.
    pub(super) fn reserve(&mut self, id: SectionId, align: Align, size: u64, span: Span) -> Result<u64, Diagnostic> {
        let Contents { header, bytes, .. } = &mut self.sections[id];
        let start = align.round_up(header.sh_size);
        if header.sh_type != elf::SHT_NOBITS {
            self.bytes += start + size - header.sh_size;
            if self.bytes > MAX_BYTES {
                return Err(too_large(span));
            } else if header.sh_flags.contains(elf::SHF_EXECINSTR) {
                (self.format.pad)(start as usize - bytes.len(), bytes);
            }
            bytes.resize(start as usize, 0);
        } else if (start + size) >> (8 * self.format.word).min(48) != 0 {
            return Err(Diagnostic::error(
                span,
                "with this variable, a section is too large for the target's address space",
            ));
        }
        (header.sh_size, header.sh_addralign) = (start + size, header.sh_addralign.max(align.bytes()));
        Ok(start)
    }
}
