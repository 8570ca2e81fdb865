//! Instruction selection for MIPS.

mod compare;
mod float;
mod integer;
mod memory;
mod state;

use super::Mips;
use super::inst::Opcode::{self, *};
use super::inst::{Callee, Imm, Op, Place, int_cost};
use super::registers::*;
use crate::codegen::lir::{self, CallId, Func, Sym, Ty, Value};
use crate::codegen::mir::{Operand, Role, VReg};
use crate::codegen::{Machine, Selector};
use crate::ir::{GlobalId, TlsModel};
use crate::machine::Binding;

pub struct Select<'a, 'f> {
    pub mips: &'a Mips,
    pub func: &'f Func,
    pub cx: &'a mut Selector<'f, Op>,
}

fn zero() -> Operand {
    Operand::physical(Role::Use, ZERO)
}

impl Select<'_, '_> {
    pub fn node(&mut self, node: Value) {
        use lir::Op as L;
        let args = self.func.args(node);
        match self.func[node].op {
            L::Add | L::Sub | L::Mul | L::And | L::Or | L::Xor => self.arithmetic(node, args[0], args[1]),
            L::Shl | L::LShr | L::AShr | L::RotateRight => self.shift(node, args[0], args[1]),
            L::MulWide { signed } => self.hi_lo(node, if signed { Mult } else { Multu }),
            L::DivRem { signed } => self.hi_lo(node, if signed { Div } else { Divu }),
            L::LeadingZeros { .. } => self.simple(Clz, node),
            L::ByteSwap => {
                let value = self.read(args[0]);
                let halves = self.compute(Wsbh, &[value], Imm::None);
                self.define(node, Rotr, &[halves], Imm::Int(16));
            }
            L::SignExtend(bits) => self.sign_extend(node, args[0], bits),
            L::Cmp(_) | L::FCmp(_) => self.condition(node),
            L::Select => self.conditional_move(node, args[0], args[1], args[2]),
            L::Branch => self.branch(args[0]),
            L::FAdd | L::FSub | L::FMul | L::FDiv | L::FSqrt => self.float_arithmetic(node),
            L::FConvert | L::IntToFloat | L::FloatToInt | L::Bitcast | L::MakeDouble | L::DoubleHalf { .. } => {
                self.convert(node)
            }
            L::Load(mem) => self.load(node, mem, args[0]),
            L::Store(mem) => self.store(mem, args[0], args[1]),
            L::State(op) => self.state(node, op),
            L::Fence(_) => self.effect(Sync, &[]),
            L::CompareSwap(_) => self.atomic(node, Op::CompareSwap),
            L::AtomicRmw(op, _) => self.atomic(node, Op::AtomicRmw(op)),
            L::ThreadAddress(global, model) => self.thread_address(node, global, model),
            L::Alloca => {
                let size = self.read(args[0]);
                self.cx.emit(Op::Alloca, &[Operand::write(node), size]);
            }
            L::StackPointer => self.define(node, Addiu, &[], Imm::Slot(lir::Slot::OUTGOING, 0)),
            L::SetStackPointer => {
                let value = self.read(args[0]);
                self.effect(Move, &[Operand::physical(Role::Def, SP), value]);
            }
            L::FrameAddress => self.define(node, Move, &[Operand::physical(Role::Use, FP)], Imm::None),
            L::ReturnSlot => unreachable!("no call pushes its return address"),
            L::ReturnAddress => _ = self.cx.emit(Op::ReturnAddress, &[Operand::write(node)]),
            L::Trap | L::DebugTrap => self.effect(Break, &[]),
            L::Call(id) => {
                let unwinds = self.func.calls[id].may_unwind || self.func.calls[id].invoked;
                self.call(id, args[0], |callee| Op::Call(callee, unwinds));
            }
            L::TailCall(id) => self.call(id, args[0], Op::TailCall),
            L::Return(id) => self.cx.emit_call(self.mips, Op::Return, id, &[]),
            L::Table(run) => self.jump_table(run.start, args[0]),
            L::IndirectJump => {
                let address = self.read(args[0]);
                self.effect(Jr, &[address]);
            }
            other => unreachable!("the legaliser leaves no {other:?} for MIPS"),
        }
    }

