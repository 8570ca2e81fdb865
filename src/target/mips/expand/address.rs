//! Constants, addresses, and offsets that may not fit in an instruction.

use super::*;

impl Expander<'_> {
    pub fn load_int(&mut self, reg: Reg, value: i32) {
        let low = Imm::Int(value & 0xffff);
        if is_short(value.into()) {
            self.push(Addiu, &[reg, ZERO], Imm::Int(value));
        } else if value >> 16 == 0 {
            self.push(Ori, &[reg, ZERO], low);
        } else {
            self.push(Lui, &[reg], Imm::Int(value >> 16 & 0xffff));
            if value & 0xffff != 0 {
                self.push(Ori, &[reg, reg], low);
            }
        }
    }

    pub(super) fn load_half(&mut self, opcode: Opcode, reg: Reg, bits: u32) {
        if bits != 0 {
            self.load_int(AT, bits as i32);
        }
        self.push(opcode, &[reg, if bits == 0 { ZERO } else { AT }], Imm::None);
    }

    pub fn add_offset(&mut self, reg: Reg, base: Reg, offset: i32) {
        if !is_short(offset.into()) {
            self.load_int(AT, offset);
            self.push(Addu, &[reg, base, AT], Imm::None);
        } else if offset != 0 || reg != base {
            self.push(Addiu, &[reg, base], Imm::Int(offset));
        }
    }

    pub(super) fn load_page(&mut self, reg: Reg, place: Place, offset: i32) {
        match self.mips.pic {
            true => self.push(Lw, &[reg, GP], Imm::Address(Reloc::Got, place, offset)),
            false => self.push(Lui, &[reg], Imm::Address(Reloc::Hi, place, offset)),
        };
    }

    pub(super) fn load_address(&mut self, reg: Reg, place: Place, offset: i32) {
        if self.mips.dialect.is_simulator() {
            // The simulators take only `+` after a label.
            self.push(La, &[reg], Imm::Address(Reloc::Whole, place, offset.max(0)));
            self.add_offset(reg, reg, offset.min(0));
        } else if matches!(place, Place::Symbol(sym) if is_near_gp(self.symbols, sym, offset)) {
            self.push(Addiu, &[reg, GP], Imm::Address(Reloc::GpRel, place, offset));
        } else if !self.mips.pic || !matches!(place, Place::Symbol(sym) if self.symbols.binding(sym) != Binding::Local)
        {
            self.load_page(reg, place, offset);
            self.push(Addiu, &[reg, reg], Imm::Address(Reloc::Lo, place, offset));
        } else if self.mips.large_got {
            self.push(Lui, &[reg], Imm::Address(Reloc::GotHi, place, 0));
            self.push(Addu, &[reg, reg, GP], Imm::None);
            self.push(Lw, &[reg, reg], Imm::Address(Reloc::GotLo, place, 0));
            self.add_offset(reg, reg, offset);
        } else {
            self.load_page(reg, place, 0);
            self.add_offset(reg, reg, offset);
        }
    }

    /// An access, or an `Addiu`, at `extra` bytes past a slot or past an offset from `base`.
    pub(super) fn memory(&mut self, opcode: Opcode, reg: Reg, base: Reg, imm: Imm, extra: i32) -> &mut Instr {
        match imm {
            Imm::Slot(slot, offset) => {
                let (base, start) = self.code.frame.locate(slot, self.framed);
                self.based(opcode, reg, base, start + offset + extra)
            }
            Imm::Int(offset) => self.based(opcode, reg, base, offset + extra),
            _ => self.push(opcode, &[reg, base], imm),
        }
    }

    /// A far offset goes through `$at`, and leaves room for the second word of a double.
    #[inline]
    pub(super) fn based(&mut self, opcode: Opcode, reg: Reg, base: Reg, offset: i32) -> &mut Instr {
        if is_short(offset.into()) && (opcode != Ldc1 && opcode != Sdc1 || offset < 0x7ffc) {
            return self.push(opcode, &[reg, base], Imm::Int(offset));
        }
        let low = offset as i16 as i32;
        self.load_int(AT, offset.wrapping_sub(low));
        self.push(Addu, &[AT, AT, base], Imm::None);
        self.push(opcode, &[reg, AT], Imm::Int(low))
    }

    /// An access to the part of the frame that no pointer reaches.
    pub fn frame_access(&mut self, opcode: Opcode, reg: Reg, base: Reg, offset: i32) {
        let instr = self.based(opcode, reg, base, offset);
        let set = if instr.reads.contains(MEMORY) { &mut instr.reads } else { &mut instr.writes };
        *set = (*set - MEMORY) | FRAME;
    }
}
