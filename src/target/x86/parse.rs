//! Reads the inline assembly that is only rows of the table, so that its object needs no assembler.
//!
//! That covers what real code mostly has: `cpuid`, `rdtsc`, fences, moves, compares, SIMD and alignment. Operands are
//! registers, plain numbers, and in AT&T's syntax memory. A jump may go to a function of the module, or
//! to a local label in the same statement.
//! Anything else, or anything doubtful, is left to the assembler.

use super::inst::Relocation;
use super::operands::{Slot, shapes};
use super::real::{Address, Real, Vex};
use super::registers::{NAMES, SP, xmm};
use super::table::{Cond, Form, Opcode, Size};
use super::variant::Traits;
use crate::codegen::Reg;
use crate::ir::Align;
use crate::machine::{Label, Line, Place, Tag};

/// The most that a statement may align to, which its function then must be too.
const MAX_ALIGN: u64 = 4096;

/// The other names of conditions.
#[rustfmt::skip]
const CONDITIONS: [(&str, Cond); 14] = [
    ("z", Cond::E), ("nz", Cond::Ne), ("c", Cond::B), ("nc", Cond::Ae), ("nae", Cond::B), ("nb", Cond::Ae),
    ("na", Cond::Be), ("nbe", Cond::A), ("nge", Cond::L), ("nl", Cond::Ge), ("ng", Cond::Le), ("nle", Cond::G),
    ("pe", Cond::P), ("po", Cond::Np),
];

#[derive(Clone, Copy)]
enum Operand {
    Number(i64),
    Register(Reg, Size),
    Memory(Address),
}

struct Parser {
    word: Size,
    is_intel: bool,
}

/// The lines of `text`, which starts in AT&T's syntax, for a processor whose addresses have the size `word`.
/// `function` gives the place of a function by its symbol. `labels` is the last number that a [`Tag::Inner`] label has.
pub fn parse(
    text: &[u8],
    word: Size,
    labels: &mut u32,
    function: impl Fn(&str) -> Option<Place>,
) -> Option<Vec<Line<Real>>> {
    let code = str::from_utf8(text).ok()?.lines().map(|line| line.split('#').next().unwrap_or_default());
    let statements: Vec<&str> =
        code.flat_map(|line| line.split(';')).flat_map(|text| text.split_inclusive(':')).collect();
    let names: Vec<&str> = statements.iter().filter_map(|text| text.trim().strip_suffix(':')).collect();
    let mut locals = Locals { names, first: *labels + 1, passed: 0 };
    *labels += locals.names.len() as u32;
    let (mut parser, mut lines, mut prefix) = (Parser { word, is_intel: false }, Vec::new(), None);
    for statement in statements {
        let mut words: Vec<&str> = prefix.take().into_iter().chain(statement.split_ascii_whitespace()).collect();
        let line = match words[..] {
            [] => continue,
            [alone @ ("lock" | "rep")] => {
                prefix = Some(alone);
                continue;
            }
            [".intel_syntax", "noprefix"] | [".att_syntax"] => {
                parser.is_intel = words.len() == 2;
                continue;
            }
            [label] if label.ends_with(':') => Line::Label(locals.define()?),
            [".p2align", log2] => alignment(1u64.checked_shl(number(log2)?.try_into().ok()?)?)?,
            [".balign", bytes] => alignment(number(bytes)?.try_into().ok()?)?,
            ["rep", "nop"] => Line::Inst(Real::bare(Opcode::Pause)),
            ["fstp", "%st(0)"] => Line::Inst(Real::bare(Opcode::FstpTop)),
            [mnemonic] if let Some(opcode) = parser.flags_transfer(mnemonic) => Line::Inst(Real::bare(opcode)),
            ["jmp", name] if !parser.is_intel => Line::Inst(
                Real::bare(Opcode::Jmp).target(locals.find(name).or_else(|| function(name))?, Relocation::None),
            ),
            [mnemonic, name]
                if !parser.is_intel
                    && let Some(rest) = mnemonic.strip_prefix('j') =>
            {
                let (cond, _) = conditions(rest).find(|(_, suffix)| suffix.is_empty())?;
                Line::Inst(Real::conditional(Opcode::J, cond).target(locals.find(name)?, Relocation::None))
            }
            [first, ..] => {
                let operands =
                    words.split_off((1 + usize::from(matches!(first, "lock" | "rep"))).min(words.len())).join(" ");
                Line::Inst(parser.instruction(&words.join(" "), &operands)?)
            }
        };
        lines.push(line);
    }
    prefix.is_none().then_some(lines)
}

