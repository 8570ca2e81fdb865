//! Turns allocated code into real instructions, with the frame's offsets known and the cheapest forms chosen.

mod data;
mod frame;
mod nonlocal;
mod peephole;
mod sequence;
mod vectors;

use self::frame::Unwind;
use self::peephole::{Flags, Hint};
use super::asm;
use super::config::X86;
use super::frame::Layout;
use super::inst::*;
use super::parse::parse;
use super::real::{Address, Part, Real, Segment};
use super::registers::*;
use crate::codegen::asm::Placement;
use crate::codegen::lir::{Block, Func, Slot, Sym, Value};
use crate::codegen::mir::{Inst, Kind, Mir, Operand, Role};
use crate::codegen::{Lister, Reg, RegSet};
use crate::ir::Align;
use crate::machine::{Base, Builtin, Handle, Label, Place, Tag};

const LOOP_ALIGN: Align = Align::from_log2(4);

/// The expansion of one function.
struct Expander<'a, 'l> {
    out: &'a mut Lister<'l, Real>,
    x86: &'a X86,
    mir: &'a Mir<Instruction>,
    func: &'a Func,
    /// The size of an address.
    word: Size,
    /// The encoding that moves a whole vector register: `Ymm` if any value is that wide.
    widest: Vex,
    layout: Layout,
    unwind: Unwind,
    flags: Flags,
    /// The bytes of arguments that are yet to be pushed, by which the stack pointer is above its place.
    released: i64,
    block: Block,
    /// The block after it in the text.
    next: Option<Block>,
    /// The constants that instructions have named.
    numbers: Vec<Value>,
    labels: u32,
    /// The word that holds its own distance from the global offset table, if the code reads that.
    got_distance: Option<Label>,
}

pub fn expand(x86: &X86, mir: &Mir<Instruction>, func: &Func, out: &mut Lister<Real>) {
    let mut this = Expander {
        out,
        x86,
        mir,
        func,
        word: Size::of(x86.word),
        widest: vectors::widest(x86, mir),
        layout: Layout::new(x86, mir, func),
        unwind: Unwind::default(),
        flags: Flags::default(),
        released: 0,
        block: Block::ENTRY,
        next: None,
        numbers: Vec::new(),
        labels: 0,
        got_distance: None,
    };
    this.describe_frame();
    this.enter();
    let mut hints = Vec::new();
    for (position, &block) in mir.order.iter().enumerate() {
        (this.block, this.next) = (block, mir.order.get(position + 1).copied());
        this.start_block();
        this.find_hints(&mut hints);
        let mut cleared = None;
        for (inst, &hint) in mir.insts_of(block).iter().zip(&hints) {
            this.out.locate(inst.origin);
            if this.out.is_described() {
                let early = std::mem::replace(&mut cleared, hint.clear_first).or(hint.clear_first);
                this.out.hide(early.map_or(RegSet::EMPTY, RegSet::from));
            }
            this.inst(inst, hint);
        }
    }
    this.out.stray_labels(&mir.stray_labels, || Real::bare(Opcode::Nop));
    if let Some(label) = this.got_distance {
        let mut word = this.out.new_data();
        word.place(Place::Builtin(Builtin::GlobalOffsetTable), Base::Here, 8);
        this.out.label(label);
        this.out.data(word);
    }
    this.tables();
    this.number_pool();
}

impl Expander<'_, '_> {
    fn describe_frame(&mut self) {
        let (layout, is_64_bit) = (&self.layout, self.x86.is_64_bit());
        let place = |slot: Slot| (None, layout.locate(slot, true).1 - layout.frame_address(true).1);
        self.out.describe_frame(self.mir, |reg| dwarf_number(reg, is_64_bit), place);
    }

    /// What comes even before the prologue.
    fn enter(&mut self) {
        if self.x86.marks_entry {
            self.mark_branch_target();
        }
        if self.func.is_handler && !self.func.naked {
            self.out.push(Real::bare(Opcode::Cld));
        }
        if self.x86.calls_fentry {
            self.out.push(Real::bare(Opcode::Call).target(Place::Builtin(Builtin::Fentry), Relocation::None));
        }
        self.lower_return_address();
    }

    /// Lets an indirect jump or call arrive here.
    fn mark_branch_target(&mut self) {
        if self.x86.tracks_branches {
            self.out.push(Real::bare(if self.x86.is_64_bit() { Opcode::Endbr64 } else { Opcode::Endbr32 }));
        }
    }

