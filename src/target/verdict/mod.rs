//! What the back end does about each thing that a module may ask for. `docs/attributes.md` is made from these tables.
//!
//! Only the refusals act here. What is honoured is read where it takes effect.

mod attributes;
mod module;
mod processor;
#[cfg(test)]
mod tests;

use super::Arch;
use super::wish::{Wish, signed};
use crate::codegen::Options;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{AttrSet, Attribute, Constant, Function, Metadata, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Honoured,
    /// The program means the same without it.
    Harmless,
    Refused,
}

/// The targets on which a verdict holds. On the others LLVM gives the names no meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
enum On {
    All,
    Mips,
    X86,
}

/// One verdict on some names.
struct Row {
    /// With spaces between them. A string attribute has its quotes.
    names: &'static str,
    verdict: Verdict,
    on: On,
    /// The value that asks for nothing, and so is not refused.
    unless: Option<&'static str>,
    /// What is done, why nothing need be, or what is not built.
    reason: &'static str,
}

const fn honoured(names: &'static str, reason: &'static str) -> Row {
    Row { names, verdict: Verdict::Honoured, on: On::All, unless: None, reason }
}

const fn harmless(names: &'static str, reason: &'static str) -> Row {
    Row { verdict: Verdict::Harmless, ..honoured(names, reason) }
}

const fn refused(names: &'static str, reason: &'static str) -> Row {
    Row { verdict: Verdict::Refused, ..honoured(names, reason) }
}

impl Row {
    const fn on(self, on: On) -> Row {
        Row { on, ..self }
    }

