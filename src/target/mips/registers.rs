//! The MIPS registers: 0 to 31 are the integer ones, and 32 to 47 the even float ones.

use crate::codegen::{Reg, RegSet};

pub const ZERO: Reg = Reg(0);
/// Never allocated: expansions after allocation use it.
pub const AT: Reg = Reg(1);
pub const V0: Reg = Reg(2);
pub const V1: Reg = Reg(3);
pub const A0: Reg = Reg(4);
pub const A1: Reg = Reg(5);
pub const A2: Reg = Reg(6);
pub const A3: Reg = Reg(7);
pub const S0: Reg = Reg(16);
pub const S7: Reg = Reg(23);
pub const T8: Reg = Reg(24);
pub const T9: Reg = Reg(25);
pub const K0: Reg = Reg(26);
pub const K1: Reg = Reg(27);
pub const GP: Reg = Reg(28);
pub const SP: Reg = Reg(29);
pub const FP: Reg = Reg(30);
pub const RA: Reg = Reg(31);

/// `$f<number>`, for an even number.
pub const fn float(number: u8) -> Reg {
    Reg(32 + number / 2)
}

/// The odd register that holds the upper half of the double in `reg`. It is in no set.
pub const fn upper_half(reg: Reg) -> Reg {
    Reg(reg.0 + 16)
}

/// The FPU's control register, which is in no set either.
pub const FLOAT_CONTROL: Reg = Reg(64);

/// The five bits by which an instruction names `reg`.
#[inline]
pub const fn number(reg: Reg) -> u8 {
    match reg.0 {
        0..32 => reg.0,
        32..48 => 2 * (reg.0 - 32),
        48..64 => 2 * (reg.0 - 48) + 1,
        _ => 31,
    }
}

pub const INTEGERS: RegSet = RegSet::span(V0, T9).union(RegSet::of(&[FP]));
pub const FLOATS: RegSet = RegSet::span(float(0), float(30));
pub const CALLEE_SAVED: RegSet =
    RegSet::span(S0, S7).union(RegSet::of(&[FP])).union(RegSet::span(float(20), float(30)));

/// The assembler's names, by register number.
pub const NAMES: [&str; 65] = [
    "$zero", "$at", "$v0", "$v1", "$a0", "$a1", "$a2", "$a3", "$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7",
    "$s0", "$s1", "$s2", "$s3", "$s4", "$s5", "$s6", "$s7", "$t8", "$t9", "$k0", "$k1", "$gp", "$sp", "$fp", "$ra",
    "$f0", "$f2", "$f4", "$f6", "$f8", "$f10", "$f12", "$f14", "$f16", "$f18", "$f20", "$f22", "$f24", "$f26", "$f28",
    "$f30", "$f1", "$f3", "$f5", "$f7", "$f9", "$f11", "$f13", "$f15", "$f17", "$f19", "$f21", "$f23", "$f25", "$f27",
    "$f29", "$f31", "$31",
];
