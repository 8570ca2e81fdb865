//! A command line in clang's spelling, cut into flags and inputs.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::programs::Failed;
use crate::driver::is_standard_stream;

/// The flags whose value may be the next word.
const WITH_VALUE: &str = "-o -x -D -U -I -L -l -F -B -G -T -u -e -z -A -MF -MT -MQ -MJ -include -include-pch -imacros \
    -isystem -isystem-after -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot -isysroot \
    -imultilib -iframework -ivfsoverlay -cxx-isystem -stdlib++-isystem -Xclang -Xlinker -Xassembler -Xpreprocessor \
    -Xanalyzer -Xopenmp-target -mllvm -mthread-model -meabi -target -arch -rpath -framework -dumpdir -dumpbase \
    -dependency-file -dependency-dot -resource-dir -working-directory -serialize-diagnostics -fdebug-compilation-dir \
    -ftrapv-handler -specs -dialect -assembler --dialect --assembler -module-name --module-name --completions --message-format -message-format \
    --output --language --param \
    --sysroot --config --std --stdlib --rtlib --prefix --include --imacros --include-directory --library-directory \
    --define-macro --undefine-macro --for-linker --force-link --serialize-diagnostics --print-file-name \
    --print-prog-name";

/// The flags that irc-cc takes for itself, which no other program sees as they are.
const OWN: &str = "c S o emit-llvm dialect assembler module-name message-format time-passes help h completions";

/// The extensions of what clang would compile, but for IR. The second list is of C++.
const SOURCES: [&str; 2] =
    ["c i m mi cl cu hip ast", "cc cp cpp cxx c++ C CC CPP CXX C++ ii mm M mii cppm ccm cxxm c++m iim pcm clcpp"];

/// The extensions of assembly and of headers.
const OTHERS: &str = "s S sx asm h H hh hpp hxx";

/// What a file of LLVM's bitcode starts with.
const BITCODE_MAGIC: [u8; 4] = *b"BC\xc0\xde";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each == word)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Ir,
    /// clang reads it as a front end does a source.
    Bitcode,
    /// A binary or textual module.
    Wasm,
    C,
    Cxx,
    /// Assembly or a header.
    Other,
    /// Something for the linker.
    Linked,
}

impl Language {
    /// Whether irc makes its code.
    pub fn is_ours(self) -> bool {
        !matches!(self, Language::Other | Language::Linked)
    }
}

pub struct Input {
    pub path: PathBuf,
    pub language: Language,
    /// The value of the `-x` that holds for it.
    pub named: Option<String>,
}

fn is_bitcode(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == BITCODE_MAGIC
}

impl Input {
    fn new(path: PathBuf, named: Option<String>) -> Input {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        let language = match named.as_deref() {
            Some(name) if name.starts_with("assembler") || name.contains("-header") => Language::Other,
            Some("wasm") => Language::Wasm,
            None if matches!(extension, "wasm" | "wat") => Language::Wasm,
            Some(name) if name != "ir" => {
                if name.contains("c++") {
                    Language::Cxx
                } else {
                    Language::C
                }
            }
            None if is_among(SOURCES[0], extension) => Language::C,
            None if is_among(SOURCES[1], extension) => Language::Cxx,
            // Given an object that is bitcode, a linker would run LLVM's back end.
            _ if is_bitcode(&path) => Language::Bitcode,
            Some(_) => Language::Ir,
            None if matches!(extension, "ll" | "bc") || is_standard_stream(&path) => Language::Ir,
            None if is_among(OTHERS, extension) => Language::Other,
            None => Language::Linked,
        };
        Input { path, language, named }
    }

    /// Whether clang makes its IR under this command's flags.
    pub fn is_source(&self) -> bool {
        matches!(self.language, Language::C | Language::Cxx)
    }

    /// The file in the current folder that is named after it.
    pub fn sibling(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_stem().unwrap_or_default()).with_added_extension(extension)
    }
}

