//! Appending assembly to a buffer, without the cost of `core::fmt`.

use crate::ir::Align;

/// Chainable pushes onto a byte buffer.
pub trait Text {
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self;

    fn number(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(value))
    }

    /// `+offset` or `-offset`, or nothing for zero.
    fn offset(&mut self, offset: i64) -> &mut Self {
        match offset {
            0 => self,
            1.. => self.put("+").number(offset),
            _ => self.number(offset),
        }
    }

    /// A string literal for GNU as.
    fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.put("\"");
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => self.put([b'\\', byte]),
                b'\n' => self.put("\\n"),
                b' '..=b'~' => self.put([byte]),
                _ => self.put([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
            };
        }
        self.put("\"")
    }

    /// A `.p2align` line, unless any address will do.
    fn align(&mut self, align: Align) -> &mut Self {
        if align == Align::ONE { self } else { self.put("\t.p2align\t").number(align.log2()).put("\n") }
    }
}

impl Text for Vec<u8> {
    #[inline]
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.extend_from_slice(text.as_ref());
        self
    }
}
