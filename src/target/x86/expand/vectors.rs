//! The vector instructions that selection does not spell out: whole-register moves, constants, gathers and `vzeroupper`.

use super::*;
use crate::target::x86::features::Level;

/// The encoding that covers every value of the function.
pub fn widest(x86: &X86, mir: &Mir<Instruction>) -> Vex {
    let vex = x86.features().vex();
    if vex == Vex::Xmm && mir.vregs.values().any(|vreg| vreg.ty.is_wide()) { Vex::Ymm } else { vex }
}

impl Expander<'_, '_> {
    /// Lists an instruction on `xmm` registers, in the function's encoding.
    pub(super) fn push_narrow(&mut self, inst: Real) {
        self.out.push(inst.with_vex(self.x86.features().vex()));
    }

    /// Moves the low `bytes` of `reg` to or from `address`, which may be aligned to 16.
    pub(super) fn move_vector(&mut self, reg: Reg, address: Address, bytes: u32, is_aligned: bool, stores: bool) {
        let inst = match bytes {
            4 => Real::new(Opcode::Movs, Size::Single),
            8 => Real::new(Opcode::Movs, Size::Double),
            16 if is_aligned => Real::new(Opcode::Mova, Size::Singles),
            _ => Real::new(Opcode::Movu, Size::Singles),
        };
        let inst = if stores { inst.reg(reg).mem(address) } else { inst.mem(address).reg(reg) };
        if bytes == 32 { self.out.push(inst.with_vex(Vex::Ymm)) } else { self.push_narrow(inst) }
    }

    pub(super) fn ones(&mut self, reg: Reg, lane: Size, shift: i8, vex: Vex) {
        let has_wide_integers = self.x86.features().level() >= Level::Avx2;
        let own = if vex == Vex::Ymm && !has_wide_integers { Vex::Xmm } else { vex };
        self.out.push(Real::new(Opcode::Pcmpeq, Size::Dword).reg(reg).reg(reg).with_vex(own));
        if shift != 0 {
            let inst = Real::new(if shift > 0 { Opcode::Psll } else { Opcode::Psrl }, lane);
            self.out.push(inst.imm(shift.abs().into()).reg(reg).with_vex(own));
        }
        if own != vex {
            self.out.push(Real::bare(Opcode::Insertf128).imm(1).reg(reg).reg(reg).with_vex(vex));
        }
    }

    pub(super) fn gather(&mut self, inst: Real, vex: Vex, scale: u8, operands: &[Operand]) {
        let [result, scratch, kept, mask, base, index] = std::array::from_fn(|at| operands[at].reg);
        self.copy(result, kept);
        self.copy(scratch, mask);
        let address = Address { index, scale, ..Address::based(base, 0) };
        self.out.push(inst.reg(scratch).mem(address).reg(result).with_vex(vex));
    }

    /// Before code that may have no VEX prefixes, which is slow while the upper halves of the registers are in use.
    /// No wide value lives across a call, so only the `operands` of the call or the return can need them.
    pub(super) fn clear_upper_halves(&mut self, operands: &[Operand]) {
        let is_wide = |operand: &Operand| self.mir.vregs.get(operand.vreg).is_some_and(|vreg| vreg.ty.is_wide());
        let passes_wide = operands.iter().any(|operand| operand.role.is_use() && is_wide(operand));
        if !passes_wide && !self.func.preserved.intersects(XMM) {
            self.out.push(Real::bare(Opcode::Zeroupper).with_vex(Vex::Xmm));
        }
    }
}
