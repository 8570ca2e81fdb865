//! Writes programs as a simple front end would: every variable in a stack slot, and no undefined behaviour.
//!
//! A program is a few functions, each of which calls only later ones, or itself on a smaller depth. They mix what they
//! compute into a hash, and may throw an exception or `longjmp` at any depth.

use std::fmt::Write;

use crate::harness::Rng;

const FUNCTIONS: usize = 6;
/// A pointer parameter has this many `i32`s after it, and an array twice as many.
pub const CELLS: usize = 16;

const PRELUDE: &str = r#"
%pair = type { i32, i16, i8, i32 }
%closure = type { ptr, i32 }
@_ZTIi = external constant ptr
@format = private constant [4 x i8] c"%x\0A\00"
@hash = global i32 0
@armed = global i1 false
@buffer = global [128 x i64] zeroinitializer, align 16
declare i32 @printf(ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare ptr @calloc(i32, i32)
declare void @free(ptr)
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define void @mix(i32 %x) {
  %old = load i32, ptr @hash
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %x
  store i32 %new, ptr @hash
  ret void
}

; Leaves one call in 32, by `longjmp` if that is armed.
define void @maybe_leave(i32 %x) {
  %low = and i32 %x, 31
  %leaves = icmp eq i32 %low, 5
  br i1 %leaves, label %leave, label %stay
stay:
  ret void
leave:
  %armed = load i1, ptr @armed
  br i1 %armed, label %jump, label %throw
jump:
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
throw:
  %exception = call ptr @__cxa_allocate_exception(i32 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}
"#;

const DEBUG_INFO: &str = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "program.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
"#;

pub const PARAMETERS: &str = "i32 %depth, i32 %x, ptr %p, ptr %q, ptr byval(%pair) %given";

/// The state of writing one function.
pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    /// The start of the names of its program's globals.
    pub program: String,
    pub index: usize,
    text: String,
    next: usize,
    /// Its `DISubprogram`, if there is debug information.
    scope: Option<usize>,
    /// The slots of the enclosing loops' counters, which stay below [`CELLS`], with where `continue` and `break` go.
    pub loops: Vec<(String, String, String)>,
    /// How many more calls it may make, which keeps the running time down.
    pub calls: usize,
}

impl Writer<'_> {
    pub fn later_function(&mut self) -> Option<String> {
        (self.index + 1 < FUNCTIONS)
            .then(|| format!("@{}.f{}", self.program, self.rng.usize(self.index + 1..FUNCTIONS)))
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.next += 1;
        format!("{stem}{}", self.next)
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let place = self.scope.map(|scope| format!(", !dbg !DILocation(line: {}, scope: !{scope})", self.next));
        writeln!(self.text, "  {}{}", line.as_ref(), place.unwrap_or_default()).unwrap();
    }

    pub fn value(&mut self, instruction: impl AsRef<str>) -> String {
        let name = self.fresh("%t");
        self.line(format!("{name} = {}", instruction.as_ref()));
        name
    }

    pub fn label(&mut self, label: &str) {
        writeln!(self.text, "{label}:").unwrap();
    }

    /// Jumps to `target`, and goes on at `next`.
    pub fn jump(&mut self, target: &str, next: &str) {
        self.line(format!("br label %{target}"));
        self.label(next);
    }

    fn body(&mut self) {
        self.label("entry");
        for (index, start) in ["%x", "%depth", "1", "-7"].into_iter().enumerate() {
            self.line(format!("%v{index} = alloca i32"));
            if let Some(scope) = self.scope {
                let record = format!(
                    "#dbg_declare(ptr %v{index}, !{}, !DIExpression(), !DILocation(line: 1, scope: !{scope}))",
                    scope + 1 + index
                );
                writeln!(self.text, "    {record}").unwrap();
            }
            self.line(format!("store i32 {start}, ptr %v{index}"));
        }
        self.line(format!("%local = alloca [{} x i32]", 2 * CELLS));
        self.line(format!("call void @llvm.memset.p0.i32(ptr %local, i8 1, i32 {}, i1 false)", 8 * CELLS));
        for pair in ["%one", "%other"] {
            self.line(format!("{pair} = alloca %pair"));
            self.line(format!("store %pair {{ i32 3, i16 -4, i8 5, i32 6 }}, ptr {pair}"));
        }
        self.line("%scratch = alloca [4 x i32]");
        let count = if self.index + 2 >= FUNCTIONS { self.rng.usize(1..4) } else { self.rng.usize(3..9) };
        (0..count).for_each(|_| self.statement(3));
        if self.rng.usize(..4) == 0 {
            self.recurse();
        }
        let result = self.expression(2);
        self.line(format!("ret i32 {result}"));
    }
}

