//! Seeded tests of the back ends: random operations against LLVM's results, and random signatures against gcc's ABI
//! and llc's.

mod conventions;
mod operations;
mod signatures;
mod types;

use std::fs;
use std::path::Path;

use crate::harness::{Rng, TARGETS, Trial, command, output_of, seeds, shell, stdout_of, suite, test};
use conventions::Machine;

pub fn tests() -> Vec<Trial> {
    let operations = |name: &str, targets: &'static str, flags: &'static [&str], features: operations::Features| {
        test(
            format!("codegen/random/operations/{name}"),
            &needs(name, &["all-targets", "opt-22", "llc-22"]),
            move |folder| {
                seeds(2).for_each(|seed| compare_operations(folder, seed, targets, flags, features));
            },
        )
    };
    let mut trials = vec![
        operations("portable", "all", &[], operations::Features { x87: false, libm: true }),
        operations("x87", "i686,x86-64", &[], operations::Features { x87: true, libm: true }),
        operations("soft-float", "mips", &["-float-abi=soft"], operations::Features { x87: false, libm: false }),
        operations("no-sse", "i686", &["-mcpu=i486"], operations::Features { x87: true, libm: true }),
        operations(
            "x86-soft-float",
            "x86-64",
            &["-mattr=+soft-float"],
            operations::Features { x87: false, libm: false },
        ),
        operations(
            "avx2",
            "i686,x86-64",
            &["-mcpu=haswell", "-mattr=-fma"],
            operations::Features { x87: true, libm: true },
        ),
        operations("mips1", "mipsel", &["-mcpu=mips1"], operations::Features { x87: false, libm: false }),
    ];
    trials.push(test("run/random/operations", &["x86-64", "opt-22", "llc-22"], |folder| {
        seeds(4).for_each(|seed| interpret_operations(folder, seed));
    }));
    trials.push(test("run/random/signatures", &["clang-22"], |folder| {
        seeds(2).for_each(|seed| TARGETS.iter().for_each(|target| interpret_calls(folder, seed, target)));
    }));
    trials.extend(TARGETS.map(|target| {
        test(format!("codegen/random/signatures/{target}"), &[target, "clang-22"], move |folder| {
            seeds(1).for_each(|seed| call_across(folder, seed, target));
        })
    }));
    trials.extend(MACHINES.map(|(name, machine)| {
        test(format!("codegen/random/conventions/{name}"), &needs(name, &[machine.target, "llc-22"]), move |folder| {
            seeds(1).for_each(|seed| mix_with_llc(folder, seed, machine));
        })
    }));
    trials
}

