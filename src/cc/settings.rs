//! What clang's flags ask of the optimiser and the back end. Most leave their mark in the IR, and need nothing here.

use super::line::{Line, matches};
use crate::codegen::Options;
use crate::diagnostic::{Diagnostic, Policy, Severity, Warning};
use crate::ir::{AttrKind, Module};
use crate::machine::{CodeModel, FramePointer};
use crate::opt::Pipeline;
use crate::target::{Arch, verdict};

/// What only LLVM's back end does, and the IR does not record.
const REFUSED: &str = "-femulated-tls -fno-use-init-array -fno-zero-initialized-in-bss -fstack-usage \
    -fstack-size-section -fbasic-block-sections=* -fbasic-block-address-map -fembed-bitcode* -fcall-graph-section \
    -mno-extern-sdata -mno-local-sdata -membedded-data -mno-ldc1-sdc1 -fsanitize=cfi*";

/// What changes no result, and irc does not do.
const WITHOUT_EFFECT: &str = "-gsplit-dwarf* -gz -gz=* -gdwarf64 -frecord-command-line -frecord-gcc-switches \
    -mbranches-within-32B-boundaries -mtls-dialect=gnu2 -fno-unique-section-names -Wframe-larger-than=* \
    -fsave-optimization-record* -MJ*";

/// What irc's own objects need no assembler for.
const USUAL_OF_ASSEMBLER: &str =
    "--noexecstack --fatal-warnings --no-warn -W --gdwarf* --generate-missing-build-notes=*";

/// What build systems pass whatever the language, and what the functions below read.
const EXPECTED_WITH_IR: &str = "-O* --optimize* -Xassembler -g* -f* -W* -w -D* -U* -I* -i* -M* -std=* -pedantic* -pipe -pthread -v -Q* -static* \
    -nostd* -l* -L* -G* -EL -EB -target --target=* --sysroot* --driver-mode=* -m32 -m64 -march=* -mcpu=* -mtune=* \
    -mabi=* -mcmodel=* -masm=* -mgpopt -mno-gpopt -mcheck-zero-division -mno-check-zero-division -mllvm";

/// clang's flags for the features that LLVM names otherwise.
const FEATURE_FLAGS: [(&str, &str); 9] = [
    ("-mno-abicalls", "+noabicalls"),
    ("-mabicalls", "-noabicalls"),
    ("-mno-odd-spreg", "+nooddspreg"),
    ("-mno-madd4", "+nomadd4"),
    ("-mhard-float", "-soft-float"),
    ("-mfloat-abi=soft", "+soft-float"),
    ("-mnan=2008", "+nan2008"),
    ("-mips16", "+mips16"),
    ("-msse4", "+sse4.2"),
];

/// The size up to which clang makes a MIPS variable small data.
const SMALL_DATA_BYTES: u32 = 8;

/// The messages about flags that irc cannot honour.
pub fn check(line: &Line) -> Vec<Diagnostic> {
    let message = |(flag, value): (&str, Option<&str>)| match value {
        _ if matches(REFUSED, flag) && !flag.ends_with("=none") && !flag.ends_with("=off") => {
            Some(Diagnostic::new(Severity::Error, format!("irc's back end does not have `{flag}`")))
        }
        _ if matches(WITHOUT_EFFECT, flag) && !flag.ends_with("=none") => {
            Some(Diagnostic::new(Severity::Warning, format!("`{flag}` has no effect in irc")))
        }
        Some(value) if flag == "-mllvm" => Some(Diagnostic::new(
            Severity::Warning,
            format!("`-mllvm {value}` has no effect on irc's passes or back end"),
        )),
        _ => None,
    };
    line.flags().filter_map(message).collect()
}

/// What the `-W` flags ask of irc. clang has already warned of a source, and `-Werror` is meant for its warnings alone.
pub fn warnings(line: &Line, is_for_ir: bool) -> Policy {
    let mut policy = Policy::default();
    policy.is_silent = line.has("-w --no-warnings");
    if is_for_ir {
        // Any other name is clang's.
        line.values("-W").for_each(|flag| _ = policy.follow(flag));
    } else {
        Warning::OF_TEXT.iter().for_each(|warning| _ = policy.follow(&format!("no-{}", warning.name())));
    }
    policy
}

