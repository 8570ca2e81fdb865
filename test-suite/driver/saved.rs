//! A file as people really save it gives the same output as a clean one.

use std::fs;
use std::path::Path;

use crate::harness::{Trial, command, stdout_of, suite, test};

const WAT: &str = ";; Café\n(module\n  (memory 1)\n  (data (i32.const 0) \"é\")\n  (func (export \"one\") (result i32)\n    i32.const 1))\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

fn variants(text: &str) -> [(&'static str, Vec<u8>); 7] {
    [
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("a BOM", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", utf16(text, u16::to_be_bytes)),
        ("tabs", text.replace("  ", "\t").into()),
        ("no last newline", text.trim_end().into()),
        ("trailing blanks", format!("{} \n\n\n", text.replace('\n', " \n")).into()),
    ]
}

/// Each variant of `text` gives the clean file's output, both from a path with a space and from standard input.
fn same_output(folder: &Path, text: &str, tool: &str, flags: &[&str]) {
    let run = |input: &str, bytes: &[u8]| {
        fs::write(folder.join("my fïle.txt"), bytes).unwrap();
        stdout_of(command(tool).args(flags).args([input, "-o", "-"]).current_dir(folder), bytes)
    };
    for input in ["my fïle.txt", "-"] {
        let clean = run(input, text.as_bytes());
        assert!(clean.len() > 100, "{clean}");
        for (name, bytes) in variants(text) {
            assert_eq!(run(input, &bytes), clean, "{input} with {name}");
        }
    }
}

fn module() -> String {
    fs::read_to_string(suite().join("driver/Inputs/saved.ll")).unwrap()
}

fn run() {
    for (name, bytes) in variants(&fs::read_to_string(suite().join("../docs/examples/squares.ll")).unwrap()) {
        assert_eq!(stdout_of(command(env!("CARGO_BIN_EXE_irc-run")).env_clear(), bytes), "sum = 385\n", "{name}");
    }
}

fn filecheck(folder: &Path) {
    for (_, checks) in variants("CHECK: café  noir\nCHECK-NEXT: {{^}}fin\n") {
        fs::write(folder.join("checks"), checks).unwrap();
        for (_, input) in variants("café  noir\nfin\n") {
            stdout_of(command("irc-filecheck").arg(folder.join("checks")), input);
        }
    }
}

/// Latin-1 is not UTF-8, but a comment may hold any bytes and a string keeps them.
fn latin1(_: &Path) {
    let printed = stdout_of(&mut command("irc-opt"), b"; caf\xe9\n@s = constant [1 x i8] c\"\xe9\"\n");
    assert!(printed.contains(r#"c"\E9""#), "{printed}");
}

pub fn tests() -> Vec<Trial> {
    vec![
        test("driver/saved/irc-opt", &[], |folder| same_output(folder, &module(), "irc-opt", &[])),
        test("driver/saved/irc-link", &[], |folder| same_output(folder, &module(), "irc-link", &[])),
        test("driver/saved/irc-llc", &[], |folder| same_output(folder, &module(), "irc-llc", &["-march=mips32"])),
        test("driver/saved/irc-wasm", &[], |folder| same_output(folder, WAT, "irc-wasm", &["-mtriple=i686-linux-gnu"])),
        test("driver/saved/irc-run", &[], |_| run()),
        test("driver/saved/irc-filecheck", &[], filecheck),
        test("driver/saved/latin-1", &[], latin1),
    ]
}
