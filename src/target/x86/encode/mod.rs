//! Encodes real instructions. Where there is a choice, it is the one that GNU as makes, so that the two can be compared.

mod variant;

use ::object::elf;

use super::real::{Address, Part, Real, Relocation, Segment};
use super::registers::{AX, BP, SP};
use super::table::{Form, OPERAND_SIZE, Opcode, REX, REX_W, Size};
use crate::codegen::Reg;
use crate::machine::Place;
use crate::output::elf::{self as output, Branch, Encoder, Field, Rule};

/// The encoding of `%esp` and `%ebp`, which as a base mean that an index follows and that there is no base.
const WITH_INDEX: u8 = 4;
const NO_BASE: u8 = 5;

const JUMP: Branch = Branch { short: 0xeb, long: &[0xe9] };

/// The conditional branches, by condition.
static BRANCHES: [Branch; 16] = {
    macro_rules! branches {
        ($($code:literal)*) => { [$(Branch { short: 0x70 + $code, long: &[0x0f, 0x80 + $code] },)*] };
    }
    branches!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
};

pub const fn relocation(ty: elf::RelocationType, bytes: u8, rule: Rule) -> output::Relocation {
    output::Relocation { ty, field: Field::Bytes(bytes), rule }
}

/// The four bits of a register that an instruction holds.
#[inline]
fn number(reg: Reg) -> u8 {
    reg.0 & 15
}

/// 0 if the address names no segment.
#[inline]
fn segment_prefix(inst: &Real) -> u8 {
    match inst.address.segment {
        None => 0,
        // An address from the stack's own registers is in its segment already.
        Some(Segment::Ss) if matches!(inst.address.base, Some(SP | BP)) => 0,
        Some(segment) => [0x64, 0x65, 0x36][segment as usize],
    }
}

/// The high bits of an address's registers, as REX holds them.
#[inline]
fn address_extensions(address: &Address) -> u8 {
    let index = if address.scale == 0 { 0 } else { number(address.index) >> 3 << 1 };
    index | address.base.map_or(0, |base| number(base) >> 3)
}

/// What comes before an opcode, besides what the row and the operands ask for.
#[derive(Clone, Copy, Default)]
struct Prefixes {
    /// For the size of the operands; 0 if none.
    size: u8,
    /// A REX byte, or 0 if the registers alone decide.
    rex: u8,
}

impl Prefixes {
    const NONE: Prefixes = Prefixes { size: 0, rex: 0 };

    #[inline]
    fn wide_if(is_wide: bool) -> Prefixes {
        Prefixes { size: 0, rex: if is_wide { REX_W } else { 0 } }
    }

    #[inline]
    fn of_int(size: Size) -> Prefixes {
        Prefixes { size: if size == Size::Word { OPERAND_SIZE } else { 0 }, ..Prefixes::wide_if(size == Size::Quad) }
    }
}

/// The encoding of one instruction.
struct Encoding<'a, 'e> {
    inst: &'a Real,
    is_64_bit: bool,
    out: &'a mut Encoder<'e>,
}

#[inline]
pub fn encode(inst: &Real, is_64_bit: bool, out: &mut Encoder) {
    Encoding { inst, is_64_bit, out }.instruction();
}

