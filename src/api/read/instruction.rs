//! An instruction and its operands.

use std::fmt;

use super::{Block, Function, Global, Parameter};
use crate::api::{AtomicOrdering, Attribute, Constant, Flags, Place, Type, Value};
use crate::ir::{self, Metadata, Op, ValueKind};

/// An instruction. It displays as its line of text, and [`Instruction::kind`] gives it as a value to match on.
#[derive(Clone)]
pub struct Instruction<'m>(pub(super) Function<'m>, pub(super) ir::Inst);

/// What an instruction works on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operand<'m> {
    /// The result of an instruction.
    Instruction(Instruction<'m>),
    /// A parameter of the function.
    Parameter(Parameter<'m>),
    /// A constant or a global's address, and what the [`Body`](crate::Body) that this was read from calls it.
    Constant(Constant, Value),
    /// Where a branch goes, or where a phi's value comes from.
    Block(Block<'m>),
}

/// A place in the source of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The file's name, as the debug information has it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if it is not known.
    pub column: u32,
}

impl Operand<'_> {
    /// What the [`Body`](crate::Body) that this was read from calls it. A block is no value to build with.
    pub fn value(&self) -> Value {
        match self {
            Operand::Instruction(instruction) => instruction.value(),
            Operand::Parameter(parameter) => parameter.value(),
            Operand::Constant(_, value) => *value,
            Operand::Block(block) => Value(block.0.owner, block.1.into()),
        }
    }
}

impl<'m> Instruction<'m> {
    pub(super) fn data(&self) -> &'m ir::Instruction {
        &self.0.body[self.1]
    }

    pub(super) fn operand(&self, value: ir::Value) -> Operand<'m> {
        let Function { scope, body, owner, .. } = self.0;
        match value.kind() {
            ValueKind::Inst(inst) => Operand::Instruction(Instruction(self.0.clone(), inst)),
            ValueKind::Param(index) => Operand::Parameter(Parameter(self.0.clone(), index)),
            ValueKind::Block(block) => Operand::Block(Block(self.0.clone(), block)),
            ValueKind::Const(id) => {
                Operand::Constant(scope.types.read_constant(scope.module, &body.constants, id), Value(owner, value))
            }
        }
    }

    /// The word of its opcode, such as `zext` or `br`.
    pub fn opcode(&self) -> &'static str {
        self.data().op.name()
    }

    /// The name of its result, such as `%sum`, if it has one.
    pub fn name(&self) -> Option<String> {
        (self.data().ty != ir::Type::VOID).then(|| self.0.text().value(self.1.into()))
    }

    /// The type of its result, if it has one.
    pub fn result_type(&self) -> Option<Type> {
        self.0.scope.types.read_result(self.0.scope.module, self.data().ty)
    }

    /// All its operands in order. Blocks are operands, and a call's first operand is the callee.
    pub fn operands(&self) -> Vec<Operand<'m>> {
        self.0.body.operands(self.1).iter().map(|&value| self.operand(value)).collect()
    }

    /// The operand with this index as it is written, without its type: `%x`, `12` or `@printf`.
    pub fn operand_text(&self, index: usize) -> Option<String> {
        let &value = self.0.body.operands(self.1).get(index)?;
        let is_metadata = self.0.body.type_of(value) == ir::Type::METADATA;
        Some(if is_metadata { "metadata".into() } else { self.0.text().value(value) })
    }

    /// The type of the operand with this index.
    pub fn operand_type(&self, index: usize) -> Option<Type> {
        self.0.body.operands(self.1).get(index).map(|&value| self.0.scope.ty(self.0.body.type_of(value)))
    }

    /// What the [`Body`](crate::Body) that this was read from calls it.
    pub fn value(&self) -> Value {
        Value(self.0.owner, self.1.into())
    }

    /// The block that it is in.
    pub fn block(&self) -> Block<'m> {
        Block(self.0.clone(), self.0.body.block_of(self.1).expect("a view shows only instructions that are in blocks"))
    }

    /// The function that it is in.
    pub fn function(&self) -> Function<'m> {
        self.0.clone()
    }

    /// The instructions that use its result, once for each use.
    pub fn users(&self) -> Vec<Instruction<'m>> {
        self.0.users(self.1.into())
    }

    /// `nsw`, `inbounds`, `volatile` and the other words that qualify its opcode.
    pub fn flags(&self) -> Flags {
        self.data().flags
    }

    fn access(&self) -> Option<ir::Access> {
        match self.data().op {
            Op::Load(access) | Op::Store(access) | Op::Fence(access) => Some(access),
            Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => Some(access),
            Op::Alloca { align, .. } => Some(ir::Access { align, ..ir::Access::default() }),
            _ => None,
        }
    }

    /// The alignment in bytes that an access or an `alloca` states.
    pub fn align(&self) -> Option<u64> {
        self.access()?.align.map(ir::Align::bytes)
    }

    /// How it is ordered, if it is atomic.
    pub fn ordering(&self) -> Option<AtomicOrdering> {
        self.access()?.ordering
    }

    /// The function that it calls by name.
    pub fn callee(&self) -> Option<Global<'m>> {
        self.0.body.callee(self.1).map(|id| Global::new(self.0.scope, id))
    }

    /// The attributes of a call, of its result or of an argument.
    pub fn attributes(&self, place: Place) -> Vec<Attribute> {
        let site = self.data().op.call().map(|site| &self.0.body.calls[site]);
        self.0.scope.attributes(site.and_then(|site| match place {
            Place::Function => Some(site.fn_attrs),
            Place::Result => Some(site.result_attrs),
            Place::Parameter(index) => self.0.body.arg_attrs[site.arg_attrs.range()].get(index).copied(),
        }))
    }

    /// Where in the program's source it comes from, if there is debug information.
    pub fn source_line(&self) -> Option<SourceLine> {
        let (module, body) = (self.0.scope.module, self.0.body);
        let location = body.location(module, self.1).filter(|location| location.line > 0)?;
        let field = |node: &'m ir::MetadataNode, name: &[u8]| node.field(module.symbols.find(name)?);
        let file = module.node(field(body.node(module, location.scope)?.generic()?, b"file")?)?;
        let &Metadata::String(name) = field(file, b"filename")? else { return None };
        let file = String::from_utf8_lossy(module.symbols.get(name)).into();
        Some(SourceLine { file, line: location.line, column: location.column.into() })
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.text().instruction(self.1))
    }
}
