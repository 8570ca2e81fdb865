//! What is known of each bit of an integer, and how operations carry that knowledge.
//!
//! The knowledge holds unless the value is poison. A bit known to be both zero and one means that it always is.

use crate::ir::{ApInt, BinaryOp, Flags};

/// The bits known to be zero and those known to be one. For a vector, what all lanes share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KnownBits {
    pub zeros: ApInt,
    pub ones: ApInt,
}

impl KnownBits {
    #[inline]
    pub fn unknown(width: u32) -> KnownBits {
        KnownBits { zeros: ApInt::zero(width), ones: ApInt::zero(width) }
    }

    #[inline]
    pub fn constant(value: &ApInt) -> KnownBits {
        KnownBits { zeros: value.not(), ones: value.clone() }
    }

    /// What the unsigned numbers from `low` to `high`, inclusive, share.
    pub fn between(low: &ApInt, high: &ApInt) -> KnownBits {
        let shared = ApInt::high_bits(low.width(), low.xor(high).leading_zeros());
        KnownBits { zeros: low.not().and(&shared), ones: low.and(&shared) }
    }

    /// What the unsigned numbers up to `high` share.
    pub fn at_most(high: &ApInt) -> KnownBits {
        KnownBits::between(&ApInt::zero(high.width()), high)
    }

    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    /// The bits whose value is known.
    #[inline]
    pub fn mask(&self) -> ApInt {
        self.zeros.or(&self.ones)
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        self.zeros.is_zero() && self.ones.is_zero()
    }

    #[inline]
    pub fn as_constant(&self) -> Option<&ApInt> {
        self.mask().is_all_ones().then_some(&self.ones)
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.zeros.is_negative()
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.ones.is_negative()
    }

