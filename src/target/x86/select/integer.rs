//! Integer arithmetic, shifts, bit counts and extensions.

use super::address::{Purpose, Terms};
use super::*;

/// How far back through block parameters to look for what made a value.
const MAX_PARAM_DEPTH: u32 = 2;
const MAX_PARAM_EDGES: usize = 6;

impl Select<'_, '_> {
    pub(super) fn add(&mut self, node: Value) {
        let size = self.size(node);
        let (left, right) = self.memory_last(self.pair(node), size);
        if self.is_in_memory(right, size) {
            return self.binary(Opcode::Add, node, left, right);
        }
        if self.add_carry(Opcode::Adc, node, left, right) || self.add_carry(Opcode::Adc, node, right, left) {
            return;
        }
        let terms = self.with_sum(Terms::default(), (left, right), Purpose::Arithmetic, 0);
        match terms.expect("an empty sum has room for two registers") {
            Terms { base: Some(left), index: Some((right, 1)), offset: 0 }
                if ![left, right].iter().any(|&term| matches!(self.func[term].op, Op::Slot(..) | Op::Address(..))) =>
            {
                let (left, right) = (self.register(left), self.register(right));
                let operands =
                    [Operand::new(Role::DefNear(1), node), Operand::read(left), Operand::new(Role::UseOrSlot, right)];
                self.cx.emit(Instruction::Sum(size), &operands);
            }
            terms => {
                let address = self.resolve(terms);
                self.lea(node.into(), size, address);
            }
        }
    }

    fn lea(&mut self, result: VReg, size: Size, address: Address) {
        let role = if address.operands().next().is_some() { Role::DefNear(1) } else { Role::Def };
        self.plain(
            Opcode::Lea,
            size,
            &[Operand::new(role, result)],
            &[Input::Memory(address), Input::Leading(0, size)],
        );
    }

    pub(super) fn sub(&mut self, node: Value) {
        let (left, right) = self.pair(node);
        match self.func.as_int(left) {
            Some(0) => self.in_place(Opcode::Neg, node, right),
            Some(-1) => self.in_place(Opcode::Not, node, right),
            Some(constant) if self.highest_bit(node, right, constant) => {}
            _ if self.add_carry(Opcode::Sbb, node, left, right) => {}
            _ => self.binary(Opcode::Sub, node, left, right),
        }
    }

    pub(super) fn mul(&mut self, node: Value) {
        let ((left, right), size) = (self.pair(node), self.size(node));
        let Some(factor) = self.immediate(right, size) else { return self.commutative(Opcode::Imul, node) };
        let by_lea = |factor: i32| matches!(factor, 3 | 5 | 9);
        let is_cheap = |rest: i32| by_lea(rest) || rest > 0 && rest.count_ones() == 1;
        let Some(first) = [9, 5, 3].into_iter().find(|first| factor % first == 0 && is_cheap(factor / first)) else {
            let inputs = [Input::Immediate(factor), self.source(left, size), Input::Leading(0, size)];
            return self.plain(Opcode::Imul, size, &[Operand::write(node)], &inputs);
        };
        let times = |value: VReg, factor: i32| Address::based(value, 0).indexed(value, factor as u8 - 1);
        let (value, rest) = (self.register(left), factor / first);
        let partial = if rest == 1 { node.into() } else { self.cx.temp(self.ty(node)) };
        self.lea(partial, size, times(value, first));
        if by_lea(rest) {
            self.lea(node.into(), size, times(partial, rest));
        } else if rest != 1 {
            self.update(Opcode::Shl, size, node.into(), partial, Input::Immediate(rest.trailing_zeros() as i32));
        }
    }

    pub(super) fn and(&mut self, node: Value) {
        let ((left, right), ty) = (self.pair(node), self.ty(node));
        match self.func.as_int(right) {
            Some(0xff) => self.extend(node.into(), ty, left, 1, false),
            Some(0xffff) => self.extend(node.into(), ty, left, 2, false),
            Some(0xffff_ffff) => self.extend(node.into(), ty, left, 4, false),
            Some(0..0xffff_ffff) => self.commutative_sized(Opcode::And, Size::Long, node),
            _ => self.commutative(Opcode::And, node),
        }
    }

    pub(super) fn or(&mut self, node: Value) {
        let scaled = |value: Value| matches!(self.func.as_binary_int(value, Op::Shl), Some((_, 1..=3)));
        match self.as_sum(node) {
            Some((left, right)) if scaled(left) || scaled(right) || self.func.as_int(right).is_some() => self.add(node),
            _ => self.commutative(Opcode::Or, node),
        }
    }

    pub(super) fn xor(&mut self, node: Value) {
        let (left, right) = self.pair(node);
        match self.func.as_int(right) {
            Some(-1) => self.in_place(Opcode::Not, node, left),
            Some(constant) if self.highest_bit(node, left, constant) => {}
            _ => self.commutative(Opcode::Xor, node),
        }
    }

    fn count(&mut self, count: Value) -> Input {
        match self.func.as_int(count) {
            Some(count) => Input::Immediate(count as i32 & 63),
            None => Input::Register(Operand::read(self.register(count)).within(CX), Size::Byte),
        }
    }

