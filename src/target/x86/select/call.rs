//! Calls, returns and computed jumps.

use super::*;
use crate::codegen::lir::CallId;

type Operands = SmallVec<[Operand; 2]>;

fn through(address: Address) -> (Target, Operands) {
    (Target::Memory(address.memory()), address.operands().collect())
}

impl Select<'_, '_> {
    /// The callee's name, if the instruction can hold it. On i686 a PLT entry would need the table's address in
    /// `%ebx`, so a dynamic callee is reached through its GOT entry instead.
    fn direct(&self, callee: Value) -> Option<Target> {
        let Op::Address(sym, 0) = self.func[callee].op else { return None };
        match self.is_dynamic(sym) {
            _ if self.x86.is_large || self.is_far(Anchor::Symbol(sym)) => None,
            true => self.x86.is_64_bit().then_some(Target::Direct(sym, Relocation::Plt)),
            false => Some(Target::Direct(sym, Relocation::None)),
        }
    }

    fn indirect(&mut self, address: Value) -> (Target, Operands) {
        match self.memory_operand(address, self.size(address)) {
            Some(address) => through(address),
            None => (Target::Operand, Operands::from_slice(&[Operand::new(Role::UseOrSlot, self.register(address))])),
        }
    }

    pub(super) fn call(&mut self, node: Value, id: CallId) {
        let callee = self.func.arg(node, 0);
        let (target, operands) = match (self.direct(callee), self.func[callee].op) {
            (Some(target), _) => (target, Operands::new()),
            (None, Op::Address(sym, 0)) if self.is_dynamic(sym) => through(self.got_entry(sym)),
            (None, _) => self.indirect(callee),
        };
        self.push_arguments();
        self.cx.emit_call(self.x86, Instruction::Call(target, id), id, &operands);
    }

    pub(super) fn tail_call(&mut self, node: Value, id: CallId) {
        let callee = self.func.arg(node, 0);
        if let Some(target) = self.direct(callee) {
            return self.cx.emit_call(self.x86, Instruction::TailCall(target, id), id, &[]);
        }
        // The epilogue restores the other registers before the jump.
        let free = self.x86.classes()[0] - self.x86.kept_by(self.func) - RegSet::of(&self.func.calls[id].arg_regs);
        let callee = Operand::read(self.register(callee)).within(free);
        self.cx.emit_call(self.x86, Instruction::TailCall(Target::Operand, id), id, &[callee]);
    }

    pub(super) fn ret(&mut self, id: CallId) {
        for &(slot, format) in self.func.calls[id].x87.iter().rev() {
            self.plain(Opcode::x87_load(format), Size::Bare, &[], &[Input::Memory(Address::at(Anchor::Slot(slot), 0))]);
        }
        self.cx.emit_call(self.x86, Instruction::Return(id), id, &[]);
    }

    /// It is like a call that keeps only the frame pointer.
    pub(super) fn set_jump(&mut self, node: Value) {
        let buffer = Operand::read(self.register(self.func.arg(node, 0))).within(DX);
        let [integers, vectors] = self.x86.classes();
        let inst = self.cx.emit(Instruction::SetJump, &[Operand::write(node).within(AX), buffer]);
        (inst.clobbers, inst.is_call) = ((integers - BP) | vectors, true);
    }

    pub(super) fn long_jump(&mut self, buffer: Value) {
        let buffer = Operand::read(self.register(buffer)).within(DX);
        self.cx.emit(Instruction::LongJump, &[buffer]);
    }

    pub(super) fn indirect_jump(&mut self, address: Value) {
        let address = Operand::read(self.register(address));
        self.cx.emit(Instruction::Jump(Target::Operand), &[address]);
    }

    /// In position-independent code an entry counts from the table's own address.
    pub(super) fn table_jump(&mut self, number: u32, index: Value) {
        let (word, index, table) = (self.x86.word, self.register(index), self.local(Anchor::Table(number), false));
        if !self.x86.pic {
            let (target, operands) = through(table.indexed(index, word.bytes() as u8));
            self.cx.emit(Instruction::TableJump(target), &operands);
            return;
        }
        let table = self.computed(Opcode::Lea, word, table);
        let entry = Input::Memory(Address::based(table, 0).indexed(index, 4));
        let address = if self.x86.is_64_bit() {
            let distance = self.cx.temp(word);
            self.extend_input(distance, word, entry, 4, true);
            self.updated(Opcode::Add, word, distance, self.input(Role::Use, table, Size::Quad))
        } else {
            self.updated(Opcode::Add, word, table, entry)
        };
        self.cx.emit(Instruction::TableJump(Target::Operand), &[Operand::read(address)]);
    }
}
