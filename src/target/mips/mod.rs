//! MIPS32 with the O32 ABI, in both byte orders.

mod abi;
mod asm;
mod registers;
mod style;
