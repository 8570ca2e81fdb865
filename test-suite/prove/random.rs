//! Compares verdicts on random pairs over `i2` with those of brute force, in which a value is the set of what a use of
//! it can see.

use crate::harness::{Rng, command, output_of, seeds};

/// Bits 0 to 3 are the numbers, and bit 4 is poison.
type Set = u8;
const POISON: u8 = 4;
const UNDEF: Set = 0b1111;
const OPS: [&str; 11] = ["add", "add nsw", "sub nuw", "mul", "and", "or", "xor", "shl", "udiv", "freeze", "select"];
/// The operands that come before the instructions' results.
const LEAVES: [&str; 7] = ["0", "1", "2", "3", "undef", "%x", "%y"];

/// An index into [`OPS`], then three operands.
type Instruction = [usize; 4];

fn members(set: Set) -> impl Iterator<Item = u8> + Clone {
    (0..=POISON).filter(move |member| set >> member & 1 != 0)
}

/// `None` is undefined behaviour.
fn apply(op: &str, a: u8, b: u8, condition: u8) -> Option<u8> {
    let signed = |value: u8| (value as i8) << 6 >> 6;
    Some(match op {
        "select" if condition == POISON => POISON,
        "select" => [b, a][usize::from(condition & 1)],
        "udiv" if b == 0 || b == POISON => return None,
        _ if a == POISON || b == POISON => POISON,
        "add nsw" if !(-2..2).contains(&(signed(a) + signed(b))) => POISON,
        "add" | "add nsw" => (a + b) & 3,
        "sub nuw" => a.checked_sub(b).unwrap_or(POISON),
        "mul" => (a * b) & 3,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "shl" if b > 1 => POISON,
        "shl" => (a << b) & 3,
        _ => a / b,
    })
}

/// The result for each way of freezing; `None` if some way has undefined behaviour.
fn results(body: &[Instruction], values: Vec<Set>) -> Option<Vec<Set>> {
    let Some((&[op, a, b, condition], rest)) = body.split_first() else { return Some(vec![*values.last()?]) };
    let outcomes: Vec<Set> = if OPS[op] == "freeze" {
        members(if values[a] >> POISON != 0 { UNDEF } else { values[a] }).map(|member| 1 << member).collect()
    } else {
        let pairs = members(values[a]).flat_map(|a| members(values[b]).map(move |b| (a, b)));
        let mut triples = pairs.flat_map(|(a, b)| members(values[condition]).map(move |condition| (a, b, condition)));
        vec![triples.try_fold(0, |set, (a, b, condition)| Some(set | 1 << apply(OPS[op], a, b, condition)?))?]
    };
    let each = outcomes.into_iter().map(|outcome| results(rest, [&values[..], &[outcome]].concat()));
    Some(each.collect::<Option<Vec<_>>>()?.concat())
}

fn refines(source: &[Instruction], target: &[Instruction]) -> bool {
    const INPUTS: [Set; 6] = [1, 2, 4, 8, 1 << POISON, UNDEF];
    INPUTS.iter().flat_map(|&x| INPUTS.map(|y| vec![1, 2, 4, 8, UNDEF, x, y])).all(|leaves| {
        let Some(allowed) = results(source, leaves.clone()) else { return true };
        let is_allowed = |set: &Set| allowed.iter().any(|allowed| allowed >> POISON != 0 || set & !allowed == 0);
        results(target, leaves).is_some_and(|sets| sets.iter().all(is_allowed))
    })
}

fn text(name: &str, body: &[Instruction]) -> String {
    let operand = |index: usize| LEAVES.get(index).map_or(format!("%v{index}"), |&leaf| leaf.to_owned());
    let mut text = format!("define i2 @{name}(i2 %x, i2 %y) {{\n");
    for (&[op, a, b, condition], index) in body.iter().zip(LEAVES.len()..) {
        let [a, b, condition] = [a, b, condition].map(operand);
        text += &match OPS[op] {
            "freeze" => format!("  %v{index} = freeze i2 {a}\n"),
            "select" => {
                format!("  %c{index} = trunc i2 {condition} to i1\n  %v{index} = select i1 %c{index}, i2 {a}, i2 {b}\n")
            }
            op => format!("  %v{index} = {op} i2 {a}, {b}\n"),
        };
    }
    text + &format!("  ret i2 %v{}\n}}\n", LEAVES.len() + body.len() - 1)
}

fn instruction(rng: &mut Rng, position: usize) -> Instruction {
    // Later operands are likelier, so that most instructions are used.
    let mut operand = || rng.usize(..LEAVES.len() + position).max(rng.usize(..LEAVES.len() + position));
    let [a, b, condition] = [operand(), operand(), operand()];
    [rng.usize(..OPS.len()), a, b, condition]
}

pub fn verdicts_match_brute_force() {
    let (mut module, mut cases) = (String::new(), Vec::new());
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let source: Vec<_> = (0..rng.usize(1..5)).map(|position| instruction(rng, position)).collect();
        let (mut target, position, field) = (source.clone(), rng.usize(..source.len()), rng.usize(..3));
        target[position][field] = instruction(rng, position)[field];
        let pair = text(&format!("src{seed}"), &source) + &text(&format!("tgt{seed}"), &target);
        module += &pair;
        cases.push((format!("@tgt{seed}: {}", if refines(&source, &target) { "proved" } else { "wrong" }), pair));
    }
    let output = output_of(command("irc-prove").arg("--timeout=100"), module);
    let verdicts = String::from_utf8_lossy(&output.stdout);
    for (verdict, pair) in cases {
        assert!(verdicts.contains(&verdict), "expected `{verdict}` for\n{pair}");
    }
}
