//! Intrinsics that reach the processor's own state: registers by name, and its counter.

use super::*;
use crate::codegen::lir::StateOp;
use crate::codegen::{Reg, RegSet};

impl Legalizer<'_> {
    /// Appends `op`, if the target has it.
    pub(super) fn state(&mut self, op: StateOp, results: &[Ty], args: &[Value]) -> Option<Value> {
        self.is_legal(Op::State(op), Ty::None).then(|| self.b.multi(Op::State(op), results, args))
    }

    /// `llvm.readcyclecounter`, which is zero where there is no counter.
    pub(super) fn cycles(&mut self) -> Val {
        match self.state(StateOp::Cycles, &[Ty::I32; 2], &[]) {
            Some(low) => self.join_fields(Type::I64, &[low, low.result(1)].map(|half| Val::single(Type::I32, half))),
            None => self.zero(Type::I64),
        }
    }

    /// `llvm.eh.unwind.init`: the prologue saves every register that callers rely on, where a collector that scans the
    /// stack can see it.
    pub(super) fn save_all_registers(&mut self) {
        let [integers, floats] = self.cx.abi.available(self.b.func.reserves_frame_pointer).classes;
        self.emit_statement(lir::Asm { clobbers: integers | floats, is_blank: true, ..lir::Asm::default() }, &[], &[]);
    }

    /// `llvm.read_register`.
    pub(super) fn read_register(&mut self, name: ir::Value, ty: Type) -> Val {
        let value = match self.named_register(name, ty) {
            Some(reg) if self.is_stack_pointer(reg) => self.b.append(Op::StackPointer, self.b.word, &[]),
            Some(reg) => self.b.append(Op::State(StateOp::ReadRegister(reg)), self.b.word, &[]),
            None => return self.undef(ty),
        };
        self.unsigned(ty, value)
    }

    /// `llvm.write_register`.
    pub(super) fn write_register(&mut self, name: ir::Value, val: Val) {
        let Some(reg) = self.named_register(name, val.ty) else { return };
        let (value, is_stack) = (self.as_register(val, self.b.word, false), self.is_stack_pointer(reg));
        self.frame.sets_stack_pointer |= is_stack;
        self.b.append(
            if is_stack { Op::SetStackPointer } else { Op::State(StateOp::WriteRegister(reg)) },
            Ty::None,
            &[value],
        );
    }

    fn is_stack_pointer(&self, reg: Reg) -> bool {
        self.cx.abi.registers_named("sp") == Some(reg.into())
    }

    /// The register that the metadata `name` stands for, which is set aside throughout the function.
    fn named_register(&mut self, name: ir::Value, ty: Type) -> Option<Reg> {
        let name = self.function.metadata(self.module, name).and_then(ir::Item::only).and_then(ir::Item::string);
        let name = String::from_utf8_lossy(name.unwrap_or_default()).trim_end_matches('\0').to_ascii_lowercase();
        let (abi, shown) = (self.cx.abi, name.escape_debug());
        let Some(reg) = abi.registers_named(&name).and_then(|set| set.iter().next()) else {
            self.refuse(format_args!("an access to `{shown}`, which is no general register of the target"));
            return None;
        };
        if !self.is_legal(Op::State(StateOp::ReadRegister(reg)), Ty::None) {
            self.refuse(format_args!("an access to the register `{shown}` by name, since compiled code needs it"));
        } else if !ty.is_int() || !(32..=self.b.word.bits()).contains(&self.bits(ty)) {
            self.refuse(format_args!("an access to the register `{shown}` that is not of its size"));
        }
        let frame_pointer: RegSet = abi.reserved(true, false) - abi.reserved(false, false);
        self.b.func.frame_pointer |= frame_pointer.contains(reg) && !self.b.func.naked;
        self.b.func.named |= reg;
        self.error.is_none().then_some(reg)
    }
}
