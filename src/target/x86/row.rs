//! What a row of the table is made of: suffixes, conditions, and the forms of operands with their encodings.

use super::variant::Variant;
use crate::buffer::Word;
use crate::ir::{IntPredicate, keywords};

keywords! {
    /// A mnemonic's suffix, or the part of an integer register that an argument names.
    Size {
        Byte = "b", Word = "w", Long = "l", Quad = "q",
        Single = "ss", Double = "sd", Singles = "ps", Doubles = "pd", Dword = "d", Bare = "", Ymm = "y",
    }
}

impl Size {
    /// The integer size of 1, 2, 4 or 8 bytes.
    pub fn of_bytes(bytes: u8) -> Size {
        [Size::Byte, Size::Word, Size::Long, Size::Quad][bytes.trailing_zeros() as usize]
    }

    pub fn is_int(self) -> bool {
        matches!(self, Size::Byte | Size::Word | Size::Long | Size::Quad)
    }

    /// The bytes in an operand of this size. One with no suffix is a whole vector.
    pub fn bytes(self) -> u8 {
        match self {
            Size::Byte => 1,
            Size::Word => 2,
            Size::Long | Size::Single | Size::Dword => 4,
            Size::Quad | Size::Double => 8,
            Size::Singles | Size::Doubles | Size::Bare => 16,
            Size::Ymm => 32,
        }
    }
}

keywords! {
    /// A condition on the flags, in the order of their encodings. Each is next to its opposite.
    Cond {
        O = "o", No = "no", B = "b", Ae = "ae", E = "e", Ne = "ne", Be = "be", A = "a",
        S = "s", Ns = "ns", P = "p", Np = "np", L = "l", Ge = "ge", Le = "le", G = "g",
        /// Floats are equal. No one instruction tests this or its opposite.
        EAndNp = "e and np", NeOrP = "ne or p",
    }
}

impl Cond {
    pub fn inverse(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }
}

impl From<IntPredicate> for Cond {
    fn from(predicate: IntPredicate) -> Cond {
        use Cond::*;
        [E, Ne, A, Ae, B, Be, G, Ge, L, Le][predicate as usize]
    }
}

/// The operands that an instruction takes, in AT&T order, and how they are encoded. `r/m` is a register or memory, and
/// a *digit* extends an opcode in the place of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `imm, r/m`, `reg, r/m` or `r/m, reg`, with this digit.
    Arithmetic(u8),
    /// The same three.
    Move,
    /// `imm, r/m` or `reg, r/m`.
    Test,
    BitTest,
    /// `r/m`, with this digit after `0xf6`.
    Unary(u8),
    /// `r/m`, with this digit after `0xfe`.
    Step(u8),
    /// `r/m`, `r/m, reg`, `imm, reg` or `imm, r/m, reg`.
    SignedMultiply,
    /// `imm, r/m` or `%cl, r/m`, with this digit.
    Shift(u8),
    /// `imm, reg, r/m`, or with the next opcode `%cl, reg, r/m`.
    DoubleShift(u16),
    /// `r/m, reg`.
    Load(u16),
    /// `r/m, reg`, where the source has this size.
    Extend(u16, Size),
    /// `reg, r/m`. The opcode is that for bytes.
    Store(u16),
    /// `reg, r/m`, or the other way round.
    Exchange,
    /// `reg`, added to the opcode.
    Register(u16),
    /// `reg` or memory.
    Pop,
    /// `r/m`, which is a byte, after a condition.
    Set,
    /// `r/m, reg`, after a condition.
    MoveIf,
    /// A label, after a condition.
    JumpIf,
    /// A label or a symbol with this opcode, or `r/m` with this digit after `0xff`.
    Transfer(u16, u8),
    /// Nothing, or how many bytes to pop.
    Return,
    /// These bytes, whatever the operands.
    Fixed(&'static [u8]),
    /// Memory of this many bytes, with this opcode and digit.
    Memory(u16, u8, u8),
    /// Only the row's variants.
    Variants,
}

pub struct Row {
    pub name: Word,
    /// The byte that the mnemonic puts before the opcode, or 0.
    pub prefix: u8,
    pub form: Form,
    /// Its forms from SSE on. In a row of another form, those whose suffix is not an integer's.
    pub variants: &'static [Variant],
    /// Whether its own form changes the flags.
    pub changes_flags: bool,
}

impl Row {
    #[inline]
    pub fn form_at(&self, size: Size) -> Form {
        if self.variants.is_empty() || size.is_int() { self.form } else { Form::Variants }
    }
}

pub const fn keeps(form: Form) -> Row {
    Row { name: Word::new(b""), prefix: 0, form, variants: &[], changes_flags: false }
}

pub const fn changes(form: Form) -> Row {
    Row { changes_flags: true, ..keeps(form) }
}

impl Row {
    pub const fn or(self, variants: &'static [Variant]) -> Row {
        Row { variants, ..self }
    }

    pub const fn after(self, prefix: u8) -> Row {
        Row { prefix, ..self }
    }
}

pub const LOCK: u8 = 0xf0;
pub const REPEAT: u8 = 0xf3;
pub const REPEAT_UNEQUAL: u8 = 0xf2;
pub const OPERAND_SIZE: u8 = 0x66;
pub const NO_TRACK: u8 = 0x3e;
pub const REX: u8 = 0x40;
pub const REX_W: u8 = 0x48;

pub const fn is(variants: &'static [Variant]) -> Row {
    keeps(Form::Variants).or(variants)
}

pub const fn sets_flags(variants: &'static [Variant]) -> Row {
    changes(Form::Variants).or(variants)
}
