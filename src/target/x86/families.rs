//! The lists of variants that many rows of the table share, each from one opcode.

use super::table::Size::{self, *};
use super::variant::*;

pub const BINARY: &[Operand] = &[V, H, W];
pub const BINARY_IMMEDIATE: &[Operand] = &[V, H, W, I];
pub const UNARY: &[Operand] = &[V, W];
pub const UNARY_IMMEDIATE: &[Operand] = &[V, W, I];
pub const SINGLE: &[Operand] = &[V, H, w(4)];
pub const DOUBLE: &[Operand] = &[V, H, w(8)];
pub const SINGLE_IMMEDIATE: &[Operand] = &[V, H, w(4), I];
pub const DOUBLE_IMMEDIATE: &[Operand] = &[V, H, w(8), I];

/// The sizes of integer lanes.
pub const LANES: [Size; 4] = [Byte, Word, Dword, Quad];

const P66: u32 = 0x66_0000;
const PF2: u32 = 0xf2_0000;
const PF3: u32 = 0xf3_0000;

/// `ps` and `pd`, where the prefix tells them apart.
pub const fn packed(opcode: u32, operands: &'static [Operand]) -> [Variant; 2] {
    [op(opcode, operands).sized(Singles), op(P66 | opcode, operands).sized(Doubles)]
}

/// `ps` and `pd`, with a code each.
pub const fn paired([singles, doubles]: [u32; 2], operands: &'static [Operand]) -> [Variant; 2] {
    [op(singles, operands).sized(Singles), op(doubles, operands).sized(Doubles)]
}

