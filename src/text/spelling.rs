//! What the lexer and the printer must agree on.

/// Whether `byte` may be in a name that has no quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    // Without branches, so that a loop over a long name is vectorised.
    let within = |byte: u8, low: u8, high: u8| byte.wrapping_sub(low) <= high - low;
    within(byte | 0x20, b'a', b'z')
        | within(byte, b'0', b'9')
        | within(byte, b'-', b'.')
        | (byte == b'_')
        | (byte == b'$')
}