/// Whether `flag` is about a warning that irc has and clang does not.
pub fn is_own_warning(flag: &str) -> bool {
    let name = flag.strip_prefix("-W").map(|name| name.trim_start_matches("no-").trim_start_matches("error="));
    name.and_then(Warning::from_name).is_some_and(|warning| !matches!(warning, Warning::Format | Warning::Overflow))
}

/// A warning for each flag that nothing reads, when there is only IR and no other program runs.
pub fn unused(line: &Line, arch: Arch) -> Vec<Diagnostic> {
    let is_read =
        |flag: &str| matches(EXPECTED_WITH_IR, flag) || flag.starts_with("-mips") || feature(arch, flag).is_some();
    let unused = line.flags().filter(|(flag, _)| !is_read(flag));
    unused.map(|(flag, _)| Diagnostic::new(Severity::Warning, format!("`{flag}` has no effect on IR"))).collect()
}

fn level_in(flag: &str) -> &str {
    flag.strip_prefix("--optimize").map_or(&flag[2..], |rest| rest.trim_start_matches('='))
}

/// Whether clang is not to see `flag` when it is only a front end.
pub fn is_without_effect(flag: &str) -> bool {
    matches(WITHOUT_EFFECT, flag)
}

/// The level as `irc-opt` names it.
pub fn level(line: &Line) -> Result<&'static str, String> {
    Ok(match line.last_of("-O* --optimize --optimize=*").map_or("0", level_in) {
        "0" => "0",
        "" | "1" | "g" => "1",
        "s" => "s",
        "z" => "z",
        other if other == "fast" || other.parse::<u32>().is_ok() => "2",
        other => return Err(format!("unknown level `-O{other}`: the known ones are 0, 1, 2, 3, s, z, g and fast")),
    })
}

/// The passes for `module`, if it needs any. As in clang, even -O0 inlines what asks for it.
pub fn passes(line: &Line, level: &str, module: &Module) -> Option<Pipeline> {
    let mut signatures = module.order.iter().filter_map(|&id| module.global(id).signature());
    let vectorizes = line.switch("-fvectorize -ftree-vectorize", "-fno-vectorize -fno-tree-vectorize");
    let list = match level {
        _ if line.flags().any(|flag| flag == ("-Xclang", Some("-disable-llvm-passes"))) => return None,
        "0" if !signatures.any(|each| each.defined && module.has_attr(each.fn_attrs, AttrKind::AlwaysInline)) => {
            return None;
        }
        "0" => "always-inline,globaldce".to_owned(),
        "1" if vectorizes == Some(true) => "default<O1>,loop-rotate,licm,indvars,loop-vectorize,simplifycfg".to_owned(),
        _ => format!("default<O{level}>"),
    };
    let mut passes = Pipeline::parse(&list).expect("the optimiser has these passes");
    passes.options.vectorizes_only_on_request = vectorizes == Some(false);
    Some(passes)
}

/// Whether the last flag that sets a level of debug information asks for some.
pub fn wants_debug_information(line: &Line) -> bool {
    let levels =
        "-g -g0 -g1 -g2 -g3 -ggdb -ggdb0 -ggdb1 -ggdb2 -ggdb3 -glldb -gdwarf -gdwarf-* -gline-tables-only -gmlt";
    line.last_of(levels).is_some_and(|flag| !flag.ends_with('0'))
}

pub fn target(line: &Line) -> Option<&str> {
    line.value("--target= -target")
}

/// The relative of `arch` that `-m32`, `-EL` and their kin ask for.
pub fn adjust(line: &Line, arch: Arch) -> Arch {
    match (arch.is_mips(), line.switch("-EL -mlittle-endian", "-EB -mbig-endian"), line.switch("-m32", "-m64")) {
        (true, Some(little), _) => {
            if little {
                Arch::Mipsel
            } else {
                Arch::Mips
            }
        }
        (false, _, Some(narrow)) => {
            if narrow {
                Arch::X86
            } else {
                Arch::X86_64
            }
        }
        _ => arch,
    }
}

