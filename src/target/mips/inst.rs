//! MIPS instructions: the operations that selection produces, and the real ones that they expand to.

use super::registers::*;
use crate::buffer::{STRIDE, push_prefix};
use crate::codegen::lir::{Block, Origin, Slot, Sym};
use crate::codegen::mir::MachineOp;
use crate::codegen::{Reg, RegSet};
use crate::ir::{FloatPredicate, GlobalId, RmwOp, TlsModel};

// State that instructions share besides registers, numbered as registers so that one set covers every dependence.
pub const HI_LO: Reg = Reg(48);
pub const CONDITION: Reg = Reg(49);
pub const MEMORY: Reg = Reg(50);
/// Spill slots and saved registers, which no pointer reaches.
pub const FRAME: Reg = Reg(51);
/// Written by an instruction that must stay out of delay slots, because of a hazard after it.
pub const LATE: Reg = Reg(52);

/// How an instruction is written, which also says what it reads and writes. Registers are listed in text order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A result, then this many sources, then the immediate if there is one.
    Compute(u8),
    /// The same, where the result's old value is a source too.
    Update(u8),
    /// `rt, fs`, which writes its second register. Its `regs` still start with the result.
    ToFloat,
    /// `rt, offset(base)`
    Load,
    Store,
    /// `ft, index(base)`
    LoadIndexed,
    StoreIndexed,
    /// This many sources and no result.
    Consume(u8),
    /// This many sources, then a target, and a delay slot.
    Transfer(u8),
    /// Not an instruction: a label or a directive.
    Note,
}

macro_rules! opcodes {
    ($($form:expr => { $($opcode:ident $name:literal,)* })*) => {
        /// A real instruction, by the manual's name, or a line that stands among instructions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($($opcode,)*)* }

        impl Opcode {
            pub const fn name(self) -> &'static str {
                match self { $($(Opcode::$opcode => $name,)*)* }
            }

            /// Appends the name to `out`.
            #[inline]
            pub fn push_to(self, out: &mut Vec<u8>) {
                const PADDED: &[&str] = &[$($(concat!($name, "                "),)*)*];
                push_prefix(out, PADDED[self as usize].as_bytes(), PADDED[self as usize].len() - STRIDE);
            }

            #[inline]
            pub const fn form(self) -> Form {
                const FORMS: &[Form] = &[$($({ let _ = Opcode::$opcode; $form },)*)*];
                FORMS[self as usize]
            }
        }
    };
}

opcodes! {
    Form::Compute(0) => { Lui "lui", La "la", Li "li", Mfhi "mfhi", Mflo "mflo", }
    Form::Compute(1) => {
        Move "move", Addiu "addiu", Andi "andi", Ori "ori", Xori "xori", Slti "slti", Sltiu "sltiu",
        Sll "sll", Srl "srl", Sra "sra", Rotr "rotr", Ext "ext", Seb "seb", Seh "seh", Wsbh "wsbh", Clz "clz",
        Mfc1 "mfc1", Mfhc1 "mfhc1", MovS "mov.s", MovD "mov.d", SqrtS "sqrt.s", SqrtD "sqrt.d",
        CvtSD "cvt.s.d", CvtDS "cvt.d.s", CvtSW "cvt.s.w", CvtDW "cvt.d.w", TruncWS "trunc.w.s", TruncWD "trunc.w.d",
        CvtWS "cvt.w.s", CvtWD "cvt.w.d", Cfc1 "cfc1",
    }
    Form::Compute(2) => {
        Addu "addu", Subu "subu", And "and", Or "or", Xor "xor", Nor "nor", Slt "slt", Sltu "sltu", Mul "mul",
        Sllv "sllv", Srlv "srlv", Srav "srav", Rotrv "rotrv",
        AddS "add.s", AddD "add.d", SubS "sub.s", SubD "sub.d", MulS "mul.s", MulD "mul.d", DivS "div.s", DivD "div.d",
    }
    Form::Compute(3) => { MaddS "madd.s", MaddD "madd.d", MsubS "msub.s", MsubD "msub.d", }
    Form::Update(1) => { Ins "ins", Movt "movt", Movf "movf", MovtS "movt.s", MovfS "movf.s", MovtD "movt.d", MovfD "movf.d", }
    Form::Update(2) => { Movn "movn", Movz "movz", MovnS "movn.s", MovzS "movz.s", MovnD "movn.d", MovzD "movz.d", }
    Form::ToFloat => { Mtc1 "mtc1", Mthc1 "mthc1", }
    Form::Load => { Lb "lb", Lbu "lbu", Lh "lh", Lhu "lhu", Lw "lw", Lwl "lwl", Lwr "lwr", Ll "ll", Lwc1 "lwc1", Ldc1 "ldc1", }
    Form::Store => { Sb "sb", Sh "sh", Sw "sw", Swl "swl", Swr "swr", Sc "sc", Swc1 "swc1", Sdc1 "sdc1", }
    Form::LoadIndexed => { Lwxc1 "lwxc1", Ldxc1 "ldxc1", }
    Form::StoreIndexed => { Swxc1 "swxc1", Sdxc1 "sdxc1", }
    Form::Consume(0) => { Nop "nop", Sync "sync", Break "break", Syscall "syscall", Rdhwr "rdhwr\t$v1, $29", }
    Form::Consume(2) => { Mult "mult", Multu "multu", Div "div", Divu "divu", Teq "teq", CompareS "c.s", CompareD "c.d", Ctc1 "ctc1", }
    Form::Transfer(0) => { B "b", J "j", Jal "jal",  Bc1t "bc1t", Bc1f "bc1f", }
    Form::Transfer(1) => { Bltz "bltz", Bgez "bgez", Blez "blez", Bgtz "bgtz", Jr "jr", Jalr "jalr", }
    Form::Transfer(2) => { Beq "beq", Bne "bne", }
    Form::Note => { Label "", Cfi "", BeginCall "", EndCall "", Asm "", Eret "", }
}

impl Opcode {
    /// The branch that is taken exactly when this conditional one is not.
    pub fn inverse(self) -> Option<Opcode> {
        use Opcode::*;
        let pairs = [(Beq, Bne), (Bltz, Bgez), (Blez, Bgtz), (Bc1t, Bc1f)];
        pairs.into_iter().find_map(|(a, b)| if self == a { Some(b) } else { (self == b).then_some(a) })
    }
}

/// An assembler operator that takes part of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reloc {
    /// The address itself.
    Whole,
    Hi,
    Lo,
    Got,
    GotHi,
    GotLo,
    Call16,
    TlsGd,
    GotTpRel,
    TpRelHi,
    TpRelLo,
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

crate::ir::keywords! {
    /// The symbols that expansions refer to.
    Builtin { GpDisp = "_gp_disp", LocalGp = "__gnu_local_gp", TlsGetAddr = "__tls_get_addr", }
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
    /// The position and size of a bit field.
    Field(u8, u8),
    /// The condition of a float comparison: one that has no `greater` outcome.
    Condition(FloatPredicate),
    Cfi(Cfi),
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
            Rdhwr => writes |= V1,
            Jal | Jalr => writes |= RA,
            Lw if regs[1] == GP => reads -= MEMORY,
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

/// How many instructions load `value`.
pub fn int_cost(value: i32) -> u8 {
    1 + u8::from(!is_short(value.into()) && value as u32 > 0xffff && value & 0xffff != 0)
}
