//! Reading and writing the processor's own state.

use super::*;
use crate::codegen::Isa;
use crate::codegen::lir::{FloatControl, StateOp};
use crate::ir::RmwOp;
use crate::target::x86::features::Level;

impl X86 {
    pub(in crate::target::x86) fn has_state(&self, op: StateOp) -> bool {
        match op {
            StateOp::ThreadPointer | StateOp::Cycles => true,
            // Some instruction or convention has a fixed use for each of the others.
            StateOp::ReadRegister(reg) | StateOp::WriteRegister(reg) => {
                matches!(reg, SP | BP) || (12..16).contains(&reg.0)
            }
            StateOp::Save(control) | StateOp::Restore(control) => match control {
                FloatControl::X87Word | FloatControl::X87Environment => self.features().has_x87(),
                FloatControl::Mxcsr => self.features().level() >= Level::Sse,
                FloatControl::Fcsr => false,
            },
            StateOp::AtomicTest { op, bytes, .. } => self.is_legal(Op::AtomicRmw(op, bytes), Ty::None),
        }
    }
}

/// The instructions that store a control register, and that load it.
fn transfers(control: FloatControl) -> [Opcode; 2] {
    match control {
        FloatControl::X87Word => [Opcode::Fnstcw, Opcode::Fldcw],
        FloatControl::X87Environment => [Opcode::Fnstenv, Opcode::Fldenv],
        FloatControl::Mxcsr => [Opcode::Stmxcsr, Opcode::Ldmxcsr],
        FloatControl::Fcsr => unreachable!("{control:?} is not legal"),
    }
}

impl Select<'_, '_> {
    pub(super) fn state(&mut self, node: Value, op: StateOp) {
        let (args, word) = (self.func.args(node), Size::of(self.x86.word));
        match op {
            StateOp::ThreadPointer => {
                self.define(Opcode::Mov, word, node.into(), Input::Memory(Address::at(Anchor::Thread, 0)))
            }
            StateOp::Cycles => {
                let halves = [Operand::write(node).within(AX), Operand::write(node.result(1)).within(DX)];
                self.plain(Opcode::Rdtsc, Size::Bare, &halves, &[]);
            }
            StateOp::ReadRegister(reg) => {
                self.define(Opcode::Mov, word, node.into(), Input::Register(Operand::physical(Role::Use, reg), word))
            }
            StateOp::WriteRegister(reg) => {
                let inputs = [self.read(args[0], word), Input::Leading(0, word)];
                self.plain(Opcode::Mov, word, &[Operand::physical(Role::Def, reg)], &inputs);
            }
            StateOp::Save(control) | StateOp::Restore(control) => {
                let place = Input::Memory(self.address(args[0], 0));
                self.plain(transfers(control)[usize::from(op == StateOp::Restore(control))], Size::Bare, &[], &[place]);
            }
            StateOp::AtomicTest { op, bytes, condition } => {
                let opcode = match op {
                    RmwOp::Add => Opcode::LockAdd,
                    RmwOp::Sub => Opcode::LockSub,
                    RmwOp::And => Opcode::LockAnd,
                    RmwOp::Or => Opcode::LockOr,
                    _ => Opcode::LockXor,
                };
                let size = Size::of_bytes(bytes);
                let inputs = [self.read_or_immediate(args[1], size), Input::Memory(self.address(args[0], 0))];
                self.plain(opcode, size, &[], &inputs);
                self.set(node.into(), Cond::ALL[usize::from(condition)]);
            }
        }
    }
}
