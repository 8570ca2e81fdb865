//! Every row of the table with a spread of operands, for comparing the encoder with an assembler.

use super::real::{Address, Real, Relocation, Segment};
use super::registers::*;
use super::table::{Cond, Form, Opcode, Size};
use crate::codegen::Reg;
use crate::ir::{Align, GlobalId};
use crate::machine::{Label, Line, Tag};

/// What may stand as one operand.
#[derive(Clone, Copy)]
enum Slot {
    /// The size is the instruction's own unless it is given.
    Int(Option<Size>),
    IntOrMemory(Option<Size>),
    Vector,
    VectorOrMemory,
    Memory,
    Immediate,
    /// One that fits a byte, whatever the size.
    Count,
    Only(Reg, Size),
    Target,
}

const REG: Slot = Slot::Int(None);
const RM: Slot = Slot::IntOrMemory(None);
const CL: Slot = Slot::Only(CX, Size::Byte);
const ANY: &[Size] = &[Size::Byte, Size::Word, Size::Long, Size::Quad];
const WIDE: &[Size] = &[Size::Long, Size::Quad];
const BARE: &[Size] = &[Size::Bare];
const FLOATS: &[Size] = &[Size::Single, Size::Double, Size::Singles, Size::Doubles];
const LANES: &[Size] = &[Size::Byte, Size::Word, Size::Dword, Size::Quad];

