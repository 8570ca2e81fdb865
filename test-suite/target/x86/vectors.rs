//! Every operation that has a packed form, at each lane type and several lengths, beside MIPS's lane-by-lane code.

use crate::harness::{Rng, Trial, command, seeds, stdout_of, test};

/// Each name of a test, what it needs of this machine, and the flags of its `run-on`s.
const PROCESSORS: [(&str, &str, &[&str]); 3] = [
    ("sse2", "x86-64", &["i686,x86-64"]),
    ("sse4", "avx2", &["x86-64 -O2 -mcpu=core2", "i686 -O2 -mcpu=penryn", "x86-64 -O0 -mcpu=nehalem"]),
    ("avx", "avx2", &["x86-64 -O2 -mcpu=sandybridge", "i686 -O0 -mcpu=ivybridge", "i686,x86-64 -mcpu=haswell"]),
];

pub fn tests() -> Vec<Trial> {
    let trial = |lane: &'static str, (name, needs, runs): (&'static str, &str, &'static [&str])| {
        test(format!("target/x86/vectors/{name}/{lane}"), &["mipsel", "i686", "x86-64", needs], move |_| {
            for seed in seeds(1) {
                let (module, count) = program(lane, name == "avx", &mut Rng::with_seed(seed));
                let run = |flags: &str| stdout_of(command("run-on").args(flags.split(' ')).arg("-"), &module);
                let expected = run("mipsel -O0");
                assert_eq!(expected.lines().count(), count, "seed {seed}");
                for flags in runs {
                    let printed = run(flags);
                    let wrong: Vec<_> =
                        expected.lines().zip(printed.lines()).filter(|(a, b)| a != b).take(20).collect();
                    assert!(printed == expected, "seed {seed}, {flags}: {wrong:#?}");
                }
            }
        })
    };
    let lanes = ["i8", "i16", "i32", "i64", "half", "float", "double"];
    PROCESSORS.into_iter().flat_map(|processor| lanes.map(|lane| trial(lane, processor))).collect()
}

const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];

/// Cases are instructions with `;` between them that compute `%r` from `%a` and `%b`, after the type of `%r`.
/// `T` is the operands' type, `E` their lanes', `N` their length, `W` one less than a lane's width, and `B` `<N x i1>`.
const INTEGER_CASES: &str = "\
T: %r = {add|sub|mul|and|or|xor} T %a, %b
T: %r = {shl|lshr|ashr} T %a, splat (E {1|5|W})
T: %c = extractelement T %b, i32 0; %d = and E %c, W; %e = insertelement T poison, E %d, i32 0; \
   %f = shufflevector T %e, T poison, <N x i32> zeroinitializer; %r = {shl|lshr|ashr} T %a, %f
T: %r = call T @llvm.{smax|smin|umax|umin|sadd.sat|uadd.sat|ssub.sat|usub.sat}(T %a, T %b)
T: %r = call T @llvm.abs(T %a, i1 false)
T: %r = call T @llvm.{fshl|fshr}(T %a, T %b, T splat (E 3))
T: %r = call T @llvm.{fshl|fshr}(T %a, T %a, T splat (E {8|32}))
T: %c = and T %b, splat (E W); %r = {shl|lshr|ashr} T %a, %c
T: %c = icmp slt T %a, {%b|zeroinitializer}; %r = call T @llvm.masked.load(ptr %q, B %c, T {%a|zeroinitializer})
T: %c = icmp slt T %a, %b; %d = alloca T; store T %a, ptr %d; call void @llvm.masked.store(T %b, ptr %d, B %c); %r = load T, ptr %d
T: %r = {udiv|sdiv|urem|srem} T %a, splat (E {3|7|16|100})
T: %r = call T @llvm.ctpop(T %a)
T: %r = call T @llvm.{ctlz|cttz}(T %a, i1 false)
T: %c = xor T %a, splat (E -1); %r = and T {%c, %b|%b, %c}
T: %c = trunc T %a to B; %r = select B %c, T {%a|splat (E -1)}, T %b
T: %c = icmp slt T %a, %b; %d = icmp eq T %a, zeroinitializer; %e = trunc i32 %i to i1; br i1 %e, label %x, label %y; \
   x:; %f = or B %c, %d; br label %z; y:; br label %z; \
   z:; %g = phi B [%f, %x], [{%d|splat (i1 true)}, %y]; %r = select B %g, T %a, T %b
