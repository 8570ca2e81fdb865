//! The start stub, which makes a file for SPIM and MARS a whole program.
//!
//! MARS starts at the first instruction and SPIM calls `main`, so the stub comes first and has that name. Every symbol
//! of the program has `_` before it.

use super::capacity;
use super::spim::EXIT;
use crate::codegen::data::listed_functions;
use crate::codegen::library;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{GlobalId, Module, Type};
use crate::machine::globals::is_external;
use crate::machine::{Address, Base, Symbols, Text};
use crate::output::simulator::{DATA_START, Image, Patch};

/// The system call that grows the heap by `$a0` bytes, and gives its old end.
const SBRK: i32 = 9;

/// Where MARS starts the heap, however much data there is.
const MARS_HEAP: u64 = 0x1004_0000;

/// The text that starts the file. Every function must have been printed, and `image` made.
pub fn stub(
    module: &Module,
    symbols: &Symbols,
    image: &Image,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    let main = module.find_named(b"main").filter(|&id| !is_external(module.global(id)));
    let Some((main, signature)) =
        main.and_then(|id| Some((id, module.types.as_function(module.global(id).value_type)?)))
    else {
        return Err(Diagnostic::new(Severity::Error, "a program for the simulators needs a function `@main`"));
    };
    let mut out = Vec::new();
    let end = image.write_deferred(symbols, &mut out);
    let placed = DATA_START + image.placed_bytes(symbols);
    warnings.extend(capacity::data_warnings(symbols.style.dialect, placed, end.unwrap_or(placed)));
    out.put("\t.text\n\t.globl\tmain\nmain:\n");
    out.put("\tli\t$t0, -8\n\tand\t$sp, $sp, $t0\n\taddiu\t$sp, $sp, -24\n");
    let takes_arguments = !signature.params.is_empty();
    if takes_arguments {
        out.put("\tmove\t$s0, $a0\n\tmove\t$s1, $a1\n");
    }
    if let Some(end) = end.or((placed > MARS_HEAP).then(|| placed.next_multiple_of(8))) {
        out.put(format!("\tli\t$a0, 0\n\tli\t$v0, {SBRK}\n\tsyscall\n\tli\t$t0, {end:#x}\n\tsubu\t$a0, $t0, $v0\n"));
        out.put(format!("\tblez\t$a0, start.reserved\n\tli\t$v0, {SBRK}\n\tsyscall\nstart.reserved:\n"));
    }
    image.patches.iter().for_each(|patch| store_address(module, symbols, patch, &mut out));
    let call = |out: &mut Vec<u8>, function: GlobalId| _ = out.put("\tjal\t").put(symbols.operand(function)).put("\n");
    listed_functions(module, "llvm.global_ctors").into_iter().for_each(|function| call(&mut out, function));
    if takes_arguments {
        // An empty list is the environment, and also the arguments where MARS has none and gives null.
        out.put("\tsw\t$zero, 16($sp)\n\taddiu\t$a2, $sp, 16\n\tmove\t$a0, $s0\n\tmove\t$a1, $s1\n");
        out.put("\tbnez\t$a0, start.main\n\tmove\t$a1, $a2\nstart.main:\n");
    }
    call(&mut out, main);
    out.put(if signature.result == Type::VOID { "\tli\t$a0, 0\n" } else { "\tmove\t$a0, $v0\n" });
    out.put("___irc_finish:\n");
    let destructors = listed_functions(module, "llvm.global_dtors");
    let used = module.order.iter().filter(|&&id| symbols.is_used(id) && is_external(module.global(id)));
    let prints = library::needs_flush(used.filter_map(|&id| str::from_utf8(module.name_of(module.global(id))?).ok()));
    if prints || !destructors.is_empty() {
        out.put("\tmove\t$s0, $a0\n");
        destructors.into_iter().rev().for_each(|function| call(&mut out, function));
        if prints {
            out.put(format!("\tjal\t_{}\n", library::FLUSH));
        }
        out.put("\tmove\t$a0, $s0\n");
    }
    out.put(format!("\tli\t$v0, {EXIT}\n\tsyscall\n"));
    module.asm.iter().for_each(|line| _ = out.put(module.symbols.get(line.text)).put("\n"));
    Ok(out)
}

fn store_address(module: &Module, symbols: &Symbols, patch: &Patch, out: &mut Vec<u8>) {
    let ((variable, offset), Address { place, base, offset: addend, .. }) = (patch.at, patch.address);
    symbols.spell(module, place, out.put("\tla\t$t0, "));
    out.offset(addend.max(0)).put("\n");
    if addend < 0 {
        out.put("\tli\t$t1, ").number(addend).put("\n\taddu\t$t0, $t0, $t1\n");
    }
    if let Base::Place(minus) = base {
        symbols.spell(module, minus, out.put("\tla\t$t1, "));
        out.put("\n\tsubu\t$t0, $t0, $t1\n");
    }
    out.put("\tla\t$t1, ").put(symbols.operand(variable)).offset(offset as i64).put("\n");
    out.put(if offset % 4 == 0 { "\tsw\t$t0, 0($t1)\n" } else { "\tswl\t$t0, 3($t1)\n\tswr\t$t0, 0($t1)\n" });
}
