//! Compares translated modules with what wabt's interpreter computes.

mod numeric;
mod random;
mod vectors;

use std::path::Path;

use crate::harness::{Rng, Trial, command, seeds, stdout_of, suite, test};

const REQUIRES: &[&str] = &["all-targets", "wat2wasm", "wasm-interp"];

pub fn tests() -> Vec<Trial> {
    vec![
        test("wasm/numeric operators", REQUIRES, |scratch| compare(scratch, numeric::MODULE, &numeric::cases())),
        test("wasm/vector operators", REQUIRES, |scratch| compare(scratch, &vectors::module(), &vectors::cases())),
        test("wasm/random control flow", REQUIRES, |scratch| {
            for seed in seeds(1) {
                println!("seed {seed}");
                compare(scratch, random::MODULE, &random::cases(&mut Rng::with_seed(seed)));
            }
        }),
    ]
}

/// Each of `cases` is the locals and code of a function that returns an `i64` and relies on no other case.
fn compare(scratch: &Path, fields: &str, cases: &[String]) {
    let define = |(index, code)| format!("(func $case{index} (export \"{index}\") (result i64) {code})\n");
    let functions: String = cases.iter().enumerate().map(define).collect();
    let names: String = (0..cases.len()).map(|index| format!(" $case{index}")).collect();
    let module = format!("(module {fields}\n{functions}(table (export \"cases\") funcref (elem{names})))");
    let binary = scratch.join("module.wasm");
    stdout_of(command("wat2wasm").args(["-", "-o"]).arg(&binary), module);
    let expected = stdout_of(command("wasm-interp").arg("--run-all-exports").arg(&binary), "");
    let printed = stdout_of(command("run-wasm").arg("all").arg(&binary).arg(suite().join("wasm/Inputs/cases.c")), "");
    assert_eq!((expected.lines().count(), printed.lines().count()), (cases.len(), cases.len()));
    for ((expected, printed), code) in expected.lines().zip(printed.lines()).zip(cases) {
        match expected.split_once("i64:") {
            Some((_, number)) => assert_eq!(printed, format!("= {:x}", number.parse::<u64>().unwrap()), "{code}"),
            None => {
                assert!(expected.contains(&printed.replace("trap:", "error:")), "{expected}, not {printed}: {code}")
            }
        }
    }
}