i128: %c = icmp slt T %a, zeroinitializer; %d = bitcast B %c to iN; %r = zext iN %d to i128
E: %r = call E @llvm.vector.reduce.{add|mul|and|or|xor|smax|smin|umax|umin}(T %a)
T: %c = icmp {eq|ne|sgt|sge|slt|sle|ugt|uge|ult|ule} T %a, %b; %r = sext B %c to T
T: %c = icmp slt T %a, zeroinitializer; %r = select B %c, T {%a|zeroinitializer}, T {%b|zeroinitializer}
i128: %c = icmp sgt T %a, %b; %d = icmp ne T %a, zeroinitializer; %e = {and|or|xor} B %c, %d; \
     %f = bitcast B %e to iN; %r = zext iN %f to i128
i8: %c = icmp uge T %a, %b; %d = call i1 @llvm.vector.reduce.{and|or}(B %c); %r = zext i1 %d to i8
i8: %c = icmp ult T %a, %b; %d = extractelement B %c, i32 1; %r = zext i1 %d to i8
<N x float>: %r = {sitofp|uitofp} T %a to <N x float>
<N x double>: %r = {sitofp|uitofp} T %a to <N x double>";

/// For each other integer lane type `O`.
const RESIZING_CASES: &str = "\
<N x O>: %c = icmp sgt T %a, %b; %r = {sext|zext} B %c to <N x O>
<N x O>: %c = icmp eq T %a, %b; %r = select B %c, <N x O> splat (O 7), <N x O> splat (O -9)";

/// What front ends make of single instructions, for lanes `E` whose double is `O`.
const WIDENING_CASES: &str = "\
T: %c = zext T %a to <N x O>; %d = zext T %b to <N x O>; %e = add <N x O> %c, {%d|splat (O 1)}; \
   %f = add <N x O> %e, {%d|splat (O 1)}; %g = lshr <N x O> %f, splat (O 1); %r = trunc <N x O> %g to T
T: %c = {sext|zext} T %a to <N x O>; %d = {sext|zext} T %b to <N x O>; %e = mul <N x O> %c, {%d|splat (O 200)}; \
   %g = lshr <N x O> %e, splat (O X); %r = trunc <N x O> %g to T
<N x O>: %c = {sext|zext} T %a to <N x O>; %d = {sext|zext} T %b to <N x O>; %r = mul <N x O> %c, {%d|splat (O 77)}";

/// Each is for one lane type.
const OWN_CASES: &str = "\
i16 <N x i8>: %c = call T @llvm.smax(T %a, T splat (E {0|-128})); %d = call T @llvm.{smin|umin}(T %c, T splat (E {255|127})); \
    %r = trunc T %d to <N x i8>
i32 <N x i16>: %c = call T @llvm.smin(T %a, T splat (E {65535|32767})); %d = call T @llvm.smax(T %c, T splat (E {0|-32768})); \
    %r = trunc T %d to <N x i16>
i32 <N x i8>: %c = call T @llvm.smin(T %a, T splat (E {255|127})); %d = call T @llvm.smax(T %c, T splat (E {0|-128})); \
    %r = trunc T %d to <N x i8>
i8 <N x i32>: %c = {sext|zext} T %a to <N x i32>; %d = {sext|zext} T %b to <N x i32>; %r = mul <N x i32> %c, %d
i64 T: %c = and T %a, splat (E 4294967295); %d = {lshr|ashr} T %b, splat (E 32); %r = mul T %c, {%d|%b}
i64 T: %c = shl T %a, splat (E 32); %d = ashr T %c, splat (E 32); %e = ashr T %b, splat (E 40); %r = mul T %d, {%e|%b}
i32 <2 x i64>: %c = shufflevector T %a, T %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>; %d = bitcast <4 x i32> %c to <2 x i64>; \
    %e = and <4 x i32> %c, <i32 0, i32 {-1|255}, i32 7, i32 -1>; \
    %f = shufflevector <4 x i32> %e, <4 x i32> %e, <4 x i32> <i32 1, i32 0, i32 3, i32 {0|2}>; \
    %g = bitcast <4 x i32> %f to <2 x i64>; %r = mul <2 x i64> %g, %d
