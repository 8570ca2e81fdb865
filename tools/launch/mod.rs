//! A tool that is a mode of another, which is installed beside it. That keeps one copy of the code that they share.

use std::process::{Command, ExitCode};

/// Runs `tool` with `mode` before this program's arguments.
pub fn run(tool: &str, mode: &str) -> ExitCode {
    let name = format!("{tool}{}", std::env::consts::EXE_SUFFIX);
    let program = std::env::current_exe().map_or_else(|_| name.clone().into(), |own| own.with_file_name(&name));
    let mut command = Command::new(&program);
    command.arg(mode).args(std::env::args_os().skip(1));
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
