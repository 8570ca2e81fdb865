//! Two's-complement integers of any fixed width. Up to 128 bits they need no allocation.
//!
//! Binary operations expect operands of one width, and wrap.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

/// An integer constant, with no sign of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApInt {
    width: u32,
    bits: Bits,
}

/// Bits past the width are zero, and the width alone decides the variant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bits {
    Small([u64; 2]),
    Big(Box<BigUint>),
}

impl ApInt {
    /// The low `width` bits of `value`, or `value` zero-extended.
    #[inline]
    pub fn new(width: u32, value: u128) -> ApInt {
        if width > 128 {
            return ApInt::wide(width, value);
        }
        let words = match width {
            1..=64 => [value as u64 & u64::MAX >> (64 - width), 0],
            0 => [0, 0],
            _ => [value as u64, (value >> 64) as u64 & u64::MAX >> (128 - width)],
        };
        ApInt { width, bits: Bits::Small(words) }
    }

    #[cold]
    fn wide(width: u32, value: u128) -> ApInt {
        ApInt { width, bits: Bits::Big(Box::new(value.into())) }
    }

    /// The low `width` bits of `value`, or `value` sign-extended.
    #[inline]
    pub fn signed(width: u32, value: i128) -> ApInt {
        if width > 128 { ApInt::wide_signed(width, value) } else { ApInt::new(width, value as u128) }
    }

    #[cold]
    fn wide_signed(width: u32, value: i128) -> ApInt {
        ApInt::from_big(width, &value.into())
    }

    /// `value` modulo 2^`width`.
    #[inline(never)]
    pub fn from_big(width: u32, value: &BigInt) -> ApInt {
        let fits = value.sign() != Sign::Minus && value.bits() <= width.into();
        let (_, wrapped) = if fits { value.clone() } else { value & ((BigInt::from(1) << width) - 1) }.into_parts();
        match u128::try_from(&wrapped) {
            Ok(small) => ApInt::new(width, small),
            Err(_) => ApInt { width, bits: Bits::Big(Box::new(wrapped)) },
        }
    }

    #[inline]
    pub fn zero(width: u32) -> ApInt {
        ApInt::new(width, 0)
    }

    #[inline]
    pub fn all_ones(width: u32) -> ApInt {
        ApInt::signed(width, -1)
    }

    /// Ones in the lowest `count` bits.
    pub fn low_bits(width: u32, count: u32) -> ApInt {
        ApInt::all_ones(width).lshr(width.saturating_sub(count))
    }

    /// Ones in the highest `count` bits.
    pub fn high_bits(width: u32, count: u32) -> ApInt {
        ApInt::all_ones(width).shl(width.saturating_sub(count))
    }

    pub fn signed_min(width: u32) -> ApInt {
        ApInt::high_bits(width, 1)
    }