    pub fn materialize(&mut self, value: Value) -> VReg {
        let ty = self.func[value].ty;
        let (op, cost) = match self.func[value].op {
            lir::Op::Int(value) => (Op::Int(value as i32), int_cost(value as i32)),
            lir::Op::Float(bits) if ty == Ty::F32 => (Op::Float(bits as u32), 1 + half_cost(bits as i32)),
            lir::Op::Float(bits) => (Op::Double(bits), 2 + half_cost(bits as i32) + half_cost((bits >> 32) as i32)),
            lir::Op::Address(sym, offset) => return self.address(sym, offset),
            lir::Op::Slot(slot, offset) => (Op::Real(Addiu, Imm::Slot(slot, offset)), 1),
            other => unreachable!("{other:?} is not floating"),
        };
        self.cx.constant(op, ty, cost)
    }

    /// Whether the address of `sym` is a page and a low part, rather than one entry of the GOT.
    fn is_paged(&self, sym: Sym) -> bool {
        !self.mips.pic || self.cx.symbols.binding(sym) == Binding::Local
    }

    fn address(&mut self, sym: Sym, offset: i32) -> VReg {
        let cost = 1 + u8::from(self.is_paged(sym) || offset != 0);
        self.cx.constant(Op::Address(Place::Symbol(sym), offset), Ty::I32, cost)
    }

    /// An operand that reads `value`.
    #[inline]
    fn read(&mut self, value: Value) -> Operand {
        if self.func[value].op == lir::Op::Int(0) { zero() } else { Operand::read(self.cx.operand(self.mips, value)) }
    }

    fn int(&mut self, value: i32) -> Operand {
        if value == 0 { zero() } else { Operand::read(self.cx.constant(Op::Int(value), Ty::I32, int_cost(value))) }
    }

    /// Emits an instruction whose result is `result`.
    #[inline]
    fn define(&mut self, result: impl Into<VReg>, opcode: Opcode, sources: &[Operand], imm: Imm) {
        let mut operands = [Operand::write(result); 4];
        operands[1..=sources.len()].copy_from_slice(sources);
        self.cx.emit(Op::Real(opcode, imm), &operands[..=sources.len()]);
    }

    /// Emits an instruction with an integer result, and returns an operand that reads it.
    fn compute(&mut self, opcode: Opcode, sources: &[Operand], imm: Imm) -> Operand {
        let result = self.cx.temp(Ty::I32);
        self.define(result, opcode, sources, imm);
        Operand::read(result)
    }

    fn effect(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.cx.emit(Op::Real(opcode, Imm::None), operands);
    }

    /// One instruction over the node's arguments, in order.
    fn simple(&mut self, opcode: Opcode, node: Value) {
        let (args, mut sources) = (self.func.args(node), [zero(); 2]);
        sources.iter_mut().zip(args).for_each(|(source, &arg)| *source = self.read(arg));
        self.define(node, opcode, &sources[..args.len()], Imm::None);
    }

    fn call(&mut self, id: CallId, target: Value, op: impl FnOnce(Callee) -> Op) {
        if let lir::Op::Address(sym @ (Sym::Global(_) | Sym::Runtime(_)), 0) = self.func[target].op {
            let is_mcount = self.func.calls[id].is_mcount;
            self.cx.emit_call(
                self.mips,
                op(if is_mcount { Callee::Profiler(sym) } else { Callee::Direct(sym) }),
                id,
                &[],
            );
        } else {
            let address = Operand::read(self.cx.operand(self.mips, target)).within(T9);
            self.cx.emit_call(self.mips, op(Callee::Indirect), id, &[address]);
        }
    }

    fn thread_address(&mut self, node: Value, global: GlobalId, model: TlsModel) {
        let op = Op::ThreadAddress(global, model);
        if model >= TlsModel::InitialExec {
            self.cx.emit(op, &[Operand::write(node)]).clobbers = V1.into();
        } else {
            let inst = self.cx.emit(op, &[Operand::write(node).within(V0)]);
            (inst.clobbers, inst.is_call) = (self.mips.caller_saved(), true);
        }
    }
}

/// The instructions that it takes to have `half` of a float in an integer register.
fn half_cost(half: i32) -> u8 {
    if half == 0 { 0 } else { int_cost(half) }
}
