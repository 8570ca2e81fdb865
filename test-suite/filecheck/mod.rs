//! What irc-filecheck refuses, and what it says. LLVM's FileCheck accepts some of these, so they are not lit tests.

mod verdicts;

use std::path::Path;

use crate::harness::{Trial, command, output_of, test};

/// A check file, the exit status for the input `one\ntwo\n`, and a part of the message.
const CASES: &[(&str, i32, &str)] = &[
    ("CHECK: one\nCHECK-NXET: two", 2, "did you mean `CHECK-NEXT:`?"),
    ("CHECK: one\nCHECK-next: two", 2, "did you mean `CHECK-NEXT:`?"),
    ("CHECK: one\nCHECK_NOT: two", 2, "did you mean `CHECK-NOT:`?"),
    ("CHECK: one\nCHEKC-DAG: two", 2, "did you mean `CHECK-DAG:`?"),
    ("CHECK: one\nChECK: two", 2, "did you mean `CHECK:`?"),
    ("CHECK: one\n; check-next: two", 2, "did you mean `CHECK-NEXT:`?"),
    ("CHECK: one\ncheck: ; a label\n; then check: this", 0, ""),
    ("CHECK: one\n; CHECK-NEXT two", 2, "ends in a colon"),
    ("CHECK: one\n; CHECK : two", 2, "ends in a colon"),
    ("CHECK: one\nCHECK-DAG-NOT: two", 2, "one to a directive"),
    ("CHECK-COUNT-0: one", 2, "a number from 1 up"),
    ("RUN: check\nCHECK: one\nCHECK-AFTER: two", 2, "`CHECK-AFTER` looks like a mistyped directive"),
    ("RUN: check --check-prefix=CHECK-AFTER\nCHECK: one\nCHECK-AFTER-NEXT: three", 0, ""),
    ("no directives", 2, "has no checks with the prefix `CHECK:`"),
    ("CHECK:", 2, "has no pattern"),
    ("CHECK-NEXT: one", 2, "no earlier match"),
    ("CHECK: {{(one}}", 2, "invalid regular expression"),
    ("CHECK: {{one", 2, "no closing `}}`"),
    ("CHECK: [[#1+]]", 2, "invalid numeric expression"),
    ("CHECK-LABEL: [[NAME:one]]", 2, "cannot define or use a variable"),
    ("CHECK: one\nCHECK: two three", 1, "checks:2:8"),
    ("CHECK: one\nCHECK: two three", 1, "<stdin>:2:1"),
    ("CHECK: [[WORD:o.e]]\nCHECK: [[WORD]]", 1, "`WORD` is `one`"),
];

fn messages(folder: &Path) {
    for &(checks, status, message) in CASES {
        std::fs::write(folder.join("checks"), checks).unwrap();
        let output = output_of(command("irc-filecheck").arg("checks").current_dir(folder), "one\ntwo\n");
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(message), "{checks}\n{}\n{said}", output.status);
    }
}

pub fn tests() -> Vec<Trial> {
    [test("filecheck/messages", &[], messages)].into_iter().chain(verdicts::tests()).collect()
}
