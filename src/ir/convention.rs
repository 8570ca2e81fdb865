//! Calling conventions, and their names in text.

/// A calling convention, by LLVM's number for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConv(pub u32);

impl CallingConv {
    pub const C: CallingConv = CallingConv(0);
    pub const FAST: CallingConv = CallingConv(8);
    pub const COLD: CallingConv = CallingConv(9);
    pub const GHC: CallingConv = CallingConv(10);
    pub const TAIL: CallingConv = CallingConv(18);
    pub const SWIFT_TAIL: CallingConv = CallingConv(20);
    pub const X86_INTERRUPT: CallingConv = CallingConv(83);
    /// `riscv_vls_cc`, whose neighbours are the same convention for other vector lengths.
    pub const RISCV_VLS: CallingConv = CallingConv(114);

    /// Every name, with its number. Where two names share a number, the first is today's.
    #[rustfmt::skip]
    pub const NAMES: &'static [(&'static str, u32)] = &[
        ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("ghccc", 10), ("webkit_jscc", 12), ("anyregcc", 13),
        ("preserve_mostcc", 14), ("preserve_allcc", 15), ("swiftcc", 16), ("cxx_fast_tlscc", 17), ("tailcc", 18),
        ("cfguard_checkcc", 19), ("swifttailcc", 20), ("preserve_nonecc", 21), ("x86_stdcallcc", 64),
        ("x86_fastcallcc", 65), ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68), ("msp430_intrcc", 69),
        ("x86_thiscallcc", 70), ("ptx_kernel", 71), ("ptx_device", 72), ("spir_func", 75), ("spir_kernel", 76),
        ("intel_ocl_bicc", 77), ("x86_64_sysvcc", 78), ("win64cc", 79), ("x86_64_win64cc", 79),
        ("x86_vectorcallcc", 80), ("hhvmcc", 81), ("hhvm_ccc", 82), ("x86_intrcc", 83), ("avr_intrcc", 84),
        ("avr_signalcc", 85), ("amdgpu_vs", 87), ("amdgpu_gs", 88), ("amdgpu_ps", 89), ("amdgpu_cs", 90),
        ("amdgpu_kernel", 91), ("x86_regcallcc", 92), ("amdgpu_hs", 93), ("amdgpu_ls", 95), ("amdgpu_es", 96),
        ("aarch64_vector_pcs", 97), ("aarch64_sve_vector_pcs", 98), ("amdgpu_gfx", 100),
        ("aarch64_sme_preservemost_from_x0", 102), ("aarch64_sme_preservemost_from_x2", 103), ("amdgpu_cs_chain", 104),
        ("amdgpu_cs_chain_preserve", 105), ("m68k_rtdcc", 106), ("graalcc", 107), ("riscv_vector_cc", 110),
        ("aarch64_sme_preservemost_from_x1", 111), ("riscv_vls_cc", 114), ("amdgpu_gfx_whole_wave", 124),
        ("cheriot_compartmentcallcc", 125), ("cheriot_compartmentcalleecc", 126), ("cheriot_librarycallcc", 127),
    ];

    /// Whether programs rely on a `tail` call between two such functions being a jump. `-tailcallopt` adds `fastcc`.
    pub fn guarantees_tail_calls(self, tail_call_opt: bool) -> bool {
        matches!(self, Self::GHC | Self::TAIL | Self::SWIFT_TAIL) || tail_call_opt && self == Self::FAST
    }

    /// The keyword, unless the convention is written `cc N`.
    pub fn name(self) -> Option<&'static str> {
        let named = Self::NAMES.iter().find(|&&(name, number)| number == self.0 && name != "webkit_jscc");
        named.filter(|_| self != Self::RISCV_VLS).map(|&(name, _)| name)
    }
}
