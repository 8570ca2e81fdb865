//! irc-cxx: irc-cc as a C++ compiler, as clang++ is to clang. It runs the irc-cc that is installed beside it.

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let name = format!("irc-cc{}", std::env::consts::EXE_SUFFIX);
    let program = std::env::current_exe().map_or_else(|_| name.clone().into(), |own| own.with_file_name(&name));
    let mut command = Command::new(&program);
    command.arg("--driver-mode=g++").args(std::env::args_os().skip(1));
    #[cfg(unix)]
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    let error = match command.status() {
        Ok(status) => {
            return status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from);
        }
        Err(error) => error,
    };
    eprintln!("error: cannot run {}: {error}", program.display());
    ExitCode::FAILURE
}
