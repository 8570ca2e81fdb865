//! Calls and returns, and the care of `$gp` around them.

use super::*;

impl Expander<'_> {
    pub(super) fn arguments(&self, inst: &Inst<Op>) -> RegSet {
        self.mir
            .operands_of(inst)
            .iter()
            .filter(|operand| operand.role.is_use())
            .fold(SP.into(), |set, operand| set | operand.reg)
    }

    /// Takes the frame down, and leaves by `transfer`.
    pub(super) fn leave(&mut self, inst: &Inst<Op>, mut transfer: Instr, passes_gp: bool) {
        let last_step = self.epilogue();
        if self.mips.interrupt.is_some() {
            self.code.instrs.extend(last_step);
            self.push(Resume, &[], Imm::None).reads = RegSet::ALL;
            return;
        }
        transfer.reads |= self.arguments(inst) | CALLEE_SAVED | RA | if passes_gp { GP.into() } else { RegSet::EMPTY };
        self.exit(transfer, last_step);
    }

    fn is_long_call(&self, callee: Sym) -> bool {
        let Sym::Global(id) = callee else { return self.mips.long_calls };
        let attrs = self.module.global(id).signature().map(|signature| signature.fn_attrs).unwrap_or_default();
        let says = |key| self.module.attr_string(attrs, key).is_some();
        says("long-call") || self.mips.long_calls && !says("short-call")
    }

    /// Emits what a call to `callee` needs. Returns the call's opcode and target, and whether `$gp` survives it.
    pub(super) fn call_target(&mut self, inst: &Inst<Op>, callee: Callee) -> (Opcode, Imm, bool) {
        let (Callee::Direct(sym) | Callee::Profiler(sym)) = callee else { return (Jalr, Imm::None, false) };
        if !self.mips.pic && self.is_long_call(sym) {
            self.load_address(T9, Place::Symbol(sym), 0);
            return (Jalr, Imm::None, false);
        } else if !self.mips.pic {
            return (Jal, Imm::at(Place::Symbol(sym)), false);
        }
        let local = self.mips.local_entry(self.module, self.symbols, sym);
        // The stub that binds a `%call16` entry on first use keeps only the standard argument registers.
        let is_lazy = !self.mips.large_got
            && callee == Callee::Direct(sym)
            && (self.arguments(inst) - RegSet::span(A0, A3) - RegSet::of(&[SP, float(12), float(14)])).is_empty();
        match local {
            Some(id) => self.load_address(T9, Place::LocalEntry(id), 0),
            None if !is_lazy || self.symbols.binding(sym) == Binding::Local => {
                self.load_address(T9, Place::Symbol(sym), 0)
            }
            None => _ = self.push(Lw, &[T9, GP], Imm::Address(Reloc::Call16, Place::Symbol(sym), 0)),
        }
        (Jalr, Imm::None, local.is_some() && self.mips.keeps_gp)
    }

    pub(super) fn call(&mut self, inst: &Inst<Op>, callee: Callee, may_unwind: bool, block: Block) {
        let (opcode, target, keeps_gp) = self.call_target(inst, callee);
        if may_unwind {
            self.push(BeginCall, &[], Imm::None);
        }
        let mut reads =
            self.arguments(inst) | if self.mips.pic && callee != Callee::Indirect { GP.into() } else { RegSet::EMPTY };
        if matches!(callee, Callee::Profiler(_)) {
            self.push(Move, &[AT, RA], Imm::None);
            self.push(Addiu, &[SP, SP], Imm::Int(-8));
            reads |= AT;
        }
        self.call_instr(opcode, target, reads, keeps_gp);
        if may_unwind {
            let pad = inst.invoked.then(|| Imm::at(Place::Block(self.mir.blocks[block].successors[1].block)));
            self.push(EndCall, &[], pad.unwrap_or(Imm::None));
        }
        if !keeps_gp {
            self.restore_gp();
        }
    }

    pub(super) fn call_instr(&mut self, opcode: Opcode, target: Imm, reads: RegSet, keeps_gp: bool) {
        let call = self.push(opcode, &[if opcode == Jalr { T9 } else { ZERO }], target);
        call.reads |= reads;
        call.writes |= ((INTEGERS | FLOATS) - CALLEE_SAVED) | if keeps_gp { RegSet::EMPTY } else { GP.into() };
        self.code.instrs.push(Instr::nop());
    }

    /// The delay-slot pass removes this if nothing reads `$gp`.
    pub(super) fn restore_gp(&mut self) {
        if self.mips.pic {
            self.frame_access(Lw, GP, self.code.frame.slot_base(), self.code.frame.gp_offset as i32);
        }
    }

    pub(super) fn thread_address(&mut self, reg: Reg, variable: Place, model: TlsModel) {
        let part = |reloc: Reloc| Imm::Address(reloc, variable, 0);
        // Static code keeps no `$gp`, so it finds the GOT afresh.
        let got = if self.mips.pic { GP } else { AT };
        if !self.mips.pic && model != TlsModel::LocalExec {
            self.load_address(AT, Place::Named(Builtin::LocalGp), 0);
        }
        if model < TlsModel::InitialExec {
            let helper = Place::Named(Builtin::TlsGetAddr);
            self.push(Addiu, &[A0, got], part(Reloc::TlsGd));
            if self.mips.pic {
                self.push(Lw, &[T9, GP], Imm::Address(Reloc::Call16, helper, 0));
                self.call_instr(Jalr, Imm::None, RegSet::of(&[A0, SP, GP]), false);
            } else {
                self.call_instr(Jal, Imm::at(helper), RegSet::of(&[A0, SP]), false);
            }
            return self.restore_gp();
        }
        if model == TlsModel::LocalExec {
            self.push(Lui, &[AT], part(Reloc::TpRelHi));
            self.push(Addiu, &[AT, AT], part(Reloc::TpRelLo));
        } else {
            self.push(Lw, &[AT, got], part(Reloc::GotTpRel));
        }
        self.push(Rdhwr, &[], Imm::None);
        self.push(Addu, &[reg, V1, AT], Imm::None);
    }
}
