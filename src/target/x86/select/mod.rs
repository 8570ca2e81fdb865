//! Instruction selection: which instructions each node becomes, and the shapes that those share.
//!
//! The flags never live from one node to another: each user of a comparison makes it afresh.

mod address;
mod bmi;
mod call;
mod compare;
mod float;
mod integer;
mod lanes;
mod memory;
mod native;
mod push;
mod state;
mod variant;
mod vector;

use smallvec::SmallVec;

use self::address::Address;
use self::variant::Source;
pub use self::vector::least_level;
use super::config::X86;
use super::features::Has;
use super::inst::*;
use super::registers::*;
use crate::codegen::lir::{Func, NativeKind, Op, Ty, Value};
use crate::codegen::mir::{Operand, Role, VReg};
use crate::codegen::{RegSet, Selector};

/// An argument of an instruction that is being selected.
#[derive(Clone, Copy)]
enum Input {
    Register(Operand, Size),
    Immediate(i32),
    Memory(Address),
    /// One of the operands that the instruction lists before its arguments'.
    Leading(u8, Size),
}

/// The selection of one node.
pub struct Select<'a, 'f> {
    cx: &'a mut Selector<'f, Instruction>,
    x86: &'a X86,
    func: &'f Func,
    /// The encoding of vector instructions.
    vex: Vex,
}

impl<'a, 'f> Select<'a, 'f> {
    pub fn new(x86: &'a X86, cx: &'a mut Selector<'f, Instruction>) -> Self {
        Select { func: cx.func, cx, x86, vex: x86.features().vex() }
    }

    pub fn node(&mut self, node: Value) {
        let (op, ty) = (self.func[node].op, self.func[node].ty);
        let arg = |index: usize| self.func.arg(node, index);
        match op {
            Op::Add => self.add(node),
            Op::Sub => self.sub(node),
            Op::Mul => self.mul(node),
            Op::And | Op::Xor | Op::Shl | Op::LShr | Op::AShr | Op::RotateRight if self.with_bmi(node) => {}
            Op::And => self.and(node),
            Op::Or => self.or(node),
            Op::Xor => self.xor(node),
            Op::Shl | Op::LShr | Op::AShr | Op::RotateRight => self.shift(node),
            Op::FunnelLeft => self.funnel(Opcode::Shld, node, arg(0), arg(1)),
            Op::FunnelRight => self.funnel(Opcode::Shrd, node, arg(1), arg(0)),
            Op::MulWide { signed } => self.mul_wide(node, signed),
            Op::DivRem { signed } => self.divide(node, signed),
            Op::AddWide => self.carry_chain(node, Opcode::Add, Opcode::Adc),
            Op::SubWide => self.carry_chain(node, Opcode::Sub, Opcode::Sbb),
            Op::AddOverflow { .. } | Op::SubOverflow { .. } | Op::MulOverflow { .. } => self.overflow(node),
            Op::LeadingZeros { zero_undefined } => self.leading_zeros(node, zero_undefined),
            Op::TrailingZeros { zero_undefined } => self.trailing_zeros(node, zero_undefined),
            Op::CountOnes => self.unary(Opcode::Popcnt, node, arg(0)),
            Op::ByteSwap => self.in_place(Opcode::Bswap, node, arg(0)),
            Op::SignExtend(bits) => self.extend(node.into(), ty, arg(0), bits / 8, true),
            Op::Widen { signed } => self.widen(node, signed),
            Op::Narrow => self.alias(node, arg(0)),
            Op::Cmp(_) | Op::FCmp(_) | Op::CmpWide(_) | Op::Native(_, NativeKind::Condition) => {
                let cond = self.comparison(node);
                self.set(node.into(), cond);
            }
            Op::Select => self.select(node),

            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FSqrt if ty.is_vector() => self.float_lanes(node),
            Op::FRound(rounding) => self.round(node, rounding),
            Op::Fma => self.fused_multiply_add(node),
            Op::FAdd => self.commutative(Opcode::Add, node),
            Op::FSub => self.binary(Opcode::Sub, node, arg(0), arg(1)),
            Op::FMul => self.multiply_floats(node),
            Op::FDiv => self.binary(Opcode::Div, node, arg(0), arg(1)),
            Op::FSqrt => self.unary(Opcode::Sqrt, node, arg(0)),
            Op::FNeg | Op::FAbs => self.change_sign(node),
            Op::FConvert | Op::IntToFloat | Op::FloatToInt => self.convert(node),
            Op::Bitcast => self.bitcast(node),
            Op::MakeDouble => self.make_double(node),
            Op::DoubleHalf { high } => self.extract_dword(node.into(), arg(0), high.into()),
            Op::X87(op) => self.x87(node, op),
            Op::Vector(op) => self.vector(node, op),

            Op::State(op) => self.state(node, op),
            Op::Segment(_) => unreachable!("only an access uses an address in a segment"),
            Op::Load(mem) => self.load(node, mem),
            Op::Store(mem) => self.store(mem, arg(0), arg(1)),
            Op::MaskedLoad | Op::MaskedStore => self.masked_access(node),
            Op::Fence(ordering) => self.fence(ordering),
            Op::CompareSwap(bytes) => self.compare_swap(node, bytes),
            Op::CompareSwapWide => self.compare_swap_wide(node),
            Op::AtomicRmw(op, bytes) => self.atomic_rmw(node, op, bytes),
            Op::Prefetch { locality, .. } => self.prefetch(arg(0), locality),
            Op::ThreadAddress(global, model) => self.thread_address(node, global, model),
            Op::Alloca => {
                let size = Operand::read(self.register(arg(0)));
                self.cx.emit(Instruction::Alloca, &[Operand::new(Role::Tied(1), node), size]);
            }
            Op::StackPointer => _ = self.cx.emit(Instruction::StackPointer, &[Operand::write(node)]),
            Op::SetStackPointer => {
                let value = Operand::read(self.register(arg(0)));
                self.cx.emit(Instruction::SetStackPointer, &[value]);
            }
            Op::FrameAddress => _ = self.cx.emit(Instruction::FrameAddress, &[Operand::write(node)]),
            Op::ReturnAddress | Op::ReturnSlot => self.return_address(node),
            Op::SetJump => self.set_jump(node),
            Op::LongJump => self.long_jump(arg(0)),
            Op::StackGuard => self.stack_guard(node),
            Op::Trap => self.bare(Opcode::Ud2),
            Op::DebugTrap => self.bare(Opcode::Int3),
            Op::Native(index, _) => self.native(node, index),

            Op::Call(id) => self.call(node, id),
            Op::TailCall(id) => self.tail_call(node, id),
            Op::Return(id) => self.ret(id),
            Op::Branch => self.branch(arg(0)),
            Op::Table(run) => self.table_jump(run.start, arg(0)),
            Op::IndirectJump => self.indirect_jump(arg(0)),

            Op::Int(_) | Op::Float(_) | Op::Address(..) | Op::Slot(..) | Op::Undef | Op::Param | Op::Result => {
                unreachable!("{op:?} is in no block")
            }
            Op::Receive(_) | Op::Asm(_) | Op::Pin | Op::Jump | Op::Invoke | Op::Unreachable => {
                unreachable!("the selector handles {op:?}")
            }
        }
    }

