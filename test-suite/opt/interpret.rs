//! An interpreter for the text of functions over small integers. It shares no code with what it checks.

use std::collections::HashMap;

/// An integer's unsigned value, or `None` for poison.
type Int = Option<u64>;

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Returns(Int),
    Undefined,
}

pub struct Function<'a> {
    pub text: &'a str,
    pub result_width: u32,
    params: Vec<(u32, &'a str)>,
    lines: Vec<Line<'a>>,
}

/// An instruction or a label, with its words sorted by what they are.
struct Line<'a> {
    result: &'a str,
    op: &'a str,
    /// Flags, the predicate and the callee.
    words: Vec<&'a str>,
    widths: Vec<u32>,
    operands: Vec<&'a str>,
}

fn parse_line(text: &str) -> Option<Line<'_>> {
    let code = text.split(';').next()?;
    let (result, rest) = code.split_once(" = ").unwrap_or(("", code));
    let mut tokens = rest.split([' ', ',', '(', ')', '[', ']']).filter(|token| !token.is_empty());
    let mut line = Line { result: result.trim(), op: tokens.next()?, words: vec![], widths: vec![], operands: vec![] };
    for token in tokens {
        match token.strip_prefix('i').and_then(|width| width.parse().ok()) {
            Some(width) => line.widths.push(width),
            None if token.starts_with('%') || literal(token).is_some() => line.operands.push(token),
            None => line.words.push(token),
        }
    }
    Some(line)
}

fn literal(token: &str) -> Option<Option<i64>> {
    match token {
        "poison" => Some(None),
        "true" | "false" => Some(Some((token == "true").into())),
        _ => token.parse().ok().map(Some),
    }
}

pub fn parse(module: &str) -> Vec<Function<'_>> {
    let function = |(start, _)| {
        let text = module[start..].split_inclusive('}').next()?;
        let mut lines = text.lines().filter_map(parse_line);
        let header = lines.next()?;
        Some(Function {
            text,
            result_width: header.widths[0],
            params: header.widths[1..].iter().copied().zip(header.operands).collect(),
            lines: lines.collect(),
        })
    };
    module.match_indices("define ").filter_map(function).collect()
}

fn wrap(value: i64, width: u32) -> u64 {
    value as u64 & ((1 << width) - 1)
}

fn signed(value: u64, width: u32) -> i64 {
    (value as i64) << (64 - width) >> (64 - width)
}

impl Function<'_> {
    /// Every list of arguments, poison included.
    pub fn every_input(&self) -> Vec<Vec<Int>> {
        self.params.iter().fold(vec![vec![]], |lists, &(width, _)| {
            let values = || (0..1 << width).map(Some).chain([None]);
            lists.iter().flat_map(|list| values().map(move |value| [&list[..], &[value]].concat())).collect()
        })
    }

    pub fn run(&self, args: &[Int]) -> Outcome {
        let mut values: HashMap<&str, Int> =
            self.params.iter().map(|param| param.1).zip(args.iter().copied()).collect();
        let (mut next, mut block, mut previous) = (0, "", "");
        loop {
            let line = &self.lines[next];
            next += 1;
            let width = line.widths.get(usize::from(line.op == "select")).copied().unwrap_or(1);
            let operand = |index: usize| match literal(line.operands[index]) {
                Some(value) => value.map(|value| wrap(value, width)),
                None => values[line.operands[index]],
            };
            let result = match line.op {
                "ret" => return Outcome::Returns(operand(0)),
                "br" => {
                    let taken = if line.operands.len() == 1 { Some(0) } else { operand(0).map(|bit| 2 - bit as usize) };
                    let Some(label) = taken.map(|index| &line.operands[index][1..]) else { return Outcome::Undefined };
                    next =
                        self.lines.iter().position(|line| line.op.strip_suffix(':') == Some(label)).expect("a label");
                    continue;
                }
                label if label.ends_with(':') => {
                    previous = std::mem::replace(&mut block, &label[..label.len() - 1]);
                    continue;
                }
                "phi" => {
                    operand(2 * line.operands.chunks(2).position(|edge| edge[1][1..] == *previous).expect("an edge"))
                }
                "select" => operand(0).and_then(|bit| operand(if bit != 0 { 1 } else { 2 })),
                "udiv" | "urem" | "sdiv" | "srem" if division_traps(line.op, operand(0), operand(1), width) => {
                    return Outcome::Undefined;
                }
                _ => (0..line.operands.len())
                    .map(operand)
                    .collect::<Option<Vec<u64>>>()
                    .and_then(|args| line.apply(&args)),
            };
            values.insert(line.result, result);
        }
    }
}

