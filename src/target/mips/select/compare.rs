//! Comparisons: as values, and folded into branches and conditional moves.

use super::integer::field;
use super::{Select, zero};
use crate::codegen::lir::{self, Ty, Value};
use crate::codegen::mir::{Operand, Role, VReg};
use crate::ir::IntPredicate::{self, *};
use crate::target::mips::inst::Opcode::{self, Addiu, Beq, Bgez, Bgtz, Blez, Bltz, Bne, Slti, Sltiu, Sltu, Xor, Xori};
use crate::target::mips::inst::{Imm, Op, is_short};

/// An instruction that is yet to be emitted.
struct Pending {
    opcode: Opcode,
    sources: [Operand; 2],
    imm: Imm,
}

impl Select<'_, '_> {
    fn finish(&mut self, result: VReg, pending: Pending) -> Operand {
        let count = if pending.imm == Imm::None { 2 } else { 1 };
        self.define(result, pending.opcode, &pending.sources[..count], pending.imm);
        Operand::read(result)
    }

    /// The one instruction that decides an ordering, and whether its result is the answer or the opposite.
    fn ordering(&mut self, predicate: IntPredicate, left: Value, right: Value) -> (Pending, bool) {
        let (register, immediate) = if predicate.is_signed() { (Opcode::Slt, Slti) } else { (Sltu, Sltiu) };
        let (left, right) = if matches!(predicate, Sgt | Ugt | Sle | Ule) { (right, left) } else { (left, right) };
        let pending = match self.func.as_int(right).filter(|&constant| is_short(constant)) {
            Some(constant) => {
                Pending { opcode: immediate, sources: [self.read(left), zero()], imm: Imm::Int(constant as i32) }
            }
            None => Pending { opcode: register, sources: [self.read(left), self.read(right)], imm: Imm::None },
        };
        (pending, matches!(predicate, Slt | Ult | Sgt | Ugt))
    }

    /// A register that is zero exactly when `value` is, which may take less to compute than `value`.
    fn zero_like(&mut self, value: Value) -> Operand {
        let masked = self
            .func
            .as_binary_int(value, lir::Op::And)
            .filter(|&(_, mask)| mask as u32 > 0xffff && self.cx.can_fold(value));
        let (opcode, source, imm) = match masked.and_then(|(source, mask)| Some((source, field(mask as u32)?))) {
            Some((source, (position, size))) if position + size == 32 => {
                (Opcode::Srl, source, Imm::Int(position.into()))
            }
            Some((source, (position, size))) if self.mips.is_r2() => (Opcode::Ext, source, Imm::Field(position, size)),
            _ => return self.read(value),
        };
        let source = self.read(source);
        self.compute(opcode, &[source], imm)
    }

    /// A register that is zero exactly when the two are equal.
    fn difference(&mut self, left: Value, right: Value) -> Operand {
        let constant = self.func.as_int(right);
        if constant == Some(0) {
            return self.zero_like(left);
        }
        let first = self.read(left);
        match constant {
            Some(constant @ 1..=0xffff) => self.compute(Xori, &[first], Imm::Int(constant as i32)),
            Some(constant) if is_short(-constant) => self.compute(Addiu, &[first], Imm::Int(-constant as i32)),
            _ => {
                let second = self.read(right);
                self.compute(Xor, &[first, second], Imm::None)
            }
        }
    }

    /// A comparison as 0 or 1.
    pub(super) fn condition(&mut self, node: Value) {
        let (left, right) = (self.func.arg(node, 0), self.func.arg(node, 1));
        match self.func[node].op {
            lir::Op::Cmp(Eq) => {
                let difference = self.difference(left, right);
                self.define(node, Sltiu, &[difference], Imm::Int(1));
            }
            lir::Op::Cmp(Ne) => {
                let difference = self.difference(left, right);
                self.define(node, Sltu, &[zero(), difference], Imm::None);
            }
            // x >= 1 is 0 < x.
            lir::Op::Cmp(Sge) if self.func.as_int(right) == Some(1) => {
                let value = self.read(left);
                self.define(node, Opcode::Slt, &[zero(), value], Imm::None);
            }
            lir::Op::Cmp(predicate) => match self.ordering(predicate, left, right) {
                (pending, true) => _ = self.finish(node.into(), pending),
                (pending, false) => {
                    let temp = self.cx.temp(Ty::I32);
                    let opposite = self.finish(temp, pending);
                    self.define(node, Xori, &[opposite], Imm::Int(1));
                }
            },
            _ => {
                let one = self.int(1);
                self.float_move(node, node, false, zero(), one);
            }
        }
    }