impl Encoding<'_, '_> {
    #[inline]
    fn instruction(&mut self) {
        use Part::{Immediate, Memory, Register, Symbol};
        let (inst, size) = (self.inst, self.inst.size);
        let ([first, second, third, _], int) = (inst.parts, Prefixes::of_int(size));
        // The low bit of most opcodes says that the operands are more than bytes.
        let (wide, cond) = (u16::from(size != Size::Byte), inst.cond as u16);
        let (full, is_short) = (size.bytes().min(4), || i8::try_from(self.immediate()).is_ok());
        match (inst.opcode.row().form_at(size), first, second) {
            (Form::Move, Immediate, Register(reg, _))
                if size != Size::Quad || i32::try_from(inst.immediate).is_err() =>
            {
                self.in_opcode(int, 0xb0 + 8 * wide, reg);
                self.number(inst.immediate, size.bytes());
            }
            (Form::Move, Immediate, _) => self.with_digit(int, 0xc6 + wide, 0, second, full),
            (Form::Move, Memory, Register(AX, _)) if self.is_plain_offset() => self.plain_offset(int, 0xa0 + wide),
            (Form::Move, Register(AX, _), Memory) if self.is_plain_offset() => self.plain_offset(int, 0xa2 + wide),
            (Form::Move, Memory, _) => self.with_register(int, 0x8a + wide, second, first, 0),
            (Form::Move, ..) => self.with_register(int, 0x88 + wide, first, second, 0),
            (Form::Arithmetic(digit), Immediate, _) if wide == 1 && is_short() => {
                self.with_digit(int, 0x83, digit, second, 1)
            }
            (Form::Arithmetic(digit), Immediate | Symbol, Register(AX, _)) => {
                self.with_accumulator(int, 8 * u16::from(digit) + 4 + wide)
            }
            (Form::Arithmetic(digit), Immediate | Symbol, _) => self.with_digit(int, 0x80 + wide, digit, second, full),
            (Form::Arithmetic(digit), Memory, _) => {
                self.with_register(int, 8 * u16::from(digit) + 2 + wide, second, first, 0)
            }
            (Form::Arithmetic(digit), ..) => self.with_register(int, 8 * u16::from(digit) + wide, first, second, 0),
            (Form::Test, Immediate, Register(AX, _)) => self.with_accumulator(int, 0xa8 + wide),
            (Form::Test, Immediate, _) => self.with_digit(int, 0xf6 + wide, 0, second, full),
            (Form::Test, ..) => self.with_register(int, 0x84 + wide, first, second, 0),
            (Form::BitTest, Immediate, _) => self.with_digit(int, 0x0fba, 4, second, 1),
            (Form::BitTest, ..) => self.with_register(int, 0x0fa3, first, second, 0),
            (Form::Unary(digit), ..) => self.with_digit(int, 0xf6 + wide, digit, first, 0),
            (Form::Step(digit), Register(reg, _), _) if !self.is_64_bit && wide == 1 => {
                self.in_opcode(int, 0x40 + 8 * u16::from(digit), reg)
            }
            (Form::Step(digit), ..) => self.with_digit(int, 0xfe + wide, digit, first, 0),
            (Form::SignedMultiply, _, Part::None) => self.with_digit(int, 0xf6 + wide, 5, first, 0),
            (Form::SignedMultiply, Immediate, _) => {
                let (opcode, bytes) = if is_short() { (0x6b, 1) } else { (0x69, full) };
                self.with_register(int, opcode, if third == Part::None { second } else { third }, second, bytes);
            }
            (Form::SignedMultiply, ..) => self.with_register(int, 0x0faf, second, first, 0),
            (Form::Shift(digit), Immediate, _) if inst.immediate == 1 => {
                self.with_digit(int, 0xd0 + wide, digit, second, 0)
            }
            (Form::Shift(digit), Immediate, _) => self.with_digit(int, 0xc0 + wide, digit, second, 1),
            (Form::Shift(digit), ..) => self.with_digit(int, 0xd2 + wide, digit, second, 0),
            (Form::DoubleShift(opcode), Immediate, _) => self.with_register(int, opcode, second, third, 1),
            (Form::DoubleShift(opcode), ..) => self.with_register(int, opcode + 1, second, third, 0),
            (Form::Load(opcode) | Form::Extend(opcode, _), ..) => self.with_register(int, opcode, second, first, 0),
            // The short form of exchanging `%eax` with itself is `nop`, which would leave the upper half as it is.
            (Form::Exchange, Register(AX, _), Register(other, _))
            | (Form::Exchange, Register(other, _), Register(AX, _))
                if wide == 1 && !(self.is_64_bit && other == AX && size == Size::Long) =>
            {
                self.in_opcode(if other == AX && size == Size::Quad { Prefixes::NONE } else { int }, 0x90, other);
            }
            (Form::Exchange, Memory, _) => self.with_register(int, 0x86 + wide, second, first, 0),
            (Form::Exchange, ..) => self.with_register(int, 0x86 + wide, first, second, 0),
            (Form::Store(opcode), ..) => self.with_register(int, opcode + wide, first, second, 0),
            (Form::Register(opcode), Symbol, Register(reg, _)) => {
                self.in_opcode(int, opcode, reg);
                self.far_address();
            }
            // The stack's operands have the size of an address without a prefix.
            (Form::Register(opcode), Register(reg, _), _) => {
                self.in_opcode(if inst.opcode == Opcode::Push { Prefixes::NONE } else { int }, opcode, reg);
            }
            (Form::Register(_), Immediate, _) => {
                let is_short = i8::try_from(self.immediate()).is_ok();
                self.out.bytes().push(if is_short { 0x6a } else { 0x68 });
                self.number(self.immediate(), if is_short { 1 } else { 4 });
            }
            (Form::Register(_), Memory, _) => self.with_digit(Prefixes::NONE, 0xff, 6, first, 0),
            (Form::Pop, Register(reg, _), _) => self.in_opcode(Prefixes::NONE, 0x58, reg),
            (Form::Pop, ..) => self.with_digit(Prefixes::NONE, 0x8f, 0, first, 0),
            (Form::Set, ..) => self.with_digit(Prefixes::NONE, 0x0f90 + cond, 0, first, 0),
            (Form::MoveIf, _, Register(_, size)) => {
                self.with_register(Prefixes::of_int(size), 0x0f40 + cond, second, first, 0)
            }
            (Form::JumpIf, ..) => {
                let Some(Place::Label(label)) = inst.address.place else {
                    unreachable!("a branch stays in its function")
                };
                self.out.branch(&BRANCHES[usize::from(cond)], label);
            }
            (Form::Transfer(opcode, _), Part::Target, _) => self.direct_transfer(opcode),
            (Form::Transfer(_, digit), ..) => self.with_digit(Prefixes::NONE, 0xff, digit, first, 0),
            (Form::Return, Immediate, _) => {
                self.out.bytes().extend([0xc2, inst.immediate as u8, (inst.immediate >> 8) as u8])
            }
            (Form::Return, ..) => self.out.bytes().push(0xc3),
            (Form::Fixed(bytes), ..) => self.out.bytes().extend_from_slice(bytes),
            (Form::Memory(opcode, digit, bytes), ..) => {
                self.with_digit(Prefixes::wide_if(bytes == 16), opcode, digit, first, 0)
            }
            (Form::Variants, ..) => self.variant(),
            _ => unreachable!("{inst:?} has the operands of its row"),
        }
    }

