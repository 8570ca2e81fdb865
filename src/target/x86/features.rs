//! What a processor has, from its name and the features that are turned on or off.

use bitflags::bitflags;

/// The vector extensions. Each has all that the earlier ones have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    None,
    Sse,
    Sse2,
    Sse3,
    Avx,
    Avx2,
    Avx512,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Has: u8 {
        const X87 = 1;
        /// `bswap`, `cmpxchg` and `xadd`.
        const I486 = 1 << 1;
        /// With `fucomip`.
        const CMOV = 1 << 2;
        const CX16 = 1 << 3;
        const POPCNT = 1 << 4;
        const LZCNT = 1 << 5;
        /// For `tzcnt`.
        const BMI = 1 << 6;
        /// Off under `+soft-float`, which rules out the x87 unit and the vector registers together.
        const HARD_FLOAT = 1 << 7;
    }
}

/// All that changes the code or the calling convention.
#[derive(Clone, Copy)]
pub struct Features {
    level: Level,
    has: Has,
}

const I386: Has = Has::HARD_FLOAT.union(Has::X87);
const I486: Has = I386.union(Has::I486);
const I686: Has = I486.union(Has::CMOV);
const CORE2: Has = I686.union(Has::CX16);
const NEHALEM: Has = CORE2.union(Has::POPCNT);
const BARCELONA: Has = NEHALEM.union(Has::LZCNT);
const HASWELL: Has = BARCELONA.union(Has::BMI);

/// LLVM's processors, by what they have.
#[rustfmt::skip]
const PROCESSORS: [(Level, Has, &str); 13] = [
    (Level::None, I386, "i386"),
    (Level::None, I486.difference(Has::X87), "lakemont"),
    (Level::None, I486, "generic i486 i586 c3 geode k6 k6-2 k6-3 pentium pentium-mmx pentium_mmx winchip-c6 winchip2"),
    (Level::None, I686, "i686 athlon athlon-tbird pentium2 pentium_ii pentium_pro pentiumpro"),
    (Level::Sse, I686, "athlon-4 athlon-mp athlon-xp c3-2 pentium3 pentium3m pentium_iii pentium_iii_no_xmm_regs"),
    (Level::Sse2, I686, "pentium4 x86-64 athlon-fx athlon64 k8 opteron pentium-m pentium4m pentium_4 pentium_4_sse3 \
        pentium_m prescott yonah"),
    (Level::Sse3, CORE2, "athlon64-sse3 atom bonnell core2 core_2_duo_sse4_1 core_2_duo_ssse3 k8-sse3 nocona \
        opteron-sse3 penryn"),
    (Level::Sse3, NEHALEM, "x86-64-v2 atom_sse4_2 atom_sse4_2_movbe core_aes_pclmulqdq core_i7_sse4_2 corei7 goldmont \
        goldmont-plus goldmont_plus nehalem silvermont slm tremont westmere"),
    (Level::Sse3, BARCELONA, "amdfam10 barcelona btver1"),
    (Level::Avx, NEHALEM, "core-avx-i core_2nd_gen_avx core_3rd_gen_avx corei7-avx ivybridge sandybridge"),
    (Level::Avx, BARCELONA, "bdver1"),
    (Level::Avx2, HASWELL, "x86-64-v3 alderlake arrowlake arrowlake-s arrowlake_s bdver2 bdver3 bdver4 broadwell \
        btver2 clearwaterforest core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx core_5th_gen_avx core_5th_gen_avx_tsx \
        gracemont grandridge haswell lunarlake meteorlake pantherlake raptorlake sierraforest skylake wildcatlake \
        znver1 znver2 znver3"),
    (Level::Avx512, HASWELL, "x86-64-v4 cannonlake cascadelake cooperlake diamondrapids emeraldrapids graniterapids \
        graniterapids-d graniterapids_d icelake-client icelake-server icelake_client icelake_server knl knm mic_avx512 \
        novalake rocketlake sapphirerapids skx skylake-avx512 skylake_avx512 tigerlake znver4 znver5"),
];

