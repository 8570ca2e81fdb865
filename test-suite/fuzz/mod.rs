//! Seeded fuzzing. Whatever the input, a tool ends in an orderly way, and what it writes is valid.
//!
//! The inputs are mutants of the files in `Inputs`, or of those under the folder that `IRC_FUZZ_INPUTS` names.

mod mutate;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Rng, TARGETS, Trial, command, lit, output_of, seeds, suite, test};
use crate::output;

const TRIPLES: [&str; 4] = ["mips-linux-gnu", "mipsel-linux-gnu", "i686-linux-gnu", "x86_64-linux-gnu"];
/// A tool that uses this many seconds of CPU on a small file has hung.
const CPU_SECONDS: u32 = 20;

/// Whether the tool accepted a mutant, or what went wrong with it.
type Verdict<T = bool> = Result<T, String>;

pub fn tests() -> Vec<Trial> {
    vec![
        test("fuzz/reader", &[], |_| campaign("reader", "ll", 400, mutate::damage, reader)),
        test("fuzz/passes", &[], |_| campaign("passes", "ll", 150, mutate::vary, passes)),
        test("fuzz/back-ends", &["all-targets"], |_| campaign("back-ends", "ll", 150, mutate::vary, back_end)),
        test("fuzz/encoders", &["all-targets", "readelf", "llvm-dwarfdump-22"], |scratch| {
            campaign("encoders", "ll", 60, mutate::vary, |rng, input| encoder(rng, input, scratch))
        }),
        test("fuzz/linker", &[], |scratch| {
            campaign("linker", "ll", 100, mutate::vary, |rng, input| linker(rng, input, scratch))
        }),
        test("fuzz/interpreter", &[], |_| campaign("interpreter", "ll", 600, mutate::vary, interpreter)),
        test("fuzz/wat", &[], |_| campaign("wat", "wat", 100, mutate::damage, translator)),
        test("fuzz/wasm", &[], |_| campaign("wasm", "wat", 400, mutate::damage_binary, translator)),
        test("fuzz/filecheck", &[], |_| campaign("filecheck", "test", 300, mutate::damage, filecheck)),
    ]
}

/// Tries `count` mutants, and fails with the smallest one for each kind of fault.
fn campaign(
    name: &str,
    extension: &str,
    count: u64,
    mutate: fn(&mut Rng, &[u8]) -> Vec<u8>,
    try_input: impl Fn(&mut Rng, &[u8]) -> Verdict,
) {
    // The interpreter gets nowhere in a module that has no `main`.
    let own = if name == "interpreter" { "run/Inputs" } else { "fuzz/Inputs" };
    let folder = std::env::var_os("IRC_FUZZ_INPUTS").map_or(suite().join(own), PathBuf::from);
    let files = lit::files(&folder).into_iter().filter(|path| path.extension().is_some_and(|found| found == extension));
    let originals: Vec<_> = files.map(|path| fs::read(path).unwrap()).collect();
    assert!(!originals.is_empty(), "{} holds no .{extension} file", folder.display());
    let mut faults = BTreeMap::<String, (u64, Vec<u8>, String)>::new();
    let mut accepted = 0;
    for seed in seeds(count) {
        let mut rng = Rng::with_seed(seed);
        let original = &originals[rng.usize(..originals.len())];
        let mutant = mutate(&mut rng, original);
        let verdict = try_input(&mut rng, &mutant);
        accepted += usize::from(verdict == Ok(true));
        if let Err(fault) = verdict {
            let kind = fault.lines().skip(1).flat_map(str::chars).filter(char::is_ascii_alphabetic).take(60).collect();
            if faults.get(&kind).is_none_or(|(_, known, _)| mutant.len() < known.len()) {
                faults.insert(kind, (seed, mutant, fault));
            }
        }
    }
    let describe = |(seed, mutant, fault): &(u64, Vec<u8>, String)| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}-{seed}.{extension}"));
        fs::write(&path, mutant).unwrap();
        format!("seed {seed}, saved as {}\n{fault}\n\n", path.display())
    };
    assert!(faults.is_empty(), "{}", faults.values().map(describe).collect::<String>());
    let tried = seeds(count).count();
    assert!(accepted * 100 >= tried, "only {accepted} of {tried} mutants got past the first checks");
}

/// What the command line `tool` prints for `input`, or the message with which it refuses it.
fn attempt(tool: &str, input: &[u8]) -> Verdict<Result<Vec<u8>, String>> {
    let script = format!("ulimit -t {CPU_SECONDS}; RUST_BACKTRACE=0 exec {tool}");
    let output = output_of(command("sh").arg("-c").arg(script), input);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let lines = stderr.lines().filter(|line| !line.is_empty() && !line.ends_with("Assembler messages:"));
    let said = format!("{tool}: {}\n{}", output.status, lines.take(8).collect::<Vec<_>>().join("\n"));
    match output.status.code() {
        Some(0) => Ok(Ok(output.stdout)),
        Some(1 | 2) if stderr.to_lowercase().contains("error") && !stderr.contains("internal error") => Ok(Err(said)),
        _ => Err(said),
    }
}

