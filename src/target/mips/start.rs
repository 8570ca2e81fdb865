//! What makes a file for SPIM and MARS a whole program: its start stub, and the check that it needs no linker.
//!
//! MARS starts at the first instruction and SPIM calls `main`, so the stub comes first and has that name. Every symbol
//! of the program has `_` before it.

use super::spim::EXIT;
use crate::codegen::data::listed_functions;
use crate::codegen::lir::{Func, Op, Sym, Value};
use crate::codegen::{library, runtime};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::ir::{Function, GlobalId, Module, Name, Type};
use crate::machine::globals::is_external;
use crate::machine::{Address, Base, Symbols, Text};
use crate::output::gnu::Chunk;
use crate::output::simulator::{DATA_START, Image, Patch};

/// The system call that grows the heap by `$a0` bytes, and gives its old end.
const SBRK: i32 = 9;

/// Where SPIM measures the size of data from.
const DATA_SEGMENT: u64 = 0x1000_0000;

/// Where MARS starts the heap, however much data there is.
const MARS_HEAP: u64 = 0x1004_0000;

/// The sizes that SPIM has by default. Its own start-up code takes a little of the first.
const DEFAULT_TEXT: u64 = (64 << 10) - 64;
const DEFAULT_DATA: u64 = 128 << 10;
const DEFAULT_DATA_LIMIT: u64 = 1 << 20;

fn past_default(what: &str, flag: &str, bytes: u64, default: u64) -> Option<Diagnostic> {
    let ample = (2 * bytes).next_power_of_two();
    let message =
        format!("this program may have more {what} than SPIM loads by default; run it with `spim {flag} {ample}`");
    (bytes > default).then(|| Diagnostic::new(Severity::Warning, message))
}

/// Says so if the finished `text` has too many instructions for SPIM.
pub fn code_size_warning(text: &[Chunk]) -> Option<Diagnostic> {
    let size = |line: &[u8]| match line {
        [b'\t', b'l', b'a', b'\t', ..] => 8,
        [b'\t', b'a'..=b'z', ..] => 4,
        _ => 0,
    };
    let bytes = text.iter().flat_map(|piece| piece.text.split(|&byte| byte == b'\n')).map(size).sum();
    past_default("code", "-stext", bytes, DEFAULT_TEXT)
}

fn undefined(span: Span, name: &[u8]) -> Diagnostic {
    Diagnostic::error(span, format!("`{}` is not defined, and the simulators have no linker", name.escape_ascii()))
        .note("define it in this module; docs/simulators.md lists the routines that irc supplies")
}

/// The name of `sym`, if neither the module nor the library defines it.
fn missing_name(module: &Module, sym: Sym) -> Option<Vec<u8>> {
    let name = match sym {
        Sym::Global(id) if is_external(module.global(id)) => match module.global(id).name {
            Name::Text(name) => name,
            Name::Number(number) => return Some(format!("@{number}").into_bytes()),
        },
        Sym::Runtime(name) => name,
        _ => return None,
    };
    let name = module.symbols.get(name);
    let is_helper = matches!(sym, Sym::Runtime(_)) && name.starts_with(runtime::PREFIX.as_bytes());
    (!is_helper && !library::provides(name)).then(|| name.to_vec())
}

/// Refuses the first use in `func` of something undefined.
pub fn check_uses(module: &Module, function: &Function, func: &Func) -> Result<(), Diagnostic> {
    let missing =
        |&value: &Value| if let Op::Address(sym, _) = func[value].op { missing_name(module, sym) } else { None };
    let uses = func.blocks.values().flat_map(|block| {
        let passed = block.edges.iter().flat_map(|edge| &edge.args).zip(block.nodes.last().into_iter().cycle());
        block.nodes.iter().flat_map(|node| func.args(*node).iter().zip(std::iter::repeat(node))).chain(passed)
    });
    let place =
        |node: Value| func[node].origin.expand().map_or(module.global(function.id).span, |inst| function[inst].span);
    match uses.filter_map(|(value, &node)| Some((place(node), missing(value)?))).min_by_key(|(span, _)| span.start) {
        Some((span, name)) => Err(undefined(span, &name)),
        None => Ok(()),
    }
}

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
    warnings.extend(past_default("initialised data", "-sdata", placed - DATA_SEGMENT, DEFAULT_DATA));
    warnings.extend(past_default("data", "-ldata", end.unwrap_or(placed) - DATA_SEGMENT, DEFAULT_DATA_LIMIT));
    out.put("\t.text\n\t.globl\tmain\nmain:\n");
    out.put("\tli\t$t0, -8\n\tand\t$sp, $sp, $t0\n\taddiu\t$sp, $sp, -24\n");
    if let Some(end) = end.or((placed > MARS_HEAP).then(|| placed.next_multiple_of(8))) {
        out.put(format!("\tli\t$a0, 0\n\tli\t$v0, {SBRK}\n\tsyscall\n\tli\t$t0, {end:#x}\n\tsubu\t$a0, $t0, $v0\n"));
        out.put(format!("\tblez\t$a0, start.reserved\n\tli\t$v0, {SBRK}\n\tsyscall\nstart.reserved:\n"));
    }
    image.patches.iter().for_each(|patch| store_address(module, symbols, patch, &mut out));
    let call = |out: &mut Vec<u8>, function: GlobalId| _ = out.put("\tjal\t").put(symbols.operand(function)).put("\n");
    listed_functions(module, "llvm.global_ctors").into_iter().for_each(|function| call(&mut out, function));
    if !signature.params.is_empty() {
        out.put("\tsw\t$zero, 16($sp)\n\tli\t$a0, 0\n\taddiu\t$a1, $sp, 16\n\tmove\t$a2, $a1\n");
    }
    call(&mut out, main);
    out.put(if signature.result == Type::VOID { "\tli\t$a0, 0\n" } else { "\tmove\t$a0, $v0\n" });
    out.put("___irc_finish:\n");
    let destructors = listed_functions(module, "llvm.global_dtors");
    if !destructors.is_empty() {
        out.put("\tmove\t$s0, $a0\n");
        destructors.into_iter().rev().for_each(|function| call(&mut out, function));
        out.put("\tmove\t$a0, $s0\n");
    }
    out.put(format!("\tli\t$v0, {EXIT}\n\tsyscall\n"));
    module.asm.iter().for_each(|&(line, _)| _ = out.put(module.symbols.get(line)).put("\n"));
    for &id in module.order.iter().filter(|&&id| symbols.is_used(id)) {
        if let Some(name) = missing_name(module, Sym::Global(id)) {
            return Err(undefined(module.global(id).span, &name));
        }
    }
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
