//! Integer arithmetic, logic and shifts.

use super::{Select, zero};
use crate::codegen::lir::{self, Mem, Value};
use crate::codegen::mir::{Operand, Role};
use crate::target::mips::inst::Opcode::{self, *};
use crate::target::mips::inst::{Imm, Op, is_short};
use crate::target::mips::registers::ZERO;

/// The position and size of the one run of ones in `mask`.
pub(super) fn field(mask: u32) -> Option<(u8, u8)> {
    let (position, size) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && (mask >> position).trailing_ones() == size).then_some((position as u8, size as u8))
}

impl Select<'_, '_> {
    pub(super) fn arithmetic(&mut self, node: Value, left: Value, right: Value) {
        let op = self.func[node].op;
        if let Some(constant) = self.func.as_int(right)
            && self.with_constant(node, left, constant as i32)
        {
            return;
        }
        let opcode = match op {
            lir::Op::Add => Addu,
            lir::Op::Sub => Subu,
            lir::Op::Mul => Mul,
            lir::Op::And => And,
            lir::Op::Or => Or,
            _ => Xor,
        };
        self.simple(opcode, node);
    }

    fn immediate(&mut self, node: Value, opcode: Opcode, value: Value, imm: Imm) {
        let source = self.read(value);
        self.define(node, opcode, &[source], imm);
    }

    /// Selects `left op constant` if there is a better way than loading the constant.
    fn with_constant(&mut self, node: Value, left: Value, constant: i32) -> bool {
        let is_unsigned_short = u16::try_from(constant).is_ok();
        match self.func[node].op {
            lir::Op::Add if is_short(constant.into()) => self.immediate(node, Addiu, left, Imm::Int(constant)),
            lir::Op::Or if is_unsigned_short => self.immediate(node, Ori, left, Imm::Int(constant)),
            lir::Op::Xor if is_unsigned_short => self.immediate(node, Xori, left, Imm::Int(constant)),
            lir::Op::Xor if constant == -1 => {
                let sources = match self.func.as_binary(left, lir::Op::Or).filter(|_| self.cx.can_fold(left)) {
                    Some((a, b)) => [self.read(a), self.read(b)],
                    None => [self.read(left), zero()],
                };
                self.define(node, Nor, &sources, Imm::None);
            }
            lir::Op::And => return self.mask(node, left, constant as u32),
            lir::Op::Mul => return self.multiply(node, left, constant),
            _ => return false,
        }
        true
    }

    fn mask(&mut self, node: Value, value: Value, mask: u32) -> bool {
        let low_field = field(mask).filter(|&(position, _)| position == 0 && self.mips.is_r2());
        let shifted =
            [lir::Op::LShr, lir::Op::AShr].into_iter().find_map(|shift| self.func.as_binary_int(value, shift));
        match (low_field, shifted) {
            (Some((_, size)), Some((source, count))) if count + i64::from(size) <= 32 && self.cx.can_fold(value) => {
                self.immediate(node, Ext, source, Imm::Field(count as u8, size));
            }
            _ if mask <= 0xffff => self.immediate(node, Andi, value, Imm::Int(mask as i32)),
            (Some((_, size)), _) => self.immediate(node, Ext, value, Imm::Field(0, size)),
            // Clearing a field in place needs no constant, and no copy if nothing else wants the old value.
            _ if let Some((position, size)) = field(!mask).filter(|_| self.mips.is_r2() && self.cx.can_fold(value)) => {
                let old = Operand::read(self.cx.operand(self.mips, value));
                self.cx
                    .emit(Op::Real(Ins, Imm::Field(position, size)), &[Operand::new(Role::Tied(2), node), zero(), old]);
            }
            _ => return false,
        }
        true
    }

    /// x * (2^n ± 1) is a shift and an addition or subtraction.
    fn multiply(&mut self, node: Value, value: Value, factor: i32) -> bool {
        let forms = [(factor.wrapping_sub(1), Addu), (factor.wrapping_add(1), Subu)];
        let Some((power, opcode)) = forms.into_iter().find(|&(power, _)| power.count_ones() == 1) else { return false };
        let source = self.read(value);
        let shifted = self.compute(Sll, &[source], Imm::Int(power.trailing_zeros() as i32));
        self.define(node, opcode, &[shifted, source], Imm::None);
        true
    }

    pub(super) fn shift(&mut self, node: Value, value: Value, count: Value) {
        let (fixed, variable) = match self.func[node].op {
            lir::Op::Shl => (Sll, Sllv),
            lir::Op::LShr => (Srl, Srlv),
            lir::Op::AShr => (Sra, Srav),
            _ => (Rotr, Rotrv),
        };
        let Some(count) = self.func.as_int(count).map(|count| count as u8 & 31) else {
            return self.simple(variable, node);
        };
        let masked = self
            .func
            .as_binary_int(value, lir::Op::And)
            .filter(|_| fixed == Srl && self.mips.is_r2() && self.cx.can_fold(value));
        match masked.and_then(|(source, mask)| Some((source, field(mask as u32 >> count)?))) {
            Some((source, (0, size))) => self.immediate(node, Ext, source, Imm::Field(count, size)),
            _ => self.immediate(node, fixed, value, Imm::Int(count.into())),
        }
    }

    pub(super) fn sign_extend(&mut self, node: Value, value: Value, bits: u8) {
        match self.func[value].op {
            lir::Op::Load(mem) if 8 * mem.bytes == bits && self.cx.can_fold_load(value) => {
                self.load(node, Mem { signed: true, ..mem }, self.func.arg(value, 0));
            }
            _ if self.mips.is_r2() => self.simple(if bits == 8 { Seb } else { Seh }, node),
            _ => {
                let (source, spare) = (self.read(value), Imm::Int(32 - i32::from(bits)));
                let raised = self.compute(Sll, &[source], spare);
                self.define(node, Sra, &[raised], spare);
            }
        }
    }

    /// A multiplication or division whose two results arrive in LO and HI.
    pub(super) fn hi_lo(&mut self, node: Value, opcode: Opcode) {
        let [low, high] = [0, 1].map(|index| self.cx.use_count(node.result(index)) > 0);
        if !high && matches!(opcode, Mult | Multu) {
            return self.simple(Mul, node);
        }
        let result = |wanted: bool, index: usize| {
            if wanted { Operand::write(node.result(index)) } else { Operand::physical(Role::Def, ZERO) }
        };
        let (left, right) = (self.read(self.func.arg(node, 0)), self.read(self.func.arg(node, 1)));
        self.cx.emit(Op::HiLo(opcode), &[result(low, 0), result(high, 1), left, right]);
    }
}
