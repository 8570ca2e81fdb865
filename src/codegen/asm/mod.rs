//! Inline assembly: its constraints and templates, and what a target must say about them.
//!
//! The legaliser turns a statement into [`Piece`]s, checking every operand and modifier, so printing cannot fail.

mod comments;
mod constraint;
mod plan;
mod speller;
mod template;

pub use comments::{is_blank, respell_comments};
pub use constraint::{Constraint, Direction, parse_constraints};
pub use plan::{Choice, Facts, Planner};
pub use speller::Speller;
pub use template::{Token, parse_template};

use super::lir::Slot;
pub use super::lir::asm::{Operand, Piece, Port};
use super::{Reg, RegSet, RegisterFile};
use crate::ir::Type;

/// Where a constraint code lets an operand be.
#[derive(Clone, Debug)]
pub enum Class {
    /// One of these registers, or two if the value is an integer of twice their width.
    Registers(RegSet),
    /// The low and the high word in these registers.
    Pair(Reg, Reg),
    /// In memory. Unless `any_offset`, the address must be a register alone.
    Memory {
        any_offset: bool,
    },
    /// The value is an address, and prints as the memory at it.
    Address,
    /// A number that passes this test, given its sign-extended and its zero-extended value.
    Number(fn(i64, u64) -> bool),
    /// The address of a symbol.
    Symbol,
    Staged(Staged),
}

/// A place that the register allocator does not manage. Extra instructions copy between it and a carrier, which their
/// templates call `$0`.
#[derive(Clone, Debug, Default)]
pub struct Staged {
    /// How the statement's template spells the place.
    pub name: String,
    /// The registers for the carrier; none means memory.
    pub carrier: RegSet,
    /// Empty if the place cannot be an input.
    pub load: String,
    /// Empty if the place cannot be an output.
    pub store: String,
    /// For an x87 register, how far it is from the top of that stack.
    pub depth: Option<u8>,
}

/// What a target knows about inline assembly.
pub trait Syntax: Sync {
    /// The places that `code`, a letter or a `{register}`, allows for a value of type `ty`, the best first. `depth` is
    /// the first x87 register that no other input has.
    fn classes(&self, code: &str, ty: Type, depth: u8) -> Vec<Class>;

    /// The registers that `name`, in lower case, stands for. The set is empty for one that compiled code never relies
    /// on, and `None` means that the target has no such register.
    fn registers_named(&self, name: &str) -> Option<RegSet>;

    /// The registers that a statement can count on.
    fn available(&self, reserves_frame_pointer: bool) -> RegisterFile;

    /// The other registers that the code after a statement relies on.
    fn reserved(&self, reserves_frame_pointer: bool, uses_gp: bool) -> RegSet;

    /// The place of an operand in `reg`, which is not available.
    fn staged(&self, reg: Reg, ty: Type) -> Option<Class>;

    /// The templates that save the reserved registers `regs` below the stack pointer, which they move, and that
    /// restore them. Neither changes the flags.
    fn save_and_restore(&self, regs: RegSet) -> [String; 2];

    /// The registers for which `${N:modifier}` can print `operand`; `None` if it never can.
    fn modifier(&self, modifier: u8, operand: &Operand) -> Option<RegSet>;

    /// The template of an instruction that sets the register `$0` to `number` and goes to `label`.
    fn set_and_jump(&self, number: usize, label: &str) -> String;

    fn has_intel_dialect(&self) -> bool {
        false
    }

    /// The template that pops an x87 input which the statement left in place.
    fn discard(&self) -> &'static str {
        ""
    }
}

/// The registers and stack slots that allocation gave a statement.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    pub inputs: &'a [Reg],
    pub outputs: &'a [Reg],
    /// A slot's base register and offset.
    pub slot: &'a dyn Fn(Slot) -> (Reg, i32),
}

impl Placement<'_> {
    pub fn reg(&self, port: Port) -> Reg {
        match port {
            Port::Input(index) => self.inputs[usize::from(index)],
            Port::Output(index) => self.outputs[usize::from(index)],
        }
    }
}
