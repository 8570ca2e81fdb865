//! The folds as a whole: every rule has its two lit cases, and random functions keep their meaning.

mod generate;
mod interpret;
pub mod programs;

use std::collections::HashSet;
use std::fs;

use crate::harness::{Rng, Trial, command, output_of, seeds, stdout_of, suite, test};
use interpret::{Function, Outcome};

const FUNCTIONS_PER_SEED: usize = 100;

pub fn tests() -> Vec<Trial> {
    vec![
        test("opt/each-rule-fires-and-holds-back", &[], |_| each_rule_fires_and_holds_back()),
        test("opt/random-functions", &[], |_| seeds(12).for_each(random_functions_are_refined)),
        test("run/random/poison", &[], |_| seeds(6).for_each(interpreters_agree)),
        test("opt/a-wrong-fold-is-noticed", &[], |_| a_wrong_fold_is_noticed()),
    ]
}

/// Each function of `module`, with the name of each rule that fires in it.
fn fired_rules(module: &str) -> Vec<(String, String)> {
    let pass = if module.starts_with("; RUN: irc-opt -instcombine") { "-instcombine" } else { "-fold-casts" };
    let notes = output_of(command("irc-opt").args(["--explain", "-disable-output", pass]), module).stderr;
    let lines: Vec<&str> = module.lines().collect();
    let fired = |note: &str| {
        let (rule, rest) = note.split_once('`')?;
        let line: usize = rest.split(':').nth(1)?.parse().ok()?;
        let header = lines[..line].iter().rfind(|line| line.starts_with("define"))?;
        Some((header.split_once('@')?.1.split_once('(')?.0.to_owned(), rule.to_owned()))
    };
    String::from_utf8_lossy(&notes).split("folded by `").skip(1).filter_map(fired).collect()
}

fn each_rule_fires_and_holds_back() {
    let files = fs::read_dir(suite().join("opt/fold")).expect("the folder exists");
    let modules: Vec<String> = files.flatten().flat_map(|file| fs::read_to_string(file.path())).collect();
    let fired: HashSet<(String, String)> = modules.iter().flat_map(|module| fired_rules(module)).collect();
    for name in irc::internal::opt::rules().map(|rule| rule.name) {
        assert!(fired.contains(&(name.into(), name.into())), "`{name}` does not fire in a function @{name}");
        assert!(modules.iter().any(|module| module.contains(&format!("@{name}.not("))), "@{name}.not is missing");
        assert!(!fired.contains(&(format!("{name}.not"), name.into())), "`{name}` fires in @{name}.not");
    }
}

/// Arguments for which `after` does something that `before` does not allow.
fn counterexample(before: &Function, after: &Function) -> Option<Vec<Option<u64>>> {
    before.every_input().into_iter().find(|args| match (before.run(args), after.run(args)) {
        (Outcome::Undefined, _) | (Outcome::Returns(None), Outcome::Returns(_)) => false,
        (old, new) => old != new,
    })
}

fn random_functions_are_refined(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let layout = if seed.is_multiple_of(2) { "" } else { "target datalayout = \"e-n4:8\"\n" };
    let functions: String = (0..FUNCTIONS_PER_SEED).map(|index| generate::function(&mut rng, index)).collect();
    let module = format!("{layout}{functions}");
    for passes in ["-fold-casts", "-instcombine", "-O2"] {
        let folded = stdout_of(command("irc-opt").args([passes, "-verify-each"]), &module);
        let (before, after) = (interpret::parse(&module), interpret::parse(&folded));
        assert_eq!([before.len(), after.len()], [FUNCTIONS_PER_SEED; 2]);
        for (before, after) in before.iter().zip(&after) {
            let args = counterexample(before, after);
            assert!(args.is_none(), "seed {seed}, {passes}, arguments {args:?}:\n{}\n{}", before.text, after.text);
        }
        let again = stdout_of(command("irc-opt").arg(passes), &folded);
        for (once, twice) in after.iter().zip(interpret::parse(&again)).filter(|_| passes != "-O2") {
            assert_eq!(once.text, twice.text, "seed {seed}, {passes}: a second run changes something");
        }
    }
}

/// irc's interpreter finds poison and undefined behaviour for just the arguments that the test's own does.
fn interpreters_agree(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let text: String = (0..FUNCTIONS_PER_SEED).map(|index| generate::function(&mut rng, index)).collect();
    let module = irc::Module::parse("random.ll", &text).unwrap();
    let mut interpreter = irc::Interpreter::new(&module, irc::RunOptions::default()).unwrap();
    for (own, function) in interpret::parse(&text).iter().zip(module.functions()) {
        for args in own.every_input().into_iter().filter(|args| !args.contains(&None)) {
            let data: Vec<irc::Datum> = args.iter().flatten().map(|&arg| irc::Datum::Int(arg.into())).collect();
            let (expected, result) = (own.run(&args), interpreter.call(&function.name()[1..], &data));
            let agrees = match (&expected, &result) {
                (Outcome::Returns(Some(bits)), Ok(irc::Datum::Int(value))) => {
                    value.rem_euclid(1 << own.result_width) == i128::from(*bits)
                }
                (Outcome::Returns(None), Ok(irc::Datum::Undefined)) | (Outcome::Undefined, Err(_)) => true,
                _ => false,
            };
            assert!(agrees, "seed {seed}, arguments {args:?}: {expected:?}, but {result:?}\n{}", own.text);
        }
    }
}

fn a_wrong_fold_is_noticed() {
    let with = |flag: &str| format!("define i4 @f(i2 %x) {{\n  %r = zext {flag}i2 %x to i4\n  ret i4 %r\n}}\n");
    let texts = [with(""), with("nneg ")];
    let [plain, flagged] = [0, 1].map(|index| interpret::parse(&texts[index]).remove(0));
    assert_eq!(counterexample(&plain, &flagged), Some(vec![Some(2)]));
    assert_eq!(counterexample(&flagged, &plain), None);
}
