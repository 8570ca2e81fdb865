//! Loads, stores, atomics and thread-local storage.

use super::*;
use crate::codegen::lir::{Mem, Slot, Sym};
use crate::ir::{AtomicOrdering, GlobalId, RmwOp, TlsModel};

/// The instruction that moves 4 to 32 bytes between memory and a vector register.
fn sse_move(mem: Mem) -> (Opcode, Size) {
    match mem.bytes {
        4 => (Opcode::Movs, Size::Single),
        8 => (Opcode::Movs, Size::Double),
        32 => (Opcode::Movu, Size::Singles),
        _ => (if mem.is_aligned() { Opcode::Mova } else { Opcode::Movu }, Size::Singles),
    }
}

impl Select<'_, '_> {
    pub(super) fn load(&mut self, node: Value, mem: Mem) {
        let (ty, address) = (self.ty(node), self.address(self.func.arg(node, 0), mem.offset));
        let source = Input::Memory(address);
        if u32::from(mem.bytes) == ty.bytes() && !ty.is_vector() && self.is_reloaded(node) {
            let argument = self.computed(Opcode::moving(Size::of(ty)), ty, address);
            self.cx.alias(node, argument);
        } else if ty.is_int() && u32::from(mem.bytes) == ty.bytes() {
            let size = Size::of(ty);
            self.plain_here(Opcode::Mov, size, &[Operand::write(node)], &[source, Input::Leading(0, size)]);
        } else if ty.is_int() {
            self.extend_input(node.into(), ty, source, mem.bytes, mem.signed);
        } else if mem.bytes < 4 {
            let bits = self.cx.temp(Ty::I32);
            self.extend_input(bits, Ty::I32, source, mem.bytes, false);
            self.cross(node.into(), bits, 4);
        } else {
            let ((opcode, size), vex) = (sse_move(mem), if mem.bytes == 32 { Vex::Ymm } else { self.vex });
            self.encoded(vex, |this| this.define(opcode, size, node.into(), source));
        }
    }

    pub(super) fn store(&mut self, mem: Mem, mut value: Value, address: Value) {
        if self.modify_in_memory(mem, value, address) {
            return;
        }
        if self.func[value].op == Op::Bitcast && mem.bytes >= 4 && self.cx.can_fold(value) {
            value = self.func.arg(value, 0);
        }
        let address = self.address(address, mem.offset);
        let (opcode, size, source) = match self.func[value].op {
            Op::Float(bits) if mem.bytes == 4 => (Opcode::Mov, Size::Long, Input::Immediate(bits as i32)),
            Op::Float(0) if self.x86.is_64_bit() => (Opcode::Mov, Size::Quad, Input::Immediate(0)),
            _ if self.ty(value).is_int() => {
                let size = Size::of_bytes(mem.bytes);
                (Opcode::Mov, size, self.read_or_immediate(value, size))
            }
            _ if mem.bytes < 4 => {
                let (bits, size) = (self.cx.temp(Ty::I32), Size::of_bytes(mem.bytes));
                self.extract_dword(bits, value, 0);
                (Opcode::Mov, size, self.input(Role::Use, bits, size))
            }
            _ => {
                match self.func.as_half(value) {
                    Some((whole, false)) => value = whole,
                    Some((whole, true)) if mem.bytes == 16 && self.cx.use_count(value) == 1 => {
                        let sources = [Source::Memory(address), whole.into(), Source::Immediate(1)];
                        return self.emit_variant((Opcode::Extractf128, Size::Bare), None, &sources, &[]);
                    }
                    _ => {}
                }
                let (opcode, size) = sse_move(mem);
                let (source, vex) = (self.read(value, size), if mem.bytes == 32 { Vex::Ymm } else { self.vex });
                return self.encoded(vex, |this| this.plain(opcode, size, &[], &[source, Input::Memory(address)]));
            }
        };
        self.plain_here(opcode, size, &[], &[source, Input::Memory(address)]);
    }

