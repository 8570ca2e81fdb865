//! A function's body: dense arenas of blocks, instructions and operands.
//!
//! There are no use lists. Passes change a function through an [`Editor`](crate::edit::Editor), which keeps those.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::records::{Anchor, Records};
use super::*;
use crate::diagnostic::Span;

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
    /// Its `!dbg`, which is a [`Location`] unless the debug information is broken.
    pub location: PackedOption<NodeId>,
    /// Its other `!kind !node` pairs, in [`Function::attachments`].
    pub attachments: Run,
    /// Whether it or its operands are new since the fold rules last looked at it.
    pub is_recent: bool,
    operands: Run,
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
}

impl Instruction {
    #[inline(always)]
    fn new(op: Op, ty: Type, span: Span, operands: Run) -> Instruction {
        let (flags, name, location, attachments) = Default::default();
        let (block, previous, next) = Default::default();
        Instruction {
            op,
            ty,
            flags,
            name,
            span,
            location,
            attachments,
            is_recent: true,
            operands,
            block,
            previous,
            next,
        }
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

impl BasicBlock {
    /// An empty block with the name and the place of `model`.
    pub fn like(model: &BasicBlock) -> BasicBlock {
        BasicBlock { name: model.name, span: model.span, ..BasicBlock::default() }
    }
}

/// A place between two instructions. The first two are past any debug records there, and the others ahead of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    End(Block),
    After(Inst),
    Start(Block),
}

impl Position {
    pub(super) fn is_past_records(self) -> bool {
        matches!(self, Position::Before(_) | Position::End(_))
    }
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
    pub attachments: Vec<Attachment>,
    /// Its own metadata nodes, which the printer numbers after the module's.
    pub nodes: Vec<Node>,
    pub(super) records: Records,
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
            nodes: Vec::new(),
            records: Records::default(),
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
        let operands = self.push_operands(operands, span.start);
        self.insts.push(Instruction::new(op, ty, span, operands))
    }

    /// `offset` is where in the text the values are.
    #[inline]
    pub(super) fn push_operands(&mut self, values: &[Value], offset: u32) -> Run {
        let start = self.operands.len();
        self.operands.extend_from_slice(values);
        self.operand_offsets.resize(self.operands.len(), offset);
        Run::since(start, &self.operands)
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
        if self.has_records() && !matches!(op, Op::Phi) {
            self.records.pass(Anchor::End(block), Anchor::Before(inst));
        }
        (inst, &mut self.insts[inst])
    }

    fn link(&mut self, block: Block, before: Option<Inst>, after: Option<Inst>) {
        *before.map_or(&mut self.blocks[block].first, |inst| &mut self.insts[inst].next) = after.into();
        *after.map_or(&mut self.blocks[block].last, |inst| &mut self.insts[inst].previous) = before.into();
    }

    /// The block of `position`, and the instruction that follows it there.
    #[inline]
    pub fn resolve(&self, position: Position) -> (Block, Option<Inst>) {
        let home = |inst| self.block_of(inst).expect("a position is beside an instruction that is in a block");
        match position {
            Position::Before(next) => (home(next), Some(next)),
            Position::End(block) => (block, None),
            Position::After(previous) => (home(previous), self.next(previous)),
            Position::Start(block) => (block, self.first(block)),
        }
    }

    /// Puts `inst`, which is in no block, at `position`.
    #[inline]
    pub fn insert(&mut self, inst: Inst, position: Position) {
        let (block, next) = self.resolve(position);
        let previous = next.map_or(self.last(block), |next| self.previous(next));
        self.insts[inst].block = block.into();
        self.link(block, previous, Some(inst));
        self.link(block, Some(inst), next);
        if self.has_records() && position.is_past_records() && !matches!(self[inst].op, Op::Phi) {
            self.records.pass(next.map_or(Anchor::End(block), Anchor::Before), Anchor::Before(inst));
        }
    }

    /// Takes `inst` out of its block. It still leads to the instruction that followed it.
    pub fn remove(&mut self, inst: Inst) {
        if let Some(block) = self.insts[inst].block.take() {
            let next = self.next(inst);
            self.link(block, self.previous(inst), next);
            self.records.pass(Anchor::Before(inst), next.map_or(Anchor::End(block), Anchor::Before));
        }
    }