    /// The parts of `condition`, if it is an integer comparison that is best repeated at this use.
    fn foldable(&self, condition: Value) -> Option<(IntPredicate, Value, Value)> {
        let lir::Op::Cmp(predicate) = self.func[condition].op else { return None };
        let (left, right) = (self.func.arg(condition, 0), self.func.arg(condition, 1));
        let is_free = self.func.as_int(right) == Some(0);
        let is_here = self.cx.flow.loop_of(self.func[condition].block) == self.cx.flow.loop_of(self.cx.block);
        let is_one_instruction = matches!(predicate, Slt | Ult | Sgt | Ugt);
        let is_near =
            self.func[condition].block == self.cx.block && !is_one_instruction && self.cx.use_count(condition) <= 2;
        (is_free || is_here && self.cx.use_count(condition) == 1 || is_near).then_some((predicate, left, right))
    }

    /// A register, and whether it is nonzero or zero when `condition` holds.
    fn test(&mut self, condition: Value) -> (Operand, bool) {
        match self.foldable(condition) {
            Some((predicate @ (Eq | Ne), left, right)) => (self.difference(left, right), predicate == Ne),
            Some((predicate, left, right)) => {
                let ((pending, sense), temp) = (self.ordering(predicate, left, right), self.cx.temp(Ty::I32));
                (self.finish(temp, pending), sense)
            }
            None => (self.read(condition), true),
        }
    }

    pub(super) fn branch(&mut self, condition: Value) {
        if matches!(self.func[condition].op, lir::Op::FCmp(_)) && self.cx.can_fold(condition) {
            return self.float_branch(condition);
        }
        let (opcode, operands) = match self
            .foldable(condition)
            .map(|(predicate, left, right)| (predicate, left, right, self.func.as_int(right)))
        {
            Some((predicate @ (Eq | Ne), left, right, constant)) => {
                let first = if constant == Some(0) { self.zero_like(left) } else { self.read(left) };
                (if predicate == Eq { Beq } else { Bne }, [first, self.read(right)])
            }
            Some((Slt, left, _, Some(0))) => (Bltz, [self.read(left), zero()]),
            Some((Sge, left, _, Some(0))) => (Bgez, [self.read(left), zero()]),
            Some((Slt, left, _, Some(1))) => (Blez, [self.read(left), zero()]),
            Some((Sge, left, _, Some(1))) => (Bgtz, [self.read(left), zero()]),
            _ => {
                let (tested, sense) = self.test(condition);
                (if sense { Bne } else { Beq }, [tested, zero()])
            }
        };
        self.effect(opcode, &operands);
    }

    pub(super) fn conditional_move(&mut self, node: Value, condition: Value, if_true: Value, if_false: Value) {
        // The kept side is overwritten, so it should be one that nothing else needs. Zero is free on the other side.
        let merit = |value: Value| match self.func[value].op {
            lir::Op::Int(0) => 0,
            lir::Op::Param if self.cx.use_count(value) <= 2 => 4,
            op if op.is_floating() => 2,
            _ if self.cx.can_fold(value) => 3,
            _ => 1,
        };
        let moves_if = merit(if_false) >= merit(if_true);
        let (moved, kept) = if moves_if { (if_true, if_false) } else { (if_false, if_true) };
        let (moved, kept) = (self.read(moved), Operand::read(self.cx.operand(self.mips, kept)));
        if matches!(self.func[condition].op, lir::Op::FCmp(_)) && self.cx.can_fold(condition) {
            return self.float_move(node, condition, moves_if, moved, kept);
        }
        let (tested, sense) = self.test(condition);
        let (if_nonzero, if_zero) = match self.func[node].ty {
            Ty::F32 => (Opcode::MovnS, Opcode::MovzS),
            Ty::F64 => (Opcode::MovnD, Opcode::MovzD),
            _ => (Opcode::Movn, Opcode::Movz),
        };
        let op = Op::Real(if sense == moves_if { if_nonzero } else { if_zero }, Imm::None);
        self.cx.emit(op, &[Operand::new(Role::Tied(3), node), moved, tested, kept]);
    }
}