fn division_traps(op: &str, dividend: Int, divisor: Int, width: u32) -> bool {
    let overflows = op.starts_with('s') && dividend.is_none_or(|dividend| dividend == 1 << (width - 1));
    divisor.is_none_or(|divisor| divisor == 0 || overflows && signed(divisor, width) == -1)
}

impl Line<'_> {
    /// The result for operands that are not poison.
    fn apply(&self, args: &[u64]) -> Int {
        let (from, to) = (self.widths[0], self.widths.get(1).copied().unwrap_or(self.widths[0]));
        let (a, b) = (args[0] as i64, args.get(1).map_or(0, |&arg| arg as i64));
        let (x, y) = (signed(a as u64, from), signed(b as u64, from));
        // The result before it wraps, and what the flags look at: the signed result, or the bits that were lost.
        let (unsigned, exact) = match self.op {
            "icmp" => return self.compare((a, b), (x, y)),
            "call" => return Some(wrap(self.call(args, (a, b), (x, y)), from)),
            "shl" | "lshr" | "ashr" if b >= from.into() => return None,
            "trunc" => (a, x),
            "zext" => (a, a),
            "sext" => (x, x),
            "add" => (a + b, x + y),
            "sub" => (a - b, x - y),
            "mul" => (a * b, x * y),
            "shl" => (a << b, x << b),
            "lshr" => (a >> b, a % (1 << b)),
            "ashr" => (x >> b, a % (1 << b)),
            "udiv" => (a / b, a % b),
            "sdiv" => (x / y, x % y),
            "urem" => (a % b, 0),
            "srem" => (x % y, 0),
            "and" => (a & b, 0),
            "or" => (a | b, a & b),
            "xor" => (a ^ b, 0),
            other => panic!("the interpreter lacks `{other}`"),
        };
        let result = wrap(unsigned, to);
        let breaks = |flag: &&str| match *flag {
            "nuw" => unsigned != result as i64,
            "nsw" => exact != signed(result, to),
            "exact" | "disjoint" => exact != 0,
            "nneg" => x < 0,
            _ => false,
        };
        (!self.words.iter().any(breaks)).then_some(result)
    }

    fn compare(&self, unsigned: (i64, i64), signed: (i64, i64)) -> Int {
        let predicate = self.words.last()?;
        let (left, right) = if predicate.starts_with('s') { signed } else { unsigned };
        let holds = match &predicate[predicate.len() - 2..] {
            "eq" => left == right,
            "ne" => left != right,
            "lt" => left < right,
            "le" => left <= right,
            "gt" => left > right,
            _ => left >= right,
        };
        (self.words[0] != "samesign" || (signed.0 < 0) == (signed.1 < 0)).then_some(holds.into())
    }

    fn call(&self, args: &[u64], (a, b): (i64, i64), (x, y): (i64, i64)) -> i64 {
        let (width, half) = (i64::from(self.widths[0]), 1 << (self.widths[0] - 1));
        match self.words[0].trim_start_matches("@llvm.").rsplit_once('.').map_or("", |(name, _)| name) {
            "smin" => x.min(y),
            "smax" => x.max(y),
            "umin" => a.min(b),
            "umax" => a.max(b),
            "sadd.sat" => (x + y).clamp(-half, half - 1),
            "ssub.sat" => (x - y).clamp(-half, half - 1),
            "uadd.sat" => (a + b).min(2 * half - 1),
            "usub.sat" => (a - b).max(0),
            "fshl" => (a << width | b) << (args[2] as i64 % width) >> width,
            "fshr" => (a << width | b) >> (args[2] as i64 % width),
            other => panic!("the interpreter lacks `llvm.{other}`"),
        }
    }
}
