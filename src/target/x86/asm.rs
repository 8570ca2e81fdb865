//! Inline assembly on x86: constraint letters, register names and operand modifiers.

use super::abi::SystemV;
use super::print::intel;
use super::registers::*;
use crate::codegen::asm::{Class, Operand, Placement, Speller, Staged, Syntax};
use crate::codegen::lir::{Asm, Ty};
use crate::codegen::{Reg, RegSet, RegisterFile};
use crate::ir::{FloatType, Type};

/// What may follow `{@cc`, with or without an `n` before it.
const CONDITIONS: [&str; 14] = ["a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "o", "p", "s", "z"];

impl SystemV {
    fn count(&self) -> u8 {
        if self.word == Ty::I64 { 16 } else { 8 }
    }

    pub fn integers(&self) -> RegSet {
        RegSet::span(AX, Reg(self.count() - 1)) - SP
    }

    pub fn vectors(&self) -> RegSet {
        RegSet::span(xmm(0), xmm(self.count() - 1))
    }

    fn bytes(&self) -> RegSet {
        if self.word == Ty::I64 { self.integers() } else { ABCD }
    }

    fn register(&self, name: &str) -> Option<Reg> {
        let integer = NAMES[..self.count().into()].iter().position(|names| names.contains(&name));
        let vector = || ["xmm", "ymm", "zmm"].iter().find_map(|family| name.strip_prefix(family)?.parse().ok());
        integer.map(|index| Reg(index as u8)).or_else(|| vector().filter(|&number| number < self.count()).map(xmm))
    }

    fn named(&self, name: &str, ty: Type) -> Option<Class> {
        let staged = |name: &str, load: String, store: String| {
            Some(Class::Staged(Staged { name: format!("%{name}"), carrier: ABCD, load, store, depth: None }))
        };
        if let Some(condition) = name.strip_prefix("@cc") {
            let known = CONDITIONS.contains(&condition.strip_prefix('n').unwrap_or(condition));
            let store = format!("set{condition}\t${{0:b}}\n\tmovzbl\t${{0:b}}, ${{0:k}}");
            return staged("eflags", String::new(), store).filter(|_| known && ty.is_int());
        }
        if let Some(depth) = name.strip_prefix("st") {
            let number = depth.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')?.parse().ok());
            return x87(if depth.is_empty() { 0 } else { number? }, ty);
        }
        match self.register(name)? {
            reg if XMM.contains(reg) && !self.features.has_sse2() => None,
            // The stack pointer as an operand only says that the statement uses the stack.
            SP => {
                let name = NAMES[SP.index()][self.word.bytes().trailing_zeros() as usize];
                staged(name, "# the stack pointer is an input".into(), format!("mov\t%{name}, ${{0:q}}"))
            }
            reg => Some(Class::Registers(reg.into())),
        }
    }
}

fn x87(depth: u8, ty: Type) -> Option<Class> {
    let suffix = match ty.float_type().filter(|_| ty.is_float() && depth < 8)? {
        FloatType::Float => 's',
        FloatType::Double => 'l',
        FloatType::X86Fp80 => 't',
        _ => return None,
    };
    Some(Class::Staged(Staged {
        name: if depth == 0 { "%st".into() } else { format!("%st({depth})") },
        carrier: RegSet::EMPTY,
        load: format!("fld{suffix}\t$0"),
        store: format!("fstp{suffix}\t$0"),
        depth: Some(depth),
    }))
}

impl Syntax for SystemV {
    fn classes(&self, code: &str, ty: Type, depth: u8) -> Vec<Class> {
        let general = if ty.primitive_bits().is_some_and(|bits| bits <= 8) { self.bytes() } else { self.integers() };
        let (memory, any_number) = (Class::Memory { any_offset: true }, Class::Number(|_, _| true));
        let one = |reg: Reg| Class::Registers(reg.into());
        let class = match code {
            "r" | "l" => Class::Registers(general),
            "R" => Class::Registers(general & RegSet::span(AX, DI)),
            "q" => Class::Registers(self.bytes()),
            "Q" => Class::Registers(ABCD),
            "a" => one(AX),
            "b" => one(BX),
            "c" => one(CX),
            "d" => one(DX),
            "S" => one(SI),
            "D" => one(DI),
            "A" => return vec![Class::Pair(AX, DX), one(AX)],
            "x" | "v" | "Y2" | "Yi" | "Yt" | "Yz" if !self.features.has_sse2() => return Vec::new(),
            "x" | "v" | "Y2" | "Yi" | "Yt" => Class::Registers(self.vectors()),
            "Yz" => one(xmm(0)),
            "f" => return x87(depth, ty).into_iter().collect(),
            "t" | "u" => return x87((code == "u").into(), ty).into_iter().collect(),
            "m" | "o" | "V" => memory,
            "p" => Class::Address,
            "i" => return vec![any_number, Class::Symbol],
            "n" => any_number,
            "s" | "Ws" => Class::Symbol,
            "g" | "X" => return vec![any_number, Class::Symbol, Class::Registers(general), memory],
            "I" => Class::Number(|_, value| value < 32),
            "J" => Class::Number(|_, value| value < 64),
            "K" => Class::Number(|value, _| i8::try_from(value).is_ok()),
            "L" => Class::Number(|_, value| matches!(value, 0xff | 0xffff | 0xffff_ffff)),
            "M" => Class::Number(|_, value| value < 4),
            "N" => Class::Number(|_, value| value < 256),
            "O" => Class::Number(|_, value| value < 128),
            "e" => Class::Number(|value, _| i32::try_from(value).is_ok()),
            "Z" => Class::Number(|_, value| u32::try_from(value).is_ok()),
            _ => {
                let name = code.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
                return name.and_then(|name| self.named(&name.to_ascii_lowercase(), ty)).into_iter().collect();
            }
        };
        vec![class]
    }

    fn registers_named(&self, name: &str) -> Option<RegSet> {
        let high = HIGH_BYTES.iter().position(|high| *high == name).map(|index| Reg(index as u8));
        self.register(name).or(high).map(RegSet::from).or_else(|| is_unused(name).then_some(RegSet::EMPTY))
    }

    fn available(&self, reserves_frame_pointer: bool) -> RegisterFile {
        let integers = self.integers() - self.reserved(reserves_frame_pointer, false);
        RegisterFile { classes: [integers, self.vectors()], callee_saved: RegSet::EMPTY, compact: COMPACT }
    }

    fn reserved(&self, reserves_frame_pointer: bool, _: bool) -> RegSet {
        if reserves_frame_pointer { BP.into() } else { RegSet::EMPTY }
    }

    fn staged(&self, reg: Reg, ty: Type) -> Option<Class> {
        let [whole, part] = [self.word.bits().into(), ty.primitive_bits().unwrap_or(u64::MAX)].map(|bits| {
            NAMES[reg.index()][bits.clamp(8, self.word.bits().into()).next_power_of_two().ilog2() as usize - 3]
        });
        let (load, store) = (format!("mov\t${{0:q}}, %{whole}"), format!("mov\t%{whole}, ${{0:q}}"));
        Some(Class::Staged(Staged {
            name: format!("%{part}"),
            carrier: self.integers() - reg,
            load,
            store,
            depth: None,
        }))
    }

    /// Only the frame pointer is ever reserved. The step keeps the stack aligned for a statement that calls.
    fn save_and_restore(&self, _: RegSet) -> [String; 2] {
        let [sp, bp] = [SP, BP].map(|reg| NAMES[reg.index()][self.word.bytes().ilog2() as usize]);
        [
            format!("lea\t-64(%{sp}), %{sp}\n\tmov\t%{bp}, (%{sp})"),
            format!("mov\t(%{sp}), %{bp}\n\tlea\t64(%{sp}), %{sp}"),
        ]
    }

    fn modifier(&self, modifier: u8, operand: &Operand) -> Option<RegSet> {
        match (modifier, operand) {
            (b'b', Operand::Register { .. }) => Some(self.bytes()),
            (b'h', Operand::Register { .. }) => Some(ABCD),
            (b'w' | b'k' | b'q' | b'a' | b'A', Operand::Register { .. }) => Some(self.integers()),
            (b'x' | b't' | b'g', Operand::Register { .. }) => Some(self.vectors()),
            (b'H', Operand::Memory(_) | Operand::Slot(..))
            | (b'n', Operand::Number(_))
            | (0 | b'b' | b'h' | b'w' | b'k' | b'q' | b'a' | b'c' | b'l' | b'p' | b'P' | b'V', _) => Some(RegSet::ALL),
            _ => None,
        }
    }

    fn set_and_jump(&self, number: usize, label: &str) -> String {
        format!("movl\t$${number}, ${{0:k}}\n\tjmp\t{label}")
    }

    fn has_intel_dialect(&self) -> bool {
        true
    }

    fn discard(&self) -> &'static str {
        "fstp\t%st(0)"
    }
}

