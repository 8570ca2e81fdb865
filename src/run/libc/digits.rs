//! The exact digits of a finite float of any format, as `printf` shows them. Ties round to even.

use num_bigint::BigUint;

use crate::ir::{ApFloat, FloatType};

/// The magnitude of `value` times 10^`power`, rounded to a whole number.
fn scaled(value: ApFloat, power: i64) -> BigUint {
    let (significand, exponent) = value.significand_and_exponent();
    let side = |twos: i64, tens: i64| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0);
    let (above, below) = (side(exponent.into(), power) * significand, side(-i64::from(exponent), -power));
    let (whole, twice_rest) = (&above / &below, above % &below * 2u8);
    if twice_rest > below || twice_rest == below && whole.bit(0) { whole + 1u8 } else { whole }
}

/// No format has more digits than this, so the rest are zeros.
const MAX_DIGITS: usize = 17_000;

/// `%f`
pub fn fixed(value: ApFloat, precision: usize, has_point: bool) -> String {
    let exact = precision.min(MAX_DIGITS);
    let digits = scaled(value, exact as i64).to_string();
    let digits = "0".repeat((exact + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = digits.split_at(digits.len() - exact);
    format!("{whole}{}{fraction}{}", if precision > 0 || has_point { "." } else { "" }, "0".repeat(precision - exact))
}

/// The first `count` digits, and the power of ten of the first.
fn significant(value: ApFloat, count: usize) -> (String, i64) {
    if value.is_zero() {
        return ("0".repeat(count), 0);
    }
    // The guess is never too high, and the digits show if it is too low.
    let (exact, mut power) = (
        count.min(MAX_DIGITS),
        (f64::from(value.fraction_and_exponent().1 - 1) * std::f64::consts::LOG10_2).floor() as i64,
    );
    loop {
        let digits = scaled(value, exact as i64 - 1 - power).to_string();
        if digits.len() <= exact {
            return (digits + &"0".repeat(count - exact), power);
        }
        power += 1;
    }
}

fn with_exponent(digits: &str, has_point: bool, power: i64) -> String {
    format!("{}{}{}e{power:+03}", &digits[..1], if digits.len() > 1 || has_point { "." } else { "" }, &digits[1..])
}

/// `%e`
pub fn scientific(value: ApFloat, precision: usize, has_point: bool) -> String {
    let (digits, power) = significant(value, precision + 1);
    with_exponent(&digits, has_point, power)
}

/// `%g`
pub fn general(value: ApFloat, precision: usize, keeps_zeros: bool) -> String {
    let count = precision.max(1);
    let (digits, power) = significant(value, count);
    if !(-4..count as i64).contains(&power) {
        return with_exponent(if keeps_zeros { &digits } else { digits.trim_end_matches('0') }, keeps_zeros, power);
    }
    let text = fixed(value, (count as i64 - 1 - power) as usize, true);
    if keeps_zeros { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// `%a`, without its `0x`. As in glibc, `x86_fp80` has four bits before the point, and the others have one.
pub fn hexadecimal(value: ApFloat, precision: Option<usize>, has_point: bool) -> String {
    let (format, (significand, exponent)) = (value.format, value.significand_and_exponent());
    let places = if format == FloatType::X86Fp80 { 15 } else { (format.precision() as usize - 1).div_ceil(4) };
    // A subnormal number keeps the least exponent, and starts with zeros.
    let least = 3 - (1 << (format.exponent_bits() - 1)) - format.precision() as i32;
    let (mut bits, exponent) = (significand >> (least - exponent).max(0), exponent.max(least));
    let mut power = if value.is_zero() { 0 } else { exponent + 4 * places as i32 };
    let shown = precision.unwrap_or(places - (bits.trailing_zeros() as usize / 4).min(places));
    if shown < places {
        let dropped = 4 * (places - shown);
        bits = (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    }
    let kept = shown.min(places);
    if bits >> (4 * kept) > 0xf {
        (bits, power) = (bits >> 4, power + 4);
    }
    let digits = format!("{bits:0width$x}", width = kept + 1);
    format!(
        "{}{}{}{}p{power:+}",
        &digits[..1],
        if shown > 0 || has_point { "." } else { "" },
        &digits[1..],
        "0".repeat(shown - kept)
    )
}
