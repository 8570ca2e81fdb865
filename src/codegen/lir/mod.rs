//! The low-level IR: SSA over register-sized values, with block parameters in place of phis.
//!
//! The legaliser produces it and instruction selection consumes it. Every operation is one that the target can
//! select, and the calling convention is already explicit: stack arguments are plain loads and stores, and a call
//! lists the registers of the rest. Nodes that nothing uses cost nothing, so builders need not avoid making them.

pub mod asm;
mod builder;
mod divide;
mod known;
mod op;
mod simplify;
mod state;
mod switch;
mod vector;
mod verify;

use std::ops::{Index, IndexMut};

pub use builder::Builder;
use cranelift_entity::{PrimaryMap, entity_impl};
pub use divide::reciprocal;
pub use known::Known;
pub use op::*;
use smallvec::SmallVec;
pub use state::{FloatControl, StateOp};
pub use switch::Case;
pub use vector::*;
pub use verify::verify;

pub use crate::machine::Sym;

use super::abi::Saving;
use super::debug::Variables;
use super::{Goal, Reg, RegSet};
use crate::analysis::Graph;
use crate::ir::{self, Align, Run};

/// A node, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

impl Value {
    /// Result number `index` of a node that has several. The node itself is result 0.
    pub fn result(self, index: usize) -> Value {
        Value(self.0 + index as u32)
    }
}

/// A basic block. The machine IR keeps these numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    /// The entry, which no edge enters.
    pub const ENTRY: Block = Block(0);
}

/// The IR instruction that some code stands for, for errors, line tables and comments. Where variables move, allocated
/// code has the number of a step of its [`Trail`](super::debug::Trail) instead, and the step has the instruction.
pub type Origin = cranelift_entity::packed_option::PackedOption<ir::Inst>;

/// An operation with its type and arguments.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub known: Known,
    /// The block that holds it; the entry for a floating node.
    pub block: Block,
    pub origin: Origin,
    args: Run,
}

/// A way out of a block.
#[derive(Clone, Debug)]
pub struct Edge {
    pub to: Block,
    /// One value per parameter of the target.
    pub args: SmallVec<[Value; 4]>,
    /// How often it is taken beside the block's other edges, if the IR says so.
    pub weight: Option<u32>,
}

impl Edge {
    pub fn new(to: Block, args: &[Value]) -> Edge {
        Edge { to, args: args.into(), weight: None }
    }
}

/// A block's contents.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: SmallVec<[Value; 4]>,
    /// In order, the terminator last.
    pub nodes: Vec<Value>,
    pub edges: SmallVec<[Edge; 2]>,
    /// The IR block that starts here, whose name a label may take.
    pub source: Option<ir::Block>,
    /// Whether its jump must be an instruction, so that a debugger can stop at a `break` or a `goto`.
    pub keeps_jump: bool,
    /// Whether it calls something `cold`.
    pub cold: bool,
    /// For a block that an `Invoke` unwinds to, the `landingpad` whose clauses apply.
    pub landing_pad: Option<ir::Inst>,
}

/// The registers that carry values into and out of a call, a return or a function's entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub arg_regs: SmallVec<[Reg; 8]>,
    pub result_regs: SmallVec<[Reg; 8]>,
    /// Values on the x87 stack, the top first: a call pops them into these slots, and a return pushes them from there.
    pub x87: SmallVec<[(Slot, X87Format); 1]>,
    /// The bytes of stack arguments that the callee removes.
    pub callee_pops: u32,
    /// How far above this function's own stack arguments those of a tail call start.
    pub shift: i32,
    pub saving: Saving,
    /// Whether the block's `Invoke` is for this call.
    pub invoked: bool,
    /// Whether an exception may pass through it.
    pub may_unwind: bool,
    pub returns_twice: bool,
    /// `nocf_check`: its target need not be marked as one.
    pub untracked: bool,
    /// Whether it calls the profiler's `mcount`, which on some targets has a convention of its own.
    pub is_mcount: bool,
}

/// One inline assembly statement.
#[derive(Clone, Debug, Default)]
pub struct Asm {
    /// The registers that each input may be in.
    pub inputs: Vec<RegSet>,
    pub outputs: Vec<AsmOutput>,
    pub clobbers: RegSet,
    /// Whether it needs the stack as a call does.
    pub aligns_stack: bool,
    pub pieces: Vec<asm::Piece>,
    /// Whether the pieces are only spaces and comments.
    pub is_blank: bool,
    /// Whether it is just a `nop` of irc's own, and has no pieces.
    pub is_nop: bool,
}

/// A register that inline assembly writes.
#[derive(Clone, Copy, Debug)]
pub struct AsmOutput {
    pub allowed: RegSet,
    /// Whether it is written before all the inputs are read.
    pub early: bool,
    /// The input that arrives in the same register.
    pub tied: Option<u8>,
}

/// The size and alignment of a stack slot. The alignment is at most the stack's own.
#[derive(Clone, Copy, Debug, Default)]
pub struct SlotData {
    pub size: u32,
    pub align: Align,
}

impl SlotData {
    /// Room for a register of `size` bytes. A wide vector needs no more alignment than a narrow one.
    pub fn of_spill(size: u32) -> SlotData {
        SlotData { size, align: Align::from_log2(size.min(16).ilog2() as u8) }
    }
}