/// The labels that one statement defines: numbers, which may repeat, and names that start with `.L`.
struct Locals<'a> {
    names: Vec<&'a str>,
    first: u32,
    /// How many come before the current line.
    passed: usize,
}

impl Locals<'_> {
    fn place(&self, index: usize) -> Place {
        Label::new(Tag::Inner, self.first + index as u32).into()
    }

    /// Passes the next label.
    fn define(&mut self) -> Option<Place> {
        let (name, earlier) = (self.names[self.passed], &self.names[..self.passed]);
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
        let is_local = name.parse::<u16>().is_ok() || name.starts_with(".L") && !earlier.contains(&name);
        self.passed += 1;
        (is_plain && is_local).then(|| self.place(self.passed - 1))
    }

    fn find(&self, target: &str) -> Option<Place> {
        let (earlier, later) = self.names.split_at(self.passed);
        let index = match target.split_at_checked(target.len() - 1)? {
            _ if target.starts_with(".L") => self.names.iter().position(|&name| name == target)?,
            (number, "b") => earlier.iter().rposition(|&name| name == number)?,
            (number, "f") => self.passed + later.iter().position(|&name| name == number)?,
            _ => return None,
        };
        Some(self.place(index))
    }
}

fn alignment(bytes: u64) -> Option<Line<Real>> {
    Align::new(bytes).filter(|_| bytes <= MAX_ALIGN).map(Line::Align)
}

/// A decimal or hexadecimal number. One that starts with a zero would be octal.
fn number(text: &str) -> Option<i64> {
    let (digits, sign) = text.strip_prefix('-').map_or((text, 1), |digits| (digits, -1));
    let value = match digits.strip_prefix("0x") {
        _ if !digits.bytes().all(|byte| byte.is_ascii_alphanumeric()) => None,
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0')),
    };
    Some(sign * value?)
}

/// The conditions that `text` may start with, and what is left after each.
fn conditions(text: &str) -> impl Iterator<Item = (Cond, &str)> {
    let names = Cond::ALL[..16].iter().map(|&cond| (cond.name(), cond)).chain(CONDITIONS);
    names.filter_map(move |(name, cond)| Some((cond, text.strip_prefix(name)?)))
}

impl Parser {
    /// `pushf` or `popf`, with the suffix of a word.
    fn flags_transfer(&self, mnemonic: &str) -> Option<Opcode> {
        match mnemonic.strip_suffix(if self.is_intel && self.word == Size::Long { "d" } else { self.word.name() })? {
            "pushf" => Some(Opcode::Pushf),
            "popf" => Some(Opcode::Popf),
            _ => None,
        }
    }

    fn register(&self, text: &str) -> Option<(Reg, Size)> {
        let name = if self.is_intel { text } else { text.strip_prefix('%')? };
        let count = if self.word == Size::Quad { 16 } else { 8 };
        for (family, size) in [("xmm", Size::Bare), ("ymm", Size::Ymm)] {
            if let Some(number) = (0..count).find(|number| name.strip_prefix(family) == Some(&number.to_string())) {
                return Some((xmm(number), size));
            }
        }
        let (reg, log2) = (0..count).find_map(|number| {
            Some((Reg(number), NAMES[usize::from(number)].iter().position(|&each| each == name)?))
        })?;
        let size = Size::of_bytes(1 << log2);
        (self.word == Size::Quad || size != Size::Quad && (size != Size::Byte || reg < SP)).then_some((reg, size))
    }

