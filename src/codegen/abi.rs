//! Calling conventions: where the parts of arguments and results go.
//!
//! The legaliser flattens a signature into [`Item`]s, a target's [`Abi`] gives each a [`Place`], and the legaliser
//! then moves the data. Where no ABI document covers a type, the places are the ones that LLVM chooses.

use bitflags::bitflags;

use super::lir::Ty;
use super::{Reg, RegSet};
use crate::ir::{Align, CallingConv, DataLayout, Type};

bitflags! {
    /// The attributes of an argument or a result that change how it is passed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        const SIGN_EXT = 1;
        const ZERO_EXT = 1 << 1;
        const IN_REG = 1 << 2;
        const BY_VAL = 1 << 3;
        const SRET = 1 << 4;
        const NEST = 1 << 5;
        /// These two are no attributes: the item is within a struct or an array, or is one lane of a vector.
        const MEMBER = 1 << 6;
        const LANE = 1 << 7;
    }
}

/// Where an item's parts go, taken in memory order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The registers of the first parts.
    pub regs: &'static [Reg],
    /// Where the other parts start in the stack arguments.
    pub offset: u32,
    /// Whether a narrow integer is in the top of its word, as the tail of a big-endian struct is.
    pub high: bool,
    /// Whether a result is on the x87 stack instead.
    pub x87: bool,
    /// Whether the other side may have left a narrow integer unextended, whatever its marks say.
    pub unextended: bool,
    /// Whether a sender extends an integer of up to 32 bits through the whole of a 64-bit register.
    pub widened: bool,
    /// Which half of its register a `float` is in, if it shares one. The low half comes first, and both have the
    /// part type `F64`.
    pub half: Option<Half>,
    /// Whether this is the place of addresses instead: `count` words, each of an equal share of a copy of the item.
    pub by_address: bool,
    /// The integer register that gets a float's bits as well, in a variadic call.
    pub mirror: Option<Reg>,
}

/// One of two `float`s in the register of a `double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

/// A scalar or a vector, or the memory of a `byval` argument.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub ty: Type,
    /// The type that it is converted to for the trip; see [`Abi::carrier`].
    pub carrier: Type,
    /// The type of each part. An ABI may change a float's to words, along with `count`.
    pub part: Ty,
    pub count: u32,
    /// The exact size of `byval` memory.
    pub bytes: u32,
    /// The alignment of `byval` memory where the caller has it, and as the callee expects it.
    pub source_align: Align,
    /// The type's alignment, which the ABI changes to the one that it has among stack arguments.
    pub align: Align,
    /// The alignment of the scalar or the vector that it starts, which is 1 for a lane after the first.
    pub start_align: Align,
    pub marks: Marks,
    pub place: Place,
}

impl Item {
    /// The bytes that its parts take, side by side.
    pub fn size(&self) -> u32 {
        self.count * self.part.bytes()
    }

    pub fn is_in_registers(&self) -> bool {
        self.place.regs.len() == self.count as usize
    }

    /// Gives it the first of the `free` registers, as many as it needs or as there are.
    pub fn take(&mut self, free: &mut &'static [Reg]) {
        (self.place.regs, *free) = free.split_at(free.len().min(self.count as usize));
    }
}

/// The alignment that the `byval` memory and the wide vectors among some placed arguments need of the stack.
pub fn strictest(items: &[Item]) -> Align {
    let is_demanding =
        |item: &&Item| item.marks.contains(Marks::BY_VAL) || item.part.is_wide() && !item.is_in_registers();
    items.iter().filter(is_demanding).map(|item| item.align).max().unwrap_or_default()
}

/// How a convention departs from the target's usual callee-saved registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Saving {
    /// What a function keeps too. Of a vector register that is only the low 128 bits.
    pub keeps: RegSet,
    /// What it need not keep.
    pub spoils: RegSet,
}

