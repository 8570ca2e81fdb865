//! Prints MIPS instructions.

use super::frame::MipsFrame;
use super::inst::{Cfi, Form, Imm, Instr, Op, Opcode, Place, Reloc};
use super::interrupt::Interrupt;
use super::registers::*;
use super::{Mips, asm};
use crate::buffer::Word;
use crate::codegen::asm::Placement;
use crate::codegen::lir::Func;
use crate::codegen::mir::{Kind, Mir};
use crate::codegen::object::Writer;
use crate::codegen::{Dialect, Reg};

struct Printer<'a, 'w> {
    mips: &'a Mips,
    frame: &'a MipsFrame,
    mir: &'a Mir<Op>,
    func: &'a Func,
    wants_cfi: bool,
    out: &'a mut Writer<'w>,
}

pub fn print(mips: &Mips, instrs: &[Instr], frame: &MipsFrame, mir: &Mir<Op>, func: &Func, out: &mut Writer) {
    let is_gnu = mips.dialect == Dialect::Gnu;
    let differences = mips.differences();
    if !differences.is_empty() {
        out.text("\t.set\tpush\n").text(&differences);
    }
    out.begin();
    out.text(if is_gnu { "\t.set\tnoreorder\n\t.set\tnomacro\n\t.set\tnoat\n" } else { "" });
    let interrupt = mips.interrupt.filter(|_| !func.naked);
    out.text(&interrupt.map_or_else(String::new, |interrupt| interrupt.entry(&frame.slots)));
    // No unwinder goes on past a handler.
    let mut printer = Printer { mips, frame, mir, func, wants_cfi: out.wants_cfi() && interrupt.is_none(), out };
    instrs.iter().for_each(|instr| printer.instr(instr));
    out.define_stray_labels(&mir.stray_labels);
    out.text(if is_gnu { "\t.set\tat\n\t.set\tmacro\n\t.set\treorder\n" } else { "" });
    out.text(if differences.is_empty() { "" } else { "\t.set\tpop\n" });
    out.end();
    for (number, entries) in mir.jump_tables(&func.tables) {
        out.begin_table(number);
        entries.for_each(|block| {
            _ = out.text(if mips.pic { "\t.gpword\t" } else { "\t.word\t" }).label(block).byte(b'\n')
        });
    }
}

impl Printer<'_, '_> {
    #[inline]
    fn reg(&mut self, reg: Reg) -> &mut Self {
        static WORDS: [Word; NAMES.len()] = Word::table("", NAMES);
        self.out.word(&WORDS[reg.index()]);
        self
    }

    #[inline(always)]
    fn text(&mut self, text: &str) -> &mut Self {
        self.out.text(text);
        self
    }

    fn instr(&mut self, instr: &Instr) {
        let (form, [first, second, third, _]) = (instr.opcode.form(), instr.regs);
        if form == Form::Note {
            return self.note(instr);
        }
        self.out.locate(instr.origin);
        self.out.byte(b'\t');
        match (instr.opcode, instr.imm) {
            (_, Imm::Condition(condition)) => {
                const CONDITIONS: [&str; 8] = ["c.f", "c.eq", "c.olt", "c.ole", "c.un", "c.ueq", "c.ult", "c.ule"];
                let set = condition as usize;
                let name = match (CONDITIONS[set & 1 | set >> 1 & 6], self.mips.dialect) {
                    ("c.olt", Dialect::Spim) => "c.lt",
                    ("c.ole", Dialect::Spim) => "c.le",
                    (name, _) => name,
                };
                self.text(name).text(&instr.opcode.name()[1..])
            }
            // Linux emulates it on processors that lack it.
            (Opcode::Rdhwr, _) if !self.mips.is_r2() => {
                self.text(".set\tpush\n\t.set\tmips32r2\n\t").text(instr.opcode.name()).text("\n\t.set\tpop")
            }
            (opcode, _) => {
                opcode.push_to(self.out.buffer());
                &mut *self
            }
        };
        match form {
            Form::Load | Form::Store => {
                self.text("\t").reg(first).text(", ").imm(instr.imm).text("(").reg(second).text(")")
            }
            Form::LoadIndexed | Form::StoreIndexed => {
                self.text("\t").reg(first).text(", ").reg(second).text("(").reg(third).text(")")
            }
            Form::ToFloat => self.text("\t").reg(second).text(", ").reg(first),
            Form::Compute(sources) | Form::Update(sources) => self.operands(instr, sources + 1),
            Form::Consume(sources) | Form::Transfer(sources) => self.operands(instr, sources),
            Form::Note => self,
        };
        self.out.byte(b'\n');
    }

