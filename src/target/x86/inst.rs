//! x86 instructions as selection makes them.
//!
//! Nearly all are [`Plain`]: an opcode, a size suffix and arguments that name the machine instruction's operands by
//! position. The rest are those whose real instructions depend on the registers chosen, on the frame or on the layout.

use super::real::Segment;
pub use super::real::{Relocation, Vex};
pub use super::table::{Cond, Opcode, Size};
use crate::codegen::lir::{CallId, Func, Slot, Sym, Ty, Value, X87Format};
use crate::codegen::mir::{Implied, MachineOp};
use crate::ir::GlobalId;

impl Opcode {
    /// Pushes a number onto the x87 stack.
    pub fn x87_load(format: X87Format) -> Opcode {
        [Opcode::Flds, Opcode::Fldl, Opcode::Fldt, Opcode::Fildll][format as usize]
    }

    /// Pops the x87 stack into memory.
    pub fn x87_store(format: X87Format) -> Opcode {
        [Opcode::Fstps, Opcode::Fstpl, Opcode::Fstpt, Opcode::Fistpll][format as usize]
    }
}

impl Size {
    /// The suffix of arithmetic on `ty`; for integer vectors, of bitwise operations.
    pub fn of(ty: Ty) -> Size {
        match ty {
            Ty::I32 => Size::Long,
            Ty::I64 => Size::Quad,
            Ty::F32 => Size::Single,
            Ty::F64 => Size::Double,
            Ty::F64x2 | Ty::F64x4 => Size::Doubles,
            _ => Size::Singles,
        }
    }
}

/// What a displacement counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Zero,
    /// Supplies the base register too.
    Slot(Slot),
    Symbol(Sym),
    /// A read-only copy of this constant float or vector.
    Number(Value),
    /// The jump table with this number.
    Table(u32),
    /// The thread's control block.
    Thread,
    /// The stack protector's secret.
    Guard,
    /// The base of a segment.
    Segment(Segment),
}

/// A memory operand, without its registers. On x86-64, a label with no register is relative to `%rip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub anchor: Anchor,
    pub relocation: Relocation,
    pub offset: i32,
    pub has_base: bool,
    /// Zero if there is no index.
    pub scale: u8,
}

impl Memory {
    pub const fn at(anchor: Anchor, offset: i32) -> Memory {
        Memory { anchor, relocation: Relocation::None, offset, has_base: false, scale: 0 }
    }

    fn needs_frame(&self) -> bool {
        matches!(self.anchor, Anchor::Slot(slot) if slot != Slot::INCOMING)
    }
}

/// An argument in the text of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    None,
    Immediate,
    /// The operand at this position: part of a register, or a spill slot.
    Operand(u8, Size),
    /// The memory operand, whose base and index start at this position.
    Memory(u8),
}

/// One machine instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plain {
    pub opcode: Opcode,
    pub size: Size,
    /// In AT&T order: the destination is last.
    pub args: [Arg; 4],
    /// The encoding that it takes if its row has that; see [`Real::with_vex`](super::real::Real::with_vex).
    pub vex: Vex,
    pub immediate: i32,
    pub memory: Memory,
}

/// Where a call or a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Direct(Sym, Relocation),
    /// The first operand.
    Operand,
    /// The address stored here. Its registers are the first operands.
    Memory(Memory),
}