/// What a list of arguments takes as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Where a further stack argument would go.
    pub end: u32,
    /// The size of the area that the caller provides.
    pub area: u32,
    /// The alignment that it needs.
    pub align: Align,
    /// The bytes of it that the callee removes.
    pub callee_pops: u32,
    /// The registers that further integer arguments would take.
    pub spare_ints: &'static [Reg],
    pub spare_floats: &'static [Reg],
    /// Whether the arguments leave no register to hold the address of a tail call.
    pub crowded: bool,
    /// Whether a tail call may replace the area by one of another size, which ends at the same address.
    pub resizable: bool,
    /// Whether some item is passed [`Place::by_address`].
    pub has_addresses: bool,
    pub saving: Saving,
    /// Whether the frame pointer's register carries an argument, and whether the callee may overwrite it.
    pub passes_frame_pointer: bool,
    pub spoils_frame_pointer: bool,
}

/// The shape of a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaList {
    /// A pointer into the stack arguments. Spare integer registers have homes there, from [`Usage::end`] on.
    Pointer,
    /// Two 32-bit offsets into a register save area, then pointers to the stack arguments and to that area.
    SaveArea {
        /// How many 8-byte integer registers the area starts with.
        ints: u32,
        /// How many 16-byte float registers follow.
        floats: u32,
        /// Where the caller says how many float registers it used.
        float_count: Reg,
    },
}

/// A part of the code that `llvm.init.trampoline` writes.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Byte(u8),
    /// A word: the value for the `nest` parameter.
    Chain,
    /// A word: the function's address.
    Function,
    /// A word: the distance from its own end to the function.
    Distance,
}

/// A target's calling conventions.
pub trait Abi: super::asm::Syntax {
    fn supports(&self, conv: CallingConv, variadic: bool) -> bool;

    /// Whether the processor enters such a function, having pushed its state and perhaps an error code in place of
    /// a return address.
    fn is_interrupt(&self, _conv: CallingConv) -> bool {
        false
    }

    /// What stands for `ty`, a vector or a float other than `float` and `double`, in a call: a type that holds its
    /// bits, or a vector of as many wider lanes.
    fn carrier(&self, ty: Type, layout: &DataLayout) -> Type;

    /// Whether a vector that is held in whole registers is still passed a lane at a time.
    fn splits(&self, _vector: Type, _layout: &DataLayout) -> bool {
        false
    }

    /// Why a float or a vector of type `ty` cannot be an argument, or a result, if it cannot.
    fn refusal(&self, _ty: Type, _is_result: bool, _layout: &DataLayout) -> Option<&'static str> {
        None
    }

    /// How many words of integer arguments the C library takes in registers, beyond what the convention says.
    fn library_registers(&self) -> u32 {
        0
    }

    /// What a function must keep intact beyond the usual, unless its result is there. With `all`, its attributes ask
    /// for every register. The error names what cannot be compiled.
    fn preserved(&self, _conv: CallingConv, _all: bool) -> Result<RegSet, &'static str> {
        Ok(RegSet::EMPTY)
    }

    /// Places the arguments of one call.
    fn place_arguments(&self, conv: CallingConv, variadic: bool, items: &mut [Item]) -> Usage;

    /// Places a result in registers. If it does not fit, it goes through a hidden `sret` argument.
    fn place_results(&self, conv: CallingConv, items: &mut [Item]) -> bool;

    /// Whether `signext` and `zeroext` fill the register of an `i8` or `i16` result.
    fn extends_short_results(&self) -> bool;

    /// Where a function returns the address that its `sret` argument gave.
    fn sret_register(&self) -> Reg;

    fn va_list(&self, conv: CallingConv) -> VaList;

    /// The convention by whose rules `va_arg` reads, in a function of the convention `conv`.
    fn va_arg_convention(&self, _conv: CallingConv) -> CallingConv {
        CallingConv::C
    }

    /// Code that loads `chain` and jumps to a function, leaving the other `arguments` alone; `None` if there is none.
    fn trampoline(&self, _chain: Reg, _arguments: RegSet) -> Option<Vec<Piece>> {
        None
    }

    /// Where a landing pad finds the exception and its selector.
    fn exception_registers(&self) -> [Reg; 2];

    /// Whether a frame pointer addresses the caller's frame pointer, with the return address in the next word.
    fn has_frame_chain(&self) -> bool;

    /// Whether pointers into `address_space` are offsets from a segment register, not addresses.
    fn is_segment(&self, address_space: u32) -> bool;
}