float <N x i32>: %c = call T @llvm.fabs(T %a); %d = fmul T %c, splat (E 1048576.0); %e = fcmp olt T %d, splat (E 4294967296.0); \
    %f = select B %e, T %d, T splat (E 4026531840.0); %g = fmul T %f, splat (E 3.0); %h = fcmp olt T %g, splat (E 4294967296.0); \
    %k = select B %h, T %g, T %f; %r = fptoui T %k to <N x i32>
i16 T: %r = call T @llvm.bswap(T %a)
i32 T: %r = call T @llvm.bswap(T %a)
i64 T: %r = call T @llvm.bswap(T %a)
float <N x half>: %n = fcmp ord T %a, %a; %c = select B %n, T %a, T zeroinitializer; %r = fptrunc T %c to <N x half>
half <N x float>: %n = fcmp ord T %a, %a; %c = select B %n, T %a, T zeroinitializer; %r = fpext T %c to <N x float>";

/// A NaN's bits differ among processors, so none is kept.
const FLOAT_CASES: &str = "\
T: %c = {fadd|fsub|fmul|fdiv} T %a, %b; %n = fcmp uno T %c, %c; %r = select B %n, T zeroinitializer, T %c
T: %c = call T @llvm.{fabs|sqrt}(T %a); %d = fneg T %c; %n = fcmp ord T %d, %d; %r = select B %n, T %d, T zeroinitializer
T: %c = call T @llvm.{floor|ceil|trunc|rint|nearbyint|round}(T %a); %n = fcmp ord T %c, %c; %r = select B %n, T %c, T %b
T: %c = call T @llvm.{minnum|maxnum}(T %a, T %b); %d = fadd T %c, zeroinitializer; %n = fcmp ord T %d, %d; \
   %r = select B %n, T %d, T zeroinitializer
T: %r = call T @llvm.copysign(T %a, T %b)
T: %c = fneg T %a; %d = call T @llvm.fma(T {%a|%c}, T %b, T {%a|%c}); %n = fcmp ord T %d, %d; \
   %r = select B %n, T %d, T zeroinitializer
<N x i32>: %c = fcmp {oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une} T %a, %b; %r = sext B %c to <N x i32>
<N x i16>: %c = call T @llvm.fabs(T %a); %d = fcmp olt T %c, splat (E 1024.0); %e = select B %d, T %c, T zeroinitializer; \
           %r = {fptosi|fptoui} T %e to <N x i16>
<N x i32>: %c = call T @llvm.fabs(T %a); %d = fcmp olt T %c, splat (E 1024.0); %e = select B %d, T %a, T zeroinitializer; \
           %r = fptosi T %e to <N x i32>";

fn bits(lane: &str) -> usize {
    lane[1..].parse().unwrap_or(16 << ["half", "float", "double"].iter().position(|&name| name == lane).unwrap_or(0))
}

/// `text` with each choice out of every `{this|that}`.
fn choices(text: &str) -> Vec<String> {
    let Some((before, rest)) = text.split_once('{') else { return vec![text.into()] };
    let (options, after) = rest.split_once('}').expect("a brace is closed");
    options.split('|').flat_map(|option| choices(&format!("{before}{option}{after}"))).collect()
}

