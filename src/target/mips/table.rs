//! Every real instruction as a row: its mnemonic, how it is written, and its encoding.

use crate::buffer::{STRIDE, push_prefix};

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

/// Where an instruction holds each of its registers, and then its immediate: as the lowest bit of each field.
pub type Fields = [u32; 5];

// The fields, by the manual's names.
const RS: u32 = 1 << 21;
const RT: u32 = 1 << 16;
const RD: u32 = 1 << 11;
const SA: u32 = 1 << 6;
const FR: u32 = RS;
const FT: u32 = RT;
const FS: u32 = RD;
const FD: u32 = SA;
const LOW: u32 = 1;

/// The instructions that have this major opcode, in their top six bits.
const fn major(opcode: u32) -> u32 {
    opcode << 26
}

const COP0: u32 = major(0x10);
const COP1: u32 = major(0x11);
const COP1X: u32 = major(0x13);
const SPECIAL2: u32 = major(0x1c);
const SPECIAL3: u32 = major(0x1f);
/// Operations on singles, on doubles and on words.
const S: u32 = COP1 | (16 * RS);
const D: u32 = COP1 | (17 * RS);
const W: u32 = COP1 | (20 * RS);

macro_rules! opcodes {
    ($($form:expr, $fields:expr => { $($opcode:ident $name:literal $bits:expr,)* })*) => {
        /// A real instruction, by the manual's name, or a line that stands among instructions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($($opcode,)*)* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$($(Opcode::$opcode,)*)*];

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

            /// Its fixed bits, and where its operands go.
            #[inline]
            pub fn encoding(self) -> &'static (u32, Fields) {
                static ENCODINGS: [(u32, Fields); Opcode::ALL.len()] = [$($(($bits, $fields),)*)*];
                &ENCODINGS[self as usize]
            }
        }
    };
}

