//! Atomic accesses: an instruction where the target has one, a compare-and-swap loop where it has that, and
//! libatomic for what is wider than that or not aligned.

use super::memory::Pointer;
use super::*;
use crate::codegen::lir::StateOp;
use crate::ir::AtomicOrdering::{self, *};
use crate::ir::{Access, Intrinsic, RmwOp};

impl Legalizer<'_> {
    pub(super) fn fence(&mut self, access: Access) {
        // Within one thread, only the compiler must keep the order.
        let one_thread = access.scope.is_some_and(|scope| self.module.symbols.get(scope) == b"singlethread");
        let ordering = access.ordering.filter(|_| !one_thread).unwrap_or(Monotonic);
        self.b.append(Op::Fence(ordering), Ty::None, &[]);
    }

    /// Runs `access` between the fences that `ordering` needs on a weakly ordered target.
    fn fenced<T>(&mut self, ordering: AtomicOrdering, writes: bool, access: impl FnOnce(&mut Self) -> T) -> T {
        let weak = !self.cx.isa.is_strongly_ordered();
        if weak && writes && ordering >= Release {
            self.b.append(Op::Fence(ordering), Ty::None, &[]);
        }
        let result = access(self);
        if weak && ordering >= Acquire && ordering != Release {
            self.b.append(Op::Fence(ordering), Ty::None, &[]);
        }
        result
    }

    fn size_of(&self, ty: Type) -> u32 {
        self.types.store_size(ty) as u32
    }

    /// Whether an access to `ty` is a single one.
    fn is_indivisible(&self, ty: Type, at: Pointer) -> bool {
        let size = self.size_of(ty);
        size.is_power_of_two() && size <= self.b.word.bytes() && at.align.bytes() >= size.into()
    }

    /// Whether a `ty` is two words that one instruction can compare and swap.
    fn is_swappable_pair(&self, ty: Type, at: Pointer) -> bool {
        let size = 2 * self.b.word.bytes();
        self.bits(ty) == 8 * size && at.align.bytes() >= size.into() && self.is_legal(Op::CompareSwapWide, self.b.word)
    }

    /// Calls a libatomic routine on the integers `values` and the memory orders. It takes the values themselves where
    /// it has a form for their size, and otherwise their addresses, then that of the result.
    fn call_libatomic(
        &mut self,
        name: &str,
        at: Pointer,
        ty: Type,
        values: &[Val],
        orders: &[AtomicOrdering],
        result: Type,
    ) -> Val {
        let (word, size) = (self.word_type(), self.size_of(ty));
        let sized = size.is_power_of_two() && size <= 2 * self.b.word.bytes() && at.align.bytes() >= size.into();
        let mut args = if sized { vec![] } else { vec![self.int(word, size.into())] };
        args.push(self.library_pointer(at.base));
        for &value in values {
            args.push(if sized || value.ty.is_ptr() { value } else { Val::single(word, self.spill(value)) });
        }
        let out = (!sized && result == ty).then(|| self.scratch(size));
        args.extend(out.map(|out| Val::single(word, out)));
        // C numbers its orders from relaxed, with consume next.
        args.extend(orders.iter().map(|&order| self.int(Type::I32, if order <= Monotonic { 0 } else { order as i64 })));
        let name = if sized { format!("__atomic_{name}_{size}") } else { format!("__atomic_{name}") };
        let returned = self.call_routine(&name, &args, if out.is_some() { Type::VOID } else { result });
        out.map_or(returned, |out| self.load(ty, self.on_stack(out)))
    }

    pub(super) fn atomic_load(&mut self, ty: Type, from: Pointer, ordering: AtomicOrdering) -> Val {
        let int = self.encoding_type(ty);
        let bits = if self.is_indivisible(int, from) {
            self.fenced(ordering, false, |this| this.load(int, from))
        } else if self.is_swappable_pair(int, from) {
            let zero = self.zero(int);
            self.compare_swap(from, zero, zero, [ordering; 2]).0
        } else {
            self.call_libatomic("load", from, int, &[], &[ordering], int)
        };
        self.decode(bits, ty)
    }

    pub(super) fn atomic_store(&mut self, val: Val, to: Pointer, ordering: AtomicOrdering) {
        let bits = self.encoding(val);
        if self.is_swappable_pair(bits.ty, to) {
            self.swap_in_loop(RmwOp::Xchg, to, bits, ordering);
        } else if !self.is_indivisible(bits.ty, to) {
            self.call_libatomic("store", to, bits.ty, &[bits], &[ordering], Type::VOID);
        } else if ordering != SeqCst || !self.cx.isa.is_strongly_ordered() {
            self.fenced(ordering, true, |this| this.store(bits, to));
        } else if self.native_rmw(RmwOp::Xchg, to, bits, ordering).is_none() {
            self.store(bits, to);
            self.b.append(Op::Fence(ordering), Ty::None, &[]);
        }
    }

    pub(super) fn cmpxchg(&mut self, inst: Inst, access: Access, failure: AtomicOrdering) -> Val {
        let operands = self.function.operands(inst);
        let [expected, new] = [1, 2].map(|index| self.get(operands[index]));
        let at = self.atomic_target(inst, new.ty, access);
        let [expected, new] = [expected, new].map(|val| self.encoding(val));
        let (old, swapped) = self.compare_swap(at, expected, new, [access.ordering.unwrap_or(SeqCst), failure]);
        self.concat(self.function[inst].ty, &[old, Val::flag(swapped)])
    }

    /// The memory of a `cmpxchg` or an `atomicrmw`, whose alignment is its size unless it says otherwise.
    fn atomic_target(&mut self, inst: Inst, ty: Type, access: Access) -> Pointer {
        let align = access.align.or(Align::new(self.size_of(ty).into()));
        self.accessed(inst, self.function.operands(inst)[0], ty, Access { align, ..access })
    }

    /// The old value, and whether it was `expected` and so has been replaced.
    fn compare_swap(&mut self, at: Pointer, expected: Val, new: Val, orders: [AtomicOrdering; 2]) -> (Val, Value) {
        let (ty, part) = (new.ty, self.shape(new.ty).0);
        let whole = Op::CompareSwap(self.size_of(ty) as u8);
        if self.is_swappable_pair(ty, at) {
            let args: Vec<Value> = [at.base].into_iter().chain(self.parts(expected)).chain(self.parts(new)).collect();
            let low = self.b.multi(Op::CompareSwapWide, &[part; 2], &args);
            let old = self.val(ty, &[low, low.result(1)]);
            return (old, self.compare(IntPredicate::Eq, old, expected));
        }
        if !self.is_indivisible(ty, at) || !self.is_legal(Op::CompareSwap(4), Ty::I32) {
            let seen = self.spill(expected);
            let args = [self.pointer(Type::PTR, seen), new];
            let swapped = self.call_libatomic("compare_exchange", at, ty, &args, &orders, Type::I1);
            return (self.load(ty, self.on_stack(seen)), swapped.one());
        }
        let ordering = if orders == [Release, Acquire] { AcqRel } else { orders[0].max(orders[1]) };
        let old = self.fenced(ordering, true, |this| {
            if this.is_legal(whole, part) {
                let expected = this.extended(expected, false);
                Val::single(ty, this.b.append(whole, part, &[at.base, expected.one(), new.one()]))
            } else {
                this.compare_swap_in_word(at, expected, new)
            }
        });
        (old, self.compare(IntPredicate::Eq, old, expected))
    }

    /// Swaps one or two bytes through the word that holds them, and tries again if only their neighbours differed.
    fn compare_swap_in_word(&mut self, at: Pointer, expected: Val, new: Val) -> Val {
        let (ty, size) = (new.ty, self.size_of(new.ty));
        let ones = self.int(ty, -1);
        let address = self.b.binary_int(Op::And, at.base, -4);
        let position = self.b.binary_int(Op::Xor, at.base, if self.big_endian { (4 - size).into() } else { 0 });
        let position = self.b.resize(position, Ty::I32, false);
        let shift = self.b.binary_int(Op::Shl, position, 3);
        let [mask, expected, new] = [ones, expected, new].map(|val| {
            let low = self.as_register(val, Ty::I32, false);
            self.b.binary(Op::Shl, low, shift)
        });
        let others = self.b.binary_int(Op::Xor, mask, -1);
        let first = self.b.load(Ty::I32, Mem { volatile: true, ..Mem::new(4) }, address);
        let first = self.b.binary(Op::And, first, others);
        let (head, [neighbours]) = self.begin_loop([Val::single(Type::I32, first)]);
        let [expected, new] = [expected, new].map(|field| self.b.binary(Op::Or, neighbours.one(), field));
        let old = self.b.append(Op::CompareSwap(4), Ty::I32, &[address, expected, new]);
        let seen = self.b.binary(Op::And, old, others);
        let again = self.b.cmp(IntPredicate::Ne, seen, neighbours.one());
        self.end_loop(head, again, [Val::single(Type::I32, seen)]);
        Val::single(ty, self.b.binary(Op::LShr, old, shift))
    }

    /// The old value, if one instruction can do it.
    fn native_rmw(&mut self, op: RmwOp, at: Pointer, bits: Val, ordering: AtomicOrdering) -> Option<Val> {
        let (native, part) = (Op::AtomicRmw(op, self.size_of(bits.ty) as u8), self.shape(bits.ty).0);
        // x86 may do the bitwise ones in a loop of its own, which takes a plain address.
        let reaches = matches!(op, RmwOp::Xchg | RmwOp::Add) || !self.is_in_segment(at.base);
        (reaches && self.is_indivisible(bits.ty, at) && self.is_legal(native, part)).then(|| {
            Val::single(
                bits.ty,
                self.fenced(ordering, true, |this| this.b.append(native, part, &[at.base, bits.one()])),
            )
        })
    }

    pub(super) fn atomicrmw(&mut self, inst: Inst, op: RmwOp, access: Access) -> Val {
        let operand = self.get(self.function.operands(inst)[1]);
        let (ty, ordering) = (operand.ty, access.ordering.unwrap_or(SeqCst));
        let at = self.atomic_target(inst, ty, access);
        let (native, bits) = match op {
            RmwOp::Sub if !ty.is_vector() => (RmwOp::Add, self.negate(operand)),
            _ => (op, self.encoding(operand)),
        };
        if (op == RmwOp::Xchg || ty.is_int())
            && let Some(old) = self.native_rmw(native, at, bits, ordering)
        {
            return self.decode(old, ty);
        }
        self.swap_in_loop(op, at, operand, ordering)
    }

    /// `llvm.x86.atomic.add.cc` and its kin, or `None` if the target has no such instruction.
    pub(super) fn atomic_test(&mut self, op: RmwOp, args: &[Val]) -> Option<Val> {
        let bytes = matches!(self.bits(args[1].ty), 8 | 16 | 32 | 64).then(|| self.size_of(args[1].ty) as u8)?;
        let condition = self.as_u64(args[2]).filter(|&condition| condition < 16)? as u8;
        let address = self.access_address(args[0]);
        let passed =
            self.state(StateOp::AtomicTest { op, bytes, condition }, &[Ty::I32], &[address, self.top(args[1])])?;
        self.b.assume_extended(passed, 1, false);
        Some(Val::single(Type::I8, passed))
    }

    /// Does `op` by compare-and-swap, and gives the old value.
    fn swap_in_loop(&mut self, op: RmwOp, at: Pointer, operand: Val, ordering: AtomicOrdering) -> Val {
        let ty = operand.ty;
        // The first guess need not be read whole, since the swap checks it.
        let guess = self.load(self.encoding_type(ty), at);
        let (head, [guess]) = self.begin_loop([guess]);
        let current = self.decode(guess, ty);
        let new = match ty.is_vector() {
            true => self.lanewise(ty, &[current, operand], |this, _, lanes| this.modified(op, lanes[0], lanes[1])),
            false => self.modified(op, current, operand),
        };
        let new = self.encoding(new);
        let (old, swapped) = self.compare_swap(at, guess, new, [ordering, Monotonic]);
        let again = self.not(swapped);
        self.end_loop(head, again, [old]);
        self.decode(old, ty)
    }

    /// What `atomicrmw` stores.
    fn modified(&mut self, op: RmwOp, old: Val, operand: Val) -> Val {
        let float_extreme = |this: &mut Self, intrinsic| this.float_extreme(intrinsic, Flags::empty(), old, operand);
        match op {
            RmwOp::Xchg => operand,
            RmwOp::Add => self.arith(BinaryOp::Add, old, operand),
            RmwOp::Sub => self.arith(BinaryOp::Sub, old, operand),
            RmwOp::And => self.arith(BinaryOp::And, old, operand),
            RmwOp::Or => self.arith(BinaryOp::Or, old, operand),
            RmwOp::Xor => self.arith(BinaryOp::Xor, old, operand),
            RmwOp::Nand => {
                let both = self.arith(BinaryOp::And, old, operand);
                self.arith_int(BinaryOp::Xor, both, -1)
            }
            RmwOp::Max => self.extreme(IntPredicate::Sgt, old, operand),
            RmwOp::Min => self.extreme(IntPredicate::Slt, old, operand),
            RmwOp::UMax => self.extreme(IntPredicate::Ugt, old, operand),
            RmwOp::UMin => self.extreme(IntPredicate::Ult, old, operand),
            RmwOp::FAdd => self.float_binary(BinaryOp::FAdd, old, operand),
            RmwOp::FSub => self.float_binary(BinaryOp::FSub, old, operand),
            RmwOp::FMax => float_extreme(self, Intrinsic::Maxnum),
            RmwOp::FMin => float_extreme(self, Intrinsic::Minnum),
            RmwOp::FMaximum => float_extreme(self, Intrinsic::Maximum),
            RmwOp::FMinimum => float_extreme(self, Intrinsic::Minimum),
            RmwOp::FMaximumNum => float_extreme(self, Intrinsic::Maximumnum),
            RmwOp::FMinimumNum => float_extreme(self, Intrinsic::Minimumnum),
            RmwOp::UIncWrap => {
                let wraps = self.compare(IntPredicate::Uge, old, operand);
                let (zero, next) = (self.zero(old.ty), self.arith_int(BinaryOp::Add, old, 1));
                self.choose(wraps, zero, next)
            }
            // Zero wraps to the largest value, and so takes the operand too.
            RmwOp::UDecWrap => {
                let next = self.arith_int(BinaryOp::Sub, old, 1);
                self.extreme(IntPredicate::Ult, next, operand)
            }
            RmwOp::USubCond => {
                let (difference, borrowed) = self.overflowing(BinaryOp::Sub, false, old, operand);
                self.choose(borrowed, old, difference)
            }
            RmwOp::USubSat => self.saturating(BinaryOp::Sub, false, old, operand),
        }
    }
}
