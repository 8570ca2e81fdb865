//! Operations on state that the register allocator does not manage. Each is optional, and is an effect.

use super::Ty;
use crate::codegen::Reg;
use crate::ir::RmwOp;

/// Something that steers floating-point operations, and records their exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatControl {
    /// The x87 unit's control word, of 2 bytes.
    X87Word,
    /// That with its status and its tags, in 28 bytes. Saving it masks every exception.
    X87Environment,
    /// SSE's register, of 4 bytes.
    Mxcsr,
    /// MIPS's register, of 4 bytes.
    Fcsr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateOp {
    ThreadPointer,
    /// Results: the low and high `I32` of the processor's count of cycles.
    Cycles,
    /// The register is in [`Func::named`](super::Func::named), as for the next.
    ReadRegister(Reg),
    /// A word.
    WriteRegister(Reg),
    /// The address to store it at.
    Save(FloatControl),
    /// The address to load it from.
    Restore(FloatControl),
    /// Address, value: like `AtomicRmw`, but gives whether the flags then pass the x86 condition with this number.
    AtomicTest {
        op: RmwOp,
        bytes: u8,
        condition: u8,
    },
}

impl StateOp {
    pub(super) fn is_well_typed(self, word: Ty, args: &[Ty], results: &[Ty]) -> bool {
        match self {
            StateOp::ThreadPointer | StateOp::ReadRegister(_) => args.is_empty() && results == [word],
            StateOp::Cycles => args.is_empty() && results == [Ty::I32; 2],
            StateOp::WriteRegister(_) | StateOp::Save(_) | StateOp::Restore(_) => args == [word] && results.is_empty(),
            StateOp::AtomicTest { .. } => {
                matches!(*args, [address, value] if address == word && value.is_int()) && results == [Ty::I32]
            }
        }
    }
}
