//! What the vectoriser may assume of a function's processor.

use super::features::{Features, Level};
use crate::ir::{AttrSet, Module};
use crate::opt::VectorUnit;
use crate::target::Arch;
use crate::target::wish::signed;

/// The vector registers of a function with these attributes, if the module's triple names an x86 and it has SSE2.
pub fn vector_unit(module: &Module, attrs: AttrSet) -> Option<VectorUnit> {
    let arch = Arch::of_triple(str::from_utf8(module.symbols.get(module.triple?.0)).ok()?)?;
    let is_64_bit = Some(arch).filter(|arch| !arch.is_mips() && module.types.layout().specified)? == Arch::X86_64;
    let text = |key| str::from_utf8(module.attr_string(attrs, key)?).ok();
    let named = text("target-cpu").and_then(|cpu| Features::of(cpu, is_64_bit));
    let mut features = named.or_else(|| Features::of("generic", is_64_bit))?;
    text("target-features").unwrap_or_default().split(',').map(signed).for_each(|(name, on)| features.set(name, on));
    let has_avx2 = features.level() >= Level::Avx2;
    (features.has_sse2() && text("use-soft-float") != Some("true")).then(|| VectorUnit {
        bits: if has_avx2 && text("prefer-vector-width") != Some("128") { 256 } else { 128 },
        registers: if is_64_bit { 16 } else { 8 },
        has_sse41: features.level() >= Level::Sse41,
        has_avx2,
    })
}
