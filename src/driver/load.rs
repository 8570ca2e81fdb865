//! From the files on a command line to one program.

use std::path::{Path, PathBuf};

use super::{Mode, Program, Refused, Session, Stop, fail, is_standard_stream, read_source};
use crate::link::link;

impl Session {
    /// The program in `paths`. The bodies of a single file stay text, and several files are linked.
    pub fn load(&mut self, paths: &[PathBuf]) -> Result<Program, Stop> {
        let [path] = paths else {
            return self.load_and_link(&paths.iter().map(|path| (&**path, Mode::default())).collect::<Vec<_>>());
        };
        let source = read_source(path)?;
        self.log.timer.lap("read the file");
        self.read(source).or_else(|refused| self.report(Err(refused)))
    }

    /// Reads and links `files`. The user gets the messages of all, even after one has an error.
    pub fn load_and_link(&mut self, files: &[(&Path, Mode)]) -> Result<Program, Stop> {
        if files.iter().filter(|(path, _)| is_standard_stream(path)).count() > 1 {
            return Err(fail("standard input is named twice, but can be read only once"));
        }
        let read = |&(path, mode): &(&Path, Mode)| {
            let source = read_source(path)?;
            self.log.timer.lap("read the file");
            let program = self.read_whole(source);
            Ok((self.report(program)?, mode))
        };
        let programs: Vec<Result<_, Stop>> = files.iter().map(read).collect();
        let linked = self.link(programs.into_iter().collect::<Result<_, _>>()?);
        self.report(linked)
    }

    /// Links verified programs whose bodies are held. The session's messages then point into all of them.
    pub fn link(&mut self, programs: Vec<(Program, Mode)>) -> Result<Program, Refused> {
        link(programs, self.threads, &mut self.sources, &mut self.log.diagnostics, &mut self.log.timer).ok_or(Refused)
    }
}