    #[inline]
    fn operands(&mut self, instr: &Instr, count: u8) -> &mut Self {
        // To GNU as, a division with two operands is a macro.
        let is_division = matches!(instr.opcode, Opcode::Div | Opcode::Divu) && self.mips.dialect == Dialect::Gnu;
        let mut separator = if is_division { const { &Word::new(b"\t$zero, ") } } else { const { &Word::new(b"\t") } };
        for &reg in &instr.regs[..count.into()] {
            self.out.word(separator);
            self.reg(reg);
            separator = const { &Word::new(b", ") };
        }
        match instr.imm {
            Imm::None if instr.opcode.form() == Form::Update(1) => {
                self.text(if self.mips.dialect == Dialect::Gnu { ", $fcc0" } else { ", 0" })
            }
            Imm::None | Imm::Condition(_) => self,
            imm => {
                self.out.word(separator);
                self.imm(imm)
            }
        }
    }

    fn imm(&mut self, imm: Imm) -> &mut Self {
        match imm {
            Imm::Int(value) => _ = self.out.int(value.into()),
            Imm::Field(position, size) => _ = self.out.int(position.into()).text(", ").int(size.into()),
            Imm::Address(Reloc::Whole, place, offset) => self.place(place, offset),
            Imm::Address(reloc, place, offset) => {
                self.text(operator(reloc)).place(place, offset);
                self.out.byte(b')');
            }
            Imm::None | Imm::Slot(..) | Imm::Condition(_) | Imm::Cfi(_) => {
                unreachable!("expansion leaves no {imm:?} as an operand")
            }
        }
        self
    }

    fn place(&mut self, place: Place, offset: i32) {
        match place {
            Place::Symbol(sym) => self.out.symbol_offset(sym, offset),
            Place::Block(block) => self.out.label(block),
            Place::Second(block) => self.out.local("after", block.as_u32()),
            Place::Inner(number) => self.out.local("inner", number),
            Place::Table(number) => self.out.local("table", number),
            Place::LocalEntry(function) => self.out.local_of(function, "entry"),
            Place::Named(name) => self.out.text(name.name()),
        };
    }

    fn note(&mut self, instr: &Instr) {
        match (instr.opcode, instr.imm) {
            (Opcode::Label, label) => _ = self.imm(label).text(":\n"),
            (Opcode::BeginCall, _) => self.out.begin_call(),
            (Opcode::EndCall, Imm::Address(_, Place::Block(pad), _)) => {
                self.out.end_call(self.func.blocks[pad].landing_pad.map(|inst| (pad, inst)))
            }
            (Opcode::EndCall, _) => self.out.end_call(None),
            (_, Imm::Cfi(directive)) if self.wants_cfi => self.cfi(directive),
            (Opcode::Eret, _) if self.func.naked => _ = self.text("\teret\n"),
            (Opcode::Eret, _) => _ = self.out.text(&Interrupt::exit(&self.frame.slots)),
            (Opcode::Asm, Imm::Int(position)) => self.asm(position as usize),
            _ => {}
        }
    }

    /// DWARF numbers the halves of a double apart, the even register being the low one.
    fn cfi(&mut self, directive: Cfi) {
        let numbers = |reg: Reg| {
            if FLOATS.contains(reg) {
                2 * i64::from(reg.0) - 32..=2 * i64::from(reg.0) - 31
            } else {
                reg.0.into()..=reg.0.into()
            }
        };
        match directive {
            Cfi::Base(reg, offset) => {
                _ = self.out.text("\t.cfi_def_cfa ").int(reg.0.into()).text(", ").int(offset.into()).byte(b'\n')
            }
            Cfi::Saved(reg, depth) => {
                for (number, half) in numbers(reg).zip(0..) {
                    let word = if FLOATS.contains(reg) && self.mips.abi.big_endian { 1 - half } else { half };
                    self.out.text("\t.cfi_offset ").int(number).text(", ").int(4 * word - i64::from(depth)).byte(b'\n');
                }
            }
            Cfi::Restored(reg) => {
                numbers(reg).for_each(|number| _ = self.out.text("\t.cfi_restore ").int(number).byte(b'\n'))
            }
        }
    }

    fn asm(&mut self, position: usize) {
        let inst = &self.mir.insts[position];
        let Kind::Asm(index) = inst.kind else { unreachable!("an assembly note points at its statement") };
        let statement = &self.func.asms[index as usize];
        let regs: Vec<Reg> = self.mir.operands_of(inst).iter().map(|operand| operand.reg).collect();
        let (outputs, inputs) = regs.split_at(statement.outputs.len());
        self.out.locate(inst.origin);
        asm::print(
            self.out,
            statement,
            Placement { inputs, outputs, slot: &|slot| self.frame.locate(slot, !self.func.naked) },
        );
    }
}

fn operator(reloc: Reloc) -> &'static str {
    match reloc {
        Reloc::Whole => "(",
        Reloc::Hi => "%hi(",
        Reloc::Lo => "%lo(",
        Reloc::Got => "%got(",
        Reloc::GotHi => "%got_hi(",
        Reloc::GotLo => "%got_lo(",
        Reloc::Call16 => "%call16(",
        Reloc::TlsGd => "%tlsgd(",
        Reloc::GotTpRel => "%gottprel(",
        Reloc::TpRelHi => "%tprel_hi(",
        Reloc::TpRelLo => "%tprel_lo(",
    }
}
