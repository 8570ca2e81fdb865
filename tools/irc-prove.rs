//! irc-prove: runs the irc-opt that is installed beside it, which holds its code.

mod launch;

fn main() -> std::process::ExitCode {
    launch::run("irc-opt", "--driver-mode=prove")
}
