//! What BMI and BMI2 do for ordinary integer code: shifts by any register, and masks made in one instruction.

use smallvec::smallvec;

use super::*;

impl Select<'_, '_> {
    /// Selects a bitwise operation or a shift as one of their instructions, if the processor has one for it.
    #[inline]
    pub(super) fn with_bmi(&mut self, node: Value) -> bool {
        let features = self.x86.features();
        let found = (features.has(Has::BMI2).then(|| self.bmi2_form(node)).flatten())
            .or_else(|| features.has(Has::BMI).then(|| self.bmi_form(node)).flatten());
        found.map(|(opcode, sources)| self.simd((opcode, self.size(node)), node.into(), &sources)).is_some()
    }

    /// The operands of a commutative `node` in both orders, where the second has no other use.
    fn orders(&self, node: Value) -> impl Iterator<Item = (Value, Value)> {
        let (left, right) = self.pair(node);
        [(left, right), (right, left)].into_iter().filter(|&(_, second)| self.cx.can_fold(second))
    }

    fn bmi_form(&self, node: Value) -> Option<(Opcode, SmallVec<[Source; 2]>)> {
        let (func, op) = (self.func, self.func[node].op);
        self.orders(node).find_map(|(value, other)| {
            let is_less_one = func.as_binary_int(other, Op::Add) == Some((value, -1));
            let is_negation =
                func.as_binary(other, Op::Sub).is_some_and(|(zero, x)| func.as_int(zero) == Some(0) && x == value);
            let opcode = match (op, func.as_binary_int(other, Op::Xor)) {
                (Op::And, Some((inverted, -1))) if func.as_int(value).is_none() => {
                    return Some((Opcode::AndnInt, smallvec![inverted.into(), value.into()]));
                }
                (Op::And, _) if is_less_one => Opcode::Blsr,
                (Op::And, _) if is_negation => Opcode::Blsi,
                (Op::Xor, _) if is_less_one => Opcode::Blsmsk,
                _ => return None,
            };
            Some((opcode, smallvec![value.into()]))
        })
    }

    fn bmi2_form(&mut self, node: Value) -> Option<(Opcode, SmallVec<[Source; 2]>)> {
        let (value, count) = self.pair(node);
        let opcode = match (self.func[node].op, self.func.as_int(count)) {
            (Op::RotateRight, Some(count)) => {
                let count = count as u32 % self.ty(node).bits();
                return Some((Opcode::Rorx, smallvec![value.into(), Source::Immediate(count as i32)]));
            }
            (Op::Shl, None) => Opcode::Shlx,
            (Op::LShr, None) => Opcode::Shrx,
            (Op::AShr, None) => Opcode::Sarx,
            (Op::And, None) => {
                let (value, count) = self.orders(node).find_map(|(value, mask)| Some((value, self.low_bits(mask)?)))?;
                return Some((Opcode::Bzhi, smallvec![value.into(), self.modulo_width(count, self.ty(node))]));
            }
            _ => return None,
        };
        Some((opcode, smallvec![value.into(), count.into()]))
    }

    /// `n`, if `mask` is `(1 << n) - 1` or `!(-1 << n)`.
    fn low_bits(&self, mask: Value) -> Option<Value> {
        [(Op::Add, 1), (Op::Xor, -1)].into_iter().find_map(|(op, shifted)| {
            let (shift, _) = self.func.as_binary_int(mask, op).filter(|&(_, constant)| constant == -1)?;
            let (base, count) = self.func.as_binary(shift, Op::Shl).filter(|_| self.cx.can_fold(shift))?;
            (self.func.as_int(base) == Some(shifted)).then_some(count)
        })
    }

    /// A shift takes its count modulo the width, and `bzhi` does not.
    fn modulo_width(&mut self, count: Value, ty: Ty) -> Source {
        if self.func[count].known.ones & 0xff < ty.bits().into() {
            return count.into();
        }
        let count = self.register(count);
        Source::Register(self.updated(Opcode::And, Ty::I32, count, Input::Immediate(ty.bits() as i32 - 1)))
    }

    /// An unsigned `MulWide`, into any two registers.
    pub(super) fn flagless_product(&mut self, node: Value) {
        let size = self.size(node);
        let (left, right) = self.memory_last(self.pair(node), size);
        let (left, right) = if self.func.as_int(right).is_some() { (right, left) } else { (left, right) };
        let operands =
            [Operand::write(node), Operand::write(node.result(1)), Operand::read(self.register(left)).within(DX)];
        let inputs = [self.source(right, size), Input::Leading(0, size), Input::Leading(1, size)];
        self.plain(Opcode::Mulx, size, &operands, &inputs);
    }
}
