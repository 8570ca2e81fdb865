//! Has clang turn an input into IR, and run those of LLVM's passes that irc does not have.

use std::ffi::OsString;
use std::path::Path;

use super::line::{Input, Line};
use super::programs::{Failed, Program};
use crate::ir::{AttrKind, Attribute, Module};

/// The flags that only LLVM's passes can honour.
const NEED_PASSES: &str = "-fsanitize=* -fsanitize-coverage=* --coverage -coverage -fprofile-arcs -ftest-coverage \
    -fprofile-generate* -fprofile-instr-generate* -fcs-profile-generate* -fmemory-profile* -fenable-matrix -fpass-plugin=*";

/// The attributes that say which processor a function is for.
const PROCESSOR: [&str; 3] = ["target-cpu", "target-features", "use-soft-float"];

const PRINT_IR: [&str; 4] = ["-S", "-emit-llvm", "-o", "-"];

pub fn needs_passes(line: &Line) -> bool {
    line.has(NEED_PASSES)
}

/// Whether `module` has coroutines that no pass has split.
pub fn has_coroutines(module: &Module) -> bool {
    let names = || module.order.iter().filter_map(|&id| module.name_of(module.global(id)));
    names().any(|name| name.starts_with(b"llvm.coro."))
}

/// The IR of `input`. `clang` has the user's flags, and `output` is the file that the user named.
pub fn translate(
    mut clang: Program,
    line: &Line,
    input: &Input,
    output: Option<&Path>,
    links: bool,
) -> Result<Vec<u8>, Failed> {
    if !needs_passes(line) {
        clang.words(["-Xclang", "-disable-llvm-passes"]);
    }
    // clang would name these files after its own output, which is a pipe.
    let object = output.map_or_else(|| input.sibling("o"), Path::to_owned);
    if line.has("-MD -MMD --write-dependencies --write-user-dependencies -Wp,-MD* -Wp,-MMD*") {
        if !line.has("-MF* -Wp,-MD,* -Wp,-MMD,*") {
            clang.flag_with("-MF", Some(object.with_extension("d")));
        }
        if !line.has("-MT* -MQ*") {
            clang.flag_with("-MQ", Some(&object));
        }
    }
    if line.has("-ftime-trace") {
        clang.flag(["-ftime-trace".as_ref(), object.with_extension("json").as_os_str()].join("=".as_ref()));
    }
    let counted = match output {
        Some(program) if links => [program.as_os_str(), input.sibling("o").as_os_str()].join("-".as_ref()).into(),
        _ => object,
    };
    for (flag, kind, extension) in [("-ftest-coverage", "notes", "gcno"), ("-fprofile-arcs", "data", "gcda")] {
        if line.has("--coverage -coverage") || line.has(flag) {
            let mut word = OsString::from(format!("-coverage-{kind}-file="));
            let path = match line.value("-fprofile-dir=").filter(|_| kind == "data") {
                Some(folder) => Path::new(folder).join(&counted),
                None => std::path::absolute(&counted).unwrap_or_else(|_| counted.clone()),
            };
            word.push(path.with_extension(extension));
            clang.flag_with("-Xclang", Some(word));
        }
    }
    let language = if input.is_source() { input.named.as_deref() } else { Some("ir") };
    clang.words(PRINT_IR).words(language.into_iter().flat_map(|name| ["-x", name])).words([&input.path]).output(None)
}

/// A module whose one function has the processor and the features that `clang`, with its flags, gives any function.
pub fn plain_function(mut clang: Program) -> Result<Vec<u8>, Failed> {
    clang.words(PRINT_IR).words(["-w", "-x", "c", "-"]).output(Some(b"void plain(void) {}"))
}

/// Gives each function of `module` that names no processor that of the one in `plain`. Otherwise no function from a
/// source could be inlined into it.
pub fn share_processor(module: &mut Module, plain: &Module) {
    let (Some(&id), intern) = (plain.order.first(), |text: &[u8]| module.symbols.intern(text)) else { return };
    let text = |key| plain.attr_string(plain.global(id).signature()?.fn_attrs, key);
    let copy = |key: &'static str| Some(Attribute::String(intern(key.as_bytes()), Some(intern(text(key)?))));
    let attributes: Vec<Attribute> = PROCESSOR.into_iter().filter_map(copy).collect();
    for id in module.order.clone() {
        let Some(own) = module.global(id).signature().filter(|each| each.defined).map(|each| each.fn_attrs) else {
            continue;
        };
        if PROCESSOR.iter().all(|key| module.attr_string(own, key).is_none()) {
            module.signature_mut(id).fn_attrs = module.attr_sets.with(own, &attributes);
        }
    }
}

/// Marks each function of `module` as clang marks those of a source at this level, which is how the back end learns of it.
pub fn mark_for_size(module: &mut Module, level: &str) {
    let attributes: &[Attribute] = match level {
        "s" => &[Attribute::Flag(AttrKind::OptSize)],
        "z" => &[Attribute::Flag(AttrKind::MinSize), Attribute::Flag(AttrKind::OptSize)],
        _ => return,
    };
    for id in module.order.clone() {
        let own = module.global(id).signature().filter(|each| each.defined).map(|each| each.fn_attrs);
        let is_free = |&own: &_| !module.has_attr(own, AttrKind::OptNone) && !module.has_attr(own, AttrKind::OptDebug);
        if let Some(own) = own.filter(is_free) {
            module.signature_mut(id).fn_attrs = module.attr_sets.with(own, attributes);
        }
    }
}

/// `text` after LLVM's passes of this level.
pub fn run_passes(text: &[u8], level: &str, triple: &str) -> Result<Vec<u8>, Failed> {
    let mut clang = Program::clang("a module with coroutines")?;
    clang
        .words([format!("-O{level}"), format!("--target={triple}")])
        .words(PRINT_IR)
        .words(["-w", "-x", "ir", "-"])
        .output(Some(text))
}

/// `text` as bitcode.
pub fn to_bitcode(text: &[u8], triple: &str) -> Result<Vec<u8>, Failed> {
    let mut clang = Program::clang("writing bitcode, unlike `-S -emit-llvm`,")?;
    clang.flag(format!("--target={triple}")).words(["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]);
    clang.words(["-w", "-x", "ir", "-"]).output(Some(text))
}