    pub(super) fn shift(&mut self, node: Value) {
        let ((value, mut count), size) = (self.pair(node), self.size(node));
        let value = self.register(value);
        let width = i64::from(self.ty(node).bits());
        let opcode = match (self.func[node].op, self.func.as_int(count)) {
            (Op::Shl, Some(1)) => return self.lea(node.into(), size, Address::based(value, 0).indexed(value, 1)),
            (Op::Shl, Some(count @ 2..=3)) => {
                return self.lea(node.into(), size, Address::at(Anchor::Zero, 0).indexed(value, 1 << count));
            }
            (Op::Shl, _) => Opcode::Shl,
            (Op::LShr, _) => Opcode::Shr,
            (Op::AShr, _) => Opcode::Sar,
            _ => match self.func.as_binary(count, Op::Sub) {
                Some((whole, left)) if self.func.as_int(whole).is_some_and(|whole| whole % width == 0) => {
                    count = left;
                    Opcode::Rol
                }
                _ => Opcode::Ror,
            },
        };
        let count = self.count(count);
        self.update(opcode, size, node.into(), value, count);
    }

    /// Shifts `value`, and fills it from `filler`.
    pub(super) fn funnel(&mut self, opcode: Opcode, node: Value, value: Value, filler: Value) {
        let size = self.size(node);
        let tied = [Operand::new(Role::Tied(1), node), Operand::read(self.register(value))];
        let inputs = [self.count(self.func.arg(node, 2)), self.read(filler, size), Input::Leading(0, size)];
        self.plain(opcode, size, &tied, &inputs);
    }

    pub(super) fn mul_wide(&mut self, node: Value, signed: bool) {
        if self.cx.use_count(node.result(1)) == 0 {
            return self.mul(node);
        }
        if !signed && self.x86.features().has(Has::BMI2) {
            return self.flagless_product(node);
        }
        self.full_product(if signed { Opcode::Imul } else { Opcode::Mul }, node, node.result(1).into());
    }

    /// Multiplies the arguments of `node` into its own register and `high`.
    pub(super) fn full_product(&mut self, opcode: Opcode, node: Value, high: VReg) {
        let size = self.size(node);
        let (left, right) = self.memory_last(self.pair(node), size);
        // A constant is loaded straight into the register that is overwritten.
        let (left, right) = if self.func.as_int(right).is_some() { (right, left) } else { (left, right) };
        let left = Operand::read(self.register(left)).within(AX);
        let right = self.source(right, size);
        self.plain(opcode, size, &[Operand::write(node).within(AX), Operand::write(high).within(DX), left], &[right]);
    }

    pub(super) fn divide(&mut self, node: Value, signed: bool) {
        let ((dividend, divisor), ty) = (self.pair(node), self.ty(node));
        let bits = self.func[dividend].known.active_bits().max(self.func[divisor].known.active_bits());
        let operands = [
            Operand::write(node).within(AX),
            Operand::write(node.result(1)).within(DX),
            Operand::read(self.register(dividend)).within(AX),
            Operand::new(Role::UseOrSlot, self.register(divisor)).within(RegSet::ALL - AX - DX),
        ];
        let size = if bits <= 32 { Size::Long } else { Size::Quad };
        self.cx.emit(Instruction::Divide { signed: signed && bits == ty.bits(), size }, &operands);
    }

    /// Adds or subtracts two pairs of words.
    pub(super) fn carry_chain(&mut self, node: Value, low_opcode: Opcode, high_opcode: Opcode) {
        let (args, size) = (self.func.args(node), self.size(node));
        let order = |pair: (Value, Value)| if low_opcode == Opcode::Add { self.memory_last(pair, size) } else { pair };
        let halves = [order((args[0], args[2])), order((args[1], args[3]))];
        let halves = halves.map(|(left, right)| (self.register(left), self.any(right, size)));
        for (index, (opcode, (left, right))) in [low_opcode, high_opcode].into_iter().zip(halves).enumerate() {
            let commutes = low_opcode == Opcode::Add && matches!(right, Input::Register(..));
            let result = Operand::new(if commutes { Role::TiedEither(1) } else { Role::Tied(1) }, node.result(index));
            self.plain(opcode, size, &[result, Operand::read(left)], &[right, Input::Leading(0, size)]);
        }
    }

    /// `width - 1 - clz(x)` and `clz(x) ^ (width - 1)` are what `bsr` gives. Selects `node` as that, if it is.
    fn highest_bit(&mut self, node: Value, zeros: Value, constant: i64) -> bool {
        let zeros = match self.func[zeros].op {
            Op::Narrow | Op::Widen { .. } => self.func.arg(zeros, 0),
            _ => zeros,
        };
        let matches = self.func[zeros].op == Op::LeadingZeros { zero_undefined: true }
            && constant == i64::from(self.ty(zeros).bits()) - 1
            && self.cx.can_fold(zeros)
            && !self.x86.features().has(Has::LZCNT);
        if matches {
            let size = self.size(zeros);
            let source = self.source(self.func.arg(zeros, 0), size);
            self.define(Opcode::Bsr, size, node.into(), source);
        }
        matches
    }

