//! Numbers an object's sections and symbols, and writes the file.
//!
//! The groups come first, then each section with its relocations, then the symbols and the strings.

use ::object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use ::object::{Endianness, elf};
use cranelift_entity::SecondaryMap;
use gimli::leb128::write::Leb128;
use hashbrown::HashMap;

use super::format::Format;
use super::object::{Contents, Object, relocations_prefix};
use super::relocate::relocate;
use super::symbols::{Entry, Home, SectionId, SymbolId};

const SHT_LLVM_ADDRSIG: elf::SectionType = elf::SectionType(0x6fff_4c03);
/// A section's place in the file is aligned only as far as helps a linker to read it.
const MAX_FILE_ALIGN: u64 = 16;

/// The bytes of the file.
pub fn write(mut object: Object) -> Vec<u8> {
    relocate(&mut object);
    let groups = find_groups(&mut object);
    object.significant.iter().flatten().for_each(|&symbol| object.symbols[symbol].is_listed = true);
    let format = &object.format;
    let endian = if format.big_endian { Endianness::Big } else { Endianness::Little };
    let encoder = Encoder::new(endian, format.word == 8, format.machine);
    let mut writer = Writer::new(&object, format, encoder, groups.len());
    groups.iter().for_each(|(symbol, members)| writer.group(*symbol, members));
    object.sections.iter().for_each(|(id, contents)| writer.section(id, contents));
    writer.symbols();
    writer.finish()
}

/// Each group's symbol and sections. A name that is not a symbol otherwise becomes a local one.
fn find_groups(object: &mut Object) -> Vec<(SymbolId, Vec<SectionId>)> {
    let (mut groups, mut numbers) = (Vec::new(), HashMap::new());
    for (id, contents) in &object.sections {
        let Some(symbol) = contents.identity.group else { continue };
        let number = *numbers.entry(symbol).or_insert(groups.len());
        if number == groups.len() {
            groups.push((symbol, Vec::new()));
        }
        groups[number].1.push(id);
        let entry = &mut object.symbols[symbol];
        if entry.home == Home::Undefined && !entry.is_listed {
            (entry.home, entry.bind) = (Home::Group(number as u32), elf::STB_LOCAL);
        }
        entry.is_listed = true;
    }
    groups
}

struct Writer<'a> {
    object: &'a Object,
    format: &'a Format,
    encoder: Encoder<Endianness>,
    out: Vec<u8>,
    /// Those of the sections so far, but for the null one.
    headers: Vec<SectionHeader>,
    /// The names of the sections that are made here. They follow the object's own.
    more_names: Vec<u8>,
    section_indices: SecondaryMap<SectionId, u32>,
    symbol_table_index: u32,
    /// The listed symbols in the file's order, which has the local ones first.
    listed: Vec<SymbolId>,
    symbol_indices: SecondaryMap<SymbolId, u32>,
    first_global_index: u32,
}

