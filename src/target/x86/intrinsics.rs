//! The `llvm.x86` intrinsics: which row of the table each is. Its arguments and results follow from the row's operands.

use super::config::X86;
use super::real::Vex;
use super::registers::{AX, CX, DX};
use super::table::Cond;
use super::table::Opcode::{self, *};
use super::table::Size::{self, Bare, Byte, Double, Doubles, Dword, Long, Quad, Single, Singles, Word};
use super::variant::{Class, Field, Operand, Variant};
use crate::codegen::lir::{NativeKind, Op, Ty, VectorOp};
use crate::codegen::{Held, Native, Reg};
use crate::ir::FloatPredicate::{self, Oeq, Oge, Ogt, Ole, Olt, Une};

/// How an intrinsic's arguments and results are its instruction's operands.
#[derive(Clone, Copy)]
pub enum Usage {
    /// The result, then the arguments in order.
    Value,
    /// The same, for the second variant of that size.
    Second,
    /// The same, with its two arguments the other way round.
    Swapped,
    /// Its one argument is both sources.
    Twice,
    /// Its first argument is the address of the last operand.
    Load,
    /// Its first argument is the address of the first operand, and it has no result.
    Store,
    /// Its last argument is the address in `%rdi`.
    StoreBytes,
    /// The registers of its arguments and of its results.
    Fixed(&'static [Reg], &'static [Reg]),
    /// It overwrites every vector register, in this encoding.
    Zeroing(Vex),
    /// Lanes to keep, base, indices, mask, scale.
    Gather,
    /// Its count is an integer, which need not be a constant.
    Shift(VectorOp),
    /// It gives whether this holds afterwards.
    Test(Cond),
    Compare(FloatPredicate),
    /// A comparison of strings, each maybe followed by its length.
    Text {
        has_lengths: bool,
        gives: Text,
    },
    Carry,
    /// It gives a number and whether that is valid.
    Random,
}

#[derive(Clone, Copy)]
pub enum Text {
    Index,
    Mask,
    Flag(Cond),
}

pub struct Entry {
    /// What follows `llvm.x86.`: for 128 bits, then maybe after a space for 256.
    names: &'static str,
    pub opcode: Opcode,
    pub size: Size,
    pub usage: Usage,
}

const fn used(names: &'static str, opcode: Opcode, size: Size, usage: Usage) -> Entry {
    Entry { names, opcode, size, usage }
}

const fn value(names: &'static str, opcode: Opcode, size: Size) -> Entry {
    used(names, opcode, size, Usage::Value)
}

const fn fixed(name: &'static str, opcode: Opcode, inputs: &'static [Reg], outputs: &'static [Reg]) -> Entry {
    used(name, opcode, Bare, Usage::Fixed(inputs, outputs))
}

const fn text(name: &'static str, opcode: Opcode, gives: Text) -> Entry {
    used(name, opcode, Bare, Usage::Text { has_lengths: matches!(opcode, Pcmpestri | Pcmpestrm), gives })
}

