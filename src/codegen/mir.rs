//! The machine IR: a target's own operations, over virtual registers until allocation and real ones after it.
//!
//! Before allocation it is in SSA form, and keeps the low-level function's blocks, parameters and value numbers.
//! The allocator may put moves, spills, reloads and rematerialised constants between any two instructions, so on a
//! target with condition flags none of those may change the flags.

use std::fmt::Debug;
use std::hash::Hash;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use super::lir::{Block, Func, Origin, Slot, SlotData, Ty, Value};
use super::{Reg, RegSet};
use crate::ir::Run;

/// A target's instruction, without its registers.
pub trait MachineOp: Copy + Debug + Eq + Hash {
    /// Whether it must run with the frame set up: it names the stack pointer, or a slot other than
    /// [`Slot::INCOMING`]. Calls need not say so.
    fn needs_frame(&self) -> bool;

    /// The instruction without what only numbers it, so that two which do the same hash alike.
    fn anonymous(self) -> Self {
        self
    }

    /// Whether either could stand for the other in `func`, given the same operands.
    fn does_same(&self, other: &Self, _func: &Func) -> bool {
        self == other
    }

    /// What it and the later instructions of its block need of the earlier ones, if the later ones need `after`.
    fn implied_before(&self, after: Implied) -> Implied {
        after
    }
}

/// What an instruction takes from an earlier one without naming it. Neither passes from one block to another.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Implied {
    pub flags: bool,
    /// A stack pointer that is away from its usual place.
    pub stack: bool,
}

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "v");

impl VReg {
    /// In an operand that names a reserved register.
    pub const NONE: VReg = VReg(u32::MAX - 1);
}

impl From<Value> for VReg {
    /// The register that holds a node's value. Reading it goes through [`Selector::reg`](super::Selector::reg).
    fn from(value: Value) -> VReg {
        VReg(value.as_u32())
    }
}

/// What an instruction does with an operand. It reads all its uses before it writes any def but an early one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// A use that may be read from its spill slot instead, at the width of its type or, if an integer, less.
    UseOrSlot,
    /// What allocation makes of a `UseOrSlot` that is in memory.
    InSlot(Slot),
    Def,
    /// A def that is cheaper in the register of this operand.
    DefNear(u8),
    /// A def or scratch register that shares a register with no use.
    EarlyDef,
    /// A def in the register of this operand, which is a `Use`.
    Tied(u8),
    /// Like `Tied`, where that operand and the next may trade values.
    TiedEither(u8),
}

impl Role {
    #[inline]
    pub fn is_use(self) -> bool {
        matches!(self, Role::Use | Role::UseOrSlot | Role::InSlot(_))
    }
}

/// A register that an instruction reads or writes.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub vreg: VReg,
    pub role: Role,
    /// After allocation, its register.
    pub reg: Reg,
    /// The registers that it may have. With exactly one, it is *fixed*.
    pub allowed: RegSet,
}

impl Operand {
    #[inline]
    pub fn new(role: Role, vreg: impl Into<VReg>) -> Operand {
        Operand { vreg: vreg.into(), role, reg: Reg(0), allowed: RegSet::ALL }
    }

    #[inline]
    pub fn read(vreg: VReg) -> Operand {
        Operand::new(Role::Use, vreg)
    }

    #[inline]
    pub fn write(vreg: impl Into<VReg>) -> Operand {
        Operand::new(Role::Def, vreg)
    }

    /// An operand that the allocator leaves alone: a reserved register, or any register after allocation.
    #[inline]
    pub fn physical(role: Role, reg: Reg) -> Operand {
        Operand { vreg: VReg::NONE, role, reg, allowed: RegSet::ALL }
    }

    /// The operand, limited to one register or to a set. To tie a fixed register, fix both a use and a plain def.
    #[inline]
    pub fn within(self, allowed: impl Into<RegSet>) -> Operand {
        Operand { allowed: allowed.into(), ..self }
    }

    /// The one register that it may have, if it is fixed.
    #[inline]
    pub fn fixed(&self) -> Option<Reg> {
        self.allowed.first().filter(|_| self.allowed.0.is_power_of_two())
    }
}

/// An instruction: the target's, or one that all targets have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind<O> {
    Machine(O),
    /// Def, use: copies a register within its class. If `narrow`, it holds an `I32`, and the rest may be cleared instead.
    Move {
        narrow: bool,
    },
    /// Use: stores the register at the slot's size, which for an integer is always the word's.
    Spill(Slot),
    /// Def.
    Reload(Slot),
    /// Outputs, then inputs, of this entry of the low-level function's `asms`.
    Asm(u32),
    /// Ends a block, and goes to its first successor. A second one is the landing pad of its `invoked` call.
    Jump,
    /// Ends a block that has no successors.
    Unreachable,
    /// No code: starts a block, or defines the registers that arrive in it. None is left after allocation.
    Marker,
}

/// An instruction. Its operands are in [`Mir::operands`].
#[derive(Clone, Copy, Debug)]
pub struct Inst<O> {
    pub kind: Kind<O>,
    pub operands: Run,
    /// Registers that it overwrites after reading its uses, besides its defs.
    pub clobbers: RegSet,
    pub origin: Origin,
    /// Whether it calls. Its clobbers then hold at least every register that is not callee-saved.
    pub is_call: bool,
    /// Whether it is the call that unwinds to its block's second successor.
    pub invoked: bool,
}

