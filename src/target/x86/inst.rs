//! x86 instructions as values.
//!
//! Nearly all are [`Plain`]: an opcode, a size suffix and arguments that name the machine instruction's operands by
//! position. The rest are those whose text depends on the registers chosen, on the frame or on the layout.

use crate::codegen::lir::{CallId, Slot, Sym, Ty, Value, X87Format};
use crate::codegen::mir::MachineOp;
use crate::ir::{GlobalId, IntPredicate, keywords};

keywords! {
    /// A mnemonic, without its size suffix.
    Opcode {
        // From here to `Bt`, opcodes change the flags when their size is an integer's.
        Add = "add", Sub = "sub", Adc = "adc", Sbb = "sbb", And = "and", Or = "or", Xor = "xor", Neg = "neg",
        Inc = "inc", Dec = "dec",
        Imul = "imul", Mul = "mul", Div = "div", Idiv = "idiv",
        Shl = "shl", Shr = "shr", Sar = "sar", Rol = "rol", Ror = "ror", Shld = "shld", Shrd = "shrd",
        Bsr = "bsr", RepBsf = "rep bsf", Lzcnt = "lzcnt", Tzcnt = "tzcnt", Popcnt = "popcnt",
        LockAdd = "lock add", LockSub = "lock sub", LockAnd = "lock and", LockOr = "lock or", LockXor = "lock xor",
        LockXadd = "lock xadd", LockCmpxchg = "lock cmpxchg", Cmp = "cmp", Test = "test", Bt = "bt",
        Ucomi = "ucomi", LockCmpxchg16b = "lock cmpxchg16b", Sahf = "sahf", Fucomip = "fucomip",

        Mov = "mov", Movzb = "movzb", Movzw = "movzw", Movsb = "movsb", Movsw = "movsw", Movsl = "movsl", Lea = "lea",
        Push = "push", Pop = "pop", Not = "not", Bswap = "bswap", Xchg = "xchg",
        Mfence = "mfence", Pause = "pause", Xgetbv = "xgetbv", Ud2 = "ud2", Int3 = "int3",
        Prefetchnta = "prefetchnta", Prefetcht2 = "prefetcht2", Prefetcht1 = "prefetcht1", Prefetcht0 = "prefetcht0",

        Mova = "mova", Movu = "movu", Andn = "andn", Min = "min", Max = "max", Sqrt = "sqrt",
        Cvtsi2ss = "cvtsi2ss", Cvtsi2sd = "cvtsi2sd", Cvttss2si = "cvttss2si", Cvttsd2si = "cvttsd2si",
        Cvtss2sd = "cvtss2sd", Cvtsd2ss = "cvtsd2ss",
        Cvtdq2 = "cvtdq2", Cvttps2dq = "cvttps2dq", Cvttpd2dq = "cvttpd2dq", Cvtps2pd = "cvtps2pd", Cvtpd2ps = "cvtpd2ps",
        Movmsk = "movmsk", Shuf = "shuf",

        Padd = "padd", Psub = "psub", Padds = "padds", Paddus = "paddus", Psubs = "psubs", Psubus = "psubus",
        Pmull = "pmull", Pmuludq = "pmuludq",
        Pand = "pand", Por = "por", Pxor = "pxor", Pandn = "pandn",
        Pminu = "pminu", Pmaxu = "pmaxu", Pmins = "pmins", Pmaxs = "pmaxs", Pcmpeq = "pcmpeq", Pcmpgt = "pcmpgt",
        Psll = "psll", Psrl = "psrl", Psra = "psra", Pslldq = "pslldq", Psrldq = "psrldq",
        Punpcklbw = "punpcklbw", Punpcklwd = "punpcklwd", Punpckldq = "punpckldq", Punpcklqdq = "punpcklqdq",
        Punpckhbw = "punpckhbw", Punpckhwd = "punpckhwd", Punpckhdq = "punpckhdq", Punpckhqdq = "punpckhqdq",
        Packsswb = "packsswb", Packuswb = "packuswb", Packssdw = "packssdw",
        Pshufd = "pshufd", Pshuflw = "pshuflw", Pshufhw = "pshufhw",
        Pextrw = "pextrw", Pinsrw = "pinsrw", Pmovmskb = "pmovmskb",

        Flds = "flds", Fldl = "fldl", Fldt = "fldt", Fildll = "fildll",
        Fstps = "fstps", Fstpl = "fstpl", Fstpt = "fstpt", Fistpll = "fistpll", FstpTop = "fstp\t%st(0)",
        Faddp = "faddp", Fsubp = "fsubp", Fmulp = "fmulp", Fdivp = "fdivp", Fsqrt = "fsqrt",
        Fucompp = "fucompp", Fnstsw = "fnstsw", Fnstcw = "fnstcw", Fldcw = "fldcw",
    }
}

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

keywords! {
    /// A mnemonic's suffix, or the part of an integer register that an argument names.
    Size {
        Byte = "b", Word = "w", Long = "l", Quad = "q",
        Single = "ss", Double = "sd", Singles = "ps", Doubles = "pd", Dword = "d", Bare = "",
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
            Ty::F64x2 => Size::Doubles,
            _ => Size::Singles,
        }
    }

    /// The integer size of 1, 2, 4 or 8 bytes.
    pub fn of_bytes(bytes: u8) -> Size {
        Size::ALL[bytes.trailing_zeros() as usize]
    }

    pub fn is_int(self) -> bool {
        self <= Size::Quad
    }

    /// The bytes in an integer size.
    pub fn bytes(self) -> u8 {
        1 << self as u8
    }
}

keywords! {
    /// A condition on the flags. Each is next to its opposite.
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

keywords! {
    /// How the linker turns a symbol into a displacement.
    Relocation {
        None = "", Plt = "@PLT", Got = "@GOT", GotOff = "@GOTOFF", GotPcRel = "@GOTPCREL",
        TpOff = "@TPOFF", NtpOff = "@NTPOFF", GotTpOff = "@GOTTPOFF", GotNtpOff = "@GOTNTPOFF", IndNtpOff = "@INDNTPOFF",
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
    pub args: [Arg; 3],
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
    /// Def: an `xmm` register whose lanes of this size are all ones, shifted left, or right if the count is negative.
    Ones(Size, i8),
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
    /// Def.
    StackPointer,
    /// Use.
    SetStackPointer,
    /// Def.
    FrameAddress,
    /// To the block's first successor if the condition holds, else to its second.
    Branch(Cond),
    Jump(Target),
    /// Like `Jump`, to an entry of a jump table.
    TableJump(Target),
    Call(Target, CallId),
    TailCall(Target),
    Return(CallId),
}

impl Instruction {
    pub fn reads_flags(&self) -> bool {
        match self {
            Instruction::Plain(plain) => matches!(plain.opcode, Opcode::Adc | Opcode::Sbb),
            Instruction::Set(_) | Instruction::MoveIf(..) | Instruction::Branch(_) => true,
            _ => false,
        }
    }

    /// Whether it can run between the instruction that sets the flags and one that reads them.
    pub fn keeps_flags(&self) -> bool {
        use Instruction::*;
        match self {
            Plain(plain) => plain.opcode > Opcode::Fucomip || plain.opcode <= Opcode::Bt && !plain.size.is_int(),
            Int(_) | Far(..) | Zeros | Ones(..) | Set(_) | MoveIf(..) | Branch(_) => true,
            _ => false,
        }
    }
}

impl MachineOp for Instruction {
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
