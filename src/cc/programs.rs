//! Finds and runs clang and the system's driver.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};

use super::line::matches;
use crate::driver::{Stop, fail, folder, reason};
use crate::leftovers::{self, Leftover, Listed};
use crate::target::Arch;

/// The variable that names the clang to use.
const CLANG_VARIABLE: &str = "IRC_CLANG";
/// The releases whose `clang-N` is looked for, if there is no plain `clang`.
const RELEASES: std::ops::RangeInclusive<u32> = 11..=40;
/// A command line that is longer than this goes through a file. No system allows less.
const MAX_LINE_BYTES: usize = 30_000;
/// The flags of clang's that gcc does not have, and that choosing the right gcc stands for.
const ONLY_CLANG: &str = "-target --target=* --driver-mode=* -Qunused-arguments -faddrsig -fno-addrsig -Xclang -mllvm";

/// The run ends with this status, and standard error already says why.
pub struct Failed(pub u8);

impl Failed {
    pub const WRONG_FLAGS: Failed = Failed(2);

    pub fn wrong_flags(message: impl Into<String>) -> Failed {
        fail(message);
        Failed::WRONG_FLAGS
    }
}

impl From<Stop> for Failed {
    fn from(Stop: Stop) -> Failed {
        Failed(1)
    }
}

impl From<Failed> for ExitCode {
    fn from(Failed(status): Failed) -> ExitCode {
        status.into()
    }
}

/// The program `name` on the `PATH`, unless that is irc-cc under another name.
fn find(name: &str) -> Option<PathBuf> {
    let own = std::env::current_exe().and_then(std::fs::canonicalize).ok();
    let is_other = |path: &PathBuf| path.is_file() && std::fs::canonicalize(path).ok() != own;
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&name)).find(is_other)
}

fn find_clang() -> Option<PathBuf> {
    let chosen = std::env::var_os(CLANG_VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from);
    chosen.or_else(|| find("clang")).or_else(|| RELEASES.rev().find_map(|release| find(&format!("clang-{release}"))))
}

/// Build systems learn from this which flags they can pass.
pub fn print_clang_version() -> Result<(), Failed> {
    find_clang().map_or(Ok(()), |path| Program::new(path, true).flag("--version").run())
}

/// A command that is being put together.
pub struct Program {
    path: PathBuf,
    is_clang: bool,
    words: Vec<OsString>,
}

impl Program {
    fn new(path: PathBuf, is_clang: bool) -> Program {
        Program { path, is_clang, words: Vec::new() }
    }

    /// clang, which is needed for `purpose`.
    pub fn clang(purpose: &str) -> Result<Program, Stop> {
        let missing = || {
            fail(format!(
                "{purpose} needs clang, which is not on the PATH: install it, as with `apt install clang`, or name it \
                 in {CLANG_VARIABLE}"
            ))
        };
        find_clang().map(|path| Program::new(path, true)).ok_or_else(missing)
    }

    /// What preprocesses, assembles and links: clang, whose flags these are, or else gcc. `foreign` is the target if
    /// that is not this machine.
    pub fn driver(foreign: Option<Arch>, is_cxx: bool) -> Result<Program, Stop> {
        if let Some(path) = find_clang() {
            return Ok(Program::new(path, true));
        }
        let (gcc, plain) = if is_cxx { ("g++", "c++") } else { ("gcc", "cc") };
        let triple = foreign.map(Arch::triple);
        let name = triple.as_ref().map_or(plain.to_owned(), |triple| format!("{triple}-{gcc}"));
        let package = triple.map_or(gcc.to_owned(), |triple| format!("{gcc}-{}", triple.replace('_', "-")));
        let missing = || {
            fail(format!(
                "this needs `{name}` or clang, and neither is on the PATH: install one, as with `apt install {package}`"
            ))
        };
        find(&name).map(|path| Program::new(path, false)).ok_or_else(missing)
    }

    /// Adds a flag, with its value if that is a word of its own.
    pub fn flag_with(&mut self, flag: impl AsRef<OsStr>, value: Option<impl AsRef<OsStr>>) -> &mut Self {
        if self.is_clang || !matches(ONLY_CLANG, &flag.as_ref().to_string_lossy()) {
            self.words.push(flag.as_ref().into());
            self.words.extend(value.map(|value| value.as_ref().into()));
        }
        self
    }

