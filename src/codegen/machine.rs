//! What a target provides, and the phases that take one function through it.

use super::abi::Abi;
use super::lir::{Func, Value};
use super::mir::{MachineOp, Mir, VReg};
use super::{Costs, Isa, Lister, RegSet, RegisterFile, Selector};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module};
use crate::machine::Symbols;

/// A processor with its ABI.
pub trait Machine: Isa + Sized {
    type Op: MachineOp;
    /// A real instruction, with its registers.
    type Inst;

    const COSTS: Costs;

    /// Whether [`Machine::expand`] may run an instruction ahead of the branch to its block.
    const SPECULATES: bool = false;

    fn abi(&self) -> &dyn Abi;

    /// The registers that `func` may allocate.
    fn registers(&self, func: &Func) -> RegisterFile;

    /// The registers that a call overwrites.
    fn caller_saved(&self) -> RegSet;

    /// Emits the instructions that compute `node`, defining the register of each of its results that is used.
    /// The selector itself handles `Jump`, `Invoke`, `Unreachable`, `Receive` and `Asm`.
    fn select(&self, cx: &mut Selector<Self::Op>, node: Value);

    /// A register that holds the floating node `value`, usually from [`Selector::constant`].
    fn materialize(&self, cx: &mut Selector<Self::Op>, value: Value) -> VReg;

    /// Refuses a legalised function that this configuration cannot run, or notes what it lacks in `symbols`.
    fn check(
        &self,
        _module: &Module,
        _symbols: &Symbols,
        _function: &Function,
        _func: &Func,
    ) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Lists the real instructions of allocated and laid-out code, and its tables.
    fn expand(&self, mir: &Mir<Self::Op>, func: &Func, out: &mut Lister<Self::Inst>);
}