/// The entry of `-mattr` that `flag` stands for.
fn feature(arch: Arch, flag: &str) -> Option<String> {
    let entry = match FEATURE_FLAGS.iter().find(|(name, _)| *name == flag) {
        Some((_, entry)) => (*entry).to_owned(),
        None => flag
            .strip_prefix("-mno-")
            .map(|name| format!("-{name}"))
            .or_else(|| Some(format!("+{}", flag.strip_prefix("-m")?)))?,
    };
    verdict::is_feature(arch, &entry[1..]).then_some(entry)
}

fn assembler_flags(line: &Line) -> Vec<String> {
    let flags = line.values("-Wa, -Xassembler").flat_map(|list| list.split(','));
    flags.filter(|flag| !matches(USUAL_OF_ASSEMBLER, flag)).map(String::from).collect()
}

/// Whether the linker will change what a name refers to, which inlining across files would defeat.
pub fn renames_symbols(line: &Line) -> bool {
    let mut flags = line.values("-Wl, -Xlinker").flat_map(|list| list.split(','));
    flags.any(|flag| matches("wrap wrap=* defsym defsym=*", flag.trim_start_matches('-')))
}

/// `base` with what the flags say of `module`, which clang has made under the same flags if it `is_from_source`.
pub fn options(
    line: &Line,
    arch: Arch,
    module: &Module,
    is_from_source: bool,
    base: Options,
) -> Result<Options, String> {
    let is_on = |name: &str| line.switch(&format!("-f{name}"), &format!("-fno-{name}"));
    let has_abicalls = line.switch("-mabicalls", "-mno-abicalls") != Some(false);
    let chosen_pic = line.switch("-fpic -fPIC -fpie -fPIE", "-fno-pic -fno-PIC -fno-pie -fno-PIE");
    let chosen_pic =
        if is_from_source { Some(module.flag_number("PIC Level").is_some_and(|level| level > 0)) } else { chosen_pic };
    let mut options = Options {
        pic: chosen_pic.unwrap_or(has_abicalls),
        pic_is_chosen: chosen_pic.is_some(),
        verbose: is_on("verbose-asm") == Some(true),
        function_sections: is_on("function-sections") == Some(true),
        data_sections: is_on("data-sections") == Some(true),
        address_significance: is_on("addrsig") == Some(true),
        check_zero_division: line.switch("-mcheck-zero-division", "-mno-check-zero-division") != Some(false),
        intel_syntax: line.value("-masm=") == Some("intel"),
        include_folders: line.values("-I").map(String::from).collect(),
        assembler_flags: assembler_flags(line),
        ..base
    };
    if let Some(version) =
        line.value("-gdwarf-").and_then(|version| version.parse().ok()).filter(|version| (2..=5).contains(version))
    {
        options.dwarf_version = Some(version);
    }
    if let Some(name) = line.value("-mcmodel=") {
        options.code_model = Some(CodeModel::from_name(name).ok_or_else(|| format!("unknown code model `{name}`"))?);
    }
    if is_on("omit-frame-pointer") == Some(false) {
        options.frame_pointer = FramePointer::Always;
    }
    // On x86, clang has given each function its processor and features, and one may differ from the flags.
    if arch.is_mips() || !is_from_source {
        let by_revision = line.last_of("-mips1 -mips2 -mips3* -mips4 -mips5 -mips64*").map(|flag| &flag[1..]);
        options.cpu = line.value("-march= -mcpu=").or(by_revision).map(String::from);
        options.features = line.flags().filter_map(|(flag, _)| feature(arch, flag)).collect();
    }
    if arch.is_mips() {
        options.abi = line.value("-mabi=").map(|abi| if abi == "32" { "o32" } else { abi }.to_owned());
        let bytes =
            line.value("-G= -G").map(|text| text.parse().map_err(|_| format!("`-G {text}` needs a number of bytes")));
        let is_wanted = !has_abicalls && line.switch("-mgpopt", "-mno-gpopt") != Some(false);
        options.small_data_bytes = if is_wanted { bytes.transpose()?.unwrap_or(SMALL_DATA_BYTES) } else { 0 };
    }
    Ok(options)
}
