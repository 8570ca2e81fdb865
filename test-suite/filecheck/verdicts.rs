//! The corners of matching, each with its exit status. LLVM's FileCheck must give the same, on random patterns too.

use std::fs;
use std::path::Path;

use crate::harness::{Rng, Trial, command, output_of, seeds, test};

/// Checks, input, flags and status.
const CASES: &[(&[u8], &[u8], &str, i32)] = &[
    // The longest match, and its parts from the left.
    (b"C: {{x|xy}}\nC-NOT: y", b"xy", "", 0),
    (b"C: [[A:p|pq]][[B:r|qrs]][[D:s*]]\nC: <[[A]],[[B]],[[D]]>", b"pqrs <pq,r,s>", "", 0),
    (b"C: [[A:p*(pq)?]][[B:q*]]!\nC: <[[A]],[[B]]>", b"ppq! <pp,q>", "", 0),
    (b"C: [[A:p*]][[B:p*]]-[[B]]!\nC: <[[A]]>", b"ppp-p! <pp>", "", 0),
    (b"C: {{(p|q)\\2}}", b"pq qq", "", 2),
    (b"C: {{([pq])\\1}}\nC-NOT: q", b"pq qq", "", 0),
    (b"C: {{(p*)*q}}", &[b'p'; 200], "", 1),
    // Bytes, not characters.
    (b"C: <{{.}}>", b"<\xc3\xa9>", "", 1),
    (b"C: <{{[^x]{2} }}>", b"<\xc3\xa9 >", "", 0),
    (b"C: \xe9", b"\xe8", "", 1),
    (b"C: [[A:.]]=\nC: [[A]]", b"\xe9= \xe8", "", 1),
    (b"C: \xc3\xa9", b"\xc3\x89", "--ignore-case", 1),
    (b"C: {{[^p]}}", b"P", "--ignore-case", 1),
    (b"C: p\x0c", b"p", "", 1),
    // The syntax.
    (b"C: {{[[:<:]]ax[[:>:]]}}", b"eax ax_ ax1", "", 1),
    (b"C: {{[[:<:]]ax[[:>:]]}},", b"eax (ax,", "", 0),
    (b"C: {{[[.p.]][[=q=]][[.tilde.]][[.zero.]-[.nine.]][]-]+$}}", b"pq~7]-", "", 0),
    (b"C: {{p+?}}", b"p", "", 2),
    (b"C: {{p|}}", b"p", "", 2),
    (b"C: {{p{256} }}", b"p", "", 2),
    (b"C: {{[q-p]}}", b"p", "", 2),
    (b"C{ LITERAL }: [[p]]", b"x[[p]]", "--match-full-lines", 0),
    // Numbers.
    (b"C: [[#%x,N:]]\nC: [[#N+1]]", b"ffffffffffffffffffffffffffffffff 100000000000000000000000000000000", "", 0),
    (b"C: [[#%d,mul(-0x10000000000000000,0x10000000000000000)]]", b"-340282366920938463463374607431768211456", "", 0),
    (b"C: <[[#010]] [[#0b11]] [[#%.2,7]]>", b"<8 3 07>", "", 0),
    (b"C: <[[#%.2u,N:]]>", b"<007>", "", 1),
    (b"C: [[#%x,N:]] [[#M:]]\nC: [[#N+M]]", b"a 1 b", "", 2),
    (b"C: [[#N:]] [[#N]]", b"1 1", "", 2),
    (b"C: [[#N:]]\nC: [[N:p]]", b"1 p", "", 2),
    // Lone carriage returns.
    (b"C: p\rC-NOT: q\r", b"p q", "", 1),
    (b"COM: x\rC: p", b"p", "", 0),
    (b"C: p\nC-NEXT: q\nC-NEXT: r", b"p\rq\n\rr", "", 0),
    (b"C: p\nC-SAME: q", b"p\rq", "", 1),
    // Scope and flags.
    (b"C: [[A:p]]\nC-LABEL: f\nC: [[A]]", b"p f p", "--enable-var-scope", 1),
    (b"C: [[A]]\nC-LABEL: f\nC: [[$B]]", b"p f q", "--enable-var-scope -DA=p -D$B=q", 0),
    (b"C-LABEL: f\nC: [[#N]]", b"f 1", "--enable-var-scope -D#N=1", 1),
    (b"C: [[A]]", b"p", "-DA=p -DA=q", 0),
    (b"C: [[A]]", b"p", "-DA=", 1),
    (b"C-DAG: r\nC-DAG: p\nC-DAG: {{p.*r|q}}", b"pqr", "", 0),
    (b"C-DAG: pq\nC-DAG: q", b"pq", "", 1),
    (b"C-DAG: pq\nC-DAG: q", b"pq", "--allow-deprecated-dag-overlap", 0),
    (b"C: p", b"p", "-v -vv -color -dump-input=never -dump-input-filter=all -dump-input-context 1", 0),
];

