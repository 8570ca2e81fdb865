//! MIPS instructions: the operations that selection produces, and the real ones that they expand to.

use super::registers::*;
pub use super::table::{Form, Opcode};
use crate::codegen::lir::{Block, Origin, Slot, Sym};
use crate::codegen::mir::MachineOp;
use crate::codegen::{Reg, RegSet};
use crate::ir::{FloatPredicate, GlobalId, RmwOp, TlsModel, keywords};
pub use crate::machine::Builtin;
use crate::machine::{self, Label, Symbols, Tag};

// State that instructions share besides registers, numbered as registers so that one set covers every dependence.
pub const HI_LO: Reg = Reg(48);
pub const CONDITION: Reg = Reg(49);
pub const MEMORY: Reg = Reg(50);
/// Spill slots and saved registers, which no pointer reaches.
pub const FRAME: Reg = Reg(51);
/// Written by an instruction that must stay out of delay slots, because of a hazard after it.
pub const LATE: Reg = Reg(52);

keywords! {
    /// An assembler operator that takes part of an address.
    Reloc {
        /// The address itself.
        Whole = "(",
        Hi = "%hi(", Lo = "%lo(", Got = "%got(", GotHi = "%got_hi(", GotLo = "%got_lo(", Call16 = "%call16(",
        GpRel = "%gp_rel(", TlsGd = "%tlsgd(", GotTpRel = "%gottprel(", TpRelHi = "%tprel_hi(", TpRelLo = "%tprel_lo(",
    }
}

/// Something that a label or a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Symbol(Sym),
    Block(Block),
    /// Just past a block's first instruction, which the branch's delay slot has done.
    Second(Block),
    /// A label inside an expansion.
    Inner(u32),
    Table(u32),
    /// The entry of a function for callers that have `$gp` set.
    LocalEntry(GlobalId),
    /// A symbol that the linker or the C library defines.
    Named(Builtin),
}

impl From<Place> for machine::Place {
    #[inline]
    fn from(place: Place) -> machine::Place {
        match place {
            Place::Symbol(sym) => machine::Place::Symbol(sym),
            Place::Block(block) => block.into(),
            Place::Second(block) => Label::new(Tag::After, block.as_u32()).into(),
            Place::Inner(number) => Label::new(Tag::Inner, number).into(),
            Place::Table(number) => Label::new(Tag::JumpTable, number).into(),
            Place::LocalEntry(function) => machine::Place::Entry(function),
            Place::Named(builtin) => machine::Place::Builtin(builtin),
        }
    }
}

/// A call-frame directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cfi {
    /// The caller's stack pointer is this register plus this.
    Base(Reg, u32),
    /// The register is saved this far below the caller's stack pointer.
    Saved(Reg, u32),
    Restored(Reg),
}

/// An instruction's immediate, offset or target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Imm {
    None,
    Int(i32),
    /// An offset into a slot. The base register is implied, and expansion supplies it.
    Slot(Slot, i32),
    Address(Reloc, Place, i32),
    /// A register of the system coprocessor.
    Control(u8),
    /// The position and size of a bit field.
    Field(u8, u8),
    /// The condition of a float comparison: one that has no `greater` outcome.
    Condition(FloatPredicate),
    Cfi(Cfi),
}

/// How a comparison encodes `condition`: a bit each for unordered, equal and less.
pub fn condition_code(condition: FloatPredicate) -> u8 {
    // A predicate's own bits are equal, greater, less and unordered.
    let outcomes = condition as u8;
    outcomes >> 3 | (outcomes & 1) << 1 | outcomes & 4
}

impl Imm {
    pub fn at(place: Place) -> Imm {
        Imm::Address(Reloc::Whole, place, 0)
    }
}

/// Whom a call or a tail call goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Direct(Sym),
    /// `_mcount`, which takes its caller's return address in `$at`, and pops two words.
    Profiler(Sym),
    /// The first operand, in `$t9`.
    Indirect,
}

