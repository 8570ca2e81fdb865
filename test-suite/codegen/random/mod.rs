//! Seeded tests of the back ends: random operations against LLVM's results, and random signatures against gcc's ABI.

mod operations;
mod signatures;
mod types;

use std::fs;
use std::path::Path;

use crate::harness::{Rng, TARGETS, Trial, command, seeds, shell, stdout_of, test};

pub fn tests() -> Vec<Trial> {
    let operations = |name: &str, targets: &'static str, flags: &'static [&str], features: operations::Features| {
        test(format!("codegen/random/operations/{name}"), &["all-targets", "opt-22", "llc-22"], move |folder| {
            seeds(2).for_each(|seed| compare_operations(folder, seed, targets, flags, features));
        })
    };
    let mut trials = vec![
        operations("portable", "all", &[], operations::Features { x87: false, libm: true }),
        operations("x87", "i686,x86-64", &[], operations::Features { x87: true, libm: true }),
        operations("soft-float", "mips", &["-float-abi=soft"], operations::Features { x87: false, libm: false }),
        operations("mips1", "mipsel", &["-mcpu=mips1"], operations::Features { x87: false, libm: false }),
    ];
    trials.extend(TARGETS.map(|target| {
        test(format!("codegen/random/signatures/{target}"), &[target, "clang-22"], move |folder| {
            seeds(1).for_each(|seed| call_across(folder, seed, target));
        })
    }));
    trials
}

/// Each case prints one line, which must be the one that LLVM's constant folder and its x86-64 back end give.
fn compare_operations(folder: &Path, seed: u64, targets: &str, flags: &[&str], features: operations::Features) {
    let program = operations::program(Rng::with_seed(seed), features);
    let reference = "opt-22 -passes='always-inline,instcombine<no-verify-fixpoint>' |
        llc-22 -O0 -mtriple=x86_64-linux-gnu -o reference.s; run-on x86-64 -O0 reference.s";
    let expected = stdout_of(shell(reference).current_dir(folder), &program.text);
    for target in targets.replace("all", &TARGETS.join(",")).split(',') {
        for level in ["-O0", "-O2"] {
            fs::write(folder.join(format!("seed{seed}.ll")), &program.text).expect("the folder is writable");
            let printed = stdout_of(
                command("run-on").args([target, level, &format!("seed{seed}.ll")]).args(flags).current_dir(folder),
                "",
            );
            assert_eq!(printed.lines().count(), program.cases.len(), "seed {seed} on {target} at {level}");
            for ((got, wanted), case) in printed.lines().zip(expected.lines()).zip(&program.cases) {
                assert_eq!(got, wanted, "seed {seed} on {target} at {level}:\n{case}");
            }
        }
    }
}

/// One side is compiled by gcc, and the other by clang and `irc-llc`; then the sides change places.
fn call_across(folder: &Path, seed: u64, target: &str) {
    let (triple, cpu) = match target {
        "x86-64" => ("x86_64", "x86-64"),
        "i686" => (target, "pentium4"),
        _ => (target, "mips32r2"),
    };
    fs::write(folder.join("sides.c"), signatures::program(Rng::with_seed(seed), target))
        .expect("the folder is writable");
    for (ours, theirs, level) in [("CALLER", "CALLEE", seed % 2 * 2), ("CALLEE", "CALLER", 2 - seed % 2 * 2)] {
        let script = format!(
            "clang-22 --target={triple}-linux-gnu -march={cpu} -O{level} -w -D{ours} -S -emit-llvm sides.c -o ours.ll
            run-on {target} ours.ll sides.c -- -w -Wno-psabi -march={cpu} -D{theirs}"
        );
        assert_eq!(stdout_of(shell(&script).current_dir(folder), ""), "done\n", "seed {seed}, with irc as the {ours}");
    }
}
