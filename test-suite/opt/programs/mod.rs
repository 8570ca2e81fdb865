//! Random whole programs print the same before and after each pass, each level and random lists of passes. They run
//! natively, and under `irc-run --compare`, which also sees the undefined behaviour that hardware forgives.

mod statements;
mod writer;

use std::fs;
use std::path::Path;

use irc::internal::opt::PASSES;

use crate::harness::{Rng, Trial, command, is_available, seeds, stdout_of, test};

/// Linking takes longer than anything else, so one module holds several programs.
const PROGRAMS_PER_MODULE: usize = 6;

pub fn tests() -> Vec<Trial> {
    vec![
        test("opt/programs/each-pass", &["x86-64"], |scratch| seeds(1).for_each(|seed| each_pass(seed, scratch))),
        test("opt/programs/random-lists", &["x86-64"], |scratch| seeds(6).for_each(|seed| random_lists(seed, scratch))),
        test("opt/programs/levels", &["all-targets"], |scratch| seeds(4).for_each(|seed| levels(seed, scratch))),
        test("opt/programs/same-code", &[], |_| seeds(6).for_each(same_code)),
    ]
}

fn optimized(module: &str, flags: &[&str], folder: &Path) -> String {
    let text = stdout_of(command("irc-opt").arg("-verify-each").args(flags).current_dir(folder), module);
    if is_available("opt-22") {
        stdout_of(command("opt-22").args(["-passes=verify", "-disable-output"]), &text);
    }
    text
}

fn printed(module: &str, target: &str) -> String {
    let linking: &[&str] = if target == "x86-64" { &["--dynamic"] } else { &[] };
    stdout_of(command("run-on").args([target, "-", "-O0", "--c++", "-relocation-model=pic"]).args(linking), module)
}

/// What `module` prints, if the passes that `flags` ask of irc-opt do not change that.
fn interpreted(module: &str, flags: &[&str]) -> String {
    let (triple, passes): (Vec<&str>, Vec<&str>) = flags.iter().partition(|flag| flag.starts_with("-mtriple"));
    let list =
        |flag: &&str| flag.strip_prefix("-passes=").map_or_else(|| format!("default<{}>", &flag[1..]), str::to_owned);
    let passes: Vec<String> = passes.iter().map(list).collect();
    stdout_of(command("irc-run").args(triple).arg(format!("--compare={}", passes.join(","))), module)
}

/// A failure leaves the module in the file that its message names.
fn check(module: &str, expected: &str, target: &str, flags: &[&str], scratch: &Path) {
    let kept =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("program-{}.ll", scratch.file_name().unwrap().display()));
    fs::write(&kept, module).unwrap();
    let result = std::panic::catch_unwind(|| {
        // With no triple irc-run is little-endian, and a few of the programs show their byte order.
        let has_same_order = target != "mips" || flags.iter().any(|flag| flag.starts_with("-mtriple"));
        let interpreted = interpreted(module, flags);
        if has_same_order {
            assert_eq!(interpreted, expected);
        }
        printed(&optimized(module, flags, scratch), target)
    });
    assert_eq!(result.ok().as_deref(), Some(expected), "irc-opt {} {} on {target}", flags.join(" "), kept.display());
    fs::remove_file(kept).unwrap();
}

fn module_for(seed: u64, triple: &str) -> String {
    writer::module(&mut Rng::with_seed(seed), PROGRAMS_PER_MODULE, triple, true)
}

/// Most passes find little in a front end's IR, so each runs after others have prepared it.
fn each_pass(seed: u64, scratch: &Path) {
    let module = module_for(seed, "x86_64-linux-gnu");
    let expected = printed(&module, "x86-64");
    for pass in PASSES.iter().filter(|pass| !pass.name.starts_with("dot-") && !pass.name.starts_with("print")) {
        let prepared =
            if pass.name.contains("loop-") && pass.name != "loop-rotate" { "loop-rotate,simplifycfg," } else { "" };
        check(
            &module,
            &expected,
            "x86-64",
            &[&format!("-passes=mem2reg,instcombine,{prepared}{}", pass.name)],
            scratch,
        );
    }
}

fn random_lists(seed: u64, scratch: &Path) {
    let (module, mut rng) = (module_for(1000 + seed, "x86_64-linux-gnu"), Rng::with_seed(seed));
    let expected = printed(&module, "x86-64");
    let names: Vec<&str> = PASSES
        .iter()
        .map(|pass| pass.name)
        .filter(|name| !name.starts_with("dot-") && !name.starts_with("print"))
        .collect();
    for _ in 0..3 {
        let list: Vec<&str> = (0..24).map(|_| names[rng.usize(..names.len())]).collect();
        check(
            &module,
            &expected,
            "x86-64",
            &[&format!("-passes={}{}", if rng.bool() { "sroa," } else { "" }, list.join(","))],
            scratch,
        );
    }
}

/// A module with no triple is optimised once, and must then be right on any target.
fn levels(seed: u64, scratch: &Path) {
    let (target, triple) = [
        ("mips", "mips-linux-gnu"),
        ("x86-64", "x86_64-linux-gnu"),
        ("i686", "i686-linux-gnu"),
        ("mipsel", "mipsel-linux-gnu"),
    ][seed as usize % 4];
    let module = module_for(2000 + seed, "");
    let (expected, triple) = (printed(&module, target), format!("-mtriple={triple}"));
    for flags in [&["-O2"][..], &["-O2", &triple], &["-O1", &triple], &["-Oz", &triple], &["-O2", "-O2", &triple]] {
        check(&module, &expected, target, flags, scratch);
    }
}

/// Neither the number of threads nor debug information changes an instruction.
fn same_code(seed: u64) {
    let [plain, described] = [false, true]
        .map(|debug| writer::module(&mut Rng::with_seed(3000 + seed), PROGRAMS_PER_MODULE, "x86_64-linux-gnu", debug));
    let on = |threads: &str, module: &str| stdout_of(command("irc-opt").args(["-O2", threads]), module);
    let code = |text: String| -> Vec<String> {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('!') && !line.contains("#dbg_"));
        lines
            .map(|line| {
                let end = [", !dbg", " !dbg", ", !llvm.loop"].iter().filter_map(|start| line.find(start)).min();
                line[..end.unwrap_or(line.len())].trim_end_matches(" {").to_owned()
            })
            .collect()
    };
    assert!(on("-j1", &described) == on("-j5", &described), "seed {seed}: the threads show");
    let [plain, described] = [plain, described].map(|module| code(on("-j2", &module)));
    assert_eq!(plain.iter().zip(&described).find(|(one, other)| one != other), None, "seed {seed}");
}