    /// The immediate, as the processor sees it at the instruction's size.
    #[inline]
    fn immediate(&self) -> i64 {
        let unused = 64 - 8 * u32::from(self.inst.size.bytes().min(8));
        self.inst.immediate << unused >> unused
    }

    #[inline(always)]
    fn number(&mut self, value: i64, bytes: u8) {
        let out = self.out.bytes();
        match bytes {
            0 => {}
            1 => out.push(value as u8),
            2 => out.extend((value as u16).to_le_bytes()),
            4 => out.extend((value as u32).to_le_bytes()),
            _ => out.extend(value.to_le_bytes()),
        }
    }

    /// Everything up to the end of the opcode. `extensions` are the high bits of the registers, as REX holds them.
    #[inline(always)]
    fn opcode(&mut self, prefixes: Prefixes, extensions: u8, opcode: u16) {
        let (inst, out) = (self.inst, self.out.bytes());
        for prefix in [segment_prefix(inst), prefixes.size, inst.opcode.row().prefix] {
            if prefix != 0 {
                out.push(prefix);
            }
        }
        // Without REX, these numbers name the second bytes of the first four registers.
        let is_new_byte = |part: &Part| matches!(part, Part::Register(Reg(4..8), Size::Byte));
        if prefixes.rex | extensions != 0 || inst.parts[..2].iter().any(is_new_byte) {
            debug_assert!(self.is_64_bit, "{inst:?} needs no REX on i686");
            out.push(REX | prefixes.rex | extensions);
        }
        if opcode > 0xff {
            out.push(0x0f);
            out.extend((opcode > 0xfff).then_some((opcode >> 8) as u8));
        }
        out.push(opcode as u8);
    }