opcodes! {
    Form::Compute(0), [RT, 0, 0, 0, LOW] => { Lui "lui" major(0x0f), }
    // Only the simulators get these, which are macros of their assemblers.
    Form::Compute(0), [0; 5] => { La "la" 0, Li "li" 0, }
    Form::Compute(0), [RD, 0, 0, 0, 0] => { Mfhi "mfhi" 0x10, Mflo "mflo" 0x12, }
    Form::Compute(0), [RT, 0, 0, 0, RD] => { Mfc0 "mfc0" COP0, }
    Form::Compute(1), [RD, RS, 0, 0, 0] => { Move "move" 0x25, }
    Form::Compute(1), [RT, RS, 0, 0, LOW] => {
        Addiu "addiu" major(9), Slti "slti" major(10), Sltiu "sltiu" major(11),
        Andi "andi" major(12), Ori "ori" major(13), Xori "xori" major(14),
    }
    Form::Compute(1), [RD, RT, 0, 0, SA] => { Sll "sll" 0, Srl "srl" 2, Sra "sra" 3, Rotr "rotr" RS | 2, }
    Form::Compute(1), [RT, RS, 0, 0, SA] => { Ext "ext" SPECIAL3, }
    Form::Compute(1), [RD, RT, 0, 0, 0] => { Wsbh "wsbh" SPECIAL3 | 0xa0, Seb "seb" SPECIAL3 | 0x420, Seh "seh" SPECIAL3 | 0x620, }
    Form::Compute(1), [RD | RT, RS, 0, 0, 0] => { Clz "clz" SPECIAL2 | 0x20, }
    Form::Compute(1), [RT, FS, 0, 0, 0] => { Mfc1 "mfc1" COP1, Cfc1 "cfc1" COP1 | (2 * RS), Mfhc1 "mfhc1" COP1 | (3 * RS), }
    Form::Compute(1), [FD, FS, 0, 0, 0] => {
        SqrtS "sqrt.s" S | 4, SqrtD "sqrt.d" D | 4, MovS "mov.s" S | 6, MovD "mov.d" D | 6,
        TruncWS "trunc.w.s" S | 0x0d, TruncWD "trunc.w.d" D | 0x0d, CvtWS "cvt.w.s" S | 0x24, CvtWD "cvt.w.d" D | 0x24,
        CvtSD "cvt.s.d" D | 0x20, CvtSW "cvt.s.w" W | 0x20, CvtDS "cvt.d.s" S | 0x21, CvtDW "cvt.d.w" W | 0x21,
    }
    Form::Compute(2), [RD, RS, RT, 0, 0] => {
        Addu "addu" 0x21, Subu "subu" 0x23, And "and" 0x24, Or "or" 0x25, Xor "xor" 0x26, Nor "nor" 0x27,
        Slt "slt" 0x2a, Sltu "sltu" 0x2b, Mul "mul" SPECIAL2 | 2,
    }
    Form::Compute(2), [RD, RT, RS, 0, 0] => { Sllv "sllv" 4, Srlv "srlv" 6, Srav "srav" 7, Rotrv "rotrv" SA | 6, }
    Form::Compute(2), [FD, FS, FT, 0, 0] => {
        AddS "add.s" S, AddD "add.d" D, SubS "sub.s" S | 1, SubD "sub.d" D | 1,
        MulS "mul.s" S | 2, MulD "mul.d" D | 2, DivS "div.s" S | 3, DivD "div.d" D | 3,
    }
    Form::Compute(3), [FD, FR, FS, FT, 0] => {
        MaddS "madd.s" COP1X | 0x20, MaddD "madd.d" COP1X | 0x21, MsubS "msub.s" COP1X | 0x28, MsubD "msub.d" COP1X | 0x29,
    }
    Form::Update(1), [RT, RS, 0, 0, SA] => { Ins "ins" SPECIAL3 | 4, }
    Form::Update(1), [RD, RS, 0, 0, 0] => { Movf "movf" 1, Movt "movt" RT | 1, }
    Form::Update(1), [FD, FS, 0, 0, 0] => {
        MovfS "movf.s" S | 0x11, MovtS "movt.s" S | RT | 0x11, MovfD "movf.d" D | 0x11, MovtD "movt.d" D | RT | 0x11,
    }
    Form::Update(2), [RD, RS, RT, 0, 0] => { Movz "movz" 0x0a, Movn "movn" 0x0b, }
    Form::Update(2), [FD, FS, RT, 0, 0] => {
        MovzS "movz.s" S | 0x12, MovnS "movn.s" S | 0x13, MovzD "movz.d" D | 0x12, MovnD "movn.d" D | 0x13,
    }
    Form::ToFloat, [FS, RT, 0, 0, 0] => { Mtc1 "mtc1" COP1 | (4 * RS), Mthc1 "mthc1" COP1 | (7 * RS), }
    Form::Load, [RT, RS, 0, 0, LOW] => {
        Lb "lb" major(0x20), Lh "lh" major(0x21), Lwl "lwl" major(0x22), Lw "lw" major(0x23), Lbu "lbu" major(0x24),
        Lhu "lhu" major(0x25), Lwr "lwr" major(0x26), Ll "ll" major(0x30), Lwc1 "lwc1" major(0x31), Ldc1 "ldc1" major(0x35),
    }
    Form::Store, [RT, RS, 0, 0, LOW] => {
        Sb "sb" major(0x28), Sh "sh" major(0x29), Swl "swl" major(0x2a), Sw "sw" major(0x2b), Swr "swr" major(0x2e),
        Sc "sc" major(0x38), Swc1 "swc1" major(0x39), Sdc1 "sdc1" major(0x3d),
    }
    Form::LoadIndexed, [FD, RT, RS, 0, 0] => { Lwxc1 "lwxc1" COP1X, Ldxc1 "ldxc1" COP1X | 1, }
    Form::StoreIndexed, [FS, RT, RS, 0, 0] => { Swxc1 "swxc1" COP1X | 8, Sdxc1 "sdxc1" COP1X | 9, }
    Form::Consume(0), [0; 5] => {
        Nop "nop" 0, Ehb "ehb" 3 * SA, Syscall "syscall" 0x0c, Break "break" 0x0d, Sync "sync" 0x0f,
        Rdhwr "rdhwr\t$v1, $29" SPECIAL3 | (3 * RT) | (29 * RD) | 0x3b,
        RdhwrCycles "rdhwr\t$v1, $2" SPECIAL3 | (3 * RT) | (2 * RD) | 0x3b,
        Di "di" COP0 | (11 * RS) | (12 * RD), Eret "eret" COP0 | (16 * RS) | 0x18,
    }
    Form::Consume(1), [RS, 0, 0, 0, 0] => { Mthi "mthi" 0x11, Mtlo "mtlo" 0x13, }
    Form::Consume(1), [RT, 0, 0, 0, RD] => { Mtc0 "mtc0" COP0 | (4 * RS), }
    Form::Consume(2), [RS, RT, 0, 0, 0] => { Mult "mult" 0x18, Multu "multu" 0x19, Div "div" 0x1a, Divu "divu" 0x1b, }
    Form::Consume(2), [RS, RT, 0, 0, SA] => { Teq "teq" 0x34, }
    Form::Consume(2), [FS, FT, 0, 0, LOW] => { CompareS "c.s" S | 0x30, CompareD "c.d" D | 0x30, }
    Form::Consume(2), [RT, FS, 0, 0, 0] => { Ctc1 "ctc1" COP1 | (6 * RS), }
    Form::Transfer(0), [0; 5] => {
        J "j" major(2), Jal "jal" major(3), B "b" major(4), Bc1f "bc1f" COP1 | (8 * RS), Bc1t "bc1t" COP1 | (8 * RS) | RT,
    }
    Form::Transfer(1), [RS, 0, 0, 0, 0] => {
        Bltz "bltz" major(1), Bgez "bgez" major(1) | RT, Blez "blez" major(6), Bgtz "bgtz" major(7),
        Jr "jr" 8, Jalr "jalr" (31 * RD) | 9,
    }
    Form::Transfer(2), [RS, RT, 0, 0, 0] => { Beq "beq" major(4), Bne "bne" major(5), }
    Form::Note, [0; 5] => { Label "" 0, Cfi "" 0, BeginCall "" 0, EndCall "" 0, Asm "" 0, Resume "" 0, }
}

impl Opcode {
    /// The branch that is taken exactly when this conditional one is not.
    pub fn inverse(self) -> Option<Opcode> {
        use Opcode::*;
        let pairs = [(Beq, Bne), (Bltz, Bgez), (Blez, Bgtz), (Bc1t, Bc1f)];
        pairs.into_iter().find_map(|(a, b)| if self == a { Some(b) } else { (self == b).then_some(a) })
    }
}