/// `ss`, `sd`, `ps` and `pd`, given the operands of the first three.
pub const fn floats(opcode: u32, [single, double, whole]: [&'static [Operand]; 3]) -> [Variant; 4] {
    let [singles, doubles] = packed(opcode, whole);
    let scalars = [op(PF3 | opcode, single).sized(Single), op(PF2 | opcode, double).sized(Double)];
    [scalars[0].only(NARROW), scalars[1].only(NARROW), singles, doubles]
}

pub const fn arithmetic(opcode: u32) -> [Variant; 4] {
    floats(opcode, [SINGLE, DOUBLE, BINARY])
}

/// `ss` and `ps` of one source.
pub const fn estimate(opcode: u32) -> [Variant; 2] {
    [op(PF3 | opcode, SINGLE).sized(Single).only(NARROW), op(opcode, UNARY).sized(Singles)]
}

/// `ss` and `sd` that only set the flags.
pub const fn comparison(opcode: u32) -> [Variant; 2] {
    let [single, double] = [op(opcode, const { &[V, w(4)] }), op(P66 | opcode, const { &[V, w(8)] })];
    [single.sized(Single).only(NARROW), double.sized(Double).only(NARROW)]
}

/// A load, and with the next opcode a store, of `ps` and of `pd`.
pub const fn moves(opcode: u32) -> [Variant; 4] {
    let (loads, stores) = (packed(opcode, UNARY), packed(opcode + 1, &[W, V]));
    [loads[0], stores[0], loads[1], stores[1]]
}

/// `ps` and `pd` at `opcode`, then `ss` and `sd` at the next.
pub const fn fused(opcode: u32) -> [Variant; 4] {
    let whole = op(P66 | opcode, &[V, TIED, H, W]).only(VEX);
    let single = op(P66 | (opcode + 1), const { &[V, TIED, H, w(4)] }).only(Traits::XMM);
    let double = Variant { operands: const { &[V, TIED, H, w(8)] }, ..single };
    [whole.sized(Singles), whole.sized(Doubles).w1(), single.sized(Single), double.sized(Double).w1()]
}

/// A variant for each of the lanes from the one with the index `first` up, with an opcode each.
pub const fn lanes<const N: usize>(first: usize, opcodes: [u32; N], operands: &'static [Operand]) -> [Variant; N] {
    let (mut variants, mut index) = ([op(0, operands); N], 0);
    while index < N {
        variants[index] = op(P66 | opcodes[index], operands).sized(LANES[first + index]);
        index += 1;
    }
    variants
}

/// Words, dwords and qwords, shifted by an immediate with `digit`, or by a register from `opcode` on.
pub const fn shifts(digit: u8, opcode: u32) -> [Variant; 6] {
    let fixed = lanes(1, [0x0f71, 0x0f72, 0x0f73], &[H, U, I]);
    let varied = lanes(1, [opcode, opcode + 1, opcode + 2], const { &[V, H, w(16)] });
    [fixed[0].digit(digit), varied[0], fixed[1].digit(digit), varied[1], fixed[2].digit(digit), varied[2]]
}

/// Bytes extended to words, to dwords and to qwords, from `opcode` on.
pub const fn from_bytes(opcode: u32) -> [Variant; 3] {
    let [words, dwords] = from_words(opcode);
    [words.sized(Word), dwords.sized(Dword), op(P66 | (opcode + 2), const { &[V, part(2)] }).sized(Quad)]
}

pub const fn from_words(opcode: u32) -> [Variant; 2] {
    let [dwords, qwords] = [op(P66 | opcode, const { &[V, part(8)] }), op(P66 | (opcode + 1), const { &[V, part(4)] })];
    [dwords.sized(Dword), qwords.sized(Quad)]
}

/// Lanes of 32 and of 64 bits, with these suffixes, that the `W` bit tells apart.
pub const fn by_w(code: u32, sizes: [Size; 2], operands: [&'static [Operand]; 2]) -> [Variant; 2] {
    [op(code, operands[0]).sized(sizes[0]).only(VEX), op(code, operands[1]).sized(sizes[1]).only(VEX).w1()]
}

pub const INTS: [Size; 2] = [Dword, Quad];
pub const FLOATS: [Size; 2] = [Singles, Doubles];
pub const BY_DWORDS: [&[Operand]; 2] = [&[V, gathered(4, Class::Vector), H], &[V, gathered(8, Class::Xmm), H]];
pub const BY_QWORDS: [&[Operand]; 2] = [&[VX, gathered(4, Class::Vector), HX], &[V, gathered(8, Class::Vector), H]];

/// A scalar float from an integer of either size.
pub const fn from_integer(code: u32) -> [Variant; 2] {
    let [long, quad] = [op(code, const { &[V, H, e(Long, 4)] }), op(code, const { &[V, H, e(Quad, 8)] })];
    [long.int(Long).only(NARROW), quad.int(Quad).only(NARROW)]
}

pub const FROM_SINGLE: [&[Operand]; 2] = [&[g(Long), w(4)], &[g(Quad), w(4)]];
pub const FROM_DOUBLE: [&[Operand]; 2] = [&[g(Long), w(8)], &[g(Quad), w(8)]];

pub const fn to_integer(code: u32, [long, quad]: [&'static [Operand]; 2]) -> [Variant; 2] {
    [op(code, long).only(NARROW), op(code, quad).only(NARROW).w1()]
}

/// Two `pd` in, and half as many bytes out. With VEX a source in memory would need a suffix for its size.
pub const fn narrowing(code: u32) -> [Variant; 2] {
    [op(code, UNARY).only(LEGACY), op(code, &[VX, U]).only(VEX)]
}

/// A blend by signs: without VEX they are those of `xmm0`.
pub const fn blend_by_signs(size: Size, legacy: u32, vex: u32) -> [Variant; 2] {
    [op(P66 | legacy, &[V, H, W, XMM0]).sized(size).only(LEGACY), op(P66 | vex, &[V, H, W, L]).sized(size).only(VEX)]
}

pub const G_B_E: [&[Operand]; 2] = [&[g(Long), b(Long), e(Long, 4)], &[g(Quad), b(Quad), e(Quad, 8)]];
pub const G_E_B: [&[Operand]; 2] = [&[g(Long), e(Long, 4), b(Long)], &[g(Quad), e(Quad, 8), b(Quad)]];
pub const G_E_I: [&[Operand]; 2] = [&[g(Long), e(Long, 4), I], &[g(Quad), e(Quad, 8), I]];
pub const B_E: [&[Operand]; 2] = [&[b(Long), e(Long, 4)], &[b(Quad), e(Quad, 8)]];

/// An instruction of BMI or BMI2, at both sizes.
pub const fn general(code: u32, digit: u8, [long, quad]: [&'static [Operand]; 2]) -> [Variant; 2] {
    let variant = op(code, long).digit(digit).only(LEGACY).with(Traits::GENERAL);
    [variant.int(Long), Variant { operands: quad, ..variant }.int(Quad)]
}

/// `rdrand` or `rdseed`, into a register of each size.
pub const fn random(digit: u8) -> [Variant; 3] {
    let long = op(0x0fc7, const { &[e(Long, 0)] }).digit(digit).only(LEGACY);
    let word = Variant { prefix: 0x66, operands: const { &[e(Word, 0)] }, ..long };
    [word, long, Variant { operands: const { &[e(Quad, 0)] }, ..long }.w1()]
}

/// A transformation of bytes by a matrix, whose `W` bit is set only with VEX.
pub const fn affine(code: u32) -> [Variant; 2] {
    let variant = op(code, BINARY_IMMEDIATE).sized(Byte);
    [variant.only(LEGACY), variant.only(VEX).w1()]
}

/// Both lists.
pub const fn join<const A: usize, const B: usize, const N: usize>(a: [Variant; A], b: [Variant; B]) -> [Variant; N] {
    let (mut variants, mut index) = ([a[0]; N], 0);
    while index < A + B {
        variants[index] = if index < A { a[index] } else { b[index - A] };
        index += 1;
    }
    variants
}
