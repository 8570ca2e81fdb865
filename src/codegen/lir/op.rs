//! The types and operations of the low-level IR.

use cranelift_entity::entity_impl;

use super::{StateOp, VectorOp};
use crate::ir::{Align, AtomicOrdering, FloatPredicate, GlobalId, IntPredicate, RmwOp, Run, TlsModel};
use crate::machine::Sym;

/// What one register holds. `I64` exists only on 64-bit targets, and vectors only where the target has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ty {
    /// No value.
    None,
    I32,
    I64,
    F32,
    F64,
    I8x16,
    I16x8,
    I32x4,
    I64x2,
    F32x4,
    F64x2,
    I8x32,
    I16x16,
    I32x8,
    I64x4,
    F32x8,
    F64x4,
}

impl Ty {
    pub const fn bytes(self) -> u32 {
        match self {
            Ty::None => 0,
            Ty::I32 | Ty::F32 => 4,
            Ty::I64 | Ty::F64 => 8,
            _ if self.is_wide() => 32,
            _ => 16,
        }
    }

    pub const fn bits(self) -> u32 {
        8 * self.bytes()
    }

    pub fn is_int(self) -> bool {
        matches!(self, Ty::I32 | Ty::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    pub fn is_vector(self) -> bool {
        self >= Ty::I8x16
    }

    /// The index into [`RegisterFile::classes`](crate::codegen::RegisterFile::classes).
    pub fn class(self) -> usize {
        usize::from(self >= Ty::F32)
    }

    /// Ones in every bit of an integer type.
    pub fn mask(self) -> u64 {
        if self == Ty::I32 { u32::MAX.into() } else { u64::MAX }
    }

    /// `value` as [`Op::Int`] keeps it for this type: sign-extended.
    pub fn wrap(self, value: i64) -> i64 {
        if self == Ty::I32 { (value as i32).into() } else { value }
    }
}

/// A region of the stack frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

impl Slot {
    /// Where this function puts stack arguments for its callees: the stack pointer at a call.
    pub const OUTGOING: Slot = Slot(0);
    /// The caller's outgoing area.
    pub const INCOMING: Slot = Slot(1);
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    /// Added to the address.
    pub offset: i32,
    /// At most the register's size. A narrower load extends, and a narrower store takes the low bytes or lanes.
    pub bytes: u8,
    /// Whether a narrow integer load extends the sign.
    pub signed: bool,
    /// Of the address with the offset added.
    pub align: Align,
    /// Volatile or atomic: it happens once, whole, and in order.
    pub volatile: bool,
}

impl Mem {
    /// A plain, naturally aligned access.
    pub fn new(bytes: u32) -> Mem {
        let align = Align::from_log2(bytes.trailing_zeros() as u8);
        Mem { offset: 0, bytes: bytes as u8, signed: false, align, volatile: false }
    }

    pub fn is_aligned(self) -> bool {
        self.align.bytes() >= self.bytes.into()
    }
}

/// A number format that the x87 unit loads and stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum X87Format {
    F32,
    F64,
    F80,
    /// Signed; a store truncates toward zero.
    I64,
}

/// An x87 operation. Its numbers are in memory, and its arguments are their addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum X87Op {
    /// Result, source.
    Convert {
        from: X87Format,
        to: X87Format,
    },
    /// Result, left, right.
    Add(X87Format),
    Sub(X87Format),
    Mul(X87Format),
    Div(X87Format),
    /// Result, source.
    Sqrt(X87Format),
    /// Left, right. The node's value is 0 or 1.
    Compare(X87Format, FloatPredicate),
}