/// Writes one statement. It expects AT&T's syntax even if the code around it is `among_intel`.
pub fn spell(out: &mut Speller, statement: &Asm, placement: Placement, among_intel: bool) {
    let word = 8 * u32::from(out.symbols.style.word);
    out.text(if among_intel { intel::LEAVE } else { "" }).pieces(&statement.pieces, |out, operand, modifier, intel| {
        let mut printer = Printer { out, word, modifier, intel };
        match *operand {
            Operand::Register { low, .. } if modifier == b'a' => printer.memory(placement.reg(low), 0),
            Operand::Register { low, bits, .. } => printer.register(placement.reg(low), bits),
            Operand::Memory(base) => printer.memory(placement.reg(base), 0),
            Operand::Slot(slot, offset) => {
                let (base, start) = (placement.slot)(slot);
                printer.memory(base, i64::from(start) + i64::from(offset));
            }
            Operand::Number(value) if modifier == b'n' => _ = out.int(value.wrapping_neg()),
            Operand::Number(value) => _ = printer.mark("").int(value),
            Operand::Symbol(sym, offset) => {
                let relative = if intel { "[rip]" } else { "(%rip)" };
                printer.mark("offset ").symbol_offset(sym, offset);
                out.text(if modifier == b'a' && word == 64 { relative } else { "" });
            }
            Operand::Name { ref text, .. } => _ = out.text(if intel { text.trim_start_matches('%') } else { text }),
        }
    });
    out.text(if among_intel { intel::ENTER } else { "" });
}