/// The sizes of `opcode` in `form`, and its lists of operands.
fn shapes(opcode: Opcode, form: Form, word: Size) -> (Vec<Size>, Vec<Vec<Slot>>) {
    use Slot::*;
    let (is_locked, words) = (opcode.row().prefix == 0xf0 || opcode == Opcode::Xchg, &[word][..]);
    let with_count = matches!(
        opcode,
        Opcode::Cmp | Opcode::Shuf | Opcode::Pshufd | Opcode::Pshuflw | Opcode::Pshufhw | Opcode::Pextrw
    );
    let counted = |rest: &[Slot]| vec![[&[Count][..usize::from(with_count)], rest].concat()];
    let (sizes, lists): (&[Size], Vec<Vec<Slot>>) = match form {
        Form::Arithmetic(_) if is_locked => (ANY, vec![vec![Immediate, Memory], vec![REG, Memory]]),
        Form::Arithmetic(_) | Form::Move => (ANY, vec![vec![Immediate, RM], vec![REG, RM], vec![Memory, REG]]),
        Form::Test => (ANY, vec![vec![Immediate, RM], vec![REG, RM]]),
        Form::BitTest => (WIDE, vec![vec![Count, RM], vec![REG, RM]]),
        Form::Unary(_) | Form::Step(_) => (ANY, vec![vec![RM]]),
        Form::SignedMultiply => (WIDE, vec![vec![RM], vec![RM, REG], vec![Immediate, REG], vec![Immediate, RM, REG]]),
        Form::Shift(_) => (ANY, vec![vec![Count, RM], vec![CL, RM]]),
        Form::DoubleShift(_) => (WIDE, vec![vec![Count, REG, RM], vec![CL, REG, RM]]),
        Form::Load(_) if opcode == Opcode::PaddedLea => (&[Size::Quad], vec![vec![Memory, REG]]),
        Form::Load(_) if opcode == Opcode::Lea => (words, vec![vec![Memory, REG]]),
        Form::Load(_) => (WIDE, vec![vec![RM, REG]]),
        Form::Extend(_, Size::Long) => (&[Size::Quad], vec![vec![IntOrMemory(Some(Size::Long)), REG]]),
        Form::Extend(_, source) => (WIDE, vec![vec![IntOrMemory(Some(source)), REG]]),
        Form::Store(_) => (ANY, vec![vec![REG, Memory]]),
        Form::Register(_) if opcode == Opcode::Movabs => (&[Size::Quad], vec![vec![Target, REG]]),
        Form::Register(_) => (if opcode == Opcode::Push { words } else { WIDE }, vec![vec![REG]]),
        Form::Pop => (words, vec![vec![RM]]),
        Form::Set => (BARE, vec![vec![IntOrMemory(Some(Size::Byte))]]),
        Form::MoveIf => (BARE, [Size::Long, word].map(|size| vec![IntOrMemory(Some(size)), Int(Some(size))]).into()),
        Form::JumpIf => (BARE, vec![vec![Target]]),
        Form::Transfer(..) if opcode == Opcode::PaddedCall => {
            (&BARE[..usize::from(word == Size::Quad)], vec![vec![Target]])
        }
        Form::Transfer(..) if opcode.row().prefix != 0 => (BARE, vec![vec![Int(Some(word))]]),
        Form::Transfer(..) => (BARE, vec![vec![Target], vec![IntOrMemory(Some(word))]]),
        Form::Return => (BARE, vec![vec![], vec![Count]]),
        _ if matches!(opcode, Opcode::Cqto | Opcode::LockCmpxchg16b) && word != Size::Quad => (&[], vec![]),
        Form::Fixed(_) => (BARE, vec![if opcode == Opcode::Fnstsw { vec![Only(AX, Size::Word)] } else { vec![] }]),
        Form::Memory(..) => (BARE, vec![vec![Memory]]),
        Form::Float(_) if matches!(opcode, Opcode::And | Opcode::Andn | Opcode::Or | Opcode::Xor | Opcode::Shuf) => {
            (&FLOATS[2..], counted(&[VectorOrMemory, Vector]))
        }
        Form::Float(_) => (FLOATS, counted(&[VectorOrMemory, Vector])),
        Form::FloatMove(_) if opcode == Opcode::Vmovu => {
            (&[Size::Singles], vec![vec![Only(xmm(7), word), Memory], vec![Memory, Vector]])
        }
        Form::FloatMove(_) => (
            if opcode == Opcode::Movs { &FLOATS[..2] } else { &FLOATS[2..] },
            vec![vec![VectorOrMemory, Vector], vec![Vector, Memory]],
        ),
        Form::FloatCompare => (&FLOATS[..2], vec![vec![VectorOrMemory, Vector]]),
        Form::Vector(..) => (BARE, counted(&[VectorOrMemory, Vector])),
        Form::FromVector(_) => (BARE, counted(&[Vector, Int(Some(Size::Long))])),
        Form::FromInteger => (WIDE, vec![vec![RM, Vector]]),
        Form::ToInteger(_) => (BARE, [Size::Long, word].map(|size| vec![VectorOrMemory, Int(Some(size))]).into()),
        Form::Cross => (&LANES[2..], vec![vec![RM, Vector], vec![Vector, REG]]),
        Form::InsertWord => (BARE, vec![vec![Count, IntOrMemory(Some(Size::Long)), Vector]]),
        Form::Lanes(opcodes) => {
            let sizes = LANES.iter().zip(opcodes).filter(|&(_, opcode)| opcode != 0).map(|(&size, _)| size);
            return (sizes.collect(), vec![vec![VectorOrMemory, Vector]]);
        }
        Form::ShiftLanes(..) => {
            let sizes = if opcode == Opcode::Psra { &LANES[1..3] } else { &LANES[1..] };
            return (sizes.into(), vec![vec![Count, Vector], vec![Vector, Vector]]);
        }
        Form::ShiftBytes(_) => (BARE, vec![vec![Count, Vector]]),
    };
    (sizes.iter().copied().filter(|&size| size != Size::Quad || word == Size::Quad).collect(), lists)
}

struct Sampler {
    word: Size,
    variable: GlobalId,
}

impl Sampler {
    /// Those of `numbers` that this processor has at `size`.
    fn numbers(&self, numbers: &[u8], size: Size) -> Vec<u8> {
        let count = if self.word == Size::Quad {
            16
        } else if size == Size::Byte {
            4
        } else {
            8
        };
        numbers.iter().copied().filter(|&number| number < count).collect()
    }

    /// The frame's registers come first.
    fn addresses(&self) -> Vec<Address> {
        let mut all = Vec::new();
        for base in self.numbers(&[4, 5, 0, 12, 13], self.word).into_iter().map(Reg) {
            all.extend([0, -128, 128].map(|offset| Address::based(base, offset)));
        }
        for (index, scale) in self.numbers(&[5, 3, 12], self.word).into_iter().map(Reg).zip([1, 8, 2]) {
            all.extend([None, Some(BP), Some(SP)].map(|base| Address { base, index, scale, ..Address::ZERO }));
        }
        let symbol = Address { offset: -3, ..Address::of(self.variable, Relocation::None) };
        let absolute = Address { offset: 40, ..Address::ZERO };
        all.extend([
            symbol,
            Address { base: Some(BX), ..symbol },
            absolute,
            Address { segment: Some(Segment::Gs), ..absolute },
        ]);
        all
    }

