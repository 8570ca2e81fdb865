//! Random nests of blocks, loops and branches, which carry values, assign locals and access memory near its end.

use crate::harness::Rng;

pub const MODULE: &str = "(memory 1 1)
    (func $swap (param i32 i32) (result i32 i32) (local.get 1) (local.get 0))
    (func $touch (drop (memory.grow (i32.const 0))))";

const CASES: usize = 60;
const LOCALS: usize = 6;
const DEPTH: usize = 5;

pub fn cases(rng: &mut Rng) -> Vec<String> {
    (0..CASES).map(|_| Generator { rng, labels: vec![] }.function()).collect()
}

struct Generator<'a> {
    rng: &'a mut Rng,
    /// How many values each open construct's label takes, and whether it is a loop.
    labels: Vec<(usize, bool)>,
}

impl Generator<'_> {
    fn function(&mut self) -> String {
        let set = |local| format!("(local.set {local} (i32.const {}))", self.rng.u32(..));
        let start: String = (1..LOCALS).map(set).collect();
        let body: String = (0..3).map(|_| self.construct()).collect();
        let mix = |local| format!("(i64.const 31) i64.mul (i64.extend_i32_u (local.get {local})) i64.add\n");
        let hash: String = (0..LOCALS).map(mix).collect();
        let clear = "(memory.fill (i32.const 0) (i32.const 1) (i32.const 65536))";
        format!("(local{}) (local $turns i32) {clear} {start} {body} (i64.const 0) {hash}", " i32".repeat(LOCALS))
    }

    fn local(&mut self) -> usize {
        self.rng.usize(..LOCALS)
    }

    fn value(&mut self) -> String {
        let (a, b) = (format!("(local.get {})", self.local()), format!("(local.get {})", self.local()));
        match self.rng.u8(..6) {
            0 => a,
            1 => format!("(i32.const {})", self.rng.u8(..)),
            2 => format!("(i32.sub (call $swap {a} {b}))"),
            3 => format!("(i32.eqz (i32.lt_s {a} {b}))"),
            _ => format!("(i32.add (i32.rotl {a} (i32.const 7)) (i32.xor {b} (i32.const {})))", self.rng.u32(..)),
        }
    }

    fn values(&mut self, count: usize) -> String {
        (0..count).map(|_| self.value()).collect()
    }

    fn assign(&mut self, count: usize) -> String {
        (0..count).map(|_| format!("(local.set {})", self.local())).collect()
    }

    fn condition(&mut self) -> String {
        format!("(i32.and {} (i32.const 1))", self.value())
    }

    fn statements(&mut self) -> String {
        (0..self.rng.u8(..5)).map(|_| self.statement() + "\n").collect()
    }

    fn statement(&mut self) -> String {
        match self.rng.u8(..16) {
            0..5 if self.labels.len() < DEPTH => self.construct(),
            5..9 => self.branch(),
            9 | 10 => self.access(),
            11 => "(call $touch)".into(),
            _ => self.values(1) + &self.assign(1),
        }
    }

    /// Local 0 is the address, and now and then is too near the end for the offset.
    fn access(&mut self) -> String {
        let (offset, value) = (self.rng.u8(..8), self.value());
        let aim = format!("(local.set 0 (i32.sub (i32.const 65535) (i32.and {} (i32.const 127))))", self.value());
        let access = match self.rng.bool() {
            true => format!("(i32.store16 offset={offset} (local.get 0) {value})"),
            false => format!("(i32.load offset={offset} (local.get 0)) {}", self.assign(1)),
        };
        format!("(if (i32.gt_u (local.get 0) (i32.const 65535)) (then {aim})) {access}")
    }

    fn construct(&mut self) -> String {
        let (kind, params) = (self.rng.u8(..4), self.rng.usize(..3));
        let results = if kind == 3 { params } else { self.rng.usize(..3) };
        let ty = format!("(param{}) (result{})", " i32".repeat(params), " i32".repeat(results));
        let arguments = self.values(params);
        self.labels.push(if kind == 1 { (params, true) } else { (results, false) });
        let mut arm = || self.assign(params) + &self.statements() + &self.values(results);
        let text = match kind {
            0 => format!("block {ty} {} end", arm()),
            1 => format!("loop {ty} {} end", arm()),
            2 => format!("{2} if {ty} {} else {} end", arm(), arm(), self.condition()),
            _ => format!("{1} if {ty} {} end", arm(), self.condition()),
        };
        self.labels.pop();
        format!("{arguments} {text} {}", self.assign(results))
    }

    fn branch(&mut self) -> String {
        let labels: Vec<_> = self.labels.iter().rev().copied().collect();
        let depth = self.rng.usize(..labels.len());
        let (arity, is_loop) = labels[depth];
        let values = self.values(arity);
        if is_loop {
            let again = "(i32.rem_u (local.tee $turns (i32.add (local.get $turns) (i32.const 1))) (i32.const 3))";
            let short = "(i32.lt_u (local.get $turns) (i32.const 50))";
            return format!("{values} (br_if {depth} (select {again} (i32.const 0) {short})) {}", self.assign(arity));
        }
        match self.rng.u8(..5) {
            0 => format!("{values} (br {depth})"),
            1 => {
                let alike = (0..labels.len()).filter(|&other| labels[other] == labels[depth]);
                let targets: String = alike.cycle().take(5).map(|other| format!("{other} ")).collect();
                format!("{values} (br_table {targets}{depth} (i32.and {} (i32.const 7)))", self.value())
            }
            _ => format!("{values} (br_if {depth} {}) {}", self.condition(), self.assign(arity)),
        }
    }
}
