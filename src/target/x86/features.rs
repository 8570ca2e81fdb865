//! What a processor has, from its name and the features that are turned on or off.

use bitflags::bitflags;

use super::real::Vex;

/// The vector extensions. Each has all that the earlier ones have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    None,
    Sse,
    Sse2,
    Sse3,
    Ssse3,
    Sse41,
    Sse42,
    Avx,
    Avx2,
    Avx512,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Has: u32 {
        const X87 = 1;
        /// `bswap`, `cmpxchg` and `xadd`.
        const I486 = 1 << 1;
        /// With `fucomip`.
        const CMOV = 1 << 2;
        const CX16 = 1 << 3;
        const POPCNT = 1 << 4;
        const LZCNT = 1 << 5;
        const BMI = 1 << 6;
        /// Off under `+soft-float`, which rules out the x87 unit and the vector registers together.
        const HARD_FLOAT = 1 << 7;
        const BMI2 = 1 << 8;
        const FMA = 1 << 9;
        const F16C = 1 << 10;
        const AES = 1 << 11;
        const PCLMUL = 1 << 12;
        const SHA = 1 << 13;
        const CRC32 = 1 << 14;
        const VAES = 1 << 15;
        const VPCLMUL = 1 << 16;
        const GFNI = 1 << 17;
        const RDRND = 1 << 18;
        const RDSEED = 1 << 19;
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
const NEHALEM: Has = CORE2.union(Has::POPCNT).union(Has::CRC32);
const WESTMERE: Has = NEHALEM.union(Has::PCLMUL);
const SILVERMONT: Has = WESTMERE.union(Has::RDRND);
const GOLDMONT: Has = SILVERMONT.union(Has::AES).union(Has::RDSEED).union(Has::SHA);
const IVY_BRIDGE: Has = SILVERMONT.union(Has::F16C);
const V3: Has = NEHALEM.union(Has::LZCNT).union(Has::BMI).union(Has::BMI2).union(Has::F16C).union(Has::FMA);
const HASWELL: Has = V3.union(IVY_BRIDGE);
const BROADWELL: Has = HASWELL.union(Has::RDSEED);
const SKYLAKE: Has = BROADWELL.union(Has::AES);
const ZEN: Has = SKYLAKE.union(Has::SHA);
const ZEN3: Has = ZEN.union(Has::VAES).union(Has::VPCLMUL);
const ICE_LAKE: Has = ZEN3.union(Has::GFNI);
const BARCELONA: Has = CORE2.union(Has::POPCNT).union(Has::LZCNT);
const BULLDOZER: Has = WESTMERE.union(Has::LZCNT).union(Has::AES);
const JAGUAR: Has = BULLDOZER.union(Has::BMI).union(Has::F16C);

/// LLVM's processors, by what they have.
#[rustfmt::skip]
const PROCESSORS: [(Level, Has, &str); 34] = [
    (Level::None, I386, "i386"),
    (Level::None, I486.difference(Has::X87), "lakemont"),
    (Level::None, I486, "generic i486 i586 c3 geode k6 k6-2 k6-3 pentium pentium-mmx pentium_mmx winchip-c6 winchip2"),
    (Level::None, I686, "i686 athlon athlon-tbird pentium2 pentium_ii pentium_pro pentiumpro"),
    (Level::Sse, I686, "athlon-4 athlon-mp athlon-xp c3-2 pentium3 pentium3m pentium_iii pentium_iii_no_xmm_regs"),
    (Level::Sse2, I686, "pentium4 x86-64 athlon-fx athlon64 k8 opteron pentium-m pentium4m pentium_4 pentium_m"),
    (Level::Sse3, I686, "pentium_4_sse3 prescott yonah"),
    (Level::Sse3, CORE2, "athlon64-sse3 k8-sse3 nocona opteron-sse3"),
    (Level::Sse3, BARCELONA, "amdfam10 barcelona"),
    (Level::Ssse3, CORE2, "atom bonnell core2 core_2_duo_ssse3"),
    (Level::Ssse3, BARCELONA, "btver1"),
    (Level::Sse41, CORE2, "core_2_duo_sse4_1 penryn"),
    (Level::Sse42, NEHALEM, "x86-64-v2 core_i7_sse4_2 corei7 nehalem"),
    (Level::Sse42, WESTMERE, "core_aes_pclmulqdq westmere"),
    (Level::Sse42, SILVERMONT, "atom_sse4_2 silvermont slm"),
    (Level::Sse42, GOLDMONT, "atom_sse4_2_movbe goldmont goldmont-plus goldmont_plus"),
    (Level::Sse42, GOLDMONT.union(Has::GFNI), "tremont"),
    (Level::Avx, WESTMERE, "core_2nd_gen_avx corei7-avx sandybridge"),
    (Level::Avx, IVY_BRIDGE, "core-avx-i core_3rd_gen_avx ivybridge"),
    (Level::Avx, BULLDOZER, "bdver1"),
    (Level::Avx, JAGUAR, "btver2"),
    (Level::Avx, JAGUAR.union(Has::FMA), "bdver2 bdver3"),
    (Level::Avx2, V3, "x86-64-v3"),
    (Level::Avx2, HASWELL, "core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx haswell"),
    (Level::Avx2, HASWELL.union(Has::AES), "bdver4"),
    (Level::Avx2, BROADWELL, "broadwell core_5th_gen_avx core_5th_gen_avx_tsx"),
    (Level::Avx2, SKYLAKE, "skylake"),
    (Level::Avx2, ZEN, "znver1 znver2"),
    (Level::Avx2, ZEN3, "znver3"),
    (Level::Avx2, ICE_LAKE, "alderlake arrowlake arrowlake-s arrowlake_s clearwaterforest gracemont grandridge \
        lunarlake meteorlake pantherlake raptorlake sierraforest wildcatlake"),
    (Level::Avx512, V3, "x86-64-v4"),
    (Level::Avx512, SKYLAKE, "cascadelake cooperlake knl knm mic_avx512 skx skylake-avx512 skylake_avx512"),
    (Level::Avx512, ZEN, "cannonlake"),
    (Level::Avx512, ICE_LAKE, "diamondrapids emeraldrapids graniterapids graniterapids-d graniterapids_d \
        icelake-client icelake-server icelake_client icelake_server novalake rocketlake sapphirerapids tigerlake \
        znver4 znver5"),
];

/// The features that are levels.
#[rustfmt::skip]
const LEVELS: [(&str, Level); 9] = [
    ("sse", Level::Sse), ("sse2", Level::Sse2), ("sse3", Level::Sse3), ("ssse3", Level::Ssse3), ("sse4.1", Level::Sse41),
    ("sse4.2", Level::Sse42), ("avx", Level::Avx), ("avx2", Level::Avx2), ("avx512f", Level::Avx512),
];

/// The others that change the code: each with its bit, and the level and the bits that it builds on.
const EXTENSIONS: [(&str, Has, Level, Has); 18] = [
    ("x87", Has::X87, Level::None, Has::empty()),
    ("cmov", Has::CMOV, Level::None, Has::empty()),
    ("cx16", Has::CX16, Level::None, Has::empty()),
    ("popcnt", Has::POPCNT, Level::None, Has::empty()),
    ("lzcnt", Has::LZCNT, Level::None, Has::empty()),
    ("bmi", Has::BMI, Level::None, Has::empty()),
    ("bmi2", Has::BMI2, Level::None, Has::empty()),
    ("crc32", Has::CRC32, Level::None, Has::empty()),
    ("rdrnd", Has::RDRND, Level::None, Has::empty()),
    ("rdseed", Has::RDSEED, Level::None, Has::empty()),
    ("aes", Has::AES, Level::Sse2, Has::empty()),
    ("pclmul", Has::PCLMUL, Level::Sse2, Has::empty()),
    ("sha", Has::SHA, Level::Sse2, Has::empty()),
    ("gfni", Has::GFNI, Level::Sse2, Has::empty()),
    ("fma", Has::FMA, Level::Avx, Has::empty()),
    ("f16c", Has::F16C, Level::Avx, Has::empty()),
    ("vaes", Has::VAES, Level::Avx2, Has::AES),
    ("vpclmulqdq", Has::VPCLMUL, Level::Avx, Has::PCLMUL),
];

/// The level that a feature whose own instructions are not used brings with it.
fn implied_level(name: &str) -> Level {
    match name {
        "kl" | "widekl" => Level::Sse2,
        "sse4a" => Level::Sse3,
        "fma4" | "sm3" | "xop" => Level::Avx,
        "sha512" | "sm4" => Level::Avx2,
        _ if name.starts_with("avx512") || name.starts_with("avx10") => Level::Avx512,
        _ if name.starts_with("avx") => Level::Avx2,
        _ => Level::None,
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
                "sse" "sse", "sse2" "sse2", "sse3" "sse3", "ssse3" "ssse3", "sse4.1" "sse4.1", "sse4.2" "sse4.2",
                "avx" "avx", "avx2" "avx2", "avx512f" "avx512f", "cmpxchg16b" "cx16", "popcnt" "popcnt",
                "lzcnt" "lzcnt", "bmi1" "bmi", "bmi2" "bmi2", "fma" "fma", "f16c" "f16c", "aes" "aes",
                "pclmulqdq" "pclmul", "sha" "sha", "gfni" "gfni", "vaes" "vaes", "vpclmulqdq" "vpclmulqdq",
                "rdrand" "rdrnd", "rdseed" "rdseed"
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
        let level = LEVELS.iter().position(|each| each.0 == name);
        match (level, EXTENSIONS.iter().find(|each| each.0 == name)) {
            _ if name == "soft-float" => self.has.set(Has::HARD_FLOAT, !on),
            (Some(index), _) if on => self.raise(LEVELS[index].1),
            (Some(index), _) => {
                self.level = self.level.min(index.checked_sub(1).map_or(Level::None, |at| LEVELS[at].1))
            }
            (_, Some(&(_, own, level, base))) if on => {
                self.raise(level);
                self.has |= own | base;
            }
            (_, Some(&(_, own, ..))) => self.has -= own,
            _ if on => self.raise(implied_level(name)),
            _ => {}
        }
        if !on {
            self.drop_unfounded();
        }
    }

    fn raise(&mut self, level: Level) {
        self.level = self.level.max(level);
        if level == Level::Avx512 {
            self.has |= Has::FMA | Has::F16C;
        }
    }

    /// Turns off what builds on something that is off.
    fn drop_unfounded(&mut self) {
        for (_, own, level, base) in EXTENSIONS {
            if self.level < level || !self.has.contains(base) {
                self.has -= own;
            }
        }
        if !self.has(Has::FMA | Has::F16C) {
            self.level = self.level.min(Level::Avx2);
        }
    }

    /// Whether the feature `name`, which changes the code, is on.
    pub fn is_on(self, name: &str) -> bool {
        let is_level = |&(own, level): &(&str, Level)| own == name && self.level() >= level;
        let is_extension =
            |&(own, bit, level, _): &(&str, Has, Level, Has)| own == name && self.has(bit) && self.level() >= level;
        // Before LLVM 14, `crc32` was part of SSE4.2.
        LEVELS.iter().any(is_level)
            || EXTENSIONS.iter().any(is_extension)
            || name == "crc32" && self.level >= Level::Sse42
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

    /// The encoding of instructions on `xmm` registers. Mixing the two is slow.
    #[inline]
    pub fn vex(self) -> Vex {
        if self.level() >= Level::Avx { Vex::Xmm } else { Vex::None }
    }

    /// The size of the widest vectors that code may use.
    pub fn vector_bytes(self) -> u32 {
        match self.level() {
            Level::Avx | Level::Avx2 | Level::Avx512 => 32,
            Level::None | Level::Sse => 0,
            _ => 16,
        }
    }

    pub fn has_sse2(self) -> bool {
        self.level() >= Level::Sse2
    }
}