/// The level that a feature brings with it, and the one that is left without it.
fn levels(name: &str) -> (Level, Level) {
    match name {
        "sse" => (Level::Sse, Level::None),
        "sse2" => (Level::Sse2, Level::Sse),
        "sse3" => (Level::Sse3, Level::Sse2),
        "ssse3" | "sse4.1" | "sse4.2" => (Level::Sse3, Level::Sse3),
        "avx" => (Level::Avx, Level::Sse3),
        "avx2" => (Level::Avx2, Level::Avx),
        "avx512f" => (Level::Avx512, Level::Avx2),
        "fma" | "f16c" => (Level::Avx, Level::Avx2),
        "aes" | "gfni" | "kl" | "pclmul" | "sha" | "sse4a" | "widekl" => (Level::Sse2, Level::Avx512),
        "fma4" | "sha512" | "sm3" | "sm4" | "vaes" | "vpclmulqdq" | "xop" => (Level::Avx, Level::Avx512),
        _ if name.starts_with("avx512") || name.starts_with("avx10") => (Level::Avx512, Level::Avx512),
        _ if name.starts_with("avx") => (Level::Avx2, Level::Avx512),
        _ => (Level::None, Level::Avx512),
    }
}

/// The name of every processor.
pub fn processors() -> impl Iterator<Item = &'static str> {
    PROCESSORS.iter().flat_map(|(.., names)| names.split(' '))
}

impl Features {
    /// What every x86-64 processor has, and what i686 code may use if nothing names a processor.
    pub const DEFAULT: Features = Features { level: Level::Sse2, has: I686 };

    /// What the processor `name` has, in 64-bit mode or not.
    pub fn of(name: &str, is_64_bit: bool) -> Option<Features> {
        let &(level, has, _) = PROCESSORS.iter().find(|(.., names)| names.split(' ').any(|each| each == name))?;
        Some(if is_64_bit {
            Features { level: level.max(Level::Sse2), has: has | I686 }
        } else {
            Features { level, has }
        })
    }

    /// What this machine has, if it is an x86.
    pub fn of_host() -> Option<Features> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            macro_rules! detect {
                ($($own:tt $name:literal),*) => { [$((std::is_x86_feature_detected!($own), $name)),*] };
            }
            let found = detect!(
                "sse" "sse", "sse2" "sse2", "sse3" "sse3", "avx" "avx", "avx2" "avx2", "avx512f" "avx512f",
                "cmpxchg16b" "cx16", "popcnt" "popcnt", "lzcnt" "lzcnt", "bmi1" "bmi"
            );
            let mut features = Features { level: Level::None, has: I686 };
            found.iter().filter(|(is_there, _)| *is_there).for_each(|(_, name)| features.set(name, true));
            Some(features)
        }
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        None
    }

    /// Turns a feature on or off. One that changes nothing here is passed over.
    pub fn set(&mut self, name: &str, on: bool) {
        let (with, without) = levels(name);
        self.level = if on { self.level.max(with) } else { self.level.min(without) };
        match name {
            "x87" => self.has.set(Has::X87, on),
            "cmov" => self.has.set(Has::CMOV, on),
            "cx16" => self.has.set(Has::CX16, on),
            "popcnt" => self.has.set(Has::POPCNT, on),
            "lzcnt" => self.has.set(Has::LZCNT, on),
            "bmi" => self.has.set(Has::BMI, on),
            "soft-float" => self.has.set(Has::HARD_FLOAT, !on),
            _ => {}
        }
    }

    /// What both have.
    pub fn common(self, other: Features) -> Features {
        Features { level: self.level.min(other.level), has: self.has & other.has }
    }

    pub fn has(self, wanted: Has) -> bool {
        self.has.contains(wanted)
    }

    pub fn has_x87(self) -> bool {
        self.has(Has::X87 | Has::HARD_FLOAT)
    }

    pub fn level(self) -> Level {
        if self.has(Has::HARD_FLOAT) { self.level } else { Level::None }
    }

    pub fn has_sse2(self) -> bool {
        self.level() >= Level::Sse2
    }
}