    /// A register that holds the floating node `value`.
    pub fn materialize(&mut self, value: Value) -> VReg {
        let ty = self.ty(value);
        match self.func[value].op {
            Op::Int(constant) => self.int(ty, constant),
            Op::Float(0) => self.cx.constant(Instruction::Zeros, ty, 1),
            Op::Float(_) => self.number(value),
            Op::Address(sym, offset) => self.symbol_address(sym, offset),
            Op::Slot(slot, offset) => self.computed(Opcode::Lea, ty, Address::at(Anchor::Slot(slot), offset)),
            op => unreachable!("{op:?} is not a constant"),
        }
    }

    fn ty(&self, value: Value) -> Ty {
        self.func[value].ty
    }

    fn size(&self, value: Value) -> Size {
        Size::of(self.ty(value))
    }

    /// The encoding of an instruction on a `ty`.
    fn vex_for(&self, ty: Ty) -> Vex {
        if ty.is_wide() { Vex::Ymm } else { self.vex }
    }

    fn pair(&self, node: Value) -> (Value, Value) {
        (self.func.arg(node, 0), self.func.arg(node, 1))
    }

    #[inline]
    fn register(&mut self, value: Value) -> VReg {
        self.cx.operand(self.x86, value)
    }

    fn alias(&mut self, node: Value, value: Value) {
        let vreg = self.register(value);
        self.cx.alias(node, vreg);
    }

    fn int(&mut self, ty: Ty, value: i64) -> VReg {
        self.cx.constant(Instruction::Int((value as u64 & ty.mask()) as i64), ty, 1)
    }

    /// The integer registers that have a part of this size.
    fn sized(&self, size: Size) -> RegSet {
        if size == Size::Byte && !self.x86.is_64_bit() { ABCD.union(XMM) } else { RegSet::ALL }
    }

    fn input(&self, role: Role, vreg: VReg, size: Size) -> Input {
        Input::Register(Operand::new(role, vreg).within(self.sized(size)), size)
    }

    /// `value` in a register.
    fn read(&mut self, value: Value, size: Size) -> Input {
        let vreg = self.register(value);
        self.input(Role::Use, vreg, size)
    }

    /// The low `size` of `value` as an immediate, if it is a constant that fits.
    fn immediate(&self, value: Value, size: Size) -> Option<i32> {
        let spare = 64 - 8 * u32::from(self.func.as_int(value).map(|_| size.bytes())?);
        i32::try_from(self.func.as_int(value)? << spare >> spare).ok()
    }

    /// `value` as an immediate or in a register.
    fn read_or_immediate(&mut self, value: Value, size: Size) -> Input {
        self.immediate(value, size).map_or_else(|| self.read(value, size), Input::Immediate)
    }

