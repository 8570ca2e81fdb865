//! irc-cc: compiles IR, C, C++ and WebAssembly to objects and programs, with clang's flags.

#[expect(dead_code, reason = "most of this tool's flags are clang's, and are set apart first")]
mod common;
#[path = "hosted/wasm.rs"]
mod wasm;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use irc::internal::cc::{Line, Request, Stage, build, print_clang_version};
use irc::internal::codegen::Dialect;
use irc::internal::driver::{Session, write_output};
use irc::internal::wasm::MAIN;

const USAGE: &str = "irc-cc [OPTIONS] [CLANG-FLAGS] FILE...";

const EXAMPLES: &str = "\
All other flags are clang's, such as -O2, -g, --target=TRIPLE, -march=CPU, -fPIC, -flto, -I, -D and -l.
C and C++ need clang as a front end, and linking needs clang or gcc. IRC_CLANG names the clang to use.

Examples:
  irc-cc -O2 main.ll runtime.c -o app             Build a program
  irc-cc -O2 --target=mips-linux-gnu -c file.ll   Write file.o, with no other program installed
  irc-cc -O2 -dialect=spim main.ll runtime.ll     Then: spim -file main.s
  irc-cc -O2 app.wasm -o app                      Build a WASI program, with its runtime
  make CC=irc-cc CXX=irc-cxx

Exit status: 0 on success, 1 if the input is wrong, 2 if the flags are, or that of a program that failed.";

/// Optimise and compile LLVM IR, C, C++ and WebAssembly, and link a program
#[derive(Parser)]
#[command(name = "irc-cc", override_usage = USAGE, after_help = EXAMPLES)]
struct Flags {
    /// Where to write [default: a.out, or with -c or -S a file named after each input]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write objects, and do not link
    #[arg(short = 'c')]
    object: bool,
    /// Write assembly, and do not link
    #[arg(short = 'S')]
    assembly: bool,
    /// With -S write optimised IR, and with -c bitcode
    #[arg(long)]
    emit_llvm: bool,
    /// With spim or mars, write all the inputs as one file for those simulators
    #[arg(long, value_parser = ["gnu", "spim", "mars"], default_value = "gnu")]
    dialect: String,
    /// What makes the object of a module that has inline assembly [default: the target's GNU as]
    #[arg(long, value_name = "PROGRAM")]
    assembler: Option<PathBuf>,
    /// The name of the WebAssembly module, in the symbols of its exports
    #[arg(long, value_name = "NAME", default_value = MAIN)]
    module_name: String,
    /// Show where the time went
    #[arg(long)]
    time_passes: bool,
}

fn main() -> ExitCode {
    let mut words = match common::command_line() {
        Ok(words) if words.get(1).is_some_and(|mode| mode == "--driver-mode=wasm") => {
            return wasm::main(["irc-wasm".into()].into_iter().chain(words.into_iter().skip(2)));
        }
        Ok(words) => words.into_iter(),
        Err(status) => return status,
    };
    let name = words.next().unwrap_or_default();
    let is_cxx = Path::new(&name).file_stem().is_some_and(|stem| stem.as_encoded_bytes().ends_with(b"++"));
    let (line, own) = match Line::split(words) {
        Ok(parts) => parts,
        Err(failed) => return failed.into(),
    };
    if line.has("--version -version") {
        let printed = write_output(Path::new("-"), &[concat!("irc-cc ", env!("CARGO_PKG_VERSION"), "\n")]);
        return printed
            .map_err(Into::into)
            .and_then(|()| print_clang_version())
            .map_or_else(Into::into, |()| ExitCode::SUCCESS);
    }
    common::run_on([name].into_iter().chain(own), |flags: Flags| {
        let request = Request {
            stage: match (flags.assembly, flags.object) {
                (true, _) => Stage::Assembly,
                (false, true) => Stage::Object,
                (false, false) => Stage::Link,
            },
            emits_ir: flags.emit_llvm,
            output: flags.output,
            dialect: Dialect::from_name(&flags.dialect).expect("the flag takes only the names of dialects"),
            assembler: flags.assembler,
            module_name: flags.module_name,
            is_cxx,
        };
        Session::run(0, flags.time_passes, |session| build(session, &line, request))
    })
}