    #[inline]
    fn in_opcode(&mut self, prefixes: Prefixes, opcode: u16, reg: Reg) {
        self.opcode(prefixes, number(reg) >> 3, opcode + u16::from(number(reg) & 7));
    }

    fn with_accumulator(&mut self, prefixes: Prefixes, opcode: u16) {
        let start = self.out.bytes().len();
        self.opcode(prefixes, 0, opcode);
        self.trailing_immediate(start, self.inst.size.bytes().min(4));
    }

    #[inline]
    fn with_register(&mut self, prefixes: Prefixes, opcode: u16, register: Part, operand: Part, immediate_bytes: u8) {
        let Part::Register(reg, _) = register else { unreachable!("{:?} has the operands of its row", self.inst) };
        self.with_digit(prefixes, opcode, number(reg), operand, immediate_bytes);
    }

    /// An instruction with a ModRM byte, whose middle field is `digit` and whose last names `operand`.
    fn with_digit(&mut self, prefixes: Prefixes, opcode: u16, digit: u8, operand: Part, immediate_bytes: u8) {
        let (start, address) = (self.out.bytes().len(), &self.inst.address);
        let (extension, field) = (digit >> 3 << 2, (digit & 7) << 3);
        if let Part::Register(reg, _) = operand {
            self.opcode(prefixes, extension | number(reg) >> 3, opcode);
            self.out.bytes().push(0xc0 | field | number(reg) & 7);
        } else {
            let extensions = extension | address_extensions(address);
            self.opcode(prefixes, extensions, opcode);
            self.memory(field, prefixes.rex | extensions != 0, immediate_bytes);
        }
        self.trailing_immediate(start, immediate_bytes);
    }

    /// The immediate of an instruction that starts at `start`. The only symbol there is the global offset table, which
    /// as in GNU as counts from that start.
    #[inline(always)]
    fn trailing_immediate(&mut self, start: usize, bytes: u8) {
        if let (Part::Symbol, Some(place)) = (self.inst.parts[0], self.inst.address.place) {
            let addend = i64::from(self.inst.address.offset) + (self.out.bytes().len() - start) as i64;
            self.out.refer(relocation(elf::R_386_GOTPC, 4, Rule::Symbol), place, addend);
        }
        self.number(self.inst.immediate, bytes);
    }

    /// The ModRM byte, with `field` in its middle, and all that it announces.
    #[inline(always)]
    fn memory(&mut self, field: u8, has_rex: bool, immediate_bytes: u8) {
        let Address { place, offset, base, index, scale, .. } = self.inst.address;
        let scaled = if scale == 0 { WITH_INDEX << 3 } else { (scale.ilog2() as u8) << 6 | (number(index) & 7) << 3 };
        let out = self.out.bytes();
        let Some(base) = base.map(|base| number(base) & 7) else {
            let is_relative = self.is_64_bit && scale == 0 && place.is_some();
            if is_relative || !self.is_64_bit && scale == 0 {
                out.push(field | NO_BASE);
            } else {
                out.extend([field | WITH_INDEX, scaled | NO_BASE]);
            }
            return self.displacement(is_relative.then_some(4 + immediate_bytes), has_rex);
        };
        let mode = match offset {
            _ if place.is_some() => 0x80,
            0 if base != NO_BASE => 0,
            -128..128 => 0x40,
            _ => 0x80,
        };
        if scale != 0 || base == WITH_INDEX {
            out.extend([mode | field | WITH_INDEX, scaled | base]);
        } else {
            out.push(mode | field | base);
        }
        match mode {
            0 => {}
            0x40 => out.push(offset as u8),
            _ => self.displacement(None, has_rex),
        }
    }

