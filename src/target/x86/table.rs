//! Every real instruction as a row: its mnemonic, its operands with their encoding, and its effect on the flags.
//!
//! Selection names rows, and the printers and the encoder only read them. An opcode of two bytes starts with `0x0f`.

use super::families::*;
pub use super::row::*;
use super::variant::*;
use crate::buffer::Word;

macro_rules! opcodes {
    ($($opcode:ident $name:literal $row:expr;)*) => {
        /// A mnemonic, without its condition or its size suffix.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($opcode,)* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$opcode,)*];

            #[inline]
            pub fn row(self) -> &'static Row {
                static ROWS: [Row; Opcode::ALL.len()] = [$(Row { name: Word::new($name.as_bytes()), ..$row },)*];
                &ROWS[self as usize]
            }
        }
    };
}

use Form::*;
use Size::{Byte, Double, Doubles, Dword, Long, Quad, Single, Singles};

opcodes! {
    Add "add" changes(Arithmetic(0)).or(&arithmetic(0x0f58));
    Or "or" changes(Arithmetic(1)).or(&packed(0x0f56, BINARY));
    Adc "adc" changes(Arithmetic(2));
    Sbb "sbb" changes(Arithmetic(3));
    And "and" changes(Arithmetic(4)).or(&packed(0x0f54, BINARY));
    Sub "sub" changes(Arithmetic(5)).or(&arithmetic(0x0f5c));
    Xor "xor" changes(Arithmetic(6)).or(&packed(0x0f57, BINARY));
    Cmp "cmp" changes(Arithmetic(7)).or(&floats(0x0fc2, [SINGLE_IMMEDIATE, DOUBLE_IMMEDIATE, BINARY_IMMEDIATE]));
    Test "test" changes(Test);
    Bt "bt" changes(BitTest);
    Inc "inc" changes(Step(0));
    Dec "dec" changes(Step(1));
    Not "not" keeps(Unary(2));
    Neg "neg" changes(Unary(3));
    Mul "mul" changes(Unary(4)).or(&arithmetic(0x0f59));
    Div "div" changes(Unary(6)).or(&arithmetic(0x0f5e));
    Idiv "idiv" changes(Unary(7));
    Imul "imul" changes(SignedMultiply);
    Rol "rol" changes(Shift(0));
    Ror "ror" changes(Shift(1));
    Shl "shl" changes(Shift(4));
    Shr "shr" changes(Shift(5));
    Sar "sar" changes(Shift(7));
    Shld "shld" changes(DoubleShift(0x0fa4));
    Shrd "shrd" changes(DoubleShift(0x0fac));
    Bsr "bsr" changes(Load(0x0fbd));
    RepBsf "rep bsf" changes(Load(0x0fbc)).after(REPEAT);
    Lzcnt "lzcnt" changes(Load(0x0fbd)).after(REPEAT);
    Tzcnt "tzcnt" changes(Load(0x0fbc)).after(REPEAT);
    Popcnt "popcnt" changes(Load(0x0fb8)).after(REPEAT);
    Bswap "bswap" keeps(Register(0x0fc8));
    Cltd "cltd" keeps(Fixed(&[0x99]));
    Cqto "cqto" keeps(Fixed(&[REX_W, 0x99]));
    Sahf "sahf" changes(Fixed(&[0x9e]));

    Mov "mov" keeps(Move);
    Movabs "movabs" keeps(Register(0xb8));
    Movzb "movzb" keeps(Extend(0x0fb6, Size::Byte));
    Movzw "movzw" keeps(Extend(0x0fb7, Size::Word));
    Movsb "movsb" keeps(Extend(0x0fbe, Size::Byte));
    Movsw "movsw" keeps(Extend(0x0fbf, Size::Word));
    Movsl "movsl" keeps(Extend(0x63, Size::Long));
    Lea "lea" keeps(Load(0x8d));
    PaddedLea "data16 lea" keeps(Load(0x8d)).after(OPERAND_SIZE);
    Push "push" keeps(Register(0x50));
    Pop "pop" keeps(Pop);
    Set "set" keeps(Set);
    Cmov "cmov" keeps(MoveIf);

    J "j" keeps(JumpIf);
    Jmp "jmp" keeps(Transfer(0xe9, 4));
    UntrackedJmp "notrack jmp" keeps(Transfer(0xe9, 4)).after(NO_TRACK);
    Call "call" changes(Transfer(0xe8, 2));
    UntrackedCall "notrack call" changes(Transfer(0xe8, 2)).after(NO_TRACK);
    PaddedCall "rex64 call" changes(Transfer(0xe8, 2)).after(REX_W);
    Ret "ret" keeps(Return);
    Iret "iret" changes(Fixed(&[0xcf]));
    Iretq "iretq" changes(Fixed(&[0x48, 0xcf]));
    Uiret "uiret" changes(Fixed(&[0xf3, 0x0f, 0x01, 0xec]));
    Cld "cld" keeps(Fixed(&[0xfc]));
    Endbr32 "endbr32" keeps(Fixed(&[0xf3, 0x0f, 0x1e, 0xfb]));
    Endbr64 "endbr64" keeps(Fixed(&[0xf3, 0x0f, 0x1e, 0xfa]));
    Nop "nop" keeps(Fixed(&[0x90]));
    Ud2 "ud2" keeps(Fixed(&[0x0f, 0x0b]));
    Int3 "int3" keeps(Fixed(&[0xcc]));

    Xchg "xchg" keeps(Exchange);
    LockAdd "lock add" changes(Arithmetic(0)).after(LOCK);
    LockOr "lock or" changes(Arithmetic(1)).after(LOCK);
    LockAnd "lock and" changes(Arithmetic(4)).after(LOCK);
    LockSub "lock sub" changes(Arithmetic(5)).after(LOCK);
    LockXor "lock xor" changes(Arithmetic(6)).after(LOCK);
    LockXadd "lock xadd" changes(Store(0x0fc0)).after(LOCK);
    LockCmpxchg "lock cmpxchg" changes(Store(0x0fb0)).after(LOCK);
    LockCmpxchg16b "lock cmpxchg16b" changes(Memory(0x0fc7, 1, 16)).after(LOCK);
    Mfence "mfence" keeps(Fixed(&[0x0f, 0xae, 0xf0]));
    Pause "pause" keeps(Fixed(&[0xf3, 0x90]));
    Xgetbv "xgetbv" keeps(Fixed(&[0x0f, 0x01, 0xd0]));
    Prefetchnta "prefetchnta" keeps(Memory(0x0f18, 0, 1));
    Prefetcht0 "prefetcht0" keeps(Memory(0x0f18, 1, 1));
    Prefetcht1 "prefetcht1" keeps(Memory(0x0f18, 2, 1));
    Prefetcht2 "prefetcht2" keeps(Memory(0x0f18, 3, 1));
    Rdtsc "rdtsc" keeps(Fixed(&[0x0f, 0x31]));
    Rdtscp "rdtscp" keeps(Fixed(&[0x0f, 0x01, 0xf9]));
    Lfence "lfence" keeps(Fixed(&[0x0f, 0xae, 0xe8]));
    Sfence "sfence" keeps(Fixed(&[0x0f, 0xae, 0xf8]));
    Emms "emms" keeps(Fixed(&[0x0f, 0x77]));
    Clflush "clflush" keeps(Memory(0x0fae, 7, 1));
    Clflushopt "clflushopt" keeps(Memory(0x0fae, 7, 1)).after(OPERAND_SIZE);
    Clwb "clwb" keeps(Memory(0x0fae, 6, 1)).after(OPERAND_SIZE);
    Monitor "monitor" keeps(Fixed(&[0x0f, 0x01, 0xc8]));
    Mwait "mwait" keeps(Fixed(&[0x0f, 0x01, 0xc9]));
    Rdpmc "rdpmc" keeps(Fixed(&[0x0f, 0x33]));
    Fxsave "fxsave" keeps(Memory(0x0fae, 0, 0));
    Fxrstor "fxrstor" keeps(Memory(0x0fae, 1, 0));
    Rdrand "rdrand" sets_flags(&random(6));
    Rdseed "rdseed" sets_flags(&random(7));
    Crc32 "crc32" is(&[
        op(0x38f0, &[g(Long), TIED, e(Byte, 1)]).int(Byte).only(LEGACY),
        op(0x66_38f1, &[g(Long), TIED, e(Size::Word, 2)]).int(Size::Word).only(LEGACY),
        op(0x38f1, &[g(Long), TIED, e(Long, 4)]).int(Long).only(LEGACY),
        op(0x38f1, &[g(Quad), TIED, e(Quad, 8)]).int(Quad).only(LEGACY),
    ]).after(REPEAT_UNEQUAL);

    AndnInt "andn" sets_flags(&general(0x38f2, 0, G_B_E));
    Bextr "bextr" sets_flags(&general(0x38f7, 0, G_E_B));
    Bzhi "bzhi" sets_flags(&general(0x38f5, 0, G_E_B));
    Blsr "blsr" sets_flags(&general(0x38f3, 1, B_E));
    Blsmsk "blsmsk" sets_flags(&general(0x38f3, 2, B_E));
    Blsi "blsi" sets_flags(&general(0x38f3, 3, B_E));
    Pdep "pdep" is(&general(0xf2_38f5, 0, G_B_E));
    Pext "pext" is(&general(0xf3_38f5, 0, G_B_E));
    Mulx "mulx" is(&general(0xf2_38f6, 0, G_B_E));
    Rorx "rorx" is(&general(0xf2_3af0, 0, G_E_I));
    Shlx "shlx" is(&general(0x66_38f7, 0, G_E_B));
    Shrx "shrx" is(&general(0xf2_38f7, 0, G_E_B));
    Sarx "sarx" is(&general(0xf3_38f7, 0, G_E_B));

    // From here to the x87 unit's, a mnemonic starts with `v` where it has a VEX prefix.
    Movs "mov" is(&[
        op(0xf3_0f10, &[V, m(4)]).sized(Single).only(NARROW),
        op(0xf3_0f11, &[m(4), V]).sized(Single).only(NARROW),
        op(0xf2_0f10, &[V, m(8)]).sized(Double).only(NARROW),
        op(0xf2_0f11, &[m(8), V]).sized(Double).only(NARROW),
        op(0xf3_0f10, &[V, H, U]).sized(Single).only(LEGACY),
        op(0xf2_0f10, &[V, H, U]).sized(Double).only(LEGACY),
    ]);
    Movu "movu" is(&moves(0x0f10));
    Mova "mova" is(&moves(0x0f28));
    Movdqa "movdqa" is(&[op(0x66_0f6f, UNARY), op(0x66_0f7f, &[W, V])]);
    Movdqu "movdqu" is(&[op(0xf3_0f6f, UNARY), op(0xf3_0f7f, &[W, V])]);
    Movx "mov" is(&[
        op(0x66_0f6e, &[V, e(Long, 4)]).sized(Dword).only(NARROW),
        op(0x66_0f7e, &[e(Long, 4), V]).sized(Dword).only(NARROW),
        op(0x66_0f6e, &[V, e(Quad, 0)]).sized(Quad).only(NARROW).w1(),
        op(0x66_0f7e, &[e(Quad, 0), V]).sized(Quad).only(NARROW).w1(),
        op(0xf3_0f7e, &[V, w(8)]).sized(Quad).only(NARROW),
        op(0x66_0fd6, &[w(8), V]).sized(Quad).only(NARROW),
    ]);
    Lddqu "lddqu" is(&[op(0xf2_0ff0, &[V, M])]);
    Maskmovdqu "maskmovdqu" is(&[op(0x66_0ff7, &[V, U]).only(NARROW)]);
    Maskload "maskmov" is(&[
        op(0x66_382c, &[V, H, M]).sized(Singles).only(VEX), op(0x66_382d, &[V, H, M]).sized(Doubles).only(VEX),
    ]);
    Maskstore "maskmov" is(&[
        op(0x66_382e, &[M, H, V]).sized(Singles).only(VEX), op(0x66_382f, &[M, H, V]).sized(Doubles).only(VEX),
    ]);
    Pmaskload "pmaskmov" is(&by_w(0x66_388c, INTS, [&[V, H, M]; 2]));
    Pmaskstore "pmaskmov" is(&by_w(0x66_388e, INTS, [&[M, H, V]; 2]));
    Pgatherd "pgatherd" is(&by_w(0x66_3890, INTS, BY_DWORDS));
    Pgatherq "pgatherq" is(&by_w(0x66_3891, INTS, BY_QWORDS));
    Gatherd "gatherd" is(&by_w(0x66_3892, FLOATS, BY_DWORDS));
    Gatherq "gatherq" is(&by_w(0x66_3893, FLOATS, BY_QWORDS));
    Ldmxcsr "ldmxcsr" is(&[op(0x0fae, &[m(4)]).digit(2).only(NARROW)]);
    Stmxcsr "stmxcsr" is(&[op(0x0fae, &[m(4)]).digit(3).only(NARROW)]);
    Zeroupper "zeroupper" is(&[op(0x0f77, &[]).only(Traits::XMM)]);
    Zeroall "zeroall" is(&[op(0x0f77, &[]).only(Traits::YMM)]);

    Andn "andn" is(&packed(0x0f55, BINARY));
    Min "min" is(&arithmetic(0x0f5d));
    Max "max" is(&arithmetic(0x0f5f));
    Sqrt "sqrt" is(&floats(0x0f51, [SINGLE, DOUBLE, UNARY]));
    Rsqrt "rsqrt" is(&estimate(0x0f52));
    Rcp "rcp" is(&estimate(0x0f53));
    Round "round" is(&join::<2, 2, 4>(paired([0x66_3a08, 0x66_3a09], UNARY_IMMEDIATE), [
        op(0x66_3a0a, SINGLE_IMMEDIATE).sized(Single).only(NARROW),
        op(0x66_3a0b, DOUBLE_IMMEDIATE).sized(Double).only(NARROW),
    ]));
    Addsub "addsub" is(&paired([0xf2_0fd0, 0x66_0fd0], BINARY));
    Hadd "hadd" is(&paired([0xf2_0f7c, 0x66_0f7c], BINARY));
    Hsub "hsub" is(&paired([0xf2_0f7d, 0x66_0f7d], BINARY));
    Dp "dp" is(&[
        op(0x66_3a40, BINARY_IMMEDIATE).sized(Singles), op(0x66_3a41, BINARY_IMMEDIATE).sized(Doubles).only(NARROW),
    ]);
    Fmadd213 "fmadd213" is(&fused(0x38a8));
    Fmsub213 "fmsub213" is(&fused(0x38aa));
    Fnmadd213 "fnmadd213" is(&fused(0x38ac));
    Fnmsub213 "fnmsub213" is(&fused(0x38ae));
    Fmadd231 "fmadd231" is(&fused(0x38b8));
    Fmsub231 "fmsub231" is(&fused(0x38ba));
    Fnmadd231 "fnmadd231" is(&fused(0x38bc));
    Fnmsub231 "fnmsub231" is(&fused(0x38be));
    Fmaddsub213 "fmaddsub213" is(&by_w(0x66_38a6, FLOATS, [&[V, TIED, H, W]; 2]));
    Ucomi "ucomi" sets_flags(&comparison(0x0f2e));
    Comi "comi" sets_flags(&comparison(0x0f2f));
    TestSigns "test" sets_flags(&[
        op(0x66_380e, UNARY).sized(Singles).only(VEX), op(0x66_380f, UNARY).sized(Doubles).only(VEX),
    ]);
    Movmsk "movmsk" is(&packed(0x0f50, &[g(Long), U]));

    Shuf "shuf" is(&packed(0x0fc6, BINARY_IMMEDIATE));
    Unpckl "unpckl" is(&packed(0x0f14, BINARY));
    Unpckh "unpckh" is(&packed(0x0f15, BINARY));
    Blend "blend" is(&paired([0x66_3a0c, 0x66_3a0d], BINARY_IMMEDIATE));
    Blendv "blendv" is(&join::<2, 2, 4>(blend_by_signs(Singles, 0x3814, 0x3a4a), blend_by_signs(Doubles, 0x3815, 0x3a4b)));
    Insertps "insertps" is(&[op(0x66_3a21, SINGLE_IMMEDIATE).only(NARROW)]);
    Permil "permil" is(&[
        op(0x66_3a04, UNARY_IMMEDIATE).sized(Singles).only(VEX), op(0x66_380c, BINARY).sized(Singles).only(VEX),
        op(0x66_3a05, UNARY_IMMEDIATE).sized(Doubles).only(VEX), op(0x66_380d, BINARY).sized(Doubles).only(VEX),
    ]);
    Perm "perm" is(&[
        op(0x66_3836, BINARY).sized(Dword).only(Traits::YMM),
        op(0x66_3816, BINARY).sized(Singles).only(Traits::YMM),
        op(0x66_3a00, UNARY_IMMEDIATE).sized(Quad).only(Traits::YMM).w1(),
        op(0x66_3a01, UNARY_IMMEDIATE).sized(Doubles).only(Traits::YMM).w1(),
    ]);
    Perm2f128 "perm2f128" is(&[op(0x66_3a06, BINARY_IMMEDIATE).only(Traits::YMM)]);
    Perm2i128 "perm2i128" is(&[op(0x66_3a46, BINARY_IMMEDIATE).only(Traits::YMM)]);
    Insertf128 "insertf128" is(&[op(0x66_3a18, &[V, H, w(16), I]).only(Traits::YMM)]);
    Inserti128 "inserti128" is(&[op(0x66_3a38, &[V, H, w(16), I]).only(Traits::YMM)]);
    Extractf128 "extractf128" is(&[op(0x66_3a19, &[w(16), V, I]).only(Traits::YMM)]);
    Extracti128 "extracti128" is(&[op(0x66_3a39, &[w(16), V, I]).only(Traits::YMM)]);
    Broadcast "broadcast" is(&[
        op(0x66_3818, &[V, w(4)]).sized(Single).only(VEX), op(0x66_3819, &[V, w(8)]).sized(Double).only(Traits::YMM),
    ]);
    Pbroadcast "pbroadcast" is(&[
        op(0x66_3878, &[V, w(1)]).sized(Byte).only(VEX), op(0x66_3879, &[V, w(2)]).sized(Size::Word).only(VEX),
        op(0x66_3858, &[V, w(4)]).sized(Dword).only(VEX), op(0x66_3859, &[V, w(8)]).sized(Quad).only(VEX),
    ]);

    Cvtsi2ss "cvtsi2ss" is(&from_integer(0xf3_0f2a));
    Cvtsi2sd "cvtsi2sd" is(&from_integer(0xf2_0f2a));
    Cvttss2si "cvttss2si" is(&to_integer(0xf3_0f2c, FROM_SINGLE));
    Cvttsd2si "cvttsd2si" is(&to_integer(0xf2_0f2c, FROM_DOUBLE));
    Cvtss2si "cvtss2si" is(&to_integer(0xf3_0f2d, FROM_SINGLE));
    Cvtsd2si "cvtsd2si" is(&to_integer(0xf2_0f2d, FROM_DOUBLE));
    Cvtss2sd "cvtss2sd" is(&[op(0xf3_0f5a, SINGLE).only(NARROW)]);
    Cvtsd2ss "cvtsd2ss" is(&[op(0xf2_0f5a, DOUBLE).only(NARROW)]);
    Cvtps2pd "cvtps2pd" is(&[op(0x0f5a, &[V, part(8)])]);
    Cvtpd2ps "cvtpd2ps" is(&narrowing(0x66_0f5a));
    Cvtdq2ps "cvtdq2ps" is(&[op(0x0f5b, UNARY)]);
    Cvtdq2pd "cvtdq2pd" is(&[op(0xf3_0fe6, &[V, part(8)])]);
    Cvttps2dq "cvttps2dq" is(&[op(0xf3_0f5b, UNARY)]);
    Cvtps2dq "cvtps2dq" is(&[op(0x66_0f5b, UNARY)]);
    Cvttpd2dq "cvttpd2dq" is(&narrowing(0x66_0fe6));
    Cvtpd2dq "cvtpd2dq" is(&narrowing(0xf2_0fe6));
    Cvtph2ps "cvtph2ps" is(&[op(0x66_3813, &[V, part(8)]).only(VEX)]);
    Cvtps2ph "cvtps2ph" is(&[op(0x66_3a1d, &[part(8), V, I]).only(VEX)]);

    Padd "padd" is(&lanes(0, [0x0ffc, 0x0ffd, 0x0ffe, 0x0fd4], BINARY));
    Psub "psub" is(&lanes(0, [0x0ff8, 0x0ff9, 0x0ffa, 0x0ffb], BINARY));
    Padds "padds" is(&lanes(0, [0x0fec, 0x0fed], BINARY));
    Paddus "paddus" is(&lanes(0, [0x0fdc, 0x0fdd], BINARY));
    Psubs "psubs" is(&lanes(0, [0x0fe8, 0x0fe9], BINARY));
    Psubus "psubus" is(&lanes(0, [0x0fd8, 0x0fd9], BINARY));
    Pmull "pmull" is(&lanes(1, [0x0fd5, 0x3840], BINARY));
    Pminu "pminu" is(&lanes(0, [0x0fda, 0x383a, 0x383b], BINARY));
    Pmaxu "pmaxu" is(&lanes(0, [0x0fde, 0x383e, 0x383f], BINARY));
    Pmins "pmins" is(&lanes(0, [0x3838, 0x0fea, 0x3839], BINARY));
    Pmaxs "pmaxs" is(&lanes(0, [0x383c, 0x0fee, 0x383d], BINARY));
    Pcmpeq "pcmpeq" is(&lanes(0, [0x0f74, 0x0f75, 0x0f76, 0x3829], BINARY));
    Pcmpgt "pcmpgt" is(&lanes(0, [0x0f64, 0x0f65, 0x0f66, 0x3837], BINARY));
    Pavg "pavg" is(&lanes(0, [0x0fe0, 0x0fe3], BINARY));
    Pabs "pabs" is(&lanes(0, [0x381c, 0x381d, 0x381e], UNARY));
    Psign "psign" is(&lanes(0, [0x3808, 0x3809, 0x380a], BINARY));
    Phadd "phadd" is(&lanes(1, [0x3801, 0x3802], BINARY));
    Phsub "phsub" is(&lanes(1, [0x3805, 0x3806], BINARY));
    Phaddsw "phaddsw" is(&[op(0x66_3803, BINARY)]);
    Phsubsw "phsubsw" is(&[op(0x66_3807, BINARY)]);
    Pmuludq "pmuludq" is(&[op(0x66_0ff4, BINARY)]);
    Pmuldq "pmuldq" is(&[op(0x66_3828, BINARY)]);
    Pmulhw "pmulhw" is(&[op(0x66_0fe5, BINARY)]);
    Pmulhuw "pmulhuw" is(&[op(0x66_0fe4, BINARY)]);
    Pmulhrsw "pmulhrsw" is(&[op(0x66_380b, BINARY)]);
    Pmaddwd "pmaddwd" is(&[op(0x66_0ff5, BINARY)]);
    Pmaddubsw "pmaddubsw" is(&[op(0x66_3804, BINARY)]);
    Psadbw "psadbw" is(&[op(0x66_0ff6, BINARY)]);
    Mpsadbw "mpsadbw" is(&[op(0x66_3a42, BINARY_IMMEDIATE)]);
    Phminposuw "phminposuw" is(&[op(0x66_3841, UNARY).only(NARROW)]);
    Pand "pand" is(&[op(0x66_0fdb, BINARY)]);
    Pandn "pandn" is(&[op(0x66_0fdf, BINARY)]);
    Por "por" is(&[op(0x66_0feb, BINARY)]);
    Pxor "pxor" is(&[op(0x66_0fef, BINARY)]);
    Ptest "ptest" sets_flags(&[op(0x66_3817, UNARY)]);
    Psrl "psrl" is(&shifts(2, 0x0fd1));
    Psra "psra" is(shifts(4, 0x0fe1).split_at(4).0);
    Psll "psll" is(&shifts(6, 0x0ff1));
    Psrlv "psrlv" is(&by_w(0x66_3845, INTS, [BINARY; 2]));
    Psrav "psrav" is(&[op(0x66_3846, BINARY).sized(Dword).only(VEX)]);
    Psllv "psllv" is(&by_w(0x66_3847, INTS, [BINARY; 2]));
    Psrldq "psrldq" is(&[op(0x66_0f73, &[H, U, I]).digit(3)]);
    Pslldq "pslldq" is(&[op(0x66_0f73, &[H, U, I]).digit(7)]);
    Palignr "palignr" is(&[op(0x66_3a0f, BINARY_IMMEDIATE)]);
    Punpcklbw "punpcklbw" is(&[op(0x66_0f60, BINARY)]);
    Punpcklwd "punpcklwd" is(&[op(0x66_0f61, BINARY)]);
    Punpckldq "punpckldq" is(&[op(0x66_0f62, BINARY)]);
    Punpcklqdq "punpcklqdq" is(&[op(0x66_0f6c, BINARY)]);
    Punpckhbw "punpckhbw" is(&[op(0x66_0f68, BINARY)]);
    Punpckhwd "punpckhwd" is(&[op(0x66_0f69, BINARY)]);
    Punpckhdq "punpckhdq" is(&[op(0x66_0f6a, BINARY)]);
    Punpckhqdq "punpckhqdq" is(&[op(0x66_0f6d, BINARY)]);
    Packsswb "packsswb" is(&[op(0x66_0f63, BINARY)]);
    Packuswb "packuswb" is(&[op(0x66_0f67, BINARY)]);
    Packssdw "packssdw" is(&[op(0x66_0f6b, BINARY)]);
    Packusdw "packusdw" is(&[op(0x66_382b, BINARY)]);
    Pmovsxb "pmovsxb" is(&from_bytes(0x3820));
    Pmovsxw "pmovsxw" is(&from_words(0x3823));
    Pmovsxd "pmovsxd" is(&[op(0x66_3825, &[V, part(8)]).sized(Quad)]);
    Pmovzxb "pmovzxb" is(&from_bytes(0x3830));
    Pmovzxw "pmovzxw" is(&from_words(0x3833));
    Pmovzxd "pmovzxd" is(&[op(0x66_3835, &[V, part(8)]).sized(Quad)]);
    Pshufb "pshufb" is(&[op(0x66_3800, BINARY)]);
    Pshufd "pshufd" is(&[op(0x66_0f70, UNARY_IMMEDIATE)]);
    Pshuflw "pshuflw" is(&[op(0xf2_0f70, UNARY_IMMEDIATE)]);
    Pshufhw "pshufhw" is(&[op(0xf3_0f70, UNARY_IMMEDIATE)]);
    Pblend "pblend" is(&[
        op(0x66_3a0e, BINARY_IMMEDIATE).sized(Size::Word), op(0x66_3a02, BINARY_IMMEDIATE).sized(Dword).only(VEX),
    ]);
    Pblendv "pblendv" is(&blend_by_signs(Byte, 0x3810, 0x3a4c));
    Pinsr "pinsr" is(&[
        op(0x66_3a20, &[V, H, e(Long, 1), I]).sized(Byte).only(NARROW),
        op(0x66_0fc4, &[V, H, e(Long, 2), I]).sized(Size::Word).only(NARROW),
        op(0x66_3a22, &[V, H, e(Long, 4), I]).sized(Dword).only(NARROW),
        op(0x66_3a22, &[V, H, e(Quad, 8), I]).sized(Quad).only(NARROW).w1(),
    ]);
    Pextr "pextr" is(&[
        op(0x66_3a14, &[e(Long, 1), V, I]).sized(Byte).only(NARROW),
        op(0x66_0fc5, &[g(Long), U, I]).sized(Size::Word).only(NARROW),
        op(0x66_3a16, &[e(Long, 4), V, I]).sized(Dword).only(NARROW),
        op(0x66_3a16, &[e(Quad, 8), V, I]).sized(Quad).only(NARROW).w1(),
    ]);
    Pmovmskb "pmovmskb" is(&[op(0x66_0fd7, &[g(Long), U])]);
    Pcmpestrm "pcmpestrm" sets_flags(&[op(0x66_3a60, UNARY_IMMEDIATE).only(NARROW)]);
    Pcmpestri "pcmpestri" sets_flags(&[op(0x66_3a61, UNARY_IMMEDIATE).only(NARROW)]);
    Pcmpistrm "pcmpistrm" sets_flags(&[op(0x66_3a62, UNARY_IMMEDIATE).only(NARROW)]);
    Pcmpistri "pcmpistri" sets_flags(&[op(0x66_3a63, UNARY_IMMEDIATE).only(NARROW)]);

    Pclmulqdq "pclmulqdq" is(&[op(0x66_3a44, BINARY_IMMEDIATE)]);
    Aesenc "aesenc" is(&[op(0x66_38dc, BINARY)]);
    Aesenclast "aesenclast" is(&[op(0x66_38dd, BINARY)]);
    Aesdec "aesdec" is(&[op(0x66_38de, BINARY)]);
    Aesdeclast "aesdeclast" is(&[op(0x66_38df, BINARY)]);
    Aesimc "aesimc" is(&[op(0x66_38db, UNARY).only(NARROW)]);
    Aeskeygenassist "aeskeygenassist" is(&[op(0x66_3adf, UNARY_IMMEDIATE).only(NARROW)]);
    Sha1rnds4 "sha1rnds4" is(&[op(0x3acc, BINARY_IMMEDIATE).only(LEGACY)]);
    Sha1nexte "sha1nexte" is(&[op(0x38c8, BINARY).only(LEGACY)]);
    Sha1msg1 "sha1msg1" is(&[op(0x38c9, BINARY).only(LEGACY)]);
    Sha1msg2 "sha1msg2" is(&[op(0x38ca, BINARY).only(LEGACY)]);
    Sha256rnds2 "sha256rnds2" is(&[op(0x38cb, &[V, H, W, XMM0]).only(LEGACY)]);
    Sha256msg1 "sha256msg1" is(&[op(0x38cc, BINARY).only(LEGACY)]);
    Sha256msg2 "sha256msg2" is(&[op(0x38cd, BINARY).only(LEGACY)]);
    Gf2p8mulb "gf2p8mulb" is(&[op(0x66_38cf, BINARY)]);
    Gf2p8affineq "gf2p8affineq" is(&affine(0x66_3ace));
    Gf2p8affineinvq "gf2p8affineinvq" is(&affine(0x66_3acf));

    Flds "flds" keeps(Memory(0xd9, 0, 4));
    Fldl "fldl" keeps(Memory(0xdd, 0, 8));
    Fldt "fldt" keeps(Memory(0xdb, 5, 10));
    Fildll "fildll" keeps(Memory(0xdf, 5, 8));
    Fstps "fstps" keeps(Memory(0xd9, 3, 4));
    Fstpl "fstpl" keeps(Memory(0xdd, 3, 8));
    Fstpt "fstpt" keeps(Memory(0xdb, 7, 10));
    Fistpll "fistpll" keeps(Memory(0xdf, 7, 8));
    Fldcw "fldcw" keeps(Memory(0xd9, 5, 2));
    Fnstcw "fnstcw" keeps(Memory(0xd9, 7, 2));
    Fldenv "fldenv" keeps(Memory(0xd9, 4, 28));
    Fnstenv "fnstenv" keeps(Memory(0xd9, 6, 28));
    FstpTop "fstp\t%st(0)" keeps(Fixed(&[0xdd, 0xd8]));
    Faddp "faddp" keeps(Fixed(&[0xde, 0xc1]));
    Fmulp "fmulp" keeps(Fixed(&[0xde, 0xc9]));
    Fsubp "fsubp" keeps(Fixed(&[0xde, 0xe1]));
    Fdivp "fdivp" keeps(Fixed(&[0xde, 0xf1]));
    Fsqrt "fsqrt" keeps(Fixed(&[0xd9, 0xfa]));
    Fucompp "fucompp" keeps(Fixed(&[0xda, 0xe9]));
    Fucomip "fucomip" changes(Fixed(&[0xdf, 0xe9]));
    Fnstsw "fnstsw" keeps(Fixed(&[0xdf, 0xe0]));

    // Only inline assembly has these.
    Cpuid "cpuid" keeps(Fixed(&[0x0f, 0xa2]));
    Pushf "pushf" keeps(Fixed(&[0x9c]));
    Popf "popf" changes(Fixed(&[0x9d]));
    Syscall "syscall" changes(Fixed(&[0x0f, 0x05]));
    Fchs "fchs" keeps(Fixed(&[0xd9, 0xe0]));
    Fabs "fabs" keeps(Fixed(&[0xd9, 0xe1]));
    F2xm1 "f2xm1" keeps(Fixed(&[0xd9, 0xf0]));
    Fyl2x "fyl2x" keeps(Fixed(&[0xd9, 0xf1]));
    Fpatan "fpatan" keeps(Fixed(&[0xd9, 0xf3]));
    Fprem "fprem" keeps(Fixed(&[0xd9, 0xf8]));
    Frndint "frndint" keeps(Fixed(&[0xd9, 0xfc]));
    Fscale "fscale" keeps(Fixed(&[0xd9, 0xfd]));
    Fsin "fsin" keeps(Fixed(&[0xd9, 0xfe]));
    Fcos "fcos" keeps(Fixed(&[0xd9, 0xff]));
}

impl Opcode {
    /// What moves a scalar of this size between a register and memory.
    pub fn moving(size: Size) -> Opcode {
        if size.is_int() { Opcode::Mov } else { Opcode::Movs }
    }

    /// Whether a condition follows the mnemonic.
    #[inline]
    pub fn is_conditional(self) -> bool {
        matches!(self, Opcode::J | Opcode::Set | Opcode::Cmov)
    }
}
