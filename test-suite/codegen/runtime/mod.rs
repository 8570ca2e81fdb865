//! Runs the soft-float and division routines on edge and random operands, against rustc_apfloat and Rust's integers.

mod narrow_fma;

use std::cmp::Ordering::{self, Equal, Greater, Less};

use rustc_apfloat::Round::{NearestTiesToAway, NearestTiesToEven, TowardNegative, TowardPositive, TowardZero};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::harness::{Rng, Trial, command, seeds, stdout_of, test};

const ROWS: usize = 50;

pub fn tests() -> Vec<Trial> {
    let routines = test("codegen/runtime/routines", &["all-targets"], |_| {
        for seed in seeds(1) {
            let mut module = Module { rng: Rng::with_seed(seed), text: String::new(), main: String::new() };
            module.format::<Half>("hf");
            module.format::<Single>("sf");
            module.format::<Double>("df");
            module.format::<X87DoubleExtended>("xf");
            module.format::<Quad>("tf");
            module.arithmetic::<Single>("sf");
            module.arithmetic::<Double>("df");
            module.arithmetic::<Quad>("tf");
            module.division("di", 64);
            module.division("ti", 128);
            assert_eq!(stdout_of(command("run-on").args(["all", "-"]), module.finish()), "", "seed {seed}");
        }
    });
    vec![routines, narrow_fma::trial()]
}

/// Long runs of equal bits, which make carries and ties.
fn pattern(rng: &mut Rng, bits: usize) -> u128 {
    let mut run = || u128::MAX << rng.usize(..bits);
    let runs = [0, run(), run() ^ run(), run() ^ run() ^ run() ^ run()];
    let noise = rng.u128(..) >> (128 - rng.usize(1..=bits));
    [runs[rng.usize(..4)], runs[rng.usize(..4)], noise, rng.u128(..)][rng.usize(..4)] & u128::MAX >> (128 - bits)
}

fn float<F: Float>(rng: &mut Rng) -> F {
    let exponents = [rng.i32(-3..3), rng.i32(-30..130), F::MAX_EXP - rng.i32(0..3), F::MIN_EXP - rng.i32(0..60)];
    let significand = F::from_u128(pattern(rng, F::PRECISION) | 1 << (F::PRECISION - 1)).value;
    let number = significand.scalbn(exponents[rng.usize(..4)] + 1 - F::PRECISION as i32);
    let magnitude = [F::ZERO, F::INFINITY, F::NAN, F::SMALLEST].get(rng.usize(..20)).copied().unwrap_or(number);
    if rng.bool() { -magnitude } else { magnitude }
}

fn signed(value: u128, bits: usize) -> i128 {
    (value << (128 - bits)).cast_signed() >> (128 - bits)
}

/// The encoding, except that `float` and `double` have the one NaN of MIPS.
fn legacy_bits<F: Float>(value: F) -> u128 {
    match F::BITS {
        32 if value.is_nan() => 0x7fbf_ffff,
        64 if value.is_nan() => 0x7ff7_ffff_ffff_ffff,
        _ => value.to_bits(),
    }
}

fn arithmetic_bits<F: Float>(result: F) -> u128 {
    legacy_bits(if result.is_nan() { F::NAN } else { result })
}

/// A program that prints the name and row of each wrong result.
struct Module {
    rng: Rng,
    text: String,
    main: String,
}

impl Module {
    /// Checks a routine whose result and operands have `widths`. A row holds their values, in that order.
    fn check<const N: usize>(&mut self, name: &str, widths: [usize; N], row: impl Fn(&mut Rng) -> Option<[u128; N]>) {
        let list = |from, item: &dyn Fn(usize) -> String| {
            (from..N).map(|index| format!("i{} {}", widths[index], item(index))).collect::<Vec<_>>().join(", ")
        };
        let spell =
            |row: [u128; N]| format!("%{name} {{ {} }}", list(0, &|at| signed(row[at], widths[at]).to_string()));
        let rows: Vec<String> = std::iter::repeat_with(|| row(&mut self.rng)).flatten().take(ROWS).map(spell).collect();
        let (rows, size, result) = (rows.join(", "), name.len() + 1, widths[0]);
        let (fields, arguments) = (list(0, &|_| String::new()), list(1, &|index| format!("%field{index}")));
        let extract: String =
            (0..N).map(|index| format!("%field{index} = extractvalue %{name} %row, {index}\n")).collect();
        self.main += &format!("call void @check.{name}()\n");
        self.text += &format!(
            "%{name} = type {{ {fields} }}
            @rows.{name} = private constant [{ROWS} x %{name}] [{rows}]
            @name.{name} = private constant [{size} x i8] c\"{name}\\00\"
            declare i{result} @__irc_{name}({arguments})
            define void @check.{name}() {{
            entry:
              br label %loop
            loop:
              %index = phi i32 [ 0, %entry ], [ %next, %loop ]
              %address = getelementptr %{name}, ptr @rows.{name}, i32 %index
              %row = load %{name}, ptr %address
              {extract}
              %got = call i{result} @__irc_{name}({arguments})
              %right = icmp eq i{result} %got, %field0
              %format = select i1 %right, ptr @quiet, ptr @loud
              call i32 (ptr, ...) @printf(ptr %format, ptr @name.{name}, i32 %index)
              %next = add i32 %index, 1
              %more = icmp ult i32 %next, {ROWS}
              br i1 %more, label %loop, label %done
            done:
              ret void
            }}\n"
        );
    }

