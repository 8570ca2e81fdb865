//! Prints allocated code in AT&T syntax.

mod data;
mod operand;
mod sequence;

use super::X86;
use super::asm;
use super::frame::{Layout, Unwind};
use super::inst::*;
use super::peephole::{Flags, Hint};
use super::registers::*;
use crate::codegen::Reg;
use crate::codegen::asm::Placement;
use crate::codegen::lir::{Block, Func, Slot, Ty, Value};
use crate::codegen::mir::{Inst, Kind, Mir, Operand, Role};
use crate::codegen::object::Writer;

/// The printing of one function.
pub struct Printer<'a, 'w> {
    pub out: &'a mut Writer<'w>,
    pub x86: &'a X86,
    pub mir: &'a Mir<Instruction>,
    pub func: &'a Func,
    /// The size of an address.
    pub word: Size,
    pub layout: Layout,
    pub unwind: Unwind,
    pub flags: Flags,
    pub block: Block,
    /// The block after it in the text.
    next: Option<Block>,
    /// The constants that instructions have named.
    numbers: Vec<Value>,
    labels: u32,
    /// Whether the code reads its distance from the global offset table.
    needs_got_distance: bool,
}

pub fn emit(x86: &X86, mir: &Mir<Instruction>, func: &Func, out: &mut Writer) {
    out.begin();
    let mut printer = Printer {
        unwind: Unwind::new(out.wants_cfi()),
        out,
        x86,
        mir,
        func,
        word: Size::of(x86.word),
        layout: Layout::new(x86, mir, func),
        flags: Flags::default(),
        block: Block::ENTRY,
        next: None,
        numbers: Vec::new(),
        labels: 0,
        needs_got_distance: false,
    };
    printer.enter();
    let mut hints = Vec::new();
    for (position, &block) in mir.order.iter().enumerate() {
        (printer.block, printer.next) = (block, mir.order.get(position + 1).copied());
        printer.start_block();
        printer.find_hints(&mut hints);
        for (inst, &hint) in mir.insts_of(block).iter().zip(&hints) {
            printer.out.locate(inst.origin);
            printer.inst(inst, hint);
        }
    }
    printer.out.define_stray_labels(&mir.stray_labels);
    if printer.needs_got_distance {
        printer.out.local("got", 0).text(":\n\t.quad\t_GLOBAL_OFFSET_TABLE_-.\n");
    }
    printer.out.end();
    printer.tables();
    printer.number_pool();
}

impl Printer<'_, '_> {
    /// What comes even before the prologue.
    fn enter(&mut self) {
        if self.x86.marks_entry {
            self.mark_branch_target();
        }
        if self.x86.calls_fentry {
            self.out.text("\tcall\t__fentry__\n");
        }
    }

    /// Lets an indirect jump or call arrive here.
    fn mark_branch_target(&mut self) {
        if self.x86.tracks_branches {
            self.out.text(if self.x86.is_64_bit() { "\tendbr64\n" } else { "\tendbr32\n" });
        }
    }

    fn start_block(&mut self) {
        let data = &self.mir.blocks[self.block];
        self.restate_frame(data.framed && !data.opens_frame);
        if data.is_loop_top {
            self.out.text("\t.p2align\t4\n");
        }
        self.mir.labels_of(self.block).for_each(|label| self.out.define_address_label(label));
        if data.is_target {
            self.out.define_label(self.block);
        }
        let is_landing_pad = || self.func.blocks.get(self.block).is_some_and(|block| block.landing_pad.is_some());
        if self.x86.tracks_branches && (is_landing_pad() || self.mir.labels_of(self.block).next().is_some()) {
            self.mark_branch_target();
        }
        if data.opens_frame {
            self.prologue();
        }
        self.flags = Flags::default();
    }

    fn inst(&mut self, inst: &Inst<Instruction>, hint: Hint) {
        let operands = self.mir.operands_of(inst);
        if let Some(reg) = hint.clear_first {
            self.clear(reg);
        }
        let described = self.flags.pass(inst, operands);
        match &inst.kind {
            Kind::Machine(Instruction::TestZero(size)) => self.test_zero(*size, &operands[0], described),
            Kind::Machine(op) => self.machine(op, inst, operands, hint),
            Kind::Move => self.copy(operands[0].reg, operands[1].reg),
            &Kind::Spill(slot) => {
                let size = self.slot_move(slot, operands[0].reg);
                self.register(operands[0].reg, size).comma().slot(slot, 0).end();
            }
            &Kind::Reload(slot) => {
                let size = self.slot_move(slot, operands[0].reg);
                self.slot(slot, 0).comma().register(operands[0].reg, size).end();
            }
            &Kind::Asm(index) => self.inline_asm(index, operands),
            Kind::Jump => self.jump_to(self.successor(0)),
            Kind::Unreachable | Kind::Marker => {}
        }
    }