use Usage::{Carry, Compare, Gather, Load, Random, Second, Shift, Store, StoreBytes, Swapped, Twice, Zeroing};

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    fixed("sse2.pause", Pause, &[], &[]),
    fixed("sse.sfence", Sfence, &[], &[]),
    fixed("sse2.lfence", Lfence, &[], &[]),
    fixed("sse2.mfence", Mfence, &[], &[]),
    fixed("mmx.emms", Emms, &[], &[]),
    fixed("rdtsc", Rdtsc, &[], &[AX, DX]),
    fixed("rdtscp", Rdtscp, &[], &[AX, DX, CX]),
    fixed("rdpmc", Rdpmc, &[CX], &[AX, DX]),
    fixed("xgetbv", Xgetbv, &[CX], &[AX, DX]),
    fixed("sse3.monitor", Monitor, &[AX, CX, DX], &[]),
    fixed("sse3.mwait", Mwait, &[CX, AX], &[]),
    used("sse2.clflush", Clflush, Bare, Store),
    used("clflushopt", Clflushopt, Bare, Store),
    used("clwb", Clwb, Bare, Store),
    used("fxsave", Fxsave, Bare, Store),
    used("fxrstor", Fxrstor, Bare, Store),
    used("sse.ldmxcsr", Ldmxcsr, Bare, Store),
    used("sse.stmxcsr", Stmxcsr, Bare, Store),
    used("avx.vzeroupper", Zeroupper, Bare, Zeroing(Vex::Xmm)),
    used("avx.vzeroall", Zeroall, Bare, Zeroing(Vex::Ymm)),

    used("addcarry.32", Adc, Long, Carry),
    used("addcarry.64", Adc, Quad, Carry),
    used("subborrow.32", Sbb, Long, Carry),
    used("subborrow.64", Sbb, Quad, Carry),
    used("rdrand.16", Rdrand, Word, Random),
    used("rdrand.32", Rdrand, Long, Random),
    used("rdrand.64", Rdrand, Quad, Random),
    used("rdseed.16", Rdseed, Word, Random),
    used("rdseed.32", Rdseed, Long, Random),
    used("rdseed.64", Rdseed, Quad, Random),
    value("bmi.bextr.32", Bextr, Long),
    value("bmi.bextr.64", Bextr, Quad),
    value("bmi.bzhi.32", Bzhi, Long),
    value("bmi.bzhi.64", Bzhi, Quad),
    value("bmi.pdep.32", Pdep, Long),
    value("bmi.pdep.64", Pdep, Quad),
    value("bmi.pext.32", Pext, Long),
    value("bmi.pext.64", Pext, Quad),
    value("sse42.crc32.32.8", Crc32, Byte),
    value("sse42.crc32.32.16", Crc32, Word),
    value("sse42.crc32.32.32", Crc32, Long),
    value("sse42.crc32.64.64", Crc32, Quad),

    value("sse.min.ss", Min, Single),
    value("sse2.min.sd", Min, Double),
    value("sse.min.ps avx.min.ps.256", Min, Singles),
    value("sse2.min.pd avx.min.pd.256", Min, Doubles),
    value("sse.max.ss", Max, Single),
    value("sse2.max.sd", Max, Double),
    value("sse.max.ps avx.max.ps.256", Max, Singles),
    value("sse2.max.pd avx.max.pd.256", Max, Doubles),
    value("sse.cmp.ss", Cmp, Single),
    value("sse2.cmp.sd", Cmp, Double),
    value("sse.cmp.ps avx.cmp.ps.256", Cmp, Singles),
    value("sse2.cmp.pd avx.cmp.pd.256", Cmp, Doubles),
    used("sse.rcp.ss", Rcp, Single, Twice),
    value("sse.rcp.ps avx.rcp.ps.256", Rcp, Singles),
    used("sse.rsqrt.ss", Rsqrt, Single, Twice),
    value("sse.rsqrt.ps avx.rsqrt.ps.256", Rsqrt, Singles),
    value("sse41.round.ss", Round, Single),
    value("sse41.round.sd", Round, Double),
    value("sse41.round.ps avx.round.ps.256", Round, Singles),
    value("sse41.round.pd avx.round.pd.256", Round, Doubles),
    value("sse3.addsub.ps avx.addsub.ps.256", Addsub, Singles),
    value("sse3.addsub.pd avx.addsub.pd.256", Addsub, Doubles),
    value("sse3.hadd.ps avx.hadd.ps.256", Hadd, Singles),
    value("sse3.hadd.pd avx.hadd.pd.256", Hadd, Doubles),
    value("sse3.hsub.ps avx.hsub.ps.256", Hsub, Singles),
    value("sse3.hsub.pd avx.hsub.pd.256", Hsub, Doubles),
    value("sse41.dpps avx.dp.ps.256", Dp, Singles),
    value("sse41.dppd", Dp, Doubles),
    value("fma.vfmaddsub.ps fma.vfmaddsub.ps.256", Fmaddsub213, Singles),
    value("fma.vfmaddsub.pd fma.vfmaddsub.pd.256", Fmaddsub213, Doubles),
    value("sse41.blendvps avx.blendv.ps.256", Blendv, Singles),
    value("sse41.blendvpd avx.blendv.pd.256", Blendv, Doubles),
    used("avx.vpermilvar.ps avx.vpermilvar.ps.256", Permil, Singles, Second),
    used("avx.vpermilvar.pd avx.vpermilvar.pd.256", Permil, Doubles, Second),
    value("sse.movmsk.ps avx.movmsk.ps.256", Movmsk, Singles),
    value("sse2.movmsk.pd avx.movmsk.pd.256", Movmsk, Doubles),
    value("sse41.insertps", Insertps, Bare),
    used(" avx2.permps", Perm, Singles, Swapped),

    used("sse.comieq.ss", Comi, Single, Compare(Oeq)),
    used("sse2.comieq.sd", Comi, Double, Compare(Oeq)),
    used("sse.comineq.ss", Comi, Single, Compare(Une)),
    used("sse2.comineq.sd", Comi, Double, Compare(Une)),
    used("sse.comilt.ss", Comi, Single, Compare(Olt)),
    used("sse2.comilt.sd", Comi, Double, Compare(Olt)),
    used("sse.comile.ss", Comi, Single, Compare(Ole)),
    used("sse2.comile.sd", Comi, Double, Compare(Ole)),
    used("sse.comigt.ss", Comi, Single, Compare(Ogt)),
    used("sse2.comigt.sd", Comi, Double, Compare(Ogt)),
    used("sse.comige.ss", Comi, Single, Compare(Oge)),
    used("sse2.comige.sd", Comi, Double, Compare(Oge)),
    used("sse.ucomieq.ss", Ucomi, Single, Compare(Oeq)),
    used("sse2.ucomieq.sd", Ucomi, Double, Compare(Oeq)),
    used("sse.ucomineq.ss", Ucomi, Single, Compare(Une)),
    used("sse2.ucomineq.sd", Ucomi, Double, Compare(Une)),
    used("sse.ucomilt.ss", Ucomi, Single, Compare(Olt)),
    used("sse2.ucomilt.sd", Ucomi, Double, Compare(Olt)),
    used("sse.ucomile.ss", Ucomi, Single, Compare(Ole)),
    used("sse2.ucomile.sd", Ucomi, Double, Compare(Ole)),
    used("sse.ucomigt.ss", Ucomi, Single, Compare(Ogt)),
    used("sse2.ucomigt.sd", Ucomi, Double, Compare(Ogt)),
    used("sse.ucomige.ss", Ucomi, Single, Compare(Oge)),
    used("sse2.ucomige.sd", Ucomi, Double, Compare(Oge)),
    used("sse41.ptestz avx.ptestz.256", Ptest, Bare, Usage::Test(Cond::E)),
    used("avx.vtestz.ps avx.vtestz.ps.256", TestSigns, Singles, Usage::Test(Cond::E)),
    used("avx.vtestz.pd avx.vtestz.pd.256", TestSigns, Doubles, Usage::Test(Cond::E)),
    used("sse41.ptestc avx.ptestc.256", Ptest, Bare, Usage::Test(Cond::B)),
    used("avx.vtestc.ps avx.vtestc.ps.256", TestSigns, Singles, Usage::Test(Cond::B)),
    used("avx.vtestc.pd avx.vtestc.pd.256", TestSigns, Doubles, Usage::Test(Cond::B)),
    used("sse41.ptestnzc avx.ptestnzc.256", Ptest, Bare, Usage::Test(Cond::A)),
    used("avx.vtestnzc.ps avx.vtestnzc.ps.256", TestSigns, Singles, Usage::Test(Cond::A)),
    used("avx.vtestnzc.pd avx.vtestnzc.pd.256", TestSigns, Doubles, Usage::Test(Cond::A)),
    text("sse42.pcmpistri128", Pcmpistri, Text::Index),
    text("sse42.pcmpistrm128", Pcmpistrm, Text::Mask),
    text("sse42.pcmpistria128", Pcmpistri, Text::Flag(Cond::A)),
    text("sse42.pcmpistric128", Pcmpistri, Text::Flag(Cond::B)),
    text("sse42.pcmpistrio128", Pcmpistri, Text::Flag(Cond::O)),
    text("sse42.pcmpistris128", Pcmpistri, Text::Flag(Cond::S)),
    text("sse42.pcmpistriz128", Pcmpistri, Text::Flag(Cond::E)),
    text("sse42.pcmpestri128", Pcmpestri, Text::Index),
    text("sse42.pcmpestrm128", Pcmpestrm, Text::Mask),
    text("sse42.pcmpestria128", Pcmpestri, Text::Flag(Cond::A)),
    text("sse42.pcmpestric128", Pcmpestri, Text::Flag(Cond::B)),
    text("sse42.pcmpestrio128", Pcmpestri, Text::Flag(Cond::O)),
    text("sse42.pcmpestris128", Pcmpestri, Text::Flag(Cond::S)),
    text("sse42.pcmpestriz128", Pcmpestri, Text::Flag(Cond::E)),

    value("sse.cvtss2si", Cvtss2si, Bare),
    used("sse.cvtss2si64", Cvtss2si, Bare, Second),
    value("sse.cvttss2si", Cvttss2si, Bare),
    used("sse.cvttss2si64", Cvttss2si, Bare, Second),
    value("sse2.cvtsd2si", Cvtsd2si, Bare),
    used("sse2.cvtsd2si64", Cvtsd2si, Bare, Second),
    value("sse2.cvttsd2si", Cvttsd2si, Bare),
    used("sse2.cvttsd2si64", Cvttsd2si, Bare, Second),
    value("sse2.cvtsd2ss", Cvtsd2ss, Bare),
    value("sse2.cvtpd2ps avx.cvt.pd2.ps.256", Cvtpd2ps, Bare),
    value("sse2.cvtps2dq avx.cvt.ps2dq.256", Cvtps2dq, Bare),
    value("sse2.cvttps2dq avx.cvtt.ps2dq.256", Cvttps2dq, Bare),
    value("sse2.cvtpd2dq avx.cvt.pd2dq.256", Cvtpd2dq, Bare),
    value("sse2.cvttpd2dq avx.cvtt.pd2dq.256", Cvttpd2dq, Bare),
    value("vcvtps2ph.128 vcvtps2ph.256", Cvtps2ph, Bare),

    used("sse3.ldu.dq avx.ldu.dq.256", Lddqu, Bare, Load),
    used("sse2.maskmov.dqu", Maskmovdqu, Bare, StoreBytes),
    used("avx.maskload.ps avx.maskload.ps.256", Maskload, Singles, Load),
    used("avx.maskload.pd avx.maskload.pd.256", Maskload, Doubles, Load),
    used("avx2.maskload.d avx2.maskload.d.256", Pmaskload, Dword, Load),
    used("avx2.maskload.q avx2.maskload.q.256", Pmaskload, Quad, Load),
    used("avx.maskstore.ps avx.maskstore.ps.256", Maskstore, Singles, Store),
    used("avx.maskstore.pd avx.maskstore.pd.256", Maskstore, Doubles, Store),
    used("avx2.maskstore.d avx2.maskstore.d.256", Pmaskstore, Dword, Store),
    used("avx2.maskstore.q avx2.maskstore.q.256", Pmaskstore, Quad, Store),
    used("avx2.gather.d.ps avx2.gather.d.ps.256", Gatherd, Singles, Gather),
    used("avx2.gather.d.pd avx2.gather.d.pd.256", Gatherd, Doubles, Gather),
    used("avx2.gather.d.d avx2.gather.d.d.256", Pgatherd, Dword, Gather),
    used("avx2.gather.d.q avx2.gather.d.q.256", Pgatherd, Quad, Gather),
    used("avx2.gather.q.ps avx2.gather.q.ps.256", Gatherq, Singles, Gather),
    used("avx2.gather.q.pd avx2.gather.q.pd.256", Gatherq, Doubles, Gather),
    used("avx2.gather.q.d avx2.gather.q.d.256", Pgatherq, Dword, Gather),
    used("avx2.gather.q.q avx2.gather.q.q.256", Pgatherq, Quad, Gather),

    value("sse2.pavg.b avx2.pavg.b", Pavg, Byte),
    value("sse2.pavg.w avx2.pavg.w", Pavg, Word),
    value("sse2.pmulh.w avx2.pmulh.w", Pmulhw, Bare),
    value("sse2.pmulhu.w avx2.pmulhu.w", Pmulhuw, Bare),
    value("sse2.pmadd.wd avx2.pmadd.wd", Pmaddwd, Bare),
    value("sse2.psad.bw avx2.psad.bw", Psadbw, Bare),
    value("sse2.packsswb.128 avx2.packsswb", Packsswb, Bare),
    value("sse2.packuswb.128 avx2.packuswb", Packuswb, Bare),
    value("sse2.packssdw.128 avx2.packssdw", Packssdw, Bare),
    value("sse2.pmovmskb.128 avx2.pmovmskb", Pmovmskb, Bare),
    value("ssse3.pshuf.b.128 avx2.pshuf.b", Pshufb, Bare),
    value("ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw", Pmaddubsw, Bare),
    value("ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw", Pmulhrsw, Bare),
    value("ssse3.psign.b.128 avx2.psign.b", Psign, Byte),
    value("ssse3.psign.w.128 avx2.psign.w", Psign, Word),
    value("ssse3.psign.d.128 avx2.psign.d", Psign, Dword),
    value("ssse3.phadd.w.128 avx2.phadd.w", Phadd, Word),
    value("ssse3.phadd.d.128 avx2.phadd.d", Phadd, Dword),
    value("ssse3.phadd.sw.128 avx2.phadd.sw", Phaddsw, Bare),
    value("ssse3.phsub.w.128 avx2.phsub.w", Phsub, Word),
    value("ssse3.phsub.d.128 avx2.phsub.d", Phsub, Dword),
    value("ssse3.phsub.sw.128 avx2.phsub.sw", Phsubsw, Bare),
    value("sse41.packusdw avx2.packusdw", Packusdw, Bare),
    value("sse41.mpsadbw avx2.mpsadbw", Mpsadbw, Bare),
    value("sse41.pblendvb avx2.pblendvb", Pblendv, Byte),
    value("sse41.phminposuw", Phminposuw, Bare),
    used(" avx2.permd", Perm, Dword, Swapped),
    used("sse2.psll.w avx2.psll.w", Psll, Word, Second),
    used("sse2.pslli.w avx2.pslli.w", Psll, Word, Shift(VectorOp::Shl)),
    used("sse2.psll.d avx2.psll.d", Psll, Dword, Second),
    used("sse2.pslli.d avx2.pslli.d", Psll, Dword, Shift(VectorOp::Shl)),
    value("avx2.psllv.d avx2.psllv.d.256", Psllv, Dword),
    used("sse2.psll.q avx2.psll.q", Psll, Quad, Second),
    used("sse2.pslli.q avx2.pslli.q", Psll, Quad, Shift(VectorOp::Shl)),
    value("avx2.psllv.q avx2.psllv.q.256", Psllv, Quad),
    used("sse2.psrl.w avx2.psrl.w", Psrl, Word, Second),
    used("sse2.psrli.w avx2.psrli.w", Psrl, Word, Shift(VectorOp::LShr)),
    used("sse2.psrl.d avx2.psrl.d", Psrl, Dword, Second),
    used("sse2.psrli.d avx2.psrli.d", Psrl, Dword, Shift(VectorOp::LShr)),
    value("avx2.psrlv.d avx2.psrlv.d.256", Psrlv, Dword),
    used("sse2.psrl.q avx2.psrl.q", Psrl, Quad, Second),
    used("sse2.psrli.q avx2.psrli.q", Psrl, Quad, Shift(VectorOp::LShr)),
    value("avx2.psrlv.q avx2.psrlv.q.256", Psrlv, Quad),
    used("sse2.psra.w avx2.psra.w", Psra, Word, Second),
    used("sse2.psrai.w avx2.psrai.w", Psra, Word, Shift(VectorOp::AShr)),
    used("sse2.psra.d avx2.psra.d", Psra, Dword, Second),
    used("sse2.psrai.d avx2.psrai.d", Psra, Dword, Shift(VectorOp::AShr)),
    value("avx2.psrav.d avx2.psrav.d.256", Psrav, Dword),

    value("pclmulqdq pclmulqdq.256", Pclmulqdq, Bare),
    value("aesni.aesenc aesni.aesenc.256", Aesenc, Bare),
    value("aesni.aesenclast aesni.aesenclast.256", Aesenclast, Bare),
    value("aesni.aesdec aesni.aesdec.256", Aesdec, Bare),
    value("aesni.aesdeclast aesni.aesdeclast.256", Aesdeclast, Bare),
    value("aesni.aesimc", Aesimc, Bare),
    value("aesni.aeskeygenassist", Aeskeygenassist, Bare),
    value("sha1rnds4", Sha1rnds4, Bare),
    value("sha1nexte", Sha1nexte, Bare),
    value("sha1msg1", Sha1msg1, Bare),
    value("sha1msg2", Sha1msg2, Bare),
    value("sha256rnds2", Sha256rnds2, Bare),
    value("sha256msg1", Sha256msg1, Bare),
    value("sha256msg2", Sha256msg2, Bare),
    value("vgf2p8mulb.128 vgf2p8mulb.256", Gf2p8mulb, Bare),
    value("vgf2p8affineqb.128 vgf2p8affineqb.256", Gf2p8affineq, Byte),
    value("vgf2p8affineinvqb.128 vgf2p8affineinvqb.256", Gf2p8affineinvq, Byte),
];