/// What `tool` prints for `input`, which it has no reason to refuse.
fn accept(tool: &str, input: &[u8]) -> Verdict<Vec<u8>> {
    attempt(tool, input)?
}

fn reader(_: &mut Rng, input: &[u8]) -> Verdict {
    match attempt("irc-opt -passes=verify", input)? {
        Ok(printed) => accept("irc-opt -passes=verify", &printed).map(|_| true),
        Err(_) => Ok(false),
    }
}

fn passes(rng: &mut Rng, input: &[u8]) -> Verdict {
    let is_valid = attempt("irc-opt -passes=verify", input)?.is_ok();
    if is_valid {
        let folded = accept(if rng.bool() { "irc-opt -verify-each" } else { "irc-opt -O2 -verify-each" }, input)?;
        accept("irc-opt -passes=verify", &folded)?;
    }
    Ok(is_valid)
}

fn back_end(rng: &mut Rng, input: &[u8]) -> Verdict {
    let (triple, level) = (TRIPLES[rng.usize(..TRIPLES.len())], rng.u8(..2) * 2);
    let llc = format!("irc-llc -mtriple={triple} -O{level} -verify-machineinstrs");
    match attempt(&llc, input)? {
        // Inline assembly is the module's own, and may well be wrong.
        Ok(assembly) if memchr::memmem::find(input, b" asm ").is_none() => {
            let assembled = accept(&format!("{triple}-gcc -c -x assembler - -o /dev/null"), &assembly);
            assembled.map(|_| true).map_err(|fault| format!("{llc} | {fault}"))
        }
        _ => Ok(false),
    }
}

/// irc's object is the one that GNU as makes of irc's assembly.
fn encoder(rng: &mut Rng, input: &[u8], scratch: &Path) -> Verdict {
    let target = TARGETS[rng.usize(..TARGETS.len())];
    let llc = format!("irc-llc -w -mtriple={} {}", output::triple(target), output::flag_sets(target)[rng.usize(..4)]);
    let Ok(assembly) = attempt(&llc, input)? else { return Ok(false) };
    let object = match attempt(&format!("{llc} -filetype=obj -assembler=false -o -"), input)? {
        Err(said) if said.contains("the assembler made no object") => return Ok(false),
        object => object?,
    };
    fs::write(scratch.join("ours.s"), assembly).unwrap();
    fs::write(scratch.join("ours.o"), object).unwrap();
    output::compare(target, scratch, &llc).map(|()| true)
}

/// The mutant meets a mutant of itself, whose globals have the same names and perhaps other types.
fn linker(rng: &mut Rng, input: &[u8], scratch: &Path) -> Verdict {
    let other = scratch.join("other.ll");
    fs::write(&other, mutate::vary(rng, input)).unwrap();
    let flag = ["", "-override", "-only-needed", "-internalize"][rng.usize(..4)];
    let other = shlex::try_quote(other.to_str().unwrap()).unwrap();
    match attempt(&format!("irc-link - {flag} {other}"), input)? {
        Ok(linked) => accept("irc-opt -passes=verify", &linked).map(|_| true),
        Err(_) => Ok(false),
    }
}

/// A program may end with any status, so only a signal or a panic's message shows a fault.
fn interpreter(rng: &mut Rng, input: &[u8]) -> Verdict {
    let flags = ["", "--unchecked", "-mtriple=mips", "--trace", "--compare=O2"][rng.usize(..5)];
    let script =
        format!("ulimit -t {CPU_SECONDS}; RUST_BACKTRACE=0 exec irc-run --max-steps=20000 --max-memory=64 {flags}");
    let output = output_of(command("sh").arg("-c").arg(&script), input);
    let stderr = String::from_utf8_lossy(&output.stderr);
    match (output.status.code(), stderr.find("panicked at")) {
        (Some(status), None) => Ok(status != 1),
        (_, start) => Err(format!("{script}: {}\n{}", output.status, &stderr[start.unwrap_or(0)..])),
    }
}

fn translator(rng: &mut Rng, input: &[u8]) -> Verdict {
    match attempt(&format!("irc-wasm -mtriple={}", TRIPLES[rng.usize(..TRIPLES.len())]), input)? {
        Ok(module) => {
            accept("irc-llc -verify-machineinstrs", &accept("irc-opt -O2 -verify-each", &module)?).map(|_| true)
        }
        Err(_) => Ok(false),
    }
}

/// The mutant is both the check file and the text to check.
fn filecheck(rng: &mut Rng, input: &[u8]) -> Verdict {
    let flags = ["", "--match-full-lines", "--strict-whitespace", "--ignore-case", "--enable-var-scope"];
    let flag = flags[rng.usize(..flags.len())];
    attempt(&format!("irc-filecheck /dev/stdin --input-file /dev/stdin {flag}"), input).map(|result| result.is_ok())
}
