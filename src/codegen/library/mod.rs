//! The library that a program gets in SPIM and MARS, and the course library for other targets. Both are written in IR.
//!
//! In each file, blank lines separate the items, and an item is one global with the comment before it. Routines call
//! only each other: a program's own `putch` or `memset` gets another label if the library needs its own.

mod adapters;
mod formats;
mod synonyms;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

pub use formats::check_formats;

use super::runtime;

const COURSE: &str = include_str!("course.ll");

const SIMULATOR: &[&str] = &[
    COURSE,
    include_str!("characters.ll"),
    include_str!("decimal.ll"),
    include_str!("errors.ll"),
    include_str!("exponential.ll"),
    include_str!("format.ll"),
    include_str!("heap.ll"),
    include_str!("math.ll"),
    include_str!("memory.ll"),
    include_str!("print_float.ll"),
    include_str!("printf.ll"),
    include_str!("random.ll"),
    include_str!("scan_number.ll"),
    include_str!("scanf.ll"),
    include_str!("streams.ll"),
    include_str!("strings.ll"),
    include_str!("system.ll"),
    include_str!("to_number.ll"),
];

/// The routine that writes the bytes which the library holds back. A program that has it must call it as it ends.
pub const FLUSH: &str = "__irc_flush";

/// Each item's text without its comment, by name.
static ITEMS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let paragraphs = SIMULATOR.iter().flat_map(|file| file.split("\n\n"));
    let items = paragraphs.map(|paragraph| {
        let comment = paragraph.split_inclusive('\n').take_while(|line| line.starts_with(';'));
        &paragraph[comment.map(str::len).sum()..]
    });
    let named = items.filter_map(|item| Some((globals(item).next()?.to_owned(), item.to_owned())));
    let mut all = named.chain(adapters::definitions()).collect();
    synonyms::add(&mut all);
    all
});

/// The globals that `text` names.
fn globals(text: &str) -> impl Iterator<Item = &str> {
    let ends = |letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter);
    text.split('@').skip(1).filter_map(move |rest| rest.split(ends).next())
}

/// A module that defines the course library over the C library.
pub fn hosted_source() -> String {
    [include_str!("hosted.ll"), COURSE].join("\n")
}

/// Whether a program for the simulators may use `name` without defining it.
pub fn provides(name: &[u8]) -> bool {
    str::from_utf8(name).is_ok_and(|name| ITEMS.contains_key(name))
}

/// Whether any of `names` brings in [`FLUSH`].
pub fn needs_flush<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(names), BTreeSet::new());
    while let Some(name) = pending.pop() {
        if seen.insert(name) {
            pending.extend(ITEMS.get(name).into_iter().flat_map(|item| globals(item)));
        }
    }
    seen.contains(FLUSH)
}

/// A module for the simulators that defines `names` and what they use, but for those that are `defined` already.
pub fn simulator_source<'a>(names: impl IntoIterator<Item = &'a str>, defined: impl Fn(&str) -> bool) -> String {
    let mut pending: BTreeSet<&str> = names.into_iter().collect();
    let (mut seen, mut text) = (BTreeSet::new(), String::new());
    while let Some(name) = pending.pop_first() {
        let Some(item) = seen.insert(name).then(|| ITEMS.get(name)).flatten() else { continue };
        if !defined(name) {
            pending.extend(globals(item));
            text += item;
        } else if let Some((header, _)) = item.strip_prefix("define").and_then(|rest| rest.split_once(" {\n")) {
            text += &format!("declare{header}");
        } else {
            text += &format!("@{name} = external global i8");
        }
        text += "\n";
    }
    text + &runtime::source(seen.into_iter().filter(|name| !ITEMS.contains_key(*name)), defined)
}
