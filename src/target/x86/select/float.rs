//! Scalar floats in SSE2 registers, and the x87 operations, which go from memory to memory.

use super::*;
use crate::analysis::Loops;
use crate::codegen::lir::{Rounding, X87Format, X87Op};
use crate::ir::FloatPredicate;

/// The x87 control word's bits for rounding toward zero.
const X87_TRUNCATE: i32 = 0xc00;

/// Whether to exchange the operands of an unordered compare, and what then holds if `predicate` does.
/// A NaN sets the zero, parity and carry flags together.
pub(super) fn unordered_test(predicate: FloatPredicate) -> (bool, Cond) {
    use FloatPredicate::*;
    let cond = match predicate {
        Oeq => Cond::EAndNp,
        Une => Cond::NeOrP,
        Ogt | Olt => Cond::A,
        Oge | Ole => Cond::Ae,
        Ult | Ugt => Cond::B,
        Ule | Uge => Cond::Be,
        One => Cond::Ne,
        Ueq => Cond::E,
        Ord => Cond::Np,
        Uno => Cond::P,
        False | True => unreachable!("constant comparisons are folded"),
    };
    (matches!(predicate, Olt | Ole | Ugt | Uge), cond)
}

/// Whether to exchange the operands of `cmpps` and its kin, and the immediate that then tests `predicate`.
fn mask_test(predicate: FloatPredicate) -> Option<(bool, i32)> {
    use FloatPredicate::*;
    let code = match predicate {
        Oeq => 0,
        Olt | Ogt => 1,
        Ole | Oge => 2,
        Uno => 3,
        Une => 4,
        Uge | Ule => 5,
        Ugt | Ult => 6,
        Ord => 7,
        One | Ueq | False | True => return None,
    };
    Some((matches!(predicate, Ogt | Oge | Ule | Ult), code))
}

impl Select<'_, '_> {
    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Cond {
        let ((swap, cond), size) = (unordered_test(predicate), self.size(left));
        let (left, right) = if swap { (right, left) } else { (left, right) };
        let inputs = [self.source(right, size), self.read(left, size)];
        self.plain(Opcode::Ucomi, size, &[], &inputs);
        cond
    }

    /// Makes `result` all ones in each lane where `predicate` holds, which [`mask_test`] must know.
    pub(super) fn compare_to_mask(
        &mut self,
        result: VReg,
        predicate: FloatPredicate,
        (left, right): (Value, Value),
        size: Size,
    ) {
        let (swap, code) = mask_test(predicate).expect("one instruction tests the predicate");
        let (left, right) = if swap { (right, left) } else { (left, right) };
        self.simd((Opcode::Cmp, size), result, &[left.into(), right.into(), Source::Immediate(code)]);
    }

    /// Selects between floats without a branch, if the condition compares floats of the same type.
    pub(super) fn select_float(&mut self, node: Value, condition: Value, if_true: Value, if_false: Value) -> bool {
        use FloatPredicate::*;
        let Op::FCmp(predicate) = self.func[condition].op else { return false };
        let (sides, ty) = (self.pair(condition), self.ty(node));
        if self.ty(sides.0) != ty || mask_test(predicate).is_none() || !self.repeats(condition) {
            return false;
        }
        // `min` is `a < b ? a : b` exactly, NaNs and zeros included.
        let ordered = if matches!(predicate, Uge | Ule) {
            (predicate.inverse(), if_false, if_true)
        } else {
            (predicate, if_true, if_false)
        };
        if let (predicate @ (Olt | Ogt), chosen, other) = ordered
            && (sides == (chosen, other) || sides == (other, chosen))
        {
            let is_min = (predicate == Olt) == (sides.0 == chosen);
            self.binary(if is_min { Opcode::Min } else { Opcode::Max }, node, chosen, other);
            return true;
        }
        let [mask, kept, other] = [(); 3].map(|()| self.cx.temp(ty));
        self.compare_to_mask(mask, predicate, sides, Size::of(ty));
        let (if_true, if_false) = (self.register(if_true), self.read(if_false, Size::Singles));
        self.update(Opcode::And, Size::Singles, kept, if_true, self.input(Role::Use, mask, Size::Singles));
        self.update(Opcode::Andn, Size::Singles, other, mask, if_false);
        self.update(Opcode::Or, Size::Singles, node.into(), kept, self.input(Role::Use, other, Size::Singles));
        true
    }

