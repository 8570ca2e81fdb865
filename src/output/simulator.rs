//! A module's variables for SPIM and MARS, which have one data segment and no linker.
//!
//! SPIM loads only 64 KB of data by default, but lets the heap grow further. When the variables would not fit, those
//! that start as zeros get addresses past the rest, and the start stub grows the heap over them.

use super::gnu::{Writer, print_data};
use crate::codegen::data::{extent, lower};
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, Const, GlobalId, GlobalKind, Module};
use crate::machine::globals::{is_blank, is_external, is_special};
use crate::machine::{Address, Base, Data, Item, Symbols, Text};

/// Where both simulators start to put data.
pub const DATA_START: u64 = 0x1001_0000;

/// The variables stay together up to this size, which leaves room for jump tables and the library's own.
const ROOMY: u64 = 48 << 10;

/// More than the library's variables and tables take.
const LIBRARY_DATA: u64 = 9 << 10;

/// An address that a simulator's assembler cannot put in data, so that the start stub stores it.
pub struct Patch {
    /// The variable and the offset in it.
    pub at: (GlobalId, u64),
    pub address: Address,
}

/// The data of the variable `id`, with zeros in place of each address that needs a patch.
fn without_patches(data: &Data, id: GlobalId, patches: &mut Vec<Patch>) -> Data {
    let mut plain = Data::new(false);
    for item in data.items() {
        match item {
            Item::Zeros(count) => plain.zeros(count),
            Item::Numbers(size, bytes) => plain.numbers(size, bytes),
            Item::Text(text) => plain.text(text),
            Item::Address(address)
                if address.offset == 0 && address.base == Base::Zero && plain.size().is_multiple_of(4) =>
            {
                plain.address(address)
            }
            Item::Address(address) => {
                patches.push(Patch { at: (id, plain.size()), address });
                plain.zeros(address.size.into())
            }
            Item::Distance(..) | Item::Label(_) => unreachable!("a variable has no labels"),
        };
    }
    plain
}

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
        let (mut image, mut out, mut data) = (Image::default(), Writer::new(module, symbols), Data::new(false));
        for (id, value, size, align) in variables {
            // Words are printed wherever their offset allows, and the assemblers would pad before an unaligned one.
            let align = align.max(Align::from_log2(2));
            if crowded && is_blank(&module.constants, value) {
                image.deferred.push((id, size, align));
                continue;
            }
            out.text(if image.placed == 0 { "\n\t.data\n" } else { "" });
            out.text("\t.align\t").int(align.log2()).text("\n").define(id);
            lower(module, symbols, id, value, data.clear())?;
            print_data(&without_patches(&data, id, &mut image.patches), &mut out);
            // A label with nothing after it would move with the next alignment.
            out.text(if size == 0 { "\t.space\t1\n" } else { "" });
            image.placed += align.round_up(size.max(1)) + align.bytes() - 4;
        }
        Ok(Image { text: out.out, ..image })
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
            out.put(format!("\t.data\t{address:#x}\n")).put(symbols.name(id)).put(":\n");
            address += size;
        }
        out.put(format!("\t.data\t{DATA_START:#x}\n"));
        Some(address.next_multiple_of(8))
    }
}
