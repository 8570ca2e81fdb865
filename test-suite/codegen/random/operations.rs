//! Random expressions over random types. They make no poison, and nothing that they print depends on the byte order
//! or on the bits of a NaN.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::types::{FORMATS, Type, hexadecimal};
use crate::harness::Rng;

const CASES: usize = 150;
const WIDTHS: [u32; 24] =
    [1, 2, 7, 8, 8, 16, 16, 24, 31, 32, 32, 32, 33, 48, 64, 64, 64, 65, 96, 128, 128, 136, 256, 600];
const LENGTHS: [u32; 11] = [1, 2, 2, 3, 4, 4, 4, 5, 8, 16, 17];

/// What the targets under test can do.
#[derive(Clone, Copy)]
pub struct Features {
    /// `x86_fp80`, and a C library for `fp128`.
    pub x87: bool,
    /// Whether the C library's functions can be called.
    pub libm: bool,
}

/// A module that prints one line for each case.
pub struct Program {
    pub text: String,
    /// The function of each case, with the call that runs it.
    pub cases: Vec<String>,
}

struct Generator {
    rng: Rng,
    features: Features,
    declarations: BTreeSet<String>,
    body: String,
    /// The type and the value of each parameter.
    params: Vec<(Type, String)>,
    names: usize,
}