    /// The scalar `value` in memory or in a register.
    fn source(&mut self, value: Value, size: Size) -> Input {
        match self.memory_operand(value, size) {
            Some(address) => Input::Memory(address),
            None => {
                let vreg = self.register(value);
                self.input(Role::UseOrSlot, vreg, size)
            }
        }
    }

    /// `value` in whichever form is cheapest.
    fn any(&mut self, value: Value, size: Size) -> Input {
        self.immediate(value, size).map_or_else(|| self.source(value, size), Input::Immediate)
    }

    /// Emits one instruction. Its operands are `leading`, then those of `inputs`.
    #[inline(always)]
    fn plain_here(&mut self, opcode: Opcode, size: Size, leading: &[Operand], inputs: &[Input]) {
        leading.iter().for_each(|&operand| self.cx.add_operand(operand));
        let memory = Memory::at(Anchor::Zero, 0);
        let mut plain = Plain { opcode, size, args: [Arg::None; 4], vex: self.vex, immediate: 0, memory };
        let mut position = leading.len() as u8;
        for (arg, input) in plain.args.iter_mut().zip(inputs) {
            let first = position;
            let mut add = |operand: Operand| {
                self.cx.add_operand(operand);
                position += 1;
            };
            *arg = match input {
                &Input::Register(operand, size) => {
                    add(operand);
                    Arg::Operand(first, size)
                }
                &Input::Immediate(value) => {
                    plain.immediate = value;
                    Arg::Immediate
                }
                Input::Memory(address) => {
                    plain.memory = address.memory();
                    address.operands().for_each(add);
                    Arg::Memory(first)
                }
                &Input::Leading(position, size) => Arg::Operand(position, size),
            };
        }
        self.cx.emit(Instruction::Plain(plain), &[]);
    }

    /// [`Select::plain_here`], as one copy for all but the most common instructions.
    #[inline(never)]
    fn plain(&mut self, opcode: Opcode, size: Size, leading: &[Operand], inputs: &[Input]) {
        self.plain_here(opcode, size, leading, inputs);
    }

    fn bare(&mut self, opcode: Opcode) {
        self.plain(opcode, Size::Bare, &[], &[]);
    }

    /// `result = opcode(source)`
    fn define(&mut self, opcode: Opcode, size: Size, result: VReg, source: Input) {
        self.plain_here(opcode, size, &[Operand::write(result)], &[source, Input::Leading(0, size)]);
    }

    /// `result = opcode(left, right)`, which overwrites `left` unless it has a VEX prefix.
    fn update(&mut self, opcode: Opcode, size: Size, result: VReg, left: VReg, right: Input) {
        if self.vex != Vex::None && !size.is_int() {
            let inputs = [right, self.input(Role::Use, left, size), Input::Leading(0, size)];
            return self.plain(opcode, size, &[Operand::write(result)], &inputs);
        }
        let tied = [Operand::new(Role::Tied(1), result), Operand::read(left)];
        self.plain(opcode, size, &tied, &[right, Input::Leading(0, size)]);
    }

    /// Like [`Select::update`], into a new register.
    fn updated(&mut self, opcode: Opcode, ty: Ty, left: VReg, right: Input) -> VReg {
        let result = self.cx.temp(ty);
        self.update(opcode, Size::of(ty), result, left, right);
        result
    }

    fn unary(&mut self, opcode: Opcode, node: Value, value: Value) {
        let size = self.size(node);
        let source = self.source(value, size);
        self.define(opcode, size, node.into(), source);
    }

    fn in_place(&mut self, opcode: Opcode, node: Value, value: Value) {
        let size = self.size(node);
        let tied = [Operand::new(Role::Tied(1), node), Operand::read(self.register(value))];
        self.plain(opcode, size, &tied, &[Input::Leading(0, size)]);
    }

    fn binary(&mut self, opcode: Opcode, node: Value, left: Value, right: Value) {
        let size = self.size(node);
        let (left, right) = (self.register(left), self.any(right, size));
        self.update(opcode, size, node.into(), left, right);
    }

    fn commutative(&mut self, opcode: Opcode, node: Value) {
        self.commutative_sized(opcode, self.size(node), node);
    }

    fn commutative_sized(&mut self, opcode: Opcode, size: Size, node: Value) {
        let (left, right) = self.memory_last(self.pair(node), size);
        let (left, right) = (self.register(left), self.any(right, size));
        if self.vex != Vex::None && !size.is_int() {
            return self.update(opcode, size, node.into(), left, right);
        }
        let role = if matches!(right, Input::Register(..)) { Role::TiedEither(1) } else { Role::Tied(1) };
        self.plain(opcode, size, &[Operand::new(role, node), Operand::read(left)], &[right, Input::Leading(0, size)]);
    }

    /// Two operands that commute, with the one that can be an immediate or stay in memory second.
    fn memory_last(&self, (left, right): (Value, Value), size: Size) -> (Value, Value) {
        let stays = |value: Value| self.func.as_int(value).is_some() || self.is_in_memory(value, size);
        if !stays(right) && stays(left) { (right, left) } else { (left, right) }
    }
}
