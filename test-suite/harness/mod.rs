//! What tests are written with: trials that name the tools they need, commands, and seeded random numbers.

pub mod failures;
pub mod lit;

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

pub use fastrand::Rng;
pub use libtest_mimic::Trial;

/// The targets of `run-on`.
pub const TARGETS: [&str; 4] = ["mips", "mipsel", "i686", "x86-64"];

/// The folder of the test suite.
pub fn suite() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("test-suite")
}

/// The built tools and the suite's helper commands, then the user's `PATH`.
static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let tools = Path::new(env!("CARGO_BIN_EXE_irc-filecheck")).with_file_name("");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = [tools, suite().join("bin")].into_iter().chain(std::env::split_paths(&inherited));
    std::env::join_paths(folders).expect("the checkout's path has no colon")
});

/// Whether `feature`, a target of `run-on` or a program, is installed.
pub fn is_available(feature: &str) -> bool {
    static RUNNABLE: LazyLock<String> = LazyLock::new(|| stdout_of(command("run-on").arg("--list"), ""));
    RUNNABLE.lines().any(|target| target == feature) || std::env::split_paths(&*PATH).any(|f| f.join(feature).is_file())
}

/// A test that fails by panicking, and shows as ignored unless all that it `requires` is installed.
/// `body` gets an empty folder of its own.
pub fn test(name: impl Into<String>, requires: &[&str], body: impl FnOnce(&Path) + Send + 'static) -> Trial {
    let run = move || {
        body(tempfile::tempdir()?.path());
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(!requires.iter().all(|feature| is_available(feature)))
}

/// A command that finds irc's tools, `run-on` and the rest by their bare names.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", &*PATH);
    command
}

/// A bash script that stops at the first failure. Each of its processes gets two minutes of CPU, so a hang ends.
pub fn shell(script: &str) -> Command {
    let mut bash = command("bash");
    bash.arg("-c").arg(format!("set -eo pipefail; ulimit -t 120\n{script}"));
    bash
}

/// Runs `command` to its end with `input` on standard input.
pub fn output_of(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().expect("a temporary file can be made");
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).expect("a temporary file can be written");
    command.stdin(file).output().unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()))
}

/// What `command` prints for `input`. It must succeed.
#[track_caller]
pub fn stdout_of(command: &mut Command, input: impl AsRef<[u8]>) -> String {
    let output = output_of(command, input);
    let words: Vec<_> = std::iter::once(command.get_program()).chain(command.get_args()).collect();
    assert!(output.status.success(), "{words:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The seeds for a random test: `count` of them, times `IRC_TEST_SCALE`, starting at `IRC_TEST_SEED`.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting = |name, default| {
        std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
    };
    let first = setting("IRC_TEST_SEED", 0);
    first..first + count * setting("IRC_TEST_SCALE", 1)
}