pub fn program(rng: Rng, features: Features) -> Program {
    let mut generator =
        Generator { rng, features, declarations: BTreeSet::new(), body: String::new(), params: Vec::new(), names: 0 };
    let cases: Vec<String> = (0..CASES).map(|number| generator.case(number)).collect();
    let calls: String =
        (0..CASES).map(|number| format!("  call void @run{number}()\n  call i32 @putchar(i32 10)\n")).collect();
    let text = format!(
        "@format = constant [4 x i8] c\"%x \\00\"\ndeclare i32 @printf(ptr, ...)\ndeclare i32 @putchar(i32)\n{}\n{}\n\
         define i32 @main() {{\n{calls}  ret i32 0\n}}\n",
        Vec::from_iter(generator.declarations).join("\n"),
        cases.concat(),
    );
    Program { text, cases }
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn emit(&mut self, instruction: String) -> String {
        self.names += 1;
        writeln!(self.body, "  %v{} = {instruction}", self.names).expect("a string takes any text");
        format!("%v{}", self.names)
    }

    /// Calls the intrinsic `name`, which is overloaded on `overloads`.
    fn intrinsic(&mut self, result: impl ToString, name: &str, overloads: &[Type], args: &[(Type, &str)]) -> String {
        let (result, suffix) =
            (result.to_string(), overloads.iter().map(|ty| format!(".{}", ty.suffix())).collect::<String>());
        let list = |values: bool| {
            args.iter()
                .map(|(ty, value)| format!("{ty} {}", if values { value } else { "" }))
                .collect::<Vec<_>>()
                .join(", ")
        };
        self.declarations.insert(format!("declare {result} @llvm.{name}{suffix}({})", list(false)));
        self.emit(format!("call {result} @llvm.{name}{suffix}({})", list(true)))
    }

    fn select(&mut self, ty: Type, condition: &str, if_true: &str, if_false: &str) -> String {
        self.emit(format!("select {} {condition}, {ty} {if_true}, {ty} {if_false}", ty.int(1)))
    }

    fn some_int(&mut self, shape: Type) -> Type {
        let widths = if shape.lanes.is_some() { &WIDTHS[..WIDTHS.len() - 2] } else { &WIDTHS };
        shape.int(self.pick(widths))
    }

    fn some_float(&mut self, shape: Type) -> Type {
        let known = if self.rng.bool() { 2 } else { 5 + usize::from(self.features.x87) };
        shape.float(self.pick(&FORMATS[..known]))
    }

    fn case(&mut self, number: usize) -> String {
        let shape = Type { bits: 32, format: None, lanes: (self.rng.u8(..3) == 0).then(|| self.pick(&LENGTHS)) };
        let ty = if self.rng.u8(..3) == 0 { self.some_float(shape) } else { self.some_int(shape) };
        let depth = self.rng.u32(1..=3);
        let result = self.value(ty, depth);
        let (body, params) = (std::mem::take(&mut self.body), std::mem::take(&mut self.params));
        let formals: Vec<_> = params.iter().enumerate().map(|(index, (ty, _))| format!("{ty} %p{index}")).collect();
        let actuals: Vec<_> = params.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let conv = self.pick(&["", "", "fastcc"]);
        let returned = self.emit(format!("call {conv} {ty} @case{number}({})", actuals.join(", ")));
        self.print(ty, &returned);
        format!(
            "define internal {conv} {ty} @case{number}({}) alwaysinline {{\n{body}  ret {ty} {result}\n}}\n\
             define void @run{number}() {{\n{}  ret void\n}}\n",
            formals.join(", "),
            std::mem::take(&mut self.body),
        )
    }

    fn print(&mut self, ty: Type, value: &str) {
        if let Some(lanes) = ty.lanes {
            for lane in 0..lanes {
                let element = self.emit(format!("extractelement {ty} {value}, i32 {lane}"));
                self.print(ty.scalar(), &element);
            }
            return;
        }
        let (int, bits) = (ty.int(ty.bits), if ty.format.is_some() { self.encoding(ty, value) } else { value.into() });
        for shift in (0..ty.bits).step_by(32) {
            let shifted = self.emit(format!("lshr {int} {bits}, {shift}"));
            let word = self.resize(int, &shifted, ty.int(32), "zext");
            self.emit(format!("call i32 (ptr, ...) @printf(ptr @format, i32 {word})"));
        }
    }

    /// A float, with one number in place of any NaN.
    fn number(&mut self, ty: Type, value: &str) -> String {
        let (is_nan, marker) = (
            self.emit(format!("fcmp uno {ty} {value}, {value}")),
            self.emit(format!("uitofp {} {} to {ty}", ty.int(8), ty.int(8).splat(77))),
        );
        self.select(ty, &is_nan, &marker, value)
    }

    fn encoding(&mut self, ty: Type, value: &str) -> String {
        let number = self.number(ty, value);
        self.emit(format!("bitcast {ty} {number} to {}", ty.int(ty.bits)))
    }

    fn resize(&mut self, from: Type, value: &str, to: Type, extension: &str) -> String {
        let narrowing = if to.format.is_some() { "fptrunc" } else { "trunc" };
        if from == to {
            value.into()
        } else {
            self.emit(format!("{} {from} {value} to {to}", if to.bits < from.bits { narrowing } else { extension }))
        }
    }

    fn value(&mut self, ty: Type, depth: u32) -> String {
        match self.rng.u8(..16) {
            0..4 if depth == 0 => ty.constant(&mut self.rng),
            _ if depth == 0 => {
                self.params.push((ty, ty.constant(&mut self.rng)));
                format!("%p{}", self.params.len() - 1)
            }
            0..3 => self.moved(ty, depth - 1),
            3 | 4 => self.rearranged(ty, depth - 1),
            _ if ty.format.is_some() => self.float(ty, depth - 1),
            5..9 => self.converted(ty, depth - 1),
            9..12 => self.int_intrinsic(ty, depth - 1),
            _ => self.int_operator(ty, depth - 1),
        }
    }

    /// A value that has been through a select, a phi, an aggregate or memory.
    fn moved(&mut self, ty: Type, depth: u32) -> String {
        let (value, flag) = (self.value(ty, depth), ty.scalar().int(1));
        match self.rng.u8(..5) {
            0 => {
                let test = if self.rng.bool() { flag } else { ty.int(1) };
                let (condition, other) = (self.value(test, depth), self.value(ty, depth));
                self.emit(format!("select {test} {condition}, {ty} {value}, {ty} {other}"))
            }
            1 => {
                let (condition, other, label) = (self.value(flag, depth), self.value(ty, depth), self.names);
                self.body += &format!(
                    "  br i1 {condition}, label %a{label}, label %b{label}\na{label}:\n  br label %c{label}\n"
                );
                self.body += &format!("b{label}:\n  br label %c{label}\nc{label}:\n");
                self.emit(format!("phi {ty} [ {value}, %a{label} ], [ {other}, %b{label} ]"))
            }
            2 => {
                let whole = self.emit(format!("insertvalue {{ i8, [2 x {ty}] }} zeroinitializer, {ty} {value}, 1, 1"));
                self.emit(format!("extractvalue {{ i8, [2 x {ty}] }} {whole}, 1, 1"))
            }
            _ => {
                let (buffer, align) = (self.emit("alloca [320 x i8], align 16".into()), self.pick(&[1, 2, 4, 16]));
                let address = self.emit(format!("getelementptr i8, ptr {buffer}, i32 {align}"));
                self.body += &format!("  store {ty} {value}, ptr {address}, align {align}\n");
                self.emit(format!("load {ty}, ptr {address}, align {align}"))
            }
        }
    }

    /// A value made from the lanes of a vector.
    fn rearranged(&mut self, ty: Type, depth: u32) -> String {
        let len = self.pick(&LENGTHS[..if ty.bits > 136 { 3 } else { LENGTHS.len() }]);
        let (source, word) = (Type { lanes: Some(len), ..ty }, ty.scalar().int(32));
        let index = |this: &mut Self, len: u32| {
            let any = this.value(word, 0);
            if any.starts_with('%') {
                this.emit(format!("urem i32 {any}, {len}"))
            } else {
                this.rng.u32(..len).to_string()
            }
        };
        match (ty.lanes, self.rng.bool()) {
            (None, true) if ty.format.is_none() => {
                let (vector, name) = (
                    self.value(source, depth),
                    self.pick(&["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"]),
                );
                self.intrinsic(ty, &format!("vector.reduce.{name}"), &[source], &[(source, &vector)])
            }
            (None, _) => {
                let (vector, index) = (self.value(source, depth), index(self, len));
                self.emit(format!("extractelement {source} {vector}, i32 {index}"))
            }
            (Some(lanes), true) => {
                let (vector, element, index) =
                    (self.value(ty, depth), self.value(ty.scalar(), depth), index(self, lanes));
                self.emit(format!("insertelement {ty} {vector}, {} {element}, i32 {index}", ty.scalar()))
            }
            (Some(lanes), false) => {
                let (left, right) = (self.value(source, depth), self.value(source, depth));
                let mask: Vec<_> = (0..lanes).map(|_| format!("i32 {}", self.rng.u32(..2 * len))).collect();
                self.emit(format!(
                    "shufflevector {source} {left}, {source} {right}, <{lanes} x i32> <{}>",
                    mask.join(", ")
                ))
            }
        }
    }

    /// A shift count below the width.
    fn count(&mut self, ty: Type, depth: u32) -> String {
        if ty.bits == 1 || self.rng.bool() {
            return ty.splat(self.rng.u32(..ty.bits));
        }
        let any = self.value(ty, depth);
        self.emit(format!("urem {ty} {any}, {}", ty.splat(format!("u0x{:X}", ty.bits))))
    }

    fn int_operator(&mut self, ty: Type, depth: u32) -> String {
        let op = self
            .pick(&["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem"]);
        let op = if ty.bits == 1 && matches!(op, "sdiv" | "srem") { "xor" } else { op };
        let left = self.value(ty, depth);
        let mut right =
            if matches!(op, "shl" | "lshr" | "ashr") { self.count(ty, depth) } else { self.value(ty, depth) };
        if op.ends_with("div") || op.ends_with("rem") {
            // Neither 0 nor -1.
            let next = self.emit(format!("add {ty} {right}, {}", ty.splat(1)));
            let is_safe = self.emit(format!("icmp ugt {ty} {next}, {}", ty.splat(1)));
            right = self.select(ty, &is_safe, &right, &ty.splat(1));
        }
        self.emit(format!("{op} {ty} {left}, {right}"))
    }

    fn int_intrinsic(&mut self, ty: Type, depth: u32) -> String {
        let (left, sign, flag) = (self.value(ty, depth), self.pick(&["s", "u"]), ty.scalar().int(1));
        let (name, rest) = match self.rng.u8(..9) {
            0 => (self.pick(&["abs", "ctlz", "cttz"]).into(), vec![(flag, "false".into())]),
            1 => (
                self.pick(&["ctpop", "bitreverse", if ty.bits.is_multiple_of(16) { "bswap" } else { "ctpop" }]).into(),
                vec![],
            ),
            2 => (format!("{sign}shl.sat"), vec![(ty, self.count(ty, depth))]),
            3 | 4 => {
                let right = if self.rng.bool() { left.clone() } else { self.value(ty, depth) };
                (self.pick(&["fshl", "fshr"]).into(), vec![(ty, right), (ty, self.value(ty, depth))])
            }
            5 | 6 => (
                format!("{sign}{}", self.pick(&["min", "max", "add.sat", "sub.sat"])),
                vec![(ty, self.value(ty, depth))],
            ),
            _ => {
                let (op, right, pair) =
                    (self.pick(&["add", "sub", "mul"]), self.value(ty, depth), format!("{{ {ty}, {} }}", ty.int(1)));
                let both =
                    self.intrinsic(&pair, &format!("{sign}{op}.with.overflow"), &[ty], &[(ty, &left), (ty, &right)]);
                let [result, overflowed] =
                    [0, 1].map(|index| self.emit(format!("extractvalue {pair} {both}, {index}")));
                let mask = self.resize(ty.int(1), &overflowed, ty, "sext");
                return self.emit(format!("xor {ty} {result}, {mask}"));
            }
        };
        let args: Vec<(Type, &str)> =
            [(ty, &*left)].into_iter().chain(rest.iter().map(|(ty, value)| (*ty, &**value))).collect();
        self.intrinsic(ty, &name, &[ty], &args)
    }

    /// An integer that comes from values of another type.
    fn converted(&mut self, ty: Type, depth: u32) -> String {
        let (kind, extension, sign) = (self.rng.u8(..10), self.pick(&["zext", "sext"]), self.pick(&["s", "u"]));
        let source = if kind < 5 { self.some_int(ty) } else { self.some_float(ty) };
        let (value, flags) = (self.value(source, depth), ty.int(1));
        let (result, made) = match kind {
            0 | 1 => (source, value),
            2 | 3 => {
                let (predicate, other) = (
                    self.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]),
                    self.value(source, depth),
                );
                (flags, self.emit(format!("icmp {predicate} {source} {value}, {other}")))
            }
            4 => {
                let (other, order) = (self.value(source, depth), ty.int(ty.bits.max(2)));
                (
                    order,
                    self.intrinsic(
                        order,
                        &format!("{sign}cmp"),
                        &[order, source],
                        &[(source, &value), (source, &other)],
                    ),
                )
            }
            5 => {
                let predicates =
                    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
                let (predicate, other) = (self.pick(&predicates), self.value(source, depth));
                (flags, self.emit(format!("fcmp {predicate} {source} {value}, {other}")))
            }
            6 => {
                let classes = (self.rng.u32(..256) << 2 | self.pick(&[0, 3])).to_string();
                (
                    flags,
                    self.intrinsic(
                        flags,
                        "is.fpclass",
                        &[source],
                        &[(source, &value), (ty.scalar().int(32), &classes)],
                    ),
                )
            }
            7 => (ty, self.intrinsic(ty, &format!("fpto{sign}i.sat"), &[ty, source], &[(source, &value)])),
            _ => (ty, self.guarded_conversion(source, &value, ty, sign)),
        };
        self.resize(result, &made, ty, extension)
    }

    /// `fptosi` or `fptoui` where the value is surely in range, and zero elsewhere.
    fn guarded_conversion(&mut self, source: Type, value: &str, ty: Type, sign: &str) -> String {
        let largest: Vec<bool> = (0..ty.bits).map(|bit| sign == "u" || bit + 1 < ty.bits).collect();
        let limit = self.emit(format!("uitofp {ty} {} to {source}", ty.splat(hexadecimal(&largest))));
        let size = self.intrinsic(source, "fabs", &[source], &[(source, value)]);
        let fits = self.emit(format!("fcmp olt {source} {size}, {limit}"));
        let converted = self.emit(format!("fpto{sign}i {source} {} to {ty}", if sign == "u" { &size } else { value }));
        self.select(ty, &fits, &converted, "zeroinitializer")
    }

    fn float(&mut self, ty: Type, depth: u32) -> String {
        let has_library = self.features.libm && !ty.is("bfloat") && (self.features.x87 || !ty.is("fp128"));
        let (name, count) = match self.rng.u8(..12) {
            0..3 => {
                let (source, sign) = (self.some_int(ty), self.pick(&["s", "u"]));
                let value = self.value(source, depth);
                return self.emit(format!("{sign}itofp {source} {value} to {ty}"));
            }
            3..5 => {
                let source = Some(self.some_float(ty)).filter(|source| source.bits != ty.bits).unwrap_or(ty);
                let value = self.value(source, depth);
                return self.resize(source, &value, ty, "fpext");
            }
            5 => self.pick(&[
                ("minimum", 2),
                ("maximum", 2),
                ("minimumnum", 2),
                ("maximumnum", 2),
                ("fabs", 1),
                ("copysign", 2),
            ]),
            6 if has_library => self.pick(&[
                ("sqrt", 1),
                ("floor", 1),
                ("ceil", 1),
                ("trunc", 1),
                ("round", 1),
                ("roundeven", 1),
                ("fma", 3),
            ]),
            _ => {
                let op =
                    self.pick(&["fadd", "fsub", "fmul", "fdiv", "fneg", if has_library { "frem" } else { "fadd" }]);
                let left = self.value(ty, depth);
                let right = if op == "fneg" { String::new() } else { format!(", {}", self.value(ty, depth)) };
                return self.emit(format!("{op} {ty} {left}{right}"));
            }
        };
        let mut values: Vec<String> = (0..count).map(|_| self.value(ty, depth)).collect();
        if name == "copysign" {
            values[1] = self.number(ty, &values[1].clone());
        }
        self.intrinsic(ty, name, &[ty], &values.iter().map(|value| (ty, &**value)).collect::<Vec<_>>())
    }
}
