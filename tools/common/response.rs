//! Response files: a word `@FILE` stands for the words in that file, which are quoted as in a shell.

use std::ffi::OsString;
use std::path::Path;

use irc::internal::driver::{Stop, fail, read_source};

/// How many such files a command line may name, directly or not. One that names itself reaches this.
const MAX_FILES: usize = 1000;

/// `words` with each response file's words in its place. As in gcc and LLVM, a word that names no file stays.
/// So do those after `--`, which irc-run passes to its program.
pub fn expand(words: impl DoubleEndedIterator<Item = OsString>) -> Result<Vec<OsString>, Stop> {
    let (mut rest, mut expanded, mut files): (Vec<OsString>, _, _) = (words.rev().collect(), Vec::new(), 0);
    while let Some(word) = rest.pop() {
        if word == "--" {
            return Ok(expanded.into_iter().chain([word]).chain(rest.into_iter().rev()).collect());
        }
        let name = word.to_str().and_then(|word| word.strip_prefix('@'));
        let Some(name) = name.filter(|name| Path::new(name).metadata().is_ok_and(|found| !found.is_dir())) else {
            expanded.push(word);
            continue;
        };
        files += 1;
        if files > MAX_FILES {
            return Err(fail(format!("{name} is past the limit of {MAX_FILES} response files; one may name itself")));
        }
        let source = read_source(Path::new(name))?;
        let text =
            str::from_utf8(source.bytes()).map_err(|_| fail(format!("the response file {name} is not UTF-8")))?;
        let inner = shlex::split(&text.replace("\r\n", "\n"));
        let inner = inner.ok_or_else(|| fail(format!("the response file {name} has a quote that is not closed")))?;
        rest.extend(inner.into_iter().rev().map(OsString::from));
    }
    Ok(expanded)
}