/// The feature that an intrinsic needs, by how its name starts. The first match counts.
#[rustfmt::skip]
const FEATURES: [(&str, &str); 22] = [
    ("sse.ldmxcsr", "sse"), ("sse.stmxcsr", "sse"), ("sse.", "sse2"), ("sse2.", "sse2"), ("sse3.", "sse3"),
    ("ssse3.", "ssse3"), ("sse41.", "sse4.1"), ("sse42.crc32.", "crc32"), ("sse42.", "sse4.2"), ("avx.", "avx"),
    ("avx2.", "avx2"), ("fma.", "fma"), ("vcvtps2ph.", "f16c"), ("bmi.bextr.", "bmi"), ("bmi.", "bmi2"),
    ("aesni.", "aes"), ("pclmulqdq.256", "vpclmulqdq"), ("pclmulqdq", "pclmul"), ("sha", "sha"), ("vgf2p8", "gfni"),
    ("rdrand.", "rdrnd"), ("rdseed.", "rdseed"),
];

/// The extension that an intrinsic belongs to, if it is one that is left out whole.
fn refused_extension(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    // These of SSE and SSSE3 take or give an MMX register.
    let is_on_mmx = starts(&["sse.cvtpi", "sse.pshuf.w"])
        || name.ends_with("2pi")
        || name.starts_with("ssse3.") && !name.ends_with(".128");
    match () {
        () if name.starts_with("avx512.vpdp") => Some("AVX-512 and AVX-VNNI"),
        () if starts(&["avx512", "avx10"]) => Some("AVX-512"),
        () if starts(&["mmx.", "3dnow"]) || is_on_mmx => Some("MMX"),
        () if starts(&["tile", "tdp", "tcmm", "ldtile", "sttile", "cast."]) => Some("AMX"),
        () => None,
    }
}

