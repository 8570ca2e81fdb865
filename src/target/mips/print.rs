//! Prints real instructions.

use super::Mips;
use super::inst::{Form, Imm, Instr, Opcode, Reloc, condition_code};
use super::registers::*;
use crate::buffer::Word;
use crate::codegen::{Dialect, Reg};
use crate::output::gnu::Writer;

struct Printer<'a, 'w> {
    is_gnu: bool,
    out: &'a mut Writer<'w>,
}

#[inline]
pub fn print(mips: &Mips, instr: &Instr, out: &mut Writer) {
    let mut printer = Printer { is_gnu: mips.dialect == Dialect::Gnu, out };
    let [first, second, third, _] = instr.regs;
    printer.text("\t").mnemonic(instr, mips);
    match instr.opcode.form() {
        Form::Load | Form::Store => {
            printer.text("\t").reg(first).text(", ").imm(instr.imm).text("(").reg(second).text(")")
        }
        Form::LoadIndexed | Form::StoreIndexed => {
            printer.text("\t").reg(first).text(", ").reg(second).text("(").reg(third).text(")")
        }
        Form::ToFloat => printer.text("\t").reg(second).text(", ").reg(first),
        Form::Compute(sources) | Form::Update(sources) => printer.operands(instr, sources + 1),
        Form::Consume(sources) | Form::Transfer(sources) => printer.operands(instr, sources),
        Form::Note => unreachable!("a listing has only real instructions"),
    };
    out.byte(b'\n');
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

    #[inline]
    fn mnemonic(&mut self, instr: &Instr, mips: &Mips) {
        match (instr.opcode, instr.imm) {
            (_, Imm::Condition(condition)) => {
                const CONDITIONS: [&str; 8] = ["c.f", "c.un", "c.eq", "c.ueq", "c.olt", "c.ult", "c.ole", "c.ule"];
                let name = match (CONDITIONS[usize::from(condition_code(condition))], self.is_gnu) {
                    ("c.olt", false) => "c.lt",
                    ("c.ole", false) => "c.le",
                    (name, _) => name,
                };
                self.text(name).text(&instr.opcode.name()[1..]);
            }
            // Linux emulates it on processors that lack it.
            (Opcode::Rdhwr, _) if !mips.is_r2() => {
                self.text(".set\tpush\n\t.set\tmips32r2\n\t").text(instr.opcode.name()).text("\n\t.set\tpop");
            }
            (opcode, _) => opcode.push_to(&mut self.out.out),
        }
    }

    #[inline]
    fn operands(&mut self, instr: &Instr, count: u8) -> &mut Self {
        // To GNU as, a division with two operands is a macro.
        let is_division = matches!(instr.opcode, Opcode::Div | Opcode::Divu) && self.is_gnu;
        let mut separator = if is_division { const { &Word::new(b"\t$zero, ") } } else { const { &Word::new(b"\t") } };
        for &reg in &instr.regs[..count.into()] {
            self.out.word(separator);
            self.reg(reg);
            separator = const { &Word::new(b", ") };
        }
        match instr.imm {
            Imm::None if instr.opcode.form() == Form::Update(1) => {
                self.text(if self.is_gnu { ", $fcc0" } else { ", 0" })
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
            Imm::Int(value) => self.out.int(value),
            Imm::Control(number) => self.out.byte(b'$').int(number),
            Imm::Field(position, size) => self.out.int(position).text(", ").int(size),
            Imm::Address(Reloc::Whole, place, offset) => self.out.operand(place.into()).offset(offset),
            Imm::Address(reloc, place, offset) => {
                self.out.text(reloc.name()).operand(place.into()).offset(offset).byte(b')')
            }
            Imm::None | Imm::Slot(..) | Imm::Condition(_) | Imm::Cfi(_) => {
                unreachable!("expansion leaves no {imm:?} as an operand")
            }
        };
        self
    }
}