fn shuffles(lane: &str, len: usize, rng: &mut Rng) -> Vec<String> {
    let (step, start) = (1 << rng.usize(..3), rng.usize(..len));
    let mut random = |limit: usize| (0..len).map(|_| rng.usize(..limit)).collect();
    let coarse: Vec<usize> = random(2 * len);
    let per_half = (128 / bits(lane)).min(len);
    let masks: [Vec<usize>; 19] = [
        random(len),
        random(2 * len),
        (0..len).rev().collect(),
        vec![start; len],
        (0..len).map(|lane| lane + start).collect(),
        (0..len).map(|lane| lane + lane % 2 * len).collect(),
        (0..len).map(|lane| (lane / step % 2 * len + lane / step / 2 * step + lane % step) % (2 * len)).collect(),
        (0..2 * len).map(|lane| lane / 2 + lane % 2 * len).collect(),
        (len / 2..len).collect(),
        (0..len).map(|lane| 2 * lane + start % 2).collect(),
        (0..len).map(|lane| lane + coarse[lane] % 2 * len).collect(),
        (0..len).map(|lane| (coarse[lane / step] / step * step + lane % step) % (2 * len)).collect(),
        (0..len).map(|lane| (coarse[lane / step] / step * step + lane % step) % len).collect(),
        (0..len)
            .map(|lane| (lane / per_half * per_half + coarse[lane] % per_half) % len + coarse[0] % 2 * len)
            .collect(),
        (0..len)
            .map(|lane| (lane / per_half * per_half + coarse[lane % per_half] % per_half) % len + lane % 2 * len)
            .collect(),
        (0..len).map(|lane| if lane % per_half + step < per_half { lane + step } else { len + lane }).collect(),
        (0..len).map(|lane| if lane % (2 * step) == 0 { len } else { lane - 1 }).collect(),
        (0..2 * len).collect(),
        (0..len).map(|lane| (lane / 2 * 2 + coarse[lane] % 2) % len + lane % 2 * len).collect(),
    ];
    let case = |mask: Vec<usize>| {
        let (count, entries) = (mask.len(), mask.iter().map(|lane| format!("i32 {lane}")).collect::<Vec<_>>());
        format!(
            "<{count} x E>: %r = shufflevector T %a, T {{%b|zeroinitializer}}, <{count} x i32> <{}>",
            entries.join(", ")
        )
    };
    let insertion = format!(
        "T: %c = extractelement T %b, i32 1; %r = insertelement T {{%a|zeroinitializer}}, E %c, i32 {{0|{start}}}"
    );
    let loaded = "T: %c = load E, ptr %q; %r = insertelement T zeroinitializer, E %c, i32 0".into();
    masks.into_iter().map(case).chain([insertion, loaded]).collect()
}

fn cases(lane: &str, len: usize, rng: &mut Rng) -> Vec<String> {
    let mut cases: Vec<String> = shuffles(lane, len, rng);
    cases.extend(OWN_CASES.lines().filter_map(|case| case.strip_prefix(&format!("{lane} "))).map(String::from));
    if INTEGERS.contains(&lane) {
        let counts: Vec<String> = (0..len).map(|_| format!("E {}", rng.usize(..bits(lane)))).collect();
        cases.push(format!("T: %r = shl T %a, <{}>", counts.join(", ")));
        cases.extend(INTEGER_CASES.lines().map(String::from));
        for other in INTEGERS.into_iter().filter(|&other| other != lane) {
            let cast = if bits(other) < bits(lane) { "trunc" } else { "{sext|zext}" };
            cases.push(format!("<N x {other}>: %r = {cast} T %a to <N x {other}>"));
            cases.extend(RESIZING_CASES.lines().map(|case| case.replace('O', other)));
            let widening = WIDENING_CASES.lines().filter(|_| bits(other) == 2 * bits(lane));
            cases.extend(widening.map(|case| case.replace('O', other).replace('X', &bits(lane).to_string())));
        }
    } else {
        let (cast, other) = if lane == "double" { ("fptrunc", "<N x float>") } else { ("fpext", "<N x double>") };
        cases.push(format!(
            "{other}: %n = fcmp ord T %a, %a; %c = select B %n, T %a, T zeroinitializer; %r = {cast} T %c to {other}"
        ));
        cases.extend(FLOAT_CASES.lines().map(String::from));
    }
    let spell = |case: String| {
        let case = case.replace('T', "<N x E>").replace('B', "<N x i1>").replace('E', lane);
        case.replace('N', &len.to_string()).replace('W', &(bits(lane) - 1).to_string())
    };
    cases.iter().flat_map(|case| choices(case)).map(spell).collect()
}

