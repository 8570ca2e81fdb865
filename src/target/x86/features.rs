//! `-mcpu` and `-mattr`. Every known processor has SSE2, and only the bit counts go beyond it.

use crate::codegen::Options;
use crate::diagnostic::{Diagnostic, Severity};

/// The optional instructions that selection may use.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub popcnt: bool,
    pub lzcnt: bool,
    /// For `tzcnt`.
    pub bmi: bool,
}

/// Processors by what they add: nothing, `popcnt`, then `lzcnt` and `tzcnt` too.
const CPUS: [&str; 3] = [
    "generic i686 pentium4 pentium-m prescott yonah nocona core2 penryn atom k8 athlon64 opteron x86-64",
    "x86-64-v2 nehalem corei7 westmere sandybridge ivybridge silvermont goldmont tremont",
    "x86-64-v3 x86-64-v4 haswell broadwell skylake skylake-avx512 icelake-client icelake-server alderlake \
     sapphirerapids btver2 znver1 znver2 znver3 znver4 znver5",
];

/// What the generated code always uses.
const REQUIRED: &str = "cmov sse sse2 x87";
/// What may be turned on or off.
const OPTIONAL: &str = "popcnt lzcnt bmi 64bit adx aes avx avx2 avx512bw avx512cd avx512dq avx512f avx512vl bmi2 crc32 \
                        cx16 cx8 f16c fma fxsr mmx movbe pclmul sahf sha sse3 sse4.1 sse4.2 ssse3 xsave";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

fn unknown(what: &str, name: &str, known: &[&str]) -> Diagnostic {
    let known = known.join(" ").replace(' ', ", ");
    Diagnostic::new(Severity::Error, format!("unknown x86 {what} `{name}`")).note(format!("the known ones are {known}"))
}

impl Features {
    pub fn new(options: &Options) -> Result<Features, Diagnostic> {
        let cpu = options.cpu.as_deref().unwrap_or("generic");
        let level = CPUS.iter().position(|names| lists(names, cpu)).ok_or_else(|| unknown("processor", cpu, &CPUS))?;
        let mut features = Features { popcnt: level >= 1, lzcnt: level >= 2, bmi: level >= 2 };
        for entry in &options.features {
            let (on, name) = (!entry.starts_with('-'), entry.trim_start_matches(['+', '-']));
            match name {
                "popcnt" => features.popcnt = on,
                "lzcnt" => features.lzcnt = on,
                "bmi" => features.bmi = on,
                _ if lists(OPTIONAL, name) || on && lists(REQUIRED, name) => {}
                _ if lists(REQUIRED, name) => {
                    return Err(Diagnostic::new(Severity::Error, format!("x86 code cannot be built without `{name}`")));
                }
                _ => return Err(unknown("feature", name, &[REQUIRED, OPTIONAL])),
            }
        }
        Ok(features)
    }
}