fn held(operand: &Operand, vex: Vex) -> Held {
    match operand.class {
        Class::None if operand.field == Field::Immediate => Held::Immediate,
        Class::None => Held::Address,
        Class::Int(size) => Held::Register(if size == Quad { Ty::I64 } else { Ty::I32 }),
        class => Held::Register(Ty::I32x4.with_width(class.size(vex) == Size::Ymm)),
    }
}

impl Entry {
    fn variants(&self) -> impl Iterator<Item = &'static Variant> {
        let skipped = usize::from(matches!(self.usage, Second));
        self.opcode.row().variants.iter().filter(|variant| variant.size == self.size).skip(skipped)
    }

    pub fn ends_in_immediate(&self) -> bool {
        self.variants()
            .next()
            .and_then(|variant| variant.operands.last())
            .is_some_and(|last| last.field == Field::Immediate)
    }

    /// Its parameters and its results. `vex` tells which of its names it goes by.
    fn signature(&self, vex: Vex) -> (Vec<Held>, Vec<Held>) {
        let variant = self.variants().find(|variant| vex != Vex::Ymm || variant.has(vex));
        let operands = variant.map_or(&[][..], |variant| variant.operands);
        let mut all: Vec<Held> = operands.iter().map(|operand| held(operand, vex)).collect();
        let (long, int) = (Held::Register(Ty::I32), Held::Register(if self.size == Quad { Ty::I64 } else { Ty::I32 }));
        if operands.get(1).is_some_and(|second| second.field == Field::Tied) {
            all[1] = all[0];
        }
        match self.usage {
            Usage::Value | Second | Swapped => (all.split_off(1), all),
            Twice => (all.split_off(2), all.split_off(1)),
            Load => (all.split_off(1).into_iter().rev().collect(), all),
            Store if all.is_empty() => (vec![Held::Address], vec![]),
            Store | Zeroing(_) => (all, vec![]),
            StoreBytes => (vec![all[0], all[1], Held::Address], vec![]),
            Usage::Fixed(..) if self.opcode == Monitor => (vec![Held::Address, long, long], vec![]),
            Usage::Fixed(inputs, outputs) => (vec![long; inputs.len()], vec![long; outputs.len()]),
            Gather => {
                let indices = held(&Operand { class: operands[1].index, ..operands[1] }, vex);
                (vec![all[0], Held::Address, indices, all[0], Held::Immediate], vec![all[0]])
            }
            Shift(_) => (vec![all[0], long], vec![all[0]]),
            Usage::Test(_) | Compare(_) => (all, vec![Held::Flag]),
            Usage::Text { has_lengths, gives } => {
                let result = match gives {
                    Text::Index => long,
                    Text::Mask => all[0],
                    Text::Flag(_) => Held::Flag,
                };
                (if has_lengths { vec![all[0], long, all[0], long, Held::Immediate] } else { all }, vec![result])
            }
            Carry => (vec![Held::Flag, int, int], vec![Held::Flag, int]),
            Random => (vec![], vec![int, Held::Flag]),
        }
    }

    fn op(&self, index: usize) -> Op {
        let kind = match self.usage {
            Shift(op) => return Op::Vector(op),
            Usage::Test(_) | Compare(_) | Usage::Text { gives: Text::Flag(_), .. } => NativeKind::Condition,
            Usage::Value | Second | Swapped | Twice | Usage::Text { .. } | Carry => NativeKind::Pure,
            Load | Store | StoreBytes | Usage::Fixed(..) | Zeroing(_) | Gather | Random => NativeKind::Effect,
        };
        Op::Native(index as u16, kind)
    }
}

