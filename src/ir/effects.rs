//! What a function may do to memory and with its pointers, as the `memory` and `captures` attributes state it.

use bitflags::bitflags;

use super::keywords;

keywords! {
    /// What may be done to some memory. The discriminant is a set: 1 to read, 2 to write.
    ModRef { None = "none", Read = "read", Write = "write", ReadWrite = "readwrite", }
}

impl ModRef {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }

    /// What both allow.
    pub fn both(self, other: ModRef) -> ModRef {
        Self::ALL[self as usize & other as usize]
    }

    /// What either allows.
    pub fn either(self, other: ModRef) -> ModRef {
        Self::ALL[self as usize | other as usize]
    }
}

keywords! {
    /// A part of memory that `memory(...)` can tell from the rest.
    MemoryKind {
        Arguments = "argmem", Inaccessible = "inaccessiblemem", Errno = "errnomem",
        Target0 = "target_mem0", Target1 = "target_mem1",
    }
}

/// `memory(...)`: a [`ModRef`] for all other memory in the low two bits, then one for each [`MemoryKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    pub const NONE: MemoryEffects = MemoryEffects::everywhere(ModRef::None);
    pub const ANY: MemoryEffects = MemoryEffects::everywhere(ModRef::ReadWrite);

    pub const fn everywhere(access: ModRef) -> MemoryEffects {
        MemoryEffects(access as u16 * 0b01_01_01_01_01_01)
    }

    const fn shift(kind: MemoryKind) -> u16 {
        2 + 2 * kind as u16
    }

    /// The same, but with `access` to `kind`.
    pub const fn with(self, kind: MemoryKind, access: ModRef) -> MemoryEffects {
        MemoryEffects(self.0 & !(3 << Self::shift(kind)) | (access as u16) << Self::shift(kind))
    }

    pub fn on(self, kind: MemoryKind) -> ModRef {
        ModRef::ALL[usize::from(self.0 >> Self::shift(kind) & 3)]
    }

    /// The access to memory that is of no [`MemoryKind`].
    pub fn on_other(self) -> ModRef {
        ModRef::ALL[usize::from(self.0 & 3)]
    }

    pub fn writes(self) -> bool {
        self.0 & Self::everywhere(ModRef::Write).0 != 0
    }

    /// What both allow.
    pub fn both(self, other: MemoryEffects) -> MemoryEffects {
        MemoryEffects(self.0 & other.0)
    }

    /// What either allows.
    pub fn either(self, other: MemoryEffects) -> MemoryEffects {
        MemoryEffects(self.0 | other.0)
    }
}

bitflags! {
    /// What may be kept of a pointer. Each wider part includes the narrower one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Captured: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }
}

impl Captured {
    /// The spelling of each part, a wider one before the one that it includes.
    pub const WORDS: [(&str, Captured); 4] = [
        ("address", Self::ADDRESS),
        ("address_is_null", Self::ADDRESS_IS_NULL),
        ("provenance", Self::PROVENANCE),
        ("read_provenance", Self::READ_PROVENANCE),
    ];
}

/// `captures(...)`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Captures {
    /// By any way but the function's result.
    pub other: Captured,
    pub result: Captured,
}

bitflags! {
    /// How a call is sure to end, and what it is sure to give.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Promises: u8 {
        const NO_UNWIND = 1;
        const WILL_RETURN = 1 << 1;
        const NO_RETURN = 1 << 2;
        /// The result is null, or points to an object that nothing else points to.
        const FRESH_RESULT = 1 << 3;
        /// Control always goes on to the next instruction.
        const GOES_ON = 0b11;
    }
}

/// What is known of a call. The default is nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallFacts {
    pub memory: MemoryEffects,
    pub promises: Promises,
    /// A bit for each of the first arguments through which nothing can be reached once the call is over.
    pub uncaptured: u16,
    /// A bit for each of the first arguments through which the call writes nothing.
    pub unwritten: u16,
}

impl Default for CallFacts {
    fn default() -> CallFacts {
        CallFacts { memory: MemoryEffects::ANY, promises: Promises::empty(), uncaptured: 0, unwritten: 0 }
    }
}
