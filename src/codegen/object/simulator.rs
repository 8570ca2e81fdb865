//! A module's variables for SPIM and MARS, which have one data segment and no linker.
//!
//! SPIM loads only 64 KB of data by default, but lets the heap grow further. When the variables would not fit, those
//! that start as zeros get addresses past the rest, and the start stub grows the heap over them.

use super::address::Place;
use super::data::{Data, Patch};
use super::module::{extent, routines};
use super::sections::{base_global, is_blank, is_special};
use super::symbols::is_external;
use super::{Symbols, Text};
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, Const, GlobalId, GlobalKind, Module};

/// Where both simulators start to put data.
pub const DATA_START: u64 = 0x1001_0000;

/// The variables stay together up to this size, which leaves room for jump tables and the library's own.
const ROOMY: u64 = 48 << 10;

/// More than the library's variables and tables take.
const LIBRARY_DATA: u64 = 8 << 10;

/// The variables of a module, laid out.
#[derive(Default)]
pub struct Image {
    /// The directives for those that the assembler places.
    pub text: Vec<u8>,
    pub patches: Vec<Patch>,
    /// At least the bytes that `text` fills.
    placed: u64,
    /// Those that go where the heap starts.
    deferred: Vec<(GlobalId, u64, Align)>,
}

impl Image {
    pub fn new(module: &Module, symbols: &Symbols) -> Result<Image, Diagnostic> {
        let mut variables: Vec<(GlobalId, Const, u64, Align)> = Vec::new();
        for &id in &module.order {
            let global = module.global(id);
            match &global.kind {
                _ if is_external(global) || is_special(module, global) => {}
                GlobalKind::Variable(variable) => {
                    let (size, align) = extent(module, symbols, global)?;
                    variables.push((id, variable.initializer.expect("a definition has an initialiser"), size, align));
                }
                GlobalKind::IFunc(_) => return Err(Diagnostic::error(global.span, "the simulators have no `ifunc`")),
                GlobalKind::Function(_) | GlobalKind::Alias(_) => {}
            }
        }
        let crowded = variables.iter().map(|variable| variable.2).sum::<u64>() > ROOMY;
        let mut image = Image::default();
        for (id, value, size, align) in variables {
            // Words are printed wherever their offset allows, and the assemblers would pad before an unaligned one.
            let align = align.max(Align::from_log2(2));
            if crowded && is_blank(&module.constants, value) {
                image.deferred.push((id, size, align));
                continue;
            }
            image.text.put(if image.placed == 0 { "\n\t.data\n" } else { "" });
            symbols.define(id, image.text.put("\t.align\t").number(align.log2()).put("\n"));
            image.patches.extend(Data::new(module, symbols, id, &mut image.text).write(value)?);
            // A label with nothing after it would move with the next alignment.
            image.text.put(if size == 0 { "\t.space\t1\n" } else { "" });
            image.placed += align.round_up(size.max(1)) + align.bytes() - 4;
        }
        Ok(image)
    }

    /// At least the bytes of data that the assembler places. Every function must have been printed.
    pub fn placed_bytes(&self, symbols: &Symbols) -> u64 {
        self.placed + symbols.constant_bytes() + LIBRARY_DATA
    }

    /// Writes the labels of the deferred variables, if there are any, and returns the address past them.
    pub fn write_deferred(&self, symbols: &Symbols, out: &mut Vec<u8>) -> Option<u64> {
        self.deferred.first()?;
        let mut address = DATA_START + self.placed_bytes(symbols);
        for &(id, size, align) in &self.deferred {
            address = align.round_up(address);
            symbols.define(id, out.put(format!("\t.data\t{address:#x}\n")));
            address += size;
        }
        out.put(format!("\t.data\t{DATA_START:#x}\n"));
        Some(address.next_multiple_of(8))
    }
}

/// The functions that `list`, which is `llvm.global_ctors` or `llvm.global_dtors`, names, by rising priority.
pub fn listed_functions(module: &Module, list: &str) -> Vec<GlobalId> {
    routines(module, list).iter().filter_map(|routine| base_global(&module.constants, routine.function)).collect()
}

/// The global that each alias is another name for. The simulators cannot define one label by another.
pub(super) fn aliases(module: &Module, symbols: &Symbols) -> Result<Vec<(GlobalId, GlobalId)>, Diagnostic> {
    let resolve = |&id: &GlobalId| {
        let global = module.global(id);
        let GlobalKind::Alias(target) = global.kind else { return None };
        Some(super::module::alias_target(module, symbols, global, target).and_then(|found| match found {
            (Place::Global(target), 0) => Ok((id, target)),
            _ => Err(Diagnostic::error(global.span, "the simulators cannot give an alias an offset")),
        }))
    };
    module.order.iter().filter_map(resolve).collect()
}
