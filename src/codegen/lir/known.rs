//! What is known of an integer node's bits, computed once from its arguments.

use super::{Func, NativeKind, Op, Ty, Value, VectorOp};

/// Bounds on an integer's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    /// The bits that may be one; none lies past the type's width.
    pub ones: u64,
    /// At least this many top bits are equal.
    pub sign_bits: u8,
}

/// Ones in the lowest `count` bits.
fn low(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - count.min(64))
}

impl Known {
    fn new(ty: Ty, ones: u64, sign_bits: u32) -> Known {
        let ones = ones & ty.mask();
        let zeros = (ones.leading_zeros() + ty.bits()).saturating_sub(64);
        Known { ones, sign_bits: sign_bits.max(zeros).min(ty.bits()).max(1) as u8 }
    }

    /// Nothing is known.
    pub fn any(ty: Ty) -> Known {
        Known { ones: ty.mask(), sign_bits: 1 }
    }

    /// The extension of a number of `bits`.
    pub fn extended(ty: Ty, bits: u32, signed: bool) -> Known {
        if signed {
            Known::new(ty, u64::MAX, (ty.bits() + 1).saturating_sub(bits))
        } else {
            Known::new(ty, low(bits), 1)
        }
    }

    /// What holds when both do.
    pub fn meet(self, other: Known) -> Known {
        Known { ones: self.ones & other.ones, sign_bits: self.sign_bits.max(other.sign_bits) }
    }

    /// What holds when either does.
    pub fn join(self, other: Known) -> Known {
        Known { ones: self.ones | other.ones, sign_bits: self.sign_bits.min(other.sign_bits) }
    }

    /// The width of the largest possible unsigned value.
    pub fn active_bits(self) -> u32 {
        64 - self.ones.leading_zeros()
    }

    pub fn is_non_negative(self, ty: Ty) -> bool {
        self.active_bits() < ty.bits()
    }

    /// What is known of a node that is `op` over `args`.
    #[inline(always)]
    pub fn of(func: &Func, op: Op, ty: Ty, args: &[Value]) -> Known {
        if !ty.is_int() {
            return Known::any(ty);
        }
        let arg = |index: usize| func[args[index]].known;
        let signs = |index: usize| u32::from(arg(index).sign_bits);
        let count = || func.as_int(args[1]).map(|count| count as u32 % ty.bits());
        let (ones, sign_bits) = match op {
            Op::Int(value) => (value as u64, (value ^ value >> 63).leading_zeros() + ty.bits() - 64),
            Op::Slot(slot, offset) => (!low(func.slots[slot].align.at_offset(offset as u64).log2().into()), 1),
            Op::Cmp(_) | Op::FCmp(_) | Op::CmpWide(_) | Op::X87(_) | Op::Native(_, NativeKind::Condition) => (1, 1),
            Op::Vector(VectorOp::Signs) => (low(func[args[0]].ty.lane_count()), 1),
            Op::Vector(VectorOp::Extract(_)) => (low(8 * func[args[0]].ty.lane_bytes()), 1),
            Op::Load(mem) => return Known::extended(ty, 8 * u32::from(mem.bytes), mem.signed),
            Op::CompareSwap(bytes) | Op::AtomicRmw(_, bytes) => (low(8 * u32::from(bytes)), 1),
            Op::And => (arg(0).ones & arg(1).ones, signs(0).min(signs(1))),
            Op::Or | Op::Xor => (arg(0).ones | arg(1).ones, signs(0).min(signs(1))),
            Op::Select => return arg(1).join(arg(2)),
            Op::Pin => return arg(0),
            Op::Add | Op::Sub => {
                let either = arg(0).ones | arg(1).ones;
                let largest = arg(0).ones.checked_add(arg(1).ones).filter(|_| op.is(Op::Add)).unwrap_or(u64::MAX);
                (low(64 - largest.leading_zeros()) & !low(either.trailing_zeros()), signs(0).min(signs(1)) - 1)
            }
            Op::Mul => {
                let zeros = arg(0).ones.trailing_zeros() + arg(1).ones.trailing_zeros();
                (
                    low(arg(0).active_bits() + arg(1).active_bits()) & !low(zeros),
                    (signs(0) + signs(1)).saturating_sub(ty.bits() + 1),
                )
            }
            Op::Shl => count().map_or((u64::MAX, 1), |count| (arg(0).ones << count, signs(0).saturating_sub(count))),
            Op::LShr => (count().map_or(low(arg(0).active_bits()), |count| arg(0).ones >> count), 1),
            Op::AShr => match count() {
                Some(count) => ((ty.wrap(arg(0).ones as i64) >> count) as u64, signs(0) + count),
                None => (u64::MAX, signs(0)),
            },
            Op::SignExtend(bits) => return Known::extended(ty, bits.into(), true),
            Op::Widen { signed: false } => (arg(0).ones, 1),
            Op::Widen { signed: true } => (Ty::I32.wrap(arg(0).ones as i64) as u64, signs(0) + 32),
            Op::Narrow => (arg(0).ones, signs(0).saturating_sub(32)),
            Op::DivRem { signed: false } => (low(arg(0).active_bits()), 1),
            // With `zero_undefined` a zero gives poison, which `freeze` could expose, so those claim nothing.
            Op::LeadingZeros { zero_undefined: false }
            | Op::TrailingZeros { zero_undefined: false }
            | Op::CountOnes => (127, 1),
            _ => return Known::any(ty),
        };
        Known::new(ty, ones, sign_bits)
    }
}
