//! Makes the object of a module that has inline assembly, by running the system's GNU assembler.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Output};

use super::{Diagnostic, Log, Refused, Severity, Span, reason};
use crate::leftovers;
use crate::machine::Options;
use crate::output::gnu::Assembly;
use crate::target::Arch;

/// What the assembler's input is called, in a folder of its own.
const INPUT: &str = "module.s";

/// The assemblers that can serve `arch`, the best first, and the flags that select `arch` in each.
fn assemblers(arch: Arch) -> (Vec<&'static str>, &'static [&'static str]) {
    const MIPS: [&str; 2] = ["mips-linux-gnu-as", "mipsel-linux-gnu-as"];
    const X86: [&str; 2] = ["x86_64-linux-gnu-as", "i686-linux-gnu-as"];
    let on_mips = cfg!(all(target_os = "linux", target_arch = "mips"));
    let on_x86 = cfg!(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64")));
    // Left to itself, the MIPS assembler assumes a far older processor than gcc tells it to.
    let (cross, is_native, flags): (_, _, &[_]) = match arch {
        Arch::Mips => (MIPS, on_mips, &["-EB", "-mips32r2"]),
        Arch::Mipsel => (MIPS, on_mips, &["-EL", "-mips32r2"]),
        Arch::X86 => (X86, on_x86, &["--32"]),
        Arch::X86_64 => (X86, on_x86, &["--64"]),
    };
    (is_native.then_some("as").into_iter().chain(cross).collect(), flags)
}

/// The object file for `assembly`, from the assembler that `options` name or else from the first usual one that is installed.
/// Its messages go to `log`, at the IR that each line comes from.
pub fn assemble(assembly: &Assembly, arch: Arch, options: &Options, log: &mut Log) -> Result<Vec<u8>, Refused> {
    let statements = assembly.statement_lines();
    let (ended, object) = run(assembly, arch, options).map_err(|message| {
        let first = statements.first().map_or(Span::NOWHERE, |&(.., span)| span);
        log.refuse([Diagnostic::new(Severity::Error, message).at(first, "this needs an assembler")])
    })?;
    let mut messages: Vec<Diagnostic> =
        String::from_utf8_lossy(&ended.stderr).lines().filter_map(|line| translate(line, &statements)).collect();
    if object.is_none() && !messages.iter().any(Diagnostic::is_error) {
        messages.push(Diagnostic::new(
            Severity::Error,
            format!("the assembler made no object, and ended with {}", ended.status),
        ));
    }
    log.check(messages)?;
    object.ok_or(Refused)
}

/// How the assembler ended, and the object if it made one.
fn run(assembly: &Assembly, arch: Arch, options: &Options) -> Result<(Output, Option<Vec<u8>>), String> {
    let scratch_failed = |error: io::Error| format!("cannot use a temporary file: {}", reason(&error));
    let scratch = leftovers::folder().map_err(scratch_failed)?;
    let (input, object) = (scratch.path().join(INPUT), scratch.path().join("module.o"));
    let mut file = io::BufWriter::new(std::fs::File::create(&input).map_err(scratch_failed)?);
    assembly
        .chunks
        .iter()
        .try_for_each(|chunk| file.write_all(&chunk.text))
        .and_then(|()| file.flush())
        .map_err(scratch_failed)?;
    let ((usual, flags), chosen) = (assemblers(arch), options.assembler.as_deref());
    for program in chosen.map_or_else(|| usual.iter().map(Path::new).collect(), |program| vec![program]) {
        let mut command = Command::new(program);
        command
            .args(flags)
            .args(options.include_folders.iter().flat_map(|folder| ["-I", folder]))
            .args(&options.assembler_flags);
        match leftovers::output(command.arg(&input).arg("-o").arg(&object).env("LC_ALL", "C")) {
            Ok(ended) => {
                let bytes = ended.status.success().then(|| std::fs::read(&object).ok()).flatten();
                return Ok((ended, bytes));
            }
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {}
            Err(error) => return Err(format!("cannot run {}: {}", program.display(), reason(&error))),
        }
    }
    let package = format!("binutils-{}", arch.triple().replace('_', "-"));
    Err(format!("no assembler for inline assembly is installed: install {package}, or name one with -assembler"))
}

/// One `line` that the assembler printed, such as `FILE:12: Error: TEXT`, at the statement that it is about.
fn translate(line: &str, statements: &[(usize, usize, Span)]) -> Option<Diagnostic> {
    let after_name = line.split_once(&format!("{INPUT}:")).map_or(line, |(_, rest)| rest);
    let (number, text) =
        match after_name.split_once(": ").and_then(|(number, text)| Some((number.parse::<usize>().ok()?, text))) {
            Some((number, text)) => (Some(number), text),
            None => (None, after_name.trim()),
        };
    let (severity, text) = match text.split_once(": ") {
        _ if text.is_empty() || text.ends_with("Assembler messages:") => return None,
        Some(("Error" | "Fatal error", rest)) => (Severity::Error, rest),
        Some(("Warning", rest)) => (Severity::Warning, rest),
        _ => (Severity::Note, text),
    };
    let message = Diagnostic::new(severity, format!("the assembler says: {text}"));
    let later = &statements[statements.partition_point(|&(_, last, _)| Some(last) < number)..];
    Some(match later.first().filter(|&&(first, ..)| Some(first) <= number) {
        Some(&(.., span)) => message.at(span, ""),
        None => message,
    })
}
