//! irc-wasm: runs the irc-cc that is installed beside it, which holds its code.

mod launch;

fn main() -> std::process::ExitCode {
    launch::run("irc-cc", "--driver-mode=wasm")
}
