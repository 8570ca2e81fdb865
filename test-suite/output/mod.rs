//! irc's own objects are the ones that GNU as makes of irc's assembly.

mod describe;

use std::path::{Path, PathBuf};

use irc::internal::codegen::{Options, every_form};

use crate::harness::{TARGETS, Trial, command, lit, output_of, stdout_of, suite, test};
use describe::describe;

/// Sets of flags that together reach what the back end can do. The x86 assembler shortens a jump to a nearby function
/// of the same section, which a worker cannot know of, so there each function has its own.
pub fn flag_sets(target: &str) -> [&'static str; 4] {
    if target.starts_with("mips") {
        [
            "-O2",
            "-O0 -function-sections -data-sections -mattr=+xgot",
            "-O2 -relocation-model=static -mcpu=mips1",
            "-O2 -relocation-model=static -mattr=+noabicalls,+soft-float -mgpopt -data-sections",
        ]
    } else {
        [
            "-O2 -function-sections",
            "-O0 -function-sections -data-sections -x86-asm-syntax=intel",
            "-O2 -function-sections -relocation-model=static -x86-asm-syntax=intel -mcpu=x86-64-v3",
            "-O2 -function-sections -code-model=large -mcpu=i386",
        ]
    }
}

pub fn tests() -> Vec<Trial> {
    let mut trials = Vec::new();
    for target in TARGETS {
        let tools = [target, "readelf", "llvm-dwarfdump-22"];
        trials.push(test(format!("output/every-form/{target}"), &tools, move |scratch| forms(target, scratch)));
        trials.push(test(format!("output/suite/{target}"), &tools, move |scratch| lit_files(target, scratch)));
        let tools = [&tools[..], &["clang-22"]].concat();
        trials.push(test(format!("output/programs/{target}"), &tools, move |scratch| programs(target, scratch)));
    }
    trials
}

pub fn triple(target: &str) -> String {
    format!("{}-linux-gnu", target.replace('-', "_"))
}

/// Checks `ours.o` in `scratch` against what the assembler makes of `ours.s`.
pub fn compare(target: &str, scratch: &Path, what: &str) -> Result<(), String> {
    let mut assembler = command(&format!("{}-as", triple(target)));
    if target.starts_with("mips") {
        assembler.args(["-mips32r2", "-mfpxx", "-no-pad-sections", "-mno-fix-loongson3-llsc"]);
    }
    stdout_of(assembler.args(["ours.s", "-o", "theirs.o"]).current_dir(scratch), "");
    let [ours, theirs] = ["ours.o", "theirs.o"].map(|name| describe(&scratch.join(name)));
    let Some(key) = ours.keys().chain(theirs.keys()).find(|&key| ours.get(key) != theirs.get(key)) else {
        return Ok(());
    };
    let [ours, theirs] = [&ours, &theirs].map(|all| all.get(key).map_or(&[][..], Vec::as_slice));
    let line = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
    Err(format!("{what}, {key}:\n  irc: {:?}\n  as:  {:?}\n", ours.get(line), theirs.get(line)))
}

fn forms(target: &str, scratch: &Path) {
    for intel_syntax in [false, true] {
        let options = Options { triple: Some(triple(target)), intel_syntax, pic: false, ..Options::default() };
        std::fs::write(scratch.join("ours.s"), every_form(&options)).unwrap();
        std::fs::write(scratch.join("ours.o"), every_form(&Options { object: true, ..options })).unwrap();
        compare(target, scratch, if intel_syntax { "Intel" } else { "AT&T" }).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// Compares each module with its flags, and returns how many compile with no assembler.
fn compare_all<'a>(target: &str, scratch: &Path, cases: impl Iterator<Item = (&'a PathBuf, &'a str)>) -> usize {
    let (mut count, mut failures) = (0, String::new());
    for (module, flags) in cases {
        let compiles = |more: &[&str]| {
            let mut llc = command("irc-llc");
            llc.arg(format!("-mtriple={}", triple(target))).args(flags.split(' ')).args(more).arg(module);
            let output = output_of(llc.current_dir(scratch), "");
            let said = String::from_utf8_lossy(&output.stderr).into_owned();
            assert!(matches!(output.status.code(), Some(0..=2)), "{} {flags}: {said}", module.display());
            (output.status.success(), said)
        };
        if !compiles(&["-o", "ours.s"]).0 {
            continue;
        }
        match compiles(&["-filetype=obj", "-assembler=false", "-o", "ours.o"]) {
            (true, _) => {
                failures.extend(compare(target, scratch, &format!("{} {flags}", module.display())).err());
                count += 1;
            }
            (false, said) => assert!(said.contains("the assembler made no object"), "{said}"),
        }
        // Replacing a file waits for the disk.
        ["ours.s", "ours.o"].iter().for_each(|name| _ = std::fs::remove_file(scratch.join(name)));
    }
    assert!(failures.is_empty(), "{failures}");
    count
}

/// Each of the back end's lit tests, with two of the sets of flags. `IRC_OBJECT_INPUTS` names other modules to try.
fn lit_files(target: &str, scratch: &Path) {
    let chosen = std::env::var_os("IRC_OBJECT_INPUTS").map(|folder| vec![std::path::absolute(folder).unwrap()]);
    let folders = chosen.unwrap_or_else(|| ["codegen", "output", "target"].map(|name| suite().join(name)).into());
    let files: Vec<PathBuf> = folders.iter().flat_map(|folder| lit::files(folder)).collect();
    let sets = flag_sets(target);
    let cases = files.iter().enumerate().flat_map(|(index, file)| [(file, sets[0]), (file, sets[1 + index % 3])]);
    assert!(compare_all(target, scratch, cases) > files.len() / 2, "most of the modules should compile");
}

/// A C++ program that draws in much of the standard library, with debug information.
fn programs(target: &str, scratch: &Path) {
    let module = scratch.join("program.ll");
    let mut clang = command("clang-22");
    clang
        .arg(format!("--target={}", triple(target)))
        .args(["-O1", "-g", "-fPIC", "-S", "-emit-llvm", "-o"])
        .arg(&module);
    stdout_of(clang.arg(suite().join("output/Inputs/words.cpp")), "");
    let sets = flag_sets(target);
    assert_eq!(compare_all(target, scratch, sets.into_iter().map(|flags| (&module, flags))), sets.len());
}