/// What selection produces. Operands are the result, then the sources in text order, then any tied one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Real(Opcode, Imm),
    /// A load that must keep its place among other loads.
    Volatile(Opcode, Imm),
    Int(i32),
    Float(u32),
    Double(u64),
    Address(Place, i32),
    /// The part of a local address that [`Reloc::Lo`] completes.
    Page(Place, i32),
    /// Low or quotient, high or remainder, then two sources. An unwanted result is `$zero`.
    HiLo(Opcode),
    /// A word that may be unaligned, as for `Lw` and `Sw`.
    LoadUnaligned(Imm),
    StoreUnaligned(Imm),
    /// Result, low, high.
    MakeDouble,
    /// Compares the first two sources, then does the conditional move or branch with the other operands.
    Compared {
        compare: Opcode,
        condition: FloatPredicate,
        then: Opcode,
    },
    /// Old value, address, expected, new.
    CompareSwap,
    /// Old value, address, value.
    AtomicRmw(RmwOp),
    ThreadAddress(GlobalId, TlsModel),
    /// Address, size.
    Alloca,
    ReturnAddress,
    /// `may_unwind`
    Call(Callee, bool),
    TailCall(Callee),
    Return,
}

impl MachineOp for Op {
    fn needs_frame(&self) -> bool {
        match *self {
            Op::Real(_, imm) | Op::Volatile(_, imm) | Op::LoadUnaligned(imm) | Op::StoreUnaligned(imm) => {
                matches!(imm, Imm::Slot(slot, _) if slot != Slot::INCOMING)
            }
            Op::Alloca | Op::ReturnAddress => true,
            _ => false,
        }
    }
}

/// A real instruction, or a line among them.
#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub opcode: Opcode,
    pub regs: [Reg; 4],
    pub imm: Imm,
    pub origin: Origin,
    pub reads: RegSet,
    pub writes: RegSet,
}

impl Instr {
    #[inline]
    pub fn new(opcode: Opcode, given: &[Reg], imm: Imm, origin: Origin) -> Instr {
        use Opcode::*;
        let regs: [Reg; 4] = std::array::from_fn(|index| given.get(index).copied().unwrap_or(ZERO));
        let set = |regs: &[Reg]| regs.iter().fold(RegSet::EMPTY, |set, &reg| set | reg);
        let (mut reads, mut writes) = match opcode.form() {
            Form::Compute(_) | Form::ToFloat => (set(&regs[1..]), set(&regs[..1])),
            Form::Update(_) => (set(&regs), set(&regs[..1])),
            Form::Load | Form::LoadIndexed => (set(&regs[1..]) | MEMORY, set(&regs[..1])),
            Form::Store | Form::StoreIndexed => (set(&regs), MEMORY.into()),
            Form::Consume(_) | Form::Transfer(_) | Form::Note => (set(&regs), RegSet::EMPTY),
        };
        match opcode {
            Lwl | Lwr | Mthc1 => reads |= regs[0],
            Mfhi | Mflo => reads |= HI_LO,
            Mul | Mult | Multu | Div | Divu => writes |= HI_LO,
            Movt | Movf | MovtS | MovfS | MovtD | MovfD | Bc1t | Bc1f | Cfc1 => reads |= CONDITION,
            CompareS | CompareD | Ctc1 => writes |= CONDITION,
            Sc => writes |= regs[0],
            Rdhwr | RdhwrCycles => writes |= V1,
            Jal | Jalr => writes |= RA,
            Lw if regs[1] == GP && !matches!(imm, Imm::Address(Reloc::GpRel, ..)) => reads -= MEMORY,
            _ => {}
        }
        Instr { opcode, regs, imm, origin, reads: reads - ZERO, writes: writes - ZERO }
    }

    pub fn nop() -> Instr {
        Instr::new(Opcode::Nop, &[], Imm::None, None.into())
    }

    pub fn note(opcode: Opcode, imm: Imm) -> Instr {
        Instr::new(opcode, &[], imm, None.into())
    }

    pub fn has_delay_slot(&self) -> bool {
        matches!(self.opcode.form(), Form::Transfer(_))
    }
}

/// Whether `value` fits a signed 16-bit immediate.
pub fn is_short(value: i64) -> bool {
    i16::try_from(value).is_ok()
}

/// Whether `sym` is small data, and `offset` is unlikely to take its address out of the reach of `$gp`.
pub fn is_near_gp(symbols: &Symbols, sym: Sym, offset: i32) -> bool {
    symbols.is_small(sym) && u8::try_from(offset).is_ok()
}

/// How many instructions load `value`.
pub fn int_cost(value: i32) -> u8 {
    1 + u8::from(!is_short(value.into()) && value as u32 > 0xffff && value & 0xffff != 0)
}