/// Which whole number a float becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
    /// As the rounding mode says. Only this may raise the inexact exception, and only if `signals`.
    Current {
        signals: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NativeKind {
    Pure,
    /// Pure, and its only result is a condition.
    Condition,
    /// It touches memory or the processor's state.
    Effect,
}

/// An entry of [`Func::calls`](super::Func::calls).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallId(u32);
entity_impl!(CallId, "call");

/// An operation. Those marked *optional* appear only where [`Isa::is_legal`](crate::codegen::Isa::is_legal) says so.
/// Arguments have the node's type unless a variant says otherwise. A condition is an `I32` that holds 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // These five are in no block, and have no arguments: each use materialises them.
    /// Sign-extended from the node's type.
    Int(i64),
    /// The encoding of a float.
    Float(u64),
    /// The address of a symbol that is not thread-local, plus an offset.
    Address(Sym, i32),
    /// The address of a stack slot, plus an offset.
    Slot(Slot, i32),
    /// Any bits, maybe different ones at each use.
    Undef,

    /// A parameter of its block.
    Param,
    /// A later result of the node that is its argument; see [`Value::result`](super::Value::result).
    Result,
    /// First in the entry block or a landing pad: its results arrive in the call record's `result_regs`.
    Receive(CallId),

    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// Value, `I32` count. The count is taken modulo the width, in all shifts and rotations.
    Shl,
    LShr,
    AShr,
    /// Optional.
    RotateRight,
    /// High, low, count: the high word of the pair shifted left. Optional.
    FunnelLeft,
    /// High, low, count: the low word of the pair shifted right. Optional.
    FunnelRight,
    /// Results: the low and high words of the full product.
    MulWide {
        signed: bool,
    },
    /// Results: quotient and remainder. The divisor is not zero, and the quotient fits.
    DivRem {
        signed: bool,
    },
    /// Left low, left high, right low, right high. Results: low, high. Optional, like the next two.
    AddWide,
    SubWide,
    /// The same arguments; gives a condition.
    CmpWide(IntPredicate),
    /// Results: the wrapped value, and the condition that it overflowed. Optional, like the next two.
    AddOverflow {
        signed: bool,
    },
    SubOverflow {
        signed: bool,
    },
    MulOverflow {
        signed: bool,
    },
    /// Optional, like the next three. Zero gives the width, or anything if `zero_undefined`.
    LeadingZeros {
        zero_undefined: bool,
    },
    TrailingZeros {
        zero_undefined: bool,
    },
    CountOnes,
    ByteSwap,
    /// Extends the sign of the low 8, 16 or 32 bits through the register.
    SignExtend(u8),
    /// `I32` to `I64`.
    Widen {
        signed: bool,
    },
    /// `I64` to `I32`.
    Narrow,
    /// Two integers of one type; gives a condition.
    Cmp(IntPredicate),
    /// Two floats of one type; gives a condition. Never `true` or `false`.
    FCmp(FloatPredicate),
    /// Condition, value if true, value if false; of any type.
    Select,

    FAdd,
    FSub,
    FMul,
    FDiv,
    /// Optional, like the next two, which change nothing but the sign bit.
    FSqrt,
    FNeg,
    FAbs,
    /// To a whole number. Optional, like the next.
    FRound(Rounding),
    /// `a * b + c`, rounded once.
    Fma,
    /// `F32` to `F64`, or back.
    FConvert,
    /// From a signed `I32` or `I64`.
    IntToFloat,
    /// To a signed `I32` or `I64`, toward zero. Out of range gives anything, without a trap.
    FloatToInt,
    /// Between two types of one size.
    Bitcast,
    /// Low and high `I32` to `F64`, on 32-bit targets.
    MakeDouble,
    /// One `I32` half of an `F64`, on 32-bit targets.
    DoubleHalf {
        high: bool,
    },
    Vector(VectorOp),

    /// Its argument, as an effect that takes no instruction. So what it uses is computed by then, whether or not
    /// anything else needs that, and what uses it is computed after it.
    Pin,
    /// An offset, as an address in the x86 segment of this address space. Only an access may use it. Optional.
    Segment(u16),
    State(StateOp),
    /// Address. An unaligned one is optional, as is an unaligned store.
    Load(Mem),
    /// Value, address.
    Store(Mem),
    /// Address, mask: the lanes of a vector where the mask is negative, and zeros. Optional, like the next.
    MaskedLoad,
    /// Value, address, mask.
    MaskedStore,
    Fence(AtomicOrdering),
    /// Address, expected, new, over this many bytes; gives the old value, zero-extended. Optional.
    /// Like `AtomicRmw`, it orders other accesses only on a target that is strongly ordered.
    CompareSwap(u8),
    /// Address, then the low and high words of the expected and of the new value. Results: the old ones. Optional.
    CompareSwapWide,
    /// Address, value, over this many bytes; gives the old value, zero-extended. Optional.
    AtomicRmw(RmwOp, u8),
    /// Address. Optional.
    Prefetch {
        write: bool,
        locality: u8,
    },
    /// Optional.
    X87(X87Op),
    /// The address of this thread's copy of a variable.
    ThreadAddress(GlobalId, TlsModel),
    /// A size that is a multiple of the stack's alignment; grows the stack by it, and gives the new memory's address.
    Alloca,
    StackPointer,
    /// A value that `StackPointer` gave.
    SetStackPointer,
    /// This function's frame pointer. Needs [`Func::frame_pointer`](super::Func::frame_pointer).
    FrameAddress,
    /// Where this function returns to.
    ReturnAddress,
    /// The address at which the stack holds that, on a target whose calls push it.
    ReturnSlot,
    /// Buffer: notes there where to resume. Gives an `I32` 0, and then 1 after each `LongJump`. Optional, like the next.
    SetJump,
    /// Buffer. It never returns.
    LongJump,
    /// The stack protector's secret. Optional: elsewhere it is `__stack_chk_guard`.
    StackGuard,
    Trap,
    DebugTrap,
    /// One of the target's own intrinsics, as [`Isa::native`](crate::codegen::Isa::native) describes it.
    Native(u16, NativeKind),
    /// Callee's address, then one value per `arg_regs`. Results: one per `result_regs`.
    Call(CallId),
    /// An entry of [`Func::asms`](super::Func::asms): its register inputs. Results: its register outputs.
    Asm(u32),

    // The rest end a block, whose edges they choose among.
    Jump,
    /// Condition: the first edge if it holds, else the second.
    Branch,
    /// A word-sized index, known to be in range, into this run of [`Func::tables`](super::Func::tables). Optional.
    Table(Run),
    /// Address. A function has at most one, whose edges go to the blocks that [`Func::labels`](super::Func::labels) names.
    IndirectJump,
    /// Follows the block's last call. Edges: where it returns, and its landing pad, which no other edge enters.
    Invoke,
    /// One value per `arg_regs` of the call record.
    Return(CallId),
    /// Arguments as for `Call`. The frame is gone before the jump.
    TailCall(CallId),
    Unreachable,
}

