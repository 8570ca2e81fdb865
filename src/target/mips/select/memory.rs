//! Loads, stores, atomics and jump tables.

use smallvec::SmallVec;

use super::Select;
use crate::codegen::Dialect;
use crate::codegen::lir::{self, Mem, Ty, Value};
use crate::codegen::mir::{Operand, Role};
use crate::target::mips::inst::Opcode::{self, *};
use crate::target::mips::inst::{Imm, Op, Place, Reloc, is_near_gp, is_short};
use crate::target::mips::registers::GP;

impl Select<'_, '_> {
    fn page(&mut self, place: Place, offset: i32) -> Operand {
        Operand::read(self.cx.constant(Op::Page(place, offset), Ty::I32, 1))
    }

    /// Whether the assembler has `%hi` and `%lo`.
    fn splits_addresses(&self) -> bool {
        self.mips.dialect == Dialect::Gnu
    }

    /// The base register, unless a slot implies it, and the offset.
    fn base_and_offset(&mut self, address: Value, mem: Mem) -> (Option<Operand>, Imm) {
        let (base, offset) = match self.func[address].op {
            lir::Op::Slot(slot, offset) => return (None, Imm::Slot(slot, offset + mem.offset)),
            lir::Op::Address(sym, offset)
                if is_near_gp(self.cx.symbols, sym, offset.wrapping_add(mem.offset)) && mem.is_aligned() =>
            {
                let address = Imm::Address(Reloc::GpRel, Place::Symbol(sym), offset.wrapping_add(mem.offset));
                return (Some(Operand::physical(Role::Use, GP)), address);
            }
            lir::Op::Address(sym, offset) if self.is_paged(sym) && mem.is_aligned() && self.splits_addresses() => {
                let (place, offset) = (Place::Symbol(sym), offset.wrapping_add(mem.offset));
                return (Some(self.page(place, offset)), Imm::Address(Reloc::Lo, place, offset));
            }
            lir::Op::Address(sym, offset) => (Operand::read(self.address(sym, 0)), offset.wrapping_add(mem.offset)),
            _ => (self.read(address), mem.offset),
        };
        let reach = if mem.is_aligned() { 0 } else { 3 };
        if is_short(offset.into()) && is_short(i64::from(offset) + reach + i64::from(mem.bytes & 8) / 2) {
            return (Some(base), Imm::Int(offset));
        }
        let low = if offset as i16 > 0x7ff8 { 0 } else { (offset as i16).into() };
        let high = self.int(offset.wrapping_sub(low));
        (Some(self.compute(Addu, &[base, high], Imm::None)), Imm::Int(low))
    }

    /// The two registers of an address that a float access can add itself.
    fn indexed(&mut self, ty: Ty, address: Value, mem: Mem) -> Option<[Operand; 2]> {
        let is_possible = ty.is_float() && mem.offset == 0 && !mem.volatile && self.mips.is_r2();
        let is_here = self.func[address].block == self.cx.block && self.cx.use_count(address) <= 2;
        let (base, index) = self.func.as_binary(address, lir::Op::Add).filter(|_| is_possible && is_here)?;
        Some([self.read(index), self.read(base)])
    }

    pub(super) fn load(&mut self, node: Value, mem: Mem, address: Value) {
        let ty = self.func[node].ty;
        if let Some(sources) = self.indexed(ty, address, mem) {
            return self.define(node, if ty == Ty::F32 { Lwxc1 } else { Ldxc1 }, &sources, Imm::None);
        }
        let opcode = match (ty, mem.bytes, mem.signed) {
            (Ty::F32, ..) => Lwc1,
            (Ty::F64, ..) => Ldc1,
            (_, 1, true) => Lb,
            (_, 1, false) => Lbu,
            (_, 2, true) => Lh,
            (_, 2, false) => Lhu,
            _ => Lw,
        };
        let (base, offset) = self.base_and_offset(address, mem);
        match mem.is_aligned() {
            true if mem.volatile => self.access(Op::Volatile(opcode, offset), Operand::write(node), base),
            true => self.access(Op::Real(opcode, offset), Operand::write(node), base),
            false => self.access(Op::LoadUnaligned(offset), Operand::new(Role::EarlyDef, node), base),
        }
    }

    fn access(&mut self, op: Op, data: Operand, base: Option<Operand>) {
        self.cx.emit(op, &[data, base.unwrap_or(data)][..=usize::from(base.is_some())]);
    }

    pub(super) fn store(&mut self, mem: Mem, value: Value, address: Value) {
        let (ty, data) = match self.func[value].op {
            lir::Op::Float(bits) if mem.bytes == 4 => (Ty::I32, self.int(bits as i32)),
            _ => (self.func[value].ty, self.read(value)),
        };
        if let Some([index, base]) = self.indexed(ty, address, mem) {
            return self.effect(if ty == Ty::F32 { Swxc1 } else { Sdxc1 }, &[data, index, base]);
        }
        let opcode: Opcode = match (ty, mem.bytes) {
            (Ty::F32, _) => Swc1,
            (Ty::F64, _) => Sdc1,
            (_, 1) => Sb,
            (_, 2) => Sh,
            _ => Sw,
        };
        let (base, offset) = self.base_and_offset(address, mem);
        self.access(if mem.is_aligned() { Op::Real(opcode, offset) } else { Op::StoreUnaligned(offset) }, data, base);
    }

    /// The loop reads its sources again after it has loaded the old value.
    pub(super) fn atomic(&mut self, node: Value, op: Op) {
        let mut operands: SmallVec<[Operand; 4]> = SmallVec::from_elem(Operand::new(Role::EarlyDef, node), 1);
        operands.extend(self.func.args(node).iter().map(|&arg| self.read(arg)));
        self.cx.emit(op, &operands);
    }

    pub(super) fn jump_table(&mut self, number: u32, index: Value) {
        let (table, index) = (Place::Table(number), self.read(index));
        let (base, offset) = match self.splits_addresses() {
            true => (self.page(table, 0), Imm::Address(Reloc::Lo, table, 0)),
            false => (Operand::read(self.cx.constant(Op::Address(table, 0), Ty::I32, 2)), Imm::Int(0)),
        };
        let scaled = self.compute(Sll, &[index], Imm::Int(2));
        let entry = self.compute(Addu, &[scaled, base], Imm::None);
        let mut target = self.compute(Lw, &[entry], offset);
        if self.mips.pic {
            target = self.compute(Addu, &[target, Operand::physical(Role::Use, GP)], Imm::None);
        }
        self.effect(Jr, &[target]);
    }
}
