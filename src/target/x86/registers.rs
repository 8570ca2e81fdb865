//! The x86 registers: 0 to 15 are the integer ones by their encoding, and 16 to 31 are `xmm0` to `xmm15`.

use crate::codegen::Reg;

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
