//! Random modules with every linkage: irc-link keeps the symbols that llvm-link keeps, from the same inputs.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use irc::{Constant, GlobalKind, Linkage, Module};

use crate::harness::{Rng, Trial, command, output_of, seeds, test};

const NAMES: usize = 5;
const DEFINED: [&str; 9] =
    ["", "internal", "private", "weak", "weak_odr", "linkonce", "linkonce_odr", "available_externally", "common"];

/// Variables `@g0` and on. Each definition holds the number of its file, and the address of another variable.
///
/// With a flag, llvm-link forgets to apply it to the `linkonce` members of a comdat, and loses the visibility of an
/// `available_externally` variable, so there are none of those unless `is_plain`.
fn module(rng: &mut Rng, file: usize, is_plain: bool) -> String {
    let mut text = String::new();
    writeln!(text, "$g0 = comdat any\n$other = comdat any").unwrap();
    for name in 0..NAMES {
        let linkage =
            if name == 0 { ["weak", "linkonce_odr"][rng.usize(..2)] } else { DEFINED[rng.usize(..DEFINED.len())] };
        let linkage = if linkage == "available_externally" && !is_plain { "weak" } else { linkage };
        let is_local = matches!(linkage, "internal" | "private");
        let visibility = if is_local { "" } else { ["", "", "hidden", "protected"][rng.usize(..4)] };
        let (promise, size) = (["", "unnamed_addr", "local_unnamed_addr"][rng.usize(..3)], rng.usize(1..4));
        let ty = format!("{{ i32, ptr, [{size} x i64] }}");
        let comdat = match name {
            0 => ", comdat",
            _ if is_local || matches!(linkage, "common" | "available_externally") => "",
            _ if linkage.starts_with("linkonce") && !is_plain => "",
            _ => ["", "", ", comdat($g0)", ", comdat($other)"][rng.usize(..4)],
        };
        let rest = if name > 0 && rng.u8(..3) == 0 {
            format!(
                "{} {visibility} {promise} {} i32",
                ["external", "extern_weak"][rng.usize(..2)],
                ["global", "constant"][rng.usize(..2)]
            )
        } else if linkage == "common" {
            format!("common {visibility} {promise} global {ty} zeroinitializer, align {}", 1 << rng.usize(2..6))
        } else {
            let value = format!("{{ i32 {}, ptr @g{}, [{size} x i64] zeroinitializer }}", file + 1, rng.usize(..NAMES));
            format!("{linkage} {visibility} {promise} global {ty} {value}{comdat}")
        };
        writeln!(text, "@g{name} = {rest}").unwrap();
    }
    writeln!(text, "@root{file} = global ptr @g{}", rng.usize(..NAMES)).unwrap();
    text
}

/// What is known of each global that other modules can see.
fn symbols(text: &[u8]) -> BTreeSet<String> {
    let module = Module::parse("linked.ll", text).unwrap();
    module.verify().unwrap();
    let public = module.globals().filter(|global| !matches!(global.linkage(), Linkage::Internal | Linkage::Private));
    let describe = |global: irc::Global| {
        let GlobalKind::Variable { constant, initializer } = global.kind() else { panic!("there are only variables") };
        let file = if let Some(Constant::Aggregate(_, fields)) = &initializer { fields.first() } else { None };
        let (name, ty) = (global.name(), initializer.as_ref().map(|_| global.ty()));
        format!(
            "{name} {:?} {:?} {constant} {ty:?} {file:?} {:?}",
            global.linkage(),
            global.visibility(),
            ty.and(global.align())
        )
    };
    public.map(describe).collect()
}

fn agrees_with_llvm_link(folder: &Path) {
    let mut linked = 0;
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        // After `-internalize`, llvm-link lets a third input's comdat lose to one that is internal by then.
        let last = ["2.ll", "2.ll", "-only-needed 2.ll", "-internalize", "-override=2.ll"][rng.usize(..5)];
        let texts: Vec<String> = (0..3).map(|file| module(&mut rng, file, last == "2.ll")).collect();
        texts
            .iter()
            .enumerate()
            .for_each(|(file, text)| std::fs::write(folder.join(format!("{file}.ll")), text).unwrap());
        let words = format!("-S 0.ll 1.ll {last}");
        let [ours, theirs] = ["irc-link", "llvm-link-22"]
            .map(|tool| output_of(command(tool).args(words.split(' ')).current_dir(folder), ""));
        let story = || {
            format!(
                "seed {seed}: {words}\n{}\n{}{}",
                texts.join("\n"),
                ours.stderr.escape_ascii(),
                theirs.stderr.escape_ascii()
            )
        };
        assert_eq!(ours.status.success(), theirs.status.success(), "{}", story());
        if ours.status.success() {
            assert_eq!(symbols(&ours.stdout), symbols(&theirs.stdout), "{}", story());
            linked += 1;
        }
    }
    assert!(linked > 200, "only {linked} were linked");
}

pub fn tests() -> Vec<Trial> {
    vec![test("link/random", &["llvm-link-22"], agrees_with_llvm_link)]
}
