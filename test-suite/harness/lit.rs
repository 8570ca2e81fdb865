//! Runs the lit tests without lit. It knows the part of lit that docs/testing.md lists, and refuses the rest, so that
//! a test means the same here and under lit.cfg.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use super::{is_available, output_of, shell, suite};

const SUFFIXES: [&str; 3] = ["ll", "wat", "test"];
const UNKNOWN_KEYWORDS: [&str; 4] = ["XFAIL:", "UNSUPPORTED:", "DEFINE:", "ALLOW_RETRIES:"];

#[derive(Default)]
pub(super) struct Script {
    /// Each command, and the line that it starts on.
    commands: Vec<(usize, String)>,
    requires: Vec<String>,
}

pub fn tests() -> Vec<Trial> {
    files(&suite()).into_iter().map(trial).collect()
}

/// The test files under `folder`, in order.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the test suite can be listed");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the test suite can be listed").path()).collect();
    paths.sort();
    let tests_at = |path: PathBuf| match path.extension() {
        _ if path.is_dir() && !path.ends_with("Inputs") => files(&path),
        Some(extension) if SUFFIXES.iter().any(|suffix| extension == *suffix) => vec![path],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(tests_at).collect()
}

fn trial(path: PathBuf) -> Trial {
    let name = path.strip_prefix(suite()).expect("a test is in the suite").display().to_string();
    let script = parse(&String::from_utf8_lossy(&fs::read(&path).expect("a test can be read")));
    let is_ignored = script.as_ref().is_ok_and(|script| !script.requires.iter().all(|feature| is_available(feature)));
    // It is kept until the next run, for a look at what a failed test made.
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
    let body = move || {
        if scratch.exists() {
            fs::remove_dir_all(&scratch)?;
        }
        fs::create_dir_all(&scratch)?;
        run(&path, &script?, &scratch)
    };
    Trial::test(name, body).with_ignored_flag(is_ignored)
}

pub(super) fn parse(text: &str) -> Result<Script, String> {
    let mut script = Script::default();
    for (line, number) in text.lines().zip(1..).take_while(|(line, _)| !line.trim_end().ends_with(" END.")) {
        if let Some((_, command)) = line.split_once("RUN:") {
            match script.commands.last_mut().filter(|(_, last)| last.ends_with('\\')) {
                Some((_, last)) => *last = format!("{} {}", &last[..last.len() - 1], command.trim()),
                None => script.commands.push((number, command.trim().to_owned())),
            }
        } else if let Some((_, features)) = line.split_once("REQUIRES:") {
            script.requires.extend(features.split(',').map(|feature| feature.trim().to_owned()));
        } else if let Some(keyword) = UNKNOWN_KEYWORDS.iter().find(|keyword| line.contains(**keyword)) {
            return Err(format!("line {number}: this runner has no {keyword}"));
        }
    }
    if script.commands.last().is_none_or(|(_, last)| last.ends_with('\\')) {
        Err("the test has no complete RUN line; files that tests only read belong in an Inputs folder".into())
    } else if script.requires.iter().any(|feature| feature.is_empty() || feature.contains([' ', '!', '|', '&'])) {
        Err("REQUIRES takes a list of names with commas between them".into())
    } else if script.requires.is_empty() && script.commands.iter().any(|(_, command)| command.contains("run-on ")) {
        Err("a test that uses run-on needs a REQUIRES line with its targets".into())
    } else {
        Ok(script)
    }
}

pub(super) fn run(path: &Path, script: &Script, scratch: &Path) -> Result<(), Failed> {
    let mut bash = shell(r#"exec bash "$0" "$@""#);
    bash.arg(suite().join("harness/run-lines.bash")).current_dir(scratch);
    for (line, command) in &script.commands {
        bash.args([format!("RUN at line {line}"), substitute(command, path, &scratch.join("t.tmp"))]);
    }
    let output = output_of(&mut bash, "");
    if output.status.success() {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Err(stderr[stderr.rfind("RUN at line").unwrap_or(0)..].into())
}

fn substitute(command: &str, test: &Path, temporary: &Path) -> String {
    let folder = test.parent().expect("a test is in a folder");
    let substitutions = [("%s", test), ("%S", folder), ("%p", folder), ("%t", temporary)];
    let parts = command.split("%%").map(|part| {
        let replace = |part: String, (key, path): &(&str, &Path)| part.replace(key, &quoted(&path.to_string_lossy()));
        substitutions.iter().fold(part.to_owned(), replace)
    });
    parts.collect::<Vec<_>>().join("%")
}

/// `text` as one word of a shell command.
fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|character| character.is_alphanumeric() || "/._-+".contains(character));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