/// Few enough different numbers that lanes are often equal.
fn number(lane: &str, rng: &mut Rng) -> String {
    if !INTEGERS.contains(&lane) {
        let special =
            if lane == "half" { ["0xH7E00", "0xH7C00"] } else { ["0x7FF8000000000000", "0x7FF0000000000000"] };
        return rng
            .choice(
                ["0.0", "-0.0", "1.0", "2.5", "-3.5", "1000.5", "-4096.0"].iter().chain(&special).collect::<Vec<_>>(),
            )
            .unwrap()
            .to_string();
    }
    let spare = 64 - bits(lane);
    let edges = [0, 1, -1, i64::MIN >> spare, i64::MAX >> spare, 0x8000_0000, 0x7fff_ffff, rng.i64(..), rng.i64(..)];
    (edges[rng.usize(..edges.len())] << spare >> spare).to_string()
}

/// Runs a case on 40 pairs of places in `@data`, and prints its text and a hash of its results.
const DRIVER: &str = r#"
@format = private constant [7 x i8] c"%s %x\0A\00"
declare i32 @printf(ptr, ...)
define void @run(ptr %case, ptr %text) {
entry:
  %out = alloca [512 x i8], align 64
  call void @llvm.memset(ptr %out, i8 0, i32 512, i1 false)
  br label %turn
turn:
  %index = phi i32 [0, %entry], [%next, %turned]
  %before = phi i32 [0, %entry], [%mixed, %turned]
  %other = mul i32 %index, 3
  call void %case(i32 %index, i32 %other, ptr %out)
  br label %word
word:
  %place = phi i32 [0, %turn], [%later, %word]
  %hash = phi i32 [%before, %turn], [%mixed, %word]
  %address = getelementptr i32, ptr %out, i32 %place
  %bits = load i32, ptr %address
  %sum = add i32 %hash, %bits
  %product = mul i32 %sum, 16777619
  %mixed = call i32 @llvm.fshl(i32 %product, i32 %product, i32 13)
  %later = add i32 %place, 1
  %hashed = icmp eq i32 %later, 128
  br i1 %hashed, label %turned, label %word
turned:
  %next = add i32 %index, 1
  %done = icmp eq i32 %next, 40
  br i1 %done, label %exit, label %turn
exit:
  call i32 (ptr, ...) @printf(ptr @format, ptr %text, i32 %mixed)
  ret void
}
"#;

/// A module, and how many lines it prints.
fn program(lane: &str, is_wide: bool, rng: &mut Rng) -> (String, usize) {
    let data: Vec<String> = (0..200).map(|_| format!("{lane} {}", number(lane, rng))).collect();
    let mut module = format!("@data = global [200 x {lane}] [{}]{DRIVER}", data.join(", "));
    let (mut calls, full) = (Vec::new(), 128 / bits(lane));
    let lengths =
        if is_wide { [full, 3 * full / 2, 2 * full, 4 * full] } else { [3, (full / 2).max(2), full, 2 * full] };
    for len in lengths {
        for case in cases(lane, len, rng) {
            let ((result, body), number) = (case.split_once(':').expect("a case has a type"), calls.len());
            module += &format!(
                "@text{number} = private constant [{} x i8] c\"{case}\\00\"
                define void @case{number}(i32 %i, i32 %j, ptr %out) {{
                  %p = getelementptr {lane}, ptr @data, i32 %i
                  %q = getelementptr {lane}, ptr @data, i32 %j
                  %a = load <{len} x {lane}>, ptr %p, align {align}
                  %b = load <{len} x {lane}>, ptr %q, align {align}
                  {}
                  store {result} %r, ptr %out, align 16
                  ret void
                }}\n",
                case.len() + 1,
                body.replace(';', "\n"),
                align = bits(lane) / 8,
            );
            calls.push(format!("call void @run(ptr @case{number}, ptr @text{number})"));
        }
    }
    (format!("{module}define i32 @main() {{\n{}\nret i32 0\n}}\n", calls.join("\n")), calls.len())
}
