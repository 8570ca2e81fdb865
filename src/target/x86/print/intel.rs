//! Intel's syntax: the destination comes first, and a size goes with the memory operand and not with the mnemonic.

use super::att;
use crate::codegen::Reg;
use crate::output::gnu::Writer;
use crate::target::x86::real::{Part, Real, Vex};
use crate::target::x86::registers::{NAMES, is_register_name, xmm};
use crate::target::x86::table::{Form, Opcode, Size};
use crate::target::x86::variant::Traits;

/// The lines that turn this syntax on and off.
pub const ENTER: &str = "\t.intel_syntax noprefix\n";
pub const LEAVE: &str = "\t.att_syntax\n";

/// The words, other than registers, that GNU as does not take for a symbol in this syntax.
const OPERATORS: &str = "and eq ge gt le lt mod ne not offset or shl shr xor short near far ptr flat byte word dword \
                         fword qword mmword tbyte oword xmmword ymmword zmmword bcst $";

/// Whether the assembler would misread the symbol in `inst`, even between quotes.
fn has_reserved_name(inst: &Real, out: &Writer) -> bool {
    let Some(place @ crate::machine::Place::Symbol(_)) = inst.address.place else { return false };
    let mut name = Vec::new();
    out.symbols.spell(out.module, place, &mut name);
    let name = String::from_utf8_lossy(&name).to_ascii_lowercase();
    OPERATORS.split(' ').any(|word| word == name) || is_register_name(&name)
}

/// The mnemonic, where that is not AT&T's without an integer's suffix.
fn own_name(opcode: Opcode) -> Option<&'static str> {
    use Opcode::*;
    Some(match opcode {
        Movzb | Movzw => "movzx",
        Movsb | Movsw => "movsx",
        Movsl => "movsxd",
        Cltd => "cdq",
        Cqto => "cqo",
        Flds | Fldl | Fldt => "fld",
        Fildll => "fild",
        Fstps | Fstpl | Fstpt => "fstp",
        Fistpll => "fistp",
        FstpTop => "fstp\tst(0)",
        // AT&T's names for these have the two directions exchanged.
        Fsubp => "fsubrp",
        Fdivp => "fdivrp",
        _ => return None,
    })
}

/// How many bytes of memory `inst` touches; 0 if it only computes the address.
fn memory_bytes(inst: &Real, word: Size) -> u8 {
    match inst.opcode.row().form_at(inst.size) {
        _ if matches!(inst.opcode, Opcode::Lea | Opcode::PaddedLea) => 0,
        Form::Variants => {
            let operands = inst.variant().map_or(&[][..], |variant| variant.operands);
            operands.iter().map(|operand| operand.bytes(inst.vex)).max().unwrap_or(0)
        }
        Form::Memory(.., bytes) => bytes,
        Form::Extend(_, source) => source.bytes(),
        Form::Set => 1,
        Form::Transfer(..) => word.bytes(),
        Form::MoveIf if let Part::Register(_, size) = inst.parts[1] => size.bytes(),
        _ => inst.size.bytes(),
    }
}

/// `word` is the size of an address.
pub fn print(inst: &Real, word: Size, out: &mut Writer) {
    if has_reserved_name(inst, out) {
        att::print(inst, word, out.text(LEAVE));
        out.text(ENTER);
        return;
    }
    let row = inst.opcode.row();
    match own_name(inst.opcode) {
        Some(name) => out.byte(b'\t').text(name),
        None => out.text(if inst.vex == Vex::None { "\t" } else { "\tv" }).word(&row.name),
    };
    out.text(if inst.opcode.is_conditional() { inst.cond.name() } else { "" });
    let keeps_suffix =
        !inst.size.is_int() || inst.variant().is_some_and(|variant| !variant.traits.contains(Traits::INT_SUFFIX));
    out.text(if keeps_suffix { inst.size.name() } else { "" });
    for (position, part) in inst.operands().rev().enumerate() {
        out.text(if position == 0 { "\t" } else { ", " });
        match part {
            Part::Register(reg, size) => register(reg, size, out),
            Part::Immediate => _ = out.int(inst.immediate),
            Part::Memory => memory(inst, word, out),
            Part::Symbol => att::displacement(&inst.address, out.text("offset ")),
            Part::Target | Part::None => att::displacement(&inst.address, out),
        }
    }
    out.byte(b'\n');
}

fn register(reg: Reg, size: Size, out: &mut Writer) {
    match NAMES.get(reg.index()) {
        Some(names) => out.text(names[size as usize]),
        None => out.text(if size == Size::Ymm { "ymm" } else { "xmm" }).int(reg.0 - xmm(0).0),
    };
}

fn memory(inst: &Real, word: Size, out: &mut Writer) {
    let (address, bytes) = (&inst.address, memory_bytes(inst, word));
    let sizes = [(1, "byte"), (2, "word"), (4, "dword"), (8, "qword"), (10, "tbyte"), (16, "xmmword"), (32, "ymmword")];
    if let Some((_, name)) = sizes.iter().find(|&&(size, _)| size == bytes) {
        out.text(name).text(" ptr ");
    }
    if let Some(segment) = address.segment {
        out.text(segment.name()).byte(b':');
    }
    let start = out.byte(b'[').out.len();
    let next = |out: &mut Writer, sign: &str| _ = out.text(if out.out.len() > start { sign } else { "" });
    match address.base {
        Some(base) => register(base, word, out),
        None if word == Size::Quad && address.place.is_some() && address.scale == 0 => _ = out.text("rip"),
        None => {}
    }
    if address.scale != 0 {
        next(out, " + ");
        register(address.index, inst.index_size(word), out);
        // Alone, a register with no scale would be a base.
        if address.scale > 1 || address.base.is_none() {
            out.byte(b'*').int(address.scale);
        }
    }
    if address.place.is_none() && address.has_registers() && address.offset < 0 {
        out.text(" - ").int(address.offset.unsigned_abs());
    } else if address.place.is_some() || address.offset != 0 || !address.has_registers() {
        next(out, " + ");
        att::displacement(address, out);
    }
    out.byte(b']');
}