struct Printer<'a, 'w> {
    out: &'a mut Speller<'w>,
    word: u32,
    modifier: u8,
    intel: bool,
}

impl<'w> Printer<'_, 'w> {
    /// Prints what marks an immediate, unless the modifier asks for a bare one.
    fn mark(&mut self, in_intel: &str) -> &mut Speller<'w> {
        let bare = matches!(self.modifier, b'a' | b'c' | b'l' | b'p' | b'P');
        self.out.text(if bare {
            ""
        } else if self.intel {
            in_intel
        } else {
            "$"
        })
    }

    fn register(&mut self, reg: Reg, bits: u32) {
        self.out.text(if self.modifier == b'A' { "*" } else { "" });
        self.out.text(if self.intel || self.modifier == b'V' { "" } else { "%" });
        let bits = match self.modifier {
            b'b' => 8,
            b'w' => 16,
            b'k' => 32,
            b'q' | b'V' => 64,
            _ => bits.max(8).next_power_of_two(),
        };
        match (reg.index().checked_sub(xmm(0).index()), self.modifier) {
            (Some(number), _) if self.modifier == b't' || self.modifier == 0 && bits > 128 => {
                self.out.text("ymm").int(number as i64)
            }
            (Some(number), b'g') => self.out.text("zmm").int(number as i64),
            (Some(number), _) => self.out.text("xmm").int(number as i64),
            (None, b'h') => self.out.text(HIGH_BYTES[reg.index()]),
            (None, _) => self.out.text(NAMES[reg.index()][bits.min(self.word).ilog2() as usize - 3]),
        };
    }

    fn memory(&mut self, base: Reg, offset: i64) {
        let offset = offset + if self.modifier == b'H' { 8 } else { 0 };
        let base = NAMES[base.index()][self.word.ilog2() as usize - 3];
        match (self.intel, offset) {
            (true, _) => self.out.text("[").text(base).text(" + ").int(offset).text("]"),
            (false, 0) => self.out.text("(%").text(base).text(")"),
            (false, _) => self.out.int(offset).text("(%").text(base).text(")"),
        };
    }
}
