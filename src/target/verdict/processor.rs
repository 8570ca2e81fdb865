//! The verdicts on processors and their features. Every x86 processor is honoured, and so has no row.

use super::{On, Row, harmless, honoured, refused};

const RELEASE_6: &str = "Release 6 is another instruction set";
const SIXTY_FOUR: &str = "Of the 64-bit processors, only MIPS III and IV are built";

#[rustfmt::skip]
pub const MIPS_CPUS: &[Row] = &[
    honoured("generic mips1 mips2 mips32 mips32r2 mips32r3 mips32r5 p5600", "Only the instructions that it has. `generic` is `mips32`"),
    honoured("mips3 mips4", "As O32, with the instructions of `mips2`. Inline assembly may use the others"),
    refused("mips32r6 mips64r6 i6400 i6500", RELEASE_6).on(On::Mips),
    refused("mips5 mips64 mips64r2 mips64r3 mips64r5 octeon octeon+", SIXTY_FOUR).on(On::Mips),
];

#[rustfmt::skip]
pub const MIPS_FEATURES: &[Row] = &[
    honoured("mips1 mips2 mips3 mips4 mips32 mips32r2 mips32r3 mips32r5 p5600", "At least that processor"),
    honoured("soft-float single-float", "No float, or no `double`, is in the FPU's registers"),
    honoured("noabicalls", "Absolute addresses, and no `$gp`"),
    honoured("long-calls", "Static code calls through a register"),
    honoured("xgot", "32-bit offsets into the GOT"),
    honoured("nomadd4", "No `madd` or `msub` on floats"),
    honoured("nooddspreg", "`fastcc` passes nothing in an odd register"),
    honoured("crc dsp dspr2 dspr3 eva ginv mips3d mt virt", "Inline assembly may use the extension"),
    harmless("fpxx", "Release 2 code runs in either FPU mode, and older code is marked as needing the 32-bit one"),
    harmless("abs2008", "`abs.fmt` and `neg.fmt` are never used"),
    harmless("mips3_32 mips3_32r2 mips4_32 mips4_32r2 mips5_32r2 vfpu", "More instructions, which are not used"),
    harmless("strict-align sym32 use-compact-branches use-tcc-in-div", "For release 6, 64-bit code or the assembler's macros"),
    refused("mips32r6 mips64r6 i6400 i6500", RELEASE_6),
    refused("mips5 mips64 mips64r2 mips64r3 mips64r5 cnmips cnmipsp gp64 ptr64", SIXTY_FOUR),
    refused("micromips mips16", "Only the standard encoding is built"),
    refused("fp64 msa", "The 64-bit FPU mode is not built"),
    refused("nan2008", "Only the older encoding of NaNs is built"),
    refused("use-indirect-jump-hazard", "This hardening is not applied"),
];

#[rustfmt::skip]
pub const X86_FEATURES: &[Row] = &[
    honoured("sse sse2", "Without SSE2 no vector register is used, and the x87 unit computes with floats"),
    honoured("x87 soft-float", "Without the x87 unit too, routines compute with floats"),
    honoured("cmov", "Without it, i686 code branches"),
    honoured("cx16", "Atomics of 16 bytes use `cmpxchg16b`"),
    honoured("popcnt lzcnt bmi bmi2", "Their instructions serve ordinary code, and their intrinsics compile"),
    honoured("sse3 ssse3 sse4.1 sse4.2 avx2 fma f16c", "The same"),
    honoured("avx", "The same, with 256-bit registers and VEX encodings. `preserve_allcc` keeps whole registers"),
    honoured("aes pclmul sha crc32 vaes vpclmulqdq gfni rdrnd rdseed", "Their intrinsics compile"),
    honoured("avx512f", "The code is that for AVX2. An argument or result of more than 256 bits is refused"),
    harmless(
        "avx10.1 avx10.1-512 avx10.2 avx10.2-512 avx512bf16 avx512bitalg avx512bw avx512cd avx512dq avx512fp16 \
         avx512ifma avx512vbmi avx512vbmi2 avx512vl avx512vnni avx512vp2intersect avx512vpopcntdq avxifma \
         avxneconvert avxvnni avxvnniint16 avxvnniint8 fma4 kl sha512 sm3 sm4 sse4a widekl xop",
        "They turn on what they build on, as in LLVM, and their own instructions are not used",
    ),
    harmless("adx clflushopt clwb fxsr", "Their intrinsics compile without them"),
    harmless(
        "amx-avx512 amx-bf16 amx-complex amx-fp16 amx-fp8 amx-int8 amx-movrs amx-tf32 amx-tile ccmp cf \
         cldemote clzero cmpccxadd cx8 egpr enqcmd fsgsbase hreset invpcid lwp mmx \
         movbe movdir64b movdiri movrs mwaitx ndd nf nopl pconfig pku ppx prefetchi prfchw ptwrite push2pop2 \
         raoint rdpid rdpru rtm sahf serialize sgx shstk tbm tsxldtrk uintr usermsr waitpkg wbnoinvd \
         xsave xsavec xsaveopt xsaves zu",
        "More instructions, which are not used",
    ),
    harmless(
        "allow-light-256-bit branch-hint branchfusion ermsb evex512 false-deps-getmant false-deps-lzcnt-tzcnt \
         false-deps-mulc false-deps-mullq false-deps-perm false-deps-popcnt false-deps-range fast-11bytenop \
         fast-15bytenop fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt \
         fast-movbe fast-scalar-fsqrt fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle \
         fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks faster-shift-than-shuffle fsrm \
         idivl-to-divb idivq-to-divl inline-asm-use-gpr32 lea-sp lea-uses-ag macrofusion no-bypass-delay \
         no-bypass-delay-blend no-bypass-delay-mov no-bypass-delay-shuffle pad-short-functions prefer-128-bit \
         prefer-256-bit prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather \
         prefer-no-scatter sbb-dep-breaking slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld \
         slow-pmullq slow-shld slow-two-mem-ops slow-unaligned-mem-16 slow-unaligned-mem-32 sse-unaligned-mem \
         tuning-fast-imm-vector-shift use-glm-div-sqrt-costs use-slm-arith-costs vzeroupper",
        "Advice on speed",
    ),
    harmless("32bit-mode 64bit-mode 64bit", "The triple decides"),
    refused(
        "harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline retpoline-external-thunk \
         retpoline-indirect-branches retpoline-indirect-calls seses",
        "This hardening is not applied",
    ),
    refused("16bit-mode x32 tagged-globals", "Another kind of address"),
];
