//! Setting the flags, and the branches, conditional moves and booleans that read them.

use super::*;
use crate::ir::IntPredicate;

/// How many nodes may lie between an overflow check and the branch that it joins.
const MAX_OVERFLOW_DISTANCE: usize = 8;

impl Select<'_, '_> {
    pub(super) fn branch(&mut self, condition: Value) {
        let checked = (self.func[condition].op.is(Op::Result)).then(|| self.func.arg(condition, 0));
        let cond = match checked.filter(|&node| self.joins_branch(node)) {
            Some(node) => self.checked_arithmetic(node),
            None => self.flags(condition),
        };
        self.cx.emit(Instruction::Branch(cond), &[]);
    }

    pub(super) fn select(&mut self, node: Value) {
        let &[condition, if_true, if_false] = self.func.args(node) else {
            unreachable!("a select has three arguments")
        };
        if self.ty(node).is_float() && self.select_float(node, condition, if_true, if_false) {
            return;
        }
        let (mut if_true, mut if_false) = (self.register(if_true), self.register(if_false));
        let mut condition = condition;
        // a && b ? x : y is a ? (b ? x : y) : y, and a || b ? x : y is a ? x : (b ? x : y).
        if self.ty(node).is_int() && self.joins_comparisons(condition) {
            let ((first, second), inner) = (self.pair(condition), self.cx.temp(self.ty(node)));
            let cond = self.comparison(second);
            self.move_if(inner, self.size(node), cond, if_true, if_false);
            *(if self.func[condition].op.is(Op::And) { &mut if_true } else { &mut if_false }) = inner;
            condition = first;
        }
        let cond = self.flags(condition);
        self.move_if(node.into(), self.size(node), cond, if_true, if_false);
    }

    /// Whether `condition` is the `and` or the `or` of two comparisons, and nothing else needs any of the three.
    fn joins_comparisons(&self, condition: Value) -> bool {
        let is_private = |value: Value| self.cx.can_fold(value) && self.func[value].block == self.cx.block;
        matches!(self.func[condition].op, Op::And | Op::Or)
            && is_private(condition)
            && self
                .func
                .args(condition)
                .iter()
                .all(|&part| matches!(self.func[part].op, Op::Cmp(_)) && is_private(part))
    }

    pub(super) fn move_if(&mut self, result: VReg, size: Size, cond: Cond, if_true: VReg, if_false: VReg) {
        let result = match cond {
            Cond::EAndNp => return self.move_if(result, size, cond.inverse(), if_false, if_true),
            Cond::NeOrP => Operand::new(Role::Tied(1), result),
            _ => Operand::new(Role::DefNear(1), result),
        };
        let if_true = Operand::new(if size.is_int() { Role::UseOrSlot } else { Role::Use }, if_true);
        self.cx.emit(Instruction::MoveIf(cond, size), &[result, Operand::read(if_false), if_true]);
    }

    /// Makes `result` 1 if `cond` holds, else 0.
    pub(super) fn set(&mut self, result: VReg, cond: Cond) {
        let (first, second, opcode) = match cond {
            Cond::EAndNp => (Cond::E, Cond::Np, Opcode::And),
            Cond::NeOrP => (Cond::Ne, Cond::P, Opcode::Or),
            _ => {
                self.cx.emit(Instruction::Set(cond), &[Operand::write(result).within(self.sized(Size::Byte))]);
                return;
            }
        };
        let (left, right) = (self.cx.temp(Ty::I32), self.cx.temp(Ty::I32));
        self.set(left, first);
        self.set(right, second);
        self.update(opcode, Size::Long, result, left, self.input(Role::Use, right, Size::Long));
    }

    /// Whether making the comparison `condition` here is better than keeping its result in a register.
    pub(super) fn repeats(&self, condition: Value) -> bool {
        let is_near = || self.cx.flow.loop_of(self.func[condition].block) == self.cx.flow.loop_of(self.cx.block);
        match self.func[condition].op {
            Op::Cmp(_) => is_near() || self.func.as_int(self.func.arg(condition, 1)).is_some(),
            Op::FCmp(_) => is_near(),
            Op::Native(_, NativeKind::Condition) => self.cx.can_fold(condition),
            Op::CmpWide(_) => self.cx.can_fold(condition) || self.func[condition].block == self.cx.block,
            _ => false,
        }
    }

