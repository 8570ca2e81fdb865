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
pub const R12: Reg = Reg(12);
pub const R13: Reg = Reg(13);
pub const R14: Reg = Reg(14);
pub const R15: Reg = Reg(15);

pub const fn xmm(number: u8) -> Reg {
    Reg(16 + number)
}

/// The registers whose low byte has a name on i686.
pub const ABCD: RegSet = RegSet::span(AX, BX);
pub const XMM: RegSet = RegSet::span(xmm(0), xmm(15));

/// The registers that need no REX prefix, and those that as a base need no more bytes than the rest.
pub const COMPACT: [RegSet; 2] =
    [RegSet::span(AX, DI).union(RegSet::span(xmm(0), xmm(7))), RegSet(!RegSet::of(&[R12, R13]).0)];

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

/// What frame notes call the registers of i686 and of x86-64, in the order of their DWARF numbers.
pub const DWARF_NAMES: [&[&str]; 2] = [
    &["%eax", "%ecx", "%edx", "%ebx", "%esp", "%ebp", "%esi", "%edi"],
    &[
        "%rax", "%rdx", "%rcx", "%rbx", "%rsi", "%rdi", "%rbp", "%rsp", "%r8", "%r9", "%r10", "%r11", "%r12", "%r13",
        "%r14", "%r15",
    ],
];

/// DWARF's number for a register.
pub fn dwarf_number(reg: Reg, is_64_bit: bool) -> u8 {
    if XMM.contains(reg) {
        return reg.0 - xmm(0).0 + if is_64_bit { 17 } else { 21 };
    }
    [0, 2, 1, 3, 7, 6, 4, 5].get(reg.index()).filter(|_| is_64_bit).copied().unwrap_or(reg.0)
}

/// DWARF's number for the return address.
pub fn dwarf_return_address(is_64_bit: bool) -> u8 {
    if is_64_bit { 16 } else { 8 }
}

pub const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

/// The families of numbered registers that compiled code never relies on, with how many each has.
const UNUSED_FAMILIES: [(&str, u8); 12] = [
    ("xmm", 32),
    ("ymm", 32),
    ("zmm", 32),
    ("r", 32),
    ("k", 8),
    ("tmm", 8),
    ("mm", 8),
    ("st", 8),
    ("fp", 8),
    ("bnd", 4),
    ("cr", 16),
    ("dr", 16),
];

/// The other registers that it never relies on, and gcc's names for what are no registers.
const UNUSED: &str = "st fpcr fpcw fpsw mxcsr eflags rflags df ssp ip eip rip cs ds es fs gs ss argp frame";

pub fn is_unused(name: &str) -> bool {
    let is_member = |&(family, count): &(&str, u8)| {
        let number = name.strip_prefix(family).map(|rest| rest.trim_matches(['(', ')', 'b', 'w', 'd']));
        number.and_then(|number| number.parse::<u8>().ok()).is_some_and(|number| number < count)
    };
    UNUSED_FAMILIES.iter().any(is_member) || UNUSED.split(' ').any(|each| each == name)
}

/// Whether an assembler may take `name`, which is in lower case, for a register.
pub fn is_register_name(name: &str) -> bool {
    let is_debug =
        || name.strip_prefix("db").or(name.strip_prefix("tr")).is_some_and(|rest| rest.parse::<u8>().is_ok());
    let others = ["axl", "cxl", "dxl", "bxl", "eiz", "riz"];
    NAMES.as_flattened().iter().chain(&HIGH_BYTES).chain(&others).any(|&each| each == name)
        || is_unused(name)
        || is_debug()
}
