//! The tools that share irc-opt's file, since most of their code is also its own.

mod link;
mod prove;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the tool that the first argument among `words` names, if it is one that a launcher passes.
pub fn run(words: &[OsString]) -> Option<ExitCode> {
    let mode = words.get(1)?.to_str()?.strip_prefix("--driver-mode=")?;
    let words = [format!("irc-{mode}").into()].into_iter().chain(words[2..].iter().cloned());
    match mode {
        "link" => Some(link::main(words)),
        "prove" => Some(prove::main(words)),
        _ => None,
    }
}