/// `tools`, and the processor that the test with this name needs.
fn needs(name: &str, tools: &[&'static str]) -> Vec<&'static str> {
    tools.iter().copied().chain(name.contains("avx").then_some("avx2")).collect()
}

const MIPS: Machine = Machine {
    target: "mips",
    attributes: r#""target-cpu"="mips32r2""#,
    conventions: &["ccc", "ccc", "fastcc", "fastcc", "coldcc", "preserve_mostcc", "preserve_allcc"],
    formats: &["half", "fp128"],
    has_half_vectors: true,
};
const X86_64: Machine = Machine {
    target: "x86-64",
    attributes: r#""target-cpu"="x86-64""#,
    conventions: &["ccc", "fastcc", "coldcc", "preserve_mostcc", "preserve_allcc", r#""no_caller_saved_registers""#],
    formats: &["half", "bfloat", "fp128", "x86_fp80"],
    has_half_vectors: true,
};
const I686: Machine = Machine {
    target: "i686",
    attributes: r#""target-cpu"="pentium4""#,
    conventions: &["ccc", "fastcc", "coldcc", "x86_fastcallcc", "x86_stdcallcc", r#""no_caller_saved_registers""#],
    has_half_vectors: false,
    ..X86_64
};
/// The conventions of other languages and systems.
const FOREIGN: [&str; 5] = ["tailcc", "swifttailcc", "ghccc", "preserve_nonecc", "win64cc"];
const MACHINES: [(&str, Machine); 13] = [
    ("x86-64-foreign-avx", Machine { attributes: r#""target-cpu"="haswell""#, conventions: &FOREIGN, ..X86_64 }),
    ("i686-foreign", Machine { conventions: FOREIGN.split_at(3).0, ..I686 }),
    ("x86-64-foreign", Machine { conventions: &FOREIGN, ..X86_64 }),
    ("mips", MIPS),
    (
        "mipsel",
        Machine {
            target: "mipsel",
            attributes: r#""target-cpu"="mips32r2" "target-features"="+fpxx,+nooddspreg""#,
            ..MIPS
        },
    ),
    ("mips-single-float", Machine { attributes: r#""target-cpu"="mips2" "target-features"="+single-float""#, ..MIPS }),
    ("i686", I686),
    ("i686-x87", Machine { attributes: r#""target-cpu"="i686""#, formats: &["half", "fp128", "x86_fp80"], ..I686 }),
    (
        "i686-soft-float",
        Machine { attributes: r#""target-features"="-x87,-sse""#, formats: &["half", "fp128"], ..I686 },
    ),
    ("i686-avx", Machine { attributes: r#""target-cpu"="sandybridge""#, ..I686 }),
    ("x86-64", X86_64),
    ("x86-64-avx2", Machine { attributes: r#""target-cpu"="haswell""#, ..X86_64 }),
    (
        "x86-64-soft-float",
        Machine {
            attributes: r#""target-features"="-x87,-sse""#,
            formats: &["half", "fp128"],
            has_half_vectors: false,
            ..X86_64
        },
    ),
];

/// llc compiles the callers and irc the callees, and then they change places.
fn mix_with_llc(folder: &Path, seed: u64, machine: Machine) {
    let program = conventions::program(Rng::with_seed(seed), machine);
    for (name, text) in [("callers.ll", &program.callers), ("callees.ll", &program.callees)] {
        fs::write(folder.join(name), text).expect("the folder is writable");
    }
    let (target, report) = (machine.target, suite().join("codegen/random/Inputs/report.c"));
    // On i686, llc's position-independent code puts the GOT's address over the first argument of `ghccc`.
    let model = if machine.conventions.contains(&"ghccc") { "static" } else { "pic" };
    for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
        let script = format!(
            "llc-22 -mtriple={}-linux-gnu -O1 -relocation-model={model} -filetype=obj {theirs}.ll
            run-on {target} -O{} {ours}.ll {theirs}.o \"$REPORT\" -- -Wl,--no-warn-mismatch",
            target.replace('-', "_"),
            (seed + u64::from(ours == "callers")) % 2 * 2,
        );
        let output = output_of(shell(&script).env("REPORT", &report).current_dir(folder), "");
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        // The first wrong value of a function is the telling one, and the shortest headers are the easiest to read.
        let mut cases: Vec<usize> = printed.lines().filter_map(|line| line.parse().ok()).collect();
        cases.dedup_by_key(|case| *case / 100);
        cases.sort_by_key(|case| program.headers[case / 100].len());
        let faults =
            cases.iter().take(3).map(|case| format!("value {} of {}\n", case % 100, program.headers[case / 100]));
        let others =
            printed.lines().filter(|line| line.parse::<usize>().is_err()).take(4).collect::<Vec<_>>().join("\n");
        assert!(
            cases.is_empty() && others == "done",
            "seed {seed}, with irc for the {ours}:\n{}{others}",
            faults.collect::<String>()
        );
    }
}

/// What LLVM's constant folder and its x86-64 back end make `program` print.
fn reference_output(folder: &Path, program: &operations::Program) -> String {
    let reference = "opt-22 -passes='always-inline,instcombine<no-verify-fixpoint>' |
        llc-22 -O0 -mtriple=x86_64-linux-gnu -o reference.s; run-on x86-64 -O0 reference.s";
    stdout_of(shell(reference).current_dir(folder), &program.text)
}

/// Each case prints one line.
fn assert_same_lines(printed: &str, expected: &str, program: &operations::Program, place: &str) {
    assert_eq!(printed.lines().count(), program.cases.len(), "{place}");
    for ((got, wanted), case) in printed.lines().zip(expected.lines()).zip(&program.cases) {
        assert_eq!(got, wanted, "{place}:\n{case}");
    }
}

fn compare_operations(folder: &Path, seed: u64, targets: &str, flags: &[&str], features: operations::Features) {
    let program = operations::program(Rng::with_seed(seed), features);
    let expected = reference_output(folder, &program);
    for target in targets.replace("all", &TARGETS.join(",")).split(',') {
        for level in ["-O0", "-O2"] {
            fs::write(folder.join(format!("seed{seed}.ll")), &program.text).expect("the folder is writable");
            let printed = stdout_of(
                command("run-on").args([target, level, &format!("seed{seed}.ll")]).args(flags).current_dir(folder),
                "",
            );
            assert_same_lines(&printed, &expected, &program, &format!("seed {seed} on {target} at {level}"));
        }
    }
}

fn interpret_operations(folder: &Path, seed: u64) {
    let program = operations::program(Rng::with_seed(500 + seed), operations::Features { x87: true, libm: true });
    let expected = reference_output(folder, &program);
    for flag in ["-mtriple=x86_64", "-mtriple=mips", "--unchecked"] {
        let printed = stdout_of(command("irc-run").arg(flag), &program.text);
        assert_same_lines(&printed, &expected, &program, &format!("seed {seed} with {flag}"));
    }
}

/// Both sides go through clang, which reads the variadic arguments in each target's own way.
fn interpret_calls(folder: &Path, seed: u64, target: &str) {
    fs::write(folder.join("sides.c"), signatures::program(Rng::with_seed(seed), target))
        .expect("the folder is writable");
    let script = format!(
        "for side in CALLER CALLEE; do clang-22 --target={}-linux-gnu -O{} -w -D$side -S -emit-llvm sides.c -o $side.ll; done
        irc-run CALLER.ll CALLEE.ll",
        target.replace('-', "_"),
        seed % 2 * 2
    );
    assert_eq!(stdout_of(shell(&script).current_dir(folder), ""), "done\n", "seed {seed} on {target}");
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
