//! An ELF section, as a `.section` line or a section header describes it.

use bitflags::bitflags;

use crate::ir::{GlobalId, keywords};

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct SectionFlags: u8 {
        /// It is part of the running program.
        const LOADED = 1;
        const WRITE = 1 << 1;
        const EXECUTE = 1 << 2;
        const THREAD = 1 << 3;
        /// Its entries are C strings.
        const STRINGS = 1 << 4;
        /// It may lie far from the code.
        const LARGE = 1 << 5;
        /// The linker keeps it even if nothing refers to it.
        const RETAINED = 1 << 6;
        /// It is not the same section as one of that name which lacks this flag.
        const APART = 1 << 7;
        /// What tells two sections of one name apart.
        const DISTINGUISHING = Self::RETAINED.bits() | Self::APART.bits();
    }
}

keywords! {
    /// What the file holds of a section.
    SectionType {
        Bytes = "progbits", Zeros = "nobits", Note = "note",
        InitArray = "init_array", FiniArray = "fini_array", PreinitArray = "preinit_array",
    }
}

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    ReadOnly,
    /// C strings, which the linker may merge.
    Strings,
    /// Constants of 4, 8 or 16 bytes, which the linker may merge.
    Numbers(u8),
    /// Read-only once the loader has relocated it.
    Relocated,
    Data,
    Zero,
    /// Within reach of MIPS's `$gp`.
    SmallData,
    SmallZero,
    ThreadData,
    ThreadZero,
    ExceptionTable,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Text => ".text",
            Kind::ReadOnly => ".rodata",
            Kind::Strings => ".rodata.str1.1",
            Kind::Numbers(4) => ".rodata.cst4",
            Kind::Numbers(8) => ".rodata.cst8",
            Kind::Numbers(16) => ".rodata.cst16",
            Kind::Numbers(_) => ".rodata.cst32",
            Kind::Relocated => ".data.rel.ro",
            Kind::Data => ".data",
            Kind::Zero => ".bss",
            Kind::SmallData => ".sdata",
            Kind::SmallZero => ".sbss",
            Kind::ThreadData => ".tdata",
            Kind::ThreadZero => ".tbss",
            Kind::ExceptionTable => ".gcc_except_table",
        }
    }

    /// The name for globals that may lie far from the code.
    pub(super) fn large_name(self) -> &'static str {
        match self {
            Kind::Text => ".ltext",
            Kind::ReadOnly => ".lrodata",
            Kind::Strings => ".lrodata.str1.1",
            Kind::Data => ".ldata",
            Kind::Zero => ".lbss",
            _ => self.name(),
        }
    }

    pub(super) fn flags(self) -> SectionFlags {
        SectionFlags::LOADED
            | match self {
                Kind::Text => SectionFlags::EXECUTE,
                Kind::ReadOnly | Kind::Strings | Kind::Numbers(_) | Kind::ExceptionTable => SectionFlags::empty(),
                Kind::Relocated | Kind::Data | Kind::Zero | Kind::SmallData | Kind::SmallZero => SectionFlags::WRITE,
                Kind::ThreadData | Kind::ThreadZero => SectionFlags::WRITE | SectionFlags::THREAD,
            }
    }
}

/// Whether `name` is `family`, or `family` and a suffix.
pub fn in_family(name: &[u8], family: &str) -> bool {
    name.strip_prefix(family.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Section<'a> {
    pub name: &'a [u8],
    /// A symbol or a group whose name follows `name`.
    pub suffix: Option<&'a [u8]>,
    pub ty: SectionType,
    pub flags: SectionFlags,
    /// If not zero, the linker may merge equal entries of this size.
    pub entry_size: u8,
    /// The global whose section the linker keeps or drops this one with.
    pub linked_to: Option<GlobalId>,
    pub group: Option<&'a [u8]>,
}

impl<'a> Section<'a> {
    pub fn plain(kind: Kind) -> Section<'a> {
        let (entry_size, strings) = match kind {
            Kind::Strings => (1, SectionFlags::STRINGS),
            Kind::Numbers(size) => (size, SectionFlags::empty()),
            _ => (0, SectionFlags::empty()),
        };
        let is_zero = matches!(kind, Kind::Zero | Kind::SmallZero | Kind::ThreadZero);
        let ty = if is_zero { SectionType::Zeros } else { SectionType::Bytes };
        Section { ty, flags: kind.flags() | strings, entry_size, ..Section::unloaded(kind.name()) }
    }

    /// A section that only tools read.
    pub fn unloaded(name: &'a str) -> Section<'a> {
        let (name, ty, flags) = (name.as_bytes(), SectionType::Bytes, SectionFlags::empty());
        Section { name, suffix: None, ty, flags, entry_size: 0, linked_to: None, group: None }
    }

    /// A section with the type and the least flags that ELF's conventions give its name.
    pub fn named(name: &'a [u8]) -> Section<'a> {
        use SectionType::*;
        let (none, execute, write) = (SectionFlags::empty(), SectionFlags::EXECUTE, SectionFlags::WRITE);
        let families = [
            (".text", Bytes, execute),
            (".data", Bytes, write),
            (".sdata", Bytes, write),
            (".bss", Zeros, write),
            (".ltext", Bytes, execute),
            (".ldata", Bytes, write),
            (".lbss", Zeros, write),
            (".sbss", Zeros, write),
            (".tdata", Bytes, write | SectionFlags::THREAD),
            (".tbss", Zeros, write | SectionFlags::THREAD),
            (".init_array", InitArray, write),
            (".fini_array", FiniArray, write),
            (".preinit_array", PreinitArray, write),
            (".note", Note, none),
        ];
        let found = families.into_iter().find(|(family, ..)| in_family(name, family));
        let (_, ty, flags) = found.unwrap_or(("", Bytes, none));
        Section { name, ty, flags: flags | SectionFlags::LOADED, ..Section::unloaded("") }
    }

    /// Whether irc may itself make a section of this name, with other flags.
    pub(super) fn may_clash(&self) -> bool {
        use Kind::*;
        let is_called = |kind: &Kind| in_family(self.name, kind.name()) || in_family(self.name, kind.large_name());
        let mut kinds =
            [Text, ReadOnly, Data, Zero, SmallData, SmallZero, ThreadData, ThreadZero, ExceptionTable].into_iter();
        [Strings, Numbers(4), Numbers(8), Numbers(16), Numbers(32)].iter().any(is_called)
            || kinds.any(|kind| is_called(&kind) && kind.flags() != self.flags)
    }

    /// Appends its whole name. A suffix that would make that of another kind of section gets a second dot.
    pub fn push_name(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.name);
        if let Some(suffix) = self.suffix {
            let misleads = ["rel.ro", "str1.", "cst"].iter().any(|start| suffix.starts_with(start.as_bytes()));
            out.extend_from_slice(if misleads { b".." } else { b"." });
            out.extend_from_slice(suffix);
        }
    }
}
