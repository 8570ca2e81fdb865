//! The checks can fail: a failing command fails its test wherever it stands, here and under LLVM's lit.

use std::fs;
use std::path::Path;

use super::{Trial, command, lit, output_of, suite, test};

/// RUN lines that fail with `false` in the place of `CMD`, and pass with `true`.
const PLACES: &[&str] = &[
    "CMD\ntrue",
    "CMD; true",
    "CMD && true\ntrue",
    "CMD | cat",
    "for word in CMD true; do $word; done",
    "for word in CMD true; do $word | cat; true; done | cat",
    "{ CMD; true; } | cat",
    "(CMD; true)",
    "step() { CMD; true; }\nstep",
    "cmp <(env CMD) <(true)",
    "test -z \"$(env CMD)\"",
    "CMD & wait $!",
    "[[ a == b && c == d ]] || CMD; echo '&& ! x' \"; done ||\"",
];

/// RUN lines in which bash would ignore the failure of a `true`.
const BLIND_SPOTS: &[&str] = &[
    "for word in a b; do true && true; done",
    "(true; true) && true",
    "cmp <(true) <(true) && true",
    "step() { true; true; }\nstep && true",
    "for word in a b; do true; done || exit 1",
    "(true; true) > /dev/null || exit 1",
    "! false; true",
    "true & wait",
];

/// Writes each test into `folder`, and returns its name and whether it must pass.
fn write_tests(folder: &Path) -> Vec<(String, bool)> {
    let places =
        PLACES.iter().flat_map(|lines| [true, false].map(|passes| (lines.replace("CMD", &passes.to_string()), passes)));
    let cases = places.chain(BLIND_SPOTS.iter().map(|&lines| (lines.to_owned(), false)));
    let write = |(number, (lines, passes)): (usize, (String, bool))| {
        let name = format!("{number}.test");
        fs::write(folder.join(&name), lines.lines().map(|line| format!("RUN: {line}\n")).collect::<String>()).unwrap();
        (name, passes)
    };
    cases.enumerate().map(write).collect()
}

fn under_cargo(folder: &Path) {
    for (name, passes) in write_tests(folder) {
        let (path, text) = (folder.join(&name), fs::read_to_string(folder.join(&name)).unwrap());
        let result = lit::run(&path, &lit::parse(&text).unwrap(), folder);
        assert_eq!(result.is_ok(), passes, "{text}{result:?}");
    }
}

fn under_lit(folder: &Path) {
    let tests = write_tests(folder);
    let config = format!(
        "lit_config.load_config(config, {:?})\nconfig.test_source_root = config.test_exec_root = {folder:?}\n",
        suite().with_file_name("lit.cfg")
    );
    fs::write(folder.join("lit.cfg"), config).unwrap();
    let output = output_of(command("lit-22").args(["-a", "--param=filecheck=irc-filecheck"]).arg(folder), "");
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    for (name, passes) in tests {
        let verdict = format!("{}: irc :: {name} ", if passes { "PASS" } else { "FAIL" });
        assert!(said.contains(&verdict), "expected {verdict}in\n{said}");
    }
}

pub fn tests() -> Vec<Trial> {
    vec![test("harness/failures/cargo", &[], under_cargo), test("harness/failures/lit", &["lit-22"], under_lit)]
}
