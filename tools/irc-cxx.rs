//! irc-cxx: irc-cc as a C++ compiler, as clang++ is to clang. It runs the irc-cc that is installed beside it.

mod launch;

fn main() -> std::process::ExitCode {
    launch::run("irc-cc", "--driver-mode=g++")
}
