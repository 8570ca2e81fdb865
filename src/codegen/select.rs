//! Instruction selection: one backward walk, in which a target turns each needed node into machine instructions.
//!
//! A node is needed if it has an effect, or if an instruction selected earlier in the walk asked for its register.
//! So a target folds a node into its user simply by reading that node's arguments instead of its register.

use std::cell::OnceCell;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::lir::{Block, CallId, Func, Op, Origin, Slot, Ty, Value};
use super::mir::*;
use super::{Control, Machine, RegSet};
use crate::analysis::Loops;
use crate::ir::Run;
use crate::machine::Symbols;

/// What is known of a node's uses.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Two nodes have the same epoch if they are in one block with no effect between them.
    epoch: u32,
    /// Uses by live nodes and edges, saturating.
    count: u8,
    needed: bool,
}

/// The state of selection in one function.
pub struct Selector<'a, O> {
    pub func: &'a Func,
    pub flow: &'a Control,
    pub symbols: &'a Symbols,
    /// The block and the node being selected.
    pub block: Block,
    pub node: Value,
    /// The nodes of the block that come before it.
    pub earlier: &'a [Value],
    /// Instructions are collected backward, and turned round at the end.
    mir: Mir<O>,
    /// How many of the operands belong to an instruction.
    emitted_operands: usize,
    usage: Vec<Usage>,
    origin: Origin,
    constants: HashMap<(O, Ty), VReg>,
    /// Values computed once for all their uses, and the block that dominates those.
    shared: Vec<(O, VReg, Block)>,
    aliases: Vec<(VReg, VReg)>,
    /// Whether the incoming stack arguments are only ever loaded, once that has been asked.
    arguments_are_fixed: OnceCell<bool>,
}

/// Selects instructions for all of `func`.
pub fn select<M: Machine>(machine: &M, func: &Func, flow: &Control, symbols: &Symbols) -> Mir<M::Op> {
    let source = |op: Op| if op.is(Op::Undef) { Source::Undefined } else { Source::Defined };
    let mut vregs = Vec::with_capacity(func.nodes.len() * 5 / 4 + 8);
    vregs.extend(func.nodes.values().as_slice().iter().map(|node| VRegData { ty: node.ty, source: source(node.op) }));
    let mir = Mir {
        insts: Vec::with_capacity(func.nodes.len() * 5 / 4 + 2 * func.blocks.len()),
        operands: Vec::with_capacity(3 * func.nodes.len()),
        blocks: func.blocks.keys().map(|_| MirBlock::default()).collect(),
        order: flow.order().collect(),
        vregs: vregs.into(),
        constants: Vec::with_capacity(func.nodes.len() / 16),
        values: Vec::new(),
        slots: func.slots.clone(),
        tables: Vec::new(),
        labels: func.labels.clone(),
        stray_labels: Vec::new(),
        aliases: Vec::new(),
    };
    let mut cx = Selector {
        func,
        flow,
        symbols,
        block: Block::ENTRY,
        node: Value::from_u32(0),
        earlier: &[],
        mir,
        emitted_operands: 0,
        usage: count_uses(func, flow),
        origin: None.into(),
        constants: HashMap::with_capacity(func.nodes.len() / 16),
        shared: Vec::new(),
        aliases: Vec::new(),
        arguments_are_fixed: OnceCell::new(),
    };
    for block in flow.order().rev() {
        cx.select_block(machine, block);
    }
    cx.finish()
}

fn count_uses(func: &Func, flow: &Control) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); func.nodes.len()];
    let count = |usage: &mut [Usage], values: &[Value]| {
        for &value in values {
            let index = value.as_u32() as usize;
            usage[index].count = usage[index].count.saturating_add(1);
            if func[value].op.is(Op::Result) {
                usage[func.arg(value, 0).as_u32() as usize].needed = true;
            }
        }
    };
    let mut epoch = 0;
    for block in flow.order().rev() {
        func.blocks[block].edges.iter().for_each(|edge| count(&mut usage, &edge.args));
        for &value in func.blocks[block].nodes.iter().rev() {
            let has_effect = func[value].op.has_effect();
            epoch += u32::from(has_effect);
            let own = &mut usage[value.as_u32() as usize];
            own.epoch = epoch;
            // So far `needed` only marks a node whose later result is used.
            if std::mem::replace(&mut own.needed, has_effect) || has_effect || own.count > 0 {
                count(&mut usage, func.args(value));
            }
        }
    }
    usage
}

