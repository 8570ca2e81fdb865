//! MIPS32 with the O32 ABI, in both byte orders.

mod abi;
mod registers;
mod style;
