//! Reading and writing the processor's own state.

use super::{Select, zero};
use crate::codegen::lir::{FloatControl, StateOp, Value};
use crate::codegen::mir::{Operand, Role};
use crate::target::mips::Mips;
use crate::target::mips::abi::Fpu;
use crate::target::mips::inst::Opcode::*;
use crate::target::mips::inst::{Imm, Op};
use crate::target::mips::registers::*;

impl Mips {
    pub(in crate::target::mips) fn has_state(&self, op: StateOp) -> bool {
        match op {
            StateOp::ReadRegister(reg) | StateOp::WriteRegister(reg) => {
                matches!(reg, K0 | K1 | GP | SP) || (CALLEE_SAVED & INTEGERS).contains(reg)
            }
            _ if self.dialect.is_simulator() => false,
            StateOp::ThreadPointer => true,
            StateOp::Cycles => self.is_r2(),
            StateOp::Save(control) | StateOp::Restore(control) => {
                control == FloatControl::Fcsr && self.abi.fpu != Fpu::None
            }
            StateOp::AtomicTest { .. } => false,
        }
    }
}

impl Select<'_, '_> {
    pub(super) fn state(&mut self, node: Value, op: StateOp) {
        let args = self.func.args(node);
        match op {
            StateOp::ThreadPointer => self.effect(Rdhwr, &[Operand::write(node).within(V1)]),
            // The counter has only 32 bits.
            StateOp::Cycles => {
                self.effect(RdhwrCycles, &[Operand::write(node).within(V1)]);
                self.define(node.result(1), Move, &[zero()], Imm::None);
            }
            StateOp::ReadRegister(reg) => self.define(node, Move, &[Operand::physical(Role::Use, reg)], Imm::None),
            StateOp::WriteRegister(reg) => {
                let value = self.read(args[0]);
                self.effect(Move, &[Operand::physical(Role::Def, reg), value]);
            }
            StateOp::Save(_) => {
                let (address, control) = (self.read(args[0]), self.compute(Cfc1, &[], Imm::None));
                self.cx.emit(Op::Real(Sw, Imm::Int(0)), &[control, address]);
            }
            StateOp::Restore(_) => {
                let address = self.read(args[0]);
                let control = self.compute(Lw, &[address], Imm::Int(0));
                self.effect(Ctc1, &[control]);
            }
            StateOp::AtomicTest { .. } => unreachable!("{op:?} is not legal"),
        }
    }
}