    pub fn flag(&mut self, flag: impl AsRef<OsStr>) -> &mut Self {
        self.flag_with(flag, None::<&str>)
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) -> &mut Self {
        self.words.extend(words.into_iter().map(Into::into));
        self
    }

    /// Runs it to its end. It reads `input` if there is any, and its output is returned if `is_read`.
    fn finish(&self, input: Option<&[u8]>, is_read: bool) -> io::Result<(ExitStatus, Vec<u8>)> {
        let mut command = Command::new(&self.path);
        let is_long = self.words.iter().map(|word| word.len() + 1).sum::<usize>() > MAX_LINE_BYTES;
        let list = is_long.then(|| response_file(&self.words)).transpose()?;
        match &list {
            Some(list) => command.arg([OsStr::new("@"), list.path().as_os_str()].join(OsStr::new(""))),
            None => command.args(&self.words),
        };
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::inherit() });
        let mut child = leftovers::spawn(command.stdout(if is_read { Stdio::piped() } else { Stdio::inherit() }))?;
        let output = std::thread::scope(|scope| {
            // A program that stops reading says why by itself.
            child.stdin.take().zip(input).map(|(mut pipe, input)| scope.spawn(move || pipe.write_all(input)));
            child.finish(Child::wait_with_output)
        })?;
        Ok((output.status, output.stdout))
    }

    fn outcome(&self, input: Option<&[u8]>, is_read: bool) -> Result<Vec<u8>, Failed> {
        let name = self.path.display();
        match self.finish(input, is_read) {
            Ok((status, output)) if status.success() => Ok(output),
            Ok((status, _)) if let Some(code) = status.code() => Err(Failed(u8::try_from(code).unwrap_or(1))),
            Ok((status, _)) => Err(fail(format!("{name} ended with {status}")).into()),
            Err(error) => Err(fail(format!("cannot run {name}: {}", reason(&error))).into()),
        }
    }

    /// What it prints, given `input`.
    pub fn output(&self, input: Option<&[u8]>) -> Result<Vec<u8>, Failed> {
        self.outcome(input, true)
    }

    pub fn run(&self) -> Result<(), Failed> {
        self.outcome(None, false).map(drop)
    }

    /// Runs it to make `outputs`. A driver that fails removes such a file, so another name keeps the old one. A linker
    /// never writes into the old file, so a link will do if it `links`; an assembler does.
    pub fn run_for(&self, outputs: &[PathBuf], links: bool) -> Result<(), Failed> {
        let keep = |output: &PathBuf| {
            let make = |name: &Path| if links { std::fs::hard_link(output, name) } else { copy(output, name) };
            Listed::new(
                || tempfile::Builder::new().prefix(".irc-").make_in(folder(output), make),
                |old| Leftover::Spare { copy: old.path().to_owned(), original: output.clone() },
            )
            .ok()
        };
        let files = outputs.iter().filter(|output| output.is_file());
        let kept: Vec<_> = files.filter_map(|output| Some((output, keep(output)?))).collect();
        let lost = kept.into_iter().filter(|(output, _)| !output.exists());
        self.run().inspect_err(|_| lost.for_each(|(output, old)| old.finish(|old| drop(old.persist(output)))))
    }
}

/// Copies a file with its time, by which make tells whether it is out of date.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let (mut old, mut new) = (File::open(from)?, File::create_new(to)?);
    io::copy(&mut old, &mut new)?;
    new.set_permissions(old.metadata()?.permissions())?;
    new.set_modified(old.metadata()?.modified()?)
}

/// A file that gcc and clang read as `words`.
fn response_file(words: &[OsString]) -> io::Result<Listed<tempfile::NamedTempFile>> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_encoded_bytes() {
            text.extend(b"\"\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        }
        text.extend(b"\"\n");
    }
    let mut file = leftovers::file(tempfile::NamedTempFile::new)?;
    file.write_all(&text).map(|()| file)
}
