//! The flags in `!llvm.module.flags`. Each is a tuple of a merging behaviour, a key and a value.

use super::{Metadata, Module};
use crate::diagnostic::Span;

impl Module {
    /// The value of the flag called `name`, and the place of the list that holds it.
    pub fn flag(&self, name: &str) -> Option<(&Metadata, Span)> {
        let (list, key) = (self.symbols.find(b"llvm.module.flags")?, self.symbols.find(name.as_bytes())?);
        let lists = self.named_metadata.iter().filter(|named| named.name == list);
        let mut flags = lists.flat_map(|named| named.nodes.iter().map(|flag| (flag, named.span)));
        flags.find_map(|(flag, span)| match &*self.node(flag)?.fields {
            [_, (_, Metadata::String(name)), (_, value)] if *name == key => Some((value, span)),
            _ => None,
        })
    }

    /// The value of the flag called `name`, if that is an integer.
    pub fn flag_number(&self, name: &str) -> Option<u64> {
        let (&Metadata::Const(value), _) = self.flag(name)? else { return None };
        self.constants.as_int(value)?.to_u64()
    }
}
