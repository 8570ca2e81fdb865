//! The pieces of a line: mnemonics, registers, immediates and memory operands.

use super::*;
use crate::buffer::Word;
use crate::codegen::lir::Sym;

impl Printer<'_, '_> {
    #[inline]
    pub fn start(&mut self, opcode: Opcode, size: Size) -> &mut Self {
        opcode.push_to(self.out.byte(b'\t').buffer());
        size.push_to(self.out.buffer());
        self.out.byte(b'\t');
        self
    }

    #[inline]
    pub fn comma(&mut self) -> &mut Self {
        self.out.text(", ");
        self
    }

    #[inline]
    pub fn end(&mut self) {
        self.out.byte(b'\n');
    }

    #[inline]
    pub fn immediate(&mut self, value: i64) -> &mut Self {
        self.out.byte(b'$').int(value);
        self
    }

    /// `size` matters only for an integer register.
    #[inline]
    pub fn register(&mut self, reg: Reg, size: Size) -> &mut Self {
        static WORDS: [[Word; 4]; NAMES.len()] = {
            let (mut words, mut index) = ([[Word::new(b""); 4]; NAMES.len()], 0);
            while index < NAMES.len() {
                words[index] = Word::table("%", NAMES[index]);
                index += 1;
            }
            words
        };
        match WORDS.get(reg.index()) {
            Some(words) => self.out.word(&words[size as usize]),
            None => self.out.text("%xmm").int((reg.0 - xmm(0).0).into()),
        };
        self
    }

    /// An integer register at the size of an address.
    #[inline]
    pub fn whole(&mut self, reg: Reg) -> &mut Self {
        self.register(reg, self.word)
    }

    #[inline]
    pub fn operand(&mut self, operand: &Operand, size: Size) -> &mut Self {
        match operand.role {
            Role::InSlot(slot) => self.slot(slot, 0),
            _ => self.register(operand.reg, size),
        }
    }

    pub fn slot(&mut self, slot: Slot, offset: i32) -> &mut Self {
        self.memory(&Memory::at(Anchor::Slot(slot), offset), &[])
    }

    /// `offset(base)`
    pub fn based(&mut self, base: Reg, offset: i64) -> &mut Self {
        self.displaced(offset, Some(base), None)
    }

    /// `offset(base,index,scale)`
    pub fn displaced(&mut self, offset: i64, base: Option<Reg>, index: Option<(Reg, u8)>) -> &mut Self {
        if offset != 0 || base.is_none() {
            self.out.int(offset);
        }
        self.address_registers(base, index)
    }

    fn address_registers(&mut self, base: Option<Reg>, index: Option<(Reg, u8)>) -> &mut Self {
        if base.is_none() && index.is_none() {
            return self;
        }
        self.out.byte(b'(');
        if let Some(base) = base {
            self.whole(base);
        }
        if let Some((index, scale)) = index {
            self.out.byte(b',');
            self.whole(index);
            if scale > 1 {
                self.out.bytes(&[b',', b'0' + scale]);
            }
        }
        self.out.byte(b')');
        self
    }

    /// An anchor that has a name.
    pub(super) fn label(&mut self, anchor: Anchor, relocation: Relocation) -> &mut Self {
        match anchor {
            Anchor::Symbol(sym) => self.out.symbol(sym),
            Anchor::Table(number) => self.out.local("table", number),
            Anchor::Number(value) => {
                self.numbers.push(value);
                self.out.local("number", value.as_u32())
            }
            Anchor::Zero | Anchor::Slot(_) | Anchor::Thread | Anchor::Guard => unreachable!("{anchor:?} has no name"),
        };
        relocation.push_to(self.out.buffer());
        self
    }

    /// `operands` starts with its registers.
    pub fn memory(&mut self, memory: &Memory, operands: &[Operand]) -> &mut Self {
        let base = memory.has_base.then(|| operands[0].reg);
        let index = (memory.scale != 0).then(|| (operands[usize::from(memory.has_base)].reg, memory.scale));
        let offset = i64::from(memory.offset);
        match memory.anchor {
            Anchor::Zero => return self.displaced(offset, base, index),
            Anchor::Slot(slot) => {
                let (base, start) = self.layout.locate(slot, self.mir.blocks[self.block].framed);
                return self.displaced(start + offset, Some(base), index);
            }
            Anchor::Thread => {
                self.out.text(if self.x86.is_64_bit() { "%fs:" } else { "%gs:" }).int(offset);
                return self;
            }
            Anchor::Guard => {
                let guard = self.x86.guard.expect("only a secret in a segment is selected");
                self.out.text(guard.segment);
                let Some(symbol) = guard.symbol else { return self.displaced(guard.offset.into(), None, None) };
                self.out.symbol(Sym::Runtime(symbol));
            }
            anchor => _ = self.label(anchor, memory.relocation),
        }
        if offset != 0 {
            self.out.text(if offset > 0 { "+" } else { "" }).int(offset);
        }
        if self.x86.is_64_bit() && base.is_none() && index.is_none() {
            self.out.text("(%rip)");
        }
        self.address_registers(base, index)
    }
}
