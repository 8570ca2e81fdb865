//! Finds every name that a program for the simulators uses and that neither it nor the library defines.

use crate::codegen::lir::{Func, Op, Sym, Value};
use crate::codegen::{library, runtime};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Function, Module, Name};
use crate::machine::Symbols;
use crate::machine::globals::is_external;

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

/// Notes in `symbols` each use in `func` of something undefined.
pub fn note_uses(module: &Module, symbols: &Symbols, function: &Function, func: &Func) {
    let missing =
        |&value: &Value| if let Op::Address(sym, _) = func[value].op { missing_name(module, sym) } else { None };
    let uses = func.blocks.values().flat_map(|block| {
        let passed = block.edges.iter().flat_map(|edge| &edge.args).zip(block.nodes.last().into_iter().cycle());
        block.nodes.iter().flat_map(|node| func.args(*node).iter().zip(std::iter::repeat(node))).chain(passed)
    });
    let place =
        |node: Value| func[node].origin.expand().map_or(module.global(function.id).span, |inst| function[inst].span);
    for (name, span) in uses.filter_map(|(value, &node)| Some((missing(value)?, place(node)))) {
        let mut undefined = symbols.undefined();
        let first = undefined.entry(name).or_insert(span);
        if span.start < first.start {
            *first = span;
        }
    }
}

/// One error for each name: at its first use in code, or at its declaration if only data has it.
pub fn errors(module: &Module, symbols: &Symbols) -> Vec<Diagnostic> {
    let mut names = symbols.undefined().clone();
    for &id in module.order.iter().filter(|&&id| symbols.is_used(id)) {
        if let Some(name) = missing_name(module, Sym::Global(id)) {
            names.entry(name).or_insert(module.global(id).span);
        }
    }
    let mut names: Vec<(Vec<u8>, Span)> = names.into_iter().collect();
    names.sort_by_key(|(_, span)| span.start);
    let error = |(name, span): (Vec<u8>, Span)| {
        Diagnostic::error(span, format!("`{}` is not defined, and the simulators have no linker", name.escape_ascii()))
            .note("define it in this module; docs/simulators.md lists the routines that irc supplies")
    };
    names.into_iter().map(error).collect()
}
