//! x86 with SSE2, in 32 and 64 bits, with the System V ABIs.

mod abi;
mod asm;
mod registers;
mod style;
