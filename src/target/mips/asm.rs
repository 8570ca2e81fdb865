//! Inline assembly on MIPS: constraint letters, register names and operand modifiers.

use super::abi::{Fpu, O32};
use super::registers::*;
use crate::codegen::asm::{Class, Operand, Placement, Speller, Staged, Syntax};
use crate::codegen::lir::Asm;
use crate::codegen::{Reg, RegSet, RegisterFile};
use crate::ir::Type;

/// The register called `name`. An odd float register is the upper half of the even one before it.
fn register(name: &str) -> Option<Reg> {
    let bare = name.strip_prefix('$').unwrap_or(name);
    let number = |digits: &str| digits.parse::<u8>().ok().filter(|&number| number < 32);
    let named = || NAMES[..32].iter().position(|known| &known[1..] == bare).map(|index| Reg(index as u8));
    // `w0` is the vector register that holds `f0`, and LLVM calls the pair from `f2` on `d1`.
    let double = || number(bare.strip_prefix('d')?).filter(|&number| number < 16).map(|number| 2 * number);
    let float = || bare.strip_prefix(['f', 'w']).and_then(number).or_else(double).map(float);
    number(bare).map(Reg).or_else(named).or_else(float).or((bare == "s8").then_some(FP))
}

/// Whether `name` is a register that holds no value from one instruction's code to the next's.
fn is_unused(name: &str) -> bool {
    let family = name.trim_start_matches('$').trim_end_matches(|each: char| each.is_ascii_digit());
    let is_accumulator = family.starts_with("ac") && (family.ends_with("hi") || family.ends_with("lo"));
    matches!(family, "hi" | "lo" | "ac" | "fcc" | "fcr" | "hwr" | "mpl" | "p")
        || is_accumulator
        || family.starts_with("dsp")
        || family.starts_with("msa")
}

/// A 32-bit place that `to` and `from` copy from and to an integer register.
fn staged(name: &str, to: String, from: String, ty: Type) -> Option<Class> {
    let staged = Staged { name: name.into(), carrier: INTEGERS, load: to, store: from, depth: None };
    ty.primitive_bits().is_none_or(|bits| bits <= 32).then_some(Class::Staged(staged))
}

fn is_odd_single(name: &str) -> bool {
    name.ends_with(['1', '3', '5', '7', '9']) && !name.starts_with('d')
}

impl O32 {
    fn holds_float(&self, ty: Type) -> bool {
        self.fpu == Fpu::Double || self.fpu == Fpu::Single && ty.primitive_bits().is_none_or(|bits| bits <= 32)
    }

    fn named(&self, name: &str, ty: Type) -> Option<Class> {
        if let half @ ("hi" | "lo") = name.trim_start_matches('$') {
            return staged(&format!("${half}"), format!("mt{half}\t$0"), format!("mf{half}\t$0"), ty);
        }
        match register(name)? {
            reg if FLOATS.contains(reg) && (!self.holds_float(ty) || is_odd_single(name)) => None,
            reg if ty.primitive_bits() == Some(64) && reg.0 < RA.0 && INTEGERS.contains(reg) => {
                let next = Reg(reg.0 + 1);
                Some(if self.big_endian { Class::Pair(next, reg) } else { Class::Pair(reg, next) })
            }
            reg => Some(Class::Registers(reg.into())),
        }
    }
}

impl Syntax for O32 {
    fn classes(&self, code: &str, ty: Type, _depth: u8) -> Vec<Class> {
        let (memory, any_number) = (Class::Memory { any_offset: true }, Class::Number(|_, _| true));
        let class = match code {
            "r" | "d" | "y" => Class::Registers(INTEGERS),
            "c" => Class::Registers(T9.into()),
            "f" if self.holds_float(ty) => Class::Registers(FLOATS),
            "l" => return self.named("lo", ty).into_iter().collect(),
            "m" | "o" => memory,
            "R" | "ZC" => Class::Memory { any_offset: false },
            "p" => Class::Address,
            "i" => return vec![any_number, Class::Symbol],
            "n" => any_number,
            "s" => Class::Symbol,
            "g" | "X" => return vec![any_number, Class::Symbol, Class::Registers(INTEGERS), memory],
            "I" => Class::Number(|value, _| i16::try_from(value).is_ok()),
            "J" => Class::Number(|value, _| value == 0),
            "K" => Class::Number(|_, value| u16::try_from(value).is_ok()),
            "L" => Class::Number(|value, _| i32::try_from(value).is_ok() && value & 0xffff == 0),
            "N" => Class::Number(|value, _| (-65535..0).contains(&value)),
            "O" => Class::Number(|value, _| (-16384..16384).contains(&value)),
            "P" => Class::Number(|value, _| (1..65536).contains(&value)),
            _ => {
                let name = code.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
                return name.and_then(|name| self.named(&name.to_ascii_lowercase(), ty)).into_iter().collect();
            }
        };
        vec![class]
    }

