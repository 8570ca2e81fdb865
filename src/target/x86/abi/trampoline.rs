//! The code of a trampoline. Front ends leave only the room that LLVM's takes: 10 bytes on i686, and 23 on x86-64.

use super::*;

const MOVE_IMMEDIATE: u8 = 0xb8;

/// Code that puts the `nest` value in `chain`, and goes on to the function with its `arguments`.
pub fn code(word: Ty, chain: Reg, arguments: RegSet) -> Option<Vec<Piece>> {
    use Piece::*;
    if word == Ty::I32 {
        // movl $chain, %reg; jmp function
        return Some(vec![Byte(MOVE_IMMEDIATE + chain.0), Chain, Byte(0xe9), Distance]);
    }
    // movabsq $function, %scratch; movabsq $chain, %reg; jmpq *%scratch
    let scratch = [R11, R10].into_iter().find(|&reg| reg != chain && !arguments.contains(reg))?;
    let load = |reg: Reg, value: Piece| [Byte(0x48 | reg.0 >> 3), Byte(MOVE_IMMEDIATE + reg.0 % 8), value];
    Some([load(scratch, Function), load(chain, Chain), [Byte(0x49), Byte(0xff), Byte(0xe0 + scratch.0 % 8)]].concat())
}