    /// The greatest unsigned value, which is also the set of bits that may be one.
    #[inline]
    pub fn max(&self) -> ApInt {
        self.zeros.not()
    }

    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.zeros.leading_ones()
    }

    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many of the top bits are known to equal the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        self.leading_zeros().max(self.ones.leading_ones()).max(1)
    }

    /// What is known of a value that is either of two.
    #[inline]
    pub fn either(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros.and(&other.zeros), ones: self.ones.and(&other.ones) }
    }

    /// What is known of a value that both describe.
    pub fn both(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros.or(&other.zeros), ones: self.ones.or(&other.ones) }
    }

    /// Applies an operation that only moves and copies bits; any that it brings in are unknown.
    pub fn map(&self, operation: impl Fn(&ApInt) -> ApInt) -> KnownBits {
        KnownBits { zeros: operation(&self.zeros), ones: operation(&self.ones) }
    }

    pub fn with_zeros(self, zeros: &ApInt) -> KnownBits {
        KnownBits { zeros: self.zeros.or(zeros), ones: self.ones }
    }

    pub fn non_negative(self) -> KnownBits {
        let sign = ApInt::signed_min(self.width());
        self.with_zeros(&sign)
    }

    pub fn zext_or_trunc(&self, width: u32) -> KnownBits {
        KnownBits { zeros: self.max().zext_or_trunc(width).not(), ones: self.ones.zext_or_trunc(width) }
    }

    fn not(&self) -> KnownBits {
        KnownBits { zeros: self.ones.clone(), ones: self.zeros.clone() }
    }

    /// The bits of `self op other`, for an integer operator.
    pub fn binary(&self, op: BinaryOp, flags: Flags, other: &KnownBits) -> KnownBits {
        let width = self.width();
        let no_sign = self.is_non_negative() && other.is_non_negative();
        let bits = match op {
            BinaryOp::And => KnownBits { zeros: self.zeros.or(&other.zeros), ones: self.ones.and(&other.ones) },
            BinaryOp::Or => KnownBits { zeros: self.zeros.and(&other.zeros), ones: self.ones.or(&other.ones) },
            BinaryOp::Xor => {
                let (known, value) = (self.mask().and(&other.mask()), self.ones.xor(&other.ones));
                KnownBits { zeros: value.not().and(&known), ones: value.and(&known) }
            }
            BinaryOp::Add => self.add(other, 0),
            BinaryOp::Sub if flags.contains(Flags::NUW) => {
                self.add(&other.not(), 1).both(&KnownBits::at_most(&self.max()))
            }
            BinaryOp::Sub => self.add(&other.not(), 1),
            BinaryOp::Mul => self.mul(other),
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => self.shift(op, other),
            BinaryOp::SDiv if !no_sign => KnownBits::unknown(width),
            BinaryOp::UDiv | BinaryOp::SDiv => {
                KnownBits::at_most(&self.max().udiv(&other.ones).unwrap_or_else(|| self.max()))
            }
            BinaryOp::SRem if !self.is_non_negative() => KnownBits::unknown(width),
            BinaryOp::SRem if !no_sign => KnownBits::at_most(&self.max()),
            BinaryOp::URem | BinaryOp::SRem => {
                KnownBits::at_most(&self.max()).both(&KnownBits::at_most(&other.max().sub(&ApInt::new(width, 1))))
            }
            _ => KnownBits::unknown(width),
        };
        let keeps_sign = match op {
            BinaryOp::Add | BinaryOp::Mul => no_sign,
            BinaryOp::Sub => self.is_non_negative() && other.is_negative(),
            _ => self.is_non_negative(),
        };
        if flags.contains(Flags::NSW) && keeps_sign { bits.non_negative() } else { bits }
    }

    /// A carry into a bit is known where the least and the greatest sums agree on it.
    fn add(&self, other: &KnownBits, carry: u128) -> KnownBits {
        let carry = ApInt::new(self.width(), carry);
        let sum_and_carries = |left: &ApInt, right: &ApInt| {
            let sum = left.add(right).add(&carry);
            (sum.xor(left).xor(right), sum)
        };
        let (least_carries, sum) = sum_and_carries(&self.ones, &other.ones);
        let (most_carries, _) = sum_and_carries(&self.max(), &other.max());
        let known = least_carries.xor(&most_carries).not().and(&self.mask()).and(&other.mask());
        KnownBits { zeros: sum.not().and(&known), ones: sum.and(&known) }
    }

    fn mul(&self, other: &KnownBits) -> KnownBits {
        let width = self.width();
        let (left, right) = (self.max(), other.max());
        let high = match left.active_bits() + right.active_bits() {
            bits if bits <= width => KnownBits::at_most(&left.mul(&right)),
            _ => KnownBits::unknown(width),
        };
        high.with_zeros(&ApInt::low_bits(width, self.trailing_zeros() + other.trailing_zeros()))
    }

    fn shift(&self, op: BinaryOp, count: &KnownBits) -> KnownBits {
        let width = self.width();
        let (least, most) = count.shift_counts();
        if least == most {
            return match op {
                BinaryOp::Shl => self.map(|bits| bits.shl(least)).with_zeros(&ApInt::low_bits(width, least)),
                BinaryOp::LShr => self.map(|bits| bits.lshr(least)).with_zeros(&ApInt::high_bits(width, least)),
                _ => self.map(|bits| bits.ashr(least)),
            };
        }
        let (zeros, ones) = (self.leading_zeros(), self.ones.leading_ones());
        let (zeros, ones, low) = match op {
            BinaryOp::Shl => (zeros.saturating_sub(most), ones.saturating_sub(most), self.trailing_zeros() + least),
            BinaryOp::LShr => (zeros + least, 0, 0),
            _ => (zeros + least * zeros.min(1), ones + least * ones.min(1), 0),
        };
        let zeros = ApInt::high_bits(width, zeros).or(&ApInt::low_bits(width, low));
        KnownBits { zeros, ones: ApInt::high_bits(width, ones) }
    }

    /// The least and the greatest count by which this value can shift without making poison.
    pub fn shift_counts(&self) -> (u32, u32) {
        let last = self.width() - 1;
        let clamp = |count: &ApInt| count.to_u64().map_or(last, |count| count.min(last.into()) as u32);
        let least = clamp(&self.ones);
        (least, clamp(&self.max()).max(least))
    }
}