    const fn unless(self, value: &'static str) -> Row {
        Row { unless: Some(value), ..self }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    fn refuses(&self, arch: Arch) -> bool {
        self.verdict == Verdict::Refused && (self.on == On::All || (self.on == On::Mips) == arch.is_mips())
    }
}

/// The row of `table` that refuses `name` on `arch`.
fn refusal(table: &'static [Row], arch: Arch, name: &str) -> Option<&'static Row> {
    table.iter().find(|row| row.refuses(arch) && row.names().any(|each| each == name))
}

fn features(arch: Arch) -> &'static [Row] {
    if arch.is_mips() { processor::MIPS_FEATURES } else { processor::X86_FEATURES }
}

/// Whether a part of a triple after its architecture names a system or an ABI that irc lacks. It may end in a version.
pub fn refuses_system(part: &str) -> bool {
    let refused = module::SYSTEMS.iter().filter(|row| row.verdict == Verdict::Refused);
    refused.flat_map(Row::names).any(|name| part.starts_with(name))
}

/// Whether `name` is a feature of `arch`.
pub fn is_feature(arch: Arch, name: &str) -> bool {
    features(arch).iter().flat_map(Row::names).any(|known| known == name)
}

/// Refuses the flags that ask for something unknown or not built.
pub fn check_options(arch: Arch, options: &Options) -> Result<(), Diagnostic> {
    let error = |message: String| Diagnostic::new(Severity::Error, message);
    if let Some(abi) = options.abi.as_deref().filter(|&abi| !abi.is_empty() && (abi != "o32" || !arch.is_mips())) {
        return Err(error(format!("cannot compile for the ABI `{abi}`")).note("the only one to choose is o32, on MIPS"));
    }
    if options.object && options.dialect.is_simulator() {
        return Err(error(format!(
            "the simulators read assembly, so -dialect={} makes no object file",
            options.dialect.name()
        )));
    }
    for (name, on) in options.features.iter().map(|entry| signed(entry)) {
        if let Some(row) = refusal(features(arch), arch, name).filter(|_| on) {
            return Err(error(format!("cannot compile for the feature `+{name}`")).note(row.reason));
        }
        if !is_feature(arch, name) {
            let used = features(arch).iter().filter(|row| row.verdict == Verdict::Honoured).flat_map(Row::names);
            let (family, used) = (if arch.is_mips() { "MIPS" } else { "x86" }, used.collect::<Vec<_>>().join(", "));
            let note = format!("those that change the code are {used}");
            return Err(error(format!("unknown {family} feature `{name}`")).note(note));
        }
    }
    Ok(())
}

/// Refuses the first thing outside the bodies that asks for what is not built.
pub fn check_module(arch: Arch, options: &Options, module: &Module, wishes: &[Wish]) -> Result<(), Diagnostic> {
    check_flags(arch, module)?;
    for wish in wishes {
        if let Some((name, row)) = refused_attribute(arch, module, wish.attrs) {
            return Err(wish.refuse(format_args!("the attribute `{name}`")).note(row.reason));
        }
        if let Some((cpu, row)) = wish.cpu.and_then(|cpu| Some((cpu, refusal(processor::MIPS_CPUS, arch, cpu)?))) {
            return Err(wish.refuse(format_args!("for the processor `{cpu}`")).note(row.reason));
        }
        // The last mention decides, and the flags come last.
        let all = || wish.features().chain(options.features.iter().map(|entry| signed(entry)));
        let stays_on = |name: &str| all().filter(|&(other, _)| other == name).last().is_some_and(|(_, on)| on);
        for (name, _) in wish.features().filter(|&(_, on)| on) {
            if let Some(row) = refusal(features(arch), arch, name).filter(|_| stays_on(name)) {
                return Err(wish.refuse(format_args!("for the feature `+{name}`")).note(row.reason));
            }
        }
    }
    check_metadata(arch, module)
}

fn check_flags(arch: Arch, module: &Module) -> Result<(), Diagnostic> {
    for row in module::FLAGS.iter().filter(|row| row.refuses(arch)) {
        for name in row.names().map(|name| name.trim_matches('"').replace('~', " ")) {
            let Some((value, span)) = module.flag(&name) else { continue };
            let asks = match *value {
                Metadata::String(text) => row.unless.map(str::as_bytes) != Some(module.symbols.get(text)),
                // Zig writes its text as an array.
                Metadata::Const(value) if let Constant::Bytes(text) = module.constants.get(value) => {
                    row.unless.map(str::as_bytes) != Some(text)
                }
                _ => module.flag_number(&name) != Some(0),
            };
            if asks {
                return Err(
                    Diagnostic::error(span, format!("cannot compile the module flag \"{name}\"")).note(row.reason)
                );
            }
        }
    }
    Ok(())
}

fn check_metadata(arch: Arch, module: &Module) -> Result<(), Diagnostic> {
    for row in attributes::METADATA.iter().filter(|row| row.refuses(arch)) {
        for name in row.names() {
            let Some(kind) = module.symbols.find(name.trim_start_matches('!').as_bytes()) else { continue };
            let mut defined =
                module.order.iter().map(|&id| module.global(id)).filter(|global| !global.is_declaration());
            if let Some(global) = defined.find(|global| global.attachments.iter().any(|each| each.kind == kind)) {
                return Err(Diagnostic::error(global.span, format!("cannot compile `{name}`")).note(row.reason));
            }
        }
    }
    Ok(())
}

fn refused_attribute(arch: Arch, module: &Module, attrs: AttrSet) -> Option<(String, &'static Row)> {
    module.attrs(attrs).find_map(|attribute| {
        let (name, value) = match attribute {
            Attribute::String(key, value) => (format!("\"{}\"", module.symbols.get(key).escape_ascii()), value),
            _ => (attribute.kind()?.name().to_owned(), None),
        };
        let value = value.map(|value| module.symbols.get(value));
        let asks = |row: &&Row| row.unless.is_none_or(|harmless| value != Some(harmless.as_bytes()));
        refusal(attributes::FUNCTIONS, arch, &name).filter(asks).map(|row| (name, row))
    })
}

/// Refuses a call whose callee keeps no register, the one refused attribute that a caller would have to obey.
pub fn check_calls(arch: Arch, module: &Module, function: &Function) -> Result<(), Diagnostic> {
    const KEY: &str = "no_callee_saved_registers";
    if arch.is_mips() || module.symbols.find(KEY.as_bytes()).is_none() {
        return Ok(());
    }
    let says = |attrs: AttrSet| module.attr_string(attrs, KEY).is_some();
    let mut calls = function.all_insts().filter_map(|inst| Some((inst, function[inst].op.call()?)));
    let callee = |inst| function.callee(inst).and_then(|id| module.global(id).signature());
    match calls
        .find(|&(inst, call)| says(function.calls[call].fn_attrs) || callee(inst).is_some_and(|own| says(own.fn_attrs)))
    {
        Some((inst, _)) => {
            Err(Diagnostic::error(function[inst].span, format!("cannot compile a call with the attribute `\"{KEY}\"`")))
        }
        None => Ok(()),
    }
}
