//! Once every symbol has its place, fills in the references that need no linker, and makes relocations of the rest.

use ::object::elf;

use super::format::Rule;
use super::object::{Object, Reference};
use super::symbols::Home;

/// Leaves only the references that become relocations, each with a listed symbol and no base.
pub fn relocate(object: &mut Object) {
    let (symbols, format) = (&mut object.symbols, &object.format);
    for id in object.sections.keys() {
        let mut references = std::mem::take(&mut object.sections[id].references);
        references.retain_mut(|Reference { offset, kind, target, base, addend }| {
            let (entry, here) = (symbols[*target], i64::from(*offset));
            let address = addend.wrapping_add_unsigned(entry.value);
            let is_fixed = entry.bind == elf::STB_LOCAL && entry.kind != elf::STT_GNU_IFUNC;
            let mut known = None;
            if let Some(base) = base.take().map(|base| symbols[base]) {
                if base.home == entry.home {
                    known = Some(address.wrapping_sub_unsigned(base.value));
                } else {
                    assert!(base.home == Home::Section(id), "a difference counts from its own section or its target's");
                    *addend = addend.wrapping_add(here).wrapping_sub_unsigned(base.value);
                }
            } else if is_fixed && kind.rule == Rule::Relative && entry.home == Home::Section(id) {
                known = Some(address - here);
            }
            if let (None, true, Rule::Address | Rule::Relative, Home::Section(home)) =
                (known, is_fixed, kind.rule, entry.home)
                && !object.sections[home].header.sh_flags.intersects(elf::SHF_MERGE | elf::SHF_TLS)
            {
                (*target, *addend) = (object.sections[home].symbol, addend.wrapping_add_unsigned(entry.value));
            }
            if let Some(value) = known.or((!format.has_addends).then_some(*addend)) {
                kind.field.fill(&mut object.sections[id].bytes[*offset as usize..], value, format.big_endian);
            }
            symbols[*target].is_listed |= known.is_none();
            if kind.rule == Rule::Thread && entry.home == Home::Undefined {
                symbols[*target].kind = elf::STT_TLS;
            }
            known.is_none()
        });
        object.sections[id].references = references;
    }
}