impl<O> Inst<O> {
    pub fn new(kind: Kind<O>, operands: Run, origin: Origin) -> Inst<O> {
        Inst { kind, operands, clobbers: RegSet::EMPTY, origin, is_call: false, invoked: false }
    }
}

/// A way out of a block.
#[derive(Clone, Copy, Debug)]
pub struct Successor {
    pub block: Block,
    /// In [`Mir::values`]; empty after allocation.
    pub args: Run,
    pub frequency: f32,
}

/// A basic block. Its last instruction is its only one that jumps or returns.
#[derive(Clone, Debug, Default)]
pub struct MirBlock {
    pub insts: Run,
    /// In [`Mir::values`]; empty after allocation.
    pub params: Run,
    /// In the order of the low-level block's edges.
    pub successors: SmallVec<[Successor; 2]>,
    /// How often it runs per call of the function.
    pub frequency: f32,
    /// Whether its instructions run with the frame set up. A return from such a block takes the frame down.
    pub framed: bool,
    /// Whether the prologue goes before its instructions.
    pub opens_frame: bool,
    /// Whether some instruction or table names its label.
    pub is_target: bool,
    /// Whether it is the top of a hot loop, which a target may want to align.
    pub is_loop_top: bool,
}

/// How a virtual register gets its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// From the one instruction or parameter that defines it.
    Defined,
    /// From this entry of [`Mir::constants`], wherever it is needed.
    Constant(u32),
    /// Any bits will do.
    Undefined,
}

/// A virtual register's type and source.
#[derive(Clone, Copy, Debug)]
pub struct VRegData {
    pub ty: Ty,
    pub source: Source,
}

/// A function's machine code.
#[derive(Clone)]
pub struct Mir<O> {
    pub insts: Vec<Inst<O>>,
    pub operands: Vec<Operand>,
    pub blocks: PrimaryMap<Block, MirBlock>,
    /// The blocks that remain, the entry first; after layout, in the order of the text.
    pub order: Vec<Block>,
    pub vregs: PrimaryMap<VReg, VRegData>,
    /// Operations with one def and no use, and how many machine instructions each takes.
    pub constants: Vec<(O, u8)>,
    /// Block parameters and edge arguments.
    pub values: Vec<VReg>,
    /// The low-level function's slots, then the allocator's.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// Each jump table's run of the low-level function's `tables`, and the block whose successors it indexes.
    pub tables: Vec<(Run, Block)>,
    /// Each label whose address is taken, and the block that it stands before; after layout, sorted by block.
    pub labels: Vec<(u32, Block)>,
    /// After layout, the labels that nothing jumps to. They may be compared, so each needs an address of its own.
    pub stray_labels: Vec<u32>,
    /// The register that stands in place of each, if any stands in place of another.
    pub aliases: Vec<VReg>,
}

impl<O> Mir<O> {
    #[inline]
    pub fn insts_of(&self, block: Block) -> &[Inst<O>] {
        &self.insts[self.blocks[block].insts.range()]
    }

    #[inline]
    pub fn operands_of(&self, inst: &Inst<O>) -> &[Operand] {
        &self.operands[inst.operands.range()]
    }

    /// Whether the register is computed by an instruction or passed as a parameter, and so has a live range.
    #[inline]
    pub fn is_defined(&self, vreg: VReg) -> bool {
        self.vregs.get(vreg).is_some_and(|data| matches!(data.source, Source::Defined))
    }

    /// The address labels that stand before `block`.
    pub fn labels_of(&self, block: Block) -> impl Iterator<Item = u32> + '_ {
        let later = &self.labels[self.labels.partition_point(|&(_, at)| at < block)..];
        later.iter().take_while(move |&&(_, at)| at == block).map(|&(label, _)| label)
    }

    /// Each jump table's number, which is the start of its run, and its entries.
    pub fn jump_tables<'a>(
        &'a self,
        entries: &'a [u32],
    ) -> impl Iterator<Item = (u32, impl Iterator<Item = Block> + 'a)> + 'a {
        self.tables.iter().map(move |&(run, owner)| {
            (
                run.start,
                entries[run.range()].iter().map(move |&edge| self.blocks[owner].successors[edge as usize].block),
            )
        })
    }
}

impl<O: Debug> Debug for Mir<O> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        for &block in &self.order {
            let data = &self.blocks[block];
            writeln!(out, "{block}{:?}: x{}", &self.values[data.params.range()], data.frequency)?;
            for inst in self.insts_of(block) {
                write!(out, "    {:?}", inst.kind)?;
                self.operands_of(inst)
                    .iter()
                    .try_for_each(|each| write!(out, " {:?}({} r{})", each.role, each.vreg, each.reg.0))?;
                writeln!(out)?;
            }
            for edge in &data.successors {
                writeln!(out, "        -> {}{:?}", edge.block, &self.values[edge.args.range()])?;
            }
        }
        Ok(())
    }
}
