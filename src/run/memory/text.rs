//! C strings, and other searches that stop at the first byte that decides them.

use super::{Intent, Memory};
use crate::run::fault::{Fault, Flow};
use crate::run::value::Slot;

impl Memory {
    /// The byte `index` past `text`, which must be known.
    #[inline]
    pub fn byte(&self, text: Slot, index: u64) -> Flow<u8> {
        let address = self.locate(text.plus(index), 1, 1, Intent::Read)?.start;
        if self.cells.unknown[address] != 0 {
            return Fault::unknown(&format!("byte {index} of a string"), self.explain_unknown(address)).into();
        }
        Ok(self.cells.bytes[address])
    }

    /// The index of the first of `limit` bytes at `text` that passes `test`, or else `limit`.
    pub fn find(&self, text: Slot, limit: u64, test: impl Fn(u8) -> bool) -> Flow<u64> {
        for index in 0..limit {
            if test(self.byte(text, index).map_err(|halt| self.explain_unended(halt, text, index))?) {
                return Ok(index);
            }
        }
        Ok(limit)
    }

    /// The C string at `text` without its zero, or its first `limit` bytes.
    pub fn bounded_string(&self, text: Slot, limit: u64) -> Flow<&[u8]> {
        self.raw_bytes(text, self.find(text, limit, |byte| byte == 0)?)
    }

    pub fn string(&self, text: Slot) -> Flow<&[u8]> {
        self.bounded_string(text, u64::MAX)
    }

    /// Writes `text` and a zero.
    pub fn write_string(&mut self, to: Slot, text: &[u8]) -> Flow<()> {
        self.write_bytes(to, &[text, &[0]].concat())
    }
}