    /// Moves `first` and all that follows it in its block to the end of `to`, each with its debug records.
    pub fn move_tail(&mut self, first: Inst, to: Block) {
        let from = self.block_of(first).expect("only an instruction in a block has a tail");
        let last = self.last(from);
        self.link(from, self.previous(first), None);
        self.link(to, self.last(to), Some(first));
        self.link(to, last, None);
        self.records.pass(Anchor::End(to), Anchor::Before(first));
        let mut next = Some(first);
        while let Some(inst) = next {
            (self.insts[inst].block, next) = (to.into(), self.next(inst));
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
            let offset = data.span.start;
            self.insts[inst].operands = self.push_operands(values, offset);
        }
    }

    /// Takes away the last `count` operands of `inst`, and leaves their room for it to grow into.
    pub fn drop_last_operands(&mut self, inst: Inst, count: u32) {
        let run = &mut self.insts[inst].operands;
        run.len -= count;
        self.operands[Run { start: run.start + run.len, len: count }.range()].fill(Value::SPARE);
    }

    /// Adds operands to those of `inst`. A list that has to move gets as much room again, so growing takes linear time.
    pub fn extend_operands(&mut self, inst: Inst, values: &[Value]) {
        let (old, offset) = (self.insts[inst].operands.range(), self.insts[inst].span.start);
        let room = self.operands.get(old.end..old.end + values.len());
        if room.is_none_or(|room| room.iter().any(|&slot| slot != Value::SPARE)) {
            let start = self.operands.len();
            self.operands.extend_from_within(old.clone());
            self.operand_offsets.extend_from_within(old.clone());
            self.operands.resize(start + 2 * (old.len() + values.len()), Value::SPARE);
            self.operand_offsets.resize(self.operands.len(), offset);
            self.insts[inst].operands.start = start as u32;
        }
        let run = &mut self.insts[inst].operands;
        run.len += values.len() as u32;
        self.operands[run.range()][old.len()..].copy_from_slice(values);
    }

    /// The places of the operands of `inst` in the pool that all operands share.
    #[inline]
    pub fn operand_run(&self, inst: Inst) -> Run {
        self.insts[inst].operands
    }

    pub fn slot_count(&self) -> usize {
        self.operands.len()
    }

    #[inline]
    pub fn slots(&self, run: Run) -> &[Value] {
        &self.operands[run.range()]
    }

    #[inline]
    pub fn set_slot(&mut self, slot: u32, value: Value) {
        self.operands[slot as usize] = value;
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

    /// The last instruction of `block`, in a function that is verified.
    pub fn terminator(&self, block: Block) -> Inst {
        self.last(block).expect("a verified block has a terminator")
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self.insts_of(block).take_while(|&inst| matches!(self[inst].op, Op::Phi))
    }

    /// The first place from `start` on where other instructions can go: past the phis, and any pad that follows them.
    /// A block that ends in `catchswitch` has none.
    pub fn past_leaders(&self, start: Inst) -> Option<Position> {
        let leader = std::iter::successors(Some(start), |&inst| self.next(inst))
            .find(|&inst| !matches!(self[inst].op, Op::Phi))?;
        match self[leader].op {
            Op::CatchSwitch { .. } => None,
            op if op.is_pad() => Some(Position::After(leader)),
            _ => Some(self.previous(leader).map_or(Position::Start(self.block_of(leader)?), Position::After)),
        }
    }

    /// A phi's value and block for each edge.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> + '_ {
        self.operands(phi)
            .chunks_exact(2)
            .map(|pair| (pair[0], pair[1].as_block().expect("a phi pairs values with blocks")))
    }

    /// The value that `phi` takes on the edges from `from`.
    pub fn incoming_from(&self, phi: Inst, from: Block) -> Value {
        self.incoming(phi).find(|&(_, block)| block == from).expect("a phi has an entry for each edge").0
    }

    /// The first instruction of `block` that is not a phi.
    pub fn leader(&self, block: Block) -> Inst {
        self.insts_of(block).find(|&inst| !matches!(self[inst].op, Op::Phi)).expect("a verified block has a terminator")
    }

    /// Where `block` jumps to, if it ends in a plain `br`.
    pub fn jump_target(&self, block: Block) -> Option<Block> {
        let end = self.last(block).filter(|&end| matches!(self[end].op, Op::Br))?;
        self.operands(end)[0].as_block()
    }

    /// The condition and the two targets of `block`, if it ends in a conditional `br`.
    pub fn branch_of(&self, block: Block) -> Option<(Value, Block, Block)> {
        let operands = self.operands(self.last(block).filter(|&end| matches!(self[end].op, Op::CondBr))?);
        Some((operands[0], operands[1].as_block()?, operands[2].as_block()?))
    }