impl Op {
    /// Like `==`, but as quick as a `match` where `other` is a known variant without fields.
    #[inline(always)]
    pub fn is(self, other: Op) -> bool {
        let is_bare = matches!(other, Op::Undef | Op::Param | Op::Result | Op::Branch | Op::Select)
            || matches!(
                other,
                Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr
            );
        std::mem::discriminant(&self) == std::mem::discriminant(&other) && (is_bare || self == other)
    }
    /// Whether it is in no block.
    pub fn is_floating(self) -> bool {
        matches!(self, Op::Int(_) | Op::Float(_) | Op::Address(..) | Op::Slot(..) | Op::Undef)
    }

    /// Whether it must run even if nothing uses its value. Loads do not move past such a node.
    pub fn has_effect(self) -> bool {
        use Op::*;
        match self {
            Load(mem) => mem.volatile,
            Pin | State(_) => true,
            Receive(_) | Store(_) | Fence(_) | CompareSwap(_) | AtomicRmw(..) | Prefetch { .. } | X87(_) | Alloca => {
                true
            }
            MaskedLoad | MaskedStore | CompareSwapWide | SetStackPointer | Trap | DebugTrap | Call(_) | Asm(_) => true,
            SetJump | LongJump => true,
            Native(_, kind) => kind == NativeKind::Effect,
            Jump | Branch | Table(_) | IndirectJump | Invoke | Return(_) | TailCall(_) | Unreachable => true,
            _ => false,
        }
    }

    /// Whether its value depends on its arguments alone, so that equal nodes are interchangeable.
    pub fn is_pure(self) -> bool {
        !self.has_effect() && !matches!(self, Op::Param | Op::Result | Op::Load(_) | Op::StackPointer | Op::StackGuard)
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::MulWide { .. })
    }
}
