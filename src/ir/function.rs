//! A function's body: dense arenas of blocks, instructions and operands.
//!
//! There are no use lists. A pass counts uses in a side table, and replaces values through an alias table.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};

use super::*;
use crate::diagnostic::Span;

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
    /// The function's parameter number `index`.
    pub fn param(index: u32) -> Value {
        Value(index << 2 | PARAM)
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

/// The name of a parameter, block or instruction, in its function's name pool. Empty for a numbered one.
pub type LocalName = Run;

/// An instruction. Its operands are in [`Function::operands`].
#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    /// The type of the result, `void` if there is none.
    pub ty: Type,
    pub flags: Flags,
    pub name: LocalName,
    /// The text it was read from; for a pass's instruction, the text of the one it stands for.
    pub span: Span,
    /// Its `!kind !node` pairs, in [`Function::attachments`].
    pub attachments: Run,
    operands: Run,
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
}

impl Instruction {
    #[inline(always)]
    fn new(op: Op, ty: Type, span: Span, operands: Run) -> Instruction {
        let (flags, name, attachments) = Default::default();
        let (block, previous, next) = Default::default();
        Instruction { op, ty, flags, name, span, attachments, operands, block, previous, next }
    }
}

/// A basic block. Its instructions are a linked list, walked by [`Function::insts_of`].
#[derive(Clone, Debug, Default)]
pub struct BasicBlock {
    pub name: LocalName,
    pub span: Span,
    /// The label by which some `blockaddress` knows it. No pass removes such a block.
    pub address_label: Option<Name>,
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
}

/// A parameter. Its attributes are in the function's [`Signature`].
#[derive(Clone, Debug)]
pub struct Param {
    pub ty: Type,
    pub name: LocalName,
    pub span: Span,
}

/// The body of a defined function.
#[derive(Clone)]
pub struct Function {
    /// The global that this is the body of.
    pub id: GlobalId,
    pub params: Vec<Param>,
    /// The blocks in text order, the entry first. A block that is not listed has been removed.
    pub order: Vec<Block>,
    pub blocks: PrimaryMap<Block, BasicBlock>,
    /// Removed instructions stay in the arena.
    pub insts: PrimaryMap<Inst, Instruction>,
    pub constants: Constants,
    pub calls: PrimaryMap<CallId, CallSite>,
    pub arg_attrs: Vec<AttrSet>,
    pub records: PrimaryMap<RecordId, DebugRecord>,
    pub attachments: Vec<Attachment>,
    operands: Vec<Value>,
    /// Where each operand's value starts in the text.
    operand_offsets: Vec<u32>,
    names: Vec<u8>,
}

