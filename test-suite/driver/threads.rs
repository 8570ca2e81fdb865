//! Output and messages are the same bytes on any number of threads.

use crate::harness::{Rng, Trial, command, output_of, test};

/// Functions of many sizes that bring in types, constants and helpers of their own. Each one ends with `last`.
fn module(last: &str) -> String {
    let mut rng = Rng::with_seed(1);
    let mut text = String::new();
    for index in 0..150 {
        let (width, length) = (rng.u32(33..200), rng.usize(1..60));
        text += &format!("define i32 @f{index}(i32 %v0, double %real, ptr %p) {{\n");
        for step in 0..length {
            text += &format!("  %v{} = mul i32 %v{step}, {}\n", step + 1, rng.u16(..));
        }
        text += &format!(
            "  %slot = alloca {{ i{width}, [{length} x i8] }}
              %sum = fadd double %real, {index}.5
              %wide = fptosi double %sum to i{width}
              store volatile i{width} %wide, ptr %slot
              %byte = trunc i32 %v{length} to i8
              %long = zext i8 %byte to i{width}
              %part = udiv i{width} %wide, %long
              %short = trunc i{width} %part to i32
              {last}\n}}\n"
        );
    }
    text
}

fn same_on_any_threads(words: &[&str], last: &str, status: i32) {
    let text = module(last);
    let run = |threads| output_of(command(words[0]).args(&words[1..]).args(["-j", threads]), &text);
    let serial = run("1");
    assert_eq!(serial.status.code(), Some(status), "{}", String::from_utf8_lossy(&serial.stderr));
    for threads in ["2", "3", "16"] {
        assert!(run(threads) == serial, "{words:?} differs on {threads} threads");
    }
}

pub fn tests() -> Vec<Trial> {
    let valid = "ret i32 %short";
    let cases: [(&str, &[&str], &str, i32); 5] = [
        ("passes", &["irc-opt", "-O2", "--explain", "-stats"], valid, 0),
        ("errors", &["irc-opt"], "ret i8 %byte", 1),
        ("mips32", &["irc-llc", "-march=mips32"], valid, 0),
        ("x86", &["irc-llc", "-march=x86", "-O0"], valid, 0),
        ("x86-64", &["irc-llc", "-march=x86-64"], valid, 0),
    ];
    let trial = |(name, words, last, status)| {
        test(format!("driver/threads/{name}"), &[], move |_| same_on_any_threads(words, last, status))
    };
    cases.map(trial).into()
}