/// One function.
#[derive(Clone, Default)]
pub struct Func {
    pub nodes: PrimaryMap<Value, Node>,
    /// In no particular order; some may be unreachable.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub calls: PrimaryMap<CallId, Call>,
    pub asms: Vec<Asm>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The entries of jump tables, as indices into their block's edges.
    pub tables: Vec<u32>,
    /// Each [`Sym::Label`] of this function, and the block that it leads to, which may be unreachable.
    pub labels: Vec<(u32, Block)>,
    /// Whether it keeps a frame pointer: because it asks to, or because its stack pointer moves.
    pub frame_pointer: bool,
    /// Whether the frame pointer's register holds no other value. True wherever there is a frame pointer.
    pub reserves_frame_pointer: bool,
    /// The alignment to which the prologue and each `Alloca` lower the stack pointer. Needs a frame pointer.
    pub realign: Option<Align>,
    /// Whether the processor enters it on an interrupt.
    pub is_handler: bool,
    /// Whether it has no prologue and no epilogue.
    pub naked: bool,
    /// The registers that it must return intact, besides the usual ones.
    pub preserved: RegSet,
    /// The registers that the IR reads or writes by name. They hold no other value, and are not restored.
    pub named: RegSet,
    /// What its convention says of the registers.
    pub saving: Saving,
    /// The most by which a tail call's stack arguments reach below its own. The return address moves down that far.
    pub argument_growth: u32,
    /// Whether it calls something that returns twice, so that no two values may share a stack slot.
    pub returns_twice: bool,
    /// How far apart it must touch a large frame, from the top down.
    pub probe_step: Option<u32>,
    /// Whether memory below the stack pointer is out of bounds.
    pub no_red_zone: bool,
    /// Whether it is compiled above `-O0`.
    pub is_optimized: bool,
    pub goal: Goal,
    /// Whether some call is `nomerge`, and so must keep an address of its own.
    pub keeps_calls_apart: bool,
    /// `None` if it has no debug information.
    pub variables: Option<Box<Variables>>,
    args: Vec<Value>,
}

impl Func {
    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        &self.args[self.nodes[value].args.range()]
    }

    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        &mut self.args[self.nodes[value].args.range()]
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        debug_assert!(index < self.nodes[value].args.len as usize, "the node has that argument");
        self.args[self.nodes[value].args.start as usize + index]
    }

    /// The value of an integer constant, sign-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        if let Op::Int(constant) = self[value].op { Some(constant) } else { None }
    }

    /// The arguments of `value`, if it is an `op` of two.
    #[inline(always)]
    pub fn as_binary(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        self[value].op.is(op).then(|| (self.arg(value, 0), self.arg(value, 1)))
    }

    /// The arguments of `value`, if it is an `op` of two whose second is a constant.
    #[inline(always)]
    pub fn as_binary_int(&self, value: Value, op: Op) -> Option<(Value, i64)> {
        let (left, right) = self.as_binary(value, op)?;
        Some((left, self.as_int(right)?))
    }

    /// How many results the node has.
    pub fn result_count(&self, value: Value) -> usize {
        let later =
            self.nodes.values().as_slice()[value.0 as usize + 1..].iter().take_while(|node| node.op.is(Op::Result));
        usize::from(self[value].ty != Ty::None) + later.count()
    }

    /// As [`BlockData::keeps_jump`], for a block that may have been added later.
    pub fn keeps_jump(&self, block: Block) -> bool {
        self.blocks.get(block).is_some_and(|data| data.keeps_jump)
    }

    /// The node that ends `block`.
    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].nodes.last().expect("a reachable block ends in a terminator")
    }

    /// Whether the code of `blocks` does nothing with the incoming stack arguments but load them.
    pub fn only_loads_arguments(&self, blocks: impl Iterator<Item = Block>) -> bool {
        let is_incoming = |&address: &Value| matches!(self[address].op, Op::Slot(Slot::INCOMING, _));
        let only_loads = |data: &BlockData| {
            let others = data.nodes.iter().filter(|&&node| !matches!(self[node].op, Op::Load(_)));
            !others
                .flat_map(|&node| self.args(node))
                .chain(data.edges.iter().flat_map(|edge| &edge.args))
                .any(is_incoming)
        };
        self.asms.is_empty() && blocks.filter_map(|block| self.blocks.get(block)).all(only_loads)
    }

    /// The graph whose nodes are block numbers.
    pub fn graph(&self) -> Graph {
        Graph::new(self.blocks.len(), 0, |block| self.blocks[Block(block)].edges.iter().map(|edge| edge.to.0))
    }
}

impl Index<Value> for Func {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

impl IndexMut<Value> for Func {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value]
    }
}

impl std::fmt::Debug for Func {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (block, data) in self.blocks.iter().filter(|(_, data)| !data.nodes.is_empty()) {
            writeln!(out, "{block}{:?}:", data.params)?;
            for &value in &data.nodes {
                write!(out, "    {value}: {:?} = {:?}", self[value].ty, self[value].op)?;
                for &arg in self.args(value) {
                    if self[arg].op.is_floating() {
                        write!(out, " {:?}", self[arg].op)?
                    } else {
                        write!(out, " {arg}")?
                    }
                }
                writeln!(out)?;
            }
            data.edges.iter().try_for_each(|edge| writeln!(out, "        -> {}{:?}", edge.to, edge.args))?;
        }
        Ok(())
    }
}