impl Function {
    /// A body with no parameters or blocks yet.
    pub fn new(id: GlobalId) -> Function {
        Function {
            id,
            params: Vec::new(),
            order: Vec::new(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            constants: Constants::default(),
            calls: PrimaryMap::new(),
            arg_attrs: Vec::new(),
            records: PrimaryMap::new(),
            attachments: Vec::new(),
            operands: Vec::new(),
            operand_offsets: Vec::new(),
            names: Vec::new(),
        }
    }

    pub fn entry(&self) -> Block {
        self.order[0]
    }

    /// Stores a name. Names need not be distinct: the printer adds a suffix where two clash.
    pub fn add_name(&mut self, text: &[u8]) -> LocalName {
        Run::push(&mut self.names, text.iter().copied())
    }

    pub fn name(&self, name: LocalName) -> &[u8] {
        &self.names[name.range()]
    }

    /// A new empty block, which the caller places in [`Function::order`].
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BasicBlock::default())
    }

    /// A new instruction, which is in no block yet.
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value], span: Span) -> Inst {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.operand_offsets.resize(self.operands.len(), span.start);
        self.insts.push(Instruction::new(op, ty, span, Run::since(start, &self.operands)))
    }

    /// Adds an instruction at the end of `block`, given each operand's offset in the text, and returns it to be
    /// filled in further.
    #[inline(always)]
    pub fn append_located(
        &mut self,
        block: Block,
        op: Op,
        ty: Type,
        operands: impl IntoIterator<Item = (Value, u32)>,
        span: Span,
    ) -> (Inst, &mut Instruction) {
        let start = self.operands.len();
        for (value, offset) in operands {
            self.operands.push(value);
            self.operand_offsets.push(offset);
        }
        let (inst, data) = (self.insts.next_key(), &mut self.blocks[block]);
        let previous = std::mem::replace(&mut data.last, inst.into());
        *previous.expand().map_or(&mut data.first, |previous| &mut self.insts[previous].next) = inst.into();
        let new = Instruction::new(op, ty, span, Run::since(start, &self.operands));
        self.insts.push(Instruction { block: block.into(), previous, ..new });
        (inst, &mut self.insts[inst])
    }

    fn link(&mut self, block: Block, before: Option<Inst>, after: Option<Inst>) {
        *before.map_or(&mut self.blocks[block].first, |inst| &mut self.insts[inst].next) = after.into();
        *after.map_or(&mut self.blocks[block].last, |inst| &mut self.insts[inst].previous) = before.into();
    }

    /// Puts `inst`, which is in no block, into `block` before `next`, or last if that is `None`.
    #[inline]
    pub fn insert(&mut self, block: Block, inst: Inst, next: Option<Inst>) {
        let previous = next.map_or(self.last(block), |next| self.previous(next));
        self.insts[inst].block = block.into();
        self.link(block, previous, Some(inst));
        self.link(block, Some(inst), next);
    }

    /// Takes `inst` out of its block. It still leads to the instruction that followed it.
    pub fn remove(&mut self, inst: Inst) {
        if let Some(block) = self.insts[inst].block.take() {
            self.link(block, self.previous(inst), self.next(inst));
        }
    }

    /// The block that holds `inst`, unless it has been removed.
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.insts[inst].block.expand()
    }

    pub fn first(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// The last instruction; in a verified function, the terminator.
    pub fn last(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The instructions of `block`, in order.
    pub fn insts_of(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        std::iter::successors(self.first(block), |&inst| self.next(inst))
    }

    /// Every instruction, in text order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        self.order.iter().flat_map(|&block| self.insts_of(block))
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.operands[self.insts[inst].operands.range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Value] {
        &mut self.operands[self.insts[inst].operands.range()]
    }

    /// Replaces every operand of every instruction by what `replace` makes of it.
    pub fn map_operands(&mut self, mut replace: impl FnMut(Value) -> Value) {
        self.operands.iter_mut().for_each(|value| *value = replace(*value));
    }

    /// Makes room for `count` more instructions of typical size.
    pub fn reserve(&mut self, count: usize) {
        self.insts.reserve(count);
        self.blocks.reserve(count / 6);
        self.order.reserve(count / 6);
        self.calls.reserve(count / 12);
        self.arg_attrs.reserve(count / 4);
        self.constants.reserve((count / 4).min(64));
        self.operands.reserve(2 * count);
        self.operand_offsets.reserve(2 * count);
    }

    /// Gives `inst` a new list of operands, of any length.
    pub fn set_operands(&mut self, inst: Inst, values: &[Value]) {
        let data = &mut self.insts[inst];
        if values.len() <= data.operands.len as usize {
            data.operands.len = values.len() as u32;
            self.operands[data.operands.range()].copy_from_slice(values);
        } else {
            data.operands = Run::push(&mut self.operands, values.iter().copied());
            self.operand_offsets.resize(self.operands.len(), data.span.start);
        }
    }

    /// The token at which operand `index` of `inst` starts.
    pub fn operand_span(&self, inst: Inst, index: usize) -> Span {
        Span::token_at(self.operand_offsets[self.insts[inst].operands.range()][index])
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].ty,
            ValueKind::Param(index) => self.params[index as usize].ty,
            ValueKind::Const(constant) => self.constants.type_of(constant),
            ValueKind::Block(_) => Type::LABEL,
        }
    }

    /// The value of a constant operand.
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        value.as_const().map(|constant| self.constants.get(constant))
    }

    /// The value of a constant integer, or of every lane of a constant integer vector.
    pub fn as_int(&self, value: Value) -> Option<&ApInt> {
        self.constants.as_int(value.as_const()?)
    }

    /// The blocks that `block` can jump to, once per edge.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let terminator = self.last(block).filter(|&inst| self[inst].op.is_terminator());
        terminator.map_or(&[][..], |inst| self.operands(inst)).iter().filter_map(|value| value.as_block())
    }

    /// A phi's value and block for each edge.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> + '_ {
        self.operands(phi)
            .chunks_exact(2)
            .map(|pair| (pair[0], pair[1].as_block().expect("a phi pairs values with blocks")))
    }

    /// A new site for a C call of type `ty`, with `args` arguments and no attributes.
    pub fn plain_call_site(&mut self, ty: Type, args: usize) -> CallId {
        self.calls.push(CallSite {
            ty,
            conv: CallingConv::C,
            tail: None,
            fn_attrs: AttrSet::EMPTY,
            result_attrs: AttrSet::EMPTY,
            arg_attrs: Run::push(&mut self.arg_attrs, std::iter::repeat_n(AttrSet::EMPTY, args)),
            bundles: Box::default(),
        })
    }

    /// The arguments of a `call`, `invoke` or `callbr`.
    pub fn call_args(&self, inst: Inst) -> &[Value] {
        let site = self[inst].op.call().expect("only calls have arguments");
        &self.operands(inst)[1..=self.calls[site].arg_attrs.len as usize]
    }

    /// The global that `inst` calls, if it is a direct call.
    pub fn callee(&self, inst: Inst) -> Option<GlobalId> {
        self[inst].op.call()?;
        if let Constant::Global(global) = self.constant(self.operands(inst)[0])? { Some(*global) } else { None }
    }

    /// The known intrinsic that `inst` calls.
    pub fn intrinsic(&self, module: &Module, inst: Inst) -> Option<Intrinsic> {
        module.global(self.callee(inst)?).signature()?.intrinsic
    }

    /// The node that `inst` has attached as `kind`.
    pub fn attachment(&self, inst: Inst, kind: Symbol) -> Option<&Metadata> {
        self.attachments[self[inst].attachments.range()].iter().find(|pair| pair.kind == kind).map(|pair| &pair.node)
    }
}

impl Index<Inst> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, inst: Inst) -> &Instruction {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Function {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut Instruction {
        &mut self.insts[inst]
    }
}
