//! The builder's expansions, each run on its edge cases beside the answers that Rust computes.

use crate::harness::{Rng, Trial, command, seeds, stdout_of, test};

/// Runs each function of one `i64` on its inputs, on every target, and compares the results.
fn run_cases(cases: Vec<(String, Vec<(i64, i64)>)>) {
    let mut module = String::from(
        r#"@format = private constant [6 x i8] c"%lld\0A\00"
        declare i32 @printf(ptr, ...)
        define void @each(ptr %function, ptr %inputs, i32 %count) {
        entry:
          br label %loop
        loop:
          %index = phi i32 [0, %entry], [%next, %loop]
          %address = getelementptr i64, ptr %inputs, i32 %index
          %input = load i64, ptr %address
          %result = call i64 %function(i64 %input)
          call i32 (ptr, ...) @printf(ptr @format, i64 %result)
          %next = add i32 %index, 1
          %again = icmp ne i32 %next, %count
          br i1 %again, label %loop, label %done
        done:
          ret void
        }
        "#,
    );
    let mut main = String::new();
    for (number, (body, pairs)) in cases.iter().enumerate() {
        let inputs: Vec<String> = pairs.iter().map(|(input, _)| format!("i64 {input}")).collect();
        module += &format!("@inputs{number} = constant [{} x i64] [{}]\n", pairs.len(), inputs.join(", "));
        module += &format!("define i64 @f{number}(i64 %input) {{\n{body}}}\n");
        main += &format!("call void @each(ptr @f{number}, ptr @inputs{number}, i32 {})\n", pairs.len());
    }
    module += &format!("define i32 @main() {{\n{main}ret i32 0\n}}\n");
    let printed = stdout_of(command("run-on").args(["all", "-", "-O2"]), module);
    let mut lines = printed.lines();
    for (body, pairs) in &cases {
        for (input, expected) in pairs {
            assert_eq!(lines.next(), Some(expected.to_string().as_str()), "input {input} of\n{body}");
        }
    }
}

/// Text that leaves the input's low `bits` in `%x`.
fn narrowed(bits: u32) -> String {
    if bits == 64 { "%x = add i64 %input, 0\n".into() } else { format!("%x = trunc i64 %input to i{bits}\n") }
}

fn sign_extended(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn division(rng: &mut Rng, bits: u32, operation: &str, divisor: i64) -> (String, Vec<(i64, i64)>) {
    let unsigned = |value: i64| value as u64 & u64::MAX >> (64 - bits);
    let (least, largest) = (-1i64 << (bits - 1), !(-1i64 << (bits - 1)));
    let multiples = [unsigned(-1) / unsigned(divisor) * unsigned(divisor), (largest / divisor * divisor) as u64]
        .map(|last| last as i64);
    let centres = [0, least, divisor, divisor.wrapping_neg(), multiples[0], multiples[1], rng.i64(..)];
    let inputs =
        centres.into_iter().flat_map(|centre| [-1, 0, 1].map(|step| sign_extended(centre.wrapping_add(step), bits)));
    let answer = |input: i64| match operation {
        "udiv" => (unsigned(input) / unsigned(divisor)) as i64,
        "urem" => (unsigned(input) % unsigned(divisor)) as i64,
        "sdiv" => input / divisor,
        _ => input % divisor,
    };
    let pairs = inputs
        .filter(|&input| (input, divisor) != (least, -1))
        .map(|input| (input, sign_extended(answer(input), bits)));
    let widen = if bits == 64 { "add i64 %r, 0".into() } else { format!("sext i{bits} %r to i64") };
    (
        format!("{}%r = {operation} i{bits} %x, {divisor}\n%wide = {widen}\nret i64 %wide\n", narrowed(bits)),
        pairs.collect(),
    )
}

/// Cases in dense runs, sparse runs and isolated points, at either end of the range too.
fn switch(rng: &mut Rng, bits: u32) -> (String, Vec<(i64, i64)>) {
    let targets = rng.i64(1..7);
    let mut cases = std::collections::BTreeMap::new();
    for _ in 0..rng.usize(1..5) {
        let mut value = [rng.i64(-3..6), rng.i64(..), (1i64 << (bits - 1)).wrapping_sub(rng.i64(0..9))][rng.usize(..3)];
        let stride = rng.i64(1..14);
        for _ in 0..rng.usize(1..12) {
            cases.insert(sign_extended(value, bits), rng.i64(1..=targets));
            value = value.wrapping_add(rng.i64(1..=stride));
        }
    }
    let listed: String = cases.iter().map(|(value, target)| format!("i{bits} {value}, label %to{target}\n")).collect();
    let returns: String = (0..=targets).map(|target| format!("to{target}:\nret i64 {target}\n")).collect();
    let inputs = cases.keys().flat_map(|value| [-1, 0, 1].map(|step| value.wrapping_add(step))).chain([0, 64, 1 << 32]);
    let pairs = inputs.map(|input| (input, cases.get(&sign_extended(input, bits)).copied().unwrap_or(0))).collect();
    (format!("{}switch i{bits} %x, label %to0 [{listed}]\n{returns}", narrowed(bits)), pairs)
}

pub fn tests() -> Vec<Trial> {
    let divide = test("codegen/lir/divide-by-constant", &["all-targets"], |_| {
        let mut cases = Vec::new();
        for mut rng in seeds(1).map(Rng::with_seed) {
            for bits in [8, 32, 64] {
                let random = [(); 5].map(|()| rng.i64(..) >> rng.u32(..60));
                let divisors = [1, -1, 2, -8, 3, 7, -7, 10, 14, 641, 1 << (bits - 1), -2].into_iter().chain(random);
                for divisor in divisors.map(|divisor| sign_extended(divisor, bits)).filter(|&divisor| divisor != 0) {
                    cases.extend(
                        ["udiv", "urem", "sdiv", "srem"].map(|operation| division(&mut rng, bits, operation, divisor)),
                    );
                }
            }
        }
        run_cases(cases);
    });
    let switches = test("codegen/lir/switch", &["all-targets"], |_| {
        run_cases(seeds(20).flat_map(|seed| [8, 32, 64].map(|bits| switch(&mut Rng::with_seed(seed), bits))).collect());
    });
    vec![divide, switches]
}
