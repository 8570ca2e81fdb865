//! The reader remembers lines. A module whose lines repeat must give what it does when no two lines are alike.

use super::{file, read};
use crate::harness::{Rng, seeds};

/// `text` with a renamed copy of each function after it.
fn doubled(text: &str) -> String {
    let copy = |(index, rest): (usize, &str)| {
        let function = &rest[..rest.find("\n}\n")?];
        Some(format!("\ndefine {}\n}}\n", function.replacen('@', &format!("@copy{index}."), 1)))
    };
    text.split("\ndefine ").skip(1).enumerate().filter_map(copy).fold(text.into(), |all, copy| all + &copy)
}

/// `text` with one name among its instructions, after `from`, changed to some other.
fn with_another_name(rng: &mut Rng, text: &str, from: usize) -> String {
    let name_at = |at: usize| {
        let length = text[at + 1..].find(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c)).unwrap_or(0);
        at..at + 1 + length
    };
    let starts: Vec<usize> = text.match_indices(['%', '@', '!']).map(|(at, _)| at).collect();
    let in_body = |at: usize| at > from && text[..at].rsplit('\n').next().is_some_and(|line| line.starts_with("  "));
    let old = name_at(rng.choice(starts.iter().copied().filter(|&at| in_body(at)).collect::<Vec<_>>()).unwrap());
    let alike = starts.iter().copied().filter(|&at| text.as_bytes()[at] == text.as_bytes()[old.start]);
    let mut near: Vec<usize> = alike.collect();
    near.sort_by_key(|at| at.abs_diff(old.start));
    let new = name_at(near[rng.usize(..near.len().min(12))]);
    [&text[..old.start], &text[new], &text[old.end..]].concat()
}

/// What the reader says of `text` once each line ends in the comment that `mark` gives for its number.
fn reading(text: &str, mark: fn(usize) -> usize) -> (String, Vec<String>) {
    let marked: String = text.lines().enumerate().map(|(n, line)| format!("{line} ;;{:05}\n", mark(n))).collect();
    let output = read(marked);
    let unmarked = |line: &str| line.split(" ;;").next().unwrap().to_owned();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    (
        String::from_utf8_lossy(&output.stdout).into(),
        String::from_utf8_lossy(&output.stderr).lines().map(unmarked).collect(),
    )
}

pub fn repeated_lines_read_as_new_ones_do() {
    let texts = ["language.ll", "old-syntax.ll", "repeats.ll"].map(file);
    let (mut accepted, mut refused) = (0, 0);
    for seed in seeds(120) {
        let mut rng = Rng::with_seed(seed);
        let original = &texts[rng.usize(..texts.len())];
        let text = with_another_name(&mut rng, &doubled(original), original.len());
        let repeated = reading(&text, |_| 0);
        assert_eq!(repeated, reading(&text, |line| line), "seed {seed}");
        *if repeated.0.is_empty() { &mut refused } else { &mut accepted } += 1;
    }
    assert!(accepted > 10 && refused > 10, "{accepted} accepted and {refused} refused");
}

/// More shapes than the reader keeps, each used twice, and then a long stretch in which none repeats.
pub fn many_shapes() {
    let constants = (0..9000).map(|n| n / 2).chain(10_000..20_000).chain(0..100);
    let line = |(index, constant)| format!("  %v{} = add i32 %v{index}, {constant}\n", index + 1);
    let text =
        format!("define void @f(i32 %v0) {{\n{}  ret void\n}}\n", constants.enumerate().map(line).collect::<String>());
    assert_eq!(super::printed(&text), text);
}