    /// Sets the flags, and returns what then holds exactly if `condition` does.
    fn flags(&mut self, condition: Value) -> Cond {
        if self.repeats(condition) { self.comparison(condition) } else { self.test_nonzero(condition) }
    }

    /// Like [`Select::flags`], for a node that compares.
    pub(super) fn comparison(&mut self, node: Value) -> Cond {
        let (left, right) = self.pair(node);
        match self.func[node].op {
            Op::Cmp(predicate) => self.compare(predicate, left, right),
            Op::FCmp(predicate) => self.compare_floats(predicate, left, right),
            Op::CmpWide(predicate) => self.compare_wide(predicate, self.func.args(node)),
            Op::Native(index, _) => self.native_test(node, index),
            op => unreachable!("{op:?} compares nothing"),
        }
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Cond {
        match (predicate, self.func.as_int(right)) {
            (IntPredicate::Ne, Some(0)) => return self.test_nonzero(left),
            (IntPredicate::Eq, Some(0)) => return self.test_nonzero(left).inverse(),
            (IntPredicate::Slt | IntPredicate::Sge, Some(0)) => {
                let extended = self.as_extension(left).filter(|&(.., signed)| signed);
                let (value, size) = extended.map_or((left, self.size(left)), |(value, size, _)| (value, size));
                self.test_zero(value, size);
                return if predicate == IntPredicate::Slt { Cond::S } else { Cond::Ns };
            }
            // x < 1 is x <= 0, which needs no immediate.
            (IntPredicate::Slt | IntPredicate::Sge, Some(1))
                if self.foldable_load(left).is_none() && self.as_extension(left).is_none() =>
            {
                let (size, value) = (self.size(left), self.register(left));
                self.plain(Opcode::Test, size, &[Operand::read(value)], &[Input::Leading(0, size); 2]);
                return if predicate == IntPredicate::Slt { IntPredicate::Sle } else { IntPredicate::Sgt }.into();
            }
            _ => {}
        }
        let (predicate, left, right, size) = self.narrowed(predicate, left, right);
        let swap =
            self.func.as_int(right).is_none() && self.is_in_memory(left, size) && !self.is_in_memory(right, size);
        let (left, right) = match self.immediate(right, size) {
            Some(constant) => (self.source(left, size), Input::Immediate(constant)),
            None if swap => (self.source(left, size), self.read(right, size)),
            None => (self.read(left, size), self.source(right, size)),
        };
        self.plain(Opcode::Cmp, size, &[], &[right, left]);
        predicate.into()
    }

    /// What `value` extends, from which size, and whether by its sign, if a narrow instruction would save that step.
    fn as_extension(&self, value: Value) -> Option<(Value, Size, bool)> {
        let spared = || self.cx.can_fold(value) || !self.cx.is_needed(value) && self.func[value].block == self.cx.block;
        let (bytes, signed) = match self.func[value].op {
            Op::Load(_) => {
                let mem = self.foldable_load(value).filter(|mem| u32::from(mem.bytes) < self.ty(value).bytes())?;
                return Some((value, Size::of_bytes(mem.bytes), mem.signed));
            }
            Op::SignExtend(bits) => (bits / 8, true),
            Op::Widen { signed } => (4, signed),
            Op::And => match self.func.as_int(self.func.arg(value, 1))? {
                0xff => (1, false),
                0xffff => (2, false),
                0xffff_ffff => (4, false),
                _ => return None,
            },
            _ => return None,
        };
        spared().then(|| (self.func.arg(value, 0), Size::of_bytes(bytes), signed))
    }

    /// The same comparison at the size that both sides are extended from.
    fn narrowed(&self, predicate: IntPredicate, left: Value, right: Value) -> (IntPredicate, Value, Value, Size) {
        let narrow = |(_, size, signed): (Value, Size, bool)| {
            let bits = 8 * u32::from(size.bytes());
            let low_part = |value: Value| match self.as_extension(value) {
                Some((inner, own_size, own_sign)) if (own_size, own_sign) == (size, signed) => Some(inner),
                _ if signed => {
                    (u32::from(self.func[value].known.sign_bits) > self.ty(value).bits() - bits).then_some(value)
                }
                _ => (self.func[value].known.active_bits() <= bits).then_some(value),
            };
            Some((if signed { predicate } else { predicate.unsigned() }, low_part(left)?, low_part(right)?, size))
        };
        let by = |side: Value| self.as_extension(side).and_then(narrow);
        by(left).or_else(|| by(right)).unwrap_or((predicate, left, right, self.size(left)))
    }

    fn test_zero(&mut self, value: Value, size: Size) {
        match self.source(value, size) {
            Input::Register(operand, _) => _ = self.cx.emit(Instruction::TestZero(size), &[operand]),
            memory => self.plain(Opcode::Cmp, size, &[], &[Input::Immediate(0), memory]),
        }
    }

    /// Sets the flags, and returns what then holds exactly if `value` is not zero.
    fn test_nonzero(&mut self, value: Value) -> Cond {
        if let Some((inner, size, _)) = self.as_extension(value) {
            self.test_zero(inner, size);
            return Cond::Ne;
        }
        match self.func[value].op {
            Op::And if self.cx.can_fold(value) => self.test_bits(self.pair(value), self.size(value)),
            _ => {
                self.test_zero(value, self.size(value));
                Cond::Ne
            }
        }
    }

    fn test_bits(&mut self, (left, right): (Value, Value), size: Size) -> Cond {
        if let Some((bits, position)) = self.as_bit_test(left, right).or_else(|| self.as_bit_test(right, left)) {
            let size = self.size(bits);
            let inputs = [self.read_or_immediate(position, size), self.read(bits, size)];
            self.plain(Opcode::Bt, size, &[], &inputs);
            return Cond::B;
        }
        let (size, (left, right)) = match self.func.as_int(right) {
            Some(0..=0xff) if self.x86.is_64_bit() || self.is_in_memory(left, Size::Byte) => {
                (Size::Byte, (left, right))
            }
            Some(mask @ 0..=0xffff) if self.foldable_load(left).is_some_and(|mem| mem.bytes == 2) => {
                let address = self.memory_operand(left, Size::Word).expect("the load folds");
                let (size, mask, skip) =
                    if mask & 0xff == 0 { (Size::Byte, mask >> 8, 1) } else { (Size::Word, mask, 0) };
                self.plain(
                    Opcode::Test,
                    size,
                    &[],
                    &[Input::Immediate(mask as i32), Input::Memory(address.plus(skip))],
                );
                return Cond::Ne;
            }
            Some(0..=0xffff_ffff) => (Size::Long, (left, right)),
            Some(_) => (size, (left, right)),
            None => (size, self.memory_last((right, left), size)),
        };
        let inputs = match self.immediate(right, size) {
            Some(mask) => [Input::Immediate(mask), self.source(left, size)],
            None => [self.read(left, size), self.source(right, size)],
        };
        self.plain(Opcode::Test, size, &[], &inputs);
        Cond::Ne
    }

    /// The bits and the position, if `left & right` is `bits >> position & 1` or `1 << position & bits`.
    fn as_bit_test(&self, left: Value, right: Value) -> Option<(Value, Value)> {
        let is_one = |value: Value| self.func.as_int(value) == Some(1);
        let narrowed = self.func[left].op == Op::Narrow && is_one(right) && self.cx.can_fold(left);
        let shift = if narrowed { self.func.arg(left, 0) } else { left };
        let found = match self.func[shift].op {
            Op::LShr | Op::AShr if is_one(right) => self.pair(shift),
            Op::Shl if is_one(self.func.arg(shift, 0)) => (right, self.func.arg(shift, 1)),
            _ => return None,
        };
        self.cx.can_fold(shift).then_some(found)
    }

    fn compare_wide(&mut self, predicate: IntPredicate, args: &[Value]) -> Cond {
        use IntPredicate::*;
        let (ty, size) = (self.ty(args[0]), self.size(args[0]));
        if predicate.is_equality() {
            let [low, high] = [0, 1].map(|half| {
                let (left, right) = self.memory_last((args[half], args[half + 2]), size);
                let left = self.register(left);
                match self.any(right, size) {
                    Input::Immediate(0) => left,
                    right => self.updated(Opcode::Xor, ty, left, right),
                }
            });
            let either = [Operand::new(Role::TiedEither(1), self.cx.temp(ty)), Operand::read(low)];
            self.plain(Opcode::Or, size, &either, &[self.input(Role::UseOrSlot, high, size), Input::Leading(0, size)]);
            return predicate.into();
        }
        // Subtracting with borrow leaves the zero flag describing only the high word.
        let (predicate, left, right) = match predicate {
            Ugt | Ule | Sgt | Sle => (predicate.swapped(), &args[2..], &args[..2]),
            _ => (predicate, &args[..2], &args[2..]),
        };
        let low = [self.any(right[0], size), self.read(left[0], size)];
        let (left_high, right_high) = (self.register(left[1]), self.any(right[1], size));
        self.plain(Opcode::Cmp, size, &[], &low);
        self.updated(Opcode::Sbb, ty, left_high, right_high);
        predicate.into()
    }

    /// Selects `node` as `adc` or `sbb` of zero to `value`, if `bit` is an unsigned comparison that the carry flag holds.
    pub(super) fn add_carry(&mut self, opcode: Opcode, node: Value, value: Value, bit: Value) -> bool {
        let is_widened = matches!(self.func[bit].op, Op::Widen { .. }) && self.cx.can_fold(bit);
        let bit = if is_widened { self.func.arg(bit, 0) } else { bit };
        let (left, right) = match self.func[bit].op {
            Op::Cmp(IntPredicate::Ult) if self.cx.can_fold(bit) => self.pair(bit),
            Op::Cmp(IntPredicate::Ugt) if self.cx.can_fold(bit) => (self.func.arg(bit, 1), self.func.arg(bit, 0)),
            _ => return false,
        };
        let value = self.register(value);
        self.compare(IntPredicate::Ult, left, right);
        self.update(opcode, self.size(node), node.into(), value, Input::Immediate(0));
        true
    }

    pub(super) fn overflow(&mut self, node: Value) {
        if !self.joins_branch(node) {
            let cond = self.checked_arithmetic(node);
            if self.cx.use_count(node.result(1)) > 0 {
                self.set(node.result(1).into(), cond);
            }
        }
    }

    /// Whether `node` is an overflow check that can wait until the branch that ends its block, and alone reads it.
    fn joins_branch(&self, node: Value) -> bool {
        if !matches!(self.func[node].op, Op::AddOverflow { .. } | Op::SubOverflow { .. } | Op::MulOverflow { .. }) {
            return false;
        }
        let nodes = &self.func.blocks[self.cx.block].nodes;
        let (&last, earlier) = nodes.split_last().expect("a block has a terminator");
        let between = earlier.iter().rev().take(MAX_OVERFLOW_DISTANCE);
        let mut unread = between.take_while(|&&later| !self.func.args(later).contains(&node));
        self.func[last].op.is(Op::Branch)
            && self.func.arg(last, 0) == node.result(1)
            && self.cx.use_count(node.result(1)) == 1
            && unread.any(|&each| each == node)
    }

    /// Computes the wrapped value of `node`, and returns what then holds if it overflowed.
    fn checked_arithmetic(&mut self, node: Value) -> Cond {
        let (left, right) = self.pair(node);
        match self.func[node].op {
            Op::AddOverflow { .. } => self.commutative(Opcode::Add, node),
            Op::SubOverflow { .. } => self.binary(Opcode::Sub, node, left, right),
            Op::MulOverflow { signed: true } => self.commutative(Opcode::Imul, node),
            _ => {
                let high = self.cx.temp(self.ty(node));
                self.full_product(Opcode::Mul, node, high);
            }
        }
        match self.func[node].op {
            Op::AddOverflow { signed: false } | Op::SubOverflow { signed: false } => Cond::B,
            _ => Cond::O,
        }
    }
}
