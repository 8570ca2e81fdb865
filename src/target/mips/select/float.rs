//! Float arithmetic, conversions and comparisons.

use super::Select;
use crate::codegen::lir::{self, Ty, Value};
use crate::codegen::mir::{Operand, Role};
use crate::ir::FloatPredicate;
use crate::target::mips::Cpu;
use crate::target::mips::inst::Opcode::{self, *};
use crate::target::mips::inst::{Imm, Op};

fn by_format(ty: Ty, single: Opcode, double: Opcode) -> Opcode {
    if ty == Ty::F32 { single } else { double }
}

impl Select<'_, '_> {
    pub(super) fn float_arithmetic(&mut self, node: Value) {
        let lir::Node { op, ty, .. } = self.func[node];
        // `madd` and `msub` round the product, so they give what the two separate operations give.
        for side in 0..[lir::Op::FSub, lir::Op::FAdd].iter().position(|&fused| fused == op).map_or(0, |index| index + 1)
        {
            let product = self.func.arg(node, side);
            if let Some((a, b)) = self
                .func
                .as_binary(product, lir::Op::FMul)
                .filter(|_| self.mips.is_r2() && self.mips.has_madd && self.cx.can_fold(product))
            {
                let sources = [self.func.arg(node, 1 - side), a, b].map(|value| self.read(value));
                let opcode =
                    if op == lir::Op::FAdd { by_format(ty, MaddS, MaddD) } else { by_format(ty, MsubS, MsubD) };
                return self.define(node, opcode, &sources, Imm::None);
            }
        }
        let opcode = match op {
            lir::Op::FAdd => by_format(ty, AddS, AddD),
            lir::Op::FSub => by_format(ty, SubS, SubD),
            lir::Op::FMul => by_format(ty, MulS, MulD),
            lir::Op::FDiv => by_format(ty, DivS, DivD),
            _ => by_format(ty, SqrtS, SqrtD),
        };
        self.simple(opcode, node);
    }

    pub(super) fn convert(&mut self, node: Value) {
        let (lir::Node { op, ty, .. }, source) = (self.func[node], self.func.arg(node, 0));
        let (first, second) = match op {
            lir::Op::FConvert => return self.simple(by_format(ty, CvtSD, CvtDS), node),
            lir::Op::Bitcast => return self.simple(if ty == Ty::F32 { Mtc1 } else { Mfc1 }, node),
            lir::Op::DoubleHalf { high } => return self.simple(if high { Mfhc1 } else { Mfc1 }, node),
            lir::Op::IntToFloat => (Mtc1, by_format(ty, CvtSW, CvtDW)),
            lir::Op::FloatToInt => (by_format(self.func[source].ty, TruncWS, TruncWD), Mfc1),
            _ => {
                let (low, high) = (self.read(source), self.read(self.func.arg(node, 1)));
                self.cx.emit(Op::MakeDouble, &[Operand::write(node), low, high]);
                return;
            }
        };
        // The integer passes through a float register.
        let (source, word) = (self.read(source), self.cx.temp(Ty::F32));
        if op == lir::Op::FloatToInt && self.mips.cpu == Cpu::Mips1 {
            // It has no `trunc`, and needs a register to keep the rounding mode in.
            let scratch = Operand::new(Role::EarlyDef, self.cx.temp(Ty::I32));
            self.define(word, first, &[source, scratch], Imm::None);
        } else {
            self.define(word, first, &[source], Imm::None);
        }
        self.define(node, second, &[Operand::read(word)], Imm::None);
    }

    /// The operation that compares and then does `if_set` or `if_clear`, whichever acts when `compare` is `wanted`.
    fn compared(&mut self, compare: Value, wanted: bool, if_set: Opcode, if_clear: Opcode) -> (Op, [Operand; 2]) {
        let lir::Op::FCmp(predicate) = self.func[compare].op else { unreachable!("only a float comparison is passed") };
        let (left, right) = (self.func.arg(compare, 0), self.func.arg(compare, 1));
        // The hardware tests for any set of outcomes that leaves out `greater`. Ordered tests are the most portable.
        let (predicate, left, right) = match predicate {
            FloatPredicate::Ogt | FloatPredicate::Oge | FloatPredicate::Ult | FloatPredicate::Ule => {
                (predicate.swapped(), right, left)
            }
            _ => (predicate, left, right),
        };
        let is_direct = predicate as u8 & FloatPredicate::Ogt as u8 == 0;
        let condition = if is_direct { predicate } else { predicate.inverse() };
        let then = if is_direct == wanted { if_set } else { if_clear };
        (
            Op::Compared { compare: by_format(self.func[left].ty, CompareS, CompareD), condition, then },
            [self.read(left), self.read(right)],
        )
    }

    pub(super) fn float_branch(&mut self, compare: Value) {
        let (op, operands) = self.compared(compare, true, Bc1t, Bc1f);
        self.cx.emit(op, &operands);
    }

    /// `node` is `moved` if `compare` is `moves_if`, and `kept` otherwise.
    pub(super) fn float_move(&mut self, node: Value, compare: Value, moves_if: bool, moved: Operand, kept: Operand) {
        let (if_set, if_clear) = match self.func[node].ty {
            Ty::F32 => (MovtS, MovfS),
            Ty::F64 => (MovtD, MovfD),
            _ => (Movt, Movf),
        };
        let (op, [left, right]) = self.compared(compare, moves_if, if_set, if_clear);
        self.cx.emit(op, &[left, right, Operand::new(Role::Tied(4), node), moved, kept]);
    }
}