    fn registers_named(&self, name: &str) -> Option<RegSet> {
        register(name).map(RegSet::from).or_else(|| is_unused(name).then_some(RegSet::EMPTY))
    }

    fn available(&self, reserves_frame_pointer: bool) -> RegisterFile {
        let floats = if self.fpu == Fpu::None { RegSet::EMPTY } else { FLOATS };
        RegisterFile {
            compact: [RegSet::ALL; 2],
            classes: [INTEGERS - self.reserved(reserves_frame_pointer, false), floats],
            callee_saved: CALLEE_SAVED,
        }
    }

    fn reserved(&self, reserves_frame_pointer: bool, uses_gp: bool) -> RegSet {
        let optional =
            [(FP, reserves_frame_pointer), (GP, uses_gp)].into_iter().filter(|&(_, is_reserved)| is_reserved);
        optional.fold(RA.into(), |set, (reg, _)| set | reg)
    }

    fn staged(&self, reg: Reg, ty: Type) -> Option<Class> {
        let name = NAMES[reg.index()];
        staged(name, format!("move\t${name}, $0"), format!("move\t$0, ${name}"), ty)
    }

    /// They go above four words that a statement which calls may give to its callee.
    fn save_and_restore(&self, regs: RegSet) -> [String; 2] {
        let each = |mnemonic: &str| -> String {
            let places = regs.iter().zip((16..).step_by(4));
            places.map(|(reg, offset)| format!("{mnemonic}\t${}, {offset}($$sp)\n\t", NAMES[reg.index()])).collect()
        };
        [format!("addiu\t$$sp, $$sp, -32\n\t{}", each("sw")), each("lw") + "addiu\t$$sp, $$sp, 32"]
    }

    fn modifier(&self, modifier: u8, operand: &Operand) -> Option<RegSet> {
        let fits = match (modifier, operand) {
            (0 | b'z' | b'w' | b'a' | b'l', _) => true,
            (b'D' | b'L' | b'M', Operand::Register { high, .. }) => high.is_some(),
            (b'D' | b'L' | b'M', Operand::Memory(_) | Operand::Slot(..)) => true,
            (b'X' | b'x' | b'd' | b'm' | b'n' | b'c', Operand::Number(_)) | (b'c', Operand::Symbol(..)) => true,
            (b'y', Operand::Number(value)) => value.count_ones() == 1,
            _ => false,
        };
        fits.then_some(RegSet::ALL)
    }

    fn set_and_jump(&self, number: usize, label: &str) -> String {
        format!("li\t$0, {number}\n\tb\t{label}")
    }
}

/// Writes one statement.
pub fn spell(out: &mut Speller, statement: &Asm, placement: Placement) {
    let big_endian = out.symbols.style.big_endian;
    out.pieces(&statement.pieces, |out, operand, modifier, _| {
        // Which word of a 64-bit operand the modifier names, in memory order.
        let second = modifier == b'D' || modifier == if big_endian { b'L' } else { b'M' };
        let mut memory = |base: Reg, offset: i64| {
            out.int(offset + 4 * i64::from(second)).text("(").text(NAMES[base.index()]).text(")");
        };
        match *operand {
            Operand::Register { low, .. } if modifier == b'a' => memory(placement.reg(low), 0),
            Operand::Register { low, high, .. } => {
                let port = high.filter(|_| second != big_endian).unwrap_or(low);
                out.text(NAMES[placement.reg(port).index()]);
            }
            Operand::Memory(base) => memory(placement.reg(base), 0),
            Operand::Slot(slot, offset) => {
                let (base, start) = (placement.slot)(slot);
                memory(base, i64::from(start) + i64::from(offset));
            }
            Operand::Number(value) => immediate(out, value, modifier),
            Operand::Symbol(sym, offset) => _ = out.symbol_offset(sym, offset),
            Operand::Name { ref text, .. } => _ = out.text(text),
        }
    });
}

fn immediate(out: &mut Speller, value: i64, modifier: u8) {
    match modifier {
        b'X' => out.text(&format!("{value:#x}")),
        b'x' => out.text(&format!("{:#x}", value as u16)),
        b'm' => out.int(value.wrapping_sub(1)),
        b'n' => out.int(value.wrapping_neg()),
        b'y' => out.int(value.trailing_zeros().into()),
        b'z' if value == 0 => out.text("$zero"),
        _ => out.int(value),
    };
}