impl<'a> Writer<'a> {
    fn new(object: &'a Object, format: &'a Format, encoder: Encoder<Endianness>, groups: usize) -> Writer<'a> {
        let (mut section_indices, mut next) = (SecondaryMap::new(), 1 + groups as u32);
        for (id, contents) in &object.sections {
            section_indices[id] = next;
            next += 1 + u32::from(!contents.references.is_empty());
        }
        let all = object.symbols.entries.iter().filter(|(_, entry)| entry.is_listed).map(|(id, _)| id);
        let (mut listed, globals): (Vec<_>, Vec<_>) = all.partition(|&id| object.symbols[id].bind == elf::STB_LOCAL);
        let first_index = 1 + u32::from(object.source_name.is_some());
        let first_global_index = first_index + listed.len() as u32;
        listed.extend(globals);
        let mut symbol_indices = SecondaryMap::new();
        listed.iter().zip(first_index..).for_each(|(&id, index)| symbol_indices[id] = index);
        // No relocation, symbol or section header is larger than this.
        let entries = 24 * (object.sections.values().map(|each| each.references.len()).sum::<usize>() + listed.len());
        let names = object.symbols.names.len() + object.section_names.len();
        let bytes: usize = object.sections.values().map(|each| each.bytes.len()).sum();
        let mut out = Vec::with_capacity(bytes + entries + names + 96 * (next as usize + 8));
        out.resize(encoder.file_header_size() as usize, 0);
        let (headers, more_names) = (Vec::with_capacity(next as usize + 8), b".group\0".to_vec());
        let symbol_table_index = next;
        Writer {
            object,
            format,
            encoder,
            out,
            headers,
            more_names,
            section_indices,
            symbol_table_index,
            listed,
            symbol_indices,
            first_global_index,
        }
    }

    fn name(&mut self, name: &str) -> u32 {
        let offset = self.object.section_names.len() + self.more_names.len();
        self.more_names.extend(name.bytes().chain([0]));
        offset as u32
    }

    fn pad(&mut self, align: u64) -> u64 {
        self.out.resize(self.out.len().next_multiple_of(align.min(MAX_FILE_ALIGN) as usize), 0);
        self.out.len() as u64
    }

    /// Adds a section, whose bytes `fill` appends.
    fn add(&mut self, header: SectionHeader, fill: impl FnOnce(&mut Self)) {
        let sh_offset = self.pad(header.sh_addralign);
        fill(self);
        let sh_size =
            if header.sh_type == elf::SHT_NOBITS { header.sh_size } else { self.out.len() as u64 - sh_offset };
        self.headers.push(SectionHeader { sh_offset, sh_size, ..header });
    }

    fn word(&mut self, value: u32) {
        self.out.extend(if self.format.big_endian { value.to_be_bytes() } else { value.to_le_bytes() });
    }

    /// The index of the section that a symbol is in.
    fn index_of(&self, home: Home) -> Option<u32> {
        match home {
            Home::Undefined | Home::Common => None,
            Home::Section(id) => Some(self.section_indices[id]),
            Home::Group(number) => Some(1 + number),
        }
    }

    fn group(&mut self, symbol: SymbolId, members: &[SectionId]) {
        let (sh_name, sh_link) = (self.object.section_names.len() as u32, self.symbol_table_index);
        let header = SectionHeader {
            sh_name,
            sh_link,
            sh_info: self.symbol_indices[symbol],
            ..self.encoder.comdat_section_header()
        };
        self.add(header, |this| {
            this.word(elf::GRP_COMDAT.0);
            for &id in members {
                this.word(this.section_indices[id]);
                if !this.object.sections[id].references.is_empty() {
                    this.word(this.section_indices[id] + 1);
                }
            }
        });
    }

    fn section(&mut self, id: SectionId, Contents { header, identity, bytes, references, .. }: &Contents) {
        let sh_link =
            identity.linked_to.and_then(|symbol| self.index_of(self.object.symbols[symbol].home)).unwrap_or(0);
        self.add(SectionHeader { sh_link, ..*header }, |this| this.out.extend_from_slice(bytes));
        if references.is_empty() {
            return;
        }
        let has_addends = self.format.has_addends;
        let plain = self.encoder.relocation_section_header(has_addends);
        let header = SectionHeader {
            sh_name: header.sh_name - relocations_prefix(self.format).len() as u32,
            sh_flags: elf::SHF_INFO_LINK | header.sh_flags & elf::SHF_GROUP,
            sh_link: self.symbol_table_index,
            sh_info: self.section_indices[id],
            ..plain
        };
        self.add(header, |this| {
            for each in references {
                let (r_offset, r_sym) = (each.offset.into(), this.symbol_indices[each.target]);
                let relocation = Rel { r_offset, r_sym, r_type: each.kind.ty, r_addend: each.addend };
                this.encoder.relocation(&mut this.out, has_addends, &relocation);
            }
        });
    }

    fn symbol(&self, entry: &Entry) -> Sym {
        Sym {
            section: self.index_of(entry.home),
            st_name: entry.name.start,
            st_info: entry.bind | entry.kind,
            st_other: elf::SymbolOther::default().with_visibility(entry.visibility),
            st_shndx: if entry.home == Home::Common { elf::SHN_COMMON } else { elf::SHN_UNDEF },
            st_value: entry.value,
            st_size: entry.size,
        }
    }

    /// The symbol table, its strings, and the sections that are about it.
    fn symbols(&mut self) {
        let (object, encoder, table) = (self.object, self.encoder, self.symbol_table_index);
        let source = object.source_name.map(|name| Sym {
            section: None,
            st_name: name.start,
            st_info: elf::STB_LOCAL | elf::STT_FILE,
            st_shndx: elf::SHN_ABS,
            st_other: Default::default(),
            st_value: 0,
            st_size: 0,
        });
        // A symbol has 16 bits for its section. Past those, another table holds the indices.
        let mut far_indices = vec![None];
        let header = SectionHeader {
            sh_name: self.name(".symtab"),
            ..encoder.symtab_section_header(table + 1, self.first_global_index)
        };
        self.add(header, |this| {
            encoder.null_symbol(&mut this.out);
            far_indices.extend(source.map(|source| encoder.symbol(&mut this.out, &source)));
            for &id in &std::mem::take(&mut this.listed) {
                let symbol = this.symbol(&object.symbols[id]);
                far_indices.push(encoder.symbol(&mut this.out, &symbol));
            }
        });
        let header = SectionHeader { sh_name: self.name(".strtab"), ..encoder.strtab_section_header() };
        self.add(header, |this| this.out.extend_from_slice(&object.symbols.names));
        if far_indices.iter().any(Option::is_some) {
            let header =
                SectionHeader { sh_name: self.name(".symtab_shndx"), ..encoder.symtab_shndx_section_header(table) };
            self.add(header, |this| far_indices.iter().for_each(|index| this.word(index.unwrap_or(0))));
        }
        if let Some(significant) = &object.significant {
            let (sh_name, sh_type, sh_flags) = (self.name(".llvm_addrsig"), SHT_LLVM_ADDRSIG, elf::SHF_EXCLUDE);
            let header =
                SectionHeader { sh_name, sh_type, sh_flags, sh_link: table, sh_addralign: 1, ..Default::default() };
            self.add(header, |this| {
                significant
                    .iter()
                    .for_each(|&id| this.out.extend(Leb128::unsigned(this.symbol_indices[id].into()).bytes()));
            });
        }
    }

    fn finish(mut self) -> Vec<u8> {
        let (object, encoder) = (self.object, self.encoder);
        let header = SectionHeader { sh_name: self.name(".shstrtab"), ..encoder.strtab_section_header() };
        self.add(header, |this| {
            this.out.extend_from_slice(&object.section_names);
            this.out.extend_from_slice(&this.more_names);
        });
        let (count, e_shoff) = (self.headers.len() as u32, self.pad(self.format.word.into()));
        let layout = FileHeaderLayout { e_shoff, section_num: count + 1, shstrtab_index: count, ..Default::default() };
        encoder.null_section_header(&mut self.out, &layout);
        self.headers.iter().for_each(|header| encoder.section_header(&mut self.out, header));
        let uses_gnu_extension = object.symbols.entries.values().any(|entry| entry.kind == elf::STT_GNU_IFUNC)
            || self.headers.iter().any(|header| header.sh_flags.contains(elf::SHF_GNU_RETAIN));
        let header = FileHeader {
            os_abi: if uses_gnu_extension { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            e_type: elf::ET_REL,
            e_machine: self.format.machine,
            e_flags: self.format.flags,
            ..Default::default()
        };
        encoder.file_header(&mut &mut self.out[..], &header, &layout).expect("an object has no segments to count");
        self.out
    }
}
