//! Soft float and wide division, written in IR, for the targets whose libgcc lacks them.
//!
//! Each routine has libgcc's name with `__irc_` in place of `__`, and takes and returns floats as integers of the same
//! width. The prefix keeps it from capturing a call that expects libgcc's routine, with floats in float registers.
//! The exact functions of the C library are named in the same way, as in `__irc_sqrtdf2` and `__irc_fmatf4`.
//! Results follow the rounding mode, where the target has one, and raise no exception flags.
//!
//! Each algorithm is one template, which [`catalog`] binds to formats and [`template`] expands.

mod catalog;
mod template;

use std::collections::BTreeSet;

/// What the name of every routine starts with.
pub const PREFIX: &str = "__irc_";

/// A module that defines `names` and what they call, as weak hidden functions in comdats. It leaves out those that
/// are `defined` already, and any name that is no routine's.
pub fn source<'a>(names: impl IntoIterator<Item = &'a str>, defined: impl Fn(&str) -> bool) -> String {
    let catalog = catalog::routines();
    let mut pending: BTreeSet<String> = names.into_iter().map(str::to_owned).collect();
    let (mut seen, mut text) = (BTreeSet::new(), String::new());
    while let Some(name) = pending.pop_first() {
        let Some(routine) = catalog.get(&name).filter(|_| seen.insert(name.clone())) else { continue };
        let definition = routine.expand(&name);
        if defined(&name) {
            let header = definition.lines().next().and_then(|line| line.strip_prefix("define weak hidden"));
            let header = header.and_then(|header| header.strip_suffix(" comdat {"));
            text += &format!("declare{}\n", header.expect("a template starts with its header"));
        } else {
            pending.extend(callees(&definition).map(str::to_owned));
            text += &format!("${name} = comdat any\n{definition}");
        }
    }
    let widths = [16, 32, 64, 80, 128, 256].into_iter().filter(|bits| text.contains(&format!("@llvm.ctlz.i{bits}(")));
    let counts = widths.map(|bits| format!("declare i{bits} @llvm.ctlz.i{bits}(i{bits}, i1)\n"));
    let mode = text.contains("@llvm.get.rounding(").then(|| "declare i32 @llvm.get.rounding()\n".to_owned());
    counts.chain(mode).collect::<String>() + &text
}

fn callees(definition: &str) -> impl Iterator<Item = &str> {
    definition.split('@').skip(1).filter_map(|rest| Some(rest.split_once('(')?.0))
}
