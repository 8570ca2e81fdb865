//! The public API, from building a module to running it.

mod build;
mod c_abi;
mod change;
#[allow(dead_code, reason = "the example has a `main` of its own")]
#[path = "../../docs/examples/count_loops.rs"]
mod count_loops;
mod misuse;
mod read;
mod run;
#[allow(dead_code, reason = "the example has a `main` of its own")]
#[path = "../../docs/examples/tiny.rs"]
mod tiny;

use std::path::Path;

use irc::{CompileOptions, Module, Target};

use crate::harness::{Trial, command, stdout_of, suite, test};

/// Each target as `run-on` and as a triple name it.
const TARGETS: [(&str, &str); 4] = [
    ("mips", "mips-linux-gnu"),
    ("mipsel", "mipsel-linux-gnu"),
    ("i686", "i686-linux-gnu"),
    ("x86-64", "x86_64-linux-gnu"),
];

/// What `module` prints when the library compiles it for `target`, at both levels. `others` are linked with it.
fn run(module: &Module, (target, triple): (&str, &str), folder: &Path, others: &[&Path]) -> String {
    let [quick, best] = [false, true].map(|optimize| {
        let options = CompileOptions::default().triple(triple).optimize(optimize).verify_machine_code(true);
        std::fs::write(folder.join("built.s"), module.compile(&options).unwrap()).unwrap();
        stdout_of(command("run-on").args([target, "-O0"]).arg(folder.join("built.s")).args(others), "")
    });
    assert_eq!(quick, best, "{module}");
    best
}

/// Checks that LLVM takes the text of `module`, with its debug information.
fn assert_llvm_accepts(module: &Module) {
    let output =
        crate::harness::output_of(command("opt-22").args(["-passes=verify", "-disable-output"]), module.to_string());
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}\n{module}",
        String::from_utf8_lossy(&output.stderr)
    );
}

fn example(name: &str) -> String {
    std::fs::read_to_string(suite().join("../docs/examples").join(name)).unwrap()
}

fn compiler_example(folder: &Path) {
    for target in TARGETS {
        let module =
            tiny::compile("closures.tiny", &example("closures.tiny"), &Target::new(target.1).unwrap()).unwrap();
        assert_llvm_accepts(&module);
        assert_eq!(run(&module, target, folder, &[]), "25\n30\n55\n17\n");
        assert!(module.compile(&CompileOptions::default()).unwrap().contains("\t.loc\t1 17 "));
    }
}

fn pass_example(folder: &Path) {
    let text = "
        define i32 @main() {
          br label %outer
        outer:
          %i = phi i32 [ 0, %0 ], [ %i.next, %end ]
          br label %inner
        inner:
          %j = phi i32 [ 1, %outer ], [ %j.next, %inner ]
          %j.next = mul i32 %j, 4
          %more = icmp ult i32 %j.next, 200
          br i1 %more, label %inner, label %end
        end:
          %i.next = add i32 %i, 1
          %again = icmp ult i32 %i.next, 5
          br i1 %again, label %outer, label %done
        done:
          ret i32 0
        }";
    let mut module = Module::parse("loops.ll", text).unwrap();
    count_loops::instrument(&mut module).unwrap();
    assert!(module.to_string().contains("shl i32 %j, 2") && !module.to_string().contains("mul"), "{module}");
    assert_eq!(run(&module, TARGETS[1], folder, &[]), "loops went round 19 times\n");
    let mut squares = Module::parse("squares.ll", example("squares.ll")).unwrap();
    count_loops::instrument(&mut squares).unwrap();
    assert!(run(&squares, TARGETS[1], folder, &[]).contains("sum = 385\nloops went round"));
}

pub fn tests() -> Vec<Trial> {
    let examples = vec![
        test("library/examples/compiler", &["all-targets", "opt-22"], compiler_example),
        test("library/examples/pass", &["mipsel"], pass_example),
    ];
    [examples, build::tests(), c_abi::tests(), change::tests(), misuse::tests(), read::tests(), run::tests()]
        .into_iter()
        .flatten()
        .collect()
}
