//! Expands the templates.
//!
//! `$NAME` is replaced by its binding; the longest bound name wins. The bindings of the result's type have plain names,
//! and those of a conversion's source start with `SOURCE_`. The line `$INCLUDE fragment x` stands for a fragment with
//! `$X` as `x`, and `$INCLUDE_SOURCE` applies it to the source's type.

use std::cmp::Ordering;

use crate::ir::FloatType;

/// The NaNs of `float` and `double` arithmetic. They are those of the MIPS FPU, which soft float stands in for.
const LEGACY_NANS: [(FloatType, u128); 2] =
    [(FloatType::Float, 0x7fbf_ffff), (FloatType::Double, 0x7ff7_ffff_ffff_ffff)];

type Bindings = Vec<(String, String)>;

/// A type that a routine works on.
#[derive(Clone, Copy)]
pub enum Mode {
    Int(u32),
    Float(FloatType),
}

impl Mode {
    /// GCC's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Mode::Int(64) => "di",
            Mode::Int(_) => "ti",
            Mode::Float(FloatType::Half) => "hf",
            Mode::Float(FloatType::BFloat) => "bf",
            Mode::Float(FloatType::Float) => "sf",
            Mode::Float(FloatType::Double) => "df",
            Mode::Float(FloatType::X86Fp80) => "xf",
            Mode::Float(_) => "tf",
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Mode::Int(bits) => bits,
            Mode::Float(format) => format.bits(),
        }
    }

    fn legacy_nan(self) -> Option<u128> {
        LEGACY_NANS.iter().find(|(format, _)| matches!(self, Mode::Float(own) if own == *format)).map(|&(_, nan)| nan)
    }

    fn bindings(self) -> Bindings {
        let bits = self.bits();
        let mut bindings = bind([("T", format!("i{bits}")), ("DOUBLE_T", format!("i{}", 2 * bits))]);
        bindings.extend(bind([("MODE", self.name()), ("TO_I32", cast(bits, 32)), ("FROM_I32", cast(32, bits))]));
        bindings.extend(bind([("BITS", bits), ("TOP_BIT", bits - 1), ("HALF_BITS", bits / 2)]));
        if let Mode::Float(format) = self {
            bindings.extend(float_bindings(format));
        }
        bindings
    }
}

fn bind<const N: usize>(pairs: [(&str, impl ToString); N]) -> Bindings {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_string())).collect()
}

/// The cast that zero-extends or truncates.
fn cast(from: u32, to: u32) -> &'static str {
    match from.cmp(&to) {
        Ordering::Less => "zext",
        Ordering::Equal => "bitcast",
        Ordering::Greater => "trunc",
    }
}

fn float_bindings(format: FloatType) -> Bindings {
    let (sign, fraction_bits) = (1u128 << (format.bits() - 1), format.precision() - 1);
    let (spare_bits, exponent_shift) = (format.bits() - format.precision(), format.bits() - 1 - format.exponent_bits());
    let (max_field, leading_one) = ((1u128 << format.exponent_bits()) - 1, 1u128 << fraction_bits);
    // Only x86_fp80 stores the leading one.
    let stored_one = if exponent_shift > fraction_bits { leading_one } else { 0 };
    let infinity = max_field << exponent_shift | stored_one;
    bind([
        ("SIGN", sign),
        ("ABS_MASK", sign - 1),
        ("FRACTION_BITS", fraction_bits.into()),
        ("FRACTION_MASK", leading_one - 1),
        ("LEADING_ONE", leading_one),
        ("STORED_ONE", stored_one),
        ("EXPONENT_SHIFT", exponent_shift.into()),
        ("MAX_FIELD", max_field),
        ("BIAS", max_field / 2),
        ("SPARE_BITS", spare_bits.into()),
        ("GUARD_BITS", (spare_bits - 1).into()),
        ("SPARE_MASK", (1 << spare_bits) - 1),
        ("SPARE_HALF", 1 << (spare_bits - 1)),
        ("ONE", (max_field / 2) << exponent_shift | stored_one),
        ("LARGEST", (infinity - (1 << exponent_shift)) | (leading_one - 1)),
        ("INFINITY", infinity),
        ("NAN", infinity | leading_one >> 1),
    ])
}

/// A template, and all that it is bound to but its name.
pub struct Routine {
    pub template: &'static str,
    /// The type of the operands; for a conversion, of the source.
    pub source: Mode,
    pub mode: Mode,
    pub choices: &'static [(&'static str, &'static str)],
}

impl Routine {
    /// The definition, without comments.
    pub fn expand(&self, name: &str) -> String {
        let (from, to) = (self.source.bits(), self.mode.bits());
        let wide = from.max(to);
        let mut bindings = self.mode.bindings();
        bindings.extend(self.source.bindings().into_iter().map(|(name, value)| (format!("SOURCE_{name}"), value)));
        bindings.extend(bind([("NAME", name), ("WIDEN", cast(from, wide)), ("NARROW", cast(wide, to))]));
        bindings.extend(bind([("WIDE", format!("i{wide}"))]));
        bindings.extend(bind([("BITS_GAINED", wide - from), ("BITS_LOST", wide - to)]));
        bindings.extend(bind([("LOST_MASK", u128::MAX.unbounded_shr(128 - (wide - to)))]));
        let from_soft_format = matches!(self.source, Mode::Float(_)) && self.source.legacy_nan().is_none();
        bindings.extend(match self.mode.legacy_nan().filter(|_| !from_soft_format) {
            Some(nan) => bind([("NAN", nan), ("KEPT", 0)]),
            None => bind([("KEPT", -1)]),
        });
        let choices: Bindings = self.choices.iter().map(|&(name, text)| (name.into(), fill(text, &bindings))).collect();
        bindings.extend(choices);
        self.expand_lines(self.template, &bindings)
    }

    fn expand_lines(&self, template: &str, bindings: &Bindings) -> String {
        let expand = |line: &str| match *line.split_whitespace().collect::<Vec<_>>() {
            [";", ..] => String::new(),
            [directive @ ("$INCLUDE" | "$INCLUDE_SOURCE"), name, operand] => {
                let mut bindings = if directive == "$INCLUDE" { bindings.clone() } else { self.source.bindings() };
                bindings.extend(bind([("X", operand)]));
                self.expand_lines(fragment(name), &bindings)
            }
            _ => fill(line, bindings) + "\n",
        };
        template.lines().map(expand).collect()
    }
}

fn fragment(name: &str) -> &'static str {
    match name {
        "direction" => include_str!("direction.ll"),
        "normalize" => include_str!("normalize.ll"),
        "refit" => include_str!("refit.ll"),
        "shift_sticky" => include_str!("shift_sticky.ll"),
        "unpack" => include_str!("unpack.ll"),
        _ => unreachable!("a template includes only known fragments"),
    }
}

/// Replaces the placeholders of one line. Of two bindings of one name, the later wins.
fn fill(line: &str, bindings: &Bindings) -> String {
    let mut pieces = line.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = bindings.iter().filter(|(name, _)| piece.starts_with(name)).max_by_key(|(name, _)| name.len());
        let (name, value) = found.expect("every placeholder is bound");
        text.extend([value, &piece[name.len()..]]);
    }
    text
}