    /// Four bytes for the address's place and offset. If relative, they count from this many bytes past their start.
    fn displacement(&mut self, relative: Option<u8>, has_rex: bool) {
        let Address { place, offset, .. } = self.inst.address;
        let Some(place) = place else { return self.number(offset.into(), 4) };
        // The linker may turn these into instructions that need no entry in the table.
        let is_relaxable = matches!(self.inst.opcode.row().form, Form::Move | Form::Transfer(..));
        let (ty, rule) = match (self.inst.address.relocation, self.is_64_bit) {
            (Relocation::None, true) if relative.is_some() => (elf::R_X86_64_PC32, Rule::Relative),
            (Relocation::None, true) => (elf::R_X86_64_32S, Rule::Address),
            (Relocation::GotPcRel, true) if !is_relaxable => (elf::R_X86_64_GOTPCREL, Rule::Symbol),
            (Relocation::GotPcRel, true) if has_rex => (elf::R_X86_64_REX_GOTPCRELX, Rule::Symbol),
            (Relocation::GotPcRel, true) => (elf::R_X86_64_GOTPCRELX, Rule::Symbol),
            (Relocation::TlsGd, true) => (elf::R_X86_64_TLSGD, Rule::Thread),
            (Relocation::GotTpOff, true) => (elf::R_X86_64_GOTTPOFF, Rule::Thread),
            (Relocation::TpOff, true) => (elf::R_X86_64_TPOFF32, Rule::Thread),
            (Relocation::None, false) => (elf::R_386_32, Rule::Address),
            (Relocation::GotOff, false) => (elf::R_386_GOTOFF, Rule::Address),
            (Relocation::Got, false) => (if is_relaxable { elf::R_386_GOT32X } else { elf::R_386_GOT32 }, Rule::Symbol),
            (Relocation::TlsGd, false) => (elf::R_386_TLS_GD, Rule::Thread),
            (Relocation::GotNtpOff, false) => (elf::R_386_TLS_GOTIE, Rule::Thread),
            (Relocation::IndNtpOff, false) => (elf::R_386_TLS_IE, Rule::Thread),
            (Relocation::NtpOff, false) => (elf::R_386_TLS_LE, Rule::Thread),
            (other, _) => unreachable!("no displacement on this processor takes {other:?}"),
        };
        self.out.refer(relocation(ty, 4, rule), place, i64::from(offset) - i64::from(relative.unwrap_or(0)));
        self.number(0, 4);
    }

    /// Whether a move of the accumulator can hold just the address, with no ModRM byte.
    #[inline]
    fn is_plain_offset(&self) -> bool {
        !self.is_64_bit && !self.inst.address.has_registers()
    }

    fn plain_offset(&mut self, prefixes: Prefixes, opcode: u16) {
        self.opcode(prefixes, 0, opcode);
        self.displacement(None, false);
    }

    fn far_address(&mut self) {
        let (ty, rule) = match self.inst.address.relocation {
            Relocation::Got => (elf::R_X86_64_GOT64, Rule::Symbol),
            Relocation::GotOff => (elf::R_X86_64_GOTOFF64, Rule::Address),
            _ => (elf::R_X86_64_64, Rule::Address),
        };
        self.out.refer(relocation(ty, 8, rule), self.inst.address.place.expect("a far address has a place"), 0);
        self.number(0, 8);
    }

    fn direct_transfer(&mut self, opcode: u16) {
        let place = self.inst.address.place.expect("a direct transfer has a place");
        if let (Opcode::Jmp, Some(label)) = (self.inst.opcode, self.out.label_of(place)) {
            return self.out.branch(&JUMP, label);
        }
        let ty = match (self.is_64_bit, self.inst.address.relocation == Relocation::Plt) {
            (true, false) if self.out.symbols.is_local(place) => elf::R_X86_64_PC32,
            (true, _) => elf::R_X86_64_PLT32,
            (false, true) => elf::R_386_PLT32,
            (false, false) => elf::R_386_PC32,
        };
        self.opcode(Prefixes::NONE, 0, opcode);
        self.out.refer(relocation(ty, 4, Rule::Relative), place, -4);
        self.number(0, 4);
    }
}
