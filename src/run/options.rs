//! What a run may do, and what it reads and writes.

use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Options {
    /// Otherwise the program runs on as it would on hardware.
    pub is_checked: bool,
    /// In instructions.
    pub max_steps: u64,
    /// The bytes of all objects together.
    pub max_memory: u64,
    /// The bytes of all frames together, without their stack slots.
    pub max_stack: u64,
    /// Files can be opened only under these.
    pub folders: Vec<PathBuf>,
    /// `NAME=VALUE` for each variable.
    pub environment: Vec<Vec<u8>>,
    pub traces: bool,
    pub profiles: bool,
    /// Time then starts at a fixed date, and moves only when it is read, so that two runs agree.
    pub has_fixed_clock: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            is_checked: true,
            max_steps: u64::MAX,
            max_memory: 1024 << 20,
            max_stack: 512 << 20,
            folders: Vec::new(),
            environment: Vec::new(),
            traces: false,
            profiles: false,
            has_fixed_clock: false,
        }
    }
}

/// The program's standard streams.
pub struct Console<'p> {
    pub input: Box<dyn Read + 'p>,
    /// The same input, if it is a file, in which the program can move about.
    pub input_file: Option<File>,
    pub output: Box<dyn Write + 'p>,
    pub errors: Box<dyn Write + 'p>,
    /// Whether each line of output is shown at once.
    pub is_interactive: bool,
}

impl Console<'_> {
    /// The streams of this process.
    pub fn inherited() -> Self {
        use std::io::{IsTerminal, stderr, stdin, stdout};
        Console {
            input: Box::new(stdin()),
            input_file: input_file(),
            output: Box::new(stdout()),
            errors: Box::new(stderr()),
            is_interactive: stdout().is_terminal(),
        }
    }
}

fn input_file() -> Option<File> {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&std::io::stdin()).try_clone_to_owned();
    own.ok().map(File::from).filter(|file| file.metadata().is_ok_and(|found| found.is_file()))
}