fn status(tool: &str, folder: &Path, checks: &[u8], input: &[u8], flags: &str) -> Option<i32> {
    fs::write(folder.join("checks"), checks).unwrap();
    let mut command = command(tool);
    command.args(["checks", "--check-prefix=C"]).args(flags.split_whitespace()).current_dir(folder);
    output_of(&mut command, input).status.code()
}

fn cases(tool: &str, folder: &Path) {
    let mut wrong = Vec::new();
    for &(checks, input, flags, wanted) in CASES {
        if status(tool, folder, checks, input, flags) != Some(wanted) {
            wrong.push(checks.escape_ascii().to_string());
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn regex(rng: &mut Rng, depth: u32) -> String {
    let term = |rng: &mut Rng| {
        let atom = match rng.u32(..4) {
            0 if depth > 0 => format!("({})", regex(rng, depth - 1)),
            _ => pick(rng, &["p", "p", "q", "q", "[pq]", "[^=;q]", "-"]).to_owned(),
        };
        atom + pick(rng, &["", "", "", "*", "+", "?", "{1,2}", "{2,}", "{0,2}"])
    };
    let choice = |rng: &mut Rng| (0..rng.u32(1..3)).map(|_| term(rng)).collect::<String>();
    (0..rng.u32(1..3)).map(|_| choice(rng)).collect::<Vec<_>>().join("|")
}

/// Both tools say what the variables hold when a later pattern that uses them fails.
fn captures(tool: &str, folder: &Path, input: &str) -> Option<String> {
    let output = output_of(command(tool).args(["checks", "--dump-input=never"]).current_dir(folder), input);
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{said}");
    let value = |name: &str| {
        let (_, rest) =
            said.split_once(&format!("`{name}` is `")).or(said.split_once(&format!("\"{name}\" equal to \"")))?;
        rest.split(['`', '"']).next()
    };
    Some([value("A")?, value("B")?, value("D")?].join(","))
}

fn random_patterns(folder: &Path) {
    let mut matched = 0;
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let [a, b, d] = [(); 3].map(|()| regex(rng, 2));
        // LLVM can miss the leftmost match of a pattern that starts like `(p?|q)`, so a letter comes first.
        let checks = format!("CHECK: p[[A:{a}]][[B:{b}]][[D:{d}]]\nCHECK: absent [[A]] [[B]] [[D]]\n");
        let input: String = (0..24).map(|_| pick(rng, &["p", "p", "p", "q", "q", "-", "\n"])).collect();
        fs::write(folder.join("checks"), &checks).unwrap();
        let expected = captures("FileCheck-22", folder, &input);
        assert_eq!(captures("irc-filecheck", folder, &input), expected, "seed {seed}\n{checks}{input:?}");
        matched += usize::from(expected.is_some());
    }
    assert!(matched > 10, "only {matched} patterns matched");
}

pub fn tests() -> Vec<Trial> {
    vec![
        test("filecheck/verdicts/irc", &[], |folder| cases("irc-filecheck", folder)),
        test("filecheck/verdicts/llvm", &["FileCheck-22"], |folder| cases("FileCheck-22", folder)),
        test("filecheck/verdicts/random", &["FileCheck-22"], random_patterns),
    ]
}
