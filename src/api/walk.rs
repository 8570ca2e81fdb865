//! Read-only views of a module's functions, blocks and instructions. Names are spelled as the printer spells them.

use std::fmt;
use std::rc::Rc;

use super::Type;
use crate::ir;
use crate::text::{FunctionText, global_text};

/// A function that has a body.
#[derive(Clone)]
pub struct Function<'m> {
    module: &'m ir::Module,
    body: &'m ir::Function,
    text: Rc<FunctionText<'m>>,
}

/// A basic block.
#[derive(Clone)]
pub struct Block<'m>(Function<'m>, ir::Block);

/// An instruction. It displays as its line of text.
#[derive(Clone)]
pub struct Instruction<'m>(Function<'m>, ir::Inst);

impl<'m> Function<'m> {
    pub(super) fn new(module: &'m ir::Module, body: &'m ir::Function) -> Function<'m> {
        Function { module, body, text: Rc::new(FunctionText::new(module, body)) }
    }

    /// Its name, such as `@main`.
    pub fn name(&self) -> String {
        global_text(self.module, self.body.id)
    }

    /// The names of its parameters, such as `%x` or `%0`.
    pub fn parameters(&self) -> Vec<String> {
        (0..self.body.params.len() as u32).map(|index| self.text.value(ir::Value::param(index))).collect()
    }

    /// Its blocks in order, the entry first.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'m>> + use<'m> {
        let function = self.clone();
        self.body.order.iter().map(move |&block| Block(function.clone(), block))
    }

    /// The instructions of all its blocks, in order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        self.blocks().flat_map(|block| block.instructions())
    }
}

impl<'m> Block<'m> {
    /// Its name, such as `%entry`.
    pub fn name(&self) -> String {
        self.0.text.value(self.1.into())
    }

    /// Its instructions in order, without debug records.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        let (function, body) = (self.0.clone(), self.0.body);
        body.insts_of(self.1).map(move |inst| Instruction(function.clone(), inst))
    }

    /// The blocks that it can jump to, once for each edge.
    pub fn successors(&self) -> impl Iterator<Item = Block<'m>> + use<'m> {
        let function = self.0.clone();
        self.0.body.successors(self.1).map(move |block| Block(function.clone(), block))
    }
}

impl Instruction<'_> {
    /// Its opcode, such as `zext` or `br`.
    pub fn opcode(&self) -> &'static str {
        self.0.body[self.1].op.name()
    }

    /// The name of its result, such as `%sum`, if it has one.
    pub fn name(&self) -> Option<String> {
        (self.0.body[self.1].ty != ir::Type::VOID).then(|| self.0.text.value(self.1.into()))
    }

    /// The type of its result, if that is an integer, a float, a pointer or a vector.
    pub fn result_type(&self) -> Option<Type> {
        Type::wrap(self.0.body[self.1].ty)
    }

    /// Its operands without their types, such as `%x`, `12` or `@printf`. Blocks are operands, and a call's first
    /// operand is the callee.
    pub fn operands(&self) -> Vec<String> {
        self.0.body.operands(self.1).iter().map(|&value| self.0.text.value(value)).collect()
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.text.instruction(self.1))
    }
}