    fn start_block(&mut self) {
        let data = &self.mir.blocks[self.block];
        self.restate_frame(data.framed && !data.opens_frame);
        if data.is_loop_top {
            self.out.align(LOOP_ALIGN);
        }
        self.mir.labels_of(self.block).for_each(|label| self.out.label(Place::Symbol(Sym::Label(label))));
        if data.is_target {
            self.out.label(self.block);
        }
        if self.block != Block::ENTRY {
            self.out.locate(self.mir.insts_of(self.block)[0].origin);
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
            Kind::Machine(Instruction::Plain(plain)) if plain.opcode == Opcode::Mov => self.mov(plain, operands),
            Kind::Machine(Instruction::TestZero(size)) => self.test_zero(*size, &operands[0], described),
            Kind::Machine(op) => self.machine(op, inst, operands, hint),
            Kind::Move { narrow: true } => self.registers(Opcode::Mov, Size::Long, operands[1].reg, operands[0].reg),
            Kind::Move { .. } => self.copy(operands[0].reg, operands[1].reg),
            &Kind::Spill(slot) => self.slot_move(slot, operands[0].reg, true),
            &Kind::Reload(slot) => self.slot_move(slot, operands[0].reg, false),
            &Kind::Asm(index) => self.inline_asm(index, inst, operands),
            Kind::Jump if self.next == Some(self.successor(0)) && self.func.keeps_jump(self.block) => {
                self.out.push(Real::bare(Opcode::Nop))
            }
            Kind::Jump => self.jump_to(self.successor(0)),
            Kind::Unreachable | Kind::Marker => {}
        }
    }

    fn machine(&mut self, op: &Instruction, inst: &Inst<Instruction>, operands: &[Operand], hint: Hint) {
        let first = || operands[0].reg;
        if self.widest == Vex::Ymm
            && matches!(op, Instruction::Call(..) | Instruction::TailCall(..) | Instruction::Return(_))
        {
            self.clear_upper_halves(operands);
        }
        match *op {
            Instruction::Release(bytes) => self.release(bytes.into()),
            Instruction::Plain(ref plain) if op.is_push() => self.push_argument(plain, operands),
            Instruction::Plain(ref plain) => self.improved(plain, operands, hint),
            Instruction::Int(value) => self.int(first(), value, hint),
            Instruction::Zeros => self.clear(first()),
            Instruction::Ones(lane, shift, vex) => self.ones(first(), lane, shift, vex),
            Instruction::Gather(opcode, size, vex, scale) => self.gather(Real::new(opcode, size), vex, scale, operands),
            Instruction::LoadCarry | Instruction::SaveCarry if hint.is_needless => {}
            Instruction::LoadCarry => self.with_immediate(Opcode::Bt, Size::Long, 0, first()),
            Instruction::SaveCarry => self.set(Cond::B, first(), hint),
            Instruction::Sum(size) => self.sum(size, operands),
            Instruction::TestZero(size) => self.test_zero(size, &operands[0], None),
            Instruction::Set(cond) => self.set(cond, first(), hint),
            Instruction::MoveIf(cond, size) => self.move_if(cond, size, operands),
            Instruction::Divide { signed, size } => self.divide(signed, size, &operands[3]),
            Instruction::AtomicLoop(opcode, size) => self.atomic_loop(opcode, size, operands),
            Instruction::Far(anchor, relocation) => {
                let address = Address::of(self.place(anchor), relocation);
                self.out.push(Real::new(Opcode::Movabs, Size::Quad).symbol(address).reg(first()));
            }
            Instruction::GotBase => self.got_base(first()),
            Instruction::ThreadAddress(global) => self.thread_address(global),
            Instruction::Alloca => self.alloca(first()),
            Instruction::StackPointer => self.copy(first(), SP),
            Instruction::SetStackPointer => self.copy(SP, first()),
            Instruction::FrameAddress => self.copy(first(), BP),
            Instruction::SetJump => self.set_jump(),
            Instruction::LongJump => self.long_jump(),
            // If neither successor is next, the more frequent one should not need the second jump.
            Instruction::Branch(cond) => match self.mir.blocks[self.block].successors[..] {
                [first, second] if second.frequency > first.frequency => {
                    self.branch(cond.inverse(), second.block, first.block)
                }
                _ => self.branch(cond, self.successor(0), self.successor(1)),
            },
            Instruction::TableJump(target) if self.x86.tracks_branches => {
                self.transfer(Opcode::UntrackedJmp, target, operands)
            }
            Instruction::Jump(target) | Instruction::TableJump(target) => self.transfer(Opcode::Jmp, target, operands),
            Instruction::Call(target, id) => self.call(target, &self.func.calls[id], inst, operands),
            Instruction::TailCall(target, id) => {
                self.epilogue(None);
                self.raise_return_address(self.layout.growth + i64::from(self.func.calls[id].shift));
                self.transfer(Opcode::Jmp, target, operands);
            }
            Instruction::Return(id) => {
                let is_spare = !self.x86.kept_by(self.func).contains(CX) && !self.func.named.contains(CX);
                self.epilogue((is_spare && operands.iter().all(|result| result.reg != CX)).then_some(CX));
                self.ret(self.func.calls[id].callee_pops + self.func.argument_growth);
            }
        }
    }

