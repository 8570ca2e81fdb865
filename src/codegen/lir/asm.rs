//! The text of an inline assembly statement, once its operands have been checked and placed.

use super::{Slot, Sym};

/// A register of an `Asm` node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Input(u8),
    Output(u8),
}

/// What `$N` stands for.
#[derive(Clone, Debug)]
pub enum Operand {
    /// A value of this many bits. `high` holds the upper word of one that needs two registers.
    Register {
        low: Port,
        high: Option<Port>,
        bits: u32,
    },
    /// The memory that a register points to.
    Memory(Port),
    Slot(Slot, i32),
    Number(i64),
    Symbol(Sym, i32),
    /// Text in which `${:uid}` follows, if `unique`: a staged place or a label.
    Name {
        text: String,
        unique: bool,
    },
}

/// A part of a statement's text.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(Vec<u8>),
    /// With its modifier, or 0.
    Operand(Operand, u8),
    /// `${:uid}`
    Unique,
    /// What follows is in Intel's dialect, or no longer is.
    Intel(bool),
}
