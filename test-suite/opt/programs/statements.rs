//! The expressions and statements of the random programs.

use super::writer::{CELLS, Writer};

const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

impl Writer<'_> {
    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    fn variable(&mut self) -> String {
        format!("%v{}", self.rng.usize(..4))
    }

    /// A pointer with at least [`CELLS`] cells after it. Only `shared` and `local` are ever passed to a function.
    fn array(&mut self, is_written: bool, may_escape: bool) -> String {
        let global = |writer: &Self, name: &str| format!("@{}.{name}", writer.program);
        let whole = match self.rng.usize(..8) {
            0 | 1 => return "%p".into(),
            2 => return "%q".into(),
            3 => global(self, "shared"),
            4 if !may_escape => global(self, "own"),
            5 if !is_written && !may_escape => {
                let name = self.pick(&["table", "fixed"]);
                global(self, name)
            }
            _ => "%local".into(),
        };
        let offset = [0, 0, 1, 2, CELLS][self.rng.usize(..5)];
        self.value(format!("getelementptr inbounds [{} x i32], ptr {whole}, i32 0, i32 {offset}", 2 * CELLS))
    }

    /// A number below [`CELLS`].
    fn index(&mut self) -> String {
        match self.rng.usize(..5) {
            0..3 if !self.loops.is_empty() => {
                let counter = self.loops[self.rng.usize(..self.loops.len())].0.clone();
                let counter = self.value(format!("load i32, ptr {counter}"));
                let step = self.pick(&["0", "0", "1", "2"]);
                self.value(format!("add nsw i32 {counter}, {step}"))
            }
            0..4 => self.rng.usize(..3).to_string(),
            _ => {
                let any = self.expression(0);
                self.value(format!("and i32 {any}, {}", CELLS - 1))
            }
        }
    }

    /// A pointer, and the type of what is there.
    fn place(&mut self, is_written: bool) -> (String, &'static str) {
        match self.rng.usize(..12) {
            0..4 => (self.variable(), "i32"),
            4 => {
                (format!("@{}.{}", self.program, if is_written && self.rng.bool() { "unread" } else { "count" }), "i32")
            }
            5 | 6 => {
                let (pair, field) = (self.pick(&["%one", "%other", "%given"]), self.rng.usize(..4));
                (
                    self.value(format!("getelementptr inbounds %pair, ptr {pair}, i32 0, i32 {field}")),
                    ["i32", "i16", "i8", "i32"][field],
                )
            }
            7 if self.rng.bool() => {
                let (condition, one, other) = (self.comparison(), self.variable(), self.variable());
                (self.value(format!("select i1 {condition}, ptr {one}, ptr {other}")), "i32")
            }
            _ => {
                let (array, index, ty) = (
                    self.array(is_written, false),
                    self.index(),
                    self.pick(&["i32", "i32", "i32", "i32", "i16", "i8"]),
                );
                let index = if self.rng.bool() {
                    format!("i32 {index}")
                } else {
                    format!("i64 {}", self.value(format!("sext i32 {index} to i64")))
                };
                (self.value(format!("getelementptr inbounds {ty}, ptr {array}, {index}")), ty)
            }
        }
    }

    fn constant(&mut self) -> String {
        self.pick(&["0", "0", "1", "1", "2", "3", "4", "7", "8", "-1", "-2", "255", "2147483647", "-2147483648"]).into()
    }

    pub fn expression(&mut self, depth: usize) -> String {
        match self.rng.usize(..if depth == 0 { 4 } else { 14 }) {
            0 => self.constant(),
            1 => {
                let slot = if self.loops.is_empty() {
                    self.variable()
                } else {
                    self.loops[self.rng.usize(..self.loops.len())].0.clone()
                };
                self.value(format!("load i32, ptr {slot}"))
            }
            2 | 3 => {
                let variable = self.variable();
                self.value(format!("load i32, ptr {variable}"))
            }
            4..7 => {
                let ((pointer, ty), ext) = (self.place(false), self.pick(&["zext", "sext"]));
                let loaded = self.value(format!("load {ty}, ptr {pointer}"));
                if ty == "i32" { loaded } else { self.value(format!("{ext} {ty} {loaded} to i32")) }
            }
            7 => {
                let (left, op, right) = (
                    self.expression(depth - 1),
                    self.pick(&["shl", "lshr", "ashr", "sdiv", "srem", "udiv", "urem"]),
                    self.rng.u32(1..9),
                );
                self.value(format!("{op} i32 {left}, {right}"))
            }
            8 => {
                let (condition, yes, no) = (self.comparison(), self.expression(depth - 1), self.expression(depth - 1));
                self.value(format!("select i1 {condition}, i32 {yes}, i32 {no}"))
            }
            9 => {
                let condition = self.comparison();
                self.value(format!("zext i1 {condition} to i32"))
            }
            _ => {
                let (left, op, right) = (
                    self.expression(depth - 1),
                    self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]),
                    self.expression(depth - 1),
                );
                self.value(format!("{op} i32 {left}, {right}"))
            }
        }
    }

    fn comparison(&mut self) -> String {
        let (left, predicate) = (self.expression(0), self.pick(&PREDICATES));
        let right = if self.rng.usize(..3) == 0 { self.expression(0) } else { self.constant() };
        self.value(format!("icmp {predicate} i32 {left}, {right}"))
    }

    /// Branches on a condition, which may be made of `&&` and `||`.
    fn branch(&mut self, yes: &str, no: &str) {
        let (kind, second) = (self.rng.usize(..5), self.fresh("second"));
        let condition = self.comparison();
        let [first_yes, first_no] = [[&*second, no], [yes, &second]].get(kind).copied().unwrap_or([yes, no]);
        self.line(format!("br i1 {condition}, label %{first_yes}, label %{first_no}"));
        if kind < 2 {
            self.label(&second);
            self.branch(yes, no);
        }
    }

    fn statements(&mut self, depth: usize) {
        (0..self.rng.usize(1..4)).for_each(|_| self.statement(depth));
    }

    pub fn statement(&mut self, depth: usize) {
        match self.rng.usize(..if depth == 0 { 13 } else { 25 }) {
            0..6 => {
                let (mut value, (pointer, ty)) = (self.expression(2), self.place(true));
                if ty != "i32" {
                    value = self.value(format!("trunc i32 {value} to {ty}"));
                }
                self.line(format!("store {ty} {value}, ptr {pointer}"));
            }
            6 | 7 => {
                let value = self.expression(2);
                self.line(format!("call void @mix(i32 {value})"));
            }
            8 => self.transfer(),
            9 => self.temporary(),
            10 | 11 => self.call(),
            12 => self.leave(),
            13..17 => {
                let [yes, no, end] = ["then", "else", "end"].map(|stem| self.fresh(stem));
                self.branch(&yes, &no);
                self.label(&yes);
                self.statements(depth - 1);
                self.jump(&end, &no);
                self.rng.bool().then(|| self.statements(depth - 1));
                self.jump(&end, &end);
            }
            17 | 18 => self.switch(depth),
            19 if self.rng.usize(..3) == 0 => self.computed_jump(depth),
            19 if self.loops.len() < 2 => self.tangle(depth),
            _ if self.loops.len() < 2 => self.counted_loop(depth),
            _ => self.statement(0),
        }
    }

    fn transfer(&mut self) {
        let (to, from, len) =
            (self.array(true, false), self.array(false, false), self.pick(&["1", "4", "8", "12", "32"]));
        let [pair, source] = [["%one", "%other"], ["%other", "%given"], ["%given", "%one"]][self.rng.usize(..3)];
        let line = match self.rng.usize(..4) {
            0 => format!("call void @llvm.memmove.p0.p0.i32(ptr {to}, ptr {from}, i32 {len}, i1 false)"),
            1 => format!("call void @llvm.memset.p0.i32(ptr {to}, i8 {}, i32 {len}, i1 false)", self.rng.u8(..3)),
            2 => format!("call void @llvm.memcpy.p0.p0.i32(ptr {pair}, ptr {source}, i32 12, i1 false)"),
            _ => format!("store %pair {}, ptr {pair}", self.value(format!("load %pair, ptr {source}"))),
        };
        self.line(line);
    }

    /// Copies through a slot that is made on the spot, or whose life starts here.
    fn temporary(&mut self) {
        let (is_marked, to, from) = (self.rng.bool(), self.array(true, false), self.array(false, false));
        let slot = if is_marked { "%scratch".into() } else { self.value("alloca [4 x i32]") };
        is_marked.then(|| self.line("call void @llvm.lifetime.start.p0(ptr %scratch)"));
        self.line(format!("call void @llvm.memcpy.p0.p0.i32(ptr {slot}, ptr {from}, i32 16, i1 false)"));
        let (value, pointer) = (self.expression(1), self.array(true, false));
        let pointer = if self.rng.bool() { &slot } else { &pointer };
        self.rng.bool().then(|| self.line(format!("store i32 {value}, ptr {pointer}")));
        self.line(format!("call void @llvm.memcpy.p0.p0.i32(ptr {to}, ptr {slot}, i32 16, i1 false)"));
        is_marked.then(|| self.line("call void @llvm.lifetime.end.p0(ptr %scratch)"));
    }

    fn arguments(&mut self, depth: &str) -> String {
        let (x, p, q, pair) =
            (self.expression(1), self.array(true, true), self.array(true, true), self.pick(&["%one", "%given"]));
        format!("(i32 {depth}, i32 {x}, ptr {p}, ptr {q}, ptr byval(%pair) {pair})")
    }

    fn call(&mut self) {
        let Some(mut callee) = self.later_function().filter(|_| self.calls > 0 && self.loops.len() < 2) else { return };
        self.calls = self.calls.saturating_sub(1 + 2 * self.loops.len());
        if self.rng.usize(..4) == 0 {
            let (condition, other) = (self.comparison(), self.later_function().unwrap());
            let chosen = self.value(format!("select i1 {condition}, ptr {callee}, ptr {other}"));
            let closure = self.value(format!("insertvalue %closure {{ ptr poison, i32 1 }}, ptr {chosen}, 0"));
            callee = self.value(format!("extractvalue %closure {closure}, 0"));
        }
        let (depth, variable) = (self.pick(&["0", "1"]), self.variable());
        let arguments = self.arguments(depth);
        if self.rng.bool() {
            let result = self.value(format!("call i32 {callee}{arguments}"));
            if self.rng.bool() {
                self.line(format!("store i32 {result}, ptr {variable}"));
            }
            return;
        }
        let ([normal, pad, end], catches) = (["normal", "pad", "end"].map(|stem| self.fresh(stem)), self.rng.bool());
        let result = self.value(format!("invoke i32 {callee}{arguments} to label %{normal} unwind label %{pad}"));
        self.label(&normal);
        self.line(format!("store i32 {result}, ptr {variable}"));
        self.jump(&end, &pad);
        let landing =
            self.value(format!("landingpad {{ ptr, i32 }} {}", if catches { "catch ptr null" } else { "cleanup" }));
        if self.rng.usize(..4) > 0 {
            let seen = self.expression(1);
            self.line(format!("call void @mix(i32 {seen})"));
        }
        if catches {
            let exception = self.value(format!("extractvalue {{ ptr, i32 }} {landing}, 0"));
            self.value(format!("call ptr @__cxa_begin_catch(ptr {exception})"));
            self.line("call void @__cxa_end_catch()");
            self.line(format!("br label %{end}"));
        } else {
            self.line(format!("resume {{ ptr, i32 }} {landing}"));
        }
        self.label(&end);
    }

    /// Returns what a call of the function itself gives, maybe combined with something, while the depth lasts.
    pub fn recurse(&mut self) {
        let [again, end] = ["again", "end"].map(|stem| self.fresh(stem));
        let goes_on = self.value("icmp sgt i32 %depth, 0");
        self.line(format!("br i1 {goes_on}, label %{again}, label %{end}"));
        self.label(&again);
        let (depth, other, op) =
            (self.value("sub i32 %depth, 1"), self.expression(1), self.pick(&["add", "mul", "xor", "sub", ""]));
        let arguments = self.arguments(&depth);
        let result = self.value(format!("call i32 @{}.f{}{arguments}", self.program, self.index));
        let result = if op.is_empty() { result } else { self.value(format!("{op} i32 {result}, {other}")) };
        self.line(format!("ret i32 {result}"));
        self.label(&end);
    }

    /// Maybe throws, returns, breaks or continues.
    fn leave(&mut self) {
        let (value, [away, stay]) = (self.expression(1), ["away", "stay"].map(|stem| self.fresh(stem)));
        let line = match (self.rng.usize(..4), self.loops.last()) {
            (0, _) => return self.line(format!("call void @maybe_leave(i32 {value})")),
            (1, Some((_, next, _))) | (2, Some((_, _, next))) => format!("br label %{next}"),
            _ => format!("ret i32 {value}"),
        };
        let (low, wanted) = (self.value(format!("and i32 {value}, 7")), self.rng.u32(..8));
        let leaves = self.value(format!("icmp eq i32 {low}, {wanted}"));
        self.line(format!("br i1 {leaves}, label %{away}, label %{stay}"));
        self.label(&away);
        self.line(line);
        self.label(&stay);
    }

    fn switch(&mut self, depth: usize) {
        let (any, variable, is_table) = (self.expression(1), self.variable(), self.rng.bool());
        let (tested, least) = (self.value(format!("srem i32 {any}, 6")), self.rng.i32(-2..2));
        let (end, labels) =
            (self.fresh("end"), (0..self.rng.usize(2..6)).map(|_| self.fresh("case")).collect::<Vec<_>>());
        let numbers: Vec<i32> = (least..least + 6).filter(|_| self.rng.usize(..5) > 0).collect();
        let cases: String = numbers
            .into_iter()
            .map(|number| format!(" i32 {number}, label %{}", labels[self.rng.usize(..labels.len())]))
            .collect();
        self.line(format!("switch i32 {tested}, label %{} [{cases} ]", labels[0]));
        for (index, label) in labels.iter().enumerate() {
            self.label(label);
            let constant = self.constant();
            if is_table {
                self.line(format!("store i32 {constant}, ptr {variable}"))
            } else {
                self.statement(depth - 1)
            }
            let next = labels.get(index + 1).filter(|_| self.rng.usize(..4) == 0).unwrap_or(&end);
            self.line(format!("br label %{next}"));
        }
        self.label(&end);
    }

    fn computed_jump(&mut self, depth: usize) {
        let (condition, [one, other, end]) = (self.comparison(), ["one", "other", "end"].map(|stem| self.fresh(stem)));
        let [first, second] =
            [&one, &other].map(|label| format!("ptr blockaddress(@{}.f{}, %{label})", self.program, self.index));
        let target = self.value(format!("select i1 {condition}, {first}, {second}"));
        self.line(format!("indirectbr ptr {target}, [label %{one}, label %{other}]"));
        self.label(&one);
        self.statement(depth - 1);
        self.jump(&end, &other);
        self.statement(depth - 1);
        self.jump(&end, &end);
    }

    /// A cycle with two ways in.
    fn tangle(&mut self, depth: usize) {
        let (counter, [first, second, next, end]) =
            (self.value("alloca i32"), ["first", "second", "next", "end"].map(|stem| self.fresh(stem)));
        self.line(format!("store i32 0, ptr {counter}"));
        self.branch(&first, &second);
        self.loops.push((counter.clone(), next.clone(), end.clone()));
        self.label(&first);
        self.statement(depth - 1);
        self.jump(&second, &second);
        self.statement(depth - 1);
        self.jump(&next, &next);
        self.loops.pop();
        let stepped = self.step(&counter, 1);
        let goes_on = self.value(format!("icmp slt i32 {stepped}, 3"));
        self.line(format!("br i1 {goes_on}, label %{first}, label %{end}"));
        self.label(&end);
    }

    fn step(&mut self, counter: &str, by: i32) -> String {
        let (old, flag) = (self.value(format!("load i32, ptr {counter}")), self.pick(&["nsw ", "nsw ", ""]));
        let new = self.value(format!("add {flag}i32 {old}, {by}"));
        self.line(format!("store i32 {new}, ptr {counter}"));
        new
    }

    fn counted_loop(&mut self, depth: usize) {
        let (counter, [test, body, next, end]) =
            (self.value("alloca i32"), ["test", "body", "next", "end"].map(|stem| self.fresh(stem)));
        let any = self.expression(1);
        let most =
            if self.rng.bool() { self.rng.u32(..13).to_string() } else { self.value(format!("urem i32 {any}, 13")) };
        let (start, predicate, bound, by) = match self.rng.usize(..6) {
            0 => (&*most, self.pick(&["sgt", "sge", "ugt", "ne"]), "0", -1),
            1 => ("0", "ne", &*most, 1),
            _ => (
                self.pick(&["0", "0", "1", "3"]),
                self.pick(&["slt", "slt", "sle", "ult", "ule"]),
                &*most,
                [1, 1, 1, 2][self.rng.usize(..4)],
            ),
        };
        let [to, from] = [true, false].map(|is_written| self.array(is_written, false));
        self.line(format!("store i32 {start}, ptr {counter}"));
        self.jump(&test, &test);
        let current = self.value(format!("load i32, ptr {counter}"));
        let goes_on = self.value(format!("icmp {predicate} i32 {current}, {bound}"));
        self.line(format!("br i1 {goes_on}, label %{body}, label %{end}"));
        self.label(&body);
        self.loops.push((counter.clone(), next.clone(), end.clone()));
        match self.rng.usize(..8) {
            0 => {}
            kind @ (1 | 2) => {
                let [to, from] = [to, from]
                    .map(|array| self.value(format!("getelementptr inbounds i32, ptr {array}, i32 {current}")));
                let value = if kind == 1 { self.constant() } else { self.value(format!("load i32, ptr {from}")) };
                self.line(format!("store i32 {value}, ptr {to}"));
            }
            _ => self.statements(depth - 1),
        }
        self.loops.pop();
        self.jump(&next, &next);
        self.step(&counter, by);
        self.jump(&test, &end);
        if self.rng.usize(..3) == 0 {
            let (last, variable) = (self.value(format!("load i32, ptr {counter}")), self.variable());
            self.line(format!("store i32 {last}, ptr {variable}"));
        }
    }
}
