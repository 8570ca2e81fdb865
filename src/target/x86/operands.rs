//! The operands that each row of the table takes, in AT&T's order.

use super::real::{Real, Vex};
use super::registers::{AX, CX, xmm};
use super::table::{Form, LOCK, Opcode, Size};
use super::variant::{Class, Field, Operand, Variant};
use crate::codegen::Reg;

/// What may stand as one operand.
#[derive(Clone, Copy)]
pub enum Slot {
    /// The size is the instruction's own unless it is given.
    Int(Option<Size>),
    IntOrMemory(Option<Size>),
    /// The size is `Bare` or `Ymm`, like the next.
    Vector(Size),
    VectorOrMemory(Size),
    /// Memory whose index is a vector.
    Gathered,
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

impl Slot {
    /// The size of an integer register here, in an instruction of the size `own`.
    pub fn int_size(self, own: Size) -> Option<Size> {
        let (Slot::Int(size) | Slot::IntOrMemory(size)) = self else { return None };
        Some(size.unwrap_or(own))
    }

    fn of(operand: &Operand, vex: Vex) -> Slot {
        let size = operand.class.size(vex);
        match (operand.class, operand.bytes(vex) != 0) {
            _ if operand.field == Field::Immediate => Slot::Count,
            _ if operand.field == Field::Xmm0 => Slot::Only(xmm(0), size),
            _ if operand.index != Class::None => Slot::Gathered,
            (Class::None, _) => Slot::Memory,
            (Class::Int(_), false) => Slot::Int(Some(size)),
            (Class::Int(_), true) => Slot::IntOrMemory(Some(size)),
            (_, false) => Slot::Vector(size),
            (_, true) => Slot::VectorOrMemory(size),
        }
    }
}

/// `opcode` at each of its sizes and in each encoding, with each of its lists of operands, on a processor whose addresses
/// have the size `word`.
pub fn shapes(opcode: Opcode, word: Size) -> impl Iterator<Item = (Real, Vec<Slot>)> {
    let (sizes, lists) = of_form(opcode, opcode.row().form, word);
    let own = lists
        .into_iter()
        .flat_map(move |list| sizes.clone().into_iter().map(move |size| (Real::new(opcode, size), list.clone())));
    let exists = move |variant: &&Variant| {
        word == Size::Quad || variant.operands.iter().all(|operand| operand.class != Class::Int(Size::Quad))
    };
    own.chain(opcode.row().variants.iter().filter(exists).flat_map(move |variant| {
        [Vex::None, Vex::Xmm, Vex::Ymm].into_iter().filter(|&vex| variant.has(vex)).map(move |vex| {
            let slots = variant.named(vex).map(|operand| Slot::of(operand, vex));
            (Real { vex, ..Real::new(opcode, variant.size) }, slots.collect())
        })
    }))
}

fn of_form(opcode: Opcode, form: Form, word: Size) -> (Vec<Size>, Vec<Vec<Slot>>) {
    use Slot::*;
    let (is_locked, words) = (opcode.row().prefix == LOCK, &[word][..]);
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
        Form::Exchange => (ANY, vec![vec![REG, RM], vec![Memory, REG]]),
        Form::Store(_) => (ANY, vec![vec![REG, Memory]]),
        Form::Register(_) if opcode == Opcode::Movabs => (&[Size::Quad], vec![vec![Target, REG]]),
        Form::Register(_) if opcode == Opcode::Push => (words, vec![vec![RM], vec![Immediate]]),
        Form::Register(_) => (WIDE, vec![vec![REG]]),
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
        _ if matches!(opcode, Opcode::Cqto | Opcode::LockCmpxchg16b | Opcode::Iretq | Opcode::Uiret)
            && word != Size::Quad =>
        {
            (&[], vec![])
        }
        Form::Fixed(_) => (BARE, vec![if opcode == Opcode::Fnstsw { vec![Only(AX, Size::Word)] } else { vec![] }]),
        Form::Memory(..) => (BARE, vec![vec![Memory]]),
        Form::Variants => (&[], vec![]),
    };
    (sizes.iter().copied().filter(|&size| size != Size::Quad || word == Size::Quad).collect(), lists)
}