    fn finish(self) -> String {
        let start =
            "@quiet = constant i8 0\n@loud = constant [7 x i8] c\"%s %d\\0A\\00\"\ndeclare i32 @printf(ptr, ...)";
        format!("{start}\n{}define i32 @main() {{\n{}ret i32 0\n}}\n", self.text, self.main)
    }

    fn format<F>(&mut self, mode: &str)
    where
        F: FloatConvert<Half>
            + FloatConvert<Single>
            + FloatConvert<Double>
            + FloatConvert<X87DoubleExtended>
            + FloatConvert<Quad>,
    {
        self.conversion::<F, Half>(mode, "hf");
        self.conversion::<F, Single>(mode, "sf");
        self.conversion::<F, Double>(mode, "df");
        self.conversion::<F, X87DoubleExtended>(mode, "xf");
        self.conversion::<F, Quad>(mode, "tf");
    }

    fn conversion<F: FloatConvert<To>, To: Float>(&mut self, from: &str, to: &str) {
        if from == to {
            return;
        }
        let stem = if To::BITS > F::BITS { "extend" } else { "trunc" };
        self.check(&format!("{stem}{from}{to}2"), [To::BITS, F::BITS], |rng| {
            let source = float::<F>(rng);
            let result: To = if source.is_nan() { To::NAN } else { source.convert(&mut false).value };
            let result = if result.is_negative() == source.is_negative() { result } else { -result };
            Some([if matches!(from, "sf" | "df") { legacy_bits(result) } else { result.to_bits() }, source.to_bits()])
        });
    }

    fn arithmetic<F: Float>(&mut self, mode: &str) {
        for stem in ["add", "sub", "mul", "div", "fmod"] {
            self.check(&format!("{stem}{mode}3"), [F::BITS; 3], |rng| {
                let (a, b) = (float::<F>(rng), float::<F>(rng));
                let result = match stem {
                    "add" => a + b,
                    "sub" => a - b,
                    "mul" => a * b,
                    "div" => a / b,
                    _ => a.c_fmod(b),
                };
                Some([arithmetic_bits(result.value), a.to_bits(), b.to_bits()])
            });
        }
        self.check(&format!("powi{mode}2"), [F::BITS, F::BITS, 32], |rng| {
            let (base, exponent) = (rng.i128(-5..=5), rng.i32(-10..=10));
            let power = F::from_i128(base.pow(exponent.unsigned_abs())).value;
            let result = if exponent < 0 { (F::from_u128(1).value / power).value } else { power };
            Some([result.to_bits(), F::from_i128(base).value.to_bits(), i128::from(exponent).cast_unsigned()])
        });
        for (stem, unordered) in
            [("eq", Greater), ("ne", Greater), ("lt", Greater), ("le", Greater), ("gt", Less), ("ge", Less)]
        {
            self.comparison::<F>(&format!("{stem}{mode}2"), |order| order.unwrap_or(unordered));
        }
        self.library::<F>(mode);
        self.comparison::<F>(&format!("unord{mode}2"), |order| order.map_or(Greater, |_| Equal));
    }

    fn library<F: Float>(&mut self, mode: &str) {
        let roundings = [
            ("trunc", TowardZero),
            ("floor", TowardNegative),
            ("ceil", TowardPositive),
            ("round", NearestTiesToAway),
            ("rint", NearestTiesToEven),
        ];
        for (stem, rounding) in roundings {
            self.check(&format!("{stem}{mode}2"), [F::BITS; 2], |rng| {
                let a = float::<F>(rng);
                Some([arithmetic_bits(a.round_to_integral(rounding).value), a.to_bits()])
            });
        }
        self.check(&format!("fma{mode}4"), [F::BITS; 4], |rng| {
            let (a, b) = (float::<F>(rng), float::<F>(rng));
            let c = if rng.bool() { float(rng) } else { -(a * b).value };
            Some([arithmetic_bits(a.mul_add(b, c).value), a.to_bits(), b.to_bits(), c.to_bits()])
        });
        // In binary, the root of a rounded square is the number that was squared.
        self.check(&format!("sqrt{mode}2"), [F::BITS; 2], |rng| {
            let root = float::<F>(rng);
            let square = (root * root).value;
            let square =
                if root.is_finite_non_zero() { square.is_normal().then_some(square.copy_sign(root))? } else { root };
            Some([arithmetic_bits(if root < F::ZERO { F::NAN } else { root }), square.to_bits()])
        });
    }

    fn comparison<F: Float>(&mut self, name: &str, result: impl Fn(Option<Ordering>) -> Ordering) {
        self.check(name, [32, F::BITS, F::BITS], |rng| {
            let a = float::<F>(rng);
            let b = [a, -a, float(rng), float(rng)][rng.usize(..4)];
            Some([(result(a.partial_cmp(&b)) as i128).cast_unsigned(), a.to_bits(), b.to_bits()])
        });
    }

    fn division(&mut self, mode: &str, bits: usize) {
        for stem in ["udiv", "umod", "div", "mod"] {
            self.check(&format!("{stem}{mode}3"), [bits; 3], |rng| {
                let (a, b) = (pattern(rng, bits), pattern(rng, bits));
                let result = match stem {
                    "udiv" => a.checked_div(b),
                    "umod" => a.checked_rem(b),
                    "div" => signed(a, bits).checked_div(signed(b, bits)).map(i128::cast_unsigned),
                    _ => signed(a, bits).checked_rem(signed(b, bits)).map(i128::cast_unsigned),
                };
                Some([result?, a, b])
            });
        }
    }
}