impl X86 {
    /// As [`Isa::native`](crate::codegen::Isa::native).
    pub(super) fn intrinsic(&self, name: &str) -> Result<Native, String> {
        let name = name.strip_prefix("x86.").ok_or_else(String::new)?;
        // These do the same to each 128 bits, and libraries have them beside their narrower forms.
        if let Some(stem) = name
            .strip_suffix(".512")
            .filter(|_| ["pclmul", "aesni", "vgf2p8"].iter().any(|start| name.starts_with(start)))
        {
            return self.intrinsic(&format!("x86.{stem}.256")).map(|half| Native { is_doubled: true, ..half });
        }
        let found = ENTRIES.iter().enumerate().find_map(|(index, entry)| {
            let is_wide = entry.names.strip_suffix(name).is_some_and(|rest| rest.ends_with(' '));
            let is_narrow = entry.names.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
            (is_wide || is_narrow).then_some((index, entry, is_wide))
        });
        let Some((index, entry, is_wide)) = found else {
            return Err(refused_extension(name).map_or_else(String::new, |set| format!(", which is part of {set}")));
        };
        let own = FEATURES.iter().find(|(start, _)| name.starts_with(start)).map(|&(_, feature)| feature);
        let own = own.filter(|_| !matches!(entry.usage, Usage::Fixed(..)) && entry.opcode != Clflush);
        let for_width = is_wide.then_some(if own == Some("aes") { "vaes" } else { "avx" });
        if let Some(missing) = own.into_iter().chain(for_width).find(|feature| !self.features().is_on(feature)) {
            return Err(format!(" in a function without the feature `{missing}`"));
        }
        let (params, results) = entry.signature(if is_wide { Vex::Ymm } else { Vex::Xmm });
        if !self.is_64_bit() && params.iter().chain(&results).any(|&each| each == Held::Register(Ty::I64)) {
            return Err(", which needs 64-bit mode".into());
        }
        Ok(Native { op: entry.op(index), params, results, is_doubled: false })
    }
}