fn program(rng: &mut Rng, name: &str, scopes: &mut Option<usize>, out: &mut String) {
    let numbers =
        |rng: &mut Rng| (0..2 * CELLS).map(|_| format!("i32 {}", rng.i32(-9..40))).collect::<Vec<_>>().join(", ");
    for (global, kind) in
        [("shared", "global"), ("own", "internal global"), ("table", "internal global"), ("fixed", "constant")]
    {
        writeln!(out, "@{name}.{global} = {kind} [{} x i32] [{}]", 2 * CELLS, numbers(rng)).unwrap();
    }
    writeln!(out, "@{name}.count = internal global i32 3\n@{name}.unread = internal global i32 0").unwrap();
    for index in 0..FUNCTIONS {
        let linkage = ["internal", "internal", "internal", "", "linkonce_odr", "weak"][rng.usize(..6)];
        let attribute = ["", "", "", "alwaysinline", "noinline", "optsize"][rng.usize(..6)];
        let scope = scopes.as_mut().map(|next| std::mem::replace(next, *next + 5));
        let mut writer = Writer {
            rng,
            program: name.into(),
            index,
            text: String::new(),
            next: 0,
            scope,
            loops: Vec::new(),
            calls: 3,
        };
        writer.body();
        let described = scope.map(|scope| format!(" !dbg !{scope}")).unwrap_or_default();
        let header = format!(
            "define {linkage} i32 @{name}.f{index}({PARAMETERS}) {attribute} personality ptr @__gxx_personality_v0"
        );
        writeln!(out, "{header}{described} {{\n{}}}", writer.text).unwrap();
        if let Some(scope) = scope {
            writeln!(out, "!{scope} = distinct !DISubprogram(name: \"f{index}\", file: !1, type: !3, unit: !0, spFlags: DISPFlagDefinition)").unwrap();
            for variable in 0..4 {
                writeln!(
                    out,
                    "!{} = !DILocalVariable(name: \"v{variable}\", scope: !{scope}, type: !4)",
                    scope + 1 + variable
                )
                .unwrap();
            }
        }
    }
    // The heap cell is written before a `longjmp` and read after it.
    let (first, second) = (rng.usize(..CELLS), rng.usize(..CELLS));
    write!(
        out,
        "define internal void @{name}(i32 %x, i1 %arms) personality ptr @__gxx_personality_v0 {{
  %given = alloca %pair
  store %pair {{ i32 1, i16 2, i8 3, i32 4 }}, ptr %given
  %cell = call ptr @calloc(i32 1, i32 4)
  store i1 %arms, ptr @armed
  %again = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %run, label %done
run:
  store i32 %x, ptr %cell
  %p = getelementptr i32, ptr @{name}.shared, i32 {first}
  %q = getelementptr i32, ptr @{name}.shared, i32 {second}
  %result = invoke i32 @{name}.f0(i32 2, i32 %x, ptr %p, ptr %q, ptr byval(%pair) %given) to label %returned unwind label %caught
returned:
  store i32 %result, ptr %cell
  br label %done
caught:
  %landing = landingpad {{ ptr, i32 }} catch ptr null
  %exception = extractvalue {{ ptr, i32 }} %landing, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  br label %done
done:
  %last = load i32, ptr %cell
  call void @free(ptr %cell)
  call void @mix(i32 %last)
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, i32 %hash)
  ret void
}}
"
    )
    .unwrap();
}

/// A module whose `main` runs each of `count` programs on a few inputs, and prints the hash after each.
pub fn module(rng: &mut Rng, count: usize, triple: &str, debug: bool) -> String {
    let mut out = if triple.is_empty() { String::new() } else { format!("target triple = \"{triple}\"\n") };
    out += PRELUDE;
    out += if debug { DEBUG_INFO } else { "" };
    let (mut scopes, mut calls) = (debug.then_some(5), String::new());
    for name in (0..count).map(|index| format!("p{index}")) {
        program(rng, &name, &mut scopes, &mut out);
        for input in [0, 1, rng.i32(2..20), rng.i32(..), rng.i32(..), -1] {
            writeln!(calls, "  call void @{name}(i32 {input}, i1 {})", rng.bool()).unwrap();
        }
    }
    out + "define i32 @main() {\n" + &calls + "  ret i32 0\n}\n"
}
