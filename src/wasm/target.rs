//! What translation must know about the machine.

use std::str::FromStr;

use crate::ir::{DataLayout, Type};

/// A target triple that irc compiles for.
#[derive(Clone)]
pub struct Target {
    pub(super) triple: String,
    pub(super) layout_text: &'static str,
    pub(super) layout: DataLayout,
    /// The integer as wide as a pointer.
    pub(super) size_type: Type,
    /// The hardware's quiet NaNs are WebAssembly's signalling ones.
    pub(super) legacy_nans: bool,
    /// A float result passes through x87, which quiets a signalling NaN.
    pub(super) returns_in_x87: bool,
    /// The `"target-features"` of each function. x87 arithmetic would round twice, and GNU as takes no odd
    /// float register on MIPS.
    pub(super) features: Option<&'static str>,
    /// LLVM compiles `musttail`.
    pub(super) has_tail_calls: bool,
}

impl FromStr for Target {
    type Err = String;

    fn from_str(triple: &str) -> Result<Target, String> {
        let layout_text =
            DataLayout::text_for_triple(triple).ok_or("the architecture must be mips, mipsel, i686 or x86_64")?;
        let layout = DataLayout::parse(layout_text)?;
        let size_type = Type::int(layout.pointer_bits(0));
        let mips = triple.starts_with("mips");
        let returns_in_x87 = !mips && size_type == Type::I32;
        Ok(Target {
            triple: triple.to_owned(),
            layout_text,
            layout,
            size_type,
            legacy_nans: mips,
            returns_in_x87,
            features: if mips { Some("+fpxx,+nooddspreg") } else { returns_in_x87.then_some("+sse2") },
            has_tail_calls: !mips,
        })
    }
}