/// An instruction, or a short fixed sequence. Each variant lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Plain(Plain),
    /// Def: gets these 64 bits, or their low half on i686.
    Int(i64),
    /// Def: an `xmm` register of zeros.
    Zeros,
    /// Def: a vector whose lanes of this size are all ones, shifted left, or right if the count is negative.
    Ones(Size, i8, Vex),
    /// Def, scratch, the lanes to keep, mask, base, indices: gathers with this scale.
    Gather(Opcode, Size, Vex, u8),
    /// Use: sets the carry flag to this condition, and the others to anything.
    LoadCarry,
    /// Def: like `Set(B)`, for a carry that only one instruction reads.
    SaveCarry,
    /// Def, left, right: `add` or `lea`.
    Sum(Size),
    /// Use: sets the zero and sign flags from it, and the others to anything.
    TestZero(Size),
    /// Def: 1 if the condition holds, else 0.
    Set(Cond),
    /// Def, value if false, value if true.
    MoveIf(Cond, Size),
    /// Quotient, remainder, dividend, divisor.
    Divide {
        signed: bool,
        size: Size,
    },
    /// Old value, scratch, address, operand: applies the opcode in a `cmpxchg` loop.
    AtomicLoop(Opcode, Size),
    /// Def: gets all 64 bits of an address, or of its distance from the global offset table.
    Far(Anchor, Relocation),
    /// Def: the address of the global offset table.
    GotBase,
    /// Def, and on i686 the table's address: calls `__tls_get_addr`.
    ThreadAddress(GlobalId),
    /// Def, size; the def is tied to the size.
    Alloca,
    /// Raises the stack pointer by as many bytes as the pushes before the next call take.
    Release(i32),
    /// Def.
    StackPointer,
    /// Use.
    SetStackPointer,
    /// Def.
    FrameAddress,
    /// Result in `%eax`, buffer in `%edx`.
    SetJump,
    /// Buffer in `%edx`.
    LongJump,
    /// To the block's first successor if the condition holds, else to its second.
    Branch(Cond),
    Jump(Target),
    /// Like `Jump`, to an entry of a jump table.
    TableJump(Target),
    Call(Target, CallId),
    TailCall(Target, CallId),
    Return(CallId),
}

impl Instruction {
    pub fn reads_flags(&self) -> bool {
        match self {
            Instruction::Plain(plain) => matches!(plain.opcode, Opcode::Adc | Opcode::Sbb),
            Instruction::Set(_) | Instruction::SaveCarry | Instruction::MoveIf(..) | Instruction::Branch(_) => true,
            _ => false,
        }
    }

    /// Whether it can run between the instruction that sets the flags and one that reads them.
    pub fn keeps_flags(&self) -> bool {
        use Instruction::*;
        match self {
            Plain(plain) => {
                let row = plain.opcode.row();
                !row.changes_flags || row.form_at(plain.size) != row.form
            }
            Int(_) | Far(..) | Zeros | Ones(..) | Gather(..) | Set(_) | SaveCarry | MoveIf(..) | Branch(_) => true,
            _ => false,
        }
    }

    /// Whether it pushes an argument.
    pub fn is_push(&self) -> bool {
        matches!(self, Instruction::Plain(Plain { opcode: Opcode::Push, .. }))
    }

    fn call_id(&mut self) -> Option<&mut CallId> {
        match self {
            Instruction::Call(_, id) | Instruction::TailCall(_, id) | Instruction::Return(id) => Some(id),
            _ => None,
        }
    }
}

impl MachineOp for Instruction {
    fn anonymous(mut self) -> Self {
        self.call_id().into_iter().for_each(|id| *id = CallId::from_u32(0));
        self
    }

    fn does_same(&self, other: &Self, func: &Func) -> bool {
        let record = |mut inst: Self| inst.call_id().map(|id| &func.calls[*id]);
        self.anonymous() == other.anonymous() && record(*self) == record(*other)
    }

    fn implied_before(&self, after: Implied) -> Implied {
        Implied {
            flags: self.reads_flags() || after.flags && self.keeps_flags(),
            stack: self.is_push() || after.stack && !matches!(self, Instruction::Release(_)),
        }
    }

    fn needs_frame(&self) -> bool {
        use Instruction::*;
        match self {
            Plain(plain) => plain.memory.needs_frame(),
            Jump(Target::Memory(memory)) => memory.needs_frame(),
            Alloca | StackPointer | SetStackPointer | FrameAddress => true,
            _ => false,
        }
    }
}
