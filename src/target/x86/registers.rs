//! The x86 registers: 0 to 15 are the integer ones by their encoding, and 16 to 31 are `xmm0` to `xmm15`.

use crate::codegen::{Reg, RegSet};

pub const AX: Reg = Reg(0);
pub const CX: Reg = Reg(1);
pub const DX: Reg = Reg(2);
pub const BX: Reg = Reg(3);
pub const SP: Reg = Reg(4);
pub const BP: Reg = Reg(5);
pub const SI: Reg = Reg(6);
pub const DI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);

pub const fn xmm(number: u8) -> Reg {
    Reg(16 + number)
}

/// The registers whose low byte has a name on i686.
pub const ABCD: RegSet = RegSet::span(AX, BX);
pub const XMM: RegSet = RegSet::span(xmm(0), xmm(15));

/// The integer registers' names at 8, 16, 32 and 64 bits.
pub const NAMES: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"],
    ["cl", "cx", "ecx", "rcx"],
    ["dl", "dx", "edx", "rdx"],
    ["bl", "bx", "ebx", "rbx"],
    ["spl", "sp", "esp", "rsp"],
    ["bpl", "bp", "ebp", "rbp"],
    ["sil", "si", "esi", "rsi"],
    ["dil", "di", "edi", "rdi"],
    ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"],
    ["r10b", "r10w", "r10d", "r10"],
    ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"],
    ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];
