//! irc-wasm: translates WebAssembly to IR, and writes the C runtime that the result links with. irc-cc holds it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use irc::internal::driver::{Stop, fail, fail_in, is_same_file, read_source, write_module, write_output};
use irc::internal::wasm::{MAIN, Options, Target, runtime_source, translate};

const EXAMPLES: &str = "\
Examples:
  irc-wasm -mtriple=mips-linux-gnu app.wasm -o app.ll
  irc-opt -O2 app.ll | irc-llc -o app.s
  irc-wasm -emit-runtime -o wasi.c
  mips-linux-gnu-gcc -static app.s wasi.c -lm -o app

`irc-cc -O2 app.wasm -o app` does all of that.

Exit status: 0 on success, 1 if the input is wrong, 2 if the flags are.";

/// Translate a WebAssembly module to LLVM IR
#[derive(Parser)]
#[command(name = "irc-wasm", after_help = EXAMPLES)]
struct Flags {
    /// A .wasm or .wat file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write, or - for standard output
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The target: a triple for mips, mipsel, i686 or x86_64
    #[arg(long, value_name = "TRIPLE", default_value = "x86_64-linux-gnu")]
    mtriple: Target,
    /// The module's name in the symbols of its exports; the runtime runs the one named main
    #[arg(long, value_name = "NAME", default_value = MAIN)]
    module_name: String,
    /// Write the C runtime instead, which is the same for every module and target
    #[arg(long, conflicts_with = "input")]
    emit_runtime: bool,
    /// How many threads to use; 0 means one per core
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0)]
    threads: usize,
}

pub fn main(words: impl Iterator<Item = OsString>) -> ExitCode {
    crate::common::run_on(words, work)
}

fn work(flags: Flags) -> Result<(), Stop> {
    if flags.emit_runtime {
        return write_output(&flags.output, &[runtime_source()]);
    }
    if is_same_file(&flags.input, &flags.output) {
        return Err(fail(format!(
            "the output would replace the input {}; name another with -o",
            flags.input.display()
        )));
    }
    // A binary module has no byte-order mark, so its bytes arrive as they are.
    let source = read_source(&flags.input)?;
    let options = Options { target: &flags.mtriple, module_name: &flags.module_name, threads: flags.threads };
    let program = translate(&source, &options).map_err(|error| fail_in(&source, &[error]))?;
    write_module(&flags.output, &program.print(flags.threads))
}
