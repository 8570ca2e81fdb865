//! The facts that rules ask the [`Folder`] for. Each answer is noted, so that a fold can be explained and proved.

use super::{Fact, Folder};
use crate::analysis::KnownBits;
use crate::ir::{ApInt, Value};

impl Folder<'_, '_> {
    fn rely_on(&self, value: Value, fact: impl FnOnce() -> Fact) {
        if let Some(trace) = &self.trace {
            trace.borrow_mut().facts.push((value, fact()));
        }
    }

    pub fn known_bits(&self, value: Value) -> KnownBits {
        let bits = self.facts().known_bits(value);
        self.rely_on(value, || Fact::Bits(bits.clone()));
        bits
    }

    pub fn sign_bits(&self, value: Value) -> u32 {
        let count = self.facts().sign_bits(value);
        self.rely_on(value, || Fact::SignBits(count));
        count
    }

    /// Whether `value` is neither undef nor poison, so that it can be used twice, or where it was not.
    pub fn is_well_defined(&self, value: Value) -> bool {
        let defined = self.facts().is_well_defined(value);
        if defined {
            self.rely_on(value, || Fact::WellDefined);
        }
        defined
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.known_bits(value).is_non_negative()
    }

    /// The least width, maybe 0, that holds `value` as a signed or an unsigned number.
    pub fn needed_bits(&self, value: Value, signed: bool) -> u32 {
        self.width(value) - if signed { self.sign_bits(value) - 1 } else { self.known_bits(value).leading_zeros() }
    }

    /// The least and the greatest that `value` can be, as a signed or an unsigned number.
    pub fn bounds(&self, value: Value, signed: bool) -> (ApInt, ApInt) {
        let bits = self.known_bits(value);
        if !signed || bits.mask().is_negative() {
            return (bits.ones.clone(), bits.max());
        }
        let copies = ApInt::high_bits(bits.width(), self.sign_bits(value));
        (bits.ones.or(&copies), bits.max().and(&copies.not()))
    }
}