    /// `offset(base,index,scale)`
    fn memory(&self, text: &str) -> Option<Address> {
        let (offset, inside) = text.strip_suffix(')')?.split_once('(').filter(|_| !self.is_intel)?;
        let offset = if offset.is_empty() { 0 } else { number(offset)?.try_into().ok()? };
        let whole = |name: &str| self.register(name).filter(|&(_, size)| size == self.word).map(|(reg, _)| reg);
        let (base, index, scale) = match inside.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [base] => return Some(Address { base: Some(whole(base)?), offset, ..Address::ZERO }),
            [base, index] => (base, index, 1),
            [base, index, scale @ ("1" | "2" | "4" | "8")] => (base, index, scale.parse().ok()?),
            _ => return None,
        };
        let base = if base.is_empty() { None } else { Some(whole(base)?) };
        Some(Address { base, index: whole(index).filter(|&index| index != SP)?, scale, offset, ..Address::ZERO })
    }

    fn operand(&self, text: &str) -> Option<Operand> {
        let immediate = || number(if self.is_intel { text } else { text.strip_prefix('$')? }).map(Operand::Number);
        let register = self.register(text).map(|(reg, size)| Operand::Register(reg, size));
        register.or_else(immediate).or_else(|| self.memory(text).map(Operand::Memory))
    }

    fn instruction(&self, mnemonic: &str, operands: &str) -> Option<Real> {
        let mut depth = 0;
        let texts = operands.split(|each| {
            depth += i32::from(each == '(') - i32::from(each == ')');
            each == ',' && depth == 0
        });
        let mut operands: Vec<Operand> =
            texts.filter(|_| !operands.is_empty()).map(|text| self.operand(text.trim())).collect::<Option<_>>()?;
        if self.is_intel {
            operands.reverse();
        }
        // A jump needs a label or a mark, and the two syntaxes give some x87 mnemonics opposite meanings.
        let is_plain = |opcode: &&Opcode| {
            let is_x87 = opcode.row().name.as_bytes().starts_with(b"f") && opcode.row().variants.is_empty();
            !(matches!(opcode.row().form, Form::Transfer(..)) || self.is_intel && is_x87)
        };
        let (mnemonic, has_vex) = mnemonic.strip_prefix('v').map_or((mnemonic, false), |rest| (rest, true));
        Opcode::ALL.iter().filter(is_plain).find_map(|&opcode| {
            let rest = mnemonic.strip_prefix(str::from_utf8(opcode.row().name.as_bytes()).ok()?)?;
            let mut forms = shapes(opcode, self.word).filter(|(inst, _)| (inst.vex != Vex::None) == has_vex);
            forms.find_map(|(inst, slots)| match opcode.is_conditional() {
                true => {
                    conditions(rest).find_map(|(cond, rest)| self.fit(Real { cond, ..inst }, &slots, rest, &operands))
                }
                false => self.fit(inst, &slots, rest, &operands),
            })
        })
    }

    /// `inst` with `operands`, if they suit its `slots` and `suffix` names its size.
    fn fit(&self, inst: Real, slots: &[Slot], suffix: &str, operands: &[Operand]) -> Option<Real> {
        let whole = slots.iter().zip(operands).try_fold(inst, add).filter(|_| slots.len() == operands.len())?;
        let is_int = inst.size.is_int() && whole.variant().is_none_or(|own| own.traits.contains(Traits::INT_SUFFIX));
        // Only an integer's suffix can be left out, and only if a register shows it or a word is pushed.
        let shows_size = |(slot, operand): (&Slot, &Operand)| match (slot, operand) {
            (Slot::Int(None) | Slot::IntOrMemory(None), Operand::Register(..)) => true,
            (Slot::IntOrMemory(_), Operand::Register(..)) => inst.opcode.row().form == Form::Variants,
            _ => false,
        };
        let is_implied = is_int && slots.iter().zip(operands).any(shows_size) || inst.opcode == Opcode::Push;
        let is_named = match suffix {
            "" => inst.size == Size::Bare || is_implied,
            _ => suffix == inst.size.name() && !(self.is_intel && is_int),
        };
        is_named.then_some(whole)
    }
}

