//! The largest things that irc reads. Each is set above anything real, and input past one is refused at once.

/// Brackets open at once, and types inside one another. Later stages may recurse this deep.
pub const NESTING: u32 = 256;

/// Bits in an integer type. This is LLVM's own limit.
pub const INTEGER_BITS: u32 = 1 << 23;

/// Bits past which an integer constant is *wide*: it can take far more memory than its text.
pub const WIDE_BITS: u32 = 1 << 12;

/// Bytes in all the wide constants of one function, or of all that is outside functions.
pub const WIDE_BYTES: u64 = 1 << 26;

/// Digits in a decimal integer, whose reading takes quadratic time.
pub const INTEGER_DIGITS: usize = 100_000;

/// Digits in a float that must be rounded to its type. No format needs more to state any of its values exactly.
pub const FLOAT_DIGITS: usize = 20_000;

/// Lanes in a vector.
pub const VECTOR_LANES: u64 = 1 << 24;

/// Distinct array, struct and function types in a module.
pub const TYPES: usize = 1 << 19;

/// Bytes in a global variable. One that starts as zero costs nothing, however large.
pub const VARIABLE_BYTES: u64 = 1 << 56;

/// Attributes in one list or group, each of which is looked at wherever that is used.
pub const ATTRIBUTES: usize = 1 << 10;

/// The greatest alignment, in bytes. This is LLVM's own limit.
pub const ALIGNMENT: u64 = 1 << 32;

/// Errors reported for one function, or for all that is outside functions.
pub const ERRORS: usize = 20;