    /// Where a branch or a switch goes if what it tests is `value`.
    pub fn target_for(&self, end: Inst, value: &ApInt) -> Option<Block> {
        match (self[end].op, self.operands(end)) {
            (Op::CondBr, &[_, yes, no]) => if value.is_zero() { no } else { yes }.as_block(),
            (Op::Switch, &[_, default, ref cases @ ..]) => {
                let hit = cases.chunks_exact(2).find(|case| self.as_int(case[0]) == Some(value));
                hit.map_or(default, |case| case[1]).as_block()
            }
            _ => None,
        }
    }

    /// The operands of `value`, if an instruction with this opcode defines it.
    #[inline]
    pub fn operands_if(&self, value: Value, op: Op) -> Option<&[Value]> {
        value.as_inst().filter(|&inst| self[inst].op == op).map(|inst| self.operands(inst))
    }

    /// Whether `inst` is an `alloca` that has a count, or is outside the entry block.
    #[inline]
    pub fn is_dynamic_slot(&self, inst: Inst) -> bool {
        matches!(self[inst].op, Op::Alloca { .. })
            && (self.block_of(inst) != Some(self.entry()) || !self.operands(inst).is_empty())
    }

    /// The block that defines `value`, if it is an instruction in one.
    #[inline]
    pub fn home_of(&self, value: Value) -> Option<Block> {
        self.block_of(value.as_inst()?)
    }

    /// The site of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn site(&self, inst: Inst) -> &CallSite {
        &self.calls[self[inst].op.call().expect("only calls have sites")]
    }

    /// The attributes that a call gives each of its arguments.
    pub fn attrs_of_args(&self, inst: Inst) -> &[AttrSet] {
        &self.arg_attrs[self.site(inst).arg_attrs.range()]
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
            inferred: CallFacts::default(),
        })
    }

    /// The arguments of a `call`, `invoke` or `callbr`.
    pub fn call_args(&self, inst: Inst) -> &[Value] {
        let site = self[inst].op.call().expect("only calls have arguments");
        &self.operands(inst)[1..=self.calls[site].arg_attrs.len as usize]
    }

    /// The global that `inst` calls, if it is a direct call.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<GlobalId> {
        self[inst].op.call()?;
        if let Constant::Global(global) = self.constant(self.operands(inst)[0])? { Some(*global) } else { None }
    }

    /// The known intrinsic that `inst` calls.
    pub fn intrinsic(&self, module: &Module, inst: Inst) -> Option<Intrinsic> {
        module.global(self.callee(inst)?).signature()?.intrinsic
    }

    pub fn attachments_of(&self, inst: Inst) -> &[Attachment] {
        &self.attachments[self[inst].attachments.range()]
    }

    /// The node that `inst` has attached as `!kind`.
    pub fn attachment<'a>(&'a self, module: &'a Module, inst: Inst, kind: &str) -> Option<Item<'a>> {
        let found = self.attachments_of(inst).iter().find(|pair| module.symbols.get(pair.kind) == kind.as_bytes())?;
        Some(Item::new(module, Some(self), &found.node))
    }

    /// What an argument of type `metadata` holds.
    pub fn metadata<'a>(&'a self, module: &'a Module, arg: Value) -> Option<Item<'a>> {
        let Constant::Metadata(value) = self.constant(arg)? else { return None };
        Some(Item::new(module, Some(self), value))
    }

    /// The two weights of a branch's `!prof`.
    pub fn branch_weights(&self, module: &Module, branch: Inst) -> Option<[u32; 2]> {
        let [.., taken, skipped] = self.attachment(module, branch, "prof")?.tuple()?[..] else { return None };
        Some([taken.int()?.word(0) as u32, skipped.int()?.word(0) as u32])
    }

    /// Adds a metadata node that only this function can refer to.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId::local(self.nodes.len() - 1)
    }

    /// One of its own nodes, or of the module's.
    #[inline]
    pub fn node<'a>(&'a self, module: &'a Module, id: NodeId) -> Option<&'a Node> {
        id.local_index().map_or_else(|| module.metadata.get(id), |index| self.nodes.get(index as usize))
    }

    /// The place in the program's source that `inst` comes from.
    pub fn location(&self, module: &Module, inst: Inst) -> Option<Location> {
        if let Node::Location(location) = self.node(module, self[inst].location.expand()?)? {
            Some(*location)
        } else {
            None
        }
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