impl<O: MachineOp> Selector<'_, O> {
    #[inline]
    fn usage(&self, value: Value) -> Usage {
        self.usage[value.as_u32() as usize]
    }

    /// The register that holds `value`, which is not floating, unless it is `Undef`. The node becomes needed.
    #[inline]
    pub fn reg(&mut self, value: Value) -> VReg {
        let op = self.func[value].op;
        debug_assert!(!op.is_floating() || op.is(Op::Undef), "a target materialises constants itself");
        let node = if op.is(Op::Result) { self.func.arg(value, 0) } else { value };
        self.usage[node.as_u32() as usize].needed = true;
        value.into()
    }

    /// The register that holds any `value`, floating or not.
    #[inline]
    pub fn operand<M: Machine<Op = O>>(&mut self, machine: &M, value: Value) -> VReg {
        let op = self.func[value].op;
        if op.is_floating() && !op.is(Op::Undef) { machine.materialize(self, value) } else { self.reg(value) }
    }

    /// A register for a value that has no node.
    pub fn temp(&mut self, ty: Ty) -> VReg {
        self.mir.vregs.push(VRegData { ty, source: Source::Defined })
    }

    pub fn type_of(&self, vreg: VReg) -> Ty {
        self.mir.vregs[vreg].ty
    }

    /// A register that holds what `op` computes, with one def and no use, in `cost` machine instructions.
    /// The allocator emits `op` wherever the value is needed and is not in a register, and moves it out of loops.
    pub fn constant(&mut self, op: O, ty: Ty, cost: u8) -> VReg {
        *self.constants.entry((op, ty)).or_insert_with(|| {
            self.mir.constants.push((op, cost));
            self.mir.vregs.push(VRegData { ty, source: Source::Constant(self.mir.constants.len() as u32 - 1) })
        })
    }

    /// Like [`Selector::constant`], for an `op` that is too costly to repeat or that changes flags. It runs once, at
    /// the start of a block that dominates the uses and is in no loop, and its value is spilled like any other.
    pub fn shared(&mut self, op: O, ty: Ty) -> VReg {
        if let Some((_, vreg, block)) = self.shared.iter_mut().find(|(other, ..)| *other == op) {
            if let Some(flow) = self.flow.analyzed() {
                *block = Block::from_u32(flow.dominators.common(block.as_u32(), self.block.as_u32()));
            }
            return *vreg;
        }
        let vreg = self.temp(ty);
        self.shared.push((op, vreg, if self.flow.analyzed().is_some() { self.block } else { Block::ENTRY }));
        vreg
    }

    /// Makes `vreg` the register of `value`, at no cost. Both are integers, or else of one size.
    pub fn alias(&mut self, value: Value, vreg: VReg) {
        self.aliases.push((value.into(), vreg));
    }

    /// How many live nodes and edges use `value`, up to 255. Each result of a node is counted apart.
    #[inline]
    pub fn use_count(&self, value: Value) -> u8 {
        self.usage(value).count
    }

    /// Whether an instruction selected so far reads the register of `value`, so that it will be computed anyway.
    pub fn is_needed(&self, value: Value) -> bool {
        self.usage(value).needed
    }

    /// Whether computing `value` inside its user repeats no work: it has one use, and is in the same loop.
    #[inline]
    pub fn can_fold(&self, value: Value) -> bool {
        self.use_count(value) == 1 && self.flow.loop_of(self.func[value].block) == self.flow.loop_of(self.block)
    }

    /// Whether `value` is a plain load with one use, which may happen at the node being selected instead.
    #[inline]
    pub fn can_fold_load(&self, value: Value) -> bool {
        self.can_fold_load_past(value, 0)
    }

    /// The same, where the last `effects` before the node being selected cannot change what it loads.
    #[inline]
    pub fn can_fold_load_past(&self, value: Value, effects: u32) -> bool {
        matches!(self.func[value].op, Op::Load(mem) if !mem.volatile)
            && self.use_count(value) == 1
            && self.usage(value).epoch.wrapping_sub(self.usage(self.node).epoch) <= effects
    }

    /// Says that the node being selected does the work of the earlier `effect` too.
    pub fn absorb(&mut self, effect: Value) {
        self.usage[effect.as_u32() as usize].needed = false;
    }

    /// Whether `value` loads a stack argument that never changes, so that it may be loaded again anywhere.
    #[inline]
    pub fn is_fixed_argument(&self, value: Value) -> bool {
        let func = self.func;
        matches!(func[value].op, Op::Load(mem) if !mem.volatile)
            && matches!(func[func.arg(value, 0)].op, Op::Slot(Slot::INCOMING, _))
            && *self.arguments_are_fixed.get_or_init(|| func.only_loads_arguments(self.flow.order()))
    }

    /// Appends an instruction to those of the node being selected, which are given in forward order.
    #[inline]
    pub fn emit(&mut self, op: O, operands: &[Operand]) -> &mut Inst<O> {
        self.emit_kind(Kind::Machine(op), operands)
    }

    /// Like [`Selector::emit`], for an instruction that all targets have.
    #[inline]
    pub fn emit_kind(&mut self, kind: Kind<O>, operands: &[Operand]) -> &mut Inst<O> {
        operands.iter().for_each(|&operand| self.add_operand(operand));
        let operands = Run::since(self.emitted_operands, &self.mir.operands);
        self.emitted_operands = self.mir.operands.len();
        self.mir.insts.push_mut(Inst::new(kind, operands, self.origin))
    }

    /// Gives the next instruction an operand, ahead of those that it is emitted with.
    #[inline]
    pub fn add_operand(&mut self, operand: Operand) {
        self.mir.operands.push(operand);
    }

    /// Emits the current `Call`, `TailCall` or `Return` node as `op`. Its operands are `leading`, which hold whatever
    /// the target needs of the callee, then the call record's fixed registers.
    pub fn emit_call<M: Machine<Op = O>>(&mut self, machine: &M, op: O, id: CallId, leading: &[Operand]) {
        let (func, node) = (self.func, self.node);
        let (call, args) = (&func.calls[id], func.args(node));
        let mut operands = SmallVec::<[Operand; 12]>::from_slice(leading);
        for (&value, &reg) in args[args.len() - call.arg_regs.len()..].iter().zip(&call.arg_regs) {
            operands.push(Operand::read(self.operand(machine, value)).within(reg));
        }
        if matches!(func[node].op, Op::Call(_)) {
            operands.extend(self.received(id));
            let inst = self.emit(op, &operands);
            (inst.clobbers, inst.is_call, inst.invoked) =
                (machine.caller_saved() | call.saving.spoils, true, call.invoked);
        } else {
            self.emit(op, &operands);
        }
    }

    fn received(&self, id: CallId) -> SmallVec<[Operand; 8]> {
        let regs = self.func.calls[id].result_regs.iter().enumerate();
        regs.map(|(index, &reg)| Operand::write(self.node.result(index)).within(reg)).collect()
    }

    fn select_block<M: Machine<Op = O>>(&mut self, machine: &M, block: Block) {
        let (data, block_start) = (&self.func.blocks[block], self.mir.insts.len());
        self.block = block;
        for (index, &node) in data.nodes.iter().enumerate().rev() {
            if self.usage(node).needed {
                let start = self.mir.insts.len();
                (self.node, self.earlier, self.origin) = (node, &data.nodes[..index], self.func[node].origin);
                if index + 1 == data.nodes.len() {
                    self.select_edges(machine);
                }
                self.select_node(machine, node);
                self.mir.insts[start..].reverse();
            }
        }
        self.emit_kind(Kind::Marker, &[]);
        let selected = &mut self.mir.blocks[block];
        selected.insts = Run::since(block_start, &self.mir.insts);
        selected.params = Run::push(&mut self.mir.values, data.params.iter().map(|&param| param.into()));
        selected.frequency = self.flow.analyzed().map_or(1.0, |flow| flow.frequency(block));
    }

    fn select_edges<M: Machine<Op = O>>(&mut self, machine: &M) {
        for (index, edge) in self.func.blocks[self.block].edges.iter().enumerate() {
            let frequency = self.flow.analyzed().map_or(1.0, |flow| flow.edge_frequencies(self.block)[index]);
            let start = self.mir.values.len();
            for &value in &edge.args {
                let vreg = self.operand(machine, value);
                self.mir.values.push(vreg);
            }
            let args = Run::since(start, &self.mir.values);
            self.mir.blocks[self.block].successors.push(Successor { block: edge.to, args, frequency });
        }
    }

    fn select_node<M: Machine<Op = O>>(&mut self, machine: &M, node: Value) {
        match self.func[node].op {
            Op::Jump | Op::Invoke => _ = self.emit_kind(Kind::Jump, &[]),
            Op::Unreachable => _ = self.emit_kind(Kind::Unreachable, &[]),
            Op::Receive(id) => _ = self.emit_kind(Kind::Marker, &self.received(id)),
            Op::Asm(index) => self.select_asm(machine, index),
            Op::Pin => {
                let vreg = self.operand(machine, self.func.arg(node, 0));
                self.alias(node, vreg);
            }
            Op::Table(run) => {
                self.mir.tables.push((run, self.block));
                machine.select(self, node);
            }
            _ => machine.select(self, node),
        }
    }

    fn select_asm<M: Machine<Op = O>>(&mut self, machine: &M, index: u32) {
        let (asm, node) = (&self.func.asms[index as usize], self.node);
        let outside = |allowed: RegSet| allowed.prefer(RegSet::ALL - asm.clobbers);
        let mut operands = Vec::new();
        for (result, output) in asm.outputs.iter().enumerate() {
            let role = match output.tied.filter(|_| output.allowed.len() > 1) {
                Some(input) => Role::Tied(asm.outputs.len() as u8 + input),
                None if output.early => Role::EarlyDef,
                None => Role::Def,
            };
            operands.push(Operand::new(role, node.result(result)).within(outside(output.allowed)));
        }
        for (input, (&value, &allowed)) in self.func.args(node).iter().zip(&asm.inputs).enumerate() {
            let tied = asm.outputs.iter().find(|output| output.tied == Some(input as u8));
            operands.push(
                Operand::read(self.operand(machine, value))
                    .within(outside(tied.map_or(allowed, |output| output.allowed))),
            );
        }
        self.emit_kind(Kind::Asm(index), &operands).clobbers = asm.clobbers;
    }

    fn finish(mut self) -> Mir<O> {
        self.mir.insts.reverse();
        for &block in &self.mir.order {
            let run = &mut self.mir.blocks[block].insts;
            run.start = self.mir.insts.len() as u32 - run.start - run.len;
        }
        for (op, vreg, block) in std::mem::take(&mut self.shared) {
            self.place_shared(op, vreg, block);
        }
        if !self.aliases.is_empty() {
            // Later aliases are of earlier nodes, so going backward resolves chains.
            let mut renamed: Vec<VReg> = self.mir.vregs.keys().collect();
            for &(old, new) in self.aliases.iter().rev() {
                renamed[old.as_u32() as usize] = renamed[new.as_u32() as usize];
            }
            let vregs = self.mir.operands.iter_mut().map(|operand| &mut operand.vreg).chain(&mut self.mir.values);
            vregs.filter(|vreg| **vreg != VReg::NONE).for_each(|vreg| *vreg = renamed[vreg.as_u32() as usize]);
            self.mir.aliases = renamed;
        }
        self.mir
    }

    fn place_shared(&mut self, op: O, vreg: VReg, mut block: Block) {
        while let Some(flow) = self.flow.analyzed().filter(|flow| flow.loop_of(block) != Loops::ROOT) {
            let header = flow.loops.get(flow.loop_of(block)).header;
            block = Block::from_u32(flow.dominators.parent(header).expect("the entry heads no loop"));
        }
        let markers = self.mir.insts_of(block).iter().take_while(|inst| inst.kind == Kind::Marker).count() as u32;
        let at = self.mir.blocks[block].insts.start + markers;
        let operands = Run::push(&mut self.mir.operands, [Operand::write(vreg)]);
        self.mir.insts.insert(at as usize, Inst::new(Kind::Machine(op), operands, None.into()));
        self.mir.blocks[block].insts.len += 1;
        self.mir.blocks.values_mut().filter(|later| later.insts.start >= at).for_each(|later| later.insts.start += 1);
    }
}