    /// Selects a store as one read-modify-write instruction, if `value` is computed from what it replaces.
    fn modify_in_memory(&mut self, mem: Mem, value: Value, address: Value) -> bool {
        let opcode = match self.func[value].op {
            Op::Add => Opcode::Add,
            Op::Sub => Opcode::Sub,
            Op::And => Opcode::And,
            Op::Or => Opcode::Or,
            Op::Xor => Opcode::Xor,
            _ => return false,
        };
        let is_old = |old: Value| {
            self.foldable_load(old).is_some_and(|load| (load.offset, load.bytes) == (mem.offset, mem.bytes))
                && self.func.arg(old, 0) == address
        };
        let operand = match self.pair(value) {
            _ if mem.volatile || self.cx.use_count(value) != 1 => return false,
            (left, right) if is_old(left) => right,
            (left, right) if is_old(right) && opcode != Opcode::Sub => left,
            _ => return false,
        };
        let size = Size::of_bytes(mem.bytes);
        let inputs = [self.read_or_immediate(operand, size), Input::Memory(self.address(address, mem.offset))];
        self.plain(opcode, size, &[], &inputs);
        true
    }

    pub(super) fn fence(&mut self, ordering: AtomicOrdering) {
        match ordering {
            AtomicOrdering::SeqCst if self.x86.is_64_bit() || self.x86.features().has_sse2() => {
                self.bare(Opcode::Mfence)
            }
            // Any locked instruction is a fence, and this one changes nothing.
            AtomicOrdering::SeqCst => {
                let top = Input::Memory(Address::at(Anchor::Slot(Slot::OUTGOING), 0));
                self.plain(Opcode::LockOr, Size::Long, &[], &[Input::Immediate(0), top]);
            }
            _ => {}
        }
    }

    pub(super) fn prefetch(&mut self, address: Value, locality: u8) {
        let opcodes = [Opcode::Prefetchnta, Opcode::Prefetcht2, Opcode::Prefetcht1, Opcode::Prefetcht0];
        let address = self.address(address, 0);
        self.plain(opcodes[usize::from(locality.min(3))], Size::Bare, &[], &[Input::Memory(address)]);
    }

    /// Runs `atomic`, which leaves the old value in the low `bytes` of the register that it is given.
    fn with_old_value(&mut self, node: Value, bytes: u8, atomic: impl FnOnce(&mut Self, VReg)) {
        let ty = self.ty(node);
        if u32::from(bytes) == ty.bytes() || self.cx.use_count(node) == 0 {
            return atomic(self, node.into());
        }
        let old = self.cx.temp(ty);
        atomic(self, old);
        self.extend_input(node.into(), ty, self.input(Role::Use, old, Size::of_bytes(bytes)), bytes, false);
    }

    pub(super) fn compare_swap(&mut self, node: Value, bytes: u8) {
        let (args, size) = (self.func.args(node), Size::of_bytes(bytes));
        let expected = Operand::read(self.register(args[1])).within(AX);
        let inputs = [self.read(args[2], size), Input::Memory(self.address(args[0], 0))];
        self.with_old_value(node, bytes, |this, old| {
            this.plain(Opcode::LockCmpxchg, size, &[Operand::write(old).within(AX), expected], &inputs);
        });
    }

    pub(super) fn compare_swap_wide(&mut self, node: Value) {
        let (args, fixed) = (self.func.args(node), [AX, DX, BX, CX]);
        let address = Input::Memory(self.address(args[0], 0));
        let mut operands = vec![Operand::write(node).within(AX), Operand::write(node.result(1)).within(DX)];
        operands.extend(args[1..].iter().zip(fixed).map(|(&word, reg)| Operand::read(self.register(word)).within(reg)));
        self.plain(Opcode::LockCmpxchg16b, Size::Bare, &operands, &[address]);
    }

