//! The processors, and the choice among them.

mod mips;
mod x86;