/// `inst` with one more operand, if that suits its slot.
fn add(inst: Real, (&slot, &operand): (&Slot, &Operand)) -> Option<Real> {
    let bits = 8 * u32::from(inst.size.bytes().min(4));
    let largest = if inst.size == Size::Quad { i32::MAX.into() } else { (1 << bits) - 1 };
    Some(match (slot, operand) {
        (Slot::Int(_) | Slot::IntOrMemory(_), Operand::Register(reg, size))
            if Some(size) == slot.int_size(inst.size) =>
        {
            inst.sized(reg, size)
        }
        (Slot::Vector(own) | Slot::VectorOrMemory(own), Operand::Register(reg, size)) if size == own => {
            inst.sized(reg, size)
        }
        (Slot::Only(only, its_size), Operand::Register(reg, size)) if (reg, size) == (only, its_size) => {
            inst.sized(reg, size)
        }
        (Slot::IntOrMemory(_) | Slot::VectorOrMemory(_) | Slot::Memory, Operand::Memory(address)) => inst.mem(address),
        (Slot::Immediate, Operand::Number(value)) if (-1 << (bits - 1)..=largest).contains(&value) => inst.imm(value),
        (Slot::Count, Operand::Number(value @ 0..=255)) => inst.imm(value),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codegen::lir::Ty;
    use crate::ir::{GlobalId, Module};
    use crate::machine::{Options, Symbols};
    use crate::output::gnu::Writer;
    use crate::target::x86::real::Part;
    use crate::target::x86::{forms, print::att, style::style};

    #[test]
    fn what_is_printed_is_read_back() {
        for (ty, word) in [(Ty::I32, Size::Long), (Ty::I64, Size::Quad)] {
            let module = Module::default();
            let symbols = Symbols::new(&module, &Options::default(), style(ty)).unwrap();
            let text = |inst: &Real| {
                let mut out = Writer::new(&module, &symbols);
                att::print(inst, word, &mut out);
                String::from_utf8(out.out).unwrap()
            };
            for line in forms::lines(word.bytes(), GlobalId::from_u32(0)) {
                let Line::Inst(inst) = line else { continue };
                let is_jump = matches!(inst.opcode.row().form, Form::Transfer(..) | Form::JumpIf);
                let is_absolute = inst.parts.contains(&Part::Memory) && !inst.address.has_registers();
                let is_odd =
                    inst.opcode == Opcode::PaddedLea || inst.index_size(word) != word || inst.immediate >> 32 > 0;
                if !(is_jump || is_absolute || is_odd || inst.address.place.is_some()) {
                    let lines = parse(text(&inst).as_bytes(), word, &mut 0, |_| None).unwrap_or_default();
                    let [Line::Inst(read)] = lines[..] else { panic!("{} is not read", text(&inst)) };
                    assert_eq!((read.opcode, text(&read)), (inst.opcode, text(&inst)));
                }
            }
        }
    }

    #[test]
    fn what_is_doubtful_is_left_to_the_assembler() {
        let doubtful = "movl $010, %eax|mov $1, (%rax)|shl %cl, (%rax)|addq $0x80000000, %rax|movb %ah, %al|lock|name: nop|je 1f|1: je 1f|.L1: .L1:|mov %fs:0, %eax|\
                        mov %eax, %rbx|call *%rax|movl (%eax), %eax|mov (%rax,%rsp), %eax|movl $1+1, %eax|.p2align 20|\
                        /* ; */ nop|.intel_syntax noprefix;fsubp|.intel_syntax noprefix;mov eax, [rax]|lock addl $1, %eax|rep|\
                        .intel_syntax noprefix;movl eax, ebx";
        for text in doubtful.split('|') {
            assert!(parse(text.as_bytes(), Size::Quad, &mut 0, |_| None).is_none(), "{text}");
        }
        assert!(parse(b"movb %sil, %al", Size::Long, &mut 0, |_| None).is_none());
    }
}