    pub(super) fn atomic_rmw(&mut self, node: Value, op: RmwOp, bytes: u8) {
        let ((address, value), size) = (self.pair(node), Size::of_bytes(bytes));
        let (opcode, locked) = match op {
            RmwOp::Xchg => return self.exchange(Opcode::Xchg, node, bytes, false),
            RmwOp::Add => (Opcode::Add, Opcode::LockAdd),
            RmwOp::Sub => (Opcode::Sub, Opcode::LockSub),
            RmwOp::And => (Opcode::And, Opcode::LockAnd),
            RmwOp::Or => (Opcode::Or, Opcode::LockOr),
            RmwOp::Xor => (Opcode::Xor, Opcode::LockXor),
            _ => unreachable!("{op:?} is not legal"),
        };
        if self.cx.use_count(node) == 0 {
            let inputs = [self.read_or_immediate(value, size), Input::Memory(self.address(address, 0))];
            return self.plain(locked, size, &[], &inputs);
        }
        if matches!(op, RmwOp::Add | RmwOp::Sub) {
            return self.exchange(Opcode::LockXadd, node, bytes, op == RmwOp::Sub);
        }
        let scratch = Operand::new(Role::EarlyDef, self.cx.temp(self.ty(node))).within(self.sized(size) - AX);
        let [address, value] = [address, value].map(|each| Operand::read(self.register(each)).within(RegSet::ALL - AX));
        self.with_old_value(node, bytes, |this, old| {
            let old = Operand::new(Role::EarlyDef, old).within(AX);
            this.cx.emit(Instruction::AtomicLoop(opcode, size), &[old, scratch, address, value]);
        });
    }

    /// An atomic instruction that leaves the old value in its operand's register.
    fn exchange(&mut self, opcode: Opcode, node: Value, bytes: u8, negated: bool) {
        let ((address, value), ty, size) = (self.pair(node), self.ty(node), Size::of_bytes(bytes));
        let mut value = self.register(value);
        if negated {
            let positive = std::mem::replace(&mut value, self.cx.temp(ty));
            let tied = [Operand::new(Role::Tied(1), value), Operand::read(positive)];
            self.plain(Opcode::Neg, Size::of(ty), &tied, &[Input::Leading(0, Size::of(ty))]);
        }
        let inputs = [Input::Leading(0, size), Input::Memory(self.address(address, 0))];
        self.with_old_value(node, bytes, |this, old| {
            let tied =
                [Operand::new(Role::Tied(1), old), Operand::read(value)].map(|each| each.within(this.sized(size)));
            this.plain(opcode, size, &tied, &inputs);
        });
    }

    fn load_word(&mut self, result: VReg, address: Address) {
        self.define(Opcode::Mov, Size::of(self.x86.word), result, Input::Memory(address));
    }

    pub(super) fn return_address(&mut self, node: Value) {
        let depth = self.func.argument_growth + self.x86.word.bytes();
        let place = Input::Memory(Address::at(Anchor::Slot(Slot::INCOMING), -(depth as i32)));
        let opcode = if self.func[node].op == Op::ReturnSlot { Opcode::Lea } else { Opcode::Mov };
        self.define(opcode, Size::of(self.x86.word), node.into(), place);
    }

    pub(super) fn stack_guard(&mut self, node: Value) {
        self.load_word(node.into(), Address::at(Anchor::Guard, 0));
    }

    pub(super) fn thread_address(&mut self, node: Value, global: GlobalId, model: TlsModel) {
        let (sym, word, is_64_bit) = (Sym::Global(global), self.x86.word, self.x86.is_64_bit());
        if self.x86.pic && matches!(model, TlsModel::GeneralDynamic | TlsModel::LocalDynamic) {
            let mut operands = SmallVec::<[Operand; 2]>::from_slice(&[Operand::write(node).within(AX)]);
            operands.extend((!is_64_bit).then(|| Operand::read(self.got_base()).within(BX)));
            let call = self.cx.emit(Instruction::ThreadAddress(global), &operands);
            (call.clobbers, call.is_call) = (self.x86.caller_saved(), true);
            return;
        }
        let thread = self.cx.temp(word);
        self.load_word(thread, Address::at(Anchor::Thread, 0));
        let (opcode, relocation, base) = match (model, is_64_bit) {
            (TlsModel::LocalExec, true) => (Opcode::Lea, Relocation::TpOff, Some(thread)),
            (TlsModel::LocalExec, false) => (Opcode::Lea, Relocation::NtpOff, Some(thread)),
            (_, true) => (Opcode::Add, Relocation::GotTpOff, None),
            (_, false) if self.x86.pic => (Opcode::Add, Relocation::GotNtpOff, Some(self.got_base())),
            (_, false) => (Opcode::Add, Relocation::IndNtpOff, None),
        };
        let offset = Input::Memory(Address::relocated(sym, relocation, base));
        match opcode {
            Opcode::Lea => self.define(opcode, Size::of(word), node.into(), offset),
            _ => self.update(opcode, Size::of(word), node.into(), thread, offset),
        }
    }
}
