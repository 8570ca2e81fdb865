//! Makes an object file by running the system's GNU assembler.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use super::{Compiled, reason};
use crate::target::Arch;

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

/// The object file for `compiled`, from the assembler `chosen` or else from the first usual one that is installed.
pub fn assemble(compiled: &Compiled, chosen: Option<&Path>) -> Result<Vec<u8>, String> {
    let scratch_failed = |error: io::Error| format!("cannot use a temporary file: {}", reason(&error));
    let scratch = tempfile::tempdir().map_err(scratch_failed)?;
    let (assembly, object) = (scratch.path().join("module.s"), scratch.path().join("module.o"));
    std::fs::write(&assembly, compiled.text.concat()).map_err(scratch_failed)?;
    let (usual, flags) = assemblers(compiled.arch);
    for program in chosen.map_or_else(|| usual.iter().map(Path::new).collect(), |program| vec![program]) {
        match Command::new(program).args(flags).arg(&assembly).arg("-o").arg(&object).status() {
            Ok(status) if status.success() => return std::fs::read(&object).map_err(scratch_failed),
            Ok(status) => return Err(format!("the assembler {} failed with {status}", program.display())),
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {}
            Err(error) => return Err(format!("cannot run {}: {}", program.display(), reason(&error))),
        }
    }
    let package = format!("binutils-{}", compiled.arch.triple().replace('_', "-"));
    Err(format!("-filetype=obj needs an assembler: install {package}, or name one with -assembler"))
}