pub enum Word {
    /// With its value, if that is a word of its own.
    Flag(OsString, Option<OsString>),
    Input(Input),
}

/// All of a command line that is not irc-cc's own, in order.
#[derive(Default)]
pub struct Line {
    pub words: Vec<Word>,
}

impl Line {
    /// Returns the line, and irc-cc's own flags in LLVM's spelling.
    pub fn split(mut words: impl Iterator<Item = OsString>) -> Result<(Line, Vec<OsString>), Failed> {
        let (mut line, mut own, mut language, mut has_flags) = (Line::default(), Vec::new(), None, true);
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            if !has_flags || !text.starts_with('-') || text == "-" {
                let path = if text.starts_with('-') && text != "-" { Path::new(".").join(word) } else { word.into() };
                line.words.push(Word::Input(Input::new(path, language.clone())));
                continue;
            }
            let missing = || Failed::wrong_flags(format!("`{text}` needs a value"));
            let value = is_among(WITH_VALUE, &text).then(|| words.next().ok_or_else(missing)).transpose()?;
            let (name, joined) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value)));
            let mut choose = |name: Option<&str>| language = name.filter(|&name| name != "none").map(String::from);
            match name {
                "--" => has_flags = false,
                "-x" | "--language" => choose(value.as_deref().and_then(OsStr::to_str).or(joined)),
                "--output" => own.extend(["-o".into()].into_iter().chain(value.or(joined.map(OsString::from)))),
                "--compile" => own.push("-c".into()),
                "--assemble" => own.push("-S".into()),
                _ if text.starts_with("-x") => choose(Some(&text[2..])),
                _ if text.len() > 2 && text.starts_with("-o") && !text.starts_with("-obj") => {
                    own.extend(["-o".into(), text[2..].into()])
                }
                _ if is_among(OWN, name.trim_start_matches('-')) => own.extend([word].into_iter().chain(value)),
                _ => line.words.push(Word::Flag(word, value)),
            }
        }
        Ok((line, own))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> + Clone {
        self.words.iter().filter_map(|word| if let Word::Input(input) = word { Some(input) } else { None })
    }

    /// Each flag that is text, with its value if that is a word of its own.
    pub fn flags(&self) -> impl DoubleEndedIterator<Item = (&str, Option<&str>)> {
        self.words.iter().filter_map(|word| match word {
            Word::Flag(flag, value) => Some((flag.to_str()?, value.as_deref().and_then(OsStr::to_str))),
            Word::Input(_) => None,
        })
    }

    /// The last flag that is one of `patterns`, which have spaces between them. A `*` ends one that is only a start.
    pub fn last_of(&self, patterns: &str) -> Option<&str> {
        self.flags().map(|(flag, _)| flag).rfind(|flag| matches(patterns, flag))
    }

    pub fn has(&self, patterns: &str) -> bool {
        self.last_of(patterns).is_some()
    }

    /// Whether the last of the flags that turn something `on` or `off` turns it on.
    pub fn switch(&self, on: &str, off: &str) -> Option<bool> {
        self.last_of(&format!("{on} {off}")).map(|flag| matches(on, flag))
    }

    /// The value of the last flag that starts with one of `starts`.
    pub fn value(&self, starts: &'static str) -> Option<&str> {
        self.values(starts).next_back()
    }

    pub fn values(&self, starts: &'static str) -> impl DoubleEndedIterator<Item = &str> {
        self.flags().filter_map(move |(flag, value)| {
            let rest = starts.split(' ').find_map(|start| flag.strip_prefix(start))?;
            if rest.is_empty() { value } else { Some(rest) }
        })
    }
}

/// Whether `flag` is one of `patterns`, as [`Line::last_of`] takes them.
pub fn matches(patterns: &str, flag: &str) -> bool {
    patterns
        .split(' ')
        .any(|pattern| pattern.strip_suffix('*').map_or(pattern == flag, |start| flag.starts_with(start)))
}