    /// `inst` with each choice for one more operand.
    fn choices(&self, inst: Real, slot: Slot) -> Vec<Real> {
        let memory = self.addresses().into_iter().map(|address| inst.mem(address));
        let ints = |size: Option<Size>| {
            let size = size.unwrap_or(if inst.size == Size::Dword { Size::Long } else { inst.size });
            self.numbers(&[0, 3, 6, 9], size).into_iter().map(move |number| inst.sized(Reg(number), size))
        };
        let vectors = self.numbers(&[1, 14], self.word).into_iter().map(|number| inst.reg(xmm(number)));
        match slot {
            Slot::Int(size) => ints(size).collect(),
            Slot::IntOrMemory(size) => ints(size).chain(memory).collect(),
            Slot::Vector => vectors.collect(),
            Slot::VectorOrMemory => vectors.chain(memory).collect(),
            Slot::Memory => memory.take(if inst.opcode == Opcode::Vmovu { 6 } else { usize::MAX }).collect(),
            Slot::Immediate => {
                let fits = |value: &i64| value.abs() >> (8 * inst.size.bytes().min(4) - 1) == 0;
                [0, -1, 127, 128, -129, 0x7fff_ffff].into_iter().filter(fits).map(|value| inst.imm(value)).collect()
            }
            Slot::Count => [1, 7].map(|value| inst.imm(value)).into(),
            Slot::Only(reg, size) => vec![inst.sized(reg, size)],
            Slot::Target if inst.opcode == Opcode::Movabs => {
                let relocations = [Relocation::None, Relocation::Got, Relocation::GotOff];
                relocations.map(|relocation| inst.symbol(Address::of(self.variable, relocation))).into()
            }
            Slot::Target if inst.opcode == Opcode::J => {
                (0..3).map(|number| inst.target(label(number), Relocation::None)).collect()
            }
            Slot::Target => {
                [Relocation::None, Relocation::Plt].map(|relocation| inst.target(self.variable, relocation)).into()
            }
        }
    }
}

fn label(number: u32) -> Label {
    Label::new(Tag::Inner, number)
}

/// The lines for a processor whose addresses have `word_bytes`. Some name `variable`.
pub fn lines(word_bytes: u8, variable: GlobalId) -> Vec<Line<Real>> {
    let (sampler, mut lines) =
        (Sampler { word: Size::of_bytes(word_bytes), variable }, vec![Line::Label(label(0).into())]);
    for &opcode in Opcode::ALL {
        let (row, conds) = (opcode.row(), if opcode.is_conditional() { &Cond::ALL[..16] } else { &Cond::ALL[..1] });
        for form in [row.form].into_iter().chain((row.float != 0).then_some(Form::Float(row.float))) {
            let (sizes, lists) = shapes(opcode, form, sampler.word);
            for list in &lists {
                let starts = sizes
                    .iter()
                    .flat_map(|&size| conds.iter().map(move |&cond| Real { cond, ..Real::new(opcode, size) }));
                let add = |all: Vec<Real>, &slot: &Slot| {
                    all.into_iter().flat_map(|inst| sampler.choices(inst, slot)).collect()
                };
                lines.extend(list.iter().fold(starts.collect(), add).into_iter().map(Line::Inst));
            }
        }
        // Of the branches to this label, some reach it with a byte and some do not.
        if opcode == Opcode::J {
            lines.extend([Line::Align(Align::from_log2(4)), Line::Label(label(1).into())]);
        }
    }
    let wide = Real::new(Opcode::Mov, Size::Quad).imm(0x1234_5678_9abc).reg(R9);
    lines.extend((word_bytes == 8).then_some(Line::Inst(wide)));
    for count in 0..16 {
        lines.extend(std::iter::repeat_n(Line::Inst(Real::bare(Opcode::Int3)), count));
        lines.push(Line::Align(Align::from_log2(4)));
    }
    lines.push(Line::Label(label(2).into()));
    lines
}