    /// Loads and stores are most of unoptimised code, and have no cheaper form to look for.
    #[inline(always)]
    fn mov(&mut self, plain: &Plain, operands: &[Operand]) {
        let (register, size, memory, is_load) = match plain.args {
            [Arg::Memory(memory), Arg::Operand(register, size), ..] => (register, size, memory, true),
            [Arg::Operand(register, size), Arg::Memory(memory), ..] => (register, size, memory, false),
            _ => return self.plain(plain, operands),
        };
        let register = Part::Register(operands[usize::from(register)].reg, size);
        let [first, second] = if is_load { [Part::Memory, register] } else { [register, Part::Memory] };
        let parts = [first, second, Part::None, Part::None];
        let address = self.address(&plain.memory, &operands[usize::from(memory)..]);
        self.out.start(Real { parts, address, ..Real::new(Opcode::Mov, plain.size) });
    }

    #[inline]
    fn plain(&mut self, plain: &Plain, operands: &[Operand]) {
        let mut address = Address::ZERO;
        for arg in plain.args {
            match arg {
                Arg::Operand(index, _) if let Role::InSlot(slot) = operands[usize::from(index)].role => {
                    address = self.slot(slot)
                }
                Arg::Memory(index) => address = self.address(&plain.memory, &operands[usize::from(index)..]),
                _ => {}
            }
        }
        let real =
            self.out.start(Real { immediate: plain.immediate.into(), address, ..Real::new(plain.opcode, plain.size) });
        for (part, arg) in real.parts.iter_mut().zip(plain.args) {
            *part = match arg {
                Arg::None => break,
                Arg::Immediate => Part::Immediate,
                Arg::Operand(index, size) => match operands[usize::from(index)] {
                    Operand { role: Role::InSlot(_), .. } => Part::Memory,
                    Operand { reg, .. } => Part::Register(reg, size),
                },
                Arg::Memory(_) => Part::Memory,
            };
        }
        if plain.vex != Vex::None {
            *real = real.with_vex(plain.vex);
        }
    }

    /// `inst` with one more operand, which is a register or a spill slot.
    #[inline]
    fn with_operand(&self, inst: Real, operand: &Operand, size: Size) -> Real {
        match operand.role {
            Role::InSlot(slot) => inst.mem(self.slot(slot)),
            _ => inst.sized(operand.reg, size),
        }
    }

    /// `inst source, destination`
    #[inline]
    fn operand_into(&mut self, inst: Real, source: &Operand, destination: Reg, size: Size) {
        self.out.push(self.with_operand(inst, source, size).sized(destination, size));
    }

    /// `opcode source, destination`
    fn registers(&mut self, opcode: Opcode, size: Size, source: Reg, destination: Reg) {
        self.out.push(Real::new(opcode, size).reg(source).reg(destination));
    }

    /// `opcode $value, destination`
    fn with_immediate(&mut self, opcode: Opcode, size: Size, value: i64, destination: Reg) {
        self.out.push(Real::new(opcode, size).imm(value).reg(destination));
    }

    fn load_address(&mut self, address: Address, destination: Reg) {
        self.out.push(Real::new(Opcode::Lea, self.word).mem(address).reg(destination));
    }

    #[inline]
    fn slot(&self, slot: Slot) -> Address {
        let (base, offset) = self.layout.locate(slot, self.mir.blocks[self.block].framed);
        Address::based(base, if base == SP { offset - self.released } else { offset })
    }

    /// An anchor that has a name.
    fn place(&mut self, anchor: Anchor) -> Place {
        match anchor {
            Anchor::Symbol(sym) => Place::Symbol(sym),
            Anchor::Table(number) => Label::new(Tag::JumpTable, number).into(),
            Anchor::Number(value) => {
                self.numbers.push(value);
                Label::new(Tag::Number, value.as_u32()).into()
            }
            Anchor::Zero | Anchor::Slot(_) | Anchor::Thread | Anchor::Guard | Anchor::Segment(_) => {
                unreachable!("{anchor:?} has no name")
            }
        }
    }