    pub(super) fn multiply_floats(&mut self, node: Value) {
        let two = Op::Float(if self.ty(node) == Ty::F32 { 2f32.to_bits().into() } else { 2f64.to_bits() });
        match self.pair(node) {
            (value, factor) | (factor, value) if self.func[factor].op == two => {
                let (value, size) = (self.register(value), self.size(node));
                self.update(Opcode::Add, size, node.into(), value, self.input(Role::Use, value, size));
            }
            _ => self.commutative(Opcode::Mul, node),
        }
    }

    pub(super) fn change_sign(&mut self, node: Value) {
        let ty = self.ty(node);
        let (lane, sign) = if ty == Ty::F32 || ty.lane_bytes() == 4 { (Size::Dword, 31) } else { (Size::Quad, 63) };
        let (opcode, shift) = if self.func[node].op == Op::FNeg { (Opcode::Xor, sign) } else { (Opcode::And, -1) };
        let mask = self.ones(lane, shift, ty.is_wide());
        let value = self.register(self.func.arg(node, 0));
        let mask = self.input(Role::Use, mask, Size::Singles);
        self.encoded(self.vex_for(ty), |this| this.update(opcode, Size::Singles, node.into(), value, mask));
    }

    pub(super) fn round(&mut self, node: Value, rounding: Rounding) {
        // The bit of 8 keeps it from raising the inexact exception.
        let mode = Source::Immediate(match rounding {
            Rounding::NearestEven => 8,
            Rounding::Down => 9,
            Rounding::Up => 10,
            Rounding::TowardZero => 11,
            Rounding::Current { signals } => {
                if signals {
                    4
                } else {
                    12
                }
            }
        });
        let (row, value) = ((Opcode::Round, self.size(node)), self.func.arg(node, 0));
        if self.ty(node).is_vector() {
            return self.simd(row, node.into(), &[value.into(), mode]);
        }
        let value = Source::Register(self.register(value));
        self.simd(row, node.into(), &[value, value, mode]);
    }

    pub(super) fn fused_multiply_add(&mut self, node: Value) {
        use Opcode::*;
        let [(mut a, negates_a), (mut b, negates_b), (c, subtracts)] = [0, 1, 2].map(|index| {
            let value = self.func.arg(node, index);
            if self.func[value].op == Op::FNeg { (self.func.arg(value, 0), true) } else { (value, false) }
        });
        let bytes = self.ty(node).bytes() as u8;
        // The destination is overwritten, so it is best one that nothing else needs.
        let is_spare = |value: Value| {
            let is_local = self.func[value].block == self.cx.block && !self.func[value].op.is_floating();
            is_local && self.cx.use_count(value) == 1 && self.memory_holding(value, bytes).is_none()
        };
        if self.memory_holding(a, bytes).is_some() || is_spare(b) && !is_spare(a) {
            (a, b) = (b, a);
        }
        let accumulates = is_spare(c) && self.cx.flow.loop_of(self.cx.block) != Loops::ROOT;
        let (opcodes, sources) =
            if accumulates || !is_spare(a) && (is_spare(c) || self.memory_holding(b, bytes).is_some()) {
                ([Fmadd231, Fmsub231, Fnmadd231, Fnmsub231], [c, a, b])
            } else {
                ([Fmadd213, Fmsub213, Fnmadd213, Fnmsub213], [a, b, c])
            };
        let opcode = opcodes[2 * usize::from(negates_a != negates_b) + usize::from(subtracts)];
        self.simd((opcode, self.size(node)), node.into(), &sources.map(Source::Value));
    }

    pub(super) fn convert(&mut self, node: Value) {
        let value = self.func.arg(node, 0);
        let (from, to) = (self.size(value), self.size(node));
        let (opcode, suffix) = match (from, to) {
            (Size::Single, Size::Double) => (Opcode::Cvtss2sd, Size::Bare),
            (Size::Double, Size::Single) => (Opcode::Cvtsd2ss, Size::Bare),
            (Size::Single, _) => (Opcode::Cvttss2si, Size::Bare),
            (Size::Double, _) => (Opcode::Cvttsd2si, Size::Bare),
            (_, Size::Single) => (Opcode::Cvtsi2ss, from),
            _ => (Opcode::Cvtsi2sd, from),
        };
        let source = self.source(value, from);
        self.plain(opcode, suffix, &[Operand::write(node)], &[source, Input::Leading(0, to)]);
    }

    pub(super) fn bitcast(&mut self, node: Value) {
        let (value, ty) = (self.func.arg(node, 0), self.ty(node));
        if ty.is_vector() {
            return self.alias(node, value);
        }
        match self.memory_operand(value, self.size(value)) {
            Some(address) => {
                self.define(Opcode::moving(Size::of(ty)), Size::of(ty), node.into(), Input::Memory(address))
            }
            None => {
                let source = self.register(value);
                self.cross(node.into(), source, ty.bytes());
            }
        }
    }

