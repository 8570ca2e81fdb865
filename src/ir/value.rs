//! The ids of a function's instructions and blocks, and the operand that is one of those, a parameter or a constant.

use cranelift_entity::entity_impl;

use super::Const;

/// An instruction of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// An operand, packed in four bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

// The low two bits of a `Value`.
const INST: u32 = 0;
const PARAM: u32 = 1;
const CONST: u32 = 2;
const BLOCK: u32 = 3;

/// What a [`Value`] is, for matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(Inst),
    Param(u32),
    Const(Const),
    Block(Block),
}

impl Value {
    /// Fills the places in the pool of operands that a list may grow into.
    pub(super) const SPARE: Value = Value(u32::MAX);

    /// The function's parameter number `index`.
    pub fn param(index: u32) -> Value {
        Value(index << 2 | PARAM)
    }

    /// A number that only this value has.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 >> 2;
        match self.0 & 3 {
            INST => ValueKind::Inst(Inst(index)),
            PARAM => ValueKind::Param(index),
            CONST => ValueKind::Const(Const::from_u32(index)),
            _ => ValueKind::Block(Block(index)),
        }
    }

    #[inline]
    fn index_if(self, tag: u32) -> Option<u32> {
        (self.0 & 3 == tag).then_some(self.0 >> 2)
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        self.index_if(INST).map(Inst)
    }

    #[inline]
    pub fn as_const(self) -> Option<Const> {
        self.index_if(CONST).map(Const::from_u32)
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        self.index_if(BLOCK).map(Block)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind().fmt(out)
    }
}

impl From<Inst> for Value {
    fn from(inst: Inst) -> Value {
        Value(inst.0 << 2 | INST)
    }
}

impl From<Const> for Value {
    fn from(constant: Const) -> Value {
        Value(constant.as_u32() << 2 | CONST)
    }
}

impl From<Block> for Value {
    fn from(block: Block) -> Value {
        Value(block.0 << 2 | BLOCK)
    }
}