    pub(super) fn leading_zeros(&mut self, node: Value, zero_undefined: bool) {
        let (value, ty, size) = (self.func.arg(node, 0), self.ty(node), self.size(node));
        if self.x86.features().has(Has::LZCNT) {
            return self.unary(Opcode::Lzcnt, node, value);
        }
        let (mut highest, source) = (self.cx.temp(ty), self.source(value, size));
        self.define(Opcode::Bsr, size, highest, source);
        if !zero_undefined {
            let (found, none) = (highest, self.int(ty, 2 * i64::from(ty.bits()) - 1));
            highest = self.cx.temp(ty);
            self.move_if(highest, size, Cond::E, none, found);
        }
        self.update(Opcode::Xor, Size::Long, node.into(), highest, Input::Immediate(ty.bits() as i32 - 1));
    }

    /// `rep bsf` is `tzcnt` where that exists, which is faster. The two differ on zero, and in their flags.
    pub(super) fn trailing_zeros(&mut self, node: Value, zero_undefined: bool) {
        let (value, ty, size) = (self.func.arg(node, 0), self.ty(node), self.size(node));
        if self.x86.features().has(Has::BMI) || zero_undefined {
            return self.unary(
                if self.x86.features().has(Has::BMI) { Opcode::Tzcnt } else { Opcode::RepBsf },
                node,
                value,
            );
        }
        let (value, lowest, width) = (self.register(value), self.cx.temp(ty), self.int(ty, ty.bits().into()));
        self.define(Opcode::RepBsf, size, lowest, self.input(Role::UseOrSlot, value, size));
        self.cx.emit(Instruction::TestZero(size), &[Operand::new(Role::UseOrSlot, value)]);
        self.move_if(node.into(), size, Cond::E, width, lowest);
    }

    /// Extends the low `bytes` of `value` to `ty`.
    pub(super) fn extend(&mut self, result: VReg, ty: Ty, value: Value, bytes: u8, signed: bool) {
        let source = self.source(value, Size::of_bytes(bytes));
        self.extend_input(result, ty, source, bytes, signed);
    }

    pub(super) fn extend_input(&mut self, result: VReg, ty: Ty, source: Input, bytes: u8, signed: bool) {
        // Writing 32 bits clears the upper half.
        let (opcode, size) = match (bytes, signed) {
            _ if u32::from(bytes) == ty.bytes() => (Opcode::Mov, Size::of(ty)),
            (1, false) => (Opcode::Movzb, Size::Long),
            (2, false) => (Opcode::Movzw, Size::Long),
            (_, false) => (Opcode::Mov, Size::Long),
            (1, true) => (Opcode::Movsb, Size::of(ty)),
            (2, true) => (Opcode::Movsw, Size::of(ty)),
            (_, true) => (Opcode::Movsl, Size::Quad),
        };
        self.define(opcode, size, result, source);
    }

    pub(super) fn widen(&mut self, node: Value, signed: bool) {
        let value = self.func.arg(node, 0);
        match self.func[value].op {
            _ if !signed && self.has_clear_upper_half(value, 0) => self.alias(node, value),
            Op::SignExtend(bits) if signed => {
                self.extend(node.into(), Ty::I64, self.func.arg(value, 0), bits / 8, true)
            }
            _ if let Some(mem) = self.foldable_load(value).filter(|mem| mem.signed) => {
                self.extend(node.into(), Ty::I64, value, mem.bytes, true);
            }
            _ => self.extend(node.into(), Ty::I64, value, 4, signed),
        }
    }

    /// Whether the `I32` `value` is sure to be written by a 32-bit instruction.
    fn has_clear_upper_half(&self, value: Value, depth: u32) -> bool {
        use Op::*;
        match self.func[value].op {
            Int(_) | Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | RotateRight | Select | Load(_) => true,
            SignExtend(_) | Cmp(_) | FCmp(_) | CmpWide(_) | ByteSwap | CountOnes | DivRem { .. } => true,
            Narrow => self.func[self.func.arg(value, 0)].known.active_bits() <= 32,
            Param if depth < MAX_PARAM_DEPTH => {
                self.all_arguments(value, |arg| self.has_clear_upper_half(arg, depth + 1))
            }
            _ => false,
        }
    }

    /// Whether `holds` of every other value that is passed to `param`. Gives up on a large block.
    fn all_arguments(&self, param: Value, holds: impl Fn(Value) -> bool) -> bool {
        let block = self.func[param].block;
        let position = self.func.blocks[block].params.iter().take(32).position(|&each| each == param);
        let Some(position) = position else { return false };
        self.cx.flow.predecessors(block).enumerate().all(|(count, from)| {
            let edges = &self.func.blocks[from].edges;
            let mut passed = edges.iter().filter(|edge| edge.to == block).map(|edge| edge.args[position]);
            count.max(edges.len()) <= MAX_PARAM_EDGES && passed.all(|arg| arg == param || holds(arg))
        })
    }
}
