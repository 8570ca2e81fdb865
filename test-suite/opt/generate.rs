//! Random functions over small integers, made mostly of casts and of what casts fold through.

use std::fmt::Write;

use crate::harness::Rng;

const WIDTHS: [u32; 7] = [1, 2, 3, 4, 4, 8, 8];
const OPERATORS: [&str; 18] = [
    "add", "add", "sub", "mul", "and", "and", "and", "or", "xor", "xor", "shl", "lshr", "lshr", "ashr", "udiv", "sdiv",
    "urem", "srem",
];
const PREDICATES: [&str; 12] = ["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

struct Generator<'a> {
    rng: &'a mut Rng,
    body: String,
    /// The width of each value so far, which is called `%v` and its index. The first two are the parameters.
    widths: Vec<u32>,
    block: String,
}

/// The text of a function called `@f<index>`, with two parameters of at most four bits.
pub fn function(rng: &mut Rng, index: usize) -> String {
    let widths = vec![rng.u32(1..=4), rng.u32(2..=4)];
    let header = format!("@f{index}(i{} %v0, i{} %v1)", widths[0], widths[1]);
    let mut generator = Generator { rng, body: String::new(), widths, block: "entry".into() };
    let (width, depth) = (generator.width(), generator.rng.u32(2..=5));
    let result = generator.value(width, depth);
    format!("define i{width} {header} {{\nentry:\n{}  ret i{width} {result}\n}}\n", generator.body)
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn width(&mut self) -> u32 {
        self.pick(&WIDTHS)
    }

    fn emit(&mut self, width: u32, instruction: String) -> String {
        let name = format!("%v{}", self.widths.len());
        self.widths.push(width);
        let _ = writeln!(self.body, "  {name} = {instruction}");
        name
    }

    fn flags(&mut self, allowed: &[&str]) -> String {
        allowed.iter().filter(|_| self.rng.u32(..5) == 0).map(|flag| format!("{flag} ")).collect()
    }

    /// Mostly the constants that rules look for: small ones, single bits and masks.
    fn constant(&mut self, width: u32) -> String {
        let (bit, any) = (1i64 << self.rng.u32(..width), self.rng.i64(..));
        let value = self.pick(&[0, 1, -1, bit, bit - 1, -bit, i64::from(width) - 1, any.rem_euclid(width.into()), any]);
        (value << (64 - width) >> (64 - width)).to_string()
    }

    fn operand(&mut self, width: u32, depth: u32) -> String {
        if self.rng.bool() { self.constant(width) } else { self.value(width, depth) }
    }

    fn resize(&mut self, source: String, from: u32, to: u32) -> String {
        let (op, allowed): (_, &[&str]) = match from.cmp(&to) {
            std::cmp::Ordering::Equal => return source,
            std::cmp::Ordering::Greater => ("trunc", &["nuw", "nsw"]),
            std::cmp::Ordering::Less if self.rng.bool() => ("zext", &["nneg"]),
            std::cmp::Ordering::Less => ("sext", &[]),
        };
        let flags = self.flags(allowed);
        self.emit(to, format!("{op} {flags}i{from} {source} to i{to}"))
    }

    fn value(&mut self, width: u32, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            let reach = if self.rng.u32(..3) == 0 { self.widths.len() } else { 2 };
            let index = self.rng.usize(..reach);
            return self.resize(format!("%v{index}"), self.widths[index], width);
        };
        match self.rng.u32(..16) {
            0..8 if width == 1 => self.compare(depth),
            0..6 | 15 => {
                let from = self.width();
                let source = self.value(from, depth);
                self.resize(source, from, width)
            }
            13 | 14 => self.choice(width, depth),
            _ => self.binary(width, depth),
        }
    }

    fn compare(&mut self, depth: u32) -> String {
        let (width, predicate, flags) = (self.width(), self.pick(&PREDICATES), self.flags(&["samesign"]));
        let (left, right) = (self.value(width, depth), self.operand(width, depth));
        self.emit(1, format!("icmp {flags}{predicate} i{width} {left}, {right}"))
    }

    fn binary(&mut self, width: u32, depth: u32) -> String {
        let op = self.pick(&OPERATORS);
        let flags = self.flags(match op {
            "add" | "sub" | "mul" | "shl" => &["nuw", "nsw"],
            "lshr" | "ashr" | "udiv" | "sdiv" => &["exact"],
            "or" => &["disjoint"],
            _ => &[],
        });
        let mut operands = [self.value(width, depth), self.operand(width, depth)];
        if self.rng.u32(..6) == 0 {
            operands.reverse();
        }
        self.emit(width, format!("{op} {flags}i{width} {}", operands.join(", ")))
    }

    fn choice(&mut self, width: u32, depth: u32) -> String {
        let (condition, yes, no) = (self.value(1, depth), self.operand(width, depth), self.operand(width, depth));
        if self.rng.u32(..3) > 0 {
            return self.emit(width, format!("select i1 {condition}, i{width} {yes}, i{width} {no}"));
        }
        let (then, join) = (format!("then{}", self.widths.len()), format!("join{}", self.widths.len()));
        let _ = write!(self.body, "  br i1 {condition}, label %{then}, label %{join}\n{then}:\n");
        let _ = write!(self.body, "  br label %{join}\n{join}:\n");
        let from = std::mem::replace(&mut self.block, join);
        self.emit(width, format!("phi i{width} [ {yes}, %{then} ], [ {no}, %{from} ]"))
    }
}
