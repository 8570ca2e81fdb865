//! `llvm.fma` of `half` and `bfloat` rounds once, as rustc_apfloat's does.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Half};

use crate::harness::{Rng, Trial, command, seeds, stdout_of, test};

const ROWS: usize = 4000;

pub fn trial() -> Trial {
    test("codegen/runtime/narrow-fma", &["all-targets"], |_| {
        for seed in seeds(1) {
            let rng = &mut Rng::with_seed(seed);
            for module in [module::<Half>(rng, "half", "f16"), module::<BFloat>(rng, "bfloat", "bf16")] {
                assert_eq!(stdout_of(command("run-on").args(["all", "-"]), module), "", "seed {seed}");
            }
        }
    })
}

/// A program that prints the operands of each result that is wrong.
fn module<F: Float>(rng: &mut Rng, ty: &str, suffix: &str) -> String {
    let row = |_| {
        let [a, b, c] = [(); 3].map(|()| match rng.usize(..12) {
            0 => [F::ZERO, -F::ZERO, F::INFINITY, -F::INFINITY, F::SMALLEST, F::largest()][rng.usize(..6)],
            // A product with 1.5 is often halfway between two results.
            1..4 => F::from_u128(3).value.scalbn(rng.i32(-3..3)),
            _ => F::from_bits(rng.u16(..).into()),
        });
        let [a, b, c, result] = [a, b, c, a.mul_add(b, c).value].map(F::to_bits);
        format!("[4 x i16] [i16 {a}, i16 {b}, i16 {c}, i16 {result}]")
    };
    let rows = (0..ROWS).map(row).collect::<Vec<_>>().join(", ");
    let load = |(index, name)| {
        format!(
            "%{name}.at = getelementptr [4 x i16], ptr @rows, i32 %row, i32 {index}
             %{name}.bits = load i16, ptr %{name}.at
             %{name} = bitcast i16 %{name}.bits to {ty}
             %{name}.wide = zext i16 %{name}.bits to i32\n"
        )
    };
    let loads: String = ["a", "b", "c", "wanted"].into_iter().enumerate().map(load).collect();
    format!(
        r#"@rows = constant [{ROWS} x [4 x i16]] [{rows}]
        @format = constant [10 x i8] c"%x %x %x\0A\00"
        declare i32 @printf(ptr, ...)
        define i32 @main() {{
        entry:
          br label %test
        test:
          %row = phi i32 [ 0, %entry ], [ %following, %next ]
          {loads}
          %found = call {ty} @llvm.fma.{suffix}({ty} %a, {ty} %b, {ty} %c)
          %found.bits = bitcast {ty} %found to i16
          %same = icmp eq i16 %found.bits, %wanted.bits
          %found.nan = fcmp uno {ty} %found, %found
          %wanted.nan = fcmp uno {ty} %wanted, %wanted
          %nans = and i1 %found.nan, %wanted.nan
          %right = or i1 %same, %nans
          br i1 %right, label %next, label %report
        report:
          call i32 (ptr, ...) @printf(ptr @format, i32 %a.wide, i32 %b.wide, i32 %c.wide)
          br label %next
        next:
          %following = add i32 %row, 1
          %more = icmp ult i32 %following, {ROWS}
          br i1 %more, label %test, label %done
        done:
          ret i32 0
        }}"#
    )
}