    fn machine(&mut self, op: &Instruction, inst: &Inst<Instruction>, operands: &[Operand], hint: Hint) {
        let first = || operands[0].reg;
        match *op {
            Instruction::Plain(ref plain) => self.improved(plain, operands, hint),
            Instruction::Int(value) => self.int(first(), value, hint),
            Instruction::Zeros => self.clear(first()),
            Instruction::Ones(lane, shift) => self.ones(first(), lane, shift),
            Instruction::Sum(size) => self.sum(size, operands),
            Instruction::TestZero(size) => self.test_zero(size, &operands[0], None),
            Instruction::Set(cond) => self.set(cond, first(), hint),
            Instruction::MoveIf(cond, size) => self.move_if(cond, size, operands),
            Instruction::Divide { signed, size } => self.divide(signed, size, &operands[3]),
            Instruction::AtomicLoop(opcode, size) => self.atomic_loop(opcode, size, operands),
            Instruction::Far(anchor, relocation) => {
                self.out.text("\tmovabsq\t$");
                self.label(anchor, relocation).comma().whole(first()).end();
            }
            Instruction::GotBase => self.got_base(first()),
            Instruction::ThreadAddress(global) => self.thread_address(global),
            Instruction::Alloca => self.alloca(first()),
            Instruction::StackPointer => self.copy(first(), SP),
            Instruction::SetStackPointer => self.copy(SP, first()),
            Instruction::FrameAddress => self.copy(first(), BP),
            Instruction::Branch(cond) => self.branch(cond, self.successor(0), self.successor(1)),
            Instruction::TableJump(target) if self.x86.tracks_branches => {
                self.transfer("\tnotrack jmp\t", target, operands)
            }
            Instruction::Jump(target) | Instruction::TableJump(target) => self.transfer("\tjmp\t", target, operands),
            Instruction::Call(target, id) => self.call(target, &self.func.calls[id], inst, operands),
            Instruction::TailCall(target) => {
                self.epilogue();
                self.transfer("\tjmp\t", target, operands);
            }
            Instruction::Return(id) => {
                self.epilogue();
                self.ret(self.func.calls[id].callee_pops);
            }
        }
    }

    #[inline]
    pub fn plain(&mut self, plain: &Plain, operands: &[Operand]) {
        self.start(plain.opcode, plain.size);
        for (position, &arg) in plain.args.iter().enumerate().take_while(|(_, arg)| **arg != Arg::None) {
            if position > 0 {
                self.comma();
            }
            match arg {
                Arg::Operand(index, size) => self.operand(&operands[usize::from(index)], size),
                Arg::Memory(index) => self.memory(&plain.memory, &operands[usize::from(index)..]),
                _ => self.immediate(plain.immediate.into()),
            };
        }
        self.end();
    }

    /// `opcode source, destination`
    pub fn registers(&mut self, opcode: Opcode, size: Size, source: Reg, destination: Reg) {
        self.start(opcode, size).register(source, size).comma().register(destination, size).end();
    }

    /// `opcode $value, destination`
    pub fn with_immediate(&mut self, opcode: Opcode, size: Size, value: i64, destination: Reg) {
        self.start(opcode, size).immediate(value).comma().register(destination, size).end();
    }

    /// Copies a whole register.
    pub fn copy(&mut self, to: Reg, from: Reg) {
        match XMM.contains(to) {
            _ if to == from => {}
            true => self.registers(Opcode::Mova, Size::Singles, from, to),
            false => self.registers(Opcode::Mov, self.word, from, to),
        }
    }

    /// Starts the instruction that moves `reg` to or from a spill slot.
    fn slot_move(&mut self, slot: Slot, reg: Reg) -> Size {
        let (opcode, size) = match self.mir.slots[slot].size {
            _ if !XMM.contains(reg) => (Opcode::Mov, self.word),
            4 => (Opcode::Mov, Size::of(Ty::F32)),
            8 => (Opcode::Mov, Size::of(Ty::F64)),
            _ if self.x86.stack_align.bytes() < 16 => (Opcode::Movu, Size::Singles),
            _ => (Opcode::Mova, Size::Singles),
        };
        self.start(opcode, size);
        size
    }

    fn inline_asm(&mut self, index: u32, operands: &[Operand]) {
        let statement = &self.func.asms[index as usize];
        let regs: Vec<Reg> = operands.iter().map(|operand| operand.reg).collect();
        let (outputs, inputs) = regs.split_at(statement.outputs.len());
        let slot = |slot: Slot| {
            let (base, offset) = self.layout.locate(slot, !self.func.naked);
            (base, offset as i32)
        };
        asm::print(self.out, statement, Placement { inputs, outputs, slot: &slot });
    }

    pub fn successor(&self, index: usize) -> Block {
        self.mir.blocks[self.block].successors[index].block
    }

    fn jump_to(&mut self, block: Block) {
        if self.next != Some(block) {
            self.out.text("\tjmp\t").label(block).byte(b'\n');
        }
    }

    fn jump_if(&mut self, cond: Cond, block: Block) {
        cond.push_to(self.out.text("\tj").buffer());
        self.out.byte(b'\t').label(block).byte(b'\n');
    }

    fn branch(&mut self, cond: Cond, if_true: Block, if_false: Block) {
        match cond {
            Cond::EAndNp => self.branch(cond.inverse(), if_false, if_true),
            Cond::NeOrP if self.next == Some(if_true) => {
                self.unless(Cond::Ne, |this| this.jump_if(Cond::Np, if_false));
            }
            Cond::NeOrP => {
                self.jump_if(Cond::Ne, if_true);
                self.branch(Cond::P, if_true, if_false);
            }
            _ if if_true == if_false => self.jump_to(if_true),
            _ if self.next == Some(if_true) => self.jump_if(cond.inverse(), if_false),
            _ => {
                self.jump_if(cond, if_true);
                self.jump_to(if_false);
            }
        }
    }

    pub fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    pub fn define_local(&mut self, label: u32) {
        self.out.local("at", label).text(":\n");
    }

    pub fn jump_to_local(&mut self, cond: Cond, label: u32) {
        self.out.text("\tj").text(cond.name()).byte(b'\t').local("at", label).byte(b'\n');
    }

    /// Prints code that is jumped over if `cond` holds.
    pub fn unless(&mut self, cond: Cond, body: impl FnOnce(&mut Self)) {
        let after = self.new_label();
        self.jump_to_local(cond, after);
        body(self);
        self.define_local(after);
    }
}

/// The register of an operand that is not in a spill slot.
pub fn register_of(operand: &Operand) -> Option<Reg> {
    (!matches!(operand.role, Role::InSlot(_))).then_some(operand.reg)
}