    /// `operands` starts with the registers of `memory`.
    #[inline(always)]
    fn address(&mut self, memory: &Memory, operands: &[Operand]) -> Address {
        let Memory { anchor, relocation, offset, has_base, scale } = *memory;
        let base = has_base.then(|| operands[0].reg);
        let index = if scale == 0 { AX } else { operands[usize::from(has_base)].reg };
        let own = Address { relocation, offset, base, index, scale, ..Address::ZERO };
        match anchor {
            Anchor::Zero => own,
            Anchor::Slot(slot) => {
                let start = self.slot(slot);
                Address { base: start.base, offset: start.offset.wrapping_add(offset), ..own }
            }
            Anchor::Thread => {
                Address { segment: Some(if self.x86.is_64_bit() { Segment::Fs } else { Segment::Gs }), ..own }
            }
            Anchor::Segment(segment) => Address { segment: Some(segment), ..own },
            Anchor::Guard => self.x86.guard.expect("only a secret in a segment is selected"),
            _ => Address { place: Some(self.place(anchor)), ..own },
        }
    }

    /// Copies a whole register.
    fn copy(&mut self, to: Reg, from: Reg) {
        match XMM.contains(to) {
            _ if to == from => {}
            true => self.out.push(Real::new(Opcode::Mova, Size::Singles).reg(from).reg(to).with_vex(self.widest)),
            false => self.registers(Opcode::Mov, self.word, from, to),
        }
    }

    /// Moves `reg` to or from a spill slot.
    #[inline]
    fn slot_move(&mut self, slot: Slot, reg: Reg, stores: bool) {
        let (address, bytes) = (self.slot(slot), self.mir.slots[slot].size);
        if XMM.contains(reg) {
            return self.move_vector(reg, address, bytes, self.x86.stack_align.bytes() >= 16, stores);
        }
        let inst = Real::new(Opcode::Mov, self.word);
        self.out.push(if stores { inst.reg(reg).mem(address) } else { inst.mem(address).reg(reg) });
    }

    fn inline_asm(&mut self, index: u32, inst: &Inst<Instruction>, operands: &[Operand]) {
        let statement = &self.func.asms[index as usize];
        if statement.is_nop {
            return self.out.push(Real::bare(Opcode::Nop));
        }
        let regs: Vec<Reg> = operands.iter().map(|operand| operand.reg).collect();
        let (outputs, inputs) = regs.split_at(statement.outputs.len());
        let slot = |slot: Slot| {
            let (base, offset) = self.layout.locate(slot, !self.func.naked);
            (base, offset as i32)
        };
        let (module, symbols) = (self.out.module, self.out.symbols);
        let function = |name: &str| {
            let id = module.find_named(name.as_bytes()).filter(|&id| module.global(id).signature().is_some())?;
            let is_plain = symbols.name(id) == name.as_bytes() && symbols.handle(id) != Handle::WeakRef;
            is_plain.then(|| Place::Symbol(Sym::Runtime(module.symbols.intern(name.as_bytes()))))
        };
        let (placement, intel) = (Placement { inputs, outputs, slot: &slot }, self.x86.intel_syntax);
        self.out.statement(
            statement,
            inst.origin,
            |out| asm::spell(out, statement, placement, intel),
            |text| parse(text, self.word, &mut self.labels, function),
        );
    }

    fn successor(&self, index: usize) -> Block {
        self.mir.blocks[self.block].successors[index].block
    }

    fn jump_to(&mut self, block: Block) {
        if self.next != Some(block) {
            self.out.push(Real::bare(Opcode::Jmp).target(block, Relocation::None));
        }
    }

    fn jump_if(&mut self, cond: Cond, target: impl Into<Place>) {
        self.out.push(Real::conditional(Opcode::J, cond).target(target, Relocation::None));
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

    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label::new(Tag::Inner, self.labels)
    }

    /// Lists code that is jumped over if `cond` holds.
    fn unless(&mut self, cond: Cond, body: impl FnOnce(&mut Self)) {
        let after = self.new_label();
        self.jump_if(cond, after);
        body(self);
        self.out.label(after);
    }
}

/// The register of an operand that is not in a spill slot.
fn register_of(operand: &Operand) -> Option<Reg> {
    (!matches!(operand.role, Role::InSlot(_))).then_some(operand.reg)
}