    pub fn signed_max(width: u32) -> ApInt {
        ApInt::low_bits(width, width - 1)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    #[inline]
    fn small(&self) -> Option<u128> {
        match self.bits {
            Bits::Small([low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            Bits::Big(_) => None,
        }
    }

    /// The unsigned value.
    #[inline(never)]
    pub fn to_big(&self) -> BigInt {
        match &self.bits {
            Bits::Small(_) => self.small().unwrap_or_default().into(),
            Bits::Big(big) => BigUint::clone(big).into(),
        }
    }

    /// The signed value.
    #[inline(never)]
    pub fn to_big_signed(&self) -> BigInt {
        if self.is_negative() { self.to_big() - (BigInt::from(1) << self.width) } else { self.to_big() }
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.small().or_else(|| self.to_big().try_into().ok())
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        match self.small() {
            Some(value) => Some((value << (128 - self.width)) as i128 >> (128 - self.width)),
            None => self.to_big_signed().try_into().ok(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        (self.active_bits() <= 64).then(|| self.word(0))
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            Bits::Small([low, _]) if self.width <= 64 => Some((low << (64 - self.width)) as i64 >> (64 - self.width)),
            _ => self.to_i128()?.try_into().ok(),
        }
    }

    /// Bits `64 * index` and up of the zero-extended value.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        match &self.bits {
            Bits::Small(words) => words.get(index).copied().unwrap_or(0),
            Bits::Big(big) => big_word(big, index),
        }
    }

    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.word(index as usize / 64) >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.small().map_or_else(|| self.active_bits() == 0, |value| value == 0)
    }

    pub fn is_one(&self) -> bool {
        self.active_bits() == 1
    }

    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.not().is_zero()
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn is_power_of_two(&self) -> bool {
        self.small().map_or_else(|| self.count_ones() == 1, u128::is_power_of_two)
    }

    /// The least width that holds the unsigned value.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match &self.bits {
            Bits::Small(_) => 128 - self.small().unwrap_or_default().leading_zeros(),
            Bits::Big(big) => big.bits() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    pub fn leading_ones(&self) -> u32 {
        self.not().leading_zeros()
    }

    /// How many of the top bits equal the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Small(_) => self.small().unwrap_or_default().trailing_zeros().min(self.width),
            Bits::Big(big) => big.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    pub fn trailing_ones(&self) -> u32 {
        self.not().trailing_zeros()
    }

    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Small([low, high]) => low.count_ones() + high.count_ones(),
            Bits::Big(big) => big.count_ones() as u32,
        }
    }

    /// Zero-extended or truncated to `width`.
    pub fn zext_or_trunc(&self, width: u32) -> ApInt {
        self.small().map_or_else(|| ApInt::from_big(width, &self.to_big()), |value| ApInt::new(width, value))
    }

    /// Sign-extended or truncated to `width`.
    pub fn sext_or_trunc(&self, width: u32) -> ApInt {
        self.to_i128()
            .map_or_else(|| ApInt::from_big(width, &self.to_big_signed()), |value| ApInt::signed(width, value))
    }

    #[inline]
    fn combine(&self, other: &ApInt, small: fn(u128, u128) -> u128, big: fn(BigInt, BigInt) -> BigInt) -> ApInt {
        debug_assert_eq!(self.width, other.width, "operands have one width");
        match (self.small(), other.small()) {
            (Some(a), Some(b)) => ApInt::new(self.width, small(a, b)),
            _ => self.combine_wide(other, big),
        }
    }

    /// Like [`ApInt::combine`], for an operation that sets no bit which is clear in both.
    #[inline]
    fn bitwise(&self, other: &ApInt, small: fn(u64, u64) -> u64, big: fn(BigInt, BigInt) -> BigInt) -> ApInt {
        debug_assert_eq!(self.width, other.width, "operands have one width");
        match (&self.bits, &other.bits) {
            (Bits::Small(a), Bits::Small(b)) => {
                ApInt { width: self.width, bits: Bits::Small([small(a[0], b[0]), small(a[1], b[1])]) }
            }
            _ => self.combine_wide(other, big),
        }
    }

    #[cold]
    fn combine_wide(&self, other: &ApInt, big: fn(BigInt, BigInt) -> BigInt) -> ApInt {
        ApInt::from_big(self.width, &big(self.to_big(), other.to_big()))
    }

    #[inline]
    pub fn add(&self, other: &ApInt) -> ApInt {
        self.combine(other, u128::wrapping_add, |a, b| a + b)
    }

    #[inline]
    pub fn sub(&self, other: &ApInt) -> ApInt {
        self.combine(other, u128::wrapping_sub, |a, b| a - b)
    }

    pub fn mul(&self, other: &ApInt) -> ApInt {
        self.combine(other, u128::wrapping_mul, |a, b| a * b)
    }

    #[inline]
    pub fn and(&self, other: &ApInt) -> ApInt {
        self.bitwise(other, |a, b| a & b, |a, b| a & b)
    }

    #[inline]
    pub fn or(&self, other: &ApInt) -> ApInt {
        self.bitwise(other, |a, b| a | b, |a, b| a | b)
    }

    #[inline]
    pub fn xor(&self, other: &ApInt) -> ApInt {
        self.bitwise(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    #[inline]
    pub fn not(&self) -> ApInt {
        match self.small() {
            Some(value) => ApInt::new(self.width, !value),
            None => self.combine_wide(self, |a, _| !a),
        }
    }

    pub fn neg(&self) -> ApInt {
        ApInt::zero(self.width).sub(self)
    }

    /// The magnitude, as an unsigned number.
    pub fn abs(&self) -> ApInt {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// `None` for a zero divisor, as in the three below.
    pub fn udiv(&self, other: &ApInt) -> Option<ApInt> {
        (!other.is_zero()).then(|| self.combine(other, |a, b| a / b, |a, b| a / b))
    }

    pub fn urem(&self, other: &ApInt) -> Option<ApInt> {
        (!other.is_zero()).then(|| self.combine(other, |a, b| a % b, |a, b| a % b))
    }

    pub fn sdiv(&self, other: &ApInt) -> Option<ApInt> {
        let quotient = self.abs().udiv(&other.abs())?;
        Some(if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() })
    }

    pub fn srem(&self, other: &ApInt) -> Option<ApInt> {
        let remainder = self.abs().urem(&other.abs())?;
        Some(if self.is_negative() { remainder.neg() } else { remainder })
    }

    /// A count of the width or more shifts everything out, as in the two below.
    pub fn shl(&self, count: u32) -> ApInt {
        match self.small() {
            Some(value) => ApInt::new(self.width, value.unbounded_shl(count)),
            None => ApInt::from_big(self.width, &(self.to_big() << count.min(self.width))),
        }
    }

    pub fn lshr(&self, count: u32) -> ApInt {
        match self.small() {
            Some(value) => ApInt::new(self.width, value.unbounded_shr(count)),
            None => ApInt::from_big(self.width, &(self.to_big() >> count)),
        }
    }

    pub fn ashr(&self, count: u32) -> ApInt {
        if self.is_negative() { self.not().lshr(count).not() } else { self.lshr(count) }
    }

    pub fn unsigned_cmp(&self, other: &ApInt) -> Ordering {
        match (self.small(), other.small()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }

    pub fn signed_cmp(&self, other: &ApInt) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.unsigned_cmp(other))
    }
}

#[cold]
fn big_word(big: &BigUint, index: usize) -> u64 {
    big.iter_u64_digits().nth(index).unwrap_or(0)
}