    /// Moves 4 or 8 bytes between an integer register and the low end of an `xmm` one.
    pub(super) fn cross(&mut self, result: VReg, source: VReg, bytes: u32) {
        let (suffix, size) = if bytes == 8 { (Size::Quad, Size::Quad) } else { (Size::Dword, Size::Long) };
        let inputs = [self.input(Role::Use, source, size), Input::Leading(0, size)];
        self.plain(Opcode::Movx, suffix, &[Operand::write(result)], &inputs);
    }

    pub(super) fn make_double(&mut self, node: Value) {
        let (low, high) = self.pair(node);
        let (low, high) = (self.in_low_lane(low), self.in_low_lane(high));
        self.update(Opcode::Punpckldq, Size::Bare, node.into(), low, self.input(Role::Use, high, Size::Bare));
    }

    fn x87_access(&mut self, opcode: Opcode, address: Value) {
        let address = self.address(address, 0);
        self.plain(opcode, Size::Bare, &[], &[Input::Memory(address)]);
    }

    pub(super) fn x87(&mut self, node: Value, op: X87Op) {
        let args = self.func.args(node);
        let (opcode, format) = match op {
            X87Op::Convert { from, to } => {
                self.x87_access(Opcode::x87_load(from), args[1]);
                return match to {
                    X87Format::I64 => self.x87_truncate(args[0]),
                    _ => self.x87_access(Opcode::x87_store(to), args[0]),
                };
            }
            X87Op::Compare(format, predicate) => {
                let (swap, cond) = unordered_test(predicate);
                self.x87_access(Opcode::x87_load(format), args[usize::from(!swap)]);
                self.x87_access(Opcode::x87_load(format), args[usize::from(swap)]);
                self.x87_compare();
                return self.set(node.into(), cond);
            }
            X87Op::Add(format) => (Opcode::Faddp, format),
            X87Op::Sub(format) => (Opcode::Fsubp, format),
            X87Op::Mul(format) => (Opcode::Fmulp, format),
            X87Op::Div(format) => (Opcode::Fdivp, format),
            X87Op::Sqrt(format) => (Opcode::Fsqrt, format),
        };
        // In AT&T syntax the left operand of `fsubp` and `fdivp` is the top of the stack.
        args[1..].iter().rev().for_each(|&operand| self.x87_access(Opcode::x87_load(format), operand));
        self.bare(opcode);
        self.x87_access(Opcode::x87_store(format), args[0]);
    }

    /// Pops two numbers, and sets the flags as an unordered compare of the top one with the other does.
    fn x87_compare(&mut self) {
        if self.x86.is_64_bit() || self.x86.features().has(Has::CMOV) {
            self.bare(Opcode::Fucomip);
            return self.bare(Opcode::FstpTop);
        }
        let status = self.cx.temp(Ty::I32);
        self.bare(Opcode::Fucompp);
        self.plain(Opcode::Fnstsw, Size::Bare, &[Operand::write(status).within(AX)], &[Input::Leading(0, Size::Word)]);
        self.plain(Opcode::Sahf, Size::Bare, &[Operand::read(status).within(AX)], &[]);
    }

    /// Pops an integer, rounded toward zero. The control word can only be set from memory, so it passes through the
    /// place of the result.
    fn x87_truncate(&mut self, result: Value) {
        let place = Input::Memory(self.address(result, 0));
        let (control, low) = (self.cx.temp(Ty::I32), self.cx.temp(Ty::I32));
        self.plain(Opcode::Fnstcw, Size::Bare, &[], &[place]);
        self.define(Opcode::Movzw, Size::Long, control, place);
        self.plain(Opcode::Or, Size::Word, &[], &[Input::Immediate(X87_TRUNCATE), place]);
        self.plain(Opcode::Fldcw, Size::Bare, &[], &[place]);
        self.plain(Opcode::Fistpll, Size::Bare, &[], &[place]);
        self.define(Opcode::Mov, Size::Long, low, place);
        self.plain(Opcode::Mov, Size::Long, &[], &[self.input(Role::Use, control, Size::Long), place]);
        self.plain(Opcode::Fldcw, Size::Bare, &[], &[place]);
        self.plain(Opcode::Mov, Size::Long, &[], &[self.input(Role::Use, low, Size::Long), place]);
    }
}
