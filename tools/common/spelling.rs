//! Rewrites LLVM's ways of spelling a flag into the ones that clap reads.
//!
//! LLVM takes one dash or two before any flag, `=` or a space before a value, and `=true` or `=false` after a switch.
//! It never bundles short flags, so `-opt-level` is an unknown flag and not `-o pt-level`.

use std::ffi::OsString;

use clap::{Arg, Command};

/// `words` as clap expects them. `command` must have been built.
pub fn for_clap(command: &Command, mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut result = Vec::from_iter(words.next());
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--") => result.extend(std::iter::once(word).chain(&mut words)),
            Some(text) if text.starts_with('-') && text != "-" => result.extend(flag(command, text, &mut words)),
            _ => result.push(word),
        }
    }
    result
}

/// The one word for the flag `text`, with its value taken from `rest` if need be. A switch that is off has none.
fn flag(command: &Command, text: &str, rest: &mut impl Iterator<Item = OsString>) -> Option<OsString> {
    let bare = text.strip_prefix("--").unwrap_or(&text[1..]);
    let (name, value) = split_value(command, bare);
    let Some(known) = find(command, name) else {
        return Some(format!("--{bare}").into());
    };
    let mut word = OsString::from(if name.len() == 1 { format!("-{name}") } else { format!("--{name}") });
    let value = match (value, known.get_action().takes_values()) {
        (Some("true" | "1"), false) => None,
        (Some("false" | "0"), false) => return None,
        (None, true) if known.get_num_args().is_some_and(|count| count.min_values() > 0) => rest.next(),
        _ => value.map(OsString::from),
    };
    if let Some(value) = value {
        word.extend(["=".into(), value]);
    }
    Some(word)
}

/// Splits `name=value`, and also `O2`, `j4` and `DNAME=1`: a capital or a digit marks where such a value starts.
fn split_value<'a>(command: &Command, bare: &'a str) -> (&'a str, Option<&'a str>) {
    let (name, value) = bare.split_once('=').map_or((bare, None), |(name, value)| (name, Some(value)));
    let attached = matches!(name.as_bytes(), [b'A'..=b'Z', _, ..] | [_, b'0'..=b'9', ..])
        && find(command, name).is_none()
        && find(command, &name[..1]).is_some_and(|short| short.get_action().takes_values());
    if attached { (&bare[..1], Some(&bare[1..])) } else { (name, value) }
}

fn find<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|flag| {
        flag.get_short().is_some_and(|short| name.chars().eq([short]))
            || flag.get_long() == Some(name)
            || flag.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
    })
}
